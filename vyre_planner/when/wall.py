"""Wall time to instants and back, and how each is written. The only place that knows about DST."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from vyre_planner.errors import bad_input, quoted

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# The years 1000 to 9998, which leaves room to step past either end in any zone.
MIN_MS = -30_610_224_000_000
MAX_MS = 253_370_764_799_999
EPOCH_DAY = date(1970, 1, 1).toordinal()

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)

_NAMED_WALLS = {"noon": time(12), "midday": time(12), "midnight": time(0)}
_WALL = re.compile(r"(\d\d?)(?:[:.h]?(\d\d)(?::(\d\d)(?:\.0+)?)?)? ?(?:([ap])\.?(?: ?m\.?)?)?")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_DAY_FIRST = re.compile(r"(?P<day>\d\d?)(?:st|nd|rd|th)?[-. ]*(?P<month>[a-z]{3,})[-., ]*(\d{4})")
_MONTH_FIRST = re.compile(r"(?P<month>[a-z]{3,})[. ]*(?P<day>\d\d?)(?:st|nd|rd|th)?[, ]+(\d{4})")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_ISO = re.compile(
    r"(\d{4}-\d\d-\d\d[T ]|\d{8}T)"
    r"(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?|(?<=T)\d\d(?:\d\d){0,2})"
    r" ?(Z|UTC|[-+]\d\d(?::?[0-5]\d)?)?"
)


def instant_of(day: date, wall: time, zone: ZoneInfo) -> int:
    # fold=0 takes the first of a repeated hour and moves a skipped one forward.
    moment = datetime.combine(day, wall.replace(fold=0) if wall.fold else wall, zone)
    return round(moment.timestamp() * SECOND)


def midnight_of(day: int, zone: ZoneInfo) -> int:
    """`instant_of` the start of a day that is given as its ordinal, at a third of the cost."""
    offset = zone.utcoffset(datetime.fromordinal(day)) or timedelta()
    return (day - EPOCH_DAY) * DAY - (offset.days * DAY + offset.seconds * SECOND)


def local_of(ms: int, zone: ZoneInfo) -> datetime:
    return (_EPOCH + _MILLISECOND * ms).astimezone(zone)


def iso_text(ms: int) -> str:
    """An instant as the kernel stores it: "2027-01-04T07:00:00.000Z"."""
    return (_NAIVE_EPOCH + _MILLISECOND * ms).isoformat("T", "milliseconds") + "Z"


def iso_ms(text: str) -> int:
    """The inverse of `iso_text`, for stored values. What people type goes to `read_iso`."""
    return (datetime.fromisoformat(text) - _EPOCH) // _MILLISECOND


@lru_cache(maxsize=2048)
def wall_text(wall: time) -> str:
    return wall.isoformat("seconds" if wall.second else "minutes")


def read_wall(text: str) -> time:
    """A time of day such as "7:00", "07:00:30" or "7pm". A bare "7" could be either, so is not."""
    words = _tidy(text)
    match = _WALL.fullmatch(words)
    wall = _wall_of(*match.groups()) if match else _NAMED_WALLS.get(words)
    if wall is None:
        raise bad_input(f'{quoted(text)} is not a time of day. Try "7:00" or "7pm".')
    return wall


def read_date(text: str) -> date:
    """A date with its year, in any spelling that can mean only one day."""
    year, month, day = _date_numbers(_tidy(text))
    try:
        if year >= 1000:
            return date(year, month, day)
    except ValueError:
        pass
    raise bad_input(f'{quoted(text)} is not a date. Give year, month and day, like "2027-01-31".')


def check_year(name: str, day: date) -> None:
    """For a date that is to become an instant. One that only marks an end may be in 9999."""
    if day.year == date.max.year:
        raise bad_input(f'{name} "{day}" is out of range. Give a year from 1000 to 9998.')


def read_iso(text: str, zone: ZoneInfo) -> int | None:
    """The instant of an ISO 8601 date and time, read in `zone` if it has no offset."""
    moment = read_datetime(text)
    if moment is None:
        return None
    ms = ms_of(moment, zone)
    if not MIN_MS <= ms <= MAX_MS:
        raise bad_input(f"{quoted(text)} is out of range. Give a year from 1000 to 9998.")
    return ms


def read_datetime(text: str) -> datetime | None:
    """An ISO 8601 date and time as written: naive if it has no offset. None for other text."""
    match = _ISO.fullmatch(_tidy(text).upper())
    if match is None:
        return None
    day, clock, offset = match.groups("")
    padding = "0" if clock[1] == ":" else ""
    try:
        return datetime.fromisoformat(day + padding + clock + offset.replace("UTC", "Z"))
    except ValueError as error:
        raise bad_input(
            f'{quoted(text)} is not a real date and time: {error}. Try "2027-01-31T07:00".'
        ) from None


def ms_of(moment: datetime, zone: ZoneInfo) -> int:
    """The instant of a datetime, read in `zone` if it is naive."""
    if moment.tzinfo is None:
        return instant_of(moment.date(), moment.time(), zone)
    return (moment - _EPOCH) // _MILLISECOND


def _tidy(text: object) -> str:
    return " ".join(str(text).replace("\ufeff", "").lower().split())


def _wall_of(hours: str, minutes: str | None, seconds: str | None, half: str | None) -> time | None:
    hour, minute, second = int(hours), int(minutes or 0), int(seconds or 0)
    if half and 1 <= hour <= 12:
        hour = hour % 12 + (12 if half == "p" else 0)
    elif half == ("a" if hour else "p") or (
        minutes is None and 1 <= hour <= 12 and hours[0] != "0"
    ):
        return None
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def _date_numbers(words: str) -> tuple[int, int, int]:
    """Year, month and day, with zeros for what cannot be read."""
    if match := _YEAR_FIRST.fullmatch(words):
        return int(match[1]), int(match[2] or match[4]), int(match[3] or match[5])
    if match := _DAY_FIRST.fullmatch(words) or _MONTH_FIRST.fullmatch(words):
        named = (n for n, name in enumerate(_MONTHS, 1) if name.startswith(match["month"]))
        return int(match[3]), next(named, 0), int(match["day"])
    if match := _YEAR_LAST.fullmatch(words):
        low, high = sorted((int(match[1]), int(match[2])))
        if 0 < low < high <= 12:
            raise bad_input(
                f"{quoted(words)} could have the day or the month first. "
                f'Write "{match[3]}-{low:02}-{high:02}" or "{match[3]}-{high:02}-{low:02}".'
            )
        return int(match[3]), low, high
    return 0, 0, 0
