"""All that one open Space serves."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from starlette.applications import Starlette
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from kernel_stub.http.guard import Guard
from kernel_stub.http.routes import Api
from kernel_stub.http.stream import HangUp, Streams
from kernel_stub.space import Space

GRACE_S = 2


class Site:
    """The routes are made when they are first needed, as most of a hub's Spaces are idle."""

    def __init__(
        self,
        space: Space,
        names: Sequence[str],
        hang_up: HangUp,
        routes: Callable[[], Sequence[BaseRoute]],
    ) -> None:
        self._space, self._names, self._routes = space, names, routes
        self._streams = Streams(hang_up)
        self._requests = 0

    @cached_property
    def app(self) -> ASGIApp:
        routes = [*Api(self._space, self._streams).routes(), *self._routes()]
        return Guard(Starlette(routes=routes), self._space, *self._names)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._requests += 1
        try:
            await self.app(scope, receive, send)
        finally:
            self._requests -= 1

    async def close(self) -> None:
        """End the streams, and give the calls under way a moment to be answered."""
        self._streams.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_S):
                while self._requests:
                    await asyncio.sleep(0.01)


def routes_of_modules(space: Space) -> list[BaseRoute]:
    return [route for parts in space.modules.values() for make in parts.routes for route in make()]
