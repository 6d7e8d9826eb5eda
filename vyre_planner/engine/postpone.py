"""Putting an item off: a new day for its present round, with all else as it was."""

from vyre_planner.engine import update
from vyre_planner.engine.change import Change
from vyre_planner.engine.timespec import read_time
from vyre_planner.errors import bad_input
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.patch import Patch, TimeText


def postpone(change: Change, actor: Actor, item: Item, to: TimeText) -> None:
    """A date alone keeps the item's time of day."""
    if item.kind is Kind.TIMER:
        raise bad_input("A timer cannot be postponed. Give it a new length.")
    if not item.is_open:
        raise bad_input("It is not open, so there is nothing to postpone. Reopen it first.")
    locale = change.own_settings.locale
    spec = read_time("to", to, Kind.TODO, item.zone, change.now, past=False, locale=locale)
    is_a_date = spec.at_ms is None and spec.day is not None
    times = {"date": str(spec.day)} if is_a_date else {"at": spec.at_ms}
    update.update(
        change, actor, item.id, Patch.parse(times), update.Options(once=item.repeat is not None)
    )
