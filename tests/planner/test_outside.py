"""Writes that do not come through the planner count as if they did."""

import asyncio

import pytest

from kernel_stub.callers import caller_named
from tests.story import DAY


async def create(planner, type="reminder", **data):
    return await planner.call("records.create", type=type, data=data)


async def edit(planner, item, **data):
    return await planner.call("records.update", type="reminder", id=item["id"], data=data)


async def test_a_record_with_only_a_title_and_a_time_rings(planner):
    record = await create(planner, title="Call", at="2027-01-04T08:00:00Z")
    assert await planner.upcoming() == ["Mon 09:00"]
    await planner.run_until("Mon 09:00")
    assert [event["item"] for event in await planner.events("planner.added")] == [record["id"]]
    assert (await planner.done(record))["firing"]["state"] == "acked"


async def test_an_edited_time_moves_the_ring(planner):
    item = await planner.add("alarm 7am", escalate_max=0)
    await planner.run_until("Mon 07:00")
    await edit(planner, item, at="2027-01-04T09:00:00Z")
    assert await planner.call("planner.ringing") == []
    assert (await planner.get(item))["wall"] == "10:00"
    await planner.clock.advance(DAY)
    assert await planner.rings() == ["Mon 07:00", "Mon 10:00"]
    assert "at" in (await planner.events("planner.changed"))[0]["fields"]


async def test_a_deleted_record_stops_ringing(planner):
    item = await planner.add("alarm 7am")
    await planner.run_until("Mon 07:00")
    await planner.call("records.delete", type="reminder", id=item["id"])
    await planner.clock.advance(DAY)
    assert await planner.rings() == ["Mon 07:00"]
    assert await planner.events("planner.removed") == [{"item": item["id"], "kind": "alarm"}]
    assert len(await planner.events("planner.acked")) == 1


async def test_a_task_completed_elsewhere_stops_ringing(planner):
    todo = await planner.add(kind="todo", title="file", at="7am")
    await planner.run_until("Mon 07:00")
    await planner.call("tasks.complete", id=todo["id"])
    assert await planner.call("planner.ringing") == []
    assert [ack["action"] for ack in await planner.events("planner.acked")] == ["done"]


@pytest.mark.parametrize(
    "data",
    [
        {"tz": "Mars/Olympus", "at": "2027-01-04T07:00:00Z"},
        {"repeat": {"every": "blue moon"}},
        {"repeat": [1, 2]},
        {"kind": "spaceship", "at": "2027-01-04T07:00:00Z"},
        {"wall": "99:99", "date": "soon"},
        {"progress": "far", "tags": 7},
        {},
    ],
)
async def test_a_record_that_makes_no_sense_is_listed_with_a_problem(planner, data):
    await create(planner, title="odd", **data)
    await planner.add("alarm 7am", escalate_max=0)
    await planner.restart()
    await planner.clock.advance(DAY)
    assert await planner.rings() == ["Mon 07:00"]
    problems = {item["title"]: "problem" in item for item in await planner.call("planner.list")}
    assert problems == {"Alarm": False, "odd": True}


async def test_an_update_mends_a_problem(planner):
    record = await create(planner, title="odd", tz="Mars/Olympus", at="2027-01-04T07:00:00Z")
    assert "problem" not in await planner.update(record, tz="Europe/Berlin")
    assert await planner.upcoming() == ["Mon 08:00"]


async def test_an_outside_edit_racing_a_planner_edit_loses_neither(planner):
    item, todo = await planner.add("alarm 7am"), await planner.add("todo file")
    for turn in range(10):
        await asyncio.gather(
            planner.update(item, title=f"title {turn}"),
            edit(planner, item, body=f"body {turn}"),
            planner.update(todo, title=f"title {turn}"),
            planner.call("tasks.edit", id=todo["id"], note=f"body {turn}"),
        )
        for one in (await planner.get(item), await planner.get(todo)):
            assert (one["title"], one["body"]) == (f"title {turn}", f"body {turn}")


async def test_the_planner_does_not_announce_its_own_echo(planner):
    item = await planner.add("alarm 7am")
    await planner.update(item, title="Up")
    await planner.restart()
    types = [event["type"] for event in await planner.log("planner.*")]
    assert types == ["planner.added", "planner.changed"]


@pytest.mark.parametrize("completed", [False, True])
async def test_a_task_that_loses_our_form_is_gone_and_holds_up_nothing(planner, completed):
    await planner.done(await planner.add("todo feed the dog every day at 7pm"))
    (todo,) = await planner.call("planner.list")
    transaction = (gateway := planner.kernel._space.gateway()).transaction(caller_named("cli"))
    if completed:
        transaction.move(todo["id"], "complete")
    transaction.update("task", todo["id"], {"form": None})
    await gateway.save(transaction)
    await planner.add("timer 5 minutes")
    await planner.run_until("Thu 06:00")
    assert [event["item"] for event in await planner.events("planner.removed")] == [todo["id"]]
    assert {ring["kind"] for ring in await planner.events("planner.fired")} == {"timer"}


async def test_an_events_unknown_zone_hides_no_other_problem(planner):
    event = await create(
        planner, "event", title="x", starts_at="0001-01-01T00:00:00Z", time_zone="Mars"
    )
    assert "0001-01-01" in (await planner.get(event))["problem"]
