"""APScheduler 3.11 with its SQLAlchemy job store."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from apscheduler.events import EVENT_JOB_SUBMITTED
from apscheduler.executors.debug import DebugExecutor
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler
from sqlalchemy import create_engine, event

from tests.benchmarks.schedulers import workload


def _open(folder, durable=True):
    engine = create_engine(f"sqlite:///{folder}/jobs.db", connect_args={"timeout": 60})

    @event.listens_for(engine, "connect")
    def _(connection, _):
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute(f"PRAGMA synchronous={'FULL' if durable else 'OFF'}")

    store = SQLAlchemyJobStore(engine=engine)
    # Running a job in line is its cheapest executor.
    scheduler = BackgroundScheduler(
        jobstores={"default": store}, executors={"default": DebugExecutor()}, timezone=UTC
    )
    scheduler.start()
    return scheduler, store


def _add(scheduler, at):
    when = datetime.fromtimestamp(at, UTC)
    scheduler.add_job(workload.ring, "date", run_date=when, args=["Ring"], misfire_grace_time=None)


def adds(folder, callers, count):
    scheduler, _ = _open(folder)
    _add(scheduler, workload.spread(1)[0])
    times, start = workload.spread(count), time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        shares = [times[n::callers] for n in range(callers)]
        list(pool.map(lambda share: [_add(scheduler, at) for at in share], shares))
    return (time.perf_counter() - start) / count * 1e6


def _heard(scheduler, count):
    """Its submitted events come once the store has been updated, as ours do."""
    heard, done = [], threading.Event()

    def notice(_):
        heard.append(time.time())
        if len(heard) == count:
            done.set()

    scheduler.add_listener(notice, EVENT_JOB_SUBMITTED)
    done.wait()
    return heard


def _filled(folder, times):
    scheduler, _ = _open(folder, durable=False)
    scheduler.pause()
    for at in times:
        _add(scheduler, at)
    scheduler.shutdown()


def burst(folder):
    due = time.time() + 15
    _filled(folder, [due] * workload.BURST)
    scheduler, _ = _open(folder)
    assert time.time() < due
    return (_heard(scheduler, workload.BURST)[-1] - due) * 1000


def lateness(folder):
    times = workload.late_times()
    _filled(folder, times)
    heard = _heard(_open(folder)[0], len(times))
    return workload.p99_ms([at - due for at, due in zip(heard, times, strict=True)])


def fill(folder):
    _filled(folder, workload.spread(workload.OPEN_ITEMS))


def start(folder):
    _open(folder)[1].get_next_run_time()
    return time.perf_counter()


def reads(folder):
    scheduler, store = _open(folder)
    soon = datetime.fromtimestamp(time.time() + 48 * workload.HOUR_S, UTC)
    assert len(store.get_due_jobs(soon)) > 500
    return {
        "next": workload.median_ms(lambda: store.get_due_jobs(soon), 21),
        # It has no way to ask for fewer.
        "first": workload.median_ms(lambda: scheduler.get_jobs()[:100], 3),
    }
