"""Adding, listing, changing and deleting; settings; and what is refused."""

import pytest

from tests.story import DAY, refused


async def test_an_item_has_every_field_and_unset_ones_are_null(planner):
    item = await planner.add("alarm 7am")
    now, at = planner.clock.now(), planner.ms("Mon 07:00")
    assert {name: value for name, value in item.items() if value is not None} == {
        "id": item["id"],
        "kind": "alarm",
        "title": "Alarm",
        "state": "open",
        "priority": 0,
        "tags": [],
        "pinned": False,
        "at": at,
        "next_fire": at,
        "tz": "Europe/Berlin",
        "floating": True,
        "wall": "07:00",
        "date": "2027-01-04",
        "source": "cli",
        "created": now,
        "updated": now,
        "exceptions": [],
        "revision": 1,
    }
    assert {"body", "repeat", "snooze_until", "done_at", "added_by", "series"} <= item.keys()
    added = {"item": item["id"], "kind": "alarm", "title": "Alarm", "at": at}
    assert await planner.events("planner.added") == [added]


async def test_the_planner_declares_four_types_and_an_item_is_its_record(planner):
    types = (await planner.call("records.types"))["types"]
    own = {type["name"]: type["system"] for type in types if type["module"] == "planner"}
    assert own == {"reminder": False, "note": False, "planner_firing": True, "planner_state": True}
    item = await planner.add("remind me to stretch at 9am")
    data = (await planner.call("records.get", type="reminder", id=item["id"]))["data"]
    assert data["at"].startswith("2027-01-04T08:00:00") and data["next_fire"] == item["at"]


async def test_fields_win_over_the_words(planner):
    item = await planner.add("remind me to stretch at 9am", title="Bend", wall="10:00")
    assert (item["title"], item["at"]) == ("Bend", planner.ms("Mon 10:00"))


async def test_a_note_keeps_its_markdown_and_never_rings(planner):
    body = "# Packing\r\n\n- socks  \n"
    note = await planner.add(kind="note", body=body, at="7am")
    await planner.restart(at="Mon 07:00")
    assert ((await planner.get(note))["body"], note["title"]) == (body, "Packing")
    assert await planner.rings() == []


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"wall": "25:00"}, ['"25:00"', "7:00"]),
        ({"at": "2027-02-30"}, ["2027-02-30"]),
        ({"at": 1_799_137_800}, ["milliseconds"]),
        ({"at": "9am", "in_ms": 5}, ["in_ms"]),
        ({"at": "2027-01-05T09:00", "date": "2027-01-06"}, ["disagrees"]),
        ({"at": "9am", "tz": "Europe/Berlim"}, ["Europe/Berlim", "Europe/Berlin"]),
        ({"repeat": {"every": "fortnight"}}, ["fortnight"]),
        ({"repeat": {"every": "day", "interval": 0}}, ["interval"]),
        ({"repeat": {"every": "day", "until": "2026-01-01"}}, ["until"]),
        ({"repeat": {"rrule": "FREQ=SECONDLY"}}, ["SECONDLY"]),
        ({"kind": "timer", "duration_ms": 999}, ["1 second"]),
        ({"kind": "timer", "duration_ms": 30 * DAY + 1}, ["30 days"]),
        ({"kind": "alarm"}, ["no time"]),
        ({"kind": "memo"}, ['"memo"', "note"]),
        ({"title": "x" * 501}, ["501", "500"]),
        ({"body": "x" * 100_001}, ["100,000"]),
        ({"list": "x" * 81}, ["80"]),
        ({"tags": list("abcdefghijklmnopqrstu")}, ["20"]),
        ({"tags": ["x" * 41]}, ["40"]),
        ({"priority": 4}, ["0 to 3"]),
        ({"at": "9am", "quiet": "late"}, ['"late"']),
        ({"at": "9am", "escalate_after": 1441}, ["1,440"]),
        ({"titel": "x"}, ["titel", "title"]),
        ({"source": "deck"}, ["source"]),
        ({"next_fire": 1}, ["next_fire"]),
    ],
)
async def test_a_bad_add_names_its_cause_and_changes_nothing(planner, fields, words):
    before = await planner.log()
    with refused("bad_input", *words):
        await planner.call("planner.add", {"title": "thing"} | fields)
    assert await planner.log() == before


async def test_a_time_that_could_be_two_is_never_guessed(planner):
    with refused("ambiguous"):
        await planner.add("remind me to pay on 03/04/2027 at 9am")


async def test_an_update_announces_its_fields_and_null_clears_one(planner):
    item = await planner.add("remind me to stretch at 9am", project="health")
    changed = await planner.update(item, project=None, tags=["#Back", "back"])
    assert (changed["project"], changed["tags"], changed["at"]) == (None, ["Back"], item["at"])
    told = {"item": item["id"], "kind": "reminder", "fields": ["project", "tags"]}
    assert await planner.events("planner.changed") == [told]


async def test_a_bad_update_changes_nothing(planner):
    item = await planner.add("remind me to stretch at 9am")
    with refused("bad_input", "in the past"):
        await planner.update(item, title="Bend", at="2027-01-03T09:00")
    assert await planner.get(item) == item


async def test_a_reopened_one_off_rings_at_its_time(planner):
    item = await planner.add("remind me to stretch at 9am")
    await planner.done(item)
    assert (await planner.update(item, state="open"))["done_at"] is None
    assert await planner.upcoming() == ["Mon 09:00"]


@pytest.mark.parametrize("tool", ["get", "update", "done", "snooze", "dismiss", "delete"])
async def test_an_unknown_id_is_not_found(planner, tool):
    with refused("not_found", "aaaaaaaaaaaa"):
        await planner.call(f"planner.{tool}", item="aaaaaaaaaaaa")


async def test_a_list_is_soonest_first_and_pages_on(planner):
    await planner.add(kind="note", title="note")
    await planner.clock.advance(1)
    await planner.add(kind="todo", title="some day")
    await planner.add(kind="event", title="lunch", at="12:00")
    await planner.add(kind="todo", title="march", due="2027-03-01")
    await planner.add(kind="alarm", title="up", at="07:00")
    paged, after = [], {}
    while page := await planner.call("planner.list", after, limit=2):
        paged, after = paged + [item["title"] for item in page], {"after": page[-1]["id"]}
    assert paged == await planner.titles() == ["up", "lunch", "march", "note", "some day"]


@pytest.mark.parametrize("kind", ["reminder", "todo", "note", "event"])
async def test_a_list_filters_every_kind(planner, kind):
    marks = {"list": "Home", "project": "p", "thread": "t", "pinned": True}
    await planner.add(kind=kind, title="plain", at="9am", caller="deck")
    item = await planner.add(kind=kind, title="x", body="Größe 50%", at="9am", tags=["A"], **marks)
    for name, value in (marks | {"list": "home", "tag": "#a", "source": "cli"}).items():
        assert await planner.titles(**{name: value}) == ["x"], name
    assert await planner.titles(search="GRÖßE 50%", kind=kind) == ["x"]
    await planner.done(item)
    assert (await planner.titles(), await planner.titles(state="done")) == (["plain"], ["x"])
    await planner.call("planner.delete", item=item["id"])
    assert await planner.titles(state="all") == ["plain"]
    assert await planner.titles(deleted=True) == ["x"]
    assert (await planner.call("planner.delete", item=item["id"], restore=True))["state"] == "done"


async def test_following_on_from_a_list_misses_nothing_and_repeats_nothing(planner):
    await planner.add("alarm 7am")
    listed = await planner.call("planner.list", cursor=True)
    later = await planner.add("alarm 8am")
    news = await planner.call("events.read", type="planner.*", after=listed["last_event"])
    assert [event["payload"]["item"] for event in news["events"]] == [later["id"]]


async def test_settings_have_defaults_and_outlast_a_restart(planner):
    defaults = {
        "timezone": "Europe/Berlin",
        "escalate_after": 5,
        "escalate_max": 3,
        "event_lead": 10,
        "stale_after": 1440,
        "quiet": None,
        "todo_wall": None,
        "date_order": None,
        "week_start": "monday",
        "clock": None,
    }
    defaults["trusted_agents"] = []
    assert await planner.call("planner.settings") == defaults
    with refused("bad_input", "1,440"):
        await planner.call("planner.settings", escalate_max=1, event_lead=1441)
    await planner.call("planner.settings", quiet="10pm - 7am")
    await planner.restart()
    assert await planner.call("planner.settings") == defaults | {"quiet": "22:00-07:00"}


async def test_with_the_kernel_off_only_parse_answers(planner):
    await planner.restart(enabled=False)
    assert (await planner.call("planner.parse", text="alarm 7am"))["kind"] == "alarm"
    with refused("unavailable"):
        await planner.call("planner.list")


async def test_a_field_gives_the_time_that_the_words_lack(planner):
    for text, fields, expected in [
        ("set an alarm", {"wall": "07:00"}, ("alarm", "Alarm", "Mon 07:00")),
        ("alarm tomorrow", {"wall": "06:30"}, ("alarm", "Alarm", "Tue 06:30")),
        ("event lunch", {"at": "1pm"}, ("event", "lunch", "Mon 13:00")),
        ("/later check the build", {"at": "+1h"}, ("task", "check the build", "Mon 07:00")),
        ("timer", {"in_ms": 60_000}, ("timer", "Timer", "Mon 06:01")),
        ("pasta", {"duration_ms": 60_000}, ("timer", "pasta", "Mon 06:01")),
    ]:
        item = await planner.add(text, **fields)
        assert (item["kind"], item["title"], planner.text(item["at"])) == expected
    for text in ("alarm 25:00", "note:"):
        with refused("ambiguous"):
            await planner.add(text, at="+1h")


async def test_sending_back_the_times_that_were_read_moves_nothing(planner):
    items = [
        await planner.add(title="seconds", at="2027-01-04T07:00:30", repeat="every day"),
        await planner.add("event standup every day at 9am"),
    ]
    await planner.run_until("Tue 12:00")
    for item in items:
        read = await planner.get(item)
        names = ("at", "wall", "date", "end", "repeat", "tz")
        await planner.update(item, **{name: read[name] for name in names})
        assert await planner.get(item) == read


async def test_next_leaves_out_a_round_that_was_skipped(planner):
    alarm = await planner.add("alarm 7am every day")
    await planner.done(alarm, skip=True)
    times = (await planner.update(alarm, title="Up"))["next"]
    assert [planner.text(at) for at in times] == ["Tue 07:00", "Wed 07:00", "Thu 07:00"]


async def test_listing_by_source_finds_records_made_from_outside(planner):
    await planner.call("records.create", type="note", data={"title": "raw"})
    await planner.add("todo mine tomorrow")
    await planner.add("todo theirs", caller="mcp")
    assert await planner.titles(source="cli") == ["mine", "raw"]
    assert await planner.titles(source="mcp") == ["theirs"]


async def test_a_note_of_several_lines_is_titled_by_its_first(planner):
    note = await planner.add("note Soup\n- leeks")
    assert (note["title"], note["body"]) == ("Soup", "Soup\n- leeks")
