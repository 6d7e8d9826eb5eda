"""What the child process is asked, and what it answers."""

import msgspec

from vyre_planner.ics.draft import Json, RoundException, Skipped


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


class ReadFile(msgspec.Struct, tag=True):
    """Gives `FileRead`."""

    data: bytes
    name: str
    format: str | None
    encoding: str | None
    list_name: str
    zone: str
    now_ms: int


Job = Expand | ReadFile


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


class Incoming(msgspec.Struct, omit_defaults=True):
    """A `Draft` as plain data, which can leave the child."""

    uid: str
    fields: Json
    parent: str | None = None
    created_ms: int | None = None
    sequence: int = 0
    round_sequences: dict[int, int] = {}
    time_words: str = ""
    is_withdrawn: bool = False
    warnings: list[str] = []
    override: RoundException | None = None
    """Set if this is only one round of a series: which one, and its times."""
    round_name: str = ""
    """Its RECURRENCE-ID, as a day or a time in UTC."""


class FileRead(msgspec.Struct):
    format: str
    total: int
    pages: list[bytes]
    """JSON: lists of `Incoming`, parents first; or for our own export, inputs of its import."""
    skipped: list[Skipped] = []
    fingerprint: str | None = None
    """A hash of the tasks, if their UIDs depend on the file's name."""


class Answer(msgspec.Struct):
    result: msgspec.Raw = msgspec.Raw(b"\xc0")
    refusal: tuple[str, str] | None = None
