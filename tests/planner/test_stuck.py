"""No item can stop the others from ringing, and a planner that is behind says so."""

import pytest

from tests.simulation.disk import Disk
from tests.story import MINUTE, SECOND, refused
from vyre_planner.engine import lifecycle, occurrences
from vyre_planner.runtime import write_queue

EPOCH = ["1970-01-01T00:00:00Z", "1970-01-01T00:00:00.500Z", "1969-12-31T23:59:59Z"]


@pytest.mark.parametrize("at", EPOCH)
@pytest.mark.parametrize("type", ["reminder", "event"])
async def test_a_time_of_zero_is_a_time_like_any_other(planner, type, at):
    field = "at" if type == "reminder" else "starts_at"
    record = await planner.call("records.create", type=type, data={"title": "x", field: at})
    await planner.add("alarm 7am", escalate_max=0)
    await planner.restart()
    await planner.run_until("Mon 08:00")
    assert await planner.rings() == ["Mon 07:00"]
    assert len(await planner.firings(record)) == (type == "reminder")
    assert "problem" not in await planner.get(record)


@pytest.mark.parametrize("fault", [lambda *_: None, lambda *_: 1 / 0], ids=["spins", "raises"])
async def test_an_item_whose_wake_comes_to_nothing_is_set_aside(planner, monkeypatch, fault):
    stuck = await planner.add("remind me at 7am to spin")
    await planner.add("alarm 7am", escalate_max=0)
    for name in ("spend", "spend_through"):
        real = getattr(occurrences, name)
        monkeypatch.setattr(
            occurrences,
            name,
            lambda item, *rest, real=real: (fault if item.id == stuck["id"] else real)(item, *rest),
        )
    await planner.run_until("Mon 07:01")
    assert [ring["title"] for ring in await planner.events("planner.fired")] == ["Alarm"]
    assert "cannot ring" in (await planner.get(stuck))["problem"]
    assert planner.kernel.problems() == []

    monkeypatch.undo()
    assert "problem" not in await planner.update(stuck, at="8am", escalate_max=0)
    await planner.run_until("Mon 08:00")
    assert await planner.rings() == ["Mon 07:00", "Mon 08:00"]


async def test_overdue_rings_are_a_problem_until_they_have_rung(open_planner):
    disk = Disk()
    with disk.mounted():
        planner = await open_planner()
        await planner.add("alarm 7am")
        await planner.run_until("Mon 06:59")
        disk.fails = lambda _: True
        await planner.clock.advance(3 * MINUTE)
        assert any("overdue" in problem for problem in planner.kernel.problems())
        disk.fails = lambda _: False
        await planner.clock.advance(5 * SECOND)
        assert planner.kernel.problems() == []


async def test_a_rule_that_never_has_all_it_asks_for_holds_up_no_ring(planner, monkeypatch):
    alarm = await planner.add("alarm 7am", escalate_max=0)
    monkeypatch.setattr(write_queue, "_MOST_FETCHES", 5)
    monkeypatch.setattr(lifecycle, "delete", lambda change, _: change.find(change.facts.new_id()))
    with refused("unavailable"):
        await planner.call("planner.delete", item=alarm["id"])
    await planner.run_until("Mon 08:00")
    assert await planner.rings() == ["Mon 07:00"]
