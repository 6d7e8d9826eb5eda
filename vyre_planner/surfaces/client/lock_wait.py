"""Waiting for the store. The wait lasts for as long as other commands keep taking their turns."""

import time
from pathlib import Path

from kernel_stub.config import read_config

TURN_S = 0.25
"""How long to wait on the lock before looking again for a daemon."""
WAIT_S = 20
ACTIVE_WAIT_S = 120
_MOST_TURNS = 1000


class Turns:
    def __init__(self, home: Path, wait_s: float) -> None:
        self._home, self._wait_s = home, wait_s
        self._seen: set[int] = set()
        self._deadline = 0.0

    def is_over(self) -> bool:
        # Each opening of the store makes SQLite's log anew, which changes the folder.
        turn = self._home.stat().st_mtime_ns
        if turn not in self._seen and len(self._seen) < _MOST_TURNS:
            self._seen.add(turn)
            wait_s = read_config(self._home, {}).kernel.lock_wait_s or self._wait_s
            self._deadline = time.monotonic() + wait_s
        return time.monotonic() >= self._deadline
