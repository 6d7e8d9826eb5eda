"""The planner beside PgQueuer and Procrastinate, on one server that syncs every commit."""

import os

from tests.benchmarks.bench_scheduler import in_turns, measure
from tests.benchmarks.figures import Figure
from tests.postgres import Postgres


def run():
    with Postgres.started(durable=True) as postgres:

        def in_a_new_database(name, *what):
            os.environ["PLANNER_DATABASE"] = postgres.new_database()
            return measure(name, *what)

        everyone = ["planner", "pgqueuer", "procrastinate"]
        adds = in_turns(everyone, 3, lambda name: in_a_new_database(name, "adds", None, 64, 6400))
        burst = in_turns(everyone[:2], 3, lambda name: in_a_new_database(name, "burst"))
        slowest = in_a_new_database("procrastinate", "burst")
    added, rung = "Durable add, 64 callers", "10,000 rings due at once"
    return [
        Figure(added, adds["planner"], adds["pgqueuer"], "µs", ">=2", "PgQueuer"),
        Figure(added, adds["planner"], adds["procrastinate"], "µs", "", "Procrastinate"),
        Figure(rung, burst["planner"], burst["pgqueuer"], "ms", "<=2", "PgQueuer"),
        Figure(rung, burst["planner"], slowest, "ms", ">=10", "Procrastinate"),
    ]
