"""`planner watch`, and the lines that it and `planner serve` print as things ring."""

import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.cli import lines, terminal
from vyre_planner.surfaces.cli.frame import verb
from vyre_planner.surfaces.cli.ids import short
from vyre_planner.surfaces.cli.run import Run
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.reach.daemon import Daemon
from vyre_planner.surfaces.reach.space import Json
from vyre_planner.surfaces.readable import Local

_FIRED, _RESCHEDULED = "planner.fired", "planner.schedule"
TYPES = (
    _FIRED,
    _RESCHEDULED,
    "planner.acked",
    "planner.missed",
    "planner.task-run",
    "notify.failed",
)
_ANSWERS = {"done": "Done", "snooze": "Snoozed", "dismiss": "Dismissed"}
_RETRY_S = 2


class Printer:
    def __init__(self, run: Run, ask_zone: Callable[[], str]) -> None:
        self._run, self._ask_zone = run, ask_zone
        self._zone = "UTC" if run.json else ask_zone()
        self._titles: dict[str, str] = {}
        """Of what is ringing, by key: an answer's event has none."""

    def rings(self, rings: Iterable[Json]) -> None:
        self.events({"type": _FIRED, "payload": ring} for ring in rings)

    def events(self, events: Iterable[Json]) -> None:
        flat = [{"type": event["type"]} | event["payload"] for event in events]
        shown = [event for event in flat if event["type"] != _RESCHEDULED]
        if self._run.json:
            return self._run.emit(*shown)
        if len(shown) < len(flat):
            with suppress(PlannerError):
                self._zone = self._ask_zone()
        local = Local(self._zone)
        now: Cell = (f"{local.at(local.now_ms):%H:%M:%S}", "dim")
        for event in shown:
            self._run.table([[now, *_cells(event, self._title_of(event), local)]])
        if any(event["type"] == _FIRED for event in shown):
            terminal.bell()
        return None

    def _title_of(self, event: Json) -> str:
        if event["type"] == _FIRED:
            self._titles[event["key"]] = event["title"]
        is_over = event["type"] in ("planner.acked", "planner.missed")
        return self._titles.pop(event["key"], "") if is_over else ""


def _cells(event: Json, title: str, local: Local) -> list[Cell]:
    id: Cell = (short(event.get("item") or ""), "dim")
    match event["type"]:
        case "planner.fired":
            return [("Ringing", "alert"), *lines.ring_cells(event, local)]
        case "planner.acked":
            until = f"until {local.when(event['until'])}" if event.get("until") else ""
            answer: Cell = (f"{_ANSWERS[event['action']]:7}", "green")
            return [answer, id, title, until, (f"by {event['by']}", "dim")]
        case "planner.missed":
            return [("Missed ", "red"), id, title, f"due {local.when(event['due'] * 1000)}"]
        case "planner.task-run":
            outcome = ("Job ran", "green") if event["ok"] else ("Job failed", "red")
            return [outcome, id, str(event["result"] or "")[:200]]
    return [("Not delivered", "red"), id, "See: planner status"]


@verb("watch", examples=["planner watch", "planner watch --json | jq -r .title"])
def watch(run: Run) -> None:
    """Print what is ringing, then each ring and answer as it comes.

    It follows the daemon or, on a paired machine, the box. Ctrl-C ends it.
    """
    from vyre_planner.surfaces.cli.stream import Stream

    def ask_zone() -> str:
        with run.space:
            return str(run.call("planner.settings")["timezone"])

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt):
        box = Daemon(**run.call("link.box")) if run.space.box_url() else None
        if not box and not run.space.daemon():
            raise PlannerError("unavailable", "No daemon is running. Start one: planner serve")
        now = _ringing(run)
        printer = Printer(run, ask_zone)
        run.note("Watching for rings. Ctrl-C ends it.")
        printer.rings(now["ringing"])
        stream = Stream(
            lambda: box or Daemon.of_job(run.home) or Daemon.of(run.home),
            run.note,
            is_box=bool(box),
        )
        for events in stream.events(TYPES, now["last_event"]):
            printer.events(events)


def _ringing(run: Run) -> Json:
    """What is ringing and its cursor, as soon as the box can be reached."""
    has_told = False
    while True:
        try:
            with run.space:
                return dict(run.call("planner.ringing", {"cursor": True}))
        except PlannerError as error:
            if error.code != "box_unreachable":
                raise
        if not has_told:
            run.note("The box is out of reach. Waiting for it.")
        has_told = True
        time.sleep(_RETRY_S)
