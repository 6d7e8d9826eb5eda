"""Brings stored times up to date after a change of zone, of tzdata, or of the clock's direction.

Each sweep can be run twice, and its checkpoint is saved last, so a crash only makes it start again.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from functools import partial

from vyre_planner.engine import floating
from vyre_planner.engine.change import Change
from vyre_planner.engine.clock_changes import rewind
from vyre_planner.engine.firings import PRUNED
from vyre_planner.host import Json
from vyre_planner.model.settings import Settings
from vyre_planner.runtime.loader import Loader
from vyre_planner.runtime.unit_of_work import Memory
from vyre_planner.runtime.write_queue import WriteQueue
from vyre_planner.store import state
from vyre_planner.store.codec import FIRING, LIVE
from vyre_planner.store.repository import IS_TODO, PAGE, Stream
from vyre_planner.when.wall import MIN_MS, MINUTE
from vyre_planner.when.zones import tzdata_version

OPEN = [
    Stream("reminder", {"state": "open"}, "at"),
    *(Stream("task", {"state": state, **IS_TODO}, "due") for state in LIVE),
    Stream("event", {"calendar": None}, "starts_at"),
]
_FLOATING = {"reminder": {"floating": True}, "task": {"form.planner.floating": True}, "event": {}}


def _replan(change: Change, id: str, new_tzdata: bool) -> None:
    item = change.find(id)  # Finding a floating item carries it to the present zone.
    if item and new_tzdata and (item.at or 0) > change.now:
        floating.follow_wall(item)
    if item:
        change.all_ringing(item)


def _set_entry(change: Change, name: str, data: Json) -> None:
    if change.facts.entry(name) != data:
        change.entries[name] = data


class Maintenance:
    """The working set is loaded for `_loaded_for`, and `_latest` is the latest time yet seen."""

    def __init__(self, memory: Memory, queue: WriteQueue) -> None:
        context, self._repository, self._working, self._entries = memory
        self._queue, self._clock = queue, context.clock
        self._loader = Loader(memory, queue)
        self._loaded_for: Settings | None = None
        self._latest: int = (self._entries[state.CLOCK] or {"at": MIN_MS})["at"]

    def next_work(self, now: int) -> int:
        if now > self._latest:
            self._latest = now
        if now < self._latest - MINUTE or self._loaded_for is not self._working.settings:
            return now
        return self._working.slides_at

    async def run(self) -> None:
        settings, went_back = self._working.settings, self._clock.now() < self._latest - MINUTE
        if self._loaded_for is not settings or went_back:
            afresh, self._loaded_for = went_back or self._loaded_for is None, None
            await self._loader.load(afresh)
            if went_back:
                await self._rewind()
            await self._replan(settings)
            self._loaded_for = settings
        await self._loader.slide()

    async def _rewind(self) -> None:
        now = self._clock.now()
        pruned = await self._queue.decide(lambda change: change.facts.entry(PRUNED))
        rule = partial(rewind, pruned_before=pruned["before"] if pruned else None)
        async for ids in self._rung_after(now):
            await self._each(rule, ids)
        async for records in self._repository.pages("reminder", {"repeat": {"set": True}}):
            await self._each(rule, [record.id for record in records])
        await self._each(rule, [*self._working.firings, *self._held_or_passed(now)])
        rang_to = min(now, (self._entries[state.CLOCK] or {}).get("rang_to", now))
        clock = {"at": now, "rang_to": rang_to}
        await self._queue.decide(partial(_set_entry, name=state.CLOCK, data=clock))
        self._latest = now

    def _held_or_passed(self, now: int) -> list[str]:
        return [
            id
            for id, item in self._working.items.items()
            if item.progress.passed or (item.progress.held and item.progress.held[0] * 1000 > now)
        ]

    async def _rung_after(self, now: int) -> AsyncIterator[set[str]]:
        """The items of the firings made in what is now the future. Those are the newest."""
        after, find = None, self._repository.gateway.find
        while page := (await find(FIRING, descending=True, after=after, limit=PAGE)).records:
            late = {record.data["item"] for record in page if record.updated > now}
            if not late:
                return
            yield late
            after = page[-1].id

    async def _replan(self, settings: Settings) -> None:
        wanted = {"tz": settings.timezone, "tzdata": tzdata_version()}
        planned = self._entries[state.PLANNED] or wanted
        rule = partial(_replan, new_tzdata=planned["tzdata"] != wanted["tzdata"])
        if planned != wanted:
            for stream in OPEN:
                only = _FLOATING[stream.type] if planned["tzdata"] == wanted["tzdata"] else {}
                async for records in stream.narrowed(only).pages(self._repository.gateway):
                    await self._each(rule, [record.id for record in records])
        await self._each(rule, list(self._working.firings))
        await self._queue.decide(partial(_set_entry, name=state.PLANNED, data=wanted))

    async def _each(self, rule: Callable[..., None], ids: Iterable[str]) -> None:
        decided = [self._queue.decide(partial(rule, id=id)) for id in dict.fromkeys(ids)]
        for outcome in await asyncio.gather(*decided, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
