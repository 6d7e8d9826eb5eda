"""Who may come in, and what may go out: tokens, signing in, and the Gate."""

import click

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.cli import terminal
from vyre_planner.surfaces.cli.command import group
from vyre_planner.surfaces.cli.ids import one_of, short
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.sign_in import show_sign_in, sign_in


@group(
    "token",
    examples=["planner token", "planner token create mcp:agent:scout", "planner token revoke k3f9"],
)
@click.option("--person", metavar="NAME", help="Sign this member in, and not you.")
def token(session: Session, person: str | None) -> None:
    """Sign a browser in, or make and revoke tokens.

    With no command: a fresh one-time link and code for the Deck.
    """
    daemon = session.space.daemon()
    if daemon is None:
        raise PlannerError(
            "unavailable",
            "Signing in needs the daemon: start planner serve. "
            "For a program's token, use planner token create CALLER.",
        )
    offer = sign_in(daemon, person)
    if session.json:
        session.emit(offer)
    show_sign_in(session, offer)


@token.command("create", examples=["planner token create cli"])
@click.argument("caller")
@click.option("--name", metavar="DEVICE", help="What will hold it, for the list.")
def create(session: Session, caller: str, name: str | None) -> None:
    """Make a token, shown this once.

    CALLER is whom it calls as: cli or deck (you), mcp (your assistant), mcp:agent:NAME, or
    person:NAME (a member).
    """
    made = session.call("tokens.create", {"caller": caller} | ({"name": name} if name else {}))
    session.answer(made, (short(made["id"]), "dim"), (made["token"], "bold"))
    session.say(("Keep it now: it is not shown again.", "dim"))


@token.command("list", examples=["planner token list"])
def list_tokens(session: Session) -> None:
    """List tokens and signed-in browsers."""
    session.rows(
        session.call("tokens.list")["tokens"],
        lambda one: [
            (short(one["id"]), "dim"),
            one["caller"],
            one.get("name") or "",
            session.local.moment(one["created"]),
        ],
        "There are no tokens.",
    )


@token.command("revoke", examples=["planner token revoke k3f9"])
@click.argument("id")
def revoke(session: Session, id: str) -> None:
    """End a token, or sign a browser out."""
    known = [one["id"] for one in session.call("tokens.list")["tokens"]]
    id = one_of(id, known, "token", "planner token list")
    session.answer(session.call("tokens.revoke", {"id": id}), ("Revoked", "bold"), short(id))


def _show_held(session: Session) -> None:
    held = session.call("gate.list")["held"]
    if session.json:
        session.emit(*held)
    elif not held:
        session.say(("The Gate holds nothing.", "dim"))
    if box := session.space.box_url():
        session.note(f"What an agent proposes waits at the box's Gate: {box}")
    for act in held:
        session.say((short(act["id"]), "dim"), (act["tool"], "bold"), "for", act["caller"])
        session.table(
            ["    ", (name, "dim"), value if isinstance(value, str) else terminal.json_line(value)]
            for name, value in (act["input"] | {"why": act["why"]}).items()
            if value is not None
        )


@group("gate", examples=["planner gate", "planner gate approve k3f9"])
def gate(session: Session) -> None:
    """Approve or reject outward acts, such as an agent's invite."""
    _show_held(session)


@gate.command("list", examples=["planner gate list"])
def list_held(session: Session) -> None:
    """Show what the Gate holds."""
    _show_held(session)


def _decide(session: Session, tool: str, id: str) -> None:
    held = [act["id"] for act in session.call("gate.list")["held"]]
    outcome = session.call(tool, {"id": one_of(id, held, "held act", "planner gate")})
    session.space.idle()
    session.answer(outcome, (outcome["state"].capitalize(), "bold"), short(outcome["id"]))


@gate.command("approve", examples=["planner gate approve k3f9"])
@click.argument("id")
def approve(session: Session, id: str) -> None:
    """Carry out a held act, once."""
    _decide(session, "gate.approve", id)


@gate.command("reject", examples=["planner gate reject k3f9"])
@click.argument("id")
def reject(session: Session, id: str) -> None:
    """Drop a held act."""
    _decide(session, "gate.reject", id)
