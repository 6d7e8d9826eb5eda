"""Signing in: a person asks for a code, and a browser trades it for a token of its own."""

from typing import Annotated

import msgspec
from starlette.requests import Request
from starlette.routing import Route

from kernel_stub import Kernel, KernelError
from kernel_stub.callers import Caller
from vyre_planner.errors import PlannerError, quoted
from vyre_planner.host import OWNER
from vyre_planner.surfaces.deck.codes import Codes
from vyre_planner.surfaces.deck.endpoints import Json, body_of, human, member_of, posted

_ACT = "sign a device in"


class Invitation(msgspec.Struct, forbid_unknown_fields=True):
    person: str | None = None
    """The member whom it signs in. By default, whoever asks."""


class Offer(msgspec.Struct, forbid_unknown_fields=True):
    code: str = ""
    secret: str = ""
    name: Annotated[str, msgspec.Meta(max_length=80)] = ""
    """What to call the device."""


def routes(kernel: Kernel) -> list[Route]:
    codes = Codes()

    async def issue(request: Request) -> Json:
        caller = human(kernel, request, _ACT)
        invitation = await body_of(request, Invitation, '{"person": "ann"}', if_empty=b"{}")
        person = await _invited(kernel, caller, invitation.person)
        grant = codes.issue(caller.name, kernel.clock.now(), person)
        # A fragment is not sent on, so no proxy logs the secret and no link preview spends it.
        url = f"{kernel.url}/#sign-in={grant.secret}"
        return {"code": grant.shown_code, "url": url, "expires_at": grant.expires_at_ms}

    async def check(request: Request) -> Json:
        human(kernel, request, _ACT)
        offer = await body_of(request, Offer, '{"secret": "..."}')
        return {"works": codes.is_open(offer.secret, kernel.clock.now())}

    async def trade(request: Request) -> Json:
        offer = await body_of(request, Offer, '{"code": "K3F9-7QXM"}')
        take = codes.take_linked if offer.secret else codes.take_typed
        grant = take(offer.secret or offer.code, kernel.clock.now())
        wanted = {"caller": f"person:{grant.person}" if grant.person else "deck"}
        try:
            named = wanted | {"name": offer.name} if offer.name else wanted
            token = dict(await kernel.call("tokens.create", named, caller=grant.issuer))
        except KernelError:
            codes.give_back(grant)
            raise
        return token | {"person": grant.person} if grant.person else token

    return [
        posted("/deck/sign-in-codes", issue),
        posted("/deck/sign-in-codes/check", check),
        posted("/deck/sign-in", trade),
    ]


async def _invited(kernel: Kernel, caller: Caller, name: str | None) -> str | None:
    """The member whom a code is for, or None for the owner."""
    own = member_of(caller)
    wanted = (name or "").strip().casefold()
    if name is None or wanted == (own or OWNER).casefold():
        return own
    if own:
        raise PlannerError("denied", f"Only the owner may sign {quoted(name)} in. Ask them.")
    for person in (await kernel.call("people.list", caller=caller.name))["people"]:
        if person["name"].casefold() == wanted:
            return str(person["name"])
    raise PlannerError("not_found", f'There is no member {quoted(name)}. See "planner people".')
