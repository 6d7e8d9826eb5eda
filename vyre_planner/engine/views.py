"""Items and firings as the tools answer with them."""

from itertools import islice

from vyre_planner.engine import occurrences
from vyre_planner.model.fields import Json
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import FIELDS, Item, Kind
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import local_of

_HIDDEN = ("progress", "stored", *FIELDS.where(lambda field: not field.shown))


def shown_time(item: Item, settings: Settings, now: int) -> int | None:
    """A repeating event is stored at its first start, and shown at the one that is on or next."""
    if item.kind is not Kind.EVENT or not item.repeat or item.at is None:
        return item.sort_time
    shown = next(occurrences.times_after(item, settings, now - item.length_ms - 1), None)
    if shown is None:
        shown = occurrences.latest_time(item, settings, now)
    return item.at if shown is None else shown


def item_view(item: Item, settings: Settings, now: int) -> Json:
    """Every field that is shown, and what is worked out from them."""
    view, stored = FIELDS.dump(FIELDS.attributes(item)), item.stored
    for name in _HIDDEN:
        del view[name]
    view["wall"] = view["wall"] and view["wall"][:5]
    view["due"] = view["date"] if item.kind is Kind.TODO else None
    view["next_fire"] = occurrences.next_fire(item, settings, now)
    view["created"], view["updated"] = stored.created, stored.updated
    if item.paused and not occurrences.is_paused(item, now):
        view["paused"] = None
    if item.kind is Kind.EVENT:
        view |= _event_view(item, settings, now)
    else:
        del view["all_day"]
    if problem := stored.problem or item.progress.broken:
        view["problem"] = problem
    return view


def _event_view(item: Item, settings: Settings, now: int) -> Json:
    view: Json = {"account": item.stored.account} if item.stored.account else {}
    view["duration_ms"] = None if item.end is None else item.length_ms
    if item.repeat and (at := shown_time(item, settings, now)) is not None:
        end = None if item.end is None else at + item.length_ms
        view |= {"at": at, "end": end, "date": local_of(at, item.clock[1]).date().isoformat()}
    return view


def next_times(item: Item, settings: Settings, now: int) -> list[int]:
    """A repeat's next three times. A date alone is its midnight in the Space's zone."""
    if item.kind is Kind.EVENT:
        times = list(islice(occurrences.times_after(item, settings, now - 1), 3))
    elif item.has_rounds:
        times = list(islice(occurrences.pending_times(item, settings, now, now - 1), 3))
    else:
        rounds, times = (
            occurrences.rounds(item),
            [now if item.sort_time is None else item.sort_time],
        )
        if rounds and item.repeat and not item.repeat.from_:
            times += islice(rounds.following(times[0]), 2)
    return times if item.wall else [occurrences.local_midnight(at, settings) for at in times]


def firing_view(firing: Firing) -> Json:
    view = {
        "id": firing.id,
        "item": firing.item,
        "kind": str(firing.kind),
        "key": firing.key,
        "due": firing.due,
        "due_ms": firing.due * 1000,
        "ring": firing.ring,
        "missed": firing.missed,
        "state": str(firing.state),
        "fired_at": firing.fired_at,
        "next_ring": firing.next_ring,
        "acked_at": firing.acked_at,
        "action": firing.action and str(firing.action),
        "by": firing.by,
        "until": firing.until,
    }
    return view | {"unrung": True} if firing.unrung else view
