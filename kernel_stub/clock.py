"""The real clock and the fake one. All time in a Space comes from one of them."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

log = logging.getLogger(__name__)

JUMP_MS = 60_000
"""Wall time that moves by more than this, beside elapsed time, has jumped."""

Wake = Callable[[], Awaitable[None]]


@dataclass(eq=False, slots=True)
class Timer:
    at_ms: int
    wake: Wake
    clock: "Clock"
    handle: asyncio.Handle | None = None

    def cancel(self) -> None:
        self.clock.timers.pop(self, None)
        if self.handle:
            self.handle.cancel()


class Clock:
    """What both clocks share. A timer wakes once: at its moment, or when the clock jumps."""

    def __init__(self) -> None:
        self.jumps = 0
        self.timers: dict[Timer, None] = {}
        self._waking: set[asyncio.Task[None]] = set()

    def now(self) -> int:
        raise NotImplementedError

    def _arm(self, timer: Timer) -> None:
        raise NotImplementedError

    def call_at(self, at_ms: int, wake: Wake) -> Timer:
        timer = Timer(at_ms, wake, self)
        self.timers[timer] = None
        self._arm(timer)
        return timer

    def _fire(self, timer: Timer) -> None:
        timer.cancel()
        task = asyncio.create_task(_logged(timer.wake))
        self._waking.add(task)
        task.add_done_callback(self._waking.discard)

    def _jumped(self, ms: int) -> None:
        log.warning("Clock drift: it moved %+d s, by a jump or a suspend.", round(ms / 1000))
        self.jumps += 1
        for timer in list(self.timers):
            self._fire(timer)


async def _logged(wake: Wake) -> None:
    try:
        await wake()
    except Exception:
        log.exception("A timer's work failed.")


class RealClock(Clock):
    # asyncio's timers stand still while a machine sleeps, so a wait looks at the wall this often.
    look_s = 60.0

    def __init__(self) -> None:
        super().__init__()
        self._offset_ms = self._offset()

    def now(self) -> int:
        return time.time_ns() // 1_000_000

    def _offset(self) -> int:
        return self.now() - time.monotonic_ns() // 1_000_000

    def _arm(self, timer: Timer) -> None:
        wait_s = min(max(timer.at_ms / 1000 - time.time(), 0), self.look_s)
        timer.handle = asyncio.get_running_loop().call_later(wait_s, self._look, timer)

    def _look(self, timer: Timer) -> None:
        before, self._offset_ms = self._offset_ms, self._offset()
        if abs(self._offset_ms - before) > JUMP_MS:
            self._jumped(self._offset_ms - before)
        elif self.now() >= timer.at_ms:
            self._fire(timer)
        else:
            self._arm(timer)


class FakeClock(Clock):
    """A clock that moves only when told to. `now_ms` is UTC ms."""

    def __init__(self, now_ms: int) -> None:
        super().__init__()
        self._now = now_ms

    def now(self) -> int:
        return self._now

    def _arm(self, timer: Timer) -> None:
        if timer.at_ms <= self._now:
            timer.handle = asyncio.get_running_loop().call_soon(self._fire, timer)

    async def advance(self, ms: int) -> None:
        """Run each timer on the way at its own moment, and return once their writes are saved."""
        if ms < 0:
            raise ValueError(f"Time cannot advance by {ms} ms. Use jump() to go back.")
        end = self._now + int(ms)
        while True:
            while self._waking:
                await asyncio.wait(self._waking)
            timer = min(self.timers, key=lambda timer: timer.at_ms, default=None)
            if timer is None or timer.at_ms > end:
                break
            self._now = max(self._now, timer.at_ms)
            self._fire(timer)
        self._now = max(self._now, end)

    async def jump(self, ms: int) -> None:
        """Move the wall clock alone, either way, then wake what has fallen due."""
        await self.advance(0)
        self._now += int(ms)
        if abs(ms) > JUMP_MS:
            self._jumped(ms)
        await self.advance(0)
