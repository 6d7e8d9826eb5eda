"""The Space's outside address. It is remembered, so that links made under cron use it too."""

from urllib.parse import urlsplit

from kernel_stub.errors import KernelError, shown
from kernel_stub.space import Space

_RECORD = "spaceaddress"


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
    record = (await space.gateway().get([_RECORD])).get(_RECORD)
    given = space.config.kernel.url
    space.url = checked_url(given) if given else record.data.get("url") if record else None


async def remember(space: Space, url: str | None) -> None:
    gateway = space.gateway()
    record = (await gateway.get([_RECORD])).get(_RECORD)
    if url == (record.data.get("url") if record else None):
        return
    transaction = gateway.transaction()
    if record:
        transaction.update("space", _RECORD, {"url": url})
    else:
        transaction.create("space", {"url": url}, _RECORD)
    await gateway.save(transaction)
