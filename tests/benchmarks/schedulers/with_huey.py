"""huey's SQLite schedule, driven as its consumer drives it but with no polling delay."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from huey import SqliteHuey

from tests.benchmarks.schedulers import workload


def _open(folder, durable=True):
    huey = SqliteHuey(filename=f"{folder}/huey.db", fsync=durable, timeout=60)
    assert huey.storage.conn.execute("PRAGMA synchronous").fetchone()[0] == (2 if durable else 0)
    return huey, huey.task()(workload.ring)


def _eta(at):
    return datetime.fromtimestamp(at, UTC)


def adds(folder, callers, count):
    _, task = _open(folder)
    times, start = workload.spread(count), time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        shares = [times[n::callers] for n in range(callers)]
        list(
            pool.map(lambda share: [task.schedule(["Ring"], eta=_eta(at)) for at in share], shares)
        )
    return (time.perf_counter() - start) / count * 1e6


def burst(folder):
    huey, task = _open(folder, durable=False)
    for _ in range(workload.BURST):
        huey.add_schedule(task.s("Ring", eta=_eta(time.time()).replace(tzinfo=None)))
    huey, _ = _open(folder)
    start = time.perf_counter()
    for due in huey.read_schedule():
        huey.enqueue(due)
    for _ in range(workload.BURST):
        huey.execute(huey.dequeue())
    return (time.perf_counter() - start) * 1000
