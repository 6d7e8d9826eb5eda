"""Records and Tasks as items. One that makes no sense gets a `problem`, and never raises."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Json, Record
from vyre_planner.model.fields import CHECKS, one_of
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import PROGRESS, UTC, Item
from vyre_planner.model.settings import Settings
from vyre_planner.model.who import source_of
from vyre_planner.when.repeat import read_repeat
from vyre_planner.when.rounds import anchor
from vyre_planner.when.wall import DAY, MAX_MS, MIN_MS, iso_ms, local_of, read_date, wall_text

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
