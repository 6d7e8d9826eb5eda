"""The mark that keeps a copy of a Space from ringing while the Space itself is elsewhere."""

import sqlite3

from kernel_stub.errors import KernelError

ARRIVING = ""
"""In place of where it moved to: the copy is the new one, and its migration has not ended."""


def refusal_of_moved(what: str, moved_to: str) -> KernelError:
    if moved_to == ARRIVING:
        message = (
            f"{what} is the copy of a migration that has not ended. Run planner migrate again."
        )
        return KernelError("unavailable", message)
    value = "that database's URL" if "://" in moved_to else '"sqlite"'
    return KernelError(
        "unavailable",
        f"{what} has moved to {moved_to}, and rings nothing here. Set kernel.database to {value}. "
        "To use this older copy instead: planner migrate --revive",
    )


def mark_of(db: sqlite3.Connection) -> str | None:
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'moved'").fetchone():
        return str(db.execute("SELECT place FROM moved").fetchone()[0])
    return None


def set_mark(db: sqlite3.Connection, moved_to: str | None) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("DROP TABLE IF EXISTS moved")
        if moved_to is not None:
            db.execute("CREATE TABLE moved AS SELECT ? AS place", [moved_to])
