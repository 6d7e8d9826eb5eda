"""Moving one round of a repeat, which leaves its rule and its other rounds alone."""

from vyre_planner.engine import moments, once
from vyre_planner.engine.change import Json
from vyre_planner.engine.saying import NOTHING, WHEN, Said, at_instant, said_in
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.item import MIDNIGHT, UTC, Item
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import instant_of

MAX_MOVED = 200


def move_next_round(item: Item, times: Json, settings: Settings, now: int) -> None:
    if others := sorted(times.keys() - {*WHEN}):
        raise bad_input(f"once moves a round's time, so it cannot change {others[0]}. Drop one.")
    said = said_in(item, times, now, past=item.kind == "todo")
    if said == NOTHING:
        raise bad_input("once needs a time to move the next round to. Give at, wall or date.")
    if item.has_rounds:
        return _move_coming(item, said, settings, now)
    had, item.slot = once.own_time(item), item.slot or item.place
    move_own_round(item, said._replace(day=said.day or had.day), had, now)
    return None if item.kind == "todo" else once.check_ahead(item, item.at, now)


def move_own_round(item: Item, said: Said, had: Said, now: int) -> None:
    """For an item that stands for one round, as a todo does."""
    said = once.completed(item, said, had, now)
    once.set_time(item, said.at_ms, said.day, now)


def _move_coming(item: Item, said: Said, settings: Settings, now: int) -> None:
    coming = next(moments.pending_times(item, settings, now, now), None)
    if coming is None:
        raise bad_input(f"{quoted(item.title)} has no next round to move. Leave out once.")
    had = at_instant(coming, item.clock[1])
    said = once.completed(item, said._replace(day=said.day or had.day), had, now)
    assert said.day is not None
    to = said.at_ms or instant_of(said.day, MIDNIGHT, UTC)
    once.check_ahead(item, to, now)
    slot = next((old for old, new in item.moved if new == coming), coming)
    kept = tuple(pair for pair in item.moved if pair[0] != slot)
    item.moved = kept if slot == to else (*kept[1 - MAX_MOVED :], (slot, to))
