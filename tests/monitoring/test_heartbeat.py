import asyncio
import logging

import pytest

from kernel_stub import Kernel
from tests.kernel.bare import Bare
from tests.notify import peers
from tests.story import MINUTE, SECOND, refused
from tests.surfaces.processes import until


def configure(home, url):
    (home.path / "config.toml").write_text(f'[kernel]\nheartbeat_url = "{url}"\n')


@pytest.fixture
async def ward(open_ward, watcher):
    return await open_ward(config={"kernel": {"heartbeat_url": watcher.url}})


async def test_it_is_called_each_minute_while_healthy_and_not_otherwise(ward, watcher):
    await ward.wait(2 * MINUTE + 5 * SECOND)
    assert watcher.calls == [f"/ping/{watcher.key}"] * 3
    with Bare(ward.home, None).full_disk():
        with refused("unavailable"):
            await ward.remind("in vain")
        await ward.wait(3 * MINUTE)
        assert len(watcher.calls) == 3
    await ward.wait(MINUTE)
    assert len(watcher.calls) == 4


async def test_it_goes_on_after_the_clock_goes_back(ward, watcher):
    await ward.wait(5 * SECOND)
    await ward.clock.jump(-600 * MINUTE)
    await ward.wait(MINUTE)
    assert len(watcher.calls) == 3


async def test_a_failure_is_logged_once_and_the_address_never(ward, watcher, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    watcher.status = 500
    await ward.wait(3 * MINUTE)
    monkeypatch.setattr("kernel_stub.heartbeat.TIMEOUT_S", 0.05)
    watcher.answering.clear()
    await ward.wait(MINUTE)
    warnings = [line.getMessage() for line in caplog.records if line.levelname == "WARNING"]
    assert len(warnings) == 2 and "HTTP 500" in warnings[0] and "no answer" in warnings[1]
    assert watcher.key not in caplog.text
    assert ward.kernel.problems() == []


@pytest.mark.parametrize(
    "url", ["hc.example.org/s3cret", "https://a.org:s3cret", "http://a/ s3cret"]
)
def test_a_bad_address_is_refused_and_not_repeated(home, url):
    configure(home, url)
    words = home.refusal("list")
    assert "kernel.heartbeat_url" in words and "s3cret" not in words


async def test_a_program_that_fails_does_not_call(tmp_path, watcher):
    with refused("bad_input"):
        async with Kernel.open(
            tmp_path, config={"kernel": {"heartbeat_url": watcher.url}}
        ) as kernel:
            await kernel.call("planner.add", {})
    assert watcher.calls == []


def test_a_cron_run_calls_once_and_another_command_not_at_all(home, watcher, monkeypatch):
    monkeypatch.setattr("kernel_stub.upkeep.FIRST_MS", MINUTE)  # However slow this machine is.
    configure(home, watcher.url)
    home.out("note", "no call")
    assert watcher.calls == []
    home.out("deliver")
    assert len(watcher.calls) == 1


async def test_a_short_run_lets_go_of_the_store_before_it_waits_on_the_watcher(ward, watcher):
    watcher.answering.clear()
    closing = asyncio.create_task(ward.stop())
    await peers.until(lambda: watcher.calls)
    async with Kernel.open(ward.home):
        assert not closing.done()
    watcher.answering.set()
    await closing


def test_a_daemon_rings_and_stops_while_the_watcher_stalls(home, watcher):
    configure(home, watcher.url)
    watcher.answering.clear()
    with home.serve() as daemon:
        until(lambda: watcher.calls)
        daemon.call("planner.add", {"text": "timer 1 second"})
        daemon.wait_for("planner.fired")
        assert daemon.stop() == 0
    assert len(watcher.calls) == 1 and watcher.key not in daemon.stdout + daemon.stderr
