"""Connected accounts, kept in records whose address and password only this module can read."""

import asyncio
from dataclasses import dataclass, field

import msgspec

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.host import Gateway, Json, Record
from vyre_planner.ical.sources.fetch import Source, Version

TYPE = "ical_account"


class Synced(msgspec.Struct, frozen=True):
    """How the last sync went."""

    tried_ms: int = 0
    done_ms: int | None = None
    error: str | None = None
    problems: tuple[str, ...] = ()
    """Events that were left out."""
    events: int = 0
    zone: str = "UTC"
    version: Version = Version()
    basis: str = ""
    """The day, zone and tzdata that the records were made for. Empty while they are written."""
    last_event: int = 0
    """The event log's cursor at that sync. A later edit to a record is from outside."""


@dataclass
class Account:
    id: str
    name: str
    source: Source
    ring: bool
    synced: Synced = field(default_factory=Synced)
    saved: Synced | None = None
    """What the store has, or None if it does not have the account."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def errors(self) -> list[Json]:
        errors = [self.synced.error] if self.synced.error else self.synced.problems
        return [{"account": self.name, "error": error} for error in errors]

    def view(self) -> Json:
        return {
            "name": self.name,
            "kind": self.source.kind,
            "ring": self.ring,
            "alarms": self.source.alarms,
            "writable": self.source.home is not None,
            "events": self.synced.events,
            "synced_at": self.synced.done_ms,
        } | ({"errors": self.errors} if self.errors else {})


class Accounts:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._by_name: dict[str, Account] = {}

    async def load(self) -> None:
        for record in (await self._gateway.find(TYPE)).records:
            self._by_name[record.data["name"].casefold()] = _account_of(record)

    def all(self) -> list[Account]:
        return list(self._by_name.values())

    def get(self, name: str) -> Account | None:
        return self._by_name.get(name.strip().casefold())

    def named(self, name: str) -> Account:
        if account := self.get(name):
            return account
        known = ", ".join(account.name for account in self.all())
        remedy = f"Use one of: {known}." if known else "Connect one first."
        raise PlannerError("not_found", f"There is no calendar account {quoted(name)}. {remedy}")

    async def save(self, account: Account) -> None:
        synced, transaction = account.synced, self._gateway.transaction()
        private = msgspec.to_builtins({"source": account.source, "synced": synced})
        data = {"name": account.name, "ring": account.ring, **private}
        if account.saved is None:
            transaction.create(TYPE, data, account.id)
        else:
            transaction.update(TYPE, account.id, data)
        await self._gateway.save(transaction)
        account.saved = synced
        self._by_name[account.name.casefold()] = account

    async def remove(self, account: Account) -> None:
        transaction = self._gateway.transaction()
        # A deleted record is kept for 30 days, and its password must not be.
        transaction.update(TYPE, account.id, {"source": None, "synced": None})
        transaction.delete(TYPE, account.id)
        await self._gateway.save(transaction)
        del self._by_name[account.name.casefold()]


def _account_of(record: Record) -> Account:
    data = record.data
    source = msgspec.convert(data["source"], Source)
    synced = msgspec.convert(data["synced"], Synced)
    return Account(record.id, data["name"], source, data["ring"], synced, synced)
