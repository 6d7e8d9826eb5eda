from contextlib import AsyncExitStack

import httpx
import pytest

from tests.dav.client import Client


class Served:
    """The planner's HTTP server, on loopback."""

    def __init__(self, planner):
        self.planner, self._open = planner, AsyncExitStack()
        self.http = httpx.AsyncClient(verify=False, timeout=60, trust_env=False)

    async def start(self):
        self.url = await self._open.enter_async_context(self.planner.kernel.serve(port=0))
        self.http.base_url = self.url
        return self

    async def stop(self):
        await self._open.aclose()

    async def close(self):
        await self.http.aclose()
        await self.stop()

    async def restart(self, at=None):
        await self.stop()
        await self.planner.restart(at)
        await self.start()

    async def client(self, name="phone", caller="cli"):
        password = await self.planner.call("dav.password.create", name=name, caller=caller)
        return Client(self.http, password)


@pytest.fixture
async def served(planner):
    served = await Served(planner).start()
    yield served
    await served.close()


@pytest.fixture
async def phone(served):
    return await served.client()
