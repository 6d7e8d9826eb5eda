"""A read that proves long is moved off the store's thread, so that it never holds up a commit.

Nearly every read is an index seek, and is cheapest where the pages are cached. So each is first
tried there, and one that overruns is stopped and run again on a snapshot of its own.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from kernel_stub.store.file import add_functions, read_only

T = TypeVar("T")
Read = Callable[[sqlite3.Connection, int], T]
"""From a connection, and the last event that it sees."""

LONGEST_S = 0.015
_STEPS_BETWEEN_CHECKS = 5000


def briefly(db: sqlite3.Connection, last_event: int, read: Read[T]) -> tuple[T] | None:
    """The result, or None if the read overran."""
    deadline = time.monotonic() + LONGEST_S
    db.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
    try:
        return (read(db, last_event),)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_INTERRUPT":
            raise
        return None
    finally:
        db.set_progress_handler(None, 0)


def on_a_snapshot(path: Path, read: Read[T]) -> T:
    with closing(read_only(path)) as db:
        add_functions(db)
        db.execute("BEGIN")
        (last_event,) = db.execute("SELECT ifnull(max(id), 0) FROM events").fetchone()
        return read(db, last_event)
