"""A firing: one moment of one item, and what became of it. `engine.firings` moves it on."""

import re
from enum import StrEnum

import msgspec

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.model.item import Kind

_KEY = re.compile(r"planner-([a-z2-7]{12})-(-?[0-9]{1,12})")


class FiringState(StrEnum):
    DUE = "due"
    """Just made. It is in another state before it is saved."""
    RINGING = "ringing"
    ACKED = "acked"
    MISSED = "missed"
    SUPERSEDED = "superseded"
    CANCELLED = "cancelled"


class Action(StrEnum):
    """The ways to answer a ring."""

    DONE = "done"
    SNOOZE = "snooze"
    DISMISS = "dismiss"


class Firing(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    id: str
    item: str
    kind: Kind
    due: int
    """Epoch seconds. The other times are ms."""
    state: FiringState = FiringState.DUE
    ring: int = 0
    """How many times it has rung."""
    missed: bool = False
    fired_at: int | None = None
    next_ring: int | None = None
    acked_at: int | None = None
    action: Action | None = None
    by: str | None = None
    until: int | None = None
    unrung: bool = False
    """Answered before the planner had rung it."""

    round: int | None = None
    """The original time of the round that it rings for."""
    start: int | None = None
    """When the thing itself is, for an event's ring and for an alert."""
    early: bool = False
    """A warning: answering it leaves the item's own ring to come."""
    all_day: bool = False
    ends: int | None = None
    """When an alert is of no more use. Only alerts have it."""
    snooze: bool = False
    tz: str | None = None
    """The zone that a floating item was in."""
    late_from: int | None = None
    """Where lateness counts from, if not from `due`."""
    rung_at: int | None = None
    """The last ring, if it was not the first."""
    step: int = 0
    """How far up the ladder it is."""

    version: int = 0
    created: int = 0

    @property
    def key(self) -> str:
        return key_of(self.item, self.due)

    @property
    def is_ringing(self) -> bool:
        return self.state is FiringState.RINGING

    @property
    def is_answered(self) -> bool:
        """For good: a snooze only puts it off."""
        return self.state is FiringState.ACKED and self.action is not Action.SNOOZE

    @property
    def rings_until(self) -> int | None:
        """It does not ring again from this time on."""
        return self.start if self.ends is None else self.ends

    @property
    def last_ring(self) -> int:
        return (self.fired_at or 0) if self.rung_at is None else self.rung_at


def key_of(item: str, due_s: int) -> str:
    return f"planner-{item}-{due_s}"


def read_key(key: str) -> tuple[str, int]:
    """The item and the due second."""
    match = _KEY.fullmatch(key.strip().lower())
    if match is None:
        raise no_such_key(key)
    return match[1], int(match[2])


def no_such_key(key: str) -> PlannerError:
    return PlannerError(
        "not_found",
        f"{quoted(key)} is no moment of any item. "
        "A key is planner-ITEM-DUE; take it from planner.ringing or planner.upcoming.",
    )
