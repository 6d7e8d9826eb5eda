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
            others = [one.name for one in self._accounts.all() if one.name != account]
            wanted = _Wanted(account, ring, await self._ringing_in(others if ring else []))
            for page in expanded.pages:
                wanted.add(msgspec.msgpack.decode(page, type=list[Run]))
                await asyncio.sleep(0)
            counts = Counts(events=len(wanted))
            unread = {skipped.uid for skipped in expanded.skipped}
            leftovers = await self._match_by_id(wanted, counts)
            await self._match_leftovers(leftovers, wanted, unread, counts)
            for ids in _pages_of(wanted.ids()):
                await self._create(list(map(wanted.take, ids)), counts)
            if others:
                await self._ring_lone_copies([account, *others])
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
        transaction = self._gateway.transaction()
        for data in events:
            transaction.create("event", data)
        await self._save(transaction)
        counts.added += len(events)

    async def _ring_lone_copies(self, accounts: list[str]) -> None:
        """A copy takes over when the meeting that rang is moved, declined or disconnected."""
        ringing = None
        async for copies in self._records({"source": {"contains": _COPY}}):
            ringing = ringing or await self._ringing_in(accounts)
            transaction, any_lone = self._gateway.transaction(), False
            for copy in copies:
                if not ringing.has_twin_of(copy.data):
                    source = copy.data["source"].removesuffix(_COPY)
                    transaction.update("event", copy.id, {"source": source})
                    ringing.add(copy.data)
                    any_lone = True
            if any_lone:
                await self._save(transaction)

    async def _ringing_in(self, accounts: list[str]) -> "_Ringing":
        ringing = _Ringing()
        for account in accounts:
            async for records in self._records({"calendar": account}):
                for record in records:
                    if _rings(record.data):
                        ringing.add(record.data)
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


class _Meeting(NamedTuple):
    account: str
    external_id: str | None
    title: str
    ends_at: str | None
    place: str

    @classmethod
    def of(cls, data: Json) -> "_Meeting":
        title, place = data["title"].strip().casefold(), data.get("place", "").casefold()
        return cls(data["calendar"], data.get("external_id"), title, data.get("ends_at"), place)

    def is_twin_of(self, other: "_Meeting") -> bool:
        """Of two that start together. Outlook gives its copy of a meeting a UID of its own."""
        is_alike = (self.title, self.ends_at) == (other.title, other.ends_at)
        is_apart = bool(self.place and other.place) and self.place != other.place
        is_same = self.external_id == other.external_id or (is_alike and not is_apart)
        return is_same and self.account != other.account


class _Ringing:
    """Meetings that ring, filed under each start with their UID, and with their title."""

    def __init__(self) -> None:
        self._meetings: dict[tuple[str, str | None], list[_Meeting]] = {}

    def add(self, data: Json) -> None:
        meeting = _Meeting.of(data)
        for name in (meeting.external_id, meeting.title):
            self._meetings.setdefault((data["starts_at"], name), []).append(meeting)

    def has_twin_of(self, data: Json) -> bool:
        meeting = _Meeting.of(data)
        return any(
            meeting.is_twin_of(other)
            for name in (meeting.external_id, meeting.title)
            for other in self._meetings.get((data["starts_at"], name), ())
        )


class _Wanted:
    """An account's occurrences that have no record yet, by `external_id`."""

    def __init__(self, account: str, ring: bool, elsewhere: _Ringing) -> None:
        self.account, self._ring, self._elsewhere = account, ring, elsewhere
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
        return self._marked_if_copy(self._fields[index] | times)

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
        return self._marked_if_copy(record.data | {"source": source.removesuffix(_AGENDA_ONLY)})

    def _marked_if_copy(self, data: Json) -> Json:
        if _rings(data) and self._elsewhere.has_twin_of(data):
            data["source"] += _COPY
        return data


def _is_ours(record: Record) -> bool:
    return bool(record.data.get("source", "").partition(":")[0] == _MODULE)


def _rings(data: Json) -> bool:
    return not data["source"].endswith(_AGENDA_ONLY)


def _look_of(data: Json) -> _Look:
    return _Look(data["title"], data["starts_at"], data.get("ends_at", ""))


def _pages_of(values: Iterable[T], size: int = _PAGE) -> Iterator[list[T]]:
    values = iter(values)
    while page := list(islice(values, size)):
        yield page
