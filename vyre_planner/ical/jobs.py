"""What the child process is asked, and what it answers."""

from typing import Any

import msgspec

from vyre_planner.ics.draft import Skipped as Skipped

Json = dict[str, Any]


class Expand(msgspec.Struct, tag=True):
    """Gives `Expanded`."""

    bodies: list[bytes]
    caldav: bool
    """The bodies are a server's replies to a calendar query, not calendars."""
    zone: str
    from_ms: int
    to_ms: int
    own_addresses: list[str] = []
    """The person's, by which a meeting that they declined is known."""
    alarms: bool = False


class Draft(msgspec.Struct, tag=True):
    """Gives `Drafted`."""

    text: bytes
    zone: str
    now_ms: int


class Export(msgspec.Struct, tag=True):
    """Gives iCalendar text."""

    pages: list[bytes]
    """JSON lists of items, as `archive.export` gives them."""
    event_lead_min: int
    now_ms: int


class Meeting(msgspec.Struct, tag=True):
    """Gives iCalendar text."""

    uid: str
    title: str
    start_ms: int
    end_ms: int
    all_day: bool
    where: str | None
    attendees: list[str]
    organizer: str | None
    now_ms: int


Job = Expand | Draft | Export | Meeting


class Run(msgspec.Struct, array_like=True):
    """Occurrences that differ only in their times, so that a long note crosses over once."""

    fields: Json
    times: list[tuple[str, str, str]]
    """Each one's `external_id`, `starts_at` and `ends_at`."""
    rings: bool = True
    alerts: list[int] = []


class Expanded(msgspec.Struct):
    pages: list[msgspec.Raw]
    """Lists of `Run`, each small enough to decode between two rings."""
    skipped: list[Skipped]
    encoding_problem: str | None = None


class Wanted(msgspec.Struct):
    """What one UID of a file asks of the planner."""

    uid: str
    items: dict[str, Json]
    """Inputs of `planner.add`, by a lasting name. A series with exceptions needs several."""
    parent: str | None = None
    done: bool = False


class Drafted(msgspec.Struct):
    wanted: list[msgspec.Raw]
    """Each a `Wanted`, parents first."""
    skipped: list[Skipped]


class Answer(msgspec.Struct):
    result: msgspec.Raw = msgspec.Raw(b"\xc0")
    refusal: tuple[str, str] | None = None
