"""Rounds, alerts, timers and what was missed, on the command line."""

import asyncio
import re
import time

import pytest

from kernel_stub import FakeClock, Kernel

DAY_MS = 86_400_000


@pytest.fixture
def pills(home):
    return home.one("remind", "pills", "--at", "2040-03-01 08:00", "--repeat", "every day")["id"]


def times(home, days=4):
    return [
        line.split()[0]
        for line in home.words("agenda", "2040-03-01", "--days", days).splitlines()
        if "pills" in line
    ]


def earlier(home, ago_ms, then_ms, item):
    """Add an item on an earlier clock, and let that clock run on."""

    async def add():
        clock = FakeClock(int(time.time()) * 1000 - ago_ms)
        async with Kernel.open(home.path, clock=clock) as kernel:
            added = await kernel.call("planner.add", item)
            await clock.advance(then_ms)
        return added["id"]

    return asyncio.run(add())


def test_one_round_is_moved_skipped_and_put_back(home, pills):
    echo = home.words("edit", pills, "--round", "2040-03-02", "--at", "9am")
    assert "Fri 2 Mar 2040 08:00: moved to Fri 2 Mar 2040 09:00" in echo
    assert "Sat 3 Mar 2040 08:00: skipped" in home.words("skip", pills, "--round", "2040-03-03")
    assert times(home) == ["08:00", "09:00", "08:00"]
    assert "0 done, 1 skipped, 0 missed" in home.words("show", pills)
    for day in ("2040-03-02", "2040-03-03"):
        home.out("edit", pills, "--round", day, "--reset")
    assert times(home) == ["08:00"] * 4
    assert "what to change" in home.refusal("edit", pills, "--round", "2040-03-02", status=2)


def test_following_changes_the_later_rounds_too(home, pills):
    home.out("edit", pills, "--round", "2040-03-03", "--following", "--at", "7:30")
    assert times(home) == ["08:00", "08:00", "07:30", "07:30"]


def test_a_skipped_ring_is_not_shown_as_done(home, pills):
    home.out("skip", pills)
    assert "08:00  skipped by cli" in home.words("show", pills)


def test_alerts_are_given_and_read_back_in_words(home):
    event = home.one("event", "dentist 2040-03-01 2pm", "--alert", "1 day,90", "--alert", "5m")
    assert event["alerts"] == [1440, 90, 5]
    assert "1 d before, 1 h 30 min before, 5 min before" in home.words("show", event["id"])
    assert "silent" in home.words("edit", event["id"], "--alert", "none")
    assert home.one("edit", event["id"], "--clear", "alerts")["alerts"] is None
    birthday = home.words("event", "birthday", "--date", "2040-03-14", "--alert", "900,-540")
    assert "09:00 1 day before, 09:00 on the day" in birthday


def test_an_alert_says_when_the_thing_is_and_answering_it_keeps_the_thing(home):
    item = {"kind": "reminder", "title": "leave", "in_ms": 3_660_000, "alerts": [60]}
    earlier(home, 120_000, 60_000, item)
    assert "leave  due to" in home.words("ringing")
    assert "Alert ended" in home.words("done")
    assert home.titles() == ["leave"]


def test_a_plus_extends_and_a_pause_shows_what_is_left(home):
    timer = home.one("timer", "10 min")
    assert home.one("edit", timer["id"], "--duration", "+5m")["at"] == timer["at"] + 300_000
    assert re.search("paused, 1[345] min.* left", home.words("edit", timer["id"], "--pause"))
    assert home.one("edit", timer["id"], "--resume")["at"] >= timer["at"] + 300_000
    assert "negative" in home.refusal("edit", timer["id"], "--duration", "-5m", status=2)
    event = home.one("event", "lunch tomorrow 12-1pm")
    assert home.one("edit", event["id"], "--duration", "+30m")["end"] == event["end"] + 1_800_000


def test_what_was_never_answered_stays_in_sight_until_it_is_snoozed(home):
    item = {"kind": "reminder", "title": "call the bank", "in_ms": 60_000}
    id = earlier(home, 3 * DAY_MS, 2 * DAY_MS, item)
    assert "Never answered" in home.words() and home.words().count("call the bank") == 1
    assert [(one["section"], one["item"]) for one in home.out("agenda")] == [("overdue", id)]
    home.out("snooze", id, "1h")
    days = home.words("agenda", "--days", 2)
    assert "call the bank  snoozed" in days and "Never answered" not in days


def test_a_todo_has_a_place_a_link_and_a_time_to_stay_hidden(home):
    flags = ["--where", "town hall", "--url", "https://example.org", "--hidden-until", "2040-03-01"]
    id = home.one("todo", "renew the permit", *flags)["id"]
    assert (home.titles(), home.titles("--hidden")) == ([], ["renew the permit"])
    shown = home.words("show", id[:4])
    assert all(text in shown for text in ("town hall", "https://example.org", "Thu 1 Mar 2040"))


def test_no_rule_is_shown_raw(home):
    echo = home.words("add", "water", "--repeat", "FREQ=DAILY;BYHOUR=8,20;BYMINUTE=0")
    for words in (echo, home.words("list"), home.words("show", echo[:4])):
        assert "08:00 and 20:00" in words and "FREQ" not in words


def test_times_and_weeks_follow_the_settings(home):
    home.out("settings", "clock=12", "week_start=sunday")
    echo = home.words("remind", "me every day at 19:30 to stretch")
    assert echo.count("7:30pm") == 5 and "19:30" not in echo
    week = home.out("agenda", "next", "week")
    assert [time.gmtime(entry["at"] // 1000).tm_wday for entry in week] == [6, 0, 1, 2, 3, 4, 5]
