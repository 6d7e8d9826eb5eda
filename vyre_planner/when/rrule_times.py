"""An RRULE's wall times on any one day, found without walking there from its start.

A day is its ordinal, and a time is ms since that day's midnight on the wall clock.
"""

from collections.abc import Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import Protocol

from msgspec.structs import replace

from vyre_planner.when.days import day_in_month, month_of
from vyre_planner.when.rrule import RRule
from vyre_planner.when.rrule_days import Matching
from vyre_planner.when.wall import DAY, HOUR, MINUTE, SECOND

Times = tuple[int, ...]

_UNIT_MS = {"MINUTELY": MINUTE, "HOURLY": HOUR, "DAILY": DAY}


class Periods(Protocol):
    def onward(self, day: int) -> int:
        """The first day from `day` on that INTERVAL does not skip."""

    def backward(self, day: int) -> int:
        """The last day up to `day` that INTERVAL does not skip."""

    def times_on(self, day: int) -> Times:
        """The times of a day that matches the rule and is not skipped, in order."""


class ShortPeriods:
    """Minutes, hours or days: a day's times depend on where the interval stands at midnight."""

    def __init__(self, rule: RRule, start: datetime) -> None:
        unit = _UNIT_MS[rule.freq]
        self._interval = rule.interval
        self._per_day = DAY // unit
        self._origin = (start.toordinal() * DAY + since_midnight(start)) // unit
        self._by_phase = _times_by_phase(_with_times(rule, start))

    def onward(self, day: int) -> int:
        return day + self._phase(day) // self._per_day

    def backward(self, day: int) -> int:
        return day + 1 + (self._phase(day + 1) - self._interval) // self._per_day

    def times_on(self, day: int) -> Times:
        return self._by_phase.get(self._phase(day), ())

    def _phase(self, day: int) -> int:
        """How many units after this midnight the next period begins."""
        return (self._origin - day * self._per_day) % self._interval


class LongPeriods:
    """Weeks, months or years: every day has the same times, unless BYSETPOS picks among them."""

    def __init__(self, rule: RRule, start: datetime, matching: Matching) -> None:
        self._rule = rule
        self._matching = matching
        self._months = {"MONTHLY": 1, "YEARLY": 12}.get(rule.freq)
        self._origin = self._period_of(start.toordinal())
        self._times = _clock_times(_with_times(rule, start))
        self._picked: tuple[int, dict[int, Times]] | None = None

    def onward(self, day: int) -> int:
        period = self._period_of(day)
        skip = (self._origin - period) % self._rule.interval
        return self._first_day(period + skip) if skip else day

    def backward(self, day: int) -> int:
        period = self._period_of(day)
        skip = (period - self._origin) % self._rule.interval
        return self._first_day(period - skip + 1) - 1 if skip else day

    def times_on(self, day: int) -> Times:
        if not self._rule.bysetpos:
            return self._times
        period, picked = self._period_of(day), self._picked
        if picked is None or picked[0] != period:
            picked = self._picked = period, self._pick(period)
        return picked[1].get(day, ())

    def _pick(self, period: int) -> dict[int, Times]:
        days = self._matching.between(self._first_day(period), self._first_day(period + 1) - 1)
        picked: dict[int, Times] = {}
        for place in _positions(range(len(days) * len(self._times)), self._rule.bysetpos):
            row, column = divmod(place, len(self._times))
            picked[days[row]] = (*picked.get(days[row], ()), self._times[column])
        return picked

    def _period_of(self, day: int) -> int:
        if self._months:
            return month_of(day) // self._months
        return (day - 1 - self._rule.wkst) // 7  # Day 1 was a Monday.

    def _first_day(self, period: int) -> int:
        if self._months:
            return day_in_month(period * self._months, 1)
        return min(period * 7 + 1 + self._rule.wkst, date.max.toordinal())


def periods_of(rule: RRule, start: datetime, matching: Matching) -> Periods:
    if rule.freq in _UNIT_MS:
        return ShortPeriods(rule, start)
    return LongPeriods(rule, start, matching)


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
    periods: dict[int, list[int]] = {}
    for time in _clock_times(rule):
        periods.setdefault(time // _UNIT_MS[rule.freq], []).append(time)
    phases: dict[int, list[int]] = {}
    for period, times in periods.items():
        phases.setdefault(period % rule.interval, []).extend(_positions(times, rule.bysetpos))
    return {phase: tuple(times) for phase, times in phases.items()}


def _positions(values: Sequence[int], bysetpos: tuple[int, ...]) -> Sequence[int]:
    if not bysetpos:
        return values
    return sorted({values[n - 1 if n > 0 else n] for n in bysetpos if abs(n) <= len(values)})
