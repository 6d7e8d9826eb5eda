"""Puts an item in time, from whichever of its time fields a caller gives."""

from msgspec.structs import replace

from vyre_planner.engine import recurrence, timespec
from vyre_planner.engine.change import Json
from vyre_planner.engine.timespec import (
    NOTHING,
    WHEN,
    TimeSpec,
    is_offset,
    local_text,
    read_time,
    spec_in,
    wall_in,
)
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.item import MIDNIGHT, UTC, Item
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import DAY, HOUR, SECOND, instant_of

FIELDS = frozenset({*WHEN, "tz", "floating", "repeat", "duration_ms", "end", "all_day"})


def set_times(item: Item, given: Json, settings: Settings, now: int, *, past: bool = False) -> None:
    """Lay the time fields in `given` over the item. `past` lets an alarm or reminder be late."""
    past = past or item.kind in (*timespec.DATED, "note")
    old = replace(item)
    _set_zone(item, given, settings)
    spec = spec_in(item, given, now, past)
    if item.kind == "timer":
        return set_timer(item, given, spec, now, past)
    if spec.tz and spec.tz != item.tz:
        item.tz, item.floating = spec.tz, False
    if "repeat" in given:
        item.repeat, spec = recurrence.read_rule(item, given["repeat"], spec, now)
    _set_start(item, old, given, spec, settings, now)
    if item.kind == "event":
        set_end(item, old, given, now)
    elif "duration_ms" in given:
        item.duration_ms = given["duration_ms"]
    if not past and item.at != old.at and not item.has_rounds:
        timespec.check_ahead(item, item.at, now)
    return None


def _set_zone(item: Item, given: Json, settings: Settings) -> None:
    tz, floating = given.get("tz"), given.get("floating")
    if floating and tz and tz != settings.timezone:
        raise bad_input(
            f"A floating item follows the timezone setting ({settings.timezone}), "
            f"so it cannot have tz {quoted(tz)}. Drop one of the two."
        )
    if floating is not None:
        item.floating = floating
    elif tz:
        item.floating = False
    elif "floating" in given or "tz" in given:
        item.floating = item.kind in ("alarm", "timer")
    if item.floating or "tz" in given:
        item.tz = tz or settings.timezone


def _set_start(
    item: Item, old: Item, given: Json, spec: TimeSpec, settings: Settings, now: int
) -> None:
    had = _what_is_kept(item, old, given, spec)
    if item.repeat is None:
        _set_once(item, old, spec, had, now)
    elif "repeat" in given:
        recurrence.set_rule(item, old, item.repeat, spec, had, settings, now)
    elif not item.has_rounds and (spec.day or item.tz != old.tz):
        item.slot = item.slot or (old.sort_time if item.tz == old.tz else None)
        recurrence.move_own_round(item, spec, had, now)
    else:
        recurrence.shift_rule(item, old, item.repeat, spec, had, settings, now)


def _what_is_kept(item: Item, old: Item, given: Json, spec: TimeSpec) -> TimeSpec:
    """Clear what a null takes away, and give the date and time of day that are left."""
    cleared = {name for name in WHEN if name in given and given[name] is None}
    if spec == NOTHING and cleared - {"wall", "in_ms"}:
        if item.kind == "event":
            raise bad_input("An event cannot be without a start. Give at, or a date.")
        item.at = item.date = item.wall = item.slot = None
        item.repeat = item.repeat if given.get("repeat") else None
        return NOTHING
    had = timespec.own_time(old)
    if item.kind == "event" and (spec.wall or "all_day" in given):
        item.all_day = bool(given.get("all_day"))
    if item.kind in timespec.DATED and (
        item.all_day or (cleared & {"at", "wall"} and not spec.wall)
    ):
        item.at = item.wall = None
        return TimeSpec(day=had.day)
    return had


def _set_once(item: Item, old: Item, spec: TimeSpec, had: TimeSpec, now: int) -> None:
    item.moved, item.slot = (), None
    if spec == NOTHING and item.at is not None and (old.tz == item.tz or not old.wall):
        if old.has_rounds:
            item.since = None
        return
    spec = timespec.completed(item, spec, had, now)
    # A floating item follows its wall time, and "in two hours" has none to follow.
    on_the_wall = not (spec.elapsed and item.floating) or item.kind in timespec.DATED
    item.wall = f"{spec.wall:%H:%M}" if spec.wall and on_the_wall else None
    timespec.set_time(item, spec.at_ms, spec.day if on_the_wall else None, now)


_LONGEST_TIMER_MS = 30 * DAY


def set_timer(item: Item, given: Json, spec: TimeSpec, now: int, past: bool) -> None:
    if given.get("repeat"):
        raise bad_input('A timer cannot repeat. Add a reminder with repeat {"every": "minute"}.')
    item.repeat, length = None, given.get("duration_ms")
    if spec != NOTHING:
        at = timespec.completed(item, spec, timespec.own_time(item), now).at_ms or now
        if not past and not spec.elapsed:
            timespec.check_ahead(item, at, now)
    elif length is not None:
        at = now + length
    elif item.at is None or given.get("at", item.at) is None:
        raise bad_input('A timer needs a length. Say "timer 10 minutes", or give duration_ms.')
    else:
        return
    length = length or at - now
    for ms in (at - now, length):
        if not past and not SECOND <= ms <= _LONGEST_TIMER_MS:
            raise bad_input(f"A timer cannot run for {ms:,} ms. Give 1 second to 30 days.")
    item.at, item.duration_ms, item.since = at, max(length, 0), None


def set_end(item: Item, old: Item, given: Json, now: int) -> None:
    """Once its start is set. An event that is moved keeps its length."""
    start = item.sort_time
    if start is None:
        raise bad_input('An event needs a start. Give at, such as "friday 12pm", or a date.')
    if given.get("all_day") is False and not item.wall:
        raise bad_input('An event that is not all day needs a time of day. Give wall, as "09:00".')
    item.all_day, item.at = item.at is None, start
    if given.get("end") is None:
        end = start + (given.get("duration_ms") or _length(item, old, "end" in given))
    else:
        end = _read_end(item, given["end"], start if _follows_start(given) else now)
    if end < start:
        raise bad_input(
            f"The end {local_text(end, item.zone)} is before the start "
            f"{local_text(start, item.zone)}. Give a later end."
        )
    item.end = max(end, start + DAY) if item.all_day else end


def _length(item: Item, old: Item, cleared: bool) -> int:
    if cleared or old.at is None or old.end is None or old.all_day != item.all_day:
        return DAY if item.all_day else HOUR
    return old.end - old.at


def _follows_start(given: Json) -> bool:
    """Whether the end is "1pm", "2 hours" or "+2h". But two offsets are both counted from now."""
    end = given["end"]
    if is_offset(end):
        return not is_offset(given.get("at"))
    if not isinstance(end, str) or "in" in end.lower().split():
        return False
    from vyre_planner.parser import parse_duration

    return wall_in(end) is not None or parse_duration(end) is not None


def _read_end(item: Item, value: object, counted_from: int) -> int:
    spec = read_time("end", value, "event", item.zone, counted_from, past=True)
    if spec.at_ms is not None and (not item.all_day or spec.at_ms % DAY == 0):
        return spec.at_ms
    assert spec.day is not None
    return instant_of(spec.day, MIDNIGHT, UTC if item.all_day else item.zone)
