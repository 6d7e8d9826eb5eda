"""A checked backup for each day (UTC), of which the last seven are kept.

The folder is the only record of what has been done. A backup's name holds a serial number, which
orders them whatever the clock has done, and its date: one is due unless the newest is today's.
"""

import asyncio
import hashlib
import logging
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import filelock

from kernel_stub.errors import KernelError
from kernel_stub.space import Space
from kernel_stub.store.backup import backup
from kernel_stub.store.file import put_in_place

log = logging.getLogger(__name__)

KEPT = 7
TIMEOUT_S = 3600.0

_FAILURE = "backup.failed"
"""A file in the home, by which a command learns of a failure under cron."""
# One at a time, however many Spaces the process holds.
_thread = ThreadPoolExecutor(1, "backup")


class DailyBackups:
    def __init__(self, space: Space, folder: Path) -> None:
        self._space, self._folder = space, space.home / os.path.expanduser(folder)
        # Homes that share a folder must not take each other's backups for their own.
        # A leader and its standby, in two homes, keep one series.
        settings = space.config.kernel
        whose = str(space.home.resolve())
        if settings.database:
            whose = f"{settings.database.rpartition('@')[2].partition('?')[0]} {settings.space}"
        tag = hashlib.sha256(os.fsencode(whose)).hexdigest()[:6]
        self._prefix = f"planner-{tag}"
        name = f"{settings.space}.{_FAILURE}" if settings.database else _FAILURE
        self._failure_file = space.home / name
        self._done_for: str | None = None
        with suppress(OSError):
            space.backup_failure = self._failure_file.read_text("utf-8", "replace") or None

    async def make_if_due(self) -> bool:
        """Whether today's is in place. A failure is logged and kept, and not raised."""
        today = f"{datetime.fromtimestamp(self._space.clock.now() // 1000, UTC):%Y-%m-%d}"
        if self._done_for == today:
            return True
        try:
            async with asyncio.timeout(TIMEOUT_S):
                await asyncio.wrap_future(_thread.submit(self._make, today))
        except filelock.Timeout:
            return False  # An earlier cron run is still at it, and will report.
        except Exception as error:
            self._report(f"The daily backup failed. {self._explained(error)}")
            return False
        self._done_for = today
        self._report(None)
        return True

    def _explained(self, error: Exception) -> str:
        if isinstance(error, KernelError):
            return error.message
        cause = getattr(error, "strerror", None) or type(error).__name__
        return f"{self._folder} cannot be used: {cause}. Check kernel.backup_dir and the disk."

    def _report(self, failure: str | None) -> None:
        self._space.backup_failure, file = failure, self._failure_file
        with suppress(OSError):
            if failure:
                log.error("%s", failure)
                file.write_text(failure, "utf-8", "replace")
            else:
                file.unlink(missing_ok=True)

    def _make(self, today: str) -> None:
        with filelock.FileLock(self._space.home / "backup.lock", timeout=0, mode=0o600):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            made = self._made()
            last_serial, last_day, _ = made[-1] if made else (0, None, None)
            if last_day != today:
                self._write(f"{self._prefix}-{last_serial + 1:04}-{today}.db")
            for _, _, file in self._made()[:-KEPT]:
                file.unlink()

    def _made(self) -> list[tuple[int, str, Path]]:
        """Our own backups with their serial numbers and days, oldest first."""
        ours = re.compile(rf"{self._prefix}-(\d{{4,}})-(\d{{4}}-\d\d-\d\d)\.db", re.ASCII)
        named = ((ours.fullmatch(file.name), file) for file in self._folder.iterdir())
        return sorted((int(name[1]), name[2], file) for name, file in named if name)

    def _write(self, name: str) -> None:
        """By way of a folder of our own, so that what a kill leaves is found and cleared."""
        drafts = self._folder / f".{self._prefix}-unfinished"
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir(0o700)
        try:
            backup(self._space.home, drafts / name, config=self._space.config.place)
            put_in_place(drafts / name, self._folder / name)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)
