"""SQLite's SQL for each query, and the indexes that serve it. Values are always bound."""

import hashlib
from functools import lru_cache
from typing import Any

from kernel_stub.manifest import IndexSpec
from kernel_stub.store.queries import (
    DAY_MS,
    TIMES,
    UNSET,
    YEAR_ONE_MS,
    Calendar,
    Condition,
    Find,
    Query,
    is_sparse,
    order_bounds,
    order_key,
)
from kernel_stub.store.rows import encode
from kernel_stub.store.types import RecordType

Sql = tuple[str, list[Any]]

COLUMNS = "id, type, version, created, updated, deleted, creator, seq, CAST(data AS BLOB)"
_COMPARISONS = {"eq": "=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}


def records_sql(query: Query) -> Sql:
    if isinstance(query, Find):
        return _find_sql(query)
    if isinstance(query, Calendar):
        return _calendar_sql(query.type), [query.from_ms, query.to_ms, query.limit or -1]
    linked = "deleted IS NULL AND id IN (SELECT source FROM links WHERE target = ?)"
    return f"SELECT {COLUMNS} FROM records WHERE {linked} ORDER BY +seq", [query.id]


def count_sql(query: Find) -> Sql:
    source, values = _matching(query, [])
    return f"SELECT count(*) {source}", values


def _value(type: RecordType, path: str) -> str:
    if path == "id":
        return "id"
    name = path.partition(".")[0]
    field = type.field(name)
    raw = f"json_extract(data, '$.{path}')"
    if field.default:
        return f"ifnull({raw}, '{field.default}')"
    ms = f"CAST(round((julianday({raw}) - 2440587.5) * {DAY_MS}) AS INTEGER)"
    if type.kinds[name] == "moment":
        return f"iif(typeof({raw}) = 'text', {ms}, {raw})"
    return ms if field.type == "datetime" else raw


def _order_key(type: RecordType, path: str) -> str:
    value = _value(type, path)
    if type.kinds.get(path) not in TIMES:
        value = f"max(min({value}, {UNSET - 1}), {-YEAR_ONE_MS})"
    value = f"ifnull({value}, {UNSET}) + {YEAR_ONE_MS}"
    return f"printf('%015d%015d%s', {value}, created, id)"


def _scope(type: RecordType, index: IndexSpec | None) -> str:
    scope = f"type = '{type.name}' AND deleted IS NULL"
    if index and is_sparse(type, index):
        return f"{scope} AND {_value(type, index.fields[0])} IS NOT NULL"
    return scope


def _index(type: RecordType, index: IndexSpec) -> tuple[str, str]:
    keys = [_value(type, path) for path in index.fields]
    keys += [_order_key(type, index.order)] if index.order else []
    return _named(type, f"({', '.join(keys)}) WHERE {_scope(type, index)}")


def _named(type: RecordType, definition: str) -> tuple[str, str]:
    return f"{type.name}:{hashlib.sha256(definition.encode()).hexdigest()[:12]}", definition


def _span(event: RecordType) -> tuple[str, str, str]:
    """An event's start, its end, and how many digits its length has."""
    start = _value(event, "starts_at")
    end = f"max(ifnull({_value(event, 'ends_at')}, {start} + {DAY_MS}), {start})"
    return start, end, f"length({end} - {start})"


def _span_index(event: RecordType) -> tuple[str, str]:
    start, _, digits = _span(event)
    return _named(event, f"({digits}, {start}) WHERE {_scope(event, None)}")


def indexes_of(type: RecordType) -> dict[str, str]:
    """Definitions by name. A name changes with its definition, so a stale index is replaced."""
    indexes = dict(_index(type, index) for index in type.indexes)
    return indexes | dict([_span_index(type)]) if type.name == "event" else indexes


def _term(type: RecordType, condition: Condition) -> Sql:
    path, operator, operand = condition
    value = _value(type, path)
    if operator == "set":
        return f"{value} IS {'NOT ' * operand}NULL", []
    if operator == "in":
        return f"{value} IN (SELECT value FROM json_each(?))", [encode(operand).decode()]
    if operator == "contains":
        return f"holds({value}, ?)", [operand]
    return f"{value} {_COMPARISONS[operator]} ?", [operand]


def _matching(query: Find, more: list[Sql]) -> Sql:
    type, index = query.type, query.index
    terms = [_term(type, condition) for condition in query.conditions] + more
    if query.deleted:
        source = f"INDEXED BY by_deleted WHERE type = '{type.name}' AND deleted IS NOT NULL"
    elif any(condition.path == "id" for condition in query.conditions):
        source = f"INDEXED BY by_id WHERE {_scope(type, None)}"
    elif index is None:
        source = f"INDEXED BY by_type WHERE {_scope(type, None)}"
    else:
        source = f'INDEXED BY "{_index(type, index)[0]}" WHERE {_scope(type, index)}'
        for comparison, bound in zip((">=", "<="), order_bounds(query), strict=True):
            if bound and index.order:
                terms.append((f"{_order_key(type, index.order)} {comparison} ?", [bound]))
    conditions = "".join(f" AND {sql}" for sql, _ in terms)
    return f"FROM records {source}{conditions}", [v for _, values in terms for v in values]


def _find_sql(query: Find) -> Sql:
    key = _order_key(query.type, query.order) if query.order else "seq"
    beyond = f"{key} {'<' if query.descending else '>'}"
    more: list[Sql] = []
    if isinstance(query.after, str):
        more = [(f"{beyond} (SELECT {key} FROM records WHERE id = ?)", [query.after])]
    elif query.after:
        more = [(f"{beyond} ?", [order_key(query.after)])]
    source, values = _matching(query, more)
    sql = f"SELECT {COLUMNS} {source} ORDER BY {key}{' DESC' * query.descending} LIMIT ?"
    return sql, [*values, query.limit or -1]


@lru_cache(maxsize=1)
def _calendar_sql(event: RecordType) -> str:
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
