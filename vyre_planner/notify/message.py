"""What a channel is given to send, and its two common forms: JSON and plain text."""

from datetime import datetime
from typing import Any

import msgspec

from vyre_planner.host import Json
from vyre_planner.notify import template
from vyre_planner.notify.text import one_line
from vyre_planner.when.locale import clock_text
from vyre_planner.when.wall import HOUR

LOUD = ("alarm", "timer")
_HEADINGS = {
    "alarm": "Alarm",
    "timer": "Timer finished",
    "todo": "Todo due",
    "event": "Starting soon",
}
_ALWAYS_SENT = ("key", "item", "kind", "title", "due", "local_due", "ring", "missed", "link")
_SENT_IF_SET = ("summary", "start", "local_start", "early", "where", "meta")


class Ring(msgspec.Struct, frozen=True, kw_only=True):
    key: str
    item: str
    firing: str
    kind: str
    title: str
    summary: str
    """The start of the item's body."""
    due: int
    """When it rings, in epoch seconds."""
    local_due: str
    """ISO 8601, in the reader's zone."""
    ring: int
    missed: bool
    link: str | None
    stale_ms: int
    body: str = ""
    where: str | None = None
    meta: Any = None
    early: bool = False
    """An alert ahead of the item's own ring. Answering it leaves that ring to come."""
    start: int | None = None
    """Of an event or an early ring: when the thing itself is, in UTC ms."""
    local_start: str | None = None
    """The same in the reader's zone, or only a date for a thing that has no time of day."""
    clock: int | None = None
    """The reader's setting, 12 or 24."""

    @property
    def heading(self) -> str:
        """A title with none of the user's words."""
        is_far = self.start is not None and self.start - self.due * 1000 >= 2 * HOUR
        return "Coming up" if self.early or is_far else _HEADINGS.get(self.kind, "Reminder")

    @property
    def time(self) -> str:
        """When the thing itself is, as its reader would say it."""
        iso = self.local_start or self.local_due
        year = "" if iso[:4] == self.local_due[:4] else " %Y"
        moment = datetime.fromisoformat(iso)
        day, wall = moment.strftime(f"%a %d %b{year}"), moment.time().replace(second=0)
        return f"{day} {clock_text(wall, self.clock)}" if "T" in iso else day

    @property
    def when(self) -> str:
        parts = [f"Starts {self.time}" if self.kind == "event" else f"Due {self.time}"]
        if self.missed and self.start is None:  # A late warning misses nothing that is ahead.
            parts.append("missed")
        if self.ring > 1:
            parts.append(f"ring {self.ring}")
        return ", ".join(parts)

    def data(self) -> Json:
        data = {name: getattr(self, name) for name in _ALWAYS_SENT}
        for name in _SENT_IF_SET:
            if (value := getattr(self, name)) not in (None, "") and value is not False:
                data[name] = value
        return data

    def text(self) -> str:
        heading = f"{self.heading}: {one_line(self.title)}"
        lines = (heading, self.summary, self.when, one_line(self.where or ""), self.link)
        return "\n".join(filter(None, lines))


class Message(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    """The same on every resend."""
    person: str
    at_ms: int
    rings: tuple[Ring, ...] = ()
    notice: str | None = None
    """In place of rings: a test, or the warning that the store is failing."""
    answered: str | None = None
    """In place of rings: the key of one that a device should stop showing."""
    answer: str | None = None
    """How that ring ended, such as "Snoozed by dad". None if the reader marked it done."""
    replaces: int | None = None
    """The number under which an ntfy topic last got that ring, or this message's one ring."""
    is_summary: bool = False
    """The rings are too many to push one by one."""
    label: bool = False
    """A push may carry the user's words."""
    url: str | None = None
    """The Space's outside address."""
    subject_template: str | None = None
    text_template: str | None = None
    contact: dict[str, str] = {}
    """On a shared channel: the person's `email` and `phone`, if they have them."""

    def data(self) -> Json:
        rings = [ring.data() for ring in self.rings]
        data: Json = {"id": self.id, "person": self.person, **self.contact, "rings": rings}
        if self.notice:
            data["notice"] = self.notice
        elif self.subject_template or self.text_template:
            data |= {"subject": self.subject(), "text": self.text()}
        return data

    def subject(self) -> str:
        if not self.rings:
            return "Vyre Planner"
        first, more = self.rings[0], len(self.rings) - 1
        if self.subject_template:
            subject = one_line(self._filled(self.subject_template, first))
        else:
            subject = f"{first.heading}: {one_line(first.title)}"
        return f"{subject} (and {more} more)" if more else subject

    def text(self) -> str:
        own = self.text_template
        texts = (self._filled(own, ring) if own else ring.text() for ring in self.rings)
        return self.notice or "\n\n".join(texts)

    def _filled(self, wording: str, ring: Ring) -> str:
        values = {
            "title": ring.title, "body": ring.body, "time": ring.time, "name": self.person,
            "link": ring.link or "", "where": ring.where or "",
        }  # fmt: skip
        return template.filled(wording, values)
