"""How late a ring is while the heaviest calls run, on the real clock, with 100,000 items.

A reminder, a todo or an event falls due every 50 ms. A ring is heard by a subscriber, after its
commit, and counts against the call that was running when it fell due.
"""

import asyncio
import time
from itertools import chain, cycle, islice
from tempfile import TemporaryDirectory

from kernel_stub import Kernel
from tests.benchmarks.figures import Figure
from tests.story import DAY, HOUR, MINUTE, SECOND

ITEMS, TARGET_MS = 100_000, 250
CONFIG = {"planner": {"timezone": "Europe/Berlin", "event_lead": 0, "escalate_max": 0}}
_PROBE_EVERY_MS, _PROBES_AHEAD_MS, _SHORTEST_RUN_MS = 50, 30 * SECOND, 300


def _now():
    return round(time.time() * 1000)


def _item(number, now):
    """Half are reminders; then todos, events, floating alarms, and repeats."""
    at = now + HOUR + number * 7919 % ITEMS * (365 * DAY // ITEMS)
    kind = [*["reminder"] * 5, "todo", "todo", "event", "alarm", "repeat"][number % 10]
    fields = {"kind": kind, "title": f"Item {number}", "list": f"List {number % 50}", "at": at}
    if kind == "repeat":
        every = ["day", "week", "month"][number % 3]
        first = now + HOUR + number % 1300 * MINUTE
        fields |= {"kind": "reminder", "at": first, "repeat": {"every": every}}
    return fields


async def _add_all(kernel, inputs):
    waiting, added = iter(inputs), []

    async def caller():
        for input in waiting:
            added.append((await kernel.call("planner.add", input))["id"])

    await asyncio.gather(*(caller() for _ in range(200)))
    return added


async def fill(folder):
    async with Kernel.open(folder, config=CONFIG) as kernel:
        now = _now()
        await _add_all(kernel, (_item(number, now) for number in range(ITEMS)))


class Probes:
    def __init__(self, kernel):
        self.kernel, self.due, self.heard = kernel, {}, {}
        self.added_to = 0
        kernel._space.gateway().watch(["planner.fired"], self._hear)

    def _hear(self, events):
        self.heard |= dict.fromkeys((event.payload["item"] for event in events), _now())

    async def top_up(self):
        start = max(self.added_to, _now() + SECOND)
        times = range(start, _now() + _PROBES_AHEAD_MS, _PROBE_EVERY_MS)
        for at, kind in zip(times, cycle(["reminder", "todo", "event"])):
            fields = {"kind": kind, "title": "Probe", "at": at}
            self.due[(await self.kernel.call("planner.add", fields))["id"]] = at
            self.added_to = at + _PROBE_EVERY_MS
        await asyncio.sleep((min(self.due.values()) - _now()) / 1000)

    async def worst_during(self, work):
        await self.top_up()
        start = _now()
        while _now() < start + _SHORTEST_RUN_MS:
            await work()
            await asyncio.sleep(0)
        during = {id: at for id, at in self.due.items() if start <= at <= _now()}
        while not during.keys() <= self.heard.keys():
            await asyncio.sleep(0.05)
        return max(self.heard[id] - at for id, at in during.items())


async def _deleting_a_project(kernel, subtasks):
    project = await kernel.call("planner.add", {"kind": "todo", "title": "Project"})
    await _add_all(kernel, [{"kind": "todo", "title": "Part", "parent": project["id"]}] * subtasks)

    async def delete_and_restore():
        for restore in (False, True):
            await kernel.call("planner.delete", {"item": project["id"], "restore": restore})

    return delete_and_restore


async def _calls(kernel):
    """By name, each as a function that makes it once."""

    def call(tool, **input):
        return lambda: kernel.call(tool, input)

    zones, fresh = cycle(["Asia/Tokyo", "Europe/Berlin"]), iter(range(10**9))
    sip = {"text": "remind me to sip every 5 minutes", "paused": "9000-01-01"}
    await kernel.call("planner.add", sip)
    rows = (await kernel.call("archive.export"))["items"]
    some = [
        item["id"] for item in await kernel.call("planner.list", {"limit": 500, "kind": "alarm"})
    ]

    names = chain(["ann"], (f"guest{number}" for number in fresh))
    list_names = cycle([("List 1", "Renamed"), ("Renamed", "List 1")])

    async def add_member():
        await kernel.call("people.add", {"name": next(names)})
        await asyncio.sleep(0.1)

    def as_member(tool, **input):
        return lambda: kernel.call(tool, input, caller="person:ann")

    def bulk(action, **fields):
        return kernel.call("planner.bulk", {"items": some, "action": action, "fields": fields})

    async def delete_in_bulk():
        for action in ("delete", "restore"):
            await bulk(action)

    def rename_list():
        old, new = next(list_names)
        return kernel.call("planner.lists.rename", {"list": old, "to": new})

    def costly_rule():
        hours, minutes = (",".join(map(str, range(count))) for count in (24, 60))
        days = f"BYDAY=MO,TU,WE,TH,FR,SA,SU;BYHOUR={hours};BYMINUTE={minutes}"
        rrule = f"FREQ=YEARLY;{days};BYSETPOS=-{next(fresh) % 366 + 1};COUNT=10000"
        return {"title": "Costly", "repeat": {"rrule": rrule}}

    def import_rows():
        letters = str.maketrans("0189", "wxyz")
        ids = (f"{next(fresh):012}".translate(letters) for _ in range(10_000))
        items = [row | {"id": id} for id, row in zip(ids, islice(cycle(rows), 10_000), strict=True)]
        return kernel.call("archive.import", {"format": 1, "items": items})

    return {
        "nothing": lambda: asyncio.sleep(1),
        "a 399-day agenda": call("planner.agenda", to="+399d"),
        "399 days of busy times": call("planner.agenda", to="+399d", busy=True),
        "the next entry, with a pause until 9000": call("planner.agenda", next=1),
        "72 hours of upcoming": call("planner.upcoming", hours=72),
        # The search comes first, so that it builds the index.
        "a search that finds nothing": call("planner.list", search="zebra", state="all"),
        "the adding of a member": add_member,
        "a member's 72 hours of upcoming": as_member("planner.upcoming", hours=72),
        "a member's 399-day agenda": as_member("planner.agenda", to="+399d"),
        "a count of the lists": call("planner.lists"),
        "a page of 500": call("planner.list", limit=500, state="all"),
        "a filter that finds nothing": call("planner.list", project="none", state="all"),
        "10,000 records": call("records.list", type="reminder", limit=10_000),
        "a scan of the records": call("records.list", type="reminder", where={"body": "none"}),
        "100,000 events of the log": call("events.read", after=0, limit=100_000),
        "a page of the archive": call("archive.export"),
        "40 adds of a costly RRULE": lambda: _add_all(kernel, [costly_rule() for _ in range(40)]),
        "500 edits at once": lambda: asyncio.gather(
            *(call("planner.update", item=id, body=f"{next(fresh)}")() for id in some)
        ),
        "a bulk edit of 500": lambda: bulk("update", body=f"{next(fresh)}"),
        "a bulk delete and restore of 500": delete_in_bulk,
        "the renaming of a list of 2,000": rename_list,
        "deleting and restoring 500 subtasks": await _deleting_a_project(kernel, 500),
        "deleting and restoring 5,000 subtasks": await _deleting_a_project(kernel, 5000),
        "a change of zone": lambda: kernel.call("planner.settings", {"timezone": next(zones)}),
        "an import of 10,000": import_rows,
    }


async def measure(folder):
    async with Kernel.open(folder, config=CONFIG) as kernel:
        calls, probes = await _calls(kernel), Probes(kernel)
        for name, work in calls.items():
            late_ms = await probes.worst_during(work)
            yield Figure(f"Latest ring during {name}", late_ms, TARGET_MS, "ms", "<=1", "the limit")


def run():
    async def figures(folder):
        await fill(folder)
        return [figure async for figure in measure(folder)]

    with TemporaryDirectory() as folder:
        return asyncio.run(figures(folder))
