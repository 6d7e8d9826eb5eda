"""One request at a time for each person, and none while an erasure changes the stored accounts."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager


class Locks:
    def __init__(self) -> None:
        self._by_person: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._entrance = asyncio.Lock()
        self.generation = 0
        """Rises with each use of `everyone`. An account that was loaded before is out of date."""

    @asynccontextmanager
    async def of(self, person: str) -> AsyncIterator[None]:
        async with self._entrance:
            lock = self._by_person[person]
        async with lock:
            yield

    @asynccontextmanager
    async def everyone(self) -> AsyncIterator[None]:
        async with self._entrance, AsyncExitStack() as held:
            for lock in self._by_person.values():
                await held.enter_async_context(lock)
            self.generation += 1
            yield
