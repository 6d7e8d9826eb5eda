"""The store, opened by this process: a kernel whose event loop runs only during a call."""

import asyncio
import logging
import os
from collections.abc import Coroutine, Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, TypeVar

from kernel_stub import Kernel, KernelError
from kernel_stub.config import read_config
from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.client.daemon import Daemon
from vyre_planner.surfaces.client.lock_wait import ACTIVE_WAIT_S, POLL_S, WAIT_S, LockWait

log = logging.getLogger(__name__)

T = TypeVar("T")


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message, error = record.getMessage(), record.exc_info and record.exc_info[1]
        cause = f" {error!r}" if error and str(error) not in message else ""
        return f"planner: {message}{cause}"


class Store:
    def __init__(self, home: Path, *, active: bool, name: str | None = None) -> None:
        """Open the Space, or raise `busy` after a moment if another process holds it."""
        if logging.lastResort:
            logging.lastResort.setFormatter(_OneLine())
        self._runner, self._stack = asyncio.Runner(), AsyncExitStack()
        config: dict[str, Any] = {"kernel": {"passive": not active, "lock_wait_s": POLL_S}}
        if name:
            config["kernel"]["space"] = name
        # A short-lived program sends only when it asks for a pass, and can then report on it.
        config["notify"] = {"automatic": False}
        try:
            self.kernel = self.run(
                self._stack.enter_async_context(Kernel.open(home, config=config))
            )
        except BaseException:
            self._runner.close()
            raise
        if not name and not self.kernel.opened_at_event:
            _warn_of_a_new_space(home)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return self._runner.run(work)
        except KernelError as error:
            raise PlannerError(error.code, error.message) from None

    def close(self) -> None:
        with self._runner:
            self.run(self._stack.aclose())


def _warn_of_a_new_space(home: Path) -> None:
    """A Space is made on first use, so a mistyped name gives an empty one."""
    settings = read_config(home, {}).kernel
    if settings.database and os.environ.get("PLANNER_SPACE"):
        log.warning("The Space %s is new. For the others: planner spaces list", settings.space)


def leader_of(home: Path, name: str | None = None) -> Daemon | None:
    """The daemon that leads a Space in PostgreSQL, from whichever home or machine."""
    try:
        settings = read_config(home, {}).kernel
        if settings.database is None:
            return None
        from kernel_stub.store.postgres.spaces import daemon_of

        found = daemon_of(settings.database, name or settings.space)
    except KernelError:
        return None  # Opening the store will say why.
    return found and Daemon(*found)


def attempts_to_open(
    home: Path, *, active: bool, name: str | None = None
) -> Iterator[Store | None]:
    """Yields None while another process holds the store, and raises `busy` when time is up."""
    wait = LockWait(home, ACTIVE_WAIT_S if active else WAIT_S)
    while True:
        try:
            store = Store(home, active=active, name=name)
        except PlannerError as error:
            if error.code != "busy" or wait.is_over():
                raise
            store = None
        yield store
