"""Which caller a bearer token stands for. Only a token's digest is ever kept."""

import asyncio
import hashlib
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from kernel_stub.callers import Caller
from kernel_stub.errors import KernelError
from kernel_stub.store.gateway import Gateway


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def new_token() -> str:
    # The prefix keeps a token from starting with a dash, which a command line takes for a flag.
    return f"vy_{secrets.token_urlsafe(32)}"


class Token(NamedTuple):
    caller: str
    digest: str
    id: str | None = None
    """None if it is lent, and so not stored."""
    created: int = 0
    name: str | None = None
    """Of the device that holds it."""


class Tokens:
    def __init__(self) -> None:
        self._by_digest: dict[str, Token] = {}
        self.minting = asyncio.Lock()
        """Held while a token is made or a member removed, so that none outlives its member."""

    async def load(self, gateway: Gateway) -> None:
        for record in (await gateway.find("token")).records:
            token = Token(id=record.id, created=record.created, **record.data)
            self._by_digest[token.digest] = token

    def find(self, secret: str) -> Token | None:
        return self._by_digest.get(digest_of(secret))

    def stored(self) -> list[Token]:
        return [token for token in self._by_digest.values() if token.id]

    def of(self, caller: str) -> list[Token]:
        return [token for token in self.stored() if token.caller == caller]

    @contextmanager
    def lent(self, caller: str) -> Iterator[str]:
        """A token that is never stored, for as long as a daemon or a job runs."""
        secret = new_token()
        digest = digest_of(secret)
        self._by_digest[digest] = Token(caller, digest)
        try:
            yield secret
        finally:
            del self._by_digest[digest]

    async def create(
        self, gateway: Gateway, holder: str, name: str | None, caller: Caller
    ) -> tuple[str, str]:
        """Gives the id and the secret."""
        secret, transaction = new_token(), gateway.transaction(caller)
        digest = digest_of(secret)
        id = transaction.create("token", {"caller": holder, "digest": digest, "name": name})
        transaction.emit("token.created", {"id": id, "caller": holder})
        created = (await gateway.save(transaction))[id].created
        self._by_digest[digest] = Token(holder, digest, id, created, name)
        return id, secret

    async def revoke(self, gateway: Gateway, tokens: Sequence[Token], caller: Caller) -> None:
        transaction = gateway.transaction(caller)
        for token in tokens:
            transaction.delete("token", token.id or "")
            transaction.emit("token.revoked", {"id": token.id})
            # Gone before the event is heard, so that a stream which it wakes finds it ended.
            del self._by_digest[token.digest]
        try:
            await gateway.save(transaction)
        except KernelError:
            self._by_digest.update({token.digest: token for token in tokens})
            raise
