"""When an item rings: its times, which of them are used up, and when it next needs the engine.

A *time* is what the item is set for: a round of its rule, or an event's start. A *moment* is a
time or a snooze that is to ring, with the second that names it in a key. An item's `progress`
says which times are used up: all up to a watermark, and a few single ones after it.
"""

from collections.abc import Iterator
from datetime import date
from heapq import merge
from typing import NamedTuple

from vyre_planner.errors import PlannerError
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import MIDNIGHT, TIME_FIELDS, UTC, Item, Kind, State
from vyre_planner.model.quiet import release
from vyre_planner.model.settings import Settings
from vyre_planner.when.rounds import Rounds, rounds_of
from vyre_planner.when.wall import MIN_MS, MINUTE, instant_of, local_of

LATE_MS = MINUTE
"""A ring that is later than this counts as missed."""
BEFORE_ALL = MIN_MS - 1


class Moment(NamedTuple):
    due_ms: int
    time_ms: int | None
    """The time that it rings for. None for a snooze."""

    @property
    def due_s(self) -> int:
        return self.due_ms // 1000


def rounds(item: Item) -> Rounds | None:
    """None if there is no rule, or none that can be followed."""
    try:
        return rounds_of(item.repeat, *item.clock) if item.repeat else None
    except PlannerError:
        return None


def _single_time(item: Item, settings: Settings) -> int | None:
    if item.at is None and item.date and item.kind is Kind.TODO and settings.todo_wall:
        return instant_of(item.date, settings.todo_wall, settings.zone)
    return item.at


def times_after(item: Item, settings: Settings, ms: int) -> Iterator[int]:
    if not item.has_rounds:
        at = _single_time(item, settings)
        return iter(() if at is None or at <= ms else (at,))
    series, moved = rounds(item), item.progress.moved
    following = series.following(ms) if series else iter(())
    if not moved:
        return following
    vacated = {old for old, _ in moved}
    kept = (at for at in following if at not in vacated)
    return merge(kept, sorted(new for _, new in moved if new > ms))


def latest_time(item: Item, settings: Settings, ms: int) -> int | None:
    """The last time at or before `ms`."""
    if not item.has_rounds:
        at = _single_time(item, settings)
        return at if at is not None and at <= ms else None
    series, moved = rounds(item), item.progress.moved
    found = series.latest(ms) if series else None
    vacated = {old for old, _ in moved}
    while series and found is not None and found in vacated:
        found = series.latest(found - 1)
    times = [new for _, new in moved if new <= ms]
    return max(times if found is None else [found, *times], default=None)


def local_midnight(utc_midnight: int, settings: Settings) -> int:
    """When a date, which is kept as its midnight in UTC, begins in the Space's zone."""
    return instant_of(local_of(utc_midnight, UTC).date(), MIDNIGHT, settings.zone)


def resumes_at(item: Item) -> int:
    """When a pause that names a date ends. Before all time, if there is no such pause."""
    if isinstance(item.paused, date):
        return instant_of(item.paused, MIDNIGHT, item.zone)
    return BEFORE_ALL


def is_paused(item: Item, now: int) -> bool:
    return item.paused is True or now < resumes_at(item)


def can_ring(item: Item) -> bool:
    stored = item.stored
    if stored.silent or not TIME_FIELDS.isdisjoint(stored.faults):
        return False
    mute = item.kind is Kind.NOTE or item.all_day or item.progress.broken
    return item.is_open and item.paused is not True and not mute


def lead_ms(item: Item, settings: Settings) -> int:
    return settings.event_lead * MINUTE if item.kind is Kind.EVENT else 0


def floor(item: Item, settings: Settings, now: int) -> int:
    """No time up to this is still to ring."""
    progress = item.progress
    used = BEFORE_ALL if progress.last_s is None else progress.last_s * 1000 + 999
    if progress.since is not None:
        used = max(used, progress.since)
    if item.kind is Kind.EVENT:
        used = max(used, min(item.stored.updated, now) - LATE_MS - 1)
    elif item.at is None and item.kind is Kind.TODO:
        used = max(used, settings.todo_wall_since - 1, min(item.stored.created, now) - 1)
    if item.paused and item.has_rounds:
        used = max(used, resumes_at(item) - 1)
    return used


def pending_times(
    item: Item, settings: Settings, now: int, after: int = BEFORE_ALL
) -> Iterator[int]:
    progress = item.progress
    if progress.rang_on and item.at is None and progress.rang_on == item.date:
        return iter(())
    times = times_after(item, settings, max(after, floor(item, settings, now)))
    return (at for at in times if at // 1000 not in progress.spent_s) if progress.spent_s else times


def moments_after(item: Item, settings: Settings, now: int, ms: int) -> Iterator[Moment]:
    """Those due after `ms`, soonest first. A snooze that shares a round's key is that round."""
    lead, snooze = lead_ms(item, settings), item.snooze_until
    for at in pending_times(item, settings, now, ms + lead):
        if snooze is not None and snooze // 1000 <= (at - lead) // 1000:
            if snooze > ms and snooze // 1000 < (at - lead) // 1000:
                yield Moment(snooze, None)
            snooze = None
        yield Moment(at - lead, at)
    if snooze is not None and snooze > ms:
        yield Moment(snooze, None)


def next_due(item: Item, settings: Settings, now: int) -> int | None:
    """The due time of the first moment still to ring, which may have passed."""
    if not can_ring(item):
        return None
    at, snooze = next(pending_times(item, settings, now), None), item.snooze_until
    if at is None:
        return snooze
    due = at - lead_ms(item, settings)
    return due if snooze is None else min(due, snooze)


def due_now(item: Item, settings: Settings, now: int) -> Moment | None:
    """The one moment that rings for all that have fallen due."""
    if not can_ring(item) or is_paused(item, now):
        return None
    at, lead, snooze = _due_time(item, settings, now), lead_ms(item, settings), item.snooze_until
    if snooze is not None and snooze <= now:
        coming = next(pending_times(item, settings, now, snooze // 1000 * 1000 + lead - 1), None)
        if coming is not None and (coming - lead) // 1000 == snooze // 1000 and at is None:
            at = coming
        if at is None or (at - lead) // 1000 < snooze // 1000:
            return Moment(snooze, None)
    return None if at is None else Moment(at - lead, at)


def _due_time(item: Item, settings: Settings, now: int) -> int | None:
    first = next(pending_times(item, settings, now), None)
    if first is None or first - lead_ms(item, settings) > now:
        return None
    if not item.has_rounds:
        return first
    if item.kind is Kind.EVENT:
        coming = next(pending_times(item, settings, now, now - LATE_MS - 1), None)
        if coming is not None and coming - lead_ms(item, settings) <= now:
            return coming
    at = latest_time(item, settings, now)
    while at is not None and at // 1000 in item.progress.spent_s:
        at = latest_time(item, settings, at - 1)
    return at


def moment_at(item: Item, settings: Settings, due_s: int) -> Moment | None:
    """The moment that a key names, if the item has it."""
    lead = lead_ms(item, settings)
    at = latest_time(item, settings, due_s * 1000 + 999 + lead)
    if at is not None and (at - lead) // 1000 == due_s and item.kind is not Kind.NOTE:
        too_early = item.has_rounds and item.kind is not Kind.EVENT and at < item.rounds_from
        return None if too_early else Moment(at - lead, at)
    if item.snooze_until is not None and item.snooze_until // 1000 == due_s:
        return Moment(item.snooze_until, None)
    return None


def drop_snooze(item: Item) -> None:
    item.snooze_until = item.progress.snoozed_at = None


def spend(item: Item, moment: Moment) -> None:
    """Use up this one moment, so that it never rings."""
    progress = item.progress
    if item.snooze_until is not None and item.snooze_until // 1000 == moment.due_s:
        drop_snooze(item)
    if progress.held and progress.held[0] == moment.due_s:
        progress.held = None
    if moment.time_ms is not None:
        progress.spent_s = tuple(sorted({*progress.spent_s, moment.time_ms // 1000}))
        if item.at is None and item.kind is Kind.TODO:
            progress.rang_on = item.date


def spend_through(item: Item, settings: Settings, ms: int) -> None:
    """Use up every time up to `ms`."""
    at, progress = latest_time(item, settings, ms), item.progress
    if at is not None:
        last_s = at // 1000 if progress.last_s is None else max(at // 1000, progress.last_s)
        progress.last_s = last_s
        progress.spent_s = tuple(second for second in progress.spent_s if second > last_s)
        if item.at is None and item.kind is Kind.TODO:
            progress.rang_on = item.date


def arm_at(item: Item, at: int | None, day: date | None, now: int) -> None:
    """Give the item one time. A todo that is given a past one does not ring for it."""
    if (at, day) == (item.at, item.date):
        return
    item.at, item.date, progress = at, day, item.progress
    overdue = item.kind is Kind.TODO and day and (at is None or at < now)
    progress.since = now - 1 if overdue else None
    if at is not None and progress.last_s is not None and progress.last_s > now // 1000:
        progress.last_s = None  # It was set by a clock that has since gone back.


def show_next_round(item: Item, settings: Settings, now: int) -> None:
    """A repeat's `at` and `date` are those of its next round."""
    moves_on = item.has_rounds and item.kind is not Kind.EVENT and item.state is State.OPEN
    if moves_on and not item.progress.broken:
        after = now if item.paused is True else BEFORE_ALL
        item.at = at = next(pending_times(item, settings, now, after), None)
        item.date = None if at is None else local_of(at, item.zone).date()


def stale_ms(item: Item, settings: Settings) -> int:
    return (item.stale_after or settings.stale_after) * MINUTE


def gap_ms(item: Item, settings: Settings) -> int:
    """The time between two rings of one firing."""
    return (item.escalate_after or settings.escalate_after) * MINUTE


def late_from(item: Item, moment: Moment, settings: Settings, now: int) -> int:
    """Where a moment's lateness counts from: the soonest that it could have rung."""
    progress, soonest = item.progress, moment.due_ms
    if progress.held and progress.held[0] == moment.due_s:
        return min(progress.held[1], now)
    if moment.time_ms is None:
        if progress.snoozed_at is not None:
            soonest = max(soonest, min(progress.snoozed_at, now))
    elif item.kind is Kind.EVENT:
        soonest = max(soonest, _known_since(item, settings, now))
    return release(item, settings, soonest)


def _known_since(event: Item, settings: Settings, now: int) -> int:
    """An event that turns up inside its lead could not have rung before this."""
    return min(max(event.stored.updated, settings.event_lead_since), now)


def is_too_late(item: Item, moment: Moment, late_from: int, settings: Settings, now: int) -> bool:
    if item.kind is Kind.EVENT and moment.time_ms is not None:
        return moment.time_ms < now - LATE_MS
    return now - late_from >= stale_ms(item, settings)


def next_ring(item: Item, firing: Firing, settings: Settings) -> int | None:
    """When an unanswered firing rings again."""
    most = settings.escalate_max if item.escalate_max is None else item.escalate_max
    if firing.ring > most and firing.step >= len(item.escalate_to or ()):
        return None
    at = release(item, settings, firing.last_ring + gap_ms(item, settings))
    return None if firing.start is not None and at >= firing.start else at


def missed_at(item: Item, firing: Firing, settings: Settings) -> int:
    """When an unanswered firing is given up."""
    if firing.start is not None:
        return max(firing.start + item.length_ms, (firing.fired_at or 0) + MINUTE)
    since = firing.due * 1000 if firing.late_from is None else firing.late_from
    return since + stale_ms(item, settings)


def wake_at(
    item: Item, due: int | None, firing: Firing | None, settings: Settings, now: int
) -> int | None:
    """When the item next needs the engine: to ring, to ring again, or to be given up."""
    wake = None if due is None else max(due, resumes_at(item))
    if wake is not None and wake <= now and item.progress.held:
        wake = _wake_while_held(item, settings, now)
    if firing is None:
        return wake
    soonest = missed_at(item, firing, settings)
    if (again := next_ring(item, firing, settings)) is not None:
        soonest = min(soonest, release(item, settings, max(again, now)))
    return soonest if wake is None else min(soonest, wake)


def _wake_while_held(item: Item, settings: Settings, now: int) -> int:
    """At the end of the quiet hours, or sooner if a later moment is to replace the held one."""
    moment, until = due_now(item, settings, now), release(item, settings, now)
    if moment is None or item.progress.held != (moment.due_s, until):
        return now
    later = next(moments_after(item, settings, now, now), None)
    return min(until, later.due_ms) if later else until


def next_fire(item: Item, settings: Settings, now: int) -> int | None:
    """When the item will next start to ring."""
    due = next_due(item, settings, now)
    if due is None:
        return None
    due = max(due, resumes_at(item))
    if item.kind is Kind.EVENT:
        due = max(due, _known_since(item, settings, now))
    held = item.progress.held
    return max(release(item, settings, due), held[1] if held else due)
