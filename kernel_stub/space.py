"""What the parts of an open kernel share."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from kernel_stub.callers import Caller, caller_named
from kernel_stub.clock import Clock
from kernel_stub.config import Config
from kernel_stub.errors import KernelError, shown
from kernel_stub.people import People
from kernel_stub.registry import Registry
from kernel_stub.store.database import Database
from kernel_stub.store.gateway import Gateway
from kernel_stub.store.lead import Lead
from kernel_stub.store.rows import Event
from kernel_stub.tokens import Tokens

log = logging.getLogger(__name__)


@dataclass
class Parts:
    """What one module has set going."""

    routes: list[Callable[[], Sequence[Any]]] = field(default_factory=list)
    health: list[Callable[[], str | None]] = field(default_factory=list)
    metrics: list[Callable[[], Sequence[Any]]] = field(default_factory=list)
    stops: list[Callable[[], Awaitable[None]]] = field(default_factory=list)
    cursors: list[Callable[[int], Awaitable[int]]] = field(default_factory=list)
    prunes: list[Callable[[int], Awaitable[None]]] = field(default_factory=list)
    erasers: list[Callable[[Sequence[str]], Awaitable[Sequence[str]]]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """The fields of its events that hold an item's words."""
    trusts: Callable[[Caller], bool] | None = None
    shares: Callable[[Caller, Sequence[Event]], Awaitable[Sequence[Any]]] | None = None
    relay: Callable[[], tuple[str, str] | None] | None = None
    work: set["asyncio.Task[Any]"] = field(default_factory=set)

    def spawn(self, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        task = asyncio.create_task(work)
        self.work.add(task)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: "asyncio.Task[Any]") -> None:
        self.work.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A module's work failed.", exc_info=error)

    async def _cancel_work(self) -> None:
        while self.work:
            for task in self.work:
                task.cancel()
            await asyncio.wait(self.work)

    async def stop(self) -> None:
        await self._cancel_work()
        while self.stops:
            try:
                await self.stops.pop()()
            except Exception:
                log.exception("A module failed to stop.")
        await self._cancel_work()


@dataclass
class Space:
    home: Path
    clock: Clock
    config: Config
    database: Database | None
    lead: Lead = field(default_factory=Lead)
    registry: Registry = field(default_factory=Registry)
    tokens: Tokens = field(default_factory=Tokens)
    people: People | None = None
    modules: dict[str, Parts] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    erasing: asyncio.Lock = field(default_factory=asyncio.Lock)
    url: str | None = None
    opened_at_event: int = 0
    backup_failure: str | None = None
    """No part of its health: a Space with no backup still rings."""

    def caller(self, name: str) -> Caller:
        caller = caller_named(str(name), self.config.assistant)
        if caller.name.startswith("person:"):
            caller = self._member(caller.person)
        elif not caller.is_agent:
            return caller
        trusting = (n for n, parts in self.modules.items() if parts.trusts and parts.trusts(caller))
        return replace(caller, trusted_by=tuple(trusting))

    def _member(self, name: str) -> Caller:
        person = self.people.get(name) if self.people else None
        if person is None:
            raise KernelError("denied", f"{shown(name)} is not a member. Add them with people.add.")
        return caller_named(f"person:{person.name}")

    def caller_of(self, secret: str) -> Caller | None:
        """Whom a bearer token stands for."""
        token = self.tokens.find(secret)
        return replace(self.caller(token.caller), token=token.id) if token else None

    def relayed(self) -> tuple[str, str] | None:
        """The address and token of the host whose events stand in for ours, if there is one."""
        sources = (parts.relay() for parts in self.modules.values() if parts.relay)
        return next(filter(None, sources), None)

    def shares_events_with(self, caller: Caller) -> bool:
        return not caller.module and any(parts.shares for parts in self.modules.values())

    async def shared_events(self, caller: Caller, events: Sequence[Event]) -> list[Event]:
        """Those that the module which emitted them lets this caller see, in order.

        The owner also sees every event of which no module has a say.
        """
        shared = {event.id for event in events} if caller.is_person else set()
        for name, parts in self.modules.items():
            own = [event for event in events if event.type.startswith(f"{name}.")]
            if own and parts.shares:
                shared.difference_update(event.id for event in own)
                shared.update(event.id for event in await parts.shares(caller, own))
        return [event for event in events if event.id in shared]

    @property
    def store(self) -> Database:
        if self.database is None:
            raise KernelError("unavailable", "The kernel is off. Set kernel.enabled to true.")
        return self.database

    def gateway(self, caller: Caller | None = None) -> Gateway:
        """The kernel's own gateway, or for a module's call the one held to its manifest."""
        return Gateway(
            self.store, self.registry.rights[caller.module] if caller and caller.module else None
        )

    async def is_healthy(self) -> bool:
        if self.database:
            await self.database.recheck()
        return not self.problems()

    def problems(self) -> list[str]:
        """What keeps this Space from doing its work now."""
        store = self.database
        fault = self.lead.loss or (store and (store.damage or store.failure))
        found = [fault.message] if fault else []
        checks = [check for parts in self.modules.values() for check in parts.health]
        return [*found, *self.failed.values(), *filter(None, (check() for check in checks))]
