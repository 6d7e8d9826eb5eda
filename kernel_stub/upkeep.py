"""When the heartbeat, the backup and pruning run: on a timer, or else once, as the Space closes.

A run from cron is over before any timer wakes. It does the first two after it has let go of the
store, and prunes only briefly, so that no later run is kept from ringing.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from kernel_stub.clock import Clock, Timer
from kernel_stub.pruning import Pruner
from kernel_stub.space import Space

FIRST_MS = 2000
BEAT_MS = 60_000
BACKUP_RETRY_MS = 15 * 60_000
_LAST_PRUNING_S = 20
_DAY_MS = 86_400_000


class Routine:
    """Runs `work` shortly after `start`, and again at each time that `work` returns."""

    def __init__(self, clock: Clock, work: Callable[[], Awaitable[int]]) -> None:
        self._clock, self._work = clock, work
        self._timer: Timer | None = None
        self._running: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._timer = self._clock.call_at(self._clock.now() + FIRST_MS, self._wake)

    async def stop(self) -> None:
        timer, self._timer = self._timer, None
        if timer:
            timer.cancel()
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])

    async def _wake(self) -> None:
        if self._timer is None:
            return
        self._running, next_ms = asyncio.current_task(), self._clock.now() + BEAT_MS
        try:
            next_ms = await self._work()
        finally:
            self._running = None
            if self._timer:
                self._timer = self._clock.call_at(next_ms, self._wake)


class Upkeep:
    """Enter `running` once the Space is open, and call `finish` once its store is closed."""

    def __init__(self, space: Space) -> None:
        settings = space.config.kernel
        self._space, self._watcher, self._backups = space, None, None
        self._has_beaten = self._has_tried_backup = False
        self._left_to_do: list[Callable[[], Awaitable[object]]] = []
        self._pruner = Pruner(space, settings.keep_days) if settings.keep_days else None
        if settings.heartbeat_url:
            from kernel_stub.heartbeat import Watcher

            self._watcher = Watcher(settings.heartbeat_url)
        if settings.backup_dir:
            from kernel_stub.daily_backups import DailyBackups

            self._backups = DailyBackups(space, settings.backup_dir)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        space = self._space
        if space.config.kernel.passive or space.database is None:
            yield
            return
        wanted = ((self._watcher, self._beat), (self._backups, self._back_up))
        routines = [Routine(space.clock, work) for is_set, work in wanted if is_set]
        if self._pruner:
            routines.append(Routine(space.clock, self._pruner.prune_if_due))
        for routine in routines:
            routine.start()
        try:
            yield
        finally:
            for routine in routines:
                await routine.stop()
        # Not reached by a daemon that is stopped, nor by a program that has failed.
        if self._pruner and not self._pruner.has_looked:
            with suppress(TimeoutError):  # The next run goes on with it.
                await asyncio.wait_for(self._pruner.prune_if_due(), _LAST_PRUNING_S)
        if self._watcher and not self._has_beaten and await space.is_healthy():
            self._left_to_do.append(self._watcher.call)
        if self._backups and not self._has_tried_backup:
            self._left_to_do.append(self._backups.make_if_due)

    async def finish(self) -> None:
        await asyncio.gather(*(work() for work in self._left_to_do))

    async def _beat(self) -> int:
        began = self._space.clock.now()
        if self._watcher and await self._space.is_healthy():
            await self._watcher.call()
            self._has_beaten = True
        return min(began, self._space.clock.now()) + BEAT_MS

    async def _back_up(self) -> int:
        began = self._space.clock.now()
        is_done = self._backups and await self._backups.make_if_due()
        self._has_tried_backup, now = True, self._space.clock.now()
        return (min(began, now) // _DAY_MS + 1) * _DAY_MS if is_done else now + BACKUP_RETRY_MS
