"""The facts at hand for one batch of decisions. What is not in memory is fetched on demand."""

import asyncio
from collections.abc import Container, Mapping, Sequence
from typing import Any

from vyre_planner.engine import occurrences
from vyre_planner.engine.change import Change
from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.host import Context, Gateway, Json, Record, Transaction
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item
from vyre_planner.store import state
from vyre_planner.store.codec import (
    FIRING,
    STATE_OF_TASK,
    of_firing,
    type_of,
    write_firing,
    write_item,
)
from vyre_planner.store.repository import Repository
from vyre_planner.store.state import STATE, entry_id
from vyre_planner.when.wall import MINUTE

Need = tuple[str, str, int]


class NotLoaded(Exception):
    """The decision asked for something that has yet to be fetched."""


class Conflict(Exception):
    """The decision asked for something that is about to change."""


class UnitOfWork:
    def __init__(
        self,
        repository: Repository,
        working: WorkingSet,
        marks: dict[str, Json | None],
        stale: Container[str],
    ) -> None:
        self.new_id = repository.gateway.new_id
        self.items: dict[str, Item | None] = {}
        self.entries = dict(marks)
        self.busy: set[str] = set()
        """Items and marks that an earlier decision of this batch has a claim on."""
        self.asked: list[str] = []
        """Those that the present decision has read."""
        self._repository, self._working, self._stale = repository, working, stale
        self._fetched: dict[Need, Any] = {}
        self._needs: set[Need] = set()

    def _claim(self, name: str) -> None:
        self.asked.append(name)
        if name in self.busy or name in self._stale:
            raise Conflict

    def _fact(self, what: str, id: str, due_s: int = 0) -> Any:
        if (what, id, due_s) not in self._fetched:
            self._needs.add((what, id, due_s))
            raise NotLoaded
        return self._fetched[what, id, due_s]

    def item(self, id: str) -> Item | None:
        self._claim(id)
        if id in self.items:
            return self.items[id]
        item: Item | None = self._working.items.get(id) or self._fact("item", id)
        return item

    def ringing(self, item: str) -> Firing | None:
        return self._working.firings.get(item)

    def firing(self, id: str) -> Firing | None:
        firing: Firing | None = self._fact("firing", id)
        return firing

    def firing_at(self, item: str, due_s: int) -> Firing | None:
        ringing = self.ringing(item)
        if ringing and ringing.due == due_s:
            return ringing
        return next(iter(self._fact("at", item, due_s)), None)

    def firings_around(self, item: str, due_s: int) -> Sequence[Firing]:
        # A real clock moves on while we fetch, so the second asked for first stands.
        first = next((n for n in self._fetched if n[:2] == ("around", item)), None)
        firings: list[Firing] = self._fact(*first or ("around", item, due_s))
        return firings

    def children(self, id: str) -> Sequence[str]:
        ids: list[str] = self._fact("children", id)
        return ids

    def entry(self, name: str) -> Json | None:
        self._claim(name)
        if name not in self.entries:
            self.entries[name] = self._fact("mark", name)
        return self.entries[name]

    async def fetch(self) -> None:
        """Get all that decisions have missed."""
        needs, self._needs = self._needs, set()
        by_id = [need for need in needs if need[0] in ("item", "firing", "mark")]
        searches = [self._search(need) for need in needs.difference(by_id)]
        await asyncio.gather(self._get(by_id), *searches)

    async def _get(self, needs: list[Need]) -> None:
        ids = {need: entry_id(need[1]) if need[0] == "mark" else need[1] for need in needs}
        records = await self._repository.gateway.get(list(ids.values())) if ids else {}
        items = {item.id: item for item in await self._repository.items_of(list(records.values()))}
        for need, id in ids.items():
            record = records.get(id)
            found: object = None
            if need[0] == "item":
                found = items.get(id)
            elif record and (need[0], record.type) == ("mark", STATE):
                found = record.data["data"]
            elif record and (need[0], record.type, record.deleted) == ("firing", FIRING, None):
                found = of_firing(record)
            self._fetched[need] = found

    async def _search(self, need: Need) -> None:
        what, id, due_s = need
        firings = self._repository.firings
        if what == "at":
            self._fetched[need] = await firings({"item": id, "due": due_s}, 1)
        elif what == "around":
            ahead = await firings({"item": id, "due": {"gt": due_s}})
            self._fetched[need] = ahead + await firings({"item": id, "due": {"lte": due_s}}, 4)
        else:
            page = await self._repository.gateway.find("task", {"parent": id})
            children = await self._repository.items_of(page.records)
            self._fetched |= {("item", child.id, 0): child for child in children}
            self._fetched[need] = [child.id for child in children]


# Start-up reads the log from the saved cursor, so the cursor is never left far behind.
_CURSOR_LAG = 2000


class Saver:
    def __init__(self, context: Context, gateway: Gateway, working: WorkingSet) -> None:
        self._context, self._gateway, self._working = context, gateway, working
        self.entries: dict[str, Json | None] = dict.fromkeys(state.KEPT)
        """The marks that are always at hand."""

    async def load_entries(self) -> None:
        records = await self._gateway.get([state.entry_id(name) for name in state.KEPT])
        self.entries |= {record.data["name"]: record.data["data"] for record in records.values()}

    def transaction_of(
        self, change: Change, known: Mapping[str, Json | None]
    ) -> Transaction | None:
        """None if the change leaves all as it was. `known` are the marks as they stand."""
        before = change.before
        changed = [item for id, item in change.items.items() if before.get(id) != item]
        rang = change.firings != change.firings_before
        if not (changed or rang or change.events or change.entries or change.forgotten):
            return None
        caller = self._context.caller(change.actor.name) if change.actor else None
        transaction = self._gateway.transaction(caller)
        for item in changed:
            transaction.act_for(None if item.id in change.upkeep else caller)
            next_fire = occurrences.next_due(item, change.settings, change.now)
            write_item(transaction, before.get(item.id), item, next_fire, change.dated)
        transaction.act_for(caller)
        for id, old in before.items():
            if old.version and old == change.items[id]:
                transaction.expect(type_of(old.kind), id, old.version)
        for id, firing in change.firings.items():
            write_firing(transaction, change.firings_before.get(id), firing)
        for firing in change.forgotten:
            transaction.delete(FIRING, firing.id)
        for name, data in change.entries.items():
            self._write_entry(transaction, name, data, known[name] is not None)
        for type, payload in change.events:
            transaction.emit(type, payload)
        return transaction

    def due_entries(self, now: int | None, *, followed: bool, idle: bool) -> dict[str, Json]:
        """The marks that ride along with a commit when they have fallen behind."""
        due: dict[str, Json] = {}
        last_event = self._gateway.last_event
        cursor = self.entries[state.CURSOR] or {"event": 0}
        if followed and last_event > cursor["event"] + _CURSOR_LAG:
            due[state.CURSOR] = {"event": last_event}
        clock = self.entries[state.CLOCK] or {"at": 0, "rang_to": now}
        if now is not None and now > clock["at"] + MINUTE:
            due[state.CLOCK] = {"at": now, "rang_to": clock["rang_to"] if idle else now}
        return due

    def write_kept_entry(self, transaction: Transaction, name: str, data: Json) -> None:
        self._write_entry(transaction, name, data, self.entries[name] is not None)

    def _write_entry(self, transaction: Transaction, name: str, data: Json, exists: bool) -> None:
        if exists:
            transaction.update(state.STATE, state.entry_id(name), {"data": data})
        else:
            transaction.create(state.STATE, {"name": name, "data": data}, state.entry_id(name))

    def apply(self, change: Change, records: Mapping[str, Record], now: int) -> None:
        working = self._working
        for name in change.entries:
            if name in self.entries:
                self.entries[name] = change.entries[name]
        if state.SETTINGS in change.entries:
            working.settings = change.settings
        for id, firing in change.firings.items():
            if record := records.get(id):
                firing.version, firing.created = record.version, record.created
            working.put_firing(firing)
        for id, item in change.items.items():
            if record := records.get(id):
                item.version, item.created, item.updated = (
                    record.version,
                    record.created,
                    record.updated,
                )
                if record.type == "task":
                    item.task_state = record.data["state"]
                    if item.deleted_at is None and item.task_state not in STATE_OF_TASK:
                        item.state, item.done_at = "open", None  # It waits for its checker.
                else:
                    item.deleted_at = record.deleted
            if item.kind == "event" and (side := records.get(state.side_id(id))):
                item.side_version = side.version
            working.put(item, now)
