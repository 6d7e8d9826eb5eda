"""Items to and from the host's records.

| Kind | Its record | Fields that the record has no place for |
|---|---|---|
| alarm, timer, reminder, job | `reminder` | |
| note | `note` | |
| todo | a Task | in the Task's `form.planner` |
| event | `event` | in a side record of ours |

Reading never raises: a stored value that makes no sense is left out, and the item gets a
`problem`. Writing sends only what differs, so that no one else's edit is undone.
"""

import re
from collections.abc import Container, Sequence
from datetime import date
from typing import Any

import msgspec
from msgspec.structs import replace

from vyre_planner.engine import rounds
from vyre_planner.engine.change import Outcome
from vyre_planner.errors import PlannerError, quoted
from vyre_planner.host import Json, Record, Transaction
from vyre_planner.model import values
from vyre_planner.model.actor import PERSON, source_of
from vyre_planner.model.audience import audience_of
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import (
    FIELDS,
    FLOATING_KINDS,
    UTC,
    Item,
    Kind,
    Progress,
    State,
    Stored,
)
from vyre_planner.model.overrides import Override, in_order
from vyre_planner.model.people import PREFIX
from vyre_planner.model.settings import Settings
from vyre_planner.store.state import STATE, side_id
from vyre_planner.when.as_rrule import endless_rule
from vyre_planner.when.repeat import read_repeat
from vyre_planner.when.rounds import anchor
from vyre_planner.when.wall import DAY, MAX_MS, iso_ms, iso_text, local_of

FIRING = "planner_firing"
LIVE = ["ready", "working", "waiting", "needs_check", "stuck"]
"""The states of a Task that is an open todo."""
AGENDA_ONLY = ":agenda"
"""A connector ends an event's `source` with this to keep it from ringing."""
_SOURCE_ALERTS = re.compile(r":alerts=(-?[0-9]{1,7}(?:,-?[0-9]{1,7})*)$")
"""Or with its own lead times in minutes, as in `ical:alerts=60,5`."""
_FIRST_DAY = date(1000, 1, 1)

# The fields that a Task and an event record have of their own, with the item's that they hold.
TASK_FIELDS = {
    "title": ("title",),
    "note": ("body",),
    "due": ("at", "date"),
    "parent": ("parent",),
    "doer": ("assignee",),
    "state": ("state",),
}
EVENT_FIELDS = {
    "title": ("title",),
    "notes": ("body",),
    "starts_at": ("at",),
    "ends_at": ("end",),
    "all_day": ("all_day",),
    "place": ("where",),
    "url": ("url",),
}

_IN_FORM = FIELDS.keys() - {"kind"}.union(*TASK_FIELDS.values())
_IN_SIDE = FIELDS.keys() - {"kind", "date", "deleted_at"}.union(*EVENT_FIELDS.values())
_IN_REMINDER = FIELDS.keys() - {"deleted_at"}
_DATETIMES = frozenset(FIELDS.where(lambda field: field.value is values.INSTANT))
_UNREADABLE = (PlannerError, msgspec.ValidationError, ValueError, TypeError, OverflowError)

_TYPES = {Kind.NOTE: "note", Kind.TODO: "task", Kind.EVENT: "event"}
_REMINDER_KIND = values.one_of(*(kind for kind in Kind if kind not in _TYPES))
_STATE_OF_TASK = {"done": State.DONE, "skipped": State.CANCELLED}
_TASK_STATE = {State.OPEN: "ready", State.DONE: "done", State.CANCELLED: "skipped"}
# The moves that take a ready Task to each state.
_FROM_READY = {
    "done": ("complete",),
    "skipped": ("skip",),
    "working": ("start",),
    "stuck": ("start", "stall"),
}


def type_of(kind: Kind) -> str:
    return _TYPES.get(kind, "reminder")


def item_from(id: str, kind: Kind, title: str, data: Json) -> tuple[Item, dict[str, str]]:
    """The item, and what is wrong with each field that had to be left out."""
    faults: dict[str, str] = {}
    try:
        fields = _loaded(data)
    except _UNREADABLE:
        fields = {}
        for name, value in data.items():
            try:
                fields |= _loaded({name: value})
            except PlannerError as error:
                faults[name] = error.message
            except _UNREADABLE:
                faults[name] = f"{name} cannot be {quoted(value)}. Set it again."
    fields |= {"id": id, "kind": kind, "title": title}
    return Item(**fields), faults


def _loaded(data: Json) -> Json:
    fields = FIELDS.load(data)
    if progress := data.get("progress"):
        fields["progress"] = msgspec.convert(progress, Progress)
        if "moved" in progress:  # Format 1 may keep moved rounds here, as pairs of times.
            pairs = msgspec.convert(progress["moved"], list[tuple[int, int]])
            moved = (Override(round, at=at) for round, at in pairs)
            fields["exceptions"] = in_order([*moved, *fields.get("exceptions", ())])
    return fields


def _item(record: Record, kind: Kind, data: Json, settings: Settings) -> Item:
    item, faults = item_from(record.id, kind, record.data.get("title") or "", data)
    partial = not (item.tz and item.source) or bool(item.exceptions and "exceptions" not in data)
    item.stored = Stored(record.version, record.created, record.updated, partial=partial)
    for name, problem in faults.items():
        _add_fault(item, name, problem)
    if item.deleted_at is None:
        item.deleted_at = record.deleted
    if not item.tz:
        item.tz = settings.timezone
        item.floating = data.get("floating", kind in FLOATING_KINDS) is True
    if not item.source:
        item.source = source_of(record.creator)
        item.added_by = item.source.partition(":")[2] or None
    return item


def _add_fault(item: Item, name: str, problem: str) -> None:
    stored = item.stored
    problems = f"{stored.problem} {problem}" if stored.problem else problem
    item.stored = replace(stored, faults=(*stored.faults, name), problem=problems)


def of_reminder(record: Record, settings: Settings) -> Item:
    try:
        kind = _REMINDER_KIND.load("kind", record.data.get("kind", Kind.REMINDER))
    except PlannerError as error:
        item = _item(record, Kind.REMINDER, record.data | {"kind": None}, settings)
        _add_fault(item, "kind", error.message)
        return item
    item = _item(record, kind, record.data, settings)
    if (
        item.stored.partial
        and item.at is None
        and not (item.repeat or item.stored.faults or item.paused)
    ):
        problem = "It has no time, so it will not ring. Give it at."
        item.stored = replace(item.stored, problem=problem)
    return item


def of_note(record: Record, settings: Settings) -> Item:
    return _item(record, Kind.NOTE, record.data, settings)


def of_task(record: Record, settings: Settings) -> Item | None:
    """Only a Task that carries our form is a todo."""
    task = record.data
    form = task.get("form", {}).get("planner")
    if form is None:
        return None
    data = _only(form, _IN_FORM) if isinstance(form, dict) else {}
    due = task.get("due")
    data["date" if isinstance(due, str) and ":" not in due else "at"] = due
    item = _item(record, Kind.TODO, data, settings)
    item.body, item.parent = task.get("note"), task.get("parent")
    doer = task.get("doer", "")
    item.assignee = doer.removeprefix("agent:") if doer.startswith(("agent:", PREFIX)) else None
    item.stored = replace(item.stored, task_state=task["state"])
    # A Task cannot be deleted, so a deleted todo's is ended, and the form keeps the state before.
    before_deleting = item.progress.was if item.deleted_at is not None else None
    item.state = _STATE_OF_TASK.get(before_deleting or task["state"], State.OPEN)
    if item.state is State.OPEN:
        item.done_at = None
    elif item.done_at is None:
        item.done_at = task.get("ended")
    if item.at is not None:
        _set_date_and_wall(item, item.at)
    elif not item.repeat:
        item.wall = None
    return item


def _only(data: Json, names: Container[str]) -> Json:
    return {name: value for name, value in data.items() if name in names or name == "progress"}


def _set_date_and_wall(item: Item, at: int) -> None:
    local = local_of(at, UTC if item.all_day else item.zone)
    item.date = max(local.date(), _FIRST_DAY)  # In the west, the first hours are in the year 999.
    if not item.repeat and not item.all_day:
        item.wall = local.time().replace(second=0, microsecond=0, fold=0)


def of_event(record: Record, side: Record | None, settings: Settings) -> Item:
    event, data = record.data, dict(side.data["data"]) if side else {}
    # The rule that we keep holds only while the record still says what we wrote from it.
    says = [event.get("rrule"), iso_ms(event["starts_at"]), event.get("time_zone")]
    if data.pop("wrote", None) != says:
        data |= {"repeat": None, "wall": None}
    data |= {name: event.get(field) for field, (name,) in EVENT_FIELDS.items()}
    data["tz"] = event.get("time_zone") or data.get("tz")
    if leads := _SOURCE_ALERTS.search(event.get("source", "")):
        data["alerts"] = [int(minutes) for minutes in leads[1].split(",")]
    item = _item(record, Kind.EVENT, data, settings)
    if "tz" in item.stored.faults and not event.get("rrule"):
        # A single start is an instant in any zone.
        item = _item(record, Kind.EVENT, data | {"tz": None}, settings)
    item.stored = replace(
        item.stored,
        side_version=side.version if side else 0,
        account=event.get("calendar"),
        external_id=event.get("external_id"),
        silent=event.get("source", "").endswith(AGENDA_ONLY),
        busy=event.get("busy", not item.all_day),
    )
    if item.at is not None:
        if item.end is not None:
            item.end = max(item.end, item.at)
        _set_date_and_wall(item, item.at)
        if event.get("rrule") and not item.repeat:
            _read_rrule(item, event["rrule"], item.at)
    return item


def _read_rrule(item: Item, rrule: str, start: int) -> None:
    """The rule of an event that someone else wrote."""
    if not item.all_day:
        item.wall = local_of(start, item.zone).time().replace(microsecond=0, fold=0)
    try:
        wall, zone = item.clock
        item.repeat = anchor(read_repeat({"rrule": rrule}), wall, zone, start - DAY, start)[0]
    except PlannerError as error:
        _add_fault(item, "repeat", error.message)


def of_firing(record: Record) -> Firing:
    head = {"id": record.id, "version": record.version, "created": record.created}
    return msgspec.convert(record.data | head, Firing)


def take_stamps(item: Item, record: Record | None, side: Record | None) -> None:
    """Bring an item into line with the records that its write has given."""
    if side:
        item.stored = replace(item.stored, side_version=side.version)
    if record is None:
        return
    task_state = record.data["state"] if record.type == "task" else None
    item.stored = replace(
        item.stored,
        version=record.version,
        created=record.created,
        updated=record.updated,
        task_state=task_state,
    )
    if task_state is None:
        item.deleted_at = record.deleted
    elif task_state in LIVE and item.deleted_at is None:
        item.state, item.done_at = State.OPEN, None  # It may be waiting for its checker.


def fields_of(item: Item) -> Json:
    """The JSON of the fields that are set, and of the item's progress."""
    data = FIELDS.set_in(item)
    del data["id"], data["stored"]
    if not data["progress"]:
        del data["progress"]
    return data


def write_item(transaction: Transaction, outcome: Outcome, keeps_stamps: bool) -> None:
    """With `keeps_stamps`, a new item has its own timestamps, as an imported one does."""
    item, old, type = outcome.item, outcome.old, type_of(outcome.item.kind)
    if old is None:
        _create(transaction, type, outcome, keeps_stamps)
    else:
        transaction.expect(type, item.id, old.stored.version)
        if type == "task":
            _update_task(transaction, old, item)
        elif type == "event":
            data = {} if item.stored.account else _difference(_event(old), _event(item))
            if item.is_erased:  # Also what we could not read, or have no field for.
                data = _event(item) | {"people": None}
            _update_record(transaction, type, old, item, data)
        else:
            _update_record(transaction, type, old, item, _record_changes(old, outcome))
    if type == "event":
        _write_side(transaction, old, item)


def _create(transaction: Transaction, type: str, outcome: Outcome, keeps_stamps: bool) -> None:
    item = outcome.item
    if type == "task":
        data = _task(item) | {"assigner": "owner" if item.source in PERSON else item.source}
    elif type == "event":
        data = _event(item) | {"source": "vyre"}
    else:
        data = _record(item)
        if (next_fire := outcome.dues.first) is not None:
            data["next_fire"] = next_fire
    if keeps_stamps:
        stored = item.stored
        transaction.create(type, data, item.id, created=stored.created, updated=stored.updated)
    else:
        transaction.create(type, data, item.id)
    if type == "task":
        _move_task(transaction, item.id, "ready", _task_state(None, item))
    elif item.deleted_at is not None:
        transaction.delete(type, item.id)


def _record(item: Item) -> Json:
    """The whole of a `reminder` or `note` record."""
    data = fields_of(item)
    data.pop("deleted_at", None)  # The record itself is deleted.
    _with_datetimes(data)
    data["state"] = str(item.state)
    if item.kind is Kind.NOTE:
        del data["kind"]
    return data


def _with_datetimes(data: Json) -> Json:
    for name in _DATETIMES.intersection(data):
        if data[name] is not None:
            data[name] = iso_text(data[name])
    return data


def _record_changes(old: Item, outcome: Outcome) -> Json:
    item = outcome.item
    mended = [name for name in old.stored.faults if name not in item.stored.faults]
    data = _stored_values(item, [*outcome.differing, *mended])
    if data and old.stored.partial:
        # What we inferred is written down with the first change, so that it stays as it is.
        data = {n: v for n, v in _record(item).items() if n not in item.stored.faults} | data
    if data and item.kind is not Kind.NOTE:
        data["next_fire"] = outcome.dues.first
    return data


def _stored_values(item: Item, names: Sequence[str]) -> Json:
    """These fields of a `reminder` or `note` record, with None for one that is to be cleared."""
    data: Json = {}
    for name in names:
        value = getattr(item, name)
        if name == "progress":
            data[name] = msgspec.to_builtins(value) or None
        elif name in _IN_REMINDER:
            data[name] = None if value == FIELDS.defaults[name] and name != "state" else value
    return _with_datetimes(FIELDS.dump(data))


def _update_record(transaction: Transaction, type: str, old: Item, item: Item, data: Json) -> None:
    was_there, is_there = old.deleted_at is None, item.deleted_at is None
    # A deleted record takes no write, so it is brought back for a moment.
    is_rewritten = not (was_there or is_there) and (
        item.is_erased or audience_of(old) != audience_of(item)
    )
    if is_rewritten or (is_there and not was_there):
        transaction.restore(type, item.id)
    if data and (was_there or is_there or is_rewritten):
        transaction.update(type, item.id, data)
    if is_rewritten or (was_there and not is_there):
        transaction.delete(type, item.id)


def _difference(old: Json, new: Json) -> Json:
    cleared = dict.fromkeys(old.keys() - new.keys())
    return cleared | {name: value for name, value in new.items() if old.get(name) != value}


def _task(item: Item) -> Json:
    return {
        "title": item.title,
        "note": item.body,
        "due": _due(item),
        "parent": item.parent,
        "doer": doer_of(item.assignee),
        "form": {"planner": _only(fields_of(item), _IN_FORM)},
    }


def doer_of(assignee: str | None) -> str:
    if assignee is None:
        return "owner"
    return assignee if assignee.startswith(PREFIX) else f"agent:{assignee}"


def _due(item: Item) -> int | str | None:
    if item.at is None:
        return item.date.isoformat() if item.date else None
    return item.at if item.at >= 0 else iso_text(item.at)  # A Task takes no negative ms.


def _update_task(transaction: Transaction, old: Item, item: Item) -> None:
    _move_task(transaction, item.id, old.stored.task_state or "ready", _task_state(old, item))
    task = _task(item)
    data = _difference(_task(old), task)
    if old.stored.faults != item.stored.faults:
        data["form"] = task["form"]
    if data:
        transaction.update("task", item.id, data)


def _task_state(old: Item | None, item: Item) -> str:
    """The state that the todo's Task should have."""
    had = old.stored.task_state if old else None
    if old and had and (old.state, old.deleted_at) == (item.state, item.deleted_at):
        return had
    if item.deleted_at is not None:
        return "done" if item.state is State.DONE else "skipped"
    if old and old.deleted_at is not None and item.state is State.OPEN:
        return (had if had in LIVE else old.progress.was) or "ready"
    return _TASK_STATE[item.state]


def _move_task(transaction: Transaction, id: str, state: str, wanted: str) -> None:
    if state == wanted:
        return
    if state in _STATE_OF_TASK:
        transaction.move(id, "reopen")
    elif state == "waiting" and wanted == "done":
        transaction.move(id, "release")
    for act in _FROM_READY.get(wanted, ()):
        transaction.move(id, act)


def _event(item: Item) -> Json:
    data = _with_datetimes({name: getattr(item, name) for (name,) in EVENT_FIELDS.values()})
    own = {field: data[name] for field, (name,) in EVENT_FIELDS.items()}
    return own | {"time_zone": item.tz, "rrule": _rrule(item)}


def _rrule(item: Item) -> str | None:
    """For other readers of the record. We follow the exact rule, which the side record keeps."""
    rule, series = item.repeat, rounds.rule_of(item)
    if rule is None or (rule.rrule and not (rule.until or rule.count)):
        return rule.rrule if rule else None
    text = endless_rule(rule) or "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
    last = series.latest(MAX_MS) if series and (rule.until or rule.count) else None
    form = "%Y%m%d" if item.all_day else "%Y%m%dT%H%M%SZ"
    return text if last is None else f"{text};UNTIL={local_of(last, UTC):{form}}"


def _side(item: Item) -> Json:
    data = _only(
        fields_of(item), ("snooze_until", "exceptions") if item.stored.account else _IN_SIDE
    )
    if "repeat" in data:
        data["wrote"] = [_rrule(item), item.at, item.tz]
    return {"data": data, "snoozed": None if item.snooze_until is None else item.id}


def _write_side(transaction: Transaction, old: Item | None, item: Item) -> None:
    side, id = _side(item), side_id(item.id)
    if old and side == _side(old):
        return
    if old and old.stored.side_version:
        transaction.update(STATE, id, side)
    else:
        transaction.create(STATE, {"name": f"event:{item.id}", **side}, id)


def write_firing(transaction: Transaction, old: Firing | None, firing: Firing) -> None:
    data: dict[str, Any] = msgspec.to_builtins(firing)
    if old is None:
        transaction.create(FIRING, data, data.pop("id"))
    elif changed := _difference(msgspec.to_builtins(old), data):
        transaction.update(FIRING, firing.id, changed)
