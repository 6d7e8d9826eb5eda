import pytest

from tests.ical.calendars import OUTLOOK_ZONE, agenda, alarm, calendar, event, todo
from tests.story import refused

pytestmark = pytest.mark.usefixtures("worker_in_thread")

BERLIN = "TZID=Europe/Berlin"
STANDUP = event(
    "standup",
    f"DTSTART;{BERLIN}:20270322T090000",
    "DURATION:PT15M",
    "RRULE:FREQ=DAILY;COUNT=10",
    f"EXDATE;{BERLIN}:20270324T090000",
)


async def imported(planner, *components):
    answer = await planner.call("ical.import", text=calendar(*components))
    return answer["added"], answer["changed"], [one["uid"] for one in answer["skipped"]]


async def todos(planner):
    return {
        one["title"]: one for one in await planner.call("planner.list", kind="todo", state="all")
    }


async def test_a_todo_keeps_its_due_priority_categories_parent_and_state(planner):
    components = [
        todo("child", "RELATED-TO;RELTYPE=PARENT:parent", "PRIORITY:9", "STATUS:COMPLETED"),
        todo("parent", "DUE;VALUE=DATE:20210201", "PRIORITY:1", "CATEGORIES:ward,a\\,b"),
        todo("sibling", "RELATED-TO;RELTYPE=SIBLING:parent", "DESCRIPTION:one\\ntwo"),
        todo("bad", "DUE:soon"),
    ]
    assert await imported(planner, *components) == (3, 0, ["bad"])
    child, parent, sibling = map((await todos(planner)).get, ("child", "parent", "sibling"))
    assert (parent["due"], parent["at"], parent["priority"]) == ("2021-02-01", None, 3)
    assert parent["tags"] == ["ward", "a,b"]
    assert (child["parent"], child["priority"], child["state"]) == (parent["id"], 1, "done")
    assert (sibling["parent"], sibling["body"]) == (None, "one\ntwo")
    assert await imported(planner, *components) == (0, 0, ["bad"])


async def test_a_todo_rings_at_its_alarms_and_keeps_its_due_time(planner):
    await imported(
        planner,
        todo("a", f"DUE;{BERLIN}:20270104T130000", alarm("TRIGGER;RELATED=END:-PT15M")),
        todo("b", "DUE;VALUE=DATE:20270105", alarm("TRIGGER;VALUE=DATE-TIME:20270105T080000Z")),
        todo("c", "DUE;VALUE=DATE:20270107", alarm("TRIGGER:-PT6H"), alarm("TRIGGER:-P2W")),
    )
    rings = ["Mon 12:45", "Mon 13:00", "Tue 09:00", "Wed 18:00"]
    assert await planner.upcoming(hours=72) == rings
    found = await todos(planner)
    assert (found["a"]["wall"], found["c"]["due"]) == ("13:00", "2027-01-07")


async def test_an_overdue_repeating_todo_comes_round_in_its_own_zone(planner):
    await imported(
        planner, todo("a", "DUE;TZID=America/Chicago:20180417T140000", "RRULE:FREQ=DAILY")
    )
    await planner.done((await todos(planner))["a"])
    assert await planner.upcoming(hours=24) == ["Mon 21:00"]


async def test_a_later_import_changes_only_what_the_file_changed(planner):
    await imported(planner, todo("a", "DUE:20270201", "PRIORITY:1"), STANDUP)
    await planner.update((await todos(planner))["a"], title="mine")
    await planner.restart()
    changed = todo("a", "DUE:20270202T090000Z"), STANDUP.replace("0324", "0331")
    assert await imported(planner, *changed) == (0, 2, [])
    item = (await todos(planner))["mine"]
    assert (item["at"], item["priority"]) == (planner.ms("2027-02-02 09:00Z"), 0)
    assert [day[3:5] for _, day in await agenda(planner)] == [str(day) for day in range(22, 31)]


async def test_an_imported_series_keeps_its_exceptions(planner):
    moved = event(
        "standup", "RECURRENCE-ID:20270326T080000Z", "DTSTART:20270326T150000Z", title="late"
    )
    days = event("days", "DTSTART:20270401", "DTEND:20270403", "RRULE:FREQ=MONTHLY;UNTIL=20270501")
    assert await imported(planner, STANDUP, moved, days) == (2, 0, [])
    assert await agenda(planner) == [
        *(("standup", f"03-{day} 08:00") for day in (22, 23, 25)),
        ("late", "03-26 15:00"),
        ("standup", "03-27 08:00"),
        *(("standup", f"03-{day} 07:00") for day in (28, 29, 30, 31)),
        ("days", "04-01"),
        ("days", "05-01"),
    ]


async def test_a_repeat_in_a_custom_zone_takes_a_named_zone_that_matches(planner):
    zone = OUTLOOK_ZONE.format(name="Custom", winter="-0500", summer="-0400")
    weekly = event("a", "DTSTART;TZID=Custom:20270310T090000", "RRULE:FREQ=WEEKLY;COUNT=2")
    await imported(planner, zone, weekly)
    assert await agenda(planner) == [("a", "03-10 14:00"), ("a", "03-17 13:00")]


async def test_an_archives_field_names_may_be_in_any_case_but_none_is_dropped(planner):
    note = {"ID": "aaaaaaaaaaaa", "Kind": "note", "Title": "gloves", "Body": "bay 3"}
    misspelt = {"id": "bbbbbbbbbbbb", "kind": "note", "title": "masks", "bodi": "bay 4"}
    answer = await planner.call("archive.import", format=1, items=[note, misspelt])
    assert '"bodi"' in answer["skipped"][0]["reason"]
    assert [one["body"] for one in await planner.call("planner.list")] == ["bay 3"]


async def test_a_cut_off_file_imports_nothing(planner):
    with refused("bad_input", "cut off"):
        await planner.call("ical.import", text=calendar(todo("a"), todo("b"))[:-20])
    with refused("denied"):
        await planner.call("ical.import", text=calendar(todo("a")), caller="mcp")
    assert await planner.titles() == []


async def test_an_export_whose_times_have_become_seconds_is_refused(open_planner):
    first, second = await open_planner(), await open_planner()
    await first.add("alarm 7am")
    export = await first.call("archive.export")
    export["items"][0]["at"] //= 1000
    answer = await second.call("archive.import", format=export["format"], items=export["items"])
    assert "milliseconds" in answer["skipped"][0]["reason"]
    assert await second.titles() == []
