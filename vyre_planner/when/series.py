"""The instants of a rule, found from any moment at a cost that does not grow with its age."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from vyre_planner.when.days import Days
from vyre_planner.when.rrule import RRule
from vyre_planner.when.rrule_days import matching_of
from vyre_planner.when.rrule_times import Times, periods_of, since_midnight
from vyre_planner.when.wall import DAY, HOUR, MAX_MS, MIN_MS, instant_of, ms_of

FIRST_DAY = date(1000, 1, 1)
LAST_DAY = date(9998, 12, 30)
# An rrule that is silent for this long has ended.
HORIZON_YEARS = 200
# An rrule's count is walked once, to find its last round, and no further than this.
COUNTED_YEARS = 400

_HORIZON_DAYS = HORIZON_YEARS * 366
_EPOCH_DAY = date(1970, 1, 1).toordinal()
# No zone has ever been this far from UTC.
_WIDEST_OFFSET = 16 * HOUR
_MIDNIGHT = time(0)


class Rounds(ABC):
    __slots__ = ()

    @abstractmethod
    def after(self, ms: int) -> int | None:
        """The first round strictly after `ms`."""

    @abstractmethod
    def latest(self, ms: int) -> int | None:
        """The last round at or before `ms`."""

    def following(self, ms: int) -> Iterator[int]:
        """Every round strictly after `ms`, in order."""
        found = self.after(ms)
        while found is not None:
            yield found
            found = self.after(found)


class ElapsedRounds(Rounds):
    """A fixed step from an instant, whatever the clocks on the wall do."""

    __slots__ = ("_end_ms", "_start_ms", "_step_ms")

    def __init__(self, start_ms: int, step_ms: int, end_ms: int, count: int | None) -> None:
        self._start_ms = start_ms
        self._step_ms = step_ms
        self._end_ms = min(end_ms, start_ms + (count - 1) * step_ms) if count else end_ms

    def after(self, ms: int) -> int | None:
        found = max(self._start_ms, self._floor(ms) + self._step_ms)
        return found if found <= self._end_ms else None

    def latest(self, ms: int) -> int | None:
        found = self._floor(min(ms, self._end_ms))
        return found if found >= self._start_ms else None

    def _floor(self, ms: int) -> int:
        return ms - (ms - self._start_ms) % self._step_ms


class DayRounds(Rounds):
    """One wall time on each of a plain rule's days."""

    __slots__ = ("_days", "_first", "_stop", "_wall", "_wall_ms", "_zone")

    def __init__(
        self, days: Days, start: datetime, zone: ZoneInfo, until: date, count: int | None
    ) -> None:
        self._days = days
        self._wall = start.time()
        self._wall_ms = since_midnight(start)
        self._zone = zone
        self._first = days.index_from(start.toordinal())
        stop = days.index_from(until.toordinal() + 1)
        self._stop = min(stop, self._first + count) if count else stop

    def after(self, ms: int) -> int | None:
        near = self._days.index_from(_day_of(ms - self._wall_ms - _WIDEST_OFFSET) + 1)
        for index in range(max(near, self._first), self._stop):
            if (found := self._round(index)) > ms:
                return found
        return None

    def latest(self, ms: int) -> int | None:
        near = self._days.index_from(_day_of(ms - self._wall_ms + _WIDEST_OFFSET) + 1)
        for index in reversed(range(self._first, min(near, self._stop))):
            if (found := self._round(index)) <= ms:
                return found
        return None

    def _round(self, index: int) -> int:
        return instant_of(date.fromordinal(self._days.day_at(index)), self._wall, self._zone)


class RRuleRounds(Rounds):
    """An RRULE's wall times. Two that a DST gap puts on one instant are one round."""

    def __init__(self, rule: RRule, start: datetime, zone: ZoneInfo, until: date) -> None:
        self._matching = matching_of(rule, start.date())
        self._periods = periods_of(rule, start, self._matching)
        self._zone = zone
        self._first = start.toordinal()
        self._start_time = since_midnight(start)
        self._last = until.toordinal()
        self._end_ms = MAX_MS
        self._uneven: tuple[int, Times] = 0, ()
        if isinstance(rule.until, datetime):
            self._end_at(ms_of(rule.until, zone))
        elif rule.until:
            self._last = min(self._last, rule.until.toordinal())
        if rule.count:
            self._last = min(self._last, self._first + COUNTED_YEARS * 366)
            self._end_at(max(islice(self.following(MIN_MS - DAY), rule.count), default=MIN_MS))

    def after(self, ms: int) -> int | None:
        return next(self.following(ms), None)

    def following(self, ms: int) -> Iterator[int]:
        for day in self._days_from(_day_of(ms - _WIDEST_OFFSET)):
            base, times = self._placed(day)
            for place in range(bisect_right(times, ms - base), len(times)):
                ms = base + times[place]
                if ms > self._end_ms:
                    return
                yield ms

    def latest(self, ms: int) -> int | None:
        ms = min(ms, self._end_ms)
        for day in self._days_down_from(_day_of(ms + _WIDEST_OFFSET)):
            base, times = self._placed(day)
            if place := bisect_right(times, ms - base):
                return max([base + times[place - 1], *self._spilled(day - 1, ms)])
        return None

    def wall_after(self, ms: int) -> datetime | None:
        """The next round as the rule has it, before a DST gap moves it."""
        found = self.after(ms)
        if found is None:
            return None
        days = self._days_from(_day_of(found - _WIDEST_OFFSET))
        walls = (_moment(day, time) for day in days for time in self._times_on(day))
        return next(wall for wall in walls if ms_of(wall, self._zone) == found)

    def _end_at(self, ms: int) -> None:
        self._end_ms = min(self._end_ms, ms)
        self._last = min(self._last, _day_of(ms + _WIDEST_OFFSET))

    def _days_from(self, low: int) -> Iterator[int]:
        low = max(low, self._first)
        high = min(self._last, low + _HORIZON_DAYS)
        while (day := self._matching.first(low, high)) is not None:
            low = self._periods.onward(day)
            if low == day:
                if self._times_on(day):
                    yield day
                    high = min(self._last, day + _HORIZON_DAYS)
                low += 1

    def _days_down_from(self, high: int) -> Iterator[int]:
        high = min(high, self._last)
        low = max(self._first, high - _HORIZON_DAYS)
        while (day := self._matching.last(low, high)) is not None:
            high = self._periods.backward(day)
            if high == day:
                if self._times_on(day):
                    yield day
                high -= 1

    def _times_on(self, day: int) -> Times:
        times = self._periods.times_on(day)
        return times[bisect_left(times, self._start_time) :] if day == self._first else times

    def _has(self, day: int) -> bool:
        return (
            self._first <= day <= self._last
            and self._periods.onward(day) == day
            and self._matching.first(day, day) is not None
        )

    def _placed(self, day: int) -> tuple[int, Times]:
        """A day's rounds as an instant, and the ms from it to each."""
        base = self._midnight(day)
        if self._midnight(day + 1) - base == DAY:
            return base, self._times_on(day)
        uneven = self._uneven
        if uneven[0] != day:
            uneven = self._uneven = day, self._one_by_one(day)
        return 0, uneven[1]

    def _one_by_one(self, day: int) -> Times:
        """The rounds of a day on which the clocks change."""
        rounds = set(self._instants(day))
        # A gap just before midnight moves this day's last rounds in among the next day's first.
        if rounds and self._has(day + 1):
            last = max(rounds)
            rounds.update(ms for ms in self._instants(day + 1) if ms < last)
        return tuple(sorted(rounds))

    def _spilled(self, day: int, ms: int) -> Times:
        """The last round up to `ms` of a day with a gap, which may be after its midnight."""
        if self._midnight(day + 1) - self._midnight(day) >= DAY or not self._has(day):
            return ()
        _, rounds = self._placed(day)
        return rounds[: bisect_right(rounds, ms)][-1:]

    def _instants(self, day: int) -> list[int]:
        return [ms_of(_moment(day, time), self._zone) for time in self._times_on(day)]

    def _midnight(self, day: int) -> int:
        return instant_of(date.fromordinal(day), _MIDNIGHT, self._zone)


def _day_of(ms: int) -> int:
    return min(max(ms, MIN_MS - 2 * DAY), MAX_MS) // DAY + _EPOCH_DAY


def _moment(day: int, time_ms: int) -> datetime:
    return datetime.fromordinal(day) + timedelta(milliseconds=time_ms)
