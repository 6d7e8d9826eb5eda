"""The event log's readers: watchers told after each commit, and pages read from a cursor."""

import logging
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from kernel_stub.errors import KernelError
from kernel_stub.store.rows import Event, EventPage

log = logging.getLogger(__name__)

Notice = Callable[[Sequence[Event]], None]

_RECENT = 4096


@lru_cache(maxsize=256)
def names_and_prefixes(types: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
    return frozenset(types), tuple(type[:-1] for type in types if type.endswith("*"))


class Wanted(NamedTuple):
    types: tuple[str, ...]
    item: str | None = None
    not_by: str | None = None

    def among(self, events: Sequence[Event]) -> list[Event]:
        exact, prefixes = names_and_prefixes(self.types)
        if self.not_by:
            events = [event for event in events if event.writer != self.not_by]
        found = [e for e in events if e.type in exact or e.type.startswith(prefixes)]
        return [e for e in found if e.payload.get("item") == self.item] if self.item else found


class Feed:
    """Belongs to the event loop. It keeps the newest events, so followers need no read."""

    def __init__(self, last_event: int) -> None:
        self.last_event = last_event
        self.floor = 0
        """The last event that has been pruned."""
        self._recent: list[Event] = []
        self._watchers: dict[object, tuple[Wanted, Notice]] = {}

    def watch(self, wanted: Wanted, notice: Notice) -> Callable[[], None]:
        key = object()
        self._watchers[key] = wanted, notice

        def stop() -> None:
            self._watchers.pop(key, None)

        return stop

    def publish(self, events: list[Event]) -> None:
        if not events:
            return
        self.last_event = events[-1].id
        self._recent += events
        if len(self._recent) > 2 * _RECENT:
            del self._recent[:-_RECENT]
        for wanted, notice in list(self._watchers.values()):
            try:
                if found := wanted.among(events):
                    notice(found)
            except Exception:
                log.exception("A subscriber failed.")

    def check_cursor(self, after: int) -> None:
        if after < self.floor:
            raise KernelError(
                "cursor_expired",
                f"The cursor {after} is too old: the log is pruned up to event {self.floor}. "
                "Read the present state again, and follow from its last_event.",
            )

    def forget_recent(self) -> None:
        self._recent = []

    def recent(self, wanted: Wanted, after: int, limit: int) -> EventPage | None:
        """The page after a cursor, or None if it starts before what is kept here."""
        behind = self.last_event - after
        if behind > len(self._recent):
            return None
        events = wanted.among(self._recent[-behind:]) if behind > 0 else []
        cut = len(events) > limit
        return EventPage(events[:limit], events[limit - 1].id if cut else self.last_event)
