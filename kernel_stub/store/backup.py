"""A copy of a store, safe to take while a kernel is writing to it."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from kernel_stub.errors import KernelError
from kernel_stub.store.file import STORE, read_only


def backup(home: str | os.PathLike[str], file: str | os.PathLike[str]) -> None:
    """Write the Space in `home` to `file`, whole or not at all."""
    store, target = Path(home).expanduser() / STORE, Path(file).expanduser()
    if not store.exists():
        raise KernelError("not_found", f"There is no store in {home}. Check the home.")
    if target.resolve().parent == store.resolve().parent and target.name.startswith(STORE):
        raise KernelError("bad_input", f"{target} is the store itself. Name another file.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder) / STORE
            draft.touch(0o600)
            with closing(read_only(store)) as source, closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        message = f"{store} cannot be copied to {target}: {cause}. Check the path and the disk."
        raise KernelError("unavailable", message) from None
