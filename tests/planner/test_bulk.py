"""Changing many items at once, and `clear`."""

import pytest

from tests.story import refused


async def bulk(planner, items, action, caller="cli", **fields):
    input = {"items": [item["id"] for item in items], "action": action, "fields": fields or None}
    return (await planner.call("planner.bulk", input, caller=caller))["items"]


async def test_many_items_are_updated_finished_deleted_and_restored(planner):
    trip = await planner.add("todo trip")
    items = [trip, await planner.add("todo pack", parent=trip["id"]), await planner.add("alarm 7")]
    assert [one["priority"] for one in await bulk(planner, items, "update", priority=3)] == [3] * 3
    await bulk(planner, items, "delete")
    assert await planner.titles() == []
    await bulk(planner, items, "restore")
    assert [one["state"] for one in await bulk(planner, items, "done")] == ["done"] * 3
    assert await planner.upcoming() == []


async def test_one_refusal_changes_nothing_and_names_its_item(planner):
    own, theirs = await planner.add("todo mine", caller="mcp"), await planner.add("note theirs")
    with refused("denied", theirs["id"], "Nothing was changed"):
        await bulk(planner, [own, theirs], "done", caller="mcp")
    with refused("bad_input", theirs["id"], "due"):
        await bulk(planner, [own, theirs], "update", due="friday")
    with refused("not_found", "zzzz"):
        await bulk(planner, [own, {"id": "zzzz"}], "delete")
    assert await planner.get(own) == own


@pytest.mark.parametrize(
    ("input", "named"),
    [
        ({"action": "burn"}, "burn"),
        ({"action": "update"}, "priority"),
        ({"action": "update", "fields": {"titel": "x"}}, "titel"),
        ({"action": "update", "fields": {"pinned": "very"}}, "very"),
        ({"action": "done", "fields": {"title": "x"}}, "no fields"),
        ({"action": "postpone", "fields": {"due": "friday"}}, "tomorrow"),
        ({"action": "done", "items": ["a"] * 501}, "500"),
    ],
)
async def test_a_bad_request_is_explained(planner, input, named):
    with refused("bad_input", named):
        await planner.call("planner.bulk", {"items": [(await planner.add("todo x"))["id"]]} | input)


async def test_postponing_keeps_each_time_of_day_and_a_repeats_rule(planner):
    words = ["todo dated today", "todo timed today 9am", "remind me at 10am to call"]
    items = [await planner.add(text) for text in (*words, "todo bins every monday")]
    await planner.run_until("Tue 12:00")
    moved = await bulk(planner, items, "postpone", to="tomorrow")
    assert [(one["date"], one["wall"]) for one in moved] == [
        ("2027-01-06", wall) for wall in (None, "09:00", "10:00", None)
    ]
    assert await planner.upcoming() == ["Wed 09:00", "Wed 10:00"]
    await planner.done(moved[3])
    assert (await planner.call("planner.list", search="bins"))[0]["due"] == "2027-01-11"


@pytest.mark.parametrize("clear", [[], None])
async def test_beside_clear_a_null_is_a_field_not_given(planner, clear):
    item = await planner.add("remind me every day at 8 to stretch #health")
    nulls = dict.fromkeys(("at", "repeat", "tags", "kind", "wall", "state", "once"))
    renamed = await planner.update(item, **nulls | {"title": "bend", "clear": clear})
    kept = ("at", "repeat", "tags")
    assert [renamed[name] for name in ("title", *kept)] == ["bend", *(item[n] for n in kept)]


async def test_clear_unsets_what_it_names_as_a_null_does_without_it(planner):
    item = await planner.add("todo pay friday #money", list="home")
    cleared = await planner.update(item, clear=["due", "tags"], list=None)
    assert (cleared["due"], cleared["tags"], cleared["list"]) == (None, [], "home")
    assert (await planner.update(item, list=None))["list"] is None
    for fields in ({"clear": ["titel"]}, {"clear": ["source"]}, {"clear": ["list"], "list": "x"}):
        with refused("bad_input", fields["clear"][0]):
            await planner.update(item, **fields)
