"""What a client writes is an ordinary item, and what the planner changes reaches the client."""

from tests.dav.client import HOME, alarm, calendar, component, event, lines_of, todo, value
from tests.story import HOUR

BERLIN = ";TZID=Europe/Berlin:"


async def only(planner, **filters):
    [item] = await planner.call("planner.list", **filters)
    return item


async def test_each_collection_makes_its_kind_of_item_and_it_rings(planner, phone):
    await phone.put("todos/a.ics", todo("a", "Tax", f"DUE{BERLIN}20270104T090000", alarm(":-PT1H")))
    await phone.put("reminders/b.ics", todo("b", "Pills", "DUE:20270104T090000Z"))
    await phone.put(
        "events/c.ics", event("c", "Dentist", "DTSTART:20270104T120000", alarm(":-PT30M"))
    )
    items = await planner.call("planner.list")
    assert [(one["kind"], one["list"]) for one in items] == [
        ("todo", None),
        ("reminder", None),
        ("event", None),
    ]
    await planner.call("planner.settings", escalate_max=0)
    await planner.run_until("Mon 13:00")
    assert await planner.rings() == ["Mon 08:00", "Mon 09:00", "Mon 10:00", "Mon 11:30"]


async def test_the_planners_items_are_in_their_collections(planner, phone):
    await planner.add("todo milk", list="Shop & Co")
    await planner.add("todo eggs", list="shop & co")
    await planner.add("todo tax")
    await planner.add("remind me to stretch at 9am", list="Health")
    await planner.add(kind="event", title="Dentist", at="2027-01-05T10:00")
    await planner.add("timer 10 minutes")
    await planner.add(kind="note", title="Gate code")
    names = await phone.collections()
    assert {names[path].lower(): await phone.titles(path) for path in names} == {
        "todos": ["tax"],
        "reminders": ["stretch"],
        "calendar": ["Dentist"],
        "shop & co": ["eggs", "milk"],
    }
    assert "BEGIN:VALARM" in (await phone.only("reminders/"))[1]


async def test_a_planner_edit_changes_only_its_own_lines(planner, phone):
    own = ["PRIORITY:2", "X-APPLE-SORT-ORDER:77", "STATUS:IN-PROCESS", "DUE:20270105T090000Z"]
    kept = alarm(";RELATED=END:-PT15M", "X-WR-ALARMUID:1")
    await phone.put("todos/a.ics", todo("a", "Tax", *own, "RELATED-TO;RELTYPE=SIBLING:b", kept))
    before = set(lines_of(await phone.get("todos/a.ics")))
    await planner.update(await only(planner), title="Tax, at last\nEND:VTODO")
    after = set(lines_of(await phone.get("todos/a.ics")))
    assert before - after == {"SUMMARY:Tax", "DTSTAMP:20270101T000000Z"}
    assert after - before == {
        "SUMMARY:Tax\\, at last\\nEND:VTODO",
        "DTSTAMP:20270104T050000Z",
        "LAST-MODIFIED:20270104T050000Z",
    }


async def test_a_client_edit_keeps_what_icalendar_cannot_say(planner, phone):
    item = await planner.add("todo water plants every 3 days at 8pm", escalate_max=7, pinned=True)
    href, _ = await phone.only("todos/")
    await phone.edit(href, "SUMMARY:Water ferns", "PRIORITY:1")
    after = await planner.get(item)
    assert (after["title"], after["priority"]) == ("Water ferns", 3)
    for name in ("repeat", "at", "escalate_max", "pinned"):
        assert after[name] == item[name]


async def test_a_new_time_takes_apples_fixed_alarm_along_and_leaves_its_placeholder(planner, phone):
    placeholder = (
        "BEGIN:VALARM\r\nACTION:NONE\r\nTRIGGER;VALUE=DATE-TIME:19760401T005545Z\r\nEND:VALARM"
    )
    times = [f"DTSTART{BERLIN}20270104T090000", f"DUE{BERLIN}20270104T090000"]
    fixed = alarm(";VALUE=DATE-TIME:20270104T080000Z")
    await phone.put("reminders/a.ics", todo("a", "Pills", *times, fixed, placeholder))
    assert await planner.upcoming() == ["Mon 09:00"]
    await planner.update(await only(planner), at="2027-01-04T11:00")
    text = await phone.get("reminders/a.ics")
    assert value(text, "DUE") == "20270104T100000Z"
    assert [line for line in lines_of(text) if line.startswith("TRIGGER")] == [
        "TRIGGER;VALUE=DATE-TIME:19760401T005545Z",
        "TRIGGER;RELATED=END:PT0S",
    ]


async def test_alerts_travel_both_ways(planner, phone):
    await phone.put(
        "events/a.ics", event("a", "Flight", "DTSTART:20270110T120000Z", alarm(":-PT2H", "UID:x"))
    )
    item = await only(planner)
    assert item["alerts"] == [120]
    await planner.update(item, alerts=[120, 1440])
    text = await phone.get("events/a.ics")
    assert "UID:x" in text and "TRIGGER:-P1D" in text
    await phone.put("events/a.ics", text.replace("-PT2H", "-PT5M"))
    assert (await planner.get(item))["alerts"] == [1440, 5]
    await phone.put("events/a.ics", event("a", "Flight", "DTSTART:20270110T120000Z"))
    assert (await planner.get(item))["next_fire"] is None


async def test_finishing_and_reopening_travel_both_ways(planner, phone):
    await phone.put("todos/a.ics", todo("a", "Tax", "PERCENT-COMPLETE:40"))
    item = await only(planner)
    await planner.run_until("Mon 12:00")
    await phone.edit(
        "todos/a.ics", "STATUS:COMPLETED", "COMPLETED:20270104T070000Z", "PERCENT-COMPLETE:100"
    )
    done = await planner.get(item)
    assert (done["state"], planner.text(done["done_at"])) == ("done", "Mon 08:00")
    await planner.update(item, state="open")
    text = await phone.get("todos/a.ics")
    assert (value(text, "STATUS"), "COMPLETE" in text) == ("NEEDS-ACTION", False)


async def test_a_tick_from_a_clock_that_was_never_set_counts_as_now(planner, phone):
    await phone.put("todos/a.ics", todo("a", "Bins", "DUE;VALUE=DATE:20270104", "RRULE:FREQ=DAILY"))
    await phone.edit("todos/a.ics", "STATUS:COMPLETED", "COMPLETED:19700102T000000Z")
    assert (await only(planner, state="done"))["done_at"] == planner.clock.now()


async def test_a_reminder_with_no_time_to_come_is_a_todo_that_stays_in_reminders(planner, phone):
    await phone.put("reminders/a.ics", todo("a", "Someday"))
    await phone.put("reminders/b.ics", todo("b", "Past", "DUE:20260101T090000Z"))
    await phone.put("reminders/c.ics", todo("c", "Moved back", "DUE:20270105T090000Z"))
    await phone.edit("reminders/c.ics", "DUE:20260105T090000Z")
    await phone.edit("reminders/a.ics", "DUE:20270104T090000Z")
    assert [one["kind"] for one in await planner.call("planner.list")] == ["todo"] * 3
    assert await phone.titles("reminders/") == ["Moved back", "Past", "Someday"]
    assert await phone.titles("todos/") == []
    assert await planner.upcoming() == ["Mon 10:00"]


async def test_what_the_planner_cannot_ring_is_kept_and_said_in_the_notes(planner, phone):
    text = event(
        "a", "Blink", "DTSTART:20270105T090000Z", "RRULE:FREQ=SECONDLY", "DESCRIPTION:Mine"
    )
    await phone.put("events/a.ics", text)
    item = await only(planner)
    assert item["body"].startswith("Mine\n\nThe planner does not ring for this item's repeat.")
    assert (await phone.get("events/a.ics"), await planner.upcoming()) == (text, ["Tue 09:50"])
    await phone.edit("events/a.ics", "RRULE:FREQ=DAILY")
    mended = await planner.get(item)
    assert (mended["body"], bool(mended["repeat"])) == ("Mine", True)

    await phone.put("todos/b.ics", todo("b", "Lost", "DUE;TZID=Atlantis:20270105T090000"))
    assert "Atlantis" in (await only(planner, kind="todo"))["body"]


async def test_a_time_that_the_planner_refuses_leaves_a_repeat_ringing_as_it_was(planner, phone):
    item = await planner.add("remind me to take pills every day at 7pm")
    href, _ = await phone.only("reminders/")
    response = await phone.edit(href, "RRULE:FREQ=SECONDLY", "SUMMARY:Tablets")
    assert "etag" not in response.headers
    assert ((await planner.get(item))["title"], await planner.titles()) == ("Tablets", ["Tablets"])
    assert await planner.upcoming() == ["Mon 19:00", "Tue 19:00"]
    text = await phone.get(href)
    assert value(text, "RRULE").startswith("FREQ=DAILY")
    assert "kept this item's times" in value(text, "DESCRIPTION")


async def test_one_round_of_an_event_changes_from_either_side(planner, phone):
    times = [f"DTSTART{BERLIN}20270104T090000", f"DTEND{BERLIN}20270104T100000"]
    master = component("VEVENT", "a", "Standup", *times, "RRULE:FREQ=DAILY;COUNT=3")
    moved = [f"RECURRENCE-ID{BERLIN}20270105T090000", f"DTSTART{BERLIN}20270105T140000"]
    override = component("VEVENT", "a", "Standup", *moved, "DURATION:PT1H", "X-ROOM:4")
    await phone.put("events/a.ics", calendar(master, override))
    assert await planner.upcoming(hours=72) == ["Mon 08:50", "Tue 13:50", "Wed 08:50"]
    item = await only(planner)
    await planner.done(item, round="2027-01-06T09:00", skip=True)
    await planner.update(item, round="2027-01-05T09:00", title="Review")
    text = await phone.get("events/a.ics")
    assert value(text, "EXDATE") == "20270106T090000"
    assert {"SUMMARY:Review", "X-ROOM:4"} <= set(lines_of(text.split("BEGIN:VEVENT")[2]))
    await phone.put("events/a.ics", calendar(master))
    assert await planner.upcoming(hours=72) == ["Mon 08:50", "Tue 08:50", "Wed 08:50"]


async def test_a_subtask_may_come_before_its_parent(planner, served, phone):
    await phone.put("todos/b.ics", todo("b", "Passport", "RELATED-TO:a"))
    assert await planner.titles() == ["Passport"]
    await served.restart()
    await phone.put("todos/a.ics", todo("a", "Pack"))
    parent = await only(planner, search="Pack")
    child = await only(planner, parent=parent["id"])
    await planner.add("todo socks", parent=parent["id"])
    assert [value(text, "RELATED-TO") for text in (await phone.query("todos/")).values()].count(
        "a"
    ) == 2
    await phone.edit("todos/a.ics", "RELATED-TO;RELTYPE=PARENT:b")
    assert (await planner.get(parent))["parent"] is None
    await phone.edit("todos/b.ics", without=["RELATED-TO"])
    assert (await planner.get(child))["parent"] is None


async def test_a_deleted_item_that_is_restored_has_its_text_back(planner, phone):
    text = todo("a", "Tax", "X-MINE:1")
    await phone.put("todos/a.ics", text)
    item = await only(planner)
    assert await phone.status("DELETE", "todos/a.ics") == 204
    assert await planner.titles() == []
    await planner.call("planner.delete", item=item["id"], restore=True)
    assert await phone.only("todos/") == (f"{HOME}todos/a.ics", text)


async def test_a_client_makes_renames_and_deletes_a_list(planner, phone):
    await phone.make("0F3A/", "Shop", "VTODO")
    await phone.put("0F3A/a.ics", todo("a", "Milk"))
    await planner.add("todo eggs", list="shop")
    renamed = await phone.proppatch("0F3A/", "<D:displayname>Groceries</D:displayname>")
    assert renamed.statuses == {"displayname": 200}
    assert sorted(await planner.titles(list="Groceries")) == await phone.titles("0F3A/")
    assert await phone.titles("0F3A/") == ["Milk", "eggs"]
    await planner.call("planner.lists.rename", list="Groceries", to="Food")
    assert list((await phone.collections()).items())[3:] == [("0F3A/", "Food")]
    assert await phone.status("DELETE", "0F3A/") == 204
    assert (await planner.titles(), len(await phone.collections())) == ([], 3)
    assert len(await planner.titles(deleted=True)) == 2


async def test_a_planner_move_leaves_one_list_and_reaches_the_other(planner, phone):
    await phone.put("todos/a.ics", todo("a", "Tax", "X-MINE:1"))
    token = (await phone.sync("todos/")).token
    await planner.update(await only(planner), list="Money")
    assert await phone.sync("todos/", token) == {f"{HOME}todos/a.ics": None}
    assert "X-MINE:1" in await phone.get("money/a.ics")


async def test_one_uid_in_two_lists_is_one_item_and_soon_in_one_list(planner, phone):
    await phone.make("work/", "Work", "VTODO")
    for path in ("todos/a.ics", "work/a.ics"):
        await phone.put(path, todo("a", "Tax"))
    item = await only(planner)
    assert await phone.titles("todos/") == await phone.titles("work/") == ["Tax"]
    await planner.clock.advance(HOUR)
    assert (await phone.titles("todos/"), item["list"]) == ([], "Work")


async def test_deleting_a_copy_leaves_the_todo_where_it_was(planner, phone):
    await phone.make("work/", "Work", "VTODO")
    for path in ("todos/a.ics", "work/a.ics"):
        await phone.put(path, todo("a", "Tax"))
    await phone.edit("work/a.ics", "SUMMARY:Copy of Tax")
    await phone.send("DELETE", "work/a.ics")
    await planner.clock.advance(HOUR)
    assert (await phone.titles("todos/"), (await only(planner))["list"]) == (["Tax"], None)


async def test_moving_an_old_copy_does_not_undo_an_edit(planner, phone):
    await phone.make("work/", "Work", "VTODO")
    await phone.put("todos/a.ics", todo("a", "Tax"))
    await planner.update(await only(planner), title="Tax return")
    await phone.put("work/a.ics", todo("a", "Tax"))
    assert await planner.titles(list="Work") == await phone.titles("work/") == ["Tax return"]


async def test_a_change_of_event_lead_reaches_the_alarms(planner, phone):
    await planner.add(kind="event", title="Dentist", at="2027-01-05T10:00")
    assert value((await phone.only("events/"))[1], "TRIGGER") == "-PT10M"
    await planner.call("planner.settings", event_lead=30)
    assert value((await phone.only("events/"))[1], "TRIGGER") == "-PT30M"
