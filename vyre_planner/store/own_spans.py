"""The reads behind one person's agenda. They go by the search index, so that their cost and their
limits depend on that person's items alone."""

from collections.abc import Awaitable, Callable, Iterable
from itertools import islice

from vyre_planner.engine.filters import Filter, Summary
from vyre_planner.engine.working_set import NEVER
from vyre_planner.model import audience
from vyre_planner.model.item import Item, Kind, State
from vyre_planner.model.people import Keys
from vyre_planner.store.repository import PAGE, Repository
from vyre_planner.when.wall import DAY

# A date is stored as its midnight in UTC, up to a day from where a zone has it.
_SLACK_MS = 2 * DAY


class OwnSpans:
    """As `queries.Spans`, for the holder of some keys."""

    def __init__(
        self,
        repository: Repository,
        search: Callable[[Filter], Awaitable[Iterable[Summary]]],
        keys: Keys,
        give_way: Callable[[], Awaitable[None]],
    ) -> None:
        self._repository, self._search, self._keys = repository, search, keys
        self._give_way = give_way

    async def _summaries(self, test: Callable[[Summary], bool]) -> list[Summary]:
        found = await self._search(Filter("all", seen_by=self._keys, whole=True))
        shown = (one for one in found if one.state is State.OPEN or one.kind is Kind.EVENT)
        return [one for one in shown if one.kind is not Kind.NOTE and test(one)]

    async def _items(self, summaries: Iterable[Summary]) -> list[Item]:
        ids = [one.id for one in summaries]
        items: list[Item] = []
        for start in range(0, len(ids), PAGE):
            found = await self._repository.get(ids[start : start + PAGE])
            items += (item for item in found.values() if audience.sees(self._keys, item))
            await self._give_way()
        return items

    async def events(self, from_ms: int, to_ms: int) -> list[Item]:
        found = await self._summaries(lambda one: _touches(one, from_ms, to_ms))
        return await self._items(one for one in found if one.kind is Kind.EVENT)

    async def agenda(self, from_ms: int, to_ms: int, now: int) -> tuple[list[Item], int]:
        def is_wanted(one: Summary) -> bool:
            is_due = one.kind is not Kind.EVENT and one.time <= now + _SLACK_MS
            return is_due or _touches(one, from_ms, to_ms)

        last_event = self._repository.gateway.last_event
        return await self._items(await self._summaries(is_wanted)), last_event

    async def first(self, from_ms: int, count: int) -> list[Item]:
        found = await self._summaries(
            lambda one: one.kind is not Kind.TODO and _touches(one, from_ms, NEVER - 2 * _SLACK_MS)
        )
        near = [one for one in found if _touches(one, from_ms, from_ms)]
        later = (one for one in found if not _touches(one, from_ms, from_ms))
        return await self._items([*near, *islice(later, count + 100)])


def _touches(one: Summary, from_ms: int, to_ms: int) -> bool:
    end = one.time if one.end is None else one.end
    return one.has_rounds or (one.time <= to_ms + _SLACK_MS and end >= from_ms - _SLACK_MS)
