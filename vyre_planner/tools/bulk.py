"""One act on many items, in one transaction: all of them change, or none does."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any

from pydantic import Field, ValidationError

from vyre_planner.engine import answers, lifecycle, update
from vyre_planner.engine.change import Change
from vyre_planner.engine.postpone import postpone
from vyre_planner.engine.views import item_view
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Json
from vyre_planner.model import values
from vyre_planner.model.actor import Actor
from vyre_planner.model.firing import Action
from vyre_planner.model.item import Item
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.runtime.unit_of_work import NotLoaded
from vyre_planner.tools import inputs
from vyre_planner.tools.answers import tidy_id
from vyre_planner.tools.items import edit_of

MAX_ITEMS = 500
_ACTION = values.one_of("update", "done", "delete", "restore", "postpone")

Act = Callable[[Change, Item], object]


class Bulk(inputs.Call):
    """Update, finish, delete, restore or postpone several items: all of them, or none."""

    items: Annotated[list[str], Field(min_length=1, max_length=MAX_ITEMS, description="Their ids.")]
    action: Annotated[str, Field(description="update, done, delete, restore or postpone.")]
    fields: Annotated[
        dict[str, Any] | None, Field(description="An update's fields, or {to} to postpone.")
    ] = None


async def bulk(scheduler: Scheduler, input: Bulk, actor: Actor) -> Json:
    ids = list(dict.fromkeys(map(tidy_id, input.items)))
    act = _act_of(scheduler, _ACTION.parse("action", input.action), input.fields or {}, actor)
    items = await scheduler.decide(
        lambda change: for_each(change, ids, partial(act, change)), actor
    )
    return {"items": [item_view(item, scheduler.settings, scheduler.now()) for item in items]}


def for_each(change: Change, ids: Iterable[str], act: Callable[[Item], object]) -> list[Item]:
    """Goes on past an item that lacks a record, so that one fetch serves them all."""
    items, lacks_records = [], False
    for id in ids:
        try:
            items.append(item := change.item(id))
            _naming_it(item, act)
        except NotLoaded:
            lacks_records = True
        except PlannerError:
            if not lacks_records:  # Otherwise it may be due to an act that was left half done.
                raise
    if lacks_records:
        raise NotLoaded
    return items


def _naming_it(item: Item, act: Callable[[Item], object]) -> None:
    title = item.title
    try:
        act(item)
    except PlannerError as error:
        message = f"Nothing was changed, because of {item.id} {quoted(title)}: {error.message}"
        raise PlannerError(error.code, message) from None


def _act_of(scheduler: Scheduler, action: str, fields: Json, actor: Actor) -> Act:
    if action == "update":
        edit = edit_of(scheduler, _checked(fields), actor)
        return lambda change, item: edit(change, item.id)
    if action == "postpone":
        to = fields.get("to")
        if fields.keys() != {"to"} or isinstance(to, bool) or not isinstance(to, int | str):
            raise bad_input(f'fields cannot be {quoted(fields)}. Give {{"to": "tomorrow"}}.')
        return lambda change, item: postpone(change, actor, item, to)
    if fields:
        raise bad_input(f"{action} takes no fields. Leave them out, or use the action update.")
    if action == "done":
        return lambda change, item: answers.answer(
            change, answers.Target(item.id), answers.Reply(Action.DONE)
        )
    return partial(_delete if action == "delete" else _restore, actor)


def _delete(actor: Actor, change: Change, item: Item) -> None:
    lifecycle.delete(change, update.editable(change, actor, item.id))


def _restore(actor: Actor, change: Change, item: Item) -> None:
    came_back_with_its_parent = item.deleted_at is None and change.before[item.id].deleted_at
    if not came_back_with_its_parent:
        lifecycle.restore(change, update.editable(change, actor, item.id))


def _checked(fields: Json) -> inputs.Update:
    if not fields or fields.keys() & {"item", "as", "everyone"}:
        raise bad_input(f'fields cannot be {quoted(fields)}. Try {{"priority": 3}}.')
    try:
        return inputs.Update.model_validate(fields | {"item": ""})
    except ValidationError as error:
        problem = error.errors()[0]
        name = quoted(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            raise bad_input(f"{name} is not a field. See planner.update for them.") from None
        raise bad_input(f"{name} cannot be {quoted(problem['input'])}. {problem['msg']}.") from None
