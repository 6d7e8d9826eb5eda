"""A clock as it was said, to the times of day that it could be, in ms from the day's start."""

from datetime import time

from vyre_planner.parser.ast import Clock, DayPart, Meaning, Unresolved, Vague
from vyre_planner.when.wall import DAY, HOUR, MINUTE, SECOND

DEFAULT_MS = 9 * HOUR
MIDNIGHT = 'could be the start of that day or its end. Try "00:00" or "23:59".'
_NO_SUCH_TIME = 'is not a time of day. Try "7:00" or "7pm".'
# The small hours belong to the night before.
_DAWN = 6


def clocks_of(meaning: Meaning) -> tuple[Clock, ...]:
    """The clocks that were said, or the one that a part of the day stands for."""
    if isinstance(meaning.clocks, Vague):
        raise Unresolved(meaning.clocks.complaint)
    if meaning.clocks or not meaning.daypart:
        return meaning.clocks or ()
    if meaning.daypart.hour is None:
        raise Unresolved('is not a time of day. Add one, such as "at 7".')
    return (Clock(meaning.daypart.hour, half="24h"),)


def readings(clock: Clock, daypart: DayPart | None, kind: str) -> tuple[int, ...]:
    """One reading, or am and pm with the likelier first. Past DAY is after midnight."""
    past_ms = clock.minute * MINUTE + clock.second * SECOND + clock.shift_ms
    hours = _hours(clock)
    if daypart:
        is_early_night = daypart.half == "night" and clock.hour in (4, 5) and not clock.half
        hours = _at_dusk(clock, kind) if is_early_night else (_in_daypart(clock, hours, daypart),)
    elif kind == "alarm" and len(hours) == 2:
        hours = (clock.hour,)
    return tuple([hour * HOUR + past_ms for hour in hours])


def _hours(clock: Clock) -> tuple[int, ...]:
    hour = clock.hour
    if hour > 23 or clock.minute > 59 or clock.second > 59:
        raise Unresolved(_NO_SUCH_TIME)
    if clock.half in ("am", "pm"):
        if hour > 12 or (hour == 0 and clock.half == "pm"):
            raise Unresolved(_NO_SUCH_TIME)
        return (24,) if clock.midnight else (hour % 12 + 12 * (clock.half == "pm"),)
    if clock.half or not 1 <= hour <= 12:
        return (hour,)
    return (hour, (hour + 12) % 24) if hour >= 7 else (hour + 12, hour)


def _at_dusk(clock: Clock, kind: str) -> tuple[int, ...]:
    """At night, 5 is still the afternoon and 4 may be. Only an alarm is set for the small hours."""
    if kind == "alarm":
        return (17, 24 + 5) if clock.hour == 5 else (24 + 4,)
    if clock.hour == 4:
        raise Unresolved('could be the afternoon or the small hours. Try "4pm" or "4am".')
    return (17,)


def _in_daypart(clock: Clock, hours: tuple[int, ...], daypart: DayPart) -> int:
    if clock.hour == 12 and clock.shift_ms < 0 and daypart.half == "am" and not clock.half:
        # "Ten to 12 in the morning" counts down to noon.
        return 12
    if clock.half == "24h" and 1 <= clock.hour <= 12:
        hours = (clock.hour, (clock.hour + 12) % 24)
    first, last = {"am": (0, 12), "pm": (12, 24), "night": (12 + _DAWN, 24 + _DAWN)}[daypart.half]
    if clock.half and daypart.half == "night":
        first = 15
    for hour in (*hours, *(hour + 24 for hour in hours)):
        if first <= hour < last or (hour == last and clock.half == "pm"):
            # "12 in the evening" is midnight, and not noon.
            return 24 if hour == 12 and not clock.half and daypart.hour == 18 else hour
    raise Unresolved('says both morning and evening. Give one time, such as "7pm".')


def range_of(
    start: Clock, end: Clock, daypart: DayPart | None
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The readings of each end. In "11-1pm" the start is the one that leaves the shorter range."""
    if end.half == "24h" or (end.hour > 12 and not end.half):
        return readings(start, daypart, "alarm"), readings(end, None, "event")
    starts, ends = readings(start, daypart, "event"), readings(end, None, "event")
    if len(ends) == 1:
        starts = (min(starts, key=lambda ms: (ends[0] - ms - 1) % DAY),)
    return starts, ends


def until_next(start_ms: int, ends: tuple[int, ...]) -> int:
    """The first of these times of day that comes after the start."""
    return start_ms + min((end - start_ms - 1) % DAY + 1 for end in ends)


def wall_of(ms: int) -> time:
    minutes, second = divmod(ms % DAY // SECOND, 60)
    return time(*divmod(minutes, 60), second)
