"""A real Space with no planner in it: only the probe module, which declares `book`."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager

from kernel_stub import FakeClock, Kernel
from tests.conformance.probe import NOW, library


class Bare:
    def __init__(self, home, stack):
        self.home, self.stack, self.store = home, stack, home / "space.db"
        self.clock = FakeClock(NOW)
        self.own = library(tools=["agents.job"])

    async def open(self, *modules, **config):
        """Open the Space, or open it again."""
        await self.close()
        opening = Kernel.open(
            self.home, clock=self.clock, config=config, modules=[self.own, *modules]
        )
        self.kernel = await self.stack.enter_async_context(opening)
        return self

    async def close(self):
        await self.stack.aclose()

    async def call(self, tool, /, *, by="cli", **input):
        return await self.kernel.call(tool, input, caller=by)

    async def book(self, title="Atlas", **data):
        return await self.call("records.create", type="book", data={"title": title, **data})

    async def on(self, act, record, **input):
        return await self.call(f"records.{act}", type=record["type"], id=record["id"], **input)

    async def titles(self, **input):
        page = await self.call("records.list", type="book", **input)
        return [record["data"]["title"] for record in page["records"]]

    async def events(self, type="*"):
        return (await self.call("events.read", type=type))["events"]

    def sql(self, script):
        """As another program would."""
        with closing(sqlite3.connect(self.store)) as db:
            db.executescript(script)

    @contextmanager
    def full_disk(self):
        """No file of this process may grow past where the store's log now ends."""
        import resource

        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        size = self.store.with_name("space.db-wal").stat().st_size
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)
