"""The event stream. Each client reads the log from its own cursor, so none holds up another."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from sse_starlette import EventSourceResponse
from starlette.types import Receive, Scope, Send

from kernel_stub.store.gateway import Gateway
from kernel_stub.store.rows import Event, encode

log = logging.getLogger(__name__)

PING_S = 15
SEND_S = 15.0
"""A client that takes nothing for this long is dropped. It loses nothing if it resumes."""


HangUp = Callable[[object], None]
"""Ends the connection with the client at this address, whatever is still unsent."""

Choose = Callable[[Sequence[Event]], Awaitable[Sequence[Event]]]
"""Picks the events that a client may see, if it may not see them all."""


class Stream(EventSourceResponse):
    def __init__(self, frames: AsyncIterator[bytes], hang_up: HangUp) -> None:
        super().__init__(frames, ping=PING_S, send_timeout=SEND_S, sep="\n")
        self._hang_up = hang_up

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        except* TimeoutError:
            log.warning("Dropped a stream whose client had stopped reading.")
            self._hang_up(scope["client"])
            await asyncio.sleep(0)  # The server sees the connection end, and expects no more.


def _frame(event: Event) -> bytes:
    data = encode(event.public())
    return b"id: %d\nevent: %s\ndata: %s\n\n" % (event.id, event.type.encode(), data)


class Streams:
    def __init__(self, hang_up: HangUp) -> None:
        self._hang_up = hang_up
        self._open: set[asyncio.Event] = set()
        self._closing = False

    def close(self) -> None:
        self._closing = True
        for news in self._open:
            news.set()

    def of_frames(self, frames: AsyncIterator[bytes]) -> Stream:
        return Stream(frames, self._hang_up)

    def response(
        self,
        gateway: Gateway,
        after: int,
        types: list[str],
        allowed: Callable[[], bool],
        choose: Choose | None,
    ) -> Stream:
        return Stream(self._frames(gateway, after, types, allowed, choose), self._hang_up)

    async def _frames(
        self,
        gateway: Gateway,
        after: int,
        types: list[str],
        allowed: Callable[[], bool],
        choose: Choose | None,
    ) -> AsyncIterator[bytes]:
        news = asyncio.Event()
        self._open.add(news)
        is_caught_up = False

        def notice(events: Sequence[Event]) -> None:
            nonlocal after, is_caught_up
            if is_caught_up:  # What lies between was of other types, and may have been pruned.
                after, is_caught_up = events[0].id - 1, False
            news.set()

        unwatch = gateway.watch([*types, "token.revoked"], notice)
        try:
            yield b": open\n\n"
            while not self._closing and allowed():
                if after < gateway.floor:
                    return  # The client's next request is told so.
                news.clear()
                is_caught_up = False
                page = await gateway.events(after, types, limit=500)
                after = page.last_event
                events = await choose(page.events) if choose else page.events
                if events and allowed():
                    yield b"".join(map(_frame, events))
                if after >= gateway.last_event:
                    is_caught_up = True
                    await news.wait()
        finally:
            unwatch()
            self._open.discard(news)
