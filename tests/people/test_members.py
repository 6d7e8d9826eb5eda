"""Members: what they reach, their settings and devices, and their leaving."""

import httpx
import pytest

from tests.people.streams import ANN, DAD, stream_of
from tests.story import refused


async def test_a_member_is_added_listed_and_changed_and_outlasts_a_restart(planner):
    await planner.call("people.add", name=" Ann ", quiet="22:00-7:00", email="ann@example.org")
    await planner.call("people.update", name="ANN", timezone="asia/tokyo", email=None)
    await planner.restart()
    ann = {"name": "Ann", "timezone": "Asia/Tokyo", "quiet": "22:00-07:00"}
    assert await planner.call("people.list") == {"people": [ann | {"email": None, "phone": None}]}
    assert (await planner.add("note hello", caller="person:aNN"))["source"] == "person:Ann"


@pytest.mark.parametrize(
    "given",
    [
        *({"name": name} for name in ("ANN", "Owner", "everyone", "me", "two words", "a/b", "")),
        {"name": "x", "timezone": "Mars"},
        {"name": "x", "quiet": "late"},
        {"name": "x", "email": "x@example.org\nBcc: y@example.org"},
        {"name": "x", "phone": "call me"},
    ],
)
async def test_a_bad_member_is_refused(home, given):
    with refused("bad_input"):
        await home.call("people.add", given)
    assert len((await home.call("people.list"))["people"]) == 2


async def test_a_member_reaches_nothing_of_the_spaces(home):
    names = {tool["name"] for tool in home.kernel.tools(ANN)}
    closed = ("records.", "tasks.", "gate.", "events.", "people.", "archive.", "link.", "agents.")
    assert "planner.add" in names and not [name for name in names if name.startswith(closed)]
    for tool, input in [
        ("planner.add", {"kind": "task", "title": "rm", "at": "+1h"}),
        ("planner.add", {"text": "/later in 2 hours check the build"}),
        ("planner.add", {"title": "x", "assignee": "kit"}),
        ("planner.add", {"title": "x", "at": "+1h", "to": ["nurse"]}),
        ("planner.add", {"title": "x", "at": "+1h", "escalate_to": ["nurse"]}),
        ("planner.list", {"everyone": True}),
        ("planner.list", {"as": {"source": "cli"}}),
        ("planner.done", {"item": "x", "by": "owner"}),
        ("planner.settings", {"trusted_agents": ["kit"]}),
        ("planner.calendar.sync", {}),
        ("tokens.create", {"caller": "deck"}),
        ("tokens.create", {"caller": DAD}),
        ("tokens.create", {"caller": "mcp"}),
    ]:
        with refused("denied"):
            await home.call(tool, input, caller=ANN)
    for caller in ("person:bob", "person:owner"):
        with refused("denied", "not a member"):
            await home.titles(caller=caller)


async def test_the_owner_and_their_agents_see_a_members_item_only_on_asking(home):
    item = await home.add("remind me at 9am to see the doctor", caller=ANN)
    for caller in ("cli", "mcp", DAD):
        assert await home.titles(caller=caller) == []
        with refused("not_found"):
            await home.call("planner.get", item=item["id"], caller=caller)
    assert await home.titles(everyone=True) == ["see the doctor"]
    with refused("denied"):
        await home.titles(everyone=True, caller="mcp")


async def test_a_member_manages_their_own_devices_only(home):
    dads = await home.call("tokens.create", {"caller": DAD})
    own = await home.call("tokens.create", {"caller": ANN, "name": "Tablet"}, caller=ANN)
    listed = (await home.call("tokens.list", caller=ANN))["tokens"]
    assert [(one["id"], one["name"]) for one in listed] == [(own["id"], "Tablet")]
    assert home.kernel.caller_of(own["token"]).token == own["id"]
    with refused("not_found"):
        await home.call("tokens.revoke", id=dads["id"], caller=ANN)
    await home.call("tokens.revoke", id=own["id"], caller=ANN)
    assert home.kernel.caller_of(own["token"]) is None


async def test_a_members_settings_are_their_own_and_their_alarm_follows_them(home):
    await home.call("planner.settings", quiet="22:00-07:00", escalate_after=7)
    await home.add("alarm 9am", caller=ANN)
    await home.add("alarm 9:30am")
    own = await home.call("planner.settings", timezone="Europe/London", escalate_max=0, caller=ANN)
    assert (own["person"], own["quiet"], own["escalate_after"]) == ("ann", None, 7)
    assert (await home.call("planner.settings"))["timezone"] == "Europe/Berlin"
    await home.call("planner.settings", escalate_max=0, escalate_after=5)
    await home.run_until("Mon 12:00")
    assert await home.rings() == ["Mon 09:30", "Mon 10:00"]


async def test_removal_ends_tokens_and_streams_and_keeps_every_item(home):
    await home.call("planner.lists.share", list="shopping", people=["Dad"])
    await home.add(title="secret", list="shopping", caller=ANN)
    await home.add("remind me at 9am to swim", caller=ANN)
    await home.add(title="pills", at="10am", to="ann", escalate_max=0)
    gone = await home.add("note diary", caller=ANN)
    await home.call("planner.delete", item=gone["id"], caller=ANN)
    async with home.kernel.serve() as url, stream_of(home, url, ANN) as stream:
        outcome = await home.call("people.remove", name="ann")
        assert await stream.until(lambda event: True) == []
    assert (outcome["items"], "owner" in outcome["message"]) == (3, True)
    assert (await home.call("tokens.list"))["tokens"] == []
    assert await home.titles() == ["swim", "pills", "secret"]
    assert await home.titles(list="shopping (ann)") == ["secret"]
    assert await home.titles(caller=DAD) == []
    await home.run_until("Mon 10:01")
    assert {ring.get("to") for ring in await home.events("planner.fired")} == {None}

    await home.call("people.add", name="ann")
    assert await home.titles(caller=ANN, state="all") == []
    assert await home.titles(caller=ANN, deleted=True) == []
    assert await home.titles(deleted=True) == ["diary"]


async def test_the_owners_stream_has_members_rings_only_on_asking(home):
    await home.add("note hers", caller=ANN)
    await home.add("note mine")
    async with home.kernel.serve() as url:
        for query, titles in [({}, ["mine"]), ({"everyone": "true"}, ["hers", "mine"])]:
            async with stream_of(home, url, "deck", after=0, type="planner.added", **query) as feed:
                assert [one["payload"]["title"] for one in await feed.until_added("mine")] == titles
        with pytest.raises(httpx.HTTPStatusError, match="403"):
            async with stream_of(home, url, ANN, everyone="true"):
                pass


async def test_an_import_names_each_member_and_list_that_it_leaves_out(planner):
    await planner.add(title="ring", list="gifts")
    people = [{"name": "ann"}, {"name": "bob", "timezone": "Mars"}, 7]
    shares = [
        {"owner": owner, "list": list, "people": ["ann"]}
        for owner, list in [("owner", "food"), ("owner", "gifts"), ("everyone", "x"), ("owner", "")]
    ]
    answer = await planner.call("archive.import", format=1, items=[], people=people, shares=shares)
    assert [one["id"] for one in answer["skipped"]] == ['"bob"', "7", '"gifts"', '"x"', '""']
    assert [row["name"] for row in (await planner.call("planner.lists", caller=ANN))["lists"]] == [
        "food"
    ]


async def test_a_restart_finishes_moving_a_members_items_to_their_new_zone(home, monkeypatch):
    await home.add("alarm 9am", caller=ANN, escalate_max=0)

    async def crash(*_):
        raise RuntimeError("the power is cut")

    with monkeypatch.context() as patch, refused("unavailable"):
        patch.setattr("vyre_planner.tools.people._replan", crash)
        await home.call("planner.settings", timezone="Europe/Athens", caller=ANN)
    await home.restart()
    await home.run_until("Mon 12:00")
    assert await home.rings() == ["Mon 08:00"]
