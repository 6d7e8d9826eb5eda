"""Changing a round and all later ones. As calendars do, it ends the series and starts another."""

from itertools import islice

from msgspec.structs import replace

from vyre_planner.engine import clock_changes, firings, occurrences, rounds, rule_parts, series
from vyre_planner.engine.change import Change
from vyre_planner.engine.rounds import BEFORE_ALL, Round
from vyre_planner.model.item import Item, Kind, Progress
from vyre_planner.when.wall import local_of


def from_round(change: Change, item: Item, round: Round) -> Item:
    """The item that begins with this round: a new one, unless no round would be left to the old."""
    if not item.recurs or round == rounds.own_round(item):
        return item
    if not _has_earlier_round(change, item, round):
        _begin_at(item, round)
        return item
    progress = item.progress
    later = replace(item, id=change.facts.new_id(), snooze_until=None)
    later.progress = Progress(
        since=progress.since,
        last_s=progress.last_s,
        spent_s=progress.spent_s,
        passed=progress.passed,
        inherited=_firings_from(change, item, round),
        alerted_to=progress.alerted_to,
    )
    later.series = item.series = item.series or item.id
    _begin_at(later, round)
    change.add(later)
    change.as_planner.add(later.id)
    _end_before(change, item, round)
    if item.kind is Kind.TODO:
        # Only one todo of a series is to be seen at a time.
        last = rounds.latest(item, round.original - 1)
        later.hidden_until = local_of(last.start, item.clock[1]).date() if last else None
        series.copy_subtasks(change, item, later)
    change.announce(item)
    return later


def _firings_from(change: Change, item: Item, round: Round) -> tuple[str, ...]:
    """Those of this round and the later ones: answered ahead, or moved to a time that has come."""
    starts = (one.start for one in item.exceptions if one.round >= round.original)
    earliest = min(change.now, round.original, *starts)
    history = [
        *change.facts.firings_around(item.id, earliest // 1000 - 1),
        *clock_changes.inherited(change, item),
    ]
    return tuple(
        firing.id
        for firing in history
        if firing.ends is None and firing.round is not None and firing.round >= round.original
    )


def _has_earlier_round(change: Change, item: Item, round: Round) -> bool:
    """An event keeps its past. Of any other item, only the rounds still to come count."""
    if item.kind is Kind.EVENT:
        rule = rounds.rule_of(item)
        return rule is not None and rule.latest(round.original - 1) is not None
    if item.kind is Kind.TODO:
        return True
    # Later rounds may have been moved in front of the first.
    coming = islice(
        occurrences.pending(item, change.settings, change.now), len(item.exceptions) + 1
    )
    moved_later = any(
        one.round < round.original and one.start > change.now and not one.skipped
        for one in item.exceptions
    )
    return moved_later or any(m.round is not None and m.round < round.original for m in coming)


def _begin_at(item: Item, round: Round) -> None:
    rule = rounds.rule_of(item)
    first = rule.after(round.original - 1) if rule else None
    item.exceptions = tuple(one for one in item.exceptions if one.round >= round.original)
    if first is None:
        return
    length = item.length_ms
    item.repeat, item.wall = rule_parts.starting_at(item, first)
    item.date = local_of(first, item.clock[1]).date()
    if item.kind is Kind.EVENT:
        item.at, item.end = first, first + length
    else:
        item.at = first if item.wall else None
    if item.kind is Kind.TODO and (start := next(rounds.by_rule(item, BEFORE_ALL), None)):
        series.move_to(item, start, None)


def _end_before(change: Change, item: Item, round: Round) -> None:
    if item.kind is Kind.EVENT:  # The rounds that it keeps are as they were.
        item.progress.timed_at = occurrences.timed_at(item, change.now)
    for firing in change.all_ringing(item):
        if firing.round is not None and firing.round >= round.original:
            firings.cancel(change, firing)
    if (item.progress.snoozed_round or BEFORE_ALL) >= round.original:
        occurrences.drop_snooze(item)
    item.exceptions = tuple(one for one in item.exceptions if one.round < round.original)
    item.repeat = rule_parts.ending_before(item, round.original)
