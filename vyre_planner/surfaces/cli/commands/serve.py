"""`planner serve`, and the flags that say where it listens."""

from typing import Any

import click

from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.params import Body
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.daemon import DEFAULT_PORT


def address_flags(body: Body) -> Body:
    ports = click.IntRange(0, 65535)
    for flag in (
        click.option("--url", help="The outside address, used in every link."),
        click.option("--port", type=ports, help=f"{DEFAULT_PORT} by default. 0 picks a free one."),
        click.option("--host", help="The address to listen on. Loopback by default."),
    ):
        body = flag(body)
    return body


@command(
    "serve",
    examples=["planner serve", "planner serve --host 0.0.0.0 --url https://planner.example.org"],
)
@address_flags
@click.option(
    "--log-format",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    help="With json, standard error has one JSON object a line.",
)
def serve(session: Session, log_format: str, **address: Any) -> None:
    """Keep time, print each ring, and serve the page and the API.

    It stops cleanly on Ctrl-C and on SIGTERM.
    """
    from vyre_planner.surfaces.cli.server import Server
    from vyre_planner.surfaces.cli.supervision import start_log

    with start_log(log_format):
        Server(session, **address).serve()
