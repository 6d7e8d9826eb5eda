"""WebDAV and CalDAV as their RFCs have them."""

import asyncio

from tests.dav.client import (
    HOME,
    Multistatus,
    alarm,
    calendar,
    component,
    event,
    prop,
    todo,
    value,
    xml,
)
from tests.story import DAY

MILK = todo("milk", "Milk")


async def test_a_resource_comes_back_byte_for_byte_with_its_etag(served, phone):
    text = todo("a", "Café <&> ]]>", "PRIORITY:2", "X-ODD;X-P=1:kept\\, too", "GEO:1.5;2.5")
    etag = (await phone.put("todos/a.ics", text, if_none_match="*")).headers["etag"]
    await served.restart()
    response = await phone.send("GET", "todos/a.ics")
    assert (response.text, response.headers["etag"]) == (text, etag)
    assert await phone.query("todos/") == {f"{HOME}todos/a.ics": text}
    assert await phone.status("GET", "todos/a.ics", if_none_match=etag) == 304


async def test_a_stale_write_is_412_and_changes_nothing(planner, phone):
    stale = (await phone.put("todos/a.ics", MILK)).headers["etag"]
    [item] = await planner.call("planner.list")
    await planner.update(item, title="Oat milk")
    assert await phone.status("PUT", "todos/a.ics", todo("milk", "Soy"), if_match=stale) == 412
    assert await phone.status("DELETE", "todos/a.ics", if_match=stale) == 412
    assert await phone.status("PUT", "todos/a.ics", MILK, if_none_match="*") == 412
    assert await phone.status("PUT", "todos/b.ics", todo("b", "B"), if_match="*") == 412
    assert await planner.titles() == await phone.titles("todos/") == ["Oat milk"]


async def test_of_two_writes_at_once_on_one_etag_one_wins(planner, phone):
    etag = (await phone.put("todos/a.ics", MILK)).headers["etag"]
    writes = [phone.status("PUT", "todos/a.ics", todo("milk", t), if_match=etag) for t in "AB"]
    statuses = await asyncio.gather(*writes)
    assert sorted(statuses) == [204, 412]
    assert await planner.titles() == ["AB"[statuses.index(204)]]


async def test_a_write_that_races_the_planner_never_undoes_its_edit(planner, phone):
    await phone.put("todos/a.ics", MILK)
    [item] = await planner.call("planner.list")

    async def edit(title, turns):
        for _ in range(turns):
            await planner.call("planner.get", item=item["id"])
        return await planner.update(item, title=title)

    for turns in range(10):
        etag = (await phone.send("GET", "todos/a.ics")).headers["etag"]
        write = phone.status("PUT", "todos/a.ics", todo("milk", f"Phone {turns}"), if_match=etag)
        status, _ = await asyncio.gather(write, edit(f"Deck {turns}", turns))
        assert status in (204, 412)
        assert await planner.titles() == await phone.titles("todos/") == [f"Deck {turns}"]


async def test_a_uid_keeps_to_one_name_in_a_collection(phone):
    await phone.put("todos/a.ics", MILK)
    for name, text in [("b.ics", MILK), ("a.ics", todo("other", "Milk"))]:
        response = await phone.send("PUT", f"todos/{name}", text)
        assert response.status_code == 409
        assert "no-uid-conflict" in response.text and f"{HOME}todos/a.ics" in response.text


async def test_a_name_may_have_any_character_in_either_spelling(phone):
    await phone.put("todos/a;b:c@d&e=f+g$h,i%2Fj%25.ics", MILK)
    href, _ = await phone.only("todos")
    assert href == f"{HOME}todos/a;b:c@d&e=f+g$h,i/j%.ics"
    assert await phone.get("todos/a%3Bb%3Ac%40d%26e%3Df%2Bg%24h%2Ci%2fj%25.ics") == MILK
    asked = [f"https://elsewhere.example{HOME}todos/a;b:c@d&e=f+g$h,i%2Fj%25.ics", f"{HOME}todos/x"]
    found = await phone.multiget("todos/", asked)
    assert (found.texts("calendar-data"), found[asked[1]]) == ({href: MILK}, None)


async def test_a_sync_token_gives_each_change_once_across_a_restart(planner, served, phone):
    kept, changed, deleted = [await planner.add(f"todo {name}") for name in ("one", "two", "six")]
    first = await phone.sync("todos/")
    assert len(first) == 3
    await served.stop()
    await planner.update(changed, title="ten")
    await planner.call("planner.delete", item=deleted["id"])
    await planner.add("todo elsewhere", list="Work")
    await served.restart()
    second = await phone.sync("todos/", first.token)
    assert {href: bool(found) for href, found in second.items()} == {
        f"{HOME}todos/{changed['id']}.ics": True,
        f"{HOME}todos/{deleted['id']}.ics": False,
    }
    await planner.update(kept, pinned=True)
    third = await phone.sync("todos/", second.token)
    assert (third, third.token) == ({}, second.token)
    tags = await phone.propfind("todos/", "CS:getctag", depth="0")
    assert tags.texts("getctag") == {f"{HOME}todos/": second.token}


async def test_a_sync_may_be_taken_in_parts(planner, phone):
    for number in range(5):
        await planner.add(kind="todo", title=f"Todo {number}")
    token, sizes = "", []
    for _ in range(3):
        part = await phone.sync("todos/", token, "<D:limit><D:nresults>2</D:nresults></D:limit>")
        token, sizes = part.token, [*sizes, (len(part.texts("getetag")), f"{HOME}todos/" in part)]
    assert sizes == [(2, True), (2, True), (1, False)]


async def test_a_token_that_cannot_be_answered_is_refused(planner, phone):
    await phone.put("todos/a.ics", MILK)
    old, other = (await phone.sync("todos/")).token, (await phone.sync("events/")).token
    await phone.send("DELETE", "todos/a.ics")
    recent = (await phone.sync("todos/")).token
    await planner.clock.jump(31 * DAY)
    for token in (old, other, "junk", recent + "0"):
        body = xml("D:sync-collection", f"<D:sync-token>{token}</D:sync-token>{prop('D:getetag')}")
        response = await phone.send("REPORT", "todos/", body)
        assert (response.status_code, "valid-sync-token" in response.text) == (403, True)
    assert await phone.sync("todos/", recent) == {}


async def test_proppatch_is_all_or_nothing_and_keeps_what_it_does_not_know(served, phone):
    colour = '<A:calendar-color symbolic-color="red">#FF0000FF</A:calendar-color>'
    refused = await phone.proppatch("todos/", colour + "<D:getetag>x</D:getetag>")
    assert refused.statuses == {"calendar-color": 424, "getetag": 403}
    assert (await phone.propfind("todos/", "A:calendar-color")).statuses == {"calendar-color": 404}
    assert (await phone.proppatch("todos/", colour)).statuses == {"calendar-color": 200}
    await served.restart()
    found = (await phone.propfind("todos/", "A:calendar-color"))[f"{HOME}todos/"]["calendar-color"]
    assert (found.text, found.attrib) == ("#FF0000FF", {"symbolic-color": "red"})


BAD_REQUESTS = [
    ("PUT", "todos/a.ics", "hello", 403, "valid-calendar-data"),
    ("PUT", "todos/a.ics", MILK[:-20], 403, "valid-calendar-data"),
    ("PUT", "todos/a.ics", todo("a", "Café").encode("latin-1"), 403, "UTF-8"),
    ("PUT", "todos/a.ics", MILK + todo("b", "B"), 403, "valid-calendar-object-resource"),
    ("PUT", "todos/a.ics", calendar(), 403, "valid-calendar-object-resource"),
    ("PUT", "todos/a.ics", event("a", "A"), 403, "supported-calendar-component"),
    ("PUT", "todos/a.ics", calendar(component("VJOURNAL", "a", "A")), 403, "VJOURNAL"),
    ("PUT", "todos/a.ics", todo("a", "x" * 1_000_000), 413, "1,000,000 bytes"),
    ("PUT", "nowhere/a.ics", MILK, 409, "nowhere"),
    ("PROPFIND", "", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', 400, "no entities"),
    ("PROPFIND", "", "<!DOCTYPE a><a/>".encode("utf-16"), 400, "no entities"),
    ("PROPFIND", "", "<a>" * 40 + "</a>" * 40, 413, "32 levels"),
    ("PROPFIND", "", "<a>", 400, "not XML"),
    ("PROPFIND", "nowhere/", "", 404, "nowhere"),
    ("PROPFIND", "/dav/calendars/dad/", "", 404, "dad"),
    ("REPORT", "todos/", xml("D:expand-property"), 403, "supported-report"),
    ("MKCALENDAR", "todos/", "", 405, "exists"),
    ("MKCALENDAR", "todos/inner/", "", 403, "calendar home"),
    ("DELETE", "reminders/", "", 403, "always there"),
    ("LOCK", "todos/", "", 405, "LOCK"),
]


async def test_a_bad_request_is_refused_with_its_reason(planner, phone):
    for method, path, body, status, words in BAD_REQUESTS:
        response = await phone.send(method, path, body)
        assert (response.status_code, words in response.text) == (status, True), response.text
    assert await planner.titles(state="all") == []


async def test_a_calendar_as_other_programs_save_it_reads_the_same(planner, phone):
    text = todo("a", "Café au lait", "DUE;VALUE=DATE:20270105")
    variants = [
        text.replace("\r\n", "\n"),
        "\ufeff" + text,
        text.replace("SUMMARY", "summary").replace("VTODO", "vtodo"),
        text.encode().replace(b"\xc3\xa9", b"\xc3\r\n \xa9"),
        text.replace("lait", "la\x00it"),
    ]
    for variant in variants:
        await phone.put("todos/a.ics", variant)
        [item] = await planner.call("planner.list")
        assert (item["title"], item["due"]) == ("Café au lait", "2027-01-05")
        assert len(await phone.query("todos/")) == 1
        await phone.send("DELETE", "todos/a.ics")


def during(name, start, end, inner=None):
    span = f'<C:time-range start="{start}00Z" end="{end}00Z"/>'
    content = f'<C:comp-filter name="{inner}">{span}</C:comp-filter>' if inner else span
    return f'<C:comp-filter name="{name}">{content}</C:comp-filter>'


STANDUP = calendar(
    component(
        "VEVENT",
        *("standup", "Standup", "DTSTART;TZID=Europe/Berlin:20270301T090000", "DURATION:PT30M"),
        *("RRULE:FREQ=WEEKLY", "EXDATE;TZID=Europe/Berlin:20270308T090000", alarm(":-P1D")),
    ),
    component(
        "VEVENT",
        *("standup", "Late standup", "RECURRENCE-ID;TZID=Europe/Berlin:20270315T090000"),
        *("DTSTART:20270316T120000Z", "DTEND:20270316T130000Z"),
    ),
)


async def test_a_time_range_follows_rules_exceptions_and_zones(phone):
    await phone.put("events/a.ics", STANDUP)
    await phone.put("events/b.ics", event("b", "Holiday", "DTSTART;VALUE=DATE:20270310"))
    expected = {
        ("20270301T0815", "20270301T0820"): ["Standup"],
        ("20270301T0830", "20270309T2300"): [],
        ("20270309T2300", "20270309T2301"): ["Holiday"],
        ("20270315T0000", "20270316T1200"): [],
        ("20270316T1200", "20270316T1201"): ["Standup"],
        ("20270329T0700", "20270329T0701"): ["Standup"],
        ("20990302T0800", "20990302T0801"): ["Standup"],
    }
    for span, titles in expected.items():
        assert await phone.titles("events/", during("VEVENT", *span)) == titles, span
    assert await phone.titles("events/", during("VTODO", "20270101T0000", "20280101T0000")) == []
    for start, titles in [("20270228T0800", ["Standup"]), ("20270228T0801", [])]:
        assert (
            await phone.titles("events/", during("VEVENT", start, "20270302T0000", "VALARM"))
            == titles
        )


async def test_a_series_is_expanded_and_gives_busy_times(phone):
    await phone.put("events/a.ics", STANDUP)
    span = 'start="20270301T000000Z" end="20270323T000000Z"'
    data = f"<C:calendar-data><C:expand {span}/></C:calendar-data>"
    [text] = (await phone.query("events/", data=data)).values()
    starts = [value(part, "DTSTART") for part in text.split("BEGIN:VEVENT")[1:]]
    assert starts == ["20270301T080000Z", "20270316T120000Z", "20270322T080000Z"]
    assert "RRULE" not in text
    busy = await phone.send(
        "REPORT", "events/", xml("C:free-busy-query", f"<C:time-range {span}/>")
    )
    assert busy.text.count("FREEBUSY:2027") == 3
    assert "FREEBUSY:20270316T120000Z/20270316T130000Z" in busy.text


async def test_a_query_filters_by_text_and_by_absence(phone):
    await phone.put("todos/a.ics", todo("a", "Milk", "CATEGORIES:Shop"))
    await phone.put("todos/b.ics", todo("b", "Tax", "COMPLETED:20270102T000000Z"))

    async def having(name, test):
        inner = f'<C:prop-filter name="{name}">{test}</C:prop-filter>'
        return await phone.titles("todos/", f'<C:comp-filter name="VTODO">{inner}</C:comp-filter>')

    assert await having("COMPLETED", "<C:is-not-defined/>") == ["Milk"]
    assert await having("CATEGORIES", "<C:text-match>shop</C:text-match>") == ["Milk"]
    assert await having("SUMMARY", '<C:text-match collation="i;octet">milk</C:text-match>') == []
    negated = '<C:text-match negate-condition="yes">milk</C:text-match>'
    assert await having("SUMMARY", negated) == ["Tax"]


async def test_allprop_is_the_default(phone):
    found = Multistatus(await phone.send("PROPFIND", "todos", depth="0"))
    assert {"resourcetype", "displayname", "sync-token"} <= found[f"{HOME}todos/"].keys()
