"""HTTP for one account, bounded in size and time, with failures put in words."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urljoin

import msgspec

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ical.limits import MAX_BYTES, too_large
from vyre_planner.ical.sources.address import Address

if TYPE_CHECKING:
    import httpx

SILENCE_S = 20
DEADLINE_S = 120
_REDIRECTS = 5
# Some Office 365 feeds answer 500 unless the name starts as a browser's does.
_USER_AGENT = "Mozilla/5.0 (compatible; vyre-planner)"
_LOGGERS = ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy")

_in_own_request = ContextVar("private", default=False)


class Reply(msgspec.Struct):
    status: int
    url: str
    headers: Mapping[str, str]
    body: bytes
    charset: str | None

    def refusal(self) -> PlannerError:
        status = f"(HTTP {self.status})"
        if self.status == 401:
            return PlannerError(
                "denied",
                f"The server refused the username or password {status}. "
                "Connect again with the right ones; many servers want an app password.",
            )
        if self.status == 403:
            return PlannerError(
                "denied", f"The server denied access {status}. Check the password and its rights."
            )
        if self.status in (404, 410):
            return bad_input(f"The server has no calendar there {status}. Check the address.")
        return _unavailable(f"The server gave an error {status}. Try again later.")


class Web:
    def __init__(self, client: "httpx.AsyncClient", address: Address) -> None:
        self._client, self.address = client, address

    async def ask(
        self, method: str, url: str, headers: Mapping[str, str], body: str | None = None
    ) -> Reply:
        # httpx would follow a redirect too, but turns PROPFIND into GET on the way.
        for _ in range(_REDIRECTS + 1):
            reply = await self._ask_once(method, url, headers, body)
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                return reply
            url = urljoin(url, reply.headers["location"])
        raise _unavailable("The server redirects without end. Check the address.")

    async def _ask_once(
        self, method: str, url: str, headers: Mapping[str, str], body: str | None
    ) -> Reply:
        username, password = self.address.username, self.address.password
        may_sign_in = (username or password) and self.address.trusts(url)
        auth = (username or "", password or "") if may_sign_in else None
        async with self._client.stream(
            method, url, headers=headers, content=body, auth=auth
        ) as response:
            data = await _body_of(response) if response.is_success else b""
        return Reply(response.status_code, url, response.headers, data, response.charset_encoding)


@asynccontextmanager
async def web_for(address: Address) -> AsyncIterator[Web]:
    tls = await asyncio.to_thread(_prepare)
    import httpx

    token = _in_own_request.set(True)
    try:
        client = httpx.AsyncClient(
            verify=tls, timeout=SILENCE_S, headers={"User-Agent": _USER_AGENT}
        )
        async with asyncio.timeout(DEADLINE_S), client:
            yield Web(client, address)
    except (httpx.TimeoutException, TimeoutError):
        raise _unavailable("The server timed out. Try again later.") from None
    except httpx.ConnectError as error:
        cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else "no connection"
        raise _unavailable(f"The server cannot be reached: {cause}. Check the address.") from None
    except (httpx.UnsupportedProtocol, httpx.InvalidURL, ValueError):
        raise bad_input("The address, or one that it leads to, is not a web address.") from None
    except httpx.HTTPError:
        raise _unavailable("The download was cut off. Try again later.") from None
    finally:
        _in_own_request.reset(token)


@cache
def _prepare() -> ssl.SSLContext:
    """The slow imports and the certificates, which would hold up a ring if loaded on the loop."""
    import httpx

    # These log each address in full, and a subscription's address is its password.
    for name in _LOGGERS:
        logging.getLogger(name).addFilter(lambda _: not _in_own_request.get())
    tls = httpx.create_ssl_context()
    asyncio.run(httpx.AsyncClient(verify=tls).aclose())
    return tls


async def _body_of(response: "httpx.Response") -> bytes:
    if int(response.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_large()
    chunks, size = [], 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > MAX_BYTES:
            raise too_large()
        chunks.append(chunk)
    return b"".join(chunks)


def _unavailable(message: str) -> PlannerError:
    return PlannerError("unavailable", message)
