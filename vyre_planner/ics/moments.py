"""A moment is a whole day or a time with its zone, as a DTSTART is."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

Moment = date | datetime

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MS = timedelta(milliseconds=1)


def ms_of(moment: Moment) -> int:
    """A day counts as its midnight in UTC, as the planner keeps it."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time(), UTC)
    return (moment - _EPOCH) // _MS


def utc_of(ms: int) -> datetime:
    return _EPOCH + ms * _MS


def zone_in(moment: Moment | None) -> tzinfo | None:
    return moment.tzinfo if isinstance(moment, datetime) else None


def day_of(moment: Moment) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def wall_of(moment: Moment, zone: tzinfo) -> datetime:
    """What a clock in `zone` shows, with no zone attached. A day is its midnight."""
    if isinstance(moment, datetime):
        return moment.astimezone(zone).replace(tzinfo=None)
    return datetime.combine(moment, time())


def moment_at(wall: datetime, zone: tzinfo | None) -> Moment:
    """The inverse of `wall_of`. With no zone it is a whole day."""
    return wall.replace(tzinfo=zone) if zone else wall.date()


def later(start: Moment, length: timedelta) -> Moment:
    """Whole days keep the time of day, and anything else is elapsed time (RFC 5545, 3.3.6)."""
    if isinstance(start, datetime) and length.seconds:
        return start.astimezone(UTC) + length
    return start + length


def length_of(start: date, end: date) -> timedelta:
    """The inverse of `later`: whole days between equal times of day, else the elapsed time."""
    on_the_wall = end - start
    return (ms_of(end) - ms_of(start)) * _MS if on_the_wall.seconds else on_the_wall


def stamp_of(moment: Moment) -> str:
    """As iCalendar writes a day, or a time in UTC."""
    if isinstance(moment, datetime):
        return f"{local_stamp_of(moment.astimezone(UTC))}Z"
    return moment.isoformat().replace("-", "")


def local_stamp_of(moment: datetime) -> str:
    return moment.isoformat()[:19].replace("-", "").replace(":", "")
