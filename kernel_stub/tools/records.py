"""The record tools."""

from typing import Any

import msgspec
from pydantic import Field

from kernel_stub.callers import Caller
from kernel_stub.errors import KernelError
from kernel_stub.inputs import Strict
from kernel_stub.space import Space
from kernel_stub.store.draft import missing, type_named
from kernel_stub.store.gateway import without_secrets
from kernel_stub.store.rows import Json, Record
from kernel_stub.store.transaction import Transaction
from kernel_stub.store.types import RecordType
from kernel_stub.tools.table import Table


class Types(Strict):
    """List the record types and their fields."""


class Create(Strict):
    """Create a record."""

    type: str
    data: dict[str, Any]


class Get(Strict):
    """Read a record."""

    type: str
    id: str


class Delete(Get):
    """Delete a record. It can be restored for 30 days."""


class Restore(Get):
    """Bring back a deleted record."""


class Links(Get):
    """List the records that link to a record or Task."""


class Update(Get):
    """Merge data into a record. A null clears a field; a stale version is refused."""

    data: dict[str, Any]
    version: int | None = None


class Paged(Strict):
    where: dict[str, Any] | None = None
    limit: int | None = Field(None, ge=1, le=10_000)
    after: str | None = None


class List(Paged):
    """List records, oldest first, 1,000 by default.

    `where` takes values and ranges (gt, gte, lt, lte). Give `next` as `after` to page on.
    """

    type: str


def _public(record: Record) -> Json:
    head = {"id": record.id, "type": record.type, "version": record.version}
    gone = {} if record.deleted is None else {"deleted_at": record.deleted}
    return {
        **head,
        "created": record.created,
        "updated": record.updated,
        "data": record.data,
        **gone,
    }


def _shared(space: Space, name: str) -> RecordType:
    return type_named({n: type for n, type in space.store.types.items() if not type.hidden}, name)


async def existing(space: Space, type: str, id: str, caller: Caller) -> Record:
    if caller.module:
        space.registry.rights[caller.module].check_read(space.store.types[type])
    record = (await space.gateway(caller).get([id])).get(id)
    if record is None or record.type != type:
        raise missing(type, id)
    if record.deleted is not None:
        raise KernelError("not_found", f"{type} {id} is deleted. Restore it first.")
    return record


async def page_of(
    space: Space, type: str, given: Paged, caller: Caller
) -> tuple[list[Record], Json]:
    """A page of records, and the `next` and `last_event` that go with it."""
    gateway, limit = space.gateway(caller), given.limit or 1000
    if given.after and not await gateway.get([given.after]):
        raise missing(type, given.after)
    page = await gateway.find(type, given.where, after=given.after, limit=limit + 1)
    records = page.records[:limit]
    more = {"next": records[-1].id} if len(page.records) > limit else {}
    return records, {**more, "last_event": page.last_event}


def _begin(space: Space, type: str, caller: Caller) -> Transaction:
    _shared(space, type)
    return space.gateway(caller).transaction(caller)


async def _saved(space: Space, transaction: Transaction) -> Json:
    (record,) = (await space.gateway().save(transaction)).values()
    return _public(without_secrets(space.store.types[record.type], record))


async def _types(space: Space, _: Types, caller: Caller) -> Json:
    rights = space.registry.rights.get(caller.module or "")
    return {
        "types": [
            {
                "name": t.name,
                "module": t.module,
                "system": t.system,
                "fields": msgspec.to_builtins(t.fields),
            }
            for t in space.store.types.values()
            if not t.hidden and (rights is None or rights.may_read(t))
        ]
    }


async def _create(space: Space, given: Create, caller: Caller) -> Json:
    transaction = _begin(space, given.type, caller)
    transaction.create(given.type, given.data)
    return await _saved(space, transaction)


async def _update(space: Space, given: Update, caller: Caller) -> Json:
    transaction = _begin(space, given.type, caller)
    transaction.update(given.type, given.id, given.data, given.version)
    return await _saved(space, transaction)


async def _delete(space: Space, given: Delete, caller: Caller) -> Json:
    transaction = _begin(space, given.type, caller)
    transaction.delete(given.type, given.id)
    return await _saved(space, transaction)


async def _restore(space: Space, given: Restore, caller: Caller) -> Json:
    transaction = _begin(space, given.type, caller)
    transaction.restore(given.type, given.id)
    return await _saved(space, transaction)


async def _get(space: Space, given: Get, caller: Caller) -> Json:
    return _public(await existing(space, _shared(space, given.type).name, given.id, caller))


async def _list(space: Space, given: List, caller: Caller) -> Json:
    records, rest = await page_of(space, _shared(space, given.type).name, given, caller)
    return {"records": [_public(record) for record in records], **rest}


async def _links(space: Space, given: Links, caller: Caller) -> Json:
    type = "task" if given.type == "task" else _shared(space, given.type).name
    await existing(space, type, given.id, caller)
    return {"records": [_public(r) for r in await space.gateway(caller).linking_to(given.id)]}


TOOLS: Table = {
    "records.types": (Types, _types, "records"),
    "records.create": (Create, _create, "records"),
    "records.get": (Get, _get, "records"),
    "records.update": (Update, _update, "records"),
    "records.delete": (Delete, _delete, "records"),
    "records.restore": (Restore, _restore, "records"),
    "records.list": (List, _list, "records"),
    "records.links": (Links, _links, "records"),
}
