"""What the Deck's own routes share: who is calling, a bounded JSON body, and refusals."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kernel_stub import Kernel, KernelError
from kernel_stub.callers import Caller
from kernel_stub.http.guard import refusal
from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.host import is_member, person_of

Json = dict[str, Any]
T = TypeVar("T")

MAX_BODY = 1_000
NO_STORE = {"Cache-Control": "no-store"}


class NoToken(Exception):
    pass


def posted(path: str, answer: Callable[[Request], Awaitable[Json | Response]]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            reply = await answer(request)
        except NoToken:
            why = "The token is missing, wrong or revoked. Send Authorization: Bearer TOKEN."
            return refusal(KernelError("denied", why), 401)
        except (KernelError, PlannerError) as error:
            return refusal(KernelError(error.code, error.message))
        return reply if isinstance(reply, Response) else JSONResponse(reply, headers=NO_STORE)

    return Route(path, endpoint, methods=["POST"])


def member_of(caller: Caller) -> str | None:
    """A member's name. None for the owner and for agents."""
    return person_of(caller) if is_member(caller) else None


def human(kernel: Kernel, request: Request, act: str) -> Caller:
    """The owner or the member whose token the request carries. An agent may not do `act`."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    caller = kernel.caller_of(token.strip()) if scheme.lower() == "bearer" else None
    if caller is None:
        raise NoToken
    if not (caller.is_person or member_of(caller)):
        raise PlannerError("denied", f"{caller.name} may not {act}. The person does.")
    return caller


async def body_of(request: Request, shape: type[T], example: str, if_empty: bytes = b"") -> T:
    body = b""
    with suppress(ClientDisconnect, msgspec.DecodeError, UnicodeError):
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                break
        else:
            return msgspec.json.decode(body or if_empty, type=shape)
    raise bad_input(f"That is not what {request.url.path} takes. Send JSON such as {example}.")
