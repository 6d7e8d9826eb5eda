"""An RRULE's days in any year and its wall times on any day, without walking from its start.

This applies FREQ, INTERVAL, BYSETPOS and the times of day to the days of `rrule_days`. A day is
its ordinal, and a time is ms since that day's midnight on the wall clock. A period is one minute,
hour, day, week, month or year, as FREQ says.
"""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import date, datetime
from functools import lru_cache
from math import gcd
from typing import Protocol

from msgspec.structs import replace

from vyre_planner.when.rrule import RRule
from vyre_planner.when.rrule_days import Year, day_filter, mask_of, nths, offsets_in, year_of
from vyre_planner.when.wall import DAY, HOUR, MINUTE, SECOND

Times = tuple[int, ...]

_PERIOD_MS = {"MINUTELY": MINUTE, "HOURLY": HOUR, "DAILY": DAY}
_LONGEST_YEAR = 366


class WallTimes(Protocol):
    def days_in(self, number: int) -> int:
        """The days of that year that have a time, as a mask."""

    def times_on(self, day: int) -> Times:
        """The times of one of those days, in order."""


def wall_times(rule: RRule, start: datetime) -> WallTimes:
    return ShortPeriods(rule, start) if rule.freq in _PERIOD_MS else LongPeriods(rule, start)


class ShortPeriods:
    """Minutes, hours or days.

    A day's times depend only on its phase: how many periods after midnight the interval next comes
    round. Phases repeat in a cycle of days, so the days that have times do too.
    """

    def __init__(self, rule: RRule, start: datetime) -> None:
        period_ms = _PERIOD_MS[rule.freq]
        self._filter = day_filter(rule, start.date())
        self._interval = rule.interval
        self._per_day = DAY // period_ms
        self._origin = (start.toordinal() * DAY + since_midnight(start)) // period_ms
        self._by_phase = _times_by_phase(_with_times(rule, start))
        self._cycle = rule.interval // gcd(rule.interval, self._per_day)
        days = sorted(self._days_of_cycle())
        self._two_cycles = days + [day + self._cycle for day in days]

    def days_in(self, number: int) -> int:
        matching = self._filter.days_in(number)
        if not matching:
            return 0
        low = year_of(number).first_day % self._cycle
        high = low + min(self._cycle, _LONGEST_YEAR)
        days = self._two_cycles
        one_cycle = mask_of(d - low for d in days[bisect_left(days, low) : bisect_left(days, high)])
        # Multiplying copies the cycle to each place where it begins.
        return matching & (one_cycle * _every(self._cycle))

    def times_on(self, day: int) -> Times:
        return self._by_phase[(self._origin - day * self._per_day) % self._interval]

    def _days_of_cycle(self) -> Iterator[int]:
        """For each phase with times, solve `origin - day * per_day = phase` modulo the interval."""
        common = self._interval // self._cycle
        inverse = pow(self._per_day // common, -1, self._cycle)
        for phase in self._by_phase:
            if (self._origin - phase) % common == 0:
                yield (self._origin - phase) // common * inverse % self._cycle


class LongPeriods:
    """Weeks, months or years. Every day has the same times, unless BYSETPOS picks among them.

    Two years of one shape, which begin at the same point of the interval, are worked out once.
    """

    def __init__(self, rule: RRule, start: datetime) -> None:
        self._rule = rule
        self._filter = day_filter(rule, start.date())
        self._times = _clock_times(_with_times(rule, start))
        self._origin = self._period_of(start.date())
        self._years: dict[object, tuple[int, dict[int, Times]]] = {}
        self._picks: dict[int, dict[int, Times]] = {}

    def days_in(self, number: int) -> int:
        return self._year(number)[0]

    def times_on(self, day: int) -> Times:
        if not self._rule.bysetpos:
            return self._times
        number = date.fromordinal(day).year
        return self._year(number)[1][day - year_of(number).first_day]

    def _year(self, number: int) -> tuple[int, dict[int, Times]]:
        """A year's days and, with BYSETPOS, the times of each by its offset."""
        year = year_of(number)
        skipped = (self._origin - self._period_of(date(number, 1, 1))) % self._rule.interval
        key = year.shape, skipped
        if key not in self._years:
            periods = self._periods_in(year)[skipped :: self._rule.interval]
            self._years[key] = self._expand(number, periods)
        return self._years[key]

    def _expand(self, number: int, periods: list[range]) -> tuple[int, dict[int, Times]]:
        # A week can reach into the year before or after, so the mask covers all three.
        before, length = year_of(number - 1).length, year_of(number).length
        matching = self._filter.days_in(number) << before
        if self._rule.bysetpos and self._rule.freq == "WEEKLY":
            matching |= self._filter.days_in(number - 1)
            matching |= self._filter.days_in(number + 1) << (before + length)
        masks = [matching & (((1 << len(days)) - 1) << (before + days.start)) for days in periods]
        if not self._rule.bysetpos:
            return sum(masks) >> before, {}
        picked = {}
        for mask in masks:
            days = [offset - before for offset in offsets_in(mask)]
            for index, times in self._picked_among(len(days)).items():
                if 0 <= days[index] < length:
                    picked[days[index]] = times
        return mask_of(picked), picked

    def _picked_among(self, days: int) -> dict[int, Times]:
        """The times that BYSETPOS picks in a period with so many matching days, by day's index."""
        if days not in self._picks:
            picks: dict[int, Times] = {}
            for position in _positions(days * len(self._times), self._rule.bysetpos):
                index, time = divmod(position, len(self._times))
                picks[index] = (*picks.get(index, ()), self._times[time])
            self._picks[days] = picks
        return self._picks[days]

    def _period_of(self, day: date) -> int:
        if self._rule.freq == "WEEKLY":
            return (day.toordinal() - 1 - self._rule.wkst) // 7  # Day 1 was a Monday.
        return day.year * 12 + day.month if self._rule.freq == "MONTHLY" else day.year

    def _periods_in(self, year: Year) -> list[range]:
        """Each period that overlaps the year, as offsets from 1 January."""
        if self._rule.freq == "WEEKLY":
            first = -((year.weekday(0) - self._rule.wkst) % 7)
            return [range(day, day + 7) for day in range(first, year.length, 7)]
        return year.months() if self._rule.freq == "MONTHLY" else [range(year.length)]


def since_midnight(moment: datetime) -> int:
    return moment.hour * HOUR + moment.minute * MINUTE + moment.second * SECOND


def _with_times(rule: RRule, start: datetime) -> RRule:
    """The rule with its hours, minutes and second all spelled out."""
    hours = range(24) if rule.within_day else [start.hour]
    minutes = range(60) if rule.freq == "MINUTELY" else [start.minute]
    return replace(
        rule,
        count=None,
        until=None,
        byhour=rule.byhour or tuple(hours),
        byminute=rule.byminute or tuple(minutes),
        bysecond=rule.bysecond or (start.second,),
    )


def _clock_times(rule: RRule) -> Times:
    second = rule.bysecond[0] * SECOND
    return tuple(h * HOUR + m * MINUTE + second for h in rule.byhour for m in rule.byminute)


@lru_cache(maxsize=256)
def _times_by_phase(rule: RRule) -> dict[int, Times]:
    """Only the phases that have times."""
    periods: dict[int, list[int]] = {}
    for time in _clock_times(rule):
        periods.setdefault(time // _PERIOD_MS[rule.freq], []).append(time)
    # Every period has as many times as any other.
    positions = _positions(len(next(iter(periods.values()))), rule.bysetpos)
    phases: dict[int, list[int]] = {}
    for period, times in periods.items():
        phases.setdefault(period % rule.interval, []).extend(times[n] for n in positions)
    return {phase: tuple(times) for phase, times in phases.items() if times}


def _positions(size: int, bysetpos: tuple[int, ...]) -> list[int]:
    """The indexes that BYSETPOS keeps of so many, in order. Without it, all."""
    return sorted(set(nths(range(size), bysetpos))) if bysetpos else list(range(size))


@lru_cache(maxsize=512)
def _every(step: int) -> int:
    """The mask of 1 January and every `step` days after it."""
    return mask_of(range(0, _LONGEST_YEAR, step))
