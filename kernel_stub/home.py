"""The home folder: private to its user, and held by one process at a time."""

import asyncio
import stat
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import filelock

from kernel_stub.errors import KernelError


@asynccontextmanager
async def held(home: Path, wait_s: float) -> AsyncIterator[None]:
    lock = filelock.FileLock(home / "space.lock", mode=0o600, thread_local=False)
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        mode = stat.S_IMODE(home.stat().st_mode)
        if not mode & stat.S_IWUSR:
            raise PermissionError(0, "it is read-only")
        # A sticky folder, such as /tmp, is everyone's: closing it would break other programs.
        if mode & 0o077 and not mode & stat.S_ISVTX:
            home.chmod(0o700)
        await _acquire(lock, home, time.monotonic() + wait_s)
    except OSError as error:
        message = f"The home {home} cannot be used: {error.strerror}. Name a folder you can write."
        raise KernelError("unavailable", message) from None
    try:
        yield
    finally:
        lock.release()


async def _acquire(lock: filelock.BaseFileLock, home: Path, deadline: float) -> None:
    while True:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            if time.monotonic() >= deadline:
                message = f"{home} is locked by another process. Go through its daemon, or stop it."
                raise KernelError("busy", message) from None
            await asyncio.sleep(0.02)
        else:
            return
