"""From a due item to its rings: escalation, ladders, lateness and quiet hours."""

from tests.story import DAY, HOUR, MINUTE, SECOND


async def states(planner, item):
    return [firing["state"] for firing in await planner.firings(item)]


async def test_a_due_item_rings_with_its_key(planner):
    timer = await planner.add("timer 5 seconds")
    await planner.clock.advance(5 * SECOND)
    [firing] = await planner.firings(timer)
    due = timer["at"] // 1000
    ring = {
        "firing": firing["id"],
        "key": f"planner-{timer['id']}-{due}",
        "item": timer["id"],
        "kind": "timer",
        "title": timer["title"],
        "due": due,
        "due_ms": due * 1000,
        "ring": 1,
        "missed": False,
        "actions": ["done", "snooze"],
    }
    assert await planner.events("planner.fired") == await planner.call("planner.ringing") == [ring]
    assert firing["next_ring"] == timer["at"] + 5 * MINUTE


async def test_silence_escalates_then_is_missed_and_finishes_nothing(planner):
    alarm = await planner.add("alarm 7am")
    await planner.run_until("Tue 06:59")
    assert await planner.rings() == ["Mon 07:00", "Mon 07:05", "Mon 07:10", "Mon 07:15"]
    assert [ring["ring"] for ring in await planner.call("planner.ringing")] == [4]
    await planner.run_until("Tue 07:00")
    assert await planner.call("planner.ringing") == []
    assert await states(planner, alarm) == ["missed"]
    assert (await planner.get(alarm))["state"] == "open"


async def test_an_item_overrides_the_settings(planner):
    await planner.add("alarm 7am", escalate_after=30, escalate_max=1, stale_after=60)
    await planner.run_until("Mon 08:00")
    assert await planner.rings() == ["Mon 07:00", "Mon 07:30"]
    assert await planner.call("planner.ringing") == []


async def test_an_escalation_counts_from_the_last_actual_ring(planner):
    await planner.add("alarm 7am")
    await planner.run_until("Mon 07:01")
    await planner.restart(at="Mon 07:32")
    await planner.run_until("Mon 09:00")
    assert await planner.rings() == ["Mon 07:00", "Mon 07:32", "Mon 07:37", "Mon 07:42"]


async def test_there_are_enough_rings_for_the_whole_ladder(planner):
    await planner.add("alarm 7am", escalate_max=1, escalate_to=["nurse", "doctor", "family"])
    await planner.run_until("Mon 09:00")
    roles = [ring.get("role") for ring in await planner.events("planner.fired")]
    assert roles == [None, "nurse", "doctor", "family"]


async def test_the_next_round_supersedes_and_carries_on_the_ladder(planner):
    hourly = {"every": "hour"}
    item = await planner.add(
        title="check", at="07:00", repeat=hourly, escalate_after=40, escalate_to=["a", "b"]
    )
    await planner.run_until("Mon 08:45")
    roles = [ring.get("role") for ring in await planner.events("planner.fired")]
    assert roles == [None, "a", "a", "b"]
    assert await states(planner, item) == ["superseded", "ringing"]
    [ack] = await planner.events("planner.acked")
    assert (ack["action"], ack["by"]) == ("dismiss", "planner")


async def test_after_downtime_a_repeat_rings_once_and_a_stale_one_off_not_at_all(open_planner):
    planner = await open_planner(start="2027-02-08 06:00", tz="Europe/Warsaw")
    await planner.add(title="daily", wall="08:00", repeat={"every": "day"})
    once = await planner.add(title="once", at="2027-02-09T10:00")
    await planner.run_until("2027-02-08 07:00")
    await planner.restart(at="2027-02-11 09:30")
    [ring] = await planner.events("planner.fired")
    assert ring["missed"] and ring["due"] * 1000 == planner.ms("2027-02-11 07:00Z")
    [missed] = await planner.events("planner.missed")
    assert missed["item"] == once["id"] and await states(planner, once) == ["missed"]
    assert "once" in await planner.titles()


async def test_a_ring_is_missed_only_when_over_a_minute_late(planner):
    for title, at in (("late", "06:59:59"), ("in time", "07:00:00")):
        await planner.add(title=title, at=f"2027-01-04T{at}")
    await planner.restart(at="Mon 07:01")
    rings = await planner.call("planner.ringing")
    assert {ring["title"]: ring["missed"] for ring in rings} == {"late": True, "in time": False}


async def test_a_suspend_moves_no_ring(open_planner):
    planner = await open_planner(start="2027-01-04 13:00", tz="America/Sao_Paulo")
    await planner.add("remind me to stretch in 3 hours")
    await planner.run_until("Mon 13:30")
    await planner.jump_to("Mon 15:30")
    await planner.run_until("Mon 16:01")
    assert await planner.rings() == ["Mon 16:00"]


async def test_a_clock_that_goes_back_rings_nothing_twice(planner):
    alarm = await planner.add("alarm 7am every day", escalate_max=0)
    await planner.run_until("Mon 07:30")
    await planner.done(alarm)
    await planner.jump_to("Mon 06:30")
    await planner.run_until("Tue 08:00")
    assert await planner.rings() == ["Mon 07:00", "Tue 07:00"]


async def test_a_jump_to_2099_and_back_loses_nothing(planner):
    await planner.call("planner.settings", escalate_max=0)
    await planner.add("alarm 7am every day")
    await planner.add("remind me to call on wednesday at 9am")
    await planner.add(kind="todo", title="file", due="2027-01-05T10:00")
    await planner.jump_to("2099-06-01 12:00")
    await planner.jump_to("2027-01-04 06:05")
    assert await planner.call("planner.ringing") == []
    await planner.run_until("Wed 12:00")
    assert (await planner.rings())[1:] == [
        *("Mon 07:00", "Tue 07:00", "Tue 10:00", "Wed 07:00", "Wed 09:00")
    ]


async def test_a_passive_opening_uses_up_nothing(planner):
    await planner.add("alarm 7am")
    await planner.restart(at="Mon 07:30", passive=True)
    await planner.add("timer 1 minute")
    await planner.clock.advance(HOUR)
    assert await planner.rings() == []
    await planner.restart()
    assert await planner.rings() == ["Mon 08:30", "Mon 08:30"]


async def test_quiet_hours_hold_a_reminder_and_let_an_alarm_through(planner):
    await planner.call("planner.settings", quiet="22:00-07:00", escalate_max=0)
    await planner.add("remind me to lock up at 11pm", stale_after=60)
    await planner.add("alarm 11:30pm")
    await planner.add("remind me to look up at 11:45pm", quiet="off")
    entry = (await planner.call("planner.upcoming"))["entries"][-1]
    assert (entry["due"] * 1000, entry["at"]) == (planner.ms("Mon 23:00"), planner.ms("Tue 07:00"))
    await planner.run_until("Tue 07:30")
    assert await planner.rings() == ["Mon 23:30", "Mon 23:45", "Tue 07:00"]
    ring = (await planner.events("planner.fired"))[-1]
    assert (ring["key"], ring["missed"]) == (entry["key"], False)
    [deferred] = await planner.events("planner.deferred")
    assert (deferred["key"], deferred["until"]) == (entry["key"], entry["at"])


async def test_quiet_hours_hold_escalations(planner):
    await planner.call("planner.settings", quiet="22:00-07:00")
    await planner.add("remind me to lock up at 9:52pm")
    await planner.run_until("Tue 08:00")
    assert await planner.rings() == ["Mon 21:52", "Mon 21:57", "Tue 07:00", "Tue 07:05"]


async def test_of_the_rounds_that_are_held_only_the_latest_rings(planner):
    await planner.call("planner.settings", quiet="06:30-09:30", escalate_max=0)
    await planner.add(title="sip", at="07:00", repeat={"every": "hour"})
    assert await planner.upcoming(hours=4) == ["Mon 09:30", "Mon 10:00"]
    await planner.run_until("Mon 09:45")
    [ring] = await planner.events("planner.fired")
    assert ring["due"] * 1000 == planner.ms("Mon 09:00")


async def test_an_alarm_keeps_its_own_quiet_hours(planner):
    await planner.add("alarm 7am", quiet="06:00-08:00", escalate_max=0)
    await planner.clock.advance(DAY)
    assert await planner.rings() == ["Mon 08:00"]


async def test_ending_quiet_hours_early_lets_a_held_ring_go(planner):
    await planner.call("planner.settings", quiet="06:30-12:00")
    await planner.add("remind me to stretch at 7am")
    await planner.run_until("Mon 09:00")
    await planner.call("planner.settings", quiet=None)
    [ring] = await planner.call("planner.ringing")
    assert not ring["missed"]


async def test_upcoming_lists_each_round_less_what_is_ringing_or_answered(planner):
    alarm = await planner.add("alarm 7am every day")
    await planner.add("remind me to stretch at 9am", caller="mcp:agent:kit")
    await planner.run_until("Mon 07:00")
    await planner.call("planner.done", key=f"planner-{alarm['id']}-{alarm['next'][1] // 1000}")
    found = await planner.call("planner.upcoming", hours=49)
    assert [(planner.text(e["at"]), e["loud"], e.get("added_by")) for e in found["entries"]] == [
        ("Mon 09:00", False, "kit"),
        ("Wed 07:00", True, None),
    ]
    assert found["last_event"] == (await planner.log())[-1]["id"]


async def test_upcoming_stops_at_ten_thousand_entries(planner):
    for title in "abc":
        await planner.add(title=title, repeat={"every": "minute"})
    found = await planner.call("planner.upcoming", hours=72)
    assert (len(found["entries"]), found["truncated"]) == (10_000, True)


async def test_an_event_that_has_yet_to_start_rings_however_late(planner):
    await planner.call("planner.settings", event_lead=90, stale_after=30)
    await planner.add(kind="event", title="talk", at="today 9am")
    await planner.jump_to("Mon 08:30")
    assert await planner.rings() == ["Mon 08:30"]
