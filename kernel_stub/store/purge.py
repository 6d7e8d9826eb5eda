"""Deleted records go for good after 30 days, by a clock that has run true for a day."""

from collections.abc import Sequence

from kernel_stub.clock import Clock, Timer
from kernel_stub.errors import KernelError
from kernel_stub.store.batch import Batcher
from kernel_stub.store.database import Database
from kernel_stub.store.log import Wanted
from kernel_stub.store.rows import Event

_DAY_MS = 86_400_000
_KEPT_MS = 30 * _DAY_MS
_AT_ONCE = 500
_NEVER = 2**62


class Purger:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        # What the clock did while the Space was closed is unknown, so opening counts as a jump.
        self._true_since, self._jumps = clock.now(), clock.jumps
        self._timer: Timer | None = clock.call_at(clock.now() + _DAY_MS, self._wake)
        self._unwatch = database.feed.watch(Wanted(("*",)), self._notice)

    def stop(self) -> None:
        self._unwatch()
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _notice(self, events: Sequence[Event]) -> None:
        idle = self._timer and self._timer.at_ms == _NEVER
        if idle and any(event.type.endswith(".deleted") for event in events):
            self._arm(self._clock.now() + _KEPT_MS)

    def _arm(self, at_ms: int) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = self._clock.call_at(at_ms, self._wake)

    async def _wake(self) -> None:
        now = self._clock.now()
        if self._jumps != self._clock.jumps:
            self._true_since, self._jumps = now, self._clock.jumps
        if now < self._true_since + _DAY_MS:
            return self._arm(self._true_since + _DAY_MS)
        try:
            oldest = await self._database.run(lambda batcher: self._purge(batcher, now))
        except KernelError:
            return self._arm(now + _DAY_MS)
        return self._arm(_NEVER if oldest is None else oldest + _KEPT_MS)

    def _purge(self, batcher: Batcher, now: int) -> int | None:
        """Purge some of what is due, and give the time of the oldest delete that is left."""
        due = "SELECT id FROM records WHERE deleted <= ? LIMIT ?"
        if ids := [id for (id,) in batcher.db.execute(due, (now - _KEPT_MS, _AT_ONCE))]:
            self._database.publish_from_thread(batcher.purge(ids, now))
        left = batcher.db.execute("SELECT min(deleted) FROM records WHERE deleted IS NOT NULL")
        oldest: int | None = left.fetchone()[0]
        return oldest
