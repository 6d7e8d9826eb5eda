"""What a member may set up and read, and what ends when they or their device are signed out."""

import random

import httpx
import pytest

from tests.notify.peers import PushService
from tests.story import MINUTE, refused

ANN = {"caller": "person:ann"}


@pytest.fixture(autouse=True)
async def members(ward):
    for name in ("ann", "dad"):
        await ward.call("people.add", name=name)


@pytest.fixture
async def over_http(ward):
    """Calls a tool with a token."""
    async with ward.kernel.serve() as url, httpx.AsyncClient(trust_env=False, timeout=60) as web:

        async def call(token, tool, given):
            login = {"Authorization": f"Bearer {token['token']}"}
            return (await web.post(f"{url}/v1/tools/{tool}", json=given, headers=login)).json()[
                "data"
            ]

        yield call


async def names(ward, **caller):
    return [c["name"] for c in (await ward.call("notify.channel.list", **caller))["channels"]]


async def test_a_member_gets_a_topic_of_their_own_on_the_owners_server(ward, ntfy):
    with refused("denied", "Ask the owner"):
        await ward.channel("phone", type="ntfy", **ANN)
    server = ntfy()
    await ward.channel("phone", type="ntfy", url=f"{server.url}/mine")
    hers = await ward.channel("phone", type="ntfy", label=True, **ANN)
    assert await ward.call("notify.channel.set", hers, **ANN) == hers
    await ward.ring("biopsy", **ANN)
    [message] = server.messages(hers["url"].removeprefix(f"{server.url}/"))
    assert (message["message"][:6], server.messages("mine")) == ("biopsy", [])
    assert [await names(ward, **who) for who in ({}, ANN, {"caller": "person:dad"})] == [
        ["ann/phone", "phone"],
        ["phone"],
        [],
    ]
    assert (await ward.call("notify.channel.test", name="Phone", **ANN))["channel"] == "phone"
    await ward.call("notify.channel.remove", name="phone", **ANN)
    assert await names(ward) == ["phone"]


async def test_a_member_can_aim_nothing_at_an_address_of_their_choosing(open_ward, peer):
    ward = await open_ward(config={"kernel": {"url": "https://planner.example.org"}})
    ours, other = peer(), peer(kind=PushService)
    await ward.call("people.add", name="ann")
    await ward.channel("phone", type="ntfy", url=f"{ours.url}/mine", token="tk_owner")
    await ward.channel("pager", ours, person="ann")
    for fields in (
        {"type": "webhook", "url": other.url},
        {"type": "exec", "command": "true"},
        {"type": "email", "host": "127.0.0.1", "to": "a@example.org"},
        {"type": "ntfy", "url": f"{other.url}/hers"},
        {"type": "ntfy", "url": f"{ours.url}/mine"},
        {"type": "ntfy", "url": f"{ours.url}/hers?email=a@example.org"},
        {"type": "ntfy", "person": "owner"},
        {"type": "ntfy", "shared": True},
        {"type": "ntfy", "approved": True},
    ):
        with refused("denied"):
            await ward.channel("new", **fields, **ANN)
    with refused("denied", "push service"):
        await ward.call("push.subscribe", other.subscription, **ANN)
    for tool in ("notify.channel.test", "notify.channel.remove"):
        for name in ("phone", "pager", "nothing"):
            with refused("not_found", "You have no channel"):
                await ward.call(tool, name=name, **ANN)
    for tool in ("settings", "status", "deliveries", "run", "role.list"):
        with refused("denied"):
            await ward.call(f"notify.{tool}", **ANN)
    chosen = await ward.channel("new", type="ntfy", url=f"{ours.url}/hers", **ANN)
    assert (chosen["token"], other.requests) == (None, [])


async def test_each_person_has_their_own_devices_and_switch_for_titles(ward, peer):
    mine, hers = peer(kind=PushService), peer(kind=PushService)
    await ward.call("push.subscribe", mine.subscription)
    await ward.call("push.subscribe", hers.subscription, name="Ann's tablet", **ANN)
    await ward.call("push.subscribe", hers.subscription, **ANN)
    await ward.call("push.settings", planner_label=True, **ANN)
    assert await ward.call("push.unsubscribe", mine.subscription, **ANN) == {"removed": False}
    await ward.ring("dinner", to=["ann", "owner"])
    await ward.ring("biopsy", **ANN)
    assert [[push.get("body") for push in one.pushes] for one in (mine, hers)] == [
        [None],
        ["dinner", "biopsy"],
    ]
    [device] = (await ward.call("notify.channel.list", **ANN))["channels"]
    assert device["device"] == "Ann's tablet"


async def test_a_browser_that_changes_hands_gets_only_its_new_persons_rings(ward, hook, peer):
    browser = peer(kind=PushService)
    await ward.call("push.subscribe", browser.subscription)
    await ward.call("push.subscribe", browser.subscription, **ANN)
    await ward.ring("the owner's")
    assert browser.pushes == []


@pytest.mark.parametrize("enabled", [True, False])
async def test_a_subscription_ends_with_its_token(ward, over_http, peer, enabled):
    phone, lasting = peer(kind=PushService), peer(kind=PushService)
    token = await ward.call("tokens.create", {"caller": "deck"})
    await over_http(token, "push.subscribe", phone.subscription)
    await ward.call("push.subscribe", lasting.subscription)
    await ward.set(enabled=enabled)
    await ward.call("tokens.revoke", id=token["id"])
    await ward.set(enabled=True)
    await ward.ring("pills")
    assert (len(phone.pushes), len(lasting.pushes), len(await names(ward))) == (0, 1, 1)


async def test_a_sign_out_that_could_not_be_followed_is_made_up_for_at_the_start(ward, peer):
    phone, token = peer(kind=PushService), await ward.call("tokens.create", {"caller": "deck"})
    async with ward.kernel.serve() as url, httpx.AsyncClient(trust_env=False, timeout=60) as web:
        login = {"Authorization": f"Bearer {token['token']}"}
        await web.post(f"{url}/v1/tools/push.subscribe", json=phone.subscription, headers=login)
    await ward.restart()
    assert len(await names(ward)) == 1
    with ward.channels_stuck():
        await ward.call("tokens.revoke", id=token["id"])
        await ward.stop()
    await ward.start()
    await ward.ring("pills")
    assert (phone.pushes, await names(ward)) == ([], [])


async def test_the_device_that_answers_is_not_told_of_it(ward, over_http, peer):
    phone, tablet = peer(kind=PushService), peer(kind=PushService)
    for device in (tablet, phone):
        token = await ward.call("tokens.create", {"caller": "deck"})
        await over_http(token, "push.subscribe", device.subscription)
    await ward.ring("pills")
    await over_http(token, "planner.done", {"key": phone.pushes[0]["tag"]})
    await ward.kernel.idle()
    assert (len(phone.pushes), tablet.pushes[1]["kind"]) == (1, "planner-ack")


async def test_removing_a_member_ends_their_channels_what_waits_and_their_links(ward, peer):
    hers, device = peer((503, {"Retry-After": "120"})), peer(kind=PushService)
    await ward.channel("ann's", hers, person="ann")
    await ward.call("push.subscribe", device.subscription, **ANN)
    async with ward.kernel.serve(), httpx.AsyncClient(trust_env=False, timeout=60) as web:
        await ward.ring("bins", to=["ann", "dad"])
        await ward.call("people.remove", name="ann")
        assert (await web.post(hers.rings[0]["link"])).status_code == 403
    await ward.call("people.add", name="ann")
    await ward.wait(10 * MINUTE)
    assert (len(hers.requests), len(device.requests), await names(ward)) == (1, 1, [])


async def test_each_reads_only_the_audit_of_what_they_can_see(ward, hook, peer):
    await ward.channel("ann's", peer(), person="ann")
    await ward.channel("dad's secret pager", peer(usual=400), person="dad")
    [mine], [hers] = await ward.ring("mine"), await ward.ring("hers", **ANN)
    [for_dad] = await ward.ring("pills", to=["dad"], **ANN)

    async def items(**asked):
        return {row["item"] for row in await ward.audit(**asked)}

    assert (await items(), await items(**ANN)) == ({mine["id"]}, {hers["id"]})
    assert await items(everyone=True) == {mine["id"], hers["id"], for_dad["id"]}
    assert await items(item=mine["id"], **ANN) == set()
    with refused("denied"):
        await items(everyone=True, **ANN)
    *_, last = rows = await ward.audit(item=for_dad["id"], **ANN)
    assert (last["event"], last["detail"], "secret" in str(rows)) == ("failed", "to dad", False)
    assert await ward.states() == ["delivered", "failed"]


@pytest.mark.parametrize("seed", range(2))
async def test_no_push_or_audit_tells_anyone_of_an_item_that_is_not_theirs(ward, peer, seed):
    luck, callers = random.Random(seed), {"owner": "cli", "ann": "person:ann", "dad": "person:dad"}
    devices, theirs = (
        {name: peer(kind=PushService) for name in callers},
        {n: set() for n in callers},
    )
    for name, caller in callers.items():
        await ward.call("push.subscribe", devices[name].subscription, caller=caller)
    for _ in range(12):
        maker = luck.choice(list(callers))
        to, ladder = (luck.sample(list(callers), luck.randrange(most)) for most in (3, 2))
        item = await ward.remind("x", to=to, escalate_to=ladder, caller=callers[maker])
        for name in (maker, *to, *ladder):
            theirs[name].add(item["id"])
        await ward.wait(luck.choice([0, MINUTE, 3 * MINUTE]))
        if luck.random() < 0.5:
            await ward.done(item, caller=callers[maker])
    await ward.wait(10 * MINUTE)
    for name, caller in callers.items():
        pushed = {push["tag"].split("-")[1] for push in devices[name].pushes}
        audited = {row["item"] for row in await ward.audit(caller=caller)}
        assert pushed and audited and pushed | audited <= theirs[name]
        assert len(theirs[name]) < 12
