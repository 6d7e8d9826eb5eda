"""`planner serve`, and its flags, which `planner service` takes too."""

from typing import Any

import click

from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.params import Body
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.daemon import DEFAULT_PORT


def serve_flags(body: Body) -> Body:
    ports = click.IntRange(0, 65535)
    flags = (
        click.option("--host", help="The address to listen on. Loopback by default."),
        click.option("--port", type=ports, help=f"{DEFAULT_PORT} by default. 0 picks a free one."),
        click.option("--url", help="The outside address, used in every link."),
        click.option(
            "--log-format",
            type=click.Choice(["text", "json"], case_sensitive=False),
            help="With json, standard error has one JSON object a line.",
        ),
        click.option(
            "--all-spaces",
            is_flag=True,
            help="Share all the database's Spaces with the other processes that do.",
        ),
        click.option(
            "--advertise",
            metavar="URL",
            help="Where other planners reach this one. Default: this machine's name.",
        ),
    )
    for flag in reversed(flags):
        body = flag(body)
    return body


@command(
    "serve",
    examples=["planner serve", "planner serve --host 0.0.0.0 --url https://planner.example.org"],
)
@serve_flags
def serve(session: Session, log_format: str | None, all_spaces: bool, **address: Any) -> None:
    """Keep time, print each ring, and serve the page and the API.

    It stops cleanly on Ctrl-C and on SIGTERM. On PostgreSQL, a second one waits as a standby.
    """
    from vyre_planner.surfaces.cli.server import Server
    from vyre_planner.surfaces.cli.supervision import start_log

    with start_log(log_format or "text"):
        Server(session, **address).serve(all_spaces)
