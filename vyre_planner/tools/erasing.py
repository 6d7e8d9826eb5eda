"""`planner.delete {erase: true}`, and the planner's own share of each erasure."""

import asyncio
from collections.abc import Sequence
from functools import partial

from vyre_planner.engine import erasing
from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.host import Erasing, Gateway, Json, floor_of
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import Item, Kind
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.state import STATE, side_id
from vyre_planner.tools import inputs
from vyre_planner.tools.answers import tidy_id

WORDS = ("title", "result")
"""The fields of the planner's events that hold an item's words."""


async def erase(scheduler: Scheduler, input: inputs.Delete, actor: Actor) -> Json:
    host, id = scheduler.context, tidy_id(input.item)
    if input.restore:
        raise bad_input("erase and restore contradict each other. Give one of them.")
    if not isinstance(host, Erasing):
        message = "This host cannot erase, so nothing was changed. Delete the item without erase."
        raise PlannerError("unavailable", message)
    item = (await scheduler.repository.get([id])).get(id)
    if item is None and actor.is_person and await _is_in_the_log(scheduler.repository.gateway, id):
        await scheduler.decide(partial(_erase_what_is_left, id=id), actor)
    else:
        rule = partial(erasing.erase, actor=actor, id=id, revision=input.revision)
        await scheduler.decide(rule, actor)
    if item:
        rounds = await _earlier_rounds(scheduler, item)
        await asyncio.gather(*(_erase_if_allowed(scheduler, actor, one.id) for one in rounds))
    await host.finish_erasing()
    return {"removed": id, "erased": True}


async def _is_in_the_log(gateway: Gateway, id: str) -> bool:
    page = await gateway.events(floor_of(gateway), ["planner.*"], item=id, limit=1)
    return bool(id and page.events)


def _erase_what_is_left(change: Change, id: str) -> None:
    """Of an item that was purged 30 days after it was deleted."""
    change.erased += (id,)


async def _earlier_rounds(scheduler: Scheduler, item: Item) -> list[Item]:
    """Each round of a repeating todo copies the one before, so the latest takes them along."""
    is_latest = item.series and not (item.progress.successor or item.is_erased)
    if item.kind is not Kind.TODO or not is_latest:
        return []
    page = await scheduler.repository.gateway.find("task", {"form.planner.series": item.series})
    todos = await scheduler.repository.items_of(page.records)
    return [one for one in todos if one.id != item.id and not (one.is_open or one.is_erased)]


async def _erase_if_allowed(scheduler: Scheduler, actor: Actor, id: str) -> None:
    try:
        await scheduler.decide(partial(erasing.erase, actor=actor, id=id), actor)
    except PlannerError as error:
        if error.code not in ("denied", "not_found"):
            raise


async def purge_entries(host: Erasing, gateway: Gateway, items: Sequence[str]) -> list[str]:
    """The keys that the items were added under, and the side records that outlived their events."""
    keys = await gateway.find(STATE, {"data.item": list(items)})
    there = await gateway.get(items)
    sides = await gateway.get([side_id(id) for id in items if id not in there])
    await host.purge([*keys.records, *sides.values()])
    return []
