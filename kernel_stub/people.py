"""The Space's members. Each calls as `person:NAME`, and reaches only what is opened to members.

The owner is not among them. They are all in memory, and memory changes only after a commit.
"""

import asyncio
import re
from collections.abc import Iterator

import msgspec

from kernel_stub.callers import NAME, OWNER, Caller
from kernel_stub.errors import KernelError, shown
from kernel_stub.store.gateway import Gateway
from kernel_stub.store.rows import Json, Record
from kernel_stub.store.types import MEMBER
from kernel_stub.tokens import Tokens


class Person(msgspec.Struct, frozen=True):
    id: str
    name: str
    email: str | None = None
    phone: str | None = None
    timezone: str | None = None
    quiet: str | None = None
    settings: Json = {}


def _person(record: Record) -> Person:
    return Person(record.id, **record.data)


class People:
    """`_by_name` is keyed by the name in lower case, since a name is the same in any case."""

    def __init__(self, gateway: Gateway, tokens: Tokens) -> None:
        self._gateway, self._tokens = gateway, tokens
        self._by_name: dict[str, Person] = {}
        self._changing: dict[str, asyncio.Lock] = {}

    async def load(self) -> None:
        for record in (await self._gateway.find(MEMBER)).records:
            self._by_name[record.data["name"].casefold()] = _person(record)

    def get(self, name: str) -> Person | None:
        return self._by_name.get(name.casefold())

    def __iter__(self) -> Iterator[Person]:
        return iter(self._by_name.values())

    def __len__(self) -> int:
        return len(self._by_name)

    def _lock(self, name: str) -> asyncio.Lock:
        return self._changing.setdefault(name.casefold(), asyncio.Lock())

    def _existing(self, name: str) -> Person:
        person = self.get(name)
        if person is None:
            raise KernelError("not_found", f"{shown(name)} is not a member. See people.list.")
        return person

    async def add(self, name: str, fields: Json, caller: Caller) -> Person:
        if not re.fullmatch(NAME, name) or name.casefold() == OWNER:
            raise KernelError(
                "bad_input",
                f"name cannot be {shown(name)}. Give one word other than {OWNER}, of up to 64 "
                'letters, digits, "_", "." and "-", such as "ann" or "Ann-Lee".',
            )
        async with self._lock(name):
            if other := self.get(name):
                message = f"{other.name} is a member already. Choose another name."
                raise KernelError("bad_input", message)
            transaction = self._gateway.transaction(caller)
            id = transaction.create(MEMBER, {**fields, "name": name})
            transaction.emit("person.added", {"name": name})
            return self._keep((await self._gateway.save(transaction))[id])

    async def update(self, name: str, fields: Json, caller: Caller | None) -> Person:
        async with self._lock(name):
            person, transaction = self._existing(name), self._gateway.transaction(caller)
            transaction.update(MEMBER, person.id, {**fields, "name": person.name})
            transaction.emit("person.changed", {"name": person.name})
            return self._keep((await self._gateway.save(transaction))[person.id])

    def _keep(self, record: Record) -> Person:
        self._by_name[record.data["name"].casefold()] = person = _person(record)
        return person

    async def sign_out(self, name: str, caller: Caller) -> None:
        await self._tokens.revoke(
            self._gateway, self._tokens.of(f"person:{self._existing(name).name}"), caller
        )

    async def remove(self, name: str, caller: Caller) -> None:
        async with self._lock(name), self._tokens.minting:
            person, transaction = self._existing(name), self._gateway.transaction(caller)
            await self.sign_out(name, caller)
            cleared = dict.fromkeys(("email", "phone", "timezone", "quiet", "settings"))
            transaction.update(MEMBER, person.id, cleared)
            transaction.delete(MEMBER, person.id)
            transaction.emit("person.removed", {"name": person.name})
            await self._gateway.save(transaction)
            del self._by_name[name.casefold()]
