"""The check before every attempt: answers, edits, quiet hours, roles and the fallback."""

import pytest

from tests.notify.peers import STALL, until
from tests.story import HOUR, MINUTE, refused

LATER = 503, {"Retry-After": "120"}
ENDINGS = {
    "done": lambda ward, item: ward.done(item),
    "snoozed": lambda ward, item: ward.snooze(item, minutes=600),
    "deleted": lambda ward, item: ward.call("planner.delete", item=item["id"]),
    "deleted outside": lambda ward, item: ward.call(
        "records.delete", type="reminder", id=item["id"]
    ),
    "paused": lambda ward, item: ward.update(item, paused=True),
    "disabled": lambda ward, _: ward.channel("hook", enabled=False),
    "removed": lambda ward, _: ward.call("notify.channel.remove", name="hook"),
    "given away": lambda ward, _: ward.channel("hook", person="nurse"),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("answer", [503, 400])
async def test_neither_a_retry_nor_a_redrive_follows_an_ending(ward, hook, ending, answer):
    hook.answers.append(answer)
    [item] = await ward.ring("pills")
    await ENDINGS[ending](ward, item)
    if answer == 400:
        await ward.redrive(await ward.delivery())
    await ward.wait(HOUR)
    delivery = await ward.delivery()
    assert (len(hook.requests), delivery["state"], bool(delivery["error"])) == (1, "skipped", True)


async def test_a_ring_answered_before_its_retry_is_not_sent_again(open_ward, peer):
    ward, hook = await open_ward(tz="America/Phoenix"), peer(503)
    await ward.channel("hook", hook)
    [item] = await ward.ring("pills", escalate_max=3)
    await ward.done(item)
    await ward.wait(HOUR)
    assert len(hook.requests) == 1
    assert await ward.steps() == ["created", "attempt", "deferred", "ack", "skipped"]


@pytest.mark.parametrize(("answer", "state"), [(200, "delivered"), (503, "skipped")])
async def test_an_answer_during_a_send_leaves_the_send_to_say_how_it_ended(
    ward, hook, answer, state
):
    hook.answers.append(STALL)
    item = await ward.remind("pills")
    await ward.clock.advance(MINUTE)
    await until(lambda: hook.requests)
    await ward.done(item)
    assert await ward.states() == ["pending"]
    hook.after_stall = answer
    hook.go.set()
    await ward.kernel.idle()
    assert await ward.states() == [state]


async def test_a_later_ring_replaces_one_that_waits(ward, hook):
    hook.answers.append((503, {"Retry-After": "600"}))
    await ward.ring("pills", escalate_max=1)
    await ward.wait(HOUR)
    assert ([r["ring"] for r in hook.rings], await ward.states()) == (
        [1, 2],
        ["skipped", "delivered"],
    )


async def test_a_ring_past_stale_after_expires_even_if_redriven(ward, hook, peer):
    hook.answers.append((503, {"Retry-After": "3600"}))
    await ward.channel("wrong", peer(400))
    await ward.ring("pills", stale_after=10)
    await ward.wait(11 * MINUTE)
    await ward.redrive((await ward.deliveries(state="failed"))[0])
    assert await ward.states() == ["expired", "expired"]


async def test_a_retry_waits_out_quiet_hours_but_an_alarms_does_not(ward, hook):
    await ward.call("planner.settings", quiet="06:02-08:00")
    hook.answers.append(LATER)
    await ward.remind("wake", kind="alarm")
    await ward.ring("pills")
    await ward.wait(2 * MINUTE)
    [held] = await ward.deliveries(state="pending")
    assert (hook.titles[1:], held["next_attempt"]) == ([["wake"]], ward.ms("Mon 08:00"))
    await ward.restart()
    await ward.next_try()
    assert (hook.titles[2:], hook.ids[2] != hook.ids[0]) == ([["pills"]], True)


async def test_lifting_quiet_hours_frees_what_they_held(ward, hook):
    await ward.call("planner.settings", quiet="06:02-08:00")
    hook.answers.append(LATER)
    await ward.ring("pills")
    await ward.wait(2 * MINUTE)
    await ward.call("planner.settings", quiet=None)
    await ward.kernel.idle()
    assert (await ward.states(), len(set(hook.ids))) == (["delivered"], 1)


@pytest.fixture
async def staff(ward, hook, peer):
    nurse, porter = peer(), peer()
    await ward.channel("nurse's", nurse, person="nurse")
    await ward.channel("porter's", porter, person="Porter")
    await ward.role("On-Call", "Nurse")
    return nurse, porter


async def climb(ward, *roles):
    await ward.ring("pills", escalate_to=list(roles))
    for _ in roles:
        await ward.wait(5 * MINUTE)


async def test_a_ladder_goes_role_by_role_and_past_an_empty_one(ward, hook, staff):
    await ward.role("desk", "porter")
    await climb(ward, "on-call", "nights", "desk")
    assert [[ring["ring"] for ring in one.rings] for one in (hook, *staff)] == [[1], [2], [4]]
    [failed] = await ward.events("notify.failed")
    assert (failed["ring"], "nights" in failed["detail"]) == (3, True)


async def test_a_waiting_ring_follows_its_role_there_and_back(ward, staff):
    nurse, porter = staff
    nurse.answers.append(LATER)
    porter.answers.append(LATER)
    await climb(ward, "on-call")
    for holder in ("porter", "nurse"):
        await ward.role("on-call", holder)
        await ward.kernel.idle()
    await ward.wait(HOUR)
    assert (len(nurse.requests), len(porter.requests)) == (2, 1)
    assert await ward.states() == ["delivered", "delivered", "skipped"]


async def test_a_redrive_goes_to_whoever_holds_the_role_by_then(ward, staff):
    nurse, porter = staff
    nurse.answers.append(400)
    await climb(ward, "on-call")
    await ward.role("on-call", "porter")
    await ward.redrive((await ward.deliveries(state="failed"))[0])
    assert (len(nurse.requests), porter.titles) == (1, [["pills"]])


async def test_a_ring_to_an_empty_role_can_be_redriven_once_it_is_filled(ward, staff):
    await climb(ward, "nights")
    [failed] = await ward.deliveries(state="failed")
    await ward.redrive(failed)
    assert len(await ward.events("notify.failed")) == 2
    await ward.role("nights", "porter")
    await ward.redrive(failed)
    assert (staff[1].titles, await ward.deliveries(state="failed")) == ([["pills"]], [])


async def test_a_round_that_takes_over_a_ladder_reaches_the_owner_too(ward, hook, staff):
    await ward.ring("pills", repeat="every 8 minutes", escalate_to=["on-call"])
    await ward.wait(5 * MINUTE)
    await ward.wait(3 * MINUTE)
    assert [[ring["ring"] for ring in one.rings] for one in (hook, staff[0])] == [[1, 1], [2, 1]]


@pytest.fixture
async def sms(ward, hook, peer):
    started = peer()
    await ward.channel("sms", started)
    await ward.set(fallback="SMS")
    return started


async def unanswered(ward):
    [item] = await ward.ring("pills", escalate_max=1)
    await ward.wait(10 * MINUTE - 1)
    assert (await ward.call("gate.list"))["held"] == []
    await ward.wait(1)
    return item, (await ward.call("gate.list"))["held"]


async def test_the_fallback_waits_at_the_gate_and_goes_once(ward, sms):
    _, [held] = await unanswered(ward)
    await ward.restart()
    await ward.wait(HOUR)
    assert (sms.requests, "pills" in held["why"], ward.kernel.problems()) == ([], True, [])
    await ward.call("gate.approve", id=held["id"])
    await ward.wait(HOUR)
    assert (sms.titles, (await ward.call("gate.list"))["held"]) == ([["pills"]], [])


async def test_a_standing_approval_passes_the_gate(ward, sms):
    await ward.channel("sms", approved=True)
    assert ((await unanswered(ward))[1], sms.titles) == ([], [["pills"]])


@pytest.mark.parametrize("verdict", ["approve", "reject"])
async def test_a_fallback_that_is_rejected_or_approved_too_late_is_skipped(ward, sms, verdict):
    item, [held] = await unanswered(ward)
    if verdict == "approve":
        await ward.done(item)
    await ward.call(f"gate.{verdict}", id=held["id"])
    await ward.wait(MINUTE)
    assert (sms.requests, (await ward.states())[-1]) == ([], "skipped")


async def test_the_fallback_is_a_channel_for_as_long_as_it_is_set(ward, sms):
    with refused("bad_input", "pager"):
        await ward.set(fallback="pager")
    await ward.call("notify.channel.remove", name="sms")
    assert (await ward.set())["fallback"] is None
