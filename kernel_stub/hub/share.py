"""Which Spaces a hub takes and lets go of. Each hub decides alone, from the same table."""

import math
import random
from collections.abc import Collection, Sequence
from typing import NamedTuple

_UNCLAIMED_S = 5
"""A Space that no one has taken for this long is taken by any hub, whatever its share."""
_RETRY_S = 30
_SHED_AT_ONCE = 25
_NO_SHEDDING_S = 600


class Seen(NamedTuple):
    """The active Spaces that are free or a hub's, and the number of hubs."""

    free: Sequence[str]
    held: int
    hubs: int


class Share:
    def __init__(self) -> None:
        self._free_since: dict[str, float] = {}
        self._failed_at: dict[str, float] = {}
        self._shed: set[str] = set()
        self._may_shed_at = 0.0

    def failed(self, name: str, now: float) -> None:
        self._failed_at[name] = now

    def to_take(self, seen: Seen, own: Collection[str], now: float) -> list[str]:
        self._failed_at = {n: at for n, at in self._failed_at.items() if now - at < _RETRY_S}
        free = [name for name in seen.free if name not in own and name not in self._failed_at]
        self._free_since = {name: self._free_since.get(name, now) for name in free}
        self._shed.intersection_update([*free, *own])
        random.shuffle(free)  # So that two hubs seldom reach for the same one.
        room = max(_fair(seen) - len(own), 0)
        left = [name for name in free[room:] if now - self._free_since[name] > _UNCLAIMED_S]
        if self._shed.intersection(left):  # The others do not take what we let go of.
            self._may_shed_at = now + _NO_SHEDDING_S
        return free[:room] + left

    def to_shed(self, seen: Seen, own: int, quiet: Sequence[str], now: float) -> Sequence[str]:
        """A few at a time, once the last have been taken, so that none is long without a holder."""
        if self._shed or now < self._may_shed_at:
            return ()
        shed = quiet[: max(min(own - _fair(seen), _SHED_AT_ONCE), 0)]
        self._shed.update(shed)
        return shed


def _fair(seen: Seen) -> int:
    return math.ceil((len(seen.free) + seen.held) / max(seen.hubs, 1))
