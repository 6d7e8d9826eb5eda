"""`planner delete --erase`, and a `watch` that comes back to a pruned log."""

import asyncio
import signal
import time

from kernel_stub import FakeClock, Kernel
from tests.story import DAY
from tests.surfaces.processes import objects


def test_erase_takes_open_and_deleted_items_and_prints_no_title(home):
    first, second, third = (home.one("note", f"zebrafish {n}") for n in "abc")
    home.out("delete", second["id"])
    assert "nothinghere2" in home.refusal("delete", "--erase", first["id"], "nothinghere2")
    assert len(home.titles()) == 2
    said = home.words("delete", "--erase", *(one["id"][:6] for one in (first, second, third)))
    assert said.count("Erased") == 3 and "zebrafish" not in said
    assert not any(b"zebrafish" in file.read_bytes() for file in home.path.iterdir())


def test_watch_reads_afresh_when_the_log_is_pruned_past_it(home):
    async def ring_and_prune():
        clock = FakeClock(int(time.time() - 5) * 1000)
        async with Kernel.open(home.path, clock=clock, config={"kernel": {"keep_days": 1}}) as k:
            await k.call("planner.add", {"text": "timer 1 second", "stale_after": 10_000})
            await clock.advance(3 * DAY)

    with home.serve() as daemon, home.start("watch") as watch:
        watch.wait_for("Watching")
        daemon.stop()
        asyncio.run(ring_and_prune())
        with home.serve() as daemon:
            watch.wait_for("has been pruned")
            watch.wait_for("planner.fired")
            home.out("done")
            watch.wait_for("planner.acked")
        assert watch.stop(signal.SIGINT) == 0
    assert [line["type"] for line in objects(watch.stdout)] == ["planner.fired", "planner.acked"]
