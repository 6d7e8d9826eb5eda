import random

import pytest

from tests.conformance.probe import DAY, NOW
from tests.story import refused


async def test_each_write_gives_the_record_and_emits_its_event(space):
    book = await space.book(pages=1)
    head = {"id": book["id"], "type": "book", "version": 1, "created": NOW, "updated": NOW}
    assert book == {**head, "data": {"title": "Atlas", "pages": 1}} == await space.on("get", book)
    changed = await space.on("update", book, data={"pages": None, "read": True}, version=1)
    assert changed["data"] == {"title": "Atlas", "read": True}
    await space.on("delete", book, by="deck")
    with refused("not_found", "Restore it"):
        await space.on("get", book)
    assert (await space.on("restore", book))["data"] == changed["data"]
    acts = [("created", "cli"), ("updated", "cli"), ("deleted", "deck"), ("restored", "cli")]
    assert [(e["type"], e["actor"], e["payload"]) for e in await space.events()] == [
        (f"book.{act}", actor, {"id": book["id"], "version": version})
        for version, (act, actor) in enumerate(acts, 1)
    ]


async def test_a_bad_field_is_named_and_nothing_is_stored(space):
    nested = []
    for _ in range(500):
        nested = [nested]
    for data, words in [
        ({"title": None}, "needs title"),
        ({"title": 7}, "book.title cannot be 7"),
        ({"title": "\ud800"}, "not Unicode"),
        ({"page": 7}, "Did you mean 'pages'"),
        ({"pages": True}, "a number"),
        ({"pages": float("nan")}, "a number"),
        ({"read": "yes"}, "true or false"),
        ({"state": "lost"}, "one of in, out"),
        ({"due": "2027-02-30T07:00:00Z"}, "ISO 8601"),
        ({"due": "2027-01-04T07:00:00"}, "with an offset"),
        ({"due": NOW}, "ISO 8601"),
        ({"extra": object()}, "JSON"),
        ({"extra": nested}, "nested"),
        ({"sequel": "a" * 12}, "which is no book"),
    ]:
        with refused("bad_input", words):
            await space.book(**data)
    assert (await space.titles(), await space.events(), space.kernel.problems()) == ([], [], [])


async def test_a_datetime_is_kept_in_utc(space):
    for given, stored in [
        ("2027-01-04T07:00:00Z", "2027-01-04T07:00:00Z"),
        ("2027-01-04T07:00:00.000Z", "2027-01-04T07:00:00.000Z"),
        ("2027-01-04T08:00:00.250+01:00", "2027-01-04T07:00:00.250Z"),
        (" 2027-01-04 07:00z ", "2027-01-04T07:00:00Z"),
        ("2027-01-04", "2027-01-04T00:00:00Z"),
    ]:
        assert (await space.book(due=given))["data"]["due"] == stored


async def test_a_wrong_type_id_version_or_query_is_refused(space):
    book = await space.book()
    with refused("not_found", "Did you mean 'book'"):
        await space.call("records.list", type="books")
    with refused("not_found"):
        await space.call("records.list", type="token")
    with refused("not_found", book["id"]):
        await space.call("records.get", type="event", id=book["id"])
    with refused("version_conflict", "version 1, not 2"):
        await space.on("update", book, data={"pages": 1}, version=2)
    with refused("bad_input", "not deleted"):
        await space.on("restore", book)
    with refused("bad_input", "Did you mean 'where'"):
        await space.titles(were={})
    for where in ({"pages": {"over": 1}}, {"due": "soon"}, {"extra.a'b": 1}, {"read": {"set": 0}}):
        with refused("bad_input"):
            await space.titles(where=where)


async def test_types_show_their_module_and_fields(space):
    types = {type["name"]: type for type in (await space.call("records.types"))["types"]}
    assert {name: (t["module"], t["system"]) for name, t in types.items()} == {
        "event": (None, False),
        "book": ("library", False),
        "ledger": ("library", True),
    }
    required = [name for name, field in types["event"]["fields"].items() if "required" in field]
    assert (len(types["event"]["fields"]), required) == (15, ["title", "starts_at"])


async def test_the_person_neither_writes_a_system_type_nor_reads_a_secret(space):
    with refused("denied", "only by library"):
        await space.call("records.create", type="ledger", data={})
    book = await space.book(code="sesame")
    assert "sesame" not in str([book, await space.on("get", book), await space.events()])


async def test_a_list_pages_on_next(space):
    for title in "ABC":
        await space.book(title)
    page = await space.call("records.list", type="book", limit=2)
    last = await space.call("records.list", type="book", after=page["next"], limit=None)
    assert [record["data"]["title"] for record in page["records"] + last["records"]] == list("ABC")
    assert ("next" in last, last["last_event"]) == (False, (await space.events())[-1]["id"])


async def test_a_link_names_a_live_record_of_its_type_or_a_task(space):
    first, task = await space.book(), await space.call("tasks.request", title="Dust")
    data = {"title": "Fair", "starts_at": "2027-01-02", "record": first["id"]}
    event = await space.call("records.create", type="event", data=data)
    second = await space.book(sequel=first["id"])
    assert (await space.on("links", first))["records"] == [event, second]
    second = await space.on("update", second, data={"sequel": task["id"]})
    assert (await space.call("records.links", type="task", id=task["id"]))["records"] == [second]
    with refused("bad_input", "no book"):
        await space.book(sequel=event["id"])
    await space.on("delete", event)
    assert (await space.on("links", first))["records"] == []
    await space.on("delete", first)
    with refused("bad_input", "no book"):
        await space.book(sequel=first["id"])


async def test_an_index_gives_what_a_scan_would(space):
    chance, transaction = random.Random(1), space.own.transaction()
    numbers = [None, -(10**17), -3, 0, 2, 2.5, 3, 10**15, 10**17]
    books = [
        {"title": str(n), "pages": chance.choice(numbers), "shelf": chance.choice([None, "a"])}
        for n in range(60)
    ]
    for book in books:
        transaction.create("book", book)
    await space.own.gateway.save(transaction)
    checks = {"gt": float.__gt__, "gte": float.__ge__, "lt": float.__lt__, "lte": float.__le__}
    for operator, check in checks.items():
        for bound in numbers[1:]:
            fit = [b for b in books if b["pages"] is not None and check(1.0 * b["pages"], bound)]
            where = {"pages": {operator: bound}}
            assert await space.titles(where=where) == [b["title"] for b in fit], where
            unshelved = [b["title"] for b in fit if b["shelf"] is None]
            assert await space.titles(where=where | {"shelf": None}) == unshelved


@pytest.mark.parametrize(
    "where", [{"shelf": "a"}, {"pages": {"gte": -1, "lt": 0}}, {"state": "in", "due": NOW + DAY}]
)
async def test_a_declared_index_spares_the_other_records(space, where):
    transaction, steps = space.own.transaction(), []
    for number in range(500):
        transaction.create("book", {"title": "-", "shelf": "b", "pages": number})
    await space.own.gateway.save(transaction)
    await space.book(shelf="a", pages=-1, due="2027-01-02")
    database = space.kernel._space.database
    await database.run(lambda batcher: batcher.db.set_progress_handler(lambda: steps.append(1), 1))
    assert await space.titles(where=where) == ["Atlas"]
    assert 0 < len(steps) < 500
