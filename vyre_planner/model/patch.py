"""A patch: the fields that a caller gave for an item, checked and typed once."""

from collections.abc import Iterable, Mapping
from datetime import time
from typing import Any, Self

import msgspec

from vyre_planner.model.fields import Json, SetBy
from vyre_planner.model.item import FIELDS, Kind, State
from vyre_planner.model.overrides import Override

TimeText = int | float | str
"""A time as it was given: UTC ms, ISO 8601, an offset such as `+30m`, or words."""

WHEN = ("at", "in_ms", "due", "date", "wall")
"""The ways to say when."""
SCHEDULING = frozenset({*WHEN, *FIELDS.where(lambda field: field.set_by is SetBy.SCHEDULE)})


class Patch(msgspec.Struct, frozen=True, gc=False):
    """The fields that rules single out are attributes, which are None if not given or cleared.

    `name in patch` tells whether a field was given at all.
    """

    values: Json
    """All that was given, by name. None clears a field."""
    kind: Kind | None = None
    state: State | None = None
    title: str | None = None
    body: str | None = None
    at: TimeText | None = None
    in_ms: int | None = None
    due: TimeText | None = None
    date: str | None = None
    wall: time | None = None
    tz: str | None = None
    floating: bool | None = None
    repeat: Json | str | None = None
    duration_ms: int | None = None
    end: TimeText | None = None
    all_day: bool | None = None
    exceptions: tuple[Override, ...] | None = None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """From JSON, which is refused here if it is wrong in itself."""
        return cls.of(FIELDS.parse(given))

    @classmethod
    def of(cls, values: Json) -> Self:
        """From values that are typed already."""
        return cls(values, *map(values.get, _ATTRIBUTES))

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def has_any(self, names: Iterable[str]) -> bool:
        return not self.values.keys().isdisjoint(names)

    @property
    def has_time(self) -> bool:
        return self.has_any((*WHEN, "repeat", "duration_ms"))

    def clears(self, name: str) -> bool:
        return name in self.values and self.values[name] is None

    def only(self, names: frozenset[str]) -> Self:
        return self.of({name: value for name, value in self.values.items() if name in names})


_ATTRIBUTES = Patch.__struct_fields__[1:]
