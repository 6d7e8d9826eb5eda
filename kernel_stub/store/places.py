"""Where a whole Space is kept, as a backup, a restore or a migration handles it."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Protocol

from kernel_stub.errors import KernelError
from kernel_stub.home import held_now
from kernel_stub.store import moved
from kernel_stub.store.file import STORE, connect, fault_in, put_in_place, read_only, store_error

SIDE_FILES = ("-wal", "-shm")


class Place(Protocol):
    """All but `name`, `copy_to` and `check_is_current` are for use while it is `held`."""

    @property
    def name(self) -> str:
        """With no password."""

    def held(self) -> AbstractContextManager[None]:
        """Keeps the Space from being opened. One that is open is refused."""

    @property
    def exists(self) -> bool: ...

    @property
    def has_records(self) -> bool: ...

    @property
    def mark(self) -> str | None:
        """Where it has moved to, or `ARRIVING`."""

    def set_mark(self, mark: str | None) -> None: ...

    def copy_to(self, file: Path) -> None:
        """As a new SQLite store, checked, and with no mark."""

    def check_is_current(self) -> None:
        """Refuses a copy that is marked."""

    def keep(self) -> Path:
        """Save it in the home, before it is replaced."""

    def fill_from(self, file: Path, mark: str | None) -> None:
        """Replace it, in one step, with a checked store. The file is used up."""


def place_of(home: Path, url: str | None, space: str) -> Place:
    if url is None:
        return HomeFile(home)
    from kernel_stub.store.postgres.place import InDatabase

    return InDatabase(home, url, space)


class HomeFile:
    def __init__(self, home: Path) -> None:
        self._home, self._path = home, home / STORE
        self.name = str(self._path)

    def held(self) -> AbstractContextManager[None]:
        return held_now(self._home)

    @property
    def exists(self) -> bool:
        return self._path.exists()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(connect(self._path)) as db:
                yield db
        except sqlite3.Error as error:
            raise store_error(self._path, error) from None

    @property
    def has_records(self) -> bool:
        if not self.exists:
            return False
        with self._open() as db:
            return bool(db.execute("SELECT 1 FROM records").fetchone())

    @property
    def mark(self) -> str | None:
        if not self.exists:
            return None
        with self._open() as db:
            return moved.mark_of(db)

    def check_nothing_is_left(self) -> None:
        if self.has_records and self.mark is None:
            remedy = "Move it to the database with planner migrate --to URL, or use another home"
            raise KernelError("bad_input", f"This home's Space is still in {self.name}. {remedy}.")

    def set_mark(self, mark: str | None) -> None:
        with self._open() as db:
            moved.set_mark(db, mark)

    def copy_to(self, file: Path) -> None:
        if not self.exists:
            raise KernelError("not_found", f"There is no store in {self._home}. Check the home.")
        checked_copy(self._path, file, "so no copy was made. Restore a backup with --restore")

    def check_is_current(self) -> None:
        with closing(read_only(self._path)) as db:
            if (mark := moved.mark_of(db)) is not None:
                raise moved.refusal_of_moved(f"The Space in {self.name}", mark)

    def keep(self) -> Path:
        """As it is, since it may be damaged. Its log goes with it."""
        kept = name_to_keep(self._home, "replaced")
        for suffix in ("", "-wal"):
            if Path(f"{self._path}{suffix}").exists():
                shutil.copy(f"{self._path}{suffix}", f"{kept}{suffix}")
                with open(f"{kept}{suffix}", "rb") as copy:
                    os.fsync(copy.fileno())
        return kept

    def fill_from(self, file: Path, mark: str | None) -> None:
        with closing(sqlite3.connect(file, isolation_level=None)) as db:
            moved.set_mark(db, mark)
        for suffix in SIDE_FILES:  # They belong to the old store, and would damage the new.
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        put_in_place(file, self._path)


def name_to_keep(home: Path, label: str) -> Path:
    handle, name = tempfile.mkstemp(".db", f"{label}-{time.strftime('%Y%m%d-%H%M%S')}-", home)
    os.close(handle)
    return Path(name)


@contextmanager
def scratch_file(folder: Path, job: str | None = None) -> Iterator[Path]:
    """A free name in `folder`, so that the file can then be renamed into place.

    Name the `job` if a lock lets only one do it at a time: what a killed one left is then removed.
    """
    prefix = job and f"unfinished-{job}."
    try:
        for left in list(folder.glob(f"{prefix}*")) if prefix else ():
            shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=prefix, dir=folder) as scratch:
            yield Path(scratch) / STORE
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        message = f"The Space cannot be copied to {folder}: {cause}. Check the path and the disk."
        raise KernelError("unavailable", message) from None


def checked_copy(source: Path, copy: Path, remedy: str) -> None:
    """The copy has passed a full check."""
    if fault := _copy_and_check(source, copy):
        raise KernelError("unavailable", f"{source} {fault}, {remedy}.")


def _copy_and_check(source: Path, path: Path) -> str | None:
    if not source.stat().st_size:  # Opening it would delete its log.
        return "is damaged (it is empty)"
    path.touch(0o600)
    try:
        with closing(read_only(source)) as original, closing(sqlite3.connect(path)) as copy:
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            moved.set_mark(copy, None)
            return fault_in(copy)
    except sqlite3.OperationalError:
        raise  # A fault of the disk or the path, not of the file's content.
    except sqlite3.DatabaseError as error:
        return f"is damaged ({error})"
