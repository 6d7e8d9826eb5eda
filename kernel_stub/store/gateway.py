"""The way to the store: the kernel's own, or a module's, held to its manifest."""

import sqlite3
from collections.abc import Callable, Sequence
from functools import cached_property

import msgspec

from kernel_stub.callers import Caller
from kernel_stub.errors import KernelError
from kernel_stub.store import queries, rows
from kernel_stub.store.batch import Batcher, Outcome, fetch
from kernel_stub.store.database import Database
from kernel_stub.store.draft import type_named
from kernel_stub.store.log import Notice, Wanted
from kernel_stub.store.rights import Rights
from kernel_stub.store.rows import COLUMNS, EventPage, Json, Page, Record, records_of
from kernel_stub.store.transaction import Transaction
from kernel_stub.store.types import RecordType

_KERNEL = Caller("kernel", "kernel")
# Decoding holds the GIL, and so the event loop, until it is through.
_ROWS_AT_ONCE = 1000


class Gateway:
    def __init__(self, database: Database, rights: Rights | None = None) -> None:
        self._database = database
        self._rights = rights
        self._module = module = rights.module if rights else None
        name = f"module:{module}"
        self._own = Caller(name, name, label=module, module=module) if module else _KERNEL

    @property
    def last_event(self) -> int:
        return self._database.feed.last_event

    def new_id(self) -> str:
        return rows.new_id()

    def transaction(self, caller: Caller | None = None) -> Transaction:
        return Transaction(self._rights, self._own, caller)

    async def commit(self, transactions: Sequence[Transaction]) -> list[Outcome]:
        return await self._database.commit(transactions)

    async def save(self, transaction: Transaction) -> dict[str, Record]:
        (outcome,) = await self._database.commit([transaction])
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def get(self, ids: Sequence[str]) -> dict[str, Record]:
        found = await self._database.run(lambda batcher: fetch(batcher.db, ids))
        return {record.id: record for record in self._visible(list(found.values()))}

    async def find(
        self,
        type: str,
        where: Json | None = None,
        *,
        order: str | None = None,
        descending: bool = False,
        after: str | queries.Position | None = None,
        limit: int | None = None,
        deleted: bool = False,
    ) -> Page:
        readable = self._readable(type, where or {})
        query = queries.find_query(readable, where or {}, order, descending, after, limit, deleted)
        return await self._page(query)

    async def count(self, type: str, where: Json | None = None) -> int:
        query = queries.count_query(self._readable(type, where or {}), where or {})
        row = await self._database.read(lambda db, _: db.execute(*query).fetchone())
        return int(row[0])

    async def calendar(self, from_ms: int, to_ms: int, limit: int | None = None) -> Page:
        timed, repeating = self._calendar_queries
        return await self._page((timed, [from_ms, to_ms, limit or -1]), repeating)

    @cached_property
    def _calendar_queries(self) -> tuple[str, queries.Query]:
        event, where = self._readable("event", {}), {"rrule": {"set": True}}
        repeating = queries.find_query(event, where, None, False, None, None, False)
        return queries.calendar_sql(event), repeating

    async def linking_to(self, id: str) -> list[Record]:
        sources = "SELECT source FROM links WHERE target = ?"
        sql = f"SELECT {COLUMNS} FROM records WHERE deleted IS NULL AND id IN ({sources})"
        return (await self._page((f"{sql} ORDER BY +seq", [id]))).records

    async def events(
        self,
        after: int,
        types: Sequence[str] = ("*",),
        *,
        limit: int = 1000,
        item: str | None = None,
        others_only: bool = False,
    ) -> EventPage:
        wanted = Wanted(tuple(types), item, self._module if others_only else None)
        page = EventPage([], after)

        def read(batcher: Batcher) -> EventPage:
            room = limit - len(page.events)
            return wanted.read(batcher.db, page.last_event, batcher.last_event, room)

        while len(page.events) < limit:
            recent = self._database.feed.recent(wanted, page.last_event, limit - len(page.events))
            more = recent or await self._database.run(read)
            page = EventPage(page.events + more.events, more.last_event)
            if recent:
                break
        return page

    def watch(
        self, types: Sequence[str], notice: Notice, *, others_only: bool = False
    ) -> Callable[[], None]:
        wanted = Wanted(tuple(types), None, self._module if others_only else None)
        return self._database.feed.watch(wanted, notice)

    def watch_writes(self, notice: Callable[[bool], None]) -> None:
        self._database.write_watchers.append(notice)
        if self._database.failure:
            notice(True)

    def _readable(self, name: str, where: Json) -> RecordType:
        type = type_named(self._database.types, name)
        if self._rights:
            self._rights.check_read(type)
        if type.module != self._module and any(p.split(".")[0] in type.secrets for p in where):
            raise KernelError("denied", f"A secret field of {name} cannot be searched.")
        return type

    async def _page(self, *asked: queries.Query) -> Page:
        def read(db: sqlite3.Connection, last_event: int) -> Page:
            records: list[Record] = []
            for query in asked:
                cursor = db.execute(*query)
                while found := cursor.fetchmany(_ROWS_AT_ONCE):
                    records += records_of(found)
            return Page(records, last_event)

        page = await self._database.read(read)
        page.records = self._visible(page.records)
        return page

    def _visible(self, records: list[Record]) -> list[Record]:
        """Those that the reader may see, less the secrets of other modules."""
        for name in {record.type for record in records}:
            type = self._database.types.get(name)
            if type is None or (self._rights and not self._rights.may_read(type)):
                records = [record for record in records if record.type != name]
            elif type.secrets and type.module != self._module:
                records = [without_secrets(type, r) if r.type == name else r for r in records]
        return records


def without_secrets(type: RecordType, record: Record) -> Record:
    data = {name: value for name, value in record.data.items() if name not in type.secrets}
    return msgspec.structs.replace(record, data=data)
