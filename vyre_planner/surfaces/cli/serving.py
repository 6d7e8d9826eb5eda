"""`planner serve`, and the flags that say where it listens."""

from typing import Any

import click

from vyre_planner.surfaces.cli.fields import Body
from vyre_planner.surfaces.cli.frame import verb
from vyre_planner.surfaces.cli.run import Run

PORT = 7707


def address_flags(body: Body) -> Body:
    ports = click.IntRange(0, 65535)
    for flag in (
        click.option("--url", help="The outside address, used in every link."),
        click.option("--port", type=ports, help=f"{PORT} by default. 0 picks a free one."),
        click.option("--host", help="The address to listen on. Loopback by default."),
    ):
        body = flag(body)
    return body


@verb(
    "serve",
    examples=["planner serve", "planner serve --host 0.0.0.0 --url https://planner.example.org"],
)
@address_flags
def serve(run: Run, **address: Any) -> None:
    """Keep time, print each ring, and serve the page and the API.

    It stops cleanly on Ctrl-C and on SIGTERM.
    """
    from vyre_planner.surfaces.cli.server import Server

    Server(run, **address).serve()
