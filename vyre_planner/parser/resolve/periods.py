"""A meaning, to the stretch of time that it covers: a week, a day, an evening, a minute."""

from datetime import date, time, timedelta

from msgspec.structs import replace

from vyre_planner.parser.ast import TODAY, Dates, Meaning, Unresolved, Week, Weekend
from vyre_planner.parser.resolve.moment import TOO_FAR, Present, resolve
from vyre_planner.when.wall import MINUTE, instant_of

_HOURS = {"am": (0, 12), "pm": (12, 24), "night": (17, 30)}


def period_of(meaning: Meaning, now: Present) -> tuple[int, int]:
    """Its first ms, and the ms after its last."""
    try:
        if meaning.clocks or meaning.stamp or (meaning.offset and meaning.offset.ms):
            at_ms = resolve(meaning, now).at_ms or now.ms
            return at_ms - at_ms % MINUTE, at_ms - at_ms % MINUTE + MINUTE
        first, last = _days(meaning, now)
        opens, closes = _hours(meaning)
        return _at_hour(first, opens, now), _at_hour(last, closes, now)
    except OverflowError:
        raise Unresolved(TOO_FAR) from None


def _days(meaning: Meaning, now: Present) -> tuple[date, date]:
    """The first day and the last."""
    day, within = meaning.day, meaning.within
    if day is None and isinstance(within, Week):
        first = now.first_date(within)
        return first, first + timedelta(6)
    if day is None and within and not isinstance(within, Week):
        last = now.first_date(Dates((-1,), within))
        return last.replace(day=1), last
    if day is None and meaning.daypart and not meaning.offset:
        day = TODAY
    first = resolve(replace(meaning, day=day, daypart=None), now).day
    return first, first + timedelta(6 - first.weekday()) if isinstance(day, Weekend) else first


def _hours(meaning: Meaning) -> tuple[int, int]:
    daypart = meaning.daypart
    if daypart is None:
        return 0, 24
    if daypart.half == "pm" and daypart.hour:
        return (12, 18) if daypart.hour < 17 else (17, 24)
    return _HOURS[daypart.half]


def _at_hour(day: date, hour: int, now: Present) -> int:
    return instant_of(day + timedelta(hour // 24), time(hour % 24), now.zone)
