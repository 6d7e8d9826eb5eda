"""The planner's items as iCalendar: on request, and as a feed at a secret address."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from vyre_planner.errors import PlannerError, code_of
from vyre_planner.host import Caller, Context, Gateway, Json, Record, people_of
from vyre_planner.ical.limits import check_calendars_extra

if TYPE_CHECKING:
    from starlette.requests import Request
    from starlette.responses import Response
    from starlette.routing import BaseRoute

TYPE = "ical_feed"

_HEADERS = {
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Exporter:
    def __init__(self, context: Context, gateway: Gateway) -> None:
        self._context, self._gateway = context, gateway
        self._changing = asyncio.Lock()

    async def parts(self, caller: Caller, cursor: str | None = None) -> AsyncIterator[str]:
        while True:
            text, cursor = await self.part(caller, cursor)
            yield text
            if cursor is None:
                return

    async def part(self, caller: Caller, cursor: str | None) -> tuple[str, str | None]:
        """The text of one page of items, and where the next starts. Memory holds only that page.

        A cursor is the archive's own, then the zones that the text so far has defined.
        """
        check_calendars_extra()
        after, *zones = cursor.split(" ") if cursor else [None]
        settings = await self._context.call("planner.settings", {})
        # A calendar is the owner's own view, without the members' private items.
        own = {"everyone": False} if people_of(self._context) else {}
        page = await self._context.call("archive.export", {"after": after, **own}, caller)
        now_ms, defined = self._context.clock.now(), set(filter(None, zones))
        # In a thread, since a zone or a long rule can take tens of ms to write.
        text = await asyncio.to_thread(
            _text_of, page, after is None, defined, settings["event_lead"], now_ms
        )
        return text, " ".join([page["next"], *sorted(defined)]) if "next" in page else None

    async def path(self, caller: Caller) -> str:
        async with self._changing:
            feed = await self._feed()
            if feed is None:
                transaction = self._gateway.transaction(caller)
                id = transaction.create(TYPE, {"secret": secrets.token_urlsafe(24)})
                feed = (await self._gateway.save(transaction))[id]
        return f"/ical/{feed.data['secret']}.ics"

    async def revoke(self) -> bool:
        async with self._changing:
            feeds, transaction = await self._gateway.find(TYPE), self._gateway.transaction()
            for feed in feeds.records:
                transaction.update(TYPE, feed.id, {"secret": None})
                transaction.delete(TYPE, feed.id)
            await self._gateway.save(transaction)
        return bool(feeds.records)

    def routes(self) -> "Sequence[BaseRoute]":
        from starlette.routing import Route

        return [Route("/ical/{secret}.ics", self._serve)]

    async def _serve(self, request: "Request") -> "Response":
        from starlette.responses import Response, StreamingResponse

        feed, given = await self._feed(), request.path_params["secret"].encode()
        if feed is None or not secrets.compare_digest(feed.data["secret"].encode(), given):
            return Response("There is no such feed.\n", 404, _HEADERS, "text/plain")
        # The feed reads with the rights of the person who made it.
        caller = self._context.caller(feed.creator)
        try:
            first, cursor = await self.part(caller, None)
        except Exception as error:
            if code_of(error) is None:
                raise
            return Response(f"{error}\n", 503, _HEADERS, "text/plain")
        if cursor is None:
            return Response(first, 200, _HEADERS, "text/calendar")
        parts = _starting_with(first, self.parts(caller, cursor))
        return StreamingResponse(parts, 200, _HEADERS, "text/calendar")

    async def _feed(self) -> Record | None:
        return next(iter((await self._gateway.find(TYPE, limit=1)).records), None)


async def _starting_with(first: str, rest: AsyncIterator[str]) -> AsyncIterator[str]:
    yield first
    async for text in rest:
        yield text


def _text_of(page: Json, is_first: bool, defined: set[str], lead_min: int, now_ms: int) -> str:
    """Each zone is written before its first use, and added to `defined`."""
    from vyre_planner.ics import writing

    components = []
    for item in filter(_is_exported, page["items"]):
        # An item that the planner lists with a problem has no times that could be written.
        with suppress(PlannerError):
            components += writing.components_of(item, event_lead_min=lead_min, now_ms=now_ms)
    zones = sorted(writing.zones_in(components) - defined)
    defined.update(zones)
    start = writing.calendar_start("Planner") if is_first else ""
    end = "" if "next" in page else writing.CALENDAR_END
    texts = [*(writing.zone_text(key, now_ms) for key in zones), *(c.text() for c in components)]
    return "".join([start, *texts, end])


def _is_exported(item: Json) -> bool:
    if item.get("deleted_at") is not None:
        return False
    # A finished todo is a fact that other programs show. A finished alarm would ring in them.
    if item["kind"] in ("reminder", "alarm"):
        return item.get("state", "open") == "open" and item.get("paused") is not True
    return item["kind"] == "todo" or (item["kind"], item.get("state", "open")) == ("event", "open")
