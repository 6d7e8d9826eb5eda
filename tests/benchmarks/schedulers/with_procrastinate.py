"""Procrastinate, with as many connections as we have, and as many jobs at once."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from procrastinate import App, PsycopgConnector

from tests.benchmarks.schedulers import workload

_URL = os.environ["PLANNER_DATABASE"]
app = App(connector=PsycopgConnector(conninfo=_URL, max_size=workload.CONNECTIONS))
rung = []


@app.task(name="ring")
async def ring(title):
    rung.append(title)


@asynccontextmanager
async def _installed():
    async with app.open_async():
        await app.schema_manager.apply_schema_async()
        yield


def adds(_folder, callers, count):
    async def add(at):
        await ring.configure(schedule_at=datetime.fromtimestamp(at, UTC)).defer_async(title="Ring")

    async def measure():
        async with _installed():
            return await workload.us_per_add(add, callers, count)

    return asyncio.run(measure())


def burst(_folder):
    async def measure():
        async with _installed():
            await ring.batch_defer_async(*[{"title": "Ring"}] * workload.BURST)
            start = time.perf_counter()
            await app.run_worker_async(wait=False, concurrency=workload.CONNECTIONS)
            assert len(rung) == workload.BURST
            return (time.perf_counter() - start) * 1000

    return asyncio.run(measure())
