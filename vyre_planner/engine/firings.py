"""The life of a firing: its first ring, its escalations, and every way that it ends.

A firing is made when a moment falls due, or is answered ahead. Each step that it then takes is a
row of `TRANSITIONS`, which also says what is announced. No step leads out of an end state.
"""

from collections.abc import Callable
from enum import StrEnum, auto

from vyre_planner.engine import alerts, floating, occurrences, rounds
from vyre_planner.engine.alerts import Alert
from vyre_planner.engine.change import Change
from vyre_planner.engine.occurrences import LATE_MS, Moment
from vyre_planner.model import events
from vyre_planner.model.firing import Action, Firing, FiringState, key_of
from vyre_planner.model.item import Item, Kind, State
from vyre_planner.model.people import OWNER
from vyre_planner.model.quiet import release

PRUNED = "pruned"
"""The entry that says `before` which time firings have been pruned."""
_MOST_SPENT = 100


class Step(StrEnum):
    RING = auto()
    RUN = auto()
    """A job is run, in place of a ring."""
    ANSWER = auto()
    MISS = auto()
    SUPERSEDE = auto()
    CANCEL = auto()


def ring_of(item: Item, firing: Firing) -> events.Fired:
    """As `planner.fired` and `planner.ringing` give it."""
    title = rounds.as_in(item, firing.round).title
    ring = events.Fired(
        *_naming(firing), item.kind, title, firing.ring, firing.missed, ["done", "snooze"]
    )
    ring.added_by, ring.start = item.added_by, firing.start
    ring.early, ring.all_day = firing.early, firing.all_day
    if (recipients := item.recipients) != (OWNER,):
        ring.to = list(recipients)
    if item.repeat:
        ring.round = firing.round
    if firing.step and item.escalate_to:
        ring.role = item.escalate_to[: firing.step][-1]
    if item.kind is Kind.EVENT:
        ring.account = item.stored.account
        if ring.start is None:  # A snooze that has run past the start.
            round = None if firing.round is None else rounds.named(item, firing.round)
            ring.start, ring.all_day = round.start if round else item.at, item.all_day
    return ring


def _acked(item: Item, firing: Firing) -> events.Acked:
    return events.Acked(*_naming(firing), firing.action, firing.by, firing.until, firing.unrung)


def _missed(item: Item, firing: Firing) -> events.Missed:
    return events.Missed(*_naming(firing), firing.kind)


def _naming(firing: Firing) -> tuple[str, str, str, int, int]:
    return firing.id, firing.key, firing.item, firing.due, firing.due * 1000


Announce = Callable[[Item, Firing], events.Payload]

TRANSITIONS: dict[tuple[FiringState, Step], tuple[FiringState, Announce | None]] = {
    (FiringState.DUE, Step.RING): (FiringState.RINGING, ring_of),
    (FiringState.DUE, Step.RUN): (FiringState.ACKED, None),
    (FiringState.DUE, Step.ANSWER): (FiringState.ACKED, _acked),
    (FiringState.DUE, Step.MISS): (FiringState.MISSED, _missed),
    (FiringState.DUE, Step.SUPERSEDE): (FiringState.SUPERSEDED, None),
    (FiringState.RINGING, Step.RING): (FiringState.RINGING, ring_of),
    (FiringState.RINGING, Step.ANSWER): (FiringState.ACKED, _acked),
    (FiringState.RINGING, Step.MISS): (FiringState.MISSED, _missed),
    (FiringState.RINGING, Step.SUPERSEDE): (FiringState.SUPERSEDED, _acked),
    (FiringState.RINGING, Step.CANCEL): (FiringState.CANCELLED, _acked),
}


def _take(change: Change, firing: Firing, step: Step) -> None:
    firing.state, announce = TRANSITIONS[firing.state, step]
    if announce:
        payload = announce(change.items[firing.item], firing)
        if isinstance(payload, events.Acked) and change.actor:
            payload.device = change.actor.device
        change.emit(payload)


def end(change: Change, firing: Firing, step: Step, action: Action, by: str) -> None:
    """End a firing, and say how and by whom."""
    firing.action, firing.by, firing.acked_at = action, by, change.now
    _take(change, firing, step)


def _miss(change: Change, firing: Firing) -> None:
    firing.missed = True
    _take(change, firing, Step.MISS)


def cancel(change: Change, firing: Firing, by: str | None = None) -> None:
    end(change, firing, Step.CANCEL, Action.DISMISS, by or change.by)


def _supersede(change: Change, firing: Firing) -> None:
    end(change, firing, Step.SUPERSEDE, Action.DISMISS, "planner")


def wake(change: Change, id: str) -> None:
    """Do what has fallen due for one item. Start-up, a suspend and a clock jump all come here."""
    item = change.find(id)
    if item is None:
        return
    # An alert gives way to an own ring, so it is chosen while that is still to come.
    alert = alerts.take_due(item, change.settings, change.now) if item.alerts else None
    if moment := occurrences.due_now(item, change.settings, change.now):
        _fire(change, item, moment)
    # A new zone, or a clock that went back, can bring round an alert that has rung.
    if alert and change.facts.firing_at(item.id, alert.due_s) is None:
        _fire_alert(change, item, alert)
    for saved in change.facts.ringing(id):
        if (firing := change.edit_firing(saved)).is_ringing:
            _escalate(change, item, firing)


def _fire_alert(change: Change, item: Item, alert: Alert) -> None:
    if earlier := change.ringing(item, early=alert.early):
        _supersede(change, earlier)
    if not alert.early:
        end_warnings(change, item, alert.round.original)
    firing = _firing_for(change, item, alert)
    firing.fired_at, firing.ring = change.now, 1
    firing.missed = change.now - release(item, change.settings, alert.due_ms) > LATE_MS
    _take(change, firing, Step.RING)


def end_warnings(change: Change, item: Item, round: int) -> None:
    """A round's own ring has come or is answered, which ends the warning of it or of one before."""
    warning = change.ringing(item, early=True)
    if warning is None or warning.start is None:
        return
    # Moved rounds need not be in their rule's order.
    start = rounds.start_of(item, round, change.settings)
    if warning.round == round or (start is not None and warning.start <= start):
        _supersede(change, warning)


def _fire(change: Change, item: Item, moment: Moment) -> None:
    """Ring a due moment, unless quiet hours hold it or it is too late."""
    settings, now = change.settings, change.now
    if _has_fired_before(change, item, moment) or _was_pruned(change, item, moment):
        _consume(change, item, moment)
        return
    late_from = occurrences.late_from(item, moment, settings, now)
    too_late = occurrences.is_too_late(item, moment, late_from, settings, now)
    if not too_late and (until := release(item, settings, now)) > now:
        _defer(change, item, moment, until)
        return
    _consume(change, item, moment)
    firing = _firing_for(change, item, moment)
    if too_late:
        _miss(change, firing)
        return
    firing.fired_at, firing.missed = now, now - late_from > LATE_MS
    if late_from != moment.due_ms:
        firing.late_from = late_from
    if item.kind is Kind.JOB:
        # Saved before it runs, so a crash can lose a job's run but never repeat it.
        end(change, firing, Step.RUN, Action.DONE, "planner")
        change.jobs += (firing,)
        return
    if change.facts.ringing(item.id):
        _replace_earlier(change, item, firing)
    firing.ring = 1
    _take(change, firing, Step.RING)


def _replace_earlier(change: Change, item: Item, firing: Firing) -> None:
    """A new ring ends the one before it, and the warning of its round."""
    if earlier := change.ringing(item):
        _take_over_ladder(change, item, earlier, firing)
        _supersede(change, earlier)
    if firing.round is not None:
        end_warnings(change, item, firing.round)


def _has_fired_before(change: Change, item: Item, moment: Moment) -> bool:
    """A new zone or new alerts can put a round on a second that has rung. The two are one."""
    alerted_to = item.progress.alerted_to
    was_alerted = alerted_to is not None and moment.due_ms <= alerted_to
    is_behind = moment.due_ms < change.now - LATE_MS and floating.follows_the_wall(item)
    return (was_alerted or is_behind) and change.facts.firing_at(item.id, moment.due_s) is not None


def _was_pruned(change: Change, item: Item, moment: Moment) -> bool:
    """A clock that went far back and has returned brings round the rounds that have no firing."""
    if not any(moment.due_s < second <= change.now // 1000 for second in item.progress.spent_s):
        return False
    pruned = change.facts.entry(PRUNED)
    return pruned is not None and moment.due_ms < pruned["before"] <= change.now


def _defer(change: Change, item: Item, moment: Moment, until: int) -> None:
    if item.progress.held != (moment.due_s, until):
        item.progress.held = (moment.due_s, until)
        due = moment.due_s
        change.emit(events.Deferred(key_of(item.id, due), item.id, due, due * 1000, until))


def _consume(change: Change, item: Item, moment: Moment) -> None:
    """Only one moment rings, so all the others that have fallen due are used up with it."""
    snooze, now = item.snooze_until, change.now
    if snooze is not None and snooze <= now and snooze // 1000 != moment.due_s:
        _take(
            change,
            _firing_for(change, item, Moment(snooze, None, item.progress.snoozed_round)),
            Step.SUPERSEDE,
        )
        occurrences.drop_snooze(item)
    occurrences.spend(item, moment, change.settings)
    occurrences.spend_through(item, change.settings, _consumed_to(change, item))
    item.progress.held = None


def _consumed_to(change: Change, item: Item) -> int:
    settings, now = change.settings, change.now
    if item.kind is not Kind.EVENT:
        return now
    if item.alerts and item.repeat:
        # A long lead can hold many rounds at once. The first rings for them all.
        more = next(occurrences.pending(item, settings, now, now), None)
        if (more and more.due_ms <= now) or len(item.progress.spent_s) > _MOST_SPENT:
            return occurrences.last_time_due(item, settings, now)
    return now - LATE_MS - 1  # One that began under a minute ago may still ring.


def _firing_for(change: Change, item: Item, moment: Moment | Alert) -> Firing:
    firing, settings = change.new_firing(item, moment.due_s), change.settings
    if isinstance(moment, Alert):
        firing.round, firing.start = (
            moment.round.original,
            rounds.begins(item, moment.round, settings),
        )
        firing.early, firing.all_day = moment.early, rounds.is_date(item, moment.round)
        firing.ends = alerts.ends_at(item, moment, settings)
        return firing
    firing.round, firing.snooze = moment.round, moment.time_ms is None
    if item.floating and item.recurs and floating.follows_the_wall(item):
        firing.tz = item.tz
    if item.kind is Kind.EVENT:
        firing.start = _start_still_ahead(change, item) if firing.snooze else moment.time_ms
    return firing


def _start_still_ahead(change: Change, item: Item) -> int | None:
    """The start that a snoozed event's ring is for, unless it has begun."""
    round = next(rounds.after(item, change.now), None)
    moment = occurrences.moment_of(item, round, change.settings) if round else None
    return moment.time_ms if moment and moment.due_ms <= change.now else None


def _take_over_ladder(change: Change, item: Item, earlier: Firing, firing: Firing) -> None:
    firing.step = earlier.step
    if earlier.step < len(item.escalate_to or ()) and earlier.ring == 1:
        # Rounds that come quicker than escalations would otherwise never leave the first rung.
        if earlier.last_ring + occurrences.gap_ms(item, change.settings) <= change.now:
            firing.step += 1
        else:
            firing.rung_at = earlier.last_ring


def _escalate(change: Change, item: Item, firing: Firing) -> None:
    """Ring an unanswered firing again if that is due, or give it up as missed."""
    settings, now = change.settings, change.now
    if now >= occurrences.missed_at(item, firing, settings):
        _miss(change, firing)
        return
    again = occurrences.next_ring(item, firing, settings)
    if again is None or again > now or occurrences.release_again(item, firing, settings, now) > now:
        return
    firing.rung_at = now
    if firing.rings_until is None or now < firing.rings_until:
        firing.ring += 1
        firing.step = min(firing.step + 1, len(occurrences.ladder(item, firing)))
        _take(change, firing, Step.RING)


def silence(change: Change, item: Item, by: str | None = None) -> None:
    """End the rings of an item that was finished, deleted, paused or moved."""
    for firing in change.all_ringing(item):
        if item.state is State.DONE and item.deleted_at is None:
            end(change, firing, Step.ANSWER, Action.DONE, by or change.by)
        else:
            cancel(change, firing, by)
    item.progress.held = item.progress.alert_snooze = None


def is_for(firing: Firing, original: int, start: int) -> bool:
    """Whether it rings for this round. One that was stored with no round is told by its time."""
    if firing.round is None:
        return start in (firing.start, firing.due * 1000)
    return firing.round == original


def silence_round(change: Change, item: Item, original: int, start: int) -> None:
    """End the rings and snoozes of one round, which was at `start` till it was moved or skipped."""
    progress = item.progress
    for firing in change.all_ringing(item):
        if is_for(firing, original, start):
            cancel(change, firing)
    if progress.snoozed_round == original:
        occurrences.drop_snooze(item)
    if progress.alert_snooze and progress.alert_snooze[1] == original:
        progress.alert_snooze = None
    if progress.held and progress.held[0] == start // 1000:
        progress.held = None


def unrung(change: Change, item: Item, moment: Moment | Alert) -> Firing:
    """A firing for a moment that is about to be answered without our having rung it."""
    firing = _firing_for(change, item, moment)
    firing.unrung = True
    if isinstance(moment, Alert):
        alerts.spend(item, moment)
    else:
        occurrences.spend(item, moment, change.settings)
        alerts.spend_key(item, moment.due_s)
    return firing


def set_aside(change: Change, id: str, cause: str) -> None:
    """Silence an item whose wake cannot be done, so that it holds up no other."""
    item = change.item(id)
    item.progress.broken = f"It cannot ring: {cause}. Give it a new time."
    occurrences.drop_snooze(item)
    silence(change, item)
    change.emit(events.Changed(id, item.kind, ["problem"]))
