"""The ASGI application under /dav: sign-in, limits, and one request at a time for each person."""

import asyncio
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from vyre_planner.dav.account import Account
from vyre_planner.dav.base_path import base_path, own_path
from vyre_planner.dav.locks import Locks
from vyre_planner.dav.methods import ALLOW, METHODS, Methods
from vyre_planner.dav.mirror import Mirror
from vyre_planner.dav.passwords import Login, Passwords
from vyre_planner.dav.paths import read_path
from vyre_planner.dav.planner import Planner
from vyre_planner.dav.reading import MAX_RESOURCE_BYTES
from vyre_planner.dav.sign_in import SignIn
from vyre_planner.dav.webdav import CALDAV, DAV, MAX_XML_BYTES, DavError, element
from vyre_planner.errors import code_of, quoted
from vyre_planner.host import Context, Gateway
from vyre_planner.when.wall import DAY

_HEADERS = {
    "DAV": "1, 3, calendar-access, extended-mkcol",
    "Cache-Control": "private, no-cache",
    "X-Content-Type-Options": "nosniff",
}
_STATUSES = {"denied": 403, "not_found": 404, "version_conflict": 412, "bad_input": 403}
_TRIES = 3
# An account is then read afresh, which frees an unused one and needs no old part of the log.
_KEEP_LOADED_MS = DAY


class _Loaded(NamedTuple):
    mirror: Mirror
    at: int
    generation: tuple[int, int]

    def is_old(self, now: int) -> bool:
        return abs(now - self.at) > _KEEP_LOADED_MS


class Server:
    def __init__(
        self, context: Context, gateway: Gateway, passwords: Passwords, locks: Locks
    ) -> None:
        self._context, self._gateway = context, gateway
        self._sign_in = SignIn(passwords, context.clock)
        self._locks = locks
        self._loaded: dict[str, _Loaded] = {}
        """By person, oldest first."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._answer(Request(scope, receive))
        except ClientDisconnect:
            return
        except Exception as error:
            response = _refusal_for(error).response()
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        login = await self._sign_in.check(request)
        if request.method == "OPTIONS":
            return Response(None, 200, ALLOW)
        if request.method not in METHODS:
            raise DavError(405, f"{quoted(request.method)} is not supported.", headers=ALLOW)
        base = base_path(request.scope, self._context.url)
        path = read_path(base + own_path(request.scope), base, login.person)
        body = await _body_of(request)
        async with self._locks.of(login.person):
            for tries_left in reversed(range(_TRIES)):
                try:
                    mirror = await self._mirror_for(login)
                    response = await METHODS[request.method](
                        Methods(mirror, path, request.headers, body)
                    )
                    await mirror.account.save()
                    return response
                except DavError:
                    raise
                except BaseException as error:
                    await self._recover(login.person, error)
                    # The item changed under the request, whose conditions must be checked again.
                    if code_of(error) != "version_conflict" or not tries_left:
                        raise
        raise AssertionError("The last try returns or raises.")

    async def _mirror_for(self, login: Login) -> Mirror:
        now = self._context.clock.now()
        for person in list(takewhile(lambda one: self._loaded[one].is_old(now), self._loaded)):
            del self._loaded[person]
        loaded = self._loaded.get(login.person)
        generation = login.generation, self._locks.generation
        if loaded is None or loaded.is_old(now) or loaded.generation != generation:
            self._loaded.pop(login.person, None)
            account = Account(self._gateway, login.person)
            await account.load(now)
            loaded = _Loaded(Mirror(self._gateway, account), now, generation)
            self._loaded[login.person] = loaded
        mirror = loaded.mirror
        mirror.planner = Planner(self._context, login)
        await mirror.catch_up()
        mirror.account.drop_left_behind(now)
        await mirror.account.save()
        return mirror

    async def _recover(self, person: str, error: BaseException) -> None:
        """After a refusal the account is whole. After anything else, only the store is."""
        loaded = self._loaded.pop(person, None)
        if loaded and code_of(error) in _STATUSES:
            await loaded.mirror.account.save()
            self._loaded[person] = loaded


async def _body_of(request: Request) -> bytes:
    limit = MAX_RESOURCE_BYTES if request.method == "PUT" else MAX_XML_BYTES
    chunks, body = request.stream(), bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > limit:
            break
    else:
        return bytes(body)
    # A client that is cut off while it sends sees a broken pipe, and never reads the refusal.
    with suppress(TimeoutError):
        async with asyncio.timeout(1):
            async for _ in chunks:
                pass
    condition = element(f"{CALDAV}max-resource-size") if request.method == "PUT" else ""
    raise DavError(413, f"The body is over {limit:,} bytes. Send less.", condition)


def _refusal_for(error: Exception) -> DavError:
    if isinstance(error, DavError):
        return error
    code = code_of(error)
    if code is None:
        raise error
    # On this condition a client drops its change and carries on, where it would otherwise stop.
    condition = element(f"{DAV}need-privileges") if code == "denied" else ""
    return DavError(_STATUSES.get(code, 503), str(error), condition)
