"""One time as a caller gives it, and how it is made whole from what the item already has.

It comes as ms, ISO 8601, an offset such as `+30m`, words, or several fields together.
"""

import re
from datetime import date, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.item import DATED_KINDS, Item, Kind
from vyre_planner.model.patch import WHEN, Patch, TimeText
from vyre_planner.model.settings import Settings
from vyre_planner.when.locale import DEFAULT_LOCALE, Locale
from vyre_planner.when.wall import (
    DAY,
    HOUR,
    MAX_MS,
    MIN_MS,
    MINUTE,
    SECOND,
    check_year,
    instant_of,
    local_of,
    read_date,
    read_iso,
    read_wall,
    wall_text,
)

MORNING = time(9)

_OFFSET = re.compile(r"\+ *([0-9]{1,9}) *([smhdw])", re.IGNORECASE)
_UNITS = {"s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}")
_DIGITS = re.compile(r"[0-9]{9,16}")
# As ms this is in 1973, and as seconds in the year 5138.
_TOO_SMALL_FOR_MS = 10**11


class TimeSpec(NamedTuple):
    """An instant with its date and time of day; or a date, a time of day, or both."""

    at_ms: int | None = None
    day: date | None = None
    wall: time | None = None
    """As it was said, so in a DST gap it differs from `at_ms`."""
    elapsed: bool = False
    """Said as a length from now, as in "in two hours"."""
    tz: str | None = None


NOTHING = TimeSpec()


def at_instant(ms: int, zone: ZoneInfo, elapsed: bool = False) -> TimeSpec:
    local = local_of(ms, zone)
    return TimeSpec(ms, local.date(), time(local.hour, local.minute, local.second), elapsed)


def is_offset(value: object) -> bool:
    return isinstance(value, str) and _OFFSET.fullmatch(value.strip()) is not None


def wall_in(value: object) -> time | None:
    """The time of day, if the value is that and no more."""
    try:
        return read_wall(value) if isinstance(value, str) else None
    except PlannerError:
        return None


def spec_in(item: Item, patch: Patch, now: int, past: bool, locale: Locale) -> TimeSpec:
    """What the fields that say when come to, together."""
    if patch.in_ms is not None and (patch.at is not None or patch.due is not None):
        raise bad_input(
            f"{'due' if patch.at is None else 'at'} and in_ms both give the time. Drop one."
        )
    spec = NOTHING
    for name in WHEN:
        if (value := getattr(patch, name)) is not None:
            part = _read_field(item, name, value, now, past, locale)
            spec = part if spec is NOTHING else _joined(spec, part, item.zone, name, value)
    return spec


def _read_field(
    item: Item, name: str, value: TimeText | time, now: int, past: bool, locale: Locale
) -> TimeSpec:
    if isinstance(value, time):
        return TimeSpec(wall=value)
    if name == "in_ms":
        return at_instant(_instant(name, now + int(value), now), item.zone, elapsed=True)
    if item.repeat and (wall := wall_in(value)):
        return TimeSpec(wall=wall)  # On a repeat, a time of day alone leaves its days as they are.
    kind = item.kind if name == "at" else Kind.TODO
    return read_time(name, value, kind, item.zone, now, past, locale)


def _joined(spec: TimeSpec, more: TimeSpec, zone: ZoneInfo, name: str, value: object) -> TimeSpec:
    day, wall = spec.day or more.day, more.wall or spec.wall
    days_agree = more.day in (None, day)
    walls_agree = not (spec.wall and wall) or f"{spec.wall:%H%M}" == f"{wall:%H%M}"
    in_a_gap = day and wall and instant_of(day, wall, zone) == spec.at_ms
    if not (days_agree and (walls_agree or in_a_gap)):
        given = wall_text(value) if isinstance(value, time) else value
        raise bad_input(f"{name} {quoted(given)} disagrees with the time beside it. Drop one.")
    at_ms = more.at_ms if spec.at_ms is None else spec.at_ms
    return TimeSpec(at_ms, day, wall, tz=spec.tz or more.tz)


def read_time(
    name: str,
    value: TimeText,
    kind: Kind,
    zone: ZoneInfo,
    now: int,
    past: bool,
    locale: Locale = DEFAULT_LOCALE,
) -> TimeSpec:
    """One field's value. With `past`, words may name a time that has gone."""
    if not isinstance(value, str):
        return at_instant(_instant(name, value, now), zone)
    text = value.strip()
    if _DIGITS.fullmatch(text):
        return at_instant(_instant(name, int(text), now), zone)
    if match := _OFFSET.fullmatch(text):
        return _offset(name, int(match[1]), match[2].lower(), zone, now)
    if _ISO_DATE.fullmatch(text):
        return TimeSpec(day=read_date(text))
    if (at_ms := read_iso(text, zone)) is not None:
        return at_instant(at_ms, zone)
    from vyre_planner.parser import parse_when  # Building the grammar takes a while.

    when = parse_when(text, now=now, tz=zone.key, kind=str(kind), past=past, locale=locale)
    if when.elapsed and when.at_ms is not None:
        return at_instant(when.at_ms, zone, elapsed=True)
    if when.wall is None:
        return TimeSpec(day=when.day)
    return TimeSpec(when.at_ms, when.day, when.wall, tz=when.tz)


def _instant(name: str, value: float, now: int) -> int:
    if not MIN_MS <= value <= MAX_MS:
        raise bad_input(f"{name} {quoted(value)} is out of range. Give UTC ms up to the year 9998.")
    if abs(value) < _TOO_SMALL_FOR_MS < now:
        raise bad_input(
            f"{name} {quoted(value)} is in 1970-73, long past; it is now {now}. "
            "Give UTC milliseconds, not seconds."
        )
    return int(value)


def _offset(name: str, count: int, unit: str, zone: ZoneInfo, now: int) -> TimeSpec:
    ms = count * _UNITS[unit]
    at_ms = _instant(name, now + ms, now)
    if unit in "smh":
        return at_instant(at_ms, zone, elapsed=True)
    # As "in 3 days" does, this keeps the wall time across a DST change.
    local = local_of(now, zone)
    day = local.date() + timedelta(milliseconds=ms)
    return at_instant(instant_of(day, local.time(), zone), zone)


def own_time(item: Item) -> TimeSpec:
    """The date and the time of day that the item has."""
    if item.at is None or item.all_day:
        return NOTHING if item.date is None else TimeSpec(day=item.date)
    shown = at_instant(item.at, item.zone)
    return TimeSpec(day=shown.day, wall=item.wall if item.wall and not item.repeat else shown.wall)


def default_wall(item: Item) -> time | None:
    """The time of day of an item that was given only a date."""
    if item.kind is Kind.ALARM:
        raise bad_input('An alarm needs a time of day. Give at or wall, such as "07:00".')
    return None if item.kind in DATED_KINDS else MORNING


def completed(item: Item, spec: TimeSpec, had: TimeSpec, now: int) -> TimeSpec:
    """`spec`, with the date or the time of day that it lacks taken from `had`."""
    if spec.at_ms is not None and not item.all_day:
        return spec
    wall = spec.wall or had.wall or (default_wall(item) if spec.day else None)
    day = spec.day or (_day_for(item, spec.wall, had.day, now) if spec.wall else had.day)
    if day is None or wall is None or item.all_day:
        return TimeSpec(day=day)
    return TimeSpec(instant_of(day, wall, item.zone), day, wall)


def _day_for(item: Item, wall: time, had: date | None, now: int) -> date:
    """A time of day alone stays on the item's date if that still stands, else takes its next."""
    today = local_of(now, item.zone).date()
    if had and (item.kind in DATED_KINDS or had > today):
        return had
    return today if instant_of(today, wall, item.zone) >= now else today + timedelta(days=1)


def check_ahead(item: Item, at: int | None, now: int) -> None:
    """A time in the present minute is now: it was still ahead when it was said or read."""
    if at is not None and at < now - now % MINUTE:
        raise bad_input(
            f"{local_text(at, item.zone)} is in the past. "
            f"It is now {local_text(now, item.zone)} in {item.tz}. Give a later time."
        )


def local_text(ms: int, zone: ZoneInfo) -> str:
    """An instant for a message."""
    moment = local_of(ms, zone)
    return f"{moment:%a %Y-%m-%d %H:%M:%S}" if moment.second else f"{moment:%a %Y-%m-%d %H:%M}"


def read_period(
    name: str, value: TimeText, zone: ZoneInfo, settings: Settings, now: int
) -> tuple[int, int]:
    """The span that a value names, from its first ms up to its end: a second, a minute or days."""
    text = str(value).strip()
    if _ISO_DATE.fullmatch(text):
        day = read_date(text)
        check_year(name, day)
        return instant_of(day, time(0), zone), instant_of(day + timedelta(days=1), time(0), zone)
    if not isinstance(value, str) or _DIGITS.fullmatch(text):
        second = _instant(name, float(text), now) // SECOND * SECOND
        return second, second + SECOND
    if (at_ms := read_iso(text, zone)) is not None:
        return at_ms, at_ms + (SECOND if at_ms % MINUTE else MINUTE)
    from vyre_planner.parser import parse_period

    return parse_period(text, now=now, tz=zone.key, locale=settings.locale)
