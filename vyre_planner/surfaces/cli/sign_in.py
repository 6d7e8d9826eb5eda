"""A one-time link and code with which a browser signs in to the Deck."""

import time

from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.daemon import Daemon
from vyre_planner.surfaces.client.space import Json
from vyre_planner.surfaces.readable import span_text

_LOOPBACK = ("//127.", "//localhost", "//[::1]")


def sign_in(daemon: Daemon, person: str | None = None) -> Json:
    return dict(daemon.ask("POST", "/deck/sign-in-codes", {"person": person} if person else {}))


def show_sign_in(session: Session, offer: Json) -> None:
    lasts = span_text(round(offer["expires_at"] / 60_000 - time.time() / 60) * 60_000)
    session.qr(offer["url"])
    session.say("Open", (offer["url"], "cyan"))
    session.say("or type the code", (offer["code"], "bold"), (f"(good once, for {lasts})", "dim"))
    if any(address in offer["url"] for address in _LOOPBACK):
        session.say(
            ("Only this machine reaches it. For a phone, serve with --host and --url.", "dim")
        )
