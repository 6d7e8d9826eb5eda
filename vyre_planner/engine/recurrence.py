"""Giving an item a rule: pinning it to a start and a time of day, and finding its first round.

An edit keeps what it does not mean to change: the rule's start and days, the rounds that are left,
and what was done to single rounds.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import date, time
from itertools import islice, takewhile

from msgspec.structs import replace

from vyre_planner.engine import occurrences, rounds, timespec
from vyre_planner.engine.rounds import BEFORE_ALL
from vyre_planner.engine.timespec import TimeSpec, local_text
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.fields import Json
from vyre_planner.model.item import DATED_KINDS, MIDNIGHT, UTC, Item, Kind, day_ms
from vyre_planner.model.overrides import in_order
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

_NAMES_ITS_TIMES = re.compile(r"HOURLY|MINUTELY|BYHOUR", re.IGNORECASE)
_TIME_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND")
_ELAPSED = ("minute", "hour")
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
    if old is None or old.rrule is None or spec.wall or _has_own_time(rule):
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
    same_time = wall in (None, item.wall) or bool(rule.rrule and _has_own_time(rule))
    if replace(_with_days_of(rule, old), start=None) == endless and same_time:
        return rule
    if _count_of(old) is None:
        last = series.latest(MAX_MS)
        return replace(
            rule, until=old.until or (None if last is None else str(_day_of(item, last)))
        )
    own = rounds.own_round(item)
    coming = own.original if own else _next_original(item, settings, now)
    if item.kind is Kind.EVENT or old.from_ or coming is None:
        return replace(rule, count=_count_of(old))  # It is still counted from the first round.
    return replace(rule, count=rounds_left(item, coming) or None)


def _has_end(rule: Repeat) -> bool:
    return bool(rule.until or _count_of(rule) or (rule.rrule and read_rrule(rule.rrule).until))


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
        if rule.every in _ELAPSED:
            spec = spec._replace(wall=spec.wall or had.wall)
    if not (spec.wall or _has_own_time(rule)):
        spec = spec._replace(wall=item.wall or had.wall or timespec.default_wall(item))
    _pin(item, old, rule, spec, settings, now)
    if not is_placed and _has_own_time(rule) and (wall := _kept_place_in_day(item, old, now)):
        _pin(item, old, rule, spec._replace(wall=wall), settings, now)


def _kept_place_in_day(item: Item, old: Item, now: int) -> time | None:
    """A series that begins with a day's second dose still does under new times."""
    was, now_is = (_first_round(one) for one in (old, item))
    if was is None or now_is is None or _day_of(old, was) != _day_of(item, now_is):
        return None
    before, after = (list(islice(rounds_on(one, _day_of(old, was)), 25)) for one in (old, item))
    if was not in before[1:] or not (item.repeat and item.repeat.rrule):
        return None
    if len(before) == len(after) < 25:
        first = after[before.index(was)]
    elif _day_of(old, was) > _day_of(old, now):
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


def _names_days(rule: Repeat) -> bool:
    return bool(rule.days or rule.day or rule.nth or "BY" in (rule.rrule or ""))


def _with_days_of(rule: Repeat, old: Repeat) -> Repeat:
    """ "Every 2 weeks" in place of "every Tuesday" is still on Tuesdays."""
    if rule.every is None or _names_days(rule):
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
    series, coming = rounds.rule_of(old), _next_original(old, settings, now)
    first = series.after(BEFORE_ALL) if series and old_rule.start else None
    if first is None or coming is None:
        keeps_first = False
    elif old.kind is Kind.EVENT:
        keeps_first = bool(old_rule.count or not rule.count)  # It keeps its past.
    else:
        same_pace = (rule.every, rule.interval) == (old_rule.every, old_rule.interval)
        keeps_first = first > now or (same_pace and not rule.rrule and rule.count == old_rule.count)
    if rule.every in _ELAPSED:
        at = first if keeps_first else coming if old_rule.every in _ELAPSED else None
        if at is None or spec.wall is None:
            return None if at is None else iso_text(at)
        return _day_of(old, at).isoformat() if at > now else None
    if keeps_first and first is not None:
        return (
            old_rule.start if ":" not in (old_rule.start or "") else _day_of(old, first).isoformat()
        )
    same_days = (rule.days, rule.day, rule.nth) == (old_rule.days, old_rule.day, old_rule.nth)
    is_long = rule.every in _LONG_UNITS or (rule.rrule and "DAILY" not in rule.rrule)
    same_days = same_days and _day_parts(rule) == _day_parts(old_rule)
    follows_on = is_long and (not _names_days(rule) or (same_days and not _has_own_time(rule)))
    return _day_of(old, coming).isoformat() if follows_on and coming is not None else None


def shift_rule(
    item: Item, old: Item, rule: Repeat, spec: TimeSpec, had: TimeSpec, settings: Settings, now: int
) -> None:
    """The same rule from a new date or at a new time of day."""
    if spec.wall and rule.rrule:
        rule = _freed_of_its_time(item, rule, spec, spec.wall)
    coming = _next_original(old, settings, now) if old.has_rounds else None
    if item.kind is Kind.EVENT and spec.day and rule.every not in _ELAPSED:
        on_its_day = spec.day in (old.date, coming and _day_of(old, coming))
        spec = TimeSpec(wall=spec.wall) if on_its_day else spec  # Then it keeps its past.
    if spec.day or (spec.wall and rule.every in _ELAPSED):
        if coming is not None and item.kind is not Kind.EVENT:
            rule = _with_count(rule, rounds_left(old, coming))
        if (
            spec.day is None
            and coming is not None
            and _day_of(old, coming) > _day_of(old, now + DAY)
        ):
            spec = spec._replace(day=_day_of(old, coming))  # It has yet to begin.
        if coming is None or spec.day != _day_of(old, coming):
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


def _has_own_time(rule: Repeat) -> bool:
    named = ":" in (rule.start or "") or _NAMES_ITS_TIMES.search(rule.rrule or "")
    return rule.every in _ELAPSED or bool(named)


def _pin(item: Item, old: Item, rule: Repeat, spec: TimeSpec, settings: Settings, now: int) -> None:
    if item.all_day and _has_own_time(rule):
        raise bad_input("An all-day event cannot repeat at times of day. Drop all_day.")
    if item.all_day or not (spec.wall or _has_own_time(rule)):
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
        item.repeat = replace(rule, start=_day_of(item, first).isoformat())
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
        item.at, item.date = at, _day_of(item, first)
    else:
        occurrences.arm_at(item, at, _day_of(item, first), now)


def _day_of(item: Item, ms: int) -> date:
    return local_of(ms, item.clock[1]).date()


def _next_original(item: Item, settings: Settings, now: int) -> int | None:
    """The rule's first round that is still to come, whatever has been done to it."""
    series = rounds.rule_of(item)
    if series is None:
        return None
    if item.kind is Kind.EVENT:
        return series.after(now - item.length_ms - 1)
    return series.after(max(now - 1, occurrences.floor(item, settings, now)))


def _count_of(rule: Repeat) -> int | None:
    return rule.count or (read_rrule(rule.rrule).count if rule.rrule else None)


def _with_count(rule: Repeat, count: int | None) -> Repeat:
    if count is None or count == _count_of(rule):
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
    count = _count_of(item.repeat) if item.repeat else None
    if item.repeat is None or count is None:
        return None
    return count - _rounds_before(item, item.repeat, ms, count)


def starting_at(item: Item, first: int) -> tuple[Repeat, time | None]:
    """The item's rule and time of day, less the rounds before `first`."""
    assert item.repeat is not None
    rule, wall = _with_count(item.repeat, rounds_left(item, first)), item.wall
    local = local_of(first, item.clock[1])
    if rule.every == "year" and rule.start and not _names_days(rule):
        day = date.fromisoformat(rule.start).day  # 29 February must outlive a common year.
        rule = rule if day == local.day else replace(rule, day=day)
    if _has_own_time(rule):
        wall = local.time().replace(microsecond=0, fold=0)
    start = iso_text(first) if rule.every in _ELAPSED else local.date().isoformat()
    return replace(rule, start=start), wall


def ending_before(item: Item, ms: int) -> Repeat:
    """The item's rule, less the rounds from `ms` on."""
    rule, series = item.repeat, rounds.rule_of(item)
    assert rule is not None and series is not None
    last, following = series.latest(ms - 1), series.after(ms - 1)
    if last is None or following is None:
        return rule
    endless = replace(rule, count=None, until=None, rrule=rule.rrule and endless_rule(rule))
    if _day_of(item, last) < _day_of(item, following):
        return replace(endless, until=_day_of(item, last).isoformat())
    if rule.rrule:
        return replace(endless, rrule=f"{endless.rrule};UNTIL={local_of(last, UTC):%Y%m%dT%H%M%SZ}")
    first = series.after(BEFORE_ALL) or last
    return replace(endless, count=(last - first) // (following - last) + 1)


def keep_rounds(item: Item, old: Item, settings: Settings, now: int) -> None:
    """After a change to the whole series, what was done to single rounds goes along with them."""
    if not (item.recurs and old.recurs):
        item.exceptions = ()
        return
    if (item.repeat, item.clock) == (old.repeat, old.clock):
        return
    kept = []
    for one in old.exceptions:
        to = one.round if one.added else _counterpart(item, old, one.round, settings, now)
        if to is not None:
            moves_with_it = one.end is not None and one.at is None
            end = one.end + to - one.round if one.end is not None and moves_with_it else one.end
            at = one.at if one.at != to and (item.wall is None) == (old.wall is None) else None
            kept.append(replace(one, round=to, at=at, end=end if at or moves_with_it else None))
    item.exceptions = in_order(kept)
    if item.kind is not Kind.EVENT and item.wall:
        ahead = (second * 1000 for second in old.progress.spent_s if second * 1000 > now)
        moved = (_counterpart(item, old, at, settings, now) for at in ahead)
        spent = {*item.progress.spent_s, *(at // 1000 for at in moved if at is not None)}
        item.progress.spent_s = tuple(sorted(spent))


def _counterpart(item: Item, old: Item, original: int, settings: Settings, now: int) -> int | None:
    """The new rule's round that stands for one of the old rule's."""
    series = rounds.rule_of(item)
    assert item.repeat is not None
    if series is None:
        return None
    if item.repeat.every in _ELAPSED and series.latest(original) != original:
        was, now_is = _next_original(old, settings, now), _next_original(item, settings, now)
        original += 0 if was is None or now_is is None else now_is - was
    if series.latest(original) == original:
        return original
    day = _day_of(old, original)
    before, after = (list(islice(rounds_on(one, day), 25)) for one in (old, item))
    is_matched = len(before) == len(after) < 25 and original in before
    to = after[before.index(original)] if is_matched else None
    return to if to is not None and series.latest(to) == to else None


def rounds_on(item: Item, day: date) -> Iterator[int]:
    """The rule's rounds on one date, with any of its times that its start or end cuts off."""
    rule, series = item.repeat, rounds.rule_of(item)
    if rule and rule.rrule and rule.start and ":" not in rule.start and item.wall:
        parts = read_rrule(rule.rrule)
        if series and parts.byhour and not parts.within_day:
            whole_days = Repeat(rrule=endless_rule(rule), start=rule.start)
            series = rounds_of(whole_days, time(0, item.wall.minute), item.zone)
    following = series.following(instant_of(day, MIDNIGHT, item.clock[1]) - 1) if series else ()
    return takewhile(lambda at: _day_of(item, at) == day, following)


def is_same_course(item: Item, old: Item) -> bool:
    """Whether a new rule counts as many rounds as the old one, from the same start."""
    new, was = item.repeat, old.repeat
    return bool(new and was and (new.start, _count_of(new)) == (was.start, _count_of(was)))


def keep_count(item: Item, old: Item, settings: Settings, now: int) -> None:
    """A new hour that has passed today costs a counted rule no round: it gains one at its end."""
    was, now_is = _next_original(old, settings, now), _next_original(item, settings, now)
    count = _count_of(item.repeat) if item.repeat else None
    if item.repeat is None or count is None or was is None or now_is is None:
        return
    lost = (rounds_left(old, was) or 0) - (rounds_left(item, now_is) or 0)
    if lost > 0:
        item.repeat = _with_count(item.repeat, count + lost)


def make_up_for(item: Item, old: Item, spared: list[int], settings: Settings, now: int) -> None:
    """A new rule that took over the rounds left does not spend them on rounds already had."""
    count = _count_of(item.repeat) if item.repeat else None
    coming = _next_original(old, settings, now)
    if item.repeat is None or count is None or coming is None or not spared:
        return
    if rounds_left(item, spared[0]) == rounds_left(old, coming):
        item.repeat = _with_count(item.repeat, count + len(spared))
