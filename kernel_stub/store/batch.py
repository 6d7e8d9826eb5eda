"""Many transactions in one commit. One that fails is left out, and its neighbours are saved."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from kernel_stub.errors import KernelError
from kernel_stub.store.draft import Draft
from kernel_stub.store.rows import COLUMNS, Event, Record, encode, records_of
from kernel_stub.store.transaction import Transaction
from kernel_stub.store.types import RecordType

Outcome = dict[str, Record] | Exception

# Errors that are the whole store's, which no smaller batch would escape.
_NO_ONES_FAULT = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY")
# A disk may refuse one large write and take a small one. When it refuses several, it is full.
_DISK, _DISK_TRIES = ("SQLITE_FULL", "SQLITE_IOERR"), 3

_ADD_RECORDS = "INSERT INTO records VALUES {}"
_ADD_EVENTS = "INSERT INTO events VALUES {}"
_CHANGE_RECORDS = (
    "UPDATE records SET (version, updated, deleted, data) = (column1, column2, column3, column4) "
    "FROM (VALUES {}) WHERE seq = column5"
)


def fetch(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, Record]:
    sql = f"SELECT {COLUMNS} FROM records WHERE id IN (SELECT value FROM json_each(?))"
    wanted = encode([id for id in ids if id.isascii()]).decode()
    return {record.id: record for record in records_of(db.execute(sql, [wanted]).fetchall())}


def _write_rows(db: sqlite3.Connection, sql: str, rows: Sequence[Sequence[Any]]) -> None:
    # Each statement opens every index, and gives up the GIL, so one carries many rows.
    # Their numbers are powers of two, which keeps the statements few enough to stay prepared.
    done = 0
    while done < len(rows):
        size = 1 << min(len(rows) - done, 256).bit_length() - 1
        placeholders = ",".join([f"({','.join('?' * len(rows[0]))})"] * size)
        values = list(chain.from_iterable(rows[done : done + size]))
        db.execute(sql.format(placeholders), values)
        done += size


class Batcher:
    """Belongs to the store's thread."""

    def __init__(self, db: sqlite3.Connection, types: Mapping[str, RecordType]) -> None:
        self.db = db
        self._types = types
        self.last_event: int = db.execute("SELECT ifnull(max(id), 0) FROM events").fetchone()[0]
        self._last_seq: int = db.execute("SELECT ifnull(max(seq), 0) FROM records").fetchone()[0]

    def commit(self, batch: Sequence[Transaction], now: int) -> tuple[list[Outcome], list[Event]]:
        """A batch that fails is halved, until the transactions at fault stand alone."""
        outcomes: list[Outcome] = []
        events: list[Event] = []
        parts, in_a_row = [batch], 0
        while parts:
            part = parts.pop()
            try:
                saved, told = self._commit(part, now)
                outcomes, events, in_a_row = outcomes + saved, events + told, 0
            except Exception as error:
                if self.db.in_transaction:
                    self.db.rollback()
                cause = getattr(error, "sqlite_errorname", "")
                in_a_row += len(part) == 1 and cause.startswith(_DISK)
                if cause.startswith(_NO_ONES_FAULT) or in_a_row > _DISK_TRIES:
                    return outcomes + [error] * (len(batch) - len(outcomes)), events
                if len(part) > 1:
                    parts += [part[len(part) // 2 :], part[: len(part) // 2]]
                else:
                    outcomes += [error] * len(part)
        return outcomes, events

    def _commit(self, batch: Sequence[Transaction], now: int) -> tuple[list[Outcome], list[Event]]:
        named = [(write[0], write[2]) for one in batch for write in one.writes if write[2]]
        known: dict[str, Record | None] = dict.fromkeys(id for _, id in named)
        # A new record's id is nearly always free, so it is read only if the index objects.
        old = {id for act, id in named if act != "create"}
        try:
            return self._save(batch, now, known | fetch(self.db, old) if old else dict(known))
        except sqlite3.IntegrityError:
            self.db.rollback()
            return self._save(batch, now, known | fetch(self.db, known))

    def _save(
        self, batch: Sequence[Transaction], now: int, known: dict[str, Record | None]
    ) -> tuple[list[Outcome], list[Event]]:
        def stored(id: str) -> Record | None:
            if id not in known:
                known[id] = fetch(self.db, [id]).get(id)
            return known[id]

        outcomes: list[Outcome] = []
        events: list[Event] = []
        texts: dict[str, str] = {}
        links: list[tuple[str, str, str | None]] = []
        for transaction in batch:
            try:
                draft = Draft(transaction, self._types, stored, now)
            except KernelError as error:
                outcomes.append(error)
                continue
            outcomes.append(draft.records)
            known.update(draft.records)
            texts.update(draft.texts)
            events += draft.events
            links += draft.links
        if texts or events:
            self._write(
                [(r, text) for id, text in texts.items() if (r := known[id])], links, events
            )
        return outcomes, events

    def _write(
        self,
        records: list[tuple[Record, str]],
        links: list[tuple[str, str, str | None]],
        events: list[Event],
    ) -> None:
        db, seq = self.db, self._last_seq
        new, changed = [], []
        for r, text in records:
            if r.seq:
                changed.append((r.version, r.updated, r.deleted, text, r.seq))
            else:
                r.seq = seq = seq + 1
                new.append(
                    (seq, r.id, r.type, r.version, r.created, r.updated, r.deleted, r.creator, text)
                )
        for id, event in enumerate(events, self.last_event + 1):
            event.id = id
        db.execute("BEGIN IMMEDIATE")
        _write_rows(db, _ADD_RECORDS, new)
        _write_rows(db, _CHANGE_RECORDS, changed)
        for source, field, target in links:
            db.execute("DELETE FROM links WHERE source = ? AND field = ?", (source, field))
            if target:
                db.execute("INSERT INTO links VALUES (?, ?, ?)", (source, field, target))
        rows = [
            (e.id, e.type, e.at, e.actor, e.writer or "", ",".join(e.fields), e.text)
            for e in events
        ]
        _write_rows(db, _ADD_EVENTS, rows)
        db.execute("COMMIT")
        self._last_seq = seq
        self.last_event += len(events)

    def purge(self, ids: Sequence[str], now: int) -> list[Event]:
        """Remove records for good, and clear the links that name them."""
        db, gone = self.db, encode(ids).decode()
        among = "IN (SELECT value FROM json_each(?))"
        events: list[Event] = []
        with db:
            db.execute("BEGIN IMMEDIATE")
            db.execute(f"DELETE FROM records WHERE id {among}", [gone])
            db.execute(f"DELETE FROM links WHERE source {among}", [gone])
            links = db.execute(f"SELECT source, field FROM links WHERE target {among}", [gone])
            for source, field in links.fetchall():
                db.execute(
                    "UPDATE records SET data = json_remove(data, '$.' || ?), "
                    "version = version + 1, updated = ? WHERE id = ?",
                    (field, now, source),
                )
                record = fetch(db, [source])[source]
                text = encode({"id": source, "version": record.version}).decode()
                id, type = self.last_event + len(events) + 1, f"{record.type}.updated"
                events.append(Event(id, type, now, "kernel", None, [field], text))
                _write_rows(db, _ADD_EVENTS, [(id, type, now, "kernel", "", field, text)])
            db.execute(f"DELETE FROM links WHERE target {among}", [gone])
        self.last_event += len(events)
        return events
