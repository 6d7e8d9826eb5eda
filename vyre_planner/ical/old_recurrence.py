"""An item's times in iCalendar's terms, from which other programs get the same moments."""

from datetime import date, datetime, timedelta
from itertools import takewhile

import msgspec

from vyre_planner.ics.moments import Moment, utc_of
from vyre_planner.model.item import Item
from vyre_planner.when.as_rrule import endless_rule
from vyre_planner.when.repeat import Repeat
from vyre_planner.when.rounds import Rounds, rounds_of
from vyre_planner.when.rrule import read_rrule
from vyre_planner.when.series import RRuleRounds
from vyre_planner.when.wall import MAX_MS, instant_of, local_of


class Times(msgspec.Struct):
    start: Moment
    rule: str | None = None
    until: Moment | None = None
    listed: list[Moment] = []
    """The later rounds of a rule that no RRULE can say."""
    skipped: list[Moment] = []
    moved: list[tuple[Moment, Moment]] = []


def times_of(item: Item, horizon_ms: int) -> Times | None:
    if item.sort_time is None:
        return None
    rule = item.repeat
    if rule is None or rule.from_ or item.state != "open":
        return Times(_instant(item, item.sort_time))
    rounds = rounds_of(rule, *item.clock)
    moved = (
        [(item.progress.slot, item.sort_time)]
        if item.progress.slot
        else [(o.round, o.start) for o in item.exceptions if not o.skipped]
    )
    moved = [(old, new) for old, new in moved if new >= item.sort_time or item.kind == "event"]
    first_ms = rounds.after(min([item.sort_time, *(old for old, _ in moved)]) - 1)
    if first_ms is None:
        return Times(_instant(item, item.sort_time))
    times = Times(_round(item, rounds, first_ms), endless_rule(rule))
    if times.rule is None:
        ahead = takewhile(horizon_ms.__gt__, rounds.following(first_ms))
        times.listed = [_round(item, rounds, ms) for ms in ahead]
    elif _has_end(rule):
        times.until = _instant(item, rounds.latest(MAX_MS) or first_ms)
    spent = {second * 1000 for second in item.progress.spent_s} if item.has_rounds else set()
    if item.kind == "event":
        spent.clear()  # An event that has been answered still takes place.
    skipped = {old for old, new in moved if new in spent} | spent - {new for _, new in moved}
    times.skipped = [_round(item, rounds, ms) for ms in sorted(skipped) if ms >= first_ms]
    times.moved = [
        (_round(item, rounds, old), _instant(item, new))
        for old, new in moved
        if new not in spent and rounds.latest(old) == old
    ]
    return times


def _has_end(rule: Repeat) -> bool:
    parts = read_rrule(rule.rrule) if rule.rrule else rule
    return bool(rule.until or rule.count or parts.until or parts.count)


def _instant(item: Item, ms: int) -> Moment:
    return utc_of(ms).date() if item.all_day or item.at is None else utc_of(ms)


def _round(item: Item, rounds: Rounds, ms: int) -> Moment:
    """A round as its rule has it. One that a DST gap moved would move all later ones with it."""
    wall, zone = item.clock
    if not item.wall:
        return utc_of(ms).date()
    if zone.key == "UTC" or (item.repeat and item.repeat.every in ("minute", "hour")):
        return utc_of(ms)
    local = local_of(ms, zone)
    if isinstance(rounds, RRuleRounds):
        return (rounds.wall_after(ms - 1) or local).replace(tzinfo=zone)
    day: date = local.date() - timedelta(days=instant_of(local.date(), wall, zone) != ms)
    return datetime.combine(day, wall, zone)
