"""Done, snooze and dismiss. The first answer to a moment wins."""

from typing import NamedTuple

from vyre_planner.engine import firings, lifecycle, occurrences, series
from vyre_planner.engine.change import Change, no_such_item
from vyre_planner.engine.firings import Step
from vyre_planner.engine.occurrences import Moment
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.firing import Action, Firing, no_such_key, read_key
from vyre_planner.model.item import Item, Kind, State


class Target(NamedTuple):
    """One of the three is set."""

    item: str | None = None
    firing: str | None = None
    key: str | None = None


class Found(NamedTuple):
    item: Item
    firing: Firing | None = None
    moment: Moment | None = None
    """What a key names, if it has no firing yet."""


class Answered(NamedTuple):
    item: Item
    firing: Firing | None
    already: bool = False


def look_up(change: Change, target: Target) -> Found:
    if target.firing is not None:
        firing = change.facts.firing(target.firing)
        if firing is None:
            message = f"There is no firing {quoted(target.firing)}. See planner.ringing for ids."
            raise PlannerError("not_found", message)
        return Found(change.item(firing.item), firing)
    if target.key is None:
        return Found(change.item(target.item or ""))
    id, due_s = read_key(target.key)
    item = change.find(id)
    if item is None:
        raise no_such_key(target.key)
    if firing := change.facts.firing_at(id, due_s):
        return Found(item, firing)
    moment = occurrences.moment_at(item, change.settings, due_s)
    if moment is None:
        raise no_such_key(target.key)
    return Found(item, None, moment)


def answer(
    change: Change, target: Target, action: Action, *, skip: bool = False, until: int | None = None
) -> Answered:
    item, named, moment = look_up(change, target)
    if change.actor:
        change.actor.check_owns(item)
    if target.item is not None and item.deleted_at is not None:
        raise no_such_item(item.id)
    if not item.is_open or (named and not named.is_ringing):
        return Answered(item, named or _newest(change, item, target), already=True)
    if target.item is not None and not change.ringing(item):
        moment = _waiting(change, item)
        if moment is None:
            return _answer_idle(change, item, action, skip)
    firing = firings.unrung(change, item, moment) if moment else change.ringing(item)
    assert firing is not None
    if until is not None:
        firing.until = item.snooze_until = _free_second(change, item, firing, until)
        item.progress.snoozed_at = change.now
    firings.end(change, firing, Step.ANSWER, action, change.by)
    if not item.has_rounds and not item.stored.account:
        # A device may have rung a snooze ahead of us, while the first ring is still up here.
        firings.silence(change, item)
    if until is None:
        _conclude(change, item, action, skip)
    change.announce(item)
    return Answered(item, firing)


def _newest(change: Change, item: Item, target: Target) -> Firing | None:
    """The firing that an earlier answer by the item's id went to."""
    history = change.facts.firings_around(item.id, change.now // 1000) if target.item else ()
    return history[0] if history else None


def _waiting(change: Change, item: Item) -> Moment | None:
    """What an answer by id is for, with nothing ringing: a snooze, or a round that is held."""
    if moment := occurrences.due_now(item, change.settings, change.now):
        occurrences.spend_through(item, change.settings, change.now)
        return moment
    if item.snooze_until is None:
        return None
    return Moment(item.snooze_until, None)


def _answer_idle(change: Change, item: Item, action: Action, skip: bool) -> Answered:
    if action is not Action.DONE and not skip:
        raise bad_input(
            f"{quoted(item.title)} is neither ringing nor snoozed, so there is nothing to "
            f"{action}. Use planner.update to move it, or planner.done to finish it."
        )
    coming = next(occurrences.pending_times(item, change.settings, change.now), None)
    if item.kind is Kind.TODO or not (
        item.stored.account or (item.repeat and (item.has_rounds or coming))
    ):
        _conclude(change, item, action, skip)
        change.announce(item)
        return Answered(item, None)
    if not skip or coming is None:
        return Answered(item, _newest(change, item, Target(item.id)), already=True)
    moment = Moment(coming - occurrences.lead_ms(item, change.settings), coming)
    firing = firings.unrung(change, item, moment)
    firings.end(change, firing, Step.ANSWER, action, change.by)
    _conclude(change, item, action, skip)
    change.announce(item)
    return Answered(item, firing)


def _free_second(change: Change, item: Item, answered: Firing, until: int) -> int:
    """A snooze is a new firing, so it needs a key that is not used up."""
    lead_s = occurrences.lead_ms(item, change.settings) // 1000
    while (
        (second := until // 1000) == answered.due
        or second + lead_s in item.progress.spent_s
        or change.facts.firing_at(item.id, second)
    ):
        until = max(until + 1000, change.now)
    return until


def _conclude(change: Change, item: Item, action: Action, skip: bool) -> None:
    """What `done` or `dismiss` does to the item itself."""
    if item.stored.account or (
        item.kind is Kind.EVENT and (item.repeat or action is not Action.DONE)
    ):
        return
    if item.kind is Kind.TODO and skip and item.repeat:
        series.skip_round(change, item)
    elif item.kind is Kind.TODO:
        if skip or action is Action.DONE:
            lifecycle.finish(change, item, State.CANCELLED if skip else State.DONE)
    elif item.has_rounds:
        over = next(occurrences.pending_times(item, change.settings, change.now), None) is None
        if over and item.snooze_until is None and not change.ringing(item):
            lifecycle.finish(change, item, State.DONE)
    elif item.repeat:
        if not series.come_again(change, item):
            lifecycle.finish(change, item, State.DONE)
    else:
        lifecycle.finish(
            change, item, State.DONE if action is Action.DONE and not skip else State.CANCELLED
        )
