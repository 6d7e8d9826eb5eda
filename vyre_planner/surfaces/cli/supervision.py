"""What keeps a daemon well behaved under a supervisor: its log, its watchdog and its stopping."""

import asyncio
import logging
import os
import signal
import socket
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass

from vyre_planner.surfaces.cli.json_log import JsonFormatter, all_in_the_log

STOP_S = 8
"""A daemon that has not closed this long after a signal is ended. All that it answered is saved."""

_LINES, _WINDOW_S = 5, 60


@dataclass
class _Window:
    began: float
    lines: int = 0


class RateLimit(logging.Filter):
    """Lets each logging call through five times a minute, and then says how many it left out."""

    def __init__(self) -> None:
        super().__init__()
        self._windows: dict[tuple[str, int], _Window] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        call = (record.pathname, record.lineno)
        window = self._windows.get(call)
        if window is None or not 0 <= record.created - window.began < _WINDOW_S:
            if window and window.lines > _LINES:
                record.msg = f"{record.msg} ({window.lines - _LINES:,} like it were left out.)"
            window = self._windows[call] = _Window(record.created)
        window.lines += 1
        if window.lines == _LINES:
            record.msg = f"{record.msg} (No more like it for up to a minute.)"
        return window.lines <= _LINES


def start_log(form: str = "text") -> AbstractContextManager[None]:
    """Run the daemon in the block that this gives, or a JSON log may hold other lines too."""
    handler = logging.StreamHandler()
    handler.addFilter(RateLimit())
    if form == "json":
        handler.setFormatter(JsonFormatter())
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[handler]
    )
    return all_in_the_log() if form == "json" else nullcontext()


def on_stop_signal(stop: Callable[[], None]) -> None:
    """Call `stop` on the event loop. If the loop is stuck, SIGALRM ends the process."""

    def set_deadline(*_: object) -> None:
        if not signal.getitimer(signal.ITIMER_REAL)[0]:
            signal.alarm(STOP_S)

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop)
        # asyncio hears of a signal through a pipe, so Python's own handler is free for this.
        signal.signal(number, set_deadline)


async def feed_watchdog(check: Callable[[], Awaitable[None]]) -> None:
    """Tell systemd that we are alive, each time that `check` returns. See sd_notify(3)."""
    address, period_us = os.environ.get("NOTIFY_SOCKET"), os.environ.get("WATCHDOG_USEC", "")
    if not (address and period_us.isdigit()):
        return
    if address.startswith("@"):  # An abstract socket.
        address = f"\0{address[1:]}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.setblocking(False)
        while True:
            await check()
            with suppress(OSError):
                systemd.sendto(b"WATCHDOG=1", address)
            await asyncio.sleep(int(period_us) / 4_000_000)
