"""Records and Tasks as items. One that makes no sense gets a `problem`, and never raises."""

from collections.abc import Callable, Container, Set
from datetime import datetime
from itertools import compress
from operator import ne
from typing import Any

import msgspec
from msgspec.structs import astuple

from vyre_planner.engine import occurrences
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Json, Record, Transaction
from vyre_planner.model.actor import PERSON, source_of
from vyre_planner.model.fields import CHECKS, one_of
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import PROGRESS, UTC, Item
from vyre_planner.model.settings import Settings
from vyre_planner.store.state import STATE, side_id
from vyre_planner.when.as_rrule import endless_rule
from vyre_planner.when.repeat import read_repeat, repeat_data
from vyre_planner.when.rounds import anchor
from vyre_planner.when.wall import (
    DAY,
    MAX_MS,
    MIN_MS,
    iso_ms,
    iso_text,
    local_of,
    read_date,
    wall_text,
)

LIVE = ["ready", "working", "waiting", "needs_check", "stuck"]
STATE_OF_TASK = {"done": "done", "skipped": "cancelled"}
AGENDA_ONLY = ":agenda"
"""A connector ends an event's `source` with this to keep it from ringing."""

OWN_FIELDS = (
    *("list", "priority", "project", "thread", "tags", "pinned", "tz", "floating", "wall"),
    *("repeat", "duration_ms", "snooze_until", "paused", "quiet", "escalate_after"),
    *("escalate_max", "stale_after", "escalate_to", "source", "added_by", "done_at"),
)
"""What neither a Task nor an `event` record has a field for."""
FORM_FIELDS = (*OWN_FIELDS, "series", "deleted_at")
SIDE_FIELDS = (*OWN_FIELDS, "state", "parent")


def _instant(name: str, value: Any) -> int:
    ms = iso_ms(value) if isinstance(value, str) else value
    if type(ms) is not int or not MIN_MS <= ms <= MAX_MS:
        raise bad_input(f"{name} {quoted(value)} is out of range. Give a year from 1000 to 9998.")
    return ms


_READERS: dict[str, Callable[[str, Any], Any]] = {
    **{name: CHECKS[name] for name in ("tz", "wall", "quiet", "paused", "priority", "tags")},
    **{name: CHECKS[name] for name in CHECKS if name.startswith(("escalate_", "stale_"))},
    **dict.fromkeys(("at", "end", "snooze_until", "done_at", "deleted_at"), _instant),
    "state": CHECKS["state"],
    "date": lambda _, value: read_date(value).isoformat(),
    "repeat": lambda _, value: read_repeat({"rrule": value} if isinstance(value, str) else value),
}
_UNREADABLE = (PlannerError, msgspec.ValidationError, ValueError, TypeError, OverflowError)
_reminder_kind = one_of("alarm", "timer", "reminder", "task")


def item_from(head: Json, stored: Json) -> Item:
    """`head` is known to be good. Each field of `stored` that is not is left out, as a fault."""
    try:
        return _converted(head, stored)
    except _UNREADABLE:
        pass
    good, faults = {}, {}
    for name, value in stored.items():
        try:
            _converted(head, {name: value})
            good[name] = value
        except _UNREADABLE as error:
            known = isinstance(error, PlannerError)
            faults[name] = (
                str(error) if known else f"{name} cannot be {quoted(value)}. Set it again."
            )
    item = _converted(head, good)
    item.faults, item.problem = tuple(faults), " ".join(faults.values())
    return item


def _converted(head: Json, stored: Json) -> Item:
    fields = {
        name: _READERS[name](name, value) if name in _READERS else value
        for name, value in stored.items()
        if value is not None
    }
    if progress := fields.pop("progress", None):
        fields |= {name: value for name, value in dict(progress).items() if name in PROGRESS}
    return msgspec.convert(fields | head, Item)


def _item(record: Record, kind: str, stored: Json, settings: Settings) -> Item:
    head = {"id": record.id, "kind": kind, "title": record.data.get("title") or ""}
    item = item_from(head, stored)
    item.version, item.created, item.updated = record.version, record.created, record.updated
    item.deleted_at = item.deleted_at or record.deleted
    if not item.tz:
        item.tz, item.partial = settings.timezone, True
        item.floating = stored.get("floating", kind in ("alarm", "timer")) is True
    if not item.source:
        item.source, item.partial = source_of(record.creator), True
        item.added_by = item.source.partition(":")[2] or None
    return item


def _fault(item: Item, name: str, problem: str) -> None:
    item.faults, item.problem = (*item.faults, name), item.problem or problem


def of_reminder(record: Record, settings: Settings) -> Item:
    try:
        kind = _reminder_kind("kind", record.data.get("kind", "reminder"))
    except PlannerError as error:
        item = _item(record, "reminder", record.data, settings)
        _fault(item, "kind", error.message)
        return item
    item = _item(record, kind, record.data, settings)
    if item.partial and not (item.at or item.repeat or item.faults):
        item.problem = "It has no time, so it will not ring. Give it at."
    return item


def of_note(record: Record, settings: Settings) -> Item:
    return _item(record, "note", record.data, settings)


def of_task(record: Record, settings: Settings) -> Item | None:
    """Only a Task that carries our form is a todo."""
    task = record.data
    form = task.get("form", {}).get("planner")
    if form is None:
        return None
    own = form if isinstance(form, dict) else {}
    stored = {name: own[name] for name in (*FORM_FIELDS, "progress") if name in own}
    due = task.get("due")
    stored["date" if isinstance(due, str) and ":" not in due else "at"] = due
    item = _item(record, "todo", stored, settings)
    item.body, item.parent, item.task_state = task.get("note"), task.get("parent"), task["state"]
    doer = task.get("doer", "")
    item.assignee = doer.removeprefix("agent:") if doer.startswith("agent:") else None
    deleted_from = item.was if item.deleted_at is not None else None
    item.state = STATE_OF_TASK.get(deleted_from or task["state"], "open")
    item.done_at = None if item.state == "open" else item.done_at or task.get("ended")
    if item.at is not None:
        _show_local(item, item.at)
    elif not item.repeat:
        item.wall = None
    return item


def _show_local(item: Item, at: int) -> datetime:
    local = local_of(at, UTC if item.all_day else item.zone)
    item.date = local.date().isoformat()
    if not item.repeat and not item.all_day:
        item.wall = f"{local:%H:%M}"
    return local


def of_event(record: Record, side: Record | None, settings: Settings) -> Item:
    event, own = record.data, dict(side.data["data"]) if side else {}
    # The rule that we keep holds only while the record still says what we wrote from it.
    says = [event.get("rrule"), iso_ms(event["starts_at"]), event.get("time_zone")]
    if own.pop("wrote", None) != says:
        own |= {"repeat": None, "wall": None}
    own |= {"at": event["starts_at"], "end": event.get("ends_at")}
    own["tz"] = event.get("time_zone") or own.get("tz")
    item = _item(record, "event", own, settings)
    if "tz" in item.faults and not event.get("rrule"):
        item.faults, item.problem = (), None  # A single start is an instant in any zone.
    item.side_version, item.all_day = side.version if side else 0, event.get("all_day", False)
    item.body, item.where, item.url = event.get("notes"), event.get("place"), event.get("url")
    item.account, item.external_id = event.get("calendar"), event.get("external_id")
    item.silent = event.get("source", "").endswith(AGENDA_ONLY)
    item.busy = event.get("busy", not item.all_day)
    if item.at is not None:
        item.end = item.end and max(item.end, item.at)
        _read_rule(item, event.get("rrule"), item.at)
    return item


def _read_rule(item: Item, rrule: str | None, start: int) -> None:
    local = _show_local(item, start)
    if item.repeat or not rrule:
        return
    item.wall = None if item.all_day else wall_text(local.time().replace(microsecond=0))
    try:
        wall, zone = item.clock
        item.repeat = anchor(read_repeat({"rrule": rrule}), wall, zone, start - DAY, start)[0]
    except PlannerError as error:
        _fault(item, "repeat", error.message)


def of_firing(record: Record) -> Firing:
    head = {"id": record.id, "version": record.version, "created": record.created}
    return msgspec.convert(record.data | head, Firing)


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
    rule, rounds = item.repeat, occurrences.rounds(item)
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
