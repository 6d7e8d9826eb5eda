"""`/mcp` on the daemon, with the official client."""

import asyncio

import httpx
import pytest

from tests.surfaces.processes import Home

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


async def post(served, token, **options):
    headers = {"Accept": "application/json, text/event-stream", "Authorization": f"Bearer {token}"}
    async with httpx.AsyncClient(trust_env=False, timeout=90) as http:
        return await http.post(served.url, json=PING, headers=headers | options)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_token_says_who_calls(served, mode):
    theirs = await served.kernel.call("planner.add", {"text": "todo the person's"})
    async with served.agent("mcp:agent:scout", mode=mode) as scout:
        assert "add scout to the setting" in scout.client.instructions
        timer = await scout("add", text="timer 5 min")
        assert timer["added_by"] == "scout" and None not in timer.values()
        assert (await scout("done", item=theirs["id"]))["error"]["code"] == "denied"
    async with served.agent("cli", mode=mode) as person:
        assert "whatever they may" in person.client.instructions
        assert (await person("done", item=theirs["id"]))["item"]["state"] == "done"


async def test_a_wrong_or_revoked_token_and_a_foreign_page_are_refused(served):
    made = await served.token("mcp")
    assert (await post(served, made["token"])).json()["result"] == {}
    assert (await post(served, made["token"], Origin="https://example.org")).status_code == 403
    await served.kernel.call("tokens.revoke", {"id": made["id"]})
    for token in (made["token"], "wrong"):
        refused = await post(served, token)
        assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")


async def test_without_the_extra_it_says_how_to_get_it(served, monkeypatch):
    monkeypatch.setattr("vyre_planner.surfaces.mcp.find_spec", lambda _: None)
    refused = await post(served, (await served.token("mcp"))["token"])
    assert refused.status_code == 503 and "pip install" in refused.json()["error"]["message"]


def test_the_daemon_imports_the_sdk_only_when_an_agent_calls(tmp_path):
    home = Home(tmp_path / "home")
    home.env["PYTHONPROFILEIMPORTTIME"] = "1"
    with home.serve() as daemon:
        daemon.call("planner.list")
        assert "mcp.server" not in daemon.stderr
        headers = {"Accept": "application/json", "Authorization": f"Bearer {daemon.token}"}
        url = f"{daemon.url}/mcp"
        assert httpx.post(url, json=PING, headers=headers, timeout=90, trust_env=False).is_success
        assert "mcp.server" in daemon.stderr


async def add_all(served, items):
    return await asyncio.gather(*(served.kernel.call("planner.add", item) for item in items))


async def test_a_hundred_everyday_todos_fit_in_one_brief_answer(served):
    todo = {"kind": "todo", "due": "2040-03-01", "list": "home", "priority": 2, "tags": ["money"]}
    await add_all(served, (todo | {"title": f"renew the insurance, part {n}"} for n in range(100)))
    async with served.agent() as agent:
        found = await agent("list")
    assert len(found["items"]) == 100 and "more" not in found and agent.last_size <= 20_000
    assert found["items"][0].keys() == {"id", "title", "source", *todo}


@pytest.mark.parametrize(("body", "limit"), [("x" * 5000, 100), (None, 7)])
async def test_a_cut_list_says_how_to_get_the_rest(served, body, limit):
    notes = ({"kind": "note", "title": f"note {n}", "body": body} for n in range(limit + 5))
    added, seen, after = await add_all(served, notes), [], {}
    async with served.agent() as agent:
        while "more" in (page := await agent("list", limit=limit, **after)):
            assert agent.last_size <= 20_000
            seen += page["items"]
            after = {"after": page["items"][-1]["id"]}
            assert f'after: "{after["after"]}"' in page["more"]
        assert (await agent("get", item=added[0]["id"]))["item"].get("body") == body
    assert seen
    assert sorted(n["id"] for n in seen + page["items"]) == sorted(n["id"] for n in added)


async def test_a_cut_agenda_says_where_to_go_on_from(served):
    await served.kernel.call("planner.add", {"text": "remind me every 5 minutes to blink"})
    async with served.agent() as agent:
        first = await agent("agenda", **{"from": "2040-03-01"})
        assert agent.last_size <= 20_000
        following = first["entries"][-1]["at"] + 300_000
        assert f"from: {following}" in first["more"]
        assert (await agent("agenda", **{"from": following}))["entries"][0]["at"] == following


async def test_a_trusted_agent_is_told_so_and_plans_the_day(served):
    todo = await served.kernel.call("planner.add", {"text": "todo write the report"})
    await served.kernel.call("planner.settings", {"trusted_agents": ["mcp"]})
    async with served.agent() as agent:
        assert "trusts you" in agent.client.instructions
        [gap] = (await agent("agenda", free=90, **{"from": "2040-03-01"}))["free"]
        assert gap["start_local"] == "Thu 2040-03-01 00:00 CET"
        assert (await agent("add", kind="event", title="Writing", at=gap["start"]))["end_local"]
        [done] = (await agent("bulk", items=[todo["id"]], action="done"))["items"]
        assert done["state"] == "done"


async def test_a_client_that_fills_every_field_with_null_loses_nothing(served):
    async with served.agent() as agent:
        tools = (await agent.client.list_tools()).tools
        nulls = {tool.name: dict.fromkeys(tool.input_schema["properties"]) for tool in tools}

        async def call(tool, **given):
            return await agent(tool, **nulls[f"planner_{tool}"] | given)

        added = await call("add", text="remind me every day at 8 to stretch #health")
        await call("update", item=added["id"], title="bend")
        assert "error" not in await call("settings") | await call("agenda") | await call("upcoming")
        [item] = (await call("list"))["items"]
    assert (item["title"], item["at"], item["tags"]) == ("bend", added["at"], ["health"])


async def test_an_agent_moves_one_round_by_the_number_that_the_agenda_gave(served):
    async with served.agent() as agent:
        item = await agent("add", text="remind me every day at 8 to stretch")
        [entry] = (await agent("agenda", **{"from": "2040-03-01"}))["entries"]
        moved = await agent("update", item=item["id"], round=entry["round"], wall="09:30")
    [exception] = moved["exceptions"]
    assert exception["round_local"] == "Thu 2040-03-01 08:00 CET"
    assert exception["at_local"] == "Thu 2040-03-01 09:30 CET"


async def test_a_members_token_reaches_their_own_items_only(served):
    await served.kernel.call("people.add", {"name": "ann"})
    theirs = await served.kernel.call("planner.add", {"text": "todo the owner's"})
    async with served.agent("person:ann") as ann:
        assert "member of the household" in ann.client.instructions
        assert (await ann("add", text="todo hers"))["source"] == "person:ann"
        assert "owner's" not in str(await ann("list"))
        assert (await ann("done", item=theirs["id"]))["error"]["code"] == "not_found"
        assert (await ann("lists_share", list="home", people=["owner"]))["people"] == ["owner"]


async def test_an_agent_erases_what_it_added(served):
    async with served.agent() as agent:
        note = await agent("add", text="note the zebrafish")
        assert (await agent("delete", item=note["id"], erase=True))["erased"]
    assert "zebrafish" not in str(await served.kernel.call("events.read"))
