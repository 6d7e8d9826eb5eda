"""What can be asked of a store, checked once, so that every backend refuses and orders alike."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from kernel_stub.errors import KernelError, nearest, shown
from kernel_stub.manifest import IndexSpec
from kernel_stub.store.rows import Json
from kernel_stub.store.types import RecordType, ms_of

Position = tuple[int | None, int, str]
"""A record's place in an order: the field's value, `created` and `id`."""

RANGES = ("gt", "gte", "lt", "lte")
TIMES = ("datetime", "moment")
DAY_MS = 86_400_000
# An order is one text key, so that a page starts with one seek however many values tie.
YEAR_ONE_MS = 62_135_596_800_000
UNSET = 900_000_000_000_000

_PATH = re.compile(r"[\w-]+(\.[\w-]+)*", re.ASCII)


class Condition(NamedTuple):
    path: str
    operator: str
    """`eq`, `in`, `set`, `contains`, or one of `RANGES`."""
    operand: Any


class Find(Struct):
    type: RecordType
    conditions: list[Condition]
    index: IndexSpec | None
    """The first declared index that serves the conditions."""
    order: str | None = None
    descending: bool = False
    after: str | Position | None = None
    limit: int | None = None
    deleted: bool = False


class Calendar(Struct):
    """The events with no `rrule` that touch a span, by their start."""

    type: RecordType
    from_ms: int
    to_ms: int
    limit: int | None


class LinkingTo(Struct):
    id: str


Query = Find | Calendar | LinkingTo


def find(type: RecordType, where: Json, order: str | None = None) -> Find:
    if order:
        check_path(type, order)
    conditions = [one for path, wanted in where.items() for one in _conditions(type, path, wanted)]
    index = next((index for index in type.indexes if _serves(type, index, where, order)), None)
    return Find(type, conditions, index, order)


def check_path(type: RecordType, path: str) -> None:
    if path != "id":
        name, _, inside = path.partition(".")
        field = type.field(name)
        if not _PATH.fullmatch(path) or (inside and field.type != "json"):
            raise KernelError("bad_input", f"{shown(path)} is not a path into a JSON field.")


def check_indexes(type: RecordType) -> None:
    for index in type.indexes:
        if not index.fields and not index.order:
            raise KernelError("bad_input", f"An index of {type.name} names no field.")
        for path in filter(None, [*index.fields, index.order]):
            check_path(type, path)


def is_sparse(type: RecordType, index: IndexSpec) -> bool:
    """An index with no order leaves out records that lack its first field, so they cost less."""
    return not index.order and not type.field(index.fields[0].partition(".")[0]).default


def order_key(position: Position) -> str:
    value, created, id = position
    value = UNSET if value is None else max(min(value, UNSET - 1), -YEAR_ONE_MS)
    return f"{int(value + YEAR_ONE_MS):015d}{created:015d}{id}"


def order_bounds(query: Find) -> tuple[str | None, str | None]:
    """The run of order keys, in the query's index, that holds all its matches."""
    lows, highs = [], []
    for path, operator, operand in query.conditions:
        if query.index and path == query.index.order and isinstance(operand, int):
            if operator in ("eq", "gt", "gte"):
                lows.append(order_key((operand, 0, "")))
            if operator in ("eq", "lt", "lte"):
                highs.append(order_key((operand, UNSET, "")))
    return max(lows, default=None), min(highs, default=None)


def _conditions(type: RecordType, path: str, wanted: Any) -> Iterator[Condition]:
    check_path(type, path)
    if wanted is None:
        yield Condition(path, "set", False)
    elif isinstance(wanted, list):
        yield Condition(path, "in", [_operand(type, path, one) for one in wanted])
    elif not isinstance(wanted, dict):
        yield Condition(path, "eq", _operand(type, path, wanted))
    else:
        for operator, operand in wanted.items():
            if operator in RANGES:
                yield Condition(path, operator, _operand(type, path, operand))
            elif operator == "set":
                if not isinstance(operand, bool):
                    message = f"set cannot be {shown(operand)}. Give true or false."
                    raise KernelError("bad_input", message)
                yield Condition(path, operator, operand)
            elif operator == "contains":
                yield Condition(path, operator, _operand(type, "", str(operand).casefold()))
            else:
                hint = nearest(operator, [*RANGES, "set", "contains"])
                raise KernelError("bad_input", f"{shown(operator)} is not an operator. {hint}")


def _operand(type: RecordType, path: str, value: Any) -> Any:
    try:
        if isinstance(value, str):
            value.encode()  # Half of a surrogate pair is no text.
            return ms_of(value) if type.kinds.get(path) in TIMES else value
        if isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
            return value
    except UnicodeError:
        raise KernelError("bad_input", "Some of this text is not Unicode. Type it again.") from None
    except (ValueError, OverflowError):
        pass
    raise KernelError("bad_input", f"{path} cannot be compared with {shown(value)}.")


def _serves(type: RecordType, index: IndexSpec, where: Json, order: str | None) -> bool:
    if not index.fields:
        return index.order == order or index.order in where
    if not all(path in where for path in index.fields):
        return False
    first = where[index.fields[0]]
    return not (is_sparse(type, index) and first in (None, {"set": False}, {}))
