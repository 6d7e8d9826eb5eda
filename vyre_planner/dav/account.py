"""One person's collections and resources, in memory and in the store."""

import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from enum import StrEnum
from itertools import takewhile
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from vyre_planner.host import Gateway
from vyre_planner.when.wall import DAY, HOUR

VTODO, VEVENT = "VTODO", "VEVENT"
RESOURCE = "dav_resource"
KEEP_DELETED_MS = 30 * DAY
"""As long as the planner can restore an item."""
MOVE_MS = HOUR
"""A client may move a todo with a PUT and then a DELETE. It is in both lists for at most this."""

_PAGE = 200
_EARLIER = 8


class Role(StrEnum):
    """A collection is a list, or one that everyone has, whose role is also its path."""

    LIST = "list"
    TODOS = "todos"
    REMINDERS = "reminders"
    EVENTS = "events"
    HOME = ""
    """The parent of the others. It only holds properties."""


class Collection(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    path: str
    name: str
    components: tuple[str, ...]
    role: Role = Role.LIST
    owner: str | None = None
    """Set on a list that another person shares."""
    properties: dict[str, str] = {}
    """Those that only clients use, such as its colour, as XML by name."""
    changed: int = 0
    oldest_token: int = 0
    """Deletions up to this change are forgotten, so an older sync token cannot be answered."""

    @property
    def list_name(self) -> str | None:
        """As this person names its list to the planner."""
        if self.role is not Role.LIST:
            return None
        return f"{self.owner}/{self.name}" if self.owner else self.name

    def is_named(self, list_name: str | None) -> bool:
        return list_name is not None and (self.list_name or "").casefold() == list_name.casefold()


class Resource(msgspec.Struct, frozen=True, omit_defaults=True, gc=False, kw_only=True):
    """An item as clients see it."""

    id: str = ""
    collection: str
    name: str
    uid: str
    component: str
    text: str
    """What is served: the last upload, with the planner's later changes patched in."""
    etag: str = ""
    earlier_etags: tuple[str, ...] = ()
    changed: int = 0
    """The number of its last change. Sync tokens are these numbers."""
    since: int = 0
    """When it was given its item, lost it, or was deleted."""
    deleted: bool = False

    item: str | None = None
    """None in what a client's move has left behind, until the client deletes it."""
    kind: str = ""
    title: str = ""
    list_name: str | None = None
    rendering: str = ""
    """The item as the planner wrote it when `text` last matched. A change is told from this."""
    parent_uid: str | None = None
    """As `text` has it. That todo may not have come yet."""
    is_partial: bool = False
    """The planner could not take all of `text`."""
    is_spare: bool = False
    """It is a round of a repeat, of which a client may be about to upload its own copy."""
    ticked_at: int | None = None
    """When a client's tick made it so."""


def etag_of(text: str) -> str:
    return f'"{hashlib.sha256(text.encode()).hexdigest()[:32]}"'


Key = Literal["item", "uid", "parent_uid", "title"]
_KEYS: tuple[Key, ...] = ("item", "uid", "parent_uid", "title")
_TYPES = {Collection: "dav_collection", Resource: RESOURCE}
Stored = TypeVar("Stored", Collection, Resource)


class Account:
    """Changes are made in memory, and `save` stores them together. If that fails, the account no
    longer matches the store and must be loaded again. One request at a time may use it.

    Each collection's resources are kept in the order of their changes, deleted ones included.
    """

    def __init__(self, gateway: Gateway, person: str) -> None:
        self._gateway, self.person = gateway, person
        self.collections: dict[str, Collection] = {}
        """By id."""
        self._resources: dict[str, dict[str, Resource]] = defaultdict(dict)
        self._index: dict[tuple[Key, str], dict[str, Resource]] = defaultdict(dict)
        self._without_item: dict[str, Resource] = {}
        self._last_change = 0
        self._saved: set[str] = set()
        self._unsaved: dict[str, Collection | Resource] = {}
        self._removed: dict[str, str] = {}

    async def load(self, now: int) -> None:
        self.collections = {one.id: one async for one in self._read(Collection)}
        self._last_change = max([0, *map(self.last_change, self.collections.values())])
        resources = [one async for one in self._read(Resource)]
        for resource in sorted(resources, key=lambda one: one.changed):
            collection = self.collections.get(resource.collection)
            if collection and not (resource.deleted and now - resource.since > KEEP_DELETED_MS):
                self._add_to_indexes(resource)
                continue
            self._remove(resource)
            if collection:
                self._set_collection(replace(collection, oldest_token=resource.changed))
            if len(self._removed) >= _PAGE:
                await self.save()

    async def save(self) -> None:
        if not (self._unsaved or self._removed):
            return
        transaction = self._gateway.transaction()
        for id, one in self._unsaved.items():
            data = {"person": self.person, "content": msgspec.to_builtins(one)}
            if id in self._saved:
                transaction.update(_TYPES[type(one)], id, data)
            else:
                transaction.create(_TYPES[type(one)], data, id)
        for id, type_name in self._removed.items():
            transaction.delete(type_name, id)
        await self._gateway.save(transaction)
        self._saved.difference_update(self._removed)
        self._saved.update(self._unsaved)
        self._unsaved, self._removed = {}, {}

    @property
    def home(self) -> Collection:
        return self.built_in(Role.HOME)

    def built_in(self, role: Role) -> Collection:
        return next(one for one in self.collections.values() if one.role is role)

    def collection_at(self, path: str) -> Collection | None:
        return next((one for one in self.collections.values() if one.path == path), None)

    def put_collection(self, collection: Collection) -> Collection:
        id = collection.id or self._gateway.new_id()
        return self._set_collection(replace(collection, id=id, changed=self._next_change()))

    def remove_collection(self, collection: Collection, now: int) -> None:
        """Its resources stay until the next load, so that one that turns up elsewhere is known."""
        for resource in self.resources(collection):
            self.delete(resource, now)
        del self.collections[collection.id]
        self._remove(collection)

    def last_change(self, collection: Collection) -> int:
        newest = next(reversed(self._resources[collection.id].values()), None)
        return max(collection.changed, collection.oldest_token, newest.changed if newest else 0)

    def resources(self, collection: Collection) -> list[Resource]:
        return [one for one in self._resources[collection.id].values() if not one.deleted]

    def changes(self, collection: Collection, after: int) -> list[Resource]:
        """Oldest first, with the deleted."""
        newest_first = reversed(self._resources[collection.id].values())
        return list(takewhile(lambda one: one.changed > after, newest_first))[::-1]

    def at(self, collection: Collection, name: str, *, deleted: bool = False) -> Resource | None:
        resource = self._resources[collection.id].get(name)
        return resource if resource and resource.deleted == deleted else None

    def find(self, key: Key, value: str | None, *, deleted: bool = False) -> list[Resource]:
        """Newest change first."""
        found = self._index.get((key, value or ""), {})
        return [one for one in reversed(found.values()) if one.deleted == deleted]

    def of_item(self, id: str | None) -> Resource | None:
        return next(iter(self.find("item", id)), None)

    def items(self) -> Iterator[str]:
        for resources in self._resources.values():
            yield from (one.item for one in resources.values() if one.item and not one.deleted)

    def put(self, resource: Resource) -> Resource:
        """Add it, or replace the one of its name. Clients hear only of a change that they see."""
        old = self._resources[resource.collection].get(resource.name)
        if old and (old.text, old.deleted) == (resource.text, resource.deleted):
            etag, changed, earlier = old.etag, old.changed, old.earlier_etags
        else:
            etag, changed = etag_of(resource.text), self._next_change()
            earlier = (old.etag, *old.earlier_etags[:_EARLIER]) if old else resource.earlier_etags
        id = old.id if old else self._gateway.new_id()
        resource = replace(resource, id=id, etag=etag, changed=changed, earlier_etags=earlier)
        if resource != old:
            if old:
                self._drop_from_indexes(old, keep_place=changed == old.changed)
            self._add_to_indexes(resource)
            self._unsaved[id] = resource
        return resource

    def drop_left_behind(self, now: int) -> None:
        """Finish the moves whose DELETE never came."""
        for resource in list(self._without_item.values()):
            if now - resource.since >= MOVE_MS:
                self.delete(resource, now)

    def delete(self, resource: Resource, now: int) -> None:
        self.put(replace(resource, deleted=True, since=now))

    def _next_change(self) -> int:
        # Never below the log's head, so that a token from before a restore is seen to be ahead.
        self._last_change = max(self._last_change, self._gateway.last_event) + 1
        return self._last_change

    def _set_collection(self, collection: Collection) -> Collection:
        self.collections[collection.id] = self._unsaved[collection.id] = collection
        return collection

    def _remove(self, one: Collection | Resource) -> None:
        self._unsaved.pop(one.id, None)
        if one.id in self._saved:
            self._removed[one.id] = _TYPES[type(one)]

    def _add_to_indexes(self, resource: Resource) -> None:
        self._resources[resource.collection][resource.name] = resource
        if not (resource.item or resource.deleted):
            self._without_item[resource.id] = resource
        for key in _KEYS:
            if value := getattr(resource, key):
                self._index[key, value][resource.id] = resource

    def _drop_from_indexes(self, resource: Resource, keep_place: bool) -> None:
        self._without_item.pop(resource.id, None)
        if not keep_place:
            del self._resources[resource.collection][resource.name]
        for key in _KEYS:
            if value := getattr(resource, key):
                del self._index[key, value][resource.id]

    async def _read(self, struct: type[Stored]) -> AsyncIterator[Stored]:
        where, after = {"person": self.person}, None
        while True:
            page = await self._gateway.find(_TYPES[struct], where, after=after, limit=_PAGE)
            for record in page.records:
                one = msgspec.convert(record.data["content"], struct)
                self._saved.add(one.id)
                self._last_change = max(self._last_change, one.changed)
                yield one
            if len(page.records) < _PAGE:
                return
            after = page.records[-1].id
