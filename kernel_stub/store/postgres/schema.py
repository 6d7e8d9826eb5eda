"""The tables, which all of a database's Spaces share. They are made on first use."""

from kernel_stub.errors import KernelError
from kernel_stub.store.postgres.server import Connection, Server

FORMAT = 1
_OLDEST_SERVER = 14
_CREATING = 0x56595245  # An advisory lock.

# JSON is kept as text, since jsonb refuses NUL and reorders keys. The indexes that manifests
# declare are rows of vyre_keys: see keys.py.
_TABLES = f"""
CREATE TABLE vyre_format (version integer NOT NULL);
INSERT INTO vyre_format VALUES ({FORMAT});
CREATE TABLE vyre_holders (id bigint PRIMARY KEY, renewed timestamptz NOT NULL, hub_url text);
CREATE TABLE vyre_spaces (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE,
    state text NOT NULL DEFAULT 'active',
    moved_to text,
    holder bigint REFERENCES vyre_holders ON DELETE SET NULL,
    epoch bigint NOT NULL DEFAULT 0,
    daemon_url text,
    daemon_token text,
    last_commit bigint NOT NULL DEFAULT 0,
    last_event bigint NOT NULL DEFAULT 0,
    last_seq bigint NOT NULL DEFAULT 0,
    indexed text NOT NULL DEFAULT '{{}}'
) WITH (fillfactor = 50);
CREATE TABLE vyre_records (
    space integer NOT NULL, seq bigint NOT NULL, id text COLLATE "C" NOT NULL,
    type text COLLATE "C" NOT NULL, version bigint NOT NULL, created bigint NOT NULL,
    updated bigint NOT NULL, deleted bigint, creator text NOT NULL, data text NOT NULL,
    PRIMARY KEY (id, space)
) WITH (fillfactor = 80);
CREATE INDEX vyre_by_type ON vyre_records (space, type, seq) WHERE deleted IS NULL;
CREATE INDEX vyre_by_deleted ON vyre_records (space, deleted) WHERE deleted IS NOT NULL;
CREATE TABLE vyre_keys (
    space integer NOT NULL, key text COLLATE "C" NOT NULL, seq bigint NOT NULL,
    id text COLLATE "C" NOT NULL, PRIMARY KEY (space, key)
);
CREATE TABLE vyre_links (
    space integer NOT NULL, source text COLLATE "C" NOT NULL, field text COLLATE "C" NOT NULL,
    target text COLLATE "C" NOT NULL, PRIMARY KEY (source, field, space)
);
CREATE INDEX vyre_by_target ON vyre_links (target, space);
CREATE TABLE vyre_events (
    space integer NOT NULL, id bigint NOT NULL, type text COLLATE "C" NOT NULL, at bigint NOT NULL,
    actor text NOT NULL, writer text NOT NULL, fields text NOT NULL, payload text NOT NULL,
    PRIMARY KEY (space, id)
);
"""


def prepare(server: Server, db: Connection) -> None:
    """Make the tables if need be, and refuse a database that cannot keep a Space."""
    if db.info.server_version < _OLDEST_SERVER * 10_000:
        raise _unfit(server, f"is older than PostgreSQL {_OLDEST_SERVER}", "Upgrade it")
    if (encoding := db.info.parameter_status("server_encoding")) != "UTF8":
        raise _unfit(server, f"is in {encoding}", "Make one with createdb -E UTF8 -T template0")
    if not _has_tables(db):
        with db.transaction():
            db.execute("SET LOCAL lock_timeout = '30s'")
            db.execute("SELECT pg_advisory_xact_lock(%s)", [_CREATING])
            if not _has_tables(db):
                db.execute(_TABLES)
    [(version,)] = db.execute("SELECT version FROM vyre_format").fetchall()
    if version > FORMAT:
        cause = f"has format version {version}, newer than this program's {FORMAT}"
        raise _unfit(server, cause, "Upgrade the program")


def _has_tables(db: Connection) -> bool:
    # Not to_regclass, whose cache misses what another session made while this one waited.
    sql = "SELECT FROM pg_class WHERE relname = 'vyre_format' AND pg_table_is_visible(oid)"
    return bool(db.execute(sql).rowcount)


def _unfit(server: Server, cause: str, remedy: str) -> KernelError:
    return KernelError("unavailable", f"The database {server.shown} {cause}. {remedy}.")
