from datetime import UTC, datetime

import httpx
import icalendar
import pytest
import recurring_ical_events

from tests.ical.calendars import agenda, calendar, connect_file, event
from tests.story import DAY

pytestmark = pytest.mark.usefixtures("worker_in_thread")

RULES = [
    ("02:30", {"every": "day"}),
    ("02:30", {"every": "week", "start": "2027-03-28"}),
    ("07:00", {"every": "day", "interval": 3, "count": 40}),
    ("07:00", {"every": "weekday", "until": "2027-04-02"}),
    ("07:00", {"every": "weekday", "interval": 3}),
    ("23:30", {"every": "week", "interval": 2, "days": [0, 3]}),
    *(("09:00", {"every": "month", "day": day}) for day in (15, 29, 30, 31, -1)),
    ("09:00", {"every": "month", "day": 31, "interval": 5}),
    ("09:00", {"every": "month", "nth": 5, "days": [5]}),
    ("09:00", {"every": "year", "nth": -1, "days": [1], "start": "2027-05-01"}),
    ("09:00", {"every": "year", "start": "2024-02-29"}),
    ("09:00", {"every": "hour", "interval": 31}),
    ("09:00", {"every": "minute", "interval": 90, "count": 7}),
    ("09:00", {"rrule": "FREQ=MONTHLY;BYMONTHDAY=31;COUNT=4"}),
    ("09:00", {"rrule": "FREQ=WEEKLY;BYDAY=SU;BYHOUR=2,14;UNTIL=20270501"}),
]


async def exported(planner):
    return icalendar.Calendar.from_ical((await planner.call("ical.export"))["text"])


def moments(export, first_ms, last_ms, component="VEVENT"):
    """When another program finds each item, by title."""
    span = (datetime.fromtimestamp(ms / 1000, UTC) for ms in (first_ms, last_ms))
    found = {}
    for one in recurring_ical_events.of(export, components=[component]).between(*span):
        found.setdefault(str(one["SUMMARY"]), set()).add(int(one.start.timestamp() * 1000))
    return found


async def test_exported_repeats_fall_where_the_planner_has_them(planner):
    for wall, rule in RULES:
        await planner.add(kind="alarm", title=f"{wall} {rule}", wall=wall, repeat=rule)
    export, now = await exported(planner), planner.clock.now()
    assert export.get_missing_tzids() == set()
    for first in (now, now + 400 * DAY):
        span = {"from": first, "to": first + 400 * DAY}
        ours = {}
        for entry in (await planner.call("planner.agenda", span))["entries"]:
            ours.setdefault(entry["title"], set()).add(entry["at"])
        assert len(ours) > 10 and moments(export, *span.values()) == ours


async def test_rounds_that_are_skipped_moved_or_paused_are_exported_as_they_ring(planner):
    daily = {"kind": "alarm", "wall": "09:00", "repeat": {"every": "day"}}
    await planner.done(await planner.add(title="skipped", **daily), skip=True)
    for title, at in (("earlier", "2027-01-04T08:00"), ("later", "2027-01-05T12:00")):
        await planner.update(await planner.add(title=title, **daily), at=at, once=True)
    await planner.add(title="paused", paused=True, **daily)
    await planner.add(title="resumes", paused="2027-01-06", **daily)
    upcoming, ours = await planner.call("planner.upcoming", hours=72), {}
    for entry in upcoming["entries"]:
        ours.setdefault(entry["title"], set()).add(entry["at"])
    assert len(ours) == 4
    assert moments(await exported(planner), upcoming["from"], upcoming["to"]) == ours


async def test_an_export_imports_elsewhere_as_the_same_items_and_here_as_nothing(open_planner):
    planner, other = await open_planner(), await open_planner()
    title = "C:\\New; a, b\nEND:VTODO"
    top = await planner.add(kind="todo", title=title, due="2027-02-01", tags=["a,b", "c"], list="w")
    await planner.done(await planner.add(kind="todo", title="part", parent=top["id"], priority=2))
    await planner.add(kind="todo", title="rent", at="2027-01-31T09:00", repeat={"every": "month"})
    await planner.add(kind="reminder", title="call", at="2027-01-05T18:00", body="ask")
    await planner.add(kind="alarm", title="wake", wall="07:00", repeat={"every": "weekday"})
    await planner.add(kind="event", title="lunch", at="2027-01-08T12:00", where="Ward 3")
    away = {"date": "2027-02-10", "end": "2027-02-13", "repeat": {"every": "month"}}
    await planner.add(kind="event", title="away", all_day=True, **away)
    text = (await planner.call("ical.export"))["text"]
    assert await planner.call("ical.import", text=text) == {"added": 0, "changed": 0, "skipped": []}
    assert await other.call("ical.import", text=text) == {"added": 7, "changed": 0, "skipped": []}

    async def items(story):
        names = [
            "title",
            "kind",
            "state",
            "body",
            "at",
            "end",
            "due",
            "tags",
            "list",
            "priority",
            "where",
        ]
        listed = await story.call("planner.list", state="all")
        return sorted([*map(item.get, names), bool(item["parent"])] for item in listed)

    assert await items(other) == await items(planner)
    assert await agenda(other) == await agenda(planner)


async def test_the_feed_is_secret_revocable_and_only_the_planners_own(planner):
    await planner.add(kind="todo", title="order gloves")
    await planner.add(kind="note", title="a note")
    await connect_file(planner, calendar(event("theirs", "DTSTART:20270105T090000Z")))
    async with planner.kernel.serve() as base, httpx.AsyncClient(timeout=60) as client:
        url = (await planner.call("ical.feed"))["url"]
        assert url == (await planner.call("ical.feed"))["url"]
        reply = await client.get(url)
        assert reply.headers["content-type"].startswith("text/calendar")
        served = icalendar.Calendar.from_ical(reply.content).subcomponents
        assert [one["SUMMARY"] for one in served] == ["order gloves"]
        assert (await client.get(f"{base}/ical/é.ics")).status_code == 404
        assert (await client.put(url)).status_code == 405
        assert await planner.call("ical.feed", revoke=True) == {"revoked": True}
        assert (await planner.call("ical.feed"))["url"] != url
        assert (await client.get(url)).status_code == 404


async def test_an_export_imports_elsewhere_as_the_same_rings(open_planner):
    planner, other = await open_planner(), await open_planner()
    await other.call("planner.settings", event_lead=45)
    daily = {"at": "2027-01-05T09:00", "repeat": {"every": "day", "count": 20}}
    for kind in ("event", "reminder", "todo"):
        item = await planner.add(kind=kind, title=kind, alerts=["1 day", 30], **daily)
        await planner.done(item, round="2027-01-07T09:00", skip=True)
        await planner.update(item, round="2027-01-08T09:00", at="2027-01-08T15:00", title="late")
    answered = await planner.add(kind="reminder", title="answered", **daily)
    await planner.done(answered, round="2027-01-09T09:00")
    await planner.add(kind="event", title="silent", at="2027-01-06T12:00", alerts=[])
    await planner.add(kind="event", title="usual", at="2027-01-06T13:00")
    await planner.add(kind="event", title="day", all_day=True, date="2027-01-09", alerts=[900])
    await planner.add(kind="todo", title="date", due="2027-01-10", alerts=[-540])
    third = {"every": "weekday", "interval": 3}
    await planner.add(kind="alarm", title="third", wall="07:00", repeat=third)
    for story in (planner, other):
        await story.call("planner.settings", escalate_max=0)
    answer = await other.call("ical.import", text=(await planner.call("ical.export"))["text"])
    assert answer == {"added": 9, "changed": 0, "skipped": []}

    async def rings(story):
        await story.run_until("2027-01-30 00:00")
        return sorted((ring["due"], ring["title"]) for ring in await story.events("planner.fired"))

    expected = await rings(planner)
    assert len(expected) > 100 and await rings(other) == expected


@pytest.mark.parametrize(
    "fields",
    [
        {"due": "2027-01-08", "hidden_until": "2027-01-06", "repeat": "every friday"},
        {"due": "2027-01-08T17:00", "hidden_until": "2027-01-06"},
        {"due": "2027-01-08", "hidden_until": "2027-01-06T08:00"},
        {"due": "2027-01-31", "hidden_until": "2027-01-25", "repeat": {"every": "month"}},
        {"due": "2027-01-08", "repeat": {"every": "day", "interval": 3, "from": "done"}},
        {"hidden_until": "2027-02-01", "url": "https://example.org/a?b=c,d;e", "where": "Shed"},
    ],
)
async def test_a_todo_comes_back_whole_and_comes_round_alike(open_planner, fields):
    planner, other = await open_planner(), await open_planner()
    await planner.add(kind="todo", title="t", **fields)
    await other.call("ical.import", text=(await planner.call("ical.export"))["text"])

    async def rounds(story):
        await story.done(*await story.call("planner.list", state="all"))
        names = ("due", "at", "hidden_until", "url", "where", "list")
        return [[*map(one.get, names)] for one in await story.call("planner.list", state="all")]

    assert await rounds(other) == await rounds(planner)


async def test_a_long_export_comes_in_parts_that_make_one_calendar(planner):
    for number in range(9):
        zone = ("Asia/Tokyo", "Europe/Paris")[number % 2]
        fields = {"wall": "09:00", "tz": zone, "repeat": "every day", "body": "é" * 50_000}
        await planner.add(kind="reminder", title=str(number), **fields)
    parts = [await planner.call("ical.export", paged=True)]
    while "next" in parts[-1]:
        parts.append(await planner.call("ical.export", after=parts[-1]["next"]))
    text = "".join(part["text"] for part in parts)
    assert len(parts) > 2 and text == (await planner.call("ical.export"))["text"]
    assert max(len(line.encode()) for line in text.split("\r\n")) <= 75
    whole = icalendar.Calendar.from_ical(text)
    assert (len(whole.events), len(whole.timezones)) == (9, 2)
    async with planner.kernel.serve(), httpx.AsyncClient(timeout=60) as client:
        assert (await client.get((await planner.call("ical.feed"))["url"])).text == text
