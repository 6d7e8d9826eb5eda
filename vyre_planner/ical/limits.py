"""How much of a calendar is taken."""

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ics.rule import MAX_OCCURRENCES

MAX_BYTES = 20 * 1024 * 1024

DAYS_BACK = 30
DAYS_AHEAD = 400


def too_large() -> PlannerError:
    return bad_input("The calendar is too large: the limit is 20 MB. Split it, or export less.")


def too_many() -> PlannerError:
    return bad_input(
        f"The calendar has too many occurrences: the limit is {MAX_OCCURRENCES:,} an account. "
        "Split it, or end some of its repeats."
    )
