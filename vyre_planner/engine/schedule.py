"""Puts an item in time, from whichever of its time fields a caller gives."""

from msgspec.structs import replace

from vyre_planner.engine import recurrence, timespec
from vyre_planner.engine.change import Json
from vyre_planner.engine.timespec import (
    NOTHING,
    WHEN,
    Said,
    is_offset,
    local_text,
    read_time,
    said_in,
    wall_in,
)
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.item import MIDNIGHT, UTC, Item
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import DAY, HOUR, SECOND, instant_of

FIELDS = frozenset({*WHEN, "tz", "floating", "repeat", "duration_ms", "end", "all_day"})


def place(item: Item, given: Json, settings: Settings, now: int, *, past: bool = False) -> None:
    """Lay the time fields in `given` over the item. `past` lets an alarm or reminder be late."""
    past = past or item.kind in (*timespec.DATED, "note")
    old = replace(item)
    _set_zone(item, given, settings)
    said = said_in(item, given, now, past)
    if item.kind == "timer":
        return set_timer(item, given, said, now, past)
    if said.tz and said.tz != item.tz:
        item.tz, item.floating = said.tz, False
    if "repeat" in given:
        item.repeat, said = recurrence.read_rule(item, given["repeat"], said, now)
    _set_start(item, old, given, said, settings, now)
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
    item: Item, old: Item, given: Json, said: Said, settings: Settings, now: int
) -> None:
    had = _what_is_kept(item, old, given, said)
    if item.repeat is None:
        _set_once(item, old, said, had, now)
    elif "repeat" in given:
        recurrence.set_rule(item, old, item.repeat, said, had, settings, now)
    elif not item.has_rounds and (said.day or item.tz != old.tz):
        item.slot = item.slot or (old.place if item.tz == old.tz else None)
        recurrence.move_own_round(item, said, had, now)
    else:
        recurrence.shift_rule(item, old, item.repeat, said, had, settings, now)


def _what_is_kept(item: Item, old: Item, given: Json, said: Said) -> Said:
    """Clear what a null takes away, and give the date and time of day that are left."""
    cleared = {name for name in WHEN if name in given and given[name] is None}
    if said == NOTHING and cleared - {"wall", "in_ms"}:
        if item.kind == "event":
            raise bad_input("An event cannot be without a start. Give at, or a date.")
        item.at = item.date = item.wall = item.slot = None
        item.repeat = item.repeat if given.get("repeat") else None
        return NOTHING
    had = timespec.own_time(old)
    if item.kind == "event" and (said.wall or "all_day" in given):
        item.all_day = bool(given.get("all_day"))
    if item.kind in timespec.DATED and (
        item.all_day or (cleared & {"at", "wall"} and not said.wall)
    ):
        item.at = item.wall = None
        return Said(day=had.day)
    return had


def _set_once(item: Item, old: Item, said: Said, had: Said, now: int) -> None:
    item.moved, item.slot = (), None
    if said == NOTHING and item.at is not None and (old.tz == item.tz or not old.wall):
        if old.has_rounds:
            item.since = None
        return
    said = timespec.completed(item, said, had, now)
    # A floating item follows its wall time, and "in two hours" has none to follow.
    on_the_wall = not (said.elapsed and item.floating) or item.kind in timespec.DATED
    item.wall = f"{said.wall:%H:%M}" if said.wall and on_the_wall else None
    timespec.set_time(item, said.at_ms, said.day if on_the_wall else None, now)


_LONGEST_TIMER_MS = 30 * DAY


def set_timer(item: Item, given: Json, said: Said, now: int, past: bool) -> None:
    if given.get("repeat"):
        raise bad_input('A timer cannot repeat. Add a reminder with repeat {"every": "minute"}.')
    item.repeat, length = None, given.get("duration_ms")
    if said != NOTHING:
        at = timespec.completed(item, said, timespec.own_time(item), now).at_ms or now
        if not past and not said.elapsed:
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
    start = item.place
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
    said = read_time("end", value, "event", item.zone, counted_from, past=True)
    if said.at_ms is not None and (not item.all_day or said.at_ms % DAY == 0):
        return said.at_ms
    assert said.day is not None
    return instant_of(said.day, MIDNIGHT, UTC if item.all_day else item.zone)
