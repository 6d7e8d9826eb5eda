"""Fills the working set from the records, and slides its two horizons on."""

from collections.abc import Sequence
from functools import partial

from vyre_planner.engine.external_writes import CALENDAR_BACK_MS
from vyre_planner.engine.working_set import NEVER, Horizon, WorkingSet
from vyre_planner.host import Clock, Json, Record
from vyre_planner.model.item import Item
from vyre_planner.runtime.write_queue import WriteQueue
from vyre_planner.store.codec import FIRING, LIVE, of_firing
from vyre_planner.store.repository import IS_TODO, PAGE, Position, Repository, position_of
from vyre_planner.store.state import CLOCK, STATE

_TIMED: list[tuple[str, Json, str]] = [
    ("reminder", {"state": "open"}, "at"),
    *(("task", {"state": state, **IS_TODO}, "due") for state in LIVE),
]


class Loader:
    """Each read runs between two batches, so none can overwrite a newer change."""

    def __init__(
        self, repository: Repository, working: WorkingSet, queue: WriteQueue, clock: Clock
    ) -> None:
        self._repository, self._working, self._queue, self._clock = (
            repository,
            working,
            queue,
            clock,
        )
        self._rang_to = NEVER

    async def load(self) -> None:
        if not self._queue.idle:
            mark = self._queue.saver.entries[CLOCK] or {"rang_to": NEVER}
            self._rang_to = min(mark["rang_to"], self._clock.now())
        await self._queue.run_exclusive(self._load_under_way)
        await self.slide()

    async def _load_under_way(self) -> None:
        """What is ringing or snoozed, however far off its own time is."""
        find, working = self._repository.gateway.find, self._working
        firings = map(of_firing, (await find(FIRING, {"state": "ringing"})).records)
        ringing = {firing.item: firing for firing in firings}
        snoozed = [
            *(await find("reminder", {"snooze_until": {"set": True}})).records,
            *(await find("task", {"form.planner.snooze_until": {"set": True}})).records,
        ]
        sides = (await find(STATE, {"snoozed": {"set": True}})).records
        ids = [*ringing, *(side.data["snoozed"] for side in sides)]
        items = [
            *(await self._repository.get(ids)).values(),
            *await self._repository.items_of(snoozed),
        ]
        working.forget()
        working.firings = {item.id: ringing[item.id] for item in items if item.id in ringing}
        self._keep(items)

    def _keep(self, items: Sequence[Item]) -> None:
        working, now = self._working, self._clock.now()
        for item in items:
            if item.id not in working.items:
                working.put(item, now)

    async def slide(self) -> None:
        for horizon, load in (
            (self._working.horizon, self._load_items),
            (self._working.calendar, self._load_calendar),
        ):
            if horizon.slides_at <= self._clock.now():
                start, horizon.beyond = horizon.beyond, NEVER
                try:
                    await load(horizon, start, self._clock.now() + horizon.reach_ms)
                except BaseException:
                    horizon.beyond = start
                    raise

    async def _load_items(self, horizon: Horizon, start: int, end: int) -> None:
        for type, where, order in _TIMED:
            after: Position | None = (start, 0, "")
            while after:
                after = await self._queue.run_exclusive(
                    partial(self._page, type, where, order, after, end)
                )

    async def _page(
        self, type: str, where: Json, order: str, after: Position, end: int
    ) -> Position | None:
        """Gives the place to go on from, if there is more."""
        within = {**where, order: {"lte": end}}
        page = await self._repository.gateway.find(
            type, within, order=order, after=after, limit=PAGE
        )
        self._keep(await self._repository.items_of(page.records))
        if len(page.records) == PAGE:
            return position_of(page.records[-1], order)
        await self._look_beyond(self._working.horizon, type, where, order, end)
        return None

    async def _load_calendar(self, horizon: Horizon, start: int, end: int) -> None:
        async def load() -> None:
            # An event that came and went while we were down is still to be recorded as missed.
            back = min(self._clock.now() - CALENDAR_BACK_MS, max(start, self._rang_to))
            records: Sequence[Record] = (await self._repository.gateway.calendar(back, end)).records
            new = [record for record in records if record.id not in self._working.items]
            self._keep(await self._repository.items_of(new))
            await self._look_beyond(horizon, "event", {}, "starts_at", end)

        await self._queue.run_exclusive(load)

    async def _look_beyond(
        self, horizon: Horizon, type: str, where: Json, order: str, end: int
    ) -> None:
        """Note where the next record is. Until it nears, there is nothing to read."""
        after = (end + 1, 0, "")
        page = await self._repository.gateway.find(type, where, order=order, after=after, limit=1)
        for record in page.records:
            horizon.beyond = min(horizon.beyond, position_of(record, order)[0] or NEVER)
