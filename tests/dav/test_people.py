"""An app password is for one person, who sees only what they may."""

import pytest

from tests.dav.client import HOME, todo
from tests.dav.habits import mozilla_dismisses, new_uid_for_the_next, tasks_org, tick
from tests.story import refused

ANN = "person:ann"


@pytest.fixture
async def ann(planner, served):
    await planner.call("people.add", name="ann")
    return await served.client(caller=ANN)


async def everything(client):
    names = await client.collections()
    return {name: titles for path, name in names.items() if (titles := await client.titles(path))}


async def test_each_person_has_only_their_own(planner, phone, ann):
    await planner.add("todo gift", list="Secret")
    await phone.put("todos/a.ics", todo("a", "Mine"))
    await ann.put("todos/a.ics", todo("a", "Hers"))
    assert await everything(ann) == {"Todos": ["Hers"]}
    assert await everything(phone) == {"Todos": ["Mine"], "Secret": ["gift"]}
    assert "Secret" not in (await ann.collections()).values()
    assert await ann.status("GET", f"{HOME}todos/a.ics") == 404
    assert await ann.multiget("todos/", [f"{HOME}todos/a.ics"]) == {f"{HOME}todos/a.ics": None}
    assert await ann.status("MOVE", "todos/a.ics", destination=f"{HOME}todos/b.ics") == 404

    [listed] = (await planner.call("dav.password.list", caller=ANN))["passwords"]
    assert (listed["id"], listed["username"]) == (ann.password["id"], "ann")
    with refused("not_found"):
        await planner.call("dav.password.revoke", id=phone.password["id"], caller=ANN)


async def test_a_shared_list_comes_is_ticked_and_goes(planner, phone, ann):
    await ann.collections()
    await planner.add("todo milk", list="Shop")
    await planner.call("planner.lists.share", list="Shop", people=["ann"])
    href, _ = await ann.only("owner-shop/")
    await ann.edit(href, "STATUS:COMPLETED")
    await ann.put("owner-shop/b.ics", todo("b", "eggs"))
    assert await planner.titles(list="Shop") == ["eggs"]
    assert await everything(ann) == await everything(phone) == {"Shop": ["eggs", "milk"]}

    renamed = await ann.proppatch("owner-shop/", "<D:displayname>Mine</D:displayname>")
    assert (renamed.statuses["displayname"], await ann.status("DELETE", "owner-shop/")) == (
        403,
        403,
    )
    await phone.proppatch("shop/", "<D:displayname>Food</D:displayname>")
    assert await everything(ann) == await everything(phone) == {"Food": ["eggs", "milk"]}

    await planner.call("planner.lists.share", list="Food", people=[])
    assert await everything(ann) == {"Todos": ["eggs"]}
    assert len(await ann.collections()) == 3


async def test_two_lists_of_one_name_stay_apart(planner, ann):
    await ann.make("shop/", "Shop", "VTODO")
    await ann.put("shop/a.ics", todo("a", "gift"))
    await planner.call("planner.lists.share", list="Shop", people=["ann"])
    await ann.put("owner-shop/b.ics", todo("b", "milk"))
    await ann.put("shop/c.ics", todo("c", "card"))
    assert await everything(ann) == {"Shop": ["card", "gift"], "Shop (owner)": ["milk"]}
    assert await planner.titles() == ["milk"]


async def test_one_who_is_rung_may_answer_and_not_change(planner, ann):
    item = await planner.add("remind me to call at 9am", to=["ann"])
    href, text = await ann.only("reminders/")
    for method, body in [("PUT", text.replace("SUMMARY:call", "SUMMARY:no")), ("DELETE", None)]:
        response = await ann.send(method, href, body)
        assert (response.status_code, "need-privileges" in response.text) == (403, True)
    await planner.run_until("Mon 09:01")
    in_her_zone = text.replace("DUE:20270104T080000Z", "DUE;TZID=Europe/London:20270104T080000")
    await ann.put(href, mozilla_dismisses(in_her_zone, "20270104T080100Z"))
    assert [one["by"] for one in await planner.firings(item)] == [ANN]
    await ann.edit(href, "STATUS:COMPLETED")
    assert (await planner.get(item))["state"] == "done"

    await planner.update(item, to=None)
    assert await everything(ann) == {}


@pytest.mark.parametrize(
    ("habit", "given"), [(tasks_org, {"assignee": ANN}), (new_uid_for_the_next, {"to": ["ann"]})]
)
async def test_a_late_tick_of_anothers_todo_leaves_the_later_round(planner, ann, habit, given):
    await planner.add("todo take pills every day at 7pm", **given)
    seen = await ann.only("todos/")
    await planner.run_until("Tue 19:02")
    await tick(ann, "todos/", habit, "20270104T180500Z", seen)
    await planner.run_until("Tue 19:03")
    items = await planner.call("planner.list", state="all", caller=ANN)
    assert [(one["due"][-1], one["state"]) for one in items] == [("4", "done"), ("5", "open")]
    assert len(await planner.call("planner.ringing", caller=ANN)) == 1


async def test_a_tick_with_its_time_is_an_answer_only_if_it_changes_nothing_else(planner, ann):
    item = await planner.add("todo take pills at 7pm", to=["ann"])
    ticked = {"state": "done", "done_at": planner.clock.now(), "caller": ANN}
    for more in ({"title": "no"}, {"state": "cancelled"}, {"extend_ms": 1000}):
        with refused("denied"):
            await planner.update(item, **ticked | more)
    assert (await planner.update(item, **ticked))["state"] == "done"


async def test_a_removed_members_password_and_text_do_not_pass_to_a_namesake(planner, served, ann):
    await ann.make("mine/", "Mine", "VTODO")
    await ann.put("mine/a.ics", todo("a", "Hers"))
    await planner.call("people.remove", name="ann")
    assert await ann.status("PROPFIND", "") == 401
    await planner.call("people.add", name="ann")
    assert await ann.status("PROPFIND", "") == 401
    other = await served.client(caller=ANN)
    assert (len(await other.collections()), await everything(other)) == (3, {})
