"""Finishing, reopening, deleting and restoring, with what each does to subtasks and a series."""

from vyre_planner.engine import firings, floating, series, subtasks
from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.item import Item
from vyre_planner.when.wall import DAY

RESTORE_MS = 30 * DAY


def finish(change: Change, item: Item, state: str) -> None:
    item.state, item.done_at = state, change.now
    item.snooze_until = item.snoozed_at = None
    firings.silence(change, item)
    if item.kind == "todo" and state == "done":
        series.make_successor(change, item)


def reopen(change: Change, item: Item) -> None:
    floating.follow_zone(item, change.settings, change.now)
    item.state, item.done_at, item.closed_by = "open", None, None
    item.since = (
        change.now if item.has_rounds or item.kind == "todo" else _unless_ahead(change, item)
    )
    if item.kind == "todo":
        series.take_back(change, item)


def _unless_ahead(change: Change, item: Item) -> int | None:
    """A one-off that is reopened after its time does not ring for it."""
    return change.now if item.at is not None and item.at < change.now else None


def delete(change: Change, item: Item) -> None:
    if item.deleted_at is not None:
        return
    for part in [item, *subtasks.below(change, item)]:
        if part.deleted_at is None:
            if change.actor:
                change.actor.check_owns(part)
            subtasks.put_away(change, part, by=None if part is item else item)


def restore(change: Change, item: Item) -> None:
    if item.deleted_at is None:
        raise bad_input(f"{quoted(item.title)} is not deleted, so there is nothing to restore.")
    if change.now > item.deleted_at + RESTORE_MS:
        message = f"{quoted(item.title)} was deleted over 30 days ago. Add it again."
        raise PlannerError("not_found", message)
    taken = [
        part
        for part in subtasks.below(change, item)
        if part.closed_by == item.id and part.deleted_at == item.deleted_at
    ]
    for part in [item, *taken]:
        part.deleted_at = part.closed_by = None
        if part.is_open:
            floating.follow_zone(part, change.settings, change.now)
        if part.has_rounds:
            part.since = change.now
        change.announce(part)
