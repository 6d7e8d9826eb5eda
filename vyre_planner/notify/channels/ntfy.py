"""`ntfy`: a push for each ring, with Done and Snooze, and the user's words only if asked for."""

import re
from urllib.parse import urlsplit

import msgspec

from vyre_planner.errors import bad_input
from vyre_planner.host import Json
from vyre_planner.notify.channels.address import check_url, without_secrets
from vyre_planner.notify.message import LOUD, Message
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.text import one_line
from vyre_planner.notify.transport import Transport, Wire

_EXAMPLE = "https://ntfy.example.org/my-topic"
_TOPIC = re.compile(r"[-\w]{1,64}", re.ASCII)
_TOP, _HIGH = 5, 4


class Ntfy(Transport, frozen=True):
    type = "ntfy"
    secrets = ("token",)
    group = 1
    paced = True

    url: str
    token: str | None = None

    def check(self) -> None:
        check_url(self.url, _EXAMPLE)
        if not _TOPIC.fullmatch(self._root_and_topic()[1]):
            raise bad_input(
                "The url does not end in a topic of up to 64 letters, digits, - and _. "
                f'Give one like "{_EXAMPLE}".'
            )
        if not re.fullmatch("[!-~]*", self.token or ""):
            raise bad_input("The token has a space or an odd character in it. Copy it again.")

    def shown(self) -> Json:
        return super().shown() | {"url": without_secrets(self.url)}

    async def send(self, message: Message, wire: Wire) -> Outcome:
        # JSON, not headers, so that any title stays text. ntfy takes it only at its root.
        root, topic = self._root_and_topic()
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        body = msgspec.json.encode({"topic": topic, **_content(message)})
        return await wire.post(root, body, headers)

    def _root_and_topic(self) -> tuple[str, str]:
        parts = urlsplit(self.url)
        folder, _, topic = parts.path.rstrip("/").rpartition("/")
        return parts._replace(path=f"{folder}/").geturl(), topic


def _content(message: Message) -> Json:
    priority = _TOP if any(ring.kind in LOUD for ring in message.rings) else _HIGH
    if message.notice:
        return {"title": message.subject(), "message": message.notice, "priority": priority}
    if message.is_summary:
        words = f"{len(message.rings)} more ringing. Open the planner to see them."
        opens = {"click": message.url} if message.url else {}
        return {"title": "More rings", "message": words, "priority": priority, **opens}
    (ring,) = message.rings
    # 500 and 200 characters, at four bytes each, leave room in ntfy's 4,096.
    lines = (one_line(ring.title), ring.summary, ring.when) if message.label else (ring.when,)
    content = {"title": ring.heading, "message": "\n".join(filter(None, lines))}
    return {**content, "priority": priority, **(_buttons(ring.link) if ring.link else {})}


def _buttons(link: str) -> Json:
    button = {"action": "http", "method": "POST", "clear": True}
    urls = {label: f"{link}?action={label.lower()}" for label in ("Done", "Snooze")}
    return {"click": link, "actions": [button | {"label": k, "url": v} for k, v in urls.items()]}
