"""The commands that look at items and at words, and change nothing."""

from contextlib import suppress
from typing import Any

import click

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.surfaces.cli import format, ids, params
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.format import echo
from vyre_planner.surfaces.cli.params import complete_items
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.space import Json
from vyre_planner.surfaces.readable import Local

LIMIT = 100


def show_list(session: Session, wanted: Json, limit: int = LIMIT) -> None:
    found = list(ids.items(session.space, wanted, limit + 1 if limit else None))
    shown = found[: limit or None]
    if session.json:
        session.space.close()
        session.emit(*shown)
    elif shown:
        rows = format.item_rows(shown, session.local)
        session.space.close()
        session.table(rows)
    else:
        hint = "Nothing matches." if wanted else 'Nothing is open. Try: planner add "timer 5 min"'
        session.say((hint, "dim"))
    if len(found) > len(shown):
        session.note(f"These are the first {limit}. For them all, add --limit 0.")


def _kind_or_hint(text: str) -> str:
    try:
        return params.kind(text)
    except ValueError as error:
        raise ValueError(f"{error} To find words, use --search. For one list, --list.") from None


@command(
    "list",
    examples=[
        "planner list",
        "planner list todos --list shopping",
        "planner list --overdue",
        "planner list --due-before monday --priority high",
        "planner list --done-since yesterday",
        'planner list --all --search "passport tickets"',
    ],
)
@click.argument("only", metavar="[KIND]", type=_kind_or_hint, required=False)
@click.option("--kind", type=params.kind, metavar="KIND", help="The same as KIND.")
@click.option("--state", help="open (the default), done, cancelled or all.", type=str.lower)
@click.option("--all", "everything", is_flag=True, help="Finished items too.")
@click.option("--hidden", is_flag=True, default=None, help="Todos that are hidden for now.")
@click.option("--deleted", is_flag=True, default=None, help="What can be restored.")
@click.option("--search", metavar="WORDS", help="All of them, in any order.")
@click.option("--overdue", is_flag=True, default=None, help="Late todos and unanswered rings.")
@click.option("--due-before", type=params.moment, metavar="TIME", help="Earlier than this.")
@click.option("--due-after", type=params.moment, metavar="TIME", help="Later than this.")
@click.option("--priority", type=params.priority, metavar="LEVEL", help="At least this.")
@click.option("--done-since", type=params.moment, metavar="TIME", help="Finished since then.")
@click.option("--series", metavar="ID", shell_complete=complete_items, help="A todo's rounds.")
@click.option("--list", metavar="NAME", help="On this list.")
@click.option("--tag", metavar="NAME", help="With this tag.")
@click.option("--pinned", is_flag=True, default=None, help="Only what is pinned.")
@click.option("--parent", metavar="ID", shell_complete=complete_items, help="Its subtasks.")
@click.option("--project", metavar="NAME", help="Of this project.")
@click.option("--thread", metavar="NAME", help="Of this conversation.")
@click.option("--source", metavar="SOURCE", help="Added by cli, deck, agent:NAME and so on.")
@click.option("--assignee", metavar="WHO", help="For this agent, or person:NAME, to do.")
@click.option("--everyone", is_flag=True, default=None, help="The members' own items too.")
@click.option(
    "--limit", type=click.IntRange(0), default=LIMIT, show_default=True, help="0 for all."
)
def list_(session: Session, only: str | None, everything: bool, limit: int, **flags: Any) -> None:
    """List open items, soonest first."""
    implied = {"kind": only, "state": "all" if everything or flags["deleted"] else None}
    flags |= {name: flags[name] or value for name, value in implied.items()}
    show_list(session, params.given_fields(session.space, flags), limit)


@command(
    "parse",
    examples=["planner parse alarm 6:30 on weekdays", "planner parse --kind reminder next friday"],
)
@click.argument("words", nargs=-1, required=True)
@click.option("--kind", type=params.kind, metavar="KIND", help="If the words do not say.")
@click.option("--tz", metavar="ZONE", help="Instead of the timezone setting.")
@click.option("--now", type=params.moment, metavar="MS", help="Instead of the present.")
def parse(session: Session, words: tuple[str, ...], **flags: Any) -> None:
    """Show how words would be read, and add nothing."""
    text = " ".join(words)
    given = params.given_fields(session.space, flags) | {"text": text}
    # Words are read on this machine, whose own zone need not be its box's, and with no store too.
    clock = None
    with suppress(PlannerError):
        given.setdefault("tz", session.local.zone_name)
        clock = session.local.hours
    meaning = session.call("planner.parse", given)
    if session.json:
        session.emit(meaning)
    elif meaning is None:
        raise bad_input(f'{quoted(text)} is no planner phrase. Start with "remind me" or "todo".')
    elif meaning.get("ambiguous"):
        raise PlannerError("ambiguous", meaning["reason"])
    else:
        session.local = Local(meaning.get("tz") or given.get("tz") or "UTC", clock=clock)
        echo(session, meaning)
