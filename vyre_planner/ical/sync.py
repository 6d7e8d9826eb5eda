"""Connecting, syncing and disconnecting. Nothing is written until a whole calendar is read."""

import asyncio
from functools import partial
from typing import Any

from msgspec.structs import replace

from vyre_planner.errors import code_of
from vyre_planner.host import Context, Gateway, floor_of
from vyre_planner.ical.accounts import Account, Accounts, Synced
from vyre_planner.ical.child import in_child
from vyre_planner.ical.event_records import Counts, EventRecords
from vyre_planner.ical.jobs import Expand, Expanded
from vyre_planner.ical.limits import DAYS_AHEAD, DAYS_BACK
from vyre_planner.ical.sources.fetch import Source, Version, fetch
from vyre_planner.when.wall import DAY
from vyre_planner.when.zones import tzdata_version

_PROBLEMS_SHOWN = 20
_EDITS = ("event.updated", "event.deleted", "event.restored")


class Syncer:
    def __init__(self, context: Context, gateway: Gateway, accounts: Accounts) -> None:
        self._context, self._gateway, self._accounts = context, gateway, accounts
        self._names_lock = asyncio.Lock()
        # A read waits until the planner has followed our writes, and announced what they moved.
        caught_up = partial(self._ask_planner, "planner.ringing")
        self._records = EventRecords(gateway, accounts, caught_up)

    async def connect(self, name: str, source: Source, ring: bool) -> Account:
        """A name in use gets the new source, but only once that has been read."""
        synced, expanded = await self._read(source, Synced(), Version())
        assert expanded
        async with self._names_lock:
            new = Account(self._gateway.new_id(), name, source, ring)
            account = self._accounts.get(name) or new
            async with account.lock:
                account.source, account.ring = source, ring
                await self._write(account, synced, expanded)
        return account

    async def disconnect(self, name: str) -> int:
        """Gives the number of events removed."""
        async with self._names_lock:
            account = self._accounts.named(name)
            async with account.lock:
                counts = await self._write(account, Synced(), Expanded([], []))
                await self._accounts.remove(account)
        return counts.removed

    async def sync(self, account: Account) -> Counts:
        """A failure is kept in the account's errors."""
        async with account.lock:
            if self._accounts.get(account.name) is not account:
                return Counts()
            account.synced = replace(account.synced, tried_ms=self._context.clock.now())
            try:
                return await self._sync(account)
            except Exception as error:
                if code_of(error) is None:
                    raise
                account.synced = replace(account.synced, error=str(error))
                return Counts(account.synced.events)

    async def flush(self) -> None:
        """A sync that changes nothing is saved only at close, to keep it out of the event log."""
        for account in self._accounts.all():
            if account.synced != account.saved:
                await self._accounts.save(account)

    async def _sync(self, account: Account) -> Counts:
        last = account.synced
        # If someone else has edited a record, the calendar is read again to put it right.
        known = Version() if await self._may_be_edited_since(last.last_event) else last.version
        synced, expanded = await self._read(account.source, last, known)
        if expanded is None:
            account.synced = synced
            return Counts(synced.events)
        return await self._write(account, synced, expanded)

    async def _may_be_edited_since(self, event: int) -> bool:
        if event < floor_of(self._gateway):
            return True
        return bool((await self._gateway.events(event, _EDITS, limit=1, others_only=True)).events)

    async def _read(
        self, source: Source, last: Synced, known: Version
    ) -> tuple[Synced, Expanded | None]:
        """The state to keep, and the occurrences unless the records already show them."""
        now, cursor = self._context.clock.now(), self._gateway.last_event
        settings = await self._ask_planner("planner.settings")
        zone = settings["timezone"] if settings else last.zone
        # The window moves by whole days, so that most syncs have nothing to do.
        today = now - now % DAY
        window = today - DAYS_BACK * DAY, today + (DAYS_AHEAD + 1) * DAY
        basis = f"{today} {zone} {tzdata_version()}"
        known = known if basis == last.basis else Version()
        fetched = await fetch(source, known, *window)
        synced = replace(last, tried_ms=now, done_ms=now, error=None, zone=zone, basis=basis)
        synced = replace(synced, version=fetched.version, last_event=cursor)
        if fetched.version.digest == known.digest:
            return synced, None
        is_caldav = source.home is not None
        job = Expand(fetched.bodies, is_caldav, zone, *window, source.own_addresses, source.alarms)
        return synced, await in_child(job, Expanded)

    async def _write(self, account: Account, synced: Synced, expanded: Expanded) -> Counts:
        # Saved first, so that a sync which is cut short is done again in full.
        account.synced = replace(account.synced, basis="")
        await self._accounts.save(account)
        counts = await self._records.match(account.name, account.ring, expanded)
        account.synced = replace(synced, events=counts.events, problems=_problems_of(expanded))
        await self._accounts.save(account)
        return counts

    async def _ask_planner(self, tool: str) -> Any:
        """None if it cannot answer: at start, it may not be there yet."""
        try:
            return await self._context.call(tool, {})
        except Exception as error:
            if code_of(error) is None:
                raise
            return None


def _problems_of(expanded: Expanded) -> tuple[str, ...]:
    problems = [one.reason for one in expanded.skipped[:_PROBLEMS_SHOWN]]
    if more := len(expanded.skipped) - len(problems):
        problems.append(f"{more:,} more events are left out.")
    if expanded.encoding_problem:
        problems.append(expanded.encoding_problem)
    return tuple(problems)
