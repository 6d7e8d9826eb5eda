"""The unit of work for one batch: what its rules read, and each change as one transaction.

Rules do no I/O. One that asks for a record which is not in memory is stopped with `NotLoaded`, and
is run again after `fetch`. One that asks for an item which an earlier rule of the batch is
changing is stopped with `Conflict`, and waits for the next batch.
"""

import asyncio
from collections.abc import Callable, Container, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import msgspec

from vyre_planner.engine.change import Change
from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.host import Context, Erasing, Json, Record, Transaction
from vyre_planner.model.actor import Actor
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item, Kind
from vyre_planner.store import codec, state
from vyre_planner.store.codec import FIRING
from vyre_planner.store.repository import Repository

Rule = Callable[[Change], Any]


class NotLoaded(Exception):
    """The rule asked for something that has yet to be fetched."""


class Conflict(Exception):
    """The rule asked for something that is about to change."""


class Memory(NamedTuple):
    """What a running planner knows, and where it reads the rest."""

    context: Context
    repository: Repository
    working: WorkingSet
    entries: state.CachedEntries


class Decision(NamedTuple):
    change: Change
    result: Any
    transaction: Transaction | None
    """None if the change leaves all as it was."""


class _Read(Enum):
    ITEM = auto()
    FIRING = auto()
    ENTRY = auto()
    FIRING_AT = auto()
    FIRINGS_AROUND = auto()
    CHILDREN = auto()


_BY_ID = (_Read.ITEM, _Read.FIRING, _Read.ENTRY)
_Need = tuple[_Read, str, int]
"""The read, an id or a name, and a due second if it takes one."""


class UnitOfWork:
    """A decision that writes locks every item and entry that it read, until the batch is over.

    One that is stopped reserves them until the next `fetch`, so that a later request for the same
    item cannot overtake it. `stale` items are locked throughout.
    """

    def __init__(self, memory: Memory, stale: Container[str] = ()) -> None:
        self._context, self._repository, self._working, self._cached = memory
        self.new_id = self._repository.gateway.new_id
        self._stale = stale
        self._entries = dict(self._cached)
        self._newer: dict[str, Item | None] = {}
        self._fetched: dict[_Need, Any] = {}
        self._needs: set[_Need] = set()
        self._read_ids: list[str] = []
        self._locked: set[str] = set()
        self._reserved: set[str] = set()

    def decide(self, rule: Rule, actor: Actor | None, now: int) -> Decision:
        change = Change(self, self._working.settings, now, actor)
        self._read_ids.clear()
        try:
            result = rule(change)
        except (NotLoaded, Conflict):
            self._reserved.update(self._read_ids)
            raise
        change.close()
        transaction = self._transaction_of(change)
        if transaction:
            self._locked.update(self._read_ids)
        return Decision(change, result, transaction)

    def _transaction_of(self, change: Change) -> Transaction | None:
        written = [one for one in change.outcomes if one.is_to_be_written]
        rang = change.firings != change.firings_before
        removes = change.forgotten or change.erased
        if not (written or rang or change.events or change.entries or removes):
            return None
        caller = self._context.caller(change.actor.name) if change.actor else None
        transaction = self._repository.gateway.transaction(caller)
        for outcome in written:
            transaction.act_for(None if outcome.item.id in change.as_planner else caller)
            codec.write_item(transaction, outcome, change.keeps_stamps)
        transaction.act_for(caller)
        # Optimistic concurrency: what was only read must be unchanged at the commit too.
        for outcome in change.outcomes:
            if (old := outcome.old) and old.stored.version and not outcome.differing:
                transaction.expect(codec.type_of(old.kind), old.id, old.stored.version)
        for id, firing in change.firings.items():
            codec.write_firing(transaction, change.firings_before.get(id), firing)
        for firing in change.forgotten:
            transaction.delete(FIRING, firing.id)
        if change.erased and isinstance(self._context, Erasing):
            for id in change.erased:
                self._context.mark_erased(transaction, id)
        for name, data in change.entries.items():
            state.write_entry(transaction, name, data, self._entries[name] is not None)
        for payload in change.events:
            transaction.emit(payload.type, msgspec.to_builtins(payload))
        return transaction

    def apply(self, change: Change, records: Mapping[str, Record], now: int) -> None:
        """Bring memory up to date with a change that is saved, or that had nothing to save."""
        working = self._working
        for name, data in change.entries.items():
            if name in self._cached:
                self._cached[name] = data
        if state.SETTINGS in change.entries:
            working.settings = change.settings
        for id, firing in change.firings.items():
            if record := records.get(id):
                firing.version, firing.created = record.version, record.created
            working.put_firing(firing)
        for outcome in change.outcomes:
            item, state_meant = outcome.item, outcome.item.state
            side = records.get(state.side_id(item.id)) if item.kind is Kind.EVENT else None
            codec.take_stamps(item, records.get(item.id), side)
            if item.state is state_meant:
                working.put(item, outcome.dues, outcome.wake_at, now)
            else:  # The host had the last word, as on a Task that waits for its checker.
                working.load(item, now)

    def use(self, id: str, item: Item | None) -> None:
        """Have rules see this in place of the working set's copy."""
        self._newer[id] = item

    # What follows is the `Facts` protocol, through which a rule reads.

    def item(self, id: str) -> Item | None:
        self._check_free(id)
        if id in self._newer:
            return self._newer[id]
        item: Item | None = self._working.items.get(id) or self._fact(_Read.ITEM, id)
        return item

    def ringing(self, item: str) -> Sequence[Firing]:
        return self._working.firings.get(item, ())

    def firing(self, id: str) -> Firing | None:
        firing: Firing | None = self._fact(_Read.FIRING, id)
        return firing

    def firing_at(self, item: str, due_s: int) -> Firing | None:
        for ringing in self.ringing(item):
            if ringing.due == due_s:
                return ringing
        return next(iter(self._fact(_Read.FIRING_AT, item, due_s)), None)

    def firings_around(self, item: str, due_s: int) -> Sequence[Firing]:
        # A real clock moves on while we fetch, so one read serves whatever second is asked next.
        key = (_Read.FIRINGS_AROUND, item, 0)
        if key not in self._fetched:
            self._needs.add((_Read.FIRINGS_AROUND, item, due_s))
            raise NotLoaded
        firings: list[Firing] = self._fetched[key]
        return firings

    def children(self, id: str) -> Sequence[str]:
        ids: list[str] = self._fact(_Read.CHILDREN, id)
        return ids

    def entry(self, name: str) -> Json | None:
        self._check_free(name)
        if name not in self._entries:
            self._entries[name] = self._fact(_Read.ENTRY, name)
        return self._entries[name]

    def _check_free(self, id: str) -> None:
        self._read_ids.append(id)
        if id in self._locked or id in self._reserved or id in self._stale:
            raise Conflict

    def _fact(self, read: _Read, id: str, due_s: int = 0) -> Any:
        if (read, id, due_s) not in self._fetched:
            self._needs.add((read, id, due_s))
            raise NotLoaded
        return self._fetched[read, id, due_s]

    async def fetch(self) -> None:
        """Get all that rules have asked for and not had."""
        needs, self._needs, self._reserved = self._needs, set(), set()
        by_id = [need for need in needs if need[0] in _BY_ID]
        searches = [self._search(need) for need in needs.difference(by_id)]
        await asyncio.gather(self._get(by_id), *searches)

    async def _get(self, needs: list[_Need]) -> None:
        ids = {n: state.entry_id(n[1]) if n[0] is _Read.ENTRY else n[1] for n in needs}
        records = await self._repository.gateway.get(list(ids.values())) if ids else {}
        items = {item.id: item for item in await self._repository.items_of(list(records.values()))}
        for need, id in ids.items():
            read, record = need[0], records.get(id)
            self._fetched[need] = None
            if read is _Read.ITEM:
                self._fetched[need] = items.get(id)
            elif record is None or record.deleted is not None:
                continue
            elif read is _Read.ENTRY and record.type == state.STATE:
                self._fetched[need] = record.data["data"]
            elif read is _Read.FIRING and record.type == FIRING:
                self._fetched[need] = codec.of_firing(record)

    async def _search(self, need: _Need) -> None:
        read, id, due_s = need
        firings = self._repository.firings
        if read is _Read.FIRING_AT:
            self._fetched[need] = await firings({"item": id, "due": due_s}, 1)
        elif read is _Read.FIRINGS_AROUND:
            ahead = await firings({"item": id, "due": {"gt": due_s}})
            behind = await firings({"item": id, "due": {"lte": due_s}}, 4)
            self._fetched[read, id, 0] = ahead + behind
        else:
            await self._get_subtasks(id)

    async def _get_subtasks(self, id: str) -> None:
        """The whole tree, a level at a time: a rule that asks for children goes on to theirs."""
        parents = [id]
        while parents:
            where = {"parent": parents if len(parents) > 1 else parents[0]}
            page = await self._repository.gateway.find("task", where)
            children = await self._repository.items_of(page.records)
            self._fetched |= {(_Read.CHILDREN, parent, 0): [] for parent in parents}
            for child in children:
                self._fetched[_Read.ITEM, child.id, 0] = child
                self._fetched[_Read.CHILDREN, child.parent or "", 0].append(child.id)
            parents = [c.id for c in children if (_Read.CHILDREN, c.id, 0) not in self._fetched]
