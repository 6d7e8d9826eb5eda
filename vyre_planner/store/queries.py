"""The reads behind lists and agendas: an indexed stream for each record type, merged by time."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeVar

import msgspec

from vyre_planner.engine.views import shown_time
from vyre_planner.engine.working_set import NEVER
from vyre_planner.host import Json, Page
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.settings import Settings
from vyre_planner.store.codec import LIVE, type_of
from vyre_planner.store.repository import IS_TODO, Position, Repository, Stream, position_of
from vyre_planner.when.wall import DAY

T = TypeVar("T")

_TASK_STATES: dict[str, list[str]] = {"open": LIVE, "done": ["done"], "cancelled": ["skipped"]}
_TEXT = {"reminder": "body", "note": "body", "task": "note", "event": "notes"}
_TRIES = 5
MAX_ENTRIES = 10_000
"""The most rows of one kind in an answer."""


class Filter(msgspec.Struct, frozen=True):
    state: str = "open"
    deleted: bool = False
    kind: Kind | None = None
    list: str | None = None
    project: str | None = None
    thread: str | None = None
    tag: str | None = None
    pinned: bool | None = None
    parent: str | None = None
    source: str | None = None
    assignee: str | None = None
    search: str | None = None

    def passes(self, item: Item, end: int | None, now: int) -> bool:
        exact = ("kind", "project", "thread", "pinned", "parent", "source", "assignee")
        over = item.kind is Kind.EVENT and end is not None and end < now
        return (
            all(getattr(self, name) in (None, getattr(item, name)) for name in exact)
            and self.state in ("all", item.state)
            and self.deleted == (item.deleted_at is not None)
            and not (over and self.hides_past_events)
            and (not self.list or self.list.casefold() == (item.list or "").casefold())
            and (not self.tag or self.tag.casefold() in map(str.casefold, item.tags))
        )

    @property
    def hides_past_events(self) -> bool:
        return self.kind is None and self.state == "open" and not self.search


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


async def list_items(
    repository: Repository,
    settings: Settings,
    now: int,
    wanted: Filter,
    after: Item | None,
    limit: int,
) -> tuple[list[Item], int]:
    def rank(item: Item) -> tuple[int, int, str]:
        at = shown_time(item, settings, now)
        return NEVER if at is None else at, item.stored.created, item.id

    def passes(item: Item) -> bool:
        end = item.at
        if item.kind is Kind.EVENT and item.at is not None:
            end = rank(item)[0] + item.length_ms
        return wanted.passes(item, end, now) and (after is None or rank(item) > rank(after))

    start = (shown_time(after, settings, now), after.stored.created, after.id) if after else None
    streams = [
        stream.narrowed(source | text)
        for stream in _streams(wanted, now)
        for source in _sources(stream, wanted)
        for text in _texts(stream, wanted)
    ]
    pages, last_event = await at_one_event(
        lambda: [_take(repository, stream, start, limit, passes) for stream in streams]
    )
    found = {item.id: item for page in pages for item in page}
    return sorted(found.values(), key=rank)[:limit], last_event or repository.gateway.last_event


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
    kind, states = wanted.kind, list(_TASK_STATES) if wanted.state == "all" else [wanted.state]
    if kind in (None, Kind.TODO):
        yield from _todos(wanted, states)
    if wanted.assignee:
        return
    for type in ("note", "reminder"):
        if kind is None or type == type_of(kind):
            where = _narrowing(wanted, "") | (
                {"kind": str(kind)} if kind and type != "note" else {}
            )
            if wanted.deleted:
                yield Stream(type, where, "at", deleted=True)
            else:
                yield from (Stream(type, {**where, "state": state}, "at") for state in states)
    if kind in (None, Kind.EVENT):
        own: Json = {"calendar": None}
        recent = {"starts_at": {"gte": now - 62 * DAY}} if wanted.hides_past_events else {}
        yield Stream("event", own | {"rrule": None} | recent, "starts_at", wanted.deleted)
        yield Stream("event", own | {"rrule": {"set": True}}, "starts_at", wanted.deleted)


def _todos(wanted: Filter, states: list[str]) -> Iterator[Stream]:
    where = _narrowing(wanted, "form.planner.") | IS_TODO
    if wanted.assignee:
        where["doer"] = f"agent:{wanted.assignee}"
    if wanted.deleted:
        yield Stream("task", where | {"form.planner.deleted_at": {"set": True}}, "due")
        return
    for state in states:
        first, *rare = _TASK_STATES[state]
        yield from (Stream("task", where | {"state": one}, "due") for one in (first, rare) if one)


def _narrowing(wanted: Filter, prefix: str) -> Json:
    """Conditions that let the store pass over most of what `Filter.passes` would refuse."""
    where: Json = {
        prefix + name: value
        for name in ("project", "thread", "pinned")
        if (value := getattr(wanted, name))
    }
    if wanted.parent:
        where["parent"] = wanted.parent
    if wanted.list:
        where[f"{prefix}list"] = {"contains": wanted.list}
    # Tags are searched as JSON text, where a quote or a backslash is spelt another way.
    if wanted.tag and wanted.tag.isprintable() and not {'"', "\\"} & set(wanted.tag):
        where[f"{prefix}tags"] = {"contains": wanted.tag}
    return where


def _sources(stream: Stream, wanted: Filter) -> list[Json]:
    """A record made from outside has no source written in it, and may be anyone's."""
    if not wanted.source or stream.type == "event":
        return [{}]
    field = "form.planner.source" if stream.type == "task" else "source"
    return [{field: wanted.source}, {field: None}]


def _texts(stream: Stream, wanted: Filter) -> list[Json]:
    if not wanted.search:
        return [{}]
    return [{field: {"contains": wanted.search}} for field in ("title", _TEXT[stream.type])]


# One more than an answer holds, to tell that it was cut, and room for the days at each edge.
_MOST = 2 * MAX_ENTRIES + 1
_ONE_OFF: Json = {"state": "open", "repeat.every": None, "repeat.rrule": None}


class Spans:
    def __init__(self, repository: Repository) -> None:
        self._repository, self._find = repository, repository.gateway.find

    async def _read(self, page: Awaitable[Page]) -> tuple[list[Item], set[int]]:
        found = await page
        return await self._repository.items_of(found.records), {found.last_event}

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
        return (await self._read(self._calendar(from_ms, to_ms)))[0]

    async def agenda(self, from_ms: int, to_ms: int, now: int) -> tuple[list[Item], int]:
        """Todos among them."""
        pages, last_event = await at_one_event(
            lambda: [
                self._read(page)
                for page in (
                    self._calendar(from_ms, to_ms),
                    self._repeats(),
                    self._one_offs({"gte": from_ms, "lt": to_ms}, _MOST),
                    self._todos({"lte": now + DAY}),
                    self._todos({"gt": max(now + DAY, from_ms - 2 * DAY), "lte": to_ms + DAY}),
                )
            ]
        )
        return [item for page in pages for item in page], last_event

    async def first(self, from_ms: int, count: int) -> list[Item]:
        """Enough to hold the first `count` entries from `from_ms` on."""
        later = {"starts_at": {"gte": from_ms + DAY}, "rrule": None}
        pages, _ = await at_one_event(
            lambda: [
                self._read(page)
                for page in (
                    self._calendar(from_ms, from_ms),
                    self._find("event", later, order="starts_at", limit=count + 100),
                    self._repeats(),
                    self._one_offs({"gte": from_ms}, count + 100),
                )
            ]
        )
        return list({item.id: item for page in pages for item in page}.values())
