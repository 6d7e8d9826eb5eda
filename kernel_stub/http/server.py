"""An HTTP server on the kernel's own event loop."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from urllib.parse import urlsplit

import uvicorn
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from kernel_stub.address import checked_url
from kernel_stub.errors import KernelError
from kernel_stub.http.connections import ACCEPTS_AT_ONCE, Connection
from kernel_stub.http.guard import refusal
from kernel_stub.http.site import Site
from kernel_stub.space import Space

_WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_FLUSH_S = 1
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


class Listener:
    """A bound port. `app` answers on it, and can be exchanged while it runs."""

    def __init__(self, host: str, port: int, advertised: str | None) -> None:
        self.url = _url(_WILDCARDS.get(host, host), port)
        """The address at which this machine reaches it."""
        machine = socket.gethostname() if host in _WILDCARDS else host
        self.url_for_peers = advertised or _url(machine, port)
        self.names = host, urlsplit(self.url_for_peers).hostname or host
        self.app: ASGIApp = refusal(KernelError("unavailable", "The Space is not open. Try again."))
        # No access log: a signed link or a feed carries its secret in the path.
        config = uvicorn.Config(
            self._answer, lifespan="off", ws="none", log_config=None, access_log=False,
            server_header=False, interface="asgi3", timeout_graceful_shutdown=2,
            http=Connection, backlog=ACCEPTS_AT_ONCE,
        )  # fmt: skip
        self.server = _Server(config)
        self.hang_up = self.server.hang_up

    def stop_accepting(self) -> None:
        """For a process that is ending. A proxy takes a refused connection to another planner,
        where it would pass on the 503 of a Space that has closed.
        """
        for server in self.server.servers:
            server.close()
        for connection in list(self.server.server_state.connections):
            connection.shutdown()  # After the answer, if a request is under way.

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.app(scope, receive, send)

    @asynccontextmanager
    async def serving(self, space: Space, routes: Sequence[BaseRoute]) -> AsyncIterator[None]:
        site, before = Site(space, self.names, self.hang_up, lambda: routes), self.app
        self.app = site
        try:
            yield
        finally:
            self.app = before
            await site.close()


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@asynccontextmanager
async def listener_on(
    host: str, port: int, advertised: str | None = None
) -> AsyncIterator[Listener]:
    """`advertised` is where other machines reach it, if not at this machine's name."""
    with _bound(host, port) as bound:
        listener = Listener(host, bound.getsockname()[1], advertised and checked_url(advertised))
        server = listener.server
        serving = asyncio.create_task(server.serve([bound]))
        try:
            await server.ready.wait()
            yield listener
        finally:
            server.should_exit = True
            late = asyncio.get_running_loop().call_later(_FLUSH_S, server.hang_up)
            await serving
            late.cancel()


@asynccontextmanager
async def listening(
    space: Space, host: str, port: int, routes: Sequence[BaseRoute]
) -> AsyncIterator[str]:
    """Serve until the block ends. Gives the address at which this machine reaches the server."""
    async with listener_on(host, port) as listener, listener.serving(space, routes):
        yield listener.url
