"""A meaning that repeats, to a rule: first its pattern, then where it starts and ends."""

from datetime import time

from vyre_planner.errors import PlannerError
from vyre_planner.parser.meaning import Meaning, Unplaced
from vyre_planner.parser.place import TOO_FAR, Present
from vyre_planner.parser.recur.extent import anchored, begun, counted_from_today, ended, with_extent
from vyre_planner.parser.recur.pattern import STEP_MS, pattern_of
from vyre_planner.when.repeat import Repeat

__all__ = ["STEP_MS", "anchored", "rule_of"]


def rule_of(meaning: Meaning, now: Present, from_today: bool = False) -> tuple[Repeat, time | None]:
    """The rule, not yet anchored, and its time of day if one was said.

    `from_today` is for a new item, which has no date of its own to count from.
    """
    try:
        meaning = with_extent(meaning, now)
        rule, wall = pattern_of(meaning, now)
        rule = begun(rule, wall, meaning, now)
        if from_today:
            rule = counted_from_today(rule, wall, now)
        return ended(rule, wall, meaning, now), wall
    except OverflowError:
        raise Unplaced(TOO_FAR) from None
    except PlannerError as error:
        raise Unplaced(f"cannot repeat. {error}") from None
