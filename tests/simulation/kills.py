"""`kill -9` on the real daemon, while it is taking adds and answers and ringing timers."""

import asyncio
import signal
import threading
import time
from collections import Counter
from itertools import count
from random import Random

import httpx

from tests.simulation import invariants
from tests.story import MINUTE, Story
from tests.surfaces.processes import Home, until


class Load:
    """Callers that keep what the daemon has answered, as that is what it has promised."""

    def __init__(self):
        self.timers, self.refusals, self._numbers = {}, [], count()
        self.asked_to_finish, self.finished = set(), set()

    def run(self, daemon):
        headers = {"Authorization": f"Bearer {daemon.token}"}
        with httpx.Client(base_url=daemon.url, headers=headers, trust_env=False) as client:
            try:
                while True:
                    self.add_and_answer(client)
            except httpx.TransportError:
                return
            except Exception as error:
                self.refusals.append(error)

    def add_and_answer(self, client):
        def call(tool, **fields):
            return client.post(f"/v1/tools/{tool}", json=fields).raise_for_status().json()["data"]

        number = next(self._numbers)
        timer = call("planner.add", kind="timer", title=str(number), duration_ms=1000)
        self.timers[timer["id"]] = timer["at"]
        for ring in call("planner.ringing")[:2] if number % 4 == 0 else ():
            self.asked_to_finish.add(ring["item"])
            call("planner.done", key=ring["key"])
            self.finished.add(ring["item"])


def kill_under_load(folder, kills, seed):
    """The numbers of adds that were answered, and of rings."""
    home, load, random = Home(folder / "home"), Load(), Random(seed)
    for turn in range(kills):
        if turn % 5 == 4:  # In its start-up or its catching up.
            with home.start("serve", "--port", 0) as daemon:
                time.sleep(random.uniform(0.2, 1))
                daemon.stop(signal.SIGKILL)
            continue
        with home.serve() as daemon:
            callers = [threading.Thread(target=load.run, args=[daemon]) for _ in range(4)]
            before = len(load.timers)
            for caller in callers:
                caller.start()
            until(lambda before=before: len(load.timers) > before or load.refusals, "an add")
            time.sleep(random.uniform(0, 1.5))
            daemon.stop(signal.SIGKILL)
            for caller in callers:
                caller.join()
        assert not load.refusals
    return len(load.timers), asyncio.run(audit(home.path, load))


async def audit(home, load, config=None):
    story = await Story(home, round(time.time() * 1000) + MINUTE, config=config).start()
    try:
        log = await story.log()
        await invariants.the_log_replays_to_the_store(story, log)
        stored = {one["id"]: one["data"] for one in await invariants.stored(story, "reminder")}
    finally:
        await story.stop()
    assert load.timers.keys() <= stored.keys(), "an answered add was lost"
    assert all(stored[id]["state"] == "done" for id in load.finished), "an answer was lost"
    rings = [event["payload"] for event in log if event["type"] == "planner.fired"]
    firsts = Counter(ring["item"] for ring in rings if ring["ring"] == 1)
    assert firsts == Counter(stored.keys()), "a ring was lost or doubled"
    return len(rings)
