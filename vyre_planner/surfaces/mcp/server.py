"""The MCP server for one caller, on any transport."""

import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server

from kernel_stub import KernelError
from vyre_planner.errors import PlannerError, code_of, quoted
from vyre_planner.host import Caller
from vyre_planner.surfaces.client.space import Json
from vyre_planner.surfaces.mcp.answers import answer_of
from vyre_planner.surfaces.mcp.brief import json_text
from vyre_planner.surfaces.mcp.connection import Connection
from vyre_planner.surfaces.mcp.instructions import instructions_for
from vyre_planner.surfaces.mcp.offers import OFFERS
from vyre_planner.surfaces.mcp.schemas import advertised

Connect = Callable[[], AbstractAsyncContextManager[Connection]]

log = logging.getLogger(__name__)

_VERSION = version("vyre-planner")
_TOOL_OF = {tool.replace(".", "_"): tool for tool in OFFERS}


async def server_for(caller: Caller, connect: Connect, *, brief: bool) -> Server[Any]:
    """Each request connects afresh, so that no Space is held between two calls."""

    async def list_tools(_: Any, __: Any) -> types.ListToolsResult:
        try:
            async with connect() as space:
                tools = await space.tools()
        except PlannerError as error:
            raise MCPError(types.INTERNAL_ERROR, error.message) from None
        return types.ListToolsResult(tools=[_offered(t) for t in tools if t["name"] in OFFERS])

    async def call_tool(_: Any, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tool = _tool_named(asked.name)
            input = _without_fillers(tool, asked.arguments or {})
            async with connect() as space:
                return _result(await answer_of(space, tool, input, brief=brief))
        except Exception as error:
            # The SDK would hide it behind "internal error", from which a model learns nothing.
            if not code_of(error):
                log.exception("%s failed.", asked.name)
            failure = {"code": code_of(error) or "unavailable", "message": str(error)}
            return _result({"error": failure}, is_error=True)

    return Server(
        "vyre-planner",
        version=_VERSION,
        instructions=instructions_for(caller, await _trusted_agents(connect)),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def _trusted_agents(connect: Connect) -> list[str]:
    # A Space that is out of reach now may be back by the first call, so start anyway.
    with suppress(PlannerError, KernelError):
        async with connect() as space:
            return list((await space.call("planner.settings", {})).get("trusted_agents") or ())
    return []


def _tool_named(name: str) -> str:
    if name not in _TOOL_OF:
        raise PlannerError("not_found", f"{quoted(name)} is no tool. Use: {', '.join(_TOOL_OF)}.")
    return _TOOL_OF[name]


def _offered(tool: Json) -> types.Tool:
    offer = OFFERS[tool["name"]]
    only_reads = offer.effect == "reads"
    return types.Tool(
        name=tool["name"].replace(".", "_"),
        title=offer.title,
        description=offer.description,
        input_schema=advertised(tool["input_schema"]),
        # A hint is left out where the protocol's default, or the first hint, says the same.
        annotations=types.ToolAnnotations(
            read_only_hint=True if only_reads else None,
            destructive_hint=None if only_reads else offer.effect == "destroys",
            open_world_hint=offer.reaches_out,
        ),
    )


def _without_fillers(tool: str, input: Json) -> Json:
    """Some clients send a null for each field left out. Only an update gives one a meaning."""
    if tool == "planner.update":
        return input
    return {name: value for name, value in input.items() if value is not None}


def _result(answer: Json, *, is_error: bool = False) -> types.CallToolResult:
    text = types.TextContent(type="text", text=json_text(answer))
    return types.CallToolResult(content=[text], structured_content=answer, is_error=is_error)
