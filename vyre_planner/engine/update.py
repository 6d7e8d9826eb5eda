"""Changing an item's fields."""

from msgspec.structs import replace

from vyre_planner.engine import (
    firings,
    lifecycle,
    occurrences,
    recurrence,
    schedule,
    subtasks,
    waiting,
)
from vyre_planner.engine.change import Change, no_such_item
from vyre_planner.engine.views import item_view
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.actor import Actor
from vyre_planner.model.fields import SetBy
from vyre_planner.model.item import FIELDS, Item, Kind, State
from vyre_planner.model.patch import SCHEDULING, Patch
from vyre_planner.when.wall import local_of, wall_text

_PLAIN = frozenset(FIELDS.where(lambda field: field.set_by is SetBy.CALLER))
_INTERCHANGEABLE = {Kind.ALARM, Kind.REMINDER}


def editable(change: Change, actor: Actor, id: str) -> Item:
    item = change.item(id)
    actor.check_owns(item)
    if account := item.stored.account:
        message = f"{quoted(item.title)} is in the calendar {quoted(account)}. Change it there."
        raise PlannerError("denied", message)
    item.progress.fresh = False
    return item


def update(change: Change, actor: Actor, id: str, patch: Patch, once: bool = False) -> Item:
    item = editable(change, actor, id)
    if item.deleted_at is not None:
        raise no_such_item(id)
    _forget_faults(item, patch)
    times = patch.only(SCHEDULING)
    if item.kind is Kind.EVENT and times.duration_ms not in (None, item.length_ms):
        shown_end = item_view(item, change.settings, change.now)["end"]
        if times.end == shown_end:  # The end was only sent back, so the new length counts.
            times = times.only(SCHEDULING - {"end"})
    moves = _is_a_new_time(change, item, times)
    if "kind" in patch:
        _set_kind(item, patch.kind)
    # Reopening comes first and finishing last, so that the other fields meet an open item.
    if patch.state is State.OPEN:
        lifecycle.set_state(change, item, State.OPEN)
    set_fields(change, actor, item, patch)
    if moves:
        _move(change, item, times, once)
    if item.kind is Kind.JOB:
        waiting.check(change, item, patch)
    lifecycle.set_state(change, item, patch.state or item.state)
    change.announce(item)
    return item


def _forget_faults(item: Item, patch: Patch) -> None:
    """A field that could not be read is mended by setting it."""
    faults = tuple(name for name in item.stored.faults if name not in patch)
    item.stored = replace(
        item.stored, faults=faults, problem=item.stored.problem if faults else None
    )
    if patch.has_any(SCHEDULING):
        item.progress.broken = None


def _is_a_new_time(change: Change, item: Item, times: Patch) -> bool:
    """A caller may send back the times that it read, which moves nothing."""
    if not times.values:
        return False
    if item.kind is Kind.TIMER and times.values.keys() == {"duration_ms"}:
        return True  # The same length starts it again.
    shown = {"all_day": False} | item_view(item, change.settings, change.now)
    given = times.values | ({"wall": wall_text(times.wall)} if times.wall else {})
    return any(value != shown.get(name) for name, value in given.items())


def _set_kind(item: Item, kind: Kind | None) -> None:
    if kind is None or (kind is not item.kind and not {kind, item.kind} <= _INTERCHANGEABLE):
        raise bad_input(
            f"A {item.kind} cannot become {quoted(kind)}. Add a new item, and delete this one."
        )
    item.kind = kind


def set_fields(change: Change, actor: Actor, item: Item, patch: Patch, but: str = "") -> None:
    """Check that the item's kind has each field, and set those that are stored as given."""
    for name, value in patch.values.items():
        if value:
            _check_kind_has(item.kind, name)
        if name in _PLAIN and name != but and value != getattr(item, name):
            _set(change, actor, item, name, FIELDS.defaults[name] if value is None else value)


def _check_kind_has(kind: Kind, name: str) -> None:
    kinds = (Kind.TODO,) if name == "due" else FIELDS[name].kinds if name in FIELDS else ()
    if kinds and kind not in kinds:
        instead = "Give at instead." if name == "due" else "Leave it out."
        raise bad_input(f"{name} is for kind {' or '.join(kinds)}, not {kind}. {instead}")


def _set(change: Change, actor: Actor, item: Item, name: str, value: object) -> None:
    if act := FIELDS[name].person_only:
        actor.check_person(act)
    if name == "title" and not value:
        raise bad_input("title cannot be empty. Give it some words.")
    was_paused = bool(item.paused)
    setattr(item, name, value)
    if name == "parent":
        subtasks.check_parent(change, item)
    elif name in ("title", "body") and item.kind is Kind.JOB:
        item.author = actor.name
    elif name == "paused":
        _pause(change, item, was_paused)


def _pause(change: Change, item: Item, was_paused: bool) -> None:
    if occurrences.is_paused(item, change.now):
        if item.has_rounds:
            item.snooze_until = None
        firings.silence(change, item)
    elif item.paused:
        today = local_of(change.now, item.zone).date()
        raise bad_input(
            f"paused {quoted(item.paused)} is not after today, {today}. "
            "Give a later date to resume on, or true."
        )
    if item.has_rounds and was_paused:
        item.progress.since = change.now  # The rounds of the pause never ring.


def _move(change: Change, item: Item, times: Patch, once: bool) -> None:
    before = (item.at, item.date, item.repeat, item.progress.moved)
    if once and item.repeat and item.kind is not Kind.TIMER:
        recurrence.move_next_round(item, times, change.settings, change.now)
        if item.has_rounds:
            return  # What is ringing or snoozed is an earlier round, and stays.
    else:
        schedule.set_times(item, times, change.settings, change.now)
        occurrences.show_next_round(item, change.settings, change.now)
    if before != (item.at, item.date, item.repeat, item.progress.moved):
        occurrences.drop_snooze(item)
        firings.silence(change, item)
