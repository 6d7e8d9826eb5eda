"""Follows writes that did not come through the planner. An event only says what to read again."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Sequence
from itertools import islice

from msgspec.structs import replace

from vyre_planner.engine import external_writes
from vyre_planner.engine.change import Change
from vyre_planner.engine.external_writes import ExternalWrite
from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.errors import code_of
from vyre_planner.host import Clock, Event
from vyre_planner.model.actor import source_of
from vyre_planner.runtime.unit_of_work import NotLoaded, Saver, UnitOfWork
from vyre_planner.store import state
from vyre_planner.store.repository import Repository

log = logging.getLogger(__name__)

TYPES = ("reminder.*", "note.*", "task.*", "event.*")
_SLICE = 100
_TEXT = frozenset({"title", "body", "kind", "author"})
# The item's names for the fields of a Task and of an event.
_NAMES = {
    "note": ("body",),
    "due": ("at", "date"),
    "doer": ("assignee",),
    "starts_at": ("at",),
    "ends_at": ("end",),
    "time_zone": ("tz",),
    "place": ("where",),
    "notes": ("body",),
    "rrule": ("repeat",),
}


class Follower:
    def __init__(
        self, repository: Repository, working: WorkingSet, saver: Saver, clock: Clock
    ) -> None:
        self._repository, self._working, self._saver, self._clock = (
            repository,
            working,
            saver,
            clock,
        )
        self.inbox: deque[tuple[str, Event]] = deque()
        self.stale: Counter[str] = Counter()
        """The items of the inbox. Nothing is decided about one until it has been read again."""
        self._slice = _SLICE

    async def start(self, on_news: Callable[[], None]) -> Callable[[], None]:
        """Take in what was written since the saved cursor, then watch. Gives the way to stop."""
        gateway = self._repository.gateway
        cursor = (self._saver.entries[state.CURSOR] or {"event": 0})["event"]
        while cursor < gateway.last_event:
            page = await gateway.events(cursor, TYPES, others_only=True)
            self._take(page.events)
            cursor = page.last_event

        def notice(events: Sequence[Event]) -> None:
            self._take(events)
            on_news()

        return gateway.watch(TYPES, notice, others_only=True)

    def _take(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(id := event.payload.get("id"), str):
                self.inbox.append((id, event))
                self.stale[id] += 1

    def has_followed(self, event_id: int) -> bool:
        return not self.inbox or self.inbox[0][1].id > event_id

    async def follow(self) -> None:
        """Follow one slice of the inbox: what must come of it is saved with the cursor."""
        taken = list(islice(self.inbox, self._slice))
        try:
            await self._follow(taken)
        except Exception as error:
            if code_of(error) == "version_conflict":
                return
            if code_of(error) == "unavailable":
                raise
            if len(taken) > 1:
                self._slice = 1
                return
            log.exception("The change to %s could not be followed.", taken[0][0])
            for item in (await self._repository.get([taken[0][0]])).values():
                self._working.put(item, self._clock.now())
            self._slice = _SLICE
        for id, _ in taken:
            self.inbox.popleft()
            self.stale[id] -= 1
            if not self.stale[id]:
                del self.stale[id]

    async def _follow(self, taken: list[tuple[str, Event]]) -> None:
        write = self._news(taken)
        unit = UnitOfWork(self._repository, self._working, self._saver.entries, ())
        fresh = await self._repository.get(list(write))
        for id, one in write.items():
            # A Task that has lost our form is gone, for us. With no version, it is not written.
            gone = one.old and replace(one.old, deleted_at=one.at, version=0, snooze_until=None)
            unit.items[id] = fresh.get(id) or gone
        change = await self._decided(unit, list(write.values()))
        if transaction := self._saver.transaction_of(change, unit.entries):
            change.entries[state.CURSOR] = cursor = {"event": taken[-1][1].id}
            self._saver.write_kept_entry(transaction, state.CURSOR, cursor)
        records = await self._repository.gateway.save(transaction) if transaction else {}
        self._saver.apply(change, records, self._clock.now())

    async def _decided(self, unit: UnitOfWork, write: list[ExternalWrite]) -> Change:
        while True:
            change = Change(unit, self._working.settings, self._clock.now(), None)
            missed = False
            for one in write:
                try:
                    external_writes.follow(change, one)
                except NotLoaded:
                    missed = True
            if not missed:
                break
            await unit.fetch()
        if any(external_writes.moves_calendar(change, one) for one in write):
            change.emit("planner.schedule", {"reason": "calendar"})
        change.close()
        return change

    def _news(self, taken: list[tuple[str, Event]]) -> dict[str, ExternalWrite]:
        write: dict[str, ExternalWrite] = {}
        for id, event in taken:
            one = write.setdefault(id, ExternalWrite(id, old=self._working.items.get(id)))
            act = event.type.partition(".")[2]
            created = act in ("created", "requested")
            one.at, one.by = event.at, source_of(event.actor)
            one.created |= created
            one.deleted |= act == "deleted"
            one.restored |= act == "restored"
            one.fields.update(name for f in event.fields for name in _NAMES.get(f, (f,)))
            if created or not _TEXT.isdisjoint(event.fields):
                one.author = event.actor
        return write
