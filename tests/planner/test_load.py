"""Heavy calls give way to rings."""

import asyncio
import threading
import time

import pytest

from kernel_stub.store import sqlite
from vyre_planner.runtime import pacing


@pytest.mark.sqlite
async def test_a_long_read_holds_up_no_commit_and_sees_one_moment(planner, monkeypatch):
    notes = [{"title": f"note {n}"} for n in range(1500)]
    await asyncio.gather(*(planner.call("records.create", type="note", data=n) for n in notes))
    await planner.titles()  # By now the planner has announced them all.
    reading, written = threading.Event(), threading.Event()

    def slow_functions(db):
        db.create_function("holds", 2, lambda *_: reading.set() or written.wait(60))

    def slow_at_first(batcher):
        batcher.db.create_function("holds", 2, lambda *_: time.sleep(0.05) or True)

    await planner.kernel._space.database.run(slow_at_first)
    monkeypatch.setattr(sqlite, "add_functions", slow_functions)
    before = (await planner.log())[-1]["id"]
    search = {"type": "note", "where": {"title": {"contains": "note"}}, "limit": 2000}
    read = asyncio.ensure_future(planner.call("records.list", search))
    assert await asyncio.to_thread(reading.wait, 60)
    await planner.call("records.create", type="note", data={"title": "note too late"})
    assert not read.done()
    written.set()
    page = await read
    assert (len(page["records"]), page["last_event"]) == (1500, before)


@pytest.mark.parametrize("tool", ["planner.agenda", "planner.upcoming"])
async def test_a_ring_does_not_wait_for_a_long_answer(planner, monkeypatch, tool):
    await planner.add("remind me to sip every minute")
    monkeypatch.setattr(pacing, "SLICE_S", 0)
    answer = asyncio.ensure_future(planner.call(tool))
    await asyncio.sleep(0)
    await planner.run_until("Mon 06:01")
    assert not answer.done()
    assert await planner.rings() == ["Mon 06:01"]
    assert len((await answer)["entries"]) > 1000
