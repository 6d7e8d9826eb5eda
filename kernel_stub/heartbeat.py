"""Calls a watcher elsewhere, whose job is to raise the alarm when the calls stop.

Its address is a secret, since whoever has it can silence that alarm. Nothing here repeats it.
"""

import asyncio
import logging
import ssl
from contextvars import ContextVar
from functools import cache

log = logging.getLogger(__name__)

TIMEOUT_S = 5.0

_is_calling = ContextVar("is_calling", default=False)


@cache
def _load() -> ssl.SSLContext:
    """The imports and the certificates, which take long enough to make a ring late."""
    import httpcore  # noqa: F401
    import httpx

    # httpx logs each request's address.
    logging.getLogger("httpx").addFilter(lambda _: not _is_calling.get())
    return httpx.create_ssl_context()


class Watcher:
    def __init__(self, url: str) -> None:
        self._url = url
        self._failure: str | None = None

    async def call(self) -> None:
        """Ends in time and never raises. A failure is logged once, until it changes."""
        before, self._failure = self._failure, await self._failure_of_call()
        if self._failure not in (None, before):
            log.warning("The heartbeat failed (%s). Check kernel.heartbeat_url.", self._failure)

    async def _failure_of_call(self) -> str | None:
        calling = _is_calling.set(True)
        try:
            status = await self._get()
        except TimeoutError:
            return f"no answer within {TIMEOUT_S:g} s"
        except Exception as error:
            return type(error).__name__  # Its own words may quote the address.
        finally:
            _is_calling.reset(calling)
        return None if 200 <= status < 300 else f"HTTP {status}"

    async def _get(self) -> int:
        trust = await asyncio.to_thread(_load)
        import httpx

        client = httpx.AsyncClient(
            verify=trust, timeout=None, headers={"User-Agent": "vyre-planner"}
        )
        async with asyncio.timeout(TIMEOUT_S), client, client.stream("GET", self._url) as response:
            return response.status_code
