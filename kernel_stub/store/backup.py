"""A checked copy of a store, safe to take while a kernel is writing, and putting one back."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kernel_stub.errors import KernelError
from kernel_stub.home import held_now
from kernel_stub.store.file import STORE, fault_in, put_in_place, read_only

_SIDE_FILES = ("-wal", "-shm")


def backup(home: str | os.PathLike[str], file: str | os.PathLike[str]) -> None:
    """Write the Space in `home` to `file`, whole or not at all."""
    store, target = Path(home).expanduser() / STORE, Path(file).expanduser()
    if not store.exists():
        raise KernelError("not_found", f"There is no store in {home}. Check the home.")
    _check_is_another_file(target, store)
    with _checked_copy(store, target, "Restore an earlier backup with --restore") as copy:
        put_in_place(copy, target)


def restore(home: str | os.PathLike[str], file: str | os.PathLike[str]) -> Path | None:
    """Make a backup the store of `home`. Gives where the store that it replaces is kept."""
    folder, source = Path(home).expanduser(), Path(file).expanduser()
    store = folder / STORE
    if not source.is_file():
        raise KernelError("not_found", f"There is no file {source}. Check the path.")
    _check_is_another_file(source, store)
    with held_now(folder), _checked_copy(source, store, "Choose another backup") as copy:
        kept = _keep(store) if store.exists() else None
        for suffix in _SIDE_FILES:  # They belong to the old store, and would damage the new.
            Path(f"{store}{suffix}").unlink(missing_ok=True)
        put_in_place(copy, store)
    return kept


def _check_is_another_file(file: Path, store: Path) -> None:
    own = {Path(f"{store.resolve()}{suffix}") for suffix in ("", *_SIDE_FILES)}
    if file.resolve() in own:
        raise KernelError("bad_input", f"{file} is the store itself. Name another file.")


def _keep(store: Path) -> Path:
    """A copy, so that the home is never without a store. Its log goes with it."""
    stamp = time.strftime("%Y%m%d-%H%M%S")
    handle, name = tempfile.mkstemp(".db", f"replaced-{stamp}-", store.parent)
    os.close(handle)
    for suffix in ("", "-wal"):
        if Path(f"{store}{suffix}").exists():
            shutil.copy(f"{store}{suffix}", f"{name}{suffix}")
            with open(f"{name}{suffix}", "rb") as copy:
                os.fsync(copy.fileno())
    return Path(name)


@contextmanager
def _checked_copy(source: Path, target: Path, remedy: str) -> Iterator[Path]:
    """A copy of `source` beside `target`, which has passed a full check."""
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            copy = Path(folder) / STORE
            if fault := _copy_and_check(source, copy):
                message = f"{source} {fault}, so {target} was left as it is. {remedy}."
                raise KernelError("unavailable", message)
            yield copy
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        message = f"{source} cannot be copied to {target}: {cause}. Check the path and the disk."
        raise KernelError("unavailable", message) from None


def _copy_and_check(source: Path, path: Path) -> str | None:
    if not source.stat().st_size:  # Opening it would delete its log.
        return "is damaged (it is empty)"
    path.touch(0o600)
    try:
        with closing(read_only(source)) as original, closing(sqlite3.connect(path)) as copy:
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            return fault_in(copy)
    except sqlite3.OperationalError:
        raise  # A fault of the disk or the path, not of the file's content.
    except sqlite3.DatabaseError as error:
        return f"is damaged ({error})"
