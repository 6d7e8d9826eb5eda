"""HTTP Basic with an app password: only over HTTPS or loopback, and with few guesses."""

import base64
import ipaddress
import math

from starlette.requests import Request

from vyre_planner.dav.passwords import Login, Passwords
from vyre_planner.dav.webdav import DavError
from vyre_planner.host import Clock
from vyre_planner.when.wall import MINUTE, SECOND

MAX_GUESSES = 10
GUESS_WINDOW_MS = 10 * MINUTE

_CHALLENGE = {"WWW-Authenticate": 'Basic realm="Vyre Planner", charset="UTF-8"'}
_MAX_ADDRESSES = 10_000


class SignIn:
    def __init__(self, passwords: Passwords, clock: Clock) -> None:
        self._passwords, self._clock = passwords, clock
        self._failures: dict[str, list[int]] = {}
        """By address, the times of its latest wrong guesses."""
        self._last_address: dict[str, str] = {}
        """Where each password last worked. It goes on working there, so that a phone with a
        revoked password does not lock out the others behind the same router."""

    async def check(self, request: Request) -> Login:
        address = request.client.host if request.client else "127.0.0.1"
        if not (_is_loopback(address) or _is_https(request)):
            raise DavError(403, "CalDAV needs HTTPS. Put a proxy with TLS in front of the planner.")
        scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "basic":
            raise _challenge("Sign in with an app password.")
        login = await self._passwords.login(*_credentials(encoded))
        now = self._clock.now()
        failures = [at for at in self._failures.get(address, ()) if 0 <= now - at < GUESS_WINDOW_MS]
        is_known = login is not None and self._last_address.get(login.id) == address
        if len(failures) >= MAX_GUESSES and not is_known:
            wait_s = math.ceil((failures[0] + GUESS_WINDOW_MS - now) / SECOND)
            message = f"Too many wrong passwords. Try again in {wait_s} s."
            raise DavError(429, message, headers={"Retry-After": str(wait_s)})
        if login is None:
            self._failures[address] = [*failures, now]
            if len(self._failures) > _MAX_ADDRESSES:
                del self._failures[next(iter(self._failures))]
            raise _challenge("The user name or app password is wrong, or was revoked.")
        self._last_address[login.id] = address
        await self._passwords.note_use(login)
        return login


def _challenge(why: str) -> DavError:
    return DavError(401, f"{why} Make one with: planner calendar password", headers=_CHALLENGE)


def _credentials(encoded: str) -> tuple[str, str]:
    try:
        username, _, password = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        return "", ""
    return username, password


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


def _is_https(request: Request) -> bool:
    # The header is believed from anyone, since a client that lies exposes only its own password.
    forwarded = request.headers.get("x-forwarded-proto", "").partition(",")[0]
    return "https" in (request.scope["scheme"], forwarded.strip().lower())
