"""A whole Space between PostgreSQL and a SQLite store, which is also what a backup is."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from kernel_stub.errors import KernelError
from kernel_stub.store.file import connect, read_only
from kernel_stub.store.postgres import spaces
from kernel_stub.store.postgres.server import Connection
from kernel_stub.store.rows import encode


class _Table(NamedTuple):
    name: str
    columns: str
    order: str


_TABLES = (
    _Table("records", "seq, id, type, version, created, updated, deleted, creator, data", "seq"),
    _Table("links", "source, field, target", "source, field"),
    _Table("events", "id, type, at, actor, writer, fields, payload", "id"),
)
_HEADS = """
UPDATE vyre_spaces SET last_seq = %s, last_event = %s, last_commit = last_commit + 1, indexed = '{}'
WHERE id = %s
"""


def to_file(db: Connection, space: int, path: Path) -> None:
    """Within a transaction in which the Space stands still. The file is new, and is checked."""
    with closing(connect(path)) as file:
        file.execute("PRAGMA journal_mode = DELETE")
        file.execute("BEGIN")
        for table in _TABLES:
            places = ", ".join("?" for _ in table.columns.split(","))
            sql = f"INSERT INTO {table.name} ({table.columns}) VALUES ({places})"
            file.executemany(sql, _stored(db, space, table))
        file.execute("COMMIT")
        _compare(db, space, file)


def from_file(db: Connection, space: int, path: Path) -> None:
    """Within a transaction, in place of all that the Space holds. Keys are made when it opens."""
    spaces.empty(db, space)
    with closing(read_only(path)) as file:
        for table in _TABLES:
            sql = f"COPY vyre_{table.name} (space, {table.columns}) FROM STDIN"
            with db.cursor().copy(sql) as copy:
                for row in _filed(file, table):
                    copy.write_row((space, *row))
        (last_seq,) = file.execute("SELECT ifnull(max(seq), 0) FROM records").fetchone()
        (last_event,) = file.execute("SELECT ifnull(max(id), 0) FROM events").fetchone()
        db.execute(_HEADS, [last_seq, last_event, space])
        _compare(db, space, file)


def _stored(db: Connection, space: int, table: _Table) -> Iterator[Any]:
    rows = f"SELECT {table.columns} FROM vyre_{table.name} WHERE space = {space:d}"
    if table.name == "records":  # Each half has its own index.
        rows = f"{rows} AND deleted IS NULL UNION ALL {rows} AND deleted IS NOT NULL"
    with db.cursor(name="copy") as cursor:
        cursor.itersize = 2000
        yield from cursor.execute(f"{rows} ORDER BY {table.order}")


def _filed(file: sqlite3.Connection, table: _Table) -> Iterator[Any]:
    return file.execute(f"SELECT {table.columns} FROM {table.name} ORDER BY {table.order}")


def _compare(db: Connection, space: int, file: sqlite3.Connection) -> None:
    for table in _TABLES:
        if _digest(_stored(db, space, table)) != _digest(_filed(file, table)):
            message = f"The copy's {table.name} differ from the original's, so it was dropped."
            raise KernelError("unavailable", f"{message} Check both disks, and try again.")


def _digest(rows: Iterable[Any]) -> bytes:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(encode(row))
    return digest.digest()
