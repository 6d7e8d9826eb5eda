"""Repeats that move on when a round is finished: todos, and rules that count from completion."""

from datetime import date, timedelta

from msgspec.structs import replace

from vyre_planner.engine import addressing, alerts, firings, occurrences, rounds, subtasks
from vyre_planner.engine.change import Change
from vyre_planner.engine.rounds import Round
from vyre_planner.model.item import Item, Progress, State, day_ms
from vyre_planner.model.overrides import Override, in_order
from vyre_planner.when.rounds import after_done
from vyre_planner.when.wall import DAY, instant_of, local_of


def _next_round(change: Change, item: Item, done_ms: int) -> Round | None:
    """The first after both the item's own and the finishing, so that missed ones do not pile up."""
    rule, own, progress = item.repeat, rounds.own_round(item), item.progress
    if rule is None or progress.broken:
        return None
    # A later round that a device has answered a moment ahead of us is finished too.
    ahead = [second * 1000 for second in progress.spent_s if second * 1000 < done_ms + DAY]
    if not item.wall:
        done_ms, ahead = day_ms(local_of(done_ms, change.settings.of(item).zone).date()), []
    if rule.from_:
        used_up = rule.count is not None and progress.rounds_done + 1 >= rule.count
        at = None if used_up else after_done(rule, *item.clock, done_ms)
        return None if at is None else Round(at, at)
    if own is None:
        return next(rounds.by_rule(item, done_ms), None)
    return next(rounds.by_rule(item, max(done_ms, own.start, *ahead), own.original), None)


def move_to(item: Item, round: Round, now: int | None) -> None:
    """Have the item stand for this round. With `now`, a date alone does not ring for the past."""
    day, progress = local_of(round.start, item.clock[1]).date(), item.progress
    if item.date:
        _shift_hidden(item, day - item.date)
    item.at, item.date = round.start if item.wall else None, day
    progress.slot = None if round.start == round.original else round.original
    progress.since = None if item.wall else now
    occurrences.drop_snooze(item)
    if now is not None:
        alerts.rearm(item, now)


def _shift_hidden(item: Item, days: timedelta) -> None:
    if isinstance(item.hidden_until, date):
        item.hidden_until += days
    elif item.hidden_until is not None:
        item.hidden_until = _days_later(item, item.hidden_until, days)


def _days_later(item: Item, ms: int, days: timedelta) -> int:
    local = local_of(ms, item.zone)
    return instant_of(local.date() + days, local.time(), item.zone)


def come_again(change: Change, item: Item) -> bool:
    """Move the item itself on to its next round, if it has one."""
    round = _next_round(change, item, change.now)
    if round:
        move_to(item, round, change.now)
        item.progress.rounds_done += 1
    return round is not None


def skip_round(change: Change, item: Item) -> None:
    """Move a todo on from its own round, which is noted as skipped."""
    own = rounds.own_round(item)
    firings.silence(change, item)
    if not come_again(change, item):
        item.state, item.done_at = State.CANCELLED, change.now
    if own and item.recurs:
        override = rounds.override_of(item, own.original) or Override(own.original)
        item.exceptions = in_order([*item.exceptions[-200:], replace(override, skipped=True)])


def return_to(change: Change, item: Item, original: int) -> None:
    """Put the item back on its rule's time for its own round, or for one that it has skipped."""
    own, progress = rounds.own_round(item), item.progress
    if own and original < own.original:
        progress.rounds_done = max(0, progress.rounds_done - 1)
    if own != Round(original, original):
        move_to(item, Round(original, original), change.now)
        progress.since = change.now - 1
        firings.silence(change, item)


def follow_overrides(change: Change, item: Item) -> None:
    """Bring a todo's own round into line with a list of overrides that was set whole."""
    own = rounds.own_round(item)
    if own is None or not item.recurs:
        return
    override = rounds.override_of(item, own.original) or Override(own.original)
    if override.skipped:
        round = next(rounds.by_rule(item, rounds.BEFORE_ALL, own.original), None)
    else:
        round = Round(override.start, own.original)
    if round is None:
        item.state, item.done_at = State.CANCELLED, change.now
    elif round != own:
        move_to(item, round, change.now)
        item.progress.since = change.now - 1


def make_successor(change: Change, item: Item) -> None:
    """Once only: the successor's id is saved on the finished round, in the same transaction."""
    if item.progress.successor or item.deleted_at is not None:
        return
    round = _next_round(change, item, change.now if item.done_at is None else item.done_at)
    if round is None:
        return
    item.series = item.series or item.id
    successor = _copy(change, item, change.facts.new_id(), item.parent)
    successor.progress.rounds_done = item.progress.rounds_done + 1
    successor.exceptions = tuple(one for one in item.exceptions if one.round >= round.original)
    move_to(successor, round, change.now)
    addressing.pass_on(successor)
    item.progress.successor = successor.id
    for part in copy_subtasks(change, item, successor):
        if part.state is State.OPEN:
            # Its copy stands for it now. Left open, they would pile up round after round.
            part.state, part.done_at, part.progress.closed_by = State.CANCELLED, change.now, item.id
            _in_our_name(change, part)
            firings.silence(change, part)


def _copy(change: Change, item: Item, id: str, parent: str | None) -> Item:
    above = change.find(parent) if parent else None
    parent = parent if above and above.deleted_at is None else None
    copy = replace(item, id=id, parent=parent, state=State.OPEN, progress=Progress(fresh=True))
    copy.done_at = copy.snooze_until = None
    change.add(copy)
    change.as_planner.add(copy.id)
    return copy


def copy_subtasks(change: Change, item: Item, later: Item) -> list[Item]:
    """Give a later round the same subtasks, open and as far on in time. Gives the originals."""
    days = later.date - item.date if item.date and later.date else timedelta(0)
    copies, copied = {item.id: later.id}, []
    parts = subtasks.below(change, item)
    # The copies are made in one instant, so only their ids can keep them in order.
    ids = sorted(change.facts.new_id() for _ in parts)
    for part, id in zip(parts, ids, strict=True):
        if part.parent in copies and part.deleted_at is None and not part.progress.successor:
            copy = _copy(change, part, id, copies[part.parent])
            copies[part.id] = copy.id
            _shift_by(copy, days, change.now)
            copied.append(part)
    return copied


def _shift_by(item: Item, days: timedelta, now: int) -> None:
    _shift_hidden(item, days)
    if item.date:
        if item.at is not None:
            item.at = _days_later(item, item.at, days)
        item.date, item.progress.since = item.date + days, now


def take_back(change: Change, item: Item) -> None:
    """A reopened round is the current one again, unless its successor has been touched."""
    successor = change.find(item.progress.successor) if item.progress.successor else None
    if successor is None:
        return
    made = [successor, *subtasks.below(change, successor)]
    if not all(part.progress.fresh and part.is_open for part in made):
        return
    item.progress.successor = None
    for part in made:
        subtasks.delete_one(change, part, taken_by=None if part is successor else successor)
        _in_our_name(change, part)
    for part in subtasks.below(change, item):
        if part.progress.closed_by == item.id and part.deleted_at is None:
            part.state, part.done_at, part.progress.closed_by = State.OPEN, None, None
            part.progress.since = change.now
            _in_our_name(change, part)


def _in_our_name(change: Change, item: Item) -> None:
    change.as_planner.add(item.id)
    change.announce(item)
