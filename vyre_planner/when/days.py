"""The days of a plain rule, numbered, so that the nth day and a day's number are both arithmetic.

A day is its ordinal, as `date.toordinal` gives it.
"""

from bisect import bisect_left
from calendar import monthrange
from datetime import date
from typing import Protocol

import msgspec

from vyre_planner.when.repeat import Repeat


class Days(Protocol):
    def day_at(self, index: int) -> int: ...

    def index_from(self, day: int) -> int:
        """The index of the first of these days that is on or after `day`."""


class Cycle(msgspec.Struct, frozen=True):
    """The same offsets into every stretch of `length` days."""

    origin: int
    length: int
    offsets: tuple[int, ...]

    def day_at(self, index: int) -> int:
        cycle, position = divmod(index, len(self.offsets))
        return self.origin + cycle * self.length + self.offsets[position]

    def index_from(self, day: int) -> int:
        cycle, offset = divmod(day - self.origin, self.length)
        return cycle * len(self.offsets) + bisect_left(self.offsets, offset)


class Monthly(msgspec.Struct, frozen=True):
    """One day in every `step` months: the last, where a month is too short."""

    origin: int
    """The first month, as `month_of` counts."""
    step: int
    day: int

    def day_at(self, index: int) -> int:
        return day_in_month(self.origin + index * self.step, self.day)

    def index_from(self, day: int) -> int:
        index = (month_of(day) - self.origin) // self.step
        return index if self.day_at(index) >= day else index + 1


def days_of(rule: Repeat, start: date) -> Days:
    """The days of a rule that has no `nth`. What the rule leaves unsaid comes from `start`."""
    origin = start.toordinal()
    monday = origin - start.weekday()
    if rule.every == "day":
        return Cycle(origin, rule.interval, (0,))
    if rule.every == "weekday":
        return _working_days(monday, min(start.weekday(), 5), rule.interval)
    if rule.every == "week":
        offsets = sorted((day - 1) % 7 for day in rule.days) if rule.days else [start.weekday()]
        return Cycle(monday, 7 * rule.interval, tuple(offsets))
    step = rule.interval * (12 if rule.every == "year" else 1)
    return Monthly(month_of(origin), step, 31 if rule.day == -1 else rule.day or start.day)


def month_of(day: int) -> int:
    """Months since the year 0."""
    found = date.fromordinal(day)
    return found.year * 12 + found.month - 1


def day_in_month(month: int, day: int) -> int:
    """That day of a `month_of`, or its last. Past the year 9999, the last day there is."""
    year, month = divmod(month, 12)
    if year > date.max.year:
        return date.max.toordinal()
    if day > 28:
        day = min(day, monthrange(year, month + 1)[1])
    return date(year, month + 1, day).toordinal()


def _working_days(monday: int, first: int, interval: int) -> Cycle:
    # Five steps of n working days make n whole weeks.
    steps = (divmod(first + turn * interval, 5) for turn in range(5))
    days = [monday + 7 * week + weekday for week, weekday in steps]
    return Cycle(days[0], 7 * interval, tuple(day - days[0] for day in days))
