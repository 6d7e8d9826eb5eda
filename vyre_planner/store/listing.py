"""`planner.list`: one indexed stream for each place that items live, merged by time."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeVar

import msgspec

from vyre_planner.engine.views import shown_place
from vyre_planner.engine.working_set import NEVER
from vyre_planner.host import Json
from vyre_planner.model.item import Item
from vyre_planner.model.settings import Settings
from vyre_planner.store.reading import LIVE
from vyre_planner.store.shelf import IS_TODO, Shelf
from vyre_planner.store.streams import Place, Stream, place_of
from vyre_planner.store.writing import type_of
from vyre_planner.when.wall import DAY

T = TypeVar("T")

_TASK_STATES: dict[str, list[str]] = {"open": LIVE, "done": ["done"], "cancelled": ["skipped"]}
_TEXT = {"reminder": "body", "note": "body", "task": "note", "event": "notes"}
_TRIES = 5


class Filter(msgspec.Struct, frozen=True):
    state: str = "open"
    deleted: bool = False
    kind: str | None = None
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
        over = item.kind == "event" and end is not None and end < now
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
    shelf: Shelf, settings: Settings, now: int, wanted: Filter, after: Item | None, limit: int
) -> tuple[list[Item], int]:
    def rank(item: Item) -> tuple[int, int, str]:
        place = shown_place(item, settings, now)
        return NEVER if place is None else place, item.created, item.id

    def passes(item: Item) -> bool:
        end = item.at
        if item.kind == "event" and item.at is not None:
            end = rank(item)[0] + (item.end or item.at) - item.at
        return wanted.passes(item, end, now) and (after is None or rank(item) > rank(after))

    start = (shown_place(after, settings, now), after.created, after.id) if after else None
    streams = [
        stream.narrowed(source | text)
        for stream in _streams(wanted, now)
        for source in _sources(stream, wanted)
        for text in _texts(stream, wanted)
    ]
    pages, last_event = await at_one_event(
        lambda: [_take(shelf, stream, start, limit, passes) for stream in streams]
    )
    found = {item.id: item for page in pages for item in page}
    return sorted(found.values(), key=rank)[:limit], last_event or shelf.gateway.last_event


async def _take(
    shelf: Shelf, stream: Stream, after: Place | None, limit: int, passes: Callable[[Item], bool]
) -> tuple[list[Item], set[int]]:
    if stream.where.get("rrule"):
        # A repeating event is stored at its first start, which says nothing of its next.
        after, limit = None, NEVER
    found: list[Item] = []
    events: set[int] = set()
    size = min(limit, 1000)
    while len(found) < limit:
        page = await stream.page(shelf.gateway, after, size)
        events.add(page.last_event)
        found += filter(passes, await shelf.items_of(page.records))
        if len(page.records) < size:
            break
        after, size = place_of(page.records[-1], stream.order), 1000
    return found, events


def _streams(wanted: Filter, now: int) -> Iterator[Stream]:
    kind, states = wanted.kind, list(_TASK_STATES) if wanted.state == "all" else [wanted.state]
    if kind in (None, "todo"):
        yield from _todos(wanted, states)
    if wanted.assignee:
        return
    for type in ("note", "reminder"):
        if kind is None or type == type_of(kind):
            where = _narrowing(wanted, "") | ({"kind": kind} if kind and type != "note" else {})
            if wanted.deleted:
                yield Stream(type, where, "at", deleted=True)
            else:
                yield from (Stream(type, {**where, "state": state}, "at") for state in states)
    if kind in (None, "event"):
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
