"""An item: an alarm, timer, reminder, job, note, todo or event.

It has three parts. Its own fields are what the user set and what the tools show. `progress` is
how far its ringing has got, and `stored` is what the storage says about it.
"""

from datetime import date as Date
from datetime import time
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from vyre_planner.model import values
from vyre_planner.model.fields import Field, SetBy, Table
from vyre_planner.model.overrides import OVERRIDES, Override
from vyre_planner.model.people import MOST_NAMES, OWNER, PREFIX
from vyre_planner.model.settings import ESCALATE_AFTER, ESCALATE_MAX, STALE_AFTER
from vyre_planner.model.values import Value, text
from vyre_planner.when.repeat import Repeat
from vyre_planner.when.wall import SECOND, instant_of
from vyre_planner.when.zones import zone_of

MAX_TITLE = 500
MAX_BODY = 100_000
MAX_TAGS = 20
MAX_LIST = 80
MIDNIGHT = time(0)
UTC = zone_of("UTC")
TIME_FORMS = 'UTC ms, ISO 8601, an offset such as "+30m", or words such as "tomorrow 9am"'

_zone = lru_cache(maxsize=64)(zone_of)


class Kind(StrEnum):
    ALARM = "alarm"
    TIMER = "timer"
    REMINDER = "reminder"
    JOB = "task"
    NOTE = "note"
    TODO = "todo"
    EVENT = "event"


class State(StrEnum):
    OPEN = "open"
    DONE = "done"
    CANCELLED = "cancelled"


FLOATING_KINDS = frozenset({Kind.ALARM, Kind.TIMER})
"""These follow the timezone setting, unless they are given a zone."""
DATED_KINDS = frozenset({Kind.TODO, Kind.EVENT})
"""These may have a date with no time of day, and their date may be past."""


class Progress(msgspec.Struct, omit_defaults=True, gc=False):
    """The planner's own notes on an item. The names are those of the stored `progress`."""

    since: int | None = None
    """When the item was armed. No time up to this rings."""
    last_s: int | None = None
    """The watermark: every time up to this second is used up."""
    spent_s: tuple[int, ...] = ()
    """Later times that are used up too: answered ahead, or an event's start."""
    passed: tuple[tuple[int, int], ...] = ()
    """Later times that were already past when a round was put there: the second, and when."""
    inherited: tuple[str, ...] = ()
    """The firings that its rounds had in the item that it was split from."""
    rang_on: Date | None = None
    """A date-only todo rings once for its date, wherever the zone or `todo_wall` go."""
    held: tuple[int, int] | None = None
    """The due second that quiet hours hold, and until when."""
    snoozed_at: int | None = None
    snoozed_round: int | None = None
    edited_at: int | None = None
    """When an event's rounds or alerts were last set, which its own record does not show."""
    timed_at: int | None = None
    """When an event's series was given its times, if its record may have been written since."""
    own_writes: int = 0
    """The writes to its records that were no edit, which `Item.revision` leaves out."""
    broken: str | None = None
    """Why the item's times cannot be followed. It is silent until it is given new ones."""

    # Its alerts.
    alerted_to: int | None = None
    """Their watermark: every alert due up to this is used up."""
    alerts_spent_s: tuple[int, ...] = ()
    """The due seconds of later alerts that were answered ahead."""
    alert_snooze: tuple[int, int] | None = None
    """When a snoozed alert rings again, and for which round."""
    alert_at: int | None = None
    """When the next is due. It is indexed, so that a far item is loaded in time for it."""

    # Its place in a series of todos.
    rounds_done: int = 0
    slot: int | None = None
    """The rule's time for a todo that was moved."""
    successor: str | None = None
    fresh: bool = False
    """Made by the series, and not touched since."""
    closed_by: str | None = None
    """The item whose finishing or deleting took this subtask with it."""
    was: str | None = None
    """The state that a deleted todo's Task had."""

    erased: bool = False


class Stored(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What an item's records say about it. Version 0 is an item that is not yet saved."""

    version: int = 0
    created: int = 0
    updated: int = 0
    side_version: int = 0
    """An event keeps what its record has no field for in a second, side record."""
    task_state: str | None = None
    partial: bool = False
    """Made by an external write that left some fields for us to infer."""
    faults: tuple[str, ...] = ()
    """The stored fields that could not be read."""
    problem: str | None = None

    # Of an event.
    account: str | None = None
    """The connected calendar that it belongs to."""
    external_id: str | None = None
    silent: bool = False
    """Its account is for the agenda only."""
    busy: bool = True


def _time(value: Value, doc: str, *kinds: Kind) -> Field:
    return Field(value, doc, SetBy.SCHEDULE, kinds)


def _own(value: Value, *, announced: bool = False, shown: bool = True) -> Field:
    return Field(value, set_by=SetBy.PLANNER, announced=announced, shown=shown)


_ALERTED_KINDS = (Kind.ALARM, Kind.REMINDER, Kind.TODO, Kind.EVENT)
_RINGING_KINDS = (*_ALERTED_KINDS, Kind.TIMER)
_PEOPLE = values.names(MOST_NAMES, 80)
_PLACED_KINDS = (Kind.TODO, Kind.EVENT)
_KIND_DOC = "alarm, timer, reminder, todo, note, event, or task (a job to run later)."
_REPEAT_DOC = (
    'Words ("every weekday"), {rrule}, or {every: minute|hour|day|weekday|week|month|year, '
    'interval?, days? (0 is Sunday), day?, nth?, start?, until?, count?, from?: "done"}.'
)


class Item(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """Times are UTC ms unless a name ends in `_s`. Lengths are minutes unless it ends in `_ms`."""

    id: str
    kind: Annotated[Kind, Field(values.one_of(*Kind), _KIND_DOC, SetBy.LIFECYCLE)]
    title: Annotated[str, Field(text(MAX_TITLE), "At most 500 characters.")]
    body: Annotated[
        str | None, Field(text(MAX_BODY, strip=False), "Markdown, at most 100,000 characters.")
    ] = None
    state: Annotated[
        State, Field(values.one_of(*State), "open, done or cancelled.", SetBy.LIFECYCLE)
    ] = State.OPEN
    list: Annotated[str | None, Field(text(MAX_LIST), "The name of its list.")] = None
    list_owner: Annotated[str | None, _own(values.ANY_TEXT, announced=True)] = None
    """The person whose list that is, if not its maker."""
    priority: Annotated[int, Field(values.PRIORITY, "0 (none) to 3 (high).")] = 0
    parent: Annotated[
        str | None, Field(values.ID, "The id of the todo that it is a subtask of.")
    ] = None
    project: Annotated[str | None, Field(text(200))] = None
    thread: Annotated[str | None, Field(text(200))] = None
    tags: Annotated[
        tuple[str, ...], Field(values.tags(MAX_TAGS, 40), "At most 20, of 40 characters.")
    ] = ()
    pinned: Annotated[bool, Field(values.FLAG)] = False

    at: Annotated[int | None, _time(values.INSTANT, f"When: {TIME_FORMS}.")] = None
    """A repeat's next round; but an event's first start, and the round that a todo stands for."""
    tz: Annotated[str, _time(values.ZONE, 'An IANA zone, such as "Europe/Berlin".')] = ""
    floating: Annotated[
        bool, _time(values.FLAG, "Follow the timezone setting when it changes.")
    ] = False
    wall: Annotated[time | None, _time(values.WALL, 'A time of day, "HH:MM", in its zone.')] = None
    date: Annotated[Date | None, _time(values.DATE, 'A date, "YYYY-MM-DD".')] = None
    repeat: Annotated[Repeat | None, _time(values.REPEAT, _REPEAT_DOC)] = None
    duration_ms: Annotated[
        int | None, _time(values.LENGTH_MS, "The length of a timer or an event.")
    ] = None
    exceptions: Annotated[
        tuple[Override, ...], Field(OVERRIDES, "Replaces the changed rounds.", SetBy.LIFECYCLE)
    ] = ()
    alerts: Annotated[
        tuple[int, ...] | None,
        Field(values.ALERTS, 'Up to 5 lead times: minutes, or "1 day".', kinds=_ALERTED_KINDS),
    ] = None
    """Longest first. On an event they replace `event_lead`, and none at all is silent."""
    remaining_ms: Annotated[int | None, _own(values.COUNT, announced=True)] = None
    snooze_until: Annotated[int | None, _own(values.INSTANT, announced=True)] = None
    paused: Annotated[
        bool | Date | None, Field(values.PAUSED, "true, or the date to resume on.")
    ] = None
    done_at: Annotated[int | None, _own(values.INSTANT, announced=True)] = None

    end: Annotated[int | None, _time(values.INSTANT, "When an event ends.", Kind.EVENT)] = None
    where: Annotated[str | None, Field(text(500), "Its place.", kinds=_PLACED_KINDS)] = None
    all_day: Annotated[
        bool, _time(values.FLAG, "An event of whole dates; `end` is exclusive.", Kind.EVENT)
    ] = False
    url: Annotated[str | None, Field(text(2000), "A link.", kinds=_PLACED_KINDS)] = None
    hidden_until: Annotated[
        Date | int | None,
        Field(values.DATE_OR_INSTANT, "Keeps a todo out of lists until then.", kinds=(Kind.TODO,)),
    ] = None
    assignee: Annotated[
        str | None,
        Field(
            values.ASSIGNEE,
            'Who does a todo: an agent, or "person:NAME".',
            kinds=(Kind.TODO,),
            person_only="assign a todo",
        ),
    ] = None
    rotate: Annotated[
        tuple[str, ...] | None,
        Field(
            _PEOPLE,
            "People who take its rounds in turn.",
            kinds=(Kind.TODO,),
            person_only="set rotate",
        ),
    ] = None
    to: Annotated[
        tuple[str, ...] | None, Field(_PEOPLE, "The people or roles to ring.", kinds=_RINGING_KINDS)
    ] = None
    waits_on: Annotated[
        str | None, Field(values.ID, "A job runs when this item is done.", kinds=(Kind.JOB,))
    ] = None
    run_count: Annotated[int | None, _own(values.COUNT, announced=True)] = None
    last_result: Annotated[str | None, _own(values.ANY_TEXT, announced=True)] = None

    quiet: Annotated[
        str | None, Field(values.QUIET, 'Its own quiet hours, "22:00-07:00", or "off".')
    ] = None
    escalate_after: Annotated[int | None, ESCALATE_AFTER] = None
    escalate_max: Annotated[int | None, ESCALATE_MAX] = None
    stale_after: Annotated[int | None, STALE_AFTER] = None
    escalate_to: Annotated[
        tuple[str, ...] | None,
        Field(
            values.names(20, 80),
            "A ladder of people or roles. The person's to set.",
            person_only="set escalate_to",
        ),
    ] = None
    meta: Annotated[Any, Field(values.json_data(2048), "JSON for webhooks, up to 2 kB.")] = None

    source: Annotated[str, _own(values.ANY_TEXT)] = ""
    added_by: Annotated[str | None, _own(values.ANY_TEXT)] = None
    series: Annotated[str | None, _own(values.ANY_TEXT)] = None
    author: Annotated[str | None, _own(values.ANY_TEXT, shown=False)] = None
    """The caller that last wrote a job's text, and so the one it runs as."""
    deleted_at: Annotated[int | None, _own(values.INSTANT)] = None

    progress: Progress = msgspec.field(default_factory=Progress)
    stored: Stored = msgspec.field(default_factory=Stored)

    def copy(self) -> "Item":
        """One that can be changed without changing this."""
        return replace(self, progress=replace(self.progress))

    @property
    def zone(self) -> ZoneInfo:
        return _zone(self.tz)

    @property
    def maker(self) -> str:
        """The member who made it. What an agent or a module makes is the owner's."""
        return self.source.removeprefix(PREFIX) if self.source.startswith(PREFIX) else OWNER

    @property
    def recipients(self) -> tuple[str, ...]:
        """The people or roles that its first ring goes to."""
        if self.assignee and self.assignee.startswith(PREFIX):
            return (self.assignee.removeprefix(PREFIX),)
        return self.to or (self.maker,)

    @property
    def is_open(self) -> bool:
        return self.state is State.OPEN and self.deleted_at is None

    @property
    def is_erased(self) -> bool:
        return self.progress.erased and self.deleted_at is not None

    @property
    def revision(self) -> int:
        """It rises with each edit, whoever makes it, and with no ring."""
        return self.stored.version + self.stored.side_version - self.progress.own_writes

    @property
    def recurs(self) -> bool:
        """Whether its later rounds are fixed by its rule, rather than counted from finishing."""
        return self.repeat is not None and not self.repeat.from_

    @property
    def has_rounds(self) -> bool:
        """Whether it is all its rounds. A todo recurs, but stands for one until it is finished."""
        return self.repeat is not None and not self.repeat.from_ and self.kind is not Kind.TODO

    def hidden_ms(self, zone: ZoneInfo) -> int | None:
        """`hidden_until` as an instant."""
        until = self.hidden_until
        return instant_of(until, MIDNIGHT, zone) if isinstance(until, Date) else until

    @property
    def rounds_from(self) -> int:
        """Its rule has no round before this. A clock or a zone that moves can make it earlier."""
        created, since = self.stored.created, self.progress.since
        return (created if since is None else min(created, since)) - SECOND

    @property
    def sort_time(self) -> int | None:
        """Where it sorts in time. A date alone counts as its midnight in UTC."""
        return day_ms(self.date) if self.at is None and self.date else self.at

    @property
    def length_ms(self) -> int:
        """How long an event lasts."""
        return 0 if self.at is None or self.end is None else self.end - self.at

    @property
    def clock(self) -> tuple[time, ZoneInfo]:
        """The time of day and zone of its rule. Dates alone are counted in UTC."""
        return (MIDNIGHT, UTC) if self.wall is None else (self.wall, self.zone)


FIELDS = Table(Item)
ANNOUNCED = FIELDS.where(lambda field: field.announced)
TIME_FIELDS = frozenset({"kind", "at", "tz", "floating", "wall", "date", "repeat"})
"""The fields that say when an item rings. If one of them cannot be read, it does not."""


def day_ms(day: Date) -> int:
    """A date as an instant: its midnight in UTC."""
    return instant_of(day, MIDNIGHT, UTC)
