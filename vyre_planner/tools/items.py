"""Adding, reading, changing and deleting items."""

from collections.abc import Callable

from vyre_planner.engine import answers, create, lifecycle, track_record, update
from vyre_planner.engine.change import Change
from vyre_planner.engine.views import firing_view, item_view, next_times
from vyre_planner.engine.wakes import Dues
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Json, floor_of
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import FIELDS, Item, Kind
from vyre_planner.model.patch import Patch
from vyre_planner.runtime.pruning import KEPT_FIRINGS
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.queries import series_of
from vyre_planner.tools import erasing, inputs, recipients
from vyre_planner.tools.answers import target_of, tidy_id
from vyre_planner.tools.inputs import given_in

_FIRINGS = 100
_STAMPS = create.Stamps._fields
_NOT_FIELDS = {
    *("as_", "text", "idempotency_key", "created", "done_at", "typed_at"),
    *("duration", "next", "repeat_text", "ambiguous", "reason"),
}


def shown(
    scheduler: Scheduler, item: Item, warnings: tuple[str, ...] = (), dues: Dues | None = None
) -> Json:
    """An item as an add or an update answers with it."""
    settings, now = scheduler.settings, scheduler.now()
    view = item_view(item, settings, now, dues)
    if item.repeat and item.is_open:
        view["next"] = next_times(item, settings, now)
    if item.kind is Kind.JOB and item.author and not scheduler.context.runs_jobs(item.author):
        warnings += (
            f"No command is set for {item.author}'s jobs, so this one will not run. "
            "Add one to [jobs.commands] in the config.",
        )
    if warnings:
        view["warning"] = " ".join(warnings)
    return view


def _patch_to_add(input: inputs.Add) -> Patch:
    """In an add, a null is a field that was not given."""
    if input.ambiguous:
        raise PlannerError("ambiguous", input.reason or "These words were not understood.")
    given, values = input.model_fields_set - _NOT_FIELDS, input.__dict__
    patch = Patch.parse({name: values[name] for name in given if values[name] is not None})
    if input.duration is not None and "duration_ms" not in patch:
        if "at" not in patch:  # Alone, it could as well be minutes.
            raise bad_input(f"duration {input.duration} has no unit. Give duration_ms.")
        return Patch.of(patch.values | FIELDS.parse({"duration_ms": input.duration}))
    if patch.kind is Kind.REMINDER and "at" in given and not (input.text or patch.has_time):
        return Patch.of(patch.values | {"kind": Kind.TODO})  # As its words would have made it.
    return patch


async def add(scheduler: Scheduler, input: inputs.Add, actor: Actor) -> Json:
    patch, text, key = _patch_to_add(input), input.text, input.idempotency_key
    stamps = create.NO_STAMPS
    if not input.model_fields_set.isdisjoint(_STAMPS):
        stamps = create.Stamps(*(_past_stamp(scheduler, input, name, actor) for name in _STAMPS))
    item, change = await scheduler.decide(
        lambda change: (create.add(change, actor, patch, text, key, stamps), change), actor
    )
    names_someone = item.to or item.assignee or item.escalate_to
    warnings = await recipients.warnings(scheduler.context, item) if names_someone else ()
    return shown(scheduler, item, warnings, change.dues_of(item))


async def update_(scheduler: Scheduler, input: inputs.Update, actor: Actor) -> Json:
    id, edit = tidy_id(input.item), edit_of(scheduler, input, actor)
    item, warnings = await scheduler.decide(lambda c: (edit(c, id), c.warnings), actor)
    if input.model_fields_set.intersection(recipients.FIELDS):
        warnings += await recipients.warnings(scheduler.context, item)
    return shown(scheduler, item, warnings)


def edit_of(
    scheduler: Scheduler, input: inputs.Update, actor: Actor
) -> Callable[[Change, str], Item]:
    """The update, as a rule that takes an item's id. `planner.bulk` applies it to many."""
    patch = Patch.parse(
        _with_cleared(input, given_in(input, "item", "clear", *update.Options._fields))
    )
    options = update.Options(
        round=input.round,
        following=bool(input.following),
        reset=bool(input.reset),
        once=bool(input.once),
        revision=input.revision,
        extend_ms=input.extend_ms,
        done_at=_past_stamp(scheduler, input, "done_at", actor),
    )
    return lambda change, id: update.update(change, actor, id, patch, options)


def _past_stamp(scheduler: Scheduler, input: inputs.Call, name: str, actor: Actor) -> int | None:
    """A date that an item had elsewhere. One from a clock that is ahead of ours counts as now."""
    ms: int | None = getattr(input, name)
    if ms is None:
        return None
    actor.check_human(f"set {name}")
    if ms < 10**11:  # In 1973, and likelier to be seconds.
        raise bad_input(f"{name} {ms} is out of range. Give UTC milliseconds, from 1974 on.")
    return min(ms, scheduler.now())


def _with_cleared(input: inputs.Update, given: Json) -> Json:
    """Some clients send a null for each field left out, so beside `clear` a null means nothing."""
    if "clear" not in input.model_fields_set:
        return given
    given = {name: value for name, value in given.items() if value is not None}
    for name in (name.strip().lower() for name in input.clear or ()):
        if name not in FIELDS and name != "due":
            raise bad_input(
                f'clear cannot name {quoted(name)}. Give fields, such as "due" or "tags".'
            )
        if name not in inputs.Update.model_fields or given.get(name) is not None:
            why = "is given too" if name in given else "is set only by the planner"
            raise bad_input(f"clear names {name}, which {why}. Leave it out.")
        given[name] = None
    return given


async def delete(scheduler: Scheduler, input: inputs.Delete, actor: Actor) -> Json:
    if input.erase:
        return await erasing.erase(scheduler, input, actor)

    def rule(change: Change) -> Item:
        item = update.editable(change, actor, tidy_id(input.item))
        update.check_revision(item, input.revision)
        (lifecycle.restore if input.restore else lifecycle.delete)(change, item)
        return item

    item = await scheduler.decide(rule, actor)
    if item.deleted_at is None:
        return item_view(item, scheduler.settings, scheduler.now())
    return {"removed": item.id, "restore_until": item.deleted_at + lifecycle.RESTORE_MS}


async def get(scheduler: Scheduler, input: inputs.Get, actor: Actor) -> Json:
    target = target_of(input)
    item, firing, _ = await scheduler.decide(lambda change: answers.look_up(change, target), actor)
    has_record = item.repeat is not None and item.kind is not Kind.EVENT
    most = track_record.MOST if has_record else _FIRINGS
    firings = await scheduler.repository.firings({"item": item.id}, most)
    found: Json = {
        "item": item_view(item, scheduler.settings, scheduler.now()),
        "firings": [firing_view(one) for one in firings[:_FIRINGS]],
    }
    if has_record and item.kind is Kind.TODO:
        series = await series_of(scheduler.repository, item, track_record.MOST)
        found["record"] = track_record.of_todos(series, scheduler.settings, scheduler.now())
    elif has_record:
        may_be_pruned = floor_of(scheduler.repository.gateway) > 0 and len(firings) >= KEPT_FIRINGS
        found["record"] = track_record.of_firings(item, firings[::-1], may_be_pruned)
    return found if target.item else found | {"firing": firing and firing_view(firing)}
