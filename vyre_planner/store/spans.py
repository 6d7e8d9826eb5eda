"""Reads for the agenda: the items that may fall in a span of time."""

from collections.abc import Awaitable

from vyre_planner.host import Json, Page
from vyre_planner.model.fields import MAX_ENTRIES
from vyre_planner.model.item import Item
from vyre_planner.store.listing import at_one_event
from vyre_planner.store.reading import LIVE
from vyre_planner.store.shelf import IS_TODO, Shelf
from vyre_planner.when.wall import DAY

# One more than an answer holds, to tell that it was cut, and room for the days at each edge.
_MOST = 2 * MAX_ENTRIES + 1
_ONE_OFF: Json = {"state": "open", "repeat.every": None, "repeat.rrule": None}


class Spans:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._find = shelf, shelf.gateway.find

    async def _read(self, page: Awaitable[Page]) -> tuple[list[Item], set[int]]:
        found = await page
        return await self._shelf.items_of(found.records), {found.last_event}

    def _calendar(self, from_ms: int, to_ms: int) -> Awaitable[Page]:
        # An all-day event is stored in UTC, up to a day from where the Space's zone has it.
        return self._shelf.gateway.calendar(from_ms - DAY, to_ms + DAY, _MOST)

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
