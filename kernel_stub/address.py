"""The Space's outside address. It is remembered, so that links made under cron use it too."""

from urllib.parse import urlsplit

from kernel_stub.errors import KernelError, shown
from kernel_stub.space import Space
from kernel_stub.store.notes import note, read_notes


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl().rstrip("/")
    except ValueError:
        pass
    message = f'{shown(url)} is not an address. Give one like "https://planner.example.org".'
    raise KernelError("bad_input", message)


async def load(space: Space) -> None:
    given = space.config.kernel.url
    space.url = checked_url(given) if given else (await read_notes(space.gateway())).get("url")


async def remember(space: Space, url: str | None) -> None:
    await note(space.gateway(), "url", url)
