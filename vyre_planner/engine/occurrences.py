"""The times of an item, and which of them are still to ring.

A *time* is what the item is set for: a round of its rule, or an event's start. A *moment* is a
time or a snooze that is to ring, with the second that names it in a key.
"""

from collections.abc import Iterator
from datetime import date, time
from heapq import merge
from typing import NamedTuple

from vyre_planner.errors import PlannerError
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import MIDNIGHT, TIME_FIELDS, UTC, Item
from vyre_planner.model.quiet import release
from vyre_planner.model.settings import Settings
from vyre_planner.when.rounds import Rounds, rounds_of
from vyre_planner.when.wall import MIN_MS, MINUTE, instant_of, local_of

LATE_MS = MINUTE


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
    if item.at is None and item.date and item.kind == "todo" and settings.todo_wall:
        wall = time.fromisoformat(settings.todo_wall)
        return instant_of(date.fromisoformat(item.date), wall, settings.zone)
    return item.at


def times_after(item: Item, settings: Settings, ms: int) -> Iterator[int]:
    if not item.has_rounds:
        at = _single_time(item, settings)
        return iter(() if at is None or at <= ms else (at,))
    series = rounds(item)
    following = series.following(ms) if series else iter(())
    if not item.moved:
        return following
    vacated = {old for old, _ in item.moved}
    kept = (at for at in following if at not in vacated)
    return merge(kept, sorted(new for _, new in item.moved if new > ms))


def latest_time(item: Item, settings: Settings, ms: int) -> int | None:
    """The last time at or before `ms`."""
    if not item.has_rounds:
        at = _single_time(item, settings)
        return at if at is not None and at <= ms else None
    series = rounds(item)
    found = series.latest(ms) if series else None
    vacated = {old for old, _ in item.moved}
    while series and found is not None and found in vacated:
        found = series.latest(found - 1)
    times = [new for _, new in item.moved if new <= ms]
    return max(times if found is None else [found, *times], default=None)


def local_midnight(utc_midnight: int, settings: Settings) -> int:
    """When a date, which is kept as its midnight in UTC, begins in the Space's zone."""
    return instant_of(local_of(utc_midnight, UTC).date(), MIDNIGHT, settings.zone)


def resumes_at(item: Item) -> int | None:
    """When a pause that names a date ends."""
    if isinstance(item.paused, str):
        return instant_of(date.fromisoformat(item.paused), MIDNIGHT, item.zone)
    return None


def is_paused(item: Item, now: int) -> bool:
    return item.paused is not None and now < (resumes_at(item) or now + 1)


def can_ring(item: Item) -> bool:
    if item.faults and not TIME_FIELDS.isdisjoint(item.faults):
        return False
    mute = item.kind == "note" or item.all_day or item.silent or item.broken
    return item.is_open and item.paused is not True and not mute


def lead_ms(item: Item, settings: Settings) -> int:
    return settings.event_lead * MINUTE if item.kind == "event" else 0


def floor(item: Item, settings: Settings, now: int) -> int:
    """No time up to this is still to ring."""
    used = MIN_MS if item.last_s is None else item.last_s * 1000 + 999
    if item.since is not None:
        used = max(used, item.since)
    if item.kind == "event":
        used = max(used, min(item.updated, now) - LATE_MS - 1)
    elif item.at is None and item.kind == "todo":
        used = max(used, settings.todo_wall_since - 1, min(item.created, now) - 1)
    if item.paused and item.has_rounds:
        used = max(used, (resumes_at(item) or used) - 1)
    return used


def pending_times(item: Item, settings: Settings, now: int, after: int = MIN_MS) -> Iterator[int]:
    if item.rang_on and item.at is None and item.rang_on == item.date:
        return iter(())
    times = times_after(item, settings, max(after, floor(item, settings, now)))
    return (at for at in times if at // 1000 not in item.spent_s) if item.spent_s else times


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


def is_plain(item: Item) -> bool:
    """Most items are: one time, with nothing yet done to it. They need no walk of their moments."""
    touched = item.snooze_until or item.paused or item.since or item.last_s or item.spent_s
    return item.at is not None and not (touched or item.repeat or item.kind == "event")


def next_due(item: Item, settings: Settings, now: int) -> int | None:
    """The due time of the first moment still to ring, which may have passed."""
    if not can_ring(item):
        return None
    if is_plain(item):
        return item.at
    at, snooze = next(pending_times(item, settings, now), None), item.snooze_until
    if at is None:
        return snooze
    due = at - lead_ms(item, settings)
    return due if snooze is None else min(due, snooze)


def due_now(item: Item, settings: Settings, now: int) -> Moment | None:
    """The one moment that rings for all that have fallen due."""
    if not can_ring(item) or is_paused(item, now):
        return None
    if item.at is not None and is_plain(item):
        return Moment(item.at, item.at) if item.at <= now else None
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
    if item.kind == "event":
        coming = next(pending_times(item, settings, now, now - LATE_MS - 1), None)
        if coming is not None and coming - lead_ms(item, settings) <= now:
            return coming
    at = latest_time(item, settings, now)
    while at is not None and at // 1000 in item.spent_s:
        at = latest_time(item, settings, at - 1)
    return at


def moment_at(item: Item, settings: Settings, due_s: int) -> Moment | None:
    """The moment that a key names, if the item has it."""
    lead = lead_ms(item, settings)
    at = latest_time(item, settings, due_s * 1000 + 999 + lead)
    if at is not None and (at - lead) // 1000 == due_s and item.kind != "note":
        unborn = item.has_rounds and item.kind != "event" and at < item.created_floor
        return None if unborn else Moment(at - lead, at)
    if item.snooze_until is not None and item.snooze_until // 1000 == due_s:
        return Moment(item.snooze_until, None)
    return None


def spend(item: Item, moment: Moment) -> None:
    """Use up this one moment, so that it never rings."""
    if item.snooze_until is not None and item.snooze_until // 1000 == moment.due_s:
        item.snooze_until = item.snoozed_at = None
    if item.held and item.held[0] == moment.due_s:
        item.held = None
    if moment.time_ms is not None:
        item.spent_s = tuple(sorted({*item.spent_s, moment.time_ms // 1000}))
        if item.kind == "todo" and item.at is None:
            item.rang_on = item.date


def spend_through(item: Item, settings: Settings, ms: int) -> None:
    """Use up every time up to `ms`."""
    at = latest_time(item, settings, ms)
    if at is not None:
        item.last_s = last_s = max(at // 1000, item.last_s or MIN_MS)
        item.spent_s = tuple(second for second in item.spent_s if second > last_s)
        if item.kind == "todo" and item.at is None:
            item.rang_on = item.date


def stale_ms(item: Item, settings: Settings) -> int:
    return (item.stale_after or settings.stale_after) * MINUTE


def late_from(item: Item, moment: Moment, settings: Settings, now: int) -> int:
    """Where a moment's lateness counts from: the soonest that it could have rung."""
    if item.held and item.held[0] == moment.due_s:
        return min(item.held[1], now)
    soonest = moment.due_ms
    if moment.time_ms is None:
        soonest = max(soonest, min(item.snoozed_at or 0, now))
    elif item.kind == "event":
        soonest = max(soonest, _known_since(item, settings, now))
    return release(item, settings, soonest)


def _known_since(event: Item, settings: Settings, now: int) -> int:
    """An event that turns up inside its lead could not have rung before this."""
    return min(max(event.updated, settings.event_lead_since), now)


def is_too_late(item: Item, moment: Moment, settings: Settings, now: int) -> bool:
    if item.kind == "event" and moment.time_ms is not None:
        return moment.time_ms < now - LATE_MS
    return now - late_from(item, moment, settings, now) >= stale_ms(item, settings)


def next_ring(item: Item, firing: Firing, settings: Settings) -> int | None:
    most = settings.escalate_max if item.escalate_max is None else item.escalate_max
    if firing.ring > most and firing.step >= len(item.escalate_to or ()):
        return None
    gap = (item.escalate_after or settings.escalate_after) * MINUTE
    at = release(item, settings, (firing.rung_at or firing.fired_at or 0) + gap)
    return None if firing.start is not None and at >= firing.start else at


def ends_at(item: Item, firing: Firing, settings: Settings) -> int:
    """When an unanswered firing is missed."""
    since = firing.late_from or firing.due * 1000
    if firing.start is not None:
        end = firing.start + ((item.end or 0) - (item.at or 0) if item.end else 0)
        return max(end, (firing.fired_at or 0) + MINUTE)
    return since + stale_ms(item, settings)


def wake_at(item: Item, firing: Firing | None, settings: Settings, now: int) -> int | None:
    wake = next_due(item, settings, now)
    if wake is not None and item.paused:
        wake = max(wake, resumes_at(item) or wake)
    if wake is not None and wake <= now and item.held:
        wake = _wake_while_held(item, settings, now)
    if firing is None:
        return wake
    again = next_ring(item, firing, settings)
    times = [wake, again and release(item, settings, max(again, now))]
    return min([ends_at(item, firing, settings), *(at for at in times if at is not None)])


def _wake_while_held(item: Item, settings: Settings, now: int) -> int:
    moment, until = due_now(item, settings, now), release(item, settings, now)
    if moment is None or item.held != (moment.due_s, until):
        return now
    later = next(moments_after(item, settings, now, now), None)
    return min(until, later.due_ms) if later else until


def next_fire(item: Item, settings: Settings, now: int) -> int | None:
    """When the item will next start to ring."""
    due = next_due(item, settings, now)
    if due is None:
        return None
    if item.paused:
        due = max(due, resumes_at(item) or due)
    if item.kind == "event":
        due = max(due, _known_since(item, settings, now))
    return max(release(item, settings, due), item.held[1] if item.held else due)
