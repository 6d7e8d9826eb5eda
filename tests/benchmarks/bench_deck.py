"""The Deck under load: a ring's way to 100 streams, and the first screen of a large planner."""

import asyncio
import json
import math
import os
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tests.benchmarks.figures import Figure, show
from tests.story import DAY, HOUR
from tests.surfaces.deck.browser import NO_BROWSER, Box, chromium, chromium_path

RINGS = 300
APART_MS = 50
KINDS = ("todo", "reminder", "note", "todo", "alarm")


@asynccontextmanager
async def daemon(home):
    """`planner serve` in a process of its own, on the real clock."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", "from vyre_planner.surfaces.cli import main; main()"),
        *("serve", "--port", "0"),
        env=os.environ | {"PLANNER_HOME": str(home)},
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        async with asyncio.timeout(30):
            while not (home / "daemon.json").exists():
                await asyncio.sleep(0.05)
        yield json.loads((home / "daemon.json").read_text())
    finally:
        process.terminate()
        await process.wait()


async def opened_stream(url, token):
    # A bare socket, so that the figure is the daemon's and not a client library's.
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    head = f"Host: {address.netloc}\r\nAuthorization: Bearer {token}"
    writer.write(f"GET /v1/events/stream?type=planner.* HTTP/1.1\r\n{head}\r\n\r\n".encode())
    await reader.readuntil(b": open")
    return reader, writer


async def arrivals_ms(reader, writer):
    times = []
    for _ in range(RINGS):
        await reader.readuntil(b"event: planner.fired")
        times.append(time.time() * 1000)
    writer.close()
    return times


async def lateness_ms(home, streams):
    """The 99th percentile, over rings, from the due time to the last stream to have it."""
    async with daemon(home) as served, httpx.AsyncClient(trust_env=False) as http:
        url, token = served["url"], served["token"]
        http.headers["Authorization"] = f"Bearer {token}"
        first_ms, due = round(time.time() * 1000) + 8000, []
        for index in range(RINGS):
            item = {"kind": "reminder", "title": "ring", "at": first_ms + index * APART_MS}
            reply = await http.post(f"{url}/v1/tools/planner.add", json=item)
            due.append(reply.raise_for_status().json()["data"]["next_fire"])
        opened = [await opened_stream(url, token) for _ in range(streams)]
        async with asyncio.timeout(40):
            heard = await asyncio.gather(*(arrivals_ms(*stream) for stream in opened))
    late = sorted(max(times) - at for at, *times in zip(due, *heard, strict=True))
    return late[math.ceil(0.99 * RINGS) - 1]


async def fill(box, count):
    """Todos, reminders, notes and alarms, spread over two days, which fills every list."""

    def item(index):
        kind = KINDS[index % len(KINDS)]
        at = box.clock.now() + HOUR + index * 2 * DAY // count
        return {"kind": kind, "title": f"item {index:05}"} | ({} if kind == "note" else {"at": at})

    for first in range(0, count, 500):
        await asyncio.gather(*(box.add(**item(index)) for index in range(first, first + 500)))


async def loaded_kb(browser, home, count):
    """What a new device reads: its first screen, and the schedule that it can ring from."""
    box = await Box(browser, home).start()
    try:
        await fill(box, count)
        page, replies = await box.stranger(), []
        page.on("response", lambda reply: replies.append(reply))
        async with (
            page.expect_response("**/v1/events/stream*"),
            page.expect_response("**/*.upcoming"),
        ):
            await page.goto((await box.grant())["url"])
        sizes = [len(await r.body()) for r in replies if r.request.method == "POST"]
    finally:
        await box.close()
    return sum(sizes) / 1000


async def measure(folder):
    one, hundred = [await lateness_ms(folder / f"streams{count}", count) for count in (1, 100)]
    figures = [
        Figure("Due time to the last of 100 streams, p99", hundred, one, "ms", "<=10", "one stream")
    ]
    if not chromium_path():
        print(NO_BROWSER, file=sys.stderr)
        return figures
    async with chromium() as browser:
        small, large = [await loaded_kb(browser, folder / str(n), n) for n in (1000, 10_000)]
    name = "The Deck's first screen with 10,000 items: its data and schedule"
    return [*figures, Figure(name, large, small, "kB", "<=1.01", "1,000 items")]


def run():
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(measure(Path(folder)))


if __name__ == "__main__":
    show(run())
