"""Long work in a tool call, done in slices between which whatever is due rings."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from heapq import heappop, heappush, heapreplace
from itertools import islice
from time import perf_counter
from typing import Any, TypeVar

from vyre_planner.runtime.scheduler import Scheduler

T = TypeVar("T")

SLICE_S = 0.01
_VALUES_A_SLICE = 500


class Pace:
    """One for each call. Never use it inside the write queue, which it waits for."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._slice_ends = perf_counter() + SLICE_S

    async def give_way(self) -> None:
        """If this slice is over, wait until all that is due has rung."""
        if perf_counter() < self._slice_ends:
            return
        await asyncio.sleep(0)
        # Yielding alone would leave the store's thread to fight us for the GIL at each statement.
        if self._scheduler.queue.is_behind(self._scheduler.now()):
            await self._scheduler.queue.caught_up()
        self._slice_ends = perf_counter() + SLICE_S

    async def collect(self, values: Iterable[T], most: int | None = None) -> list[T]:
        found = []
        for value in islice(values, most):
            found.append(value)
            if perf_counter() >= self._slice_ends:
                await self.give_way()
        return found

    async def slices(self, values: Sequence[T]) -> AsyncIterator[Sequence[T]]:
        """For work that costs little for each value, and may keep none of them."""
        for start in range(0, len(values), _VALUES_A_SLICE):
            yield values[start : start + _VALUES_A_SLICE]
            await self.give_way()

    async def merge(
        self, streams: Iterable[Iterator[T]], key: Callable[[T], Any], most: int
    ) -> list[T]:
        """The first so many of `heapq.merge`, which would start every stream in one step."""
        heap: list[tuple[Any, int, T, Iterator[T]]] = []
        for number, stream in enumerate(streams):
            if (first := next(stream, None)) is not None:
                heappush(heap, (key(first), number, first, stream))
            if perf_counter() >= self._slice_ends:
                await self.give_way()
        return await self.collect(_drain(heap, key), most)


def _drain(heap: list[tuple[Any, int, T, Iterator[T]]], key: Callable[[T], Any]) -> Iterator[T]:
    while heap:
        _, number, value, stream = heap[0]
        yield value
        if (following := next(stream, None)) is None:
            heappop(heap)
        else:
            heapreplace(heap, (key(following), number, following, stream))
