"""`Gateway.find`, `.count`, `.calendar`, `.events` and `.watch`."""

from tests.conformance.probe import DAY, HOUR, NOW


async def test_where_takes_values_lists_and_operators(own):
    first = await own.book("Alpha", shelf="top", pages=10, due="2027-01-01T01:00:00+01:00")
    await own.book("Straße", shelf="low", pages=20, state="out", extra={"by": {"year": 1990}})
    await own.book("Gamma", read=True, due="2027-01-01T00:00:00.001Z")
    for where, titles in [
        ({"shelf": "top"}, ["Alpha"]),
        ({"shelf": None}, ["Gamma"]),
        ({"shelf": ["low", "top"]}, ["Alpha", "Straße"]),
        ({"shelf": {"set": False}}, ["Gamma"]),
        ({"pages": {"gt": 10, "lte": 20}}, ["Straße"]),
        ({"due": {"gt": NOW}}, ["Gamma"]),
        ({"due": {"lte": "2027-01-01T00:00:00Z"}}, ["Alpha"]),
        ({"title": {"contains": "ASSE"}}, ["Straße"]),
        ({"extra.by.year": {"gte": 1990}}, ["Straße"]),
        ({"state": "in", "read": True}, ["Gamma"]),
        ({"id": [first.id]}, ["Alpha"]),
    ]:
        assert await own.titles(where) == titles, where
        assert await own.gateway.count("book", where) == len(titles)


async def test_records_page_oldest_first(own):
    books = [await own.book(title) for title in "ABCD"]
    assert await own.titles(after=books[0].id, limit=2) == ["B", "C"]
    assert await own.titles(descending=True, limit=1) == ["D"]


async def test_an_order_puts_unset_last_and_pages_through_ties(host, own):
    books = {}
    for title, pages in [("none", None), ("tie 1", 5), ("tie 2", 5), ("least", -1)]:
        books[title] = await own.book(title, pages=pages)
        await host.advance(1)
    assert await own.titles(order="pages") == ["least", "tie 1", "tie 2", "none"]
    place = (5, books["tie 1"].created, books["tie 1"].id)
    assert await own.titles(order="pages", after=place) == ["tie 2", "none"]
    assert await own.titles(order="pages", after=place, descending=True) == ["least"]


async def test_the_calendar_gives_what_touches_the_span_then_what_repeats(own):
    for title, start, end, rrule in [
        ("weekly", "2020-01-01T09:00:00Z", None, "FREQ=WEEKLY"),
        ("inside", "2027-01-01T09:00:00Z", "2027-01-01T10:00:00Z", None),
        ("long", "2019-01-01T00:00:00Z", "2030-01-01T00:00:00Z", None),
        ("before", "2026-12-31T09:00:00Z", "2026-12-31T10:00:00Z", None),
        ("after", "2027-01-03T09:00:00Z", None, None),
    ]:
        data = {"title": title, "starts_at": start, "ends_at": end, "rrule": rrule}
        await own.write("create", "event", data)
    page = await own.gateway.calendar(NOW, NOW + DAY)
    assert [event.data["title"] for event in page.records] == ["long", "inside", "weekly"]


async def test_following_from_a_read_misses_nothing_and_repeats_nothing(own):
    await own.book("before")
    page = await own.gateway.find("book")
    book = await own.book("after")
    events = (await own.gateway.events(page.last_event)).events
    assert [(e.type, e.payload) for e in events] == [
        ("book.created", {"id": book.id, "version": 1})
    ]


async def test_an_event_names_its_actor_its_writer_and_the_changed_fields(host, own):
    book, cursor = await own.book(pages=1), own.gateway.last_event
    await host.advance(HOUR)
    transaction = own.transaction("deck")
    transaction.update("book", book.id, {"pages": 1, "shelf": "top"})
    transaction.act_for(None)
    transaction.emit("library.said", {"item": book.id})
    await own.gateway.save(transaction)
    updated, said = (await own.gateway.events(cursor)).events
    assert (updated.actor, updated.writer, list(updated.fields)) == ("deck", "library", ["shelf"])
    assert (said.actor, said.at, said.id > updated.id) == ("module:library", NOW + HOUR, True)


async def test_events_are_filtered_and_paged_alike_after_a_restart(open_host, modules):
    own, other = modules

    async def check():
        first = await own.gateway.events(0, ["library.*"], limit=1)
        rest = await own.gateway.events(first.last_event, ["library.said"])
        assert [[e.payload["item"] for e in p.events] for p in (first, rest)] == [["a"], ["b"]]
        assert len((await own.gateway.events(0, item="b")).events) == 2
        others = await own.gateway.events(0, others_only=True)
        assert [event.type for event in others.events] == ["reader.said"]

    async with open_host(*modules):
        await own.write("emit", "library.said", {"item": "a"})
        await other.write("emit", "reader.said", {"item": "b"})
        await own.write("emit", "library.said", {"item": "b"})
        await check()
    async with open_host(*modules):
        await check()


async def test_watchers_hear_before_the_writer_and_a_failing_one_harms_none(host, own):
    heard, from_others = [], []
    own.gateway.watch(["*"], lambda _: 1 / 0)
    stop = own.gateway.watch(["book.*"], heard.extend)
    own.gateway.watch(["book.*"], from_others.extend, others_only=True)
    book = await own.book()
    assert [event.type for event in heard] == ["book.created"]
    assert own.gateway.last_event == heard[0].id
    stop()
    await host.call("records.delete", {"type": "book", "id": book.id}, caller="cli")
    assert (len(heard), [event.type for event in from_others]) == (1, ["book.deleted"])
