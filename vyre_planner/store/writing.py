"""Items as records and Tasks. Only what differs is written, so no one else's edit is undone."""

from collections.abc import Container, Set
from itertools import compress
from operator import ne

import msgspec
from msgspec.structs import astuple

from vyre_planner.engine import moments
from vyre_planner.host import Json, Transaction
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import PROGRESS, UTC, Item
from vyre_planner.model.who import PERSON
from vyre_planner.store.marks import STATE, side_id
from vyre_planner.store.reading import FORM_FIELDS, LIVE, OWN_FIELDS, SIDE_FIELDS
from vyre_planner.when.as_rrule import endless_rule
from vyre_planner.when.repeat import repeat_data
from vyre_planner.when.wall import MAX_MS, iso_text, local_of

FIRING = "planner_firing"

_NOTE_FIELDS = (*OWN_FIELDS, "title", "body", "state", "parent", "at", "date")
_REMINDER_FIELDS = frozenset((*_NOTE_FIELDS, "kind", "author", "run_count", "last_result"))
_PROGRESS = frozenset(PROGRESS)
_DATETIMES = ("at", "snooze_until", "done_at")
_TYPES = {"note": "note", "todo": "task", "event": "event"}
_TASK_STATES = {"open": "ready", "done": "done", "cancelled": "skipped"}
# The moves that take a ready Task to each state.
_FROM_READY = {
    "done": ("complete",),
    "skipped": ("skip",),
    "working": ("start",),
    "stuck": ("start", "stall"),
}


def type_of(kind: str) -> str:
    return _TYPES.get(kind, "reminder")


def fields_of(item: Item, names: Container[str]) -> Json:
    """Those of `names` that are set, and the item's progress."""
    every: Json = msgspec.to_builtins(item)
    data = {name: value for name, value in every.items() if name in names}
    if item.repeat and "repeat" in data:
        data["repeat"] = repeat_data(item.repeat)
    if not _PROGRESS.isdisjoint(every):
        data["progress"] = {name: value for name, value in every.items() if name in _PROGRESS}
    return data


def _record(item: Item, names: Set[str] = _REMINDER_FIELDS) -> Json:
    data = fields_of(item, names)
    if "state" in names:
        data["state"] = item.state
    for name in _DATETIMES:
        if name in data:
            data[name] = iso_text(data[name])
    if item.kind == "note":
        data.pop("kind", None)
    return data


def _record_changes(old: Item, item: Item) -> Json:
    differing = set(compress(Item.__struct_fields__, map(ne, astuple(old), astuple(item))))
    names = differing & _REMINDER_FIELDS
    data = dict.fromkeys(names if _PROGRESS.isdisjoint(differing) else (*names, "progress"))
    return data and data | _record(item, names)


def _task(item: Item) -> Json:
    return {
        "title": item.title,
        "note": item.body,
        "due": item.date if item.at is None else item.at,
        "parent": item.parent,
        "doer": f"agent:{item.assignee}" if item.assignee else "owner",
        "form": {"planner": fields_of(item, FORM_FIELDS)},
    }


def _event(item: Item) -> Json:
    return {
        "title": item.title,
        "starts_at": iso_text(item.at or 0),
        "ends_at": item.end and iso_text(item.end),
        "all_day": item.all_day,
        "time_zone": item.tz,
        "place": item.where,
        "notes": item.body,
        "rrule": _rrule(item),
    }


def _rrule(item: Item) -> str | None:
    """For other readers of the record. We follow the exact rule, which the side record keeps."""
    rule, rounds = item.repeat, moments.rounds(item)
    if rule is None or (rule.rrule and not (rule.until or rule.count)):
        return rule.rrule if rule else None
    text = endless_rule(rule) or "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
    last = rounds.latest(MAX_MS) if rounds and (rule.until or rule.count) else None
    form = "%Y%m%d" if item.all_day else "%Y%m%dT%H%M%SZ"
    return text if last is None else f"{text};UNTIL={local_of(last, UTC):{form}}"


def _side(item: Item) -> Json:
    data = fields_of(item, ("snooze_until",) if item.account else SIDE_FIELDS)
    if "repeat" in data:
        data["wrote"] = [_rrule(item), item.at, item.tz]
    return {"data": data, "snoozed": item.id if item.snooze_until else None}


def _difference(old: Json, new: Json) -> Json:
    cleared = dict.fromkeys(old.keys() - new.keys())
    return cleared | {name: value for name, value in new.items() if old.get(name) != value}


def write_item(
    transaction: Transaction, old: Item | None, item: Item, next_fire: int | None, dated: bool
) -> None:
    """`dated` keeps the item's own timestamps, as an import does."""
    type = type_of(item.kind)
    if old is None:
        _create(transaction, type, item, next_fire, dated)
    elif type == "task":
        _change_task(transaction, old, item)
    else:
        _change_record(transaction, type, old, item, next_fire)
    if type == "event":
        _write_side(transaction, old, item)


def _create(
    transaction: Transaction, type: str, item: Item, next_fire: int | None, dated: bool
) -> None:
    if type == "task":
        data = _task(item) | {"assigner": "owner" if item.source in PERSON else item.source}
    elif type == "event":
        data = _event(item) | {"source": "vyre", "url": item.url}
    else:
        data = _record(item)
        if next_fire is not None:
            data["next_fire"] = next_fire
    if dated:
        transaction.create(type, data, item.id, created=item.created, updated=item.updated)
    else:
        transaction.create(type, data, item.id)
    if type == "task":
        _move(transaction, item, "ready", _task_state(None, item))
    elif item.deleted_at is not None:
        transaction.delete(type, item.id)


def _change_record(
    transaction: Transaction, type: str, old: Item, item: Item, next_fire: int | None
) -> None:
    if type == "event":
        data = {} if item.account else _difference(_event(old), _event(item))
    else:
        data = _record_changes(old, item)
        if data and old.partial:
            data = _record(item, _REMINDER_FIELDS - {*item.faults}) | data
        if data and type == "reminder":
            data["next_fire"] = next_fire
        for name in old.faults:
            if name not in item.faults:
                data[name] = _record(item).get(name)
    transaction.expect(type, item.id, old.version)
    if old.deleted_at is not None and item.deleted_at is None:
        transaction.restore(type, item.id)
    if data and None in (old.deleted_at, item.deleted_at):
        transaction.update(type, item.id, data)
    if old.deleted_at is None and item.deleted_at is not None:
        transaction.delete(type, item.id)


def _write_side(transaction: Transaction, old: Item | None, item: Item) -> None:
    side, id = _side(item), side_id(item.id)
    if old is None or not old.side_version:
        if old is None or side != _side(old):
            transaction.create(STATE, {"name": f"event:{item.id}", **side}, id)
    elif side != _side(old):
        transaction.update(STATE, id, side)


def _change_task(transaction: Transaction, old: Item, item: Item) -> None:
    transaction.expect("task", item.id, old.version)
    state, wanted = old.task_state or "ready", _task_state(old, item)
    _move(transaction, item, state, wanted)
    data = _difference(_task(old), _task(item))
    if old.faults != item.faults:
        data["form"] = _task(item)["form"]
    if data:
        transaction.update("task", item.id, data)


def _task_state(old: Item | None, item: Item) -> str:
    if old and old.task_state and (old.state, old.deleted_at) == (item.state, item.deleted_at):
        return old.task_state
    if item.deleted_at is not None:
        return "done" if item.state == "done" else "skipped"
    if old and old.deleted_at is not None and item.state == "open":
        return (old.task_state if old.task_state in LIVE else old.was) or "ready"
    return _TASK_STATES[item.state]


def _move(transaction: Transaction, item: Item, state: str, wanted: str) -> None:
    if state == wanted:
        return
    if state in ("done", "skipped"):
        transaction.move(item.id, "reopen")
    elif state == "waiting" and wanted == "done":
        transaction.move(item.id, "release")
    for act in _FROM_READY.get(wanted, ()):
        transaction.move(item.id, act)


def write_firing(transaction: Transaction, old: Firing | None, firing: Firing) -> None:
    data: Json = msgspec.to_builtins(firing)
    if old is None:
        transaction.create(FIRING, data, data.pop("id"))
    elif changed := _difference(msgspec.to_builtins(old), data):
        transaction.update(FIRING, firing.id, changed)
