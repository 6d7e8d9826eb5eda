"""What is in memory: the items that can ring soon, their ringing firings, and one heap of wakes."""

from collections.abc import Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import chain, count

from vyre_planner.engine import wakes
from vyre_planner.engine.external_writes import CALENDAR_AHEAD_MS
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import DAY, MAX_MS, MIN_MS

NEVER = MAX_MS * 2


class Horizon:
    """Every item whose time is before `beyond` is in memory. The rest wait in the records."""

    def __init__(self, reach_ms: int) -> None:
        self.reach_ms = reach_ms
        self.beyond = MIN_MS

    @property
    def beyond(self) -> int:
        return self._beyond

    @beyond.setter
    def beyond(self, ms: int) -> None:
        self._beyond = ms
        self.slides_at = ms - self.reach_ms + DAY
        """When the first item that waits must be loaded."""


class WorkingSet:
    """It holds only what is saved.

    Each item in `items` has its `_dues`, and one live wake in the heap unless `take_due` has
    handed it out. Each firing in `firings` is ringing, and its item is in `items`.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.items: dict[str, Item] = {}
        self.firings: dict[str, tuple[Firing, ...]] = {}
        """By item: at most one own ring and one early one."""
        # `planner.upcoming` looks 3 days on, a date starts up to a day early, and a day is slack.
        self.horizon = Horizon(5 * DAY)
        self.calendar = Horizon(CALENDAR_AHEAD_MS)
        self.alerts = Horizon(5 * DAY)
        """For items that are beyond the other two, but have an alert that is not."""
        self._dues: dict[str, wakes.Dues] = {}
        self._wakes: dict[str, int] = {}
        self._heap: list[tuple[int, int, str]] = []
        self._order = count()
        self._delayed = (MIN_MS, MIN_MS)

    def reset(self, ringing: Iterable[Firing]) -> None:
        """Drop it all, to be loaded again."""
        self.items, self.firings, self._dues = {}, {}, {}
        self._wakes, self._heap = {}, []
        self.horizon.beyond = self.calendar.beyond = self.alerts.beyond = MIN_MS
        for firing in ringing:
            self.put_firing(firing)

    @property
    def slides_at(self) -> int:
        """When a horizon next has something to load."""
        return min(self.horizon.slides_at, self.calendar.slides_at, self.alerts.slides_at)

    def snoozed(self) -> list[Item]:
        """All of them, since a snoozed item is never far."""
        return [item for item in self.items.values() if item.snooze_until is not None]

    def ringing(self) -> Iterator[Firing]:
        return chain.from_iterable(self.firings.values())

    def put_firing(self, firing: Firing) -> None:
        others = self.firings.pop(firing.item, ())
        others = others and tuple(one for one in others if one.id != firing.id)
        if ringing := (*others, firing) if firing.is_ringing else others:
            self.firings[firing.item] = ringing

    def load(self, item: Item, now: int) -> None:
        """Take an item that was read from the records."""
        try:
            dues = wakes.dues_of(item, self.settings, now)
            wake = wakes.wake_at(item, dues, self.firings.get(item.id, ()), self.settings, now)
        except (ValueError, OverflowError):
            # The wake fails in the same way, and so sets the item aside.
            dues, wake = wakes.Dues(None, None), now
        self.put(item, dues, wake, now)

    def put(self, item: Item, dues: wakes.Dues, wake: int | None, now: int) -> None:
        """Keep a saved item if it needs the engine soon, and else drop it."""
        if wake is None or (item.id not in self.firings and self._is_far(item, now)):
            if self.items.pop(item.id, None):
                del self._dues[item.id]
            self._wakes.pop(item.id, None)
        else:
            self.items[item.id], self._dues[item.id] = item, dues
            self.wake(item.id, wake)

    def _is_far(self, item: Item, now: int) -> bool:
        """Whether a horizon will bring it back in time. If so, that horizon is told of it."""
        is_event, at = item.kind is Kind.EVENT, item.sort_time
        horizon = self.calendar if is_event else self.horizon
        if at is None or at <= now + horizon.reach_ms:
            return False
        if item.snooze_until is not None or (is_event and item.repeat):
            return False
        if (alert_at := item.progress.alert_at) is not None:
            if alert_at <= now + self.alerts.reach_ms:
                return False
            self.alerts.beyond = min(self.alerts.beyond, alert_at)
        if at < horizon.beyond:
            horizon.beyond = at
        return True

    def delay(self, due_by: int, until: int) -> None:
        """No wake that is due by the first time comes before the second."""
        self._delayed = (due_by, until)

    def wake(self, id: str, at: int) -> None:
        due_by, until = self._delayed
        if at <= due_by:
            at = until
        if self._wakes.get(id) != at:
            self._wakes[id] = at
            heappush(self._heap, (at, next(self._order), id))
            # Stale entries are dropped as they surface, and in bulk when they are the most.
            if len(self._heap) > 2 * len(self._wakes) + 1000:
                live = {entry[2]: entry for entry in self._heap if self._is_live(entry)}
                self._heap = list(live.values())
                heapify(self._heap)

    def _is_live(self, entry: tuple[int, int, str]) -> bool:
        return self._wakes.get(entry[2]) == entry[0]

    def next_wake(self) -> int:
        heap = self._heap
        while heap and not self._is_live(heap[0]):
            heappop(heap)
        return heap[0][0] if heap else NEVER

    def take_due(self, now: int, most: int) -> list[str]:
        """The caller owes each of these a `put` or a `wake`."""
        due: list[str] = []
        while len(due) < most and self.next_wake() <= now:
            due.append(heappop(self._heap)[2])
            del self._wakes[due[-1]]
        return due

    def waking_by(self, ms: int) -> list[tuple[Item, wakes.Dues]]:
        wake_of, dues = self._wakes.get, self._dues
        return [(item, dues[id]) for id, item in self.items.items() if wake_of(id, ms) <= ms]
