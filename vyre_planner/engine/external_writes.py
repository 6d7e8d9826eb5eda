"""What must follow a write that did not come through the planner."""

import msgspec

from vyre_planner.engine import alerts, firings, occurrences, rounds, schedule, series, timers
from vyre_planner.engine.change import Change, added
from vyre_planner.errors import PlannerError
from vyre_planner.model import events
from vyre_planner.model.fields import Json
from vyre_planner.model.item import ANNOUNCED, TIME_FIELDS, Item, Kind, State
from vyre_planner.model.patch import Patch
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
    if item.kind is Kind.EVENT:
        if moved:
            item.progress.timed_at = None
        moved = moved and not _still_starts(change, item)
    elif moved and item.is_open and TIME_FIELDS.isdisjoint(item.stored.faults):
        _reschedule(change, item, write)
    if item.kind is Kind.JOB and write.author:
        item.author = write.author
    if item.kind is Kind.TODO and item.stored.version:
        _follow_series(change, item, write)
    written_at = min(write.at, change.now)
    resumed = write.restored or not {"paused", "state"}.isdisjoint(write.fields)
    if item.has_rounds and resumed:
        item.progress.since = written_at
    if (moved or resumed or "alerts" in write.fields) and not item.stored.account:
        alerts.rearm(item, written_at)
    if "paused" in write.fields:
        timers.thaw(item, was_paused=not moved, now=written_at)
        timers.freeze(item, written_at)
    if moved or not occurrences.can_ring(item) or occurrences.is_paused(item, change.now):
        firings.silence(change, item, write.by)
        if "snooze_until" not in write.fields and not write.created:
            occurrences.drop_snooze(item)
    occurrences.show_next_round(item, change.settings, change.now)
    if not item.stored.account:
        _announce(change, item, write)


def _still_starts(change: Change, item: Item) -> bool:
    """Whether the start that an event rings for has survived an edit."""
    for firing in change.all_ringing(item):
        start = firing.round if firing.all_day else firing.start
        round = None if start is None else rounds.latest(item, start)
        if round and round.start == start:
            return True
    return False


def moves_calendar(change: Change, write: ExternalWrite) -> bool:
    """Whether it touches the stretch of the calendar that devices hold."""
    item = change.items.get(write.id)
    if item is None or item.kind is not Kind.EVENT or item.at is None:
        return False
    is_over = item.at + item.length_ms < change.now - CALENDAR_BACK_MS and not item.repeat
    return write.old is not None or not (is_over or item.at > change.now + CALENDAR_AHEAD_MS)


def _reschedule(change: Change, item: Item, write: ExternalWrite) -> None:
    """Bring the other time fields into line with those that were written."""
    given = _times_written(item, write)
    has_wall_to_follow = item.wall and item.kind is not Kind.TODO
    if given.keys() <= {"at"} and not item.repeat and not has_wall_to_follow:
        return
    # Worked out on a copy, so that times which make no sense leave the record as it was written.
    trial, now = item.copy(), min(write.at, change.now)
    if "repeat" in given:
        trial.repeat = None
    if "at" not in given and not item.repeat and item.wall and item.date:
        given = {"date": item.date.isoformat(), "wall": item.wall} | given
    try:
        schedule.set_times(trial, Patch.of(given), change.settings, now, past=True)
    except PlannerError as error:
        item.progress.broken = error.message
        return
    trial.progress.broken = None
    if trial.has_rounds:
        first = given.get("at")
        trial.progress.since = min(now, first - SECOND) if first and first >= now else now
    for name in item.__struct_fields__:
        setattr(item, name, getattr(trial, name))


def _times_written(item: Item, write: ExternalWrite) -> Json:
    """The changed time fields, as `planner.update` would have been given them."""
    written = TIME_FIELDS if write.created else write.fields
    given: Json = {}
    if "at" in written and item.at is not None:
        given["at"] = item.at
        if item.wall and item.repeat and write.created:
            given["wall"] = item.wall
    else:
        if item.date and "date" in written:
            given["date"] = item.date.isoformat()
        if item.wall and not {"wall", "tz"}.isdisjoint(written):
            given["wall"] = item.wall
    if item.repeat and ("repeat" in written or item.progress.broken):
        given["repeat"] = repeat_data(item.repeat)
    if item.kind is Kind.TIMER and item.at is None:
        given["duration_ms"] = item.duration_ms
    return given


def _follow_series(change: Change, item: Item, write: ExternalWrite) -> None:
    item.progress.fresh = False
    if "ended" not in write.fields:
        return
    if item.deleted_at is not None and item.stored.task_state not in ("done", "skipped"):
        # Reopening a deleted todo's Task restores the todo.
        item.state, item.deleted_at, item.progress.closed_by = State.OPEN, None, None
        write.restored = True
    item.done_at = None if item.state is State.OPEN else write.at
    if item.state is State.DONE:
        series.make_successor(change, item)
    elif item.state is State.OPEN:
        if item.at is not None and item.at < write.at:
            item.progress.since = write.at
        series.take_back(change, item)


def _announce(change: Change, item: Item, write: ExternalWrite) -> None:
    if item.deleted_at is not None:
        if write.deleted or write.old:
            change.emit(events.Removed(item.id, item.kind))
    elif write.created or write.restored:
        change.emit(added(item))
    else:
        fields = [name for name in ANNOUNCED if name in write.fields]
        if item.kind is Kind.TODO and "at" in write.fields:
            fields.append("due")
        if fields or "form" in write.fields:
            change.emit(events.Changed(item.id, item.kind, fields))
