"""Puts an item in time, from whichever of its time fields a caller gives."""

from msgspec.structs import replace

from vyre_planner.engine import lengths, moving, once, repeating
from vyre_planner.engine.change import Json
from vyre_planner.engine.saying import NOTHING, WHEN, Said, said_in
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.item import Item
from vyre_planner.model.settings import Settings

FIELDS = frozenset({*WHEN, "tz", "floating", "repeat", "duration_ms", "end", "all_day"})


def place(item: Item, given: Json, settings: Settings, now: int, *, past: bool = False) -> None:
    """Lay the time fields in `given` over the item. `past` lets an alarm or reminder be late."""
    past = past or item.kind in (*once.DATED, "note")
    old = replace(item)
    _set_zone(item, given, settings)
    said = said_in(item, given, now, past)
    if item.kind == "timer":
        return lengths.set_timer(item, given, said, now, past)
    if said.tz and said.tz != item.tz:
        item.tz, item.floating = said.tz, False
    if "repeat" in given:
        item.repeat, said = repeating.read_rule(item, given["repeat"], said, now)
    _set_start(item, old, given, said, settings, now)
    if item.kind == "event":
        lengths.set_end(item, old, given, now)
    elif "duration_ms" in given:
        item.duration_ms = given["duration_ms"]
    if not past and item.at != old.at and not item.has_rounds:
        once.check_ahead(item, item.at, now)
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
        repeating.set_rule(item, old, item.repeat, said, had, settings, now)
    elif not item.has_rounds and (said.day or item.tz != old.tz):
        item.slot = item.slot or (old.place if item.tz == old.tz else None)
        moving.move_own_round(item, said, had, now)
    else:
        repeating.shift_rule(item, old, item.repeat, said, had, settings, now)


def _what_is_kept(item: Item, old: Item, given: Json, said: Said) -> Said:
    """Clear what a null takes away, and give the date and time of day that are left."""
    cleared = {name for name in WHEN if name in given and given[name] is None}
    if said == NOTHING and cleared - {"wall", "in_ms"}:
        if item.kind == "event":
            raise bad_input("An event cannot be without a start. Give at, or a date.")
        item.at = item.date = item.wall = item.slot = None
        item.repeat = item.repeat if given.get("repeat") else None
        return NOTHING
    had = once.own_time(old)
    if item.kind == "event" and (said.wall or "all_day" in given):
        item.all_day = bool(given.get("all_day"))
    if item.kind in once.DATED and (item.all_day or (cleared & {"at", "wall"} and not said.wall)):
        item.at = item.wall = None
        return Said(day=had.day)
    return had


def _set_once(item: Item, old: Item, said: Said, had: Said, now: int) -> None:
    item.moved, item.slot = (), None
    if said == NOTHING and item.at is not None and (old.tz == item.tz or not old.wall):
        if old.has_rounds:
            item.since = None
        return
    said = once.completed(item, said, had, now)
    # A floating item follows its wall time, and "in two hours" has none to follow.
    on_the_wall = not (said.elapsed and item.floating) or item.kind in once.DATED
    item.wall = f"{said.wall:%H:%M}" if said.wall and on_the_wall else None
    once.set_time(item, said.at_ms, said.day if on_the_wall else None, now)
