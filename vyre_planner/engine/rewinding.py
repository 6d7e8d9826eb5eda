"""After the clock goes back: a moment that never rang is armed again, and none rings twice."""

from vyre_planner.engine import moments, ringing, waking
from vyre_planner.engine.change import Change
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item


def rewind(change: Change, id: str) -> None:
    item = change.find(id)
    if item is None:
        return
    now, now_s = change.now, change.now // 1000
    firings = change.facts.firings_around(id, now_s)
    undone = [firing for firing in firings if firing.created > now and _never_rang(firing)]
    change.forgotten += tuple(undone)
    for firing in undone:
        if firing.snooze and item.is_open:
            item.snooze_until = item.snooze_until or firing.due * 1000
    used = {_time_s(firing) for firing in firings if not firing.snooze and firing not in undone}
    lapsed = {_time_s(firing) for firing in undone}
    if undone or (item.last_s or 0) > now_s:
        item.last_s = max((second for second in used if second <= now_s), default=None)
        item.rang_on = item.rang_on if used else None
    ahead = {second for second in used if second > now_s}
    item.spent_s = tuple(sorted(ahead | {*item.spent_s} - lapsed))
    if item.since is not None and item.since > now:
        item.since = now
    if item.held and item.held[0] > now_s:
        item.held = None
    if firing_now := change.ringing(item):
        _bring_back(change, item, firing_now)


def _never_rang(firing: Firing) -> bool:
    return firing.fired_at is None and not firing.unrung


def _time_s(firing: Firing) -> int:
    return firing.due if firing.start is None else firing.start // 1000


def _bring_back(change: Change, item: Item, firing: Firing) -> None:
    """A ring of the false future is dropped. A true one goes on, counted from the new now."""
    now = change.now
    ahead_ms = firing.due * 1000 - now - moments.LATE_MS
    if ahead_ms > waking.stale_ms(item, change.settings):
        return ringing.end(change, firing, "cancelled", "dismiss", "planner")
    firing.rung_at = min(firing.rung_at or firing.fired_at or now, now)
    firing.late_from = firing.late_from and min(firing.late_from, now)
    return None
