import icalendar
import pytest

from tests.ical.calendars import agenda, calendar, event, stored_titles, todo
from tests.ical.conftest import PASSWORD, USER
from tests.story import refused

pytestmark = pytest.mark.usefixtures("worker_in_thread")

INVITE = {
    "account": "home",
    "title": "Review; a, b\nEND:VEVENT",
    "start": "2027-01-05T10:00",
    "attendees": ["On-call <on-call@example.org>"],
}


async def connect(planner, url, password=PASSWORD):
    return await planner.call(
        "ical.connect", name="home", url=url, username=USER, password=password
    )


def put(radicale, path, component):
    radicale.put(path, content=calendar(component)).raise_for_status()


def on_server(radicale):
    return icalendar.Calendar.from_ical(radicale.get("rota/").content).events


async def test_every_calendar_of_the_user_is_found_and_followed(planner, radicale):
    radicale.request("MKCALENDAR", "second/")
    put(radicale, "rota/a.ics", event("a", "DTSTART:20270105T090000Z", "RRULE:FREQ=DAILY;COUNT=2"))
    put(radicale, "rota/t.ics", todo("t"))
    put(radicale, "second/b.ics", event("b", "DTSTART;VALUE=DATE:20270107"))
    account = await connect(planner, radicale.root)
    assert (account["kind"], account["events"]) == ("caldav", 3)
    assert (await planner.call("ical.calendar.sync"))["events"] == 3
    radicale.delete("rota/a.ics")
    assert (await planner.call("ical.calendar.sync"))["removed"] == 2
    assert await stored_titles(planner) == ["b"]


async def test_one_calendar_can_be_named_and_its_loss_removes_nothing(planner, radicale):
    radicale.request("MKCALENDAR", "second/")
    put(radicale, "rota/a.ics", event("a", "DTSTART:20270105T090000Z"))
    put(radicale, "second/b.ics", event("b", "DTSTART:20270106T090000Z"))
    await connect(planner, f"{radicale.base_url}second")
    radicale.delete("second/")
    assert "404" in (await planner.call("ical.calendar.sync"))["errors"][0]["error"]
    assert await stored_titles(planner) == ["b"]


async def test_a_wrong_password_is_named(planner, radicale):
    with refused("denied", "password"):
        await connect(planner, radicale.root, "wrong")
    assert await planner.call("ical.accounts") == {"accounts": []}


async def test_an_event_is_created_on_the_server_and_shows_at_once(planner, radicale):
    await connect(planner, radicale.root)
    fields = {"title": "Handover", "start": "tomorrow 9am", "where": "Ward 3"}
    await planner.call("ical.calendar.create", fields)
    (made,) = on_server(radicale)
    assert (made["LOCATION"], made.duration.seconds) == ("Ward 3", 3600)
    await planner.call("planner.calendar.create", title="Away", start="2027-01-07", account="home")
    assert await agenda(planner) == [("Handover", "01-05 08:00"), ("Away", "01-07")]


async def test_an_invite_waits_at_the_gate_and_is_created_once(planner, radicale):
    await connect(planner, radicale.root)
    held = (await planner.call("ical.calendar.create", INVITE, caller="mcp"))["held"]
    await planner.restart()
    assert on_server(radicale) == []
    await planner.call("gate.approve", id=held)
    with refused("not_found"):
        await planner.call("gate.approve", id=held)
    (made,) = on_server(radicale)
    assert made["SUMMARY"] == INVITE["title"]
    assert (made["ORGANIZER"], made["ATTENDEE"]) == (f"mailto:{USER}", "mailto:on-call@example.org")


async def test_an_invite_whose_answer_was_lost_is_not_doubled(planner, radicale):
    await connect(planner, radicale.root)
    invite = INVITE | {"attendees": ["on-call@example.org"]}
    held = (await planner.call("planner.calendar.create", invite))["held"]
    put(radicale, f"rota/vyre-{held}.ics", event(f"vyre-{held}", "DTSTART:20270105T090000Z"))
    assert "event" in (await planner.call("gate.approve", id=held))["result"]
    assert len(on_server(radicale)) == 1


async def test_an_invite_that_could_not_be_sent_is_refused_before_the_gate(planner, radicale):
    await connect(planner, radicale.root)
    for code, change, word in [
        ("denied", {"attendees": []}, "invite"),
        ("bad_input", {"attendees": ["a@example.org\nATTENDEE:b"]}, "email"),
        ("bad_input", {"end": "2027-01-05T09:00"}, "before"),
        ("not_found", {"account": "work"}, "home"),
    ]:
        with refused(code, word):
            await planner.call("ical.calendar.create", INVITE | change, caller="mcp")
    assert await planner.call("gate.list") == {"held": []}


async def test_a_repeating_event_keeps_its_wall_time_on_the_server(planner, radicale):
    await connect(planner, radicale.root)
    fields = {"rrule": "FREQ=WEEKLY;UNTIL=20270330", "url": "https://example.org/call"}
    start = {"title": "Rota", "start": "2027-03-23T09:00", "account": "home"}
    await planner.call("planner.calendar.create", start | fields)
    assert on_server(radicale)[0]["URL"] == fields["url"]
    assert await agenda(planner) == [("Rota", "03-23 08:00"), ("Rota", "03-30 07:00")]
