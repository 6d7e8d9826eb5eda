"""Brings the planner's changes into an account. It runs when a client asks, never by itself."""

import asyncio
import logging
from collections.abc import Iterable
from itertools import count

from msgspec.structs import replace

from vyre_planner.dav.account import Account, Collection, Resource, Role
from vyre_planner.dav.patching import Document, patched
from vyre_planner.dav.placement import Placement, component_of
from vyre_planner.dav.planner import Planner
from vyre_planner.errors import PlannerError
from vyre_planner.host import Event, Gateway, Json, floor_of
from vyre_planner.ics.moments import stamp_of, utc_of
from vyre_planner.ics.writing import CALENDAR_END, calendar_start, components_of, own_uid

log = logging.getLogger(__name__)

_KINDS = ("todo", "event", "reminder", "alarm")
_START = calendar_start()
_SLICE = 50
# Past this many changed items, reading all of them by the page is quicker than one by one.
_MANY = 1000


class _News:
    """What the log says may have changed."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self.items: set[str] = set()
        self.renamed: set[str] = set()
        self.is_everything = False

    def note(self, event: Event) -> None:
        payload = event.payload
        if event.type == "planner.list-renamed":
            self.renamed.add(payload["list"].casefold())
        elif event.type == "person.removed":
            self.is_everything = True
        elif event.type == "planner.list-shared":
            self.is_everything |= self._concerns_us(payload)
        elif len(self.items) >= _MANY:
            self.is_everything = True
        elif "item" in payload and payload.get("kind", "todo") in _KINDS:
            self.items.add(payload["item"])

    def _concerns_us(self, share: Json) -> bool:
        was_shared = any(one.owner == share["owner"] for one in self._account.collections.values())
        return was_shared or self._account.person in (share["owner"], *share["people"])


class Mirror:
    """`planner` is set for each request, to the caller who made it."""

    planner: Planner

    def __init__(self, gateway: Gateway, account: Account) -> None:
        self._gateway, self.account = gateway, account
        self.placement = Placement(account)
        self._cursor: int | None = None
        self._settings: Json = {}
        self._ringing: dict[str, int] = {}
        """The round that each repeating reminder is ringing for."""
        self.revisions: dict[str, int | None] = {}
        """Of each item, when its resource last matched it."""

    @property
    def zone(self) -> str:
        return str(self._settings["timezone"])

    async def catch_up(self) -> None:
        head = self._gateway.last_event
        if head == self._cursor:
            return
        await self.planner.check_unpaired()
        settings = await self.planner.call("settings")
        settings = {name: settings[name] for name in ("timezone", "event_lead")}
        news = await self._read_log(head)
        news.is_everything |= settings != self._settings
        self._settings = settings
        in_use = [one.id for one in self._lists_named(news.renamed) if self.account.resources(one)]
        for id in in_use:
            await self._follow_rename(self.account.collections[id])
        await (self._refresh_all() if news.is_everything else self.refresh(news.items))
        renamed = (self.account.collections[id] for id in in_use)
        merged = [one for one in renamed if not self.account.resources(one)]
        for collection in (*merged, *self.placement.unshared()):
            self.account.remove_collection(collection, self.planner.now())
        self._cursor = head

    async def refresh(self, ids: Iterable[str]) -> None:
        """Read these items again."""
        ids = list(ids)
        for first in range(0, len(ids), _SLICE):
            some = ids[first : first + _SLICE]
            views = await asyncio.gather(*map(self.planner.get, some))
            for id, view in zip(some, views, strict=True):
                if view is None and (resource := self.account.of_item(id)):
                    self.account.delete(resource, self.planner.now())
            await self._take([view for view in views if view])

    def revision_of(self, id: str) -> Json:
        """The input that makes a call fail if the item has changed since clients last saw it."""
        revision = self.revisions.get(id)
        return {} if revision is None else {"revision": revision}

    async def update(self, id: str, changes: Json) -> Json:
        """Change an item that has not changed since its resource last matched it."""
        if changes:
            view: Json = await self.planner.call(
                "update", item=id, **changes, **self.revision_of(id)
            )
        else:
            view = (await self.planner.call("get", item=id))["item"]
            if view.get("revision") != self.revisions.get(id):
                raise PlannerError("version_conflict", "The item has changed. Read it again.")
        self.revisions[id] = view.get("revision")
        return view

    async def bind(self, resource: Resource, view: Json) -> Resource:
        """Note that a resource's text stands for an item as it is now."""
        await self._read_ringing([view])
        return self._bound(resource, view, self._rendering(view, resource.uid))

    async def realign(self, resource: Resource, view: Json) -> Resource:
        """Bind it, and give its text the item's times, status and alarms."""
        resource = await self.bind(resource, view)
        text = await self._patched(resource, resource.rendering, realign=True)
        return self.account.put(replace(resource, text=text))

    async def _read_log(self, head: int) -> _News:
        news, cursor = _News(self.account), self._cursor
        while cursor is not None and cursor < head:
            if cursor < floor_of(self._gateway):
                news.is_everything = True
                break
            page = await self._gateway.events(cursor, ["planner.*", "person.removed"])
            for event in page.events:
                news.note(event)
            cursor = page.last_event
        return news

    async def _follow_rename(self, collection: Collection) -> None:
        """Its items say what it is now called. The event may be of another's list of that name."""
        resources = self.account.resources(collection)
        view = await self.planner.get(resources[0].item or "") if resources else None
        if view:
            self.placement.follow_rename(collection, view)

    def _lists_named(self, names: set[str]) -> list[Collection]:
        lists = (one for one in self.account.collections.values() if one.role is Role.LIST)
        return [one for one in lists if one.owner is None and one.name.casefold() in names]

    async def _refresh_all(self) -> None:
        self.placement.prepare(await self.planner.shared_lists())
        unseen = set(self.account.items())
        subtasks: list[Json] = []
        for kind in _KINDS:
            state = "all" if kind in ("todo", "event") else "open"
            async for page in self.planner.pages(kind=kind, state=state):
                unseen.difference_update(view["id"] for view in page)
                subtasks += [view for view in page if view["parent"]]
                await self._take([view for view in page if not view["parent"]])
        await self._take(subtasks)
        await self.refresh(unseen)
        await self.account.save()

    async def _take(self, views: list[Json]) -> None:
        await self._read_ringing(views)
        for number, view in enumerate(_parents_first(views), 1):
            try:
                await self._take_one(view)
            except PlannerError as error:
                log.warning("The item %s cannot be served by CalDAV. %s", view["id"], error)
            if number % _SLICE == 0:
                await self.account.save()
                await asyncio.sleep(0)
        await self.account.save()

    async def _take_one(self, view: Json) -> None:
        account, now = self.account, self.planner.now()
        resource = account.of_item(view["id"])
        if resource is None and not _is_served(view):
            return
        # An item that is restored gets back the text that it had.
        resource = resource or next(iter(account.find("item", view["id"], deleted=True)), None)
        collection = self.placement.collection_for(view, resource)
        if resource and (resource.deleted or resource.collection != collection.id):
            if not resource.deleted:
                account.delete(resource, now)
            resource = replace(resource, collection=collection.id, deleted=False, since=now)
            resource = resource if self._is_free(collection, resource.name, resource.uid) else None
        if resource is None:
            await self._add(view, collection)
            return
        rendering = self._rendering(view, resource.uid)
        if rendering != resource.rendering:
            text = await self._patched(resource, rendering)
            parent_uid = self._parent_uid(view)
            if parent_uid or "\nRELATED-TO" in resource.rendering:
                resource = replace(resource, parent_uid=parent_uid)
            resource = replace(resource, text=text)
        self._bound(resource, view, rendering)

    async def _add(self, view: Json, collection: Collection) -> None:
        # A client that moves a repeat on keeps its UID, so a finished round may need another.
        stems = (view["id"] + (f"-{number}" if number else "") for number in count())
        stem = next(one for one in stems if self._is_unused(collection, f"{one}.ics", own_uid(one)))
        text = rendering = self._rendering(view, own_uid(stem))
        if ";TZID=" in rendering:
            text = await asyncio.to_thread(Document(text, self.zone).text, self.planner.now())
        resource = Resource(
            collection=collection.id,
            name=f"{stem}.ics",
            uid=own_uid(stem),
            component=component_of(view),
            text=text,
            since=self.planner.now(),
            parent_uid=self._parent_uid(view),
            is_spare=view["series"] not in (None, view["id"]),
        )
        self._bound(resource, view, rendering)

    def _bound(self, resource: Resource, view: Json, rendering: str) -> Resource:
        self.revisions[view["id"]] = view.get("revision")
        about = {
            "kind": view["kind"],
            "title": view["title"],
            "list_name": self.placement.list_of(view),
        }
        return self.account.put(replace(resource, item=view["id"], rendering=rendering, **about))

    async def _patched(self, resource: Resource, rendering: str, realign: bool = False) -> str:
        texts = resource.text, resource.rendering, rendering
        return await asyncio.to_thread(patched, *texts, self.zone, self.planner.now(), realign)

    def _rendering(self, view: Json, uid: str) -> str:
        """It changes only when something that a client can see does."""
        view = view | {"list": None, "updated": view["created"]}
        if view["id"] in self._ringing:
            # The planner has moved on to the next round, but this one is still to be ticked.
            view["at"] = self._ringing[view["id"]]
        components = components_of(
            view,
            event_lead_min=self._settings["event_lead"],
            now_ms=self.planner.now(),
            uid=uid,
            parent_uid=self._parent_uid(view),
            as_todo=True,
            # One todo with overrides would stop Tasks.org from reading its whole list.
            overrides=view["kind"] == "event",
        )
        components[0].lines.pop("X-VYRE-KIND", None)
        if view["snooze_until"]:
            components[0].add("X-MOZ-SNOOZE-TIME", stamp_of(utc_of(view["snooze_until"])))
        return _START + "".join(one.text() for one in components) + CALENDAR_END

    async def _read_ringing(self, views: list[Json]) -> None:
        ids = {
            view["id"] for view in views if view["repeat"] and view["kind"] not in ("todo", "event")
        }
        if not ids:
            return
        self._ringing = {id: round for id, round in self._ringing.items() if id not in ids}
        for ring in await self.planner.call("ringing"):
            if ring["item"] in ids and ring.get("round") and not ring.get("early"):
                self._ringing[ring["item"]] = ring["round"]

    def _parent_uid(self, view: Json) -> str | None:
        parent = self.account.of_item(view["parent"])
        return parent.uid if parent else view["parent"] and own_uid(view["parent"])

    def _is_free(self, collection: Collection, name: str, uid: str) -> bool:
        same_uid = self.account.find("uid", uid)
        is_taken = any(one.collection == collection.id for one in same_uid)
        return not (is_taken or self.account.at(collection, name))

    def _is_unused(self, collection: Collection, name: str, uid: str) -> bool:
        return not (self.account.find("uid", uid) or self.account.at(collection, name))


def _is_served(view: Json) -> bool:
    """Finished reminders are history, which a client sees only if it knew them open."""
    if view["kind"] in ("reminder", "alarm"):
        return bool(view["state"] == "open")
    return view["kind"] in _KINDS and not view.get("account")


def _parents_first(views: list[Json]) -> list[Json]:
    parents = {view["id"]: view["parent"] for view in views}

    def depth(id: str) -> int:
        above = {id}
        while (id := parents[id]) in parents and id not in above:
            above.add(id)
        return len(above)

    return sorted(views, key=lambda view: depth(view["id"]))
