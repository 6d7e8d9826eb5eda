"""Early rings, changed rounds and long nagging, as they reach a person."""

import httpx
import pytest

from tests.notify.peers import Ntfy, PushService
from tests.story import DAY, HOUR, MINUTE


async def test_an_alert_gives_the_things_own_time_and_its_button_leaves_the_real_ring(
    ward, hook, peer
):
    ntfy, device = peer(kind=Ntfy), peer(kind=PushService)
    await ward.channel("phone", type="ntfy", url=f"{ntfy.url}/mine")
    await ward.call("push.subscribe", device.subscription)
    at = ward.ms("Tue 07:00")
    await ward.remind("flight", kind="alarm", at=at, alerts=["1 day"])
    async with ward.kernel.serve(), httpx.AsyncClient(trust_env=False, timeout=60) as web:
        await ward.wait(HOUR)
        [early], [message], [push] = hook.rings, ntfy.messages, device.pushes
        page, answer = await web.get(early["link"]), await web.post(early["link"])
    assert (early["early"], early["start"], push["early"], push["start"]) == (True, at, True, at)
    assert [message[name] for name in ("title", "message", "priority")] == [
        "Coming up",
        "Due Tue 05 Jan 07:00",
        4,
    ]
    assert "Due Tue 05 Jan 07:00" in page.text and push["body"] == "Due Tue 05 Jan 07:00"
    assert "Got it" in page.text and "Got it" in answer.text
    await ward.wait(DAY)
    assert (ntfy.messages[1]["title"], ntfy.messages[1]["priority"]) == ("Alarm", 5)
    assert {"early", "start"}.isdisjoint(hook.rings[1])


@pytest.mark.parametrize("reader", ["Pacific/Honolulu", "Pacific/Kiritimati"])
async def test_a_whole_day_has_the_same_date_in_every_zone(ward, hook, reader):
    await ward.channel("hook", tz=reader, template="{time}")
    await ward.add(kind="event", title="fair", all_day=True, date="2027-01-05", alerts=[900])
    await ward.wait(3 * HOUR)
    assert (hook.requests[0].json["text"], hook.rings[0]["local_start"]) == (
        "Tue 05 Jan",
        "2027-01-05",
    )


async def test_a_changed_round_is_sent_in_its_own_words_and_with_no_rule(ward, hook):
    await ward.channel("hook", template="{title}, {body}, {where}, {time}")
    usual = {"title": "yoga", "body": "mat", "where": "hall", "escalate_max": 0}
    rule = {"rrule": "FREQ=DAILY;BYHOUR=8,20"}
    item = await ward.add(kind="event", at="2027-01-04T08:00", repeat=rule, **usual)
    moved = {"at": "2027-01-04T09:00", "title": "run", "body": "shoes", "where": "park"}
    await ward.update(item, round=ward.ms("Mon 08:00"), **moved)
    await ward.wait(2 * HOUR + 50 * MINUTE)
    assert hook.requests[0].json["text"] == "run, shoes, park, Mon 04 Jan 09:00"
    assert b"FREQ" not in hook.requests[0].body


async def test_a_hundred_rings_climb_the_ladder_and_end_at_the_fallback(ward, hook, peer):
    nurse, sms = peer(), peer()
    await ward.channel("nurse's", nurse, person="nurse")
    await ward.channel("sms", sms, approved=True)
    await ward.set(fallback="sms")
    await ward.ring("pills", escalate_to=["nurse"], escalate_max=100, escalate_after=1)
    for _ in range(101):
        await ward.wait(MINUTE)
    assert [ring["ring"] for ring in nurse.rings] == list(range(2, 102))
    assert (len(hook.rings), [ring["ring"] for ring in sms.rings]) == (1, [101])


async def test_rings_a_day_apart_are_sent_and_the_fallback_comes_before_they_go_stale(
    ward, hook, peer
):
    await ward.channel("sms", sms := peer(), approved=True)
    await ward.set(fallback="sms")
    await ward.remind("rent", escalate_max=2, escalate_after=1440, alerts=[])
    await ward.ring("bins", escalate_max=2, escalate_after=1440, stale_after=600)
    for _ in range(4 * 24):
        await ward.wait(HOUR)
    assert sorted(ring["title"] for ring in hook.rings) == ["bins", "rent", "rent", "rent"]
    assert sms.titles == [["bins"], ["rent"]]


async def test_an_alert_never_goes_to_the_fallback(ward, hook, peer):
    await ward.channel("sms", sms := peer(), approved=True)
    await ward.set(fallback="sms")
    await ward.remind("flight", at=ward.ms("Mon 12:00"), alerts=[300])
    await ward.wait(HOUR)
    await ward.wait(HOUR)
    assert (hook.titles, sms.titles) == ([["flight"]], [])
