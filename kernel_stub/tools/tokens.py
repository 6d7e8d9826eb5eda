"""The token tools. A member has them for their own devices."""

from pydantic import Field

from kernel_stub.callers import AT_THE_MACHINE, Caller
from kernel_stub.errors import KernelError
from kernel_stub.inputs import Strict
from kernel_stub.space import Space
from kernel_stub.store.draft import missing
from kernel_stub.store.rows import Json
from kernel_stub.tokens import Token
from kernel_stub.tools.table import Table

_DEVICES_OF_A_MEMBER = 50


class Create(Strict):
    """Make a token that calls as `caller`. It is shown this once."""

    caller: str
    name: str | None = Field(None, max_length=80, description="The device that will hold it.")


class List(Strict):
    """List the tokens, without their secrets."""


class Revoke(Strict):
    """End a token, and the streams that it holds open."""

    id: str


def _managed_by(space: Space, caller: Caller) -> list[Token]:
    space.gateway()  # Refuses if the kernel is off.
    return space.tokens.of(caller.name) if caller.is_member else space.tokens.stored()


def _holder(space: Space, wanted: str, caller: Caller) -> Caller:
    """Whom the new token calls as. No caller gets one with more rights than its own."""
    if caller.is_member and wanted.casefold() != caller.name.casefold():
        raise KernelError("denied", f"{caller.name} may make tokens only for {caller.name}.")
    if caller.is_member and len(_managed_by(space, caller)) >= _DEVICES_OF_A_MEMBER:
        message = f"{caller.name} has {_DEVICES_OF_A_MEMBER} devices, the most. Sign one out."
        raise KernelError("busy", message)
    try:
        holder = space.caller(wanted)
    except KernelError as error:
        raise KernelError("bad_input", error.message) from None
    # These callers may name commands and files, which a signed-in phone must not grant itself.
    if (holder.module or holder.name in AT_THE_MACHINE) and caller.name not in AT_THE_MACHINE:
        raise KernelError("denied", f"A {wanted} token is made only at the command line.")
    return holder


async def _create(space: Space, given: Create, caller: Caller) -> Json:
    async with space.tokens.minting:
        holder, name = _holder(space, given.caller, caller), (given.name or "").strip() or None
        id, secret = await space.tokens.create(space.gateway(), holder.name, name, caller)
    return {"id": id, "token": secret}


def _public(token: Token) -> Json:
    named = {"name": token.name} if token.name else {}
    return {"id": token.id, "caller": token.caller, "created": token.created, **named}


async def _list(space: Space, _: List, caller: Caller) -> Json:
    return {"tokens": [_public(token) for token in _managed_by(space, caller)]}


async def _revoke(space: Space, given: Revoke, caller: Caller) -> Json:
    found = [token for token in _managed_by(space, caller) if token.id == given.id]
    if not found:
        raise missing("token", given.id)
    await space.tokens.revoke(space.gateway(), found, caller)
    return {"id": given.id, "revoked": True}


TOOLS: Table = {
    "tokens.create": (Create, _create, "person"),
    "tokens.list": (List, _list, "person"),
    "tokens.revoke": (Revoke, _revoke, "person"),
}
