"""Giving an item a rule: pinning it to a start and a time of day, and finding its first round."""

import re
from datetime import time

from msgspec.structs import replace

from vyre_planner.engine import occurrences, timespec
from vyre_planner.engine.timespec import NOTHING, TimeSpec, at_instant, local_text, spec_in
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.fields import Json
from vyre_planner.model.item import DATED_KINDS, MIDNIGHT, UTC, Item, Kind, day_ms
from vyre_planner.model.patch import WHEN, Patch
from vyre_planner.model.settings import Settings
from vyre_planner.when.repeat import Repeat, read_repeat, repeat_data
from vyre_planner.when.rounds import anchor, rounds_of
from vyre_planner.when.wall import DAY, MIN_MS, SECOND, instant_of, local_of

_NAMES_ITS_TIMES = re.compile(r"HOURLY|MINUTELY|BYHOUR", re.IGNORECASE)
_ELAPSED = ("minute", "hour")


def read_rule(
    item: Item, value: Json | str | None, spec: TimeSpec, now: int
) -> tuple[Repeat | None, TimeSpec]:
    """The rule, and what was said, with any time of day that the rule's words add."""
    if value is None:
        return None, spec
    if item.kind is Kind.NOTE:
        raise bad_input("A note never rings, so it cannot repeat. Add a reminder or a todo.")
    if isinstance(value, str) and "FREQ=" not in value.upper():
        from vyre_planner.parser import parse_repeat

        rule, wall = parse_repeat(value, now=now, tz=item.tz)
        spec = spec._replace(wall=spec.wall or wall)
    else:
        rule = read_repeat({"rrule": value} if isinstance(value, str) else value)
    if rule.from_ and item.kind in (Kind.EVENT, Kind.JOB):
        raise bad_input('Only a todo, reminder or alarm repeats from "done". Drop repeat.from.')
    return rule, spec


def set_rule(
    item: Item, old: Item, rule: Repeat, spec: TimeSpec, had: TimeSpec, settings: Settings, now: int
) -> None:
    """A new rule. It starts from the item's own time, unless it or the caller names another."""
    day_stands = item.kind in DATED_KINDS or (old.at or 0) > now
    if not (spec.day or rule.start or (old.has_rounds and item.has_rounds)) and day_stands:
        spec = spec._replace(day=had.day)
        if rule.every in _ELAPSED:
            spec = spec._replace(wall=spec.wall or had.wall)
    if not (spec.wall or _has_own_time(rule)):
        spec = spec._replace(wall=_kept_wall(item, had) or timespec.default_wall(item))
    _pin(item, old, rule, spec, settings, now)


def shift_rule(
    item: Item, old: Item, rule: Repeat, spec: TimeSpec, had: TimeSpec, settings: Settings, now: int
) -> None:
    """The same rule from a new time. It lets go of what it took from the old one."""
    if spec.day:
        days = () if rule.every == "week" and len(rule.days) == 1 else rule.days
        rule = replace(rule, start=None, days=days, day=-1 if rule.day == -1 else None)
    elif spec.wall and rule.every in _ELAPSED:
        rule = replace(rule, start=None)
    day = spec.day or (None if item.has_rounds else had.day)
    spec = spec._replace(day=day, wall=spec.wall or _kept_wall(item, had))
    _pin(item, old, rule, spec, settings, now)


def _kept_wall(item: Item, had: TimeSpec) -> time | None:
    return item.wall or had.wall


def _has_own_time(rule: Repeat) -> bool:
    named = ":" in (rule.start or "") or _NAMES_ITS_TIMES.search(rule.rrule or "")
    return rule.every in _ELAPSED or bool(named)


def _pin(item: Item, old: Item, rule: Repeat, spec: TimeSpec, settings: Settings, now: int) -> None:
    if item.all_day and _has_own_time(rule):
        raise bad_input("An all-day event cannot repeat at times of day. Drop all_day.")
    if item.all_day or not (spec.wall or _has_own_time(rule)):
        # Dates alone are counted in UTC, and today is one of them.
        today = day_ms(local_of(now, settings.zone).date())
        after, first = today - 1, day_ms(spec.day) if spec.day else None
        rule, item.wall = anchor(rule, MIDNIGHT, UTC, after, first or today)[0], None
    else:
        after, first = now, spec.at_ms
        if spec.day and first is None:
            first = instant_of(spec.day, spec.wall or MIDNIGHT, item.zone)
        rule, wall = anchor(rule, spec.wall, item.zone, now, first)
        item.wall = wall
    item.repeat = rule
    if item.kind is Kind.EVENT:
        _start_at(item, _first_start(item, rule, first, after), now)
    elif not item.has_rounds:
        item.series = item.series or (item.id if item.kind is Kind.TODO else None)
        if first is None or (item.kind is not Kind.TODO and first < now):
            first = rounds_of(rule, *item.clock).after(after)
        _start_at(item, first, now)
    elif (rule, item.wall, item.tz) != (old.repeat, old.wall, old.tz):
        item.progress.since = min(now, first - SECOND) if first and first >= now else now
        _start_at(item, rounds_of(rule, *item.clock).after(item.progress.since), now)


def _first_start(item: Item, rule: Repeat, first: int | None, after: int) -> int | None:
    """An event's record holds the very first start, so its rule always has a start too."""
    rounds = rounds_of(rule, *item.clock)
    if rule.start:
        return rounds.after(MIN_MS - DAY)
    first = rounds.after(first - SECOND if first else after)
    if first is not None:
        item.repeat = replace(rule, start=local_of(first, item.clock[1]).date().isoformat())
    return first


def _start_at(item: Item, first: int | None, now: int) -> None:
    if first is None:
        raise bad_input(
            f"The repeat {quoted(item.repeat and repeat_data(item.repeat))} has no round left "
            f"after {local_text(now, item.zone)} in {item.tz}. "
            "Give a later until, or a larger count."
        )
    at, day = first if item.wall else None, local_of(first, item.clock[1]).date()
    item.progress.moved, item.progress.slot = (), None
    if item.has_rounds:
        item.at, item.date = at, day
    else:
        occurrences.arm_at(item, at, day, now)


MAX_MOVED = 200


def move_next_round(item: Item, times: Patch, settings: Settings, now: int) -> None:
    if others := sorted(times.values.keys() - {*WHEN}):
        raise bad_input(f"once moves a round's time, so it cannot change {others[0]}. Drop one.")
    spec = spec_in(item, times, now, past=item.kind is Kind.TODO)
    if spec == NOTHING:
        raise bad_input("once needs a time to move the next round to. Give at, wall or date.")
    if item.has_rounds:
        return _move_coming(item, spec, settings, now)
    had, item.progress.slot = timespec.own_time(item), item.progress.slot or item.sort_time
    move_own_round(item, spec._replace(day=spec.day or had.day), had, now)
    return None if item.kind is Kind.TODO else timespec.check_ahead(item, item.at, now)


def move_own_round(item: Item, spec: TimeSpec, had: TimeSpec, now: int) -> None:
    """For an item that stands for one round, as a todo does."""
    spec = timespec.completed(item, spec, had, now)
    occurrences.arm_at(item, spec.at_ms, spec.day, now)


def _move_coming(item: Item, spec: TimeSpec, settings: Settings, now: int) -> None:
    coming = next(occurrences.pending_times(item, settings, now, now), None)
    if coming is None:
        raise bad_input(f"{quoted(item.title)} has no next round to move. Leave out once.")
    had = at_instant(coming, item.clock[1])
    spec = timespec.completed(item, spec._replace(day=spec.day or had.day), had, now)
    assert spec.day is not None
    to = spec.at_ms or instant_of(spec.day, MIDNIGHT, UTC)
    timespec.check_ahead(item, to, now)
    slot = next((old for old, new in item.progress.moved if new == coming), coming)
    kept = tuple(pair for pair in item.progress.moved if pair[0] != slot)
    item.progress.moved = kept if slot == to else (*kept[1 - MAX_MOVED :], (slot, to))
