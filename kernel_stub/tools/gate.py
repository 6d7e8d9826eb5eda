"""The Gate: an outward act waits here until the person approves it, and then runs once."""

import msgspec

from kernel_stub.callers import Caller
from kernel_stub.errors import KernelError, shown
from kernel_stub.inputs import Strict
from kernel_stub.space import Space
from kernel_stub.store.rows import Json, Record
from kernel_stub.tools.table import Table

_SHOWN = ("tool", "input", "caller", "why")


class List(Strict):
    """List the acts that wait for approval."""


class Approve(Strict):
    """Run a held act. If it is refused, it stays held."""

    id: str


class Reject(Approve):
    """Drop a held act without running it."""


async def hold(space: Space, tool: str, input: Json, caller: Caller, why: str) -> str:
    gateway = space.gateway()
    transaction = gateway.transaction(caller)
    act = {"tool": tool, "input": input, "caller": caller.name, "why": why, "state": "held"}
    id = transaction.create("gate", act)
    transaction.emit("gate.held", {"id": id, "tool": tool})
    await gateway.save(transaction)
    return id


async def _mark(space: Space, act: Record, state: str, caller: Caller) -> Record:
    gateway = space.gateway()
    transaction = gateway.transaction(caller)
    transaction.update("gate", act.id, {"state": state}, act.version)
    transaction.emit(f"gate.{state}", {"id": act.id, "tool": act.data["tool"]})
    return (await gateway.save(transaction))[act.id]


async def _take(space: Space, id: str, state: str, caller: Caller) -> Record:
    act = (await space.gateway().get([id])).get(id)
    if act and act.type == "gate" and act.data["state"] == "held":
        try:
            return await _mark(space, act, state, caller)
        except KernelError as error:
            if error.code != "version_conflict":
                raise
    raise KernelError("not_found", f"The Gate does not hold {shown(id)}. See gate.list.")


async def _list(space: Space, _: List, caller: Caller) -> Json:
    acts = (await space.gateway().find("gate", {"state": "held"})).records
    return {"held": [{"id": act.id} | {name: act.data[name] for name in _SHOWN} for act in acts]}


async def _approve(space: Space, given: Approve, caller: Caller) -> Json:
    # Marked before it runs: a crash may then lose the act, but can never repeat it.
    act = await _take(space, given.id, "approved", caller)
    asker = msgspec.structs.replace(space.caller(act.data["caller"]), approval=act.id)
    try:
        result = await space.registry.call(act.data["tool"], act.data["input"], asker)
    except KernelError:
        await _mark(space, act, "held", caller)
        raise
    return {"id": act.id, "state": "approved", "result": result}


async def _reject(space: Space, given: Reject, caller: Caller) -> Json:
    return {"id": (await _take(space, given.id, "rejected", caller)).id, "state": "rejected"}


TOOLS: Table = {
    "gate.list": (List, _list, "needs"),
    "gate.approve": (Approve, _approve, "person"),
    "gate.reject": (Reject, _reject, "person"),
}
