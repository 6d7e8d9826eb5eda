"""The store, opened by this process: a kernel whose event loop runs only during a call."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, TypeVar

from kernel_stub import Kernel, KernelError
from kernel_stub.config import read_config
from vyre_planner.model.errors import PlannerError

T = TypeVar("T")

_TURN_S = 0.25


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message, error = record.getMessage(), record.exc_info and record.exc_info[1]
        cause = f" {error!r}" if error and str(error) not in message else ""
        return f"planner: {message}{cause}"


def configured_wait_s(home: Path) -> float:
    return read_config(home, {}).kernel.lock_wait_s


class Store:
    def __init__(self, home: Path, *, active: bool) -> None:
        """Open the Space, or raise `busy` after a moment if another process holds it."""
        if logging.lastResort:
            logging.lastResort.setFormatter(_OneLine())
        self._runner, self._stack = asyncio.Runner(), AsyncExitStack()
        config = {"kernel": {"passive": not active, "lock_wait_s": _TURN_S}}
        try:
            self.kernel = self.run(
                self._stack.enter_async_context(Kernel.open(home, config=config))
            )
        except BaseException:
            self._runner.close()
            raise

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return self._runner.run(work)
        except KernelError as error:
            raise PlannerError(error.code, error.message) from None

    def close(self) -> None:
        with self._runner:
            self.run(self._stack.aclose())
