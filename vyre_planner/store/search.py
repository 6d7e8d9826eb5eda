"""The search index: every item's summary, in memory and in list order.

A host can index only a few fields, and no words, so any other filter would have it scan every
record. The index is built when it is first asked, a page at a time, and finished items and
connected calendars only when they are asked for. It costs a write nothing: each search first reads
the event log from where the last one stopped, and takes the items named there afresh.
"""

import asyncio
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from heapq import merge
from itertools import groupby, islice

from vyre_planner.engine.filters import Filter, Summary, passing, summary_of
from vyre_planner.host import floor_of
from vyre_planner.model import audience
from vyre_planner.model.item import Item, Kind, State
from vyre_planner.model.people import OWNER, Key, Keys
from vyre_planner.model.settings import Settings
from vyre_planner.store.queries import at_one_event, streams_of
from vyre_planner.store.repository import Repository, Stream

# An event's list and tags are in its side record, of which only the planner's own events tell.
_EVENT_TYPES = ("reminder.*", "note.*", "task.*", "event.*", "planner.changed", "planner.withdrawn")
_MOST_EVENTS_BEHIND = 200_000
"""Any further behind, and building afresh is quicker than reading the log."""
_FEW_EVENTS_BEHIND = 2000
_LONG_BODY = 2000


class _Section(Enum):
    OPEN = auto()
    FINISHED = auto()
    CONNECTED = auto()


def _section_of(item: Item) -> _Section | None:
    if item.deleted_at is not None:
        return None
    if item.stored.account:
        return _Section.CONNECTED
    return _Section.OPEN if item.state is State.OPEN else _Section.FINISHED


def _sections_for(wanted: Filter) -> Iterator[_Section]:
    if wanted.state in ("open", "all"):
        yield _Section.OPEN
        if (wanted.search or _reaches_calendars(wanted)) and wanted.kind in (None, Kind.EVENT):
            yield _Section.CONNECTED
    if wanted.state != "open":
        yield _Section.FINISHED


def _reaches_calendars(wanted: Filter) -> bool:
    """Connected calendars are the owner's."""
    return wanted.whole and (wanted.seen_by is None or OWNER in wanted.seen_by)


def _streams(section: _Section) -> Iterable[Stream]:
    if section is _Section.CONNECTED:
        return [Stream("event", {"calendar": {"set": True}}, "starts_at")]
    return streams_of(None, ["open"] if section is _Section.OPEN else ["done", "cancelled"])


class _Sorted:
    """One section. `_order` holds the values of `_by_id`, sorted.

    `_by_key` holds the same for each member and list, so that a member's page reads only theirs.

    A repeating event moves up a list as time passes, so it is kept whole, outside that order.
    """

    def __init__(self) -> None:
        self._by_id: dict[str, Summary] = {}
        self._order: list[Summary] = []
        self._by_key: dict[Key, list[Summary]] = {}
        self._repeating_events: dict[str, Item] = {}

    def put(self, item: Item, settings: Settings, now: int) -> None:
        self.remove(item.id)
        if item.kind is Kind.EVENT and item.repeat:
            self._repeating_events[item.id] = item
        else:
            self._by_id[item.id] = summary = summary_of(item, settings, now)
            for order in self._orders_of(summary):
                insort(order, summary)

    def _orders_of(self, summary: Summary) -> Iterator[list[Summary]]:
        yield self._order
        yield from (self._by_key.setdefault(key, []) for key in summary.viewers if key != OWNER)

    def remove(self, id: str) -> None:
        self._repeating_events.pop(id, None)
        if summary := self._by_id.pop(id, None):
            for order in self._orders_of(summary):
                del order[bisect_left(order, summary)]

    def runs(
        self, keys: Keys | None, after: Summary | None, settings: Settings, now: int
    ) -> list[Iterable[Summary]]:
        """What follows `after`, as runs that are each in order. They hold all that `keys` see."""
        repeating = (one for one in self._repeating_events.values() if audience.sees(keys, one))
        events = sorted(summary_of(one, settings, now) for one in repeating)
        if keys is None or OWNER in keys:
            return [_following(self._order, after), _following(events, after)]
        own = merge(*(_following(self._by_key.get(key, []), after) for key in keys))
        return [(next(same) for _, same in groupby(own, id)), _following(events, after)]


def _following(summaries: list[Summary], after: Summary | None) -> Iterable[Summary]:
    if after is None:
        return summaries
    place = after.time, after.created, after.id
    start = bisect_right(summaries, place, key=lambda one: (one.time, one.created, one.id))
    return islice(summaries, start, None)


class SearchIndex:
    """Each of `_sections` holds all its items, as they were at the event `_cursor` or later."""

    def __init__(self, repository: Repository) -> None:
        self._repository, self._gateway = repository, repository.gateway
        self._sections: dict[_Section, _Sorted] = {}
        self._cursor = 0
        self._updating = asyncio.Lock()

    def is_ready_for(self, wanted: Filter) -> bool:
        """Whether it can answer with nothing to build, and little to catch up on."""
        is_near = self._gateway.last_event - self._cursor <= _FEW_EVENTS_BEHIND
        return is_near and all(name in self._sections for name in _sections_for(wanted))

    async def summaries(
        self, wanted: Filter, settings: Settings, now: int, after: Summary | None = None
    ) -> Iterator[Summary]:
        """Those that pass the filter, in order. Take what is needed before the next `await`."""
        sections = list(_sections_for(wanted))
        async with self._updating:
            await self._update(sections, settings, now)
        tests = wanted.tests(settings, now)
        runs = [
            run
            for name in sections
            for run in self._sections[name].runs(wanted.seen_by, after, settings, now)
        ]
        return merge(*(passing(run, tests) for run in runs))

    async def items(
        self, wanted: Filter, settings: Settings, now: int, after: Summary | None, limit: int
    ) -> tuple[list[Item], int]:
        """A page, and the event that it is current to."""

        async def read() -> tuple[list[Item], set[int]]:
            found = await self.summaries(wanted, settings, now, after)
            ids, cursor = [summary.id for summary in islice(found, limit)], self._cursor
            items = await self._repository.get(ids)
            page = [items[id] for id in ids if id in items]
            # One may have been withdrawn between the two reads.
            page = [item for item in page if audience.sees(wanted.seen_by, item)]
            return page, {cursor, self._gateway.last_event}

        (page,), last_event = await at_one_event(lambda: [read()])
        return page, last_event

    async def _update(self, sections: Sequence[_Section], settings: Settings, now: int) -> None:
        is_far_behind = self._gateway.last_event - self._cursor > _MOST_EVENTS_BEHIND
        if not self._sections or is_far_behind or self._is_pruned_past:
            self._sections, self._cursor = {}, self._gateway.last_event
        for name in sections:
            if name not in self._sections:
                self._sections[name] = await self._built(name, settings, now)
        newest = self._gateway.last_event
        while self._cursor < newest:
            if self._is_pruned_past:
                await self._update(sections, settings, now)
                return
            page = await self._gateway.events(self._cursor, _EVENT_TYPES)
            payloads = (event.payload for event in page.events)
            await self._reread({one.get("id") or one["item"] for one in payloads}, settings, now)
            self._cursor = page.last_event

    @property
    def _is_pruned_past(self) -> bool:
        return self._cursor < floor_of(self._gateway)

    async def _built(self, name: _Section, settings: Settings, now: int) -> _Sorted:
        section = _Sorted()
        for stream in _streams(name):
            async for records in stream.pages(self._gateway):
                for item in await self._repository.items_of(records):
                    if _section_of(item) is name:
                        await _put(section, item, settings, now)
        return section

    async def _reread(self, ids: set[str], settings: Settings, now: int) -> None:
        items = await self._repository.get(list(ids)) if ids else {}
        for id in ids:
            for name, section in self._sections.items():
                if id in items and _section_of(items[id]) is name:
                    await _put(section, items[id], settings, now)
                else:
                    section.remove(id)


async def _put(section: _Sorted, item: Item, settings: Settings, now: int) -> None:
    section.put(item, settings, now)
    if len(item.body or "") > _LONG_BODY:
        await asyncio.sleep(0)  # A page of long notes takes long enough to delay a ring.
