"""What one decision reads, and what it wants saved. The store saves it whole or not at all."""

from collections.abc import Sequence
from typing import Any, Protocol

from msgspec.structs import replace

from vyre_planner.engine import floating, occurrences
from vyre_planner.errors import PlannerError, quoted
from vyre_planner.model.actor import Actor
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item
from vyre_planner.model.settings import Settings

Json = dict[str, Any]

ANNOUNCED = (
    *("kind", "title", "body", "state", "list", "priority", "parent", "project", "thread", "tags"),
    *("pinned", "at", "tz", "floating", "wall", "date", "repeat", "duration_ms", "snooze_until"),
    *("paused", "done_at", "end", "where", "all_day", "assignee", "run_count", "last_result"),
    *("quiet", "escalate_after", "escalate_max", "stale_after", "escalate_to"),
)


class Facts(Protocol):
    """What is saved. A rule that asks for more than is at hand is run again once it is."""

    def item(self, id: str) -> Item | None: ...

    def ringing(self, item: str) -> Firing | None: ...

    def firing(self, id: str) -> Firing | None: ...

    def firing_at(self, item: str, due_s: int) -> Firing | None: ...

    def firings_around(self, item: str, due_s: int) -> Sequence[Firing]:
        """All that are due after this second, and the last few before, newest first."""

    def children(self, id: str) -> Sequence[str]:
        """The subtasks of a todo, deleted ones included."""

    def entry(self, name: str) -> Json | None: ...

    def new_id(self) -> str: ...


class Change:
    __slots__ = (
        *("facts", "settings", "now", "actor", "before", "items", "firings", "firings_before"),
        *("forgotten", "events", "entries", "jobs", "announced", "upkeep", "dated"),
    )

    def __init__(self, facts: Facts, settings: Settings, now: int, actor: Actor | None) -> None:
        self.facts, self.settings, self.now = facts, settings, now
        self.actor = actor
        """None for the planner's own acts."""
        self.before: dict[str, Item] = {}
        self.items: dict[str, Item] = {}
        self.firings: dict[str, Firing] = {}
        self.firings_before: dict[str, Firing] = {}
        self.forgotten: tuple[Firing, ...] = ()
        self.events: list[tuple[str, Json]] = []
        self.entries: dict[str, Json] = {}
        self.jobs: tuple[Firing, ...] = ()
        self.announced: dict[str, None] = {}
        self.upkeep: tuple[str, ...] = ()
        """Items that are written in the planner's name, whoever set the change off."""
        self.dated = False
        """New items keep the timestamps that they came with, as an import's do."""

    @property
    def by(self) -> str:
        return self.actor.by if self.actor else "planner"

    def find(self, id: str) -> Item | None:
        """The item as this change has it so far. Rules edit it in place."""
        if id not in self.items:
            saved = self.facts.item(id)
            if saved is None:
                return None
            self.before[id] = saved
            self.items[id] = item = replace(saved)
            if item.floating and item.is_open:
                floating.follow_zone(item, self.settings, self.now)
        return self.items[id]

    def item(self, id: str) -> Item:
        item = self.find(id)
        if item is None:
            raise no_such_item(id)
        return item

    def add(self, item: Item) -> None:
        item.created = item.updated = self.now
        self.items[item.id] = item
        self.announce(item)

    def ringing(self, item: Item) -> Firing | None:
        """The item's one ringing firing, as this change has it so far."""
        saved = self.facts.ringing(item.id)
        if saved and saved.id not in self.firings:
            self.firings_before[saved.id] = saved
            self.firings[saved.id] = replace(saved)
        for firing in self.firings.values():
            if firing.item == item.id and firing.state == "ringing":
                return firing
        return None

    def new_firing(self, item: Item, due_s: int, state: str) -> Firing:
        firing = Firing(
            id=self.facts.new_id(), item=item.id, kind=item.kind, due=due_s, state=state
        )
        self.firings[firing.id] = firing
        return firing

    def emit(self, type: str, payload: Json) -> None:
        self.events.append((type, payload))

    def announce(self, item: Item) -> None:
        """Tell of whatever this change does to the item."""
        self.announced[item.id] = None

    def close(self) -> None:
        for item in self.items.values():
            floating.show_next_round(item, self.settings, self.now)
        for firing in self.firings.values():
            again = firing.state == "ringing"
            item = self.items[firing.item]
            firing.next_ring = occurrences.next_ring(item, firing, self.settings) if again else None
        for id in self.announced:
            self._tell(self.before.get(id), self.items[id])

    def _tell(self, old: Item | None, new: Item) -> None:
        if old is None or (old.deleted_at is not None and new.deleted_at is None):
            self.emit("planner.added", added(new))
        elif old.deleted_at is None and new.deleted_at is not None:
            self.emit("planner.removed", {"item": new.id, "kind": new.kind})
        elif fields := [name for name in ANNOUNCED if getattr(old, name) != getattr(new, name)]:
            due = ["due"] if new.kind == "todo" and "date" in fields else []
            self.emit("planner.changed", {"item": new.id, "kind": new.kind, "fields": fields + due})


def added(item: Item) -> Json:
    payload: Json = {"item": item.id, "kind": item.kind, "title": item.title}
    if item.at is not None:
        payload["at"] = item.at
    return payload


def no_such_item(id: str) -> PlannerError:
    return PlannerError("not_found", f"There is no item {quoted(id)}. See planner.list for ids.")
