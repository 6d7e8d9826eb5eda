"""Erasing: an item is deleted, and its records keep none of its words.

What is left is a blank item that no caller sees. It keeps the id taken, and says whose streams are
to hear that the item is gone.
"""

from msgspec.structs import replace

from vyre_planner.engine import lifecycle, subtasks, update
from vyre_planner.engine.change import Change, no_such_item
from vyre_planner.errors import PlannerError, quoted
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import FIELDS, Item, Kind, Progress

_TITLE = "Erased"
# A field is cleared unless it is named here, so a new one needs no thought.
_KEPT = {
    *("kind", "state", "parent", "series", "tz", "floating", "done_at", "deleted_at"),
    *("source", "added_by", "author", "assignee", "to", "escalate_to", "rotate"),
}
_KEPT_OF_AN_EVENT = {*_KEPT, "at", "end", "all_day"}


def erase(change: Change, actor: Actor, id: str, revision: int | None = None) -> None:
    """With its subtasks. Asking again is no error, since the first try may have been cut short."""
    item = change.find(id)
    if item is None or not change.may_see(item):
        raise no_such_item(id)
    if not item.is_erased:
        update.check_revision(update.editable(change, actor, id), revision)
    lifecycle.delete(change, item)
    for part in [item, *subtasks.below(change, item)]:
        if part.deleted_at is not None and change.may_see(part):
            _check_may_erase(actor, part)
            _blank(part)
            change.erased += (part.id,)


def _check_may_erase(actor: Actor, item: Item) -> None:
    """It cannot be undone, so no agent erases another's words, however trusted."""
    actor.check_owns(item)
    if actor.is_agent and item.source != actor.source:
        raise PlannerError(
            "denied",
            f"{quoted(item.title)} was added by {item.source}, so {actor.source} may delete it but "
            "not erase it. Ask the person to.",
        )


def _blank(item: Item) -> None:
    kept = _KEPT_OF_AN_EVENT if item.kind is Kind.EVENT else _KEPT
    for name in FIELDS.keys() - kept:
        setattr(item, name, _TITLE if name == "title" else FIELDS.defaults[name])
    item.progress = Progress(erased=True, was=item.progress.was)
    item.stored = replace(item.stored, faults=(), problem=None)
