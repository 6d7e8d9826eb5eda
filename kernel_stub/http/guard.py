"""Keeps other sites out: a request must name this server, and come from no foreign page."""

import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from kernel_stub.errors import HTTP_STATUS, KernelError, shown
from kernel_stub.space import Space


def refusal(error: KernelError, status: int | None = None) -> JSONResponse:
    body = {"error": {"code": error.code, "message": error.message}}
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse(body, status or HTTP_STATUS[error.code], headers)


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


class Guard:
    def __init__(self, app: ASGIApp, space: Space, host: str, *more_names: str) -> None:
        self._app, self._space = app, space
        bound = _address(host)
        self._on_loopback = bound.is_loopback if bound else host == "localhost"
        machine = socket.gethostname().lower()
        self._names = {"localhost", host.lower(), *more_names}
        self._names |= set() if self._on_loopback else {machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        why = self._objection(Headers(scope=scope))
        await (refusal(KernelError("denied", why)) if why else self._app)(scope, receive, send)

    def _objection(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        outside = urlsplit((self._space.url or "").lower())
        if not self._is_ours(host, outside.hostname):
            return f"{shown(host)} is not this server's name. Serve with --url to add it."
        ours = (f"http://{host}", f"https://{host}", f"{outside.scheme}://{outside.netloc}")
        if origin is not None and origin.lower() not in ours:
            return f"A page at {shown(origin)} may not call this server."
        return None

    def _is_ours(self, host: str, outside: str | None) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        # Only a name can be rebound to this machine by a stranger's DNS; a number cannot.
        number = _address(name)
        by_number = number is not None and (number.is_loopback or not self._on_loopback)
        return by_number or name in self._names or name == outside
