"""Every ring that is expected, so that a device can ring by itself."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import chain, islice
from operator import itemgetter

from vyre_planner.engine import occurrences
from vyre_planner.engine.occurrences import Moment
from vyre_planner.model.fields import Json
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.quiet import release
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import MIN_MS

Expected = tuple[int, Moment, Item]
"""When it will ring, and for what."""


def entries(items: Iterable[Item], settings: Settings, now: int, to: int, most: int) -> list[Json]:
    single: list[Expected] = []
    repeating: list[Iterator[Expected]] = []
    for item in items:
        if item.kind is Kind.JOB or not occurrences.can_ring(item):
            continue
        if item.has_rounds:
            repeating.append(_expected(item, settings, now, to))
        else:
            single.extend(_expected(item, settings, now, to))
    single.sort(key=itemgetter(0))
    return [_entry(*ring) for ring in islice(merge(single, *repeating, key=itemgetter(0)), most)]


def _expected(item: Item, settings: Settings, now: int, to: int) -> Iterator[Expected]:
    soonest = max(now, occurrences.resumes_at(item))
    coming = occurrences.moments_after(item, settings, now, MIN_MS if soonest > now else now)
    if due := occurrences.due_now(item, settings, now):
        coming = chain([due], coming)
    held: Expected | None = None
    for moment in coming:
        # Of the moments that one window holds, only the latest rings.
        if held and held[0] < moment.due_ms:
            yield held
        at = release(item, settings, max(moment.due_ms, soonest))
        if at > to:
            return
        # Quiet hours keep a ring fresh, but they cannot hold back an event's start.
        met = at if item.kind is Kind.EVENT else soonest
        too_late = met > moment.due_ms and occurrences.is_too_late(
            item, moment, occurrences.late_from(item, moment, settings, met), settings, met
        )
        held = None if too_late else (at, moment, item)
    if held:
        yield held


def _entry(at: int, moment: Moment, item: Item) -> Json:
    due = moment.due_s
    entry = {
        "key": f"planner-{item.id}-{due}",
        "item": item.id,
        "kind": str(item.kind),
        "title": item.title,
        "due": due,
        "due_ms": due * 1000,
        "at": at,
        "loud": item.kind in (Kind.ALARM, Kind.TIMER),
    }
    if moment.time_ms is None:
        entry["snoozed"] = True
    if item.kind is Kind.EVENT:
        entry["start"] = item.at if moment.time_ms is None else moment.time_ms
    if item.stored.account:
        entry["account"] = item.stored.account
    if item.added_by:
        entry["added_by"] = item.added_by
    return entry
