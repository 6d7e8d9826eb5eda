"""Puts an item in time, from whichever of its time fields a caller gives.

The zone comes first, then the start, then the length. `recurrence` does the start of a repeat.
"""

from datetime import time

from vyre_planner.engine import carry_over, occurrences, recurrence, timers, timespec
from vyre_planner.engine.timespec import NOTHING, TimeSpec, is_offset, local_text
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.item import DATED_KINDS, FLOATING_KINDS, MIDNIGHT, UTC, Item, Kind
from vyre_planner.model.patch import WHEN, Patch
from vyre_planner.model.settings import Settings
from vyre_planner.when.locale import DEFAULT_LOCALE, Locale
from vyre_planner.when.wall import DAY, HOUR, MAX_MS, MIN_MS, check_year, instant_of

_MAY_BE_PAST = DATED_KINDS | {Kind.NOTE}


def set_times(
    item: Item,
    patch: Patch,
    settings: Settings,
    now: int,
    past: bool = False,
    locale: Locale = DEFAULT_LOCALE,
) -> None:
    """Lay the patch's time fields over the item. `past` lets an alarm or reminder be late."""
    past = past or item.kind in _MAY_BE_PAST
    old = item.copy()
    _set_zone(item, patch, settings)
    spec = timespec.spec_in(item, patch, now, past, locale)
    if item.kind is Kind.TIMER:
        timers.set_length(item, patch, spec, now, past)
        return
    if spec.day and (item.kind is not Kind.TODO or spec.wall or item.wall or patch.repeat):
        check_year("The date", spec.day)
    if spec.tz and spec.tz != item.tz:
        item.tz, item.floating = spec.tz, False
    if "repeat" in patch:
        item.repeat, spec = recurrence.read_rule(item, patch.repeat, spec, settings, now, locale)
    _set_start(item, old, patch, spec, settings, now)
    if item.kind is Kind.EVENT:
        _set_end(item, old, patch, now, locale)
    elif "duration_ms" in patch:
        item.duration_ms = patch.duration_ms
    if not (MIN_MS <= (item.at or 0) <= MAX_MS and MIN_MS <= (item.end or 0) <= MAX_MS):
        raise bad_input("It would start or end out of range. Keep it in the years 1000 to 9998.")
    carry_over.keep_rounds(item, old, settings, now)
    if not past and item.at != old.at and not item.has_rounds:
        timespec.check_ahead(item, item.at, now)


def _set_zone(item: Item, patch: Patch, settings: Settings) -> None:
    if patch.floating and patch.tz and patch.tz != settings.of(item).timezone:
        raise bad_input(
            f"A floating item follows the timezone setting ({settings.of(item).timezone}), "
            f"so it cannot have tz {quoted(patch.tz)}. Drop one of the two."
        )
    if patch.floating is not None:
        item.floating = patch.floating
    elif patch.tz:
        item.floating = False
    elif patch.has_any(("floating", "tz")):
        item.floating = item.kind in FLOATING_KINDS
    if item.floating or "tz" in patch:
        item.tz = patch.tz or settings.of(item).timezone


def _set_start(
    item: Item, old: Item, patch: Patch, spec: TimeSpec, settings: Settings, now: int
) -> None:
    had = _kept_time(item, old, patch, spec)
    if item.repeat is None:
        _set_once(item, old, spec, had, now)
    elif "repeat" in patch:
        recurrence.set_rule(item, old, item.repeat, spec, had, settings, now)
    elif not item.has_rounds and (spec.day or item.tz != old.tz):
        # A new date moves this round of a series alone. Its slot in the rule is remembered.
        if item.progress.slot is None and item.tz == old.tz:
            item.progress.slot = old.sort_time
        spec = timespec.completed(item, spec, had, now)
        occurrences.arm_at(item, spec.at_ms, spec.day, now)
    else:
        recurrence.shift_rule(item, old, item.repeat, spec, had, settings, now)


def _kept_time(item: Item, old: Item, patch: Patch, spec: TimeSpec) -> TimeSpec:
    """Clear what a null takes away, and give the date and time of day that are left."""
    if spec == NOTHING and any(map(patch.clears, ("at", "due", "date"))):
        if item.kind is Kind.EVENT:
            raise bad_input("An event cannot be without a start. Give at, or a date.")
        item.at = item.date = item.wall = item.progress.slot = None
        if not patch.repeat:
            item.repeat = None
        return NOTHING
    had = timespec.own_time(old)
    if item.kind in DATED_KINDS:
        if item.kind is Kind.EVENT and (spec.wall or "all_day" in patch):
            item.all_day = bool(patch.all_day)
        if item.all_day or (not spec.wall and (patch.clears("at") or patch.clears("wall"))):
            item.at = item.wall = None
            return TimeSpec(day=had.day)
    return had


def _set_once(item: Item, old: Item, spec: TimeSpec, had: TimeSpec, now: int) -> None:
    item.progress.slot = None
    if spec == NOTHING and item.at is not None and (old.tz == item.tz or not old.wall):
        if old.has_rounds:  # The repeat is taken off, and its next round stays as a one-off.
            item.progress.since = None
        return
    spec = timespec.completed(item, spec, had, now)
    # A floating item follows its wall time, and "in two hours" has none to follow.
    on_the_wall = not (spec.elapsed and item.floating) or item.kind in DATED_KINDS
    item.wall = time(spec.wall.hour, spec.wall.minute) if spec.wall and on_the_wall else None
    occurrences.arm_at(item, spec.at_ms, spec.day if on_the_wall else None, now)


def move_own_round(item: Item, patch: Patch, now: int, locale: Locale) -> None:
    """Move the one round that a todo stands for. Its slot in the rule is remembered."""
    if not patch.has_any(WHEN):
        return
    spec = timespec.spec_in(item, patch, now, item.kind is Kind.TODO, locale)
    had = timespec.own_time(item)
    if spec == NOTHING:
        raise bad_input("A round cannot be without a time. Give at, wall or date.")
    if item.progress.slot is None:
        item.progress.slot = item.sort_time
    spec = timespec.completed(item, spec._replace(day=spec.day or had.day), had, now)
    occurrences.arm_at(item, spec.at_ms, spec.day, now)
    if item.kind is not Kind.TODO:
        timespec.check_ahead(item, item.at, now)


def _set_end(item: Item, old: Item, patch: Patch, now: int, locale: Locale) -> None:
    """Once an event's start is set. One that is moved keeps its length."""
    start = item.sort_time
    if start is None:
        raise bad_input('An event needs a start. Give at, such as "friday 12pm", or a date.')
    if patch.all_day is False and not item.wall:
        raise bad_input('An event that is not all day needs a time of day. Give wall, as "09:00".')
    item.all_day, item.at = item.at is None, start
    if patch.end is not None:
        end = read_end(item, patch, start, now, locale)
    elif patch.duration_ms:
        end = start + patch.duration_ms
    elif patch.clears("end") or old.at is None or old.end is None or old.all_day != item.all_day:
        end = start + (DAY if item.all_day else HOUR)
    else:
        end = start + old.length_ms
    item.end = max(end, start + DAY) if item.all_day else end


def _end_counts_from_start(patch: Patch) -> bool:
    """Whether the end is "1pm", "2 hours" or "+2h". But two offsets are both counted from now."""
    end = patch.end
    if is_offset(end):
        return not is_offset(patch.at)
    if not isinstance(end, str) or "in" in end.lower().split():
        return False
    from vyre_planner.parser import parse_duration

    return timespec.wall_in(end) is not None or parse_duration(end) is not None


def read_end(item: Item, patch: Patch, start: int, now: int, locale: Locale) -> int:
    """The end that a patch gives to an event, or to one of its rounds, that begins at `start`."""
    assert patch.end is not None
    counted_from = start if _end_counts_from_start(patch) else now
    spec = timespec.read_time(
        "end", patch.end, Kind.EVENT, item.zone, counted_from, past=True, locale=locale
    )
    if spec.at_ms is not None and (not item.all_day or spec.at_ms % DAY == 0):
        end = spec.at_ms
    else:
        assert spec.day is not None
        check_year("end", spec.day)
        end = instant_of(spec.day, MIDNIGHT, UTC if item.all_day else item.zone)
    if end < start:
        raise bad_input(
            f"The end {local_text(end, item.zone)} is before the start "
            f"{local_text(start, item.zone)}. Give a later end."
        )
    return max(end, start + DAY) if item.all_day else end
