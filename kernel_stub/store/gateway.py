"""The way to the store: the kernel's own, or a module's, held to its manifest."""

from collections.abc import Callable, Sequence

import msgspec

from kernel_stub.callers import Caller
from kernel_stub.errors import KernelError
from kernel_stub.store import queries, rows
from kernel_stub.store.backend import Backend, Reader
from kernel_stub.store.batch import Outcome
from kernel_stub.store.database import Database
from kernel_stub.store.draft import type_named
from kernel_stub.store.log import Notice, Wanted
from kernel_stub.store.rights import Rights
from kernel_stub.store.rows import EventPage, Json, Page, Record
from kernel_stub.store.transaction import Transaction
from kernel_stub.store.types import RecordType

_KERNEL = Caller("kernel", "kernel")
# A search of the log goes in slices, so that a commit never waits long behind it.
_SLICE = 20_000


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

    @property
    def floor(self) -> int:
        return self._database.feed.floor

    def check_cursor(self, after: int) -> None:
        self._database.feed.check_cursor(after)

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

    async def purge(self, records: Sequence[Record]) -> None:
        for name in {record.type for record in records}:
            if self._module and type_named(self._database.types, name).module != self._module:
                message = f"{self._module} may purge only its own types, and not {name}."
                raise KernelError("denied", f"{message} Delete the record instead.")
        if records:
            await self._database.purge({record.id: record.version for record in records})

    async def get(self, ids: Sequence[str]) -> dict[str, Record]:
        found = await self._database.run(lambda backend: backend.fetch(ids))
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
        query = queries.find(self._readable(type, where or {}), where or {}, order)
        query.after, query.limit = after, limit
        query.descending, query.deleted = descending, deleted
        return await self._page(query)

    async def count(self, type: str, where: Json | None = None) -> int:
        query = queries.find(self._readable(type, where or {}), where or {})
        return await self._database.read(lambda reader: reader.count(query))

    async def calendar(self, from_ms: int, to_ms: int, limit: int | None = None) -> Page:
        event = self._readable("event", {})
        repeating = queries.find(event, {"rrule": {"set": True}})
        return await self._page(queries.Calendar(event, from_ms, to_ms, limit), repeating)

    async def linking_to(self, id: str) -> list[Record]:
        return (await self._page(queries.LinkingTo(id))).records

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

        def read(backend: Backend) -> EventPage:
            room, end = limit - len(page.events), min(page.last_event + _SLICE, backend.last_event)
            events = backend.events(wanted, page.last_event, end, room)
            return EventPage(events, events[-1].id if len(events) == room else end)

        while len(page.events) < limit:
            self.check_cursor(page.last_event)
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
        def read(reader: Reader) -> Page:
            return Page([r for query in asked for r in reader.records(query)], reader.last_event)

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
