"""Over random people, lists and acts, nothing shows anyone an item that is not theirs to see.

The model here is written from the manual, and shares no code with the planner. Each item has a
word of its own in its title, body and tag, so a leak by any field shows as that word or its id.
"""

import json
import random
from contextlib import AsyncExitStack
from dataclasses import dataclass

import pytest

from kernel_stub import KernelError
from tests.people.streams import stream_of
from tests.story import HOUR

PEOPLE = ("owner", "ann", "bob", "cy")
LISTS = ("home", "work")


def caller_of(person):
    return "deck" if person == "owner" else f"person:{person}"


@dataclass
class Known:
    id: str
    word: str
    maker: str
    kind: str
    list: tuple[str, str] | None
    rung: list[str]
    deleted: bool = False


class World:
    def __init__(self, story, seed):
        self.story, self.random = story, random.Random(seed)
        self.items, self.shares, self.lists_used = [], {}, set()

    def editors(self, item):
        return {item.maker, *(item.list or ())[:1], *self.shares.get(item.list, ())}

    def sees(self, person, item):
        return person in self.editors(item) or person in item.rung

    def check(self, person, answer, asked=""):
        text = json.dumps(answer)
        for item in self.items:
            if not self.sees(person, item):
                assert item.word in asked or item.word not in text, (person, item, text)
                assert item.id in asked or item.id not in text, (person, item, text)

    async def call(self, person, tool, **input):
        """The answer, or the refusal's code and words."""
        try:
            return await self.story.call(f"planner.{tool}", input, caller=caller_of(person))
        except KernelError as error:
            assert error.code != "unavailable", error
            return {"refused": error.code, "message": error.message}

    def some(self, person):
        return self.random.sample(
            [one for one in PEOPLE if one != person], self.random.randint(0, 2)
        )

    def pick_list(self, person):
        """A list as the person names it, and whose it is. Each makes their own lists first."""
        theirs = [key for key, people in self.shares.items() if person in people]
        key = self.random.choice([None, *((person, name) for name in LISTS), *theirs])
        return key and (key[1] if key[0] == person else "/".join(key)), key

    async def add(self, person, on_list=None):
        word = f"w{len(self.items):03}w"
        kind = "todo" if on_list else self.random.choice(["todo", "reminder", "event", "note"])
        name, key = (on_list, (person, on_list)) if on_list else self.pick_list(person)
        to = self.some(person) if kind != "note" and self.random.random() < 0.3 else []
        times = {} if kind == "note" else {"in_ms": self.random.randint(1, 5) * HOUR}
        if kind != "note" and self.random.random() < 0.3 and kind != "todo":
            times["repeat"] = "every day"
        fields = {"title": word, "body": word, "tags": [word], "list": name, "to": to or None}
        item = await self.call(person, "add", kind=kind, **fields, **times)
        self.items.append(Known(item["id"], word, person, kind, key, to))

    async def share(self, person):
        name, people = self.random.choice(LISTS), self.some(person)
        assert "refused" not in await self.call(person, "lists.share", list=name, people=people)
        self.shares[person, name] = people

    async def touch(self, person):
        item = self.random.choice(self.items)
        name, key = self.pick_list(person)
        to = self.some(person)
        tool, input = self.random.choice(
            [
                ("update", {"list": name}), ("update", {"to": to}), ("update", {"priority": 2}),
                ("done", {}), ("snooze", {}), ("delete", {"restore": item.deleted}), ("get", {}),
                ("undo", {}),
            ]
        )  # fmt: skip
        saw, may_change = self.sees(person, item), person in self.editors(item)
        answer = await self.call(person, tool, item=item.id, **input)
        if not saw:  # Exactly as if there were no such item.
            absent = await self.call(person, tool, item="a" * 12, **input)
            assert json.dumps(answer).replace(item.id, "a" * 12) == json.dumps(absent)
        elif tool in ("update", "delete") and not may_change:
            assert answer["refused"] == "denied"
        elif "refused" in answer:
            assert answer["refused"] != "denied", answer
        elif tool == "delete":
            item.deleted = not item.deleted
        elif "to" in input:
            item.rung = to
        elif "list" in input and (item.list or ())[1:] != (name,):
            item.list = key

    async def wait(self, person):
        await self.story.clock.advance(HOUR)

    async def look(self, person):
        word, other = self.random.choice(self.items).word, self.random.choice(self.items).id
        firings = (await self.story.call("planner.get", item=other, everyone=True))["firings"]
        for tool, input in [
            ("list", {"deleted": True}), ("list", {"search": word}), ("list", {"after": other}),
            ("list", {"series": other}), ("list", {"parent": other}), ("list", {"list": "home"}),
            ("ringing", {}), ("upcoming", {}), ("agenda", {}), ("agenda", {"next": 50}),
            ("lists", {"state": "all"}),
            ("bulk", {"items": [other], "action": "postpone", "fields": {"to": "never"}}),
            *(("get", {"firing": one["id"]}) for one in firings[:1]),
            *(("get", {"key": one["key"]}) for one in firings[:1]),
        ]:  # fmt: skip
            self.check(person, await self.call(person, tool, **input), json.dumps(input))
        seen = {one.word for one in self.items if self.sees(person, one) and not one.deleted}
        listed = await self.call(person, "list", state="all", limit=500)
        assert sorted(one["title"] for one in listed) == sorted(seen)
        counted = await self.call(person, "lists", state="all")
        assert {tag["name"] for tag in counted["tags"]} == seen
        on_lists = [one for one in self.items if one.word in seen and one.list]
        assert sum(row["count"] for row in counted["lists"]) <= len(on_lists)


async def drained(world, person, stream, mark):
    await world.story.add(f"note {mark}", caller=caller_of(person))
    events = await stream.until_added(mark)
    await world.story.call(
        "planner.delete", item=events[-1]["payload"]["item"], caller=caller_of(person)
    )
    return [event for event in events if event["type"] != "planner.withdrawn"]


async def run(story, seed, steps):
    world = World(story, seed)
    for person in PEOPLE[1:]:
        await story.call("people.add", name=person)
    for person in PEOPLE:
        for name in LISTS:
            await world.add(person, name)
    acts = [world.add, world.add, world.share, world.touch, world.touch, world.touch, world.wait]
    async with story.kernel.serve() as url, AsyncExitStack() as stack:
        streams = {
            person: await stack.enter_async_context(
                stream_of(story, url, caller_of(person), type="planner.*")
            )
            for person in PEOPLE
        }
        for step in range(steps):
            await world.random.choice(acts)(world.random.choice(PEOPLE))
            for person, stream in streams.items():
                world.check(person, await drained(world, person, stream, f"mark{step}"))
            if step % 3 == 0:
                await world.look(world.random.choice(PEOPLE))
        for person in PEOPLE[1:]:
            async with stream_of(story, url, caller_of(person), after=0) as replay:
                world.check(person, await drained(world, person, replay, "end"))


@pytest.mark.parametrize("seed", range(2))
async def test_no_one_is_shown_anothers_private_item(planner, seed):
    await run(planner, seed, steps=45)
