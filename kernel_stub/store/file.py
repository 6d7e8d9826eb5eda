"""The store's file: opened only if it is ours, whole, writable and of a format that we know."""

import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

from kernel_stub.errors import KernelError

STORE = "space.db"
FORMAT = 1
BUSY_MS = 1000
_APPLICATION = 0x56595245  # "VYRE"
# A full check costs time in step with the file, and start-up must not grow with history.
# In a larger store, damage is found by the read that meets it.
_CHECKED_BYTES = 2 * 2**20

_RESTORE = "Put a backup in its place with planner backup --restore FILE"
_SMALLEST_PAGE = 512

_SCHEMA = f"""
BEGIN;
CREATE TABLE records (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, version INTEGER NOT NULL,
    created INTEGER NOT NULL, updated INTEGER NOT NULL, deleted INTEGER, creator TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE UNIQUE INDEX by_id ON records (id);
CREATE INDEX by_type ON records (type);
CREATE INDEX by_deleted ON records (deleted) WHERE deleted IS NOT NULL;
CREATE TABLE links (
    source TEXT NOT NULL, field TEXT NOT NULL, target TEXT NOT NULL, PRIMARY KEY (source, field)
) WITHOUT ROWID;
CREATE INDEX by_target ON links (target);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, type TEXT NOT NULL, at INTEGER NOT NULL, actor TEXT NOT NULL,
    writer TEXT NOT NULL, fields TEXT NOT NULL, payload TEXT NOT NULL
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def store_error(path: Path, error: Exception) -> KernelError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return KernelError("busy", f"{path} is locked by another program. Close it and try again.")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return _refusal(path, f"is damaged ({error})", _RESTORE)
    return _refusal(path, f"failed ({error})", "Check the disk's free space and permissions")


def _refusal(path: Path, cause: str, remedy: str) -> KernelError:
    return KernelError("unavailable", f"The store {path} {cause}. Nothing was changed. {remedy}.")


def read_only(path: Path, *, still: bool = False) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable={still:d}", uri=True)


def _vet(path: Path) -> None:
    if not path.stat().st_mode & stat.S_IWUSR:
        raise _refusal(path, "is read-only", "Make it writable with chmod u+w")
    if path.stat().st_size < _SMALLEST_PAGE:  # SQLite would take it for a new database.
        raise _refusal(path, "is damaged (it is empty)", f"{_RESTORE}, or delete it to start anew")
    # Read as a still file where there is no log to replay: SQLite then leaves nothing beside it.
    with closing(read_only(path, still=not Path(f"{path.resolve()}-wal").exists())) as db:
        (application,) = db.execute("PRAGMA application_id").fetchone()
        (version,) = db.execute("PRAGMA user_version").fetchone()
        (tables,) = db.execute("SELECT count(*) FROM sqlite_master").fetchone()
        if version > FORMAT:
            cause = f"has format version {version}, newer than this program's {FORMAT}"
            raise _refusal(path, cause, "Upgrade the program")
        if tables and application != _APPLICATION:
            raise _refusal(path, "belongs to another program", "Choose another home")
        if path.stat().st_size <= _CHECKED_BYTES:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise _refusal(path, "is damaged", _RESTORE)


def fault_in(db: sqlite3.Connection) -> str | None:
    """What a full check finds wrong with a store. It reads every page."""
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        return "is not a store of this program"
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        return f"has format version {version}, newer than this program's {FORMAT}"
    # SQLite checks its own structure, and not what the rows hold.
    for table, column in (("records", "data"), ("events", "payload")):
        if db.execute(f"SELECT 1 FROM {table} WHERE NOT json_valid({column})").fetchone():
            return f"is damaged (a row of {table} is not JSON)"
    (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    return None if verdict == "ok" else f"is damaged ({' '.join(verdict.split())})"


def put_in_place(draft: Path, path: Path) -> None:
    """Rename a finished file, durably."""
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _create(path: Path) -> None:
    """Under another name first, so that a kill leaves no empty store, which would be damage."""
    draft = path.resolve().with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    with closing(sqlite3.connect(draft, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = OFF")
        db.executescript(_SCHEMA)
    put_in_place(draft, path.resolve())


def _holds(text: object, folded: str) -> bool:
    return isinstance(text, str) and folded in text.casefold()


def add_functions(db: sqlite3.Connection) -> None:
    db.create_function("holds", 2, _holds, deterministic=True)


def connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        _create(path)
    _vet(path)
    db = sqlite3.connect(path, isolation_level=None, timeout=BUSY_MS / 1000, cached_statements=256)
    try:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the drive's cache.
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA temp_store = MEMORY")
        db.execute("PRAGMA cache_size = -16000")
        db.execute("PRAGMA wal_autocheckpoint = 4000")
        add_functions(db)
        if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            db.executescript(_SCHEMA)
        db.executescript("BEGIN IMMEDIATE; ROLLBACK")  # Find a foreign lock now, not at a ring.
    except BaseException:
        db.close()
        raise
    return db
