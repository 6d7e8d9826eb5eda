"""The `planner` command as people run it.

home = Home(tmp_path / "home")
[item] = home.json("add", "timer 5 minutes")   # a real process that must succeed
failed = home.run("done", "nope")              # .returncode, .stdout, .stderr
words = home.terminal("list")                  # what a person sees, colours and all
result = home.invoke("list")                   # the same as `run`, in this process: far quicker
with home.serve() as daemon:                   # a real daemon on a free port
    daemon.call("planner.list")
    daemon.wait_for("planner.fired")
"""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import httpx
from click.testing import CliRunner

from vyre_planner.surfaces.cli.app import planner

PLANNER = [sys.executable, "-c", "from vyre_planner.surfaces.cli import main; main()"]
PATIENCE_S = 90
# Without bytecode, each process would spend most of its life compiling.
_DROPPED = ("PLANNER_", "NO_COLOR", "PYTHONDONTWRITEBYTECODE")


def until(condition, what="the condition"):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.03)
    return value


def objects(output):
    return [json.loads(line) for line in output.splitlines()]


class Home:
    def __init__(self, path, config='[planner]\ntimezone = "Europe/Berlin"\n'):
        self.path = Path(path)
        self.path.mkdir(0o700, parents=True, exist_ok=True)
        (self.path / "config.toml").write_text(config)
        self.command = PLANNER
        kept = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED)}
        self.env = kept | {"PLANNER_HOME": str(self.path), "TERM": "xterm", "PYTHONUTF8": "1"}

    def run(self, *arguments, input=""):
        return subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.env, input=input, capture_output=True, text=True, timeout=PATIENCE_S,
        )  # fmt: skip

    def json(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return objects(done.stdout)

    def invoke(self, *arguments, input=None, terminal=False):
        """Not from an async test. With `terminal`, the words that a person gets, uncoloured."""
        words = list(map(str, arguments))
        env = {"PLANNER_HOME": str(self.path)}
        with patch("vyre_planner.surfaces.cli.terminal.is_terminal", lambda _: terminal):
            result = CliRunner().invoke(
                planner, words, input, env, catch_exceptions=False, prog_name="planner"
            )
        return subprocess.CompletedProcess(words, result.exit_code, result.stdout, result.stderr)

    def terminal(self, *arguments):
        ours, theirs = pty.openpty()
        command = [*self.command, *map(str, arguments)]
        with subprocess.Popen(command, env=self.env, stdin=theirs, stdout=theirs, stderr=theirs):
            os.close(theirs)
            seen = b""
            with suppress(OSError):  # Linux ends a terminal's output with EIO.
                while chunk := os.read(ours, 65536):
                    seen += chunk
        os.close(ours)
        return seen.decode().replace("\r\n", "\n")

    @contextmanager
    def start(self, *arguments):
        """A command left running. It is stopped when the block ends."""
        running = Running(self, arguments)
        try:
            yield running
        finally:
            running.stop()

    @contextmanager
    def serve(self, *arguments, port=0):
        with self.start("serve", "--port", port, *arguments) as daemon:
            found = until(daemon.announced, "daemon.json")
            daemon.url, daemon.token = found["url"], found["token"]
            yield daemon


class Running:
    """A process whose output goes to files beside the home. A daemon has `url` and `token`."""

    def __init__(self, home, arguments):
        self.home = home
        stem = home.path.with_name(f"{home.path.name}-{time.monotonic_ns()}")
        self._out, self._err = Path(f"{stem}.out"), Path(f"{stem}.err")
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [*home.command, *map(str, arguments)],
                env=home.env, stdin=subprocess.DEVNULL, stdout=out, stderr=err,
            )  # fmt: skip

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    def announced(self):
        assert self.process.poll() is None, self.stderr
        with suppress(FileNotFoundError):
            found = json.loads((self.home.path / "daemon.json").read_text())
            return found if found["pid"] == self.process.pid else None

    def wait_for(self, text, times=1):
        """Wait until `text` has been printed."""

        def printed():
            has_ended = self.process.poll() is not None
            seen = (self.stdout + self.stderr).count(text) >= times
            assert seen or not has_ended, self.stderr
            return seen

        until(printed, repr(text))

    def call(self, tool, input=None):
        answer = httpx.post(
            f"{self.url}/v1/tools/{tool}", json=input or {}, timeout=PATIENCE_S, trust_env=False,
            headers={"Authorization": f"Bearer {self.token}"},
        ).json()  # fmt: skip
        assert "data" in answer, answer
        return answer["data"]

    def stop(self, number=signal.SIGTERM):
        """Send a signal, and give the exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()
