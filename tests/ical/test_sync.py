import asyncio
import json
import logging
import subprocess
import sys

import pytest

from tests.ical.calendars import agenda, calendar, connect_file, event, records, stored_titles
from tests.ical.conftest import PASSWORD, SECRET, publishing
from tests.story import DAY, MINUTE, refused

pytestmark = pytest.mark.usefixtures("worker_in_thread")

ROUND = event("round", "DTSTART:20270104T090000Z", "DURATION:PT1H", "RRULE:FREQ=DAILY;COUNT=2")
REVIEW = event("review", "DTSTART:20270106T090000Z")


async def subscribe(planner, publisher, *events, **fields):
    publisher.body = calendar(*events)
    return await planner.call("ical.connect", name="work", url=publisher.url, **fields)


async def counts(planner):
    answer = await planner.call("ical.calendar.sync")
    return [answer[name] for name in ("events", "added", "changed", "removed")]


async def test_a_connected_meeting_is_in_the_agenda_and_rings_unless_agenda_only(planner):
    await connect_file(planner, calendar(ROUND))
    await connect_file(
        planner, calendar(event("quiet", "DTSTART:20270104T110000Z")), "b", ring=False
    )
    assert await agenda(planner) == [
        ("round", "01-04 09:00"),
        ("quiet", "01-04 11:00"),
        ("round", "01-05 09:00"),
    ]
    await planner.run_until("Mon 13:00")
    rings = await planner.events("planner.fired")
    assert {(ring["title"], ring["account"]) for ring in rings} == {("round", "work")}


async def test_only_differences_are_written_and_a_moved_occurrence_keeps_its_record(
    planner, publisher
):
    await subscribe(planner, publisher, ROUND, REVIEW)
    first, second, _ = await records(planner)
    moved = event("round", "RECURRENCE-ID:20270104T090000Z", "DTSTART:20270108T090000Z")
    publisher.body = calendar(ROUND, moved, event("new", "DTSTART:20270109T090000Z"))
    assert await counts(planner) == [3, 1, 1, 1]
    assert [(one["id"], one["version"]) for one in await records(planner)][:2] == [
        (second["id"], 1),
        (first["id"], 2),
    ]


async def test_an_unchanged_calendar_is_not_downloaded_and_writes_nothing(planner, publisher):
    publisher.url = publisher.url.replace("http:", "webcal:")
    await subscribe(planner, publisher, ROUND)
    log = await planner.log()
    assert await counts(planner) == [2, 0, 0, 0]
    assert await planner.log() == log
    await planner.restart()
    await counts(planner)
    assert publisher.statuses == [200, 304, 304]


async def test_a_calendar_larger_than_a_page_is_matched_whole(planner, publisher):
    def rota(hour):
        return [event(f"e{n}", f"DTSTART:202702{n % 9 + 10}T{hour}0000Z") for n in range(120)]

    await subscribe(planner, publisher, *rota(10))
    publisher.body = calendar(*rota(11)[5:])
    assert await counts(planner) == [115, 0, 115, 5]
    assert (await planner.call("ical.disconnect", name=" WORK"))["removed"] == 115
    assert await records(planner) == []


async def test_a_record_changed_from_outside_is_put_right(planner, publisher):
    await subscribe(planner, publisher, ROUND)
    first, second = await records(planner)
    await planner.call("records.delete", type="event", id=first["id"])
    await planner.call("records.update", type="event", id=second["id"], data={"title": "x"})
    assert await counts(planner) == [2, 1, 1, 0]


async def test_the_window_slides_with_the_days(planner):
    edges = [event(day, f"DTSTART:{day}T120000Z") for day in ("20261205", "20280208", "20280209")]
    await connect_file(planner, calendar(*edges))
    assert await stored_titles(planner) == ["20261205", "20280208"]
    await planner.clock.jump(DAY)
    await planner.kernel.idle()
    assert await stored_titles(planner) == ["20280208", "20280209"]


async def test_it_syncs_every_15_minutes_across_a_restart_but_never_when_passive(
    planner, publisher
):
    await subscribe(planner, publisher)
    for minutes, requests in ((14, 1), (1, 2), (15, 3)):
        await planner.clock.advance(minutes * MINUTE)
        await planner.kernel.idle()
        assert len(publisher.statuses) == requests
    for at, passive, requests in (("06:44", False, 3), ("07:00", True, 3), ("07:00", False, 4)):
        await planner.restart(f"Mon {at}", passive=passive)
        await planner.kernel.idle()
        assert len(publisher.statuses) == requests


async def test_a_server_that_stalls_holds_up_no_ring(planner, publisher):
    await subscribe(planner, publisher)
    await planner.add(kind="alarm", at="+5m")
    publisher.gate.clear()
    syncing = asyncio.create_task(counts(planner))
    await planner.clock.advance(5 * MINUTE)
    assert await planner.rings() == ["Mon 06:05"] and not syncing.done()
    publisher.gate.set()
    await syncing


async def test_floating_times_follow_the_planners_zone(planner):
    await connect_file(planner, calendar(event("lunch", "DTSTART:20270105T120000")))
    assert await agenda(planner) == [("lunch", "01-05 11:00")]
    await planner.call("planner.settings", timezone="Asia/Tokyo")
    await planner.kernel.idle()
    assert await agenda(planner) == [("lunch", "01-05 03:00")]


async def test_a_bad_reply_names_its_cause_removes_nothing_and_tells_no_secret(
    planner, publisher, caplog
):
    caplog.set_level(logging.DEBUG)
    await subscribe(planner, publisher, ROUND, username="nurse", password=PASSWORD)
    await connect_file(planner, calendar(REVIEW), "other")
    good, answers = publisher.body, []
    for status, headers, body, cause in [
        (401, {}, "", "password"),
        (404, {}, "", "404"),
        (500, {}, calendar(), "500"),
        (200, {}, f"<html>Sign in to see {publisher.url}\n{calendar()}", "login page"),
        (200, {}, "", "not a calendar"),
        (200, {}, good[:-30], "cut off"),
        (200, {"Content-Length": 5000}, calendar(), "cut off"),
        (200, {"Content-Length": 30_000_000}, "", "20 MB"),
        (302, {"Location": publisher.url}, "", "redirects"),
    ]:
        publisher.status, publisher.headers, publisher.body = status, headers, body
        answers.append(await planner.call("ical.calendar.sync"))
        (error,) = answers[-1]["errors"]
        assert error["account"] == "work" and cause in error["error"]
        assert await stored_titles(planner) == ["round", "round", "review"]
    answers += [await planner.call("ical.accounts"), await planner.log()]
    answers.append(await planner.call("records.list", type="ical_account"))
    told = json.dumps(answers) + caplog.text
    assert SECRET not in told and PASSWORD not in told
    publisher.status, publisher.headers, publisher.body = 200, {}, good
    assert "errors" not in await planner.call("ical.calendar.sync")


async def test_an_event_that_becomes_unreadable_keeps_its_records(planner, publisher):
    await subscribe(planner, publisher, ROUND, REVIEW)
    publisher.body = calendar(ROUND.replace("DAILY", "SECONDLY"))
    for _ in range(2):
        (error,) = (await planner.call("ical.calendar.sync"))["errors"]
        assert "SECONDLY" in error["error"]
        assert await stored_titles(planner) == ["round", "round"]


async def test_a_password_does_not_follow_a_redirect_to_another_server(planner, publisher):
    with publishing() as other:
        other.body, publisher.status = calendar(REVIEW), 302
        publisher.headers = {"Location": other.url}
        url = publisher.url.replace("//", f"//nurse:{PASSWORD}@")
        assert (await planner.call("ical.connect", name="work", url=url))["events"] == 1
    assert publisher.credentials[0].startswith("Basic") and other.credentials == [None]


async def test_connecting_again_replaces_an_account_only_if_it_works(planner, publisher):
    await connect_file(planner, calendar(REVIEW))
    with refused("bad_input", "not a calendar"):
        await planner.call("ical.connect", name="work", url=publisher.url)
    assert await stored_titles(planner) == ["review"]
    await subscribe(planner, publisher, REVIEW, ring=False)
    (account,) = (await planner.call("ical.accounts"))["accounts"]
    assert account["kind"] == "subscription"
    assert [one["data"]["source"] for one in await records(planner)] == ["ical:agenda"]


async def test_what_cannot_be_connected_leaves_no_account(planner, tmp_path):
    with (tmp_path / "large.ics").open("wb") as large:
        large.truncate(21 * 2**20)
    for name, url, cause in [
        ("work", str(tmp_path / "none.ics"), "No such file"),
        ("work", str(tmp_path), "No such file"),
        ("work", str(tmp_path / "large.ics"), "20 MB"),
        ("work", "https://", "not usable"),
        (" ", str(tmp_path), "name"),
        (f"http://127.0.0.1/{SECRET}.ics", str(tmp_path), "The name is an address"),
    ]:
        with refused("bad_input", cause):
            await planner.call("ical.connect", name=name, url=url)
    assert await planner.call("ical.accounts") == {"accounts": []}
    with refused("not_found", "work"):
        await planner.call("ical.disconnect", name="work")


@pytest.mark.parametrize("caller", ["deck", "mcp", "module:planner"])
async def test_only_the_person_at_the_machine_connects_a_file(planner, caller):
    with refused("denied"):
        await connect_file(planner, calendar(), caller=caller)


def test_an_idle_kernel_loads_no_calendar_library(tmp_path):
    script = f"""
import asyncio, sys
from kernel_stub import Kernel
async def main():
    async with Kernel.open({str(tmp_path)!r}) as kernel:
        await kernel.call("ical.calendar.sync")
asyncio.run(main())
print(sorted({{"icalendar", "recurring_ical_events", "httpx"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
