"""Finding items: search, filters, and the names of lists and tags."""

import random

import pytest

from tests.promises import stores
from tests.story import DAY, HOUR, refused
from vyre_planner.store.search import SearchIndex


async def connect(planner, title, **more):
    data = {"title": title, "starts_at": "2027-01-05T09:00:00Z", "calendar": "work"} | more
    return await planner.call("records.create", type="event", data=data)


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("tickets passport", ["Passport and tickets"]),
        ("  PASSPORT,  tick ", ["Passport and tickets"]),
        ("tickets visa", []),
        ("#money", ["rent"]),
        ("money", ["rent", "lend money"]),
        ("cafe", ["lunch", "Café opens"]),
        ("CAFÉ", ["lunch", "Café opens"]),
        ("soren strasse", ["Søren’s address"]),
        ("soren's", ["Søren’s address"]),
        ("household rent", ["rent"]),
        ("budget room", ["Budget review"]),
        ("会議", ["明日の会議"]),
    ],
)
async def test_search_finds_all_the_words_wherever_they_are(planner, search, found):
    await planner.add(kind="event", title="lunch", at="tomorrow 1pm", where="Cafe Luna")
    await planner.add(kind="todo", title="rent", tags=["Money"], list="Household", due="friday")
    for title in ("Passport and tickets", "lend money", "Cafe\u0301 opens", "明日の会議"):
        await planner.add(kind="note", title=title)
    await planner.add(kind="note", title="Søren’s address", body="Lange Straße 3")
    await connect(planner, "Budget review", place="Room 4")
    titles = [title.replace("e\u0301", "é") for title in await planner.titles(search=search)]
    assert titles == found


async def test_only_a_search_shows_connected_meetings(planner):
    await connect(planner, "Standup")
    assert await planner.titles(search="standup") == ["Standup"]
    assert await planner.titles() == await planner.titles(due_before="friday") == []


async def test_search_sees_every_write_since_the_last_one(planner):
    todo, event = await planner.add("todo buy paint"), await planner.add("event paint friday 9am")
    assert await planner.titles(search="paint") == ["paint", "buy paint"]
    await planner.update(event, tags=["diy"])
    await planner.call("records.create", type="note", data={"title": "paint is blue"})
    await planner.call("tasks.complete", id=todo["id"])
    assert await planner.titles(search="paint") == ["paint", "paint is blue"]
    assert await planner.titles(search="#diy") == ["paint"]
    assert await planner.titles(search="paint", state="done") == ["buy paint"]
    await planner.call("planner.delete", item=event["id"])
    assert await planner.titles(search="paint") == ["paint is blue"]
    assert await planner.titles(search="PAINT #diy", deleted=True) == ["paint"]


@pytest.mark.parametrize("tz", ["Pacific/Auckland", "America/Los_Angeles"])
async def test_a_date_is_wholly_outside_due_before_and_due_after(open_planner, tz):
    planner = await open_planner(tz=tz)
    for day in ("Tue", "Wed", "Thu"):
        await planner.add(kind="todo", title=day, due=day)
        for wall in ("00:00", "23:59"):
            await planner.add(kind="todo", title=f"{day} {wall}", due=planner.ms(f"{day} {wall}"))
    await planner.add("todo some day")

    async def due(**bounds):
        return set(await planner.titles(**bounds))

    assert await due(due_before="wednesday") == {"Tue", "Tue 00:00", "Tue 23:59"}
    assert await due(due_after="wednesday") == {"Thu", "Thu 00:00", "Thu 23:59"}
    midnights = {"due_after": planner.ms("Wed 00:00"), "due_before": planner.ms("Thu 00:00")}
    assert await due(**midnights) == {"Wed", "Wed 23:59"}


async def test_overdue_is_what_was_left_undone(planner):
    words = ("todo dated today", "todo timed today 9am", "remind me at 8am to call", "todo none")
    for text in (*words, "alarm 7am every day", "event lunch today 1pm"):
        await planner.add(text)
    await planner.run_until("Mon 23:00")
    assert await planner.titles(overdue=True) == ["call", "timed"]
    await planner.run_until("Tue 00:00")
    assert await planner.titles(overdue=True, kind="todo") == ["dated", "timed"]
    assert await planner.titles(overdue=False) == await planner.titles()


async def test_priority_done_since_and_series(planner):
    for priority in range(4):
        await planner.add(kind="todo", title=f"level {priority}", priority=priority)
    assert set(await planner.titles(priority="medium")) == {"level 2", "level 3"}
    first = await planner.add("todo bins every day")
    await planner.done(first)
    await planner.run_until("Tue 09:00")
    [second] = await planner.call("planner.list", series=first["id"], state="open")
    await planner.done(second)
    assert [t["id"] for t in await planner.call("planner.list", done_since="today")] == [
        second["id"]
    ]
    assert await planner.titles(series=second["id"]) == ["bins"] * 3
    with refused("bad_input", "whenever"):
        await planner.titles(due_before="whenever")


@pytest.mark.parametrize("passive", [False, True])
async def test_pages_of_a_filtered_list_match_the_plain_list(planner, passive):
    await planner.restart(passive=passive)
    chance, items = random.Random(14), []
    for number in range(60):
        kind = chance.choice(["todo", "todo", "reminder", "note", "event"])
        fields = {"kind": kind, "title": f"item {number}", "priority": chance.randrange(4)}
        if kind != "note":
            fields |= {"in_ms": chance.randrange(1, 9) * 12 * HOUR}
            fields |= chance.choice([{}, {}, {"repeat": "every day"}])
        items.append(await planner.add(**fields))
        item = chance.choice(items)
        if (await planner.get(item))["state"] == "open" and chance.random() < 0.4:
            await planner.update(item, **chance.choice([{"state": "done"}, {"priority": 3}]))
        if number % 10 == 9:
            await planner.clock.advance(DAY // 3)
            state, found, after = chance.choice(["open", "all", "done"]), [], None
            while page := await planner.call(
                "planner.list", state=state, priority=2, limit=4, after=after
            ):
                found, after = found + page, page[-1]["id"]
            plain = await planner.call("planner.list", state=state, limit=500)
            assert found == [one for one in plain if one["priority"] >= 2]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ({"list": "SHOP"}, ["tea", "fair"]),
        ({"tag": "money"}, ["rent"]),
        ({"project": "move", "state": "all"}, ["boxes", "lease"]),
        ({"thread": "t1", "pinned": True}, ["rent"]),
        ({"kind": "timer"}, ["eggs"]),
        ({"source": "mcp"}, ["tea"]),
        ({"source": "deck"}, ["outside"]),
        ({"assignee": "kit"}, ["boxes"]),
    ],
)
async def test_a_filter_on_a_stored_field_needs_no_search_index(
    planner, monkeypatch, wanted, found
):
    await planner.add(kind="todo", title="tea", list="Shop", due="7am", caller="mcp")
    await planner.add(kind="event", title="fair", list="shop", at="8am")
    await planner.add(kind="note", title="rent", tags=["Money"], thread="t1", pinned=True)
    await planner.add(kind="todo", title="boxes", project="move", assignee="kit", due="9am")
    await planner.done(await planner.add(kind="todo", title="lease", project="move", thread="t1"))
    await planner.add(kind="timer", title="eggs", duration_ms=HOUR)
    await planner.call("records.create", type="note", data={"title": "outside"}, caller="deck")
    with monkeypatch.context() as patched:
        patched.delattr(SearchIndex, "_built")
        assert await planner.titles(**wanted) == found
    await planner.titles(search="anything", state="all")
    monkeypatch.delattr("vyre_planner.tools.lists.list_items")
    assert await planner.titles(**wanted) == found


async def test_lists_and_tags_are_counted_whatever_their_case(planner):
    for name in ("Shopping", "shopping", "Shopping", "home"):
        last = await planner.add(kind="todo", title="x", list=name, tags=["Money", name[0]])
    await planner.done(last)
    assert await planner.call("planner.lists") == {
        "lists": [{"name": "Shopping", "count": 3}],
        "tags": [{"name": "Money", "count": 3}, {"name": "S", "count": 3}],
    }
    assert (await planner.call("planner.lists", state="all"))["lists"][0]["name"] == "home"


async def test_a_list_is_renamed_with_its_finished_items(planner, monkeypatch):
    monkeypatch.setattr("vyre_planner.tools.lists._RENAMED_AT_ONCE", 2)
    await planner.add(kind="todo", title="the agent's", list="shop", caller="mcp")
    await planner.add(kind="note", title="its too", list="shop", caller="mcp")
    await planner.done(await planner.add(kind="todo", title="the person's", list="Shop"))
    with refused("denied", "the person's"):
        await planner.call("planner.lists.rename", list="shop", to="food", caller="mcp")
    assert await planner.titles(list="food", state="all") == []
    moved = await planner.call("planner.lists.rename", list="SHOP", to=" food ")
    assert moved == {"list": "food", "moved": 3}
    assert len(await planner.titles(list="food", state="all")) == 3
    assert await planner.events("planner.list-renamed") == [{"list": "SHOP", "to": "food"}]
    with refused("not_found", "shop"):
        await planner.call("planner.lists.rename", list="shop", to="food")


@pytest.mark.sqlite
async def test_every_item_of_a_format_1_store_is_found_by_its_title(tmp_path):
    story = stores.load((stores.SAMPLES / "1.sql").read_text("utf-8"), tmp_path / "home")
    await story.start()
    try:
        items = await story.call("planner.list", state="all")
        for item in items:
            assert item["title"] in await story.titles(state="all", search=item["title"].upper())
        assert len(items) == 9
    finally:
        await story.stop()
