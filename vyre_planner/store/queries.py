"""The reads behind lists and agendas: an indexed stream for each record type, merged by time."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeVar

from vyre_planner.engine.filters import Filter, Summary, summary_of
from vyre_planner.engine.working_set import NEVER
from vyre_planner.host import Json, Page
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.settings import Settings
from vyre_planner.store.codec import LIVE, doer_of, type_of
from vyre_planner.store.repository import IS_TODO, PAGE, Position, Repository, Stream, position_of
from vyre_planner.when.wall import DAY

T = TypeVar("T")

_TASK_STATES: dict[str, list[str]] = {"open": LIVE, "done": ["done"], "cancelled": ["skipped"]}
_OWN_TYPE = (None, Kind.TODO, Kind.NOTE, Kind.EVENT)
_STORED_CONDITIONS = (
    *("state", "kind", "list", "tag", "project", "thread", "pinned", "source", "assignee"),
)
_TRIES = 5
MAX_ENTRIES = 10_000
"""The most rows of one kind in an answer."""


async def at_one_event(
    reads: Callable[[], Sequence[Awaitable[tuple[T, set[int]]]]],
) -> tuple[list[T], int]:
    """Several reads and the event that they are current to, read again if a write came between."""
    for _ in range(_TRIES):
        results = await asyncio.gather(*reads())
        events = set().union(*(seen for _, seen in results))
        if len(events) <= 1:
            break
    # Under writes that never let up, the earliest event may repeat a change but misses none.
    return [found for found, _ in results], min(events, default=0)


def store_can_seek(wanted: Filter) -> bool:
    """Whether the store's own indexes lead to the matches."""
    is_plain = wanted == Filter(wanted.state, kind=wanted.kind) and wanted.kind in _OWN_TYPE
    return is_plain or wanted.deleted or wanted.parent is not None


def store_can_scan(wanted: Filter) -> bool:
    """Whether the store can test each condition, so that we read few records in vain."""
    return wanted == Filter(**{name: getattr(wanted, name) for name in _STORED_CONDITIONS})


async def list_items(
    repository: Repository,
    wanted: Filter,
    settings: Settings,
    now: int,
    after: Summary | None,
    limit: int,
) -> tuple[list[Item], int]:
    """A page, and the event that it is current to."""
    tests, ranks = wanted.tests(settings, now), {}
    last = (after.time, after.created, after.id) if after else None

    def passes(item: Item) -> bool:
        summary = summary_of(item, settings, now, with_words=bool(wanted.search))
        ranks[item.id] = rank = summary.time, summary.created, summary.id
        return (
            (last is None or rank > last)
            and wanted.deleted == (item.deleted_at is not None)
            and not item.is_erased
            and all(test(summary) for test in tests)
        )

    start = (None, *last[1:]) if last and last[0] == NEVER else last
    pages, last_event = await at_one_event(
        lambda: [_take(repository, one, start, limit, passes) for one in _streams(wanted, now)]
    )
    found = {item.id: item for page in pages for item in page}
    items = [found[id] for id in sorted(found, key=ranks.__getitem__)[:limit]]
    return items, last_event or repository.gateway.last_event


async def _take(
    repository: Repository,
    stream: Stream,
    after: Position | None,
    limit: int,
    passes: Callable[[Item], bool],
) -> tuple[list[Item], set[int]]:
    if stream.where.get("rrule"):
        # A repeating event is stored at its first start, which says nothing of its next.
        after, limit = None, NEVER
    found: list[Item] = []
    events: set[int] = set()
    size = min(limit, 1000)
    while len(found) < limit:
        page = await stream.page(repository.gateway, after, size)
        events.add(page.last_event)
        found += filter(passes, await repository.items_of(page.records))
        if len(page.records) < size:
            break
        after, size = position_of(page.records[-1], stream.order), 1000
    return found, events


def _streams(wanted: Filter, now: int) -> Iterator[Stream]:
    states = list(_TASK_STATES) if wanted.state == "all" else [wanted.state]
    kind = wanted.kind or (Kind.TODO if wanted.assignee else None)
    for stream in streams_of(kind, states, deleted=wanted.deleted):
        if stream.type != "event":
            yield from map(stream.narrowed, _narrowings(wanted, stream.type))
        elif wanted.hides_past_events and not stream.where["rrule"]:
            yield stream.narrowed({"starts_at": {"gte": now - 62 * DAY}})
        else:
            yield stream


def _narrowings(wanted: Filter, type: str) -> list[Json]:
    """Conditions that let the store pass over most of what the filter would refuse.

    Each match meets one set of them.
    """
    prefix = "form.planner." if type == "task" else ""
    exact = {name: getattr(wanted, name) for name in ("project", "thread", "pinned")}
    where: Json = {prefix + name: value for name, value in exact.items() if value}
    if wanted.parent:
        where["parent"] = wanted.parent
    if wanted.kind and type == "reminder":
        where["kind"] = str(wanted.kind)
    if wanted.assignee and type == "task":
        where["doer"] = doer_of(wanted.assignee)
    if wanted.list:
        where[f"{prefix}list"] = {"contains": wanted.list}
    # Tags are searched as JSON text, where a quote or a backslash is spelt another way.
    if wanted.tag and wanted.tag.isprintable() and not {'"', "\\"} & set(wanted.tag):
        where[f"{prefix}tags"] = {"contains": wanted.tag}
    if not wanted.source:
        return [where]
    # A record that was made from outside has no source written in it, and may be anyone's.
    return [where | {f"{prefix}source": source} for source in (wanted.source, None)]


def streams_of(kind: Kind | None, states: list[str], *, deleted: bool = False) -> Iterator[Stream]:
    """Between them, they hold all such items. An event's record does not say its state."""
    if kind in (None, Kind.TODO):
        yield from _todos(states, deleted)
    for type in ("note", "reminder"):
        if kind is None or type == type_of(kind):
            if deleted:
                yield Stream(type, {}, "at", deleted=True)
            else:
                yield from (Stream(type, {"state": state}, "at") for state in states)
    if kind in (None, Kind.EVENT):
        for rrule in (None, {"set": True}):
            yield Stream("event", {"calendar": None, "rrule": rrule}, "starts_at", deleted)


def _todos(states: list[str], deleted: bool) -> Iterator[Stream]:
    if deleted:
        yield Stream("task", IS_TODO | {"form.planner.deleted_at": {"set": True}}, "due")
        return
    for state in states:
        first, *rare = _TASK_STATES[state]
        yield from (Stream("task", IS_TODO | {"state": one}, "due") for one in (first, rare) if one)


async def series_of(repository: Repository, todo: Item, most: int) -> list[Item]:
    """The latest todos of a repeating todo's series, oldest first."""
    if todo.series is None:
        return [todo]
    where = {"form.planner.series": todo.series}
    page = await repository.gateway.find("task", where, descending=True, limit=most)
    found = await repository.items_of(page.records[::-1])
    return [one for one in found if one.deleted_at is None] or [todo]


# One more than an answer holds, to tell that it was cut, and room for the days at each edge.
_MOST = 2 * MAX_ENTRIES + 1
_WORTH_READING_AGAIN = 2000
_ONE_OFF: Json = {"state": "open", "repeat.every": None, "repeat.rrule": None}


class Spans:
    def __init__(self, repository: Repository, give_way: Callable[[], Awaitable[None]]) -> None:
        """`give_way` is awaited between slices of the work."""
        self._repository, self._find = repository, repository.gateway.find
        self._give_way = give_way

    async def _read(self, reads: Callable[[], list[Awaitable[Page]]]) -> tuple[list[Item], int]:
        """The items of several pages, each once, and the event that they are current to."""
        for _ in range(_TRIES):
            pages = await asyncio.gather(*reads())
            events = {page.last_event for page in pages}
            # Long reads would meet a write every time. From the earliest event, none is missed.
            if len(events) == 1 or sum(len(page.records) for page in pages) > _WORTH_READING_AGAIN:
                break
        items: dict[str, Item] = {}
        for page in pages:
            for start in range(0, len(page.records), PAGE):
                found = await self._repository.items_of(page.records[start : start + PAGE])
                items.update((item.id, item) for item in found)
                await self._give_way()
        return list(items.values()), min(events)

    def _calendar(self, from_ms: int, to_ms: int) -> Awaitable[Page]:
        # An all-day event is stored in UTC, up to a day from where the Space's zone has it.
        return self._repository.gateway.calendar(from_ms - DAY, to_ms + DAY, _MOST)

    def _repeats(self) -> Awaitable[Page]:
        return self._find("reminder", {"repeat": {"set": True}, "state": "open"})

    def _one_offs(self, span: Json, limit: int) -> Awaitable[Page]:
        return self._find("reminder", _ONE_OFF | {"at": span}, order="at", limit=limit)

    def _todos(self, span: Json) -> Awaitable[Page]:
        return self._find("task", {"state": LIVE, "due": span} | IS_TODO, order="due", limit=_MOST)

    async def events(self, from_ms: int, to_ms: int) -> list[Item]:
        return (await self._read(lambda: [self._calendar(from_ms, to_ms)]))[0]

    async def agenda(self, from_ms: int, to_ms: int, now: int) -> tuple[list[Item], int]:
        """Todos and the overdue among them."""
        return await self._read(
            lambda: [
                self._calendar(from_ms, to_ms),
                self._repeats(),
                self._one_offs({"gte": from_ms, "lt": to_ms}, _MOST),
                self._one_offs({"lte": now}, _MOST),
                self._todos({"lte": now + DAY}),
                self._todos({"gt": max(now + DAY, from_ms - 2 * DAY), "lte": to_ms + DAY}),
            ]
        )

    async def first(self, from_ms: int, count: int) -> list[Item]:
        """Enough to hold the first `count` entries from `from_ms` on."""
        later = {"starts_at": {"gte": from_ms + DAY}, "rrule": None}
        items, _ = await self._read(
            lambda: [
                self._calendar(from_ms, from_ms),
                self._find("event", later, order="starts_at", limit=count + 100),
                self._repeats(),
                self._one_offs({"gte": from_ms}, count + 100),
            ]
        )
        return items
