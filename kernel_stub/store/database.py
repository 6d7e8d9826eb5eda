"""The one thread that writes to the store. Whatever gathers during a commit goes in the next."""

import asyncio
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from kernel_stub.clock import Clock
from kernel_stub.errors import KernelError
from kernel_stub.store.backend import Backend, Cause, Read
from kernel_stub.store.batch import Batcher, Outcome, purge
from kernel_stub.store.log import Feed
from kernel_stub.store.long_reads import BriefRead
from kernel_stub.store.rows import Event
from kernel_stub.store.transaction import Transaction
from kernel_stub.store.types import built_in_types

log = logging.getLogger(__name__)

T = TypeVar("T")
Job = tuple["asyncio.Future[Any]", Callable[[Backend], Any] | Sequence[Transaction]]


def _resolve(future: "asyncio.Future[Any]", result: Any, error: Exception | None = None) -> None:
    if future.cancelled():
        return
    if error:
        future.set_exception(error)
    else:
        future.set_result(result)


class Database:
    def __init__(self, backend: Backend, clock: Clock) -> None:
        self.types = built_in_types()
        self.feed = Feed(0)
        self.failure: KernelError | None = None
        """Why the last commit failed, if the store itself was the cause."""
        self.write_watchers: list[Callable[[bool], None]] = []
        self.damage: KernelError | None = None
        self._backend, self._clock = backend, clock
        self._loop = asyncio.get_running_loop()
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._ended: asyncio.Future[None] = self._loop.create_future()
        self._open = False
        self._probing = asyncio.Lock()
        self._long_read = asyncio.Lock()

    async def open(self) -> None:
        opened: asyncio.Future[tuple[int, int]] = self._loop.create_future()
        self._open = True
        threading.Thread(target=self._serve, args=[opened], name="store", daemon=True).start()
        self.feed.floor, self.feed.last_event = await opened

    async def close(self) -> None:
        if self._open:
            self._open = False
            self._jobs.put(None)
            await self._ended

    def run(self, work: Callable[[Backend], T]) -> "asyncio.Future[T]":
        return self._submit(work)

    async def read(self, read: Read[T]) -> T:
        """Like `run`, for a query that may prove long."""
        with closing(BriefRead(self._backend, read)) as brief:
            if found := await self.run(brief.run):
                return found[0]
        try:
            async with self._long_read:
                result = await asyncio.to_thread(self._backend.on_a_snapshot, read)
        except Exception as error:
            raise self._coded(error) from None
        # The snapshot may hold a commit that the feed has yet to hear of.
        await self.run(lambda _: None)
        return result

    def commit(self, transactions: Sequence[Transaction]) -> "asyncio.Future[list[Outcome]]":
        return self._submit(transactions)

    async def recheck(self) -> None:
        """See whether a store that failed takes writes again, as nothing else may be writing."""
        if not self.failure or self._probing.locked():
            return
        async with self._probing:
            failure = self.failure
            with suppress(KernelError):
                await self.run(lambda backend: backend.try_writing())
                if self.failure is failure:
                    self._set_failure(None)

    def _set_failure(self, failure: KernelError | None) -> None:
        changed, self.failure = bool(failure) != bool(self.failure), failure
        for notice in self.write_watchers if changed else ():
            self._loop.call_soon(notice, bool(failure))

    def purge(self, versions: Mapping[str, int]) -> "asyncio.Future[None]":
        """Remove for good those of these records that still have these versions."""

        def work(backend: Backend) -> None:
            stored = backend.fetch(versions).values()
            if ids := [record.id for record in stored if record.version == versions[record.id]]:
                self.publish_from_thread(purge(backend, ids, self._clock.now()))

        return self.run(work)

    def publish_from_thread(self, events: list[Event]) -> None:
        self._loop.call_soon_threadsafe(self.feed.publish, events)

    def _submit(self, work: Any) -> "asyncio.Future[Any]":
        if not self._open:
            raise KernelError("unavailable", "This Space is closed. Open it again.")
        future = self._loop.create_future()
        self._jobs.put((future, work))
        return future

    def _serve(self, opened: "asyncio.Future[tuple[int, int]]") -> None:
        answer = self._loop.call_soon_threadsafe
        try:
            self._backend.open(self.types)
            floor = self._backend.floor()
        except Exception as error:
            answer(_resolve, opened, None, self._coded(error))
        else:
            answer(_resolve, opened, (floor, self._backend.last_event))
            batcher = Batcher(self._backend, self.types)
            while self._serve_waiting(batcher):
                pass
            self._backend.close()
        answer(_resolve, self._ended, None)

    def _serve_waiting(self, batcher: Batcher) -> bool:
        waiting = [self._jobs.get()]
        while not self._jobs.empty():
            waiting.append(self._jobs.get())
        jobs = [job for job in waiting if job]
        commits = [(future, work) for future, work in jobs if not callable(work)]
        if commits:
            batch = [transaction for _, work in commits for transaction in work]
            outcomes, events = batcher.commit(batch, self._clock.now())
            self._loop.call_soon_threadsafe(self._committed, commits, outcomes, events)
        for future, work in jobs:
            if callable(work):
                try:
                    self._loop.call_soon_threadsafe(_resolve, future, work(self._backend))
                except Exception as error:
                    self._loop.call_soon_threadsafe(_resolve, future, None, self._coded(error))
        return None not in waiting

    def _committed(
        self,
        commits: list[tuple["asyncio.Future[Any]", Sequence[Transaction]]],
        outcomes: list[Outcome],
        events: list[Event],
    ) -> None:
        failure = None
        for index, outcome in enumerate(outcomes):
            if isinstance(outcome, Exception):
                outcomes[index] = coded = self._coded(outcome)
                if self._backend.fault(outcome):
                    failure = coded
        if failure and not self.failure:
            log.error("%s", failure)
        if failure or any(isinstance(outcome, dict) and outcome for outcome in outcomes):
            self._set_failure(failure)
        self.feed.publish(events)
        done = 0
        for future, transactions in commits:
            _resolve(future, outcomes[done : done + len(transactions)])
            done += len(transactions)

    def _coded(self, error: Exception) -> KernelError:
        if isinstance(error, KernelError):
            return error
        if isinstance(error, UnicodeError):
            return KernelError("bad_input", "Some of this text is not Unicode. Type it again.")
        fault = self._backend.fault(error)
        if fault is None:
            log.error("The store was given work that it cannot do.", exc_info=error)
            message = f"The store met a {type(error).__name__}. The log has the details."
            return KernelError("unavailable", message)
        if fault.cause is Cause.DAMAGE:
            self.damage = fault.error
        return fault.error
