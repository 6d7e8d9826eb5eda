"""What falls in a span of time: entries, busy times and todos."""

from collections.abc import Iterable, Iterator
from heapq import merge
from typing import NamedTuple

from vyre_planner.engine import occurrences
from vyre_planner.engine.occurrences import local_midnight
from vyre_planner.model.fields import Json
from vyre_planner.model.item import Item, Kind, State
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import DAY, local_of


class Occurrence(NamedTuple):
    start: int
    end: int | None
    item: Item


def in_span(
    items: Iterable[Item], settings: Settings, now: int, from_ms: int, to_ms: int
) -> Iterator[Occurrence]:
    """Those that overlap the span, by start."""
    each = [_of_item(item, settings, now, from_ms, to_ms) for item in items]
    return merge(*each, key=lambda one: (one.start, not one.item.all_day, one.item.stored.created))


def _of_item(
    item: Item, settings: Settings, now: int, from_ms: int, to_ms: int
) -> Iterator[Occurrence]:
    is_event = item.kind is Kind.EVENT
    if item.state is State.CANCELLED or not (is_event or occurrences.can_ring(item)):
        return
    length = None if item.end is None or item.at is None else item.end - item.at
    after = from_ms - (length or 0) - DAY * item.all_day - 1
    if item.has_rounds and not is_event:
        after = max(after, item.rounds_from)
    resumes = occurrences.resumes_at(item)
    for at in occurrences.times_after(item, settings, after):
        start, end = at, None if length is None else at + length
        if item.all_day:
            start, end = local_midnight(at, settings), local_midnight(end or at + DAY, settings)
        if start >= to_ms:
            return
        passed_over = (
            at > now and not is_event and (at < resumes or at // 1000 in item.progress.spent_s)
        )
        if (start >= from_ms or (end or start) > from_ms) and not passed_over:
            yield Occurrence(start, end, item)


def entry(one: Occurrence, settings: Settings) -> Json:
    item = one.item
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
    if item.all_day:
        found["date"] = local_of(one.start, settings.zone).date().isoformat()
    if item.stored.account:
        found |= {"account": item.stored.account, "event": item.stored.external_id or item.id}
    return found


def busy(found: Iterable[Occurrence], from_ms: int, to_ms: int) -> list[Json]:
    spans: list[Json] = []
    for start, end, item in found:
        if item.stored.busy and end is not None and end > start:
            start, end = max(start, from_ms), min(end, to_ms)
            if spans and start <= spans[-1]["end"]:
                spans[-1]["end"] = max(spans[-1]["end"], end)
            else:
                spans.append({"start": start, "end": end})
    return spans


def is_wanted(todo: Item, settings: Settings, now: int, from_ms: int, to_ms: int) -> bool:
    """Due in the span, or overdue."""
    if todo.at is not None:
        return todo.at < now or from_ms <= todo.at < to_ms
    day = todo.sort_time or 0
    start, end = local_midnight(day, settings), local_midnight(day + DAY, settings)
    return end <= now or (start < to_ms and end > from_ms)
