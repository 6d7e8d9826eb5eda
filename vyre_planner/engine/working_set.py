"""What is live: the items that can ring soon, their ringing firings, and one heap of wakes."""

import logging
from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from itertools import count

from vyre_planner.engine.external_writes import CALENDAR_AHEAD_MS
from vyre_planner.engine.occurrences import wake_at
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import DAY, MAX_MS, MIN_MS

log = logging.getLogger(__name__)

NEVER = MAX_MS * 2


class Horizon:
    """Every item placed before `beyond` is held. The rest wait in the records."""

    def __init__(self, reach_ms: int) -> None:
        self.reach_ms = reach_ms
        self.beyond = MIN_MS

    @property
    def slides_at(self) -> int:
        return self.beyond - self.reach_ms + DAY


class WorkingSet:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.items: dict[str, Item] = {}
        self.firings: dict[str, Firing] = {}
        """The ringing ones, by item. A newer one always ends an older."""
        # `planner.upcoming` looks 3 days on, a date starts up to a day early, and a day is slack.
        self.horizon = Horizon(5 * DAY)
        self.calendar = Horizon(CALENDAR_AHEAD_MS)
        self._wakes: dict[str, int] = {}
        self._heap: list[tuple[int, int, str]] = []
        self._order = count()

    def put_firing(self, firing: Firing) -> None:
        if firing.state == "ringing":
            self.firings[firing.item] = firing
        elif (own := self.firings.get(firing.item)) and own.id == firing.id:
            del self.firings[firing.item]

    def put(self, item: Item, now: int) -> None:
        """Take an item as it is saved, and keep it if it is live."""
        firing = self.firings.get(item.id)
        try:
            wake = wake_at(item, firing, self.settings, now)
        except (ValueError, OverflowError):
            log.exception("The times of %s cannot be worked out, so it will not ring.", item.id)
            wake = None
        if wake is None or (firing is None and self._is_far(item, now)):
            self.items.pop(item.id, None)
            self._wakes.pop(item.id, None)
        else:
            self.items[item.id] = item
            self.wake(item.id, wake)

    def _is_far(self, item: Item, now: int) -> bool:
        horizon, place = self.calendar if item.kind == "event" else self.horizon, item.sort_time
        if place is None or place <= now + horizon.reach_ms or item.snooze_until is not None:
            return False
        if item.kind == "event" and item.repeat:
            return False
        horizon.beyond = min(horizon.beyond, place)
        return True

    def wake(self, id: str, at: int) -> None:
        if self._wakes.get(id) != at:
            self._wakes[id] = at
            heappush(self._heap, (at, next(self._order), id))
            # Stale entries are dropped as they surface, and in bulk when they are the most.
            if len(self._heap) > 2 * len(self._wakes) + 1000:
                scheduler = {entry[2]: entry for entry in self._heap if self._is_live(entry)}
                self._heap = list(scheduler.values())
                heapify(self._heap)

    def _is_live(self, entry: tuple[int, int, str]) -> bool:
        return self._wakes.get(entry[2]) == entry[0]

    def next_wake(self) -> int:
        heap = self._heap
        while heap and self._wakes.get(heap[0][2]) != heap[0][0]:
            heappop(heap)
        return heap[0][0] if heap else NEVER

    def take_due(self, now: int, most: int) -> list[str]:
        """The caller owes each of these a `put` or a `wake`."""
        due: list[str] = []
        while len(due) < most and self.next_wake() <= now:
            due.append(heappop(self._heap)[2])
            del self._wakes[due[-1]]
        return due

    def wakes_by(self, id: str, ms: int) -> bool:
        return self._wakes.get(id, NEVER) <= ms

    def waking_by(self, ms: int) -> Iterator[Item]:
        wakes = self._wakes
        return (item for id, item in self.items.items() if wakes.get(id, ms) <= ms)

    def forget(self) -> None:
        """Drop it all, to be loaded again."""
        self.items, self.firings = {}, {}
        self._wakes, self._heap = {}, []
        self.horizon.beyond = self.calendar.beyond = MIN_MS
