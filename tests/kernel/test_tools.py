"""The Task, Gate, event and token tools, and who reaches them."""

import asyncio

import pytest

from tests.conformance.probe import NOW, Probe
from tests.story import refused


async def test_a_task_lives_through_its_tools(space):
    task = await space.call("tasks.request", title="Dust", due=NOW, form={"a": 1})
    assert (task["state"], task["doer"], task["output"]) == ("ready", "owner", {"kind": "note"})
    edited = await space.call("tasks.edit", id=task["id"], note="Top", due=None, form={"b": 2})
    assert (edited["title"], edited["due"], edited["form"]) == ("Dust", None, {"a": 1, "b": 2})
    for act in ("start", "complete", "reopen", "skip"):
        task = await space.call(f"tasks.{act}", id=task["id"])
    assert task == await space.call("tasks.get", id=task["id"])
    assert (await space.call("tasks.list", state="skipped"))["tasks"] == [task]
    assert (await space.call("tasks.list", state="ready"))["tasks"] == []
    acts = ["requested", "edited", "started", "completed", "reopened", "skipped"]
    assert [event["type"] for event in await space.events()] == [f"task.{act}" for act in acts]


async def test_a_task_finished_twice_at_once_is_completed_once(space):
    id = (await space.call("tasks.request", title="Dust"))["id"]
    twice = [space.call("tasks.complete", id=id) for _ in range(2)]
    first, second = await asyncio.gather(*twice, return_exceptions=True)
    assert (first["state"], second.code) == ("done", "bad_input")
    assert len(await space.events("task.completed")) == 1


@pytest.mark.parametrize("mark", [{"checker": "mcp"}, {"outward": True}])
async def test_a_checked_or_outward_task_is_not_reopened(space, mark):
    id = (await space.call("tasks.request", title="Post", **mark))["id"]
    await space.call("tasks.skip", id=id)
    with refused("denied", "Request a new one"):
        await space.call("tasks.reopen", id=id)


async def test_a_bad_task_edit_changes_nothing(space):
    top = await space.call("tasks.request", title="Top")
    child = await space.call("tasks.request", title="Child", parent=top["id"])
    for code, words, input in [
        ("bad_input", "cycle", {"parent": child["id"]}),
        ("bad_input", "cycle", {"parent": top["id"]}),
        ("bad_input", "no task", {"parent": (await space.book())["id"]}),
        ("bad_input", "soon", {"due": "soon"}),
        ("bad_input", "words", {"title": " "}),
        ("bad_input", "not a field", {"state": "done"}),
        ("version_conflict", "version", {"note": "x", "version": 9}),
    ]:
        with refused(code, words):
            await space.call("tasks.edit", id=top["id"], **input)
    assert await space.call("tasks.get", id=top["id"]) == top


async def test_the_gate_lists_approves_and_rejects(space):
    first, second = [
        await space.own.context.hold("library.echo", {"words": words}, None, "Why")
        for words in "ab"
    ]
    act = {"tool": "library.echo", "input": {"words": "a"}, "caller": "module:library"}
    assert (await space.call("gate.list"))["held"][0] == {"id": first, **act, "why": "Why"}
    with refused("denied"):
        await space.call("gate.approve", id=first, by="module:library")
    assert (await space.call("gate.approve", id=first))["result"] == {"words": "a"}
    await space.call("gate.reject", id=second)
    await space.open()
    for id in (first, second):
        with refused("not_found"):
            await space.call("gate.approve", id=id)
    assert (len(space.own.calls), await space.call("gate.list")) == (1, {"held": []})


async def test_an_approved_act_that_is_refused_stays_held(space):
    id = await space.own.context.hold("library.echo", {"refuse": "unavailable"}, None, "Why")
    with refused("unavailable", "Not today"):
        await space.call("gate.approve", id=id)
    assert [act["id"] for act in (await space.call("gate.list"))["held"]] == [id]


async def test_the_log_is_read_a_thousand_at_a_time_from_any_cursor(space):
    transaction = space.own.transaction()
    for number in range(21_000):
        transaction.emit("library.said", {"n": number})
    transaction.create("book", {"title": "Last"})
    await space.own.gateway.save(transaction)
    page = await space.call("events.read")
    assert [event["payload"]["n"] for event in page["events"]] == list(range(1000))
    (event,) = (await space.call("events.read", after=page["last_event"], limit=1))["events"]
    head = {"id": 1001, "type": "library.said", "at": NOW, "actor": "module:library"}
    assert event == {**head, "payload": {"n": 1000}}
    assert [event["id"] for event in await space.events("book.*")] == [21_001]
    assert await space.events("book") == []


async def test_a_token_is_shown_once_and_stored_hashed(space):
    made = await space.call("tokens.create", caller="mcp:agent:kit")
    listed = {"id": made["id"], "caller": "mcp:agent:kit", "created": NOW}
    assert await space.call("tokens.list") == {"tokens": [listed]}
    assert all(made["token"].encode() not in file.read_bytes() for file in space.home.iterdir())
    await space.call("tokens.revoke", id=made["id"])
    assert await space.call("tokens.list") == {"tokens": []}
    with refused("bad_input", "stranger"):
        await space.call("tokens.create", caller="stranger")


@pytest.mark.parametrize("wanted", ["cli", "local", "module:library"])
async def test_a_phone_cannot_grant_itself_the_machine(space, wanted):
    with refused("denied", "command line"):
        await space.call("tokens.create", caller=wanted, by="deck")


async def test_an_agent_or_an_unknown_module_reaches_only_what_is_opened(space):
    for caller in ("mcp", "harness", "mcp:agent:kit", "module:absent"):
        assert [tool["name"] for tool in space.kernel.tools(caller)] == ["library.open"]
        for tool in {tool["name"] for tool in space.kernel.tools()} - {"library.open"}:
            with refused("denied"):
                await space.call(tool, by=caller)


@pytest.mark.parametrize("caller", ["", "CLI", "mcp:agent:", "agent:kit", "kernel", None, []])
async def test_any_other_caller_is_denied(space, caller):
    with refused("denied", "not a caller"):
        await space.call("library.open", by=caller)


async def test_a_module_reaches_the_tools_as_far_as_its_manifest_goes(closed):
    space = await closed.open(Probe("reader", reads=["book"], tools=["events.*"]))
    await space.book()
    assert await space.titles(by="module:reader") == ["Atlas"]
    assert len((await space.call("events.read", by="module:reader"))["events"]) == 1
    for tool, input in [
        ("records.create", {"type": "book", "data": {"title": "B"}}),
        ("records.list", {"type": "event"}),
        ("tasks.list", {}),
        ("gate.list", {}),
        ("tokens.list", {}),
    ]:
        with refused("denied"):
            await space.call(tool, by="module:reader", **input)


async def test_the_config_marks_the_assistant(closed):
    space = await closed.open(assistant="aide")
    await space.call("library.open", by="mcp:agent:aide")
    assert [(c.source, c.label, c.is_agent) for c in space.own.calls] == [
        ("agent:aide", None, True)
    ]
