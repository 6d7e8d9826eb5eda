"""`planner people`: the members of a household or a ward."""

from typing import Any

import click

from vyre_planner.surfaces.cli.command import group
from vyre_planner.surfaces.cli.params import Body
from vyre_planner.surfaces.cli.program import typed_as
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.space import Json


def _cells(person: Json) -> list[Cell]:
    quiet = person["quiet"] and f"quiet {person['quiet']}"
    facts = (person["timezone"], quiet, person["email"], person["phone"])
    return [(person["name"], "bold"), (", ".join(filter(None, facts)), "dim")]


def _show(session: Session) -> None:
    members = session.call("people.list")["people"]
    session.rows(members, _cells, "There is only you. Try: planner people add ann")


@group("people", examples=["planner people", "planner people add dad --timezone Asia/Tokyo"])
def people(session: Session) -> None:
    """Show, add and remove the members of your household."""
    _show(session)


@people.command("list", examples=["planner people list"])
def list_people(session: Session) -> None:
    """Show the members."""
    _show(session)


def _name_and_flags(body: Body) -> Body:
    for parameter in (
        click.option("--phone", metavar="NUMBER", help="For a channel that serves many people."),
        click.option("--email", metavar="ADDRESS", help="For a channel that serves many people."),
        click.option("--quiet", metavar="WINDOW", help='Their quiet hours: "22:00-07:00".'),
        click.option("--timezone", "--tz", metavar="ZONE", help="If it is not yours."),
        click.argument("name"),
    ):
        body = parameter(body)
    return body


def _given(flags: Json) -> Json:
    return {name: value for name, value in flags.items() if value is not None}


@people.command("add", examples=["planner people add ann --quiet 22:00-07:00"])
@_name_and_flags
def add(session: Session, **flags: Any) -> None:
    """Add a member, who can then be rung by name and share lists."""
    person = session.call("people.add", _given(flags))
    session.answer(person, ("Added", "bold"), *_cells(person))
    command = f"{typed_as(session.home)} token --person {person['name']}"
    session.say((f"To sign them in: {command}", "dim"))


@people.command("edit", examples=['planner people edit ann --email ann@example.org --quiet ""'])
@_name_and_flags
def edit(session: Session, **flags: Any) -> None:
    """Change a member's zone, quiet hours or addresses. An empty value clears one."""
    person = session.call("people.update", _given(flags))
    session.answer(person, ("Changed", "bold"), *_cells(person))


@people.command("remove", examples=["planner people remove ann"])
@click.argument("name")
def remove(session: Session, name: str) -> None:
    """Remove a member and sign their devices out. Their items pass to you."""
    outcome = session.call("people.remove", {"name": name})
    session.answer(outcome, outcome["message"])
