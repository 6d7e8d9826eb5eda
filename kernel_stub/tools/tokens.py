"""The token tools."""

from kernel_stub.callers import AT_THE_MACHINE, Caller
from kernel_stub.errors import KernelError
from kernel_stub.inputs import Strict
from kernel_stub.space import Space
from kernel_stub.store.rows import Json
from kernel_stub.tokens import digest_of, new_token
from kernel_stub.tools.records import existing
from kernel_stub.tools.table import Table


class Create(Strict):
    """Make a token that calls as `caller`. It is shown this once."""

    caller: str


class List(Strict):
    """List the tokens, without their secrets."""


class Revoke(Strict):
    """End a token, and the streams that it holds open."""

    id: str


async def load(space: Space) -> None:
    for record in (await space.gateway().find("token")).records:
        space.tokens.callers[record.data["digest"]] = record.data["caller"]


async def _create(space: Space, given: Create, caller: Caller) -> Json:
    try:
        wanted = space.caller(given.caller)
    except KernelError as error:
        raise KernelError("bad_input", error.message) from None
    # These callers may name commands and files, which a signed-in phone must not grant itself.
    if (wanted.module or wanted.name in AT_THE_MACHINE) and caller.name not in AT_THE_MACHINE:
        raise KernelError("denied", f"A {given.caller} token is made only at the command line.")
    token, gateway = new_token(), space.gateway()
    transaction = gateway.transaction(caller)
    id = transaction.create("token", {"caller": given.caller, "digest": digest_of(token)})
    transaction.emit("token.created", {"id": id, "caller": given.caller})
    await gateway.save(transaction)
    space.tokens.callers[digest_of(token)] = given.caller
    return {"id": id, "token": token}


async def _list(space: Space, _: List, caller: Caller) -> Json:
    records = (await space.gateway().find("token")).records
    return {
        "tokens": [{"id": r.id, "caller": r.data["caller"], "created": r.created} for r in records]
    }


async def _revoke(space: Space, given: Revoke, caller: Caller) -> Json:
    record, gateway = await existing(space, "token", given.id, caller), space.gateway()
    transaction = gateway.transaction(caller)
    transaction.delete("token", record.id)
    transaction.emit("token.revoked", {"id": record.id})
    # Gone before the event is heard, so that a stream which it wakes finds its token ended.
    space.tokens.callers.pop(record.data["digest"], None)
    try:
        await gateway.save(transaction)
    except KernelError as error:
        if error.code != "not_found":
            space.tokens.callers[record.data["digest"]] = record.data["caller"]
        raise
    return {"id": record.id, "revoked": True}


TOOLS: Table = {
    "tokens.create": (Create, _create, "person"),
    "tokens.list": (List, _list, "person"),
    "tokens.revoke": (Revoke, _revoke, "person"),
}
