"""A request for a Space that another hub holds is passed on to it, streams included."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing, suppress

import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from kernel_stub.errors import KernelError

FORWARDED = "x-planner-forwarded"
"""A hub passes on no request that has this header, so that none goes round in a circle."""

# A stream is pinged every 15 s, but an import answers only when it is over.
_TIMEOUT = httpx.Timeout(600, connect=2)
_OF_ONE_HOP = {b"connection", b"keep-alive", b"transfer-encoding", b"upgrade", b"expect", b"date"}
# A kept connection that the other side closes would look like a lost answer.
_LIMITS = httpx.Limits(max_connections=None, keepalive_expiry=1)


class Forwarder:
    def __init__(self) -> None:
        # Transports and not clients, which would keep one caller's cookies for the next.
        self._transports: defaultdict[str, httpx.AsyncHTTPTransport] = defaultdict(
            lambda: httpx.AsyncHTTPTransport(limits=_LIMITS)
        )

    @property
    def peers(self) -> set[str]:
        """The addresses of the hubs to which requests may be under way."""
        return set(self._transports)

    async def hang_up_on(self, peers: Iterable[str]) -> None:
        for peer in peers:
            await self._transports.pop(peer).aclose()

    async def close(self) -> None:
        await self.hang_up_on(self.peers)

    async def forward(self, request: Request, holder_url: str) -> Response | None:
        """None if the holder was not reached, and so did nothing."""
        scope, given = request.scope, request.headers
        target = b"?".join(filter(None, (scope["raw_path"], scope["query_string"])))
        headers = [*_passed_on(given.raw), (FORWARDED.encode(), b"1")]
        if request.client and "x-forwarded-for" not in given:
            headers.append((b"x-forwarded-for", request.client.host.encode()))
        has_body = "content-length" in given or "transfer-encoding" in given
        asked = httpx.Request(
            request.method, holder_url, headers=headers,
            content=request.stream() if has_body else None,
            extensions={"timeout": _TIMEOUT.as_dict(), "target": target},
        )  # fmt: skip
        try:
            answer = await self._transports[holder_url].handle_async_request(asked)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            return None
        except (httpx.TransportError, ClientDisconnect):
            why = "The Space's process did not answer, so this may or may not be done."
            raise KernelError("unavailable", f"{why} Look before you try again.") from None
        response = StreamingResponse(_body_of(answer), answer.status_code)
        response.raw_headers = _passed_on(answer.headers.raw)
        return response


def _passed_on(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name.lower(), value) for name, value in headers if name.lower() not in _OF_ONE_HOP]


async def _body_of(answer: httpx.Response) -> AsyncIterator[bytes]:
    async with aclosing(answer):
        with suppress(httpx.TransportError):
            async for chunk in answer.aiter_raw():
                yield chunk
