"""Follows writes that did not come through the planner. An event only says what to read again."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Sequence
from itertools import islice

from msgspec.structs import replace

from vyre_planner.engine import external_writes
from vyre_planner.engine.change import Change
from vyre_planner.engine.external_writes import News
from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.errors import code_of
from vyre_planner.host import Clock, Event
from vyre_planner.model.actor import source_of
from vyre_planner.runtime.unit_of_work import Desk, Missing, Saver
from vyre_planner.store import state
from vyre_planner.store.repository import Shelf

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
    def __init__(self, shelf: Shelf, working: WorkingSet, saver: Saver, clock: Clock) -> None:
        self._shelf, self._working, self._saver, self._clock = shelf, working, saver, clock
        self.inbox: deque[tuple[str, Event]] = deque()
        self.stale: Counter[str] = Counter()
        """The items of the inbox. Nothing is decided about one until it has been read again."""
        self._slice = _SLICE

    async def start(self, on_news: Callable[[], None]) -> Callable[[], None]:
        """Take in what was written since the saved cursor, then watch. Gives the way to stop."""
        gateway = self._shelf.gateway
        cursor = (self._saver.marks[state.CURSOR] or {"event": 0})["event"]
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
            for item in (await self._shelf.get([taken[0][0]])).values():
                self._working.put(item, self._clock.now())
            self._slice = _SLICE
        for id, _ in taken:
            self.inbox.popleft()
            self.stale[id] -= 1
            if not self.stale[id]:
                del self.stale[id]

    async def _follow(self, taken: list[tuple[str, Event]]) -> None:
        news = self._news(taken)
        desk = Desk(self._shelf, self._working, self._saver.marks, ())
        fresh = await self._shelf.get(list(news))
        for id, one in news.items():
            # A Task that has lost our form is gone, for us. With no version, it is not written.
            gone = one.old and replace(one.old, deleted_at=one.at, version=0, snooze_until=None)
            desk.items[id] = fresh.get(id) or gone
        change = await self._decided(desk, list(news.values()))
        if transaction := self._saver.transaction_of(change, desk.marks):
            change.marks[state.CURSOR] = cursor = {"event": taken[-1][1].id}
            self._saver.write_kept_mark(transaction, state.CURSOR, cursor)
        records = await self._shelf.gateway.save(transaction) if transaction else {}
        self._saver.apply(change, records, self._clock.now())

    async def _decided(self, desk: Desk, news: list[News]) -> Change:
        while True:
            change = Change(desk, self._working.settings, self._clock.now(), None)
            missed = False
            for one in news:
                try:
                    external_writes.follow(change, one)
                except Missing:
                    missed = True
            if not missed:
                break
            await desk.fetch()
        if any(external_writes.moves_calendar(change, one) for one in news):
            change.emit("planner.schedule", {"reason": "calendar"})
        change.close()
        return change

    def _news(self, taken: list[tuple[str, Event]]) -> dict[str, News]:
        news: dict[str, News] = {}
        for id, event in taken:
            one = news.setdefault(id, News(id, old=self._working.items.get(id)))
            act = event.type.partition(".")[2]
            created = act in ("created", "requested")
            one.at, one.by = event.at, source_of(event.actor)
            one.created |= created
            one.deleted |= act == "deleted"
            one.restored |= act == "restored"
            one.fields.update(name for f in event.fields for name in _NAMES.get(f, (f,)))
            if created or not _TEXT.isdisjoint(event.fields):
                one.author = event.actor
        return news
