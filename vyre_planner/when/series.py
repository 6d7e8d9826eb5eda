"""The instants of a rule, searched from any moment without walking there from the rule's start.

There is one class for each kind of rule: a step of elapsed time, a plain rule of days, an RRULE.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from vyre_planner.when.days import Days
from vyre_planner.when.rrule import RRule
from vyre_planner.when.rrule_days import offsets_in, year_of
from vyre_planner.when.rrule_times import Times, since_midnight, wall_times
from vyre_planner.when.wall import (
    DAY,
    EPOCH_DAY,
    HOUR,
    MAX_MS,
    MIN_MS,
    instant_of,
    midnight_of,
    ms_of,
)

FIRST_DAY = date(1000, 1, 1)
LAST_DAY = date(9998, 12, 30)
# An rrule that is silent for this long has ended.
HORIZON_YEARS = 200
# An rrule with a count ends after this long, which bounds the work of counting.
COUNTED_YEARS = 400

_HORIZON_DAYS = HORIZON_YEARS * 366
# No zone has ever been this far from UTC.
_WIDEST_OFFSET = 16 * HOUR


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
    """An RRULE's wall times as instants. Two that a DST gap puts on one instant are one round.

    Rounds lie from `_first_day` to `_last_day`, and no later than `_end_ms`. A COUNT is counted
    only as far as has been asked, and brings those two ends forward when it runs out.
    """

    def __init__(self, rule: RRule, start: datetime, zone: ZoneInfo, until: date) -> None:
        self._walls = wall_times(rule, start)
        self._zone = zone
        self._first_day = start.toordinal()
        self._start_time = since_midnight(start)
        self._last_day = until.toordinal()
        self._end_ms = MAX_MS
        self._cached_year = 0, 0
        self._cached_change_day: tuple[int, Times] = 0, ()
        # The first day not yet counted, the rounds left from it, and the last round before it.
        self._counting = (self._first_day, rule.count, MIN_MS - DAY) if rule.count else None
        if isinstance(rule.until, datetime):
            self._end_at(ms_of(rule.until, zone))
        elif rule.until:
            self._last_day = min(self._last_day, rule.until.toordinal())
        if rule.count:
            self._last_day = min(self._last_day, self._first_day + COUNTED_YEARS * 366)

    def after(self, ms: int) -> int | None:
        return next(self.following(ms), None)

    def following(self, ms: int) -> Iterator[int]:
        for day in self._days_from(_day_of(ms - _WIDEST_OFFSET)):
            self._count_through(day + 1)
            base, times = self._rounds_on(day)
            for index in range(bisect_right(times, ms - base), len(times)):
                ms = base + times[index]
                if ms > self._end_ms:
                    return
                yield ms

    def latest(self, ms: int) -> int | None:
        self._count_through(_day_of(ms + _WIDEST_OFFSET))
        ms = min(ms, self._end_ms)
        for day in self._days_back_from(_day_of(ms + _WIDEST_OFFSET)):
            base, times = self._rounds_on(day)
            if index := bisect_right(times, ms - base):
                return max([base + times[index - 1], *self._last_of_gap_day(day - 1, ms)])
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
        self._last_day = min(self._last_day, _day_of(ms + _WIDEST_OFFSET))

    def _count_through(self, last_day: int) -> None:
        """Find where COUNT runs out, if that is by `last_day`. Each day is counted once."""
        if self._counting is None or last_day < self._counting[0]:
            return
        first_day, left, counted_ms = self._counting
        for day in self._days_from(first_day):
            if day > last_day:
                self._counting = day, left, counted_ms
                return
            base, times = self._rounds_on(day)
            # A gap can move a round on to one of the next day's, which is then already counted.
            new = times[bisect_right(times, counted_ms - base) :][:left]
            if new:
                left, counted_ms = left - len(new), base + new[-1]
            if not left:
                break
        self._end_at(counted_ms)
        self._counting = None

    def _days_from(self, low: int) -> Iterator[int]:
        """The days with rounds, from `low` on, until the rule ends or falls silent."""
        low = max(low, self._first_day)
        high = min(self._last_day, low + _HORIZON_DAYS)
        number = date.fromordinal(low).year
        while (new_year := year_of(number).first_day) <= high:
            origin = max(low, new_year)
            for offset in offsets_in(self._days_in(number) >> (origin - new_year)):
                day = origin + offset
                if day > high:
                    return
                if day > self._first_day or self._times_on(day):
                    yield day
                    high = min(self._last_day, day + _HORIZON_DAYS)
            number += 1

    def _days_back_from(self, high: int) -> Iterator[int]:
        high = min(high, self._last_day)
        low = max(self._first_day, high - _HORIZON_DAYS)
        while high >= low:
            number = date.fromordinal(high).year
            new_year = year_of(number).first_day
            days = self._days_in(number) & ((2 << (high - new_year)) - 1)
            day = new_year + days.bit_length() - 1
            if days and day >= low:
                yield day
            high = day - 1 if days else new_year - 1

    def _days_in(self, number: int) -> int:
        cached = self._cached_year
        if cached[0] != number:
            cached = self._cached_year = number, self._walls.days_in(number)
        return cached[1]

    def _times_on(self, day: int) -> Times:
        times = self._walls.times_on(day)
        return times[bisect_left(times, self._start_time) :] if day == self._first_day else times

    def _has_rounds(self, day: int) -> bool:
        if not self._first_day <= day <= self._last_day:
            return False
        number = date.fromordinal(day).year
        return bool(self._days_in(number) >> (day - year_of(number).first_day) & 1)

    def _rounds_on(self, day: int) -> tuple[int, Times]:
        """A day's rounds, as a base instant and the ms from it to each."""
        midnight = midnight_of(day, self._zone)
        if midnight_of(day + 1, self._zone) - midnight == DAY:
            return midnight, self._times_on(day)
        cached = self._cached_change_day
        if cached[0] != day:
            cached = self._cached_change_day = day, self._rounds_on_change_day(day)
        return 0, cached[1]

    def _rounds_on_change_day(self, day: int) -> Times:
        """The rounds of a day on which the clocks change, each converted by itself."""
        rounds = set(self._instants(day))
        # A gap just before midnight moves this day's last rounds in among the next day's first.
        if rounds and self._has_rounds(day + 1):
            last = max(rounds)
            if last >= midnight_of(day + 1, self._zone):
                rounds.update(ms for ms in self._instants(day + 1) if ms < last)
        return tuple(sorted(rounds))

    def _last_of_gap_day(self, day: int, ms: int) -> Times:
        """If `day` has a gap, its last round up to `ms`, which may be past its midnight."""
        length = midnight_of(day + 1, self._zone) - midnight_of(day, self._zone)
        if length >= DAY or not self._has_rounds(day):
            return ()
        _, rounds = self._rounds_on(day)
        return rounds[: bisect_right(rounds, ms)][-1:]

    def _instants(self, day: int) -> list[int]:
        return [ms_of(_moment(day, time), self._zone) for time in self._times_on(day)]


def _day_of(ms: int) -> int:
    return min(max(ms, MIN_MS - 2 * DAY), MAX_MS) // DAY + EPOCH_DAY


def _moment(day: int, time_ms: int) -> datetime:
    return datetime.fromordinal(day) + timedelta(milliseconds=time_ms)
