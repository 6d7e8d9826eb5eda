"""Which caller a bearer token stands for. Only a token's digest is ever kept."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def new_token() -> str:
    # The prefix keeps a token from starting with a dash, which a command line takes for a flag.
    return f"vy_{secrets.token_urlsafe(32)}"


class Tokens:
    def __init__(self) -> None:
        self.callers: dict[str, str] = {}

    def caller_of(self, token: str) -> str | None:
        return self.callers.get(digest_of(token))

    @contextmanager
    def lent(self, caller: str) -> Iterator[str]:
        """A token that is never stored, for as long as a daemon or a job runs."""
        token = new_token()
        self.callers[digest_of(token)] = caller
        try:
            yield token
        finally:
            del self.callers[digest_of(token)]
