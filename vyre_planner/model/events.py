"""The payloads of the planner's events. A field at its default is left out."""

from typing import ClassVar

import msgspec

from vyre_planner.model.firing import Action
from vyre_planner.model.item import Kind


class Payload(msgspec.Struct, omit_defaults=True, gc=False):
    type: ClassVar[str]


class Added(Payload):
    type = "planner.added"
    item: str
    kind: Kind
    title: str
    at: int | None = None
    added_by: str | None = None


class Changed(Payload):
    type = "planner.changed"
    item: str
    kind: Kind
    fields: list[str]


class Removed(Payload):
    type = "planner.removed"
    item: str
    kind: Kind


class AboutFiring(Payload):
    firing: str
    key: str
    item: str
    due: int
    """Epoch seconds, as in the key."""
    due_ms: int


class Fired(AboutFiring):
    """A ring. `planner.ringing` answers with these too."""

    type = "planner.fired"
    kind: Kind
    title: str
    ring: int
    missed: bool
    actions: list[str]
    to: list[str] | None = None
    """The people or roles that its first ring goes to, unless that is the owner alone."""
    role: str | None = None
    round: int | None = None
    start: int | None = None
    early: bool = False
    all_day: bool = False
    account: str | None = None
    added_by: str | None = None


class Acked(AboutFiring):
    """A ring has ended, so every device should drop it."""

    type = "planner.acked"
    action: Action | None
    by: str | None
    until: int | None = None
    unrung: bool = False
    device: str | None = None
    """The id of the token that answered, whose device needs no notice of it."""


class Missed(AboutFiring):
    type = "planner.missed"
    kind: Kind


class Deferred(Payload):
    """Quiet hours hold a ring."""

    type = "planner.deferred"
    key: str
    item: str
    due: int
    due_ms: int
    until: int


class ScheduleChanged(Payload):
    """Many rings may have moved, so a device should read `planner.upcoming` again."""

    type = "planner.schedule"
    reason: str
    person: str | None = None
    """Whose rings, if not everyone's."""


class ListShared(Payload):
    type = "planner.list-shared"
    list: str
    owner: str
    people: tuple[str, ...]
    """All that it is now shared with."""


class Withdrawn(Payload):
    """The item is no longer this person's to see, so their devices should drop it."""

    type = "planner.withdrawn"
    item: str
    person: str


class JobRan(Payload):
    type = "planner.task-run"
    item: str
    ok: bool
    result: str
