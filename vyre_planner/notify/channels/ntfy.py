"""`ntfy`: a push for each ring, with Done and Snooze, and the user's words only if asked for.

Each ring number has its own sequence id, as Android alerts only once for an id. The one before is
cleared when the ring is answered or rung again. A server counts a clear as a message, so the
day's quota goes first to new rings, then to long nagging, and last to clears.
"""

import asyncio
import re
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec

from vyre_planner.errors import bad_input
from vyre_planner.host import Json
from vyre_planner.notify.channels.address import check_url, without_secrets
from vyre_planner.notify.message import LOUD, Message, Ring
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.text import cut_to_bytes, one_line
from vyre_planner.notify.transport import Transport, Wire

_EXAMPLE = "https://ntfy.example.org/my-topic"
_TOPIC = re.compile(r"[-\w]{1,64}", re.ASCII)
_TOP, _HIGH = 5, 4
# Of ntfy's 4,096, the rest is left for the title and the buttons.
_TEXT_BYTES = 3000

# The share of the day's quota that must be left.
_LEFT_TO_CLEAR, _LEFT_TO_NAG = 0.5, 0.2
_USUAL_RINGS = 4
"""A ring repeated past this many is nagging."""
_SIDE_REQUEST_S = 4
"""For the requests before and after a push, which must not hold it up or change its outcome."""


def new_topic() -> str:
    """Whoever knows a topic can read it, so its name is a secret."""
    return f"planner-{secrets.token_hex(12)}"


class Ntfy(Transport, frozen=True):
    type = "ntfy"
    secrets = ("token",)
    group = 1
    paced = True

    url: str
    token: str | None = None

    def check(self) -> None:
        check_url(self.url, _EXAMPLE)
        if not _TOPIC.fullmatch(self.topic):
            raise bad_input(
                "The url does not end in a topic of up to 64 letters, digits, - and _. "
                f'Give one like "{_EXAMPLE}".'
            )
        if not re.fullmatch("[!-~]*", self.token or ""):
            raise bad_input("The token has a space or an odd character in it. Copy it again.")

    def shown(self) -> Json:
        """`subscribe` is the only form of address that the Android app subscribes from."""
        parts = urlsplit(self.url)
        insecure = "?secure=false" if parts.scheme == "http" else ""
        subscribe = f"ntfy://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}{insecure}"
        return super().shown() | {"url": without_secrets(self.url), "subscribe": subscribe}

    @property
    def topic(self) -> str:
        return urlsplit(self.url).path.rstrip("/").rpartition("/")[2]

    def on_server(self, path: str) -> str:
        """An address beside the topic's, with the same login."""
        parts = urlsplit(self.url)
        folder = parts.path.rstrip("/").rpartition("/")[0]
        return parts._replace(path=f"{folder}/{path}").geturl()

    @property
    def _login(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    async def send(self, message: Message, wire: Wire) -> Outcome:
        left = await self._quota_left(wire) if message.replaces else 1.0
        if message.answered:
            if message.replaces is None:
                return Outcome("withheld", "there is nothing to clear")
            if left < _LEFT_TO_CLEAR:
                return Outcome("withheld", "not cleared, to save the ntfy server's daily quota")
            return await self._clear(message.answered, message.replaces, wire)
        if left < _LEFT_TO_NAG and message.rings[0].ring > _USUAL_RINGS:
            return Outcome("withheld", "the rest of the ntfy server's daily quota is for new rings")
        # JSON, not headers, so that any title stays text. ntfy takes it only at its root.
        body = msgspec.json.encode({"topic": self.topic, **_content(message)})
        headers = {"Content-Type": "application/json", **self._login}
        outcome = await wire.post(self.on_server(""), body, headers)
        if outcome.kind == "ok" and message.replaces and left >= _LEFT_TO_CLEAR:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SIDE_REQUEST_S):
                    await self._clear(message.rings[0].key, message.replaces, wire)
        return outcome

    async def _clear(self, key: str, number: int, wire: Wire) -> Outcome:
        url = self.on_server(f"{self.topic}/{_sequence_id(key, number)}/clear")
        outcome, _ = await wire.request("PUT", url, b"", self._login)
        if outcome.kind == "ok" or outcome.status is None:
            return outcome
        # An older server has no clearing, and a busy one needs its room for rings.
        return Outcome("withheld", f"not cleared: {outcome.detail}")

    async def _quota_left(self, wire: Wire) -> float:
        """As a share of the day's. A server that does not say is taken to have plenty."""
        try:
            async with asyncio.timeout(_SIDE_REQUEST_S):
                _, body = await wire.request("GET", self.on_server("v1/account"), b"", self._login)
            account = msgspec.json.decode(body)
            return float(account["stats"]["messages_remaining"] / account["limits"]["messages"])
        except (TimeoutError, msgspec.DecodeError, LookupError, TypeError, ZeroDivisionError):
            return 1.0


def _sequence_id(key: str, number: int) -> str:
    return f"{key}-{number}"


def _content(message: Message) -> Json:
    is_loud = any(ring.kind in LOUD and not ring.early for ring in message.rings)
    priority = _TOP if is_loud else _HIGH
    if message.notice:
        return {"title": message.subject(), "message": message.notice, "priority": priority}
    if message.is_summary:
        words = f"{len(message.rings)} more ringing. Open the planner to see them."
        opens = {"click": message.url} if message.url else {}
        return {"title": "More rings", "message": words, "priority": priority, **opens}
    (ring,) = message.rings
    lines = (one_line(ring.title), ring.summary, ring.when) if message.label else (ring.when,)
    text = message.text() if message.text_template else "\n".join(filter(None, lines))
    return {
        "sequence_id": _sequence_id(ring.key, ring.ring),
        "title": one_line(message.subject(), 100) if message.subject_template else ring.heading,
        "message": cut_to_bytes(text, _TEXT_BYTES) or ring.when,
        "priority": priority,
        **_buttons(ring),
    }


def _buttons(ring: Ring) -> Json:
    if ring.link is None:
        return {}
    labels = {"done": "Got it" if ring.early else "Done", "snooze": "Snooze"}
    button = {"action": "http", "method": "POST", "clear": True}
    actions = [
        button | {"label": label, "url": f"{ring.link}?action={action}"}
        for action, label in labels.items()
    ]
    return {"click": ring.link, "actions": actions}
