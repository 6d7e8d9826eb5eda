"""The ways out. Every send ends in time, with an outcome that holds no address or secret."""

from __future__ import annotations

import asyncio
import errno
import logging
import os
import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import unquote

from msgspec.structs import replace

from vyre_planner.errors import PlannerError, code_of
from vyre_planner.host import Context, confirm_lead
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome, http_outcome, shortage
from vyre_planner.notify.text import one_line
from vyre_planner.notify.transport import HIDDEN, Transport

if TYPE_CHECKING:
    import ssl

    import httpx

log = logging.getLogger(__name__)

T = TypeVar("T")

# A transport keeps its own time limit, as only it knows how far the send got. This is the backstop.
_GRACE_S = 10
_BODY_BYTES = 65_536
_QUOTED_CHARACTERS = 160
_SHORTEST_SECRET = 4
_PUBLIC_HEADERS = ("content-type", "content-length", "connection", "host", "ttl", "urgency")


async def in_thread(work: Callable[[], T]) -> T:
    """A thread of its own: in a shared pool, a few stalled sends would hold up all the others."""
    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

    try:
        threading.Thread(target=run, name="notify", daemon=True).start()
    except RuntimeError:
        raise OSError(errno.EAGAIN, "no thread can be started") from None
    return await asyncio.wrap_future(result)


def _load() -> ssl.SSLContext:
    """The imports and the certificates, which take long enough to make a ring late."""
    import httpcore  # noqa: F401
    import httpx

    return httpx.create_ssl_context()


def _new_client(trust: ssl.SSLContext) -> httpx.AsyncClient:
    import httpx

    # Reusing a connection just as the server closes it looks like a request with no answer, which
    # is never retried. So an idle one is dropped well before any server would drop it.
    limits = httpx.Limits(max_connections=1, keepalive_expiry=1)
    headers = {"User-Agent": "vyre-planner", "Accept-Encoding": "identity"}
    return httpx.AsyncClient(verify=trust, timeout=None, limits=limits, headers=headers)


def _check_spare_files() -> None:
    """Raises if none can be opened. Libraries report that as an import error, or not at all."""
    for end in os.pipe():
        os.close(end)


class Sender:
    """The `Wire` that every channel is given. Each client is in `_spare` or in one request."""

    in_thread = staticmethod(in_thread)

    def __init__(self, context: Context, timeout_ms: Callable[[], int]) -> None:
        self._context, self._clock, self._timeout_ms = context, context.clock, timeout_ms
        self._spare: list[httpx.AsyncClient] = []
        self._trust: ssl.SSLContext | None = None
        self._loading = asyncio.Lock()

    @property
    def timeout_s(self) -> float:
        return self._timeout_ms() / 1000

    async def send(self, transport: Transport, message: Message) -> Outcome:
        try:
            await confirm_lead(self._context)
        except Exception as error:
            if code_of(error) is None:
                raise
            return Outcome("transient", "another process has taken over")
        try:
            async with asyncio.timeout(self.timeout_s + _GRACE_S):
                _check_spare_files()
                return await transport.send(message, self)
        except TimeoutError:
            return Outcome("ambiguous", f"no answer within {self.timeout_s:g} s")
        except PlannerError as error:
            return Outcome("permanent", error.message)
        except Exception as error:
            if outcome := shortage(error):
                return outcome
            # The error's own words may quote the address.
            detail = f"the {transport.type} channel raised {type(error).__name__}"
            log.error("A send failed: %s.", detail)
            return Outcome("permanent", detail)

    async def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> Outcome:
        outcome, _ = await self.request("POST", url, body, headers)
        return outcome

    async def request(
        self, method: str, url: str, body: bytes, headers: Mapping[str, str]
    ) -> tuple[Outcome, bytes]:
        client = await self._borrow()
        import httpx

        went_out, outcome = False, None

        async def trace(step: str, _: object) -> None:
            nonlocal went_out
            went_out = went_out or step.endswith("send_request_headers.started")

        request = client.stream(
            method, url, content=body, headers=headers, extensions={"trace": trace}
        )
        try:
            async with asyncio.timeout(self.timeout_s), request as response:
                wait = response.headers.get("retry-after", "")
                outcome = http_outcome(response.status_code, wait, self._clock.now())
                answer = await _body_of(response)
        except (TimeoutError, httpx.TransportError) as error:
            return outcome or self._broken(error, went_out), b""
        finally:
            client.cookies.clear()
            self._spare.append(client)
        if outcome.kind != "ok" and (words := _explanation(response, answer)):
            outcome = replace(outcome, detail=f"{outcome.detail}: {words}")
        return outcome, answer

    def _broken(self, error: Exception, went_out: bool) -> Outcome:
        timed_out = isinstance(error, TimeoutError)
        if went_out:
            cause = f"within {self.timeout_s:g} s" if timed_out else f"({type(error).__name__})"
            return Outcome("ambiguous", f"no answer {cause}")
        cause = f"within {self.timeout_s:g} s" if timed_out else f"({error})"
        return Outcome("transient", f"no connection {cause}")

    async def _borrow(self) -> httpx.AsyncClient:
        """A client for each send in flight: a shared pool scans all of them at every step."""
        if self._spare:
            return self._spare.pop()
        async with self._loading:
            self._trust = self._trust or await in_thread(_load)
        return _new_client(self._trust)

    async def close(self) -> None:
        while self._spare:
            with suppress(OSError):
                await self._spare.pop().aclose()


async def _body_of(response: httpx.Response) -> bytes:
    """Reading a short body to its end also lets the connection be used again."""
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > _BODY_BYTES:
            break
    return bytes(body)


def _explanation(response: httpx.Response, body: bytes) -> str:
    """The start of a server's reason for a failure, less whatever it repeats of our secrets."""
    if "html" in response.headers.get("content-type", ""):
        return ""
    request, words = response.request, body.decode(errors="replace")
    values = [value for name, value in request.headers.items() if name not in _PUBLIC_HEADERS]
    address = (request.url.raw_path + b"/" + request.url.userinfo).decode()
    parts = re.split(r"[\s/?&=:,]+", " ".join([*values, address, unquote(address)]))
    for part in sorted(parts, key=len, reverse=True):
        if len(part) >= _SHORTEST_SECRET:
            words = words.replace(part, HIDDEN)
    return one_line(words, _QUOTED_CHARACTERS)
