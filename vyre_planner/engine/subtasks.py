"""The tree that todos make through `parent`."""

from vyre_planner.engine import firings, occurrences
from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.item import Item, Kind

MAX_DEPTH = 8


def levels(change: Change, item: Item) -> list[list[Item]]:
    """Its subtasks, then theirs, and so on, each level oldest first."""
    found: list[list[Item]] = []
    level = [item] if item.kind is Kind.TODO and item.stored.version else []
    while level := [
        child
        for parent in level
        for id in change.facts.children(parent.id)
        if (child := change.find(id))
    ]:
        found.append(sorted(level, key=lambda part: (part.stored.created, part.id)))
    return found


def below(change: Change, item: Item) -> list[Item]:
    return [part for level in levels(change, item) for part in level]


def check_parent(change: Change, item: Item) -> None:
    if item.parent is None:
        return
    parent = change.visible(item.parent)
    if parent is None or parent.deleted_at is not None:
        message = f"The parent {quoted(item.parent)} is no item. See planner.list for ids."
        raise PlannerError("not_found", message)
    if item.kind is Kind.TODO and parent.kind is not Kind.TODO:
        raise bad_input(f"The parent {quoted(parent.title)} is not a todo. Choose a todo.")
    if parent.kind is Kind.EVENT:
        raise bad_input(f"The parent {quoted(parent.title)} is an event. Choose another item.")
    above = {item.id}
    while parent:
        if parent.id in above:
            raise bad_input(
                f"The parent {quoted(item.parent)} would make a cycle. "
                f"Choose one that is not inside {quoted(item.title)}."
            )
        above.add(parent.id)
        parent = change.find(parent.parent) if parent.parent else None
    if len(above) - 1 + len(levels(change, item)) > MAX_DEPTH:
        raise bad_input(
            f"Under {quoted(item.parent)}, subtasks would be over {MAX_DEPTH} deep. "
            "Choose a parent nearer the top."
        )


def delete_one(change: Change, item: Item, taken_by: Item | None) -> None:
    """Delete one item, noting the parent that took it along."""
    item.deleted_at, item.progress.closed_by = change.now, taken_by.id if taken_by else None
    item.progress.was = item.stored.task_state
    occurrences.drop_snooze(item)
    firings.silence(change, item)
    change.announce(item)
