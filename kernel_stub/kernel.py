"""An open Space, as a program that hosts it sees it."""

import asyncio
import gc
import os
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
)
from importlib.metadata import EntryPoints
from pathlib import Path
from typing import Any

from kernel_stub import address
from kernel_stub.callers import Caller
from kernel_stub.clock import Clock, RealClock
from kernel_stub.config import Config, read_config
from kernel_stub.erasing import resume_erasing
from kernel_stub.home import held, make_private
from kernel_stub.modules import Loader, installed_modules
from kernel_stub.people import People
from kernel_stub.space import Space
from kernel_stub.store.backend import Backend
from kernel_stub.store.backup import backup
from kernel_stub.store.database import Database
from kernel_stub.store.file import STORE
from kernel_stub.store.places import HomeFile
from kernel_stub.store.purge import Purger
from kernel_stub.store.sqlite import Sqlite
from kernel_stub.tools import add_kernel_tools
from kernel_stub.upkeep import Upkeep

_YOUNG_OBJECTS = 100_000


class Kernel:
    def __init__(self, space: Space) -> None:
        self._space = space

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        home: str | os.PathLike[str],
        *,
        clock: Clock | None = None,
        config: Mapping[str, Any] | None = None,
        modules: Sequence[object] = (),
    ) -> AsyncIterator["Kernel"]:
        """Open the Space in `home`, with the installed modules and any more in `modules`."""
        folder = Path(home).expanduser().absolute()
        read = read_config(folder, config or {})
        async with open_space(folder, read, clock=clock, modules=modules) as space:
            yield cls(space)

    async def call(self, tool: str, input: Any = None, *, caller: str = "local") -> Any:
        """Call a tool with plain JSON values. A refusal is a `KernelError`."""
        return await self._space.registry.call(tool, input, self._space.caller(caller))

    def tools(self, caller: str = "local") -> list[dict[str, Any]]:
        """The caller's tools, each with its `name`, `description` and `input_schema`."""
        return self._space.registry.described(self._space.caller(caller))

    def caller_of(self, token: str) -> Caller | None:
        """Whom a bearer token stands for, so that a route outside `/v1` can ask for one too."""
        return self._space.caller_of(token)

    @property
    def clock(self) -> Clock:
        return self._space.clock

    @property
    def home(self) -> Path:
        return self._space.home

    @property
    def url(self) -> str | None:
        """The address to use in links, if there is one."""
        return self._space.url

    @property
    def opened_at_event(self) -> int:
        """The events after this one are the work of this opening."""
        return self._space.opened_at_event

    def problems(self) -> list[str]:
        """Failing writes, modules that have stalled or failed to start, and a failed backup."""
        return [*self._space.problems(), *filter(None, [self._space.backup_failure])]

    async def lost(self) -> None:
        """Returns once another process may lead the Space, which is then to be opened anew.

        From then on every write is refused, and nothing is sent. On SQLite it never returns.
        """
        await self._space.lead.lost()

    async def backup(self, file: str | os.PathLike[str]) -> None:
        await asyncio.to_thread(backup, self.home, file, config=self._space.config.place)

    async def idle(self) -> None:
        """Wait for the jobs, sends and syncs that modules have under way."""
        while work := [task for parts in self._space.modules.values() for task in parts.work]:
            await asyncio.wait(work)

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        url: str | None = None,
        routes: Sequence[Any] = (),
    ) -> AbstractAsyncContextManager[str]:
        """Serve HTTP, with `daemon.json` in the home, for an `async with`. Gives the address."""
        from kernel_stub.http.daemon import daemon

        return daemon(self._space, (host, port), url, routes)


@asynccontextmanager
async def open_space(
    home: Path,
    config: Config,
    *,
    clock: Clock | None = None,
    modules: Sequence[object] = (),
    installed: EntryPoints | None = None,
) -> AsyncIterator[Space]:
    """Finding what is `installed` is a third of an opening, so a hub does that once."""
    space = Space(home, clock or RealClock(), config, None)
    async with AsyncExitStack() as stack:
        stack.enter_context(collecting_less_often())
        upkeep = Upkeep(space)
        stack.push_async_callback(upkeep.finish)
        if space.config.kernel.enabled:
            await _open_store(space, stack)
        add_kernel_tools(space)
        stack.push_async_callback(_stop_modules, space)
        await Loader(space).load(installed or installed_modules(), modules)
        _check_is_whole(space)
        await resume_erasing(space)
        async with upkeep.running():
            yield space


def _check_is_whole(space: Space) -> None:
    if space.database is None:
        return
    if fault := space.database.damage or space.lead.loss:
        raise fault
    # A leader whose modules an outage has stopped would keep the standby from ringing.
    if space.config.kernel.database and space.failed and space.database.failure:
        raise space.database.failure


@contextmanager
def collecting_less_often() -> Iterator[None]:
    """A batch keeps many small objects until its commit, which Python would scan over and over."""
    young, *older = before = gc.get_threshold()
    if not 0 < young < _YOUNG_OBJECTS:
        yield
        return
    gc.set_threshold(_YOUNG_OBJECTS, *older)
    try:
        yield
    finally:
        gc.set_threshold(*before)


async def _take_the_lead(space: Space, stack: AsyncExitStack) -> Backend:
    settings = space.config.kernel
    if settings.database is None:
        await stack.enter_async_context(held(space.home, settings.lock_wait_s))
        return Sqlite(space.home / STORE)
    from kernel_stub.store.postgres.backend import claimed

    make_private(space.home)
    # A home that has a Space of its own is not given an empty one, in which nothing would ring.
    before_creating = HomeFile(space.home).check_nothing_is_left
    claiming = claimed(settings.database, settings.space, settings.lock_wait_s, before_creating)
    backend = await stack.enter_async_context(claiming)
    space.lead = backend.claim
    return backend


async def _open_store(space: Space, stack: AsyncExitStack) -> None:
    settings = space.config.kernel
    space.database = Database(await _take_the_lead(space, stack), space.clock)
    stack.push_async_callback(space.database.close)
    await space.database.open()
    space.opened_at_event = space.database.feed.last_event
    await space.tokens.load(space.gateway())
    space.people = People(space.gateway(), space.tokens)
    await space.people.load()
    await address.load(space)
    if not settings.passive:
        purger = Purger(space.database, space.clock)
        stack.callback(purger.stop)
        await purger.catch_up()


async def _stop_modules(space: Space) -> None:
    for parts in reversed(space.modules.values()):
        await parts.stop()
