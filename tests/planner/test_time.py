"""Zones, DST and repeat rules, as the tools show them."""

import sqlite3
from contextlib import closing

import pytest

from tests.story import DAY, HOUR, MINUTE, SECOND, refused
from vyre_planner.when.zones import tzdata_version

DATED = "%d %b %H:%M"


async def dues(planner, item):
    return [firing["due"] * 1000 for firing in await planner.firings(item)]


async def test_a_wall_time_in_a_dst_gap_moves_forward_for_that_day_alone(open_planner):
    planner = await open_planner(start="2027-03-12 12:00", tz="America/New_York")
    alarm = await planner.add(kind="alarm", wall="02:30", repeat={"every": "day"})
    await planner.run_until("2027-03-15 12:00")
    right = ["2027-03-13 07:30Z", "2027-03-14 07:30Z", "2027-03-15 06:30Z"]
    assert alarm["next"] == await dues(planner, alarm) == [planner.ms(at) for at in right]


async def test_a_wall_time_in_a_dst_fold_rings_once_at_the_first(open_planner):
    planner = await open_planner(start="2027-11-06 12:00", tz="America/New_York")
    alarm = await planner.add(kind="alarm", wall="01:30", repeat={"every": "day"})
    await planner.run_until("2027-11-07 12:00")
    assert await dues(planner, alarm) == [planner.ms("2027-11-07 05:30Z")]


async def test_hours_are_elapsed_time_across_a_dst_change(open_planner):
    planner = await open_planner(start="2027-03-27 20:00")
    item = await planner.add(title="dose", at="23:00", repeat={"every": "hour", "interval": 4})
    assert [planner.text(at) for at in item["next"]] == ["Sat 23:00", "Sun 04:00", "Sun 08:00"]


async def test_waking_late_each_day_makes_no_drift(open_planner):
    planner = await open_planner(start="2027-01-04 08:00", tz="Asia/Kolkata")
    item = await planner.add(title="tablets", wall="09:00", repeat={"every": "day"})
    for day in range(30):
        await planner.jump_to(planner.ms("2027-01-04 09:00") + day * DAY + 40 * SECOND)
        await planner.done(item)
    assert (await dues(planner, item))[29:] == [planner.ms("2027-02-02 03:30Z")]
    assert not any(ring["missed"] for ring in await planner.events("planner.fired"))


@pytest.mark.parametrize(
    ("repeat", "days"),
    [
        ({"every": "month", "days": [6], "nth": 5}, ["30 Jan", "29 May", "31 Jul"]),
        ({"every": "month", "days": [6], "nth": -1}, ["30 Jan", "27 Feb", "27 Mar"]),
        ({"every": "month", "day": 31}, ["31 Jan", "28 Feb", "31 Mar"]),
        ({"every": "month", "day": -1}, ["31 Jan", "28 Feb", "31 Mar"]),
        ({"rrule": "FREQ=MONTHLY;BYMONTHDAY=31"}, ["31 Jan", "31 Mar", "31 May"]),
        ({"every": "month", "interval": 3}, ["02 Apr", "02 Jul", "02 Oct"]),
        ({"every": "week", "interval": 2}, ["16 Jan", "30 Jan", "13 Feb"]),
        ({"every": "weekday"}, ["04 Jan", "05 Jan", "06 Jan"]),
        ({"every": "week", "interval": 2, "days": [0, 3]}, ["03 Jan", "13 Jan", "17 Jan"]),
        ({"every": "day", "start": "2027-02-01", "count": 2}, ["01 Feb", "02 Feb"]),
        ({"every": "day", "until": "2027-01-04"}, ["03 Jan", "04 Jan"]),
        ("every other day", ["03 Jan", "05 Jan", "07 Jan"]),
    ],
)
async def test_a_repeat_shows_its_next_rounds(open_planner, repeat, days):
    planner = await open_planner(start="2027-01-02 12:00", tz="America/Denver")
    item = await planner.add(title="round", wall="09:00", repeat=repeat)
    assert [planner.text(at, DATED) for at in item["next"]] == [f"{day} 09:00" for day in days]


async def test_a_leap_day_falls_on_the_28th_and_comes_back(open_planner):
    planner = await open_planner(start="2031-01-01 12:00")
    item = await planner.add(
        title="birthday", wall="09:00", repeat={"every": "year", "start": "2028-02-29"}
    )
    days = [planner.text(at, "%Y-%m-%d") for at in item["next"]]
    assert days == ["2031-02-28", "2032-02-29", "2033-02-28"]


async def test_a_repeat_that_runs_out_is_done_with_its_last_answer(planner):
    item = await planner.add(title="drops", wall="08:00", repeat={"every": "day", "count": 2})
    for day in ("Mon", "Tue"):
        await planner.run_until(f"{day} 08:00")
        answer = await planner.done(item)
    assert (answer["item"]["state"], answer["item"]["next_fire"]) == ("done", None)


@pytest.mark.parametrize(
    "when",
    [
        {"at": "2027-01-05T09:30"},
        {"at": " 2027-01-05 09:30:00 "},
        {"at": "2027-01-05t08:30z"},
        {"at": "2027-01-05T03:30:00-05:00"},
        {"at": 1_799_137_800_000},
        {"at": "tomorrow 9:30am"},
        {"at": "+1650m"},
        {"in_ms": 1650 * MINUTE},
        {"date": "2027-01-05", "wall": "9:30"},
        {"date": "2027-01-05", "wall": "08:30", "tz": "europe/london"},
    ],
)
async def test_every_way_of_saying_a_time_comes_to_the_same(planner, when):
    item = await planner.add(kind="reminder", title="call", **when)
    assert item["at"] == item["next_fire"] == planner.ms("Tue 09:30")


async def test_a_past_time_is_refused_with_the_present_one(open_planner):
    planner = await open_planner(start="2027-01-04 15:00", tz="Asia/Singapore")
    with refused("bad_input", "14:00", "15:00", "Asia/Singapore"):
        await planner.add(kind="reminder", title="call", at="2027-01-04T14:00", caller="mcp")
    assert await planner.titles(state="all") == []


async def test_a_floating_alarm_travels_and_a_reminder_stays(open_planner):
    planner = await open_planner(start="2027-05-10 18:00", tz="Europe/Lisbon")
    alarm = await planner.add("alarm 7am every day")
    reminder = await planner.add("remind me to call home tomorrow at 10am")
    timer = await planner.add("timer 3 hours")
    await planner.call("planner.settings", timezone="Asia/Tokyo")
    await planner.run_until("2027-05-11 12:00Z")
    assert await dues(planner, alarm) == [planner.ms("2027-05-10 22:00Z")]
    assert await dues(planner, reminder) == [reminder["at"]]
    assert await dues(planner, timer) == [timer["at"]]
    assert await planner.events("planner.schedule") == [{"reason": "settings"}]


async def test_going_west_does_not_ring_the_same_morning_twice(planner):
    alarm = await planner.add("alarm 7am every day")
    await planner.run_until("Mon 08:00")
    await planner.done(alarm)
    await planner.call("planner.settings", timezone="America/New_York")
    assert await planner.upcoming(hours=36) == ["Tue 13:00"]


async def test_a_round_that_going_east_puts_in_the_past_rings_now_as_missed(planner):
    await planner.add("alarm 7am every day")
    await planner.call("planner.settings", timezone="Asia/Dubai")
    [ring] = await planner.call("planner.ringing")
    assert ring["missed"] and ring["due"] * 1000 == planner.ms("Mon 04:00")


async def test_a_far_off_floating_alarm_follows_the_zone_too(planner):
    alarm = await planner.add(kind="alarm", date="2027-06-01", wall="07:00")
    await planner.call("planner.settings", timezone="Asia/Tokyo")
    await planner.restart()
    assert (await planner.get(alarm))["at"] == planner.ms("2027-05-31 22:00Z")


async def test_a_snooze_is_an_instant_whatever_the_zone(planner):
    alarm = await planner.add("alarm 7am")
    await planner.run_until("Mon 07:00")
    await planner.snooze(alarm, minutes=60)
    await planner.call("planner.settings", timezone="America/New_York")
    await planner.clock.advance(12 * HOUR)
    assert await dues(planner, alarm) == [planner.ms("Mon 07:00"), planner.ms("Mon 08:00")]


async def test_an_item_beyond_the_working_set_rings_on_time(planner):
    await planner.add(title="renew the passport", at="2027-04-01T09:00", escalate_max=0)
    await planner.run_until("2027-04-02 00:00")
    assert await planner.rings(DATED) == ["01 Apr 09:00"]


@pytest.mark.parametrize(
    ("away", "back"),
    [
        (("planner.done", {}), ("planner.update", {"state": "open"})),
        (("planner.delete", {}), ("planner.delete", {"restore": True})),
    ],
)
async def test_an_alarm_that_comes_back_is_in_the_present_zone(planner, away, back):
    alarm = await planner.add("alarm 7am tomorrow")
    await planner.call(*away, item=alarm["id"])
    await planner.call("planner.settings", timezone="Asia/Tokyo")
    await planner.call(*back, item=alarm["id"])
    assert await planner.upcoming() == ["Mon 23:00"]


@pytest.mark.sqlite
async def test_stored_times_are_worked_out_again_when_tzdata_changes(planner):
    item = await planner.add(title="call", date="2027-06-01", wall="09:00")
    await planner.stop()
    # As an older tzdata would have left it: the same wall time, at another instant.
    with closing(sqlite3.connect(planner.home / "space.db")) as db, db:
        for old, new in (("T07:00", "T08:00"), (f'"{tzdata_version()}"', '"2020a"')):
            db.execute("UPDATE records SET data = replace(data, ?, ?)", (old, new))
            assert db.execute("SELECT 1 FROM records WHERE instr(data, ?)", [new]).fetchone()
    await planner.start()
    assert (await planner.get(item))["at"] == item["at"]


async def test_across_the_date_line_only_the_date_that_rang_is_left_out(open_planner):
    planner = await open_planner(tz="Pacific/Kiritimati")
    alarm = await planner.add("alarm 7am every day")
    await planner.run_until("Mon 07:00")
    await planner.done(alarm)
    await planner.call("planner.settings", timezone="Pacific/Pago_Pago")
    assert await planner.upcoming(hours=60) == ["Mon 08:00", "Wed 08:00"]


async def test_going_west_repeats_no_dose_whose_hour_was_changed(planner):
    await planner.call("planner.settings", escalate_max=0)
    alarm = await planner.add("alarm 7am every day")
    await planner.run_until("Tue 09:00")
    await planner.done(alarm)
    await planner.update(alarm, wall="08:00")
    await planner.call("planner.settings", timezone="America/New_York")
    await planner.run_until("Wed 15:00")
    assert await planner.rings() == ["Mon 07:00", "Tue 07:00", "Wed 14:00"]


@pytest.mark.parametrize("changed, back_to", [("Tue 01:00", "21:00"), ("Mon 09:00", "23:00")])
async def test_a_clock_that_goes_back_repeats_no_dose_whose_hour_was_changed(
    planner, changed, back_to
):
    await planner.call("planner.settings", escalate_max=0)
    alarm = await planner.add("alarm 7am every day")
    await planner.run_until(changed)
    await planner.done(alarm)
    await planner.update(alarm, wall="22:00")
    await planner.run_until("Tue 22:30")
    await planner.jump_to(f"2027-01-04 {back_to}")
    await planner.run_until("Tue 23:00")
    assert await planner.rings() == ["Mon 07:00", "Tue 22:00"]


async def test_an_event_is_late_though_its_lead_was_set_by_a_clock_that_went_back(planner):
    await planner.call("planner.settings", event_lead=30)
    await planner.jump_to("2027-01-03 09:00")
    await planner.add(kind="event", title="Lunch", at="2027-01-03T12:00")
    await planner.jump_to("2027-01-03 11:45")
    assert [ring["missed"] for ring in await planner.events("planner.fired")] == [True]


async def test_a_new_hour_after_going_east_drops_no_dose_for_yesterdays_answer(planner):
    await planner.call("planner.settings", escalate_max=0)
    alarm = await planner.add("alarm 8pm every day")
    await planner.run_until("Mon 21:00")
    await planner.done(alarm)
    await planner.call("planner.settings", timezone="Pacific/Auckland")  # It is Tuesday there.
    await planner.update(alarm, wall="19:00")
    await planner.run_until("Tue 08:00")
    assert await planner.rings() == ["Mon 20:00", "Tue 07:00"]
