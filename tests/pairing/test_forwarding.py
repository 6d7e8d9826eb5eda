"""A laptop and a box in one process, over real HTTP."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import httpx
import pytest

from tests.people.streams import Stream
from tests.story import refused


@pytest.fixture
async def box(open_planner):
    story = await open_planner()
    async with story.kernel.serve() as url:
        story.url = url
        story.token = (await story.call("tokens.create", {"caller": "cli"}))["token"]
        yield story


@pytest.fixture
async def laptop(planner, box):
    await planner.call("link.pair", url=box.url, token=box.token)
    return planner


@asynccontextmanager
async def losing_answers(url):
    """A relay to `url`. While `relay.lose` is set, requests arrive and their answers do not."""

    async def relay(reader, writer):
        up_reader, up_writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        head = await reader.readuntil(b"\r\n\r\n")
        length = int(head.lower().split(b"content-length: ")[1].split()[0])
        head = head.replace(relay.url[7:].encode(), url[7:].encode())
        up_writer.write(head.replace(b"keep-alive", b"close") + await reader.readexactly(length))
        answer = await up_reader.read()
        writer.write(b"" if relay.lose else answer)
        writer.close()
        up_writer.close()

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        relay.url, relay.lose = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", False
        yield relay


async def test_an_alarm_set_on_the_laptop_rings_on_the_box(laptop, box):
    alarm = await laptop.add("alarm 7am")
    await laptop.stop()
    await box.run_until("Mon 07:00")
    assert await box.rings() == ["Mon 07:00"]
    await laptop.start()
    assert (await laptop.done(alarm))["firing"]["state"] == "acked"
    assert await box.call("planner.ringing") == []
    assert (await laptop.call("records.list", type="reminder"))["records"] == []


async def test_an_agent_keeps_its_own_rights_on_the_box(laptop):
    mine = await laptop.add("alarm 7am")
    theirs = await laptop.add("alarm 8am", caller="mcp:agent:scout")
    assert (theirs["source"], theirs["added_by"]) == ("agent:scout", "scout")
    with refused("denied"):
        await laptop.done(mine, caller="mcp:agent:scout")
    with refused("denied"):
        await laptop.call(
            "planner.done", {"item": mine["id"], "as": {"source": "cli"}}, caller="mcp"
        )


async def test_a_null_is_forwarded(laptop):
    todo = await laptop.add("todo file taxes", list="home")
    assert (await laptop.update(todo, list=None))["list"] is None


async def test_out_of_reach_nothing_is_written_here_and_parse_still_works(open_planner, planner):
    box = await open_planner()
    async with box.kernel.serve() as url:
        token = (await box.call("tokens.create", {"caller": "cli"}))["token"]
        await planner.call("link.pair", url=url, token=token)
    before = await planner.log()
    with refused("box_unreachable", url):
        await planner.add("alarm 7am")
    assert await planner.log() == before
    assert (await planner.call("planner.parse", text="alarm 7am"))["kind"] == "alarm"


async def test_an_add_whose_answer_was_lost_is_not_doubled(planner, box):
    async with losing_answers(box.url) as relay:
        await planner.call("link.pair", url=relay.url, token=box.token)
        relay.lose = True
        with refused("box_unreachable"):
            await planner.add("alarm 7am")
        relay.lose = False
        await planner.restart()
        await planner.add("alarm 7am")
        assert await box.titles() == ["Alarm"]
        await planner.add("alarm 7am")
        assert await box.titles() == ["Alarm", "Alarm"]


async def test_pairing_names_what_it_would_silence_and_parting_gives_it_back(planner, box):
    await planner.add("remind me to take the pills at 7am")
    await planner.add("note: rings never")
    with refused("bad_input", "take the pills", "--force"):
        await planner.call("link.pair", url=box.url, token=box.token)
    await planner.call("link.pair", url=f" {box.url.upper()}/ ", token=box.token, force=True)
    await planner.restart()
    await planner.run_until("Mon 07:30")
    assert await planner.rings() == []
    await planner.call("link.unpair")
    assert [ring["missed"] for ring in await planner.call("planner.ringing")] == [True]
    await planner.run_until("Mon 07:35")
    assert await planner.rings() == ["Mon 07:30", "Mon 07:35"]


async def test_a_bad_box_is_refused(planner, box, laptop):
    agents = (await box.call("tokens.create", {"caller": "mcp"}))["token"]
    for token, why in (("wrong", "does not take"), (agents, "an agent's")):
        with refused("denied", why):
            await planner.call("link.pair", url=box.url, token=token)
    with refused("bad_input", "own daemon"):
        await box.call("link.pair", url=box.url, token=box.token)
    for url in ("box", "ftp://box", "http://[", "http://me:hidden@box"):
        with refused("bad_input", "address"):
            await planner.call("link.pair", url=url, token=box.token)


async def test_the_token_is_shown_only_at_the_machine(laptop, box):
    stored = await laptop.call("records.list", type="planner_state")
    assert box.token not in json.dumps(
        [stored, await laptop.log(), await laptop.call("link.status")]
    )
    with refused("denied"):
        await laptop.call("link.box", caller="deck")
    assert (await laptop.call("link.box"))["token"] == box.token


async def test_a_laptops_link_events_are_its_boxs(laptop, box):
    await box.add("note before")
    cursor = (await box.log())[-1]["id"]
    await box.add("note after")
    tokens = [await laptop.call("tokens.create", {"caller": name}) for name in ("deck", "mcp")]
    own, agents = ({"Authorization": f"Bearer {made['token']}"} for made in tokens)
    async with laptop.kernel.serve() as url, httpx.AsyncClient(trust_env=False, timeout=60) as web:
        path = f"{url}/v1/link/events?type=planner.added"
        async with web.stream("GET", path, headers=own | {"Last-Event-ID": str(cursor)}) as heard:
            stream = Stream(heard)
            await box.add("note live")
            events = await stream.until_added("live")
        assert [event["payload"]["title"] for event in events] == ["after", "live"]
        assert (await web.get(path, headers=agents)).status_code == 403
        assert (await web.get(f"{path}&after=x", headers=own)).status_code == 400
