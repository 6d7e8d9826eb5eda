"""What a repeat's rule names, how many rounds it has left, and its parts either side of one."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import date, time
from itertools import islice, takewhile

from msgspec.structs import replace

from vyre_planner.engine import occurrences, rounds
from vyre_planner.engine.rounds import BEFORE_ALL
from vyre_planner.model.item import MIDNIGHT, UTC, Item, Kind
from vyre_planner.model.settings import Settings
from vyre_planner.when.as_rrule import endless_rule
from vyre_planner.when.repeat import Repeat
from vyre_planner.when.rounds import rounds_of
from vyre_planner.when.rrule import read_rrule
from vyre_planner.when.wall import (
    DAY,
    MAX_MS,
    instant_of,
    iso_text,
    local_of,
)

ELAPSED = ("minute", "hour")
"""The units that go by elapsed time, and not by the wall clock."""

_NAMES_ITS_TIMES = re.compile(r"HOURLY|MINUTELY|BYHOUR", re.IGNORECASE)


def names_days(rule: Repeat) -> bool:
    return bool(rule.days or rule.day or rule.nth or "BY" in (rule.rrule or ""))


def has_own_time(rule: Repeat) -> bool:
    named = ":" in (rule.start or "") or _NAMES_ITS_TIMES.search(rule.rrule or "")
    return rule.every in ELAPSED or bool(named)


def day_of(item: Item, ms: int) -> date:
    return local_of(ms, item.clock[1]).date()


def next_original(item: Item, settings: Settings, now: int) -> int | None:
    """The rule's first round that is still to come, whatever has been done to it."""
    series = rounds.rule_of(item)
    if series is None:
        return None
    if item.kind is Kind.EVENT:
        return series.after(now - item.length_ms - 1)
    return series.after(max(now - 1, occurrences.floor(item, settings, now)))


def count_of(rule: Repeat) -> int | None:
    return rule.count or (read_rrule(rule.rrule).count if rule.rrule else None)


def with_count(rule: Repeat, count: int | None) -> Repeat:
    if count is None or count == count_of(rule):
        return rule
    if rule.rrule and read_rrule(rule.rrule).count:
        return replace(rule, rrule=f"{endless_rule(rule)};COUNT={count}")
    return replace(rule, count=count)


def _rounds_before(item: Item, rule: Repeat, ms: int, most: int) -> int:
    """How many of a started rule's first `most` rounds are before `ms`."""
    if rule.rrule or rule.nth:  # These have small counts, which are walked.
        every = rounds_of(rule, *item.clock).following(BEFORE_ALL - DAY)
        return sum(1 for _ in takewhile(ms.__gt__, islice(every, most)))

    def last_of(count: int) -> int:
        last = rounds_of(replace(rule, count=count, until=None), *item.clock).latest(MAX_MS)
        return MAX_MS if last is None else last

    return bisect_left(range(1, most + 1), ms, key=last_of)


def rounds_left(item: Item, ms: int) -> int | None:
    """How many rounds a counted rule has from `ms` on. None if it has no count."""
    count = count_of(item.repeat) if item.repeat else None
    if item.repeat is None or count is None:
        return None
    return count - _rounds_before(item, item.repeat, ms, count)


def starting_at(item: Item, first: int) -> tuple[Repeat, time | None]:
    """The item's rule and time of day, less the rounds before `first`."""
    assert item.repeat is not None
    rule, wall = with_count(item.repeat, rounds_left(item, first)), item.wall
    local = local_of(first, item.clock[1])
    if rule.every == "year" and rule.start and not names_days(rule):
        day = date.fromisoformat(rule.start).day  # 29 February must outlive a common year.
        rule = rule if day == local.day else replace(rule, day=day)
    if has_own_time(rule):
        wall = local.time().replace(microsecond=0, fold=0)
    start = iso_text(first) if rule.every in ELAPSED else local.date().isoformat()
    return replace(rule, start=start), wall


def ending_before(item: Item, ms: int) -> Repeat:
    """The item's rule, less the rounds from `ms` on."""
    rule, series = item.repeat, rounds.rule_of(item)
    assert rule is not None and series is not None
    last, following = series.latest(ms - 1), series.after(ms - 1)
    if last is None or following is None:
        return rule
    endless = replace(rule, count=None, until=None, rrule=rule.rrule and endless_rule(rule))
    if day_of(item, last) < day_of(item, following):
        return replace(endless, until=day_of(item, last).isoformat())
    if rule.rrule:
        return replace(endless, rrule=f"{endless.rrule};UNTIL={local_of(last, UTC):%Y%m%dT%H%M%SZ}")
    first = series.after(BEFORE_ALL) or last
    return replace(endless, count=(last - first) // (following - last) + 1)


def rounds_on(item: Item, day: date) -> Iterator[int]:
    """The rule's rounds on one date, with any of its times that its start or end cuts off."""
    rule, series = item.repeat, rounds.rule_of(item)
    if rule and rule.rrule and rule.start and ":" not in rule.start and item.wall:
        parts = read_rrule(rule.rrule)
        if series and parts.byhour and not parts.within_day:
            whole_days = Repeat(rrule=endless_rule(rule), start=rule.start)
            series = rounds_of(whole_days, time(0, item.wall.minute), item.zone)
    following = series.following(instant_of(day, MIDNIGHT, item.clock[1]) - 1) if series else ()
    return takewhile(lambda at: day_of(item, at) == day, following)
