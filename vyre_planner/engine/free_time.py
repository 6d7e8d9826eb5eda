"""The gaps in a span of time: what is left between busy times and quiet hours."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from heapq import merge

from vyre_planner.model.fields import Json
from vyre_planner.model.settings import Settings
from vyre_planner.when.quiet import read_quiet
from vyre_planner.when.wall import MINUTE, instant_of, local_of

_ONE_DAY = timedelta(days=1)


def free(
    busy: Iterable[Json], minutes: int, settings: Settings, from_ms: int, to_ms: int
) -> Iterator[Json]:
    """Each gap of at least `minutes`, whole. `busy` is in order."""
    spans = ((span["start"], span["end"]) for span in busy)
    gap_start = from_ms
    for start, end in merge(spans, _quiet_hours(settings, from_ms, to_ms), [(to_ms, to_ms)]):
        gap_end = min(start, to_ms)
        if gap_end - gap_start >= minutes * MINUTE:
            yield {"start": gap_start, "end": gap_end}
        gap_start = max(gap_start, end)


def _quiet_hours(settings: Settings, from_ms: int, to_ms: int) -> Iterator[tuple[int, int]]:
    if settings.quiet in (None, "off"):
        return
    quiet, zone = read_quiet(settings.quiet), settings.zone
    day = local_of(from_ms, zone).date() - _ONE_DAY
    while (start := instant_of(day, quiet.start, zone)) < to_ms:
        last_day = day if quiet.start < quiet.end else day + _ONE_DAY
        yield start, instant_of(last_day, quiet.end, zone)
        day += _ONE_DAY
