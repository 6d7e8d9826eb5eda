"""The daemon: a Space on a listener, with `daemon.json` to say where it is."""

import os
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path

from starlette.routing import BaseRoute

from kernel_stub import address
from kernel_stub.http.server import Listener, listener_on
from kernel_stub.http.site import routes_of_modules
from kernel_stub.space import Space
from kernel_stub.store.rows import Json, decode, encode

_FILE = "daemon.json"


@asynccontextmanager
async def daemon(
    space: Space,
    where: Listener | tuple[str, int],
    url: str | None,
    routes: Sequence[BaseRoute],
) -> AsyncIterator[str]:
    """On a listener that outlasts it, or on a host and port of its own."""
    given = url or space.config.kernel.url
    outside = address.checked_url(given) if given else None
    async with AsyncExitStack() as stack:
        if isinstance(where, tuple):
            where = await stack.enter_async_context(listener_on(*where))
        await stack.enter_async_context(where.serving(space, [*routes_of_modules(space), *routes]))
        token = await stack.enter_async_context(announced(space, outside, where))
        facts = {"url": where.url, "token": token, "pid": os.getpid()}
        if space.config.kernel.database:
            facts["space"] = space.config.kernel.space
        stack.enter_context(_written(space.home, facts))
        yield outside or where.url


@asynccontextmanager
async def announced(
    space: Space, outside: str | None, listener: Listener, path: str = ""
) -> AsyncIterator[str]:
    """Give the Space its address for links. Gives the token with which commands call it."""
    if space.database:
        await address.remember(space, outside)
    space.url = outside or listener.url + path
    try:
        with space.tokens.lent("cli") as token:
            await space.lead.announce(listener.url_for_peers + path, token)
            yield token
    finally:
        space.url = outside


@contextmanager
def _written(home: Path, facts: Json) -> Iterator[None]:
    home.mkdir(0o700, parents=True, exist_ok=True)
    draft = home / f"{_FILE}.new"
    draft.touch(0o600)
    draft.write_bytes(encode(facts))
    draft.replace(home / _FILE)
    try:
        yield
    finally:
        withdraw(home, facts["url"])


def withdraw(home: Path, url: str) -> None:
    """Remove `daemon.json` if it names this address. A new leader may have written its own."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if decode((home / _FILE).read_bytes())["url"] == url:
            (home / _FILE).unlink()
