"""Adding, reading, changing and deleting items."""

from typing import Any

from vyre_planner.engine import answers, create, lifecycle, update
from vyre_planner.engine.change import Change, no_such_item
from vyre_planner.engine.views import firing_view, item_view, next_times
from vyre_planner.host import Json
from vyre_planner.model.actor import Who
from vyre_planner.model.fields import checked, one_of
from vyre_planner.model.item import STATES, Item
from vyre_planner.runtime.scheduler import Live
from vyre_planner.store.queries import Filter, list_items
from vyre_planner.tools import inputs
from vyre_planner.tools.answers import target_of, tidy_id
from vyre_planner.tools.inputs import given_in

_FIRINGS = 100


def shown(live: Live, item: Item) -> Json:
    """An item as an add or an update answers with it."""
    settings, now = live.settings, live.now()
    view = item_view(item, settings, now)
    if item.repeat and item.is_open:
        view["next"] = next_times(item, settings, now)
    if item.kind == "task" and item.author and not live.context.runs_jobs(item.author):
        view["warning"] = (
            f"No command is set for {item.author}'s jobs, so this one will not run. "
            "Add one to [jobs.commands] in the config."
        )
    return view


async def add(live: Live, input: inputs.Add, who: Who) -> Json:
    given = given_in(input, "text", "idempotency_key")
    given = {name: value for name, value in given.items() if value is not None}
    text, key = input.text, input.idempotency_key
    item = await live.decide(lambda change: create.add(change, who, given, text, key), who)
    return shown(live, item)


async def update_(live: Live, input: inputs.Update, who: Who) -> Json:
    id, given = tidy_id(input.item), given_in(input, "item", "once")
    item = await live.decide(lambda change: update.update(change, who, id, given, input.once), who)
    return shown(live, item)


async def delete(live: Live, input: inputs.Delete, who: Who) -> Json:
    def rule(change: Change) -> Item:
        item = update.editable(change, who, tidy_id(input.item))
        (lifecycle.restore if input.restore else lifecycle.delete)(change, item)
        return item

    item = await live.decide(rule, who)
    if item.deleted_at is None:
        return item_view(item, live.settings, live.now())
    return {"removed": item.id, "restore_until": item.deleted_at + lifecycle.RESTORE_MS}


async def get(live: Live, input: inputs.Get, who: Who) -> Json:
    target = target_of(input)
    item, firing, _ = await live.decide(lambda change: answers.look_up(change, target), who)
    firings = await live.shelf.firings({"item": item.id}, _FIRINGS)
    found = {
        "item": item_view(item, live.settings, live.now()),
        "firings": [firing_view(one) for one in firings],
    }
    return found if target.item else found | {"firing": firing and firing_view(firing)}


async def list_(live: Live, input: inputs.List, who: Who) -> Any:
    given = given_in(input, "limit", "after", "cursor", "state")
    given = {name: value for name, value in checked(given).items() if value not in (None, "")}
    if "tag" in given:
        given["tag"] = given["tag"].strip().removeprefix("#")
    state = one_of(*STATES, "all")("state", input.state or ("all" if input.deleted else "open"))
    await live.ready()
    after = None
    if input.after is not None:
        after = (await live.shelf.get([tidy_id(input.after)])).get(tidy_id(input.after))
        if after is None:
            raise no_such_item(input.after)
    settings, now, wanted = live.settings, live.now(), Filter(state, **given)
    items, last_event = await list_items(live.shelf, settings, now, wanted, after, input.limit)
    views = [item_view(item, settings, now) for item in items]
    return {"items": views, "last_event": last_event} if input.cursor else views
