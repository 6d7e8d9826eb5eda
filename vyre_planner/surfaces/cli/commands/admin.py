"""Looking after a Space: its health, its settings and its backups."""

from collections.abc import Callable, Iterator
from typing import Any

import click

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.surfaces.cli import params
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.space import Json

_MINUTES = ("escalate_after", "event_lead", "stale_after")
_UNSET = ("none", "null", "off", "")


@command("status", examples=["planner status", "planner status --json | jq -e .ok"])
def status(session: Session) -> None:
    """Show what is running, and what could keep a ring from you."""
    found = _status(session)
    if session.json:
        session.emit(found)
    else:
        session.table([(name, "dim"), value] for name, value in _status_rows(session, found))


def _status(session: Session) -> Json:
    daemon, problems = session.space.daemon(), session.space.problems()

    def part(tool: str, pick: Callable[[Any], Any], input: Json | None = None) -> Any:
        try:
            return pick(session.call(tool, input))
        except PlannerError as error:
            is_the_owners = error.code == "denied" and not tool.startswith("planner.")
            if error.code != "not_found" and not is_the_owners and error.message not in problems:
                problems.append(error.message)
            return None

    found = {
        "home": str(session.home),
        "database": _database_of(session),
        "daemon": daemon and {"url": daemon.url, "pid": daemon.pid},
        "box": part("link.status", lambda link: link.get("url")),
        "timezone": part("planner.settings", lambda settings: settings["timezone"]),
        "ringing": part("planner.ringing", len),
        "next": part("planner.upcoming", lambda ahead: next(iter(ahead["entries"]), None)),
        "held": part("gate.list", lambda gate: len(gate["held"])),
        "notify": part("notify.status", dict),
    }
    delivery = found["notify"] or {}
    is_delivering = not (delivery.get("stalled") or delivery.get("failed"))
    return {"ok": is_delivering and not problems, "problems": problems} | found


def _database_of(session: Session) -> str | None:
    """Its name, with no password."""
    from kernel_stub.config import read_config
    from kernel_stub.errors import ConfigError
    from kernel_stub.store.places import place_of

    try:
        settings = read_config(session.home, {}).kernel
    except ConfigError:  # It was edited after the daemon read it.
        return None
    return settings.database and place_of(session.home, settings.database, settings.space).name


def _status_rows(session: Session, found: Json) -> Iterator[tuple[str, Cell]]:
    daemon, ahead = found["daemon"], found["next"]
    yield "Home", found["home"]
    if found["database"]:
        yield "Database", found["database"]
    if found["box"]:
        yield "Box", found["box"]
    if daemon:
        process = f" (pid {daemon['pid']})" if daemon["pid"] else ""
        yield "Daemon", (f"running at {daemon['url']}{process}", "green")
    elif not found["box"]:
        yield "Daemon", ("not running: nothing rings but from cron. Start: planner serve", "yellow")
    if found["timezone"]:
        yield "Time", f"{session.local.clock(session.local.now_ms)} {found['timezone']}"
        yield "Ringing", (str(found["ringing"]), "alert") if found["ringing"] else "nothing"
        yield (
            "Next",
            f"{ahead['title']}, {session.local.when(ahead['at'])}" if ahead else "none in 48 h",
        )
    if found["held"]:
        yield "Gate", (f"{found['held']} waiting for you. See: planner gate", "yellow")
    if found["box"]:
        yield "Delivery", ("is the box's, as is the Gate. Run planner status there.", "dim")
    elif found["notify"]:
        yield from _delivery_rows(found["notify"])
    for problem in found["problems"]:
        yield "Problem", (problem, "red")


def _delivery_rows(delivery: Json) -> Iterator[tuple[str, Cell]]:
    states = ("pending", "delivered", "skipped", "expired")
    counts = ", ".join(f"{delivery[state]} {state}" for state in states if delivery.get(state))
    is_off = delivery.get("enabled") is False
    yield "Delivery", "off. To ring a phone: planner notify setup" if is_off else counts or "on"
    if reason := delivery.get("unreachable"):
        yield "Warning", (f"Your rings reach no phone: {reason}. See: planner notify", "yellow")
    if delivery.get("failed"):
        yield "Problem", (f"{delivery['failed']} failed. See: planner notify deliveries", "red")
    if delivery.get("stalled"):
        yield "Problem", ("Delivery has stalled. Run planner serve or planner deliver.", "red")


@command(
    "settings",
    context_settings={"ignore_unknown_options": True},
    examples=[
        "planner settings",
        "planner settings timezone Europe/Lisbon",
        "planner settings quiet=22:00-07:00 escalate_after=10",
        "planner settings quiet none",
    ],
)
@click.argument("words", metavar="[NAME VALUE]...", nargs=-1)
def settings(session: Session, words: tuple[str, ...]) -> None:
    """Show or change the settings.

    They are timezone, quiet, todo_wall, trusted_agents, escalate_max and, in minutes,
    escalate_after, event_lead and stale_after.
    """
    parts = [part for word in words for part in word.split("=", 1)]
    if len(parts) % 2:
        raise click.UsageError("Give each setting a value, such as: timezone Europe/Lisbon")
    names = [name.strip(" -").lower().replace("-", "_") for name in parts[::2]]
    changes = {name: _value(name, text) for name, text in zip(names, parts[1::2], strict=True)}
    found = session.call("planner.settings", changes)
    if session.json:
        session.emit(found)
    session.table(
        [(name, "bold" if name in changes else "dim"), _text(name, found[name])] for name in found
    )


def _value(name: str, text: str) -> object:
    if text.strip().lower() in _UNSET:
        return None
    try:
        if name in _MINUTES:
            return params.minutes(text)
    except ValueError as error:
        raise bad_input(f"{name}: {error}") from None
    return int(text) if name == "escalate_max" and params.is_number(text) else text


def _text(name: str, value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value) or "none"
    return "none" if value is None else f"{value} min" if name in _MINUTES else str(value)
