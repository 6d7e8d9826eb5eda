"""The tree that todos make through `parent`."""

from vyre_planner.engine import firings
from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.fields import MAX_DEPTH
from vyre_planner.model.item import Item


def levels(change: Change, item: Item) -> list[list[Item]]:
    """Its subtasks, then theirs, and so on, each level oldest first."""
    found: list[list[Item]] = []
    level = [item] if item.kind == "todo" and item.version else []
    while level := [
        child
        for parent in level
        for id in change.facts.children(parent.id)
        if (child := change.find(id))
    ]:
        found.append(sorted(level, key=lambda part: (part.created, part.id)))
    return found


def below(change: Change, item: Item) -> list[Item]:
    return [part for level in levels(change, item) for part in level]


def check_parent(change: Change, item: Item) -> None:
    if item.parent is None:
        return
    parent = change.find(item.parent)
    if parent is None or parent.deleted_at is not None:
        message = f"The parent {quoted(item.parent)} is no item. See planner.list for ids."
        raise PlannerError("not_found", message)
    if item.kind == "todo" and parent.kind != "todo":
        raise bad_input(f"The parent {quoted(parent.title)} is not a todo. Choose a todo.")
    if parent.kind == "event":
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


def put_away(change: Change, item: Item, by: Item | None) -> None:
    """Delete one item, noting the parent that took it along."""
    item.deleted_at, item.closed_by = change.now, by.id if by else None
    item.was = item.task_state
    item.snooze_until = item.snoozed_at = None
    firings.silence(change, item)
    change.announce(item)
