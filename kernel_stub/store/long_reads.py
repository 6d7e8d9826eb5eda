"""A read that proves long is moved off the store's thread, so that it never holds up a commit.

Nearly every read is an index seek, and is cheapest where the pages are cached. So each is first
tried there, and one that overruns is stopped and run again on a snapshot of its own.
"""

import asyncio
import threading
import time
from typing import Generic

from kernel_stub.store.backend import Backend, Read, T, TooLong

LONGEST_S = 0.015


class BriefRead(Generic[T]):
    """A read on the store's thread, which the event loop interrupts if it overruns.

    `_began` is set only while the read is under way, so an interrupt never meets a commit.
    """

    def __init__(self, backend: Backend, read: Read[T]) -> None:
        self._backend, self._read = backend, read
        self._lock = threading.Lock()
        self._began: float | None = None
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(LONGEST_S, self._check)

    def run(self, backend: Backend) -> tuple[T] | None:
        """The result, or None if the read overran."""
        self._began = time.monotonic()
        try:
            return (backend.briefly(self._read),)
        except TooLong:
            return None
        finally:
            with self._lock:
                self._began = None

    def close(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        with self._lock:
            if self._began and time.monotonic() - self._began > LONGEST_S:
                self._backend.interrupt()
        self._timer = self._loop.call_later(LONGEST_S / 2, self._check)
