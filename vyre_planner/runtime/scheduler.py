"""A running planner: its working set, its queue, and the one timer that wakes them."""

import asyncio
import logging
from collections.abc import Callable
from typing import TypeVar

import msgspec

from vyre_planner.engine.change import Change
from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.errors import code_of
from vyre_planner.host import Context, Gateway, Timer
from vyre_planner.model.actor import Actor
from vyre_planner.model.settings import Settings
from vyre_planner.runtime.jobs import Jobs
from vyre_planner.runtime.maintenance import Maintenance
from vyre_planner.runtime.write_queue import RETRY_MS, WriteQueue
from vyre_planner.store import state
from vyre_planner.store.repository import Repository
from vyre_planner.when.wall import HOUR, MINUTE

log = logging.getLogger(__name__)

T = TypeVar("T")

LONGEST_WAIT_MS = 6 * HOUR
_STALLED_MS = 5 * MINUTE


class Scheduler:
    def __init__(self, context: Context, gateway: Gateway, defaults: Settings) -> None:
        self.context, self.defaults = context, defaults
        self.now = context.clock.now
        self.working = WorkingSet(defaults)
        self.repository = Repository(gateway, self.working)
        self.queue = WriteQueue(context, self.repository, self.working)
        self._maintenance_lock = asyncio.Lock()
        self._maintenance_waits_to = 0
        self._timer: tuple[int, Timer] | None = None
        self._stopped = False

    @property
    def settings(self) -> Settings:
        return self.working.settings

    async def start(self) -> None:
        """Returns once all that fell due has rung."""
        await self.queue.saver.load_entries()
        changed = self.queue.saver.entries[state.SETTINGS] or {}
        self.working.settings = msgspec.structs.replace(self.defaults, **changed)
        self._maintenance = Maintenance(
            self.repository, self.working, self.queue, self.context.clock
        )
        self._stop_following = await self.queue.follower.start(self._arm)
        self.context.on_stop(self._stop)
        self.context.add_health(self._stalled)
        self.queue.on_turn, self.queue.on_jobs = self._arm, Jobs(self.context, self.queue).run
        await self._keep_up()
        await self.queue.caught_up()

    async def _stop(self) -> None:
        self._stopped = True
        self._stop_following()
        if self._timer:
            self._timer[1].cancel()
        await self.queue.close()

    def _stalled(self) -> str | None:
        if self._timer and self.now() > self._timer[0] + _STALLED_MS:
            return "The planner has stalled: its timer is over five minutes late. Restart it."
        return None

    async def ready(self) -> None:
        """Until the working set has seen every write so far, and all that is due has rung."""
        now = self.now()
        if self._maintenance.next_work(now) <= now or self._maintenance_lock.locked():
            await self._keep_up()
        queue = self.queue
        if queue.follower.inbox or queue.is_ringing or queue.next_work(now) <= now:
            await queue.caught_up()

    async def decide(self, rule: Callable[[Change], T], actor: Actor | None) -> T:
        await self.ready()
        result = await self.queue.decide(rule, actor)
        await self.ready()
        return result

    async def _keep_up(self) -> None:
        async with self._maintenance_lock:
            try:
                await self._maintenance.run()
                self._maintenance_waits_to = 0
            except Exception as error:
                if code_of(error) != "unavailable":
                    log.exception("Stored times could not be brought up to date.")
                self._maintenance_waits_to = self.now() + RETRY_MS
        self._arm()

    def _arm(self) -> None:
        if self._stopped:
            return
        now = self.now()
        upkeep = max(
            self._maintenance.next_work(now), min(self._maintenance_waits_to, now + RETRY_MS)
        )
        at = min(self.queue.next_work(now), upkeep, now + LONGEST_WAIT_MS)
        if self._timer:
            # A wake that comes too soon finds nothing to do, and costs less than a new timer.
            if self._timer[0] <= at:
                return
            self._timer[1].cancel()
        self._timer = (max(at, now), self.context.clock.call_at(at, self._wake))

    async def _wake(self) -> None:
        if self._stopped:
            return
        if self._timer:
            (expected, timer), self._timer = self._timer, None
            timer.cancel()
            if abs(drift_ms := self.now() - expected) > MINUTE:
                log.warning("Clock drift: woke %+d s from when expected.", drift_ms // 1000)
        try:
            await self.ready()
        finally:
            self._arm()
