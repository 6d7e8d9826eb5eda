"""The routes. On each of `/v1`, the bearer token alone says who calls."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from kernel_stub import metrics
from kernel_stub.callers import Caller
from kernel_stub.errors import KernelError, shown
from kernel_stub.http.guard import refusal
from kernel_stub.http.stream import Streams
from kernel_stub.space import Space
from kernel_stub.store.rows import decode, encode

MAX_BODY = 1_000_000
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")

Endpoint = Callable[[Request], Awaitable[Response]]


def _json(value: Any, status: int = 200) -> Response:
    return Response(encode(value), status, {"Cache-Control": "no-store"}, "application/json")


def token_of(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def _body_of(request: Request) -> bytes | None:
    """None if it is too large."""
    chunks, body = request.stream(), bytearray()
    if int(request.headers.get("content-length", 0)) <= MAX_BODY:
        async for chunk in chunks:
            body += chunk
            if len(body) > MAX_BODY:
                break
        else:
            return bytes(body)
    # A client that is cut off while it sends sees a broken pipe, and never reads the refusal.
    with suppress(TimeoutError):
        async with asyncio.timeout(1):
            async for _ in chunks:
                pass
    return None


class Api:
    def __init__(self, space: Space, streams: Streams) -> None:
        self._space, self._streams = space, streams

    def routes(self) -> list[Route]:
        return [
            Route("/healthz", self._health),
            Route("/metrics", self._signed_in(self._metrics)),
            Route("/v1/tools/{name}", self._signed_in(self._call), methods=["POST"]),
            Route("/v1/tools", self._signed_in(self._tools)),
            Route("/v1/events/stream", self._signed_in(self._stream)),
            Route("/v1/link/events", self._signed_in(self._link_events)),
            Route("/v1/{rest:path}", self._signed_in(self._unknown), methods=_METHODS),
        ]

    def _signed_in(self, answer: Callable[[Request, Caller], Awaitable[Response]]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            caller = self._space.caller_of(token_of(request))
            if caller is None:
                why = "The token is missing, wrong or revoked. Send Authorization: Bearer TOKEN."
                return refusal(KernelError("denied", why), 401)
            try:
                return await answer(request, caller)
            except KernelError as error:
                return refusal(error)
            except ClientDisconnect:
                return Response(status_code=400)

        return endpoint

    async def _health(self, _: Request) -> Response:
        ok = await self._space.is_healthy()
        return _json({"ok": ok}, 200 if ok else 503)

    async def _metrics(self, _: Request, caller: Caller) -> Response:
        if not caller.is_person:
            raise KernelError("denied", f"{caller.name} may not read metrics. Use a cli token.")
        text = metrics.exposition([self._space] if self._space.database else [])
        return Response(text, 200, {"Cache-Control": "no-store"}, metrics.CONTENT_TYPE)

    async def _unknown(self, request: Request, _: Caller) -> Response:
        asked = f"{request.method} {request.url.path}"
        raise KernelError("not_found", f"{shown(asked)} is no route. Try POST /v1/tools/NAME.")

    async def _tools(self, _: Request, caller: Caller) -> Response:
        return _json({"tools": self._space.registry.described(caller)})

    async def _call(self, request: Request, caller: Caller) -> Response:
        body = await _body_of(request)
        if body is None:
            return refusal(KernelError("bad_input", "The body is over 1 MB. Send less."), 413)
        try:
            input = decode(body.decode("utf-8-sig").strip() or "{}")
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            message = f"The body is not JSON: {error}. Send one JSON object, in UTF-8."
            raise KernelError("bad_input", message) from None
        name = request.path_params["name"]
        return _json({"data": await self._space.registry.call(name, input, caller)})

    async def _link_events(self, request: Request, caller: Caller) -> Response:
        box, token = self._space.relayed(), token_of(request)
        if box is None:
            return await self._stream(request, caller)
        if not caller.is_person:  # The box's token is the person's, and shows what is theirs.
            raise KernelError("denied", f"{caller.name} may not follow the box. The person does.")
        from kernel_stub.http.relay import relayed_frames

        def is_wanted() -> bool:
            return self._space.relayed() == box and self._space.tokens.find(token) is not None

        return self._streams.of_frames(await relayed_frames(request, *box, is_wanted))

    async def _stream(self, request: Request, caller: Caller) -> Response:
        choose = None
        wants_all = request.query_params.get("everyone", "").lower() in ("true", "1")
        if self._space.shares_events_with(caller) and not wants_all:
            choose = partial(self._space.shared_events, caller)
        else:
            self._space.registry.check("events.read", caller)
        gateway, token = self._space.gateway(), token_of(request)
        cursor = (
            request.headers.get("last-event-id") or request.query_params.get("after", "")
        ).strip()
        if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
            raise KernelError("bad_input", f"{shown(cursor)} is not a cursor. Give an event's id.")
        after = min(int(cursor), gateway.last_event) if cursor else gateway.last_event
        gateway.check_cursor(after)
        types = request.query_params.get("type", "*").split(",")[:32]
        return self._streams.response(
            gateway, after, types, lambda: self._space.tokens.find(token) is not None, choose
        )
