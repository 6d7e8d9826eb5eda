"""Ticking a repeat gives exactly one next round, though the client and the planner both make one.

The planner's items are the ones that last, since they carry the series and its settings. Where
the client uploads its own copy of a round, before or after, the item takes over that resource.
"""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from vyre_planner.dav import habits
from vyre_planner.dav.account import VTODO, Resource
from vyre_planner.dav.answers import answer_round
from vyre_planner.dav.habits import Tick, due_ms, is_same_round
from vyre_planner.dav.mirror import Mirror
from vyre_planner.dav.patching import Document
from vyre_planner.dav.reading import draft_of
from vyre_planner.errors import PlannerError
from vyre_planner.host import Json
from vyre_planner.ics.draft import Draft, changes_between
from vyre_planner.when.wall import DAY, MINUTE

COPY_MS = DAY
"""How long after one half of a tick the other half is still taken for it."""
_ONE_SYNC_MS = 10 * MINUTE

_PLAIN = ("title", "body", "tags", "priority", "url", "where", "list")
_TIMES = ("at", "date", "wall", "tz", "repeat")


def plain_changes(changes: Json) -> Json:
    """Those that have no bearing on when the item rings."""
    return {name: value for name, value in changes.items() if name in _PLAIN}


class Repeats:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._account, self._planner = mirror, mirror.account, mirror.planner
        self._old_subtasks: list[str] = []
        """Those of finished rounds, which gave their resources to the next round's."""

    async def tick_in(self, old: str, new: str, before: Draft, after: Draft) -> Tick | None:
        zone, now = self._mirror.zone, self._planner.now()
        if before.repeat is None:
            return None
        return await asyncio.to_thread(
            lambda: habits.tick_in(Document(old, zone), Document(new, zone), before, after, now)
        )

    async def complete(
        self, resource: Resource, tick: Tick, changes: Json
    ) -> tuple[Json, Json | None]:
        """Gives the item that was ticked, and the next round's. A reminder is its own next."""
        assert resource.item
        # Its new times and alarms only say that the round is over.
        changes = plain_changes(changes)
        if resource.kind != "todo":
            await self._mirror.update(resource.item, changes)
            await answer_round(self._planner, resource.item, tick.times[-1])
            view = (await self._planner.call("get", item=resource.item))["item"]
            return view, view if view["state"] == "open" else None
        id = resource.item
        for done_at in tick.times:
            finished = await self._mirror.update(
                id, changes | {"state": "done", "done_at": done_at}
            )
            coming = await self._planner.all(series=finished["series"] or id, state="open")
            if not coming:
                return finished, None
            await self._hand_on_subtasks(id, coming[0]["id"], tick)
            id, changes = coming[0]["id"], {}
        return finished, coming[0]

    async def bind(
        self, resource: Resource, tick: Tick, finished: Json, next_round: Json | None
    ) -> Resource:
        """Give the ticked resource its round, and the other round any copy that came first."""
        is_one_item = next_round is not None and next_round["id"] == finished["id"]
        own, other = finished, next_round
        if next_round and tick.moved_on:
            own, other = next_round, None if is_one_item else finished
        now = self._planner.now()
        resource = await self._aligned(replace(resource, is_spare=True, since=now), own)
        await self._mirror.refresh([other["id"], *self._old_subtasks] if other else [])
        if other and (spare := self._account.of_item(other["id"])):
            spare = self._account.put(replace(spare, is_spare=True, since=now, ticked_at=now))
            await self._take_earlier_copy(spare, resource)
        return resource

    async def take_copy(self, resource: Resource) -> bool:
        """If a new resource is a client's copy of a round that we have, make it that round's."""
        if resource.component != VTODO or not (draft := await self._draft(resource.text)):
            return False
        for spare in self._recent(resource, draft.title.strip()):
            if spare.is_spare and await self._is_copy(draft, spare):
                await self._merge(resource, spare)
                return True
        return False

    async def _take_earlier_copy(self, spare: Resource, ticked: Resource) -> None:
        for copy in self._recent(spare, spare.title):
            if copy.is_spare or copy.id == ticked.id:
                continue
            if (draft := await self._draft(copy.text)) and await self._is_copy(draft, spare):
                await self._planner.call("delete", item=copy.item)
                await self._merge(copy, spare)
                return

    def _recent(self, resource: Resource, title: str) -> list[Resource]:
        return [
            one
            for one in self._account.find("title", title)
            if one.item and one.collection == resource.collection
            if self._planner.now() - one.since < COPY_MS
        ]

    async def _is_copy(self, draft: Draft, spare: Resource) -> bool:
        own = await self._draft(spare.text)
        # Unless it comes with a tick, a later round is the first half of the spare's own tick.
        with_tick = self._planner.now() - (spare.ticked_at or 0) < _ONE_SYNC_MS
        if own is None or (due_ms(draft) > due_ms(own) and not with_tick):
            return False
        return await asyncio.to_thread(is_same_round, draft, own)

    async def _merge(self, copy: Resource, spare: Resource) -> None:
        assert spare.item
        own, theirs = await self._draft(spare.text, spare.kind), await self._draft(copy.text)
        assert own and theirs
        theirs.kind = own.kind
        changes = changes_between(own.fields(), theirs.fields())
        # A client that was ticked twice while offline is ahead of us. One that is behind has
        # only counted from the due date, where the planner counts from the tick.
        is_ahead = spare.kind == "todo" and due_ms(theirs) > due_ms(own)
        wanted = ("body", "tags", "priority", *(_TIMES if is_ahead else ()))
        changes = {name: value for name, value in changes.items() if name in wanted and value}
        view = await self._mirror.update(spare.item, changes)
        self._account.put(replace(spare, item=None, deleted=True, since=self._planner.now()))
        # Another client may have ticked the same round, and have a copy of its own.
        await self._aligned(replace(copy, is_spare=True), view)
        subtasks = self._account.find("parent_uid", spare.uid)
        await self._mirror.refresh(one.item for one in subtasks if one.item)

    async def _hand_on_subtasks(self, finished: str, next_round: str, tick: Tick) -> None:
        """A client that moves a todo on keeps its subtasks, so they become the new round's."""
        if not tick.moved_on:
            return
        copies = await self._planner.all(parent=next_round, state="open")
        for old in await self._planner.all(parent=finished, state="all") if copies else ():
            copy = next((one for one in copies if one["title"] == old["title"]), None)
            if copy and (resource := self._account.of_item(old["id"])):
                copies.remove(copy)
                self._old_subtasks.append(old["id"])
                self._account.put(replace(resource, item=copy["id"]))
                await self._hand_on_subtasks(old["id"], copy["id"], tick)

    async def _aligned(self, resource: Resource, view: Json) -> Resource:
        """Bind it, and rewrite its text only if that says something other than the item."""
        resource = await self._mirror.bind(resource, view)
        said, meant = await self._draft(resource.text), await self._draft(resource.rendering)
        text = resource.text.upper()
        is_plain = text.count("BEGIN:VTODO") == 1 and ("\nRRULE" in text) == (
            "\nRRULE" in resource.rendering
        )
        if is_plain and said and meant and _gist(said) == _gist(meant):
            return resource
        return await self._mirror.realign(resource, view)

    async def _draft(self, text: str, kind: str = "todo") -> Draft | None:
        with suppress(PlannerError):
            return await asyncio.to_thread(draft_of, text, self._mirror.zone, kind)
        return None


def _gist(draft: Draft) -> tuple[object, ...]:
    early_alerts = {lead for lead in draft.alerts or () if lead and draft.state == "open"}
    return draft.state, due_ms(draft), early_alerts
