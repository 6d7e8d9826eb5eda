"""`planner lists`: the lists and tags that items are on."""

import click

from vyre_planner.surfaces.cli.command import group
from vyre_planner.surfaces.cli.format import counted
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.space import Json


def _sharing(row: Json) -> str:
    return f"{row['owner']}'s, with {', '.join(row['people'])}" if row.get("people") else ""


@group("lists", examples=["planner lists", "planner lists rename shopping groceries"])
@click.option("--all", "everything", is_flag=True, help="Count finished items too.")
def lists(session: Session, everything: bool) -> None:
    """Show the lists and tags, with their counts."""
    found = session.call("planner.lists", {"state": "all" if everything else "open"})
    rows = [{"section": section} | row for section in ("lists", "tags") for row in found[section]]
    session.rows(
        rows,
        lambda row: [
            (row["name"], "bold") if row["section"] == "lists" else f"#{row['name']}",
            (f"{row['count']:>4,}", "dim"),
            (_sharing(row), "dim"),
        ],
        "There are no lists or tags. Try: planner todo milk --list shopping",
    )


@lists.command("rename", examples=["planner lists rename shopping groceries"])
@click.argument("old")
@click.argument("new")
def rename(session: Session, old: str, new: str) -> None:
    """Rename a list. If NEW is in use, the two become one."""
    answer = session.call("planner.lists.rename", {"list": old, "to": new})
    moved = counted(answer["moved"], "item")
    session.answer(answer, ("Renamed", "bold"), f"{old} to {answer['list']}:", f"{moved}.")


@lists.command("share", examples=["planner lists share shopping ann dad"])
@click.argument("name")
@click.argument("people", nargs=-1, required=True)
def share(session: Session, name: str, people: tuple[str, ...]) -> None:
    """Share a list with exactly these PEOPLE, or with "everyone"."""
    answer = session.call("planner.lists.share", {"list": name, "people": ",".join(people)})
    whom = ", ".join(answer["people"]) or "no one else"
    session.answer(answer, ("Shared", "bold"), f"{answer['list']} with {whom}.")


@lists.command("unshare", examples=["planner lists unshare shopping"])
@click.argument("name")
def unshare(session: Session, name: str) -> None:
    """Make a list private again. Each person still sees what they added to it."""
    answer = session.call("planner.lists.share", {"list": name, "people": []})
    session.answer(answer, answer["list"], "is private.")
