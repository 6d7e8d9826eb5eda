"""A delivery: one ring on its way to one channel. Every move that it can make is in one table."""

import base64
import hashlib
from typing import Literal

import msgspec

from vyre_planner.host import Json, Record

State = Literal["pending", "delivered", "failed", "skipped", "expired"]
Move = Literal[
    "created", "attempt", "deferred", "delivered", "failed", "skipped", "expired", "redriven"
]

DELIVERY = "notify_delivery"
OWNER = "owner"
GUEST = "deliver:"
"""Starts the name of a channel that is given for one pass, and not saved."""
ANSWER = 0
"""The `ring` of a delivery that tells a device of an answer."""

MOVES: dict[tuple[State, Move], State] = {
    ("pending", "created"): "pending",
    ("pending", "attempt"): "pending",
    ("pending", "deferred"): "pending",
    ("pending", "delivered"): "delivered",
    ("pending", "failed"): "failed",
    ("pending", "skipped"): "skipped",
    ("pending", "expired"): "expired",
    ("failed", "redriven"): "pending",
    ("skipped", "created"): "pending",  # The role has come back to this person.
}


class Delivery(msgspec.Struct, kw_only=True, omit_defaults=True, eq=False):
    id: str
    key: str
    item: str
    firing: str
    kind: str
    due: int
    ring: int
    since: int
    """When it began to wait."""
    state: State
    missed: bool = False
    role: str | None = None
    """The role by which the person gets it."""
    role_version: int = 0
    person: str | None = None
    channel: str | None = None
    """None when a role had no one to reach."""
    fallback: bool = False
    attempts: int = 0
    """Since it was made or redriven."""
    sends: int = 0
    """Attempts of its present message, redrives included."""
    next_attempt: int | None = None
    wait: Literal["retry", "quiet", "gate", "answer"] | None = None
    error: str | None = None
    message: str | None = None
    summary: bool = False
    held: str | None = None
    approved: bool = False

    @property
    def is_guest(self) -> bool:
        return (self.channel or "").startswith(GUEST)

    def move(self, move: Move) -> None:
        self.state = MOVES[self.state, move]
        if self.state != "pending":
            self.next_attempt = self.wait = None

    def leave_message(self) -> None:
        """Its message has gone out without it, and a receiver would drop that id as a repeat."""
        self.message, self.sends, self.summary = None, 0, False

    def stored(self) -> Json:
        """Every field, with None for a default, so that it serves to create and to update."""
        data: Json = _UNSET | msgspec.to_builtins(self)
        del data["id"]
        return data

    def event(self, detail: str) -> Json:
        names = ("key", "item", "ring", "channel", "person")
        return {
            "delivery": self.id,
            **{name: getattr(self, name) for name in names},
            "detail": detail,
        }

    def shown(self) -> Json:
        names = (
            "id",
            "key",
            "item",
            "ring",
            "channel",
            "state",
            "attempts",
            "next_attempt",
            "error",
        )
        return {name: getattr(self, name) for name in names}


_UNSET = dict.fromkeys(Delivery.__struct_fields__)


def delivery_of(record: Record) -> Delivery:
    return msgspec.convert({**record.data, "id": record.id}, Delivery)


def id_of(*parts: object) -> str:
    """A record id that is the same each time, so that nothing can be queued twice."""
    digest = hashlib.sha256("\n".join(map(str, parts)).encode()).digest()
    return base64.b32encode(digest[:10])[:12].decode().lower()
