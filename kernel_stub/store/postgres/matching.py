"""Conditions and orders, worked out on records in memory exactly as SQLite works them out."""

import operator
from collections.abc import Callable
from typing import Any

from kernel_stub.store.queries import DAY_MS, TIMES, UNSET, Condition, order_key
from kernel_stub.store.rows import Record, encode
from kernel_stub.store.types import RecordType, ms_of

Value = Callable[[Record], Any]
"""A record's number, text or None. A time is its ms, and a list or an object is its JSON."""

_COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def value_at(type: RecordType, path: str) -> Value:
    if path == "id":
        return lambda record: record.id
    name, *inside = path.split(".")
    default, is_time = type.fields[name].default, type.kinds[name] in TIMES

    def value(record: Record) -> Any:
        found = record.data.get(name)
        if found is None:
            return default
        for key in inside:
            found = found.get(key) if isinstance(found, dict) else None
        if isinstance(found, str):
            return _ms(found) if is_time else found
        if found is None:
            return default
        return found if isinstance(found, int | float) else encode(found).decode()

    return value


def place_in(type: RecordType, order: str | None) -> Callable[[Record], str]:
    """A text that sorts records in an order, or else as they were made."""
    if order is None:
        return lambda record: f"{record.seq:015d}"
    value = value_at(type, order)

    def place(record: Record) -> str:
        found = value(record)
        return order_key((UNSET if isinstance(found, str) else found, record.created, record.id))

    return place


def span_of(event: RecordType) -> Callable[[Record], tuple[int, int]]:
    starts_at, ends_at = value_at(event, "starts_at"), value_at(event, "ends_at")

    def span(record: Record) -> tuple[int, int]:
        start, end = starts_at(record), ends_at(record)
        return start, start + DAY_MS if end is None else max(end, start)

    return span


def meets(type: RecordType, condition: Condition) -> Callable[[Record], bool]:
    path, name, operand = condition
    value = value_at(type, path)
    if name == "set":
        return lambda record: (value(record) is not None) == operand
    if name == "contains":
        return lambda record: isinstance(v := value(record), str) and operand in v.casefold()
    if name in ("eq", "in"):
        wanted = set(operand) if name == "in" else {operand}
        return lambda record: value(record) in wanted
    compare, bound = _COMPARISONS[name], _ranked(operand)
    return lambda record: (v := value(record)) is not None and compare(_ranked(v), bound)


def _ranked(value: Any) -> tuple[bool, Any]:
    """Every number is less than any text."""
    return isinstance(value, str), value


def _ms(text: str) -> int | None:
    try:
        return ms_of(text)
    except (ValueError, OverflowError):  # It was stored when the field had another type.
        return None
