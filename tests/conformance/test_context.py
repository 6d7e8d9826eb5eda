"""`Context`, `Caller` and `Clock`."""

import asyncio

import pytest
from pydantic import BaseModel

from tests.conformance.probe import HOUR, MINUTE, NOW, Probe, Words
from tests.conformance.refusals import refused


class Settings(BaseModel):
    shelves: int = 1


@pytest.mark.parametrize(
    ("name", "source", "kind", "label"),
    [
        ("cli", "cli", "person", None),
        ("capsule", "capsule", "person", None),
        ("harness", "harness", "agent", None),
        ("mcp:agent:kit", "agent:kit", "agent", "kit"),
        ("module:reader", "module:reader", "module", "reader"),
    ],
)
async def test_a_tool_is_told_who_calls(host, own, name, source, kind, label):
    assert await host.call("library.open", {"words": "hi"}, caller=name) == {"words": "hi"}
    (caller,) = own.calls
    assert (caller.name, caller.source, caller.label, caller.approval) == (
        name,
        source,
        label,
        None,
    )
    assert (caller.is_person, caller.is_agent) == (kind == "person", kind == "agent")


async def test_a_bad_call_never_reaches_the_tool(host, own):
    for code, tool, input, caller in [
        ("denied", "library.echo", {}, "mcp"),
        ("denied", "library.open", {}, "stranger"),
        ("bad_input", "library.echo", {"word": "hi"}, "cli"),
        ("not_found", "library.shout", {}, "cli"),
        ("ambiguous", "library.echo", {"refuse": "ambiguous"}, "cli"),
    ]:
        with refused(code):
            await host.call(tool, input, caller=caller)
    assert own.calls == []


async def test_an_onward_call_carries_the_rights_of_whom_it_is_for(own, other):
    await other.context.call("library.echo", {})
    await other.context.call("library.echo", {}, other.context.caller("deck"))
    with refused("denied"):
        await other.context.call("library.echo", {}, other.context.caller("mcp"))
    assert [caller.name for caller in own.calls] == ["module:reader", "deck"]


async def test_a_module_calls_and_adds_only_the_tools_in_its_manifest(own):
    assert "reader.echo" in own.context.tool_names()
    with refused("denied"):
        await own.context.call("reader.echo", {}, own.context.caller("cli"))
    with refused("denied"):
        own.context.add_tool("library.shout", Words, print)


async def test_a_module_starts_after_those_whose_tools_it_needs(open_host):
    async def start(context):
        await context.call("b.echo", {})

    async with open_host(Probe("a", tools=["b.echo"], start=start), needed := Probe("b")):
        assert [caller.name for caller in needed.calls] == ["module:a"]


async def test_a_held_act_survives_a_restart_and_runs_once(open_host, modules):
    own, other = modules
    async with open_host(*modules):
        agent = other.context.caller("mcp")
        id = await other.context.hold("library.echo", {"words": "hi"}, agent, "An invite")
    async with open_host(*modules) as host:
        assert own.calls == []
        twice = [host.call("gate.approve", {"id": id}, caller="cli") for _ in range(2)]
        await asyncio.gather(*twice, return_exceptions=True)
    assert [(caller.name, caller.approval) for caller in own.calls] == [("mcp", id)]


async def test_a_module_reads_its_own_table_of_the_config(open_host):
    async with open_host(first := Probe("a"), second := Probe("b"), config={"a": {"shelves": 3}}):
        assert [m.context.read_config(Settings).shelves for m in (first, second)] == [3, 1]


async def test_a_bad_table_stops_the_host_from_opening(open_host):
    async def start(context):
        context.read_config(Settings)

    with refused("bad_input"):
        async with open_host(Probe("a", start=start), config={"a": {"shelves": "many"}}):
            pass


@pytest.mark.parametrize(("passive", "enabled"), [(False, True), (True, True), (False, False)])
async def test_a_module_is_told_the_mode(open_host, passive, enabled):
    async with open_host(probe := Probe("a"), passive=passive, enabled=enabled):
        assert (probe.context.passive, probe.gateway is not None) == (passive, enabled)
        assert (probe.context.url, probe.context.runs_jobs("mcp")) == (None, False)


async def test_closing_cancels_work_and_then_stops_with_the_store_open(open_host, modules):
    own, steps, begun = modules[0], [], asyncio.Event()

    async def work():
        begun.set()
        try:
            await asyncio.Event().wait()
        finally:
            steps.append("cancelled")

    async def stop():
        steps.append((await own.book("saved")).data["title"])

    async with open_host(own):
        own.context.spawn(work())
        own.context.on_stop(stop)
        await begun.wait()
    assert steps == ["cancelled", "saved"]


def timer(module, at_ms, woken):
    async def wake():
        woken.append((await module.book()).created)

    return module.context.clock.call_at(at_ms, wake)


async def test_each_timer_wakes_once_at_its_own_moment(host, own):
    woken = []
    for minutes in (30, 10, 61):
        timer(own, NOW + minutes * MINUTE, woken)
    timer(own, NOW + 20 * MINUTE, woken).cancel()
    await host.advance(HOUR)
    assert (woken, own.context.clock.now()) == ([NOW + 10 * MINUTE, NOW + 30 * MINUTE], NOW + HOUR)


@pytest.mark.parametrize("by", [HOUR, -HOUR])
async def test_a_jump_wakes_a_timer_early_and_once(host, own, by):
    timer(own, NOW + 2 * HOUR, woken := [])
    await host.jump(by)
    await host.advance(9 * HOUR)
    assert woken == [NOW + by]
