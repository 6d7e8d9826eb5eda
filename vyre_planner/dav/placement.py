"""Which collection each item is in, and the collections that the planner's lists call for."""

import re
from collections.abc import Iterator
from itertools import count

from msgspec.structs import replace

from vyre_planner.dav.account import VEVENT, VTODO, Account, Collection, Resource, Role
from vyre_planner.host import OWNER, Json

_BUILT_IN = (
    Collection("", Role.HOME.value, "Home", (), Role.HOME),
    Collection("", Role.TODOS.value, "Todos", (VTODO,), Role.TODOS),
    Collection("", Role.REMINDERS.value, "Reminders", (VTODO,), Role.REMINDERS),
    Collection("", Role.EVENTS.value, "Calendar", (VEVENT,), Role.EVENTS),
)


class Placement:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._shared: list[Collection] = []
        """A pattern for each shared list's collection."""

    def prepare(self, shared_lists: list[Json]) -> None:
        """Make the collections that are there even when they are empty."""
        for collection in _BUILT_IN:
            if self._account.collection_at(collection.path) is None:
                self._account.put_collection(collection)
        self._shared = [self._pattern(row["owner"], row["name"]) for row in shared_lists]
        for pattern in self._shared:
            self._list_like(pattern)

    def is_shared(self, list_name: str | None) -> bool:
        return any(one.is_named(list_name) for one in self._shared)

    def unshared(self) -> list[Collection]:
        """Other people's lists that this person may no longer see."""
        every = self._account.collections.values()
        return [one for one in every if one.owner and not self.is_shared(one.list_name)]

    def list_of(self, view: Json) -> str | None:
        """An item's list, as this person names it. None if that list is not theirs to see."""
        if view["list"] is None:
            return None
        source = view["source"]
        maker = source.removeprefix("person:") if source.startswith("person:") else OWNER
        pattern = self._pattern(view.get("list_owner") or maker, view["list"])
        name = pattern.list_name
        return name if pattern.owner is None or self.is_shared(name) else None

    def collection_for(self, view: Json, resource: Resource | None) -> Collection:
        account, name = self._account, self.list_of(view)
        current = account.collections.get(resource.collection) if resource else None
        if current and resource and self._stays(resource, current, name):
            return current
        component = resource.component if resource else component_of(view)
        if view["kind"] not in ("todo", "event"):
            return account.built_in(Role.REMINDERS)
        if name is None and (parent := account.of_item(view["parent"])):
            home = account.collections[parent.collection]
            if home.owner is None:
                return home
        if found := self._named(name, component):
            return found
        if component == VEVENT or name is None:
            return account.built_in(Role.EVENTS if component == VEVENT else Role.TODOS)
        return self._list_like(Collection("", "", name, (VTODO,)))

    def follow_rename(self, collection: Collection, view: Json) -> None:
        """Rename it as the list of this item of its own, unless that list has a collection."""
        name = self.list_of(view)
        if name is None or name == collection.name:
            return
        if self._named(name, collection.components[0]) in (None, collection):
            self._account.put_collection(replace(collection, name=name))

    def _stays(self, resource: Resource, current: Collection, name: str | None) -> bool:
        """A resource stays where a client put it until its item changes lists."""
        if current.role is Role.LIST and (name or current.owner):
            return current.is_named(name)
        return resource.list_name == name

    def _pattern(self, owner: str, name: str) -> Collection:
        is_own = owner.casefold() == self._account.person.casefold()
        return Collection("", "", name, (VTODO,), owner=None if is_own else owner)

    def _named(self, name: str | None, component: str) -> Collection | None:
        every = self._account.collections.values()
        return next((c for c in every if c.is_named(name) and component in c.components), None)

    def _list_like(self, pattern: Collection) -> Collection:
        if found := self._named(pattern.list_name, VTODO):
            return found
        paths = _paths_for(pattern.list_name or "")
        path = next(one for one in paths if self._account.collection_at(one) is None)
        return self._account.put_collection(replace(pattern, path=path))


def component_of(view: Json) -> str:
    return VEVENT if view["kind"] == "event" else VTODO


def _paths_for(name: str) -> Iterator[str]:
    """Some clients name a folder after the path, so it is readable, and safe as a file name."""
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "list"
    yield slug
    yield from (f"{slug}-{number}" for number in count(2))
