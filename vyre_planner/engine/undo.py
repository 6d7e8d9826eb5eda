"""Taking back a Done. The firing that was answered stays ended, since every device was told so."""

from vyre_planner.engine import answers, lifecycle, occurrences, series
from vyre_planner.engine.answers import Target
from vyre_planner.engine.change import Change, no_such_item
from vyre_planner.engine.rounds import Round
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.firing import Action, Firing, FiringState
from vyre_planner.model.item import Item, Kind, State


def undo(change: Change, target: Target) -> Item:
    """Reopen the item. A ring that the answer ended returns under a new key, as a snooze does.

    A second undo of the same answer changes nothing.
    """
    item, firing, _ = answers.look_up(change, target)
    if change.actor:
        change.actor.check_may_answer(item)
    if item.deleted_at is not None:
        raise no_such_item(item.id)
    if target.item is not None:
        firing = _finished_by(change, item)
    elif firing is None or not _was_concluded(firing):
        raise bad_input(
            f"That ring of {quoted(item.title)} was not answered with done or dismiss, so there "
            "is nothing to undo."
        )
    if firing and _is_overtaken(change, item, firing):
        return item
    if item.state is not State.OPEN:
        lifecycle.reopen(change, item)
    elif firing and not firing.early:
        _step_back(item, firing)
    if firing and _is_still_owed(change, item, firing):
        answers.ring_again(change, item, firing, max(firing.due * 1000, change.now))
    change.announce(item)
    return item


def _was_concluded(firing: Firing) -> bool:
    return firing.state is FiringState.ACKED and firing.action is not Action.SNOOZE


def _history(change: Change, item: Item) -> list[Firing]:
    return list(change.facts.firings_around(item.id, change.now // 1000))


def _finished_by(change: Change, item: Item) -> Firing | None:
    """The ring that ended when the item did."""
    own = (one for one in _history(change, item) if _was_concluded(one) and not one.early)
    return next((one for one in own if one.acked_at == item.done_at), None)


def _is_overtaken(change: Change, item: Item, firing: Firing) -> bool:
    """Whether it has rung again since, or is about to."""
    if item.progress.alert_snooze if firing.early else item.snooze_until is not None:
        return True
    later = (one for one in _history(change, item) if one.due > firing.due)
    return any(one.early == firing.early and not one.unrung for one in later)


def _step_back(item: Item, firing: Firing) -> None:
    """A repeat that counts from its last Done was moved on by this one."""
    is_moved_on = item.repeat and not item.has_rounds and item.kind is not Kind.TODO
    if is_moved_on and firing.round is not None and item.at != firing.round:
        series.move_to(item, Round(firing.round, firing.round), None)
        item.progress.rounds_done = max(item.progress.rounds_done - 1, 0)


def _is_still_owed(change: Change, item: Item, firing: Firing) -> bool:
    if item.kind is Kind.JOB or not occurrences.can_ring(item):
        return False
    return firing.start is None or firing.all_day or change.now < firing.start
