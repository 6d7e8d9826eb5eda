"""How each failure is classed, and what follows from it."""

import socket
from email.utils import formatdate

import pytest

from tests.notify.peers import RESET, STALL, until
from tests.story import HOUR, MINUTE, SECOND, refused

TRANSIENT, AMBIGUOUS, PERMANENT = (
    [408, 429, 502, 503, 504],
    [500, 507, RESET],
    [301, 400, 401, 404, 410],
)


@pytest.mark.parametrize("idempotent", [False, True])
async def test_each_answer_is_classed(ward, peer, idempotent):
    for answer in [200, 204, *TRANSIENT, *AMBIGUOUS, *PERMANENT]:
        await ward.channel(str(answer), peer(answer), idempotent=idempotent)
    await ward.ring("pills")
    assert {d["channel"]: d["state"] for d in await ward.deliveries()} == {
        **dict.fromkeys(["200", "204"], "delivered"),
        **dict.fromkeys(map(str, TRANSIENT), "pending"),
        **dict.fromkeys(map(str, AMBIGUOUS), "pending" if idempotent else "failed"),
        **dict.fromkeys(map(str, PERMANENT), "failed"),
    }


async def test_no_connection_is_transient_and_no_answer_is_ambiguous(ward, peer):
    await ward.set(timeout_ms=1000)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        await ward.channel(
            "closed", type="webhook", url=f"http://127.0.0.1:{closed.getsockname()[1]}/s3cret"
        )
        await ward.channel("silent", peer(STALL))
        await ward.ring("pills")
    refusing, silent = await ward.deliveries()
    assert (refusing["state"], silent["state"]) == ("pending", "failed")
    assert refusing["error"].startswith("transient: no connection")
    assert silent["error"] == "ambiguous: no answer within 1 s"
    assert "s3cret" not in str(await ward.log())


async def test_a_redirect_is_not_followed(ward, hook, peer):
    elsewhere = peer()
    hook.answers.append((307, {"Location": elsewhere.url}))
    await ward.ring("pills")
    assert (await ward.states(), elsewhere.requests) == (["failed"], [])


async def test_retries_keep_their_id_and_their_bounds_until_the_last(ward, hook):
    hook.usual = 503
    await ward.set(max_attempts=6, backoff_base_ms=1000, backoff_max_ms=5000)
    await ward.ring("pills")
    for longest in (1000, 2000, 4000, 5000, 5000):
        assert 0 < (await ward.delivery())["next_attempt"] - ward.clock.now() <= longest
        await ward.restart()
        await ward.next_try()
    await ward.wait(HOUR)
    assert (len(hook.ids), len(set(hook.ids)), await ward.states()) == (6, 1, ["failed"])
    assert (
        len(await ward.events("notify.failed")) == (await ward.call("notify.status"))["failed"] == 1
    )


async def test_waits_are_spread_out(ward, peer):
    down = peer(usual=503)
    for number in range(30):
        await ward.channel(str(number), down)
    await ward.ring("pills")
    waits = [d["next_attempt"] - ward.clock.now() for d in await ward.deliveries()]
    assert min(waits) < 7500 < max(waits) <= 15_000


@pytest.mark.parametrize("form", ["seconds", "date", "nonsense", "9" * 400])
async def test_retry_after_is_honoured(ward, hook, form):
    at = ward.ms("Mon 06:31")
    text = {"seconds": "1800", "date": formatdate(at / 1000, usegmt=True)}.get(form, form)
    hook.answers.append((429, {"Retry-After": text}))
    await ward.ring("pills")
    wait = (await ward.delivery())["next_attempt"] - ward.clock.now()
    if form == "nonsense":
        assert wait <= 15 * SECOND
    else:
        assert wait == (30 * 24 * HOUR if form.isdigit() else 30 * MINUTE)


async def test_a_resend_may_lose_members_and_never_gains_one(ward, hook):
    hook.answers.append((503, {"Retry-After": "120"}))
    pills, _ = await ward.ring("pills", "tea")
    await ward.done(pills)
    await ward.remind("walk", at=ward.clock.now() + 2 * MINUTE)
    await ward.wait(2 * MINUTE)
    sent = list(zip(hook.ids, hook.titles, strict=True))
    assert [sorted(titles) for id, titles in sent if id == hook.ids[0]] == [
        ["pills", "tea"],
        ["tea"],
    ]
    assert [titles for id, titles in sent if id != hook.ids[0]] == [["walk"]]


async def test_a_redrive_needs_a_note_and_resends_under_the_same_id(ward, hook):
    hook.answers.append(400)
    await ward.ring("pills")
    failed = await ward.delivery()
    for note in ({}, {"note": " "}):
        with refused("bad_input", "note"):
            await ward.call("notify.redrive", delivery=failed["id"], **note)
    with refused("not_found", "notify.deliveries"):
        await ward.redrive({"id": failed["item"]})
    await ward.call("notify.redrive", delivery=failed["id"], note="new address", caller="deck")
    await ward.kernel.idle()
    assert await ward.steps() == [
        "created",
        "attempt",
        "failed",
        "redriven",
        "attempt",
        "delivered",
    ]
    row = (await ward.audit())[3]
    assert (row["actor"], row["detail"], hook.ids[0]) == ("deck", "new address", hook.ids[1])
    with refused("bad_input", "delivered"):
        await ward.redrive(failed)


async def test_a_failure_can_be_dismissed_and_a_redrive_in_vain_says_so(ward, hook):
    hook.usual = 400
    [pills], _ = await ward.ring("pills"), await ward.ring("tea")
    first, second = await ward.deliveries()
    await ward.done(pills)
    again = await ward.call("notify.redrive", delivery=first["id"], note="mended")
    assert again["warning"] == "Nothing will be sent: the ring was answered."
    await ward.call("notify.dismiss", delivery=second["id"], caller="deck")
    with refused("bad_input", "skipped"):
        await ward.call("notify.dismiss", delivery=second["id"])
    [*_, last] = await ward.audit(item=second["item"])
    assert (last["event"], last["actor"], "HTTP 400" in last["detail"]) == ("skipped", "deck", True)
    assert (await ward.call("notify.status"))["failed"] == 0


async def test_a_ring_left_out_of_a_resend_comes_under_an_id_that_is_not_spent(ward, hook):
    hook.answers.append(400)
    await ward.ring("pills", "tea")
    for failed in await ward.deliveries():
        await ward.redrive(failed)
    assert hook.ids[0] == hook.ids[1] != hook.ids[2]
    assert sorted(hook.titles[1] + hook.titles[2]) == ["pills", "tea"]


async def test_the_audit_replays_to_each_state_and_can_be_read_in_pages(ward, hook, peer):
    await ward.channel("wrong", peer(usual=400))
    await ward.channel("down", peer(usual=(503, {"Retry-After": "7200"})))
    pills, tea = await ward.ring("pills", "tea", escalate_max=1, stale_after=30)
    await ward.wait(5 * MINUTE)
    await ward.done(pills)
    await ward.wait(HOUR)
    await ward.ring("walk")
    rows = await ward.audit()
    ends = ("delivered", "failed", "skipped", "expired")
    replayed = {
        r["delivery"]: r["event"] if r["event"] in ends else "pending"
        for r in rows
        if r["delivery"]
    }
    assert replayed == {d["id"]: d["state"] for d in await ward.deliveries()}
    assert set(replayed.values()) == {*ends, "pending"}
    assert [(r["item"], r["actor"]) for r in rows if r["event"] == "ack"] == [(pills["id"], "cli")]
    assert [r["event"] for r in await ward.audit(item=tea["id"])].count("escalated") == 1
    assert await ward.audit(after=rows[2]["id"], limit=4) == rows[3:7]


async def test_a_failing_store_is_reported_once_though_no_ring_can_be_saved(ward, hook):
    await ward.remind("pills")
    with ward.store_failing():
        for _ in range(3):
            await ward.wait(MINUTE)
            await ward.call("notify.run")
        await until(lambda: hook.requests)
    assert ["cannot save" in request.json["notice"] for request in hook.requests] == [True]
    await ward.wait(2 * MINUTE)
    assert hook.titles == [[], ["pills"]]


async def test_what_was_sent_but_cannot_be_marked_is_not_sent_again(ward, hook):
    hook.answers.append(STALL)
    await ward.remind("pills")
    await ward.clock.advance(MINUTE)
    await until(lambda: hook.requests)
    with ward.store_failing():
        hook.go.set()
        for _ in range(3):
            await ward.wait(MINUTE)
            assert "held up" in (await ward.call("notify.run"))["problem"]
    await ward.wait(MINUTE)
    assert (len(hook.rings), await ward.steps()) == (1, ["created", "attempt", "delivered"])


async def test_an_attempt_that_cannot_be_saved_is_not_made_or_counted(ward, hook):
    hook.answers.append(503)
    await ward.ring("pills")
    with ward.store_failing():
        await ward.wait(10 * MINUTE)
    assert len(hook.rings) == 1
    await ward.wait(MINUTE)
    assert (len(hook.rings), (await ward.delivery())["attempts"]) == (2, 2)
    assert (await ward.steps()).count("attempt") == 2
