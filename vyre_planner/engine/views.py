"""Items and firings as the tools answer with them."""

from itertools import islice

from vyre_planner.engine import occurrences, rounds, wakes
from vyre_planner.engine.rounds import Round
from vyre_planner.engine.wakes import Dues
from vyre_planner.model.fields import Json
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import FIELDS, Item, Kind
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import local_of
from vyre_planner.when.words import repeat_text

_HIDDEN = ("progress", "stored", *FIELDS.where(lambda field: not field.shown))
_UNSET = dict.fromkeys(("id", "repeat_text", *_HIDDEN)) | FIELDS.dump(dict(FIELDS.defaults))
_LISTS = [name for name, value in _UNSET.items() if value == []]


def shown_round(item: Item, settings: Settings, now: int) -> Round | None:
    """The round that a repeat is shown at. For an event, the one that is on, next or last."""
    if not item.has_rounds:
        return rounds.own_round(item)
    if item.kind is not Kind.EVENT:
        return None if item.at is None else next(rounds.after(item, item.at - 1), None)
    coming = rounds.after(item, now - rounds.longest_ms(item) - 1)
    not_over = (one for one in coming if one.start + rounds.length_ms(item, one.original) >= now)
    return next(not_over, None) or rounds.latest(item, now)


def shown_time(item: Item, settings: Settings, now: int) -> int | None:
    """A repeating event is stored at its first start, and shown at another."""
    round = shown_round(item, settings, now) if item.kind is Kind.EVENT and item.repeat else None
    return round.start if round else item.sort_time


def item_view(item: Item, settings: Settings, now: int, dues: Dues | None = None) -> Json:
    """Every field that is shown, and what is worked out from them. `dues` saves finding them."""
    round = shown_round(item, settings, now) if item.repeat else None
    # A todo stands for one round, so it has that round's words.
    worded = rounds.as_in(item, round.original) if round and not item.has_rounds else item
    view, stored = _UNSET.copy(), item.stored
    for name in _LISTS:
        view[name] = []  # Each answer has its own, which its caller may change.
    view.update(FIELDS.set_in(worded))
    if item.repeat:
        view |= FIELDS.dump({"exceptions": rounds.listed_overrides(item)})
        view["round"] = round and round.original
        view["repeat_text"] = _repeat_text(item, settings)
    for name in _HIDDEN:
        del view[name]
    if item.list_owner is None:
        del view["list_owner"]
    view["wall"] = view["wall"] and view["wall"][:5]
    view["due"] = view["date"] if item.kind is Kind.TODO else None
    view["next_fire"] = wakes.next_fire(
        item, dues or wakes.dues_of(item, settings, now), settings, now
    )
    view["created"], view["updated"] = stored.created, stored.updated
    view["revision"] = item.revision
    if item.paused and not occurrences.is_paused(item, now):
        view["paused"] = view["remaining_ms"] = None
    if item.kind is Kind.EVENT:
        view |= _event_view(item, round)
    else:
        del view["all_day"]
    if problem := stored.problem or item.progress.broken:
        view["problem"] = problem
    return view


def _repeat_text(item: Item, settings: Settings) -> str | None:
    if item.repeat is None or item.stored.problem or item.progress.broken:
        return None
    return repeat_text(item.repeat, item.wall, item.clock[1], settings.of(item).clock)


def _event_view(item: Item, round: Round | None) -> Json:
    view: Json = {"account": item.stored.account} if item.stored.account else {}
    length = rounds.length_ms(item, round.original if round else None)
    view["duration_ms"] = None if item.end is None else length
    if round:
        view["at"], view["end"] = round.start, None if item.end is None else round.start + length
        view["date"] = local_of(round.start, item.clock[1]).date().isoformat()
    return view


def next_times(item: Item, settings: Settings, now: int) -> list[int]:
    """A repeat's next three times. A date alone is its midnight in the Space's zone."""
    if item.has_rounds and item.kind is not Kind.EVENT:
        return [one.due_ms for one in islice(occurrences.pending(item, settings, now, now - 1), 3)]
    coming = rounds.after(item, now - 1 if item.has_rounds else rounds.BEFORE_ALL)
    return [rounds.begins(item, round, settings) for round in islice(coming, 3)]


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
    flags = {"unrung": firing.unrung, "early": firing.early}
    return view | {name: True for name, flag in flags.items() if flag}
