"""When a member leaves, what they made passes to the owner, and no item names them any more."""

from msgspec.structs import replace

from vyre_planner.engine import addressing, floating
from vyre_planner.engine.change import Change
from vyre_planner.model.item import MAX_LIST, Item
from vyre_planner.model.people import OWNER, PREFIX, Share, same


def inherited_name(list: str, leaver: str) -> str:
    """Their list stays apart from any of the owner's, which may be shared with others."""
    suffix = f" ({leaver})"
    return list[: MAX_LIST - len(suffix)] + suffix


def _without(names: tuple[str, ...] | None, leaver: str) -> tuple[str, ...]:
    return tuple(name for name in names or () if not same(name, leaver))


def hand_over(change: Change, item: Item, leaver: str, heir: str) -> None:
    """`heir` is the source that their items take."""
    list_owner = item.list_owner or item.maker
    if item.list and same(list_owner, leaver):
        item.list, list_owner = inherited_name(item.list, leaver), OWNER
    if same(item.maker, leaver):
        item.source = heir
    addressing.put_on(item, list_owner, item.list)
    if same(item.assignee or "", PREFIX + leaver):
        addressing.pass_on(item)
    if same(item.assignee or "", PREFIX + leaver):
        item.assignee = None
    item.to = _without(item.to, leaver) or None
    item.rotate = _without(item.rotate, leaver) or None
    if item.escalate_to:  # The step stays, so that the ladder keeps its timing.
        item.escalate_to = tuple(OWNER if same(one, leaver) else one for one in item.escalate_to)
    if item.is_open:
        floating.follow_zone(item, change.settings, change.now)
    change.announce(item)


def share_without(share: Share, leaver: str) -> Share:
    if same(share.owner, leaver):
        return Share(OWNER, inherited_name(share.list, leaver), _without(share.people, OWNER))
    return replace(
        share, people=_without(share.people, leaver), apart=_without(share.apart, leaver)
    )
