"""What the kernel needs of a place that keeps a Space. SQLite and PostgreSQL each fill it.

A backend checks nothing and decides nothing: versions, links, ids and events are worked out above
it, which is sound because a Space has one writer at a time. All of it is called on the store's
thread, but for `interrupt`, `on_a_snapshot` and `fault`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Protocol, TypeVar

from kernel_stub.errors import KernelError
from kernel_stub.store.log import Wanted
from kernel_stub.store.queries import Find, Query
from kernel_stub.store.rows import Event, Record
from kernel_stub.store.types import RecordType

T = TypeVar("T")


@dataclass
class Changes:
    """One commit. Each record comes with its data as JSON, and has its `seq`."""

    created: list[tuple[Record, str]] = field(default_factory=list)
    changed: list[tuple[Record, str]] = field(default_factory=list)
    before: Mapping[str, Record] = field(default_factory=dict)
    """Each changed or purged record, as it is stored now."""
    links: dict[tuple[str, str], str | None] = field(default_factory=dict)
    """The new target of a record's field, or None where the link is cleared."""
    purged: Sequence[str] = ()
    """Records that go for good, with the links that they hold."""
    events: list[Event] = field(default_factory=list)
    pruned_to: int = 0
    """The events up to this one go."""
    reworded: Sequence[Event] = ()
    """Stored events, each with a new payload."""


class IdTaken(Exception):
    """A created record has the id of a stored one. Nothing was written."""


class TooLong(Exception):
    """A read on the store's thread was given up, since it would hold up commits."""


class Cause(Enum):
    THIS_WRITE = auto()
    """A batch without the write at fault may be taken."""
    DISK = auto()
    """A smaller write may be taken."""
    WHOLE_STORE = auto()
    DAMAGE = auto()


class Fault(NamedTuple):
    cause: Cause
    error: KernelError


class Reader(Protocol):
    """The store at one moment."""

    @property
    def last_event(self) -> int: ...

    def records(self, query: Query) -> list[Record]: ...

    def count(self, query: Find) -> int: ...


Read = Callable[[Reader], T]


class Backend(Protocol):
    last_event: int
    last_seq: int

    def open(self, types: Mapping[str, RecordType]) -> None:
        """`types` grows as modules are loaded, until `keep_indexes`."""

    def close(self) -> None: ...

    def keep_indexes(self) -> None:
        """Give each type the indexes that it declares. Those of types not loaded are left alone."""

    def write(self, changes: Changes) -> None:
        """All of it durably, or none of it. It moves `last_event` and `last_seq` on."""

    def wipe(self) -> bool:
        """Leave in the files, as far as it can, no trace of what has been overwritten or purged.
        False if a reader is in the way for now."""

    def try_writing(self) -> None:
        """Raise if a write would fail now. It changes nothing."""

    def fetch(self, ids: Iterable[str]) -> dict[str, Record]:
        """Those that exist, deleted ones included."""

    def links_to(self, ids: Sequence[str]) -> list[tuple[str, str]]:
        """The record and the field of each link that names one of these."""

    def first_deletion(self) -> int | None: ...

    def deleted_by(self, ms: int, limit: int) -> list[str]: ...

    def floor(self) -> int:
        """The last event that has been pruned, or 0."""

    def events(self, wanted: Wanted, after: int, end: int, limit: int) -> list[Event]:
        """The first wanted events with `after < id <= end`."""

    def briefly(self, read: Read[T]) -> T:
        """Raises `TooLong` if the read proves long, or is interrupted."""

    def interrupt(self) -> None: ...

    def on_a_snapshot(self, read: Read[T]) -> T:
        """On any thread, beside commits."""

    def fault(self, error: Exception) -> Fault | None:
        """What an error of the store means. None for any other error."""
