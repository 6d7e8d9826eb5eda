"""The promise, over seeded days of bad luck: at least once, or a state that says why not."""

import random
from contextlib import suppress

import pytest

from kernel_stub import KernelError
from tests.notify.peers import RESET, Hook
from tests.story import DAY, MINUTE, SECOND

PEOPLE = ("owner", "nurse", "porter")


class Moody(Hook):
    def __init__(self, seed):
        self.luck, self.taken = random.Random(seed), set()
        super().__init__()

    def answer(self, request):
        answer = self.luck.choice([200, 200, 503, 503, 500, 400, RESET])
        if answer == 200:
            self.taken |= {(ring["key"], ring["ring"]) for ring in request.json["rings"]}
        return answer


async def one_step(ward, luck):
    ringing, failed = await ward.call("planner.ringing"), await ward.deliveries(state="failed")
    match luck.randrange(9):
        case 0 | 1:
            for _ in range(luck.randint(1, 4)):
                await ward.remind("dose", escalate_to=["on-call"], escalate_after=2)
            await ward.clock.advance(MINUTE)
        case 2 if ringing:
            await ward.call("planner.done", key=luck.choice(ringing)["key"])
        case 3 if failed:
            await ward.call("notify.redrive", delivery=luck.choice(failed)["id"], note="again")
        case 4:
            await ward.role("on-call", *luck.sample(PEOPLE, luck.randrange(3)))
        case 5:
            await ward.restart()
        case 6:
            await ward.kernel.idle()
            with ward.store_failing(), suppress(KernelError):
                await ward.wait(20 * SECOND)
        case _:
            await ward.wait(luck.randrange(90 * SECOND))


@pytest.mark.parametrize("seed", range(4))
async def test_no_ring_is_lost_silently(ward, peer, seed):
    luck, hooks = random.Random(seed), {name: peer(seed, kind=Moody) for name in PEOPLE}
    for name, hook in hooks.items():
        await ward.channel(name, hook, person=name, idempotent=name != "porter")
    for _ in range(60):
        await one_step(ward, luck)
    await ward.wait(10 * MINUTE)
    await ward.wait(2 * DAY)
    deliveries = await ward.deliveries()
    fired = {(ring["key"], ring["ring"]) for ring in await ward.events("planner.fired")}
    assert fired and {(d["key"], d["ring"]) for d in deliveries} == fired
    for d in deliveries:
        if d["state"] == "delivered":
            assert (d["key"], d["ring"]) in hooks[d["channel"]].taken
        else:
            assert d["state"] != "pending" and d["error"]
    last = {row["delivery"]: row["event"] for row in await ward.audit(limit=100_000)}
    assert all(last[d["id"]] == d["state"] for d in deliveries)
    members = {}
    for request in (request for hook in hooks.values() for request in hook.requests):
        keys = {ring["key"] for ring in request.json["rings"]}
        assert keys <= members.setdefault(request.json["id"], keys)
