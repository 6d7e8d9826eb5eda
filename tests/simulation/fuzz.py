"""Every tool is called from its own schema with edge values, and then the Space must still ring.

A call answers or refuses quickly: it is never `unavailable`, logs no traceback and never hangs.
At the end, all that was stored must survive an export and an import.
New tools and fields are found from the schemas. It runs as a process, so that a hang can be ended,
in a folder of its own and with no network.
"""

import argparse
import asyncio
import json
import logging
import os
import re
import reprlib
import signal
import sys
import traceback
from collections import Counter, deque
from contextlib import chdir, contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from kernel_stub import KernelError
from tests.simulation.disk import Disk
from tests.simulation.inputs import Inputs
from tests.simulation.round_trip import round_trip
from tests.story import DAY, HOUR, MINUTE, Story

CPU_S_EACH, WALL_S_EACH = 5, 180
EVENTS_A_CPU_S = 2000
CALLS_BETWEEN_RINGS = 150
SWEEP_SEEDS = 16
"""So many seeds in a row give each field of each tool each edge value of its type."""

_FIRST_ITEMS = [
    *("alarm 7am every day", "timer 1 minute", "remind me to x every 5 minutes", "note x"),
    *("todo x tomorrow", "todo x every day at 6:01am", "event x every monday at 9am"),
]
_READS = [
    *(("planner.agenda", {}), ("planner.agenda", {"next": 3}), ("planner.upcoming", {})),
    *(("planner.list", {"state": "all"}), ("planner.ringing", {}), ("archive.export", {})),
]
# Most state is reached through these.
_WEIGHTS = {"planner.add": 12, "planner.update": 12, "records.create": 6, "records.update": 6}
_WEIGHTS |= {"archive.import": 6, "planner.parse": 4, "planner.agenda": 3, "tasks.edit": 3}

_short = reprlib.Repr()
_short.maxstring, _short.maxdict, _short.maxlevel = 120, 30, 5


class Fuzz(logging.Handler):
    def __init__(self, seed, story, folder):
        super().__init__()
        self.seed, self.random, self.story = seed, Random(seed), story
        self.inputs = Inputs(self.random, story, folder / "calendar.ics")
        self.diary, self.faults, self.outcomes = (
            deque(maxlen=CALLS_BETWEEN_RINGS + 20),
            {},
            Counter(),
        )

    def emit(self, record):
        """A logged traceback is a fault, wherever it comes from."""
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.format_tb(error.__traceback__)[-4:]
            self.fault("".join(frames[-2:]), "".join([*frames, _short.repr(error)]))

    def fault(self, identity, details):
        self.faults.setdefault(identity, f"Seed {self.seed}, {self.diary[-1]}\n{details}")

    async def call(self, tool, input, must_answer=False):
        self.diary.append(f"{tool} {_short.repr(input)}")
        try:
            # A calendar may hold 100,000 occurrences, which are written a page at a time.
            async with self.deadline(20 if re.match("ical|planner.calendar", tool) else 1):
                answer = await self.story.call(tool, input)
        except KernelError as error:
            self.diary[-1] += f" is {error.code}"
            self.outcomes[tool, "refused"] += 1
            was_logged = "The log has the details" in str(error)
            if not was_logged and (must_answer or _is_a_failure(error)):
                self.fault((tool, str(error)[:30]), str(error)[:300])
            return None
        self.outcomes[tool, "answered"] += 1
        try:
            json.dumps(answer, allow_nan=False, ensure_ascii=False).encode()
        except ValueError as error:
            self.fault((tool, "JSON"), f"Its answer cannot be sent: {error}")
        self.inputs.learn(tool, input, answer)
        return answer

    def deadline(self, calls=1):
        # After a large calendar's sync, the first list has all its events to catch up on.
        logged = self.story.kernel._space.gateway().last_event
        signal.setitimer(signal.ITIMER_PROF, CPU_S_EACH * calls + logged / EVENTS_A_CPU_S)
        return asyncio.timeout(WALL_S_EACH)

    def hung(self, number, frame):
        traceback.print_stack(frame, limit=12)
        sys.stderr.write("\n".join([*self.diary, f"Seed {self.seed} hangs.", ""]))
        os._exit(1)

    async def run(self, calls):
        schemas = {tool["name"]: tool["input_schema"] for tool in self.story.kernel.tools()}
        weights = [_WEIGHTS.get(name, _share(name)) for name in schemas]
        await self.call("records.types", {})
        for text in _FIRST_ITEMS:
            await self.call("planner.add", {"text": text}, must_answer=True)
        await self.ring_and_read()
        swept = list(self.inputs.sweep(schemas))[self.seed % SWEEP_SEEDS :: SWEEP_SEEDS]
        plan = [(tool, edge) for tool, edge in swept if self.random.random() < _share(tool)]
        plan += [(tool, None) for tool in schemas]
        plan += [(tool, None) for tool in self.random.choices(list(schemas), weights, k=calls)]
        self.random.shuffle(plan)
        for number, (tool, edge) in enumerate(plan, 1):
            await self.call(tool, self.inputs.for_tool(tool, schemas[tool], edge))
            if number % CALLS_BETWEEN_RINGS == 0:
                await self.ring_and_read()
        self.diary.append("restart")
        async with self.deadline():
            await self.story.restart()
        await self.ring_and_read()
        await self.call("ical.export", {}, must_answer=True)
        await self.export_and_import()

    async def export_and_import(self):
        """Whatever was stored comes back whole, in a Space that rings nothing meanwhile."""
        await self.story.restart(passive=True)
        await self.call("planner.settings", {"timezone": self.story.zone.key})
        other = Story(self.story.home.with_name("other"), self.story.clock.now())
        await other.start(passive=True)
        try:
            self.diary.append("export and import")
            async with self.deadline(10):
                for id, difference in await round_trip(self.story, other):
                    self.fault(re.sub(r"\W|\d", "", difference)[:24], f"{id}: {difference}")
        finally:
            await other.stop()

    async def ring_and_read(self):
        """Whatever was stored, a new timer rings on time and every list can be read."""
        fields = {"kind": "timer", "duration_ms": MINUTE, "quiet": "off"}
        timer = await self.call("planner.add", fields, must_answer=True)
        self.diary.append("wait")
        async with self.deadline():
            await self.story.clock.advance(MINUTE)
            if timer and not await self.story.firings(timer):
                self.fault("no ring", "\n".join([*self.diary, "A timer did not ring."]))
            await self.story.clock.jump(self.random.choice([0, 0, HOUR, 2 * DAY]))
        for tool, input in _READS:
            await self.call(tool, input, must_answer=True)


def _share(tool):
    # These start a process at each call.
    return 0.1 if tool.startswith(("ical.import", "ical.export", "ical.connect")) else 1


def _is_a_failure(error):
    return error.code == "unavailable" or len(str(error)) > 2000


@contextmanager
def no_network():
    refusal = OSError("The fuzzer has no network.")
    with (
        patch("socket.getaddrinfo", side_effect=refusal),
        patch("socket.socket.connect", side_effect=refusal),
    ):
        yield


async def fuzz(seed, calls):
    """The faults by what tells them apart, and how often each tool answered and refused."""
    with TemporaryDirectory() as folder, chdir(folder), Disk().mounted(), no_network():
        story = await Story(Path(folder, "home")).start()
        world = Fuzz(seed, story, Path(folder))
        signal.signal(signal.SIGPROF, world.hung)
        logging.root.addHandler(world)
        try:
            await world.run(calls)
        finally:
            await story.stop()
            signal.setitimer(signal.ITIMER_PROF, 0)
            logging.root.removeHandler(world)
    return world.faults, world.outcomes


def fuzz_seeds(first, count, calls=400):
    """Prints each distinct fault, and says whether there was none."""
    faults, outcomes = {}, Counter()
    for seed in range(first, first + count):
        found, counted = asyncio.run(fuzz(seed, calls))
        for identity in found.keys() - faults.keys():
            print(found[identity], end="\n\n", flush=True)
        faults, outcomes = found | faults, outcomes + counted
    answered = sum(n for (_, outcome), n in outcomes.items() if outcome == "answered")
    tools = len({tool for tool, _ in outcomes})
    print(
        f"{outcomes.total():,} calls of {tools} tools, {answered:,} answered, {len(faults)} faults"
    )
    return not faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=2)
    given = parser.parse_args()
    sys.exit(not fuzz_seeds(given.seed, given.seeds))
