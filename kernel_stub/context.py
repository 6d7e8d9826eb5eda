"""What a module is started with, held to its manifest."""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any

import pluggy

from kernel_stub.callers import Caller
from kernel_stub.config import checked
from kernel_stub.erasing import finish_erasing
from kernel_stub.errors import KernelError
from kernel_stub.inputs import Model
from kernel_stub.manifest import Manifest, ToolSpec
from kernel_stub.registry import Audience, Tool
from kernel_stub.space import Parts, Space
from kernel_stub.store.gateway import Gateway
from kernel_stub.store.rows import Json
from kernel_stub.store.transaction import Transaction
from kernel_stub.tools import gate, jobs


class Context:
    def __init__(self, space: Space, manifest: Manifest, parts: Parts, hooks: pluggy.HookRelay):
        self._space, self._parts, self._name = space, parts, manifest.name
        self._tools = {tool.name: tool for tool in manifest.tools}
        self._rights = space.registry.rights[manifest.name]
        self._own = space.caller(f"module:{manifest.name}")
        self.hooks = hooks
        self.clock = space.clock
        self.passive = space.config.kernel.passive
        self.opened_at_event = space.opened_at_event
        self.people = space.people
        self.gateway = Gateway(space.database, self._rights) if space.database else None

    @property
    def url(self) -> str | None:
        return self._space.url

    def read_config(self, model: type[Model]) -> Model:
        table = (self._space.config.model_extra or {}).get(self._name, {})
        return checked(model, table, f"The config's [{self._name}]")

    def caller(self, name: str) -> Caller:
        return self._space.caller(name)

    def add_tool(
        self, name: str, model: type[Model], run: Callable[[Model, Caller], Awaitable[Any]]
    ) -> None:
        audience: Audience = "anyone" if self._listed(name).agents else "needs"
        self._space.registry.tools[name] = Tool(model, run, audience)

    def open_to_members(self, tools: Sequence[str]) -> None:
        self._space.registry.open_to_members.update(self._listed(name).name for name in tools)

    def _listed(self, tool: str) -> ToolSpec:
        if tool not in self._tools:
            raise KernelError("denied", f"{tool} is not in the tools of {self._name}'s manifest.")
        return self._tools[tool]

    def add_routes(self, routes: Callable[[], Sequence[Any]]) -> None:
        self._parts.routes.append(routes)

    def add_health(self, problem: Callable[[], str | None]) -> None:
        self._parts.health.append(problem)

    def add_metrics(self, read: Callable[[], Sequence[Any]]) -> None:
        self._parts.metrics.append(read)

    def trust_agents(self, is_trusted: Callable[[Caller], bool]) -> None:
        self._parts.trusts = is_trusted

    def share_events(
        self, choose: Callable[[Caller, Sequence[Any]], Awaitable[Sequence[Any]]]
    ) -> None:
        self._parts.shares = choose

    def relay_events(self, source: Callable[[], tuple[str, str] | None]) -> None:
        self._parts.relay = source

    def keep_log_after(self, saved_cursor: Callable[[int], Awaitable[int]]) -> None:
        self._parts.cursors.append(saved_cursor)

    def on_prune(self, prune: Callable[[int], Awaitable[None]]) -> None:
        self._parts.prunes.append(prune)

    async def purge(self, records: Sequence[Any]) -> None:
        await self._space.gateway(self._own).purge(records)

    def mark_erased(self, transaction: Transaction, item: str) -> None:
        transaction.mark_erased(item)

    def on_erase(
        self, erase: Callable[[Sequence[str]], Awaitable[Sequence[str]]], words: Sequence[str] = ()
    ) -> None:
        self._parts.erasers.append(erase)
        self._parts.words += words

    async def finish_erasing(self) -> None:
        await finish_erasing(self._space)

    def on_stop(self, stop: Callable[[], Awaitable[None]]) -> None:
        self._parts.stops.append(stop)

    def spawn(self, work: Coroutine[Any, Any, Any]) -> Awaitable[Any]:
        return self._parts.spawn(work)

    async def confirm_lead(self) -> None:
        await self._space.lead.confirm()

    def tool_names(self) -> list[str]:
        return list(self._space.registry.tools)

    async def call(self, tool: str, input: Json, caller: Caller | None = None) -> Any:
        self._rights.check_call(tool)
        return await self._space.registry.call(tool, input, caller or self._own)

    async def hold(self, tool: str, input: Json, caller: Caller | None, why: str) -> str:
        self._rights.check_call(tool)
        return await gate.hold(self._space, tool, input, caller or self._own, why)

    def runs_jobs(self, caller: str) -> bool:
        return jobs.command_for(self._space, caller) is not None
