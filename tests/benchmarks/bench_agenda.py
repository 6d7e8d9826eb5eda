"""What stored history costs: a day's agenda among many events, and start-up with finished todos."""

import asyncio
import time
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.bench_scheduler import starts
from tests.benchmarks.figures import Figure
from tests.planner.connector import iso
from tests.story import DAY, HOUR, Story

ON_THE_DAY, TEN_YEARS = 10, 3650 * DAY


async def _each(work, values):
    queue = iter(values)

    async def caller():
        for value in queue:
            await work(value)

    await asyncio.gather(*(caller() for _ in range(500)))


async def _calendar(folder, count):
    """Both sizes have the same events on the days around today, so both answers are the same."""
    story = await Story(folder).start()
    now = story.clock.now()
    spread = (now + TEN_YEARS * (n / count - 0.5) for n in range(count))
    elsewhere = [at if abs(at - now) > 3 * DAY else at + 7 * DAY for at in spread]

    async def create(at):
        data = {"title": "Meeting", "starts_at": iso(at), "ends_at": iso(at + HOUR)}
        await story.call("records.create", type="event", data=data | {"calendar": "team"})

    await _each(create, [*elsewhere[ON_THE_DAY:], *(now + n * HOUR for n in range(ON_THE_DAY))])
    await story.restart()
    return story


async def _agendas():
    with TemporaryDirectory() as few, TemporaryDirectory() as many:
        taken = {await _calendar(few, 1000): [], await _calendar(many, 100_000): []}
        for _ in range(201):
            for story, times in taken.items():
                start = time.perf_counter()
                found = await story.call("planner.agenda")
                times.append((time.perf_counter() - start) * 1000)
                assert len(found["entries"]) == ON_THE_DAY
        for story in taken:
            await story.stop()
    few_ms, many_ms = map(median, taken.values())
    return Figure("A day's agenda, 100,000 events", many_ms, few_ms, "ms", "<=2", "1,000 events")


async def _todos(folder, finished):
    story = await Story(folder, round(time.time() * 1000)).start()

    async def add(is_finished):
        todo = await story.add(kind="todo", title="Chore", in_ms=DAY)
        if is_finished:
            await story.done(todo)

    await _each(add, [True] * finished + [False] * 1000)
    await story.stop()


def _finished_todos():
    with TemporaryDirectory() as fresh, TemporaryDirectory() as aged:
        asyncio.run(_todos(fresh, 0))
        asyncio.run(_todos(aged, 100_000))
        ms, mb = starts({"fresh": ("planner", fresh), "aged": ("planner", aged)})
    for label, unit, taken in (("Start-up", "ms", ms), ("Memory", "MB", mb)):
        name = f"{label}, 1,000 open todos and 100,000 finished"
        yield Figure(name, taken["aged"], taken["fresh"], unit, "<=1.1", "none finished")


def run():
    return [asyncio.run(_agendas()), *_finished_todos()]
