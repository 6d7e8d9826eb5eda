"""The days that pass an RRULE's BY parts, whatever its interval. Days are ordinals.

dateutil walks from a rule's start, and cannot be stopped while it finds nothing. So it is only
asked for one year at a time, and once for each shape that a year can have.
"""

from bisect import bisect_left, bisect_right
from calendar import isleap
from datetime import date, datetime
from functools import lru_cache

from msgspec.structs import replace

from vyre_planner.when.rrule import RRule

_EVERY_DAY = tuple((weekday, 0) for weekday in range(7))


class Matching:
    def __init__(self, rule: RRule) -> None:
        self._rule = rule
        self._shapes: dict[tuple[int, bool, bool], tuple[int, ...]] = {}

    def first(self, low: int, high: int) -> int | None:
        """The first matching day from `low` to `high`, both included."""
        for year in _years(low, high):
            base, offsets = self._year(year)
            place = bisect_left(offsets, low - base)
            if place < len(offsets):
                return day if (day := base + offsets[place]) <= high else None
        return None

    def last(self, low: int, high: int) -> int | None:
        for year in reversed(_years(low, high)):
            base, offsets = self._year(year)
            if place := bisect_right(offsets, high - base):
                return day if (day := base + offsets[place - 1]) >= low else None
        return None

    def between(self, low: int, high: int) -> list[int]:
        return [
            base + offset
            for base, offsets in map(self._year, _years(low, high))
            for offset in offsets[
                bisect_left(offsets, low - base) : bisect_right(offsets, high - base)
            ]
        ]

    def _year(self, year: int) -> tuple[int, tuple[int, ...]]:
        base = date(year, 1, 1).toordinal()
        # Week numbers in early January depend on the length of the year before.
        shape = (base % 7, isleap(year), isleap(year - 1))
        if shape not in self._shapes:
            self._shapes[shape] = tuple(sorted(day - base for day in _expand(self._rule, year)))
        return base, self._shapes[shape]


def matching_of(rule: RRule, start: date) -> Matching:
    """What the rule leaves unsaid comes from `start`, as its RFC has it."""
    if not (rule.byday or rule.bymonthday or rule.byyearday or rule.byweekno):
        if rule.freq == "WEEKLY":
            rule = replace(rule, byday=((start.weekday(), 0),))
        elif rule.freq == "MONTHLY":
            rule = replace(rule, bymonthday=(start.day,))
        elif rule.freq == "YEARLY":
            rule = replace(rule, bymonthday=(start.day,), bymonth=rule.bymonth or (start.month,))
    return _shared(
        RRule(
            "YEARLY",
            wkst=rule.wkst,
            byday=rule.byday or _EVERY_DAY,
            bymonth=rule.bymonth or (tuple(range(1, 13)) if rule.nth_in_month else ()),
            bymonthday=rule.bymonthday,
            byyearday=rule.byyearday,
            byweekno=rule.byweekno,
        )
    )


_shared = lru_cache(maxsize=1024)(Matching)


def _years(low: int, high: int) -> range:
    if low > high:
        return range(0)
    return range(date.fromordinal(low).year, date.fromordinal(high).year + 1)


def _expand(rule: RRule, year: int) -> set[int]:
    from dateutil import rrule

    # Given "MO,1TU" at once, dateutil wants a day to be both.
    plain = [rrule.weekday(weekday) for weekday, nth in rule.byday if not nth]
    numbered = [rrule.weekday(weekday, nth) for weekday, nth in rule.byday if nth]
    return {
        moment.toordinal()
        for weekdays in filter(None, (plain, numbered))
        for moment in rrule.rrule(
            rrule.YEARLY,
            dtstart=datetime(year, 1, 1),
            interval=date.max.year,  # Its second period is past the calendar's end, so it stops.
            wkst=rule.wkst,
            byweekday=weekdays,
            bymonth=rule.bymonth or None,
            bymonthday=rule.bymonthday or None,
            byyearday=rule.byyearday or None,
            byweekno=rule.byweekno or None,
        )
    }
