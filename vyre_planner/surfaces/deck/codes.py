"""Sign-in codes. Each works once, for a short time, and cannot be found by guessing."""

import secrets
from collections import deque

import msgspec

from vyre_planner.errors import PlannerError

LIFE_MS = 15 * 60_000
MAX_GUESSES = 10
MAX_OPEN = 32

# Crockford's base32: no letter that looks like a digit.
_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LENGTH = 8
_AS_MEANT = str.maketrans("OIL", "011")
_NEW_ONE = 'Get a new one from "planner token", or from Settings on a device that is signed in.'


class Grant(msgspec.Struct, frozen=True):
    """One sign-in, to be taken by its short `code` or by the long `secret` in its link."""

    code: str
    secret: str
    expires_at_ms: int
    issuer: str
    person: str | None = None
    """The member whom it signs in, or None for the owner."""

    @property
    def shown_code(self) -> str:
        return f"{self.code[:4]}-{self.code[4:]}"


def _same(known: str, given: str) -> bool:
    return given.isascii() and secrets.compare_digest(known, given)


class Codes:
    def __init__(self) -> None:
        self._open: deque[Grant] = deque(maxlen=MAX_OPEN)
        self._wrong = 0

    def issue(self, issuer: str, now_ms: int, person: str | None = None) -> Grant:
        code = "".join(secrets.choice(_LETTERS) for _ in range(_LENGTH))
        grant = Grant(code, secrets.token_urlsafe(16), now_ms + LIFE_MS, issuer, person)
        self._open.append(grant)
        self._wrong = 0
        return grant

    def take_typed(self, typed: str, now_ms: int) -> Grant:
        if self._wrong >= MAX_GUESSES:
            raise PlannerError("busy", f"Too many wrong codes were tried. {_NEW_ONE}")
        code = "".join(filter(str.isalnum, typed)).upper().translate(_AS_MEANT)
        grant = next((grant for grant in self._open if _same(grant.code, code)), None)
        self._wrong += grant is None
        return self._take(grant, "code", now_ms)

    def take_linked(self, secret: str, now_ms: int) -> Grant:
        # 128 bits need no limit, so a stranger who uses up the guesses locks no one out.
        grant = next((grant for grant in self._open if _same(grant.secret, secret)), None)
        return self._take(grant, "link", now_ms)

    def is_open(self, secret: str, now_ms: int) -> bool:
        return any(_same(one.secret, secret) and now_ms < one.expires_at_ms for one in self._open)

    def give_back(self, grant: Grant) -> None:
        self._open.append(grant)

    def _take(self, grant: Grant | None, what: str, now_ms: int) -> Grant:
        if grant is None or now_ms >= grant.expires_at_ms:
            why = "is wrong, used or out of date, or the planner has restarted since it was made"
            raise PlannerError("denied", f"That {what} {why}. {_NEW_ONE}")
        self._open.remove(grant)
        return grant
