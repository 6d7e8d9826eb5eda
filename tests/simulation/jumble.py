"""Any fields in any mix, with no model: the planner must keep its own word about what will ring."""

import logging
from logging.handlers import BufferingHandler
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from kernel_stub import KernelError
from tests.planner.connector import iso
from tests.simulation import invariants
from tests.simulation.acts import ZONES
from tests.simulation.disk import Disk
from tests.story import DAY, HOUR, MINUTE, Story

_ZONES = [zone.key for zone in ZONES]
_RULES = [
    {"every": "day"},
    {"every": "weekday", "count": 3},
    {"every": "hour", "interval": 7},
    {"every": "week", "interval": 2, "days": [0, 3]},
    {"every": "month", "day": -1},
    {"every": "month", "nth": 2, "days": [0]},
    {"every": "day", "interval": 2, "from": "done"},
    {"every": "hour", "interval": 5, "from": "done"},
    {"every": "day", "until": "2027-03-20"},
    {"rrule": "FREQ=DAILY;BYHOUR=2,14"},
    {"rrule": "FREQ=WEEKLY;BYDAY=MO,SA;COUNT=4"},
]
_KINDS = ["alarm", "timer", "reminder", "todo", "todo", "note", "event"]
_SETTINGS = {
    "timezone": _ZONES,
    "quiet": [None, "22:00-07:00", "01:00-13:00"],
    "todo_wall": [None, "02:30", "18:00"],
    "event_lead": [0, 10, 300],
    "stale_after": [30, 1440],
    "escalate_after": [1, 5, 1440],
    "escalate_max": [0, 3, 100],
}


class Jumble:
    def __init__(self, seed, story):
        self.random, self.story, self.ids, self.diary = Random(seed), story, ["a" * 12], []
        self.skipped = []

    def _soon(self):
        return self.story.clock.now() + self.random.randint(-300, 4000) * MINUTE

    def _fields(self, most):
        pick, day = self.random.choice, self.story.text(self._soon(), "%Y-%m-%d")
        every = {
            "at": pick([self._soon(), self._soon(), day, "+3h", "+2d", None]),
            "wall": pick(["02:30", "07:00", "23:59", None]),
            "repeat": pick([*_RULES, None]),
            "date": pick([day, None]),
            "due": pick([day, self._soon(), None]),
            "tz": pick([*_ZONES, None]),
            "floating": pick([True, False]),
            "duration_ms": pick([MINUTE, DAY]),
            "paused": pick([True, False, day]),
            "state": pick(["open", "open", "done", "cancelled"]),
            "parent": pick([*self.ids, None]),
            "quiet": pick(["off", "20:00-09:00", None]),
            "escalate_to": ["nurse", "doctor"],
            "all_day": pick([True, False]),
            "hidden_until": pick([day, self._soon(), None]),
            "alerts": pick([[30], ["1 day", 60], [900, -540], [0, 5, 2880], [], None]),
        }
        names = self.random.choices(
            list(every), [6, 3, 5, *[1] * 12, 4], k=self.random.randint(1, most)
        )
        return {name: every[name] for name in names}

    def _place(self, ring):
        """Ids are random, so an order that went by them would differ between runs of a seed."""
        return ring["due"], self.ids.index(ring["item"]) if ring["item"] in self.ids else -1

    async def _call(self):
        pick = self.random.choice
        id, name = pick(self.ids[-8:]), pick(list(_SETTINGS))
        rings = sorted(await invariants.view(self.story), key=self._place)
        target = {"key": pick(rings)["key"]} if rings and pick([True, False]) else {"item": id}
        edit = pick([{"at": iso(self._soon())}, {"repeat": pick(_RULES)}, {"tz": pick(_ZONES)}])
        rounds = [ring for ring in rings if "round" in ring] or [
            {"item": id, "round": self._soon()}
        ]
        one_round = {
            name: value for name, value in pick(rounds).items() if name in ("item", "round")
        }
        round_edit = pick([{"at": self._soon()}, {"wall": "02:30"}, {"title": "y"}])
        return pick(
            [
                *[("planner.update", one_round | round_edit)] * 2,
                ("planner.update", one_round | {"following": True} | self._fields(1)),
                ("planner.update", pick([one_round, *self.skipped[-2:]]) | {"reset": True}),
                ("planner.done", one_round | {"skip": pick([True, True, False])}),
                ("planner.update", {"item": id, "extend_ms": pick([MINUTE, DAY])}),
                *[("planner.add", {"kind": pick(_KINDS), "title": "x"} | self._fields(4))] * 4,
                *[("planner.update", {"item": id} | self._fields(2))] * 3,
                ("planner.update", {"item": id, "once": True, "at": self._soon()}),
                ("planner.done", target | {"skip": pick([True, False])}),
                ("planner.dismiss", target),
                ("planner.snooze", target | {"until": self._soon()}),
                ("planner.delete", {"item": id, "restore": pick([True, False])}),
                ("planner.settings", {name: pick(_SETTINGS[name])}),
                ("records.update", {"type": "reminder", "id": id, "data": edit}),
                (f"tasks.{pick(['start', 'complete', 'skip', 'reopen'])}", {"id": id}),
            ]
        )

    async def act(self):
        tool, input = await self._call()
        before = await self.story.call("planner.list", state="all", cursor=True)
        try:
            answer = await self.story.call(tool, input)
        except KernelError as error:
            assert error.code in ("bad_input", "not_found"), f"{tool} {input}: {error}"
            after = await self.story.call("planner.list", state="all", cursor=True)
            news = await self.story.call("events.read", after=before["last_event"])
            # Delivery goes on by itself, and writes to the same log.
            ours = [event for event in news["events"] if event["actor"] != "module:notify"]
            unchanged = after["items"] == before["items"] and not ours
            assert unchanged, f"{tool} {input} was refused, but changed something: {ours}"
            return
        self.diary.append(f"{self.story.clock.now()} {tool} {input}")
        if tool == "planner.add" or (input.get("following") and answer["id"] not in self.ids):
            self.ids.append(answer["id"])
            self.diary[-1] += f" is {answer['id']}"
        if input.get("skip") and "round" in input:
            self.skipped.append({"item": input["item"], "round": input["round"]})
        is_an_item = tool in ("planner.add", "planner.update")
        if is_an_item and not 0 < (answer["next_fire"] or 0) <= self.story.clock.now():
            stored = await self.story.get(answer)
            differ = {name: value for name, value in stored.items() if value != answer[name]}
            # A wall time in a DST gap may be read back as it falls.
            assert differ.keys() <= {"wall"}, f"{answer} is stored with {differ}"

    async def wait(self):
        """What rings is what `planner.upcoming` said would."""
        hours = self.random.choice([1, 5, 30])
        self.diary.append(f"{self.story.clock.now()} wait {hours} h")
        said = await self.story.call("planner.upcoming", hours=hours)
        await self.story.clock.advance(hours * HOUR)
        news = await self.story.call("events.read", type="planner.fired", after=said["last_event"])
        rang = [(e["payload"]["key"], e["at"]) for e in news["events"] if e["payload"]["ring"] == 1]
        expected = [(entry["key"], entry["at"]) for entry in said["entries"]]
        assert sorted(rang) == sorted(expected), (
            f"not expected: {[*{*rang} - {*expected}]}; dropped: {[*{*expected} - {*rang}]}"
        )
        await self.story.call("planner.agenda")


async def jumble(seed, steps=120):
    """The number of rings. It begins a few days before New York's clocks change."""
    logged = BufferingHandler(100)
    logging.root.addHandler(logged)
    with TemporaryDirectory() as folder, Disk().mounted():
        story = await Story(Path(folder), "2027-03-10 12:00", "America/New_York").start()
        world = Jumble(seed, story)
        try:
            for step in range(1, steps + 1):
                await (world.act() if step % 6 else world.wait())
                if step % 40 == 0:
                    await invariants.the_working_set_equals_a_fresh_load(story)
            await invariants.the_log_replays_to_the_store(story, await story.log())
            assert not logged.buffer, [(one.getMessage(), one.exc_info) for one in logged.buffer]
            return len(await story.rings())
        except Exception as error:
            error.add_note("\n".join([*world.diary, f"Seed {seed} fails."]))
            raise
        finally:
            logging.root.removeHandler(logged)
            await story.stop()
