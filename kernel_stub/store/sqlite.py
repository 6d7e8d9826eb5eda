"""A Space in one SQLite file. The home's lock makes this process its only writer."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from kernel_stub.store.backend import Cause, Changes, Fault, IdTaken, Read, T, TooLong
from kernel_stub.store.file import BUSY_MS, add_functions, connect, read_only, store_error
from kernel_stub.store.log import Wanted, names_and_prefixes
from kernel_stub.store.moved import mark_of, refusal_of_moved
from kernel_stub.store.queries import Find, Query
from kernel_stub.store.rows import Event, Record, encode, events_of, records_of
from kernel_stub.store.sqlite_queries import COLUMNS, count_sql, indexes_of, records_sql
from kernel_stub.store.types import RecordType

# Decoding holds the GIL, and so the event loop, until it is through.
_ROWS_AT_ONCE = 1000

_AMONG = "IN (SELECT value FROM json_each(?))"
_ADD_RECORDS = "INSERT INTO records VALUES {}"
_ADD_EVENTS = "INSERT INTO events VALUES {}"
_CHANGE_RECORDS = (
    "UPDATE records SET (version, updated, deleted, data) = (column1, column2, column3, column4) "
    "FROM (VALUES {}) WHERE seq = column5"
)


class _Reader:
    def __init__(self, db: sqlite3.Connection, last_event: int) -> None:
        self._db, self.last_event = db, last_event

    def records(self, query: Query) -> list[Record]:
        records: list[Record] = []
        cursor = self._db.execute(*records_sql(query))
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            records += records_of(rows)
        return records

    def count(self, query: Find) -> int:
        return int(self._db.execute(*count_sql(query)).fetchone()[0])


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._path = path

    def open(self, types: Mapping[str, RecordType]) -> None:
        self._types = types
        self.db = connect(self._path)
        if (moved_to := mark_of(self.db)) is not None:
            self.db.close()
            raise refusal_of_moved(f"The Space in {self._path}", moved_to)
        self.last_event = _last_event(self.db)
        self.last_seq: int = self.db.execute("SELECT max(seq) FROM records").fetchone()[0] or 0

    def close(self) -> None:
        self.db.close()

    def keep_indexes(self) -> None:
        wanted = dict(chain.from_iterable(indexes_of(t).items() for t in self._types.values()))
        rows = self.db.execute("SELECT name FROM sqlite_master WHERE name GLOB '*:*'")
        present = {name for (name,) in rows if name.partition(":")[0] in self._types}
        with self.db:
            self.db.execute("BEGIN")
            for name in present - wanted.keys():
                self.db.execute(f'DROP INDEX "{name}"')
            for name in sorted(wanted.keys() - present):
                self.db.execute(f'CREATE INDEX "{name}" ON records {wanted[name]}')

    def write(self, changes: Changes) -> None:
        try:
            self.db.execute("BEGIN IMMEDIATE")
            self._write_records(changes)
            self._write_links(changes)
            self._write_events(changes)
            self.db.execute("COMMIT")
        except Exception as error:
            self.db.rollback()
            if getattr(error, "sqlite_errorname", "") == "SQLITE_CONSTRAINT_UNIQUE":
                raise IdTaken from error
            raise
        self.last_seq += len(changes.created)
        self.last_event += len(changes.events)

    def _write_records(self, changes: Changes) -> None:
        created = [
            (r.seq, r.id, r.type, r.version, r.created, r.updated, r.deleted, r.creator, text)
            for r, text in changes.created
        ]
        self._write_rows(_ADD_RECORDS, created)
        changed = [(r.version, r.updated, r.deleted, text, r.seq) for r, text in changes.changed]
        self._write_rows(_CHANGE_RECORDS, changed)
        if changes.purged:
            self.db.execute(f"DELETE FROM records WHERE id {_AMONG}", _listed(changes.purged))

    def _write_links(self, changes: Changes) -> None:
        for link, target in changes.links.items():
            self.db.execute("DELETE FROM links WHERE source = ? AND field = ?", link)
            if target:
                self.db.execute("INSERT INTO links VALUES (?, ?, ?)", (*link, target))
        if changes.purged:
            self.db.execute(f"DELETE FROM links WHERE source {_AMONG}", _listed(changes.purged))

    def _write_events(self, changes: Changes) -> None:
        events = [
            (e.id, e.type, e.at, e.actor, e.writer or "", ",".join(e.fields), e.text)
            for e in changes.events
        ]
        self._write_rows(_ADD_EVENTS, events)
        for event in changes.reworded:
            self.db.execute("UPDATE events SET payload = ? WHERE id = ?", (event.text, event.id))
        if changes.pruned_to:
            self.db.execute("DELETE FROM events WHERE id <= ?", (changes.pruned_to,))

    def _write_rows(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        # Each statement opens every index, and gives up the GIL, so one carries many rows.
        # Their numbers are powers of two, which keeps the statements few enough to stay prepared.
        done = 0
        while done < len(rows):
            size = 1 << min(len(rows) - done, 256).bit_length() - 1
            placeholders = ",".join([f"({','.join('?' * len(rows[0]))})"] * size)
            values = list(chain.from_iterable(rows[done : done + size]))
            self.db.execute(sql.format(placeholders), values)
            done += size

    def wipe(self) -> bool:
        if not self._empty_the_wal():
            return False
        # Even with secure_delete, a page keeps stale copies of the rows that have moved within it.
        self.db.execute("PRAGMA temp_store = FILE")  # The store may be larger than memory.
        try:
            self.db.execute("VACUUM")
        finally:
            self.db.execute("PRAGMA temp_store = MEMORY")
        return self._empty_the_wal()

    def _empty_the_wal(self) -> bool:
        """Without waiting for a reader, as commits would wait too."""
        self.db.execute("PRAGMA busy_timeout = 0")
        try:
            return not self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            self.db.execute(f"PRAGMA busy_timeout = {BUSY_MS}")

    def try_writing(self) -> None:
        """Commit more than a usual batch does, and take it back."""
        self.db.execute("DROP TABLE IF EXISTS probe")
        self.db.execute("CREATE TABLE probe AS SELECT zeroblob(256 * 1024)")
        self.db.execute("DROP TABLE probe")

    def fetch(self, ids: Iterable[str]) -> dict[str, Record]:
        rows = self.db.execute(f"SELECT {COLUMNS} FROM records WHERE id {_AMONG}", _listed(ids))
        return {record.id: record for record in records_of(rows.fetchall())}

    def links_to(self, ids: Sequence[str]) -> list[tuple[str, str]]:
        sql = f"SELECT source, field FROM links WHERE target {_AMONG} ORDER BY +source, field"
        return self.db.execute(sql, _listed(ids)).fetchall()

    def first_deletion(self) -> int | None:
        sql = "SELECT min(deleted) FROM records WHERE deleted IS NOT NULL"
        first: int | None = self.db.execute(sql).fetchone()[0]
        return first

    def deleted_by(self, ms: int, limit: int) -> list[str]:
        sql = "SELECT id FROM records WHERE deleted <= ? LIMIT ?"
        return [id for (id,) in self.db.execute(sql, (ms, limit))]

    def floor(self) -> int:
        return int(self.db.execute("SELECT ifnull(min(id), 1) - 1 FROM events").fetchone()[0])

    def events(self, wanted: Wanted, after: int, end: int, limit: int) -> list[Event]:
        names, prefixes = names_and_prefixes(wanted.types)
        kinds = ["type = ?"] * len(names) + ["instr(type, ?) = 1"] * len(prefixes)
        sql = f"SELECT * FROM events WHERE id > ? AND id <= ? AND ({' OR '.join(kinds) or 0})"
        values: list[Any] = [after, end, *names, *prefixes]
        if wanted.not_by:
            sql, values = f"{sql} AND writer != ?", [*values, wanted.not_by]
        if wanted.item:
            sql, values = f"{sql} AND json_extract(payload, '$.item') = ?", [*values, wanted.item]
        return events_of(self.db.execute(f"{sql} ORDER BY id LIMIT ?", [*values, limit]).fetchall())

    def briefly(self, read: Read[T]) -> T:
        try:
            return read(_Reader(self.db, self.last_event))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname == "SQLITE_INTERRUPT":
                raise TooLong from None
            raise

    def interrupt(self) -> None:
        self.db.interrupt()

    def on_a_snapshot(self, read: Read[T]) -> T:
        with closing(read_only(self._path)) as db:
            add_functions(db)
            db.execute("BEGIN")
            return read(_Reader(db, _last_event(db)))

    def fault(self, error: Exception) -> Fault | None:
        if not isinstance(error, sqlite3.Error | OSError):
            return None
        name, cause = getattr(error, "sqlite_errorname", ""), Cause.THIS_WRITE
        if type(error) is sqlite3.DatabaseError:
            cause = Cause.DAMAGE
        elif name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY")):
            cause = Cause.WHOLE_STORE
        elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            cause = Cause.DISK
        return Fault(cause, store_error(self._path, error))


def _last_event(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT ifnull(max(id), 0) FROM events").fetchone()[0])


def _listed(ids: Iterable[str]) -> list[str]:
    """The one value for `_AMONG`."""
    return [encode([id for id in ids if id.isascii()]).decode()]
