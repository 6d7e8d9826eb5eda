"""How a ring stands now, for one recipient: all that delivery needs to know of the planner."""

from typing import Any

import msgspec

from vyre_planner.model.firing import Action, FiringState
from vyre_planner.model.item import State


class RingStatus(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Times are UTC ms."""

    title: str
    body: str | None = None
    where: str | None = None
    meta: Any = None
    item_state: State
    deleted: bool = False
    paused: bool = False

    state: FiringState
    action: Action | None = None
    by: str | None = None
    """Who ended it."""
    ring: int
    """How many times it has rung."""
    rings_again: bool = False
    early: bool = False
    start: int | None = None
    """When the thing itself is, for an event's ring and an early one."""
    date: str | None = None
    """The date of a thing that has no time of day, which is the same in every zone."""
    to: tuple[str, ...] = ()
    """The people and roles that its first ring goes to. Empty for the owner."""
    role: str | None = None
    """The person or role that its ladder has reached."""
    gap_ms: int
    """Between one ring and the next."""
    stale_ms: int
    """When it is surely over. It may be missed sooner, and `state` then says so."""

    sees: bool = True
    """Whether the item is the recipient's to see, other than by a role that they hold."""
    clock: int | None = None
    timezone: str
    """The recipient's."""
    quiet_until: int | None = None
    """The end of the quiet hours that hold the recipient's copy now."""
