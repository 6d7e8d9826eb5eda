"""A device gets ten pushes a minute, then one summary, then nothing until the minute is over."""

from collections import deque

from vyre_planner.when.wall import MINUTE

_EACH_MINUTE = 10


class Pace:
    def __init__(self) -> None:
        self._pushes: deque[int] = deque(maxlen=_EACH_MINUTE)
        self._summary_ms: int | None = None

    def is_full(self, now_ms: int) -> bool:
        return len(self._pushes) == _EACH_MINUTE and _is_recent(self._pushes[0], now_ms)

    def closed_until(self, now_ms: int) -> int | None:
        if self.is_full(now_ms) and self._summary_ms and _is_recent(self._summary_ms, now_ms):
            return min(self._pushes[0], self._summary_ms) + MINUTE
        return None

    def count(self, now_ms: int, is_summary: bool) -> None:
        if is_summary:
            self._summary_ms = now_ms
        else:
            self._pushes.append(now_ms)


def _is_recent(at_ms: int, now_ms: int) -> bool:
    return 0 <= now_ms - at_ms < MINUTE
