"""What must follow a write that did not come through the planner."""

import msgspec
from msgspec.structs import replace

from vyre_planner.engine import firings, floating, occurrences, schedule, series
from vyre_planner.engine.change import ANNOUNCED, Change, Json, added
from vyre_planner.errors import PlannerError
from vyre_planner.model.item import TIME_FIELDS, Item
from vyre_planner.when.repeat import repeat_data
from vyre_planner.when.wall import DAY, SECOND

CALENDAR_BACK_MS = DAY
CALENDAR_AHEAD_MS = 14 * DAY


class ExternalWrite(msgspec.Struct):
    """All that the event log says was done to one item. The item itself is read afresh."""

    id: str
    at: int = 0
    by: str = ""
    created: bool = False
    deleted: bool = False
    restored: bool = False
    fields: set[str] = set()
    author: str | None = None
    """The last caller to write its text."""
    old: Item | None = None
    """As the working set had it, if it did."""


def follow(change: Change, write: ExternalWrite) -> None:
    item = change.find(write.id)
    if item is None:
        return
    moved = write.created or not TIME_FIELDS.isdisjoint(write.fields)
    if item.kind == "event":
        moved = moved and not _still_starts(change, item)
    elif moved and item.is_open and TIME_FIELDS.isdisjoint(item.faults):
        _retime(change, item, write)
    if item.kind == "task" and write.author:
        item.author = write.author
    if item.kind == "todo":
        _follow_series(change, item, write)
    if item.has_rounds and (write.restored or {"paused", "state"} & write.fields):
        item.since = min(write.at, change.now)
    if moved or not occurrences.can_ring(item) or occurrences.is_paused(item, change.now):
        firings.silence(change, item, write.by)
        if "snooze_until" not in write.fields and not write.created:
            item.snooze_until = item.snoozed_at = None
    floating.show_next_round(item, change.settings, change.now)
    if not item.account:
        _announce(change, item, write)


def _still_starts(change: Change, item: Item) -> bool:
    """Whether the start that an event rings for has survived an edit."""
    firing = change.ringing(item)
    start = firing.start if firing else None
    return start is not None and occurrences.latest_time(item, change.settings, start) == start


def moves_calendar(change: Change, write: ExternalWrite) -> bool:
    item = change.items.get(write.id)
    if item is None or item.kind != "event" or item.at is None:
        return False
    ended = (item.end or item.at) < change.now - CALENDAR_BACK_MS and not item.repeat
    return write.old is not None or not (ended or item.at > change.now + CALENDAR_AHEAD_MS)


def _retime(change: Change, item: Item, write: ExternalWrite) -> None:
    given = _times_given(item, write)
    if given.keys() <= {"at"} and not item.repeat and not (item.wall and item.kind != "todo"):
        return
    placed, now = replace(item), min(write.at, change.now)
    if "repeat" in given:
        placed.repeat = None
    if "at" not in given and not item.repeat and item.wall and item.date:
        given = {"date": item.date, "wall": item.wall} | given
    try:
        schedule.set_times(placed, given, change.settings, now, past=True)
    except PlannerError as error:
        item.broken = error.message
        return
    placed.broken = None
    if placed.has_rounds:
        first = given.get("at")
        placed.since = min(now, first - SECOND) if first and first >= now else now
    for name in item.__struct_fields__:
        setattr(item, name, getattr(placed, name))


def _times_given(item: Item, write: ExternalWrite) -> Json:
    """The changed time fields, as `planner.update` would have been given them."""
    names = {"at", "date", "wall", "repeat"} & (TIME_FIELDS if write.created else write.fields)
    given = {name: value for name in names if (value := getattr(item, name)) is not None}
    if "at" in given:
        given.pop("date", None)
        if not (item.repeat and write.created):
            given.pop("wall", None)
    if item.repeat and ("repeat" in given or item.broken):
        given["repeat"] = repeat_data(item.repeat)
    if item.kind == "timer" and item.at is None:
        given["duration_ms"] = item.duration_ms
    if "at" not in given and "tz" in write.fields and item.wall:
        given["wall"] = item.wall
    return given


def _follow_series(change: Change, item: Item, write: ExternalWrite) -> None:
    item.fresh = False
    if "ended" not in write.fields:
        return
    if item.deleted_at is not None and item.task_state not in ("done", "skipped"):
        # Reopening a deleted todo's Task restores the todo.
        item.state, item.deleted_at, item.closed_by, write.restored = "open", None, None, True
    item.done_at = None if item.state == "open" else write.at
    if item.state == "done":
        series.make_successor(change, item)
    elif item.state == "open":
        if item.at is not None and item.at < write.at:
            item.since = write.at
        series.take_back(change, item)


def _announce(change: Change, item: Item, write: ExternalWrite) -> None:
    named = {"item": item.id, "kind": item.kind}
    if item.deleted_at is not None:
        if write.deleted or write.old:
            change.emit("planner.removed", named)
        return None
    if write.created or write.restored:
        return change.emit("planner.added", added(item))
    fields = [name for name in ANNOUNCED if name in write.fields]
    if item.kind == "todo" and "at" in write.fields:
        fields.append("due")
    if fields or "form" in write.fields:
        change.emit("planner.changed", {**named, "fields": fields})
    return None
