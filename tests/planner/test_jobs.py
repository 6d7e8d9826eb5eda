"""Jobs run a real command, as whoever last wrote their text."""

import pytest

from tests.story import DAY, HOUR, refused

KIT = "mcp:agent:kit"
COMMANDS = {"person": ["tr", "a-z", "A-Z"], KIT: ["sed", "s/^/kit: /"], "mcp": ["false"]}


@pytest.fixture
async def planner(open_planner):
    return await open_planner(config={"jobs": {"commands": COMMANDS}})


async def results(planner, ms):
    await planner.clock.advance(ms)
    await planner.kernel.idle()
    return [(run["ok"], run["result"]) for run in await planner.events("planner.task-run")]


async def test_a_job_runs_once_at_its_time_and_never_escalates(planner):
    job = await planner.add(kind="task", title="tidy $(up)", at="7am")
    assert await results(planner, HOUR) == [(True, "TIDY $(UP)")]
    await planner.restart()
    assert len(await results(planner, DAY)) == 1
    job = await planner.get(job)
    assert (job["state"], job["run_count"], job["last_result"]) == ("done", 1, "TIDY $(UP)")
    assert await planner.rings() == []


async def test_a_repeating_job_counts_its_runs_and_keeps_a_failure(planner):
    job = await planner.add(kind="task", title="x", at="7am", repeat="every day", caller="mcp")
    await results(planner, HOUR)
    assert await results(planner, DAY) == [(False, "Exit status 1.")] * 2
    job = await planner.get(job)
    assert (job["state"], job["run_count"]) == ("open", 2)


@pytest.mark.parametrize(("change", "result"), [({"title": "b"}, "B"), ({"at": "8am"}, "kit: a")])
async def test_a_job_runs_as_whoever_last_wrote_its_text(planner, change, result):
    job = await planner.add(kind="task", title="a", at="7am", caller=KIT)
    await planner.update(job, **change)
    assert await results(planner, 2 * HOUR) == [(True, result)]


async def test_a_job_with_no_command_says_so(planner):
    job = await planner.add(kind="task", title="a", at="7am", caller="harness")
    assert "No command is set for harness" in job["warning"]
    [(ok, result)] = await results(planner, HOUR)
    assert not ok and "[jobs.commands]" in result


async def test_a_job_that_was_cut_off_is_not_run_again(open_planner):
    planner = await open_planner(config={"jobs": {"commands": {"person": ["sleep", "60"]}}})
    job = await planner.add(kind="task", title="a", at="7am")
    await planner.clock.advance(HOUR)
    planner.config["jobs"]["commands"]["person"] = ["cat"]
    await planner.restart()
    assert (True, "a") not in await results(planner, HOUR)
    assert len(await planner.firings(job)) == 1


async def test_a_job_knows_its_item_thread_and_project(open_planner):
    command = ["printenv", "PLANNER_JOB_ITEM", "PLANNER_JOB_THREAD", "PLANNER_JOB_PROJECT"]
    planner = await open_planner(config={"jobs": {"commands": {"person": command}}})
    job = await planner.add(kind="task", title="go on", at="7am", thread="t1", project="roof")
    assert await results(planner, HOUR) == [(True, f"{job['id']}\nt1\nroof")]


@pytest.mark.parametrize("tool", ["planner.done", "tasks.complete"])
async def test_a_job_runs_once_when_what_it_waits_on_is_done(planner, tool):
    todo = await planner.add("todo sign the lease")
    job = await planner.add("book the movers", waits_on=todo["id"])
    assert (job["kind"], job["at"], await results(planner, DAY)) == ("task", None, [])
    await planner.restart()
    await planner.call(tool, {"item" if tool == "planner.done" else "id": todo["id"]})
    await planner.get(todo)
    assert await results(planner, 0) == [(True, "BOOK THE MOVERS")]
    await planner.update(todo, state="open")
    await planner.done(todo)
    await planner.restart()
    assert len(await results(planner, DAY)) == 1 and (await planner.get(job))["state"] == "done"


async def test_a_job_catches_up_with_what_was_done_while_nothing_ran(planner):
    todo = await planner.add("todo sign the lease")
    first = await planner.add(kind="task", title="one", waits_on=todo["id"])
    await planner.add(kind="task", title="two", waits_on=first["id"])
    await planner.restart(passive=True)
    await planner.done(todo)
    await planner.restart(at=planner.clock.now() + 30 * DAY)
    assert await results(planner, 0) == [(True, "ONE"), (True, "TWO")]


async def test_a_job_has_a_time_or_waits_but_not_both(planner):
    todo = await planner.add("todo sign the lease")
    with refused("bad_input", "no time"):
        await planner.add(kind="task", title="both", at="7am", waits_on=todo["id"])
    with refused("not_found", "zzzz"):
        await planner.add(kind="task", title="lost", waits_on="zzzz")
    job = await planner.add(kind="task", title="later", at="7am")
    assert (await planner.update(job, waits_on=todo["id"]))["at"] is None
    with refused("bad_input", "never run"):
        await planner.update(job, clear=["waits_on"])
    await planner.update(todo, state="cancelled")
    assert await results(planner, DAY) == []
    assert (await planner.update(job, at="+1h"))["waits_on"] is None
    assert await results(planner, HOUR) == [(True, "LATER")]


@pytest.mark.parametrize(
    ("fate", "go", "come_back"),
    [
        ("cancelled", ("planner.update", {"state": "cancelled"}), {"state": "open"}),
        ("deleted", ("planner.delete", {}), {"restore": True}),
    ],
)
async def test_a_job_has_a_problem_while_what_it_waits_on_is_gone(planner, fate, go, come_back):
    todo = await planner.add("todo sign the lease")
    job = await planner.add("book the movers", waits_on=todo["id"])
    await planner.call(*go, item=todo["id"])
    assert await results(planner, 0) == []
    assert f"{todo['id']}, which was {fate}" in (await planner.get(job))["problem"]
    assert (await planner.events("planner.changed"))[-1]["fields"] == ["problem"]
    await planner.restart()
    await planner.call(go[0], come_back, item=todo["id"])
    assert await results(planner, 0) == [] and "problem" not in await planner.get(job)
    await planner.done(todo)
    assert await results(planner, 0) == [(True, "BOOK THE MOVERS")]


async def test_another_item_to_wait_on_mends_a_job(planner):
    first, second = await planner.add("reminder call at 9am"), await planner.add("todo write")
    job = await planner.add(kind="task", title="report", waits_on=first["id"])
    await planner.call("records.delete", type="reminder", id=first["id"])
    await planner.get(second)
    assert await results(planner, 0) == [] and "deleted" in (await planner.get(job))["problem"]
    assert "problem" not in await planner.update(job, waits_on=second["id"])


async def test_a_waiting_job_survives_export_and_import(planner, open_planner):
    todo = await planner.add("todo sign the lease")
    await planner.add(kind="task", title="move", waits_on=todo["id"])
    archive = await planner.call("archive.export")
    other = await open_planner(config={"jobs": {"commands": COMMANDS}})
    imported = await other.call("archive.import", format=1, items=archive["items"])
    assert (imported["added"], await results(other, DAY)) == (2, [])
    await other.done(todo)
    assert await results(other, 0) == [(True, "MOVE")]
