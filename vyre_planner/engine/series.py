"""Repeats that move on when a round is finished: todos, and rules that count from completion."""

from datetime import timedelta

from msgspec.structs import replace

from vyre_planner.engine import firings, occurrences, subtasks
from vyre_planner.engine.change import Change
from vyre_planner.model.item import Item, Progress, State, day_ms
from vyre_planner.when.rounds import after_done
from vyre_planner.when.wall import instant_of, local_of


def _next_round(change: Change, item: Item, done_ms: int) -> int | None:
    if item.repeat is None or item.progress.broken:
        return None
    wall, zone = item.clock
    if not item.wall:
        done_ms = day_ms(local_of(done_ms, change.settings.zone).date())
    if item.repeat.from_:
        used_up = (
            item.repeat.count is not None and item.progress.rounds_done + 1 >= item.repeat.count
        )
        return None if used_up else after_done(item.repeat, wall, zone, done_ms)
    rounds, passed = occurrences.rounds(item), (done_ms, item.sort_time, item.progress.slot)
    return rounds.after(max(ms for ms in passed if ms is not None)) if rounds else None


def _move_to(item: Item, round_ms: int, now: int) -> None:
    item.at = round_ms if item.wall else None
    item.date = local_of(round_ms, item.clock[1]).date()
    item.progress.slot = None
    occurrences.drop_snooze(item)
    item.progress.since = None if item.wall else now


def come_again(change: Change, item: Item) -> bool:
    """Move the item itself on to its next round, if it has one."""
    round_ms = _next_round(change, item, change.now)
    if round_ms is not None:
        _move_to(item, round_ms, change.now)
        item.progress.rounds_done += 1
    return round_ms is not None


def skip_round(change: Change, item: Item) -> None:
    firings.silence(change, item)
    if not come_again(change, item):
        item.state, item.done_at = State.CANCELLED, change.now


def make_successor(change: Change, item: Item) -> None:
    """Once only: the successor's id is saved on the finished round, in the same transaction."""
    if item.progress.successor or item.deleted_at is not None:
        return
    round_ms = _next_round(change, item, item.done_at or change.now)
    if round_ms is None:
        return
    item.series = item.series or item.id
    successor = _copy(change, item, change.facts.new_id(), item.parent)
    successor.progress.rounds_done = item.progress.rounds_done + 1
    _move_to(successor, round_ms, change.now)
    item.progress.successor = successor.id
    _hand_on_subtasks(change, item, successor)


def _copy(change: Change, item: Item, id: str, parent: str | None) -> Item:
    above = change.find(parent) if parent else None
    parent = parent if above and above.deleted_at is None else None
    copy = replace(item, id=id, parent=parent, state=State.OPEN, progress=Progress(fresh=True))
    copy.done_at = copy.snooze_until = None
    change.add(copy)
    change.as_planner += (copy.id,)
    return copy


def _hand_on_subtasks(change: Change, item: Item, successor: Item) -> None:
    days = timedelta(0)
    if item.date and successor.date:
        days = successor.date - item.date
    copies = {item.id: successor.id}
    parts = subtasks.below(change, item)
    # The copies are made in one instant, so only their ids can keep them in order.
    ids = sorted(change.facts.new_id() for _ in parts)
    for part, id in zip(parts, ids, strict=True):
        if part.parent not in copies or part.deleted_at is not None or part.progress.successor:
            continue
        copy = _copy(change, part, id, copies[part.parent])
        copies[part.id] = copy.id
        _shift_by(copy, days, change.now)
        if part.state is State.OPEN:
            # Its copy stands for it now. Left open, they would pile up round after round.
            part.state, part.done_at, part.progress.closed_by = State.CANCELLED, change.now, item.id
            _in_our_name(change, part)
            firings.silence(change, part)


def _shift_by(item: Item, days: timedelta, now: int) -> None:
    if item.date:
        day = item.date + days
        if item.at is not None:
            item.at = instant_of(day, local_of(item.at, item.zone).time(), item.zone)
        item.date, item.progress.since = day, now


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
            part.state, part.done_at, part.progress.closed_by, part.progress.since = (
                State.OPEN,
                None,
                None,
                change.now,
            )
            _in_our_name(change, part)


def _in_our_name(change: Change, item: Item) -> None:
    change.as_planner += (item.id,)
    change.announce(item)
