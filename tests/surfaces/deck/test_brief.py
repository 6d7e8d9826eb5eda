"""The page's reads stop growing with the planner, and say what they leave out."""

import asyncio

import pytest

from tests.story import MINUTE
from tests.surfaces.deck.browser import Box
from vyre_planner.surfaces.deck.brief import SCHEDULE_RINGS

MONDAY = {"from": "2027-01-04", "to": "2027-01-04"}


@pytest.fixture
async def daemon(tmp_path):
    box = await Box(None, tmp_path).start()
    yield box
    await box.close()


async def post(box, path, token=None, **input):
    headers = token and {"Authorization": f"Bearer {token['token']}"}
    async with box.client() as http:
        return await http.post(f"/deck/{path}", json=input, headers=headers)


async def brief(box, name, **input):
    return (await post(box, f"brief/{name}", **input)).raise_for_status().json()


async def test_a_full_day_keeps_what_is_near_and_counts_the_rest(daemon):
    adds = (daemon.add(kind="reminder", title=str(n), in_ms=(n + 1) * MINUTE) for n in range(150))
    await asyncio.gather(*adds)
    schedule = await brief(daemon, "planner.upcoming")
    assert len(schedule["entries"]) == SCHEDULE_RINGS
    assert daemon.text(schedule["whole_until"]) == "Mon 07:41"

    await daemon.jump_to("Mon 07:00:30")
    day = await brief(daemon, "planner.agenda", per_day=8, **MONDAY)
    assert [entry["title"] for entry in day["entries"]] == [str(n) for n in range(58, 66)]
    assert day["more"] == {"2027-01-04": 142}
    assert (len(day["overdue"]["items"]), day["overdue"]["more"]) == (5, 55)


async def test_a_frequent_reminder_hides_nothing_even_past_the_agendas_own_limit(daemon):
    await daemon.add(kind="reminder", title="sip", repeat="every minute")
    await daemon.add("alarm tomorrow 7am")
    await daemon.add("event dinner 12 january 7-8pm")
    assert (await brief(daemon, "planner.upcoming"))["entries"][-1]["kind"] == "alarm"
    days = await brief(daemon, "planner.agenda", per_day=4, **MONDAY | {"to": "2027-01-12"})
    assert [entry["title"] for entry in days["entries"][-2:]] == ["sip", "dinner"]
    assert (days["entries"][-2]["rounds"]["count"], days["more"]) == (1440, {})


async def test_a_long_list_of_todos_comes_with_its_ticked_subtasks(daemon):
    todos = await asyncio.gather(*(daemon.add(kind="todo", title=str(n)) for n in range(40)))
    await daemon.done(await daemon.add(kind="todo", title="ticked", parent=todos[-1]["id"]))
    await daemon.done(todos[0])
    page = await brief(daemon, "todos", limit=500)
    assert {todo["title"] for todo in page["items"]} == {*map(str, range(1, 40)), "ticked"}
    assert not page["more"] and (await brief(daemon, "todos", limit=12))["more"]


async def test_only_people_get_these_and_only_the_owner_a_backup_or_anothers_sign_in(daemon):
    for name in ("ann", "bob"):
        await daemon.call("people.add", name=name)
    await daemon.add("todo a private matter")
    ann = await daemon.call("tokens.create", {"caller": "person:ann"})
    agent = await daemon.call("tokens.create", {"caller": "mcp"})
    assert (await post(daemon, "brief/todos", ann, limit=9)).json()["items"] == []
    assert (await post(daemon, "sign-in-codes", ann, person="Ann")).is_success
    for path, token, input in (
        ("brief/todos", agent, {"limit": 9}),
        ("backup", agent, {}),
        ("backup", ann, {}),
        ("sign-in-codes", ann, {"person": "bob"}),
        ("sign-in-codes", ann, {"person": "owner"}),
    ):
        assert (await post(daemon, path, token, **input)).status_code == 403, path
    assert (await post(daemon, "sign-in-codes", person="cyd")).status_code == 404
    assert (await post(daemon, "brief/todos", limit=0)).status_code == 400
