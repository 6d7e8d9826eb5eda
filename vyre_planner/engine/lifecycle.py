"""Finishing, reopening, deleting and restoring, with what each does to subtasks and a series."""

from vyre_planner.engine import alerts, firings, floating, occurrences, series, subtasks
from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.item import Item, Kind, State
from vyre_planner.when.wall import DAY

RESTORE_MS = 30 * DAY


def set_state(change: Change, item: Item, state: State, done_at: int | None = None) -> None:
    if state is item.state:
        return
    if item.state is not State.OPEN:
        reopen(change, item)
    if state is not State.OPEN:
        finish(change, item, state, done_at)


def finish(change: Change, item: Item, state: State, done_at: int | None = None) -> None:
    item.state, item.done_at = state, change.now if done_at is None else done_at
    occurrences.drop_snooze(item)
    firings.silence(change, item)
    if item.kind is Kind.TODO and state is State.DONE:
        series.make_successor(change, item)


def reopen(change: Change, item: Item) -> None:
    """It does not ring for a time that passed while it was finished."""
    floating.follow_zone(item, change.settings, change.now)
    item.state, item.done_at, item.progress.closed_by = State.OPEN, None, None
    has_passed = item.at is not None and item.at < change.now
    from_now = item.has_rounds or item.kind is Kind.TODO or has_passed
    item.progress.since = change.now if from_now else None
    alerts.rearm(item, change.now)
    if item.kind is Kind.TODO:
        series.take_back(change, item)


def delete(change: Change, item: Item) -> None:
    if item.deleted_at is not None:
        return
    for part in [item, *subtasks.below(change, item)]:
        if not change.may_see(part):  # Another's own subtask stays theirs, and stands alone.
            if part.parent and change.may_see(change.items[part.parent]):
                part.parent = None
                change.as_planner.add(part.id)
        elif part.deleted_at is None:
            if change.actor:
                change.actor.check_owns(part)
            subtasks.delete_one(change, part, taken_by=None if part is item else item)


def restore(change: Change, item: Item) -> None:
    """With the subtasks that its deleting took along."""
    if item.deleted_at is None:
        raise bad_input(f"{quoted(item.title)} is not deleted, so there is nothing to restore.")
    if change.now > item.deleted_at + RESTORE_MS:
        message = f"{quoted(item.title)} was deleted over 30 days ago. Add it again."
        raise PlannerError("not_found", message)
    taken = [
        part
        for part in subtasks.below(change, item)
        if part.progress.closed_by == item.id and part.deleted_at == item.deleted_at
    ]
    for part in [item, *taken]:
        part.deleted_at = part.progress.closed_by = None
        if part.is_open:
            floating.follow_zone(part, change.settings, change.now)
        if part.recurs:
            part.progress.since = change.now
        alerts.rearm(part, change.now)
        change.announce(part)
