"""The planner's tools for an agent, as an MCP server on standard input and output."""

from importlib.util import find_spec
from pathlib import Path

from vyre_planner.errors import bad_input, missing_extra, quoted


def serve(home: Path, agent: str | None) -> None:
    """Serve until the client closes standard input."""
    from kernel_stub import KernelError
    from kernel_stub.callers import caller_named

    try:
        caller = caller_named("mcp" if agent is None else f"mcp:agent:{agent}").name
    except KernelError:
        why = f"{quoted(agent)} is no agent's name. Use up to 64 letters, digits, dots or dashes."
        raise bad_input(why) from None
    if find_spec("mcp") is None:
        raise missing_extra("mcp", "The MCP server")
    from vyre_planner.surfaces.mcp.server import PlannerServer

    PlannerServer(home, caller).serve()
