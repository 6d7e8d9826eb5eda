"""Shared lists."""

from tests.people.streams import ANN, DAD, stream_of
from tests.story import refused


async def share(home, list, *people, caller="cli"):
    return await home.call("planner.lists.share", list=list, people=[*people], caller=caller)


async def test_a_lists_people_add_to_it_change_it_and_tick_it(home):
    milk = await home.add("add milk to the shopping list")
    await share(home, "Shopping", "ann", "dad")
    tea = await home.add("add tea to the shopping list", caller=ANN)
    await home.restart()
    assert tea["list_owner"] == "owner"
    await home.update(tea, title="green tea", caller=DAD)
    await home.done(milk, caller=ANN)
    assert await home.titles() == ["green tea"]
    assert [event["actor"] for event in await home.log("task.completed")] == [ANN]
    (row,) = (await home.call("planner.lists", caller=DAD))["lists"]
    assert row == {"name": "Shopping", "count": 1, "owner": "owner", "people": ["ann", "Dad"]}
    for tool, input in [("share", {"people": []}), ("rename", {"to": "mine"})]:
        with refused("denied", "owner's"):
            await home.call(f"planner.lists.{tool}", input, list="shopping", caller=ANN)


async def test_sharing_a_list_of_the_same_name_draws_in_no_ones_items(home):
    await home.add(title="first", list="diary", caller=ANN)
    await share(home, "diary", "ann", caller=DAD)
    await home.add(title="second", list="diary", caller=ANN)
    await home.add(title="for both", list="dad/diary", caller=ANN)
    assert await home.titles(caller=DAD) == ["for both"]
    assert await home.titles(list="dad/diary", caller=ANN) == ["for both"]
    await home.call("planner.lists.rename", list="diary", to="journal", caller=ANN)
    await home.add(title="now his", list="diary", caller=ANN)
    assert sorted(await home.titles(caller=DAD)) == ["for both", "now his"]


async def test_two_shared_lists_of_one_name_must_be_told_apart(home):
    await share(home, "trip", "ann", caller=DAD)
    await share(home, "trip", "ann")
    with refused("ambiguous", "Dad/trip", "owner/trip"):
        await home.add(title="tent", list="trip", caller=ANN)


async def test_a_renamed_list_stays_shared_and_takes_in_no_private_one(home):
    await share(home, "shopping", "ann")
    await home.add(title="tea", list="shopping", caller=ANN)
    await home.add(title="milk", list="shopping")
    await home.add(title="ring", list="gifts")
    with refused("bad_input", "gifts"):
        await home.call("planner.lists.rename", list="shopping", to="gifts")
    await home.call("planner.lists.rename", list="shopping", to="food")
    assert sorted(await home.titles(list="food", caller=ANN)) == ["milk", "tea"]
    assert [row["name"] for row in (await home.call("planner.lists", caller=ANN))["lists"]] == [
        "food"
    ]
    assert await home.events("planner.withdrawn") == []


async def test_a_subtask_joins_a_shared_list_and_a_private_one_outlives_its_parent(home):
    await share(home, "party", "ann", "dad")
    cake = await home.add(title="cake", list="party")
    await home.add(title="eggs", parent=cake["id"], caller=ANN)
    await home.add(title="surprise", parent=cake["id"], list="own", caller=ANN)
    assert await home.titles(parent=cake["id"], caller=DAD) == ["eggs"]
    await home.call("planner.delete", item=cake["id"], caller=DAD)
    assert [
        (one["title"], one["parent"]) for one in await home.call("planner.list", caller=ANN)
    ] == [("surprise", None)]


async def test_unsharing_takes_effect_on_an_open_stream(home):
    await share(home, "shopping", "ann")
    async with home.kernel.serve() as url, stream_of(home, url, ANN) as stream:
        milk = await home.add(title="milk", list="shopping")
        await stream.until_added("milk")
        await home.update(milk, list="gifts")
        (event,) = await stream.until(lambda event: True)
        assert (event["type"], event["payload"]["item"]) == ("planner.withdrawn", milk["id"])
        await share(home, "shopping")
        await home.add(title="ring", list="shopping")
        await home.add("note end", caller=ANN)
        heard = await stream.until_added("end")
    assert [event["type"] for event in heard] == ["planner.schedule", "planner.added"]


async def test_a_replayed_stream_has_no_title_from_before_the_sharing(home):
    item = await home.add(title="ring for ann", list="shopping")
    await home.update(item, title="milk")
    await share(home, "shopping", "ann")
    await home.add("note end", caller=ANN)
    async with home.kernel.serve() as url, stream_of(home, url, ANN, after=0) as stream:
        assert "ring for ann" not in str(await stream.until_added("end"))


async def test_a_list_name_that_is_not_unicode_is_refused(home):
    with refused("bad_input", "not Unicode"):
        await home.call("planner.lists.share", list="\ud800", people=[])
