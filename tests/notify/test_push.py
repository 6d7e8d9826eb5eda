"""Web Push, against a loopback service that decrypts what it gets."""

import json

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

from tests.notify.peers import PushService, decoded
from tests.story import MINUTE, SECOND, refused
from vyre_planner.notify import Message
from vyre_planner.notify.channels.push import Push, new_key


@pytest.fixture
async def device(ward, peer):
    service = peer(kind=PushService)
    await ward.call("push.subscribe", service.subscription, caller="deck")
    return service


def claims_of(authorization, key):
    """Checked as a push service does, against the key that the browser subscribed with."""
    token, _, named = authorization.removeprefix("vapid t=").partition(",k=")
    signed, _, signature = token.rpartition(".")
    halves = (int.from_bytes(half) for half in (decoded(signature)[:32], decoded(signature)[32:]))
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), decoded(key))
    public.verify(encode_dss_signature(*halves), signed.encode(), ec.ECDSA(hashes.SHA256()))
    assert named == key
    return json.loads(decoded(signed.split(".")[1]))


async def test_a_push_has_no_word_of_the_users(ward, device):
    key = (await ward.call("push.key"))["key"]
    await ward.restart()
    [item] = await ward.ring("biopsy", body="biopsy")
    [ring], [request] = await ward.call("planner.ringing"), device.requests
    assert device.pushes == [
        {
            "kind": "planner", "title": "Reminder", "path": f"/planner/{ring['firing']}",
            "tag": ring["key"], "item": item["id"], "due": ring["due"], "at": ward.clock.now(),
            "actions": ["done", "snooze"],
        }
    ]  # fmt: skip
    assert [request.headers[name] for name in ("Urgency", "Topic", "TTL")] == [
        "high",
        ring["key"],
        "86400",
    ]
    claims = claims_of(request.headers["Authorization"], key)
    assert (claims["aud"], "localhost" in claims["sub"]) == (device.url, False)
    assert 0 < claims["exp"] - ward.clock.now() // 1000 <= 86_400


async def test_with_the_label_on_the_longest_title_fits(ward, device):
    assert await ward.call("push.settings", planner_label=True) == {"planner_label": True}
    await ward.ring("🩺" * 500)
    assert (device.pushes[0]["body"], len(device.requests[0].body) <= 2744) == ("🩺" * 500, True)


async def test_an_answer_clears_each_device_once(ward, device, peer):
    other = peer(kind=PushService)
    await ward.call("push.subscribe", other.subscription)
    [item] = await ward.ring("pills", escalate_max=1)
    await ward.wait(5 * MINUTE)
    await ward.restart()
    await ward.done(item)
    await ward.done(item)
    await ward.kernel.idle()
    for one in (device, other):
        first, second, ack = one.pushes
        assert first["tag"] == second["tag"]
        assert ack == {"kind": "planner-ack", "tag": first["tag"], "at": ward.clock.now()}
        assert one.requests[2].headers["Urgency"] == "normal"


async def test_an_unrung_answer_is_pushed_and_one_for_a_ring_never_pushed_is_not(ward, peer):
    device = peer(kind=PushService)
    [early] = await ward.ring("pills")
    await ward.call("push.subscribe", device.subscription)
    await ward.done(early)
    await ward.remind("tea")
    [entry] = (await ward.call("planner.upcoming"))["entries"]
    await ward.call("planner.done", key=entry["key"])
    await ward.kernel.idle()
    assert [(push["kind"], push["tag"]) for push in device.pushes] == [
        ("planner-ack", entry["key"])
    ]


async def test_only_a_device_that_was_sent_a_ring_hears_how_it_ended(ward, device, peer):
    [item] = await ward.ring("pills")
    later = peer(kind=PushService)
    await ward.call("push.subscribe", later.subscription)
    await ward.call("planner.snooze", item=item["id"], by="nurse")
    await ward.kernel.idle()
    assert (device.pushes[1]["title"], later.pushes) == ("Snoozed by nurse", [])


async def test_a_ring_that_is_replaced_is_not_said_to_be_done(ward, device):
    await ward.ring("pills", repeat="every minute")
    await ward.wait(MINUTE)
    assert [push["title"] for push in device.pushes] == [*["Reminder"] * 2, "No longer ringing"]


async def test_past_ten_a_minute_a_device_gets_one_summary_and_alarms_go_first(ward, device):
    for number in range(13):
        await ward.remind(str(number))
    await ward.remind("wake", kind="alarm")
    await ward.remind("late", at=ward.clock.now() + 90 * SECOND)
    await ward.wait(MINUTE)
    await ward.wait(59 * SECOND)
    assert [push["title"] for push in device.pushes] == ["Alarm", *["Reminder"] * 9, "More rings"]
    assert device.pushes[-1]["count"] == 4
    await ward.wait(SECOND)
    assert (device.pushes[11]["title"], set(await ward.states())) == ("Reminder", {"delivered"})


@pytest.mark.parametrize("status", [404, 410])
async def test_a_push_is_retried_and_a_lapsed_subscription_removed(ward, device, status):
    device.answers.extend([500, status])
    await ward.ring("pills")
    await ward.next_try()
    await ward.ring("tea")
    assert (len(device.requests), await ward.states()) == (2, ["failed", "failed"])
    assert (await ward.deliveries())[1]["error"] == "owner has no enabled channel"
    assert await ward.call("notify.channel.list") == {"channels": []}


async def test_subscribing_twice_is_once_and_the_endpoint_stays_hidden(ward, device):
    await ward.call("push.subscribe", device.subscription)
    [channel] = (await ward.call("notify.channel.list"))["channels"]
    assert "device-7" not in str([channel, await ward.log()])
    assert (await ward.call("notify.channel.test", name=channel["name"]))["verdict"] == "ok"
    for removed in (True, False):
        assert await ward.call("push.unsubscribe", device.subscription) == {"removed": removed}
    await ward.ring("pills")
    assert [push["tag"] for push in device.pushes] == ["planner-notice"]


async def test_a_subscription_that_no_browser_gave_is_refused(ward, device):
    keys = device.subscription["keys"]
    for fault in (
        {"endpoint": "http://push.example.org/a"},
        {"endpoint": "file:///a"},
        {"keys": keys | {"p256dh": "B" + "A" * 86}},
        {"keys": keys | {"auth": "é"}},
        {"keys": None},
    ):
        with refused("bad_input", next(iter(fault))):
            await ward.call("push.subscribe", device.subscription | fault)


@pytest.mark.parametrize(
    ("url", "subject"),
    [
        ("https://planner.example.org:8443", "https://planner.example.org"),
        ("http://localhost:7707", "mailto:vyre-planner@example.org"),
        ("https://raspberrypi.local", "mailto:vyre-planner@example.org"),
        ("https://box.home.arpa", "mailto:vyre-planner@example.org"),
        ("http://127.0.0.1:7707", "mailto:vyre-planner@example.org"),
    ],
)
def test_apple_gets_no_topic_no_answers_and_no_subject_at_localhost(peer, url, subject):
    """The request is made up, and never sent."""
    push = Push(
        "https://web.push.apple.com/a", **peer(kind=PushService).subscription["keys"], key=new_key()
    )
    _, headers = push.request(Message(id="m", person="owner", at_ms=1000, notice="test", url=url))
    claims = claims_of(headers["Authorization"], headers["Authorization"].partition(",k=")[2])
    assert ("Topic" in headers, push.takes_answers, claims["sub"]) == (False, False, subject)
