"""A field is declared once, as an annotation on its struct. All else is derived from that.

A `Table` collects a struct's declarations. Tool inputs, storage, views, change events and the
archive all go through it, so none of them keeps a list of names.
"""

from collections.abc import Callable, Mapping
from datetime import date
from enum import Enum, auto
from itertools import compress
from operator import ne
from typing import Any, NamedTuple, get_type_hints

import msgspec
from msgspec.structs import astuple

from vyre_planner.model.values import Value

Json = dict[str, Any]


class SetBy(Enum):
    CALLER = auto()
    """Stored as the caller gives it."""
    SCHEDULE = auto()
    """Given by the caller, and worked out together with the other time fields."""
    LIFECYCLE = auto()
    """Given by the caller, and changed only by its own rule."""
    PLANNER = auto()
    """No tool takes it."""


class Field(NamedTuple):
    value: Value
    doc: str | None = None
    """Describes the tools' input, to people and to agents."""
    set_by: SetBy = SetBy.CALLER
    kinds: tuple[str, ...] = ()
    """The only kinds of item that have it. Empty for all."""
    person_only: str | None = None
    """What an agent is told that it may not do, if only the person sets it."""
    announced: bool = True
    """Whether `planner.changed` names it."""
    shown: bool = True
    """Whether the tools answer with it."""


class Table(dict[str, Field]):
    """The fields of a struct, by name and in order."""

    def __init__(self, struct: type[msgspec.Struct]) -> None:
        for name, hint in get_type_hints(struct, include_extras=True).items():
            for note in getattr(hint, "__metadata__", ()):
                self[name] = note
        self._attributes = struct.__struct_fields__
        self._dumps = {name: field.value.dump for name, field in self.items() if field.value.dump}
        self.defaults = {
            field.name: None if field.required else field.default
            for field in msgspec.structs.fields(struct)
            if field.name in self
        }
        # msgspec writes the other values as we do.
        self._own_spellings = frozenset(
            name for name, dump in self._dumps.items() if dump not in (str, date.isoformat)
        )
        self._loads = {name: field.value.load for name, field in self.items()}

    def where(self, holds: Callable[[Field], object]) -> tuple[str, ...]:
        return tuple(name for name, field in self.items() if holds(field))

    def parse(self, given: Mapping[str, Any]) -> Json:
        """A caller's values, checked and typed. A null, and a name that is no field, stay."""
        return {
            name: self[name].value.parse(name, value)
            if value is not None and name in self
            else value
            for name, value in given.items()
        }

    def load(self, stored: Mapping[str, Any]) -> Json:
        """Stored values, typed. A null, and a name that is no field, are left out."""
        loads = self._loads
        return {
            name: loads[name](name, value)
            for name, value in stored.items()
            if value is not None and name in loads
        }

    def dump(self, values: Json) -> Json:
        """Turn typed values into JSON, in place."""
        for name, value in values.items():
            if value is not None and name in self._dumps:
                values[name] = self._dumps[name](value)
        return values

    def set_in(self, struct: msgspec.Struct) -> Json:
        """The JSON of the attributes that are not at their defaults, which the struct omits."""
        data: Json = msgspec.to_builtins(struct)
        for name in self._own_spellings.intersection(data):
            data[name] = self._dumps[name](getattr(struct, name))
        return data

    def differing(self, old: msgspec.Struct, new: msgspec.Struct) -> list[str]:
        """The names of the attributes that differ, whether or not they are fields."""
        return list(compress(self._attributes, map(ne, astuple(old), astuple(new))))
