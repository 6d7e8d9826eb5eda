"""A delivery: one ring on its way to one channel. Every move that it can make is in one table."""

import base64
import hashlib
from enum import StrEnum

import msgspec

from vyre_planner.host import Json, Record

DELIVERY = "notify_delivery"
UNSAVED = "deliver:"
"""Starts the name of a channel that is given for one pass, and not saved."""
ANSWER = 0
"""The `ring` of a delivery that tells a device of an answer."""


class State(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"
    SKIPPED = "skipped"
    EXPIRED = "expired"


class Move(StrEnum):
    """Each is announced as the event `notify.MOVE`, and so is a row of the audit."""

    CREATED = "created"
    ATTEMPT = "attempt"
    DEFERRED = "deferred"
    DELIVERED = "delivered"
    FAILED = "failed"
    SKIPPED = "skipped"
    EXPIRED = "expired"
    REDRIVEN = "redriven"


class Wait(StrEnum):
    """What a pending delivery is waiting for, other than its turn."""

    RETRY = "retry"
    QUIET = "quiet"
    GATE = "gate"
    ANSWER = "answer"
    """The fallback gives the last ring time to be answered."""


TRANSITIONS: dict[tuple[State, Move], State] = {
    (State.PENDING, Move.CREATED): State.PENDING,
    (State.PENDING, Move.ATTEMPT): State.PENDING,
    (State.PENDING, Move.DEFERRED): State.PENDING,
    (State.PENDING, Move.DELIVERED): State.DELIVERED,
    (State.PENDING, Move.FAILED): State.FAILED,
    (State.PENDING, Move.SKIPPED): State.SKIPPED,
    (State.PENDING, Move.EXPIRED): State.EXPIRED,
    (State.FAILED, Move.REDRIVEN): State.PENDING,
    (State.FAILED, Move.SKIPPED): State.SKIPPED,  # A person has dismissed the failure.
    (State.SKIPPED, Move.CREATED): State.PENDING,  # The role has come back to this person.
}

_ANNOUNCED = ("key", "item", "ring", "channel", "person")
_SHOWN = ("id", "key", "item", "ring", "channel", "state", "attempts", "next_attempt", "error")


class Delivery(msgspec.Struct, kw_only=True, omit_defaults=True, eq=False):
    """Only a pending delivery has a `next_attempt` or a `wait`."""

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
    """The role or name by which the person gets it. None for the owner's own rings."""
    role_version: int = 0
    person: str | None = None
    channel: str | None = None
    """None when there was no one to reach."""
    member: str | None = None
    """Its person's folded name, if they are a member."""
    fallback: bool = False
    attempts: int = 0
    """Since it was made or redriven."""
    sends: int = 0
    """Attempts of its present message, redrives included."""
    next_attempt: int | None = None
    wait: Wait | None = None
    error: str | None = None
    message: str | None = None
    """The id of the message that it was first sent in, which every resend keeps."""
    summary: bool = False
    """That message only counts its rings."""
    held: str | None = None
    """The id of the act that waits for approval at the Gate."""
    approved: bool = False
    answer: str | None = None
    """What a device is told of how the ring ended, unless its own person marked it done."""

    @property
    def is_pending(self) -> bool:
        return self.state is State.PENDING

    @property
    def has_unsaved_channel(self) -> bool:
        return (self.channel or "").startswith(UNSAVED)

    def move(self, move: Move) -> None:
        self.state = TRANSITIONS[self.state, move]
        if not self.is_pending:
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
        return {"delivery": self.id, **self._fields(_ANNOUNCED), "detail": detail}

    def shown(self) -> Json:
        shown = self._fields(_SHOWN) | {"state": str(self.state)}
        # A shared channel's name does not say whom it failed to reach.
        return shown | {"person": self.person} if self.member else shown

    def _fields(self, names: tuple[str, ...]) -> Json:
        return {name: getattr(self, name) for name in names}


_UNSET = dict.fromkeys(Delivery.__struct_fields__)


def delivery_of(record: Record) -> Delivery:
    return msgspec.convert({**record.data, "id": record.id}, Delivery)


def id_of(*parts: object) -> str:
    """A record id that is the same each time, so that nothing can be queued twice."""
    digest = hashlib.sha256("\n".join(map(str, parts)).encode()).digest()
    return base64.b32encode(digest[:10])[:12].decode().lower()
