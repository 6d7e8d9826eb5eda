"""After any mix of edits on two clients and in the planner, and a sync, all three agree."""

import os
import random
from datetime import date, timedelta
from itertools import count

import pytest

from tests.dav.client import edited, event, todo, value
from tests.story import MINUTE

SEEDS = int(os.environ.get("DAV_SEEDS", "3"))
LISTS = {"todos/": None, "home/": "Home", "work/": "Work"}
STATES = {"COMPLETED": "done", "CANCELLED": "cancelled"}


class Device:
    """Edits a copy while offline. At a conflict the server's copy wins, as in DAVx5."""

    def __init__(self, client, uses_tokens):
        self.client, self.uses_tokens = client, uses_tokens
        self.texts, self.etags, self.tokens, self.changed = {}, {}, {}, {}

    def write(self, href, text):
        """None deletes."""
        self.changed[href] = None
        self.texts[href] = text

    def present(self):
        return {href: text for href, text in sorted(self.texts.items()) if text}

    async def sync(self):
        for href in self.changed:
            await self._push(href, self.texts.pop(href), self.etags.pop(href, None))
        self.changed = {}
        for path in await self.client.collections():
            await self._pull(self.client.home + path)

    async def _push(self, href, text, etag):
        condition = {"if_match": etag} if etag else {"if_none_match": "*"}
        if text or etag:
            sent = await self.client.send("PUT" if text else "DELETE", href, text, **condition)
            assert sent.status_code in (201, 204, 404, 409, 412), sent.text
            if "etag" in sent.headers:
                self.texts[href], self.etags[href] = text, sent.headers["etag"]
                return
        await self._fetch(href.rpartition("/")[0] + "/", [href])

    async def _pull(self, path):
        if self.uses_tokens:
            found = await self.client.sync(path, self.tokens.get(path, ""))
            self.tokens[path], hrefs = found.token, list(found)
        else:
            listed = (await self.client.propfind(path, "D:getetag")).texts("getetag")
            known = {href: etag for href, etag in self.etags.items() if href.startswith(path)}
            hrefs = [href for href in listed | known if listed.get(href) != known.get(href)]
        await self._fetch(path, hrefs)

    async def _fetch(self, path, hrefs):
        found = await self.client.multiget(path, hrefs) if hrefs else {}
        for href, properties in found.items():
            self.texts.pop(href, None), self.etags.pop(href, None)
            if properties:
                self.texts[href] = properties["calendar-data"].text
                self.etags[href] = properties["getetag"].text


class World:
    """Each thing is named `thing N`, and keeps that through its edits, moves and rounds."""

    def __init__(self, planner, devices, seed):
        self.planner, self.devices = planner, devices
        self.random, self.numbers = random.Random(seed), count()

    def day(self):
        return date(2027, 1, 5) + timedelta(self.random.randrange(6))

    def title(self, old=None):
        number = next(self.numbers)
        return f"{old.partition(':')[0]}: {number}" if old else f"thing {number}"

    def on_device(self):
        pick, device = self.random.choice, self.random.choice(self.devices)
        home, present = device.client.home, device.present()
        if not present or self.random.random() < 0.25:
            title, day = self.title(), f"{self.day():%Y%m%d}"
            uid, mine = title.replace(" ", "-"), f"X-MINE:{title}"
            due = pick([[], [f"DUE;VALUE=DATE:{day}"], [f"DUE:{day}T100000Z"]])
            repeat = ["RRULE:FREQ=WEEKLY"] if due and self.random.random() < 0.4 else []
            path = pick([*LISTS, "reminders/", "events/"])
            text = todo(uid, title, mine, *due, *repeat)
            if path == "events/":
                text = event(uid, title, mine, f"DTSTART:{day}T100000Z")
            return device.write(f"{home}{path}{uid}.ics", text)
        href = pick(list(present))
        text, (_, path, name) = present[href], href.rsplit("/", 2)
        is_todo, repeats = "BEGIN:VTODO" in text, bool(value(text, "RRULE"))
        act = pick(["retitle", "retime", "tick", "tick", "move", "delete"])
        if act == "retitle":
            device.write(href, edited(text, f"SUMMARY:{self.title(value(text, 'SUMMARY'))}"))
        elif act == "retime" and not repeats:
            time = f"{'DUE' if is_todo else 'DTSTART'}:{self.day():%Y%m%d}T120000Z"
            device.write(href, edited(text, time, without=["DTSTART", "DTEND"]))
        elif act == "tick" and is_todo and value(text, "STATUS") != "COMPLETED":
            device.write(href, edited(text, "STATUS:COMPLETED"))
        elif act == "move" and f"{path}/" in LISTS:
            steps = [(href, None), (f"{home}{pick(list(LISTS))}{name}", text)]
            for step in steps if steps[1][0] == href else self.random.sample(steps, 2):
                device.write(*step)
        elif act == "delete":
            device.write(href, None)
        return None

    async def in_planner(self):
        planner, pick = self.planner, self.random.choice
        items = sorted(await planner.call("planner.list"), key=lambda item: item["title"])
        if not items or self.random.random() < 0.25:
            kind, at = pick(["todo", "todo", "reminder", "event"]), f"{self.day()}T09:00"
            more = {"list": pick(list(LISTS.values()))} if kind == "todo" else {}
            more |= {"repeat": "every week"} if kind != "event" and pick([True, False]) else {}
            return await planner.add(kind=kind, title=self.title(), at=at, **more)
        item, act = pick(items), pick(["retitle", "retime", "done", "move", "delete"])
        if act == "retitle":
            await planner.update(item, title=self.title(item["title"]))
        elif act == "retime" and not item["repeat"]:
            await planner.update(item, at=f"{self.day()}T15:00")
        elif act == "done" and item["kind"] != "event":
            await planner.done(item)
        elif act == "move" and item["kind"] == "todo":
            await planner.update(item, list=pick(list(LISTS.values())))
        elif act == "delete":
            await planner.call("planner.delete", item=item["id"])
        return None

    def facts_of_item(self, item):
        day = item["due"] if item["kind"] == "todo" else self.planner.text(item["at"], "%Y-%m-%d")
        return item["title"], item["state"], (day or "").replace("-", ""), item["list"] or ""


def facts_of_text(href, text):
    day = value(text, "DUE" if "BEGIN:VTODO" in text else "DTSTART") or ""
    list_name = LISTS.get(href.split("/")[-2] + "/") or ""
    return value(text, "SUMMARY"), STATES.get(value(text, "STATUS"), "open"), day[:8], list_name


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_two_clients_and_the_planner_agree_and_nothing_is_doubled(planner, served, seed):
    devices = [Device(await served.client(), uses_tokens) for uses_tokens in (True, False)]
    for path, name in list(LISTS.items())[1:]:
        await devices[0].client.make(path, name, "VTODO")
    world = World(planner, devices, seed)
    for _ in range(70):
        luck = world.random.random()
        if luck < 0.5:
            world.on_device()
        elif luck < 0.75:
            await world.in_planner()
        elif luck < 0.98:
            await world.random.choice(devices).sync()
        else:
            await served.restart()
        await planner.clock.advance(MINUTE)
    for device in devices:
        await device.sync()
    await planner.clock.advance(120 * MINUTE)
    for device in devices:
        await device.sync()

    first, second = (device.present() for device in devices)
    assert first == second
    shown = sorted(facts_of_text(href, text) for href, text in first.items())
    items = await planner.call("planner.list", state="all", limit=500)
    # A reminder that was finished before any client heard of it is not served.
    facts = [(world.facts_of_item(item), item) for item in items]
    known = [
        one for one, item in facts if item["kind"] != "reminder" or one in shown or one[1] == "open"
    ]
    assert shown == sorted(known)
    open_things = [item["title"].partition(":")[0] for item in items if item["state"] == "open"]
    assert len(open_things) == len(set(open_things))
    for text in first.values():
        if not value(text, "UID").endswith("@vyre-planner"):
            assert value(text, "X-MINE") == value(text, "SUMMARY").partition(":")[0]
