"""The planner's items as iCalendar: on request, and as a feed at a secret address."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING

import msgspec

from vyre_planner.errors import code_of
from vyre_planner.host import Caller, Context, Gateway, Json, Record
from vyre_planner.ical.child import in_child
from vyre_planner.ical.jobs import Export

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
        self._exporting, self._changing = asyncio.Lock(), asyncio.Lock()

    async def text(self, caller: Caller) -> str:
        # One at a time, so that a crowd of subscribers starts no crowd of processes.
        async with self._exporting:
            settings = await self._context.call("planner.settings", {})
            pages = [page async for page in self._pages(caller)]
            job = Export(pages, settings["event_lead"], self._context.clock.now())
            return await in_child(job, str)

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
        from starlette.responses import Response

        feed, given = await self._feed(), request.path_params["secret"].encode()
        if feed is None or not secrets.compare_digest(feed.data["secret"].encode(), given):
            return Response("There is no such feed.\n", 404, _HEADERS, "text/plain")
        try:
            # The feed reads with the rights of the person who made it.
            text = await self.text(self._context.caller(feed.creator))
            return Response(text, 200, _HEADERS, "text/calendar")
        except Exception as error:
            if code_of(error) is None:
                raise
            return Response(f"{error}\n", 503, _HEADERS, "text/plain")

    async def _feed(self) -> Record | None:
        return next(iter((await self._gateway.find(TYPE, limit=1)).records), None)

    async def _pages(self, caller: Caller) -> AsyncIterator[bytes]:
        # Only the archive tells which rounds of a repeat were moved or skipped.
        page: Json = {"next": None}
        while "next" in page:
            page = await self._context.call("archive.export", {"after": page["next"]}, caller)
            yield msgspec.json.encode(list(filter(_is_exported, page["items"])))


def _is_exported(item: Json) -> bool:
    # A finished todo is a fact that other programs show. A finished alarm would ring in them.
    is_open = item["kind"] in ("reminder", "alarm", "event") and item.get("state", "open") == "open"
    return (is_open or item["kind"] == "todo") and not item.get("deleted_at")
