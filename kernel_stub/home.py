"""The home folder: private to its user, and held by one process at a time."""

import asyncio
import stat
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path

import filelock

from kernel_stub.errors import KernelError


@asynccontextmanager
async def held(home: Path, wait_s: float) -> AsyncIterator[None]:
    """Waits up to `wait_s` for another process to let go."""
    deadline = time.monotonic() + wait_s
    with ExitStack() as stack:
        while True:
            try:
                stack.enter_context(held_now(home))
                break
            except KernelError as error:
                if error.code != "busy" or time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(0.02)
        yield


@contextmanager
def held_now(home: Path) -> Iterator[None]:
    make_private(home)
    lock = filelock.FileLock(home / "space.lock", mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        message = f"{home} is locked by another process. Go through its daemon, or stop it."
        raise KernelError("busy", message) from None
    except OSError as error:
        raise _unusable(home, error) from None
    try:
        yield
    finally:
        lock.release()


def make_private(home: Path) -> None:
    """The home is made if need be, and closed to other users."""
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        mode = stat.S_IMODE(home.stat().st_mode)
        if not mode & stat.S_IWUSR:
            raise PermissionError(0, "it is read-only")
        # A sticky folder, such as /tmp, is everyone's: closing it would break other programs.
        if mode & 0o077 and not mode & stat.S_ISVTX:
            home.chmod(0o700)
    except OSError as error:
        raise _unusable(home, error) from None


def _unusable(home: Path, error: OSError) -> KernelError:
    message = f"The home {home} cannot be used: {error.strerror}. Name a folder you can write."
    return KernelError("unavailable", message)
