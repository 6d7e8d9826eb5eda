"""The list of a database's Spaces: who holds each, and making and deleting them.

A Space is `active`, `arriving` while a migration fills it, `moved` once one has taken it
elsewhere, or `deleting` while its holder is asked to let go. Only an active one can be claimed.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psycopg

from kernel_stub.errors import KernelError
from kernel_stub.store.moved import refusal_of_moved
from kernel_stub.store.postgres import schema
from kernel_stub.store.postgres.lease import DELETE_LAPSED, END_LAPSED_SESSIONS, Claim, Lease
from kernel_stub.store.postgres.server import Connection, Server
from kernel_stub.store.rows import decode

_LET_GO_S = 15

_CREATE = "INSERT INTO vyre_spaces (name) VALUES (%(name)s) ON CONFLICT DO NOTHING RETURNING id"
_STATE = "SELECT state, moved_to, holder FROM vyre_spaces WHERE name = %(name)s"
_TAKE = """
UPDATE vyre_spaces
SET holder = %(holder)s, epoch = %(epoch)s, daemon_url = NULL, daemon_token = NULL
WHERE name = %(name)s AND state = 'active'
    AND (holder IS NULL OR holder = %(holder)s AND epoch <= %(epoch)s)
RETURNING id, last_commit, last_event, last_seq, indexed
"""
_SURVEY = """
SELECT ARRAY(SELECT name FROM vyre_spaces WHERE state = 'active' AND holder IS NULL),
    ARRAY(SELECT name FROM vyre_spaces WHERE state = 'deleting'),
    (SELECT count(*) FROM vyre_spaces WHERE state = 'active' AND holder = ANY(hubs)),
    cardinality(hubs)
FROM (SELECT ARRAY(SELECT id FROM vyre_holders WHERE hub_url IS NOT NULL) AS hubs OFFSET 0) AS all_
"""
_HUB_OF = """
SELECT (SELECT hub_url FROM vyre_holders WHERE id = holder AND id != %(holder)s)
FROM vyre_spaces WHERE name = %(name)s AND state = 'active'
"""
_TOKENS = """
SELECT data FROM vyre_records
WHERE space = (SELECT id FROM vyre_spaces WHERE name = %(name)s) AND type = 'token'
    AND deleted IS NULL
"""
_LIST = """
SELECT name, state, moved_to, holder IS NOT NULL, CASE WHEN holder IS NOT NULL THEN daemon_url END
FROM vyre_spaces ORDER BY name
"""
_EMPTY = (
    "DELETE FROM vyre_records WHERE space = %(space)s AND deleted IS NULL",
    "DELETE FROM vyre_records WHERE space = %(space)s AND deleted IS NOT NULL",
    "DELETE FROM vyre_keys WHERE space = %(space)s",
    "DELETE FROM vyre_links WHERE space = %(space)s",
    "DELETE FROM vyre_events WHERE space = %(space)s",
)


class Claimed(NamedTuple):
    id: int
    last_commit: int
    last_event: int
    last_seq: int
    indexed: str


class Listed(NamedTuple):
    name: str
    state: str
    moved_to: str | None
    running: bool
    url: str | None


class Locked(NamedTuple):
    id: int
    moved_to: str | None
    last_seq: int


def running(name: str) -> KernelError:
    message = f"The Space {name} is open in another process. Go through its daemon, or stop it."
    return KernelError("busy", message)


def missing(server: Server, name: str) -> KernelError:
    message = f"There is no Space {name} in {server.shown}. See planner spaces list."
    return KernelError("not_found", message)


def evict_lapsed(lease: Lease) -> None:
    with suppress(psycopg.errors.LockNotAvailable):  # Another is evicting it.
        if lease.pool.ask(END_LAPSED_SESSIONS):
            lease.pool.ask(DELETE_LAPSED)


def is_free(lease: Lease, name: str, before_creating: Callable[[], None]) -> bool:
    """Raises if the Space cannot be opened even when it is."""
    rows = lease.pool.ask(_STATE, {"name": name})
    if rows and rows[0][2] not in (None, lease.holder):
        evict_lapsed(lease)
        rows = lease.pool.ask(_STATE, {"name": name})
    if not rows and lease.hub_url is None:  # To a hub, a missing Space is a deleted one.
        before_creating()
        lease.pool.ask(_CREATE, {"name": name})
        return True
    if not rows or rows[0][0] == "deleting":
        raise missing(lease.server, name)
    [(state, moved_to, holder)] = rows
    if state != "active":
        raise refusal_of_moved(f"The Space {name} in {lease.server.shown}", moved_to)
    return holder in (None, lease.holder)


def survey(lease: Lease) -> tuple[list[str], list[str], int, int]:
    """For a hub: the free Spaces, those being deleted, how many hubs hold, and how many hubs."""
    evict_lapsed(lease)
    [(free, deleting, held, hubs)] = lease.pool.ask(_SURVEY)
    return free, deleting, held, hubs


def hub_of(lease: Lease, name: str) -> tuple[bool, str | None]:
    """Whether the Space exists, and the address of the other hub that holds it."""
    rows = lease.pool.ask(_HUB_OF, {"name": name, "holder": lease.holder})
    return bool(rows), rows[0][0] if rows else None


def hub_urls(lease: Lease) -> set[str]:
    sql = "SELECT hub_url FROM vyre_holders WHERE hub_url IS NOT NULL"
    return {url for (url,) in lease.pool.ask(sql)}


def caller_with(lease: Lease, name: str, digest: str) -> str | None:
    """Whom a stored token of a Space stands for."""
    tokens = (decode(data) for (data,) in lease.pool.ask(_TOKENS, {"name": name}))
    return next((token["caller"] for token in tokens if token["digest"] == digest), None)


def take(claim: Claim) -> Claimed | None:
    # The row is locked by a migration, or our own lease has lapsed and is yet to be made anew.
    with suppress(psycopg.errors.LockNotAvailable, psycopg.errors.ForeignKeyViolation):
        for row in claim.lease.pool.ask(_TAKE, claim.fence):
            return Claimed(*row)
    return None


@contextmanager
def session(server: Server) -> Iterator[Connection]:
    """A connection for work on whole Spaces, which needs no lease."""
    with server.errors(), server.connect() as db:
        schema.prepare(server, db)
        _evict_lapsed(db)
        yield db


def _evict_lapsed(db: Connection) -> None:
    with suppress(psycopg.errors.LockNotAvailable):
        if db.execute(END_LAPSED_SESSIONS).rowcount:
            db.execute(DELETE_LAPSED)


def lock(db: Connection, name: str) -> Locked | None:
    """Keep a Space from being opened until the transaction ends. One that is open is refused."""
    sql = "SELECT holder, id, moved_to, last_seq FROM vyre_spaces WHERE name = %s FOR UPDATE"
    for holder, *facts in db.execute(sql, [name]):
        if holder is not None:
            raise running(name)
        return Locked(*facts)
    return None


def empty(db: Connection, space: int) -> None:
    for sql in _EMPTY:
        db.execute(sql, {"space": space})


def insert(db: Connection, name: str) -> int:
    for (id,) in db.execute(_CREATE, {"name": name}):
        return int(id)
    raise KernelError("bad_input", f"There is already a Space {name}. Choose another name.")


def create(url: str, name: str) -> None:
    with session(Server(url)) as db:
        insert(db, name)


def list_all(url: str) -> list[Listed]:
    with session(Server(url)) as db:
        return [Listed(*row) for row in db.execute(_LIST)]


def daemon_of(url: str, name: str) -> tuple[str, str] | None:
    """The address and the token of the daemon that leads a Space, if one does."""
    sql = """SELECT daemon_url, daemon_token FROM vyre_spaces
        WHERE name = %s AND holder IS NOT NULL AND daemon_url IS NOT NULL"""
    with session(Server(url)) as db:
        found: tuple[str, str] | None = db.execute(sql, [name]).fetchone()
        return found


def ask_to_let_go(db: Connection, name: str) -> None:
    """A hub lets go of a Space that is marked as `deleting`. No other holder is asked."""
    mark = """UPDATE vyre_spaces SET state = 'deleting' WHERE name = %s
        AND holder IN (SELECT id FROM vyre_holders WHERE hub_url IS NOT NULL)"""
    held = "SELECT FROM vyre_spaces WHERE name = %s AND state = 'deleting' AND holder IS NOT NULL"
    deadline = time.monotonic() + _LET_GO_S
    db.execute(mark, [name])
    while db.execute(held, [name]).rowcount and time.monotonic() < deadline:
        time.sleep(0.1)
        _evict_lapsed(db)
