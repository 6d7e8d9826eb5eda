"""Makes an account's `event` records match its occurrences, by writing only what differs.

Every read and write is small, so that a ring waits behind one of them at most.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from itertools import islice

import msgspec

from vyre_planner.host import Gateway, Json, Record, Transaction
from vyre_planner.ical.jobs import Expanded, Run
from vyre_planner.when.wall import iso_ms

RINGING, AGENDA_ONLY = "ical", "ical:agenda"

_PAGE = 50
_OURS = (
    *("title", "starts_at", "ends_at", "all_day", "time_zone", "place", "people", "notes"),
    *("url", "busy", "rrule", "source", "calendar", "external_id"),
)


class Counts(msgspec.Struct):
    events: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0


class Mirror:
    def __init__(
        self, gateway: Gateway, account: str, ring: bool, followed: Callable[[], Awaitable[object]]
    ) -> None:
        """`followed` returns when the planner has taken in what has been written."""
        self._gateway, self._followed = gateway, followed
        self._common = {"calendar": account, "source": RINGING if ring else AGENDA_ONLY}
        self._fields: list[Json] = []
        # Tuples of plain values, which the garbage collector does not have to walk.
        self._wanted: dict[str, tuple[int, str, str]] = {}
        self._counts = Counts()

    async def match(self, expanded: Expanded) -> Counts:
        for page in expanded.pages:
            self._want(msgspec.msgpack.decode(page, type=list[Run]))
            await asyncio.sleep(0)
        self._counts.events = len(self._wanted)
        unread = {skipped.uid for skipped in expanded.skipped}
        async for records in self._stored():
            await self._correct(records, unread)
        missing = iter(self._wanted)
        while ids := list(islice(missing, _PAGE)):
            await self._create(ids)
        return self._counts

    def _want(self, runs: list[Run]) -> None:
        for run in runs:
            place = len(self._fields)
            self._fields.append(run.fields | self._common)
            self._wanted.update((id, (place, start, end)) for id, start, end in run.times)

    def _data(self, id: str) -> Json:
        place, start, end = self._wanted[id]
        return self._fields[place] | {"external_id": id, "starts_at": start, "ends_at": end}

    async def _stored(self) -> AsyncIterator[Sequence[Record]]:
        where = {"calendar": self._common["calendar"], "source": [RINGING, AGENDA_ONLY]}
        after, seen = None, set[str]()
        while records := (
            await self._gateway.find("event", where, order="starts_at", after=after, limit=_PAGE)
        ).records:
            last = records[-1]
            after = iso_ms(last.data["starts_at"]), last.created, last.id
            # A record that was just moved to a later start comes round again.
            yield [record for record in records if record.id not in seen]
            seen.update(record.id for record in records)

    async def _correct(self, records: Sequence[Record], unread: set[str]) -> None:
        transaction, writes = self._gateway.transaction(), 0
        for record, changes in self._differences(records, unread):
            writes += 1
            if changes is None:
                transaction.delete("event", record.id)
                self._counts.removed += 1
            else:
                transaction.update("event", record.id, changes)
                self._counts.changed += 1
        if writes:
            await self._save(transaction)

    def _differences(
        self, records: Sequence[Record], unread: set[str]
    ) -> Iterator[tuple[Record, Json | None]]:
        """Each record that is wrong, with its changes, or with None if it should go."""
        for record in records:
            stored, id = record.data, record.data.get("external_id", "")
            if id in self._wanted:
                data = self._data(id)
                del self._wanted[id]
            elif id in unread or id.rpartition("/")[0] in unread:
                data = stored | self._common
                self._counts.events += 1
            else:
                yield record, None
                continue
            if changes := {n: data.get(n) for n in _OURS if data.get(n) != stored.get(n)}:
                yield record, changes

    async def _create(self, ids: list[str]) -> None:
        transaction = self._gateway.transaction()
        for id in ids:
            transaction.create("event", self._data(id))
        await self._save(transaction)
        self._counts.added += len(ids)

    async def _save(self, transaction: Transaction) -> None:
        await self._gateway.save(transaction)
        # The planner follows earlier writes before it rings, so they must not pile up.
        await self._followed()
