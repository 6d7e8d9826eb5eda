"""Deleted records go for good after 30 days, by a clock that has run true for a day."""

from contextlib import suppress

from kernel_stub.clock import Clock, Timer
from kernel_stub.errors import KernelError
from kernel_stub.store.backend import Backend
from kernel_stub.store.batch import purge
from kernel_stub.store.database import Database
from kernel_stub.store.gateway import Gateway
from kernel_stub.store.notes import note, read_notes

_DAY_MS = 86_400_000
_KEPT_MS = 30 * _DAY_MS
_AT_ONCE = 500


def _next_due(backend: Backend, now: int) -> int:
    oldest = backend.first_deletion()
    return (now if oldest is None else min(oldest, now)) + _KEPT_MS


class Purger:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        # What the clock did while the Space was closed is unknown, so opening counts as a jump.
        self._true_since, self._jumps = clock.now(), clock.jumps
        self._timer: Timer | None = clock.call_at(clock.now() + _DAY_MS, self._wake)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    async def catch_up(self) -> None:
        """Under cron no Space is open for a day, so purge what an opening a day ago found due."""
        gateway, now = Gateway(self._database), self._clock.now()
        with suppress(KernelError):
            seen = (await read_notes(gateway)).get("purge_seen")
            due = await self._database.run(lambda backend: _next_due(backend, now))
            if seen is None or not due <= seen <= now:
                await note(gateway, "purge_seen", now if due <= now else None)
            elif now >= seen + _DAY_MS:
                await self._purge(seen)

    def _arm(self, at_ms: int) -> None:
        if self._timer:
            self._timer = self._clock.call_at(at_ms, self._wake)

    async def _wake(self) -> None:
        now = self._clock.now()
        if self._jumps != self._clock.jumps:
            self._true_since, self._jumps = now, self._clock.jumps
        if now < self._true_since + _DAY_MS:
            return self._arm(self._true_since + _DAY_MS)
        try:
            return self._arm(await self._purge(now))
        except KernelError:
            return self._arm(now + _DAY_MS)

    async def _purge(self, due_by: int) -> int:
        """Purge some of what was due by then, and give the time at which more is."""
        now = self._clock.now()

        def work(backend: Backend) -> int:
            if ids := backend.deleted_by(due_by - _KEPT_MS, _AT_ONCE):
                self._database.publish_from_thread(purge(backend, ids, now))
            return _next_due(backend, now)

        return await self._database.run(work)
