"""`kernel.keep_days`: history goes, and nothing that is still needed does."""

import asyncio

import httpx
import pytest

from kernel_stub import restore
from kernel_stub.store.migration import migrate
from tests.conformance.probe import Probe
from tests.dav.client import todo
from tests.dav.conftest import Served
from tests.simulation.invariants import stored
from tests.story import DAY, HOUR, refused

KEEP = {"kernel": {"keep_days": 2}}


@pytest.fixture
async def planner(open_planner):
    return await open_planner(config=KEEP)


async def floor(planner):
    return (await planner.log())[0]["id"] - 1


async def turn_on_delivery(planner):
    await planner.call("notify.settings", enabled=True)
    await planner.call("notify.channel.set", name="screen", type="stdout")


async def live(planner, days, item):
    for _ in range(days):
        await planner.clock.advance(2 * HOUR)
        await planner.kernel.idle()
        await planner.done(item)
        await planner.clock.advance(22 * HOUR)


async def rows(planner):
    kept = [await stored(planner, type) for type in ("planner_firing", "notify_delivery")]
    return [len(one) for one in (await planner.log(), *kept)]


async def test_nothing_is_pruned_unless_it_is_asked_for(open_planner):
    planner = await open_planner()
    alarm = await planner.add("alarm 7am every day")
    await live(planner, 10, alarm)
    assert (await floor(planner), len(await planner.firings(alarm))) == (0, 10)


async def test_the_log_the_firings_and_the_deliveries_level_off(planner):
    await turn_on_delivery(planner)
    alarm = await planner.add("alarm 7am every day")
    await live(planner, 11, alarm)
    level = await rows(planner)
    await live(planner, 5, alarm)
    assert await rows(planner) == level
    assert level[1] == 6 and level[2] > 0  # Five, and the one since the last pruning.
    assert (await planner.log())[0]["at"] >= planner.clock.now() - 3 * DAY
    assert (await planner.call("notify.audit"))["rows"]
    got = await planner.call("planner.get", item=alarm["id"])
    assert (got["record"]["streak"], planner.text(got["record"]["since"])) == (6, "Thu 07:00")
    assert (await planner.call("planner.done", key=got["firings"][-1]["key"]))["already"]


async def test_a_reader_behind_the_floor_is_told_and_ids_go_on(planner):
    await planner.add("note one")
    await planner.clock.advance(30 * DAY)
    await planner.restart()
    last = (await planner.call("events.read"))["last_event"]
    for tool, after in (("events.read", 0), ("events.read", 1), ("notify.audit", 1)):
        with refused("cursor_expired", f"cursor {after} ", "last_event"):
            await planner.call(tool, after=after)
    assert (await planner.call("events.read", after=await floor(planner)))["events"]
    await planner.add("note two")
    assert (await planner.log(after=last))[0]["id"] == last + 1


async def test_what_is_open_or_answered_ahead_stays(planner):
    await turn_on_delivery(planner)
    pill = await planner.add("remind me at 7am to take the pill", stale_after=10_000)
    lost = await planner.add("remind me at 7am to call", to=["nobody"])
    await planner.clock.advance(2 * HOUR)
    await planner.kernel.idle()
    before = await planner.call("notify.deliveries")
    await planner.clock.advance(5 * DAY)
    assert await floor(planner) > 0
    assert await planner.call("notify.deliveries") == before
    assert [ring["item"] for ring in await planner.call("planner.ringing")] == [pill["id"]]
    await planner.done(pill)
    await planner.call("planner.delete", item=lost["id"])
    await planner.clock.advance(32 * DAY)
    assert (await planner.call("notify.deliveries"))["deliveries"] == []
    assert [one["data"]["item"] for one in await stored(planner, "planner_firing")] == [pill["id"]]


async def test_the_log_waits_for_a_modules_cursor(open_planner):
    slow = Probe("slow")
    planner = await open_planner(config=KEEP, modules=[slow])

    async def saved_cursor(wanted):
        return 2

    slow.context.keep_log_after(saved_cursor)
    await planner.add("alarm 7am every day")
    await planner.clock.advance(9 * DAY)
    assert await floor(planner) == 2


async def test_nothing_is_pruned_while_a_module_is_down(open_planner, caplog):
    def fail(*_):
        raise RuntimeError("Not today.")

    planner = await open_planner(config=KEEP, modules=[Probe("down", start=fail)])
    await planner.add("note one")
    await planner.clock.advance(3 * DAY + HOUR)
    assert await floor(planner) == 0 and "down did not start" in caplog.text


async def test_a_wrong_clock_destroys_nothing(planner):
    alarm = await planner.add("alarm 7am every day")
    await live(planner, 1, alarm)
    await planner.clock.jump(26_000 * DAY)
    await planner.clock.advance(23 * HOUR)
    await planner.jump_to("2027-01-05 06:30")
    assert await floor(planner) == 0
    await planner.clock.advance(6 * DAY)
    assert (await planner.log())[0]["at"] >= planner.clock.now() - 3 * DAY


async def test_a_clock_that_goes_far_back_and_returns_brings_no_pruned_round_round(planner):
    alarm = await planner.add("alarm 7am every day", stale_after=10_000)
    await live(planner, 9, alarm)
    now, before = planner.clock.now(), await planner.firings(alarm)
    await planner.restart(at="2001-01-01 00:00")
    await planner.jump_to(now)
    assert await planner.firings(alarm) == before
    await planner.clock.advance(HOUR)
    assert len(await planner.call("planner.ringing")) == 1


async def test_brief_openings_prune_and_passive_ones_do_not(planner):
    await planner.add("note one")
    for passive in (True, False):
        assert await floor(planner) == 0
        for _ in range(5):
            await planner.restart(at=planner.clock.now() + DAY, passive=passive)
    assert await floor(planner) > 0


async def test_search_and_a_backup_outlast_pruning(planner, tmp_path):
    await planner.add("note fern one")
    assert await planner.titles(search="fern") == ["fern one"]
    await planner.add("note fern two")
    await planner.clock.advance(9 * DAY)
    assert sorted(await planner.titles(search="fern")) == ["fern one", "fern two"]
    log = await planner.log()
    await planner.kernel.backup(tmp_path / "copy.db")
    await planner.stop()
    await asyncio.to_thread(restore, planner.home, tmp_path / "copy.db")
    await planner.start()
    assert (await planner.log())[: len(log)] == log
    with refused("cursor_expired"):
        await planner.log(after=0)


@pytest.mark.sqlite
async def test_a_pruned_space_migrates_with_its_floor_and_its_next_id(planner, postgres):
    await planner.add("alarm 7am every day")
    await planner.clock.advance(9 * DAY)
    await planner.restart(passive=True)
    log = await planner.log()
    await planner.stop()
    (planner.home / "config.toml").write_text('[kernel]\nspace = "pruned"\n')
    await asyncio.to_thread(migrate, planner.home, postgres.url)
    await planner.start(database=postgres.url)
    with refused("cursor_expired"):
        await planner.log(after=0)
    await planner.add("note one")
    assert (await planner.log())[: len(log)] == log
    assert (await planner.log(after=log[-1]["id"]))[0]["id"] == log[-1]["id"] + 1


async def test_a_stream_behind_the_floor_gets_410_and_a_quiet_one_goes_on(planner):
    token = (await planner.kernel.call("tokens.create", {"caller": "cli"}))["token"]
    options = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False}
    async with (
        planner.kernel.serve() as url,
        httpx.AsyncClient(base_url=url, verify=False, **options) as http,
        http.stream("GET", "/v1/events/stream?type=planner.fired") as quiet,
    ):
        lines = quiet.aiter_lines()
        await anext(lines)
        await planner.add("note one")
        await planner.clock.advance(9 * DAY)
        behind = await http.get("/v1/events/stream?after=1")
        assert (behind.status_code, behind.json()["error"]["code"]) == (410, "cursor_expired")
        await planner.add("alarm 7am")
        await planner.clock.advance(HOUR)
        assert "planner.fired" in await anext(line async for line in lines if "event" in line)


async def test_a_phone_that_was_away_syncs_what_the_log_has_lost(planner):
    served = await Served(planner).start()
    try:
        phone = await served.client()
        await phone.put("todos/a.ics", todo("a", "Milk"))
        token = (await phone.sync("todos/")).token
        [milk] = await planner.call("planner.list")
        await planner.call("planner.delete", item=milk["id"])
        await planner.add("todo Tea")
        await planner.clock.advance(9 * DAY)
        assert await planner.events("planner.removed") == []
        changes = await phone.sync("todos/", token)
        assert len(changes) == 2 and changes[f"{phone.home}todos/a.ics"] is None
    finally:
        await served.close()


async def test_a_paired_machine_passes_the_boxs_410_on(planner, open_planner):
    laptop = await open_planner()
    token, own = [
        (await one.call("tokens.create", {"caller": "cli"}))["token"] for one in (planner, laptop)
    ]
    await planner.add("note one")
    await planner.clock.advance(9 * DAY)
    async with (
        planner.kernel.serve() as box,
        laptop.kernel.serve() as url,
        httpx.AsyncClient(base_url=url, verify=False, trust_env=False) as http,
    ):
        await laptop.call("link.pair", url=box, token=token)
        behind = await http.get(
            "/v1/link/events?after=1", headers={"Authorization": f"Bearer {own}"}
        )
    assert (behind.status_code, behind.json()["error"]["code"]) == (410, "cursor_expired")


async def test_a_clock_that_goes_back_a_little_misses_no_round_that_was_pruned(planner):
    fields = {"at": "today 8am", "repeat": "weekly", "alerts": [2880, 40, 30, 20, 10]}
    item = await planner.add(kind="reminder", title="Bins", **fields)
    await planner.run_until("2027-01-11 09:00")
    await planner.clock.advance(DAY)
    kept = [firing["due"] for firing in await planner.firings(item)]
    assert item["at"] // 1000 not in kept
    await planner.jump_to("2027-01-11 07:00")
    assert [firing["due"] for firing in await planner.firings(item)] == kept
