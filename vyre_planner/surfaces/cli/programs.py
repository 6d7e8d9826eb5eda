"""The verbs that serve other programs."""

import json
import sys

import click

from vyre_planner.model.errors import bad_input
from vyre_planner.surfaces.cli.frame import verb
from vyre_planner.surfaces.cli.run import Run


@verb(
    "call",
    examples=[
        """planner call planner.agenda '{"busy": true}'""",
        "planner call records.create - < record.json",
    ],
)
@click.argument("tool")
@click.argument("input", metavar="[JSON]", default="{}")
def call(run: Run, tool: str, input: str) -> None:
    """Call any tool, and print its answer as JSON.

    With - for JSON, it is read from standard input.
    """
    try:
        given = json.loads(sys.stdin.buffer.read() if input == "-" else input)
    except (ValueError, RecursionError) as error:
        raise bad_input(f"The input is not JSON: {error}. Give one object, in quotes.") from None
    answer = run.call(tool, given)
    run.space.close()
    run.emit(*(answer if isinstance(answer, list) else [answer]))
