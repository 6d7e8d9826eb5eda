"""The two kinds that have a length: a timer, and an event."""

from vyre_planner.engine import once
from vyre_planner.engine.change import Json
from vyre_planner.engine.saying import NOTHING, Said, is_offset, local_text, read_time, wall_in
from vyre_planner.errors import bad_input
from vyre_planner.model.item import MIDNIGHT, UTC, Item
from vyre_planner.when.wall import DAY, HOUR, SECOND, instant_of

_LONGEST_TIMER_MS = 30 * DAY


def set_timer(item: Item, given: Json, said: Said, now: int, past: bool) -> None:
    if given.get("repeat"):
        raise bad_input('A timer cannot repeat. Add a reminder with repeat {"every": "minute"}.')
    item.repeat, length = None, given.get("duration_ms")
    if said != NOTHING:
        at = once.completed(item, said, once.own_time(item), now).at_ms or now
        if not past and not said.elapsed:
            once.check_ahead(item, at, now)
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
