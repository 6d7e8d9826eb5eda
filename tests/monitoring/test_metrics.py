import subprocess
import sys

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from kernel_stub.context import Context
from kernel_stub.metrics import Counters, exposition
from tests.ical.calendars import calendar, event
from tests.ical.conftest import publisher, worker_in_thread
from tests.story import MINUTE

__all__ = ["publisher", "worker_in_thread"]

LATENESS = "planner_ring_lateness_seconds"


def samples(text):
    """By name, and after a space by the label's value."""
    return {
        " ".join((sample.name, *sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def read(*stories, counters=None):
    return samples(exposition([story.kernel._space for story in stories], counters).decode())


async def scrape(story, caller):
    token = caller and (await story.call("tokens.create", {"caller": caller}))["token"]
    async with story.kernel.serve() as url, httpx.AsyncClient(trust_env=False) as web:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return await web.get(f"{url}/metrics", headers=headers)


async def test_only_the_owner_reads_metrics(ward):
    await ward.call("people.add", name="Ann")
    callers = ("cli", "person:Ann", "mcp", "mcp:agent:scout", None)
    assert [(await scrape(ward, one)).status_code for one in callers] == [200, 403, 403, 403, 401]


async def test_rings_and_deliveries_are_counted_and_nothing_is_named(ward, peer):
    await ward.channel("bedside", peer(200, 400, 503))
    for title in ("insulin", "warfarin", "lithium"):
        await ward.ring(title)
    answer = await scrape(ward, "cli")
    found = samples(answer.text)
    assert answer.headers["content-type"].startswith("text/plain; version=0.0.4")
    assert found["planner_leader"] == found["planner_delivery_queue_depth"] == 1
    assert found["planner_rings_total first"] == found[f"{LATENESS}_bucket 0.01"] == 3
    outcomes = ("delivered", "failed", "deferred", "skipped")
    assert [found[f"planner_deliveries_total {one}"] for one in outcomes] == [1, 1, 1, 0]
    assert not [word for word in ("bedside", "insulin", "127.0.0.1") if word in answer.text]


async def test_what_rings_or_is_missed_at_start_is_counted(ward):
    await ward.ring("before the stop")
    await ward.remind("late")
    await ward.remind("stale", stale_after=1)
    await ward.restart(ward.clock.now() + 3 * MINUTE)
    found = read(ward)
    assert found["planner_rings_total first"] == found["planner_missed_total"] == 1
    assert (found[f"{LATENESS}_bucket 60.0"], found[f"{LATENESS}_bucket 300.0"]) == (0, 1)
    assert (found[f"{LATENESS}_sum"], found[f"{LATENESS}_count"]) == (120, 1)


async def test_neither_quiet_hours_nor_ringing_again_is_lateness(ward):
    await ward.call("planner.settings", quiet="05:00-07:00")
    await ward.remind("held", escalate_max=1, escalate_after=5)
    await ward.run_until("Mon 07:10")
    found = read(ward)
    assert found["planner_rings_total first"] == found["planner_rings_total again"] == 1
    assert found[f"{LATENESS}_count"] == 0


@pytest.mark.usefixtures("worker_in_thread")
async def test_sync_age_is_that_of_the_stalest_calendar_in_any_space(open_ward, publisher):
    wards = [await open_ward() for _ in range(3)]
    publisher.body = calendar(event("review", "DTSTART:20270106T090000Z"))
    for ward in wards[:2]:
        await ward.call("ical.connect", name="work", url=publisher.url)
    publisher.status = 500
    await wards[0].wait(20 * MINUTE)
    await wards[1].wait(5 * MINUTE)
    assert read(*wards)["planner_sync_age_seconds"] == 1200
    publisher.status = 200
    await wards[0].call("ical.calendar.sync")
    assert read(*wards)["planner_sync_age_seconds"] == 300


async def test_spaces_are_added_up_and_no_count_falls_when_one_leaves(open_ward):
    one, other, counters = await open_ward(), await open_ward(), Counters()

    def seen(*wards):
        found = read(*wards, counters=counters)
        return [
            found[n] for n in ("planner_leader", "planner_rings_total first", f"{LATENESS}_count")
        ]

    await one.ring("a", "b")
    await other.ring("c")
    assert seen(one, other) == seen(one, other) == [2, 3, 3]
    await one.stop()
    await other.ring("d")
    assert seen(other) == [1, 4, 4]
    await one.start()
    await one.ring("e")
    assert seen(one, other) == [2, 5, 5]
    assert seen() == [0, 5, 5]


def test_a_process_with_no_space_leads_none():
    assert read()["planner_leader"] == 0


async def test_modules_load_on_a_host_with_no_metrics(open_ward, peer, monkeypatch):
    monkeypatch.delattr(Context, "add_metrics")
    ward, hook = await open_ward(), peer()
    await ward.channel("hook", hook)
    await ward.ring("pills")
    assert (ward.kernel.problems(), hook.titles) == ([], [["pills"]])


def test_the_library_is_loaded_only_for_a_scrape():
    code = "import sys, kernel_stub.http.daemon, vyre_planner.notify.plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "kernel_stub.metrics" in loaded and "prometheus_client" not in loaded
