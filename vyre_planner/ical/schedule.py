"""Syncs each account every 15 minutes, on one timer. With no accounts there is no timer."""

import asyncio
from collections.abc import Sequence

from vyre_planner.host import Context, Event, Timer
from vyre_planner.ical.accounts import Account, Accounts
from vyre_planner.ical.sync import Syncer
from vyre_planner.when.wall import MINUTE

EVERY_MS = 15 * MINUTE
# A fake clock moves on when a wake ends: it should see a quick sync's writes, yet not be held by
# a slow server. The real clock waits for nothing.
_WAIT_FOR_SYNC_S = 3


class Schedule:
    def __init__(self, context: Context, accounts: Accounts, syncer: Syncer) -> None:
        self._context, self._accounts, self._syncer = context, accounts, syncer
        self._timer: Timer | None = None
        self._running: set[str] = set()
        self._stopped = context.passive

    def catch_up(self) -> "list[asyncio.Future[None]]":
        """Start the syncs that are due, and set the timer for the next."""
        now = self._context.clock.now()
        # After the clock goes back, the last try lies in the future.
        return self._start(
            [a for a in self._accounts.all() if not 0 <= now - a.synced.tried_ms < EVERY_MS]
        )

    def notice(self, events: Sequence[Event]) -> None:
        """Floating times follow the planner's zone."""
        if any(event.payload.get("reason") == "settings" for event in events):
            self._start(self._accounts.all())

    def stop(self) -> None:
        self._stopped = True
        self._arm()

    def _start(self, accounts: list[Account]) -> "list[asyncio.Future[None]]":
        due = [a for a in accounts if a.id not in self._running and not self._stopped]
        self._running.update(account.id for account in due)
        self._arm()
        return [asyncio.ensure_future(self._context.spawn(self._sync(one))) for one in due]

    def _arm(self) -> None:
        if self._timer:
            self._timer.cancel()
        tried = [a.synced.tried_ms for a in self._accounts.all() if a.id not in self._running]
        if tried and not self._stopped:
            self._timer = self._context.clock.call_at(min(tried) + EVERY_MS, self._wake)

    async def _wake(self) -> None:
        if started := self.catch_up():
            await asyncio.wait(started, timeout=_WAIT_FOR_SYNC_S)

    async def _sync(self, account: Account) -> None:
        try:
            # Watchers hear of new settings before the planner has applied them, so let it.
            await asyncio.sleep(0)
            await self._syncer.sync(account)
        finally:
            self._running.discard(account.id)
            self._arm()
