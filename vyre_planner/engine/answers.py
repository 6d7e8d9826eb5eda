"""Done, snooze and dismiss. The first answer to a moment wins."""

from typing import NamedTuple

from vyre_planner.engine import alerts, firings, lifecycle, occurrences, round_edits, rounds, series
from vyre_planner.engine.alerts import Alert
from vyre_planner.engine.change import Change, no_such_item
from vyre_planner.engine.firings import Step
from vyre_planner.engine.occurrences import Moment
from vyre_planner.engine.rounds import Round
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.firing import Action, Firing, no_such_key, read_key
from vyre_planner.model.item import Item, Kind, State
from vyre_planner.model.patch import TimeText
from vyre_planner.model.settings import Settings


class Target(NamedTuple):
    """One of the first three is set."""

    item: str | None = None
    firing: str | None = None
    key: str | None = None
    round: TimeText | None = None
    """With `item`, which of its rounds."""


class Reply(NamedTuple):
    action: Action
    until: int | None = None
    """The end of a snooze."""
    skip: bool = False
    keep: bool = False
    """A dismissal that ends the ring and leaves the item as it is."""


class Found(NamedTuple):
    item: Item
    firing: Firing | None = None
    moment: Moment | Alert | None = None
    """What a key names, if it has no firing yet."""


class Answered(NamedTuple):
    item: Item
    firing: Firing | None
    already: bool = False
    until: int | None = None


def look_up(change: Change, target: Target) -> Found:
    if target.firing is not None:
        firing = change.facts.firing(target.firing)
        if firing is None or change.visible(firing.item) is None:
            message = f"There is no firing {quoted(target.firing)}. See planner.ringing for ids."
            raise PlannerError("not_found", message)
        return Found(change.item(firing.item), firing)
    if target.key is None:
        return Found(change.item(target.item or ""))
    id, due_s = read_key(target.key)
    item = change.visible(id)
    if item is None:
        raise no_such_key(target.key)
    if firing := change.facts.firing_at(id, due_s):
        return Found(item, firing)
    settings = change.settings
    moment = occurrences.moment_at(item, settings, due_s) or alerts.alert_at(item, settings, due_s)
    if moment is None:
        raise no_such_key(target.key)
    return Found(item, None, moment)


def answer(change: Change, target: Target, reply: Reply) -> Answered:
    item, named, moment = look_up(change, target)
    if change.actor:
        change.actor.check_may_answer(item)
    if target.item is not None and item.deleted_at is not None:
        raise no_such_item(item.id)
    if not item.is_open or (named and not named.is_ringing):
        return Answered(item, named or _newest(change, item, target), already=True)
    change.announce(item)
    if named:
        return _answer_firing(change, item, change.edit_firing(named), reply)
    if moment:
        return _answer_firing(change, item, firings.unrung(change, item, moment), reply)
    if target.round is not None:
        round = round_edits.find(item, target.round, change.settings, change.now)
        return _answer_round(change, item, round, reply)
    return _answer_item(change, item, reply)


def _newest(change: Change, item: Item, target: Target) -> Firing | None:
    """The firing that an earlier answer by the item's id went to."""
    history = change.facts.firings_around(item.id, change.now // 1000) if target.item else ()
    return history[0] if history else None


def _answer_item(change: Change, item: Item, reply: Reply) -> Answered:
    """By its id alone: what is ringing, else what is held or snoozed, else the item itself."""
    settings, now = change.settings, change.now
    if firing := change.ringing(item):
        return _answer_firing(change, item, firing, reply)
    if held := occurrences.due_now(item, settings, now):
        occurrences.spend_through(item, settings, now)
        return _answer_firing(change, item, firings.unrung(change, item, held), reply)
    if snooze := occurrences.snooze_of(item):
        return _answer_firing(change, item, firings.unrung(change, item, snooze), reply)
    warning = change.ringing(item, early=True)
    if warning and reply.action is not Action.DONE and not reply.skip:
        return _answer_firing(change, item, warning, reply)
    if reply.action is Action.DONE or reply.skip:
        return _finish_idle(change, item, reply)
    return _answer_overdue(change, item, reply)


def _answer_firing(change: Change, item: Item, firing: Firing, reply: Reply) -> Answered:
    if reply.until is not None:
        firing.until = ring_again(change, item, firing, reply.until)
    firings.end(change, firing, Step.ANSWER, reply.action, change.by)
    if firing.early and not reply.skip:
        return Answered(item, firing, until=firing.until)  # The thing itself is still to ring.
    if not item.has_rounds and not item.stored.account:
        # A device may have rung a snooze ahead of us, while the first ring is still up here.
        if first := change.ringing(item):
            firings.cancel(change, first)
        item.progress.held = None
    if firing.round is not None:
        firings.end_warnings(change, item, firing.round)
    round = None if firing.round is None else rounds.named(item, firing.round)
    if round and reply.skip and item.has_rounds:
        round_edits.skip(change, item, round)
    if reply.until is None and not reply.keep:
        _conclude(change, item, reply)
    return Answered(item, firing, until=firing.until)


def ring_again(change: Change, item: Item, answered: Firing | None, until: int) -> int:
    """A snooze is a new firing, so it needs a key that is not used up. Gives when it will ring."""
    while _is_taken(change, item, answered, until // 1000):
        until = max(until + 1000, change.now)
    own, progress = rounds.own_round(item), item.progress
    round = answered.round if answered else own.original if own else None
    if answered and answered.early and round is not None:
        progress.alert_snooze = (until, round)
    else:
        item.snooze_until, progress.snoozed_at, progress.snoozed_round = until, change.now, round
    return until


def _is_taken(change: Change, item: Item, answered: Firing | None, due_s: int) -> bool:
    if (answered and answered.due == due_s) or change.facts.firing_at(item.id, due_s):
        return True
    moment = occurrences.moment_at(item, change.settings, due_s)
    time_ms = moment.time_ms if moment else None
    return time_ms is not None and occurrences.is_spent(item, time_ms, change.settings)


def _answer_round(change: Change, item: Item, round: Round, reply: Reply) -> Answered:
    override, own = rounds.override_of(item, round.original), rounds.own_round(item)
    if (override and override.skipped) or (own and round.original < own.original):
        return Answered(item, None, already=True)
    firing, snooze = change.ringing(item), occurrences.snooze_of(item)
    if round == own and (reply.skip or reply.action is Action.DONE):
        return _answer_item(change, item, reply)
    if firing and firings.is_for(firing, round.original, round.start):
        return _answer_firing(change, item, firing, reply)
    if snooze and snooze.round == round.original:
        return _answer_firing(change, item, firings.unrung(change, item, snooze), reply)
    if reply.skip:
        round_edits.skip(change, item, round)
        if item.has_rounds:
            _conclude(change, item, reply)
        return Answered(item, None)
    moment = occurrences.moment_of(item, round, change.settings)
    if moment is None or (own and round != own):
        raise bad_input(
            f"The round of {round_edits.text_of(item, round)} has no ring to answer. "
            "Give skip to leave it out."
        )
    if earlier := change.facts.firing_at(item.id, moment.due_s):
        return Answered(item, earlier, already=True)
    return _answer_firing(change, item, firings.unrung(change, item, moment), reply)


def is_overdue(item: Item, settings: Settings, now: int) -> bool:
    """Whether a one-off or a todo is still open after its time. A date counts from its start."""
    own = rounds.own_round(item)
    if own is None or item.kind in (Kind.EVENT, Kind.JOB) or not occurrences.can_ring(item):
        return False
    return rounds.begins(item, own, settings) <= now and not occurrences.is_paused(item, now)


def _answer_overdue(change: Change, item: Item, reply: Reply) -> Answered:
    """Snooze or dismiss, with no ring to end."""
    can_answer = is_overdue(item, change.settings, change.now)
    if can_answer and reply.until is not None:
        return Answered(item, None, until=ring_again(change, item, None, reply.until))
    if reply.keep:
        return Answered(item, _newest(change, item, Target(item.id)), already=True)
    if not can_answer or item.kind is Kind.TODO:
        raise bad_input(
            f"{quoted(item.title)} is neither ringing nor snoozed, so there is nothing to "
            f"{reply.action}. Use planner.update to move it, or planner.done to finish it."
        )
    _conclude(change, item, reply)
    return Answered(item, None)


def _finish_idle(change: Change, item: Item, reply: Reply) -> Answered:
    """Done or skip, with no ring to end."""
    settings, now = change.settings, change.now
    coming = next(occurrences.pending(item, settings, now), None)
    comes_again = item.repeat and (item.has_rounds or coming)
    if item.kind is Kind.TODO or not (item.stored.account or comes_again):
        _conclude(change, item, reply)
        return Answered(item, None)
    if reply.skip and coming:
        return _answer_firing(change, item, firings.unrung(change, item, coming), reply)
    if reply.skip and item.has_rounds and (round := round_edits.next_round(item, settings, now)):
        round_edits.skip(change, item, round)
        return Answered(item, None)
    # So that a second tap on Done never cancels the next dose. It does end a warning.
    if warning := change.ringing(item, early=True):
        return _answer_firing(change, item, warning, reply)
    return Answered(item, _newest(change, item, Target(item.id)), already=True)


def _conclude(change: Change, item: Item, reply: Reply) -> None:
    """What `done` or `dismiss` does to the item itself."""
    is_done = reply.action is Action.DONE and not reply.skip
    if item.stored.account or (item.kind is Kind.EVENT and item.repeat):
        return
    if item.kind is Kind.EVENT and reply.action is not Action.DONE:
        return
    if item.kind is Kind.TODO and reply.skip and item.repeat:
        series.skip_round(change, item)
    elif item.kind is Kind.TODO and not (is_done or reply.skip):
        return
    elif item.has_rounds:
        is_over = next(occurrences.pending(item, change.settings, change.now), None) is None
        if is_over and item.snooze_until is None and not change.ringing(item):
            lifecycle.finish(change, item, State.DONE)
    elif item.repeat and item.kind is not Kind.TODO:
        if not series.come_again(change, item):
            lifecycle.finish(change, item, State.DONE)
    else:
        lifecycle.finish(change, item, State.DONE if is_done else State.CANCELLED)
