"""Todos as Tasks: dates, subtasks, series, deleting and restoring."""

import asyncio

import pytest

from tests.story import DAY, SECOND, refused


async def task_state(planner, todo):
    return (await planner.call("tasks.get", id=todo["id"]))["state"]


async def current(planner):
    """The one open round of the one series."""
    [todo] = [todo for todo in await planner.call("planner.list") if todo["series"]]
    return todo


async def test_a_todo_is_a_task_of_the_owners(planner):
    todo = await planner.add(kind="todo", title="File", due="2027-01-08", list="Tax", priority=3)
    task = await planner.call("tasks.get", id=todo["id"])
    assert (task["title"], task["doer"], task["state"]) == ("File", "owner", "ready")
    assert (task["form"]["planner"]["list"], task["output"]["kind"]) == ("Tax", "note")
    assert (todo["due"], todo["at"], todo["next_fire"]) == ("2027-01-08", None, None)


async def test_a_date_is_the_same_in_every_zone(open_planner):
    planner = await open_planner(start="2027-06-10 12:00", tz="Pacific/Auckland")
    todo = await planner.add(kind="todo", title="File", due="2027-06-15")
    await planner.call("planner.settings", timezone="Pacific/Honolulu")
    assert (await planner.get(todo))["due"] == "2027-06-15"
    overdue = []
    for now in ("2027-06-16 09:59Z", "2027-06-16 10:00Z"):
        await planner.jump_to(now)
        overdue.append(len((await planner.call("planner.agenda", {"from": "2027-07-01"}))["todos"]))
    assert overdue == [0, 1]


async def test_a_date_rings_only_with_todo_wall(planner):
    await planner.call("planner.settings", escalate_max=0)
    for day in ("04", "05"):
        await planner.add(kind="todo", title=day, due=f"2027-01-{day}")
    await planner.run_until("Mon 12:00")
    await planner.call("planner.settings", todo_wall="9am")
    await planner.run_until("Tue 09:30")
    await planner.call("planner.settings", todo_wall="10:00")
    await planner.run_until("Wed 12:00")
    assert await planner.rings() == ["Tue 09:00"]


async def test_a_todo_may_be_overdue_from_the_start_and_does_not_ring_for_it(planner):
    await planner.add(kind="todo", title="File", due="2027-01-04T05:00")
    await planner.clock.advance(DAY)
    assert (await planner.titles(), await planner.rings()) == (["File"], [])


@pytest.mark.parametrize(
    ("day", "rounds"),
    [
        (30, ["30 Jan", "28 Feb", "30 Mar"]),
        (31, ["31 Jan", "28 Feb", "31 Mar", "30 Apr", "31 May"]),
    ],
)
async def test_a_monthly_todo_returns_to_its_day(open_planner, day, rounds):
    planner = await open_planner(tz="America/Chicago")
    await planner.add(kind="todo", title="Pay", due=f"2027-01-{day}T09:00", repeat="every month")
    for expected in rounds:
        todo = await current(planner)
        assert planner.text(todo["at"], "%d %b %H:%M") == f"{expected} 09:00"
        await planner.jump_to(todo["at"])
        await planner.done(todo)
        await planner.restart()


async def test_two_devices_finish_a_round_once(open_planner):
    planner = await open_planner(start="2027-05-01 12:00", tz="Europe/Vienna")
    rule = {"every": "day", "interval": 10, "from": "done"}
    todo = await planner.add(kind="todo", title="Water", due="2027-05-02", repeat=rule)
    await planner.run_until("2027-05-04 12:00")
    await planner.done(todo)
    await planner.clock.advance(5 * SECOND)
    assert (await planner.done(todo, caller="deck"))["already"]
    assert len(await planner.events("task.completed")) == 1
    assert (await current(planner))["due"] == "2027-05-14"


@pytest.fixture
async def weekly(planner):
    return await planner.add(kind="todo", title="Bins", due="2027-01-05", repeat={"every": "week"})


async def test_finishing_in_two_ways_at_once_makes_one_successor(planner, weekly):
    await asyncio.gather(
        planner.done(weekly),
        planner.done(weekly),
        planner.call("tasks.complete", id=weekly["id"]),
        return_exceptions=True,
    )
    successor = await current(planner)
    assert (successor["due"], successor["series"]) == ("2027-01-12", weekly["series"])


async def test_a_round_completed_as_a_task_has_one_successor_across_restarts(planner, weekly):
    await planner.call("tasks.complete", id=weekly["id"])
    for _ in range(2):
        await planner.restart()
        assert (await current(planner))["due"] == "2027-01-12"


async def test_an_unfinished_round_does_not_pile_up(planner, weekly):
    await planner.run_until("2027-01-27 12:00")
    assert (await current(planner))["id"] == weekly["id"]
    await planner.done(weekly)
    assert (await current(planner))["due"] == "2027-02-02"


async def test_the_next_round_has_its_subtasks_open_again(planner, weekly):
    parts = [await planner.add(kind="todo", title=title, parent=weekly["id"]) for title in "abc"]
    for todo in (*parts[:2], weekly):
        await planner.done(todo)
    assert sorted(await planner.titles(parent=(await current(planner))["id"])) == ["a", "b", "c"]
    assert len(await planner.titles()) == 4


@pytest.mark.parametrize("outside", [False, True])
async def test_reopening_takes_back_an_untouched_successor(planner, weekly, outside):
    await planner.done(weekly)
    if outside:
        await planner.call("tasks.reopen", id=weekly["id"])
    else:
        await planner.update(weekly, state="open")
    assert (await current(planner))["id"] == weekly["id"]
    await planner.done(weekly)
    assert (await current(planner))["due"] == "2027-01-12"


async def test_reopening_leaves_a_successor_that_was_touched(planner, weekly):
    await planner.done(weekly)
    await planner.update(await current(planner), title="Bins and glass")
    await planner.update(weekly, state="open")
    assert await planner.titles() == ["Bins", "Bins and glass"]
    await planner.done(weekly)
    assert await planner.titles() == ["Bins and glass"]


@pytest.mark.parametrize("day", ["2027-01-04", "2027-01-07"])
async def test_moving_one_round_leaves_the_rule_alone(planner, weekly, day):
    await planner.update(weekly, due=day)
    await planner.done(weekly)
    assert (await current(planner))["due"] == "2027-01-12"


async def test_a_skipped_task_is_cancelled_and_has_no_successor(planner, weekly):
    await planner.call("tasks.skip", id=weekly["id"])
    assert (await planner.titles(), await planner.titles(state="cancelled")) == ([], ["Bins"])


async def test_deleting_skips_the_task_and_restoring_gives_back_its_state(planner, weekly):
    part = await planner.add(kind="todo", title="Glass", parent=weekly["id"])
    await planner.call("tasks.start", id=weekly["id"])
    await planner.call("planner.delete", item=weekly["id"])
    assert [await task_state(planner, todo) for todo in (weekly, part)] == ["skipped", "skipped"]
    assert await planner.titles(state="all") == []
    await planner.call("planner.delete", item=weekly["id"], restore=True)
    assert [await task_state(planner, todo) for todo in (weekly, part)] == ["working", "ready"]


async def test_a_parent_must_exist_make_no_cycle_and_be_at_most_eight_deep(planner):
    chain = [await planner.add("todo top")]
    for _ in range(8):
        chain.append(await planner.add("todo part", parent=chain[-1]["id"]))
    before = await planner.log()
    with refused("bad_input", "8 deep"):
        await planner.add("todo part", parent=chain[-1]["id"])
    for inside in (chain[0], chain[3]):
        with refused("bad_input", "cycle"):
            await planner.update(chain[0], parent=inside["id"])
    with refused("not_found", "aaaaaaaaaaaa"):
        await planner.add("todo part", parent="aaaaaaaaaaaa")
    assert await planner.log() == before


@pytest.mark.parametrize("state", ["open", "done"])
async def test_reopening_the_task_of_a_deleted_todo_restores_it(planner, state):
    todo = await planner.add("todo file", state=state)
    await planner.call("planner.delete", item=todo["id"])
    await planner.call("tasks.reopen", id=todo["id"])
    assert (await planner.titles(), await task_state(planner, todo)) == (["file"], "ready")


async def test_the_next_round_keeps_its_subtasks_in_order(planner):
    todo = await planner.add("todo pack every friday")
    for title in "abcdefg":
        await planner.clock.advance(SECOND)
        await planner.add(kind="todo", title=title, parent=todo["id"])
    await planner.done(todo)
    assert await planner.titles(parent=(await current(planner))["id"]) == list("abcdefg")
