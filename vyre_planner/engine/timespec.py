"""A time as a caller gives it: ms, ISO 8601, an offset such as `+30m`, words, or several fields."""

import re
from datetime import date, time, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from vyre_planner.engine.change import Json
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.item import Item
from vyre_planner.when.wall import (
    DAY,
    HOUR,
    MAX_MS,
    MIN_MS,
    MINUTE,
    SECOND,
    instant_of,
    local_of,
    read_date,
    read_iso,
    read_wall,
)

WHEN = ("at", "in_ms", "due", "date", "wall")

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


def spec_in(item: Item, given: Json, now: int, past: bool) -> TimeSpec:
    """What the fields that say when come to, together."""
    named = [name for name in WHEN if given.get(name) is not None]
    if "in_ms" in named and (other := next((n for n in ("at", "due") if n in named), None)):
        raise bad_input(f"{other} and in_ms both give the time. Drop one.")
    spec = NOTHING
    for name in named:
        part = _read_field(item, name, given[name], now, past)
        spec = part if spec is NOTHING else _joined(spec, part, item.zone, name, given[name])
    return spec


def _read_field(item: Item, name: str, value: Any, now: int, past: bool) -> TimeSpec:
    if name == "in_ms":
        return at_instant(_instant(name, now + value, now), item.zone, elapsed=True)
    if name == "wall":
        return TimeSpec(wall=time.fromisoformat(value))
    if item.repeat and (wall := wall_in(value)):
        # On a repeat, a time of day alone leaves its days as they are.
        return TimeSpec(wall=wall)
    return read_time(name, value, item.kind if name == "at" else "todo", item.zone, now, past)


def _joined(spec: TimeSpec, more: TimeSpec, zone: ZoneInfo, name: str, value: Any) -> TimeSpec:
    day, wall = spec.day or more.day, more.wall or spec.wall
    days_agree = more.day in (None, day)
    walls_agree = not (spec.wall and wall) or f"{spec.wall:%H%M}" == f"{wall:%H%M}"
    in_a_gap = day and wall and instant_of(day, wall, zone) == spec.at_ms
    if not (days_agree and (walls_agree or in_a_gap)):
        raise bad_input(f"{name} {quoted(value)} disagrees with the time beside it. Drop one.")
    return TimeSpec(spec.at_ms or more.at_ms, day, wall, tz=spec.tz or more.tz)


def read_time(name: str, value: Any, kind: str, zone: ZoneInfo, now: int, past: bool) -> TimeSpec:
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
    from vyre_planner.parser import parse_when

    when = parse_when(text, now=now, tz=zone.key, kind=kind, past=past)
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


def local_text(ms: int, zone: ZoneInfo) -> str:
    moment = local_of(ms, zone)
    return f"{moment:%a %Y-%m-%d %H:%M}{f':{moment:%S}' if moment.second else ''}"


MORNING = time(9)
DATED = ("todo", "event")
"""The kinds that may have a date with no time of day, and whose date may be past."""


def own_time(item: Item) -> TimeSpec:
    """The date and the time of day that the item has."""
    if item.at is None or item.all_day:
        return TimeSpec(day=date.fromisoformat(item.date) if item.date else None)
    shown = at_instant(item.at, item.zone)
    wall = time.fromisoformat(item.wall) if item.wall and not item.repeat else shown.wall
    return TimeSpec(day=shown.day, wall=wall)


def usual_wall(item: Item) -> time | None:
    if item.kind == "alarm":
        raise bad_input('An alarm needs a time of day. Give at or wall, such as "07:00".')
    return None if item.kind in DATED else MORNING


def completed(item: Item, spec: TimeSpec, had: TimeSpec, now: int) -> TimeSpec:
    if spec.at_ms is not None and not item.all_day:
        return spec
    wall = spec.wall or had.wall or (usual_wall(item) if spec.day else None)
    day = spec.day or (_day_for(item, spec.wall, had.day, now) if spec.wall else had.day)
    if day is None or wall is None or item.all_day:
        return TimeSpec(day=day)
    return TimeSpec(instant_of(day, wall, item.zone), day, wall)


def _day_for(item: Item, wall: time, had: date | None, now: int) -> date:
    """A time of day alone stays on the item's date if that still stands, else takes its next."""
    today = local_of(now, item.zone).date()
    if had and (item.kind in DATED or had > today):
        return had
    return today + timedelta(instant_of(today, wall, item.zone) < now)


def set_time(item: Item, at: int | None, day: date | None, now: int) -> None:
    """A time that differs is armed afresh. A todo that is given a past one does not ring for it."""
    before = (item.at, item.date)
    item.at, item.date = at, day.isoformat() if day else None
    if (item.at, item.date) != before:
        overdue = item.kind == "todo" and day and (at is None or at < now)
        item.since = now - 1 if overdue else None
        if at is not None and item.last_s is not None and item.last_s > now // 1000:
            item.last_s = None


def check_ahead(item: Item, at: int | None, now: int) -> None:
    if at is not None and at < now:
        raise bad_input(
            f"{local_text(at, item.zone)} is in the past. "
            f"It is now {local_text(now, item.zone)} in {item.tz}. Give a later time."
        )
