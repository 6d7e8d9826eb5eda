"""An HTTP server on the kernel's own event loop."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.routing import BaseRoute

from kernel_stub.errors import KernelError
from kernel_stub.http.connections import ACCEPTS_AT_ONCE, Connection
from kernel_stub.http.guard import Guard
from kernel_stub.http.routes import Api
from kernel_stub.http.stream import Streams
from kernel_stub.space import Space

_WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_GRACE_S = 2
_BACKLOG = 2048
_TICKS_A_SECOND = 10


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.ready = asyncio.Event()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Signals belong to the program that hosts the kernel.

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            await super().startup(sockets)
            # asyncio takes one number for both its accepts in a turn and the system's queue.
            for listener in sockets or ():
                listener.listen(_BACKLOG)
        finally:
            self.ready.set()

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_A_SECOND == 0:
            now = time.monotonic()
            for connection in list(self.server_state.connections):
                if isinstance(connection, Connection):
                    connection.close_if_idle(now)
        return await super().on_tick(counter)

    def hang_up(self, client: object = None) -> None:
        """On one client, or on all. A plain close would wait for ever on one that never reads."""
        for connection in list(self.server_state.connections):
            if client in (None, getattr(connection, "client", None)):
                connection.transport.abort()


def _bound(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, OverflowError) as error:
        message = f"Cannot listen on {host} port {port}: {error}. Choose another --host or --port."
        raise KernelError("unavailable", message) from None
    # Connections inherit this. Without it, a small write can wait 40 ms for the last one's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def listening(
    space: Space, host: str, port: int, routes: Sequence[BaseRoute]
) -> AsyncIterator[str]:
    """Serve until the block ends. Gives the address at which this machine reaches the server."""
    streams = Streams(lambda client: server.hang_up(client))
    app = Guard(Starlette(routes=[*Api(space, streams).routes(), *routes]), space, host)
    # No access log: a signed link or a feed carries its secret in the path.
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_config=None, access_log=False, server_header=False,
        interface="asgi3", timeout_graceful_shutdown=_GRACE_S + 1,
        http=Connection, backlog=ACCEPTS_AT_ONCE,
    )  # fmt: skip
    server: _Server = _Server(config)
    with _bound(host, port) as listener:
        name, port = _WILDCARDS.get(host, host), listener.getsockname()[1]
        serving = asyncio.create_task(server.serve([listener]))
        try:
            await server.ready.wait()
            yield f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        finally:
            streams.close()
            server.should_exit = True
            late = asyncio.get_running_loop().call_later(_GRACE_S, server.hang_up)
            await serving
            late.cancel()
