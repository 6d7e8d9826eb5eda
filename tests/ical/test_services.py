"""What Google, Outlook and iCloud really serve, and what should ring of it."""

import pytest

from tests.ical.calendars import agenda, alarm, calendar, connect_file, event, records
from tests.ical.calendars import stored_titles as titles
from tests.story import refused

pytestmark = pytest.mark.usefixtures("worker_in_thread")

AT_TEN = "DTSTART:20270104T090000Z\nDURATION:PT1H"
LATIN = calendar(event("a", AT_TEN, title="Grünschnitt")).encode("latin-1")


async def rung(planner, until="Mon 13:00"):
    await planner.run_until(until)
    first_rings = (ring for ring in await planner.events("planner.fired") if ring["ring"] == 1)
    return sorted(ring["title"] for ring in first_rings)


async def test_a_public_icloud_link_is_read_under_a_name_that_office_365_takes(planner, publisher):
    publisher.body = calendar(event("a", AT_TEN))
    url = publisher.url.removesuffix(".ics")
    account = await planner.call("ical.connect", name="work", url=url)
    assert (account["kind"], account["events"]) == ("subscription", 1)
    assert all(agent.startswith("Mozilla/5.0") for agent in publisher.agents)
    publisher.status = 401
    with refused("denied", "password"):
        await planner.call("ical.connect", name="other", url=url)


@pytest.mark.parametrize(
    ("header", "fields"),
    [
        ("X-WR-CALNAME:ann@example.org", {}),
        ("X-WR-CALNAME:Work", {"email": "Ann@Example.org"}),
        ("X-WR-CALNAME:Work", {"username": "ann@example.org", "password": "x"}),
    ],
)
async def test_a_declined_or_retitled_meeting_neither_rings_nor_is_busy(
    planner, publisher, header, fields
):
    later = "DTSTART:20270104T110000Z\nDURATION:PT1H"
    publisher.body = calendar(
        header,
        event("mine", AT_TEN, 'ATTENDEE;CN="A: b";PARTSTAT=DECLINED:MAILTO:ANN@example.org'),
        event("icloud", AT_TEN, "ATTENDEE;EMAIL=ann@example.org;PARTSTAT=DECLINED:/1/principal/"),
        event("outlook", AT_TEN, title="Canceled: review"),
        event(
            "theirs",
            later,
            "ATTENDEE;PARTSTAT=DECLINED:mailto:joann@example.org",
            "ATTENDEE;PARTSTAT=ACCEPTED:mailto:ann@example.org",
        ),
    )
    await planner.call("ical.connect", name="work", url=publisher.url, **fields)
    (busy,) = (await planner.call("planner.agenda", busy=True))["busy"]
    assert planner.text(busy["start"]) == "Mon 12:00"
    assert await rung(planner) == ["theirs"]


async def test_one_meeting_in_two_calendars_rings_once(planner):
    same_uid, same_title = event("review", AT_TEN), event("x", AT_TEN, title="Handover")
    rooms = [event(room, AT_TEN, f"LOCATION:{room}", title="Round") for room in "ab"]
    await connect_file(planner, calendar(same_uid, same_title, rooms[0]))
    copies = same_uid.replace("SUMMARY:", "SUMMARY:FW: "), same_title.replace("UID:x", "UID:y")
    await connect_file(planner, calendar(*copies, rooms[1]), "home")
    await planner.restart()
    assert (await planner.call("ical.calendar.sync"))["changed"] == 0
    assert await rung(planner) == ["Handover", "Round", "Round", "review"]


@pytest.mark.parametrize("first", [None, calendar(), calendar(event("review", AT_TEN))])
async def test_a_copy_rings_once_the_first_calendar_no_longer_rings_it(planner, first):
    for name in ("work", "home", "shared"):
        await connect_file(planner, calendar(event("review", AT_TEN)), name)
    if first:
        await connect_file(planner, first, ring=False)
    else:
        await planner.call("ical.disconnect", name="work")
    assert await rung(planner) == ["review"]


async def test_a_feed_that_changes_its_uids_keeps_its_answers(planner, publisher):
    def feed(*uids):
        daily = event(uids[0], AT_TEN, "RRULE:FREQ=DAILY;COUNT=2", title="bins")
        return calendar(daily, event(uids[1], AT_TEN, title="glass"))

    publisher.body = feed("1", "2")
    await planner.call("ical.connect", name="council", url=publisher.url)
    await planner.run_until("Mon 09:51")
    for ring in await planner.call("planner.ringing"):
        await planner.call("planner.done", key=ring["key"])
    before = await records(planner)
    for uids in ("34", "21"):
        publisher.body = feed(*uids)
        await planner.call("ical.calendar.sync")
        assert await records(planner) == before
    assert await rung(planner) == ["bins", "glass"]


async def test_an_encoding_comes_from_the_person_or_the_server_and_is_never_guessed(
    planner, publisher
):
    (error,) = (await connect_file(planner, LATIN))["errors"]
    assert "not UTF-8" in error["error"] and "--encoding" in error["error"]
    assert "errors" not in await connect_file(planner, LATIN, encoding="latin-1")
    await connect_file(planner, LATIN.decode("latin-1").encode("utf-16"), "b", encoding="utf-16")
    publisher.body = LATIN
    publisher.headers = {"Content-Type": "text/calendar; charset=ISO-8859-1"}
    await planner.call("ical.connect", name="c", url=publisher.url)
    assert await titles(planner) == ["Grünschnitt"] * 3
    with refused("bad_input", '"klingon" is unknown'):
        await connect_file(planner, LATIN, encoding="klingon")


@pytest.mark.parametrize(
    ("asked", "rings"), [(True, ["09:00", "09:55", "11:50"]), (False, ["09:50", "11:50"])]
)
async def test_a_calendars_own_alarms_ring_in_place_of_the_lead_if_asked(planner, asked, rings):
    alarms = alarm("TRIGGER:-PT1H"), alarm("TRIGGER:-PT5M"), alarm("TRIGGER:soon")
    text = calendar(event("own", AT_TEN, *alarms), event("none", "DTSTART:20270104T110000Z"))
    await planner.call("planner.settings", escalate_max=0)
    await connect_file(planner, text, alarms=not asked)
    await connect_file(planner, text, alarms=asked)
    await planner.restart()
    await planner.run_until("Mon 13:00")
    assert await planner.rings("%H:%M") == rings


async def test_a_file_of_rules_that_never_match_is_refused_at_the_limit(planner):
    never = [event(f"n{n}", AT_TEN, "RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30") for n in range(999)]
    assert len((await connect_file(planner, calendar(*never[:3])))["errors"]) == 3
    with refused("bad_input", "never match"):
        await connect_file(planner, calendar(*never))
    assert await agenda(planner) == []
