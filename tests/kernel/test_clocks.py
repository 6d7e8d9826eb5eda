import asyncio
import time

import pytest

from kernel_stub.clock import FakeClock, RealClock


async def test_a_fake_timer_that_sets_the_next_keeps_time_past_one_that_fails():
    clock, woken = FakeClock(0), []

    async def wake():
        woken.append(clock.now())
        clock.call_at(clock.now() + 10, wake)
        raise RuntimeError

    clock.call_at(10, wake)
    await clock.advance(35)
    assert (woken, clock.now()) == ([10, 20, 30], 35)
    await clock.jump(100)
    assert woken[3:] == [135]


async def test_fake_time_advances_only_forwards():
    with pytest.raises(ValueError, match="jump"):
        await FakeClock(0).advance(-1)


async def woken_at(clock, at_ms):
    woken = asyncio.Queue()
    clock.call_at(at_ms, lambda: woken.put(clock.now()))
    return await asyncio.wait_for(woken.get(), 30)


async def test_a_real_timer_is_never_early():
    clock = RealClock()
    clock.look_s, at_ms = 0.005, clock.now() + 30
    assert await woken_at(clock, at_ms) >= at_ms


@pytest.mark.parametrize("hours", [2, -2])
async def test_the_real_clock_sees_a_suspend_or_a_step(monkeypatch, hours):
    clock, wall_ns = RealClock(), time.time_ns
    clock.look_s, at_ms = 0.005, clock.now() + 86_400_000
    monkeypatch.setattr(time, "time_ns", lambda: wall_ns() + hours * 3600 * 10**9)
    assert (await woken_at(clock, at_ms) < at_ms, clock.jumps) == (True, 1)


async def test_the_log_gives_the_true_size_of_a_jump(caplog):
    await FakeClock(0).jump(3_600_000)
    assert "moved +3600 s" in caplog.text
