"""The commands for cron. With no daemon, each opens the store, lets what fell due ring, and exits.

Only `deliver` sends, so that it alone has to report on what was sent.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import click

from vyre_planner.errors import PlannerError, code_of
from vyre_planner.surfaces.cli import ids
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.home import home_of
from vyre_planner.surfaces.client.space import Json, Space
from vyre_planner.surfaces.readable import Local

Work = Callable[[Space, Json], bool]
"""One home's work. It gets the fields that label its results, and returns whether all went well."""

# Homes are served one at a time. If one takes longer than this, the next starts beside it.
_PATIENCE_S = 2
# Opening a mistyped or unmounted home would make an empty one, in which nothing ever rings.
_NO_FOLDER = "There is no such folder. Check the path."


@contextmanager
def one_pass(home: Path) -> Iterator[Space]:
    with Space(home, active=True) as space:
        try:
            yield space
        finally:
            space.idle()  # Wait for any job that fell due: cut short, it would not run again.


def each_home(session: Session, work: Work) -> None:
    """Exits with 1 unless all went well."""
    if len(session.homes) > 1:
        well = _in_turn(session, work)
    else:
        if session.home != home_of() and not session.home.is_dir():
            raise PlannerError("not_found", f"{session.home}: {_NO_FOLDER}")
        with one_pass(session.home) as space:
            well = work(space, {})
    if not well:
        sys.exit(1)


def _in_turn(session: Session, work: Work) -> bool:
    served: list[Path] = []

    def serve(home: Path) -> None:
        try:
            if _serve(home, work):
                served.append(home)
        except Exception as error:
            session.complain(PlannerError(code_of(error) or "unavailable", f"{home}: {error}"))

    threads = [Thread(target=serve, args=[home], daemon=True) for home in session.homes]
    for thread in threads:
        thread.start()
        thread.join(_PATIENCE_S)
    for thread in threads:
        thread.join()
    return len(served) == len(session.homes)


def _serve(home: Path, work: Work) -> bool:
    if not home.is_dir():
        raise PlannerError("not_found", _NO_FOLDER)
    with one_pass(home) as space:
        return work(space, {"home": str(home)})


_STYLES = {"ok": "green", "delivered": "green", "retry": "yellow", "failed": "red"}
_PAGE = 1000


def styled(word: str) -> Cell:
    return word, _STYLES.get(word, "dim")


@command("due", homes=True, examples=["planner due | jq -r .title"])
def due(session: Session) -> None:
    """Print what is unanswered and not in quiet hours, as JSON lines."""
    import time

    from vyre_planner.model.quiet import held_until

    def work(space: Space, where: Json) -> bool:
        settings = space.call("planner.settings")
        for ring in space.call("planner.ringing"):
            item = space.call("planner.get", {"firing": ring["firing"]})["item"]
            if not held_until(item, settings, time.time_ns() // 1_000_000):
                session.emit(ring | where)
        return True

    each_home(session, work)


@command("escalate", homes=True, examples=["planner escalate"])
def escalate(session: Session) -> None:
    """Print the rings that this pass moved up a level."""

    def work(space: Space, where: Json) -> bool:
        rings = [ring | where for ring in space.own_events("planner.fired") if ring["ring"] > 1]
        session.rows(rings, _escalation, _about(where, "Nothing moved up."))
        return True

    each_home(session, work)


def _escalation(ring: Json) -> Sequence[Cell]:
    level = f"ring {ring['ring']}", "yellow"
    id, role = (ids.short(ring["item"]), "dim"), ring.get("role") or ""
    return [id, level, role, ring["title"], ring.get("home", "")]


def _about(where: Json, words: str) -> str:
    return f"{where['home']}: {words}" if where else words


@command(
    "deliver",
    homes=True,
    examples=[
        "planner deliver --home ~/ward-a --home ~/ward-b",
        "planner deliver --channel exec --exec-cmd 'notify-send -- {message}'",
    ],
)
@click.option(
    "--channel",
    type=click.Choice(["stdout", "log", "exec"], case_sensitive=False),
    help="Also send what is ringing this way, once for each ring, even with delivery off.",
)
@click.option("--exec-cmd", help="The command for exec. {id}, {message} and {due} are filled in.")
@click.option(
    "--log-path", type=click.Path(), help="The file for log. Default: rings.log in the home."
)
@click.option("--max-attempts", type=click.IntRange(1, 1000), help="In place of the setting.")
def deliver(
    session: Session,
    channel: str | None,
    exec_cmd: str | None,
    log_path: str | None,
    max_attempts: int | None,
) -> None:
    """Send what is waiting. Exits with 1 if anything failed."""
    if (channel == "exec") != (exec_cmd is not None):
        raise click.UsageError("--channel exec and --exec-cmd go together.")
    if log_path and channel != "log":
        raise click.UsageError("--log-path needs --channel log.")

    def work(space: Space, where: Json) -> bool:
        through = _through(space, channel, exec_cmd, log_path) if channel else None
        answer = space.call("notify.run", {"through": through, "max_attempts": max_attempts})
        session.emit(*answer.get("messages", ()))
        results = [result | where for result in answer["results"]]
        is_off = not (results or channel or space.call("notify.settings")["enabled"])
        off = "Delivery is off. Run planner notify setup, or give --channel."
        session.rows(results, _result, _about(where, off if is_off else "Nothing is waiting."))
        if problems := space.problems() or ([answer["problem"]] if "problem" in answer else []):
            raise PlannerError("unavailable", " ".join(problems))
        return all(result["verdict"] != "failed" for result in results)

    each_home(session, work)


def _through(space: Space, channel: str, command: str | None, path: str | None) -> Json:
    if channel == "exec":
        return {"type": "exec", "command": command}
    if channel == "log":
        return {"type": "log", "path": full_path(path or str(space.home / "rings.log"))}
    # A daemon would print to its own output, so have it send the messages back to us.
    return {"type": "reply" if space.daemon() else "stdout"}


def full_path(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _result(result: Json) -> Sequence[Cell]:
    id, home = (ids.short(result["delivery"]), "dim"), result.get("home", "")
    return [
        styled(result["verdict"]),
        id,
        result["key"],
        result["channel"] or "",
        result["detail"],
        home,
    ]


@command("redrive", examples=['planner redrive k3f9 --note "the address is mended"'])
@click.argument("id")
@click.option("--note", required=True, help="Why. It goes in the audit.")
def redrive(session: Session, id: str, note: str) -> None:
    """Queue a failed delivery again."""
    with one_pass(session.home) as space:
        delivery = space.call("notify.redrive", {"delivery": failed_id(space, id), "note": note})
        when = "now" if space.daemon() else "at the next planner deliver"
        session.answer(delivery, delivery.get("warning") or f"Queued again. It goes {when}.")


def failed_id(space: Space, given: str) -> str:
    if len(given.strip()) >= 12:
        return given
    failed = space.call("notify.deliveries", {"state": "failed"})["deliveries"]
    see = "planner notify deliveries --state failed"
    return ids.one_of(given, (delivery["id"] for delivery in failed), "failed delivery", see)


@command("audit", examples=["planner audit", "planner audit k3f9"])
@click.argument("id", required=False)
@click.option("--everyone", is_flag=True, help="Also members' own items.")
def audit(session: Session, id: str | None, everyone: bool) -> None:
    """Show what became of every ring, or of one item's. ID may be one of its deliveries."""
    with one_pass(session.home) as space:
        asked: Json = {"limit": _PAGE} | ({"item": _item_id(space, id)} if id else {})
        if everyone:
            asked["everyone"] = True
        rows: list[Json] = []
        while page := space.call("notify.audit", asked)["rows"]:
            rows += page
            asked["after"] = page[-1]["id"]
        local = Local(space.call("planner.settings")["timezone"])
    empty = "Nothing has been delivered or answered" + (" under that id." if id else " yet.")
    session.rows(rows, lambda row: _audit_row(local, row), empty)


def _item_id(space: Space, given: str) -> str:
    # A connected calendar's event has deliveries too, but is in no list of items.
    try:
        items = {one["id"]: one["item"] for one in space.call("notify.deliveries")["deliveries"]}
    except PlannerError as error:
        if error.code != "denied":
            raise
        items = {}  # A member may not list deliveries.
    id = ids.item_id(space, given, {*items, *items.values()})
    return str(items.get(id, id))


def _audit_row(local: Local, row: Json) -> Sequence[Cell]:
    who = "" if row["actor"].startswith("module:") else row["actor"]
    item = ids.short(row["item"]), "dim"
    detail = f"{row['detail']} (by {who})" if who else row["detail"]
    return [local.moment(row["at"]), item, styled(row["event"]), address(row), detail]


def address(row: Json) -> str:
    """A delivery's channel, with its person if that is not the owner."""
    person = None if row.get("person") == "owner" else row.get("person")
    return " to ".join(filter(None, (row["channel"], person)))
