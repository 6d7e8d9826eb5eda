"""After the clock goes back: a moment that never rang is armed again, and none rings twice."""

from collections.abc import Iterator, Sequence
from itertools import islice

from vyre_planner.engine import firings, floating, occurrences, rule_parts
from vyre_planner.engine.change import Change
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item, Kind
from vyre_planner.when.wall import DAY


def rewind(change: Change, id: str, pruned_before: int | None) -> None:
    item, now = change.find(id), change.now
    if item is None:
        return
    # What rang in a zone further east may be up to 26 hours later in this one.
    history = change.facts.firings_around(id, (now - 2 * DAY * item.floating) // 1000)
    _arm_alerts_again(item, [firing for firing in history if firing.ends is not None], now)
    history = [*(firing for firing in history if firing.ends is None), *inherited(change, item)]
    if any(firing.created > now for firing in history) or (item.progress.last_s or 0) > now // 1000:
        _arm_again(change, item, history, pruned_before)
    item.progress.passed = tuple(one for one in item.progress.passed if one[1] <= now)
    if item.progress.since is not None and item.progress.since > now:
        item.progress.since = now
        _spend_answered_days(item, history)
    if item.progress.held and item.progress.held[0] > now // 1000:
        item.progress.held = None
    for firing in change.all_ringing(item):
        _bring_back(change, item, firing)


def inherited(change: Change, item: Item) -> list[Firing]:
    """The firings that its rounds had before its series was split."""
    return [firing for id in item.progress.inherited if (firing := change.facts.firing(id))]


def _arm_alerts_again(item: Item, alerted: Sequence[Firing], now: int) -> None:
    progress = item.progress
    if progress.alerted_to is not None and progress.alerted_to > now:
        progress.alerted_to = now
        rung = (firing.due for firing in alerted if firing.due >= now // 1000)
        progress.alerts_spent_s = tuple(sorted({*progress.alerts_spent_s, *rung}))


def _arm_again(
    change: Change, item: Item, history: Sequence[Firing], pruned_before: int | None
) -> None:
    """Forget what was given up in what is now the future, unless a later moment stands for it."""
    now, now_s = change.now, change.now // 1000
    lapsed = {f.id: f for f in history if f.created > now and f.fired_at is None and not f.unrung}
    kept = [(_time_s(item, f), f) for f in history if f.id not in lapsed]
    # A round that has truly come stays behind us, though a new zone may put its time ahead.
    behind = [s for s, f in kept if s <= now_s or (f.tz and f.due <= now_s and not f.unrung)]
    if item.progress.last_s is not None and pruned_before is not None and pruned_before <= now:
        # So do the rounds whose firings have been pruned.
        behind.append(min(item.progress.last_s, pruned_before // 1000))
    item.progress.last_s = max(behind, default=None)
    item.progress.rang_on = item.progress.rang_on if kept else None
    last_s = item.progress.last_s
    undone = [f for f in lapsed.values() if last_s is None or _time_s(item, f) > last_s]
    own_undone = tuple(firing for firing in undone if firing.item == item.id)
    change.forgotten += own_undone
    ahead = {second for second, firing in kept if second > now_s and not firing.snooze}
    item.progress.spent_s = tuple(
        sorted(ahead | {*item.progress.spent_s} - {_time_s(item, f) for f in undone})
    )
    _spend_answered_days(item, history)
    for firing in own_undone:
        if firing.snooze and item.is_open:
            if item.snooze_until is None:
                item.snooze_until, item.progress.snoozed_round = firing.due * 1000, firing.round
        elif item.floating and item.is_open:
            floating.follow_wall(item)  # While it was used up, no change of zone moved it.


def _spend_answered_days(item: Item, history: Sequence[Firing]) -> None:
    progress, times = item.progress, _answered_at_another_hour(item, history)
    owed = (second for second in times if progress.last_s is None or second > progress.last_s)
    progress.spent_s = tuple(sorted({*progress.spent_s, *owed}))


def _answered_at_another_hour(item: Item, history: Sequence[Firing]) -> Iterator[int]:
    """The time that each answered day's one round has now. A new hour repeats no dose."""
    if not item.has_rounds or item.kind is Kind.EVENT or not item.repeat:
        return
    if item.repeat.every in rule_parts.ELAPSED:
        return
    answered = {firing.round for firing in history if firing.is_answered}
    for firing in history:
        # A round that was moved has kept its own time, and may have rung on another day.
        is_in_place = firing.round is not None and firing.round // 1000 == firing.due
        if is_in_place and firing.round in answered:
            day = rule_parts.day_of(item, _time_s(item, firing) * 1000)
            times = list(islice(rule_parts.rounds_on(item, day), 2))
            if len(times) == 1:
                yield times[0] // 1000


def _time_s(item: Item, firing: Firing) -> int:
    """The item's time that a firing was for, in the zone that the item has now."""
    ms = firing.due * 1000 if firing.start is None else firing.start
    if not firing.snooze:
        ms = floating.carry_from(firing, ms, item)
    return ms // 1000


def _bring_back(change: Change, item: Item, firing: Firing) -> None:
    """A ring of the false future is dropped. A true one goes on, counted from the new now."""
    now = change.now
    if firing.due * 1000 - now - occurrences.LATE_MS > occurrences.stale_ms(item, change.settings):
        firings.cancel(change, firing, "planner")
    else:
        firing.rung_at = min(firing.last_ring, now)
