"""A client's syncs of 5,000 todos, from the planner and from Radicale, each in its own process.

A first sync lists the ETags and fetches every todo, 500 at a time. It is the first request that
each server gets, and then again for a second device. After one change, a client either asks with
its sync token, as an iPhone does, or lists the ETags again, as DAVx5 and vdirsyncer do.
"""

import asyncio
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from kernel_stub import Kernel
from tests.benchmarks.figures import Figure, show
from tests.dav.client import Client, edited, value
from tests.surfaces.processes import Home, until

TODOS = 5000
CHANGES = 5
ALLOWED_MS = 50
_AT_ONCE = 500
_HEAD_START_MS = 10_000


async def fill(home, count):
    async with Kernel.open(home.path) as kernel:
        for first in range(0, count, _AT_ONCE):
            todos = (
                {"title": f"Todo {n}", "due": f"2099-{1 + n % 12:02}-15", "tags": ["home"]}
                for n in range(first, min(first + _AT_ONCE, count))
            )
            await asyncio.gather(*(kernel.call("planner.add", todo) for todo in todos))
        return await kernel.call("dav.password.create", {"name": "bench"})


@contextmanager
def radicale(folder, texts):
    collection = folder / "collection-root/owner/todos"
    collection.mkdir(parents=True)
    (collection / ".Radicale.props").write_text('{"tag": "VCALENDAR"}')
    for href, text in texts.items():
        (collection / href.rpartition("/")[2]).write_bytes(text.encode())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--config", "", "--server-hosts", f"127.0.0.1:{port}", "--auth-type", "none"]
    options += ["--storage-filesystem-folder", folder, "--logging-level", "error"]

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([sys.executable, "-m", "radicale", *options]) as server:
        try:
            until(is_up, "Radicale")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


class TimedHttp(httpx.AsyncClient):
    """Counts the time spent waiting for the server, and not the time to parse its answers."""

    waited_s = 0

    async def request(self, *arguments, **options):
        began = time.perf_counter()
        response = await super().request(*arguments, **options)
        self.waited_s += time.perf_counter() - began
        return response

    def lap(self):
        waited_s, self.waited_s = self.waited_s, 0
        return waited_s


async def etags_of(client):
    etags = (await client.propfind("todos/", "D:getetag")).texts("getetag")
    return {href: etag for href, etag in etags.items() if href.endswith(".ics")}


async def first_sync(client):
    hrefs, texts = list(await etags_of(client)), {}
    for first in range(0, len(hrefs), _AT_ONCE):
        found = await client.multiget("todos/", hrefs[first : first + _AT_ONCE])
        texts |= found.texts("calendar-data")
    return texts


async def measure(url, password, home=None):
    async with TimedHttp(base_url=url, timeout=600, trust_env=False) as http:
        client = Client(http, password)
        client.home = home or client.home
        texts, cold_s = await first_sync(client), http.lap()
        await first_sync(client)
        warm_s, by_token, by_etags = http.lap(), [], []
        token, etags = (await client.sync("todos/")).token, await etags_of(client)
        for number, href in enumerate(list(texts)[: 2 * CHANGES]):
            await client.put(href, edited(texts[href], f"SUMMARY:Changed {number}"))
            http.lap()
            if number < CHANGES:
                changed = await client.sync("todos/", token)
                token, etags = changed.token, etags | changed.texts("getetag")
            else:
                old, etags = etags, await etags_of(client)
                changed = [one for one in etags if etags[one] != old[one]]
            [text] = (await client.multiget("todos/", changed)).texts("calendar-data").values()
            assert value(text, "SUMMARY") == f"Changed {number}"
            (by_token if number < CHANGES else by_etags).append(http.lap() * 1000)
    return texts, (cold_s, warm_s, statistics.median(by_token), statistics.median(by_etags))


async def ring_lateness_ms(daemon, password, seconds):
    """How late each ring is made. They fall every 40 ms, from the start of a first sync."""
    bearer = {"Authorization": f"Bearer {daemon.token}"}
    async with httpx.AsyncClient(base_url=daemon.url, timeout=600, trust_env=False) as http:
        first, due = int(time.time() * 1000) + _HEAD_START_MS, {}
        for at in range(first, first + int(seconds * 1000), 40):
            alarm = {"kind": "alarm", "at": at}
            added = await http.post("/v1/tools/planner.add", json=alarm, headers=bearer)
            due[added.json()["data"]["id"]] = at
        await asyncio.sleep(first / 1000 - time.time())
        await first_sync(Client(http, password))
    rings = daemon.call("events.read", {"type": "planner.fired"})["events"]
    return [ring["at"] - due[ring["payload"]["item"]] for ring in rings]


def run(count=TODOS):
    with tempfile.TemporaryDirectory() as folder:
        home, other = Home(Path(folder, "home")), Home(Path(folder, "other"))
        password = asyncio.run(fill(home, count))
        with home.serve() as daemon:
            texts, ours = asyncio.run(measure(daemon.url, password))
        with radicale(Path(folder, "radicale"), texts) as url:
            found, theirs = asyncio.run(measure(url, password, "/owner/"))
        password = asyncio.run(fill(other, count))
        with other.serve() as daemon:
            lateness = asyncio.run(ring_lateness_ms(daemon, password, min(ours[0], 4)))
    assert len(texts) == len(found) == count
    measures = [
        (f"First sync, {count:,} todos", "s", ">=1"),
        ("First sync of a second device", "s", ">=1"),
        ("Sync after one change, by token", "ms", ">=5"),
        ("Sync after one change, by ETags", "ms", ">=5"),
    ]
    return [
        *(
            Figure(name, own, peer, unit, target, "Radicale")
            for (name, unit, target), own, peer in zip(measures, ours, theirs, strict=True)
        ),
        Figure("Latest ring of a first sync", max(lateness), ALLOWED_MS, "ms", "", "a fixed mark"),
    ]


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
