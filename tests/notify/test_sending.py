"""What is sent, when, and in how many messages."""

import asyncio

import pytest

from tests.notify.peers import STALL, until
from tests.story import DAY, HOUR, MINUTE, SECOND, refused


async def test_a_ring_reaches_each_of_the_owners_channels(ward, hook, peer):
    abroad, nurses = peer(), peer()
    await ward.channel("abroad", abroad, tz="asia/tokyo")
    await ward.channel("nurse", nurses, person="nurse")
    [item] = await ward.ring("pills", body="the white\nones")
    due = ward.ms("Mon 06:01") // 1000
    assert hook.rings == [
        {
            "key": f"planner-{item['id']}-{due}", "item": item["id"], "kind": "reminder",
            "title": "pills", "summary": "the white ones", "due": due, "ring": 1,
            "local_due": "2027-01-04T06:01:00+01:00", "missed": False, "link": None,
        }
    ]  # fmt: skip
    assert abroad.rings[0]["local_due"] == "2027-01-04T14:01:00+09:00"
    assert (nurses.requests, await ward.states()) == ([], ["delivered"] * 2)


async def test_while_it_is_off_nothing_is_written_and_no_backlog_follows(planner, peer):
    hook = peer()
    await planner.add("timer 1 minute", escalate_max=0)
    await planner.clock.advance(2 * MINUTE)
    assert await planner.call("notify.run") == {"results": []}
    await planner.restart()
    assert await planner.log("notify*") == []
    await planner.call("notify.channel.set", name="hook", type="webhook", url=hook.url)
    await planner.call("notify.settings", enabled=True)
    assert (await planner.call("notify.run"), hook.requests) == ({"results": []}, [])


async def test_turning_it_off_ends_what_waits(ward, hook):
    hook.answers.append(503)
    await ward.ring("pills")
    await ward.set(enabled=False)
    await ward.ring("tea")
    await ward.set(enabled=True)
    await ward.wait(HOUR)
    assert (hook.titles, await ward.states()) == ([["pills"]], ["skipped"])


async def test_an_idle_daemon_writes_nothing(ward, hook):
    await ward.ring("pills")
    before = await ward.log()
    await ward.wait(12 * HOUR)
    assert (await ward.log(), ward.kernel.problems()) == (before, [])


async def test_a_timer_that_ended_while_stopped_is_delivered_once_with_its_real_end(
    open_ward, peer
):
    ward, hook = await open_ward(tz="Australia/Sydney"), peer()
    await ward.channel("hook", hook)
    await ward.add("timer 15 minutes")
    await ward.wait(10 * MINUTE)
    await ward.restart(at="Mon 06:22")
    await ward.kernel.idle()
    await ward.restart()
    await ward.kernel.idle()
    assert [(r["local_due"], r["missed"]) for r in hook.rings] == [
        ("2027-01-04T06:15:00+11:00", True)
    ]


async def test_rings_due_together_share_messages_of_fifty_with_alarms_first(ward, hook):
    await asyncio.gather(*(ward.remind(f"dose {n}") for n in range(60)))
    await ward.remind("wake", kind="alarm")
    await ward.wait(MINUTE)
    assert [len(titles) for titles in hook.titles] == [50, 11]
    assert (hook.titles[0][0], len({ring["key"] for ring in hook.rings})) == ("wake", 61)


async def test_an_escalation_is_a_new_message_under_the_same_key(ward, hook):
    await ward.ring("pills", escalate_max=1)
    await ward.wait(5 * MINUTE)
    assert [ring["ring"] for ring in hook.rings] == [1, 2]
    assert (len(set(hook.ids)), len({ring["key"] for ring in hook.rings})) == (2, 1)


async def test_a_run_reports_each_result_once(ward, hook, peer):
    await ward.channel("down", peer(503))
    await ward.channel("wrong", peer(400))
    await ward.remind("pills")
    await ward.clock.advance(MINUTE)
    results = (await ward.call("notify.run"))["results"]
    assert {r["channel"]: r["verdict"] for r in results} == {
        "hook": "ok",
        "down": "retry",
        "wrong": "failed",
    }
    assert await ward.call("notify.run") == {"results": []}


async def test_a_run_does_not_report_a_failure_that_has_been_redriven(ward, hook):
    hook.answers.append(400)
    await ward.ring("pills")
    await ward.redrive(await ward.delivery())
    assert [result["verdict"] for result in (await ward.call("notify.run"))["results"]] == ["ok"]


async def test_a_pass_keeps_to_its_budget_and_the_next_follows(ward, hook):
    await ward.set(budget=2)
    await ward.ring(*"abcde")
    assert len((await ward.call("notify.run"))["results"]) == len(hook.rings) == 2
    assert len((await ward.call("notify.run"))["results"]) == 2
    await ward.wait(SECOND)
    assert sorted(ring["title"] for ring in hook.rings) == list("abcde")


async def test_no_more_sends_than_the_concurrency_start_together(ward, peer, monkeypatch):
    monkeypatch.setattr("vyre_planner.notify.worker._PATIENCE_S", 600)
    slow = peer(usual=STALL)
    await ward.set(concurrency=2, timeout_ms=10 * MINUTE)
    for number in range(5):
        await ward.channel(f"slow {number}", slow)
    await ward.remind("pills")
    await ward.clock.advance(MINUTE)
    await until(lambda: len(slow.requests) == 2)
    assert sorted(d["attempts"] for d in await ward.deliveries()) == [0, 0, 0, 1, 1]
    slow.go.set()
    await ward.kernel.idle()
    assert await ward.states() == ["delivered"] * 5


@pytest.mark.parametrize("concurrency", [8, 1])
async def test_a_hanging_channel_holds_up_no_other_and_no_ring(
    ward, peer, concurrency, monkeypatch
):
    monkeypatch.setattr("vyre_planner.notify.worker._PATIENCE_S", 600 if concurrency > 1 else 0.05)
    dead, alive = peer(usual=STALL), peer()
    await ward.set(concurrency=concurrency, timeout_ms=10 * MINUTE)
    await ward.channel("dead", dead)
    await ward.channel("alive", alive)
    for number in range(1, 13):
        await ward.remind(f"dose {number}")
        await ward.clock.advance(MINUTE)
        await until(lambda: len(alive.rings) == number)  # noqa: B023
    assert len(dead.requests) == 1


async def test_a_passive_space_sends_nothing_by_itself_and_shows_the_stall(ward, hook):
    hook.answers.append(503)
    await ward.ring("pills")
    await ward.restart(passive=True)
    await ward.wait(14 * MINUTE)
    assert not (await ward.call("notify.status"))["stalled"]
    await ward.wait(MINUTE)
    status = await ward.call("notify.status")
    assert (status["stalled"], status["counts"]["pending"], len(hook.requests)) == (True, 1, 1)
    assert status["oldest_waiting"] == status["last_pass"] == ward.ms("Mon 06:01")
    assert "no pass for 15 minutes" in ward.kernel.problems()[0]
    await ward.restart()
    await ward.kernel.idle()
    assert (await ward.states(), ward.kernel.problems()) == (["delivered"], [])


async def test_a_retry_is_not_stranded_when_the_clock_goes_back(ward, hook):
    hook.answers.append((503, {"Retry-After": "60"}))
    await ward.ring("pills")
    await ward.clock.jump(-DAY // 2)
    await ward.wait(MINUTE)
    assert await ward.states() == ["delivered"]


@pytest.mark.parametrize("caller", ["mcp", "mcp:agent:kit", "module:planner"])
async def test_the_tools_are_the_persons(ward, caller):
    names = [
        tool["name"]
        for tool in ward.kernel.tools()
        if tool["name"].startswith(("notify.", "push."))
    ]
    assert len(names) == 18
    for name in names:
        with refused("denied"):
            await ward.call(name, caller=caller)


async def test_with_the_kernel_off_it_is_unavailable(ward):
    await ward.restart(enabled=False)
    with refused("unavailable", "kernel is off"):
        await ward.call("notify.status")
