"""A firing: one moment of one item, and what became of it."""

import re

import msgspec

from vyre_planner.errors import PlannerError, quoted

_KEY = re.compile(r"planner-([a-z2-7]{12})-([0-9]{1,12})")


class Firing(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """It starts `ringing`, and ends once, as `acked`, `missed`, `superseded` or `cancelled`."""

    id: str
    item: str
    kind: str
    due: int
    """Epoch seconds. The other times are ms."""
    state: str
    ring: int = 0
    missed: bool = False
    fired_at: int | None = None
    next_ring: int | None = None
    acked_at: int | None = None
    action: str | None = None
    by: str | None = None
    until: int | None = None
    unrung: bool = False

    start: int | None = None
    """The start of the event that it rings for."""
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
