"""The server. It reaches the Space for one call at a time, and lets go of it in between."""

import asyncio
import json
import logging
import os
import signal
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from vyre_planner.errors import PlannerError, code_of, quoted
from vyre_planner.surfaces.client.daemon import NoAnswer, NotReached
from vyre_planner.surfaces.client.space import Json, Space
from vyre_planner.surfaces.mcp.answers import answer_of
from vyre_planner.surfaces.mcp.offers import INSTRUCTIONS, OFFERS

T = TypeVar("T")

log = logging.getLogger(__name__)

_TOOL_OF = {tool.replace(".", "_"): tool for tool in OFFERS}


class PlannerServer:
    def __init__(self, home: Path, caller: str) -> None:
        self._space = Space(home, caller=caller)
        # One thread: a Space blocks, and runs the store's kernel on an event loop of its own.
        self._worker = ThreadPoolExecutor(1)

    def serve(self) -> None:
        with self._worker:
            try:
                asyncio.run(self._serve())
            finally:
                self._sign_out()

    async def _serve(self) -> None:
        server = Server(
            "vyre-planner",
            version=version("vyre-planner"),
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._stop)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    def _sign_out(self) -> "Future[None]":
        def sign_out() -> None:
            with suppress(PlannerError, NotReached, NoAnswer):
                self._space.sign_out()

        return self._worker.submit(sign_out)

    def _stop(self) -> None:
        # The SDK's read of standard input cannot be cancelled, so there is no gentler way out.
        self._sign_out().add_done_callback(lambda _: os._exit(0))

    async def _reached(self, work: Callable[[Space], T]) -> T:
        def once() -> T:
            with self._space:
                return work(self._space)

        return await asyncio.wrap_future(self._worker.submit(once))

    async def _list_tools(self, _: Any, __: Any) -> types.ListToolsResult:
        try:
            tools = await self._reached(Space.tools)
        except PlannerError as error:
            raise MCPError(types.INTERNAL_ERROR, error.message) from None
        return types.ListToolsResult(tools=[_offered(t) for t in tools if t["name"] in OFFERS])

    async def _call_tool(self, _: Any, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if asked.name not in _TOOL_OF:
                known = ", ".join(_TOOL_OF)
                raise PlannerError("not_found", f"{quoted(asked.name)} is no tool. Use: {known}.")
            tool, input = _TOOL_OF[asked.name], asked.arguments or {}
            return _result(await self._reached(lambda space: answer_of(space, tool, input)))
        except Exception as error:
            # The SDK would hide it behind "internal error", from which a model learns nothing.
            if not code_of(error):
                log.exception("%s failed.", asked.name)
            failure = {"code": code_of(error) or "unavailable", "message": str(error)}
            return _result({"error": failure}, is_error=True)


def _offered(tool: Json) -> types.Tool:
    offer = OFFERS[tool["name"]]
    return types.Tool(
        name=tool["name"].replace(".", "_"),
        title=offer.title,
        description=offer.description,
        input_schema=tool["input_schema"],
        annotations=types.ToolAnnotations(
            read_only_hint=offer.effect == "reads",
            destructive_hint=offer.effect == "destroys",
            open_world_hint=offer.reaches_out,
        ),
    )


def _result(answer: Json, *, is_error: bool = False) -> types.CallToolResult:
    text = types.TextContent(type="text", text=json.dumps(answer, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=answer, is_error=is_error)
