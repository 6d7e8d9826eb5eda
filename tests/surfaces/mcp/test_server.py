"""`planner mcp`, with the official client over standard input and output."""

import asyncio
import json
import signal
import subprocess
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from kernel_stub import Kernel
from tests.surfaces.processes import PLANNER, Home
from vyre_planner.surfaces.mcp.schemas import advertised


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@asynccontextmanager
async def connected(home, *flags):
    server = StdioServerParameters(
        command=PLANNER[0], args=[*PLANNER[1:], "mcp", *flags], env=home.env
    )
    async with Client(server) as client:
        yield client


async def answer(client, tool, **input):
    result = await client.call_tool(tool, input)
    assert json.loads(result.content[0].text) == result.structured_content
    assert result.is_error == ("error" in result.structured_content)
    return result.structured_content


async def test_the_assistant_gets_the_tools_and_readable_answers_with_no_daemon(home):
    async with connected(home) as client:
        offered = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "only what you added, but" in client.instructions
        alarm = await answer(client, "planner_add", text="alarm 7am every day")
        assert (alarm["source"], alarm["added_by"]) == ("mcp", None)
        assert (alarm["timezone"], "planner serve" in alarm["warning"]) == ("Europe/Berlin", True)
        assert alarm["now"] < alarm["at"] and alarm["now_local"]
        assert all(" 07:00 CE" in text for text in (alarm["at_local"], *alarm["next_local"]))
        ring = (await answer(client, "planner_upcoming"))["entries"][0]
        assert ring["due_local"] == alarm["at_local"]

        # It holds nothing between calls: this opening would not wait for the lock.
        async with Kernel.open(home.path) as kernel:
            own = [t for t in kernel.tools("mcp") if t["name"].startswith("planner.")]
            await kernel.call("planner.add", {"text": "note: the person's"})
        lists = await asyncio.gather(*(answer(client, "planner_list") for _ in range(3)))
        assert [len(one["items"]) for one in lists] == [2, 2, 2]

        for tool, input, code, named in [
            ("planner_add", {"txet": "timer 5 min"}, "bad_input", "text"),
            ("planner_add", {"text": "remind me on 3/4 to pay"}, "ambiguous", "3/4"),
            ("planner_list", {"limit": "many"}, "bad_input", "limit"),
            ("planner_settings", {"timezone": "UTC"}, "denied", "person"),
            ("tokens_create", {"caller": "cli"}, "not_found", "planner_add"),
        ]:
            error = (await answer(client, tool, **input))["error"]
            assert error["code"] == code and named in error["message"]
        assert (await answer(client, "planner_parse", text="hello"))["result"] is None

    schemas = {tool["name"].replace(".", "_"): advertised(tool["input_schema"]) for tool in own}
    assert {name: tool.input_schema for name, tool in offered.items()} == schemas
    hints = {name: tool.annotations for name, tool in offered.items()}
    assert hints["planner_list"].read_only_hint and not hints["planner_add"].read_only_hint
    assert hints["planner_delete"].destructive_hint and not hints["planner_add"].destructive_hint


async def test_through_the_daemon_an_agent_is_still_only_itself(home):
    with home.serve() as daemon:
        theirs = daemon.call("planner.add", {"text": "todo the person's"})
        async with connected(home, "--agent", "scout", "--brief") as client:
            assert "only what you added or were assigned" in client.instructions
            timer = await answer(client, "planner_add", text="timer 5 min")
            assert (timer["source"], timer["added_by"]) == ("agent:scout", "scout")
            assert "warning" not in timer and "body" not in timer
            as_the_person = {"item": theirs["id"], "as": {"source": "cli"}}
            for input in ({"item": theirs["id"]}, as_the_person):
                assert (await answer(client, "planner_done", **input))["error"]["code"] == "denied"

            [token] = daemon.call("tokens.list")["tokens"]
            daemon.call("tokens.revoke", {"id": token["id"]})
            assert (await answer(client, "planner_add", text="note: again"))["added_by"] == "scout"

            daemon.stop(signal.SIGKILL)
            deleted = await answer(client, "planner_delete", item=timer["id"])
            assert deleted["removed"] == timer["id"] and "warning" in deleted
    async with Kernel.open(home.path) as kernel:
        assert await kernel.call("tokens.list") == {"tokens": []}


def test_a_signal_ends_it_while_it_waits_for_input(home):
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PLANNER, "mcp"], env=home.env, **pipes) as server:
        print(ping, file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert server.wait(60) == 0


def test_a_bad_name_or_a_missing_extra_is_said_at_the_start(home, monkeypatch):
    assert "two words" in home.invoke("mcp", "--agent", "two words").stderr
    monkeypatch.setattr("vyre_planner.surfaces.mcp.find_spec", lambda _: None)
    refused = home.invoke("mcp")
    assert refused.returncode == 1 and "pip install" in refused.stderr
