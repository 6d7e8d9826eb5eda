"""Giving an item a rule: pinning it to a start and a time of day, and finding its first round.

An edit keeps what it does not mean to change: the rule's start, days, times and end.
"""

from datetime import time
from itertools import islice

from msgspec.structs import replace

from vyre_planner.engine import occurrences, rounds, timespec
from vyre_planner.engine.rounds import BEFORE_ALL
from vyre_planner.engine.rule_parts import (
    ELAPSED,
    count_of,
    day_of,
    has_own_time,
    names_days,
    next_original,
    rounds_left,
    rounds_on,
    with_count,
)
from vyre_planner.engine.timespec import TimeSpec, local_text
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.fields import Json
from vyre_planner.model.item import DATED_KINDS, MIDNIGHT, UTC, Item, Kind, day_ms
from vyre_planner.model.settings import Settings
from vyre_planner.when.as_rrule import at_times_of, endless_rule
from vyre_planner.when.locale import Locale
from vyre_planner.when.repeat import FREQ, Repeat, read_repeat, repeat_data
from vyre_planner.when.rounds import anchor, rounds_of
from vyre_planner.when.rrule import read_rrule
from vyre_planner.when.wall import (
    DAY,
    MAX_MS,
    MINUTE,
    SECOND,
    instant_of,
    iso_text,
    local_of,
    wall_text,
)

_TIME_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND")
_LONG_UNITS = ("week", "month", "year")


def read_rule(
    item: Item,
    value: Json | str | None,
    spec: TimeSpec,
    settings: Settings,
    now: int,
    locale: Locale,
) -> tuple[Repeat | None, TimeSpec]:
    """The rule, and what was said, with any time of day that the rule's words add."""
    if value is None:
        return None, spec
    if item.kind is Kind.NOTE:
        raise bad_input("A note never rings, so it cannot repeat. Add a reminder or a todo.")
    if isinstance(value, str) and "FREQ=" not in value.upper():
        from vyre_planner.parser import parse_repeat

        rule, wall = parse_repeat(value, now=now, tz=item.tz, locale=locale)
        spec = spec._replace(wall=spec.wall or wall)
        rule = _with_end_of(item, _with_times_of(item, rule, spec), wall, settings, now)
    else:
        rule = read_repeat({"rrule": value} if isinstance(value, str) else value)
        rule = rule if rule.rrule else _with_times_of(item, rule, spec)
    if rule.from_ and item.kind in (Kind.EVENT, Kind.JOB):
        raise bad_input('Only a todo, reminder or alarm repeats from "done". Drop repeat.from.')
    return rule, spec


def _with_times_of(item: Item, rule: Repeat, spec: TimeSpec) -> Repeat:
    """New days that name no time keep all of a day's times, so that no dose is dropped."""
    old = item.repeat
    if old is None or old.rrule is None or spec.wall or has_own_time(rule):
        return rule
    parts = read_rrule(old.rrule)
    if parts.within_day or max(len(parts.byhour), len(parts.byminute)) < 2:
        return rule
    kept = None if rule.from_ else at_times_of(rule, old)
    is_no_change = kept == endless_rule(old) and not (spec.day or rule.start or _has_end(rule))
    if kept is None or is_no_change:
        raise bad_input(
            f"{quoted(item.title)} comes several times a day, and the new repeat names no time. "
            'Give it with its times, such as "every day at 9:00" or "monthly at 9:00 and 21:00".'
        )
    return replace(rule, every=None, interval=1, days=(), rrule=kept)


def _with_end_of(
    item: Item, rule: Repeat, wall: time | None, settings: Settings, now: int
) -> Repeat:
    """New words that name no end keep the old one, so that a course does not become endless.

    The same words less their end do take it off.
    """
    old, series = item.repeat, rounds.rule_of(item)
    if old is None or series is None or _has_end(rule) or not _has_end(old):
        return rule
    endless = replace(
        old, start=None, until=None, count=None, rrule=old.rrule and endless_rule(old)
    )
    same_time = wall in (None, item.wall) or bool(rule.rrule and has_own_time(rule))
    if replace(_with_days_of(rule, old), start=None) == endless and same_time:
        return rule
    if count_of(old) is None:
        last = series.latest(MAX_MS)
        return replace(rule, until=old.until or (None if last is None else str(day_of(item, last))))
    own = rounds.own_round(item)
    coming = own.original if own else next_original(item, settings, now)
    if item.kind is Kind.EVENT or old.from_ or coming is None:
        return replace(rule, count=count_of(old))  # It is still counted from the first round.
    return replace(rule, count=rounds_left(item, coming) or None)


def _has_end(rule: Repeat) -> bool:
    return bool(rule.until or count_of(rule) or (rule.rrule and read_rrule(rule.rrule).until))


def set_rule(
    item: Item, old: Item, rule: Repeat, spec: TimeSpec, had: TimeSpec, settings: Settings, now: int
) -> None:
    """A new rule. It starts from the item's own time, unless it or the caller names another."""
    is_placed = spec.day or rule.start
    if old.repeat and not is_placed and not rule.from_:
        rule = _with_days_of(rule, old.repeat)
    if old.repeat and old.has_rounds and item.has_rounds:
        if not is_placed:
            rule = replace(rule, start=_kept_start(old, old.repeat, rule, spec, settings, now))
    elif not is_placed and (item.kind in DATED_KINDS or (old.at or now) > now):
        spec = spec._replace(day=had.day)
        if rule.every in ELAPSED:
            spec = spec._replace(wall=spec.wall or had.wall)
    if not (spec.wall or has_own_time(rule)):
        spec = spec._replace(wall=item.wall or had.wall or timespec.default_wall(item))
    _pin(item, old, rule, spec, settings, now)
    if not is_placed and has_own_time(rule) and (wall := _kept_place_in_day(item, old, now)):
        _pin(item, old, rule, spec._replace(wall=wall), settings, now)


def _kept_place_in_day(item: Item, old: Item, now: int) -> time | None:
    """A series that begins with a day's second dose still does under new times."""
    was, now_is = (_first_round(one) for one in (old, item))
    if was is None or now_is is None or day_of(old, was) != day_of(item, now_is):
        return None
    before, after = (list(islice(rounds_on(one, day_of(old, was)), 25)) for one in (old, item))
    if was not in before[1:] or not (item.repeat and item.repeat.rrule):
        return None
    if len(before) == len(after) < 25:
        first = after[before.index(was)]
    elif day_of(old, was) > day_of(old, now):
        first = next((at for at in after if at >= was), now_is)
    else:
        return None
    is_owed = first > now or item.kind is Kind.TODO
    return local_of(first, item.zone).time() if first > now_is and is_owed else None


def _first_round(item: Item) -> int | None:
    series = rounds.rule_of(item)
    if series is None or not item.has_rounds:
        return None if series is None else item.at
    return series.after(BEFORE_ALL) if item.repeat and item.repeat.start else None


def _with_days_of(rule: Repeat, old: Repeat) -> Repeat:
    """ "Every 2 weeks" in place of "every Tuesday" is still on Tuesdays."""
    if rule.every is None or names_days(rule):
        return rule
    if rule.every == old.every:
        return replace(rule, days=old.days, day=old.day, nth=old.nth)
    days = _day_parts(old)
    if rule.every not in _LONG_UNITS or not (old.rrule and days):
        return rule
    if read_rrule(old.rrule).freq != FREQ[rule.every]:
        return rule
    parts = [f"FREQ={FREQ[rule.every]}", f"INTERVAL={rule.interval}", *days]
    return replace(rule, every=None, interval=1, rrule=";".join(parts))


def _day_parts(rule: Repeat) -> list[str]:
    """What an RRULE says of its days."""
    parts = (rule.rrule or "").split(";")
    return sorted(p for p in parts if p.startswith("BY") and not p.startswith(_TIME_PARTS))


def _kept_start(
    old: Item, old_rule: Repeat, rule: Repeat, spec: TimeSpec, settings: Settings, now: int
) -> str | None:
    """Where a series starts under a new rule that names no start. None is from now."""
    series, coming = rounds.rule_of(old), next_original(old, settings, now)
    first = series.after(BEFORE_ALL) if series and old_rule.start else None
    if first is None or coming is None:
        keeps_first = False
    elif old.kind is Kind.EVENT:
        keeps_first = bool(old_rule.count or not rule.count)  # It keeps its past.
    else:
        same_pace = (rule.every, rule.interval) == (old_rule.every, old_rule.interval)
        keeps_first = first > now or (same_pace and not rule.rrule and rule.count == old_rule.count)
    if rule.every in ELAPSED:
        at = first if keeps_first else coming if old_rule.every in ELAPSED else None
        if at is None or spec.wall is None:
            return None if at is None else iso_text(at)
        return day_of(old, at).isoformat() if at > now else None
    if keeps_first and first is not None:
        return (
            old_rule.start if ":" not in (old_rule.start or "") else day_of(old, first).isoformat()
        )
    same_days = (rule.days, rule.day, rule.nth) == (old_rule.days, old_rule.day, old_rule.nth)
    is_long = rule.every in _LONG_UNITS or (rule.rrule and "DAILY" not in rule.rrule)
    same_days = same_days and _day_parts(rule) == _day_parts(old_rule)
    follows_on = is_long and (not names_days(rule) or (same_days and not has_own_time(rule)))
    return day_of(old, coming).isoformat() if follows_on and coming is not None else None


def shift_rule(
    item: Item, old: Item, rule: Repeat, spec: TimeSpec, had: TimeSpec, settings: Settings, now: int
) -> None:
    """The same rule from a new date or at a new time of day."""
    if spec.wall and rule.rrule:
        rule = _freed_of_its_time(item, rule, spec, spec.wall)
    coming = next_original(old, settings, now) if old.has_rounds else None
    if item.kind is Kind.EVENT and spec.day and rule.every not in ELAPSED:
        on_its_day = spec.day in (old.date, coming and day_of(old, coming))
        spec = TimeSpec(wall=spec.wall) if on_its_day else spec  # Then it keeps its past.
    if spec.day or (spec.wall and rule.every in ELAPSED):
        if coming is not None and item.kind is not Kind.EVENT:
            rule = with_count(rule, rounds_left(old, coming))
        if spec.day is None and coming is not None and day_of(old, coming) > day_of(old, now + DAY):
            spec = spec._replace(day=day_of(old, coming))  # It has yet to begin.
        if coming is None or spec.day != day_of(old, coming):
            # The rule lets go of the day that it took from its old start.
            days = () if rule.every == "week" and len(rule.days) == 1 else rule.days
            rule = replace(rule, days=days, day=-1 if rule.day == -1 else None)
        rule = replace(rule, start=None)
    day = spec.day or (None if item.has_rounds else had.day)
    spec = spec._replace(day=day, wall=spec.wall or item.wall or had.wall)
    _pin(item, old, rule, spec, settings, now)


def _freed_of_its_time(item: Item, rule: Repeat, spec: TimeSpec, wall: time) -> Repeat:
    """An RRULE that names one time of day gives it up for the new one. Several cannot."""
    text = rule.rrule or ""
    parts = read_rrule(text)
    if len(parts.byhour) > 1 or len(parts.byminute) > 1 or (parts.within_day and parts.byhour):
        minutes = parts.byminute or ((item.wall or wall).minute,)
        if spec.day and wall.hour in (parts.byhour or range(24)) and wall.minute in minutes:
            return rule  # One of its own times, to start from.
        raise bad_input(
            f"{quoted(item.title)} comes several times a day, so {wall_text(wall)} cannot be its "
            'one time. Give a repeat with all of them, such as "every day at 9:00 and 21:00", '
            "or move one with round."
        )
    timeless = (p for p in text.split(";") if not p.startswith(_TIME_PARTS))
    return replace(rule, rrule=";".join(timeless))


def _pin(item: Item, old: Item, rule: Repeat, spec: TimeSpec, settings: Settings, now: int) -> None:
    if item.all_day and has_own_time(rule):
        raise bad_input("An all-day event cannot repeat at times of day. Drop all_day.")
    if item.all_day or not (spec.wall or has_own_time(rule)):
        # Dates alone are counted in UTC, and today is one of them.
        today = day_ms(local_of(now, settings.of(item).zone).date())
        after, first = today - 1, day_ms(spec.day) if spec.day else None
        rule = anchor(rule, MIDNIGHT, UTC, after, today if first is None else first)[0]
        item.wall = None
    else:
        after, first = now, spec.at_ms
        if spec.day and first is None:
            first = instant_of(spec.day, spec.wall or MIDNIGHT, item.zone)
        rule, item.wall = anchor(rule, spec.wall, item.zone, now, first)
    item.repeat = rule
    if old.repeat is None and (opening := _opens_this_minute(item, rule, now)):
        after, first, now = opening - SECOND, opening, opening
    if item.kind is Kind.EVENT:
        _start_at(item, _first_start(item, rule, first, after), now)
    elif not item.has_rounds:
        item.series = item.series or (item.id if item.kind is Kind.TODO else None)
        if first is not None and item.wall and not spec.wall:  # A day, and the rule has the time.
            first = rounds_of(rule, *item.clock).after(first - SECOND)
        if first is None or (item.kind is not Kind.TODO and first < now):
            first = rounds_of(rule, *item.clock).after(after)
        _start_at(item, first, now)
    elif (rule, item.wall, item.tz) != (old.repeat, old.wall, old.tz):
        is_ahead = first is not None and first >= now
        item.progress.since = since = min(now, first - SECOND) if first and is_ahead else now
        _start_at(item, rounds_of(rule, *item.clock).after(since), now)


def _opens_this_minute(item: Item, rule: Repeat, now: int) -> int | None:
    """The first round of a rule "starting now", which is a moment ago by the time it is saved."""
    first = rounds_of(rule, *item.clock).after(BEFORE_ALL) if rule.start and item.wall else None
    return first if first is not None and now - MINUTE < first <= now else None


def _first_start(item: Item, rule: Repeat, first: int | None, after: int) -> int | None:
    """An event's record holds the very first start, so its rule always has a start too."""
    series = rounds_of(rule, *item.clock)
    if rule.start:
        return series.after(BEFORE_ALL - DAY)
    first = series.after(after if first is None else first - SECOND)
    if first is not None:
        item.repeat = replace(rule, start=day_of(item, first).isoformat())
    return first


def _start_at(item: Item, first: int | None, now: int) -> None:
    if first is None:
        raise bad_input(
            f"The repeat {quoted(item.repeat and repeat_data(item.repeat))} has no round left "
            f"after {local_text(now, item.zone)} in {item.tz}. "
            "Give a later until, or a larger count."
        )
    at, item.progress.slot = first if item.wall else None, None
    if item.has_rounds:
        item.at, item.date = at, day_of(item, first)
    else:
        occurrences.arm_at(item, at, day_of(item, first), now)
