"""Adding, reading, changing and deleting items."""

from typing import Any

from vyre_planner.engine import answers, create, lifecycle, update
from vyre_planner.engine.change import Change, no_such_item
from vyre_planner.engine.views import firing_view, item_view, next_times
from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.host import Json
from vyre_planner.model import values
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import FIELDS, Item, Kind, State
from vyre_planner.model.patch import Patch
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.queries import Filter, list_items
from vyre_planner.tools import inputs
from vyre_planner.tools.answers import target_of, tidy_id
from vyre_planner.tools.inputs import given_in

_FIRINGS = 100
_NOT_FIELDS = ("text", "idempotency_key", "duration", "next", "repeat_text", "ambiguous", "reason")
_STATE_FILTER = values.one_of(*map(str, State), "all")


def shown(scheduler: Scheduler, item: Item) -> Json:
    """An item as an add or an update answers with it."""
    settings, now = scheduler.settings, scheduler.now()
    view = item_view(item, settings, now)
    if item.repeat and item.is_open:
        view["next"] = next_times(item, settings, now)
    if item.kind is Kind.JOB and item.author and not scheduler.context.runs_jobs(item.author):
        view["warning"] = (
            f"No command is set for {item.author}'s jobs, so this one will not run. "
            "Add one to [jobs.commands] in the config."
        )
    return view


def _patch_to_add(input: inputs.Add) -> Patch:
    """In an add, a null is a field that was not given."""
    if input.ambiguous:
        raise PlannerError("ambiguous", input.reason or "These words were not understood.")
    given = given_in(input, *_NOT_FIELDS)
    patch = Patch.parse({name: value for name, value in given.items() if value is not None})
    if input.duration is not None and "duration_ms" not in patch:
        if "at" not in patch:  # Alone, it could as well be minutes.
            raise bad_input(f"duration {input.duration} has no unit. Give duration_ms.")
        return Patch.of(patch.values | FIELDS.parse({"duration_ms": input.duration}))
    if patch.kind is Kind.REMINDER and "at" in given and not (input.text or patch.has_time):
        return Patch.of(patch.values | {"kind": Kind.TODO})  # As its words would have made it.
    return patch


async def add(scheduler: Scheduler, input: inputs.Add, actor: Actor) -> Json:
    patch, text, key = _patch_to_add(input), input.text, input.idempotency_key
    item = await scheduler.decide(lambda change: create.add(change, actor, patch, text, key), actor)
    return shown(scheduler, item)


async def update_(scheduler: Scheduler, input: inputs.Update, actor: Actor) -> Json:
    id, patch = tidy_id(input.item), Patch.parse(given_in(input, "item", "once"))
    item = await scheduler.decide(
        lambda change: update.update(change, actor, id, patch, input.once), actor
    )
    return shown(scheduler, item)


async def delete(scheduler: Scheduler, input: inputs.Delete, actor: Actor) -> Json:
    def rule(change: Change) -> Item:
        item = update.editable(change, actor, tidy_id(input.item))
        (lifecycle.restore if input.restore else lifecycle.delete)(change, item)
        return item

    item = await scheduler.decide(rule, actor)
    if item.deleted_at is None:
        return item_view(item, scheduler.settings, scheduler.now())
    return {"removed": item.id, "restore_until": item.deleted_at + lifecycle.RESTORE_MS}


async def get(scheduler: Scheduler, input: inputs.Get, actor: Actor) -> Json:
    target = target_of(input)
    item, firing, _ = await scheduler.decide(lambda change: answers.look_up(change, target), actor)
    firings = await scheduler.repository.firings({"item": item.id}, _FIRINGS)
    found = {
        "item": item_view(item, scheduler.settings, scheduler.now()),
        "firings": [firing_view(one) for one in firings],
    }
    return found if target.item else found | {"firing": firing and firing_view(firing)}


async def list_(scheduler: Scheduler, input: inputs.List, actor: Actor) -> Any:
    given = given_in(input, "limit", "after", "cursor", "state")
    given = {name: value for name, value in FIELDS.parse(given).items() if value not in (None, "")}
    if "tag" in given:
        given["tag"] = given["tag"].strip().removeprefix("#")
    state = _STATE_FILTER.parse("state", input.state or ("all" if input.deleted else "open"))
    await scheduler.ready()
    after = None
    if input.after is not None:
        after = (await scheduler.repository.get([tidy_id(input.after)])).get(tidy_id(input.after))
        if after is None:
            raise no_such_item(input.after)
    settings, now, wanted = scheduler.settings, scheduler.now(), Filter(state, **given)
    items, last_event = await list_items(
        scheduler.repository, settings, now, wanted, after, input.limit
    )
    views = [item_view(item, settings, now) for item in items]
    return {"items": views, "last_event": last_event} if input.cursor else views
