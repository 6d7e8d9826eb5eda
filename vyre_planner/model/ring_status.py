"""How a ring stands now, for one recipient: all that delivery needs to know of the planner."""

import msgspec

from vyre_planner.model.firing import FiringState
from vyre_planner.model.item import State


class RingStatus(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Times are UTC ms."""

    title: str
    body: str | None = None
    item_state: State
    deleted: bool = False
    paused: bool = False

    state: FiringState
    ring: int
    """How many times it has rung."""
    rings_again: bool = False
    gap_ms: int
    """Between one ring and the next."""
    stale_ms: int
    """When it is surely over. It may be missed sooner, and `state` then says so."""

    timezone: str
    """The recipient's."""
    quiet_until: int | None = None
    """The end of the quiet hours that hold the recipient's copy now."""
