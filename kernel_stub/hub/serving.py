"""A hub's routes: each Space at `/s/NAME/`, wherever it is held, and the hub's own health."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from kernel_stub import metrics
from kernel_stub.address import checked_url
from kernel_stub.clock import RealClock
from kernel_stub.config import SPACE_NAME, Config, needed_database
from kernel_stub.errors import KernelError
from kernel_stub.heartbeat import Watcher
from kernel_stub.http.guard import refusal
from kernel_stub.http.server import Listener
from kernel_stub.http.standby import metrics_for_owner
from kernel_stub.hub.forwarding import FORWARDED, Forwarder
from kernel_stub.hub.holdings import Holdings, Routes
from kernel_stub.kernel import collecting_less_often
from kernel_stub.store.postgres import spaces
from kernel_stub.store.postgres.lease import Lease, lease_on
from kernel_stub.upkeep import BEAT_MS, Routine

_OF_A_SPACE = re.compile(rf"(/s/({SPACE_NAME}))(/.*)?", re.DOTALL)
_HANDOVER_S = 5
"""A request waits this long for a Space that is changing hands."""
_PEER_CHECK_MS = 1000


class Hub:
    def __init__(self, holdings: Holdings, lease: Lease, config: Config) -> None:
        self._holdings, self._lease, self._config = holdings, lease, config
        self._counters = metrics.Counters()
        self.forwarder = Forwarder()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            app = await self._app_for(Request(scope, receive))
        except KernelError as error:
            app = refusal(error)
        await app(scope, receive, send)

    async def _app_for(self, request: Request) -> ASGIApp:
        path = request.scope["path"]
        if found := _OF_A_SPACE.fullmatch(path):
            if found[3] is None:
                return RedirectResponse(f"{found[2]}/")
            request.scope["root_path"] = found[1]
            return await self._holder_of(found[2], request)
        if path == "/healthz":
            ok = self._lease.is_sure
            return JSONResponse({"ok": ok}, 200 if ok else 503, {"Cache-Control": "no-store"})
        if path == "/metrics":
            space = self._config.kernel.space
            return await metrics_for_owner(request, self._lease, space, self._exposition)
        raise KernelError("not_found", "This server has many Spaces. Each is at /s/NAME/.")

    def _exposition(self) -> bytes:
        return metrics.exposition(self._holdings.spaces, self._counters)

    async def _holder_of(self, name: str, request: Request) -> ASGIApp:
        deadline = time.monotonic() + _HANDOVER_S
        while time.monotonic() < deadline:
            holding = self._holdings.by_name.get(name)
            if holding and holding.site:
                return holding.site
            url = await self._url_of(name)
            if url and FORWARDED in request.headers:
                break
            if url and (answer := await self.forwarder.forward(request, url)):
                return answer
            await asyncio.sleep(0.2)
        why = f"The Space {name} is not open just now, and nothing was done. Try again shortly."
        raise KernelError("unavailable", why)

    async def drop_lapsed_peers(self) -> None:
        """A hub that freezes, or loses its power, closes no connection. Its callers would hang."""
        if peers := self.forwarder.peers:
            with suppress(KernelError), self._lease.server.errors():
                live = await asyncio.to_thread(spaces.hub_urls, self._lease)
                await self.forwarder.hang_up_on(peers - live)

    async def _url_of(self, name: str) -> str | None:
        try:
            with self._lease.server.errors():
                exists, url = await asyncio.to_thread(spaces.hub_of, self._lease, name)
        except KernelError:
            return None
        if not exists:
            raise KernelError("not_found", f"There is no Space {name}. Check the address.")
        return url


@asynccontextmanager
async def hub(
    home: Path, config: Config, listener: Listener, routes: Routes
) -> AsyncIterator[None]:
    """Hold a share of the Spaces in `kernel.database`, each with this config."""
    settings = config.kernel
    settings.url = settings.url and checked_url(settings.url)
    async with AsyncExitStack() as stack:
        stack.enter_context(collecting_less_often())
        lease = await stack.enter_async_context(lease_on(needed_database(config)))
        lease.hub_url = listener.url_for_peers
        holdings = Holdings(home, config, lease, listener, routes)
        listener.app = app = Hub(holdings, lease, config)
        stack.push_async_callback(app.forwarder.close)
        stack.push_async_callback(_every(_PEER_CHECK_MS, app.drop_lapsed_peers).stop)
        running = asyncio.create_task(holdings.run())
        stack.push_async_callback(asyncio.wait, [running])
        stack.callback(running.cancel)
        if settings.heartbeat_url:
            beating = _heartbeat(settings.heartbeat_url, lease)
            stack.push_async_callback(beating.stop)
        yield


def _heartbeat(url: str, lease: Lease) -> Routine:
    """One for the process: a single broken Space must not look like a dead server."""
    watcher = Watcher(url)

    async def beat() -> None:
        if lease.is_sure:
            await watcher.call()

    return _every(BEAT_MS, beat)


def _every(period_ms: int, work: Callable[[], Awaitable[None]]) -> Routine:
    clock = RealClock()

    async def once() -> int:
        await work()
        return clock.now() + period_ms

    routine = Routine(clock, once)
    routine.start()
    return routine
