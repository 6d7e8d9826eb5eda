"""The commands that change an item, delete it or bring it back."""

from typing import Any

import click

from vyre_planner.surfaces.cli import ids, params
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.format import echo_saved
from vyre_planner.surfaces.cli.params import complete_items, completer
from vyre_planner.surfaces.cli.session import Session

_FIELD_OF = {"tag": "tags", "duration": "duration_ms"}


@command(
    "edit",
    examples=[
        'planner edit k3f9 --at "tomorrow 8am" --priority high',
        "planner edit k3f9 --at 9am --once",
        "planner edit k3f9 --clear repeat --clear tags",
        "planner edit k3f9 --pause-until 2027-08-16",
    ],
)
@click.argument("id", shell_complete=complete_items)
@params.item_flags
@click.option("--pause/--resume", "paused", default=None, help="Stop it ringing, or go on.")
@click.option("--pause-until", metavar="DATE", help="Pause, and resume on this date.")
@click.option("--once", is_flag=True, default=None, help="Move only a repeat's next round.")
@click.option("--clear", metavar="FIELD", multiple=True, help="Unset a field.")
def edit(
    session: Session, id: str, pause_until: str | None, clear: tuple[str, ...], **flags: Any
) -> None:
    """Change an item's fields."""
    names = [name.strip().lower().replace("-", "_") for some in clear for name in some.split(",")]
    changes = dict.fromkeys(_FIELD_OF.get(name, name) for name in names)
    changes |= params.given_fields(
        session.space, flags | ({"paused": pause_until} if pause_until else {})
    )
    if not changes:
        raise click.UsageError("Say what to change, such as --title or --at.")
    echo_saved(
        session, session.call("planner.update", changes | {"item": ids.item_id(session.space, id)})
    )


def _each(session: Session, given: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(ids.item_id(session.space, id) for id in given))


@command("delete", examples=["planner delete k3f9"])
@click.argument("given", metavar="ID...", nargs=-1, required=True, shell_complete=complete_items)
def delete(session: Session, given: tuple[str, ...]) -> None:
    """Delete items. They can be restored for 30 days."""
    for id in _each(session, given):
        title = "" if session.json else session.call("planner.get", {"item": id})["item"]["title"]
        undo = f" To undo: planner restore {ids.short(id)}"
        session.answer(
            session.call("planner.delete", {"item": id}), ("Deleted", "bold"), title, (undo, "dim")
        )


@command("restore", examples=["planner list --deleted", "planner restore k3f9"])
@click.argument(
    "given", metavar="ID...", nargs=-1, required=True, shell_complete=completer(ids.DELETED)
)
def restore(session: Session, given: tuple[str, ...]) -> None:
    """Bring deleted items back."""
    for id in _each(session, given):
        echo_saved(
            session, session.call("planner.delete", {"item": id, "restore": True}), "Restored"
        )


@command("reopen", examples=["planner list --state done", "planner reopen k3f9"])
@click.argument(
    "given", metavar="ID...", nargs=-1, required=True, shell_complete=completer({"state": "done"})
)
def reopen(session: Session, given: tuple[str, ...]) -> None:
    """Open finished items again."""
    for id in _each(session, given):
        echo_saved(
            session, session.call("planner.update", {"item": id, "state": "open"}), "Reopened"
        )
