"""A read that proves long is moved off the store's thread, so that it never holds up a commit.

Nearly every read is an index seek, and is cheapest where the pages are cached. So each is first
tried there, and one that overruns is stopped and run again on a snapshot of its own.
"""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Generic, TypeVar

from kernel_stub.store.batch import Batcher
from kernel_stub.store.file import add_functions, read_only

T = TypeVar("T")
Read = Callable[[sqlite3.Connection, int], T]
"""From a connection, and the last event that it sees."""

LONGEST_S = 0.015


class BriefRead(Generic[T]):
    """A read on the store's thread, which the event loop interrupts if it overruns.

    `_running` is set only while the read is under way, so an interrupt never meets a commit.
    """

    def __init__(self, read: Read[T]) -> None:
        self._read = read
        self._lock = threading.Lock()
        self._running: tuple[sqlite3.Connection, float] | None = None
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(LONGEST_S, self._check)

    def run(self, batcher: Batcher) -> tuple[T] | None:
        """The result, or None if the read overran."""
        self._running = batcher.db, time.monotonic()
        try:
            return (self._read(batcher.db, batcher.last_event),)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_INTERRUPT":
                raise
            return None
        finally:
            with self._lock:
                self._running = None

    def close(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        with self._lock:
            if self._running and time.monotonic() - self._running[1] > LONGEST_S:
                self._running[0].interrupt()
        self._timer = self._loop.call_later(LONGEST_S / 2, self._check)


def on_a_snapshot(path: Path, read: Read[T]) -> T:
    with closing(read_only(path)) as db:
        add_functions(db)
        db.execute("BEGIN")
        (last_event,) = db.execute("SELECT ifnull(max(id), 0) FROM events").fetchone()
        return read(db, last_event)
