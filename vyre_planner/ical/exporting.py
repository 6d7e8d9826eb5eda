"""The planner's items as iCalendar: on request, and as a feed at a secret address."""

import asyncio
import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from vyre_planner.host import Context, Gateway
from vyre_planner.ical.child import in_child
from vyre_planner.ical.jobs import Export
from vyre_planner.model.errors import code_of

if TYPE_CHECKING:
    from starlette.requests import Request
    from starlette.responses import Response
    from starlette.routing import BaseRoute

TYPE = "ical_feed"

# A finished todo is a fact that other programs show. A finished alarm would ring in them.
_LISTS = (("todo", "all"), ("reminder", "open"), ("alarm", "open"), ("event", "open"))
_PAGE = 200
_HEADERS = {
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Exporter:
    def __init__(self, context: Context, gateway: Gateway) -> None:
        self._context, self._gateway = context, gateway
        self._exporting, self._changing = asyncio.Lock(), asyncio.Lock()

    async def text(self) -> str:
        # One at a time, so that a crowd of subscribers starts no crowd of processes.
        async with self._exporting:
            settings = await self._context.call("planner.settings", {})
            pages = [page for asked in _LISTS for page in await self._pages(*asked)]
            now = self._context.clock.now()
            job = Export(pages, settings["timezone"], settings["event_lead"], now)
            return await in_child(job, str)

    async def path(self) -> str:
        async with self._changing:
            secret = await self._secret()
            if secret is None:
                secret, transaction = secrets.token_urlsafe(24), self._gateway.transaction()
                transaction.create(TYPE, {"secret": secret})
                await self._gateway.save(transaction)
        return f"/ical/{secret}.ics"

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

        secret, given = await self._secret(), request.path_params["secret"]
        if secret is None or not secrets.compare_digest(secret.encode(), given.encode()):
            return Response("There is no such feed.\n", 404, _HEADERS, "text/plain")
        try:
            return Response(await self.text(), 200, _HEADERS, "text/calendar")
        except Exception as error:
            if code_of(error) is None:
                raise
            return Response(f"{error}\n", 503, _HEADERS, "text/plain")

    async def _secret(self) -> str | None:
        feeds = await self._gateway.find(TYPE, limit=1)
        return next((feed.data["secret"] for feed in feeds.records), None)

    async def _pages(self, kind: str, state: str) -> list[bytes]:
        pages, asked = [], {"kind": kind, "state": state, "limit": _PAGE}
        while items := await self._context.call("planner.list", asked):
            pages.append(msgspec.json.encode(items))
            asked["after"] = items[-1]["id"]
            await asyncio.sleep(0)
        return pages
