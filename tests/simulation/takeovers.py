"""Two real daemons on one Space, under load, while the leader or its database is made to fail."""

import asyncio
import signal
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, closing, suppress
from random import Random

import httpx

from tests.notify.peers import Hook
from tests.postgres import Proxy
from tests.proxies import spare_port
from tests.simulation.kills import Load, audit
from tests.surfaces.processes import Home, until


class Planner:
    """A daemon with a home and a link to the database of its own, as on a machine of its own."""

    def __init__(self, stack, path, postgres, database):
        self._stack, self.port = stack, spare_port()
        self.link = stack.enter_context(closing(Proxy(database, postgres.port)))
        self.home, self.url = Home(path), f"http://127.0.0.1:{self.port}"
        self.home.env["PLANNER_DATABASE"] = self.link.url

    def start(self, *flags):
        self.daemon = self._stack.enter_context(
            self.home.start("serve", "--port", self.port, *flags)
        )

    @property
    def health(self):
        assert self.daemon.process.poll() is None, self.daemon.stderr
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", timeout=1, trust_env=False).json()
        return {}

    def leads(self):
        until(lambda: self.health.get("ok"), "a leader")

    def stands_by(self):
        until(lambda: self.health.get("standby"), "a standby")


class Pair:
    """Each fault returns once a leader is well again, with the seconds that this took."""

    def __init__(self, stack, folder, postgres, *flags):
        self._postgres, self._flags, self.database = postgres, flags, postgres.new_database()
        self.both = [Planner(stack, folder / name, postgres, self.database) for name in "ab"]
        self.leader, self.standby = self.both
        [made] = self.leader.home.json("token", "create", "cli")
        self.token = made["token"]
        self.leader.start(*flags)
        self.leader.leads()
        self.standby.start(*flags)
        self.standby.stands_by()

    def _taken_over(self, then):
        began, old = time.monotonic(), self.leader
        self.standby.leads()
        took = time.monotonic() - began
        self.leader, self.standby = self.standby, old
        then()
        old.stands_by()
        return took

    def kill(self):
        old = self.leader
        old.daemon.stop(signal.SIGKILL)
        return self._taken_over(then=lambda: old.start(*self._flags))

    def freeze(self):
        process = self.leader.daemon.process
        process.send_signal(signal.SIGSTOP)
        try:
            return self._taken_over(then=lambda: process.send_signal(signal.SIGCONT))
        finally:
            process.send_signal(signal.SIGCONT)

    def cut(self):
        link = self.leader.link
        link.is_cut = True
        return self._taken_over(then=lambda: setattr(link, "is_cut", False))

    def lose_an_answer(self):
        """A commit takes effect, and the link is cut before its answer comes back."""
        link = self.leader.link
        link.loses_answer_to = lambda sent: b"planner.added" in sent
        link.on_loss = lambda: setattr(link, "is_cut", True)
        until(lambda: link.is_cut, "a commit")
        link.loses_answer_to, link.on_loss = lambda sent: False, lambda: None
        return self.cut()

    def restart_the_database(self):
        self._postgres.stop()
        self._postgres.start()
        began = time.monotonic()
        self.leader = until(lambda: next(filter(self._writes, self.both), None), "a write")
        took = time.monotonic() - began
        [self.standby] = (one for one in self.both if one is not self.leader)
        self.standby.stands_by()
        return took

    def _writes(self, planner):
        return self.post(planner, "planner.add", kind="note", title="probe").is_success

    def post(self, planner, tool, **fields):
        return httpx.post(
            f"{planner.url}/v1/tools/{tool}", json=fields, timeout=60, trust_env=False,
            headers={"Authorization": f"Bearer {self.token}"},
        )  # fmt: skip


FAULTS = [Pair.kill, Pair.freeze, Pair.cut, Pair.lose_an_answer, Pair.restart_the_database]


def _keep_calling(load, planner, token, stopped):
    """Each daemon is called all the time, so that one that has been replaced is asked to write."""
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=planner.url, headers=headers, timeout=30, trust_env=False) as client:
        while not stopped.wait(0.05):
            try:
                load.add_and_answer(client)
            except httpx.TransportError:
                pass
            except httpx.HTTPStatusError as error:
                if error.response.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                    load.refusals.append(error.response.text)


def take_over_under_load(folder, postgres, faults, seed):
    """The seconds that each kind of fault took, and the numbers of adds, rings and resends."""
    load, random, stopped, took = Load(), Random(seed), threading.Event(), defaultdict(list)
    with ExitStack() as stack:
        hook = stack.enter_context(closing(Hook()))
        pair = Pair(stack, folder, postgres)
        for tool, fields in {
            "planner.settings": {"escalate_max": 0},
            "notify.settings": {"enabled": True},
            "notify.channel.set": {"name": "hook", "type": "webhook", "url": hook.url},
        }.items():
            pair.post(pair.leader, tool, **fields).raise_for_status()
        for planner in pair.both * 2:
            caller = threading.Thread(
                target=_keep_calling, args=[load, planner, pair.token, stopped]
            )
            caller.start()
            stack.callback(caller.join)
        stack.callback(stopped.set)
        for fault in faults:
            time.sleep(random.uniform(1.2, 2.5))
            took[fault.__name__].append(fault(pair))
        stopped.set()
        until(lambda: _unsent(load, hook) == set(), "each unanswered ring to be sent")
    assert not load.refusals
    ids = defaultdict(set)
    for request in hook.requests:
        for ring in request.json["rings"]:
            ids[ring["key"], ring["ring"]].add(request.json["id"])
    assert all(len(its) == 1 for its in ids.values()), "a resend changed its id"
    config = {"kernel": {"database": pair.database}}
    rings = asyncio.run(audit(folder / "audit", load, config))
    return took, len(load.timers), rings, len(hook.ids) - len(set(hook.ids))


def _unsent(load, hook):
    return {*load.timers} - load.asked_to_finish - {ring["item"] for ring in hook.rings}
