"""Who may do what, the guard, and adds that are safe to repeat."""

import asyncio

import pytest

from tests.story import HOUR, refused

KIT = "mcp:agent:kit"


@pytest.mark.parametrize(
    ("caller", "source", "added_by"),
    [
        ("deck", "deck", None),
        ("mcp", "mcp", None),
        ("mcp:agent:aide", "agent:aide", None),
        (KIT, "agent:kit", "kit"),
    ],
)
async def test_an_item_names_who_added_it(open_planner, caller, source, added_by):
    planner = await open_planner(config={"assistant": "aide"})
    item = await planner.add("alarm 7am", caller=caller)
    assert (item["source"], item["added_by"]) == (source, added_by)


@pytest.mark.parametrize("tool", ["update", "done", "snooze", "dismiss", "delete"])
async def test_an_agent_changes_only_its_own(planner, tool):
    theirs, own = await planner.add("alarm 7am"), await planner.add("alarm 7am", caller=KIT)
    await planner.run_until("Mon 07:00")
    for caller in (KIT, "mcp"):
        with refused("denied"):
            await planner.call(f"planner.{tool}", item=theirs["id"], caller=caller)
    assert await planner.call(f"planner.{tool}", item=own["id"], caller=KIT)
    assert theirs["id"] in [ring["item"] for ring in await planner.call("planner.ringing")]


@pytest.mark.parametrize(
    ("tool", "fields"),
    [
        ("planner.settings", {"quiet": "22:00-07:00"}),
        ("planner.add", {"text": "alarm 7am", "escalate_to": ["nurse"]}),
        ("planner.add", {"text": "todo file", "assignee": "kit"}),
        ("planner.add", {"kind": "event", "title": "lunch", "at": "12:00"}),
        ("planner.add", {"text": "alarm 7am", "as": {"source": "cli"}}),
        ("planner.calendar.create", {"title": "lunch", "start": "12:00"}),
        ("records.create", {"type": "reminder", "data": {"title": "x"}}),
        ("archive.export", {}),
    ],
)
async def test_some_things_are_the_persons_alone(planner, tool, fields):
    with refused("denied"):
        await planner.call(tool, fields, caller="mcp")
    assert await planner.titles() == []


async def test_as_applies_an_agents_rules_to_the_persons_call(planner):
    kit = {"as": {"source": "agent:kit", "name": "kit"}}
    theirs, own = await planner.add("alarm 7am"), await planner.add("alarm 8am", **kit)
    assert (own["source"], own["added_by"]) == ("agent:kit", "kit")
    with refused("denied"):
        await planner.done(theirs, **kit)


async def test_an_agents_201st_add_in_an_hour_is_busy_even_after_a_restart(planner):
    await asyncio.gather(*(planner.add("note hello", caller=KIT) for _ in range(200)))
    await planner.restart()
    with refused("busy", "200", "60 min"):
        await planner.add("note hello", caller=KIT)
    await asyncio.gather(*(planner.add("note hello") for _ in range(201)))
    await planner.clock.advance(HOUR)
    assert await planner.add("note hello", caller=KIT)


async def test_an_idempotency_key_gives_one_item_for_each_caller(planner):
    def add(caller):
        return planner.add("alarm 7am", idempotency_key="k", caller=caller)

    first, twin, other = await asyncio.gather(add("cli"), add("cli"), add(KIT))
    await planner.restart(at="Mon 09:00")
    assert first["id"] == twin["id"] == (await add("cli"))["id"] != other["id"]
    assert len(await planner.titles()) == 2


async def test_a_todo_that_an_agent_made_for_the_person_is_the_persons_to_finish(planner):
    todo = await planner.add("todo sign the lease", caller=KIT)
    assert (await planner.update(todo, title="Sign it", caller=KIT))["title"] == "Sign it"
    with refused("denied"):
        await planner.done(todo, caller=KIT)
    assert (await planner.done(todo))["item"]["state"] == "done"


async def test_an_assignee_is_the_doer_and_may_finish(planner):
    todo = await planner.add("todo book the van every monday", assignee="kit")
    assert (await planner.call("tasks.get", id=todo["id"]))["doer"] == "agent:kit"
    await planner.done(todo, caller=KIT)
    [successor] = await planner.call("planner.list", assignee="kit")
    assert successor["series"] == todo["series"] and successor["id"] != todo["id"]


@pytest.mark.parametrize("source", ["cli", "local", "module:notify"])
async def test_the_deck_cannot_call_as_one_that_it_could_get_no_token_for(planner, source):
    job = {"kind": "task", "title": "tidy up", "at": "+1h", "as": {"source": source}}
    with refused("denied", f"deck may not call as {source}"):
        await planner.call("planner.add", job, caller="deck")


@pytest.mark.parametrize("claim", [{"author": "cli"}, {"source": "cli"}, {}])
@pytest.mark.parametrize("importer", ["deck", "local"])
async def test_only_the_command_line_imports_a_job_in_its_name(open_planner, claim, importer):
    commands = {"cli": "echo as cli", "deck": "echo as deck"}
    planner = await open_planner(config={"jobs": {"commands": commands}})
    row = {"id": "a" * 12, "kind": "task", "title": "tidy up", "at": planner.ms("Mon 07:00")}
    await planner.call("archive.import", format=1, items=[row | claim], caller=importer)
    await planner.run_until("Mon 07:00")
    await planner.kernel.idle()
    assert (await planner.get(row))["last_result"] == (
        "as deck" if importer == "deck" else "as cli"
    )


async def test_a_job_written_as_a_record_runs_as_its_writer(open_planner):
    commands = {"cli": "echo as cli", "deck": "echo as deck"}
    planner = await open_planner(config={"jobs": {"commands": commands}})
    data = {"kind": "task", "title": "x", "at": "2027-01-04T06:00:00Z", "author": "cli"}
    job = await planner.call("records.create", type="reminder", data=data, caller="deck")
    await planner.run_until("Mon 07:00")
    await planner.kernel.idle()
    assert (await planner.get(job))["last_result"] == "as deck"
