"""One seeded life of a Space, held against the model after every act."""

import logging
from datetime import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.simulation import acts, edits, invariants, leaders
from tests.simulation.disk import Disk
from tests.simulation.model import Member, Model, Settings, Told
from tests.simulation.pager import Pagers
from tests.simulation.reader import Reader
from tests.simulation.rules import Once
from tests.story import DAY, MINUTE, Story

WEIGHTS = acts.WEIGHTS | edits.WEIGHTS
MEMBER = "ann"
KEEP_DAYS = 7
"""More than a clock goes back by: a round whose firing is pruned would then ring again."""


class MembersStory(Story):
    """The planner's tools are called by a member. The owner's settings must never touch her."""

    async def move_in(self, zone):
        contrary = {"escalate_after": 7, "escalate_max": 9, "stale_after": 3, "event_lead": 33}
        await super().call(
            "planner.settings", contrary, timezone="Asia/Kathmandu", quiet="1:00-23:00"
        )
        await self.call("people.add", name=MEMBER, timezone=zone.key)

    async def call(self, tool, input=None, /, *, caller="cli", **fields):
        caller = f"person:{MEMBER}" if tool.startswith("planner.") else caller
        return await super().call(tool, input, caller=caller, **fields)


class World:
    def __init__(self, seed, home, disk, longest_wait_days):
        self.random, self.disk, self.longest_wait_days = Random(seed), disk, longest_wait_days
        zone, self.pagers = self.random.choice(acts.ZONES), Pagers(Random(seed))
        start = 1_798_761_600_000 + self.random.randrange(4 * 365 * 1440) * MINUTE
        self.is_a_members = seed % 4 == 3
        story = MembersStory if self.is_a_members else Story
        self.reader, self.prunes = Reader(), seed % 3 == 1
        self.kept_from = 0
        config = {"kernel": {"keep_days": KEEP_DAYS}} if self.prunes else {}
        self.story = story(home, start, zone.key, config, modules=[self.pagers, self.reader])
        self.model = Model(start, zone, _settings(self.random))
        quiet = self.random.choice([None, (time(20), time(9))])
        self.member = Member("dad", self.random.choice(acts.ZONES), quiet)
        self.delivers = self.random.random() < 0.3
        self.diary, self.lived_ms, self.rings = [], 0, 0

    async def call(self, tool, **fields):
        self.diary.append(f"    {tool} {fields}")
        answer = await self.story.call(tool, fields)
        if tool in ("planner.add", "records.create"):
            self.diary[-1] += f" is {answer['id']}"
        if not tool.startswith("planner.") and self.random.random() < 0.2:
            self.diary.append("    stop before the planner has followed it")
            await self.story.restart()
        return answer

    async def live(self, steps):
        settings = self.model.settings
        if self.is_a_members:
            await self.story.move_in(self.model.zone)
        await self.call(
            "planner.settings",
            escalate_after=settings.gap // MINUTE,
            escalate_max=settings.rings - 1,
            stale_after=settings.stale // MINUTE,
            event_lead=settings.lead // MINUTE,
            quiet=_window(settings.quiet),
        )
        name, zone, quiet = self.member
        await self.call("people.add", name=name, timezone=zone.key, quiet=_window(quiet))
        if self.delivers:
            await self.call("notify.settings", enabled=True)
            person = MEMBER if self.is_a_members else "owner"
            pager = {"name": "pager", "type": "pager", "idempotent": True, "person": person}
            await self.call("notify.channel.set", **pager)
            await self.call("notify.channel.set", **pager | {"name": name, "person": name})
        weights = WEIGHTS | leaders.WEIGHTS if self.story.place.database else WEIGHTS
        for act in self.random.choices(list(weights), list(weights.values()), k=steps):
            self.diary.append(f"{self.model.now} {act.__name__}")
            if self.prunes:
                self.kept_from = max(self.kept_from, self.model.now - KEEP_DAYS * DAY)
            await act(self)
            self.model.catch_up()
            await self._agrees_with_the_model()
            if self.random.random() < 0.05:
                await self._overdue_agrees_with_the_model()
            if self.random.random() < 0.02:
                await invariants.the_working_set_equals_a_fresh_load(self.story)
        await self._close_the_books()

    async def _agrees_with_the_model(self):
        rings = filter(self._is_modelled, await self.story.call("planner.ringing"))
        ringing = {(ring["item"], ring["due"] * 1000) for ring in rings}
        told = list(filter(None, map(self._told, await self.reader.read_on(self.story))))
        expected = [
            one if one.ring else one._replace(early_for=0)
            for one in self.model.told
            if not one.early_for or self.model.things[one.item].early_is_known
        ]
        self.model.told = []
        self.rings += sum(one.ring > 0 for one in told)
        assert sorted(told) == sorted(expected), (
            f"not expected: {sorted({*told} - {*expected})}; "
            f"dropped: {sorted({*expected} - {*told})}"
        )
        should = {
            (thing.id, ring.due)
            for thing in self.model.open_things()
            for ring in (thing.ring, thing.early)
            if ring
        }
        assert ringing == should, f"ringing but should not, or the reverse: {ringing ^ should}"

    async def _overdue_agrees_with_the_model(self):
        listed = {entry["item"] for entry in (await self.story.call("planner.agenda"))["overdue"]}
        for thing in self.model.things.values():
            if isinstance(thing.rule, Once) and thing.rule.at != self.model.now:
                unanswered = thing.state == "open" and thing.kind not in ("todo", "event")
                should = unanswered and thing.rule.at < self.model.now and not thing.snooze
                assert (thing.id in listed) == should, f"{thing.id}: overdue should be {should}"

    def _is_modelled(self, ring):
        thing, due = self.model.things[ring["item"]], ring["due"] * 1000
        if ring.get("early"):
            thing.early_dues.add(due)
        is_early = ring.get("early") if "ring" in ring else due in thing.early_dues
        return thing.early_is_known or not is_early

    def _told(self, event):
        ring = event["payload"]
        if event["type"] not in ("planner.fired", "planner.missed") or not self._is_modelled(ring):
            return None
        count = ring.get("ring", 0)
        start = ring["start"] if count and ring.get("early") else 0
        told = Told(event["at"], ring["item"], ring["due"] * 1000, count, early_for=start)
        if count != 1:
            return told
        to = tuple(ring.get("to", ()))
        if self.is_a_members:
            assert to == (MEMBER,), ring
            to = ()
        return told._replace(late=ring["missed"], title=ring["title"], to=to)

    async def _close_the_books(self):
        story = self.story
        await invariants.the_working_set_equals_a_fresh_load(story)
        if self.delivers:
            await story.call("notify.run")
        await story.restart(passive=True)
        await self.reader.read_on(story)
        log = self.reader.log
        await invariants.the_log_replays_to_the_store(story, log)
        if self.delivers:
            await invariants.every_ring_has_a_delivery_that_says_what_became_of_it(
                story, log, self.pagers.received, self.prunes
            )


def _window(quiet):
    return quiet and "{:%H:%M}-{:%H:%M}".format(*quiet)


def _settings(random):
    return Settings(
        gap=random.choice([1, 5, 5, 45]) * MINUTE,
        rings=random.choice([1, 2, 2, 4]),
        stale=random.choice([30, 1440, 1440, 4000]) * MINUTE,
        lead=random.choice([0, 10, 10, 90]) * MINUTE,
        quiet=random.choice([None, None, (time(22), time(7)), (time(19, 30), time(11))]),
    )


async def simulate(seed, steps=150, longest_wait_days=10):
    """The days lived through, jumps and downtime apart, and the number of rings."""
    logging.disable(logging.ERROR)  # Drift and failed writes are logged, as they should be.
    with TemporaryDirectory() as folder, Disk().mounted() as disk:
        world = World(seed, Path(folder), disk, longest_wait_days)
        try:
            await world.story.start()
            await world.live(steps)
        except Exception as error:
            error.add_note("\n".join([*world.diary, f"Seed {seed} fails."]))
            raise
        finally:
            logging.disable(logging.NOTSET)
            await world.story.stop()
    return world.lived_ms / DAY, world.rings
