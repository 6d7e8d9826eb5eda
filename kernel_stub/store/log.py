"""The event log's readers: watchers told after each commit, and pages read from a cursor."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from kernel_stub.store.rows import Event, EventPage

log = logging.getLogger(__name__)

Notice = Callable[[Sequence[Event]], None]

_RECENT = 4096
# A search of the log goes in slices, so that a commit never waits long behind it.
_SLICE = 20_000


@lru_cache(maxsize=256)
def _matcher(types: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
    return frozenset(types), tuple(type[:-1] for type in types if type.endswith("*"))


class Wanted(NamedTuple):
    types: tuple[str, ...]
    item: str | None = None
    not_by: str | None = None

    def among(self, events: Sequence[Event]) -> list[Event]:
        exact, prefixes = _matcher(self.types)
        if self.not_by:
            events = [event for event in events if event.writer != self.not_by]
        found = [e for e in events if e.type in exact or e.type.startswith(prefixes)]
        return [e for e in found if e.payload.get("item") == self.item] if self.item else found

    def read(self, db: sqlite3.Connection, after: int, head: int, limit: int) -> EventPage:
        exact, prefixes = _matcher(self.types)
        end = min(after + _SLICE, head)
        kinds = ["type = ?"] * len(exact) + ["instr(type, ?) = 1"] * len(prefixes)
        sql = f"SELECT * FROM events WHERE id > ? AND id <= ? AND ({' OR '.join(kinds) or 0})"
        values: list[Any] = [after, end, *exact, *prefixes]
        if self.not_by:
            sql, values = f"{sql} AND writer != ?", [*values, self.not_by]
        if self.item:
            sql, values = f"{sql} AND json_extract(payload, '$.item') = ?", [*values, self.item]
        rows = db.execute(f"{sql} ORDER BY id LIMIT ?", [*values, limit]).fetchall()
        events = [
            Event(id, type, at, actor, writer or None, fields.split(",") if fields else (), text)
            for id, type, at, actor, writer, fields, text in rows
        ]
        return EventPage(events, events[-1].id if len(events) == limit else end)


class Feed:
    """Belongs to the event loop. It keeps the newest events, so followers need no read."""

    def __init__(self, last_event: int) -> None:
        self.last_event = last_event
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

    def recent(self, wanted: Wanted, after: int, limit: int) -> EventPage | None:
        """The page after a cursor, or None if it starts before what is kept here."""
        behind = self.last_event - after
        if behind > len(self._recent):
            return None
        events = wanted.among(self._recent[-behind:]) if behind > 0 else []
        cut = len(events) > limit
        return EventPage(events[:limit], events[limit - 1].id if cut else self.last_event)
