"""A repeat's record: how many rounds were done, skipped and missed, and the present streak.

It is worked out from the history, and nothing is stored for it. A skipped or dismissed round
neither lengthens a streak nor ends it.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import islice, takewhile

from vyre_planner.engine import rounds
from vyre_planner.model.fields import Json
from vyre_planner.model.firing import Action, Firing, FiringState
from vyre_planner.model.item import Item, State, day_ms
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import SECOND, local_of

MOST = 1000
"""The record covers this many firings or todos, and counts as many rounds that had none."""

_UNANSWERED = (FiringState.MISSED, FiringState.SUPERSEDED)


class _Outcome(Enum):
    DONE = auto()
    SKIPPED = auto()
    MISSED = auto()


def of_firings(item: Item, firings: Sequence[Firing], may_be_pruned: bool) -> Json:
    """For an item that rings for each round. `firings` are oldest first."""
    own = [firing for firing in firings if not firing.early]
    since = own[0].due * SECOND if own and (may_be_pruned or len(firings) >= MOST) else None
    skipped = _skipped_rounds([item], since)
    outcomes: list[_Outcome] = []
    room, last_round = MOST, None
    for firing, following in zip(own, [*own[1:], None], strict=False):
        if last_round is not None and not firing.snooze and _was_late(firing):
            # After downtime only the latest round gets a firing. The others were missed too.
            after = max(last_round, item.progress.since or last_round)
            room -= (gap := _rounds_between(item, after, firing.due * SECOND - 1, room))
            outcomes += [_Outcome.MISSED] * gap
        last_round = firing.due * SECOND
        if firing.round not in skipped and (outcome := _outcome_of(firing, following)):
            outcomes.append(outcome)
    return _record(outcomes, len(skipped), item.stored.created if since is None else since)


def _was_late(firing: Firing) -> bool:
    return firing.missed or (firing.state is FiringState.MISSED and firing.fired_at is None)


def _outcome_of(firing: Firing, following: Firing | None) -> _Outcome | None:
    """None while its round is undecided, and for a ring that an edit or a pause called off."""
    if firing.action is Action.SNOOZE:
        # The snooze's own firing decides, unless the next round came first.
        return _Outcome.MISSED if following and not following.snooze else None
    if firing.state is FiringState.ACKED:
        return _Outcome.DONE if firing.action is Action.DONE else _Outcome.SKIPPED
    return _Outcome.MISSED if firing.state in _UNANSWERED else None


def of_todos(series: Sequence[Item], settings: Settings, now: int) -> Json:
    """For a repeating todo, from the todos of its series, oldest first."""
    outcomes: list[_Outcome] = []
    room = MOST
    for todo in series:
        # Each later round that came before the todo was ticked means that one was missed.
        if (own := rounds.own_round(todo)) and not todo.paused:
            end = now if todo.done_at is None else todo.done_at
            end = end if todo.wall else day_ms(local_of(end, settings.of(todo).zone).date())
            room -= (missed := _rounds_between(todo, max(own.start, own.original), end, room))
            outcomes += [_Outcome.MISSED] * missed
        if todo.state is State.DONE:
            outcomes.append(_Outcome.DONE)
    return _record(outcomes, len(_skipped_rounds(series, None)), series[0].stored.created)


def _rounds_between(item: Item, after: int, last: int, most: int) -> int:
    later: Iterator[rounds.Round] = rounds.by_rule(item, after) if item.recurs else iter(())
    return sum(1 for _ in islice(takewhile(lambda round: round.start <= last, later), most))


def _skipped_rounds(items: Sequence[Item], since: int | None) -> set[int]:
    skipped = {one.round for item in items for one in item.exceptions if one.skipped}
    return skipped if since is None else {round for round in skipped if round >= since}


def _record(outcomes: list[_Outcome], skipped: int, since: int) -> Json:
    unbroken = takewhile(lambda outcome: outcome is not _Outcome.MISSED, reversed(outcomes))
    return {
        "done": outcomes.count(_Outcome.DONE),
        "skipped": outcomes.count(_Outcome.SKIPPED) + skipped,
        "missed": outcomes.count(_Outcome.MISSED),
        "streak": list(unbroken).count(_Outcome.DONE),
        "since": since,
    }
