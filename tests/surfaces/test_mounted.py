"""What programs reach of a Space that is mounted under a path: MCP, its feed, and pairing."""

import httpx
import pytest

from kernel_stub import Kernel
from tests.proxies import caddy, mounted_at, passing, spare_port
from tests.surfaces.mcp.conftest import Served
from vyre_planner.surfaces.mcp.http import mcp_route


@pytest.fixture
async def box(tmp_path):
    """The proxy passes on only what is under the path."""
    port, origin = spare_port(), f"http://127.0.0.1:{spare_port()}"
    async with (
        Kernel.open(tmp_path / "box") as kernel,
        kernel.serve(
            port=port, url=f"{origin}/s/home", routes=[mcp_route(kernel), mounted_at("/s/home")]
        ),
        caddy(tmp_path, origin, passing("/s/home", port)),
    ):
        yield kernel


async def test_an_agent_a_paired_laptop_and_a_feed_all_keep_to_the_path(box, tmp_path):
    async with Served(box, box.url).agent() as agent:
        await agent("add", text="todo by an agent")

    token = (await box.call("tokens.create", {"caller": "cli"}))["token"]
    async with Kernel.open(tmp_path / "laptop") as laptop:
        await laptop.call("link.pair", {"url": f"{box.url}/", "token": token}, caller="cli")
        await laptop.call("planner.add", {"text": "event lunch tomorrow 12-1pm"})
    assert {item["title"] for item in await box.call("planner.list")} >= {"by an agent"}

    feed = await box.call("ical.feed", caller="cli")
    async with httpx.AsyncClient(trust_env=False) as http:
        assert "SUMMARY:lunch" in (await http.get(feed["url"])).text
