"""Follows writes that did not come through the planner: list, then follow from a cursor.

An event only says which item to read again.
"""

import logging
from collections import Counter, deque
from collections.abc import Callable, Container, Sequence
from functools import partial
from itertools import islice

from msgspec.structs import replace

from vyre_planner.engine import external_writes
from vyre_planner.engine.change import Change
from vyre_planner.engine.external_writes import ExternalWrite
from vyre_planner.errors import code_of
from vyre_planner.host import Event, floor_of
from vyre_planner.model import events
from vyre_planner.model.actor import source_of
from vyre_planner.model.item import Item
from vyre_planner.runtime.unit_of_work import Memory, NotLoaded, UnitOfWork
from vyre_planner.store import state
from vyre_planner.store.codec import EVENT_FIELDS, TASK_FIELDS

log = logging.getLogger(__name__)

TYPES = ("reminder.*", "note.*", "task.*", "event.*")
_SLICE = 100
_JOB_TEXT = frozenset({"title", "body", "kind", "author"})
_ITEM_FIELDS = TASK_FIELDS | EVENT_FIELDS | {"time_zone": ("tz",), "rrule": ("repeat",)}


class Follower:
    """`_inbox` holds the events that are not yet followed, and `_stale` counts them by item."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._repository = memory, memory.repository
        self._now = memory.context.clock.now
        self._inbox: deque[tuple[str, Event]] = deque()
        self._stale: Counter[str] = Counter()
        self._slice = _SLICE
        self.stop: Callable[[], None] = lambda: None

    @property
    def is_behind(self) -> bool:
        return bool(self._inbox)

    @property
    def stale(self) -> Container[str]:
        """The items about which nothing may be decided until they have been read again."""
        return self._stale

    @property
    def saved_cursor(self) -> int:
        return int((self._memory.entries[state.CURSOR] or {"event": 0})["event"])

    def has_followed(self, event_id: int) -> bool:
        return not self._inbox or self._inbox[0][1].id > event_id

    async def start(self, on_write: Callable[[], None]) -> None:
        """Take in what was written since the saved cursor, then watch."""
        gateway = self._repository.gateway
        # The floor is ahead if the log was pruned while the planner was not loaded.
        cursor = max(self.saved_cursor, floor_of(gateway))
        while cursor < gateway.last_event:
            page = await gateway.events(cursor, TYPES, others_only=True)
            self._take(page.events)
            cursor = page.last_event

        def notice(written: Sequence[Event]) -> None:
            self._take(written)
            on_write()

        self.stop = gateway.watch(TYPES, notice, others_only=True)

    def _take(self, written: Sequence[Event]) -> None:
        for event in written:
            if isinstance(id := event.payload.get("id"), str):
                self._inbox.append((id, event))
                self._stale[id] += 1

    async def follow(self) -> None:
        """Follow one slice of the inbox: what must come of it is saved with the cursor."""
        taken, gateway = list(islice(self._inbox, self._slice)), self._repository.gateway
        last_event = gateway.last_event
        try:
            await self._follow(taken)
        except Exception as error:
            # With no write meanwhile, no race was lost, and a second try would end the same way.
            if code_of(error) == "version_conflict" and gateway.last_event > last_event:
                return
            if code_of(error) == "unavailable":
                raise
            if len(taken) > 1:
                self._slice = 1  # Go one at a time, to find the write that is at fault.
                return
            log.exception("The change to %s could not be followed.", taken[0][0])
            for item in (await self._repository.get([taken[0][0]])).values():
                self._memory.working.load(item, self._now())
            self._slice = _SLICE
        for id, _ in taken:
            self._inbox.popleft()
            self._stale[id] -= 1
            if not self._stale[id]:
                del self._stale[id]

    async def _follow(self, taken: list[tuple[str, Event]]) -> None:
        writes, unit = self._writes(taken), UnitOfWork(self._memory)
        fresh = await self._repository.get([write.id for write in writes])
        for write in writes:
            unit.use(write.id, fresh.get(write.id) or _gone(write))
        while True:
            try:
                change, _, transaction = unit.decide(partial(_rule, writes), None, self._now())
                break
            except NotLoaded:
                await unit.fetch()
        records = {}
        if transaction:
            change.entries[state.CURSOR] = cursor = {"event": taken[-1][1].id}
            exists = self._memory.entries[state.CURSOR] is not None
            state.write_entry(transaction, state.CURSOR, cursor, exists)
            records = dict(await self._repository.gateway.save(transaction))
        unit.apply(change, records, self._now())

    def _writes(self, taken: list[tuple[str, Event]]) -> list[ExternalWrite]:
        """One for each item, however many events name it."""
        writes: dict[str, ExternalWrite] = {}
        for id, event in taken:
            write = writes.setdefault(id, ExternalWrite(id, old=self._memory.working.items.get(id)))
            act = event.type.partition(".")[2]
            created = act in ("created", "requested")
            write.at, write.by = event.at, source_of(event.actor)
            write.created |= created
            write.deleted |= act == "deleted"
            write.restored |= act == "restored"
            for field in event.fields:
                write.fields.update(_ITEM_FIELDS.get(field, (field,)))
            if created or not _JOB_TEXT.isdisjoint(event.fields):
                write.author = event.actor
        return list(writes.values())


def _gone(write: ExternalWrite) -> Item | None:
    """A Task that has lost our form is deleted, for us. With no version, it is not written."""
    if write.old is None:
        return None
    stored = replace(write.old.stored, version=0)
    return replace(write.old, deleted_at=write.at, snooze_until=None, stored=stored)


def _rule(writes: list[ExternalWrite], change: Change) -> None:
    # Each write gets its turn to ask for records, so that one fetch serves the whole slice.
    lacks_records = False
    for write in writes:
        try:
            external_writes.follow(change, write)
        except NotLoaded:
            lacks_records = True
    if lacks_records:
        raise NotLoaded
    if any(external_writes.moves_calendar(change, write) for write in writes):
        change.emit(events.ScheduleChanged("calendar"))
