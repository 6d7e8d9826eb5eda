"""The planner, through `Kernel.call` and its public tools."""

import asyncio
import time
from functools import wraps
from statistics import median

from kernel_stub import FakeClock, Kernel
from tests.benchmarks.schedulers import workload

CONFIG = {"planner": {"timezone": "Europe/Berlin"}}


def _in_a_kernel(measure):
    async def opened(folder, *numbers):
        async with Kernel.open(folder, config=CONFIG) as kernel:
            return await measure(kernel, *numbers)

    return wraps(measure)(lambda *arguments: asyncio.run(opened(*arguments)))


async def _add(kernel, times, callers, kind="reminder"):
    queue = iter(times)

    async def caller():
        for at in queue:
            await kernel.call(
                "planner.add", {"kind": kind, "title": "Ring", "at": round(at * 1000)}
            )

    await asyncio.gather(*(caller() for _ in range(callers)))


@_in_a_kernel
async def adds(kernel, callers, count):
    await _add(kernel, workload.spread(10), 1)
    times, start = workload.spread(count), time.perf_counter()
    await _add(kernel, times, callers)
    return (time.perf_counter() - start) / count * 1e6


async def _heard(kernel, count):
    """When each ring was heard of, by a subscriber that is told only after its commit."""
    heard, done = [], asyncio.Event()

    def notice(events):
        heard.extend((time.time(), event) for event in events)
        if len(heard) >= count:
            done.set()

    kernel._space.gateway().watch(["planner.fired"], notice)
    await done.wait()
    return heard


@_in_a_kernel
async def burst(kernel):
    due = time.time() + 8
    await _add(kernel, [due] * workload.BURST, 256)
    assert time.time() < due
    return ((await _heard(kernel, workload.BURST))[-1][0] - due) * 1000


@_in_a_kernel
async def lateness(kernel):
    times = workload.late_times()
    await _add(kernel, times, 64)
    heard = await _heard(kernel, len(times))
    return workload.p99_ms([at - due for (at, _), due in zip(heard, times, strict=True)])


@_in_a_kernel
async def fill(kernel):
    await _add(kernel, workload.spread(workload.OPEN_ITEMS), 500)


def add_history(folder):
    """Reminders that rang and were finished, each with its firing."""

    async def live_through():
        clock = FakeClock(round(time.time() - workload.HOUR_S) * 1000)
        async with Kernel.open(folder, config=CONFIG, clock=clock) as kernel:
            for _ in range(workload.OPEN_ITEMS // 5000):
                await _add(kernel, [clock.now() / 1000 + 1] * 5000, 500)
                await clock.advance(1000)
                rings = await kernel.call("planner.ringing")
                assert len(rings) == 5000
                await asyncio.gather(
                    *(kernel.call("planner.done", {"key": r["key"]}) for r in rings)
                )

    asyncio.run(live_through())


@_in_a_kernel
async def start(kernel):
    return time.perf_counter()


@_in_a_kernel
async def reads(kernel):
    async def median_ms(tool):
        taken = []
        for _ in range(21):
            begun = time.perf_counter()
            await kernel.call(tool)
            taken.append(time.perf_counter() - begun)
        return median(taken) * 1000

    assert len((await kernel.call("planner.upcoming"))["entries"]) > 500
    return {"next": await median_ms("planner.upcoming"), "first": await median_ms("planner.list")}
