"""The tools of a Space, and who reaches each."""

import inspect
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from kernel_stub.callers import Caller
from kernel_stub.errors import HTTP_STATUS, KernelError, nearest, shown
from kernel_stub.inputs import validated
from kernel_stub.store.rights import Rights
from kernel_stub.store.rows import Json

log = logging.getLogger(__name__)

Audience = Literal["anyone", "records", "needs", "person", "modules"]
"""Beside the person: agents and modules; modules, type by type; modules whose manifest needs the
tool; no one. `modules` is those that need it, and not the person."""


class Tool(NamedTuple):
    model: type[BaseModel]
    run: Callable[[Any, Caller], Awaitable[Any]]
    audience: Audience


class Registry:
    def __init__(self) -> None:
        self.tools: dict[str, Tool] = {}
        self.rights: dict[str, Rights] = {}
        self.open_to_members: set[str] = set()
        """The only tools that a member reaches, whatever their audience."""
        self.down: dict[str, str] = {}
        """Why each tool of a module that failed to start is missing."""

    def check(self, name: str, caller: Caller) -> Tool:
        tool = self.tools.get(name)
        if tool is None:
            if name in self.down:
                raise KernelError("unavailable", self.down[name])
            raise KernelError("not_found", f"{shown(name)} is no tool. {nearest(name, self.tools)}")
        if caller.is_member:
            if name not in self.open_to_members:
                raise KernelError("denied", f"{caller.name} may not call {name}. Ask the owner.")
            return tool
        audience = tool.audience
        if audience == "anyone" or caller.approval or (caller.is_person and audience != "modules"):
            return tool
        rights = self.rights.get(caller.module or "")
        if rights is None or audience == "person":
            whose = "for modules" if audience == "modules" else "the person's"
            raise KernelError("denied", f"{caller.name} may not call {name}. It is {whose}.")
        if audience != "records":
            rights.check_call(name)
        return tool

    async def call(self, name: str, input: Any, caller: Caller) -> Any:
        tool = self.check(name, caller)
        given = validated(tool.model, {} if input is None else input, name)
        try:
            return await tool.run(given, caller)
        except KernelError:
            raise
        except Exception as error:
            code = getattr(error, "code", None)
            if isinstance(code, str) and code in HTTP_STATUS:
                raise KernelError(code, str(error)) from None
            log.exception("%s failed.", name)
            message = f"{name} failed with {type(error).__name__}. The log has the details."
            raise KernelError("unavailable", message) from error

    def described(self, caller: Caller) -> list[Json]:
        return [
            {
                "name": name,
                "description": inspect.cleandoc(tool.model.__doc__ or ""),
                "input_schema": tool.model.model_json_schema(),
            }
            for name, tool in self.tools.items()
            if self._reaches(name, caller)
        ]

    def _reaches(self, name: str, caller: Caller) -> bool:
        try:
            self.check(name, caller)
        except KernelError:
            return False
        return True
