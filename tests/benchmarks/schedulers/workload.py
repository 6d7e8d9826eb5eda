"""What every scheduler is asked to do, and how it is timed."""

import asyncio
import resource
import sys
import time
from statistics import median

HOUR_S = 3600
YEAR_S = 365 * 24 * HOUR_S
OPEN_ITEMS = 100_000
BURST = 10_000
LATE_RINGS = 300
LATE_GAP_S = 0.02
CONNECTIONS = 16


def spread(count):
    """Epoch seconds, evenly over the year that starts in an hour, in no order."""
    start = time.time() + HOUR_S
    return [start + n * 7919 % count * YEAR_S / count for n in range(count)]


async def us_per_add(add, callers, count):
    """For a peer whose `add(at)` is a coroutine."""

    async def caller(times):
        for at in times:
            await add(at)

    await caller(spread(10))
    times, start = iter(spread(count)), time.perf_counter()
    await asyncio.gather(*(caller(times) for _ in range(callers)))
    return (time.perf_counter() - start) / count * 1e6


def late_times():
    start = time.time() + 3
    return [round(start + n * LATE_GAP_S, 3) for n in range(LATE_RINGS)]


def p99_ms(late_s):
    assert len(late_s) == LATE_RINGS
    return sorted(late_s)[int(0.99 * len(late_s))] * 1000


def median_ms(work, times):
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return median(taken) * 1000


def peak_mb():
    if sys.platform == "linux":
        # getrusage would carry over the peak of the process that started this one.
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) for line in status if "VmHWM" in line) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def ring(*_):
    """The peers' job: announcing a ring costs them nothing."""
