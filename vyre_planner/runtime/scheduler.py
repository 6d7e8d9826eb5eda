"""A running planner: its memory, its write queue, and the one timer that wakes them."""

import asyncio
import logging
from collections.abc import Callable
from typing import Self, TypeVar

from msgspec.structs import replace

from vyre_planner.engine.change import Change
from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.errors import code_of
from vyre_planner.host import Context, Gateway, Timer, people_of
from vyre_planner.model.actor import Actor
from vyre_planner.model.people import Household
from vyre_planner.model.settings import Settings
from vyre_planner.runtime.head_start import HeadStart
from vyre_planner.runtime.jobs import Jobs
from vyre_planner.runtime.maintenance import Maintenance
from vyre_planner.runtime.unit_of_work import Memory
from vyre_planner.runtime.waiting import WaitingJobs
from vyre_planner.runtime.write_queue import RETRY_MS, WriteQueue
from vyre_planner.store import state
from vyre_planner.store.repository import Repository
from vyre_planner.store.search import SearchIndex
from vyre_planner.when.wall import HOUR, MINUTE, SECOND

log = logging.getLogger(__name__)

T = TypeVar("T")

LONGEST_WAIT_MS = 6 * HOUR
_OVERDUE_MS = MINUTE
_STALLED_MS = 5 * MINUTE


class Scheduler:
    """Between `start` and the host's stop, `_timer` is set for the next work or sooner."""

    def __init__(self, memory: Memory, defaults: Settings) -> None:
        self.context, self.repository, self.working, _ = memory
        self.defaults = defaults
        """The config's settings, which those that the person has changed lie over."""
        self.now = self.context.clock.now
        self.queue = WriteQueue(memory, self._arm, lambda change: self._jobs.run(change))
        self._jobs: Jobs = Jobs(self.context, self.queue)
        self.index = SearchIndex(self.repository)
        self._maintenance = Maintenance(memory, self.queue)
        self.changing_members = asyncio.Lock()
        self.head_start = HeadStart(defaults.head_start_ms)
        self._maintaining = asyncio.Lock()
        self._maintenance_retries_at = 0
        self._timer: tuple[int, Timer] | None = None
        self._stopped = False

    @classmethod
    async def open(cls, context: Context, gateway: Gateway, defaults: Settings) -> Self:
        entries = await state.load_cached(gateway)
        household = Household(people_of(context), lambda: entries[state.SHARES])
        defaults = replace(defaults, household=household)
        working = WorkingSet(defaults.under(entries[state.SETTINGS] or {}))
        return cls(Memory(context, Repository(gateway, working), working, entries), defaults)

    @property
    def settings(self) -> Settings:
        return self.working.settings

    async def start(self) -> None:
        """Returns once all that fell due has rung."""
        await self.head_start.begin(self.repository.gateway, self.working, self.now())
        await self.queue.start()
        self.context.on_stop(self._stop)
        self.context.add_health(self._problem)
        await self._maintain()
        await self.queue.caught_up()
        if not self.context.passive:
            await WaitingJobs(self.context, self.repository, self.decide).start()

    async def _stop(self) -> None:
        self._stopped = True
        if self._timer:
            self._timer[1].cancel()
        await self.queue.close()

    def _problem(self) -> str | None:
        late_ms = self.now() - self.queue.waiting_since()
        if late_ms > _OVERDUE_MS:
            return f"Rings are overdue: one has waited {late_ms // SECOND:,} s. See the log."
        if self._timer and self.now() > self._timer[0] + _STALLED_MS:
            return "The planner has stalled: its timer is over five minutes late. Restart it."
        return None

    async def ready(self) -> None:
        """Until the working set has seen every write so far, and all that is due has rung."""
        now = self.now()
        if self._maintenance.next_work(now) <= now or self._maintaining.locked():
            await self._maintain()
        if self.queue.is_behind(now):
            await self.queue.caught_up()

    async def decide(self, rule: Callable[[Change], T], actor: Actor | None) -> T:
        """Run a rule on current facts. By its return, whatever it made due has rung too."""
        await self.ready()
        result = await self.queue.decide(rule, actor)
        await self.ready()
        return result

    async def _maintain(self) -> None:
        async with self._maintaining:
            try:
                await self._maintenance.run()
                self._maintenance_retries_at = 0
            except Exception as error:
                if code_of(error) != "unavailable":
                    log.exception("Stored times could not be brought up to date.")
                self._maintenance_retries_at = self.now() + RETRY_MS
        self._arm()

    def _arm(self) -> None:
        if self._stopped:
            return
        now = self.now()
        # The clock may have gone back since the retry was set.
        retry = min(self._maintenance_retries_at, now + RETRY_MS)
        maintenance = max(self._maintenance.next_work(now), retry)
        at = min(self.queue.next_work(now), maintenance, now + LONGEST_WAIT_MS)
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
            self._timer[1].cancel()
            self._timer = None
        try:
            await self.ready()
        finally:
            self._arm()
