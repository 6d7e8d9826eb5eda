"""Alerts ring ahead of a round, and a warning never silences the real thing."""

import pytest

from tests.story import DAY, refused

FULL = "%d %b %H:%M"


@pytest.fixture
async def planner(open_planner):
    planner = await open_planner()
    await planner.call("planner.settings", escalate_max=0)
    return planner


async def add(planner, kind, alerts, **when):
    return await planner.add(kind=kind, title="x", alerts=alerts, **(when or {"at": "wed 2pm"}))


@pytest.mark.parametrize(
    ("kind", "rings"),
    [
        ("event", ["Tue 14:00", "Wed 13:00"]),
        ("reminder", ["Tue 14:00", "Wed 13:00", "Wed 14:00"]),
        ("todo", ["Tue 14:00", "Wed 13:00", "Wed 14:00"]),
    ],
)
async def test_alerts_ring_as_upcoming_says(planner, kind, rings):
    item = await add(planner, kind, [60, "1 day"])
    assert (item["alerts"], item["next_fire"]) == ([1440, 60], planner.ms("Tue 14:00"))
    assert await planner.upcoming(hours=72) == rings
    await planner.run_until("Thu 00:00")
    assert await planner.rings() == rings
    first = (await planner.events("planner.fired"))[0]
    assert (first["early"], first["start"]) == (True, item["at"])


async def test_an_event_with_no_alerts_is_silent(planner):
    event = await add(planner, "event", [])
    await planner.run_until("Thu 00:00")
    await planner.update(event, alerts=None)
    assert await planner.rings() == await planner.events("planner.missed") == []


@pytest.mark.parametrize("alerts", [[1, 2, 3, 4, 5, 6], ["2 years"], [-5], ["soon"], [1.5]])
async def test_alerts_that_cannot_be_are_refused(planner, alerts):
    with refused("bad_input"):
        await add(planner, "reminder", alerts)


async def test_whole_days_keep_the_wall_time_and_a_far_item_is_loaded_in_time(planner):
    for kind in ("reminder", "todo", "event"):
        await add(planner, kind, ["8 weeks", 0], at="2027-05-01T09:00")
    await planner.restart()
    await planner.run_until("2027-04-01 00:00")
    assert await planner.rings(FULL) == ["06 Mar 09:00"] * 3


@pytest.mark.parametrize("kind", ["event", "todo"])
async def test_a_date_counts_from_local_midnight(planner, kind):
    await add(planner, kind, [900, -540], date="2027-01-06")
    assert await planner.upcoming(hours=72) == ["Tue 09:00", "Wed 09:00"]
    await planner.run_until("Fri 00:00")
    assert await planner.rings() == ["Tue 09:00", "Wed 09:00"]


@pytest.mark.parametrize("kind", ["event", "reminder", "todo"])
@pytest.mark.parametrize("tool", ["done", "dismiss"])
@pytest.mark.parametrize("ahead", [False, True])
async def test_answering_a_warning_ends_only_that_ring(planner, kind, tool, ahead):
    await add(planner, kind, [120, 0])
    [warning, _] = (await planner.call("planner.upcoming", hours=72))["entries"]
    await planner.run_until("Wed 11:00" if ahead else "Wed 12:01")
    answer = await planner.call(f"planner.{tool}", key=warning["key"])
    assert (answer["item"]["state"], answer["firing"]["early"]) == ("open", True)
    await planner.run_until("Wed 14:00")
    assert await planner.rings() == (["Wed 14:00"] if ahead else ["Wed 12:00", "Wed 14:00"])


async def test_a_snoozed_warning_is_still_a_warning(planner):
    item = await add(planner, "reminder", [120])
    await planner.run_until("Wed 12:00")
    await planner.snooze(item, minutes=30)
    await planner.restart(at="Wed 12:30")
    [ring] = await planner.call("planner.ringing")
    await planner.call("planner.done", key=ring["key"])
    await planner.run_until("Wed 14:00")
    assert await planner.rings() == ["Wed 12:00", "Wed 12:30", "Wed 14:00"]


async def test_done_by_item_finishes_it_under_a_warning(planner):
    todo = await add(planner, "todo", [120])
    await planner.run_until("Wed 12:00")
    assert (await planner.done(todo))["item"]["state"] == "done"
    assert await planner.call("planner.ringing") == []


@pytest.mark.parametrize(("back", "early"), [("Wed 13:30", True), ("Wed 14:30", None)])
async def test_after_downtime_only_the_latest_rings(planner, back, early):
    await add(planner, "reminder", [1440, 180, 60])
    await planner.restart(at=back)
    [ring] = await planner.events("planner.fired")
    assert (ring.get("early"), ring["missed"]) == (early, True)
    assert planner.text(ring["due_ms"]) == ("Wed 13:00" if early else "Wed 14:00")


async def test_an_alert_that_is_past_when_it_is_set_never_rings(planner):
    item = await add(planner, "reminder", ["1 week"])
    await planner.run_until("Wed 13:30")
    await planner.update(item, alerts=[60, 10])
    await planner.run_until("Thu 00:00")
    assert await planner.rings() == ["Wed 13:50", "Wed 14:00"]


async def test_a_warning_leaves_another_rounds_ring_up(planner):
    await add(planner, "reminder", [23 * 60], at="today 8am", repeat="daily")
    await planner.run_until("Mon 09:00")
    await planner.restart()
    own, warning = await planner.call("planner.ringing")
    assert (own["round"], warning["round"]) == (planner.ms("Mon 08:00"), planner.ms("Tue 08:00"))
    await planner.call("planner.done", key=warning["key"])
    assert await planner.call("planner.ringing") == [own]


async def test_where_a_warning_and_an_own_ring_coincide_only_the_own_is_made(planner):
    await add(planner, "reminder", ["1 day"], at="tuesday 8am", repeat="daily")
    assert await planner.upcoming(hours=72) == ["Mon 08:00", "Tue 08:00", "Wed 08:00"]
    await planner.run_until("Wed 12:00")
    assert [ring.get("early") for ring in await planner.events("planner.fired")] == [
        True,
        None,
        None,
    ]


@pytest.mark.parametrize("first", [["1 day"], None], ids=["set before", "set after"])
async def test_no_warning_is_expected_under_a_key_that_was_answered_ahead(planner, first):
    item = await add(planner, "reminder", first, at="tuesday 8am", repeat="daily")
    await planner.call("planner.dismiss", key=f"planner-{item['id']}-{item['at'] // 1000}")
    await planner.done(item, round="tuesday", skip=True)
    await planner.update(item, alerts=["1 day"])
    expected = await planner.upcoming(hours=60)
    await planner.run_until("Wed 12:00")
    assert await planner.rings() == expected == ["Wed 08:00"]


async def test_a_long_lead_over_many_rounds_rings_once_for_them(planner):
    await add(planner, "event", ["1 week"], at="today 9am", repeat="daily")
    await planner.run_until("Tue 12:00")
    assert await planner.rings() == ["Mon 06:00", "Mon 09:00", "Tue 09:00"]


async def test_a_clock_that_jumps_ahead_and_back_loses_no_alert(planner):
    await add(planner, "reminder", [60])
    await planner.clock.jump(400 * DAY)
    await planner.jump_to("2027-01-04 07:00")
    await planner.run_until("Thu 00:00")
    assert await planner.rings() == ["Wed 13:00", "Wed 14:00"]


async def test_going_west_brings_no_warning_of_a_round_that_has_rung(planner):
    alarm = await planner.add("alarm 7am every day")
    await planner.run_until("Tue 07:30")
    await planner.call("planner.settings", timezone="America/New_York")
    await planner.update(alarm, alerts=[60])
    await planner.run_until("Wed 13:30")
    assert await planner.rings() == ["Mon 07:00", "Tue 07:00", "Wed 12:00", "Wed 13:00"]
