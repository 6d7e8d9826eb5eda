"""Every ring that is expected, so that a device can ring by itself."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import chain, islice
from operator import itemgetter

from vyre_planner.engine import occurrences
from vyre_planner.engine.change import Json
from vyre_planner.engine.occurrences import Moment
from vyre_planner.model.item import Item
from vyre_planner.model.quiet import release
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import MIN_MS

Expected = tuple[int, Moment, Item]
"""When it will ring, and for what."""


def entries(items: Iterable[Item], settings: Settings, now: int, to: int, most: int) -> list[Json]:
    single: list[Expected] = []
    repeating: list[Iterator[Expected]] = []
    for item in items:
        if item.kind == "task" or not occurrences.can_ring(item):
            continue
        if (due := item.at or 0) > now and occurrences.is_plain(item):
            if (at := release(item, settings, due)) <= to:
                single.append((at, Moment(due, due), item))
        else:
            rings = _expected(item, settings, now, to)
            repeating.append(rings) if item.has_rounds else single.extend(rings)
    single.sort(key=itemgetter(0))
    return [_entry(*ring) for ring in islice(merge(single, *repeating, key=itemgetter(0)), most)]


def _expected(item: Item, settings: Settings, now: int, to: int) -> Iterator[Expected]:
    soonest = max(now, occurrences.resumes_at(item) or now) if item.paused else now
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
        met = at if item.kind == "event" else soonest
        too_late = met > moment.due_ms and occurrences.is_too_late(item, moment, settings, met)
        held = None if too_late else (at, moment, item)
    if held:
        yield held


def _entry(at: int, moment: Moment, item: Item) -> Json:
    due = moment.due_s
    entry = {
        "key": f"planner-{item.id}-{due}",
        "item": item.id,
        "kind": item.kind,
        "title": item.title,
        "due": due,
        "at": at,
        "loud": item.kind in ("alarm", "timer"),
    }
    if moment.time_ms is None:
        entry["snoozed"] = True
    if item.kind == "event":
        entry["start"] = moment.time_ms or item.at
    if item.account:
        entry["account"] = item.account
    if item.added_by:
        entry["added_by"] = item.added_by
    return entry
