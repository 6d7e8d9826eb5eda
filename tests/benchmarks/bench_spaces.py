"""1,000 Spaces on two real hubs: what they cost, how late they ring, and the death of one hub."""

import asyncio
import json
import signal
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from kernel_stub.store.postgres import spaces
from kernel_stub.store.postgres.server import Server
from tests.benchmarks.figures import Figure
from tests.postgres import Postgres
from tests.surfaces.processes import Home, until

SPACES = 1000
RINGS_OVER_S = 20

_LED = (
    "SELECT daemon_url, daemon_token FROM vyre_spaces WHERE holder IS NOT NULL AND daemon_url > ''"
)
_RINGS = "SELECT at, payload FROM vyre_events WHERE type = 'planner.fired' AND payload LIKE %s"
_CONNECTIONS = """SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'vyre %'
    GROUP BY application_name"""


def _resident_mb(hubs):
    statuses = [Path(f"/proc/{hub.process.pid}/status").read_text() for hub in hubs]
    return sum(int(status.partition("VmRSS:")[2].split()[0]) for status in statuses) / 1024


async def _add_to_each(led, title, times):
    queue = zip(led, times, strict=True)

    async def caller(client):
        for (url, token), at in queue:
            answer = await client.post(
                f"{url}/v1/tools/planner.add",
                json={"kind": "reminder", "title": title, "at": at * 1000},
                headers={"Authorization": f"Bearer {token}"},
            )
            answer.raise_for_status()

    async with httpx.AsyncClient(timeout=60, trust_env=False) as client:
        await asyncio.gather(*(caller(client) for _ in range(8)))
    assert time.time() < min(times)


class Watch:
    """Looks at the database twice a second, and keeps the most connections that a hub had."""

    def __init__(self, postgres):
        self._postgres, self.connections = postgres, 0

    def rows_of_all(self, *query):
        def rows():
            time.sleep(0.5)
            counts = self._postgres.sql(_CONNECTIONS)
            self.connections = max([self.connections, *(count for (count,) in counts)])
            found = self._postgres.sql(*query)
            return len(found) == SPACES and found

        return until(rows, "every Space")

    def lateness_ms(self, title):
        rings = self.rows_of_all(_RINGS, f'%"{title}"%')
        return sorted(at - json.loads(payload)["due"] * 1000 for at, payload in rings)


def run():
    with TemporaryDirectory() as folder, Postgres.started(durable=True) as pg, ExitStack() as stack:
        home, watch = Home(Path(folder) / "home"), Watch(pg)
        home.env["PLANNER_DATABASE"] = pg.url
        serve = ("serve", "--all-spaces", "--port", 0)
        hubs = [stack.enter_context(home.start(*serve)) for _ in range(2)]
        for hub in hubs:
            hub.wait_for("serving")
        bare_mb = _resident_mb(hubs)
        with spaces.session(Server(pg.url)) as db, db.transaction():
            for number in range(SPACES):
                spaces.insert(db, f"space-{number}")
        watch.rows_of_all(_LED)
        time.sleep(5)  # For the hubs to even out their shares.
        led, start = watch.rows_of_all(_LED), int(time.time()) + 25
        times = [start + number % RINGS_OVER_S for number in range(SPACES)]
        asyncio.run(_add_to_each(led, "spread", times))
        spread = watch.lateness_ms("spread")
        each_mb = (_resident_mb(hubs) - bare_mb) / SPACES

        asyncio.run(_add_to_each(led, "together", [int(time.time()) + 15] * SPACES))
        together = watch.lateness_ms("together")

        due = int(time.time()) + 15
        asyncio.run(_add_to_each(led, "orphaned", [due] * SPACES))
        time.sleep(due - 0.1 - time.time())
        hubs[0].stop(signal.SIGKILL)
        again_s = watch.lateness_ms("orphaned")[-1] / 1000 + 0.1
    p99 = SPACES * 99 // 100
    return [
        Figure(name, ours, limit, unit, "<=1", "the limit")
        for name, ours, limit, unit in [
            ("Most connections of a hub", watch.connections, 20, ""),
            ("Memory for an idle Space", each_mb, 1, "MB"),
            (f"Lateness over {RINGS_OVER_S} s, 99th percentile", spread[p99], 1000, "ms"),
            ("Lateness when all are due at once, 99th percentile", together[p99], 1000, "ms"),
            ("From a hub's death until all have rung", again_s, 30, "s"),
        ]
    ]
