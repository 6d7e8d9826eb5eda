"""Signing in: the person asks for a code, and a browser trades it for a `deck` token."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kernel_stub import Kernel, KernelError
from kernel_stub.http.guard import refusal
from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.surfaces.deck.codes import Codes

MAX_BODY = 1_000


class Offer(msgspec.Struct, forbid_unknown_fields=True):
    code: str = ""
    secret: str = ""


class NoToken(Exception):
    pass


def routes(kernel: Kernel) -> list[Route]:
    codes = Codes()

    async def issue(request: Request) -> dict[str, Any]:
        grant = codes.issue(_person(kernel, request), kernel.clock.now())
        # A fragment is not sent on, so no proxy logs the secret and no link preview spends it.
        url = f"{kernel.url}/#sign-in={grant.secret}"
        return {"code": grant.shown_code, "url": url, "expires_at": grant.expires_at_ms}

    async def trade(request: Request) -> dict[str, Any]:
        offer, now_ms = await _offer_of(request), kernel.clock.now()
        take = codes.take_linked if offer.secret else codes.take_typed
        grant = take(offer.secret or offer.code, now_ms)
        try:
            return dict(await kernel.call("tokens.create", {"caller": "deck"}, caller=grant.issuer))
        except KernelError:
            codes.give_back(grant)
            raise

    return [_posted("/deck/sign-in-codes", issue), _posted("/deck/sign-in", trade)]


def _posted(path: str, answer: Callable[[Request], Awaitable[dict[str, Any]]]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            return JSONResponse(await answer(request), headers={"Cache-Control": "no-store"})
        except NoToken:
            why = "The token is missing, wrong or revoked. Send Authorization: Bearer TOKEN."
            return refusal(KernelError("denied", why), 401)
        except (KernelError, PlannerError) as error:
            return refusal(KernelError(error.code, error.message))

    return Route(path, endpoint, methods=["POST"])


def _person(kernel: Kernel, request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    caller = kernel.caller_of(token.strip()) if scheme.lower() == "bearer" else None
    if caller is None:
        raise NoToken
    if not caller.is_person:
        raise PlannerError("denied", f"{caller.name} may not sign a device in. The person does.")
    return caller.name


async def _offer_of(request: Request) -> Offer:
    body = b""
    with suppress(ClientDisconnect, msgspec.DecodeError, UnicodeError):
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                break
        else:
            return msgspec.json.decode(body, type=Offer)
    raise bad_input('That is not a sign-in code. Send JSON such as {"code": "K3F9-7QXM"}.')
