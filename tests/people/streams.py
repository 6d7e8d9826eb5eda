"""The event stream over real HTTP, read up to a known point."""

import json
from contextlib import asynccontextmanager

import httpx

ANN, DAD = "person:ann", "person:Dad"


class Stream:
    def __init__(self, response):
        self._lines = response.aiter_lines()

    async def until(self, is_last):
        """The events up to and with the one that passes the test, or to the stream's end."""
        events = []
        async for line in self._lines:
            if line.startswith("data: "):
                events.append(json.loads(line[6:]))
                if is_last(events[-1]):
                    break
        return events

    async def until_added(self, title):
        return await self.until(lambda event: event["payload"].get("title") == title)


@asynccontextmanager
async def stream_of(story, url, caller, **query):
    token = (await story.call("tokens.create", {"caller": caller}))["token"]
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx.AsyncClient(timeout=60, trust_env=False, verify=False) as web,
        web.stream("GET", f"{url}/v1/events/stream", headers=headers, params=query) as response,
    ):
        response.raise_for_status()
        yield Stream(response)
