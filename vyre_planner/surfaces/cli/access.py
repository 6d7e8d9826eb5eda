"""Who may come in, and what may go out: tokens, signing in, and the Gate."""

import time

import click

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.cli import terminal
from vyre_planner.surfaces.cli.frame import group
from vyre_planner.surfaces.cli.ids import one_of, short
from vyre_planner.surfaces.cli.run import Run
from vyre_planner.surfaces.reach.daemon import Daemon
from vyre_planner.surfaces.reach.space import Json
from vyre_planner.surfaces.readable import span_text

_LOOPBACK = ("//127.", "//localhost", "//[::1]")


def sign_in(daemon: Daemon) -> Json:
    return dict(daemon.ask("POST", "/deck/sign-in-codes", {}))


def show_sign_in(run: Run, offer: Json) -> None:
    lasts = span_text(round(offer["expires_at"] / 60_000 - time.time() / 60) * 60_000)
    run.qr(offer["url"])
    run.say("Open", (offer["url"], "cyan"))
    run.say("or type the code", (offer["code"], "bold"), (f"(good once, for {lasts})", "dim"))
    if any(address in offer["url"] for address in _LOOPBACK):
        run.say(("Only this machine reaches it. For a phone, serve with --host and --url.", "dim"))


@group(
    "token",
    examples=["planner token", "planner token create mcp:agent:scout", "planner token revoke k3f9"],
)
def token(run: Run) -> None:
    """Sign a browser in, or make and revoke tokens.

    With no command: a fresh one-time link and code for the Deck.
    """
    daemon = run.space.daemon()
    if daemon is None:
        raise PlannerError(
            "unavailable",
            "Signing in needs the daemon: start planner serve. "
            "For a program's token, use planner token create CALLER.",
        )
    offer = sign_in(daemon)
    if run.json:
        run.emit(offer)
    show_sign_in(run, offer)


@token.command("create", examples=["planner token create cli"])
@click.argument("caller")
def create(run: Run, caller: str) -> None:
    """Make a token, shown this once.

    CALLER is whom it calls as: cli or deck (you), mcp (your assistant) or mcp:agent:NAME.
    """
    made = run.call("tokens.create", {"caller": caller})
    run.answer(made, (short(made["id"]), "dim"), (made["token"], "bold"))
    run.say(("Keep it now: it is not shown again.", "dim"))


@token.command("list", examples=["planner token list"])
def list_tokens(run: Run) -> None:
    """List tokens and signed-in browsers."""
    run.rows(
        run.call("tokens.list")["tokens"],
        lambda one: [(short(one["id"]), "dim"), one["caller"], run.local.moment(one["created"])],
        "There are no tokens.",
    )


@token.command("revoke", examples=["planner token revoke k3f9"])
@click.argument("id")
def revoke(run: Run, id: str) -> None:
    """End a token, or sign a browser out."""
    known = [one["id"] for one in run.call("tokens.list")["tokens"]]
    id = one_of(id, known, "token", "planner token list")
    run.answer(run.call("tokens.revoke", {"id": id}), ("Revoked", "bold"), short(id))


def _show_held(run: Run) -> None:
    held = run.call("gate.list")["held"]
    if run.json:
        run.emit(*held)
    elif not held:
        run.say(("The Gate holds nothing.", "dim"))
    if box := run.space.box_url():
        run.note(f"What an agent proposes waits at the box's Gate: {box}")
    for act in held:
        run.say((short(act["id"]), "dim"), (act["tool"], "bold"), "for", act["caller"])
        run.table(
            ["    ", (name, "dim"), value if isinstance(value, str) else terminal.json_line(value)]
            for name, value in (act["input"] | {"why": act["why"]}).items()
            if value is not None
        )


@group("gate", examples=["planner gate", "planner gate approve k3f9"])
def gate(run: Run) -> None:
    """Approve or reject outward acts, such as an agent's invite."""
    _show_held(run)


@gate.command("list", examples=["planner gate list"])
def list_held(run: Run) -> None:
    """Show what the Gate holds."""
    _show_held(run)


def _decide(run: Run, tool: str, id: str) -> None:
    held = [act["id"] for act in run.call("gate.list")["held"]]
    outcome = run.call(tool, {"id": one_of(id, held, "held act", "planner gate")})
    run.space.idle()
    run.answer(outcome, (outcome["state"].capitalize(), "bold"), short(outcome["id"]))


@gate.command("approve", examples=["planner gate approve k3f9"])
@click.argument("id")
def approve(run: Run, id: str) -> None:
    """Carry out a held act, once."""
    _decide(run, "gate.approve", id)


@gate.command("reject", examples=["planner gate reject k3f9"])
@click.argument("id")
def reject(run: Run, id: str) -> None:
    """Drop a held act."""
    _decide(run, "gate.reject", id)
