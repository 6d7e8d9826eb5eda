"""PgQueuer on asyncpg, with as many connections as we have, and large batches."""

import asyncio
import os
import time
from datetime import timedelta

import asyncpg
from pgqueuer import AsyncpgDriver, AsyncpgPoolDriver, Queries, QueueManager
from pgqueuer.types import QueueExecutionMode

from tests.benchmarks.schedulers import workload


def adds(_folder, callers, count):
    async def measure():
        url, size = os.environ["PLANNER_DATABASE"], workload.CONNECTIONS
        async with asyncpg.create_pool(url, min_size=size, max_size=size) as pool:
            queries = Queries(AsyncpgPoolDriver(pool))
            await queries.install()

            async def add(at):
                await queries.enqueue("ring", b"Ring", 0, timedelta(seconds=at - time.time()))

            return await workload.us_per_add(add, callers, count)

    return asyncio.run(measure())


def burst(_folder):
    async def measure():
        queries = Queries(AsyncpgDriver(await asyncpg.connect(os.environ["PLANNER_DATABASE"])))
        await queries.install()
        await queries.enqueue(*([one] * workload.BURST for one in ("ring", b"Ring", 0)))
        manager, rung = QueueManager(queries), []

        @manager.entrypoint("ring")
        async def ring(job):
            rung.append(job.id)

        start = time.perf_counter()
        await manager.run(batch_size=500, mode=QueueExecutionMode.drain)
        assert len(rung) == workload.BURST
        return (time.perf_counter() - start) * 1000

    return asyncio.run(measure())
