"""The lines that `planner serve` and `planner watch` print as things ring and are answered."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.cli import format, terminal
from vyre_planner.surfaces.cli.ids import short
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.space import Json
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


class Printer:
    def __init__(self, session: Session, ask_settings: Callable[[], Json]) -> None:
        self._session, self._ask_settings = session, ask_settings
        self._settings = {} if session.json else ask_settings()
        self._titles: dict[str, str] = {}
        """Titles by ring key, kept because an answer's event carries no title."""

    def rings(self, rings: Iterable[Json]) -> None:
        self.events({"type": _FIRED, "payload": ring} for ring in rings)

    def events(self, events: Iterable[Json]) -> None:
        flat = [{"type": event["type"]} | event["payload"] for event in events]
        shown = [event for event in flat if event["type"] != _RESCHEDULED]
        if self._session.json:
            return self._session.emit(*shown)
        if len(shown) < len(flat):
            with suppress(PlannerError):
                self._settings = self._ask_settings()
        local = Local(self._settings.get("timezone", "UTC"), clock=self._settings.get("clock"))
        now: Cell = (f"{local.at(local.now_ms):%H:%M:%S}", "dim")
        for event in shown:
            self._session.table([[now, *_cells(event, self._title_of(event), local)]])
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
            return [("Ringing", "alert"), *format.ring_cells(event, local)]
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
