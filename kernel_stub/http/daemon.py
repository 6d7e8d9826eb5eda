"""The daemon: a server with the modules' routes, and `daemon.json` to say where it is."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from starlette.routing import BaseRoute

from kernel_stub import address
from kernel_stub.http.server import listening
from kernel_stub.space import Space
from kernel_stub.store.rows import encode


@asynccontextmanager
async def daemon(
    space: Space, host: str, port: int, url: str | None, routes: Sequence[BaseRoute]
) -> AsyncIterator[str]:
    given = url or space.config.kernel.url
    outside = address.checked_url(given) if given else None
    own = [route for parts in space.modules.values() for make in parts.routes for route in make()]
    path, draft = space.home / "daemon.json", space.home / "daemon.json.new"
    async with listening(space, host, port, [*own, *routes]) as local:
        if space.database:
            await address.remember(space, outside)
        space.url = outside or local
        with space.tokens.lent("cli") as token:
            space.home.mkdir(0o700, parents=True, exist_ok=True)
            draft.touch(0o600)
            draft.write_bytes(encode({"url": local, "token": token, "pid": os.getpid()}))
            draft.replace(path)
            try:
                yield space.url
            finally:
                path.unlink(missing_ok=True)
                space.url = outside
