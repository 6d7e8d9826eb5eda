"""Fills the working set from the records, and slides its horizons on."""

from collections.abc import Sequence
from functools import partial

from vyre_planner.engine.external_writes import CALENDAR_BACK_MS
from vyre_planner.engine.working_set import NEVER, Horizon
from vyre_planner.host import Json, Record
from vyre_planner.model.item import Item
from vyre_planner.runtime.unit_of_work import Memory
from vyre_planner.runtime.write_queue import WriteQueue
from vyre_planner.store.codec import FIRING, LIVE, of_firing
from vyre_planner.store.repository import IS_TODO, PAGE, Position, position_of
from vyre_planner.store.state import CLOCK, STATE
from vyre_planner.when.wall import MIN_MS

_TIMED: list[tuple[str, Json, str]] = [
    ("reminder", {"state": "open"}, "at"),
    *(("task", {"state": state, **IS_TODO}, "due") for state in LIVE),
]


_ALERT_AT = [
    ("reminder", "progress.alert_at"),
    ("task", "form.planner.progress.alert_at"),
    (STATE, "data.progress.alert_at"),
]


class Loader:
    """Each read runs between two batches, so none can overwrite a newer change."""

    def __init__(self, memory: Memory, queue: WriteQueue) -> None:
        context, self._repository, self._working, self._entries = memory
        self._queue, self._clock = queue, context.clock
        self._rang_to = NEVER
        self._outdated: set[str] = set()
        """Items in memory whose wakes were worked out under earlier settings."""

    async def load(self, afresh: bool) -> None:
        """Unless `afresh`, what is in memory goes on ringing until its turn to be read again."""
        if self._queue.rings:
            clock = self._entries[CLOCK] or {"rang_to": NEVER}
            self._rang_to = min(clock["rang_to"], self._clock.now())
        await self._queue.run_exclusive(partial(self._load_under_way, afresh))
        await self.slide()

    async def _load_under_way(self, afresh: bool) -> None:
        """What is ringing or snoozed, however far off its own time is."""
        find, working = self._repository.gateway.find, self._working
        firings = [of_firing(one) for one in (await find(FIRING, {"state": "ringing"})).records]
        ringing = {firing.item for firing in firings}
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
        if afresh:
            found = {item.id for item in items}
            working.reset(firing for firing in firings if firing.item in found)
        working.horizon.beyond = working.calendar.beyond = working.alerts.beyond = MIN_MS
        self._outdated = set(working.items)
        self._keep(items)

    def _keep(self, items: Sequence[Item]) -> None:
        working, now = self._working, self._clock.now()
        for item in items:
            if self._needs_loading(item.id):
                self._outdated.discard(item.id)
                working.load(item, now)

    def _needs_loading(self, id: str) -> bool:
        return id not in self._working.items or id in self._outdated

    async def slide(self) -> None:
        for horizon, load in (
            (self._working.horizon, self._load_items),
            (self._working.calendar, self._load_calendar),
            (self._working.alerts, self._load_alerted),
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
        """Gives the position to go on from, if there is more."""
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
            new = [record for record in records if self._needs_loading(record.id)]
            self._keep(await self._repository.items_of(new))
            await self._look_beyond(horizon, "event", {}, "starts_at", end)

        await self._queue.run_exclusive(load)

    async def _load_alerted(self, horizon: Horizon, start: int, end: int) -> None:
        """The items that are far off, but whose next alert is not."""
        for type, field in _ALERT_AT:
            async for records in self._repository.pages(type, {field: {"gte": start, "lte": end}}):
                ids = [
                    r.data["name"].removeprefix("event:") if type == STATE else r.id
                    for r in records
                ]
                await self._queue.run_exclusive(partial(self._load_by_id, ids))
            if (await self._repository.gateway.find(type, {field: {"gt": end}}, limit=1)).records:
                horizon.beyond = min(horizon.beyond, end + 1)

    async def _load_by_id(self, ids: list[str]) -> None:
        self._keep(list((await self._repository.get(ids)).values()))

    async def _look_beyond(
        self, horizon: Horizon, type: str, where: Json, order: str, end: int
    ) -> None:
        """Note where the next record is. Until it nears, there is nothing to read."""
        after = (end + 1, 0, "")
        page = await self._repository.gateway.find(type, where, order=order, after=after, limit=1)
        for record in page.records:
            if (at := position_of(record, order)[0]) is not None:
                horizon.beyond = min(horizon.beyond, at)
