"""Keeps clients from using up the process's files, which deliveries and the store need too."""

import asyncio
import logging
import resource
import time
from collections.abc import Collection
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

log = logging.getLogger(__name__)

IDLE_S = 10.0
"""How long a client may take over a request's head, or go without sending its body."""
ACCEPTS_AT_ONCE = 16
"""asyncio accepts this many in one turn of the loop, before the cap can refuse any."""

_MOST = 10_000


def most_connections() -> int:
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return _MOST if files == resource.RLIM_INFINITY else min(files // 2, _MOST)


class Connection(H11Protocol):
    """`active_at` is when the client last connected, sent some of a body, or was answered."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.active_at, self._unsent = time.monotonic(), 0
        if len(self.connections) > most_connections():
            _make_room(self.connections)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        # Bytes of a head do not count, or a byte now and then would hold the connection for ever.
        if self.cycle and not self.cycle.response_complete:
            self.active_at = time.monotonic()

    def on_response_complete(self) -> None:
        self.active_at = time.monotonic()
        super().on_response_complete()

    @property
    def awaits_client(self) -> bool:
        cycle = self.cycle
        if cycle is None or cycle.response_complete:
            return True
        return cycle.more_body and not (cycle.response_started or self.flow.read_paused)

    def close_if_idle(self, now: float) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent != self._unsent or not self.awaits_client:
            self.active_at, self._unsent = now, unsent  # It may be reading a long answer.
        elif now - self.active_at > IDLE_S:
            self.transport.abort()


def _make_room(connections: Collection[Any]) -> None:
    """Drop the longest idle. If all the others are being served, that is the newcomer."""
    open_ones = [one for one in connections if not one.transport.is_closing()]
    if len(open_ones) > most_connections():
        idle = (one for one in open_ones if one.awaits_client)
        min(idle, key=lambda one: one.active_at).transport.abort()
        log.warning("At the limit of %d connections: an idle one was closed.", most_connections())
