"""The Space's events: their rings, own events, connectors and the Gate."""

import pytest

from tests.planner.connector import Connector, iso
from tests.story import DAY, HOUR, MINUTE, refused

INVITE = {"title": "Review", "start": "friday 2pm", "account": "team", "attendees": ["a@b.test"]}


async def meeting(planner, start, **data):
    at = planner.ms(start)
    data = {"title": "Meeting", "starts_at": iso(at), "ends_at": iso(at + HOUR), **data}
    return await planner.call("records.create", type="event", data={"calendar": "team"} | data)


async def move(planner, event, start):
    at = planner.ms(start)
    data = {"starts_at": iso(at), "ends_at": iso(at + HOUR)}
    await planner.call("records.update", type="event", id=event["id"], data=data)


async def test_an_event_rings_from_its_lead_to_its_start_and_its_firing_ends_with_it(planner):
    await meeting(planner, "Mon 09:00")
    [entry] = (await planner.call("planner.upcoming"))["entries"]
    await planner.run_until("Mon 09:59")
    assert await planner.rings() == ["Mon 08:50", "Mon 08:55"]
    [ring] = await planner.call("planner.ringing")
    for told in (entry, ring):
        assert (told["start"], told["account"]) == (planner.ms("Mon 09:00"), "team")
        assert told["due"] * 1000 == planner.ms("Mon 08:50")
    await planner.run_until("Mon 10:00")
    assert await planner.call("planner.ringing") == []


async def test_one_inside_its_lead_rings_at_once_and_one_that_has_begun_does_not(planner):
    await meeting(planner, "Mon 06:03", title="soon")
    await meeting(planner, "Mon 05:58", title="begun")
    await meeting(planner, "2027-01-05 00:00Z", title="holiday", all_day=True)
    await planner.clock.advance(DAY)
    [ring] = await planner.events("planner.fired")
    assert (ring["title"], ring["missed"]) == ("soon", False)
    assert await planner.rings() == ["Mon 06:00"]


@pytest.mark.parametrize("lead", [2, 30])
async def test_a_start_rings_once_even_if_the_lead_changes(planner, lead):
    event = await meeting(planner, "Mon 09:00")
    await planner.run_until("Mon 08:50")
    await planner.done(event)
    await planner.call("planner.settings", event_lead=lead)
    await planner.restart()
    await planner.run_until("Mon 10:00")
    assert await planner.rings() == ["Mon 08:50"]


async def test_a_moved_event_rings_at_its_new_time_only(planner):
    await planner.call("planner.settings", escalate_max=0)
    event = await meeting(planner, "Mon 09:00")
    await move(planner, event, "Mon 11:00")
    await planner.run_until("Mon 10:51")
    await move(planner, event, "Mon 15:00")
    assert await planner.call("planner.ringing") == []
    await planner.run_until("Mon 16:00")
    assert await planner.rings() == ["Mon 10:50", "Mon 14:50"]
    assert {"reason": "calendar"} in await planner.events("planner.schedule")


async def test_a_deleted_event_stops_ringing(planner):
    event = await meeting(planner, "Mon 06:09")
    await planner.clock.advance(MINUTE)
    await planner.call("records.delete", type="event", id=event["id"])
    await planner.clock.advance(HOUR)
    assert await planner.rings() == ["Mon 06:00"]
    assert len(await planner.events("planner.acked")) == 1


async def test_the_window_slides_on_to_a_far_event(planner):
    await meeting(planner, "2027-03-01 09:00")
    await planner.restart()
    await planner.run_until("2027-03-01 08:51")
    assert await planner.rings("%d %b %H:%M") == ["01 Mar 08:50"]


async def test_a_connected_event_is_answered_but_not_edited(planner):
    event = await meeting(planner, "Mon 06:10")
    await planner.snooze(event, minutes=3)
    await planner.restart()
    await planner.run_until("Mon 06:04")
    assert await planner.rings() == ["Mon 06:00", "Mon 06:03"]
    for tool in ("planner.update", "planner.delete"):
        with refused("denied", "team"):
            await planner.call(tool, item=event["id"])


async def test_an_own_event_is_an_hour_long_record_of_the_spaces(planner):
    item = await planner.call("planner.calendar.create", title="Lunch", start="1pm", where="Café")
    assert (item["kind"], item["end"] - item["at"], item["where"]) == ("event", HOUR, "Café")
    data = (await planner.call("records.get", type="event", id=item["id"]))["data"]
    assert (data["source"], data["starts_at"]) == ("vyre", "2027-01-04T12:00:00.000Z")
    moved = await planner.update(item, at="3pm")
    assert moved["end"] == planner.ms("Mon 16:00")
    assert await planner.upcoming() == ["Mon 14:50"]


async def test_an_end_before_its_start_is_refused(planner):
    with refused("bad_input", "before the start"):
        await planner.call(
            "planner.calendar.create", title="x", start="1pm", end="2027-01-04T12:00"
        )
    assert await planner.titles() == []


async def test_a_repeating_event_keeps_its_wall_time_across_dst(open_planner):
    planner = await open_planner(start="2027-03-26 12:00")
    await planner.call("planner.settings", escalate_max=0)
    event = await planner.add(kind="event", title="Walk", at="tomorrow 9am", repeat="every day")
    await planner.run_until("Sat 08:55")
    await planner.done(event)
    await planner.restart()
    await planner.run_until("Mon 12:00")
    assert await planner.rings() == ["Sat 08:50", "Sun 08:50", "Mon 08:50"]


@pytest.fixture
async def connected(open_planner):
    return await open_planner(modules=[Connector()])


async def test_a_sync_goes_through_any_connector(connected):
    [diary] = connected.modules
    diary.waiting = [("Standup", connected.ms("Tue 10:00"))]
    report = await connected.call("planner.calendar.sync", caller="mcp")
    counts = {"accounts": 1, "events": 1, "added": 1, "changed": 0, "removed": 0}
    assert report == {"synced_at": connected.clock.now(), "account_names": ["team"], **counts}
    assert await connected.upcoming() == ["Tue 09:50"]
    diary.offline = True
    errors = (await connected.call("planner.calendar.sync"))["errors"]
    assert errors == [{"account": "diary", "error": "The diary is offline."}]


async def test_an_event_with_no_attendees_is_created_at_once(connected):
    made = await connected.call("planner.calendar.create", title="x", start="2pm", account="Team")
    assert (await connected.get({"id": made["event"]}))["at"] == connected.ms("Mon 14:00")


async def test_an_unknown_account_is_refused_with_those_there_are(connected):
    with refused("not_found", '"work"', "team"):
        await connected.call("planner.calendar.create", INVITE, account="work")


async def test_an_invite_waits_at_the_gate_and_is_sent_once(connected):
    [diary] = connected.modules
    answer = await connected.call("planner.calendar.create", INVITE, why="Q1", caller="mcp")
    await connected.restart()
    [held] = (await connected.call("gate.list"))["held"]
    assert (held["id"], held["caller"], held["why"]) == (answer["held"], "mcp", "Q1")
    with refused("denied"):
        await connected.call("gate.approve", id=held["id"], caller="mcp")
    assert diary.created == []
    await connected.call("gate.approve", id=held["id"])
    with refused("not_found"):
        await connected.call("gate.approve", id=held["id"])
    assert [made["attendees"] for made in diary.created] == [["a@b.test"]]


async def test_an_event_that_first_falls_in_a_dst_gap_keeps_its_wall_time(open_planner):
    planner = await open_planner(start="2027-03-27 12:00")
    await planner.add(kind="event", title="Backup", wall="02:30", repeat={"every": "day"})
    await planner.restart()
    assert await planner.upcoming() == ["Sun 03:20", "Mon 02:20"]


async def test_an_all_day_event_needs_a_time_to_stop_being_one(planner):
    event = await planner.add(kind="event", title="Fair", date="2027-01-05")
    with refused("bad_input", "time of day"):
        await planner.update(event, all_day=False)
    assert (await planner.update(event, wall="10:00"))["end"] == planner.ms("Tue 11:00")


@pytest.mark.parametrize(
    ("start", "end", "span"),
    [
        ("tomorrow 9am", "tomorrow 10am", ["05 09:00", "05 10:00"]),
        ("next friday 1pm", "next friday 2pm", ["15 13:00", "15 14:00"]),
        ("in 1 hour", "in 2 hours", ["04 07:00", "04 08:00"]),
        ("+1h", "+2h", ["04 07:00", "04 08:00"]),
        ("tomorrow 9am", "+2h", ["05 09:00", "05 11:00"]),
        ("tomorrow 9am", "2 hours", ["05 09:00", "05 11:00"]),
        ("tomorrow 11pm", "1am", ["05 23:00", "06 01:00"]),
    ],
)
async def test_only_a_time_of_day_or_a_length_counts_from_the_start(planner, start, end, span):
    event = await planner.call("planner.calendar.create", title="x", start=start, end=end)
    assert [planner.text(event[name], "%d %H:%M") for name in ("at", "end")] == span


async def test_an_event_added_inside_its_lead_fires_now_not_in_the_past(planner):
    event = await planner.call("planner.calendar.create", title="x", start="+5m")
    assert event["next_fire"] == planner.clock.now()
