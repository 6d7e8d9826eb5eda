"""What a channel is given to send, and its two common forms: JSON and plain text."""

from datetime import datetime

import msgspec

from vyre_planner.host import Json
from vyre_planner.notify.text import one_line

LOUD = ("alarm", "timer")
_HEADINGS = {
    "alarm": "Alarm",
    "timer": "Timer finished",
    "todo": "Todo due",
    "event": "Starting soon",
}
_PUBLIC = ("key", "item", "kind", "title", "due", "local_due", "ring", "missed", "link")


class Ring(msgspec.Struct, frozen=True, kw_only=True):
    key: str
    item: str
    firing: str
    kind: str
    title: str
    summary: str
    """The start of the item's body."""
    due: int
    """Epoch seconds."""
    local_due: str
    """ISO 8601, in the channel's zone."""
    ring: int
    missed: bool
    link: str | None
    stale_ms: int

    @property
    def heading(self) -> str:
        """A title with none of the user's words."""
        return _HEADINGS.get(self.kind, "Reminder")

    @property
    def when(self) -> str:
        late, again = ", missed" * self.missed, f", ring {self.ring}" * (self.ring > 1)
        return f"Due {datetime.fromisoformat(self.local_due):%a %d %b %H:%M}{late}{again}"

    def data(self) -> Json:
        public = {name: getattr(self, name) for name in _PUBLIC}
        return public | {"summary": self.summary} if self.summary else public

    def text(self) -> str:
        lines = (f"{self.heading}: {one_line(self.title)}", self.summary, self.when, self.link)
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
    is_summary: bool = False
    """The rings are too many to push one by one."""
    label: bool = False
    """A push may carry the user's words."""
    url: str | None = None
    """The Space's outside address."""

    def data(self) -> Json:
        data = {"id": self.id, "person": self.person, "rings": [r.data() for r in self.rings]}
        return data | {"notice": self.notice} if self.notice else data

    def subject(self) -> str:
        if not self.rings:
            return "Vyre Planner"
        first, more = self.rings[0], len(self.rings) - 1
        return f"{first.heading}: {one_line(first.title)}" + f" (and {more} more)" * bool(more)

    def text(self) -> str:
        return self.notice or "\n\n".join(ring.text() for ring in self.rings)
