"""The planner's tools for an agent, over the Model Context Protocol.

`server.py` is the server. `stdio.py` runs it for `planner mcp`, and `http.py` at the daemon's
`/mcp`. The SDK is an extra and takes a second to import, so it is loaded only when it is used.
"""

from importlib.util import find_spec
from pathlib import Path

from vyre_planner.errors import bad_input, missing_extra, quoted


def check_installed() -> None:
    if find_spec("mcp") is None:
        raise missing_extra("mcp", "The MCP server")


def serve(home: Path, agent: str | None, *, brief: bool = False) -> None:
    """Serve until the client closes standard input."""
    from kernel_stub import KernelError
    from kernel_stub.callers import caller_named

    try:
        caller = caller_named("mcp" if agent is None else f"mcp:agent:{agent}")
    except KernelError:
        why = f"{quoted(agent)} is no agent's name. Use up to 64 letters, digits, dots or dashes."
        raise bad_input(why) from None
    check_installed()
    from vyre_planner.surfaces.mcp.stdio import StdioServer

    StdioServer(home, caller, brief=brief).serve()
