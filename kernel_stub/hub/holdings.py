"""The Spaces that a hub holds. Each lives in a task of its own, so that none holds up another."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from starlette.routing import BaseRoute

from kernel_stub.config import Config
from kernel_stub.errors import KernelError
from kernel_stub.http.daemon import announced
from kernel_stub.http.server import Listener
from kernel_stub.http.site import Site, routes_of_modules
from kernel_stub.hub.share import Seen, Share
from kernel_stub.kernel import Kernel, open_space
from kernel_stub.modules import installed_modules
from kernel_stub.space import Space
from kernel_stub.store.postgres import spaces
from kernel_stub.store.postgres.lease import Lease

log = logging.getLogger(__name__)

Routes = Callable[[Kernel], Sequence[BaseRoute]]

_PASS_S = 0.5
_OPENING_AT_ONCE = 6
_QUIET_MS = 10_000


@dataclass
class Holding:
    """`space` and `site` are set while the Space is open."""

    let_go: asyncio.Event = field(default_factory=asyncio.Event)
    space: Space | None = None
    site: Site | None = None

    @property
    def is_quiet(self) -> bool:
        """Whether the moment that it takes to change hands would make nothing late."""
        if self.space is None or any(parts.work for parts in self.space.modules.values()):
            return False
        clock = self.space.clock
        return all(timer.at_ms > clock.now() + _QUIET_MS for timer in clock.timers)


class Holdings:
    def __init__(
        self,
        home: Path,
        config: Config,
        lease: Lease,
        listener: Listener,
        routes: Routes,
    ) -> None:
        self._home, self._config = home, config
        self._lease, self._listener, self._routes = lease, listener, routes
        self._share, self._installed = Share(), installed_modules()
        self._openings = asyncio.Semaphore(_OPENING_AT_ONCE)
        self.by_name: dict[str, Holding] = {}

    @property
    def spaces(self) -> list[Space]:
        return [holding.space for holding in self.by_name.values() if holding.space]

    async def run(self) -> None:
        """Until it is cancelled. It then closes all of them."""
        tasks: set[asyncio.Task[None]] = set()
        try:
            while True:
                for name in await self._rebalance():
                    holding = self.by_name[name] = Holding()
                    tasks.add(task := asyncio.create_task(self._hold(name, holding)))
                    task.add_done_callback(tasks.discard)
                await asyncio.sleep(_PASS_S)
        finally:
            for holding in self.by_name.values():
                holding.let_go.set()
            await asyncio.gather(*tasks)

    async def _rebalance(self) -> list[str]:
        """Lets go of some Spaces, and gives the names of those to take."""
        try:
            with self._lease.server.errors():
                free, deleting, held, hubs = await asyncio.to_thread(spaces.survey, self._lease)
        except KernelError:
            return []  # The lease has logged that the database is gone.
        seen, now = Seen(free, held, hubs), time.monotonic()
        taken = self._share.to_take(seen, self.by_name, now)
        quiet = [name for name, holding in self.by_name.items() if holding.is_quiet]
        for name in [*deleting, *self._share.to_shed(seen, len(self.by_name), quiet, now)]:
            if name in self.by_name:
                self.by_name[name].let_go.set()
        return taken

    async def _hold(self, name: str, holding: Holding) -> None:
        try:
            async with AsyncExitStack() as stack:
                async with self._openings:
                    if holding.let_go.is_set():
                        return
                    space = await self._open(name, holding, stack)
                lost = asyncio.create_task(space.lead.lost())
                lost.add_done_callback(lambda _: holding.let_go.set())
                await holding.let_go.wait()
                lost.cancel()
                holding.space = holding.site = None
        except Exception as error:
            if getattr(error, "code", None) not in ("busy", "not_found"):  # Taken, or deleted.
                self._share.failed(name, time.monotonic())
                is_bug = not isinstance(error, KernelError)
                log.error("The Space %s cannot be opened. %s", name, error, exc_info=is_bug)
        finally:
            del self.by_name[name]

    async def _open(self, name: str, holding: Holding, stack: AsyncExitStack) -> Space:
        settings, path = self._config.kernel, f"/s/{name}"
        outside = settings.url and settings.url + path
        own = {"space": name, "url": outside, "lock_wait_s": 0, "heartbeat_url": None}
        if settings.backup_dir:
            own["backup_dir"] = str(self._home / os.path.expanduser(settings.backup_dir) / name)
        opening = open_space(self._home, self._config.with_kernel(**own), installed=self._installed)
        space = await stack.enter_async_context(opening)
        await stack.enter_async_context(announced(space, outside, self._listener, path))
        site = Site(
            space,
            self._listener.names,
            self._listener.hang_up,
            lambda: [*routes_of_modules(space), *self._routes(Kernel(space))],
        )
        stack.push_async_callback(site.close)
        holding.space, holding.site = space, site
        return space
