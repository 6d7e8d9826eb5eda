"""`planner show`: all that there is to know of one item."""

from collections.abc import Iterator
from typing import Any

import click

from vyre_planner.surfaces.cli import format, ids
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.params import complete_items
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell, json_line
from vyre_planner.surfaces.client.space import Json
from vyre_planner.surfaces.readable import MOMENTS, Local, span_text

_LEFT_OUT = (
    *("kind", "title", "body", "wall", "date", "exceptions", "repeat_text"),
    *("round", "revision", "series"),
)
_LABELS = {"duration_ms": "duration", "remaining_ms": "time left", "next_fire": "next ring"}
_MINUTES = ("escalate_after", "stale_after")
_SUBTASKS, _RINGS, _EXCEPTIONS = 100, 10, 20


@command("show", examples=["planner show k3f9"])
@click.argument("id", shell_complete=complete_items)
def show(session: Session, id: str) -> None:
    """Show all of an item: its rings, and a repeat's record."""
    found = session.call("planner.get", ids.target(session.space, id))
    if session.json:
        session.emit(found)
    else:
        _show_item(session, found["item"])
        _show_history(session, found)


def _show_item(session: Session, item: Json) -> None:
    local = session.local
    session.say(format.kind_cell(item["kind"]), (format.title_of(item), "bold"))
    session.table([(f"  {name}", "dim"), text] for name, text in _fields(item, local))
    if item.get("body"):
        session.say()
        for line in item["body"].expandtabs(4).splitlines():
            session.say(line)
    if exceptions := item.get("exceptions"):
        session.heading("Changed rounds")
        session.table(
            [f"  {format.exception_text(item, one, local)}"] for one in exceptions[-_EXCEPTIONS:]
        )
        if len(exceptions) > _EXCEPTIONS:
            session.say((f"  These are the last {_EXCEPTIONS}. For them all, add --json.", "dim"))
    if subtasks := list(
        ids.items(session.space, {"parent": item["id"], "state": "all"}, _SUBTASKS)
    ):
        session.heading("Subtasks")
        session.table(format.item_rows(subtasks, local))
    if len(subtasks) == _SUBTASKS:
        rest = f"planner list --all --limit 0 --parent {ids.short(item['id'])}"
        session.say((f"These are the first {_SUBTASKS}. For them all: {rest}", "dim"))


def _show_history(session: Session, found: Json) -> None:
    if record := found.get("record"):
        local = session.local
        counts = ", ".join(f"{record[name]:,} {name}" for name in ("done", "skipped", "missed"))
        session.heading("Record")
        session.say(f"  {counts} since {local.day(local.at(record['since']).date())}.")
        session.say(f"  Present streak: {record['streak']:,}.")
    if found["firings"]:
        session.heading("Rings")
        exceptions = found["item"].get("exceptions") or ()
        skipped = {one.get("at", one["round"]) for one in exceptions if one.get("skipped")}
        session.table(
            _firing_cells(firing, firing["due_ms"] in skipped, session.local)
            for firing in found["firings"][:_RINGS]
        )
    if len(found["firings"]) > _RINGS:
        session.say((f"  These are the latest {_RINGS}. For more, add --json.", "dim"))


def _fields(item: Json, local: Local) -> Iterator[tuple[str, str]]:
    for name, value in item.items():
        is_silenced = name == "alerts" and value == [] and item["kind"] == "event"
        is_said_by_at = name == "due" and item["at"] is not None
        if (value or is_silenced) and name not in _LEFT_OUT and not is_said_by_at:
            yield _LABELS.get(name, name.replace("_", " ")), _text(item, name, value, local)


def _text(item: Json, name: str, value: Any, local: Local) -> str:
    if name in ("at", "end") and item.get("all_day"):
        return format.round_text(item, value - (name == "end"), local)
    if name in MOMENTS and isinstance(value, int):
        return local.when(value)
    if name in ("due", "hidden_until"):
        return local.date_text(value)
    if name == "repeat":
        return format.repeat_text(item)
    if name == "alerts":
        return format.alerts_text(item, local)
    if name.endswith("_ms") or name in _MINUTES:
        return span_text(value * 60_000 if name in _MINUTES else value)
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if isinstance(value, dict):
        return json_line(value)
    return "yes" if value is True else str(value)


def _firing_cells(firing: Json, is_skipped: bool, local: Local) -> list[Cell]:
    answer = "skipped" if is_skipped else firing["action"]
    is_answered = firing["state"] == "acked"
    return [
        f"  {local.moment(firing['due'] * 1000)}",
        ("alert" if firing.get("early") else "", "dim"),
        f"{answer} by {firing['by']}" if is_answered else (firing["state"], "red"),
        (local.moment(firing["acked_at"]) if is_answered else "", "dim"),
        (f"{firing['ring']} rings" if (firing.get("ring") or 0) > 1 else "", "dim"),
    ]
