"""What one decision reads, and what it wants saved. It is saved whole or not at all.

A *rule* is a function of a `Change`. It asks the change for items, gets copies, and edits them in
place. `close` then works out all that follows from the edits.
"""

from collections.abc import Sequence
from typing import Protocol

import msgspec
from msgspec.structs import replace

from vyre_planner.engine import floating, occurrences, wakes
from vyre_planner.errors import PlannerError, quoted
from vyre_planner.model import audience, events
from vyre_planner.model.actor import Actor
from vyre_planner.model.fields import Json
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import ANNOUNCED, FIELDS, Item, Kind, Stored
from vyre_planner.model.settings import Settings

_ANNOUNCED = frozenset(ANNOUNCED)
# Ringing changes these too, so they alone do not make an edit.
_EDITS = (_ANNOUNCED | {"deleted_at"}) - {"snooze_until", "run_count", "last_result"}
_EDITS_OF_A_REPEAT = _EDITS - {"at", "date"}


class Facts(Protocol):
    """What is saved. A rule that asks for more than is in memory is run again once it is."""

    def item(self, id: str) -> Item | None: ...

    def ringing(self, item: str) -> Sequence[Firing]: ...

    def firing(self, id: str) -> Firing | None: ...

    def firing_at(self, item: str, due_s: int) -> Firing | None: ...

    def firings_around(self, item: str, due_s: int) -> Sequence[Firing]:
        """All that are due after this second, and the last few before, newest first."""

    def children(self, id: str) -> Sequence[str]:
        """The subtasks of a todo, deleted ones included."""

    def entry(self, name: str) -> Json | None:
        """A named value of the planner's own state."""

    def new_id(self) -> str: ...


class Outcome(msgspec.Struct, frozen=True, gc=False):
    """What a closed change does to one item."""

    item: Item
    old: Item | None
    """None if the item is new."""
    differing: Sequence[str]
    """The attributes that differ from `old`."""
    dues: wakes.Dues
    wake_at: int | None

    @property
    def is_to_be_written(self) -> bool:
        """An old item with no version has no record of ours left to write to."""
        return self.old is None or bool(self.differing and self.old.stored.version)


class Change:
    __slots__ = (
        *("facts", "settings", "now", "actor", "before", "items", "firings", "firings_before"),
        *("forgotten", "events", "entries", "jobs", "announced", "as_planner", "keeps_stamps"),
        *("warnings", "outcomes", "erased"),
    )

    def __init__(self, facts: Facts, settings: Settings, now: int, actor: Actor | None) -> None:
        self.facts, self.settings, self.now = facts, settings, now
        self.actor = actor
        """None for the planner's own acts."""
        self.items: dict[str, Item] = {}
        self.before: dict[str, Item] = {}
        self.firings: dict[str, Firing] = {}
        self.firings_before: dict[str, Firing] = {}
        self.forgotten: tuple[Firing, ...] = ()
        """Firings to delete, so that their moments can ring after all."""
        self.erased: tuple[str, ...] = ()
        """Items whose words the host is to remove, wherever they were copied."""
        self.events: list[events.Payload] = []
        self.entries: dict[str, Json] = {}
        self.jobs: tuple[Firing, ...] = ()
        """Firings whose jobs are run once they are saved."""
        self.announced: set[str] = set()
        self.as_planner: set[str] = set()
        """Items that are written in the planner's name, whoever set the change off."""
        self.keeps_stamps = False
        """New items keep the timestamps that they came with, as an import's do."""
        self.warnings: tuple[str, ...] = ()
        """What the caller should know of, though the change was made."""
        self.outcomes: list[Outcome] = []

    @property
    def by(self) -> str:
        return self.actor.by if self.actor else "planner"

    @property
    def own_settings(self) -> Settings:
        """The caller's."""
        return self.settings.of_person(self.actor.person) if self.actor else self.settings

    def find(self, id: str) -> Item | None:
        """The item as this change has it so far."""
        if id not in self.items:
            saved = self.facts.item(id)
            if saved is None:
                return None
            self.before[id] = saved
            self.items[id] = item = saved.copy()
            if item.floating and item.is_open:
                self._follow_zone(item, saved)
        return self.items[id]

    def _follow_zone(self, item: Item, saved: Item) -> None:
        floating.follow_zone(item, self.settings, self.now)
        if item.tz != saved.tz and item.recurs and floating.follows_the_wall(item):
            # A round is named by its time, so what rings for it takes its new name.
            for firing in self.all_ringing(item):
                if firing.round is not None:
                    firing.round = floating.carry(firing.round, item, saved.zone, item.zone)

    def visible(self, id: str) -> Item | None:
        """As `find`, for an id that the caller gave. What they may not see does not exist."""
        item = self.find(id)
        return item if item and self.may_see(item) and not item.is_erased else None

    def may_see(self, item: Item) -> bool:
        return self.actor is None or self.actor.sees(self.before.get(item.id, item))

    def may_change(self, item: Item) -> bool:
        return self.actor is None or audience.changes(self.actor.keys, item)

    def item(self, id: str) -> Item:
        item = self.visible(id)
        if item is None:
            raise no_such_item(id)
        return item

    def add(self, item: Item) -> None:
        item.stored = Stored(created=self.now, updated=self.now)
        self.items[item.id] = item

    def all_ringing(self, item: Item) -> list[Firing]:
        """The item's ringing firings, as this change has them so far: an own and an early one."""
        for saved in self.facts.ringing(item.id):
            self.edit_firing(saved)
        return [one for one in self.firings.values() if one.item == item.id and one.is_ringing]

    def ringing(self, item: Item, early: bool = False) -> Firing | None:
        for firing in self.all_ringing(item):
            if firing.early == early:
                return firing
        return None

    def edit_firing(self, saved: Firing) -> Firing:
        if saved.id not in self.firings:
            # The working set's copy is the newer, if the firing is ringing.
            saved = next(
                (one for one in self.facts.ringing(saved.item) if one.id == saved.id), saved
            )
            self.firings_before[saved.id] = saved
            self.firings[saved.id] = replace(saved)
        return self.firings[saved.id]

    def new_firing(self, item: Item, due_s: int) -> Firing:
        firing = Firing(id=self.facts.new_id(), item=item.id, kind=item.kind, due=due_s)
        self.firings[firing.id] = firing
        return firing

    def emit(self, payload: events.Payload) -> None:
        self.events.append(payload)

    def announce(self, item: Item) -> None:
        """Emit an event for whatever this change does to the item. A new one always gets one."""
        self.announced.add(item.id)

    def close(self) -> None:
        """Work out, once for each item, what differs and when it next needs the engine."""
        settings, now, announced = self.settings, self.now, self.announced
        ringing: dict[str, list[Firing]] = {}
        for firing in self.firings.values():
            firing.next_ring = None
            if firing.is_ringing:
                firing.next_ring = occurrences.next_ring(self.items[firing.item], firing, settings)
                ringing.setdefault(firing.item, []).append(firing)
        for id, item in self.items.items():
            old, dues = self.before.get(id), wakes.refresh(item, settings, now)
            for saved in self.facts.ringing(id):
                if saved.id not in self.firings:  # No rule has asked for it.
                    ringing.setdefault(id, []).append(saved)
            wake = wakes.wake_at(item, dues, ringing.get(id, ()), settings, now)
            differing = _differing(old, item, id in announced) if old else ()
            self.outcomes.append(Outcome(item, old, differing, dues, wake))
            if old is None or id in announced:
                self._announce(old, item, differing)
            if old and not audience.FIELDS_THAT_DECIDE.isdisjoint(differing):
                self._withdraw(old, item)

    def _withdraw(self, old: Item, new: Item) -> None:
        holders = self.settings.household.holders
        saw, see = (holders(audience.audience_of(one).viewers) for one in (old, new))
        for person in sorted(saw - see):
            self.emit(events.Withdrawn(new.id, person))

    def dues_of(self, item: Item) -> wakes.Dues | None:
        """As `close` has worked them out."""
        for outcome in self.outcomes:
            if outcome.item is item:
                return outcome.dues
        return None

    def is_stuck(self, id: str) -> bool:
        """Whether this closed change leaves the item due, with nothing of it used up."""
        for outcome in self.outcomes:
            if outcome.item.id == id and not outcome.differing:
                return outcome.wake_at is not None and outcome.wake_at <= self.now
        return False

    def _announce(self, old: Item | None, new: Item, differing: Sequence[str]) -> None:
        was_there = old is not None and old.deleted_at is None
        if new.deleted_at is not None:
            if was_there:
                self.emit(events.Removed(new.id, new.kind))
        elif not was_there:
            self.emit(added(new))
        elif fields := [name for name in differing if name in _ANNOUNCED]:
            if new.kind is Kind.TODO and "date" in fields:
                fields.append("due")
            self.emit(events.Changed(new.id, new.kind, fields))


def _differing(old: Item, item: Item, is_announced: bool) -> list[str]:
    """The attributes to write. A write that is no edit is counted, so the revision stays."""
    differing = FIELDS.differing(old, item)
    edits = _EDITS_OF_A_REPEAT if item.has_rounds else _EDITS
    if differing and (not is_announced or edits.isdisjoint(differing)):
        item.progress.own_writes += 1
        if "progress" not in differing:
            differing.append("progress")
    return differing


def added(item: Item) -> events.Added:
    return events.Added(item.id, item.kind, item.title, item.at, item.added_by)


def no_such_item(id: str) -> PlannerError:
    return PlannerError("not_found", f"There is no item {quoted(id)}. See planner.list for ids.")
