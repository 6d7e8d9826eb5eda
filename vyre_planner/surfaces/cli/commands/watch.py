"""`planner watch`: follow the daemon's events, or the box's."""

import signal
import sys
import time
from contextlib import suppress

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.event_printer import TYPES, Printer
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.daemon import Daemon
from vyre_planner.surfaces.client.space import Json

_RETRY_S = 2


@command("watch", examples=["planner watch", "planner watch --json | jq -r .title"])
def watch(session: Session) -> None:
    """Print what is ringing, then each ring and answer as it comes.

    It follows the daemon or, on a paired machine, the box. Ctrl-C ends it.
    """
    from vyre_planner.surfaces.client.events import EventStream
    from vyre_planner.surfaces.client.store import leader_of

    home = session.home

    def ask_settings() -> Json:
        with session.space:
            return dict(session.call("planner.settings"))

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt):
        box = Daemon(**session.call("link.box")) if session.space.box_url() else None
        if not box and not session.space.daemon():
            raise PlannerError("unavailable", "No daemon is running. Start one: planner serve")
        now = _ringing(session)
        printer = Printer(session, ask_settings)
        session.note("Watching for rings. Ctrl-C ends it.")
        printer.rings(now["ringing"])
        stream = EventStream(
            lambda: box or Daemon.of_job(home) or leader_of(home) or Daemon.of(home),
            session.note,
            is_box=bool(box),
        )

        def read_afresh() -> int:
            now = _ringing(session)
            printer.rings(now["ringing"])
            return int(now["last_event"])

        for events in stream.events(TYPES, now["last_event"], read_afresh):
            printer.events(events)


def _ringing(session: Session) -> Json:
    """What is ringing and its cursor, as soon as the box can be reached."""
    has_told = False
    while True:
        try:
            with session.space:
                return dict(session.call("planner.ringing", {"cursor": True}))
        except PlannerError as error:
            if error.code != "box_unreachable":
                raise
        if not has_told:
            session.note("The box is out of reach. Waiting for it.")
        has_told = True
        time.sleep(_RETRY_S)
