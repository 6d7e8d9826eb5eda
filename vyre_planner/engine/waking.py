"""When an item next needs the engine: to ring, to ring again, or to be given up as missed."""

from vyre_planner.engine import moments
from vyre_planner.engine.moments import Moment
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item
from vyre_planner.model.quiet import release
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import MINUTE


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
        return moment.time_ms < now - moments.LATE_MS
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
    wake = moments.next_due(item, settings, now)
    if wake is not None and item.paused:
        wake = max(wake, moments.resumes_at(item) or wake)
    if wake is not None and wake <= now and item.held:
        wake = _wake_while_held(item, settings, now)
    if firing is None:
        return wake
    again = next_ring(item, firing, settings)
    times = [wake, again and release(item, settings, max(again, now))]
    return min([ends_at(item, firing, settings), *(at for at in times if at is not None)])


def _wake_while_held(item: Item, settings: Settings, now: int) -> int:
    moment, until = moments.due_now(item, settings, now), release(item, settings, now)
    if moment is None or item.held != (moment.due_s, until):
        return now
    later = next(moments.moments_after(item, settings, now, now), None)
    return min(until, later.due_ms) if later else until


def next_fire(item: Item, settings: Settings, now: int) -> int | None:
    """When the item will next start to ring."""
    due = moments.next_due(item, settings, now)
    if due is None:
        return None
    if item.paused:
        due = max(due, moments.resumes_at(item) or due)
    if item.kind == "event":
        due = max(due, _known_since(item, settings, now))
    return max(release(item, settings, due), item.held[1] if item.held else due)
