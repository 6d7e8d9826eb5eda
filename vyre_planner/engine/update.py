"""Changing an item's fields."""

from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from vyre_planner.engine import (
    addressing,
    alerts,
    firings,
    floating,
    lifecycle,
    occurrences,
    rescheduling,
    round_edits,
    rounds,
    splitting,
    subtasks,
    timers,
    timespec,
    waiting,
)
from vyre_planner.engine.change import Change, no_such_item
from vyre_planner.engine.rounds import Round
from vyre_planner.engine.views import item_view
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.actor import Actor
from vyre_planner.model.audience import list_of
from vyre_planner.model.fields import SetBy
from vyre_planner.model.item import FIELDS, Item, Kind, State
from vyre_planner.model.overrides import TEXT_FIELDS, in_order
from vyre_planner.model.patch import SCHEDULING, Patch, TimeText
from vyre_planner.when.wall import local_of, wall_text

_PLAIN = frozenset(FIELDS.where(lambda field: field.set_by is SetBy.CALLER))
_ONLY_FOR = {name: one.kinds for name, one in FIELDS.items() if one.kinds} | {"due": (Kind.TODO,)}
_INTERCHANGEABLE = {Kind.ALARM, Kind.REMINDER}


def editable(change: Change, actor: Actor, id: str) -> Item:
    item = change.item(id)
    actor.check_owns(item)
    if account := item.stored.account:
        message = f"{quoted(item.title)} is in the calendar {quoted(account)}. Change it there."
        raise PlannerError("denied", message)
    item.progress.fresh = False
    return item


class Options(NamedTuple):
    """What an update is told beside its fields."""

    round: TimeText | None = None
    following: bool = False
    reset: bool = False
    once: bool = False
    revision: int | None = None
    extend_ms: int | None = None
    done_at: int | None = None


NO_OPTIONS = Options()


def check_revision(item: Item, revision: int | None) -> None:
    """Optimistic concurrency: the caller says which revision its edit was made on."""
    if revision is not None and revision != item.revision:
        raise PlannerError(
            "version_conflict",
            f"{quoted(item.title)} has changed since revision {revision}, and is now at "
            f"{item.revision}. Nothing was saved. Read it again, and make the change on that.",
        )


def update(
    change: Change, actor: Actor, id: str, patch: Patch, options: Options = NO_OPTIONS
) -> Item:
    """Gives the item, or with `following`, the one that carries on from the round."""
    item = change.item(id)
    if _is_a_tick(item, patch, options):
        actor.check_may_answer(item)
        item.progress.fresh = False
    else:
        editable(change, actor, id)
    if item.deleted_at is not None:
        raise no_such_item(id)
    check_revision(item, options.revision)
    round = _named_round(change, item, options)
    if round and options.following:
        item = splitting.from_round(change, item, round)
        if item.kind is Kind.TODO and item.id != id and patch.values.get("state") is State.DONE:
            raise bad_input("A todo's later rounds cannot be done yet. Cancel them, or skip one.")
    if round and not options.following:
        _update_round(change, item, round, patch, options.reset)
    else:
        _update_whole(change, actor, item, patch, options)
    change.announce(item)
    return item


def _is_a_tick(item: Item, patch: Patch, options: Options) -> bool:
    """Whether it only says when an open todo was done, which is an answer and not an edit."""
    only_when = Options(revision=options.revision, done_at=options.done_at)
    return (
        options.done_at is not None
        and options == only_when
        and patch.values == {"state": State.DONE}
        and item.kind is Kind.TODO
        and item.is_open
    )


def _named_round(change: Change, item: Item, options: Options) -> Round | None:
    flags = [name for name in ("following", "reset", "once") if getattr(options, name)]
    if options.round is None:
        if options.following or options.reset:
            raise bad_input(f"{flags[0]} needs to know which round. Give round.")
        return None
    if len(flags) > 1 or options.once:
        raise bad_input(f"round cannot go with {' and '.join(flags)}. Drop {flags[-1]}.")
    round = round_edits.find(item, options.round, change.settings, change.now)
    if not options.reset:
        round_edits.check_is_ahead_of_todo(item, round)
        _check_has_later_rounds(item, round)
    return round


def _check_has_later_rounds(item: Item, round: Round) -> None:
    if item.kind is Kind.TODO and not item.is_open and round != rounds.own_round(item):
        successor = item.progress.successor
        remedy = f"Change the next in its series, {successor}." if successor else "Reopen it first."
        raise bad_input(
            f"{quoted(item.title)} is {item.state}, so it has no round of "
            f"{round_edits.text_of(item, round)}. {remedy}"
        )


def _update_round(change: Change, item: Item, round: Round, patch: Patch, reset: bool) -> None:
    for name, value in patch.values.items():
        if value:
            _check_kind_has(item.kind, name)
        if name not in round_edits.ROUND_FIELDS and value != getattr(item, name):
            raise bad_input(
                f"One round cannot have its own {name}. Leave out round to change them all, "
                "or give following to change this one and the later ones."
            )
    if reset:
        if item.repeat and item.kind is not Kind.EVENT and round.original > change.now:
            lifecycle.set_state(change, item, State.OPEN)  # Skipping the last round finished it.
        round_edits.reset(change, item, round)
        round = Round(round.original, round.original)
    if patch.has_any(round_edits.ROUND_FIELDS):
        round_edits.edit(change, item, round, patch)
        alerts.check(item)


def _update_whole(change: Change, actor: Actor, item: Item, patch: Patch, options: Options) -> None:
    now = change.now
    _forget_faults(item, patch)
    patch = _less_own_rounds_words(item, patch)
    times = _new_times(change, item, patch)
    if "kind" in patch:
        _set_kind(item, patch.kind)
    # Reopening comes first and finishing last, so that the other fields meet an open item.
    if patch.state is State.OPEN:
        lifecycle.set_state(change, item, State.OPEN)
    timers.thaw(item, occurrences.is_paused(item, now), now)
    set_fields(change, actor, item, patch)
    if times and options.once and item.repeat:
        rescheduling.move_next_round(change, item, times)
    elif times:
        rescheduling.move(change, item, times)
    if options.extend_ms:
        timers.extend(item, options.extend_ms, now)
        occurrences.drop_snooze(item)
        firings.silence(change, item)
    finish_times(change, item, patch)
    if item.kind is Kind.JOB:
        waiting.check(change, item, patch)
    lifecycle.set_state(change, item, patch.state or item.state, options.done_at)


def finish_times(change: Change, item: Item, patch: Patch) -> None:
    """What can be done only once an added or changed item has its times."""
    if "exceptions" in patch:
        had = change.before.get(item.id, item).exceptions
        if patch.exceptions != had or not item.stored.version:
            round_edits.replace_all(change, item, patch.exceptions or ())
    timers.freeze(item, change.now)
    addressing.start_rotation(item, patch)
    alerts.check(item)


def _less_own_rounds_words(item: Item, patch: Patch) -> Patch:
    """A todo shows its round's own words. Sent back they change nothing, and new ones win."""
    own = rounds.own_round(item)
    override = rounds.override_of(item, own.original) if own else None
    if override is None:
        return patch
    given = [name for name in TEXT_FIELDS if name in patch and getattr(override, name)]
    same = {name for name in given if patch.values[name] == getattr(override, name)}
    cleared = replace(override, **dict.fromkeys(set(given) - same))
    item.exceptions = in_order([*item.exceptions, cleared])
    return patch.only(frozenset(patch.values) - same)


def _forget_faults(item: Item, patch: Patch) -> None:
    """A field that could not be read is mended by setting it."""
    faults = tuple(name for name in item.stored.faults if name not in patch)
    item.stored = replace(
        item.stored, faults=faults, problem=item.stored.problem if faults else None
    )
    if patch.has_any(SCHEDULING):
        item.progress.broken = None


def _new_times(change: Change, item: Item, patch: Patch) -> Patch | None:
    """The patch's time fields, unless the caller only sends back those that it read."""
    times = patch.only(SCHEDULING)
    if not times.values:
        return None
    if item.kind is Kind.TIMER and times.values.keys() == {"duration_ms"}:
        return times  # The same length starts it again.
    shown = {"all_day": False} | item_view(item, change.settings, change.now)
    given = times.values | ({"wall": wall_text(times.wall)} if times.wall else {})
    differing = {name for name, value in given.items() if value != shown.get(name)}
    if "duration_ms" in differing and "end" not in differing:
        return times.only(SCHEDULING - {"end"})  # Of the two, the one that was changed counts.
    return times if differing else None


def _set_kind(item: Item, kind: Kind | None) -> None:
    if kind is None or (kind is not item.kind and not {kind, item.kind} <= _INTERCHANGEABLE):
        raise bad_input(
            f"A {item.kind} cannot become {quoted(kind)}. Add a new item, and delete this one."
        )
    item.kind = kind


def set_fields(change: Change, actor: Actor, item: Item, patch: Patch, but: str = "") -> None:
    """Check that the item's kind has each field, and set those that are stored as given."""
    for name, value in patch.values.items():
        # An empty list of alerts is stored too.
        if name in _ONLY_FOR and (value or (name == "alerts" and value is not None)):
            _check_kind_has(item.kind, name)
        if name in _PLAIN and name != but and value != getattr(item, name):
            _set(change, actor, item, name, FIELDS.defaults[name] if value is None else value)


def _check_kind_has(kind: Kind, name: str) -> None:
    kinds = _ONLY_FOR.get(name)
    if kinds and kind not in kinds:
        instead = "Give at instead." if name == "due" else "Leave it out."
        raise bad_input(f"{name} is for kind {' or '.join(kinds)}, not {kind}. {instead}")


def _set(change: Change, actor: Actor, item: Item, name: str, value: object) -> None:
    if name in addressing.ADDRESS_FIELDS:
        _address(change, actor, item, name, value)
        return
    if act := FIELDS[name].person_only:
        actor.check_person(act)
    if name == "title" and not value:
        raise bad_input("title cannot be empty. Give it some words.")
    if name == "hidden_until" and isinstance(value, int | str):
        value = _hidden_until(change, item, value)
    was_paused = bool(item.paused)
    setattr(item, name, value)
    if name == "parent":
        subtasks.check_parent(change, item)
    elif name in ("title", "body") and item.kind is Kind.JOB:
        item.author = actor.name
    elif name == "alerts":
        _set_alerts(change, item)
    elif name == "paused":
        _pause(change, item, was_paused)


def _address(change: Change, actor: Actor, item: Item, name: str, value: object) -> None:
    addressing.set_field(change, actor, item, name, value)
    if name == "list":
        _move_subtasks(change, actor, item)
    elif item.stored.version and item.is_open:
        floating.follow_zone(item, change.settings, change.now)


def _pause(change: Change, item: Item, was_paused: bool) -> None:
    if occurrences.is_paused(item, change.now):
        if item.recurs:
            occurrences.drop_snooze(item)
        firings.silence(change, item)
    elif item.paused:
        today = local_of(change.now, item.zone).date()
        raise bad_input(
            f"paused {quoted(item.paused)} is not after today, {today}. "
            "Give a later date to resume on, or true."
        )
    if was_paused:
        alerts.rearm(item, change.now)
    if item.recurs and was_paused:
        item.progress.since = change.now  # The rounds of the pause never ring.


def _move_subtasks(change: Change, actor: Actor, item: Item) -> None:
    for part in subtasks.below(change, item):
        is_apart = part.list != item.list or list_of(part) != list_of(item)
        if is_apart and part.deleted_at is None and change.may_see(part):
            actor.check_owns(part)
            addressing.put_beside(part, item)
            change.announce(part)


def _hidden_until(change: Change, item: Item, given: TimeText) -> date | int | None:
    now, locale = change.now, change.own_settings.locale
    spec = timespec.read_time("hidden_until", given, Kind.TODO, item.zone, now, True, locale)
    return spec.day if spec.at_ms is None else spec.at_ms


def _set_alerts(change: Change, item: Item) -> None:
    alerts.rearm(item, change.now)
    item.progress.alert_snooze = None
    if item.alerts and item.progress.spent_s and item.stored.version:
        for firing in change.facts.firings_around(item.id, change.now // 1000):
            if firing.due * 1000 > change.now:
                alerts.spend_key(item, firing.due)
    if item.kind is Kind.EVENT and item.stored.version:
        # An event that was silent as it began has missed nothing.
        began = change.now - occurrences.LATE_MS - 1
        item.progress.since = max(began, item.progress.since or began)
        item.progress.edited_at = change.now
        if item.alerts == ():
            occurrences.drop_snooze(item)
            firings.silence(change, item)
