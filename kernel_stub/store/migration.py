"""Moving a whole Space from one store to another, so that at no moment two of them can ring.

The steps are: copy it, marked as arriving; check the copy; mark the source as moved; unmark the
copy. After a kill at any step, the same command finishes the move.
"""

import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from kernel_stub.config import SQLITE, database_url, read_config
from kernel_stub.errors import KernelError
from kernel_stub.store.file import read_only
from kernel_stub.store.moved import ARRIVING
from kernel_stub.store.places import HomeFile, Place, place_of, scratch_file


class Migrated(NamedTuple):
    source: str
    target: str
    records: int
    events: int
    kept: Path | None
    """An older copy that the target held, as a backup."""


def migrate(home: str | os.PathLike[str], to: str) -> Migrated:
    """`to` is a PostgreSQL URL, or "sqlite"."""
    folder = Path(home).expanduser().absolute()
    settings = read_config(folder, {}).kernel
    try:
        target_url = database_url(to)
    except ValueError as error:
        raise KernelError("bad_input", f"That is no place to move to. {error}.") from None
    if target_url is None and settings.database is None:
        remedy = "Name the database that it is to leave in kernel.database or PLANNER_DATABASE"
        raise KernelError("bad_input", f"This home's Space is in {SQLITE} already. {remedy}.")
    source = place_of(folder, settings.database, settings.space)
    target = place_of(folder, target_url, settings.space)
    if source.name == target.name:  # The config was changed first.
        source = HomeFile(folder)
    with source.held(), target.held(), scratch_file(folder, f"move-{settings.space}") as file:
        _check(source, target)
        source.copy_to(file)
        with closing(read_only(file)) as db:
            (records,) = db.execute("SELECT count(*) FROM records").fetchone()
            (events,) = db.execute("SELECT count(*) FROM events").fetchone()
        kept = target.keep() if target.has_records and target.mark != ARRIVING else None
        target.fill_from(file, ARRIVING)
        source.set_mark(target.name)
        target.set_mark(None)
    return Migrated(source.name, target.name, records, events, kept)


def revive(home: str | os.PathLike[str]) -> str | None:
    """Let the configured store ring again. Gives where it had moved to, if it had."""
    folder = Path(home).expanduser().absolute()
    settings = read_config(folder, {}).kernel
    place = place_of(folder, settings.database, settings.space)
    with place.held():
        if (moved_to := place.mark) is not None:
            place.set_mark(None)
        return moved_to


def _check(source: Place, target: Place) -> None:
    if not source.exists:
        raise KernelError("not_found", f"There is no Space in {source.name}. Check the config.")
    is_unfinished = source.mark == target.name and target.mark == ARRIVING
    if source.mark == target.name and target.exists and target.mark is None:
        remedy = "Use it there, by kernel.database"
        raise KernelError("bad_input", f"The Space is in {target.name} already. {remedy}.")
    if source.mark is not None and not is_unfinished:
        moved = f"has moved to {source.mark}" if source.mark else "is an unfinished copy"
        remedy = "Set kernel.database to where it is now"
        raise KernelError("bad_input", f"The Space in {source.name} {moved}. {remedy}.")
    if target.mark is None and target.has_records:
        remedy = "Delete it or move it away, or choose another kernel.space"
        raise KernelError("bad_input", f"{target.name} already holds a Space. {remedy}.")
