import asyncio
import time

import pytest

from kernel_stub import FakeClock, Kernel
from tests.surfaces.processes import Home, objects


class Shell(Home):
    """A home whose commands run in this process."""

    def out(self, *arguments, input=None):
        done = self.invoke(*arguments, input=input)
        assert done.returncode == 0, done.stderr
        return objects(done.stdout)

    def one(self, *arguments, input=None):
        [value] = self.out(*arguments, input=input)
        return value

    def words(self, *arguments):
        done = self.invoke(*arguments, terminal=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *arguments, status=1):
        done = self.invoke(*arguments)
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        return done.stderr

    def titles(self, *flags):
        return [item["title"] for item in self.out("list", *flags)]


@pytest.fixture
def home(tmp_path):
    return Shell(tmp_path / "home")


@pytest.fixture
def ringing(home):
    """Makes reminders that rang a minute ago, while a daemon on an earlier clock was running."""

    async def ring(titles, fields):
        clock = FakeClock(int(time.time()) * 1000 - 120_000)
        async with Kernel.open(home.path, clock=clock) as kernel:
            given = {"kind": "reminder", "at": clock.now() + 60_000} | fields
            items = [await kernel.call("planner.add", given | {"title": t}) for t in titles]
            await clock.advance(60_000)
        return items

    return lambda *titles, **fields: asyncio.run(ring(titles, fields))
