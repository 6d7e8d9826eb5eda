"""Delivery to a loopback webhook: beside httpx and a hanging channel, over history and people."""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx

from tests.benchmarks.figures import Figure, show
from tests.notify.peers import STALL, Hook
from tests.notify.ward import Ward
from tests.story import MINUTE

DELIVERIES = 2000
RINGS = 30
PEOPLE = 5000

# A process of its own, so that the server's time is neither side's.
SERVER = r"""
import asyncio, re

async def serve(reader, writer):
    try:
        while head := await reader.readuntil(b"\r\n\r\n"):
            await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")
    except (EOFError, OSError):
        writer.close()

async def main():
    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()

asyncio.run(main())
"""


@contextmanager
def webhook():
    with subprocess.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.kill()


@asynccontextmanager
async def opened(automatic):
    with tempfile.TemporaryDirectory() as folder:
        ward = await Ward(Path(folder), config={"notify": {"automatic": automatic}}).start()
        try:
            await ward.set(enabled=True, budget=100_000, timeout_ms=10 * MINUTE)
            yield ward
        finally:
            await ward.stop()


async def prepare(ward, url, rings, channels):
    for number in range(channels):
        await ward.channel(f"hook {number}", type="webhook", url=url)
    await ward.call("notify.channel.test", name="hook 0")
    return await asyncio.gather(*(ward.remind(f"dose {number}") for number in range(rings)))


async def pass_s(url, rings, channels):
    """From before the rings fall due until the last delivery is marked."""
    async with opened(automatic=False) as ward:
        await prepare(ward, url, rings, channels)
        began = time.perf_counter()
        await ward.clock.advance(MINUTE)
        results = (await ward.call("notify.run"))["results"]
        taken = time.perf_counter() - began
    assert [result["verdict"] for result in results] == ["ok"] * DELIVERIES
    return taken


def plain_s(url):
    with httpx.Client() as client:
        began = time.perf_counter()
        for number in range(DELIVERIES):
            client.post(url, json={"id": number, "title": "dose"}).raise_for_status()
        return time.perf_counter() - began


class Timed(Hook):
    def answer(self, request):
        self.arrived = time.perf_counter()
        return 200


async def delay_ms(beside_hanging):
    dead, alive, delays = Hook(usual=STALL), Timed(), []
    async with opened(automatic=True) as ward:
        if beside_hanging:
            await ward.channel("dead", dead)
        await ward.channel("alive", alive)
        for number in range(RINGS):
            await ward.remind("dose")
            began = time.perf_counter()
            await ward.clock.advance(MINUTE)
            while len(await ward.deliveries(state="delivered")) <= number:
                await asyncio.sleep(0.005)
            delays.append((alive.arrived - began) * 1000)
    dead.close()
    alive.close()
    return statistics.median(delays)


@asynccontextmanager
async def with_history(url, channels):
    """After 100 rings to each channel, all delivered and answered."""
    async with opened(automatic=False) as ward:
        items = await prepare(ward, url, 100, channels)
        await ward.clock.advance(MINUTE)
        assert len((await ward.call("notify.run"))["results"]) == 100 * channels
        await asyncio.gather(*map(ward.done, items))
        yield ward


async def empty_pass_ms(ward):
    """As cron makes it, opening and closing the store."""
    began = time.perf_counter()
    await ward.restart()
    assert await ward.call("notify.run") == {"results": []}
    return (time.perf_counter() - began) * 1000


@asynccontextmanager
async def with_people(url, count):
    """Each has a webhook of their own, and is served by a shared one too."""
    async with opened(automatic=True) as ward:
        await ward.channel("gateway", type="webhook", url=f"{url}/{{phone}}")
        for number in range(count):
            await ward.call("people.add", name=f"p{number}", phone=f"+1555{number:07}")
            await ward.channel(f"hook {number}", type="webhook", url=url, person=f"p{number}")
        yield ward


async def ring_cpu_ms(ward, person):
    """To ring, deliver on both channels and answer."""
    item = await ward.remind("dose", to=[person])
    began = time.process_time()
    await ward.wait(MINUTE)
    await ward.done(item)
    await ward.kernel.idle()
    taken = (time.process_time() - began) * 1000
    assert [one["state"] for one in await ward.deliveries(item=item["id"])] == ["delivered"] * 2
    return taken


async def among_people(url):
    async with with_people(url, 1) as one, with_people(url, PEOPLE) as many:
        turns = [
            (await ring_cpu_ms(one, "p0"), await ring_cpu_ms(many, f"p{number}"))
            for number in range(0, PEOPLE, PEOPLE // 100)
        ]
    alone, among = map(statistics.median, zip(*turns, strict=True))
    name = "A ring delivered and answered, among 5,000 people"
    return Figure(name, among, alone, "ms", "<=2", "with one person")


async def measure(url):
    # In turns, so that a busy spell falls on every side.
    turns = [
        (plain_s(url), await pass_s(url, DELIVERIES, 1), await pass_s(url, 1, DELIVERIES))
        for _ in range(3)
    ]
    plain, grouped, single = map(statistics.median, zip(*turns, strict=True))
    posts = "httpx posting 2,000 requests"
    alone, beside = await delay_ms(False), await delay_ms(True)
    async with with_history(url, 20) as young, with_history(url, 200) as old:
        turns = [(await empty_pass_ms(young), await empty_pass_ms(old)) for _ in range(15)]
    short, long = map(statistics.median, zip(*turns, strict=True))
    return [
        Figure("2,000 rings to one webhook, in 40 messages", grouped, plain, "s", "<=3", posts),
        Figure("One ring to 2,000 webhooks", single, plain, "s", "", posts),
        Figure("A channel's delay while another hangs", beside, alone, "ms", "<=2", "alone"),
        Figure(
            "Opening and an empty pass, after 20,000 deliveries",
            long,
            short,
            "ms",
            "<=1.5",
            "after 2,000",
        ),
        await among_people(url),
    ]


def run():
    with webhook() as url:
        return asyncio.run(measure(url))


if __name__ == "__main__":
    show(run())
