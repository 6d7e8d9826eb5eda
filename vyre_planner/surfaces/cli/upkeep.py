"""Looking after a Space: its health, its settings and its backups."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.surfaces.cli import fields
from vyre_planner.surfaces.cli.frame import verb
from vyre_planner.surfaces.cli.run import Run
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.reach.space import Json

_MINUTES = ("escalate_after", "event_lead", "stale_after")
_UNSET = ("none", "null", "off", "")


@verb("status", examples=["planner status", "planner status --json | jq -e .ok"])
def status(run: Run) -> None:
    """Show what is running, and what could keep a ring from you."""
    found = _status(run)
    if run.json:
        run.emit(found)
    else:
        run.table([(name, "dim"), value] for name, value in _status_rows(run, found))


def _status(run: Run) -> Json:
    daemon, problems = run.space.daemon(), run.space.problems()

    def part(tool: str, pick: Callable[[Any], Any], input: Json | None = None) -> Any:
        try:
            return pick(run.call(tool, input))
        except PlannerError as error:
            if error.code != "not_found" and error.message not in problems:
                problems.append(error.message)
            return None

    found = {
        "home": str(run.home),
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


def _status_rows(run: Run, found: Json) -> Iterator[tuple[str, Cell]]:
    daemon, ahead = found["daemon"], found["next"]
    yield "Home", found["home"]
    if found["box"]:
        yield "Box", found["box"]
    if daemon:
        yield "Daemon", (f"running at {daemon['url']} (pid {daemon['pid']})", "green")
    elif not found["box"]:
        yield "Daemon", ("not running: nothing rings but from cron. Start: planner serve", "yellow")
    if found["timezone"]:
        yield "Time", f"{run.local.clock(run.local.now_ms)} {found['timezone']}"
        yield "Ringing", (str(found["ringing"]), "alert") if found["ringing"] else "nothing"
        yield (
            "Next",
            f"{ahead['title']}, {run.local.when(ahead['at'])}" if ahead else "none in 48 h",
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
    if delivery.get("failed"):
        yield "Problem", (f"{delivery['failed']} failed. See: planner notify deliveries", "red")
    if delivery.get("stalled"):
        yield "Problem", ("Delivery has stalled. Run planner serve or planner deliver.", "red")


@verb(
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
def settings(run: Run, words: tuple[str, ...]) -> None:
    """Show or change the settings.

    They are timezone, quiet, todo_wall, escalate_max and, in minutes, escalate_after, event_lead
    and stale_after.
    """
    parts = [part for word in words for part in word.split("=", 1)]
    if len(parts) % 2:
        raise click.UsageError("Give each setting a value, such as: timezone Europe/Lisbon")
    names = [name.strip(" -").lower().replace("-", "_") for name in parts[::2]]
    changes = {name: _value(name, text) for name, text in zip(names, parts[1::2], strict=True)}
    found = run.call("planner.settings", changes)
    if run.json:
        run.emit(found)
    run.table(
        [(name, "bold" if name in changes else "dim"), _text(name, found[name])] for name in found
    )


def _value(name: str, text: str) -> object:
    if text.strip().lower() in _UNSET:
        return None
    try:
        if name in _MINUTES:
            return fields.minutes(text)
    except ValueError as error:
        raise bad_input(f"{name}: {error}") from None
    return int(text) if name == "escalate_max" and fields.is_number(text) else text


def _text(name: str, value: object) -> str:
    return "none" if value is None else f"{value} min" if name in _MINUTES else str(value)


@verb("backup", examples=["planner backup ~/planner-backup.db"])
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(run: Run, file: Path) -> None:
    """Copy the store to a file, even while the daemon runs.

    To restore it, stop the daemon and put the file in an empty home as space.db.
    """
    import kernel_stub

    file = file.expanduser().absolute()
    kernel_stub.backup(run.home, file)
    run.answer({"file": str(file), "bytes": file.stat().st_size}, "Saved", str(file))
