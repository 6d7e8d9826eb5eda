"""A daily window of quiet hours, and when it lets go of a ring."""

import re
from datetime import time, timedelta
from zoneinfo import ZoneInfo

import msgspec

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.when.wall import instant_of, local_of, read_wall, wall_text

_BETWEEN = re.compile(r"[-–—−]|to|until")
_ONE_DAY = timedelta(days=1)


class Quiet(msgspec.Struct, frozen=True):
    """From `start` up to but not including `end`, which may be on the next day."""

    start: time
    end: time

    def __str__(self) -> str:
        return f"{wall_text(self.start)}-{wall_text(self.end)}"

    def release(self, ms: int, zone: ZoneInfo) -> int:
        """The end of the window that holds `ms`, or `ms` itself if none does."""
        today = local_of(ms, zone).date()
        for last_day in (today - _ONE_DAY, today, today + _ONE_DAY):
            end_ms = instant_of(last_day, self.end, zone)
            if ms < end_ms:
                first_day = last_day if self.start < self.end else last_day - _ONE_DAY
                return end_ms if instant_of(first_day, self.start, zone) <= ms else ms
        return ms


def read_quiet(text: str) -> Quiet:
    """A window such as "22:00-07:00" or "10pm to 7am"."""
    try:
        start, end = map(_read_edge, _BETWEEN.split(str(text).lower(), maxsplit=2))
    except (PlannerError, ValueError):
        raise bad_input(f'{quoted(text)} is not a quiet window. Try "22:00-07:00".') from None
    if start == end:
        raise bad_input(f'{quoted(text)} starts and ends at the same time. Try "22:00-07:00".')
    return Quiet(start, end)


def _read_edge(text: str) -> time:
    return time(0) if text.strip() == "24:00" else read_wall(text)
