"""The everyday commands through the daemon, beside a Python that starts and does nothing."""

import os
import pty
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from unittest.mock import patch

from tests.benchmarks.figures import Figure, show
from tests.surfaces.processes import Home
from vyre_planner.surfaces.cli.program import program
from vyre_planner.surfaces.client.home import default_home

ITEMS = 100
ROUNDS = 20


@contextmanager
def terminal():
    ours, theirs = pty.openpty()

    def drain():
        with suppress(OSError):
            while os.read(ours, 65536):
                pass

    reader = threading.Thread(target=drain)
    reader.start()
    yield theirs
    os.close(theirs)
    reader.join()
    os.close(ours)


def took_ms(command, env, stdout):
    start = time.perf_counter()
    subprocess.run(command, env=env, stdout=stdout, check=True)
    return (time.perf_counter() - start) * 1000


def one_round(daemon, env, screen):
    """Bare Python, then each command, so that a busy moment costs each the same."""
    todo = daemon.call("planner.add", {"kind": "todo", "title": "tick me"})
    commands = [["list"], ["add", "note the door code changed"], ["done", todo["id"][:4]], []]
    times = [took_ms([sys.executable, "-c", "pass"], env, screen)]
    times += [took_ms([program(), *words], env, screen) for words in commands]
    for note in daemon.call("planner.list", {"kind": "note"}):
        daemon.call("planner.delete", {"item": note["id"]})
    return times


def run():
    with tempfile.TemporaryDirectory() as folder, terminal() as screen:
        # As people run it: the installed command, which finds the usual home by itself.
        with patch.dict(os.environ, {"HOME": folder}):
            os.environ.pop("XDG_DATA_HOME", None)
            home = Home(default_home())
        env = {name: value for name, value in home.env.items() if name != "PLANNER_HOME"}
        # An installed package has its bytecode. A checkout may be set never to keep any.
        env["PYTHONPYCACHEPREFIX"] = f"{folder}/bytecode"
        with home.serve() as daemon:
            for number in range(ITEMS - 1):  # Each round adds a todo, and ticks it.
                daemon.call("planner.add", {"text": f"remind me in {number + 1} hours to stretch"})
            # The first round only fills the caches.
            rounds = [one_round(daemon, env, screen) for _ in range(ROUNDS + 1)][1:]
    bare, *commands = (statistics.median(times) for times in zip(*rounds, strict=True))
    name = "Start-up: median of `list`, `add`, `done` and bare `planner`"
    return [Figure(name, statistics.median(commands), bare, "ms", "", "a bare Python start")]


if __name__ == "__main__":
    show(run())
