"""What falls in a span of time: entries, busy times and todos."""

from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from typing import NamedTuple

from vyre_planner.engine import occurrences, rounds
from vyre_planner.engine.answers import is_overdue
from vyre_planner.engine.rounds import local_midnight
from vyre_planner.model.fields import Json
from vyre_planner.model.item import Item, Kind, State
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import DAY, MAX_MS, local_of


class Occurrence(NamedTuple):
    start: int
    end: int | None
    item: Item
    round: int | None = None
    """The original time of its round."""
    snoozed: bool = False


def order(one: Occurrence) -> tuple[int, bool, int]:
    return one.start, not one.item.all_day, one.item.stored.created


def in_span(
    item: Item, settings: Settings, now: int, from_ms: int, to_ms: int, under_way: bool = True
) -> Iterator[Occurrence]:
    """Its rounds that start in the span and, with `under_way`, those that run into it."""
    is_event = item.kind is Kind.EVENT
    if item.state is State.CANCELLED or not (is_event or occurrences.can_ring(item)):
        return
    after = from_ms - (rounds.longest_ms(item) if under_way else 0) - DAY * item.all_day - 1
    if item.has_rounds and not is_event:
        after = max(after, item.rounds_from)
    resumes = rounds.BEFORE_ALL if is_event else occurrences.resumes_at(item)
    found = rounds.after(item, after)
    if resumes > now:  # The rounds of a pause are leapt over, however many they are.
        past = takewhile(lambda one: one.start <= now, found)
        found = chain(past, rounds.after(item, max(after, resumes - 1)))
    for round in found:
        at, original = round.start, round.original
        start, end = at, None
        if item.end is not None:
            end = min(at + rounds.length_ms(item, original), MAX_MS + 1)
        if item.all_day:
            start = local_midnight(at, settings)
            end = local_midnight(at + DAY if end is None else end, settings)
        if start >= to_ms:
            return
        is_answered = at > now and not is_event and at // 1000 in item.progress.spent_s
        runs_into_it = under_way and end is not None and end > from_ms
        if (start >= from_ms or runs_into_it) and not is_answered:
            yield Occurrence(start, end, item, original)


def snooze_in_span(item: Item, from_ms: int, to_ms: int) -> Iterator[Occurrence]:
    snooze = occurrences.snooze_of(item) if occurrences.can_ring(item) else None
    if snooze and from_ms <= snooze.due_ms < to_ms:
        yield Occurrence(snooze.due_ms, None, item, snooze.round, snoozed=True)


def overdue(item: Item, settings: Settings, now: int) -> Iterator[Occurrence]:
    """Its round, if it is a one-off whose time has come and that no one has answered or snoozed."""
    own = rounds.own_round(item) if item.kind is not Kind.TODO else None
    if own and item.snooze_until is None and is_overdue(item, settings, now):
        yield Occurrence(own.start, None, item, own.original)


def entry(one: Occurrence, settings: Settings) -> Json:
    item = rounds.as_in(one.item, one.round)
    found = {
        "source": item.stored.account or "planner",
        "item": item.id,
        "kind": str(item.kind),
        "title": item.title,
        "at": one.start,
        "start": one.start,
        "end": one.end,
        "all_day": item.all_day,
        "where": item.where,
        "url": item.url,
    }
    if item.repeat and one.round is not None:
        found["round"] = one.round
    if one.snoozed:
        found |= {"snoozed": True, "all_day": False}
    elif item.all_day:
        found["date"] = local_of(one.start, settings.zone).date().isoformat()
    if item.stored.account:
        found |= {"account": item.stored.account, "event": item.stored.external_id or item.id}
    return found


def busy(found: Iterable[Occurrence], from_ms: int, to_ms: int) -> list[Json]:
    spans: list[Json] = []
    for start, end, item, *_ in found:
        if item.stored.busy and end is not None and end > start:
            start, end = max(start, from_ms), min(end, to_ms)
            if spans and start <= spans[-1]["end"]:
                spans[-1]["end"] = max(spans[-1]["end"], end)
            else:
                spans.append({"start": start, "end": end})
    return spans


def is_wanted(todo: Item, settings: Settings, now: int, from_ms: int, to_ms: int) -> bool:
    """Due in the span or overdue, and not hidden for all of the span."""
    hidden_until = todo.hidden_ms(settings.zone)
    if hidden_until is not None and hidden_until > max(now, to_ms - 1):
        return False
    if todo.at is not None:
        return todo.at < now or from_ms <= todo.at < to_ms
    day = todo.sort_time or 0
    start, end = local_midnight(day, settings), local_midnight(day + DAY, settings)
    return end <= now or (start < to_ms and end > from_ms)
