"""A disk that fails when told to, under the real store."""

import sqlite3
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import psycopg

from kernel_stub.store.postgres.commit import FENCE


class Disk:
    def __init__(self):
        self.commits = 0
        self.fails = lambda commit: False
        """Whether the commit with this number fails."""
        self.unanswered = set()
        """On PostgreSQL, the commits that take effect as their connection breaks."""

    @contextmanager
    def mounted(self):
        disk = self

        class Connection(sqlite3.Connection):
            def execute(self, sql, *values):
                if sql == "COMMIT":
                    disk.commits += 1
                    if disk.fails(disk.commits):
                        raise sqlite3.OperationalError("disk I/O error")
                # No power is cut here, so waiting for the drive would show nothing.
                return super().execute(
                    sql.replace("synchronous = FULL", "synchronous = OFF"), *values
                )

        def execute(db, sql, *values, execute=psycopg.Connection.execute):
            if sql.startswith(FENCE):
                disk.commits += 1
                if disk.fails(disk.commits):
                    raise psycopg.errors.DiskFull("No space left on device")
                if disk.commits in disk.unanswered:
                    execute(db, sql, *values)
                    execute(db, "SELECT pg_terminate_backend(pg_backend_pid())")
            return execute(db, sql, *values)

        with (
            patch("sqlite3.connect", partial(sqlite3.connect, factory=Connection)),
            patch.object(psycopg.Connection, "execute", execute),
        ):
            yield self
