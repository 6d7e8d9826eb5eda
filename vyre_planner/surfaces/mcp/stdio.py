"""`planner mcp`: the server on standard input and output, as a client of the Space."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from mcp.server.stdio import stdio_server

from vyre_planner.errors import PlannerError
from vyre_planner.host import Caller
from vyre_planner.surfaces.client.daemon import NoAnswer, NotReached
from vyre_planner.surfaces.client.space import Json, Space
from vyre_planner.surfaces.mcp.server import server_for

T = TypeVar("T")


class _ThreadedSpace:
    """A `Connection`. A `Space` blocks and runs an event loop of its own, so it gets a thread."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._in_use = asyncio.Lock()
        self.thread = ThreadPoolExecutor(1)

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Self]:
        async with self._in_use:
            try:
                yield self
            finally:
                # Shielded, so that a cancelled request lets go of the store too.
                await asyncio.shield(self._in_thread(self._space.close))

    async def call(self, tool: str, input: Json) -> Any:
        return await self._in_thread(lambda: self._space.call(tool, input))

    async def tools(self) -> list[Json]:
        return await self._in_thread(self._space.tools)

    async def keeps_time(self) -> bool:
        return await self._in_thread(self._space.keeps_time)

    def sign_out(self) -> "Future[None]":
        def sign_out() -> None:
            self._space.close()
            with suppress(PlannerError, NotReached, NoAnswer):
                self._space.sign_out()

        return self.thread.submit(sign_out)

    def _in_thread(self, work: Callable[[], T]) -> "asyncio.Future[T]":
        return asyncio.wrap_future(self.thread.submit(work))


class StdioServer:
    def __init__(self, home: Path, caller: Caller, *, brief: bool) -> None:
        self._caller, self._brief = caller, brief
        self._space = _ThreadedSpace(Space(home, caller=caller.name))

    def serve(self) -> None:
        with self._space.thread:
            try:
                asyncio.run(self._serve())
            finally:
                self._space.sign_out()

    async def _serve(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._stop)
        server = await server_for(self._caller, self._space.connect, brief=self._brief)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    def _stop(self) -> None:
        # The SDK's read of standard input cannot be cancelled, so there is no gentler way out.
        self._space.sign_out().add_done_callback(lambda _: os._exit(0))
