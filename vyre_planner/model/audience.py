"""Who may see an item, and who may change it. This is the one place that decides.

An item's audience is a set of keys: people, and the list that it is on. A person holds their own
key and those of the lists shared with them, and sees an item if one of their keys is in its
audience. Every read, rule and stream asks in that way, so unsharing a list rewrites no item.
"""

from functools import lru_cache
from typing import NamedTuple

from vyre_planner.model.item import Item, Kind
from vyre_planner.model.people import OWNER, Key, Keys, ListKey, list_key

FIELDS_THAT_DECIDE = frozenset(
    {"source", "list", "list_owner", "to", "assignee", "escalate_to", "rotate"}
)


class Audience(NamedTuple):
    editors: Keys
    """Its maker and its list's people."""
    viewers: Keys
    """Those, and the people that it rings, who may also answer it."""


_OWNER_ALONE = Audience(frozenset({OWNER}), frozenset({OWNER}))


def list_of(item: Item) -> ListKey | None:
    return list_key(item.list_owner or item.maker, item.list) if item.list else None


def audience_of(item: Item) -> Audience:
    if item.kind is Kind.JOB:
        return _OWNER_ALONE
    rung: tuple[str, ...] = ()
    if item.assignee or item.to or item.escalate_to or item.rotate:
        rung = (*item.recipients, *(item.to or ()), *(item.escalate_to or ()), *(item.rotate or ()))
    return _audience(item.maker, list_of(item), rung)


# Cached so that the search index, which keeps one for each item, shares them.
@lru_cache(maxsize=20_000)
def _audience(maker: str, on_list: ListKey | None, rung: tuple[str, ...]) -> Audience:
    editors: set[Key] = {maker.casefold(), *((on_list, on_list.owner) if on_list else ())}
    return Audience(frozenset(editors), frozenset({*editors, *map(str.casefold, rung)}))


def sees(keys: Keys | None, item: Item) -> bool:
    """None stands for all keys."""
    return keys is None or not keys.isdisjoint(audience_of(item).viewers)


def changes(keys: Keys | None, item: Item) -> bool:
    return keys is None or not keys.isdisjoint(audience_of(item).editors)
