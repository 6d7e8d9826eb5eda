"""The connections that a process's Spaces share. No statement on one waits for ever."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg_pool import ConnectionPool

from kernel_stub.store.postgres.server import Connection, Server, configure

MOST_CONNECTIONS = 16
WAIT_S = 5.0
"""For a connection. It is long enough to ride out a restart of the database."""
_STALLED_S = 10.0
_SNAPSHOTS = 4

Rows = list[tuple[Any, ...]]

# It warns of each connection that it replaces. The lease says once that the database is gone.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)


class Pool:
    """`_deadlines` has the socket of each connection that is waiting for the server now."""

    def __init__(self, server: Server, name: str) -> None:
        self._connections = ConnectionPool(
            server.url, kwargs=server.options | {"application_name": name}, configure=configure,
            min_size=1, max_size=MOST_CONNECTIONS, timeout=WAIT_S, max_idle=60,
            reconnect_timeout=0.5, num_workers=2, open=True,
        )  # fmt: skip
        self._deadlines: dict[int, float] = {}
        self._lock = threading.Lock()
        self._snapshots = threading.Semaphore(_SNAPSHOTS)

    def close(self) -> None:
        self._connections.close(timeout=0.5)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        db = self._take()
        try:
            yield db
        finally:
            is_broken = db.broken
            self._connections.putconn(db)
            if is_broken:  # What broke one has nearly always broken the rest.
                self._connections.drain()

    def _take(self) -> Connection:
        # The pool tries to connect anew only when it is asked anew.
        deadline = time.monotonic() + WAIT_S
        while True:
            try:
                return self._connections.getconn(timeout=1)
            except psycopg.OperationalError:
                if time.monotonic() > deadline or self._connections.closed:
                    raise

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Few at once, so that long reads leave connections for commits."""
        with self._snapshots, self.connection() as db:
            self.execute(db, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            try:
                yield db
            finally:
                with suppress(psycopg.Error):
                    self.execute(db, "ROLLBACK")

    def ask(self, sql: str, values: Mapping[str, Any] | None = None) -> Rows:
        """For a statement that may run twice, as it does if its connection proves dead."""
        with self.connection() as db:
            try:
                return self.execute(db, sql, values)
            except psycopg.OperationalError:
                if not db.broken:
                    raise
        with self.connection() as db:
            return self.execute(db, sql, values)

    def execute(
        self,
        db: Connection,
        sql: str,
        values: Mapping[str, Any] | None = None,
        within_s: float = _STALLED_S,
    ) -> Rows:
        # A copy, since libpq may close its own, and the number then be another file's.
        handle = os.dup(db.fileno())
        self._deadlines[handle] = time.monotonic() + within_s
        try:
            cursor = db.execute(sql, values)
            return cursor.fetchall() if cursor.rownumber is not None else []
        finally:
            with self._lock:
                del self._deadlines[handle]
                os.close(handle)

    def hang_up(self, due_by: float) -> None:
        """Break the statements that are overdue. A cut network alone would never end them."""
        with self._lock:
            for handle, deadline in list(self._deadlines.items()):
                if deadline <= due_by:
                    with suppress(OSError), socket.socket(fileno=os.dup(handle)) as line:
                        line.shutdown(socket.SHUT_RDWR)
