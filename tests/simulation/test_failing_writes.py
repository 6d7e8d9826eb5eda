"""Each write of a day fails in turn, the disk fills, and the daemon is killed."""

from collections import Counter
from contextlib import suppress

import pytest

from kernel_stub import KernelError
from tests.simulation import invariants
from tests.simulation.disk import Disk
from tests.simulation.kills import kill_under_load
from tests.story import HOUR, MINUTE, SECOND, Story, refused


async def live_a_day(story, crashes):
    """Gives how it ended. A refused step is tried again, after a restart if it `crashes`."""

    async def step(work, *arguments, **fields):
        with suppress(KernelError):
            return await work(*arguments, **fields)
        if crashes:
            await story.restart()
        return await work(*arguments, **fields)

    async def until(when):
        if crashes:
            await story.restart()
        await story.run_until(story.ms(when) + 5 * SECOND)

    try:
        await story.start()
    except KernelError:  # On PostgreSQL, a first opening writes.
        await story.start()
    await step(story.call, "planner.settings", escalate_max=1)
    alarm = await step(story.add, kind="alarm", title="up", wall="07:00", repeat={"every": "day"})
    todo = await step(story.add, kind="todo", title="bins", at="08:00", repeat={"every": "day"})
    await step(story.add, kind="todo", title="glass", parent=todo["id"])
    data = {"title": "call", "at": "2027-01-04T08:00:00Z"}
    await step(story.call, "records.create", type="reminder", data=data)
    await until("Mon 07:00")
    await step(story.snooze, alarm, until="2027-01-04T07:30")
    await until("Mon 07:30")
    await step(story.done, alarm)
    await until("Mon 08:00")
    await step(story.call, "tasks.complete", id=todo["id"])
    await until("Mon 09:00")
    await step(story.call, "planner.settings", timezone="Europe/London")
    await until("Tue 08:30")
    log, items = await story.log(), await story.call("planner.list", state="all")
    await invariants.the_log_replays_to_the_store(story, log)
    rings = await story.events("planner.fired")
    return (
        Counter((ring["title"], story.text(ring["due"] * 1000), ring["ring"]) for ring in rings),
        Counter((item["title"], item["state"], item["at"]) for item in items),
    )


@pytest.mark.parametrize("crashes", [False, True])
async def test_a_day_ends_the_same_whichever_write_fails(tmp_path, crashes):
    async def day(failing):
        with Disk().mounted() as disk:
            disk.fails = lambda commit: commit == failing
            story = Story(tmp_path / str(failing))
            try:
                return await live_a_day(story, crashes), disk.commits
            finally:
                await story.stop()

    right, writes = await day(None)
    assert (right[0].total(), right[1].total()) == (9, 6) and writes > 20, right
    for failing in range(1, writes + 1):
        assert (await day(failing))[0] == right, f"write {failing}"


@pytest.mark.sqlite
async def test_a_full_disk_refuses_adds_and_delays_rings_but_loses_none(planner):
    async def limit(pages):
        sql = f"PRAGMA max_page_count = {pages}"
        await planner.kernel._space.database.run(lambda store: store.db.execute(sql).fetchall())

    await planner.call("planner.settings", escalate_max=0)
    await limit(60)
    timers = []
    with refused("unavailable", "free space"):
        while True:
            timers.append(await planner.add(kind="timer", duration_ms=HOUR))
    await planner.clock.advance(HOUR + MINUTE)
    assert planner.kernel.problems()
    assert len(await planner.rings()) < len(timers)
    await limit(10**6)
    await planner.clock.advance(MINUTE)
    rings = await planner.events("planner.fired")
    assert sorted(ring["item"] for ring in rings) == sorted(timer["id"] for timer in timers)
    assert not planner.kernel.problems()


@pytest.mark.sqlite
def test_a_killed_daemon_keeps_each_answered_add_and_rings_it_once(tmp_path):
    adds, rings = kill_under_load(tmp_path, kills=3, seed=1)
    assert rings >= adds > 0
