"""Alerts: the rings that come before a round, at the item's lead times.

They have a watermark of their own, `progress.alerted_to`, so that a warning uses up no round. The
last alert of an event with a time is not here: it is that event's own ring.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from vyre_planner.engine import occurrences, rounds
from vyre_planner.engine.rounds import Round
from vyre_planner.errors import bad_input
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.quiet import release
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import DAY, MINUTE


class Alert(NamedTuple):
    due_ms: int
    round: Round
    early: bool = True
    """False for the last alert of an all-day event, which is answered as an own ring is."""
    snoozed: bool = False

    @property
    def due_s(self) -> int:
        return self.due_ms // 1000


def check(item: Item) -> None:
    has_time = item.at is not None and not item.all_day
    if item.alerts and item.alerts[-1] < 0 and has_time:
        raise bad_input(
            f"The alert {item.alerts[-1]} would come after the {item.kind} itself. Only an all-day "
            "event or a todo with a date alone takes one. Give alerts of 0 or more."
        )


def rearm(item: Item, now: int) -> None:
    """The item's times or alerts have been set. Those that are already past never ring."""
    progress = item.progress
    if item.alerts:
        progress.alerted_to = max(now - 1, progress.alerted_to or now - 1)


def _leads(item: Item) -> tuple[int, ...]:
    leads = item.alerts or ()
    return leads[:-1] if item.kind is Kind.EVENT and not item.all_day else leads


def _alert(item: Item, round: Round, minutes: int, settings: Settings) -> Alert:
    is_last_word = item.all_day and minutes == _leads(item)[-1]
    return Alert(occurrences.before(item, round, minutes, settings), round, not is_last_word)


def _floor(item: Item) -> int:
    """No alert due up to this is still to ring."""
    stored, alerted_to = item.stored, item.progress.alerted_to
    floor = stored.created - 1 if alerted_to is None else alerted_to
    if stored.account:  # A connector's writes do not pass through `rearm`.
        floor = max(floor, stored.updated - 1)
    return max(floor, occurrences.resumes_at(item) - 1)


def _snoozed(item: Item) -> Alert | None:
    if item.progress.alert_snooze is None:
        return None
    until, original = item.progress.alert_snooze
    round = rounds.named(item, original)
    return Alert(until, round, snoozed=True) if round else None


def _due_after(item: Item, minutes: int, settings: Settings, ms: int) -> Iterator[Alert]:
    """One lead's alerts, soonest first."""
    for round in rounds.after(item, ms + minutes * MINUTE - occurrences.slack_ms(item, minutes)):
        if (alert := _alert(item, round, minutes, settings)).due_ms > ms:
            yield alert


def _last_due(item: Item, minutes: int, settings: Settings, ms: int) -> Alert | None:
    """One lead's last alert that is due at or before `ms`."""
    round = rounds.latest(item, ms + minutes * MINUTE + occurrences.slack_ms(item, minutes))
    while round and (alert := _alert(item, round, minutes, settings)).due_ms > ms:
        round = rounds.latest(item, round.start - 1)
    return alert if round else None


def ends_at(item: Item, alert: Alert, settings: Settings) -> int:
    """When it is no longer of use: at the start, or for a date, when the day is over."""
    if not rounds.is_date(item, alert.round):
        return alert.round.start
    day = alert.round.start + DAY
    while not alert.snoozed and rounds.local_midnight(day, settings.of(item)) <= alert.due_ms:
        day += DAY * max(1, (alert.due_ms - day) // DAY)  # An alert may fall on a later day.
    return rounds.local_midnight(day, settings.of(item))


def _is_answered(item: Item, alert: Alert, settings: Settings) -> bool:
    """Whether it, or the own ring that it warns of, is used up already."""
    if alert.due_s in item.progress.alerts_spent_s:
        return True
    own = occurrences.moment_of(item, alert.round, settings)
    if own is None or own.time_ms is None or own.due_ms < alert.due_ms:
        return False
    last_s = item.progress.last_s  # Going west can put a round that has rung ahead again.
    has_rung = last_s is not None and own.time_ms // 1000 <= last_s
    return has_rung or occurrences.is_spent(item, own.time_ms, settings)


def _is_of_use(item: Item, alert: Alert, settings: Settings, at: int) -> bool:
    """Whether it should ring at `at`, when it is due."""
    own = occurrences.moment_of(item, alert.round, settings)
    if at >= ends_at(item, alert, settings) or (own and alert.due_ms <= own.due_ms <= at):
        return False
    # Where it shares a second, and so a key, with an own ring, only that one is made.
    shares_key = occurrences.moment_at(item, settings, alert.due_s) is not None
    return not (shares_key or _is_answered(item, alert, settings))


def _first_after(item: Item, settings: Settings, floor: int, snoozed: Alert | None) -> int | None:
    dues = [snoozed.due_ms] if snoozed else []
    for minutes in _leads(item):
        found = _due_after(item, minutes, settings, floor)
        if first := next((one for one in found if not _is_answered(item, one, settings)), None):
            dues.append(first.due_ms)
    return min(dues, default=None)


def _to_ring(
    item: Item, settings: Settings, floor: int, snoozed: Alert | None, at: int
) -> Alert | None:
    """The latest of those due by `at`. Of two in one second, that of the nearer round."""
    found = (_last_due(item, minutes, settings, at) for minutes in _leads(item))
    due = [one for one in found if one and one.due_ms > floor]
    if snoozed and snoozed.due_ms <= at:
        due.append(snoozed)
    useful = (one for one in due if _is_of_use(item, one, settings, at))
    return max(useful, key=lambda one: (one.due_s, -one.round.start), default=None)


def next_due(item: Item, settings: Settings) -> int | None:
    """When an alert next falls due, which may have passed. It may then prove to be of no use."""
    if not (item.alerts and occurrences.can_ring(item)):
        return None
    return _first_after(item, settings, _floor(item), _snoozed(item))


def take_due(item: Item, settings: Settings, now: int) -> Alert | None:
    """Use up all that are due, unless quiet hours hold them. Gives the one that should ring."""
    due = next_due(item, settings)
    if due is None or due > now or release(item, settings, now) > now:
        return None
    snoozed, progress = _snoozed(item), item.progress
    alert = _to_ring(item, settings, _floor(item), snoozed, now)
    progress.alerted_to = max(_end_of_second(now), progress.alerted_to or now)
    progress.alerts_spent_s = tuple(s for s in progress.alerts_spent_s if s > now // 1000)
    if snoozed and snoozed.due_s <= now // 1000:
        progress.alert_snooze = None
    return alert


def _end_of_second(ms: int) -> int:
    return ms // 1000 * 1000 + 999


def expected(item: Item, settings: Settings, now: int, to: int) -> Iterator[tuple[int, Alert]]:
    """What `take_due` will give up to `to` if no one answers, and when."""
    if not (item.alerts and occurrences.can_ring(item)):
        return
    floor, snoozed = _floor(item), _snoozed(item)
    while (due := _first_after(item, settings, floor, snoozed)) is not None:
        at = release(item, settings, max(due, now))
        if at > to:
            return
        if alert := _to_ring(item, settings, floor, snoozed, at):
            yield at, alert
        floor = max(floor, _end_of_second(at))
        snoozed = snoozed if snoozed and snoozed.due_ms > floor else None


def alert_at(item: Item, settings: Settings, due_s: int) -> Alert | None:
    """The alert that a key names, if the item has it."""
    if (snoozed := _snoozed(item)) and snoozed.due_s == due_s:
        return snoozed
    found = [
        alert
        for minutes in _leads(item)
        for alert in takewhile(
            lambda one: one.due_s == due_s, _due_after(item, minutes, settings, due_s * 1000 - 1)
        )
    ]
    return min(found, key=lambda one: one.round, default=None)


def spend(item: Item, alert: Alert) -> None:
    """Use up one that is answered ahead."""
    if alert.snoozed:
        item.progress.alert_snooze = None
    spend_key(item, alert.due_s)


def spend_key(item: Item, due_s: int) -> None:
    """No alert rings in a second whose key is answered, even if the round that had it goes."""
    if _leads(item):
        item.progress.alerts_spent_s = tuple(sorted({*item.progress.alerts_spent_s, due_s}))
