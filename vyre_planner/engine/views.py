"""Items and firings as the tools answer with them."""

from itertools import islice

from vyre_planner.engine import occurrences
from vyre_planner.engine.change import Json
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item
from vyre_planner.model.settings import Settings
from vyre_planner.when.repeat import repeat_data
from vyre_planner.when.wall import local_of


def shown_time(item: Item, settings: Settings, now: int) -> int | None:
    """A repeating event is stored at its first start, and shown at the one that is on or next."""
    if item.kind != "event" or not item.repeat or item.at is None:
        return item.sort_time
    length = (item.end or item.at) - item.at
    coming = next(occurrences.times_after(item, settings, now - length - 1), None)
    return coming or occurrences.latest_time(item, settings, now) or item.at


def item_view(item: Item, settings: Settings, now: int) -> Json:
    view = {
        "id": item.id,
        "kind": item.kind,
        "title": item.title,
        "body": item.body,
        "state": item.state,
        "list": item.list,
        "priority": item.priority,
        "parent": item.parent,
        "project": item.project,
        "thread": item.thread,
        "tags": list(item.tags),
        "pinned": item.pinned,
        "at": item.at,
        "tz": item.tz,
        "floating": item.floating,
        "wall": item.wall and item.wall[:5],
        "date": item.date,
        "due": item.date if item.kind == "todo" else None,
        "repeat": item.repeat and repeat_data(item.repeat),
        "duration_ms": item.duration_ms,
        "snooze_until": item.snooze_until,
        "next_fire": occurrences.next_fire(item, settings, now),
        "paused": item.paused if item.paused and occurrences.is_paused(item, now) else None,
        "created": item.created,
        "updated": item.updated,
        "done_at": item.done_at,
        "deleted_at": item.deleted_at,
        "source": item.source,
        "added_by": item.added_by,
        "end": item.end,
        "where": item.where,
        "assignee": item.assignee,
        "series": item.series,
        "run_count": item.run_count,
        "last_result": item.last_result,
        "quiet": item.quiet,
        "escalate_after": item.escalate_after,
        "escalate_max": item.escalate_max,
        "stale_after": item.stale_after,
        "escalate_to": item.escalate_to and list(item.escalate_to),
    }
    if item.kind == "event":
        view |= _event_view(item, settings, now)
    if item.problem or item.broken:
        view["problem"] = item.problem or item.broken
    return view


def _event_view(item: Item, settings: Settings, now: int) -> Json:
    view: Json = {"all_day": item.all_day}
    if item.account:
        view["account"] = item.account
    if item.repeat and item.at is not None and (at := shown_time(item, settings, now)):
        day = local_of(at, item.clock[1]).date().isoformat()
        view |= {"at": at, "end": item.end and item.end - item.at + at, "date": day}
    return view


def next_times(item: Item, settings: Settings, now: int) -> list[int]:
    """A repeat's next three times. A date alone is its midnight in the Space's zone."""
    if item.kind == "event":
        times = list(islice(occurrences.times_after(item, settings, now - 1), 3))
    elif item.has_rounds:
        times = list(islice(occurrences.pending_times(item, settings, now, now - 1), 3))
    else:
        rounds, first = occurrences.rounds(item), item.sort_time or now
        later = (
            rounds.following(first) if rounds and not (item.repeat and item.repeat.from_) else ()
        )
        times = [first, *islice(later, 2)]
    return times if item.wall else [occurrences.local_midnight(at, settings) for at in times]


def firing_view(firing: Firing) -> Json:
    view = {
        "id": firing.id,
        "item": firing.item,
        "kind": firing.kind,
        "key": firing.key,
        "due": firing.due,
        "ring": firing.ring,
        "missed": firing.missed,
        "state": firing.state,
        "fired_at": firing.fired_at,
        "next_ring": firing.next_ring,
        "acked_at": firing.acked_at,
        "action": firing.action,
        "by": firing.by,
        "until": firing.until,
    }
    return view | {"unrung": True} if firing.unrung else view
