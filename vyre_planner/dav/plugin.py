"""The module's hooks. Starting it reads nothing: the server is loaded by its first request."""

import asyncio
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from vyre_planner.dav import passwords
from vyre_planner.dav.locks import Locks
from vyre_planner.dav.members import Members
from vyre_planner.dav.passwords import Passwords
from vyre_planner.errors import PlannerError
from vyre_planner.host import (
    Caller,
    Clock,
    Context,
    Erasing,
    Gateway,
    Json,
    hookimpl,
    open_to_members,
)
from vyre_planner.manifest import read_manifest

if TYPE_CHECKING:
    from starlette.requests import Request
    from starlette.responses import Response
    from starlette.routing import BaseRoute
    from starlette.types import ASGIApp, Receive, Scope, Send

_TOOLS: dict[str, tuple[type[passwords.Input], Any]] = {
    "dav.password.create": (passwords.Create, Passwords.create),
    "dav.password.list": (passwords.List, Passwords.list),
    "dav.password.revoke": (passwords.Revoke, Passwords.revoke),
}


@hookimpl
def vyre_manifest() -> Json:
    return read_manifest("dav")


@hookimpl
async def vyre_start(context: Context) -> None:
    known = None
    if gateway := context.gateway:
        members = Members(context, gateway)
        members.start()
        known = Passwords(context, gateway, members)
        locks = Locks()
        context.add_routes(_LazyServer(context, gateway, known, locks).routes)
        if isinstance(context, Erasing):
            context.on_erase(partial(_erase, context, gateway, context.clock, locks))
    for name, (model, method) in _TOOLS.items():
        context.add_tool(name, model, partial(method, known) if known else _off)
    open_to_members(context, *_TOOLS)


async def _erase(
    host: Erasing, gateway: Gateway, clock: Clock, locks: Locks, items: Sequence[str]
) -> list[str]:
    from vyre_planner.dav.erasing import erase

    return await erase(host, gateway, clock, locks, items)


async def _off(given: passwords.Input, caller: Caller) -> Json:
    raise PlannerError("unavailable", "The kernel is off. Set kernel.enabled to true.")


class _LazyServer:
    def __init__(self, context: Context, gateway: Gateway, known: Passwords, locks: Locks) -> None:
        self._locks = locks
        self._context, self._gateway, self._known = context, gateway, known
        self._server: ASGIApp | None = None

    def routes(self) -> "Sequence[BaseRoute]":
        from starlette.routing import Route

        return [
            Route("/.well-known/caldav", self._redirect, methods=["GET", "OPTIONS", "PROPFIND"]),
            Route("/", self._redirect, methods=["PROPFIND"]),
            Route("/dav", self, methods=["GET", "OPTIONS", "PROPFIND", "REPORT"]),
            Route("/dav/{path:path}", self),
        ]

    async def _redirect(self, request: "Request") -> "Response":
        from starlette.responses import RedirectResponse

        from vyre_planner.dav.base_path import base_path

        return RedirectResponse(base_path(request.scope, self._context.url) + passwords.ROOT, 301)

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        from starlette.responses import PlainTextResponse

        if self._server is None:
            try:
                passwords.check_installed()
            except PlannerError as error:
                await PlainTextResponse(f"{error}\n", 503)(scope, receive, send)
                return
            # The import takes long enough to delay a ring.
            module = await asyncio.to_thread(import_module, "vyre_planner.dav.server")
            self._server = self._server or module.Server(
                self._context, self._gateway, self._known, self._locks
            )
        await self._server(scope, receive, send)
