"""Each app's requests, replayed from its source or from recordings. No app is run here."""

import pytest

from tests.dav.client import HOME, Multistatus, component, prop, todo, value, xml
from tests.dav.habits import (
    BERLIN,
    HABITS,
    apple_dismisses,
    apple_snoozes,
    completed,
    mozilla_dismisses,
    mozilla_snoozes,
    new_uid_for_the_next,
    next_day,
    tasks_org,
    tasks_org_leaving_it_to_the_server,
    thunderbird,
    tick,
)

TODOS = '<C:comp-filter name="VTODO"/>'


def local_names(element):
    return {one.get("name") or one.tag.rpartition("}")[2] for one in element.iter()}


async def test_an_iphone_finds_its_lists_and_follows_them(planner, served, phone):
    await planner.add("todo milk", list="Shop")
    for start in ("/.well-known/caldav", "/"):
        redirect = await served.http.request("PROPFIND", start)
        assert (redirect.status_code, redirect.headers["location"]) == (301, "/dav/")
    found = await phone.propfind("/dav/", "D:current-user-principal", "D:principal-URL", depth="0")
    [principal] = found.texts("current-user-principal").values()
    assert "calendar-access" in (await phone.send("OPTIONS", principal)).headers["dav"]
    asked = ("C:calendar-home-set", "C:calendar-user-address-set", "CS:dropbox-home-URL")
    found = await phone.propfind(principal, *asked, depth="0")
    assert found.texts("calendar-home-set") == {principal: HOME}
    assert found.statuses["dropbox-home-URL"] == 404
    assert await phone.status("REPORT", "/dav/", xml("D:principal-search-property-set")) == 200

    asked = ("D:resourcetype", "C:supported-calendar-component-set", "D:supported-report-set")
    found = await phone.propfind("", *asked, "D:current-user-privilege-set", "D:owner")
    assert "calendar" not in local_names(found[HOME]["resourcetype"])
    shop = set().union(*map(local_names, found[f"{HOME}shop/"].values()))
    assert {"calendar", "VTODO", "sync-collection", "write"} <= shop and "VEVENT" not in shop
    order = await phone.proppatch("shop/", "<A:calendar-order>2</A:calendar-order>")
    alarms = await phone.proppatch(
        "", "<C:default-alarm-vevent-date>x</C:default-alarm-vevent-date>"
    )
    assert [*order.statuses.values(), *alarms.statuses.values()] == [200, 200]
    [text] = (
        (await phone.multiget("shop/", await phone.sync("shop/"))).texts("calendar-data").values()
    )
    assert value(text, "SUMMARY") == "milk"


async def test_tasks_org_makes_a_list_and_writes_with_no_conditions(planner, phone):
    content = (
        "<D:resourcetype><D:collection/><C:calendar/></D:resourcetype>"
        "<D:displayname>Garden</D:displayname><A:calendar-color>#00FF00FF</A:calendar-color>"
        '<C:supported-calendar-component-set><C:comp name="VTODO"/>'
        "</C:supported-calendar-component-set>"
    )
    body = xml("D:mkcol", f"<D:set><D:prop>{content}</D:prop></D:set>")
    assert await phone.status("MKCOL", "4711/", body) == 201
    tags = set()
    for title in ("Mow", "Mow the lawn"):
        await phone.put("4711/1.ics", todo("1", title))
        tags |= set((await phone.propfind("4711/", "CS:getctag")).texts("getctag").values())
    assert len(tags) == 2
    assert await planner.titles(list="Garden") == await phone.titles("4711/", TODOS)


async def test_davx5_asks_for_the_last_90_days_of_events(planner, phone):
    await planner.add(kind="event", title="Old", at="2026-01-05T10:00")
    await planner.add(kind="event", title="Weekly", at="2026-01-05T10:00", repeat="every week")
    since = '<C:comp-filter name="VEVENT"><C:time-range start="20261006T000000Z"/></C:comp-filter>'
    [text] = (await phone.query("events/", since)).values()
    assert value(text, "SUMMARY") == "Weekly"
    assert "TZID:Europe/Berlin" in text and "BEGIN:STANDARD" in text


async def test_thunderbird_asks_the_parent_for_options_and_syncs_at_depth_1(planner, phone):
    await planner.add("todo tax tomorrow at 9am")
    assert await phone.status("OPTIONS", "") == 200
    content = (
        f"<D:sync-token/><D:sync-level>1</D:sync-level>{prop('D:getcontenttype', 'D:getetag')}"
    )
    response = await phone.send("REPORT", "todos/", xml("D:sync-collection", content), depth="1")
    [(href, type)] = Multistatus(response).texts("getcontenttype").items()
    assert type.startswith("text/calendar")
    assert "BEGIN:VALARM" in await phone.get(href)


async def apple_moves(phone, name):
    destination = f"https://planner.example.org{HOME}work/{name}"
    assert await phone.status("MOVE", f"todos/{name}", destination=destination) == 201


async def put_then_delete(phone, name):
    await phone.put(f"work/{name}", await phone.get(f"todos/{name}"))
    assert await phone.status("DELETE", f"todos/{name}") == 204


async def delete_then_put(phone, name):
    text = await phone.get(f"todos/{name}")
    assert await phone.status("DELETE", f"todos/{name}") == 204
    await phone.put(f"work/{name}", text)


@pytest.mark.parametrize("move", [apple_moves, put_then_delete, delete_then_put])
async def test_a_moved_todo_is_the_same_item_and_keeps_its_subtasks(planner, phone, move):
    parent = await planner.add("todo pack", escalate_max=9)
    child = await planner.add("todo socks", parent=parent["id"])
    await phone.make("work/", "Work", "VTODO")
    token = (await phone.sync("todos/")).token
    await move(phone, f"{parent['id']}.ics")
    name = f"{child['id']}.ics"
    if await phone.status("GET", f"todos/{name}") == 200:
        await move(phone, name)
    items = await planner.call("planner.list", state="all")
    assert {one["id"]: (one["list"], one["parent"], one["escalate_max"]) for one in items} == {
        parent["id"]: ("Work", None, 9),
        child["id"]: ("Work", parent["id"], None),
    }
    assert list((await phone.sync("todos/", token)).values()) == [None, None]
    assert await phone.titles("work/") == ["pack", "socks"]


async def rounds_on(phone, path):
    texts = (await phone.query(path)).values()
    assert all(text.count("BEGIN:VTODO") == 1 for text in texts)
    return sorted(
        (value(text, "DUE")[6:8], value(text, "STATUS"), bool(value(text, "RRULE")))
        for text in texts
    )


@pytest.mark.parametrize("habit", HABITS)
async def test_ticking_a_repeating_todo_gives_one_next_round(planner, phone, habit):
    first = await planner.add("todo feed the dog every day at 7pm", escalate_max=0)
    await planner.run_until("Mon 19:10")
    await tick(phone, "todos/", habit, "20270104T180500Z")
    done, coming = await planner.call("planner.list", state="all")
    assert (done["id"], done["state"]) == (first["id"], "done")
    assert planner.text(done["done_at"]) == "Mon 19:05"
    assert (coming["state"], coming["series"], coming["escalate_max"]) == ("open", first["id"], 0)
    assert await planner.call("planner.ringing") == []
    assert await planner.upcoming(hours=30) == ["Tue 19:00"]
    assert await rounds_on(phone, "todos/") == [
        ("04", "COMPLETED", False),
        ("05", "NEEDS-ACTION", True),
    ]


@pytest.mark.parametrize("habit", HABITS)
async def test_ticking_a_repeating_reminder_answers_its_ring(planner, phone, habit):
    item = await planner.add("remind me to take pills every day at 7pm")
    await planner.run_until("Mon 19:10")
    await tick(phone, "reminders/", habit, "20270104T180500Z")
    [firing] = await planner.firings(item)
    assert (firing["action"], firing["by"]) == ("done", "CalDAV (phone)")
    assert [one["id"] for one in await planner.call("planner.list")] == [item["id"]]
    assert await planner.upcoming(hours=30) == ["Tue 19:00"]
    rounds = await rounds_on(phone, "reminders/")
    assert [one for one in rounds if one[1] != "COMPLETED"] == [("05", "NEEDS-ACTION", True)]


@pytest.mark.parametrize("habit", [tasks_org, thunderbird, new_uid_for_the_next])
@pytest.mark.parametrize("words", ["todo take pills", "remind me to take pills"])
async def test_a_tick_that_syncs_a_day_late_leaves_the_later_dose_ringing(
    planner, phone, habit, words
):
    await planner.add(f"{words} every day at 7pm")
    path = "todos/" if words.startswith("todo") else "reminders/"
    seen = await phone.only(path)
    await planner.run_until("Tue 19:02")
    await tick(phone, path, habit, "20270104T180500Z", seen)
    await planner.run_until("Tue 19:03")
    [ring] = await planner.call("planner.ringing")
    assert planner.text(ring["due"] * 1000) == "Tue 19:00"
    assert len(await planner.titles()) == 1


@pytest.mark.parametrize("first", [tasks_org, new_uid_for_the_next, None])
async def test_a_round_that_was_ticked_elsewhere_too_has_one_next_round(planner, phone, first):
    item = await planner.add("todo feed the dog every day at 7pm")
    _, text = await phone.only("todos/")
    await (tick(phone, "todos/", first, "20270104T050000Z") if first else planner.done(item))
    # The late client's write of the ticked round fails its If-Match, but its new todo has none.
    await phone.put("todos/late.ics", next_day(text, "UID:late"))
    assert await planner.upcoming(hours=40) == ["Tue 19:00"]
    assert len(await phone.query("todos/")) == 2


@pytest.mark.parametrize("habit", HABITS)
async def test_each_way_of_ticking_works_on_the_round_after_too(planner, phone, habit):
    await planner.done(await planner.add(title="Feed", due="2027-01-03T19:00", repeat="every day"))
    texts = await phone.query("todos/")
    [seen] = [(href, text) for href, text in texts.items() if "NEEDS-ACTION" in text]
    await tick(phone, "todos/", habit, "20270104T050000Z", seen)
    assert [one[:2] for one in await rounds_on(phone, "todos/")] == [
        ("03", "COMPLETED"),
        ("04", "COMPLETED"),
        ("05", "NEEDS-ACTION"),
    ]


@pytest.mark.parametrize("path", ["todos/", "reminders/"])
async def test_a_repeat_whose_time_has_seconds_has_one_next_round(planner, phone, path):
    def daily(uid, day):
        return todo(uid, "Pills", f"DUE:202701{day}T180059Z", "RRULE:FREQ=DAILY")

    await phone.put(f"{path}first.ics", daily("first", "04"))
    await planner.run_until("Mon 19:10")
    await phone.put(f"{path}next.ics", daily("next", "05"))
    await phone.put(f"{path}first.ics", completed(daily("first", "04"), "20270104T180500Z"))
    assert await planner.titles() == ["Pills"]
    texts = (await phone.query(path)).values()
    dues = [value(text, "DUE") for text in texts if value(text, "STATUS") != "COMPLETED"]
    assert dues == ["20270105T180059Z"]


async def test_skipping_one_round_keeps_another_that_the_client_cannot_see(planner, phone):
    item = await planner.add("remind me to take pills every day at 7pm")
    await planner.update(item, round="2027-01-06T19:00", at="2027-01-06T17:00")
    await phone.edit((await phone.only("reminders/"))[0], f"EXDATE{BERLIN}20270105T190000")
    assert await planner.upcoming(hours=72) == ["Mon 19:00", "Wed 17:00"]


async def test_the_last_tick_of_a_reminder_finishes_it(planner, phone):
    await planner.add("remind me to take pills every day at 7pm for 2 days")
    await planner.run_until("Tue 19:10")
    await tick(phone, "reminders/", tasks_org_leaving_it_to_the_server, "20270105T180500Z")
    assert await planner.titles() == []
    assert await rounds_on(phone, "reminders/") == [("05", "COMPLETED", False)]


async def test_one_of_two_daily_doses_can_be_put_off(planner, phone):
    await planner.add("remind me to take pills every day at 8am and 8pm")
    href, _ = await phone.only("reminders/")
    await phone.edit(href, f"DTSTART{BERLIN}20270104T090000", f"DUE{BERLIN}20270104T090000")
    assert await planner.upcoming(hours=30) == ["Mon 09:00", "Mon 20:00", "Tue 08:00"]


async def test_tasks_org_counts_a_rule_down_to_its_end(planner, phone):
    due = f"DUE{BERLIN}2027010{{}}T190000"
    await phone.put("todos/a.ics", todo("a", "Dose", due.format(4), "RRULE:FREQ=DAILY;COUNT=3"))
    for day, count in [(5, 2), (6, 1)]:
        await phone.edit("todos/a.ics", due.format(day), f"RRULE:FREQ=DAILY;COUNT={count}")
    await phone.edit("todos/a.ics", "STATUS:COMPLETED")
    items = await planner.call("planner.list", state="all")
    assert [(one["due"][-1], one["state"]) for one in items] == [(day, "done") for day in "456"]


async def test_a_repeat_that_is_put_off_to_another_day_is_not_ticked(planner, phone):
    await phone.put(
        "todos/a.ics", todo("a", "Bins", "DUE;VALUE=DATE:20270105", "RRULE:FREQ=WEEKLY")
    )
    await phone.edit("todos/a.ics", "DUE;VALUE=DATE:20270107")
    assert [one["due"] for one in await planner.call("planner.list", state="all")] == ["2027-01-07"]


async def test_jtx_board_names_a_days_round_without_its_type(planner, phone):
    text = todo("a", "Bins", "DTSTART;VALUE=DATE:20270104", "RRULE:FREQ=WEEKLY")
    await phone.put("todos/a.ics", text)
    override = component("VTODO", "a", "Bins", "RECURRENCE-ID:20270104", "STATUS:COMPLETED")
    response = await phone.put("todos/a.ics", text.replace("END:VCAL", f"{override}\r\nEND:VCAL"))
    assert "etag" not in response.headers
    assert await rounds_on(phone, "todos/") == [
        ("04", "COMPLETED", False),
        ("11", "NEEDS-ACTION", True),
    ]


async def test_subtasks_go_on_with_a_todo_that_tasks_org_moves_on(planner, phone):
    await phone.put(
        "todos/a.ics", todo("a", "Clean", "DUE;VALUE=DATE:20270104", "RRULE:FREQ=WEEKLY")
    )
    await phone.put("todos/b.ics", todo("b", "Sink", "RELATED-TO:a", "STATUS:COMPLETED"))
    await phone.edit("todos/a.ics", "DUE;VALUE=DATE:20270111")
    await phone.put("todos/b.ics", todo("b", "Sink", "RELATED-TO:a"))
    parent, child = await planner.call("planner.list")
    assert (parent["due"], child["parent"]) == ("2027-01-11", parent["id"])
    assert len(await phone.query("todos/")) == 4


async def test_unticking_a_round_takes_the_next_one_back(planner, phone):
    await planner.add("todo feed the dog every day at 7pm")
    href, _ = await phone.only("todos/")
    await tick(phone, "todos/", tasks_org_leaving_it_to_the_server, "20270104T050000Z")
    await phone.edit(href, "STATUS:NEEDS-ACTION", without=["COMPLETED"])
    assert await rounds_on(phone, "todos/") == [("04", "NEEDS-ACTION", True)]


async def test_two_doses_of_one_name_stay_two(planner, phone):
    await planner.add("todo pills every day at 7pm")
    await tick(phone, "todos/", tasks_org_leaving_it_to_the_server, "20270104T050000Z")
    await phone.put(
        "todos/b.ics", todo("b", "pills", f"DUE{BERLIN}20270105T080000", "RRULE:FREQ=DAILY")
    )
    assert await planner.upcoming(hours=40) == ["Tue 08:00", "Tue 19:00"]


ITEMS = {
    "reminders/": {"kind": "reminder", "at": "2027-01-04T09:00"},
    "todos/": {"kind": "todo", "at": "2027-01-04T09:00"},
    "events/": {"kind": "event", "at": "2027-01-04T10:00", "alerts": [60]},
}


@pytest.mark.parametrize("dismiss", [apple_dismisses, mozilla_dismisses])
async def test_dismissing_ends_the_ring_and_cancels_no_item(planner, phone, dismiss):
    items = [await planner.add(title="Call", **fields) for fields in ITEMS.values()]
    await planner.run_until("Mon 09:02")
    for path in ITEMS:
        href, text = await phone.only(path)
        await phone.put(href, dismiss(text, "20270104T080100Z"))
        assert "20270104T080100Z" in await phone.get(href)
    await planner.run_until("Mon 09:30")
    assert await planner.rings() == ["Mon 09:00"] * 3
    assert [(await planner.get(item))["state"] for item in items] == ["open"] * 3


@pytest.mark.parametrize("snooze", [apple_snoozes, mozilla_snoozes])
async def test_snoozing_rings_again_at_the_phones_time(planner, phone, snooze):
    for fields in ITEMS.values():
        await planner.add(title="Call", **fields)
    await planner.run_until("Mon 09:02")
    for path in ITEMS:
        href, text = await phone.only(path)
        await phone.put(href, snooze(text, "20270104T080100Z", "20270104T083000Z"))
    await planner.run_until("Mon 09:31")
    assert await planner.rings() == ["Mon 09:00"] * 3 + ["Mon 09:30"] * 3


async def test_a_dismissal_that_syncs_late_leaves_a_later_ring(planner, phone):
    await planner.add(kind="event", title="Dose", at="2027-01-04T09:00", repeat="every day")
    await planner.run_until("Tue 08:51")
    href, text = await phone.only("events/")
    await phone.put(href, mozilla_dismisses(text, "20270104T075100Z"))
    assert len(await planner.call("planner.ringing")) == 1


async def test_a_snooze_in_the_planner_reaches_the_phone_which_can_end_it(planner, phone):
    item = await planner.add(title="Call", **ITEMS["reminders/"])
    await planner.run_until("Mon 09:02")
    await planner.snooze(item, minutes=30)
    href, text = await phone.only("reminders/")
    assert value(text, "X-MOZ-SNOOZE-TIME") == "20270104T083200Z"
    await phone.put(href, mozilla_dismisses(text, "20270104T080200Z"))
    assert (await planner.upcoming(), await planner.titles()) == ([], ["Call"])
