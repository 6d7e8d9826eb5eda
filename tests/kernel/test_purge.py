from tests.conformance.probe import DAY, HOUR
from tests.story import refused


async def deleted(space):
    return await space.on("delete", await space.book())


async def is_kept(space, book):
    return bool(await space.own.gateway.get([book["id"]]))


async def test_a_delete_is_soft_for_30_days_and_then_clears_its_links(space):
    await space.clock.advance(3 * DAY)
    first = await space.book()
    second = await space.book("Two", sequel=first["id"])
    await space.on("delete", first)
    await space.clock.advance(30 * DAY - 1)
    assert await is_kept(space, first)
    await space.clock.advance(1)
    with refused("not_found"):
        await space.on("restore", first)
    assert (await space.on("get", second))["data"] == {"title": "Two"}
    assert (await space.events())[-1]["payload"] == {"id": second["id"], "version": 2}


async def test_nothing_is_purged_within_a_day_of_a_jump(space):
    book = await deleted(space)
    await space.clock.advance(2 * DAY)
    await space.clock.jump(26_000 * DAY)
    await space.clock.advance(23 * HOUR)
    await space.clock.jump(-26_000 * DAY)
    await space.clock.advance(2 * DAY)
    assert await is_kept(space, book)
    await space.clock.jump(40 * DAY)
    await space.clock.advance(DAY)
    assert not await is_kept(space, book)


async def test_brief_openings_purge_a_day_after_they_find_a_record_due(space):
    book, kept = await deleted(space), []
    for gap in (26_000 * DAY, -26_000 * DAY, 26_002 * DAY, -25_970 * DAY, 23 * HOUR, HOUR):
        await space.close()
        await space.clock.advance(gap) if gap > 0 else await space.clock.jump(gap)
        kept.append(await is_kept(await space.open(), book))
    assert kept == [True, True, True, True, True, False]


async def test_a_passive_space_purges_nothing(space):
    book = await deleted(space)
    await space.open(kernel={"passive": True})
    await space.clock.advance(90 * DAY)
    assert await is_kept(space, book)


async def test_more_than_one_round_of_deletes_is_purged(space):
    transaction = space.own.transaction()
    for _ in range(1100):
        transaction.delete("book", transaction.create("book", {"title": "-"}))
    await space.own.gateway.save(transaction)
    await space.clock.advance(30 * DAY)
    assert await space.own.titles(deleted=True) == []
