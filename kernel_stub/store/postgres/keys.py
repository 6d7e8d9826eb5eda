"""The indexes that manifests declare, as text keys that are worked out here.

SQL indexes would be shared by Spaces whose manifests differ, and cannot read a time out of text.
So each record has a row of `vyre_keys` for each index: `type/index/value/…/place`, where the place
is its order key, or else its `seq`. A key only narrows a search; `matching.py` decides.
"""

import hashlib
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from kernel_stub.store.postgres.matching import place_in, span_of, value_at
from kernel_stub.store.queries import Calendar, Condition, Find, is_sparse, order_bounds, order_key
from kernel_stub.store.rows import Record
from kernel_stub.store.types import RecordType

END = "~"
"""After every character that a key holds."""

_UNSET, _NUMBER = "-", "n"  # Both sort before text, as they do in a comparison.
_PLAIN_TEXT = 24
_MOST_PREFIXES = 10_000
_LONGEST_DIGITS = 15


class Runs(NamedTuple):
    """The keys between `prefix + low` and `prefix + high`, for each prefix."""

    prefixes: list[str]
    low: str
    high: str
    are_places: bool
    """Whether all that follows a prefix is the place."""


class Keys:
    def __init__(self, type: RecordType) -> None:
        self._type = type
        self._indexes = [
            (
                f"{type.name}/{number}/",
                [value_at(type, path) for path in index.fields],
                is_sparse(type, index),
                place_in(type, index.order),
            )
            for number, index in enumerate(type.indexes)
        ]
        self._span = span_of(type) if type.name == "event" else None

    @property
    def signature(self) -> str:
        """It changes with anything that would change a key."""
        type = self._type
        paths = [path for index in type.indexes for path in (*index.fields, index.order) if path]
        names = sorted({path.partition(".")[0] for path in paths} - {"id"})
        facts = [(name, type.kinds[name], type.fields[name].default) for name in names]
        indexes = [(index.fields, index.order) for index in type.indexes]
        return hashlib.sha256(repr((indexes, facts)).encode()).hexdigest()[:12]

    def of(self, record: Record) -> list[str]:
        if record.deleted is not None:
            return []
        keys = []
        for key, values, sparse, place in self._indexes:
            if sparse and values[0](record) is None:
                continue
            for value in values:
                key = f"{key}{_part(value(record))}/"
            keys.append(key + place(record))
        if self._span:
            start, end = self._span(record)
            keys.append(_span_prefix(len(str(end - start))) + order_key((start, 0, record.id)))
        return keys


def runs_of(query: Find) -> Runs:
    """Where its index has all of a query's matches."""
    assert query.index
    prefixes = [f"{query.type.name}/{query.type.indexes.index(query.index)}/"]
    for path in query.index.fields:
        conditions = [condition for condition in query.conditions if condition.path == path]
        values = next((v for c in conditions if (v := pinned(c)) is not None), None)
        if values is None or (len(prefixes) > 1 and len(prefixes) * len(values) > _MOST_PREFIXES):
            return Runs(prefixes, *_between(conditions), are_places=False)
        parts = dict.fromkeys(map(_part, values))
        prefixes = [f"{prefix}{part}/" for prefix in prefixes for part in parts]
    low, high = order_bounds(query)
    return Runs(prefixes, low or "", high or END, are_places=True)


def calendar_runs(query: Calendar) -> Iterator[tuple[str, str]]:
    """Events are filed by the size of their length, so each size needs one short seek back."""
    for digits in range(1, _LONGEST_DIGITS + 1):
        first, last = (
            order_key((query.from_ms - 10**digits, 0, "")),
            order_key((query.to_ms, 0, END)),
        )
        yield _span_prefix(digits) + first, _span_prefix(digits) + last


def pinned(condition: Condition) -> list[Any] | None:
    """The only values that meet a condition, if it names them."""
    _, operator, operand = condition
    if operator == "in":
        return list(operand)
    if operator == "eq":
        return [operand]
    return [None] if operator == "set" and not operand else None


def _between(conditions: list[Condition]) -> tuple[str, str]:
    low, high = "", END
    for _, operator, operand in conditions:
        is_number = isinstance(operand, int | float)
        if operator in ("gt", "gte") and is_number:
            low = max(low, _part(operand))
        elif operator in ("lt", "lte") and is_number:
            low, high = max(low, _NUMBER), min(high, _part(operand) + END)
    return low, high


def _span_prefix(digits: int) -> str:
    return f"event/span/{digits}/"


def _part(value: Any) -> str:
    if value is None:
        return _UNSET
    if not isinstance(value, str):
        # A float's bits sort as the number does, once the sign is turned round.
        (bits,) = struct.unpack(">Q", struct.pack(">d", max(min(value, 1e308), -1e308) + 0.0))
        return f"{_NUMBER}{bits ^ (2**64 - 1 if bits >> 63 else 2**63):016x}"
    if len(value) <= _PLAIN_TEXT and value.isascii() and value.isalnum():
        return f"t{value}"
    return f"u{hashlib.blake2b(value.encode(), digest_size=12).hexdigest()}"
