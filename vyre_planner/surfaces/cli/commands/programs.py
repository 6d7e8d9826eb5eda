"""The commands that serve other programs."""

import json
import sys

import click

from vyre_planner.errors import bad_input
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.session import Session


@command(
    "call",
    examples=[
        """planner call planner.agenda '{"busy": true}'""",
        "planner call records.create - < record.json",
    ],
)
@click.argument("tool")
@click.argument("input", metavar="[JSON]", default="{}")
def call(session: Session, tool: str, input: str) -> None:
    """Call any tool, and print its answer as JSON.

    With - for JSON, it is read from standard input.
    """
    try:
        given = json.loads(sys.stdin.buffer.read() if input == "-" else input)
    except (ValueError, RecursionError) as error:
        raise bad_input(f"The input is not JSON: {error}. Give one object, in quotes.") from None
    answer = session.call(tool, given)
    session.space.close()
    session.emit(*(answer if isinstance(answer, list) else [answer]))


@command("mcp", examples=["planner mcp --brief", "planner mcp --agent scout"])
@click.option("--agent", metavar="NAME", help="Call as this agent, and not as your assistant.")
@click.option("--brief", is_flag=True, help="Leave out nulls and long bodies, and cut long lists.")
def mcp(session: Session, agent: str | None, brief: bool) -> None:
    """Serve the planner to an agent, over standard input and output."""
    from vyre_planner.surfaces.mcp import serve

    serve(session.home, agent, brief=brief)


@command(
    "completion",
    examples=[
        "planner completion bash >> ~/.bashrc",
        "planner completion fish > ~/.config/fish/completions/planner.fish",
    ],
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(session: Session, shell: str) -> None:
    """Print a script that completes commands, flags and ids."""
    from click.shell_completion import shell_complete

    root = click.get_current_context().find_root().command
    shell_complete(root, {}, "planner", "_PLANNER_COMPLETE", f"{shell}_source")
