"""Rings for other people: who gets each copy, when, at what address, and who answered."""

import httpx
import pytest

from tests.notify.peers import STALL, PushService, until
from tests.story import HOUR, MINUTE, refused

LATER = 503, {"Retry-After": "120"}
CLINIC = {"type": "email", "host": "127.0.0.1", "from": "Clinic <desk@example.org>"}


@pytest.fixture
async def family(ward, hook, peer):
    """The webhooks of ann and dad, who are members."""
    hooks = {name: peer() for name in ("ann", "dad")}
    for name, one in hooks.items():
        await ward.call("people.add", name=name)
        await ward.channel(f"{name}'s", one, person=name)
    return hooks.values()


async def test_dad_is_rung_first_and_the_owner_only_if_he_does_not_answer(ward, hook, family):
    ann, dad = family
    [item] = await ward.ring("pills", to=["Dad"], escalate_to=["owner"], escalate_after=10)
    assert ("warning" in item, dad.titles, hook.titles) == (False, [["pills"]], [])
    await ward.wait(10 * MINUTE)
    assert (len(dad.rings), hook.titles, ann.titles) == (1, [["pills"]], [])


async def test_a_ring_fans_out_once_to_each_person_role_and_bare_name(ward, hook, family, peer):
    ann, dad = family
    await ward.channel("gran's", gran := peer(), person="gran")
    await ward.role("adults", "dad", "ann")
    [item] = await ward.ring("dinner", to=["adults", "dad", "gran", "owner", "gramps"])
    assert [one.titles for one in (ann, dad, gran, hook)] == [[["dinner"]]] * 4
    [failed] = await ward.deliveries(state="failed")
    assert "gramps" in item["warning"] and "gramps" in failed["error"]


async def test_a_member_sees_and_answers_what_goes_to_a_role_while_they_hold_it(ward, family):
    await ward.role("On-Call", "dad")
    await ward.role("ann", "dad")
    await ward.role("owner", "dad")
    await ward.ring("mine")
    await ward.ring("ann's", caller="person:ann")
    await ward.ring("fridge", to=["on-call"])
    [ring] = await ward.call("planner.ringing", caller="person:dad")
    assert (ring["title"], await ward.titles(caller="person:dad")) == ("fridge", ["fridge"])
    with refused("denied"):
        await ward.call("planner.delete", item=ring["item"], caller="person:dad")
    await ward.role("on-call", "ann")
    with refused("not_found"):
        await ward.call("planner.done", key=ring["key"], caller="person:dad")
    await ward.call("planner.done", key=ring["key"], caller="person:ann")
    assert [ack["by"] for ack in await ward.events("planner.acked")] == ["person:ann"]


async def test_a_members_ring_goes_to_them_alone_and_never_to_the_fallback(
    ward, hook, family, peer
):
    ann, _ = family
    await ward.channel("sms", sms := peer())
    await ward.set(fallback="sms")
    await ward.ring("biopsy", caller="person:ann")
    await ward.wait(HOUR)
    results = await ward.call("notify.run", through={"type": "reply"})
    assert (ann.titles, hook.titles, sms.titles) == ([["biopsy"]], [], [])
    assert ((await ward.call("gate.list"))["held"], results["messages"]) == ([], [])


async def test_only_a_recipients_own_quiet_hours_hold_their_copy(ward, hook, family):
    ann, dad = family
    await ward.call("planner.settings", quiet="05:00-09:00")
    await ward.call("people.update", name="ann", quiet="05:00-07:00", timezone="Europe/London")
    await ward.ring("bins", to=["ann", "dad", "owner"])
    assert [len(one.rings) for one in (ann, dad, hook)] == [0, 1, 0]
    await ward.restart()
    await ward.wait(ward.ms("Mon 08:00") - ward.clock.now())
    assert ([r["local_due"] for r in ann.rings], hook.rings) == (["2027-01-04T05:01:00+00:00"], [])
    await ward.wait(HOUR)
    assert hook.titles == [["bins"]]


async def test_a_member_who_lifts_their_quiet_hours_gets_what_they_held(ward, family):
    ann, _ = family
    await ward.call("planner.settings", quiet="05:00-09:00", caller="person:ann")
    await ward.ring("bins", to=["ann", "dad"])
    assert ann.titles == []
    await ward.call("planner.settings", quiet=None, caller="person:ann")
    await ward.kernel.idle()
    assert ann.titles == [["bins"]]


async def test_a_ladder_reaches_one_who_is_awake_while_the_first_recipient_sleeps(
    ward, hook, family
):
    await ward.call("people.update", name="dad", quiet="06:03-09:00")
    await ward.ring("pills", to=["dad"], escalate_to=["owner"])
    await ward.wait(5 * MINUTE)
    assert hook.titles == [["pills"]]


async def test_a_waiting_ring_follows_an_edit_of_its_recipient_and_the_old_link_ends(ward, family):
    ann, dad = family
    dad.answers.append(LATER)
    async with ward.kernel.serve(), httpx.AsyncClient(trust_env=False, timeout=60) as web:
        [item] = await ward.ring("pills", to=["dad"])
        await ward.update(item, to=["ann"], title="private")
        await ward.next_try()
        tries = [await web.request(method, dad.rings[0]["link"]) for method in ("GET", "POST")]
    assert (len(dad.requests), ann.titles) == (1, [["private"]])
    assert [(one.status_code, "private" in one.text) for one in tries] == [(403, False)] * 2


async def test_the_first_answer_wins_and_the_others_are_told_whose_it_was(ward, family, peer):
    ann, dad = family
    await ward.call("push.subscribe", (device := peer(kind=PushService)).subscription)
    async with ward.kernel.serve(), httpx.AsyncClient(trust_env=False, timeout=60) as web:
        await ward.ring("bins", to=["ann", "dad", "owner"], caller="person:ann")
        await web.post(dad.rings[0]["link"])
        late = [await web.request(method, ann.rings[0]["link"]) for method in ("GET", "POST")]
    await ward.kernel.idle()
    assert ["Done by dad." in page.text for page in late] == [True, True]
    assert device.pushes[1]["title"] == "Done by dad"
    assert [row["actor"] for row in await ward.audit() if row["event"] == "ack"] == ["person:dad"]


async def test_one_channel_mails_each_patient_alone_at_the_address_of_the_moment(
    ward, hook, mailbox
):
    await ward.call("people.add", name="ann", email="ann@example.org", timezone="Asia/Tokyo")
    await ward.call("planner.settings", clock=12, caller="person:ann")
    await ward.call("people.add", name="bo", email="old@example.org")
    await ward.call("people.add", name="cy", phone="+1 555 555 0100")
    mailbox.replies.extend(["250 OK", "451 Later"])
    await ward.set(concurrency=2)
    await ward.channel("mail", **CLINIC, port=(await mailbox.start()).port)
    body = "Do not eat first. " * 30 + "Thank you."
    [item] = await ward.ring("check-up", body=body, to=["ann", "bo", "cy"])
    await ward.call("people.update", name="bo", email="bo@example.org")
    await ward.next_try()
    await ward.ring("the owner's own")
    assert mailbox.recipients == [["ann@example.org"], ["old@example.org"], ["bo@example.org"]]
    first = mailbox.mails[0]
    text = first.get_content().replace("\r\n", "\n").strip()
    assert (first["Subject"], text) == ("check-up", f"check-up\nMon 04 Jan 2:01pm\n\n{body}")
    assert "cy has no enabled channel, and no email for a shared one" in item["warning"]
    states = {one["person"]: one["state"] for one in await ward.deliveries(item=item["id"])}
    assert states == {"ann": "delivered", "bo": "delivered", "cy": "failed"}


async def test_a_phone_number_fills_in_a_url_as_text(ward, peer):
    gateway = peer()
    await ward.call("people.add", name="cy", phone="+1 (555) 555-0100")
    shown = await ward.channel("sms", type="webhook", url=f"{gateway.url}/send?to={{phone}}")
    with refused("bad_input", "shared"):
        await ward.call("notify.channel.test", name="sms")
    with refused("bad_input", "shared"):
        await ward.set(fallback="sms")
    await ward.call("notify.channel.test", name="sms", person="cy")
    await ward.ring("check-up", to=["cy"])
    assert [request.path for request in gateway.requests] == ["/send?to=%2B15555550100"] * 2
    assert (shown["shared"], gateway.requests[1].json["person"]) == (True, "cy")
    assert "shared" not in await ward.channel("sms", url=f"{gateway.url}/desk")


async def test_a_slow_shared_channel_leaves_room_for_the_owners_ring(ward, hook, peer, monkeypatch):
    monkeypatch.setattr("vyre_planner.notify.worker._PATIENCE_S", 600)
    slow, names = peer(usual=STALL), [f"patient{number}" for number in range(12)]
    await ward.set(timeout_ms=10 * MINUTE)
    await ward.channel("app", slow, shared=True)
    for name in names:
        await ward.call("people.add", name=name)
    await ward.remind("check-up", to=names)
    await ward.remind("mine", at=ward.clock.now() + 2 * MINUTE)
    await ward.clock.advance(2 * MINUTE)
    await until(lambda: hook.requests and len(slow.requests) == 4)
    slow.go.set()
    await ward.kernel.idle()
    assert sorted(request.json["person"] for request in slow.requests) == sorted(names)
