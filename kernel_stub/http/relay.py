"""Another host's event stream, passed on as it comes. Its cursors are that host's own."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress

import httpx
from starlette.requests import Request

from kernel_stub.errors import KernelError

# A host pings every 15 s, so a longer silence is a dead connection.
_TIMEOUT = httpx.Timeout(45, connect=4)


async def relayed_frames(
    request: Request, url: str, token: str, is_wanted: Callable[[], bool]
) -> AsyncIterator[bytes]:
    """Connects first, so that a box which is out of reach is a refusal and not an empty stream."""
    headers = {"Authorization": f"Bearer {token}"}
    if cursor := request.headers.get("last-event-id"):
        headers["Last-Event-ID"] = cursor.encode("ascii", "replace").decode()
    # Over plain HTTP, ignore any proxy in the environment: it could read the token.
    secure = url.startswith("https:")
    web = httpx.AsyncClient(timeout=_TIMEOUT, verify=secure, trust_env=secure, headers=headers)
    try:
        asked = web.build_request("GET", f"{url}/v1/events/stream", params=request.url.query)
        response = await web.send(asked, stream=True)
        response.raise_for_status()
    except BaseException as error:
        await web.aclose()
        raise _refusal(url, error) if isinstance(error, httpx.HTTPError) else error from None
    return _frames(web, response, is_wanted)


def _refusal(url: str, error: httpx.HTTPError) -> KernelError:
    status = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else None
    if status == 400:
        return KernelError(
            "bad_input", f"The box at {url} refuses this cursor. Give an event's id."
        )
    if status == 410:
        message = f"The box at {url} has pruned its log past this cursor. Read its state again."
        return KernelError("cursor_expired", message)
    if status in (401, 403):
        return KernelError("denied", f"The box at {url} refuses this token. Pair with a new one.")
    return KernelError("box_unreachable", f"The box at {url} is out of reach. Try again.")


async def _frames(
    web: httpx.AsyncClient, response: httpx.Response, is_wanted: Callable[[], bool]
) -> AsyncIterator[bytes]:
    """Only whole frames, since our own pings go between them. A break ends the stream."""
    unfinished = b""
    async with aclosing(web):
        with suppress(httpx.HTTPError):
            async for chunk in response.aiter_bytes():
                if not is_wanted():
                    return
                whole, end, unfinished = (unfinished + chunk).rpartition(b"\n\n")
                if end:
                    yield whole + end
