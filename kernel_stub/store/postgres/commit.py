"""A commit is one statement, so that no lock ever waits on a process that may freeze.

It takes effect only if the Space's row still names this holder, this epoch and the commit before
it. That fences a leader that has been replaced, and lets a commit whose answer was lost be sent
again: it cannot take effect twice, and the row then tells whether it did once.
"""

import time
from collections.abc import Mapping
from typing import Any

import psycopg

from kernel_stub.errors import KernelError
from kernel_stub.store.backend import Changes
from kernel_stub.store.postgres.keys import Keys
from kernel_stub.store.postgres.lease import Claim
from kernel_stub.store.postgres.server import Connection
from kernel_stub.store.rows import Record

_DOUBT_S = 30

_OURS = "name = %(name)s AND holder = %(holder)s AND epoch = %(epoch)s"
FENCE = f"""
WITH fence AS (
    UPDATE vyre_spaces SET last_commit = %(commit)s::bigint, last_event = %(last_event)s::bigint,
        last_seq = %(last_seq)s::bigint, indexed = coalesce(%(indexed)s, indexed)
    WHERE {_OURS} AND last_commit = %(last_commit)s::bigint RETURNING id AS space
)"""
# A write, so that it waits for a standby of the database just as the commit did.
_LAST_COMMIT = f"UPDATE vyre_spaces SET epoch = epoch WHERE {_OURS} RETURNING last_commit"


def _lines(name: str) -> str:
    """Rows travel as one text, in lines with tabs between. JSON holds neither character."""
    return (
        rf"fence, string_to_table(%({name})s, E'\n') AS line, string_to_array(line, E'\t', '') AS f"
    )


def _among(name: str) -> str:
    return rf"= ANY(string_to_array(%({name})s, E'\n')) AND space = (SELECT space FROM fence)"


_RECORD = (
    "space, f[1]::bigint, f[2], f[3], f[4]::bigint, f[5]::bigint, f[6]::bigint, f[7]::bigint, "
    "f[8], f[9]"
)
# For each value that is not empty, the part of the statement that uses it.
_PARTS = {
    "created": f"INSERT INTO vyre_records SELECT {_RECORD} FROM {_lines('created')}",
    "changed": f"""INSERT INTO vyre_records SELECT {_RECORD} FROM {_lines("changed")}
        ON CONFLICT (id, space) DO UPDATE SET (version, updated, deleted, data)
        = (excluded.version, excluded.updated, excluded.deleted, excluded.data)""",
    "purged": f"DELETE FROM vyre_records WHERE id {_among('purged')}",
    "new_keys": f"""INSERT INTO vyre_keys
        SELECT space, f[1], f[2]::bigint, f[3] FROM {_lines("new_keys")}""",
    "old_keys": f"DELETE FROM vyre_keys WHERE key {_among('old_keys')}",
    "unkeyed": """DELETE FROM vyre_keys WHERE space = (SELECT space FROM fence)
        AND key > %(unkeyed)s || '/' AND key < %(unkeyed)s || '/~'""",
    "linked": f"""INSERT INTO vyre_links SELECT space, f[1], f[2], f[3] FROM {_lines("linked")}
        ON CONFLICT (source, field, space) DO UPDATE SET target = excluded.target""",
    "unlinked": rf"""DELETE FROM vyre_links WHERE source {_among("sources")}
        AND (source || '/' || field {_among("unlinked")} OR source {_among("purged")})""",
    "events": f"""INSERT INTO vyre_events SELECT space, f[1]::bigint, f[2], f[3]::bigint, f[4],
        coalesce(f[5], ''), coalesce(f[6], ''), f[7] FROM {_lines("events")}""",
    "reworded": f"""UPDATE vyre_events AS e SET payload = f[2] FROM {_lines("reworded")}
        WHERE e.space = fence.space AND e.id = f[1]::bigint""",
    "pruned_to": """DELETE FROM vyre_events
        WHERE space = (SELECT space FROM fence) AND id <= %(pruned_to)s::bigint""",
}


def values_of(changes: Changes, keys: Mapping[str, Keys]) -> dict[str, str]:
    new_keys, old_keys = [], []
    for record, _ in changes.created:
        if its := keys.get(record.type):
            new_keys += key_lines(record, its.of(record))
    for record, _ in changes.changed:
        if its := keys.get(record.type):
            before, after = its.of(changes.before[record.id]), its.of(record)
            new_keys += key_lines(record, [key for key in after if key not in before])
            old_keys += [key for key in before if key not in after]
    for record in filter(None, map(changes.before.get, changes.purged)):
        if its := keys.get(record.type):
            old_keys += its.of(record)
    cleared = [link for link, target in changes.links.items() if not target]
    lines = {
        "created": [_record_line(*one) for one in changes.created],
        "changed": [_record_line(*one) for one in changes.changed],
        "purged": changes.purged,
        "new_keys": new_keys,
        "old_keys": old_keys,
        "linked": ["\t".join((*link, to)) for link, to in changes.links.items() if to],
        "unlinked": [*map("/".join, cleared), *changes.purged],
        "sources": [*(source for source, _ in cleared), *changes.purged],
        "events": [
            f"{e.id}\t{e.type}\t{e.at}\t{e.actor}\t{e.writer or ''}\t{','.join(e.fields)}\t{e.text}"
            for e in changes.events
        ],
        "reworded": [f"{e.id}\t{e.text}" for e in changes.reworded],
        "pruned_to": [str(changes.pruned_to)] if changes.pruned_to else [],
    }
    return {name: "\n".join(its) for name, its in lines.items()}


def key_lines(record: Record, keys: list[str]) -> list[str]:
    return [f"{key}\t{record.seq}\t{record.id}" for key in keys]


def _record_line(r: Record, text: str) -> str:
    deleted = "" if r.deleted is None else r.deleted
    head = f"{r.seq}\t{r.id}\t{r.type}\t{r.version}\t{r.created}\t{r.updated}"
    return f"{head}\t{deleted}\t{r.creator}\t{text}"


class Committer:
    """Every commit that is tried has a number of its own. `_last` is the last that took effect."""

    def __init__(self, claim: Claim, last_commit: int) -> None:
        self._claim, self._pool = claim, claim.lease.pool
        self._last = self._tried = last_commit

    def commit(self, values: Mapping[str, Any]) -> None:
        self._tried += 1
        parts = "".join(f", {name} AS ({sql})" for name, sql in _PARTS.items() if values.get(name))
        sql = f"{FENCE}{parts} SELECT space FROM fence"
        values = {**values, **self._claim.fence, "commit": self._tried, "last_commit": self._last}
        self._claim.check()
        with self._pool.connection() as db:
            try:
                if not self._pool.execute(db, sql, values):
                    raise self._claim.lose("another has taken it over")
            except psycopg.OperationalError:
                if not db.broken:
                    raise
            else:
                self._last = self._tried
                return
        self._resolve_doubt(sql, values)
        self._last = self._tried

    def _resolve_doubt(self, sql: str, values: Mapping[str, Any]) -> None:
        """The connection broke with the commit under way. Returns if it has taken effect."""
        deadline = time.monotonic() + _DOUBT_S
        while not self._claim.loss and time.monotonic() < deadline:
            try:
                with self._pool.connection() as db:
                    if self._has_taken_effect(db, sql, values):
                        return
                    break
            except psycopg.IntegrityError:
                raise  # It passed the fence, so the first did not take effect, and never can.
            except psycopg.Error:
                time.sleep(0.1)
        self._claim.lose("the database did not say whether a commit took effect")
        message = "The link to the database broke, so this may or may not be saved."
        raise KernelError("unavailable", f"{message} Look before you try again.")

    def _has_taken_effect(self, db: Connection, sql: str, values: Mapping[str, Any]) -> bool:
        if self._pool.execute(db, sql, values):
            return True
        return self._pool.execute(db, _LAST_COMMIT, values) == [(self._tried,)]
