"""`planner pair`: hand this machine's planner over to a box that is always on."""

import click

from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.session import Session


@command("pair", examples=["planner pair https://box.example.org TOKEN", "planner pair --remove"])
@click.argument("url", required=False)
@click.argument("token", required=False)
@click.option("--force", is_flag=True, help="Pair although it silences items on this machine.")
@click.option("--remove", is_flag=True, help="Make this machine standalone again.")
def pair(session: Session, url: str | None, token: str | None, force: bool, remove: bool) -> None:
    """Pair with a box, which then keeps and rings everything.

    Make TOKEN on the box with planner token create cli. Left out, it is asked for, which keeps
    it out of the shell's history. With no URL, this shows the pairing.
    """
    if remove and url:
        raise click.UsageError("--remove takes no URL.")
    if url:
        token = token or click.prompt("Token", hide_input=True, err=True)
        link = session.call("link.pair", {"url": url, "token": token, "force": force})
    else:
        link = session.call("link.unpair" if remove else "link.status")
    link.pop("instance", None)
    words = f"Paired with {link['url']}." if link["paired"] else "Standalone: not paired."
    session.answer(link, words)
