"""The people of a Space, and the lists that they share. A name is the same in any case."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import msgspec

from vyre_planner.errors import PlannerError, quoted

OWNER = "owner"
PREFIX = "person:"
"""Marks a person's name where an agent's could stand: in a `source` or an `assignee`."""
EVERYONE = "everyone"
MOST_NAMES = 100


class ListKey(NamedTuple):
    """Names a list, in lower case. Two people's lists of one name are two lists."""

    owner: str
    name: str


Key = str | ListKey
"""A person's name in lower case, or a list."""
Keys = frozenset[Key]


def list_key(owner: str, name: str) -> ListKey:
    return ListKey(owner.casefold(), name.casefold())


def same(name: str, other: str) -> bool:
    return name.casefold() == other.casefold()


class Share(msgspec.Struct, frozen=True, omit_defaults=True):
    owner: str
    list: str
    people: tuple[str, ...]
    apart: tuple[str, ...] = ()
    """Those of `people` who had a list of this name already. To them, the name means that one."""

    @property
    def key(self) -> ListKey:
        return list_key(self.owner, self.list)


def shares_in(entry: dict[str, Any] | None) -> dict[ListKey, Share]:
    return {one.key: one for one in msgspec.convert((entry or {}).get("lists", []), list[Share])}


def entry_of(shares: Iterable[Share]) -> dict[str, Any]:
    return {"lists": msgspec.json.decode(msgspec.json.encode(list(shares)))}


class Member(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def timezone(self) -> str | None: ...

    @property
    def quiet(self) -> str | None: ...

    @property
    def settings(self) -> dict[str, Any]: ...


class Members(Protocol):
    def get(self, name: str) -> Member | None: ...

    def __iter__(self) -> Iterator[Member]: ...

    def __len__(self) -> int: ...


class Household:
    """A live view of what is saved. `_shares` and `_by_person` are worked out from `_entry`."""

    def __init__(
        self,
        members: Members | None = None,
        saved_shares: Callable[[], dict[str, Any] | None] = lambda: None,
    ) -> None:
        self._members, self._saved_shares = members, saved_shares
        self._entry: dict[str, Any] | None = None
        self._shares: dict[ListKey, Share] = {}
        self._by_person: dict[str, list[Share]] = {}
        self.resolved: dict[str, tuple[Member, Any]] = {}
        """A cache for `Settings.of_person`: each member as they were, and their settings."""

    @property
    def size(self) -> int:
        """With the owner."""
        return 1 + len(self._members or ())

    @property
    def has_members(self) -> bool:
        return bool(self._members)

    def member(self, name: str) -> Member | None:
        return self._members.get(name) if self._members else None

    def names(self) -> list[str]:
        """The owner's, then the members'."""
        return [OWNER, *(member.name for member in self._members or ())]

    def spelling(self, name: str) -> str | None:
        """A person's name as it was added. None if there is no such person."""
        if name.casefold() == OWNER:
            return OWNER
        member = self.member(name)
        return member.name if member else None

    def _refresh(self) -> None:
        if (entry := self._saved_shares()) is not self._entry:
            self._entry, self._shares, self._by_person = entry, shares_in(entry), {}
            for share in self._shares.values():
                for name in (share.owner, *share.people):
                    self._by_person.setdefault(name.casefold(), []).append(share)

    def share(self, key: ListKey) -> Share | None:
        self._refresh()
        return self._shares.get(key)

    def shares(self) -> list[Share]:
        self._refresh()
        return list(self._shares.values())

    def shares_of(self, person: str) -> list[Share]:
        """The lists that they share, and those shared with them."""
        self._refresh()
        return self._by_person.get(person.casefold(), [])

    def keys_of(self, person: str) -> Keys:
        return frozenset({person.casefold(), *(share.key for share in self.shares_of(person))})

    def holders(self, keys: Keys) -> set[str]:
        """The people who hold any of these keys."""
        shares = (self.share(key) for key in keys if isinstance(key, ListKey))
        sharing = (name for share in shares if share for name in share.people)
        named = (self.spelling(key) for key in keys if isinstance(key, str))
        return {*sharing, *filter(None, named)}

    def list_named(self, person: str, name: str) -> tuple[str, str]:
        """The owner and the name of the list that `person` means by `name` or by `OWNER/name`.

        Their own comes first, so that no one can draw another's items in by sharing a list.
        """
        shares = self.shares_of(person)
        found = [share for share in shares if same(share.list, name)]
        if any(same(share.owner, person) or person in share.apart for share in found):
            return person, name
        if len(found) > 1:
            choices = " or ".join(quoted(f"{share.owner}/{share.list}") for share in found)
            raise PlannerError("ambiguous", f"Several lists are {quoted(name)}. Give {choices}.")
        found = found or [share for share in shares if same(f"{share.owner}/{share.list}", name)]
        return (found[0].owner, found[0].list) if found else (person, name)
