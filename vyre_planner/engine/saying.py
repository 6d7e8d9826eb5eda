"""One time as a caller gives it: ms, ISO 8601, an offset such as `+30m`, or words."""

import math
import re
from datetime import date, time, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from vyre_planner.model.errors import bad_input, quoted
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
)

_OFFSET = re.compile(r"\+ *([0-9]{1,9}) *([smhdw])", re.IGNORECASE)
_UNITS = {"s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}")
_DIGITS = re.compile(r"[0-9]{9,16}")
# As ms this is in 1973, and as seconds in the year 5138.
_TOO_SMALL_FOR_MS = 10**11


class Said(NamedTuple):
    at_ms: int | None = None
    """None for a date alone."""
    day: date | None = None
    wall: time | None = None
    """The time of day, where it was said as one. It may differ from `at_ms` in a DST gap."""
    elapsed: bool = False
    tz: str | None = None


def read_time(name: str, value: Any, kind: str, zone: ZoneInfo, now: int, past: bool) -> Said:
    if not isinstance(value, str):
        return Said(instant(name, value, now))
    text = value.strip()
    if _DIGITS.fullmatch(text):
        return Said(instant(name, int(text), now))
    if match := _OFFSET.fullmatch(text):
        return _offset(name, int(match[1]) * _UNITS[match[2].lower()], match[2].lower(), zone, now)
    if _ISO_DATE.fullmatch(text):
        return Said(day=read_date(text))
    if (at_ms := read_iso(text, zone)) is not None:
        return Said(at_ms)
    from vyre_planner.parser import parse_when

    when = parse_when(text, now=now, tz=zone.key, kind=kind, past=past)
    if when.elapsed:
        return Said(when.at_ms, elapsed=True)
    if when.wall is None:
        return Said(day=when.day)
    return Said(when.at_ms, when.day, when.wall, tz=when.tz)


def instant(name: str, value: float, now: int) -> int:
    if not (math.isfinite(min(abs(value), 1e30)) and MIN_MS <= value <= MAX_MS):
        raise bad_input(f"{name} {quoted(value)} is out of range. Give UTC ms up to the year 9998.")
    if abs(value) < _TOO_SMALL_FOR_MS < now:
        raise bad_input(
            f"{name} {quoted(value)} is in 1970-73, long past; it is now {now}. "
            "Give UTC milliseconds, not seconds."
        )
    return int(value)


def _offset(name: str, ms: int, unit: str, zone: ZoneInfo, now: int) -> Said:
    at_ms = instant(name, now + ms, now)
    if unit in "smh":
        return Said(at_ms, elapsed=True)
    # As "in 3 days" does, this keeps the wall time across a DST change.
    local = local_of(now, zone)
    return Said(instant_of(local.date() + timedelta(milliseconds=ms), local.time(), zone))


def local_text(ms: int, zone: ZoneInfo) -> str:
    moment = local_of(ms, zone)
    return f"{moment:%a %Y-%m-%d %H:%M}{f':{moment:%S}' if moment.second else ''}"
