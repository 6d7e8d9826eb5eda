"""When things fall due, by brute force. It shares no code with the planner.

A rule gives (name, time) for each round in a span. A name stays the same in every zone.
"""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo


def local(ms, zone):
    return datetime.fromtimestamp(ms / 1000, zone)


def instant(day, wall, zone):
    return round(datetime.combine(day, wall, zone).timestamp() * 1000)


def carried(ms, old, new):
    """The same wall time in another zone."""
    was = local(ms, old)
    return instant(was.date(), was.time(), new)


def before(ms, lead, zone):
    """A lead of whole days keeps the wall time."""
    days, rest = divmod(lead, 86_400_000)
    at = local(ms, zone)
    return ms - lead if rest else instant(at.date() - timedelta(days), at.time(), zone)


class Once(NamedTuple):
    at: int

    def rounds(self, after, to, zone):
        return [(self.at, self.at)] if after < self.at <= to else []


class Every(NamedTuple):
    start: int
    step: int

    def rounds(self, after, to, zone):
        first = self.start + max((after - self.start) // self.step + 1, 0) * self.step
        return ((at, at) for at in range(first, to + 1, self.step))


class Weekdays(NamedTuple):
    days: tuple[int, ...] = tuple(range(7))
    """0 is Sunday."""

    def has(self, day):
        return day.isoweekday() % 7 in self.days


class MonthDay(NamedTuple):
    number: int
    """A month that is too short has it on its last day."""

    def has(self, day):
        is_last = (day + timedelta(1)).day == 1
        return day.day == self.number or (is_last and day.day < self.number)


class NthWeekday(NamedTuple):
    nth: int
    """-1 is the last of its month."""
    weekday: int

    def has(self, day):
        if day.isoweekday() % 7 != self.weekday:
            return False
        if self.nth == -1:
            return (day + timedelta(7)).month != day.month
        return (day.day + 6) // 7 == self.nth


class Wall(NamedTuple):
    wall: time
    zone: ZoneInfo | None
    """None floats."""
    days: Weekdays | MonthDay | NthWeekday = Weekdays()
    only: date | None = None
    first: date = date.min
    last: date = date.max

    def rounds(self, after, to, zone):
        zone = self.zone or zone
        day, last = local(after, zone).date() - timedelta(1), local(to, zone).date()
        if self.only:
            day = last = self.only
        day, last = max(day, self.first), min(last, self.last)
        while day <= last:
            if self.days.has(day):
                at = instant(day, self.wall, zone)
                if after < at <= to:
                    yield day, at
            day += timedelta(1)
