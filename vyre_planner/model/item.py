"""An item: what the planner keeps of an alarm, timer, reminder, job, note, todo or event."""

from datetime import date as Date
from datetime import time
from functools import lru_cache
from zoneinfo import ZoneInfo

import msgspec

from vyre_planner.when.repeat import Repeat
from vyre_planner.when.wall import instant_of
from vyre_planner.when.zones import zone_of

KINDS = ("alarm", "timer", "reminder", "task", "note", "todo", "event")
STATES = ("open", "done", "cancelled")
TIME_FIELDS = frozenset({"kind", "at", "tz", "floating", "wall", "date", "repeat"})
MIDNIGHT = time(0)
UTC = zone_of("UTC")

_zone = lru_cache(maxsize=64)(zone_of)


class Item(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """Times are UTC ms unless a name ends in `_s`."""

    id: str
    kind: str
    title: str
    body: str | None = None
    state: str = "open"
    list: str | None = None
    priority: int = 0
    parent: str | None = None
    project: str | None = None
    thread: str | None = None
    tags: tuple[str, ...] = ()
    pinned: bool = False

    at: int | None = None
    """A repeat's next round; but an event's first start, and the round that a todo stands for."""
    tz: str = ""
    floating: bool = False
    wall: str | None = None
    date: str | None = None
    repeat: Repeat | None = None
    duration_ms: int | None = None
    snooze_until: int | None = None
    paused: bool | str | None = None
    quiet: str | None = None
    escalate_after: int | None = None
    escalate_max: int | None = None
    stale_after: int | None = None
    escalate_to: tuple[str, ...] | None = None

    source: str = ""
    added_by: str | None = None
    done_at: int | None = None
    deleted_at: int | None = None

    end: int | None = None
    where: str | None = None
    all_day: bool = False
    assignee: str | None = None
    series: str | None = None
    author: str | None = None
    """The caller that last wrote a job's text, and so the one it runs as."""
    run_count: int | None = None
    last_result: str | None = None

    # How far ringing has got. These are stored as the item's `progress`.
    since: int | None = None
    """When it was armed. No time up to this rings."""
    last_s: int | None = None
    """Every time up to this second is used up."""
    spent_s: tuple[int, ...] = ()
    """Later times that are used up too: answered ahead, or an event's start."""
    rang_on: str | None = None
    """A date-only todo rings once for its date, wherever the zone or `todo_wall` go."""
    moved: tuple[tuple[int, int], ...] = ()
    """Single rounds that were moved: the rule's time, and the new one."""
    held: tuple[int, int] | None = None
    """The due second that quiet hours hold, and until when."""
    snoozed_at: int | None = None
    broken: str | None = None
    """Why the times that an outside write gave it could not be placed."""

    # Its place in a series. Also part of `progress`.
    rounds_done: int = 0
    slot: int | None = None
    """The rule's time for a todo that was moved."""
    successor: str | None = None
    fresh: bool = False
    """Made by the series, and not touched since."""
    closed_by: str | None = None
    """The item whose finishing or deleting took this subtask with it."""
    was: str | None = None
    """The state of a deleted todo's Task."""

    # What the records say of it.
    version: int = 0
    created: int = 0
    updated: int = 0
    side_version: int = 0
    """An event keeps what its record has no field for in a second record."""
    task_state: str | None = None
    account: str | None = None
    silent: bool = False
    """An event of an account that is for the agenda only."""
    busy: bool = True
    url: str | None = None
    external_id: str | None = None
    partial: bool = False
    """Made by an outside write that left some fields for us to infer."""
    problem: str | None = None
    faults: tuple[str, ...] = ()
    """The stored fields that could not be read."""

    @property
    def zone(self) -> ZoneInfo:
        return _zone(self.tz)

    @property
    def is_open(self) -> bool:
        return self.state == "open" and self.deleted_at is None

    @property
    def has_rounds(self) -> bool:
        """Whether it comes round by itself, rather than when its last round is finished."""
        return self.repeat is not None and self.kind != "todo" and not self.repeat.from_

    @property
    def created_floor(self) -> int:
        """Its rule has no round before this. A clock or a zone that moves can make it earlier."""
        return min(self.created, self.since or self.created) - 1000

    @property
    def sort_time(self) -> int | None:
        """Where it sorts in time. A date alone counts as its midnight in UTC."""
        return day_ms(self.date) if self.at is None and self.date else self.at

    @property
    def clock(self) -> tuple[time, ZoneInfo]:
        """The time of day and zone of its rule. Dates alone are counted in UTC."""
        return (time.fromisoformat(self.wall), self.zone) if self.wall else (MIDNIGHT, UTC)


BLANK = Item(id="", kind="", title="")
"""What each field is when it is unset."""
PROGRESS = (
    *("since", "last_s", "spent_s", "rang_on", "moved", "held", "snoozed_at", "broken"),
    *("rounds_done", "slot", "successor", "fresh", "closed_by", "was"),
)


def day_ms(day: str) -> int:
    return instant_of(Date.fromisoformat(day), MIDNIGHT, UTC)
