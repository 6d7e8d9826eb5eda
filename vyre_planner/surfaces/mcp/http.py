"""`/mcp` on the daemon: streamable HTTP, with no sessions. The bearer token says who calls."""

import asyncio
from contextlib import nullcontext
from importlib import import_module
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from kernel_stub import Kernel
from vyre_planner.errors import PlannerError
from vyre_planner.host import Caller
from vyre_planner.surfaces.client.space import Json
from vyre_planner.surfaces.mcp import check_installed

_MAX_BODY = 1_000_000
_NO_TOKEN = (
    "The token is missing, wrong or revoked. Send Authorization: Bearer TOKEN. "
    "To make one: planner token create mcp"
)


def mcp_route(kernel: Kernel) -> Route:
    return Route("/mcp", _Endpoint(kernel))


class _OwnSpace:
    """A `Connection` to the Space that this process holds."""

    def __init__(self, kernel: Kernel, caller: str) -> None:
        self._kernel, self._caller = kernel, caller

    async def call(self, tool: str, input: Json) -> Any:
        return await self._kernel.call(tool, input, caller=self._caller)

    async def tools(self) -> list[Json]:
        # Making the schemas takes long enough to delay a ring.
        return await asyncio.to_thread(self._kernel.tools, self._caller)

    async def keeps_time(self) -> bool:
        return True


class _Endpoint:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        caller = self._kernel.caller_of(token.strip()) if scheme.lower() == "bearer" else None
        if caller is None:
            return await _refusal(PlannerError("denied", _NO_TOKEN), 401)(scope, receive, send)
        try:
            check_installed()
        except PlannerError as error:
            return await _refusal(error, 503)(scope, receive, send)
        return await self._answer(caller, scope, receive, send)

    async def _answer(self, caller: Caller, scope: Scope, receive: Receive, send: Send) -> None:
        # The first import takes a second, for which the event loop must not stand still.
        await asyncio.to_thread(import_module, "vyre_planner.surfaces.mcp.server")
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from vyre_planner.surfaces.mcp.server import server_for

        space = _OwnSpace(self._kernel, caller.name)
        server = await server_for(caller, lambda: nullcontext(space), brief=True)
        transport = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, max_request_body_size=_MAX_BODY
        )
        async with transport.run():
            await transport.handle_request(scope, receive, send)


def _refusal(error: PlannerError, status: int) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": {"code": error.code, "message": error.message}}, status, headers)
