"""`planner spaces` and `planner migrate`: whole Spaces, in a database."""

import sys

import click

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.surfaces.cli import terminal
from vyre_planner.surfaces.cli.command import command, group
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.space import Json, Space


@group("spaces", examples=["planner spaces create smiths", "planner spaces list"])
def spaces(session: Session) -> None:
    """List, make and delete the Spaces of a PostgreSQL database.

    planner serve --all-spaces runs them. To work in one, set PLANNER_SPACE to its name.
    """
    _show(session)


@spaces.command("list", examples=["planner spaces list"])
def list_spaces(session: Session) -> None:
    """List the Spaces, and where each is running."""
    _show(session)


def _show(session: Session) -> None:
    url = _database(session)
    from kernel_stub.store.postgres.spaces import list_all

    found = [space._asdict() for space in list_all(url)]
    session.rows(found, _cells, "There are no Spaces. Make one: planner spaces create NAME")


def _cells(space: Json) -> list[Cell]:
    state = f"moved to {space['moved_to']}" if space["moved_to"] else space["state"]
    if state == "active":
        state = "running" if space["running"] else "not running"
    return [space["name"], state, (space["url"] or "", "dim")]


@spaces.command("create", examples=["planner spaces create smiths"])
@click.argument("name")
def create(session: Session, name: str) -> None:
    """Make a Space, and print its owner's first token."""
    url, name = _database(session), _checked(name)
    from kernel_stub.store.postgres.spaces import create

    create(url, name)
    with Space(session.home, name=name) as space:
        # Not a cli token, which could run commands on this machine, and so reach other Spaces.
        token = space.call("tokens.create", {"caller": "deck", "name": "first token"})["token"]
    path = f"/s/{name}/"
    session.answer({"name": name, "path": path, "token": token}, "Made", name, "at", path)
    session.say("Its owner's token, shown this once:", (token, "bold"))
    session.say((f"For a link to its Deck: PLANNER_SPACE={name} planner token", "dim"))


@spaces.command("delete", examples=["planner spaces delete smiths"])
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def delete(session: Session, name: str, yes: bool) -> None:
    """Delete a Space. A last backup of it is left in the home."""
    url, name = _database(session), _checked(name)
    from kernel_stub.store.postgres.place import InDatabase

    if not yes and terminal.is_terminal(sys.stdin):
        click.confirm(f"Delete the Space {name}, with all that it holds?", abort=True, err=True)
    kept = InDatabase(session.home, url, name).delete()
    session.answer({"deleted": name, "kept": str(kept)}, "Deleted", name)
    session.say(f"Its last backup is {kept}")


def _database(session: Session) -> str:
    from kernel_stub.config import needed_database, read_config

    return needed_database(read_config(session.home, {}))


def _checked(name: str) -> str:
    from kernel_stub.config import space_name

    try:
        return space_name(name)
    except ValueError as error:
        raise bad_input(f"{name[:80]!r} cannot name a Space. {error}.") from None


@command(
    "migrate",
    examples=[
        "planner migrate --to postgresql://planner@db.example.org/planner",
        "planner migrate --to sqlite",
    ],
    # click's own error would repeat a URL that was given without --to, password and all.
    context_settings={"allow_extra_args": True},
)
@click.option("--to", metavar="URL", help="A PostgreSQL URL, or sqlite.")
@click.option("--revive", is_flag=True, help="Let a store that was moved from ring again.")
def migrate(session: Session, to: str | None, revive: bool) -> None:
    """Move the whole Space to PostgreSQL or back, and check it.

    Stop the daemon first. The source keeps its data, but is marked as moved and rings nothing.
    """
    from kernel_stub.store import migration

    if bool(to) == revive or click.get_current_context().args:
        raise PlannerError("bad_input", "Give one of --to URL, --to sqlite and --revive.")
    if to is None or revive:
        return _revived(session, migration.revive(session.home))
    done = migration.migrate(session.home, to)
    counts = f"{done.records:,} records and {done.events:,} events"
    answer = done._asdict() | {"kept": done.kept and str(done.kept)}
    session.answer(answer, "Moved and checked", counts, "to", done.target)
    if done.kept:
        session.note(f"The older copy that was there is kept as {done.kept}")
    value = "that URL" if "://" in to else '"sqlite"'
    return session.note(f"Before you go on, set kernel.database or PLANNER_DATABASE to {value}.")


def _revived(session: Session, moved_to: str | None) -> None:
    words = "It had not moved." if moved_to is None else "Revived."
    session.answer({"revived": moved_to is not None}, words)
    if moved_to:
        session.note(f"The copy in {moved_to} can ring too. Run only one of them.")
