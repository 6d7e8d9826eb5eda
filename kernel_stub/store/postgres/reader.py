"""Finding a Space's records: an index names the candidates, and each is then checked."""

import heapq
import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from kernel_stub.store.backend import TooLong
from kernel_stub.store.postgres import keys
from kernel_stub.store.postgres.matching import meets, place_in, span_of
from kernel_stub.store.postgres.pool import Rows
from kernel_stub.store.queries import Calendar, Find, Query, order_key
from kernel_stub.store.rows import Record, records_of

Ask = Callable[[str, Mapping[str, Any]], Rows]

_PAGE = 500
_COLUMNS = "r.id, type, version, created, updated, deleted, creator, r.seq, data"
_FETCH = f"""
SELECT {_COLUMNS} FROM vyre_records AS r
WHERE id = ANY(string_to_array(%(ids)s, ',')) AND space = %(space)s
"""
_OF_TYPE = "FROM vyre_records AS r WHERE space = %(space)s AND type = %(type)s"
_TYPE_PAGE = f"""
SELECT {_COLUMNS} {_OF_TYPE} AND deleted IS NULL
AND seq > %(low)s::bigint AND seq < %(high)s::bigint ORDER BY seq {{0}} LIMIT %(limit)s::bigint
"""
# LIMIT and OFFSET keep each lateral query a seek of its own.
_INDEX_PAGE = f"""
SELECT {_COLUMNS} FROM (
    SELECT k.* FROM unnest(%(prefixes)s::text[]) AS prefix, LATERAL (
        SELECT id, substr(key, length(prefix) + 1) AS place FROM vyre_keys
        WHERE space = %(space)s AND key > prefix || %(low)s AND key < prefix || %(high)s
        ORDER BY key {{0}} LIMIT %(limit)s::bigint
    ) AS k ORDER BY place {{0}} LIMIT %(limit)s::bigint
) AS k, LATERAL (SELECT * FROM vyre_records WHERE id = k.id AND space = %(space)s OFFSET 0) AS r
ORDER BY place {{0}}
"""
_IN_RUNS = """
SELECT k.* FROM unnest(%(lows)s::text[], %(highs)s::text[]) AS run(low, high), LATERAL (
    SELECT seq, id FROM vyre_keys WHERE space = %(space)s AND key > low AND key < high OFFSET 0
) AS k
"""
_DELETED = f"SELECT seq, id {_OF_TYPE} AND deleted IS NOT NULL"
_LINKING = "SELECT source FROM vyre_links WHERE target = %(id)s AND space = %(space)s"


def listed(ids: Iterable[Any]) -> str:
    """Ids as one value. What could not be an id is left out."""
    return ",".join(id for id in ids if isinstance(id, str) and id.isascii() and id.isalnum())


def fetch(ask: Ask, space: int, ids: Iterable[str]) -> list[Record]:
    return records_of(ask(_FETCH, {"space": space, "ids": listed(ids)}))


class Reader:
    """It gives up with `TooLong` once it has read `most_rows`. `indexed` names types with keys."""

    def __init__(
        self, ask: Ask, space: int, indexed: Container[str], last_event: int, most_rows: float
    ) -> None:
        self._ask, self._space, self._indexed = ask, space, indexed
        self.last_event, self._rows_left = last_event, most_rows

    def records(self, query: Query) -> list[Record]:
        if isinstance(query, Find):
            return self._find(query)
        if isinstance(query, Calendar):
            return self._calendar(query)
        sources = {id for (id,) in self._all(_LINKING, id=listed([query.id]))}
        linked = [record for record in self._fetched(list(sources)) if record.deleted is None]
        return sorted(linked, key=lambda record: record.seq)

    def count(self, query: Find) -> int:
        if not query.conditions:
            return self._count(f"SELECT {_OF_TYPE} AND deleted IS NULL", type=query.type.name)
        if self._is_all_in_the_key(query):
            return self._count(_IN_RUNS, **_bounds(keys.runs_of(query)))
        return sum(1 for _ in _matches(query, self._candidates(query, "", keys.END)[0]))

    def _is_all_in_the_key(self, query: Find) -> bool:
        """Not for numbers, since large ones share a key."""
        if not self._uses_index(query) or not query.index:
            return False
        values = [keys.pinned(condition) for condition in query.conditions]
        return (
            sorted(condition.path for condition in query.conditions) == sorted(query.index.fields)
            and all(v is not None and all(isinstance(one, str) for one in v) for v in values)
            and keys.runs_of(query).are_places
        )

    def _uses_index(self, query: Find) -> bool:
        return bool(query.index) and query.type.name in self._indexed

    def _find(self, query: Find) -> list[Record]:
        place, after = place_in(query.type, query.order), None
        if isinstance(query.after, str):
            after = next(map(place, self._fetched([query.after])), None)
            if after is None:
                return []
        elif query.after:
            after = order_key(query.after)
        low, high = ("", after or keys.END) if query.descending else (after or "", keys.END)
        candidates, are_in_order = self._candidates(query, low, high)
        found = _matches(query, candidates)
        if after:
            found = (record for record in found if low < place(record) < high)
        if are_in_order:
            return list(islice(found, query.limit or None))
        if not query.limit:
            return sorted(found, key=place, reverse=query.descending)
        first = heapq.nlargest if query.descending else heapq.nsmallest
        return first(query.limit, found, key=place)

    def _candidates(self, query: Find, low: str, high: str) -> tuple[Iterator[Record], bool]:
        """At least the matches with a place between these, and whether they come in order."""
        named = (keys.pinned(c) for c in query.conditions if c.path == "id")
        if (ids := next((ids for ids in named if ids is not None), None)) is not None:
            return self._fetched(list(dict.fromkeys(ids))), False
        if query.deleted:
            rows = self._all(_DELETED, type=query.type.name)
        elif query.index and self._uses_index(query):
            runs = keys.runs_of(query)
            if runs.are_places and query.index.order == query.order:
                low, high = max(low, runs.low), min(high, runs.high)
                return self._pages(_INDEX_PAGE, query, low, high, prefixes=runs.prefixes), True
            rows = self._all(_IN_RUNS, **_bounds(runs))
        else:
            return self._of_type(query, low, high), query.order is None
        if query.order is None:
            rows = [row for row in rows if low < f"{row[0]:015d}" < high]
        rows.sort(reverse=query.descending)
        return self._fetched([id for _, id in rows], query.limit), query.order is None

    def _of_type(self, query: Find, low: str, high: str) -> Iterator[Record]:
        if query.order:
            query, low, high = Find(query.type, [], None), "", keys.END
        high = high if high.isdigit() else "9" * 15
        return self._pages(_TYPE_PAGE, query, low or "0", high, type=query.type.name)

    def _pages(self, sql: str, query: Find, low: str, high: str, **values: Any) -> Iterator[Record]:
        sql = sql.format("DESC" if query.descending else "ASC")
        place, size = place_in(query.type, query.order), min(query.limit or _PAGE, _PAGE)
        while True:
            page = records_of(self._rows(sql, low=low, high=high, limit=size, **values))
            yield from page
            if len(page) < size:
                return
            low, high = (low, place(page[-1])) if query.descending else (place(page[-1]), high)
            size = min(size * 4, _PAGE)

    def _calendar(self, query: Calendar) -> list[Record]:
        if query.type.name in self._indexed:
            lows, highs = map(list, zip(*keys.calendar_runs(query), strict=True))
            events = self._fetched([id for _, id in self._all(_IN_RUNS, lows=lows, highs=highs)])
        else:
            events = self._of_type(Find(query.type, [], None), "", keys.END)
        span, found = span_of(query.type), []
        for event in events:
            start, end = span(event)
            if start <= query.to_ms and end >= query.from_ms and "rrule" not in event.data:
                found.append((start, len(str(end - start)), event.seq, event))
        return [event for *_, event in sorted(found)[: query.limit or None]]

    def _fetched(self, ids: Sequence[str], first_page: int | None = None) -> Iterator[Record]:
        """In the order given."""
        done, size = 0, min(first_page or _PAGE, _PAGE)
        while page := ids[done : done + size]:
            found = {r.id: r for r in records_of(self._rows(_FETCH, ids=listed(page)))}
            yield from (found[id] for id in page if id in found)
            done, size = done + size, _PAGE

    def _count(self, sql: str, **values: Any) -> int:
        [(count,)] = self._rows(f"SELECT count(*) FROM ({self._bounded(sql)}) AS found", **values)
        self._spend(count)
        return int(count)

    def _all(self, sql: str, **values: Any) -> Rows:
        return self._rows(self._bounded(sql), **values)

    def _bounded(self, sql: str) -> str:
        return f"{sql} LIMIT %(most)s::bigint"

    def _rows(self, sql: str, **values: Any) -> Rows:
        most = None if self._rows_left == math.inf else self._rows_left + 1
        rows = self._ask(sql, {"space": self._space, "most": most, **values})
        self._spend(len(rows))
        return rows

    def _spend(self, rows: int) -> None:
        self._rows_left -= rows
        if self._rows_left < 0:
            raise TooLong


def _matches(query: Find, candidates: Iterator[Record]) -> Iterator[Record]:
    name, deleted = query.type.name, query.deleted
    found: Iterator[Record] = (
        r for r in candidates if r.type == name and (r.deleted is not None) == deleted
    )
    for condition in query.conditions:
        found = filter(meets(query.type, condition), found)
    return found


def _bounds(runs: keys.Runs) -> dict[str, list[str]]:
    return {
        "lows": [prefix + runs.low for prefix in runs.prefixes],
        "highs": [prefix + runs.high for prefix in runs.prefixes],
    }
