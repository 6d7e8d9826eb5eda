"""Raw SQLite, as the limit: one row for an item, one index, and no rules."""

import sqlite3
import time

from tests.benchmarks.schedulers import workload


def _open(folder):
    db = sqlite3.connect(f"{folder}/raw.db")
    db.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
        "CREATE TABLE IF NOT EXISTS items (at REAL, title TEXT);"
        "CREATE INDEX IF NOT EXISTS by_at ON items (at);"
        "CREATE TABLE IF NOT EXISTS rings (at REAL, title TEXT);"
    )
    return db


def _add(db, times):
    with db:
        db.executemany("INSERT INTO items VALUES (?, 'Ring')", [[at] for at in times])


def _ring(db, now):
    with db:
        due = db.execute("DELETE FROM items WHERE at <= ? RETURNING *", [now]).fetchall()
        db.executemany("INSERT INTO rings VALUES (?, ?)", due)


def adds(folder, callers, count):
    db, times, start = _open(folder), workload.spread(count), time.perf_counter()
    for first in range(0, count, callers):
        _add(db, times[first : first + callers])
    return (time.perf_counter() - start) / count * 1e6


def burst(folder):
    db = _open(folder)
    _add(db, [0] * workload.BURST)
    start = time.perf_counter()
    _ring(db, 0)
    return (time.perf_counter() - start) * 1000


def lateness(folder):
    db, times, late = _open(folder), workload.late_times(), []
    _add(db, times)
    for at in times:
        time.sleep(max(at - time.time(), 0))
        _ring(db, at)
        late.append(time.time() - at)
    return workload.p99_ms(late)


def fill(folder):
    _add(_open(folder), workload.spread(workload.OPEN_ITEMS))


def start(folder):
    _open(folder).execute("SELECT min(at) FROM items").fetchone()
    return time.perf_counter()


def reads(folder):
    db, soon = _open(folder), time.time() + 48 * workload.HOUR_S
    queries = {
        "next": f"SELECT * FROM items WHERE at <= {soon} ORDER BY at",
        "first": "SELECT * FROM items ORDER BY at LIMIT 100",
    }
    return {
        name: workload.median_ms(lambda sql=sql: db.execute(sql).fetchall(), 21)
        for name, sql in queries.items()
    }
