"""What `trusted_agents` opens to an agent, what it does not, and an agent's event stream."""

import httpx
import pytest

from tests.kernel.test_http import heard
from tests.story import refused

KIT, SCOUT = "mcp:agent:kit", "mcp:agent:scout"


@pytest.fixture
async def planner(open_planner):
    planner = await open_planner()
    await planner.call("planner.settings", trusted_agents=["kit", "mcp"])
    return planner


@pytest.mark.parametrize("agent", [KIT, "mcp"])
async def test_a_trusted_agent_manages_the_persons_items_in_its_own_name(planner, agent):
    todo, alarm = await planner.add("todo bins every day"), await planner.add("alarm 7am")
    await planner.update(todo, priority=3, caller=agent)
    await planner.done(todo, caller=agent)
    await planner.update(todo, state="open", caller=agent)
    await planner.run_until("Mon 07:00")
    assert (await planner.snooze(alarm, caller=agent))["firing"]["by"] == agent.removeprefix("mcp:")
    await planner.call("planner.delete", item=todo["id"], caller=agent)
    assert [event["actor"] for event in await planner.log("task.completed")] == [agent]
    assert (await planner.get(todo))["source"] == "cli"


async def test_it_adds_events_that_have_no_attendees(planner):
    event = await planner.add("event focus tomorrow 9-11am", caller=KIT)
    other = await planner.call("planner.calendar.create", title="b", start="2pm", caller=KIT)
    assert (event["added_by"], other["added_by"]) == ("kit", "kit")


async def test_settings_others_jobs_and_the_gate_stay_out_of_its_reach(planner):
    job, todo = await planner.add("at 7am tidy", kind="task"), await planner.add("todo sweep")
    for tool, input in [
        ("planner.settings", {"trusted_agents": ["scout"]}),
        ("planner.update", {"item": job["id"], "at": "+1m"}),
        ("planner.delete", {"item": job["id"]}),
        ("planner.update", {"item": todo["id"], "assignee": "kit"}),
        ("planner.done", {"item": todo["id"], "by": "cli"}),
        ("planner.done", {"item": todo["id"], "as": {"source": "cli"}}),
        ("planner.calendar.create", {"title": "x", "start": "2pm", "account": "work"}),
        ("tasks.complete", {"id": todo["id"]}),
        ("gate.list", {}),
    ]:
        with refused("denied"):
            await planner.call(tool, input, caller=KIT)


async def test_it_is_no_checker(planner):
    form = {"planner": {}}
    task = await planner.call("tasks.request", title="sign", form=form, checker="owner")
    await planner.done(task, caller=KIT)
    with refused("denied", "checker"):
        await planner.done(task, caller=KIT)


async def test_trust_is_for_those_named_and_ends_at_once(planner):
    todo = await planner.add("todo sweep")
    for caller in (SCOUT, "mcp:agent:mcp"):
        with refused("denied"):
            await planner.done(todo, caller=caller)
    await planner.restart()
    own = await planner.add("todo for the person", caller=KIT)
    await planner.update(todo, title="mop", caller=KIT)
    assert (await planner.call("planner.settings", trusted_agents=None))["trusted_agents"] == []
    for item in (todo, own):
        with refused("denied"):
            await planner.done(item, caller=KIT)


async def test_an_agents_stream_has_the_events_of_its_own_items_alone(planner):
    token = (await planner.call("tokens.create", {"caller": SCOUT}))["token"]
    await planner.add("remind me at 7am of a secret")
    own = await planner.add("remind me at 7:01am to look", caller=SCOUT)
    assigned = await planner.add("todo look too", assignee="scout")
    options = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False, "timeout": 30}
    async with (
        planner.kernel.serve() as url,
        httpx.AsyncClient(**options) as web,
        web.stream("GET", f"{url}/v1/events/stream?after=0") as stream,
    ):
        await planner.run_until("Mon 07:02")
        events = await heard(stream, 3)
    assert [(event["type"], event["payload"]["item"]) for event in events] == [
        ("planner.added", own["id"]),
        ("planner.added", assigned["id"]),
        ("planner.fired", own["id"]),
    ]
