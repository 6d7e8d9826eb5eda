import json
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from kernel_stub import Kernel
from vyre_planner.surfaces.mcp.http import mcp_route


class Agent:
    """The official client, connected to `/mcp`."""

    def __init__(self, client):
        self.client = client
        self.last_size = 0

    async def __call__(self, tool, **input):
        result = await self.client.call_tool(f"planner_{tool}", input)
        self.last_size = len(result.content[0].text)
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content


class Served:
    def __init__(self, kernel, url):
        self.kernel, self.url = kernel, f"{url}/mcp"

    async def token(self, caller):
        return await self.kernel.call("tokens.create", {"caller": caller})

    @asynccontextmanager
    async def agent(self, caller="mcp", **options):
        headers = {"Authorization": f"Bearer {(await self.token(caller))['token']}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=90) as http,
            Client(streamable_http_client(self.url, http_client=http), **options) as client,
        ):
            yield Agent(client)


@pytest.fixture
async def served(tmp_path):
    config = {"planner": {"timezone": "Europe/Berlin"}}
    async with (
        Kernel.open(tmp_path / "served", config=config) as kernel,
        kernel.serve(routes=[mcp_route(kernel)]) as url,
    ):
        yield Served(kernel, url)
