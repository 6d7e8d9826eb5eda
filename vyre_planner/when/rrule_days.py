"""The days of a year that pass an RRULE's BY parts, whatever its interval.

A set of days is a bit mask, in which bit 0 is 1 January. So a year in which nothing matches costs
one test, and centuries can be searched between two rings. dateutil walks day by day from a rule's
start and cannot be stopped while it finds nothing, so it serves only as the tests' reference.
"""

from calendar import isleap
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache, lru_cache
from itertools import accumulate

import msgspec
from msgspec.structs import replace

from vyre_planner.when.rrule import RRule

_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


class Year(msgspec.Struct, frozen=True):
    first_day: int
    """The ordinal of 1 January."""
    length: int
    shape: tuple[int, bool, bool, bool]
    """Equal for years with the same calendar. Week numbers depend on the years either side too."""

    def weekday(self, offset: int) -> int:
        return (self.first_day + offset - 1) % 7  # Day 1 was a Monday.

    def months(self) -> list[range]:
        """The offsets of each month's days."""
        lengths = list(_MONTH_LENGTHS)
        lengths[1] += self.length - 365
        ends = accumulate(lengths)
        return [range(end - length, end) for end, length in zip(ends, lengths, strict=True)]


@cache
def year_of(number: int) -> Year:
    before = number - 1
    first_day = before * 365 + before // 4 - before // 100 + before // 400 + 1
    shape = first_day % 7, isleap(before), isleap(number), isleap(number + 1)
    return Year(first_day, 365 + isleap(number), shape)


def mask_of(offsets: Iterable[int]) -> int:
    return sum(1 << offset for offset in set(offsets))


def offsets_in(mask: int) -> Iterator[int]:
    """The days of a mask, in order."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class DayFilter:
    """BYMONTH, BYMONTHDAY, BYYEARDAY, BYWEEKNO and BYDAY, worked out once for each year's shape."""

    def __init__(self, rule: RRule) -> None:
        self._rule = rule
        self._masks: dict[object, int] = {}

    def days_in(self, number: int) -> int:
        year = year_of(number)
        mask = self._masks.get(year.shape)
        if mask is None:
            mask = self._masks[year.shape] = self._expand(number)
        return mask

    def _expand(self, number: int) -> int:
        rule, year = self._rule, year_of(number)
        whole_year, months = range(year.length), year.months()
        mask = (1 << year.length) - 1
        if rule.bymonth:
            mask &= mask_of(day for month in rule.bymonth for day in months[month - 1])
        if rule.bymonthday:
            mask &= mask_of(day for month in months for day in nths(month, rule.bymonthday))
        if rule.byyearday:
            mask &= mask_of(nths(whole_year, rule.byyearday))
        if rule.byweekno:
            mask &= mask_of(day for day in _numbered_weeks(rule, number) if day in whole_year)
        if rule.byday:
            spans = months if rule.nth_in_month else [whole_year]
            mask &= mask_of(day for span in spans for day in _weekdays(rule, year, span))
        return mask


def day_filter(rule: RRule, start: date) -> DayFilter:
    """What the rule leaves unsaid comes from `start`, as RFC 5545 has it."""
    if not (rule.byday or rule.bymonthday or rule.byyearday or rule.byweekno):
        if rule.freq == "WEEKLY":
            rule = replace(rule, byday=((start.weekday(), 0),))
        elif rule.freq == "MONTHLY":
            rule = replace(rule, bymonthday=(start.day,))
        elif rule.freq == "YEARLY":
            rule = replace(rule, bymonthday=(start.day,), bymonth=rule.bymonth or (start.month,))
    # Without the parts that choose no days, many rules share one filter.
    return _shared_filter(
        RRule(
            "MONTHLY" if rule.nth_in_month else "YEARLY",
            wkst=rule.wkst,
            byday=rule.byday,
            bymonth=rule.bymonth,
            bymonthday=rule.bymonthday,
            byyearday=rule.byyearday,
            byweekno=rule.byweekno,
        )
    )


_shared_filter = lru_cache(maxsize=1024)(DayFilter)


def nths(values: range, positions: Iterable[int]) -> list[int]:
    """The values at an RRULE's positions: 1 is the first, and -1 the last."""
    return [values[n - 1 if n > 0 else n] for n in positions if abs(n) <= len(values)]


def _weekdays(rule: RRule, year: Year, span: range) -> Iterator[int]:
    for weekday, nth in rule.byday:
        days = span[(weekday - year.weekday(span.start)) % 7 :: 7]
        yield from nths(days, [nth]) if nth else days


def _numbered_weeks(rule: RRule, number: int) -> Iterator[int]:
    """Days in the weeks of BYWEEKNO. A year's first and last days may be in a neighbour's week."""
    origin = year_of(number).first_day
    for owner in (number - 1, number, number + 1):
        weeks = range(_week_one(owner, rule.wkst), _week_one(owner + 1, rule.wkst), 7)
        for first_day in nths(weeks, rule.byweekno):
            yield from range(first_day - origin, first_day - origin + 7)


def _week_one(number: int, week_start: int) -> int:
    """The first day of the week that holds 4 January."""
    year = year_of(number)
    return year.first_day + 3 - (year.weekday(3) - week_start) % 7
