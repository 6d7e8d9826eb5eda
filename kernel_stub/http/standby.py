"""What a process answers while it has no Space of its own to answer for."""

import asyncio
from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from kernel_stub import metrics
from kernel_stub.callers import PERSON
from kernel_stub.errors import KernelError
from kernel_stub.http.guard import refusal
from kernel_stub.http.routes import token_of
from kernel_stub.store.postgres import spaces
from kernel_stub.store.postgres.lease import Lease
from kernel_stub.tokens import digest_of


class Standby:
    def __init__(self, lease: Lease, space: str) -> None:
        self._lease, self._space = lease, space

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await self._answer(Request(scope)))(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        if request.scope["path"] == "/healthz":
            return JSONResponse({"ok": False, "standby": True}, 503, {"Cache-Control": "no-store"})
        if request.scope["path"] == "/metrics":
            return await metrics_for_owner(
                request, self._lease, self._space, lambda: metrics.exposition([])
            )
        why = "This is a standby, and nothing was done. Call the leader, or try again shortly."
        return refusal(KernelError("unavailable", why))


async def metrics_for_owner(
    request: Request, lease: Lease, space: str, exposition: Callable[[], bytes]
) -> Response:
    """The Space need not be open here, so the token is looked up in the database."""
    try:
        with lease.server.errors():
            digest = digest_of(token_of(request))
            caller = await asyncio.to_thread(spaces.caller_with, lease, space, digest)
    except KernelError:  # Its words name the database, and the caller is not yet known.
        return refusal(KernelError("unavailable", "The token cannot be checked now. Try again."))
    if caller not in PERSON:
        why = f"Send Authorization: Bearer TOKEN, with a token of the owner of the Space {space}."
        return refusal(KernelError("denied", why), 403 if caller else 401)
    return Response(exposition(), 200, {"Cache-Control": "no-store"}, metrics.CONTENT_TYPE)
