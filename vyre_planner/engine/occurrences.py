"""An item's own rings: which are still to come, which is due, and how long each goes on.

A *time* is when a round is to happen. A *moment* is a time or a snooze that is to ring, with the
second that names it in a key. It is due at the time itself, or an event's lead before. An item's
`progress` says which times are used up: all up to a watermark, and a few single ones after it.
"""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

import msgspec

from vyre_planner.engine import rounds
from vyre_planner.engine.rounds import BEFORE_ALL, Round
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import MIDNIGHT, TIME_FIELDS, UTC, Item, Kind, State
from vyre_planner.model.quiet import release
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import DAY, HOUR, MAX_MS, MIN_MS, MINUTE, instant_of, local_of

LATE_MS = MINUTE
"""A ring that is later than this counts as missed."""

_DAY_MIN = DAY // MINUTE


class Moment(msgspec.Struct, frozen=True, gc=False):
    due_ms: int
    time_ms: int | None
    """The time that it rings for. None for a snooze."""
    round: int | None = None
    """The original time of its round."""

    @property
    def due_s(self) -> int:
        return self.due_ms // 1000


def resumes_at(item: Item) -> int:
    """When a pause that names a date ends. Before all time, if there is no such pause."""
    if isinstance(item.paused, date):
        return instant_of(item.paused, MIDNIGHT, item.zone)
    return BEFORE_ALL


def is_paused(item: Item, now: int) -> bool:
    return item.paused is True or now < resumes_at(item)


def can_ring(item: Item) -> bool:
    stored = item.stored
    if stored.silent or item.progress.broken or item.paused is True or item.kind is Kind.NOTE:
        return False
    return item.is_open and not (stored.faults and TIME_FIELDS.intersection(stored.faults))


def before(item: Item, round: Round, minutes: int, settings: Settings) -> int:
    """So many minutes before a round. From a date, and in whole days, it goes by the wall clock."""
    elapsed = round.start - minutes * MINUTE
    is_date = rounds.is_date(item, round)
    if not MIN_MS < elapsed < MAX_MS or not (is_date or (minutes and minutes % _DAY_MIN == 0)):
        return elapsed
    local = local_of(round.start, UTC if is_date else item.zone)
    wall = datetime.combine(local.date(), local.time()) - timedelta(minutes=minutes)
    return instant_of(wall.date(), wall.time(), settings.of(item).zone if is_date else item.zone)


def slack_ms(item: Item, minutes: int) -> int:
    """How far `before` can be from plain subtraction, for any round of the item."""
    if item.all_day or (item.kind is Kind.TODO and (item.at is None or item.wall is None)):
        return DAY
    return 2 * HOUR if minutes and minutes % _DAY_MIN == 0 else 0


def _lead(item: Item, settings: Settings) -> tuple[int, int]:
    """About how long before a round's start its moment is due, and by how much that can be off."""
    if item.kind is not Kind.EVENT:
        return 0, slack_ms(item, 0)
    if item.alerts:
        return item.alerts[-1] * MINUTE, slack_ms(item, item.alerts[-1])
    return settings.of(item).event_lead * MINUTE, 0


def moment_of(item: Item, round: Round, settings: Settings) -> Moment | None:
    """A round's own ring, if it has one."""
    at = round.start
    if item.kind is Kind.EVENT:
        if item.all_day or item.alerts == ():
            return None
        if item.alerts:
            return Moment(before(item, round, item.alerts[-1], settings), at, round.original)
        return Moment(at - settings.of(item).event_lead * MINUTE, at, round.original)
    if item.kind is Kind.TODO and rounds.is_date(item, round):
        own = settings.of(item)
        if own.todo_wall is None:
            return None
        at = instant_of(local_of(at, UTC).date(), own.todo_wall, own.zone)
    return Moment(at, at, round.original)


def _moments_after(item: Item, settings: Settings, ms: int) -> Iterator[Moment]:
    """The moments of all rounds whose time is after `ms`, used up or not. One for each time."""
    for round in rounds.after(item, ms - 2 * slack_ms(item, 0)):
        moment = moment_of(item, round, settings)
        if moment is None and round.start != item.sort_time:
            return  # Neither has any later round.
        if moment and moment.time_ms is not None and moment.time_ms > ms:
            ms = moment.time_ms
            yield moment


def latest_moment(item: Item, settings: Settings, ms: int) -> Moment | None:
    """That of the last round whose time is at or before `ms`."""
    round = rounds.latest(item, ms + slack_ms(item, 0))
    while round:
        moment = moment_of(item, round, settings)
        if moment is None:
            own = rounds.own_round(item)
            round = own if own != round else None
        elif moment.time_ms is not None and moment.time_ms <= ms:
            return moment
        else:
            round = rounds.latest(item, round.start - 1)
    return None


def timed_at(event: Item, now: int) -> int:
    """When an event was given its times."""
    noted = event.progress.timed_at
    return min(event.stored.updated, now if noted is None else noted, now)


def floor(item: Item, settings: Settings, now: int) -> int:
    """No time up to this is still to ring."""
    progress = item.progress
    used = BEFORE_ALL if progress.last_s is None else progress.last_s * 1000 + 999
    if progress.since is not None:
        used = max(used, progress.since)
    if item.kind is Kind.EVENT:
        # A start that had passed when the event was given its times is no missed ring.
        used = max(used, timed_at(item, now) - LATE_MS - 1)
    elif item.at is None and item.kind is Kind.TODO:
        used = max(used, settings.of(item).todo_wall_since - 1, min(item.stored.created, now) - 1)
    if item.paused and item.recurs:
        used = max(used, resumes_at(item) - 1)
    return used


def is_spent(item: Item, time_ms: int, settings: Settings) -> bool:
    """Whether this single time is used up, though it is after the watermark."""
    progress, time_s = item.progress, time_ms // 1000
    if time_s in progress.spent_s or (progress.passed and time_s in dict(progress.passed)):
        return True
    is_dated = item.at is None and progress.rang_on is not None
    return is_dated and local_of(time_ms, settings.of(item).zone).date() == progress.rang_on


def pending(item: Item, settings: Settings, now: int, after: int = BEFORE_ALL) -> Iterator[Moment]:
    """The moments of the rounds that are still to ring, and whose time is after `after`."""
    for moment in _moments_after(item, settings, max(after, floor(item, settings, now))):
        if moment.time_ms is not None and not is_spent(item, moment.time_ms, settings):
            yield moment


def first_pending(item: Item, settings: Settings, now: int) -> Moment | None:
    """The first of `pending`. With one round there is nothing to walk."""
    if item.repeat:
        return next(pending(item, settings, now), None)
    if _is_past_its_time(item):
        return None
    round = rounds.own_round(item)
    moment = moment_of(item, round, settings) if round else None
    if moment is None or moment.time_ms is None or moment.time_ms <= floor(item, settings, now):
        return None
    return None if is_spent(item, moment.time_ms, settings) else moment


def _is_past_its_time(item: Item) -> bool:
    """Whether the watermark covers a one-off's time."""
    at, last_s = item.at, item.progress.last_s
    return at is not None and last_s is not None and at // 1000 <= last_s


def _pending_due_after(item: Item, settings: Settings, now: int, ms: int) -> Iterator[Moment]:
    lead, slack = _lead(item, settings)
    return (one for one in pending(item, settings, now, ms + lead - slack) if one.due_ms > ms)


def snooze_of(item: Item) -> Moment | None:
    until = item.snooze_until
    return None if until is None else Moment(until, None, item.progress.snoozed_round)


def coming(item: Item, settings: Settings, now: int, ms: int) -> Iterator[Moment]:
    """Those due after `ms`, soonest first. A snooze that shares a round's key is that round."""
    snooze = snooze_of(item)
    for moment in _pending_due_after(item, settings, now, ms):
        if snooze and snooze.due_s <= moment.due_s:
            if snooze.due_ms > ms and snooze.due_s < moment.due_s:
                yield snooze
            snooze = None
        yield moment
    if snooze and snooze.due_ms > ms:
        yield snooze


def next_due(item: Item, settings: Settings, now: int) -> int | None:
    """The due time of the first moment still to ring, which may have passed."""
    if not can_ring(item):
        return None
    first, snooze = first_pending(item, settings, now), item.snooze_until
    if first is None:
        return snooze
    return first.due_ms if snooze is None else min(first.due_ms, snooze)


def due_now(item: Item, settings: Settings, now: int) -> Moment | None:
    """The one moment that rings for all that have fallen due: the latest."""
    if not can_ring(item) or (item.paused and is_paused(item, now)):
        return None
    due, snooze = _due_round(item, settings, now), snooze_of(item)
    if snooze is None or snooze.due_ms > now:
        return due
    if due is None:
        # A round later in the snooze's own second has its key, so the two are one firing.
        due = next(_pending_due_after(item, settings, now, snooze.due_s * 1000 - 1), None)
        return due if due and due.due_s == snooze.due_s else snooze
    return due if due.due_s >= snooze.due_s else snooze


def _due_round(item: Item, settings: Settings, now: int) -> Moment | None:
    first = first_pending(item, settings, now)
    if first is None or first.due_ms > now:
        return None
    if not item.recurs:
        return first
    if item.kind is Kind.EVENT:
        still_ahead = next(pending(item, settings, now, now - LATE_MS - 1), None)
        if still_ahead and still_ahead.due_ms <= now:
            return still_ahead
    last = latest_moment(item, settings, now)
    while last and last.time_ms is not None and is_spent(item, last.time_ms, settings):
        last = latest_moment(item, settings, last.time_ms - 1)
    return last


def moment_at(item: Item, settings: Settings, due_s: int) -> Moment | None:
    """The moment that a key names, if the item has it."""
    if item.kind is not Kind.NOTE:
        lead, slack = _lead(item, settings)
        after = due_s * 1000 - 1 + lead - slack
        if item.has_rounds and item.kind is not Kind.EVENT:
            after = max(after, item.rounds_from - 1)
        found = next((m for m in _moments_after(item, settings, after) if m.due_s >= due_s), None)
        if found and found.due_s == due_s:
            return found
    snooze = snooze_of(item)
    return snooze if snooze and snooze.due_s == due_s else None


def drop_snooze(item: Item) -> None:
    item.snooze_until = item.progress.snoozed_at = item.progress.snoozed_round = None


def spend(item: Item, moment: Moment, settings: Settings) -> None:
    """Use up this one moment, so that it never rings."""
    progress = item.progress
    if item.snooze_until is not None and item.snooze_until // 1000 == moment.due_s:
        drop_snooze(item)
    if progress.held and progress.held[0] == moment.due_s:
        progress.held = None
    if moment.time_ms is not None:
        progress.spent_s = tuple(sorted({*progress.spent_s, moment.time_ms // 1000}))
        _note_date(item, moment.time_ms, settings)


def pass_over(item: Item, time_ms: int, now: int) -> None:
    """Use up a time that is past. Unlike an answer, this is undone if the clock goes back."""
    item.progress.passed += ((time_ms // 1000, now),)


def spend_through(item: Item, settings: Settings, ms: int) -> None:
    """Use up every time up to `ms`."""
    last, progress = latest_moment(item, settings, ms), item.progress
    if last is None or last.time_ms is None:
        return
    before_s = BEFORE_ALL if progress.last_s is None else progress.last_s
    progress.last_s = last_s = max(last.time_ms // 1000, before_s)
    # Single times that the watermark leaps over are kept for one more ring. The leap may be a
    # wrong clock's, and those that have no firing could not be found again when it goes back.
    if progress.spent_s:
        progress.spent_s = tuple(s for s in progress.spent_s if s > before_s and s != last_s)
    if progress.passed:
        progress.passed = tuple(one for one in progress.passed if one[0] > before_s)
    _note_date(item, last.time_ms, settings)


def _note_date(item: Item, time_ms: int, settings: Settings) -> None:
    if item.at is None and item.kind is Kind.TODO:
        item.progress.rang_on = local_of(time_ms, settings.of(item).zone).date()


def last_time_due(item: Item, settings: Settings, now: int) -> int:
    """The time of an event's last round whose moment is due by now."""
    lead, slack = _lead(item, settings)
    last = latest_moment(item, settings, now + lead + slack)
    while last and last.time_ms is not None and last.due_ms > now:
        last = latest_moment(item, settings, last.time_ms - 1)
    return now if last is None or last.time_ms is None else last.time_ms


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
    if not item.repeat or not item.has_rounds or item.kind is Kind.EVENT:
        return
    if item.state is State.OPEN and not item.progress.broken:
        first = next(pending(item, settings, now, now if item.paused is True else BEFORE_ALL), None)
        item.at = first.time_ms if first else None
        item.date = None if item.at is None else local_of(item.at, item.zone).date()


def stale_ms(item: Item, settings: Settings) -> int:
    return (item.stale_after or settings.of(item).stale_after) * MINUTE


def _escalations(item: Item, own: Settings) -> tuple[int, int]:
    """How many times a firing rings again, and the ms between two of its rings."""
    most = own.escalate_max if item.escalate_max is None else item.escalate_max
    return most, (item.escalate_after or own.escalate_after) * MINUTE


def gap_ms(item: Item, settings: Settings) -> int:
    """The time between two rings of one firing."""
    return _escalations(item, settings.of(item))[1]


def late_from(item: Item, moment: Moment, settings: Settings, now: int) -> int:
    """Where a moment's lateness counts from: the soonest that it could have rung."""
    progress, soonest = item.progress, moment.due_ms
    if progress.held and progress.held[0] == moment.due_s:
        return min(progress.held[1], now)
    if moment.time_ms is None:
        if progress.snoozed_at is not None:
            soonest = max(soonest, min(progress.snoozed_at, now))
    elif item.kind is Kind.EVENT:
        soonest = max(soonest, known_since(item, settings, now))
    return release(item, settings, soonest)


def known_since(event: Item, settings: Settings, now: int) -> int:
    """An event that turns up inside its lead could not have rung before this."""
    # A stamp that is ahead was made by a clock that has since gone back, and so is the older.
    stamps = (event.stored.updated, event.progress.edited_at)
    edited = max((ms for ms in stamps if ms is not None and ms <= now), default=now)
    lead_since = settings.of(event).event_lead_since
    return lead_since if edited < lead_since <= now else edited


def is_too_late(item: Item, moment: Moment, late_from: int, settings: Settings, now: int) -> bool:
    if item.kind is Kind.EVENT and moment.time_ms is not None:
        return moment.time_ms < now - LATE_MS
    return now - late_from >= stale_ms(item, settings)


def ladder(item: Item, firing: Firing) -> tuple[str, ...]:
    """The roles that an unanswered firing climbs. A mere warning troubles no one else."""
    return () if firing.early else item.escalate_to or ()


def release_again(item: Item, firing: Firing, settings: Settings, ms: int) -> int:
    """The soonest that it may ring again. Up a ladder, delivery holds each person's own copy."""
    is_anothers = item.escalate_to and not firing.early and settings.household.has_members
    return ms if is_anothers and not item.quiet else release(item, settings, ms)


def next_ring(item: Item, firing: Firing, settings: Settings) -> int | None:
    """When an unanswered firing rings again."""
    most, gap = _escalations(item, settings.of(item))
    if firing.ring > most and firing.step >= len(ladder(item, firing)):
        return None
    at, until = release_again(item, firing, settings, firing.last_ring + gap), firing.rings_until
    return None if until is not None and at >= until else at


def missed_at(item: Item, firing: Firing, settings: Settings) -> int:
    """When an unanswered firing is given up."""
    first_ring = firing.fired_at or 0
    if firing.ends is not None:
        return min(firing.ends, first_ring + stale_ms(item, settings))
    if firing.start is not None:
        return max(firing.start + rounds.length_ms(item, firing.round), first_ring + MINUTE)
    since = firing.due * 1000 if firing.late_from is None else firing.late_from
    return since + _lasts_ms(item, settings.of(item))


def _lasts_ms(item: Item, own: Settings) -> int:
    """Until `stale_after`. Its default, a day, does not cut short rings that are set to go on."""
    if item.stale_after is not None or own.stale_after != _DAY_MIN:
        return stale_ms(item, own)
    most, gap = _escalations(item, own)
    return max(DAY, (most + 1) * gap)
