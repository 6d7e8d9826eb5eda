"""How much of a calendar or a file is taken."""

from importlib.util import find_spec

from vyre_planner.errors import PlannerError, bad_input, missing_extra
from vyre_planner.ics.rule import MAX_OCCURRENCES

# A connected account.
MAX_BYTES = 20 << 20
DAYS_BACK = 30
DAYS_AHEAD = 400

# An import. An export of 100,000 items is about 30 MB.
MAX_IMPORT_BYTES = 100 << 20
MAX_IMPORT_ITEMS = 200_000
MAX_UNPACKED_BYTES = 50 << 20
MAX_ZIP_MEMBERS = 5000


def too_large(limit: int = MAX_BYTES) -> PlannerError:
    return bad_input(
        f"The file is too large: the limit is {limit >> 20} MB. Split it, or export less."
    )


def too_many() -> PlannerError:
    return bad_input(
        f"The calendar has too many occurrences: the limit is {MAX_OCCURRENCES:,} an account. "
        "Split it, or end some of its repeats."
    )


def check_calendars_extra() -> None:
    if not (find_spec("icalendar") and find_spec("recurring_ical_events")):
        raise missing_extra("calendars", "Reading and writing calendars")
