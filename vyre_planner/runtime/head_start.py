"""A few seconds' start, when the daemon starts, for answers that were given while it was down.

A Deck rings from its own copy of the schedule while the daemon is away, and saves the answer. If
the catch-up came first, that ring would go out again to every other device. So rings that are
already late, and that lie inside a schedule which a Deck has read, wait a moment. No other does.
"""

from vyre_planner.engine.change import Change
from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.host import Gateway
from vyre_planner.store import state
from vyre_planner.when.wall import HOUR, MIN_MS

# What is saved runs this far ahead of what was read, so that few reads need a write.
_SLACK_MS = HOUR


class HeadStart:
    def __init__(self, wait_ms: int = 0) -> None:
        self._wait_ms = wait_ms
        self._held_to = MIN_MS
        """No device holds a ring that is due after this."""

    async def begin(self, gateway: Gateway, working: WorkingSet, now: int) -> None:
        """Before anything is loaded."""
        if not self._wait_ms:
            return
        id = state.entry_id(state.HELD)
        if record := (await gateway.get([id])).get(id):
            self._held_to = record.data["data"]["to"]
            working.delay(due_by=min(self._held_to, now), until=now + self._wait_ms)

    def is_news(self, read_to: int) -> bool:
        """Whether a schedule that reaches this far must be noted."""
        return bool(self._wait_ms) and read_to > self._held_to

    def note(self, change: Change, read_to: int) -> None:
        self._held_to = read_to + _SLACK_MS
        change.facts.entry(state.HELD)
        change.entries[state.HELD] = {"to": self._held_to}
