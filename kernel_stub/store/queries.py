"""SQL for finding records, and the indexes that serve it. Values are always bound."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from kernel_stub.errors import KernelError, nearest, shown
from kernel_stub.manifest import IndexSpec
from kernel_stub.store.rows import COLUMNS, Json, encode
from kernel_stub.store.types import RecordType, ms_of

Position = tuple[int | None, int, str]
Query = tuple[str, list[Any]]

_PATH = re.compile(r"[\w-]+(\.[\w-]+)*", re.ASCII)
_RANGES = {"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
_TIMES = ("datetime", "moment")
# An order is one text key, so that a page starts with one seek however many values tie.
_YEAR_ONE_MS = 62_135_596_800_000
_UNSET = 900_000_000_000_000
_DAY_MS = 86_400_000


def _value(type: RecordType, path: str) -> str:
    if path == "id":
        return "id"
    name, _, inside = path.partition(".")
    field = type.field(name)
    if not _PATH.fullmatch(path) or (inside and field.type != "json"):
        raise KernelError("bad_input", f"{shown(path)} is not a path into a JSON field.")
    raw = f"json_extract(data, '$.{path}')"
    if field.default:
        return f"ifnull({raw}, '{field.default}')"
    ms = f"CAST(round((julianday({raw}) - 2440587.5) * {_DAY_MS}) AS INTEGER)"
    if type.kinds[name] == "moment":
        return f"iif(typeof({raw}) = 'text', {ms}, {raw})"
    return ms if field.type == "datetime" else raw


def _order_key(type: RecordType, path: str) -> str:
    value = _value(type, path)
    if type.kinds.get(path) not in _TIMES:
        value = f"max(min({value}, {_UNSET - 1}), {-_YEAR_ONE_MS})"
    value = f"ifnull({value}, {_UNSET}) + {_YEAR_ONE_MS}"
    return f"printf('%015d%015d%s', {value}, created, id)"


def _key_of(position: Position) -> str:
    value, created, id = position
    value = _UNSET if value is None else max(min(value, _UNSET - 1), -_YEAR_ONE_MS)
    return f"{int(value + _YEAR_ONE_MS):015d}{created:015d}{id}"


def _is_sparse(type: RecordType, index: IndexSpec) -> bool:
    """An index with no order leaves out records that lack its first field, so they cost less."""
    return not index.order and not type.field(index.fields[0].partition(".")[0]).default


def _scope(type: RecordType, index: IndexSpec | None) -> str:
    scope = f"type = '{type.name}' AND deleted IS NULL"
    if index and _is_sparse(type, index):
        return f"{scope} AND {_value(type, index.fields[0])} IS NOT NULL"
    return scope


def _index(type: RecordType, index: IndexSpec) -> tuple[str, str]:
    if not index.fields and not index.order:
        raise KernelError("bad_input", f"An index of {type.name} names no field.")
    keys = [_value(type, path) for path in index.fields]
    keys += [_order_key(type, index.order)] if index.order else []
    return _named(type, f"({', '.join(keys)}) WHERE {_scope(type, index)}")


def _named(type: RecordType, definition: str) -> tuple[str, str]:
    return f"{type.name}:{hashlib.sha256(definition.encode()).hexdigest()[:12]}", definition


def _span(event: RecordType) -> tuple[str, str, str]:
    """An event's start, its end, and how many digits its length has."""
    start = _value(event, "starts_at")
    end = f"max(ifnull({_value(event, 'ends_at')}, {start} + {_DAY_MS}), {start})"
    return start, end, f"length({end} - {start})"


def _span_index(event: RecordType) -> tuple[str, str]:
    start, _, digits = _span(event)
    return _named(event, f"({digits}, {start}) WHERE {_scope(event, None)}")


def indexes_of(type: RecordType) -> dict[str, str]:
    """Definitions by name. A name changes with its definition, so a stale index is replaced."""
    indexes = dict(_index(type, index) for index in type.indexes)
    return indexes | dict([_span_index(type)]) if type.name == "event" else indexes


def _bound(type: RecordType, path: str, value: Any) -> Any:
    try:
        if isinstance(value, str) and type.kinds.get(path) in _TIMES:
            return ms_of(value)
    except (ValueError, OverflowError):
        pass
    else:
        if isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**63):
            return value
    raise KernelError("bad_input", f"{path} cannot be compared with {shown(value)}.")


def _terms(type: RecordType, path: str, wanted: Any) -> Iterator[Query]:
    value = _value(type, path)
    if wanted is None:
        yield f"{value} IS NULL", []
    elif isinstance(wanted, list):
        values = encode([_bound(type, path, one) for one in wanted]).decode()
        yield f"{value} IN (SELECT value FROM json_each(?))", [values]
    elif not isinstance(wanted, dict):
        yield f"{value} = ?", [_bound(type, path, wanted)]
    else:
        for operator, operand in wanted.items():
            if operator in _RANGES:
                yield f"{value} {_RANGES[operator]} ?", [_bound(type, path, operand)]
            elif operator == "set":
                if not isinstance(operand, bool):
                    message = f"set cannot be {shown(operand)}. Give true or false."
                    raise KernelError("bad_input", message)
                yield f"{value} IS {'NOT ' * operand}NULL", []
            elif operator == "contains":
                yield f"holds({value}, ?)", [str(operand).casefold()]
            else:
                hint = nearest(operator, [*_RANGES, "set", "contains"])
                raise KernelError("bad_input", f"{shown(operator)} is not an operator. {hint}")


def _order_range(type: RecordType, path: str, wanted: Any) -> Iterator[Query]:
    """A condition on an index's order, as the run of keys that holds its matches."""
    key = _order_key(type, path)
    bounds = wanted if isinstance(wanted, dict) else {"gte": wanted, "lte": wanted}
    for operator, operand in bounds.items():
        if operator in _RANGES and isinstance(bound := _bound(type, path, operand), int):
            if operator.startswith("g"):
                yield f"{key} >= ?", [_key_of((bound, 0, ""))]
            else:
                yield f"{key} <= ?", [_key_of((bound, _UNSET, ""))]


def _serves(type: RecordType, index: IndexSpec, where: Json, order: str | None) -> bool:
    if not index.fields:
        return index.order == order or index.order in where
    if not all(path in where for path in index.fields):
        return False
    first = where[index.fields[0]]
    return not (_is_sparse(type, index) and first in (None, {"set": False}, {}))


def _matching(
    type: RecordType, where: Json, order: str | None, deleted: bool, more: list[Query]
) -> Query:
    terms = [term for path, wanted in where.items() for term in _terms(type, path, wanted)] + more
    index = next((i for i in type.indexes if _serves(type, i, where, order)), None)
    if deleted:
        source = f"INDEXED BY by_deleted WHERE type = '{type.name}' AND deleted IS NOT NULL"
    elif "id" in where:
        source = f"INDEXED BY by_id WHERE {_scope(type, None)}"
    elif index is None:
        source = f"INDEXED BY by_type WHERE {_scope(type, None)}"
    else:
        source = f'INDEXED BY "{_index(type, index)[0]}" WHERE {_scope(type, index)}'
        if index.order and not isinstance(where.get(index.order), list | None):
            terms += _order_range(type, index.order, where[index.order])
    conditions = "".join(f" AND {sql}" for sql, _ in terms)
    return f"FROM records {source}{conditions}", [v for _, values in terms for v in values]


def find_query(
    type: RecordType,
    where: Json,
    order: str | None,
    descending: bool,
    after: str | Position | None,
    limit: int | None,
    deleted: bool,
) -> Query:
    key = _order_key(type, order) if order else "seq"
    beyond = f"{key} {'<' if descending else '>'}"
    more: list[Query] = []
    if isinstance(after, str):
        more = [(f"{beyond} (SELECT {key} FROM records WHERE id = ?)", [after])]
    elif after:
        more = [(f"{beyond} ?", [_key_of(after)])]
    source, values = _matching(type, where, order, deleted, more)
    sql = f"SELECT {COLUMNS} {source} ORDER BY {key}{' DESC' * descending} LIMIT ?"
    return sql, [*values, limit or -1]


def count_query(type: RecordType, where: Json) -> Query:
    source, values = _matching(type, where, None, False, [])
    return f"SELECT count(*) {source}", values


def calendar_sql(event: RecordType) -> str:
    """Events that touch the span from ?1 to ?2, at most ?3 of them.

    Events are filed by the size of their length, so each size needs only one short seek back
    from the span's start, however many events the years before it hold.
    """
    start, end, digits = _span(event)
    sizes = ", ".join(f"({size}, {10**size})" for size in range(1, 16))
    return (
        f"WITH sizes(digits, longest) AS (VALUES {sizes}) SELECT {COLUMNS} FROM sizes CROSS JOIN "
        f'records INDEXED BY "{_span_index(event)[0]}" WHERE {_scope(event, None)} '
        f"AND {digits} = digits AND {start} BETWEEN ?1 - longest AND ?2 AND {end} >= ?1 "
        f"AND {_value(event, 'rrule')} IS NULL ORDER BY {start} LIMIT ?3"
    )
