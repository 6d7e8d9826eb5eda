"""A series is one item, whichever files it comes in, and in whichever order."""

from datetime import date, timedelta
from pathlib import Path
from random import Random

import pytest

from tests.ical.calendars import agenda, alarm, calendar, connect_file, event, todo
from tests.promises import stores

pytestmark = pytest.mark.usefixtures("worker_in_thread")

BERLIN = "TZID=Europe/Berlin"
WEEKLY = event("w", f"DTSTART;{BERLIN}:20270105T090000", "RRULE:FREQ=WEEKLY;COUNT=3")
MOVED = event(
    "w", "RECURRENCE-ID:20270112T080000Z", "DTSTART:20270113T150000Z", "SEQUENCE:1", title="late"
)
WITH_MOVE = [("w", "01-05 08:00"), ("late", "01-13 15:00"), ("w", "01-19 08:00")]
FORMAT_1 = Path(__file__).with_name("format_1")


async def imported(planner, *components):
    return await planner.call("ical.import", text=calendar(*components))


async def only_item(planner, state="open"):
    (item,) = await planner.call("planner.list", state=state)
    return item


@pytest.mark.parametrize(
    "files",
    [
        [(WEEKLY, MOVED)],
        [(WEEKLY,), (MOVED,)],
        [(WEEKLY,), (MOVED,), (WEEKLY,)],
        [(MOVED,), (WEEKLY,), (WEEKLY,)],
    ],
    ids=["together", "the move later", "then the old series again", "the move first"],
)
async def test_a_moved_round_changes_that_round_of_one_item(planner, files):
    for components in files:
        await imported(planner, *components)
    assert await agenda(planner) == WITH_MOVE
    assert len((await only_item(planner))["exceptions"]) == 1


async def test_a_round_that_came_before_its_series_is_not_doubled(planner):
    await imported(planner, MOVED)
    assert await agenda(planner) == [("late", "01-13 15:00")]
    await imported(planner, WEEKLY, MOVED)
    assert await agenda(planner) == WITH_MOVE
    await only_item(planner)


async def test_a_round_that_was_cancelled_before_its_series_came_stays_so(planner):
    gone = event("w", "RECURRENCE-ID:20270105T080000Z", "SEQUENCE:1")
    await imported(planner, "METHOD:CANCEL", gone)
    await imported(planner, WEEKLY)
    assert await agenda(planner) == [("w", "01-12 08:00"), ("w", "01-19 08:00")]


async def test_a_cancellation_ends_a_round_or_the_event_and_outlasts_the_invitation(planner):
    await imported(planner, WEEKLY)
    await imported(planner, "METHOD:CANCEL", event("w", "RECURRENCE-ID:20270105T080000Z"))
    assert await agenda(planner) == [("w", "01-12 08:00"), ("w", "01-19 08:00")]
    cancelled = await imported(planner, "METHOD:CANCEL", event("w", "SEQUENCE:2"))
    assert cancelled == {"added": 0, "changed": 1, "skipped": []}
    assert "newer" in (await imported(planner, WEEKLY))["skipped"][0]["reason"]
    await planner.run_until("2027-01-20 00:00")
    assert await planner.rings() == await agenda(planner) == []
    await only_item(planner, "cancelled")


async def test_an_older_sequence_after_a_newer_changes_nothing(planner):
    await imported(planner, event("a", "DTSTART:20270106T090000Z", "SEQUENCE:2"))
    await imported(planner, event("a", "DTSTART:20270105T090000Z", "SEQUENCE:1"))
    await imported(planner, "METHOD:REPLY", event("a", "DTSTART:20270107T090000Z", "SEQUENCE:3"))
    await imported(planner, "METHOD:CANCEL", event("b", "SEQUENCE:1"))
    await imported(planner, event("b", "DTSTART:20270105T090000Z"))
    assert await agenda(planner) == [("a", "01-06 09:00")]


async def test_a_round_that_the_person_skipped_stays_skipped_when_the_file_moves_another(planner):
    await imported(planner, WEEKLY)
    await planner.done(await only_item(planner), round="2027-01-19T09:00", skip=True)
    await imported(planner, WEEKLY, MOVED)
    assert await agenda(planner) == WITH_MOVE[:2]


async def test_listed_dates_and_a_start_off_the_rule_are_rounds_too(planner):
    rule = "RRULE:FREQ=WEEKLY;BYDAY=FR;UNTIL=20270116"
    await imported(
        planner,
        event("ruled", "DTSTART:20270105T090000Z", rule, "RDATE:20270120T100000Z"),
        event("listed", "DTSTART;VALUE=DATE:20270201", "RDATE;VALUE=DATE:20270203,20270209"),
    )
    assert await agenda(planner) == [
        *(("ruled", f"01-{when}") for when in ("05 09:00", "08 09:00", "15 09:00", "20 10:00")),
        *(("listed", f"02-{day}") for day in ("01", "03", "09")),
    ]
    assert len(await planner.titles()) == 2


@pytest.mark.parametrize("one_file", [True, False])
async def test_a_weekly_todo_is_open_at_its_first_round_that_is_not_done(planner, one_file):
    dates = "DTSTART;VALUE=DATE:20261221", "DUE;VALUE=DATE:20261223"
    master = todo("t", *dates, "RRULE:FREQ=WEEKLY;BYDAY=MO")
    done = [todo("t", f"RECURRENCE-ID:202612{day}", "STATUS:COMPLETED") for day in (21, 28)]
    for components in [(master, *done)] if one_file else [(master,), done]:
        assert (await imported(planner, *components))["skipped"] == []
    item = await only_item(planner, "all")
    assert (item["due"], item["hidden_until"]) == ("2027-01-06", "2027-01-04")
    await planner.done(item)
    assert (await planner.call("planner.list", state="all"))[-1]["due"] == "2027-01-13"


async def test_an_events_alarms_are_its_alerts(planner):
    await imported(
        planner,
        event("a", f"DTSTART;{BERLIN}:20270105T090000", alarm("TRIGGER:-PT14H30M")),
        event("b", "DTSTART;VALUE=DATE:20270106", alarm("TRIGGER:-PT15H"), alarm("TRIGGER:PT8H")),
    )
    assert await planner.upcoming(hours=72) == ["Mon 18:30", "Tue 09:00", "Wed 08:00"]


async def test_a_todo_keeps_its_link_place_start_completion_and_list(planner):
    lines = "URL:https://example.org/a,b", "LOCATION:Ward 3", "DTSTART;VALUE=DATE:20270102"
    done = "DUE;VALUE=DATE:20270103", "COMPLETED:20270102T120000Z"
    answer = await imported(planner, "X-WR-CALNAME:Chores", todo("t", *lines, *done))
    assert "warnings" not in answer
    item = await only_item(planner, "done")
    kept = [item[name] for name in ("url", "where", "hidden_until", "done_at", "list")]
    noon = planner.ms("2027-01-02 12:00Z")
    assert kept == ["https://example.org/a,b", "Ward 3", "2027-01-02", noon, "Chores"]


async def test_what_cannot_be_kept_is_reported(planner):
    alarms = [alarm(f"TRIGGER:-PT{hours}H") for hours in range(1, 7)]
    lines = "DTSTART:20270105T090000Z", "ATTACH:https://example.org/a", *alarms
    journal = event("diary", kind="VJOURNAL")
    answer = await imported(planner, event("a", *lines, title="x" * 600), journal)
    reasons = " ".join(one["reason"] for one in answer["warnings"])
    assert all(word in reasons for word in ("attachments", "1 of its alerts", "title"))
    assert [one["uid"] for one in answer["skipped"]] == ["diary"]
    assert (await only_item(planner))["body"] == "x" * 600


@pytest.mark.parametrize("year", ["0000", "0001", "0999", "1601", "1970", "9998", "9999"])
async def test_a_date_at_the_limits_is_kept_or_named_and_other_items_still_ring(planner, year):
    odd = []
    for stamp in (f"{year}0101T000000Z", f"{year}1231T235959Z", f"{year}0101", f"{year}1231"):
        for extra in ("SEQUENCE:0", "RRULE:FREQ=YEARLY", alarm("TRIGGER:-P1D")):
            odd += [
                event(f"e{len(odd)}", f"DTSTART:{stamp}", extra),
                todo(f"t{len(odd)}", f"DUE:{stamp}", f"CREATED:{stamp}", extra),
                todo(f"d{len(odd)}", f"DTSTART:{stamp}", f"COMPLETED:{stamp}", extra),
            ]
    answer = await imported(planner, *odd, todo("good", f"DUE;{BERLIN}:20270104T070000"))
    assert answer["added"] + len(answer["skipped"]) == len(odd) + 1
    await planner.run_until("Mon 07:01")
    assert [ring["title"] for ring in await planner.events("planner.fired")] == ["good"]
    exported = (await planner.call("ical.export"))["text"]
    assert exported.count("\nUID:") == answer["added"]


async def test_what_format_1_imported_as_several_items_becomes_one(tmp_path):
    # The store was made by version 0.1.0, which imported this file. The todo's list was then set.
    story = stores.load((FORMAT_1 / "imported.sql").read_text("utf-8"), tmp_path / "home")
    await story.start()
    try:
        before = await agenda(story), await story.upcoming(hours=72)
        text = (FORMAT_1 / "imported.ics").read_text("utf-8")
        assert (await story.call("ical.import", text=text))["added"] == 0
        events = [entry for entry in before[0] if entry[0] != "report"]
        assert [entry for entry in await agenda(story) if entry[0] != "report"] == events
        assert await story.upcoming(hours=72) == before[1]
        items = {item["title"]: item for item in await story.call("planner.list", state="all")}
        assert len(await story.titles(state="all")) == len(items) == 4
        assert (items["report"]["list"], items["filed"]["state"]) == ("Mine", "done")
        again = await story.call("ical.import", text=text)
        assert again == {"added": 0, "changed": 0, "skipped": []}
    finally:
        await story.stop()


def random_series(random, uid):
    """A rule of any common shape, with rounds excluded, added, moved and cancelled."""
    zone = random.choice([f";{BERLIN}", ";TZID=America/New_York", ";VALUE=DATE"])
    first = date(2027, 2, 1) + timedelta(random.randrange(60))

    def at(day, hour=9):
        return f"{zone}:{day:%Y%m%d}" + ("" if "DATE" in zone else f"T{hour:02}3000")

    rule = random.choice(["DAILY", "DAILY;INTERVAL=7", "WEEKLY", "WEEKLY;BYDAY=MO,TH", "MONTHLY"])
    end = random.choice(["", ";COUNT=1", ";COUNT=5", ";UNTIL=20270420"])
    weeks = random.sample([first + timedelta(weeks=number) for number in range(6)], 4)
    dates = [f"EXDATE{at(weeks[0])}", f"RDATE{at(weeks[1], 18)}"]
    master = event(uid, f"DTSTART{at(first)}", f"RRULE:FREQ={rule}{end}", *some_of(random, dates))
    changes = {weeks[2]: "SEQUENCE:1", weeks[3]: "STATUS:CANCELLED"}
    overrides = [
        event(uid, f"RECURRENCE-ID{at(day)}", f"DTSTART{at(day + timedelta(1), 7)}", line)
        for day, line in changes.items()
    ]
    return [master, *some_of(random, overrides)]


def some_of(random, values):
    return [value for value in values if random.random() < 0.6]


async def test_an_import_and_its_export_show_what_connecting_the_file_shows(open_planner):
    random, stories = Random(13), [await open_planner() for _ in range(3)]
    text = calendar(*(part for number in range(80) for part in random_series(random, f"s{number}")))
    await connect_file(stories[0], text)
    await stories[1].call("ical.import", text=text)
    await stories[2].call("ical.import", text=(await stories[1].call("ical.export"))["text"])
    connected, first, second = [sorted(await agenda(story)) for story in stories]
    assert len(connected) > 500 and first == connected and second == connected
