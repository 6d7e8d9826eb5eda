"""How long to wait for the store's lock."""

import time
from pathlib import Path

from kernel_stub.config import read_config

POLL_S = 0.25
"""How long to wait on the lock before looking again for a daemon."""
WAIT_S = 20
ACTIVE_WAIT_S = 120
_MOST_RESTARTS = 1000


class LockWait:
    """A deadline that restarts whenever the lock changes hands, so a queue of commands all run."""

    def __init__(self, home: Path, wait_s: float) -> None:
        self._home, self._wait_s = home, wait_s
        self._seen: set[int] = set()
        self._deadline = 0.0

    def is_over(self) -> bool:
        # Each opening of the store recreates SQLite's log file, and so changes the folder's mtime.
        opened_at = self._home.stat().st_mtime_ns
        if opened_at not in self._seen and len(self._seen) < _MOST_RESTARTS:
            self._seen.add(opened_at)
            wait_s = read_config(self._home, {}).kernel.lock_wait_s or self._wait_s
            self._deadline = time.monotonic() + wait_s
        return time.monotonic() >= self._deadline
