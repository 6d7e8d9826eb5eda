"""Makes the sample store of the present format: `python -m tests.promises.stores`.

Run it once for each new format. The samples of released formats never change.
"""

import asyncio
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from kernel_stub.store.file import FORMAT, STORE
from tests.planner.connector import Connector
from tests.simulation.limits import calendar
from tests.story import Story

SAMPLES = Path(__file__).with_name("stores")
KIT = Path(__file__).parents[2] / "manifests/example-kit.json"
STOPPED = "2027-01-04 08:02"
_LISTS = ("planner.ringing", "planner.settings", "gate.list", "tokens.list", "ical.accounts")
_DELIVERY = ("notify.settings", "notify.channel.list", "notify.role.list", "notify.deliveries")


def story_at(home, start):
    return Story(home, start, config={"kits": [str(KIT)]}, modules=[Connector()])


async def fill(story, folder):
    await story.call("planner.settings", quiet="22:00-06:30", todo_wall="18:00", escalate_max=1)
    await story.call("notify.settings", enabled=True)
    await story.call("notify.channel.set", name="diary", type="log", path=f"{folder}/rings")
    await story.call("notify.role.set", role="carer", people=["owner"])
    await story.call("tokens.create", {"caller": "mcp:agent:kit"})
    (folder / "work.ics").write_text(calendar("SUMMARY:Review"))
    await story.call("ical.connect", name="work", url=f"{folder}/work.ics")
    invite = {"title": "Lunch", "start": "2027-01-08T12:00", "attendees": ["a@example.org"]}
    await story.call("planner.calendar.create", invite, account="team", caller="mcp")
    alarm = await story.add(kind="alarm", wall="07:00", repeat={"every": "weekday"})
    await story.add(title="Pills", at="08:00", escalate_to=["carer"], idempotency_key="pills")
    await story.add(kind="task", title="Sum up", at="2027-02-01T09:00", caller="mcp:agent:kit")
    await story.add(kind="event", title="Walk", at="17:00", repeat={"rrule": "FREQ=DAILY"})
    note = await story.add(kind="note", title="Größe", body="# Ferns\n\n'quoted'", tags=["home"])
    await story.call("records.create", type="plant", data={"name": "Fern", "note": note["id"]})
    todo = await story.add(kind="todo", title="Bins", due="2027-01-04", repeat={"every": "day"})
    await story.add(kind="todo", title="Glass", parent=todo["id"], list="Home", priority=2)
    await story.done(todo)
    timer = await story.add(kind="timer", duration_ms=60_000)
    await story.call("planner.delete", item=timer["id"])
    for when in ("Mon 07:00", STOPPED):
        await story.run_until(when)
        await story.call("notify.run")
        if when != STOPPED:
            await story.snooze(alarm, minutes=120)
            await story.update(alarm, wall="07:30", once=True)


async def contents(story):
    """All that it holds, as the tools give it, and then what it goes on to ring."""
    await story.start(passive=True)
    found = {tool: await story.call(tool) for tool in (*_LISTS, *_DELIVERY)}
    items = await story.call("planner.list", state="all")
    items += await story.call("planner.list", deleted=True)
    found["items"] = [await story.call("planner.get", item=item["id"]) for item in items]
    found["plants"] = (await story.call("records.list", type="plant"))["records"]
    entries = (await story.call("planner.agenda", to="2027-01-06"))["entries"]
    found["agenda"] = [entry for entry in entries if not entry.get("snoozed")]
    found["events"] = len(await story.log("planner.*"))
    await story.restart(passive=False)
    await story.run_until("Wed 12:00")
    rings = await story.log("planner.fired")
    found["rings"] = [f"{story.text(ring['at'])} {ring['payload']['title']}" for ring in rings]
    await story.stop()
    return found


def load(sql, home):
    """The files that the sample names are in the home."""
    home.mkdir()
    with closing(sqlite3.connect(home / STORE)) as db:
        db.executescript(sql.replace("HOME", str(home)))
    return story_at(home, STOPPED)


def portable(found, home):
    return json.loads(json.dumps(found).replace(str(home), "HOME"))


def _dump(home):
    with closing(sqlite3.connect(home / STORE)) as db:
        names = ("application_id", "user_version")
        marks = [f"PRAGMA {n} = {db.execute(f'PRAGMA {n}').fetchone()[0]};" for n in names]
        return "\n".join([*marks, *db.iterdump(), ""]).replace(str(home), "HOME")


async def main():
    with TemporaryDirectory() as folder:
        made, copy = Path(folder, "made"), Path(folder, "copy")
        story = await story_at(made, "2027-01-04 06:00").start()
        await fill(story, made)
        await story.stop()
        sql = _dump(made)
        found = portable(await contents(load(sql, copy)), copy)
    (SAMPLES / f"{FORMAT}.sql").write_text(sql, "utf-8")
    (SAMPLES / f"{FORMAT}.json").write_text(json.dumps(found, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    asyncio.run(main())
