"""What people cost: a page and a ring among 5,000 of them, beside the same for one person."""

import asyncio
import time
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.figures import Figure
from tests.story import DAY, MINUTE, Story

AT_ONCE, PAGE, BURSTS, BURST = 500, 100, 5, 1000


async def _each(work, values):
    queue = iter(values)

    async def caller():
        for value in queue:
            await work(value)

    await asyncio.gather(*(caller() for _ in range(AT_ONCE)))


async def _space(folder, people, items):
    """Each person has an equal share of the items, but the reader has a whole page at least."""
    story = await Story(folder).start()
    names = [f"p{number}" for number in range(people)]
    zones = ("Europe/Berlin", "Asia/Tokyo", "America/New_York")

    async def admit(number):
        await story.call("people.add", name=names[number], timezone=zones[number % 3])

    async def add(number):
        soon = number < BURSTS * BURST
        in_ms = (1 + number // BURST) * MINUTE if soon else 10 * DAY + number * MINUTE
        maker = names and names[0 if number >= items - PAGE else number % people]
        caller = f"person:{maker}" if maker else "cli"
        await story.add(title="Pills", in_ms=in_ms, escalate_max=0, caller=caller)

    await _each(admit, range(people))
    await _each(add, range(items))
    await story.restart()
    return story, f"person:{names[0]}" if names else "cli"


async def _page_ms(story, caller):
    start = time.perf_counter()
    assert len(await story.call("planner.list", caller=caller)) == PAGE
    return (time.perf_counter() - start) * 1000


async def _ring_us(story):
    start = time.process_time()
    await story.clock.advance(MINUTE)
    return (time.process_time() - start) * 1e6 / BURST


async def _figures(people, items):
    with TemporaryDirectory() as alone, TemporaryDirectory() as ward:
        spaces = [await _space(ward, people, items), await _space(alone, 0, items)]
        cold = [await _page_ms(*space) for space in spaces]
        pages = [[await _page_ms(*space) for space in spaces] for _ in range(101)]
        rings = [[await _ring_us(story) for story, _ in spaces] for _ in range(BURSTS)]
        for story, _ in spaces:
            assert len(await story.call("planner.ringing", everyone=True)) == BURSTS * BURST
            await story.stop()
    size = f"{people:,} people and {items:,} items"
    page_ms, ring_us = (list(map(median, zip(*taken, strict=True))) for taken in (pages, rings))
    return [
        Figure(f"A member's first page, {size}", *page_ms, "ms", "<=2", "one person"),
        Figure("The same, once after a start", *cold, "ms", "", "one person"),
        Figure(f"A ring's processor time, {size}", *ring_us, "µs", "<=2", "one person"),
    ]


def run(people=5000, items=100_000):
    return asyncio.run(_figures(people, items))
