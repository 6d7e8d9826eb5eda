"""Makes an account's `event` records match its occurrences, by writing only what differs.

A ring's answers belong to its record, so an occurrence keeps its record wherever it can: when it
moves, and when the feed gives it a new UID. Every read and write is small, so that a ring waits
behind one of them at most.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

import msgspec

from vyre_planner.host import Gateway, Json, Record, Transaction
from vyre_planner.ical.accounts import Accounts
from vyre_planner.ical.jobs import Expanded, Run
from vyre_planner.when.wall import iso_ms

# A record's `source` is the module's name, any alerts as in ":alerts=60,5", and then one of these.
# The planner rings no event whose source ends in ":agenda".
_MODULE = "ical"
_AGENDA_ONLY = ":agenda"
_COPY = ":copy:agenda"
"""A meeting that would ring, but already does from another account."""

_PAGE = 50
_SYNCED_FIELDS = (
    *("title", "starts_at", "ends_at", "all_day", "time_zone", "place", "people", "notes"),
    *("url", "busy", "rrule", "source", "calendar"),
)

T = TypeVar("T")


class Counts(msgspec.Struct):
    events: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0


class _Look(NamedTuple):
    """What tells one occurrence from another, apart from its UID."""

    title: str
    starts_at: str
    ends_at: str


class EventRecords:
    """Writes to the records of all accounts, one account at a time."""

    def __init__(
        self, gateway: Gateway, accounts: Accounts, caught_up: Callable[[], Awaitable[object]]
    ) -> None:
        """`caught_up` returns when the planner has taken in what has been written."""
        self._gateway, self._accounts, self._caught_up = gateway, accounts, caught_up
        self._lock = asyncio.Lock()

    async def match(self, account: str, ring: bool, expanded: Expanded) -> Counts:
        # Two accounts written at once could each take the other's copy of a meeting for the one
        # that rings.
        async with self._lock:
            wanted = _Wanted(account, ring)
            for page in expanded.pages:
                wanted.add(msgspec.msgpack.decode(page, type=list[Run]))
                await asyncio.sleep(0)
            counts = Counts(events=len(wanted))
            unread = {skipped.uid for skipped in expanded.skipped}
            leftovers = await self._match_by_id(wanted, counts)
            await self._match_leftovers(leftovers, wanted, unread, counts)
            for ids in _pages_of(wanted.ids()):
                await self._create(list(map(wanted.take, ids)), counts)
            if len(self._accounts.all()) > 1:
                await self._ring_lone_copies()
        return counts

    async def _match_by_id(self, wanted: "_Wanted", counts: Counts) -> dict[str, _Look]:
        """Gives the records, by id, whose UID is gone or now has another title or time."""
        leftovers: dict[str, _Look] = {}
        async for records in self._records({"calendar": wanted.account}):
            pairs = []
            for record in records:
                external_id, look = record.data.get("external_id", ""), _look_of(record.data)
                if wanted.look_of(external_id) == look:
                    pairs.append((record, wanted.take(external_id)))
                else:
                    leftovers[record.id] = look
            await self._update(pairs, [], counts)
        return leftovers

    async def _match_leftovers(
        self, leftovers: dict[str, _Look], wanted: "_Wanted", unread: set[str], counts: Counts
    ) -> None:
        """By title and time first, since a feed that numbers its events may reuse a UID."""
        renamed = await wanted.take_alike(leftovers) if leftovers else {}
        for ids in _pages_of(leftovers):
            pairs, gone = [], []
            for record in (await self._gateway.get(ids)).values():
                external_id = record.data.get("external_id", "")
                if record.id in renamed:
                    pairs.append((record, renamed.pop(record.id)))
                elif wanted.look_of(external_id):
                    pairs.append((record, wanted.take(external_id)))
                elif external_id in unread or external_id.rpartition("/")[0] in unread:
                    pairs.append((record, wanted.as_it_was(record)))
                    counts.events += 1
                else:
                    gone.append(record)
            await self._update(pairs, gone, counts)

    async def _update(
        self, pairs: list[tuple[Record, Json]], gone: list[Record], counts: Counts
    ) -> None:
        await self._mark_copies([data for _, data in pairs])
        transaction, changed = self._gateway.transaction(), 0
        for record, data in pairs:
            # A new UID alone is not written, or such a feed would rewrite every record each time.
            names = [name for name in _SYNCED_FIELDS if data.get(name) != record.data.get(name)]
            if names:
                changes = {name: data.get(name) for name in (*names, "external_id")}
                transaction.update("event", record.id, changes)
                changed += 1
        for record in gone:
            transaction.delete("event", record.id)
        if changed or gone:
            await self._save(transaction)
        counts.changed += changed
        counts.removed += len(gone)

    async def _create(self, events: list[Json], counts: Counts) -> None:
        await self._mark_copies(events)
        transaction = self._gateway.transaction()
        for data in events:
            transaction.create("event", data)
        await self._save(transaction)
        counts.added += len(events)

    async def _mark_copies(self, events: list[Json]) -> None:
        events = [data for data in events if _rings(data)]
        ringing = await self._ringing_beside(events)
        for data in events:
            if _rings_elsewhere(data, ringing):
                data["source"] += _COPY

    async def _ring_lone_copies(self) -> None:
        """A copy takes over when the meeting that rang is moved, declined or disconnected."""
        async for copies in self._records({"source": {"contains": _COPY}}):
            ringing = await self._ringing_beside([copy.data for copy in copies])
            transaction, any_lone = self._gateway.transaction(), False
            for copy in copies:
                if not _rings_elsewhere(copy.data, ringing):
                    source = copy.data["source"].removesuffix(_COPY)
                    transaction.update("event", copy.id, {"source": source})
                    ringing.setdefault(copy.data["starts_at"], []).append(copy.data)
                    any_lone = True
            if any_lone:
                await self._save(transaction)

    async def _ringing_beside(self, events: list[Json]) -> dict[str, list[Json]]:
        """The records of other accounts that ring and start when these do, by start."""
        ringing: dict[str, list[Json]] = {}
        own = {data["calendar"] for data in events}
        others = [one.name for one in self._accounts.all() if one.ring and own != {one.name}]
        if events and others:
            starts = list({data["starts_at"] for data in events})
            where = {"calendar": others, "starts_at": starts}
            for record in (await self._gateway.find("event", where)).records:
                if _is_ours(record) and _rings(record.data):
                    ringing.setdefault(record.data["starts_at"], []).append(record.data)
        return ringing

    async def _records(self, where: Json) -> AsyncIterator[Sequence[Record]]:
        after = None
        while records := (
            await self._gateway.find("event", where, order="starts_at", after=after, limit=_PAGE)
        ).records:
            last = records[-1]
            after = iso_ms(last.data["starts_at"]), last.created, last.id
            yield list(filter(_is_ours, records))

    async def _save(self, transaction: Transaction) -> None:
        await self._gateway.save(transaction)
        # The planner follows earlier writes before it rings, so they must not pile up.
        await self._caught_up()


class _Wanted:
    """An account's occurrences that have no record yet, by `external_id`."""

    def __init__(self, account: str, ring: bool) -> None:
        self.account, self._ring = account, ring
        self._fields: list[Json] = []
        # An index into `_fields`, a start and an end: plain tuples spare the garbage collector.
        self._times: dict[str, tuple[int, str, str]] = {}

    def __len__(self) -> int:
        return len(self._times)

    def add(self, runs: list[Run]) -> None:
        for run in runs:
            alerts = f":alerts={','.join(map(str, run.alerts))}" if run.alerts else ""
            source = _MODULE + (alerts if self._ring and run.rings else _AGENDA_ONLY)
            index = len(self._fields)
            self._fields.append(run.fields | {"calendar": self.account, "source": source})
            self._times.update((id, (index, start, end)) for id, start, end in run.times)

    def ids(self) -> list[str]:
        return list(self._times)

    def look_of(self, external_id: str) -> _Look | None:
        if external_id not in self._times:
            return None
        index, start, end = self._times[external_id]
        return _Look(self._fields[index]["title"], start, end)

    def take(self, external_id: str) -> Json:
        index, start, end = self._times.pop(external_id)
        times = {"external_id": external_id, "starts_at": start, "ends_at": end}
        return self._fields[index] | times

    async def take_alike(self, looks: dict[str, _Look]) -> dict[str, Json]:
        """For each record that an occurrence looks like, that occurrence."""
        by_look: dict[_Look | None, list[str]] = {}
        for ids in _pages_of(self.ids(), 1000):
            for external_id in ids:
                by_look.setdefault(self.look_of(external_id), []).append(external_id)
            await asyncio.sleep(0)
        taken: dict[str, Json] = {}
        for ids in _pages_of(looks, 1000):
            taken |= {id: self.take(alike.pop()) for id in ids if (alike := by_look.get(looks[id]))}
            await asyncio.sleep(0)
        return taken

    def as_it_was(self, record: Record) -> Json:
        """For an event that can no longer be read: only the account's `ring` still applies."""
        source = record.data["source"].removesuffix(_COPY)
        was_declined = source.endswith(_AGENDA_ONLY) and not record.data.get("busy")
        if was_declined or not self._ring:
            return record.data | {"source": _MODULE + _AGENDA_ONLY}
        return record.data | {"source": source.removesuffix(_AGENDA_ONLY)}


def _is_ours(record: Record) -> bool:
    return bool(record.data.get("source", "").partition(":")[0] == _MODULE)


def _rings(data: Json) -> bool:
    return not data["source"].endswith(_AGENDA_ONLY)


def _look_of(data: Json) -> _Look:
    return _Look(data["title"], data["starts_at"], data.get("ends_at", ""))


def _rings_elsewhere(data: Json, ringing: dict[str, list[Json]]) -> bool:
    others = ringing.get(data["starts_at"], ())
    return any(one["calendar"] != data["calendar"] and _is_same(data, one) for one in others)


def _is_same(one: Json, other: Json) -> bool:
    """Two events that start together. Outlook gives its copy of a meeting a UID of its own."""
    if one.get("external_id") == other.get("external_id"):
        return True
    places = {event["place"].casefold() for event in (one, other) if event.get("place")}
    same_title = one["title"].strip().casefold() == other["title"].strip().casefold()
    return same_title and one.get("ends_at") == other.get("ends_at") and len(places) < 2


def _pages_of(values: Iterable[T], size: int = _PAGE) -> Iterator[list[T]]:
    values = iter(values)
    while page := list(islice(values, size)):
        yield page
