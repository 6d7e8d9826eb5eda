"""The commands that change an item, delete it or bring it back."""

from collections.abc import Iterator
from typing import Any

import click

from vyre_planner.errors import quoted
from vyre_planner.surfaces.cli import ids, params
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.format import echo_all_saved, echo_saved
from vyre_planner.surfaces.cli.params import complete_items, completer
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.space import Json

_FIELD_OF = {"tag": "tags", "duration": "duration_ms", "alert": "alerts"}
_MOST_AT_ONCE = 500


@command(
    "edit",
    examples=[
        'planner edit k3f9 --at "tomorrow 8am" --priority high',
        "planner edit k3f9 x7q2 --list home",
        "planner edit k3f9 --round thursday --at 9am",
        "planner edit k3f9 --round thursday --following --at 9am",
        "planner edit k3f9 --round thursday --reset",
        "planner edit k3f9 --duration +5m",
        "planner edit k3f9 --clear repeat --clear tags",
        "planner edit k3f9 --pause-until 2027-08-16",
    ],
)
@click.argument("given", metavar="ID...", nargs=-1, required=True, shell_complete=complete_items)
@params.item_flags
@click.option(
    "--pause/--resume", "paused", default=None, help="Stop a timer or a repeat, or go on."
)
@click.option("--pause-until", metavar="DATE", help="Pause, and resume on this date.")
@click.option("--once", is_flag=True, default=None, help="Move only a repeat's next round.")
@params.round_flag
@click.option("--following", is_flag=True, default=None, help="With --round: later rounds too.")
@click.option("--reset", is_flag=True, default=None, help="With --round: undo its move or skip.")
@click.option("--clear", metavar="FIELD", multiple=True, help="Unset a field.")
def edit(
    session: Session,
    given: tuple[str, ...],
    pause_until: str | None,
    clear: tuple[str, ...],
    **flags: Any,
) -> None:
    """Change the fields of one item, or of several at once."""
    names = [name.strip().lower().replace("-", "_") for some in clear for name in some.split(",")]
    changes = dict.fromkeys(_FIELD_OF.get(name, name) for name in names)
    changes |= params.given_fields(
        session.space, flags | ({"paused": pause_until} if pause_until else {})
    )
    if not changes.keys() - {"round", "following", "once"}:
        raise click.UsageError("Say what to change, such as --title or --at.")
    items = _each(session, given)
    if isinstance(length := changes.get("duration_ms"), params.Extension):
        del changes["duration_ms"]
        changes |= _longer(session, items, int(length), changes)
    if len(items) == 1:
        echo_saved(session, session.call("planner.update", changes | {"item": items[0]}))
    else:
        echo_all_saved(session, _bulk(session, items, "update", changes), "")


def _longer(session: Session, items: list[str], by_ms: int, changes: Json) -> Json:
    """The tools extend only timers, so an event's new length is worked out here."""
    item = session.call("planner.get", {"item": items[0]})["item"]
    if item["kind"] == "event" and len(items) == 1 and "round" not in changes:
        return {"duration_ms": (item["duration_ms"] or 0) + by_ms, "revision": item["revision"]}
    return {"extend_ms": by_ms}


def _each(session: Session, given: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(ids.item_ids(session.space, given)))


def _bulk(session: Session, items: list[str], action: str, fields: Json) -> list[Json]:
    answer = session.call("planner.bulk", {"items": items, "action": action, "fields": fields})
    return list(answer["items"])


@command(
    "postpone",
    examples=[
        "planner postpone --overdue --to tomorrow",
        "planner postpone --overdue --list work --to monday",
        'planner postpone k3f9 x7q2 --to "friday 9am"',
    ],
)
@click.argument("given", metavar="[ID]...", nargs=-1, shell_complete=complete_items)
@click.option("--overdue", is_flag=True, help="Every late todo and unanswered reminder.")
@click.option("--list", metavar="NAME", help="With --overdue: only on this list.")
@click.option("--tag", metavar="NAME", help="With --overdue: only with this tag.")
@click.option("--to", type=params.moment, metavar="TIME", default="tomorrow", show_default=True)
def postpone(
    session: Session, given: tuple[str, ...], overdue: bool, to: int | str, **filters: Any
) -> None:
    """Move items to another day.

    Each keeps its time of day, unless you give one. A repeat's later rounds stay where they are.
    """
    if not (given or overdue) or (any(filters.values()) and not overdue):
        raise click.UsageError("Say which: give ids, or --overdue.")
    items = _each(session, given)
    if overdue:
        items += [id for id in _overdue(session, filters, to) if id not in items]
    if not items:
        session.say(("There is nothing to postpone.", "dim"))
    for start in range(0, len(items), _MOST_AT_ONCE):
        moved = _bulk(session, items[start : start + _MOST_AT_ONCE], "postpone", {"to": to})
        echo_all_saved(session, moved, "Moved")


def _overdue(session: Session, filters: Json, to: int | str) -> Iterator[str]:
    """Not a timer, and not a repeat that would lose a ring by being put off."""
    for item in ids.items(session.space, filters | {"overdue": True}):
        coming = item["repeat"] and item["next_fire"]
        if coming and coming < _start_of(session, to):
            again = session.local.moment(coming)
            session.note(f"Left {quoted(item['title'])}, which rings again {again}.")
        elif item["kind"] != "timer":
            yield item["id"]


def _start_of(session: Session, time: int | str) -> int:
    return int(session.call("planner.agenda", {"from": time, "next": 1})["from"])


@command("delete", examples=["planner delete k3f9 x7q2", "planner delete --erase k3f9"])
@click.argument("given", metavar="ID...", nargs=-1, required=True, shell_complete=complete_items)
@click.option("--erase", is_flag=True, help="Remove their words for good, from the log too.")
def delete(session: Session, given: tuple[str, ...], erase: bool) -> None:
    """Delete items. Unless they are erased, they can be restored for 30 days."""
    if erase:
        _erase(session, list(_each(session, given)))
        return
    # All are read first, so that one mistyped id changes nothing.
    items = [session.call("planner.get", {"item": id})["item"] for id in _each(session, given)]
    for item in items:
        undo = f" To undo: planner restore {ids.short(item['id'])}"
        answer = session.call("planner.delete", {"item": item["id"]})
        session.answer(answer, ("Deleted", "bold"), item["title"], (undo, "dim"))


def _erase(session: Session, whole_ids: list[str]) -> None:
    """No title is printed. One id alone may be of an item that is left only in the log."""
    for id in whole_ids if len(whole_ids) > 1 else ():
        session.call("planner.get", {"item": id})
    for id in whole_ids:
        answer = session.call("planner.delete", {"item": id, "erase": True})
        session.answer(answer, ("Erased", "bold"), ids.short(id))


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
