"""Changing an item's fields."""

from vyre_planner.engine import (
    firings,
    floating,
    lifecycle,
    occurrences,
    recurrence,
    schedule,
    subtasks,
)
from vyre_planner.engine.change import Change, Json, no_such_item
from vyre_planner.engine.views import item_view
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.actor import Actor
from vyre_planner.model.fields import checked
from vyre_planner.model.item import BLANK, Item
from vyre_planner.when.wall import local_of

_PLAIN = (
    *("title", "body", "list", "priority", "parent", "project", "thread", "tags", "pinned"),
    *("where", "assignee", "paused", "quiet", "escalate_after", "escalate_max", "stale_after"),
    "escalate_to",
)
_ONLY_FOR = {
    "due": "todo",
    "assignee": "todo",
    "end": "event",
    "where": "event",
    "all_day": "event",
}
_THE_PERSONS = {"escalate_to": "set escalate_to", "assignee": "assign a todo"}


def editable(change: Change, actor: Actor, id: str) -> Item:
    item = change.item(id)
    actor.check_owns(item)
    if item.account:
        raise PlannerError(
            "denied",
            f"{quoted(item.title)} is in the calendar {quoted(item.account)}. Change it there.",
        )
    item.fresh = False
    return item


def update(change: Change, actor: Actor, id: str, given: Json, once: bool) -> Item:
    item = editable(change, actor, id)
    if item.deleted_at is not None:
        raise no_such_item(id)
    given = checked(given)
    _mend(item, given)
    times = _new_times(change, item, given)
    _set_kind(item, given.get("kind", item.kind))
    if given.get("state") == "open":
        set_state(change, item, "open")
    set_fields(change, actor, item, given)
    if times:
        _move(change, item, times, once)
    set_state(change, item, given.get("state") or item.state)
    change.announce(item)
    return item


def _mend(item: Item, given: Json) -> None:
    item.faults = tuple(name for name in item.faults if name not in given)
    item.problem = item.problem if item.faults else None
    if not schedule.FIELDS.isdisjoint(given):
        item.broken = None


def _new_times(change: Change, item: Item, given: Json) -> Json:
    """A caller may send back what it read. That moves nothing."""
    times = {name: value for name, value in given.items() if name in schedule.FIELDS}
    if not times or (item.kind == "timer" and times.keys() == {"duration_ms"}):
        return times
    shown = {"all_day": False} | item_view(item, change.settings, change.now)
    return times if any(value != shown.get(name) for name, value in times.items()) else {}


def _set_kind(item: Item, kind: str | None) -> None:
    if kind != item.kind and not {kind, item.kind} <= {"alarm", "reminder"}:
        raise bad_input(
            f"A {item.kind} cannot become {quoted(kind)}. Add a new item, and delete this one."
        )
    item.kind = kind or item.kind


def set_fields(change: Change, actor: Actor, item: Item, given: Json) -> None:
    """All but the time fields and the state."""
    for name, value in given.items():
        if value and _ONLY_FOR.get(name, item.kind) != item.kind:
            instead = "Give at instead." if name == "due" else "Leave it out."
            raise bad_input(f"{name} is for kind {_ONLY_FOR[name]}, not {item.kind}. {instead}")
        if name in _PLAIN and value != getattr(item, name):
            _set(change, actor, item, name, getattr(BLANK, name) if value is None else value)


def _set(change: Change, actor: Actor, item: Item, name: str, value: object) -> None:
    if name in _THE_PERSONS:
        actor.check_person(_THE_PERSONS[name])
    if name == "title" and not value:
        raise bad_input("title cannot be empty. Give it some words.")
    was_paused = occurrences.is_paused(item, change.now)
    setattr(item, name, value)
    if name == "parent":
        subtasks.check_parent(change, item)
    elif name in ("title", "body") and item.kind == "task":
        item.author = actor.name
    elif name == "paused":
        _pause(change, item, was_paused)


def _pause(change: Change, item: Item, was_paused: bool) -> None:
    if occurrences.is_paused(item, change.now):
        item.snooze_until = item.snooze_until if not item.has_rounds else None
        firings.silence(change, item)
    elif item.paused:
        today = local_of(change.now, item.zone).date()
        raise bad_input(
            f"paused {quoted(item.paused)} is not after today, {today}. "
            "Give a later date to resume on, or true."
        )
    if item.has_rounds and (was_paused or change.before.get(item.id, item).paused):
        item.since = change.now


def set_state(change: Change, item: Item, state: str) -> None:
    if state == item.state:
        return
    if item.state != "open":
        lifecycle.reopen(change, item)
    if state != "open":
        lifecycle.finish(change, item, state)


def _move(change: Change, item: Item, times: Json, once: bool) -> None:
    before = (item.at, item.date, item.repeat, item.moved)
    if once and item.repeat and item.kind != "timer":
        recurrence.move_next_round(item, times, change.settings, change.now)
        if item.has_rounds:
            return  # What is ringing or snoozed is an earlier round, and stays.
    else:
        schedule.set_times(item, times, change.settings, change.now)
        floating.show_next_round(item, change.settings, change.now)
    if before != (item.at, item.date, item.repeat, item.moved):
        item.snooze_until = item.snoozed_at = None
        firings.silence(change, item)
