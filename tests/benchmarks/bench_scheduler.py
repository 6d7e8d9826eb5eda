"""The planner beside APScheduler, huey and raw SQLite, all with WAL and `synchronous=FULL`."""

import json
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.figures import Figure

NAMES = {"apscheduler": "APScheduler", "huey": "huey", "sqlite": "raw SQLite"}


def measure(name, what, folder=None, *numbers):
    with TemporaryDirectory() as fresh:
        command = [sys.executable, "-m", "tests.benchmarks.schedulers", name, what, folder or fresh]
        return json.loads(subprocess.check_output([*command, *map(str, numbers)]))


def figures(label, unit, target, results):
    """Only APScheduler sets a target. The others are there for scale."""
    ours = results.pop("planner")
    return [
        Figure(label, ours, peer, unit, target if name == "apscheduler" else "", NAMES[name])
        for name, peer in results.items()
    ]


def in_turns(names, turns, one):
    """The median of several turns each, interleaved so that drift falls on all alike."""
    rounds = [{name: one(name) for name in names} for _ in range(turns)]
    return {name: median(taken[name] for taken in rounds) for name in names}


def writes():
    everyone = ["planner", *NAMES]
    one = in_turns(everyone, 3, lambda name: measure(name, "adds", None, 1, 1500))
    yield from figures("Durable add, 1 caller", "µs", ">=1", one)
    many = in_turns(everyone, 3, lambda name: measure(name, "adds", None, 64, 6400))
    yield from figures("Durable add, 64 callers", "µs", ">=8", many)
    burst = in_turns(everyone, 1, lambda name: measure(name, "burst"))
    yield from figures("10,000 rings due at once", "ms", ">=4", burst)
    late = in_turns(["planner", "apscheduler", "sqlite"], 3, lambda name: measure(name, "lateness"))
    yield from figures("Lateness, 99th percentile", "ms", "<=2", late)


def starts(homes):
    rounds = [
        {key: measure(name, "start", home) for key, (name, home) in homes.items()} for _ in range(9)
    ]
    return [
        {key: median(taken[key][unit] for taken in rounds) for key in homes}
        for unit in ("ms", "mb")
    ]


def at_scale(folder):
    names = ["planner", "apscheduler", "sqlite"]
    for name in names:
        measure(name, "fill", folder)
    reads = {name: measure(name, "reads", folder) for name in names}
    for read, label, target in (
        ("next", "Next 48 hours, 100,000 open", ">=2"),
        ("first", "First 100 of 100,000", ">=200"),
    ):
        yield from figures(label, "ms", target, {name: reads[name][read] for name in names})
    with TemporaryDirectory() as aged:
        measure("planner", "add_history", aged)
        measure("planner", "fill", aged)
        ms, mb = starts({name: (name, folder) for name in names} | {"aged": ("planner", aged)})
    for label, unit, taken in (("Start-up", "ms", ms), ("Memory", "MB", mb)):
        aged, fresh = taken.pop("aged"), taken["planner"]
        yield from figures(f"{label}, 100,000 open", unit, "<=3", taken)
        yield Figure(f"{label}, 100,000 finished too", aged, fresh, unit, "<=1.1", "none finished")


def run():
    with TemporaryDirectory() as folder:
        return [*writes(), *at_scale(folder)]
