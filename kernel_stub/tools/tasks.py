"""The Task tools."""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, create_model

from kernel_stub.callers import Caller
from kernel_stub.inputs import Strict
from kernel_stub.space import Space
from kernel_stub.store.rows import Json, Record
from kernel_stub.store.transaction import Transaction
from kernel_stub.tools.records import Paged, existing, page_of
from kernel_stub.tools.table import Table


def _worded(title: str) -> str:
    if not title.strip():
        raise ValueError("Give it some words")
    return title


Title = Annotated[str, AfterValidator(_worded)]


class Editable(Strict):
    note: str | None = None
    due: int | str | None = None
    parent: str | None = None
    form: dict[str, Any] | None = None
    doer: str | None = None


class Request(Editable):
    """Request a Task. `due` is UTC ms, a date or ISO 8601."""

    title: Title
    state: Literal["waiting", "ready"] = "ready"
    output: Any = None
    checker: str | None = None
    outward: bool | None = None


class Get(Strict):
    """Read a Task."""

    id: str


class Versioned(Get):
    version: int | None = None


class Edit(Versioned, Editable):
    """Edit a Task. `form` is merged by its top keys; a null clears a field."""

    title: Title | None = None


class List(Paged):
    """List Tasks, oldest first."""

    state: str | None = None
    doer: str | None = None
    parent: str | None = None


def _public(space: Space, task: Record) -> Json:
    fields = {name: task.data.get(name) for name in space.store.types["task"].fields}
    times = {"created": task.created, "updated": task.updated}
    return {"id": task.id, "version": task.version, **fields, **times}


async def _saved(space: Space, transaction: Transaction) -> Json:
    (task,) = (await space.gateway().save(transaction)).values()
    return _public(space, task)


async def _request(space: Space, given: Request, caller: Caller) -> Json:
    transaction = space.gateway(caller).transaction(caller)
    transaction.create("task", given.model_dump())
    return await _saved(space, transaction)


async def _edit(space: Space, given: Edit, caller: Caller) -> Json:
    transaction = space.gateway(caller).transaction(caller)
    fields = given.model_dump(exclude_unset=True, exclude={"id", "version"})
    transaction.update("task", given.id, fields, given.version)
    return await _saved(space, transaction)


async def _move(act: str, space: Space, given: Versioned, caller: Caller) -> Json:
    transaction = space.gateway(caller).transaction(caller)
    transaction.move(given.id, act, given.version)
    return await _saved(space, transaction)


async def _get(space: Space, given: Get, caller: Caller) -> Json:
    return _public(space, await existing(space, "task", given.id, caller))


async def _list(space: Space, given: List, caller: Caller) -> Json:
    named = given.model_dump(include={"state", "doer", "parent"}, exclude_none=True)
    given.where = (given.where or {}) | named
    tasks, rest = await page_of(space, "task", given, caller)
    return {"tasks": [_public(space, task) for task in tasks], **rest}


def _moving(act: str) -> type[Versioned]:
    return create_model(act.title(), __base__=Versioned, __doc__=f"{act.title()} a Task.")


TOOLS: Table = {
    "tasks.request": (Request, _request, "records"),
    "tasks.get": (Get, _get, "records"),
    "tasks.list": (List, _list, "records"),
    "tasks.edit": (Edit, _edit, "records"),
    **{
        f"tasks.{act}": (_moving(act), partial(_move, act), "records")
        for act in ("start", "complete", "skip", "reopen")
    },
}
