"""A Space in PostgreSQL, for as long as this process has its claim."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice
from typing import Any

import psycopg

from kernel_stub.errors import KernelError
from kernel_stub.store.backend import Cause, Changes, Fault, IdTaken, Read, T
from kernel_stub.store.log import Wanted, names_and_prefixes
from kernel_stub.store.postgres import spaces
from kernel_stub.store.postgres.commit import Committer, key_lines, values_of
from kernel_stub.store.postgres.keys import Keys
from kernel_stub.store.postgres.lease import LAPSE_S, Claim, lease_on
from kernel_stub.store.postgres.reader import Reader, fetch, listed
from kernel_stub.store.queries import Find
from kernel_stub.store.rows import Event, Record, decode, encode, events_of
from kernel_stub.store.types import RecordType

_BRIEF_ROWS = 1200
_KEYED_AT_ONCE = 2000
_POLL_S = 0.2

_EVENTS = """
SELECT id, type, at, actor, writer, fields, payload FROM vyre_events
WHERE space = %(space)s AND id > %(after)s::bigint AND id <= %(end)s::bigint
    AND (type = ANY(%(names)s::text[]) OR type ^@ ANY(%(prefixes)s::text[]))
    AND writer IS DISTINCT FROM %(not_by)s AND strpos(payload, %(item)s) > 0
ORDER BY id LIMIT %(limit)s::bigint
"""
_DELETED = "FROM vyre_records WHERE space = %(space)s AND deleted IS NOT NULL"


class Postgres:
    """`_indexed` is stored with each commit. It has the signature of each type whose keys are
    whole, and `_keys` has those of them that this process keeps whole.
    """

    def __init__(self, claim: Claim, stored: spaces.Claimed) -> None:
        self.claim, self._pool, self._space = claim, claim.lease.pool, stored.id
        self.last_event, self.last_seq = stored.last_event, stored.last_seq
        self._committer = Committer(claim, stored.last_commit)
        self._indexed: dict[str, str] = decode(stored.indexed)
        self._keys: dict[str, Keys] = {}

    def open(self, types: Mapping[str, RecordType]) -> None:
        self._types = types

    def close(self) -> None:
        """The connections are the lease's."""

    def keep_indexes(self) -> None:
        wanted = {name: Keys(type) for name, type in self._types.items() if type.indexes}
        signatures = {name: keys.signature for name, keys in wanted.items()}
        for name in self._types if self.last_seq else ():
            if self._indexed.get(name) != signatures.get(name):
                self._make_keys(name, wanted.get(name))
        if (indexed := self._indexed | signatures) != self._indexed:
            self._commit({}, indexed)
        self._keys = wanted

    def _make_keys(self, name: str, keys: Keys | None) -> None:
        self._commit({"unkeyed": name}, _without(self._indexed, {name}))
        query = Find(self._types[name], [], None, limit=_KEYED_AT_ONCE)
        while keys and (records := self._reader(math.inf).records(query)):
            lines = [line for record in records for line in key_lines(record, keys.of(record))]
            self._commit({"new_keys": "\n".join(lines)}, self._indexed)
            query.after = records[-1].id

    def write(self, changes: Changes) -> None:
        written = {record.type for record, _ in (*changes.created, *changes.changed)}
        # A purge can change records before their module is loaded. Their keys are then made anew.
        indexed = _without(self._indexed, written - self._keys.keys())
        try:
            values = values_of(changes, self._keys)
            self._commit(values, indexed, len(changes.created), len(changes.events))
        except psycopg.errors.UniqueViolation as error:
            if error.diag.table_name == "vyre_records":
                raise IdTaken from None
            raise

    def _commit(
        self, values: Mapping[str, Any], indexed: dict[str, str], created: int = 0, events: int = 0
    ) -> None:
        heads = {"last_seq": self.last_seq + created, "last_event": self.last_event + events}
        text = None if indexed == self._indexed else encode(indexed).decode()
        self._committer.commit({**values, **heads, "indexed": text})
        self.last_seq, self.last_event = heads["last_seq"], heads["last_event"]
        self._indexed = indexed

    def wipe(self) -> bool:
        """Dead rows are the server's to vacuum."""
        return True

    def try_writing(self) -> None:
        self._commit({}, self._indexed)

    def _ask(self, sql: str, values: Mapping[str, Any]) -> list[Any]:
        return self._insisting(lambda: self._pool.ask(sql, {"space": self._space, **values}))

    def _insisting(self, read: Callable[[], T]) -> T:
        """A read outlasts a short outage, or else the Space is given up and opened anew.

        So no module is left running on the half of its state that it was able to read.
        """
        deadline = time.monotonic() + LAPSE_S
        while True:
            self.claim.check()
            try:
                return read()
            except psycopg.OperationalError:
                if time.monotonic() > deadline:
                    self.claim.lose("the database does not answer")
                time.sleep(0.1)

    def fetch(self, ids: Iterable[str]) -> dict[str, Record]:
        return {record.id: record for record in fetch(self._ask, self._space, ids)}

    def links_to(self, ids: Sequence[str]) -> list[tuple[str, str]]:
        sql = """SELECT source, field FROM vyre_links
            WHERE target = ANY(string_to_array(%(ids)s, ',')) AND space = %(space)s"""
        return sorted(self._ask(sql, {"ids": listed(ids)}))

    def first_deletion(self) -> int | None:
        first: int | None = self._ask(f"SELECT min(deleted) {_DELETED}", {})[0][0]
        return first

    def deleted_by(self, ms: int, limit: int) -> list[str]:
        sql = f"SELECT id {_DELETED} AND deleted <= %(ms)s ORDER BY deleted LIMIT %(limit)s"
        return [id for (id,) in self._ask(sql, {"ms": ms, "limit": limit})]

    def floor(self) -> int:
        sql = "SELECT coalesce(min(id), 1) - 1 FROM vyre_events WHERE space = %(space)s"
        return int(self._ask(sql, {})[0][0])

    def events(self, wanted: Wanted, after: int, end: int, limit: int) -> list[Event]:
        names, prefixes = names_and_prefixes(tuple(t for t in wanted.types if "\0" not in t))
        item = encode(wanted.item).decode() if wanted.item else ""
        values = {"names": list(names), "prefixes": list(prefixes), "not_by": wanted.not_by}
        found: list[Event] = []
        while len(found) < limit:
            asked = {**values, "item": item, "after": after, "end": end, "limit": limit}
            page = events_of(self._ask(_EVENTS, asked))
            found += islice(wanted.among(page), limit - len(found))
            if len(page) < limit:
                break
            after = page[-1].id
        return found

    def _reader(self, most_rows: float) -> Reader:
        return Reader(self._ask, self._space, self._keys, self.last_event, most_rows)

    def briefly(self, read: Read[T]) -> T:
        return read(self._reader(_BRIEF_ROWS))

    def interrupt(self) -> None:
        """A brief read is bounded by its rows: across a network, time says little of its size."""

    def on_a_snapshot(self, read: Read[T]) -> T:
        return self._insisting(lambda: self._on_a_snapshot(read))

    def _on_a_snapshot(self, read: Read[T]) -> T:
        with self._pool.snapshot() as db:
            ask = partial(self._pool.execute, db)
            sql = "SELECT last_event FROM vyre_spaces WHERE id = %(space)s"
            [(last_event,)] = ask(sql, {"space": self._space})
            return read(Reader(ask, self._space, self._keys, last_event, math.inf))

    def fault(self, error: Exception) -> Fault | None:
        if isinstance(error, KernelError):
            return Fault(Cause.WHOLE_STORE, error) if self.claim.loss else None
        if not isinstance(error, psycopg.Error):
            return None
        is_own = isinstance(
            error, psycopg.DataError | psycopg.IntegrityError | psycopg.errors.ProgramLimitExceeded
        )
        cause = Cause.THIS_WRITE if is_own else Cause.WHOLE_STORE
        return Fault(cause, self.claim.lease.server.error(error))


def _without(indexed: dict[str, str], names: set[str]) -> dict[str, str]:
    return {name: signature for name, signature in indexed.items() if name not in names}


@asynccontextmanager
async def claimed(
    url: str, name: str, wait_s: float, before_creating: Callable[[], None]
) -> AsyncIterator[Postgres]:
    """Waits up to `wait_s` for another process to let go of the Space, or to lapse."""
    deadline = time.monotonic() + wait_s
    async with lease_on(url) as lease:
        while True:
            with lease.server.errors():
                is_free = await asyncio.to_thread(spaces.is_free, lease, name, before_creating)
            if is_free and name not in lease.claims:
                async with lease.claim(name) as claim:
                    with lease.server.errors():
                        stored = await asyncio.to_thread(spaces.take, claim)
                    if stored:
                        yield Postgres(claim, stored)
                        return
            if time.monotonic() >= deadline:
                raise spaces.running(name)
            await asyncio.sleep(_POLL_S)
