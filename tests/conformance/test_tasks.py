"""Tasks through the gateway: every move from every state, and who may make it."""

import pytest

from tests.conformance.refusals import refused

WAYS = {
    "waiting": [],
    "ready": ["release"],
    "working": ["release", "start"],
    "stuck": ["release", "start", "stall"],
    "needs_check": ["release", "complete"],
    "done": ["release", "complete"],
    "skipped": ["skip"],
}
TABLE = {
    "waiting": {"release": "ready", "skip": "skipped"},
    "ready": {"start": "working", "complete": "done", "skip": "skipped"},
    "working": {"stall": "stuck", "complete": "done", "skip": "skipped"},
    "stuck": {"start": "working", "complete": "done", "skip": "skipped"},
    "needs_check": {"complete": "done", "skip": "skipped"},
    "done": {"reopen": "ready"},
    "skipped": {"reopen": "ready"},
}


async def request(module, caller, **data):
    return (await module.write("create", "task", {"title": "Dust", **data}, caller=caller)).id


@pytest.mark.parametrize("state", TABLE)
async def test_a_task_moves_only_by_the_table(own, state):
    reached = {}
    for act in ("release", "start", "stall", "complete", "skip", "reopen"):
        transaction, checker = own.transaction("cli"), "mcp" if state == "needs_check" else None
        id = transaction.create("task", {"title": "Dust", "state": "waiting", "checker": checker})
        for step in WAYS[state]:
            transaction.move(id, step)
        assert (await own.gateway.save(transaction))[id].data["state"] == state
        transaction = own.transaction("cli")
        transaction.move(id, act)
        (outcome,) = await own.gateway.commit([transaction])
        if isinstance(outcome, Exception):
            assert outcome.code in ("bad_input", "denied")
        else:
            reached[act] = outcome[id].data["state"]
    assert reached == TABLE[state]


async def test_a_task_that_an_agent_made_for_the_person_is_the_persons_to_finish(own):
    id = await request(own, "mcp:agent:kit", form={"library": {}})
    task = await own.write("update", "task", id, {"note": "Top shelf"}, caller="mcp:agent:kit")
    assert (task.data["doer"], task.data["assigner"]) == ("owner", "agent:kit")
    for caller in ("mcp:agent:kit", "mcp", None):
        with refused("denied"):
            await own.write("move", id, "complete", caller=caller)
    assert (await own.write("move", id, "complete", caller="deck")).data["state"] == "done"


async def test_only_the_person_names_the_doer_who_may_then_finish(own):
    with refused("denied"):
        await request(own, "mcp", doer="agent:kit")
    id = await request(own, "mcp")
    with refused("denied"):
        await own.write("update", "task", id, {"doer": "mcp"}, caller="mcp")
    await own.write("update", "task", id, {"doer": "agent:kit"}, caller="cli")
    done = await own.write("move", id, "complete", caller="mcp:agent:kit")
    assert done.data["state"] == "done"


async def test_a_stranger_neither_edits_nor_moves_a_task(own, other):
    id = await request(own, "cli", form={"library": {}})
    for module, caller in ((own, "mcp:agent:kit"), (other, None)):
        with refused("denied"):
            await module.write("update", "task", id, {"title": "Mine"}, caller=caller)
        with refused("denied"):
            await module.write("move", id, "skip", caller=caller)


async def test_a_module_keeps_the_tasks_that_carry_its_form(own):
    id = await request(own, "cli", form={"library": {"round": 1}, "reader": {"seen": True}})
    task = await own.write("update", "task", id, {"form": {"library": {"round": 2}}})
    assert task.data["form"] == {"library": {"round": 2}, "reader": {"seen": True}}
    assert (await own.write("move", id, "skip")).data["state"] == "skipped"


async def test_a_checked_task_is_finished_by_its_checker(own):
    id = await request(own, "cli", doer="agent:kit", checker="agent:check")
    await own.write("move", id, "complete", caller="mcp:agent:kit")
    with refused("denied"):
        await own.write("move", id, "complete", caller="mcp:agent:kit")
    done = await own.write("move", id, "complete", caller="mcp:agent:check")
    assert done.data["state"] == "done"
