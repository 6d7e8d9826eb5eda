"""A checked copy of a Space, safe to take while a kernel is writing, and putting one back.

A backup is a SQLite store, wherever the Space is kept.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kernel_stub.config import read_config
from kernel_stub.errors import KernelError
from kernel_stub.store.file import STORE, put_in_place
from kernel_stub.store.places import SIDE_FILES, checked_copy, place_of, scratch_file

File = str | os.PathLike[str]


def backup(home: File, file: File, *, config: Mapping[str, Any] | None = None) -> None:
    """Write the Space of `home` to `file`, whole or not at all. `config` is as in `Kernel.open`."""
    folder, target = Path(home).expanduser(), Path(file).expanduser()
    settings = read_config(folder, config or {}).kernel
    _check_is_not_the_store(target, folder)
    with scratch_file(target.parent) as copy:
        place = place_of(folder, settings.database, settings.space)
        place.copy_to(copy)
        place.check_is_current()  # A stale config would save the same old copy every night.
        put_in_place(copy, target)


def restore(home: File, file: File, *, config: Mapping[str, Any] | None = None) -> Path | None:
    """Make a backup the Space of `home`. Gives where the one that it replaces is kept."""
    folder, source = Path(home).expanduser(), Path(file).expanduser()
    if not source.is_file():
        raise KernelError("not_found", f"There is no file {source}. Check the path.")
    _check_is_not_the_store(source, folder)
    settings = read_config(folder, config or {}).kernel
    place = place_of(folder, settings.database, settings.space)
    with place.held(), scratch_file(folder, f"restore-{settings.space}") as copy:
        checked_copy(source, copy, f"so {place.name} was left as it is. Choose another backup")
        kept = place.keep() if place.exists else None
        place.fill_from(copy, None)
    return kept


def _check_is_not_the_store(file: Path, home: Path) -> None:
    own = {Path(f"{(home / STORE).resolve()}{suffix}") for suffix in ("", *SIDE_FILES)}
    if file.resolve() in own:
        raise KernelError("bad_input", f"{file} is the store itself. Name another file.")
