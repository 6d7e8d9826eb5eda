"""A ring that reaches no one is never silent about it."""

import os
import resource
from contextlib import contextmanager, suppress

import pytest

from tests.story import DAY, MINUTE


async def test_a_ring_with_no_one_to_reach_fails_and_can_be_redriven(ward, peer):
    anns, mine = peer(), peer()
    await ward.channel("ann's", anns, person="ann")
    await ward.ring("pills")
    status, [failed] = await ward.call("notify.status"), await ward.deliveries()
    reason = "owner has no enabled channel"
    assert (status["failed"], status["unreachable"], failed["error"]) == (1, reason, reason)
    assert await ward.steps() == ["created", "failed"]
    await ward.channel("mine", mine)
    await ward.redrive(failed)
    status = await ward.call("notify.status")
    assert (status["failed"], status["unreachable"]) == (0, None)
    assert (mine.titles, anns.titles) == ([["pills"]], [])


async def test_a_ring_too_stale_to_make_is_audited_as_expired(ward, hook):
    await ward.ring("rang")
    item = await ward.remind("never rang")
    await ward.restart(at=ward.clock.now() + 2 * DAY)
    await ward.restart()
    await ward.kernel.idle()
    [expired] = [row for row in await ward.audit() if row["event"] == "expired"]
    assert (expired["item"], "never rang" in expired["detail"]) == (item["id"], True)
    assert (hook.titles, await ward.states()) == ([["rang"]], ["delivered", "expired"])


async def test_adding_warns_of_each_rung_that_would_reach_no_one(ward, hook, peer):
    await ward.channel("nurse's", peer(), person="nurse")
    await ward.role("on-call", "nurse")
    await ward.role("nights")
    item = await ward.remind("pills", escalate_to=["On-Call", "nurse", "owner"])
    assert "warning" not in item
    warning = (await ward.update(item, escalate_to=["on-cal", "nights", "nurse"]))["warning"]
    assert [name in warning for name in ("on-cal ", "nights", "nurse")] == [True, True, False]
    assert "warning" not in await ward.update(item, title="tablets")
    await ward.set(enabled=False)
    assert "Delivery is off" in (await ward.remind("tea", escalate_to=["nurse"]))["warning"]


async def test_a_waiting_ring_follows_an_edit_of_its_ladder(ward, hook, peer):
    nurse, porter = peer((503, {"Retry-After": "120"})), peer()
    await ward.channel("nurse's", nurse, person="nurse")
    await ward.channel("porter's", porter, person="porter")
    [item] = await ward.ring("pills", escalate_to=["nurse"])
    await ward.wait(5 * MINUTE)
    await ward.update(item, escalate_to=["porter"])
    await ward.next_try()
    assert (len(nurse.requests), porter.titles) == (1, [["pills"]])


@contextmanager
def no_spare_files():
    limits, held = resource.getrlimit(resource.RLIMIT_NOFILE), []
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(limits[0], 512), limits[1]))
    try:
        with suppress(OSError):
            while True:
                held.append(os.open(os.devnull, os.O_RDONLY))
        yield
    finally:
        for file in held:
            os.close(file)
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


async def test_our_own_lack_of_files_is_transient_on_every_channel(ward, hook, peer, tmp_path):
    await ward.channel("run", type="exec", command="true")
    await ward.channel("file", type="log", path=str(tmp_path / "rings"))
    await ward.channel("sms", type="apprise", url=peer().url.replace("http", "json"))
    await ward.ring("warm up")
    await ward.remind("pills")
    with no_spare_files():
        await ward.wait(MINUTE)
    waiting = await ward.deliveries(state="pending")
    assert [d["error"].startswith("transient: this machine") for d in waiting] == [True] * 4
    await ward.wait(MINUTE)
    assert await ward.states() == ["delivered"] * 8


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="Needs /dev/full, as on Linux")
async def test_a_full_disk_is_transient(ward):
    await ward.channel("file", type="log", path="/dev/full")
    await ward.ring("pills")
    assert (await ward.delivery())["error"].startswith("transient: this machine")


async def test_a_servers_reason_is_kept_less_the_secrets_that_it_repeats(ward, hook):
    headers = {"X-Key": "key-s3cret"}
    await ward.channel("hook", url=f"{hook.url}/path-s3cret?k=query%2Bs3cret", headers=headers)
    hook.body = b"no_such_team\n/path-s3cret?k=query+s3cret key-s3cret " + b"x" * 100_000
    hook.answers.append(404)
    await ward.ring("pills")
    error = (await ward.delivery())["error"]
    assert error.startswith("permanent: HTTP 404: no_such_team") and len(error) < 200
    assert "s3cret" not in str(await ward.log())
