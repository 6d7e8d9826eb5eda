"""A Space with delivery on, and the steps that its stories share."""

import sqlite3
from contextlib import closing, contextmanager

from tests.story import MINUTE, Story

NASTY = "a \"b\" 'c' $(touch x) `id` {due} {id} <b>&\r\nBcc: x@example.org\x1b[2J\x9b é"


class Ward(Story):
    async def channel(self, name, peer=None, caller="cli", **fields):
        address = {"type": "webhook", "url": peer.url} if peer else {}
        given = {"name": name, **address, **fields}
        return await self.call("notify.channel.set", given, caller=caller)

    async def set(self, **settings):
        return await self.call("notify.settings", **settings)

    async def role(self, role, *people):
        return await self.call("notify.role.set", role=role, people=list(people))

    async def remind(self, title, **fields):
        """Due in a minute and, unless told otherwise, with one ring."""
        usual = {"kind": "reminder", "at": self.clock.now() + MINUTE, "escalate_max": 0}
        return await self.add(**usual | fields, title=title)

    async def ring(self, *titles, **fields):
        items = [await self.remind(title, **fields) for title in titles]
        await self.wait(MINUTE)
        return items

    async def wait(self, ms):
        await self.clock.advance(ms)
        await self.kernel.idle()

    async def next_try(self):
        waits = [d["next_attempt"] for d in await self.deliveries(state="pending")]
        await self.wait(min(waits) - self.clock.now())

    async def deliveries(self, **filters):
        return (await self.call("notify.deliveries", **filters))["deliveries"]

    async def delivery(self):
        [delivery] = await self.deliveries()
        return delivery

    async def states(self):
        return [delivery["state"] for delivery in await self.deliveries()]

    async def audit(self, **filters):
        return (await self.call("notify.audit", **filters))["rows"]

    async def steps(self):
        return [row["event"] for row in await self.audit()]

    async def redrive(self, delivery, note="mended"):
        await self.call("notify.redrive", delivery=delivery["id"], note=note)
        await self.kernel.idle()

    @contextmanager
    def store_failing(self):
        self._sql(
            "CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'full'); END"
        )
        try:
            yield
        finally:
            self._sql("DROP TRIGGER full")

    @contextmanager
    def channels_stuck(self):
        """The store takes every write but a change to a channel."""
        self._sql(
            "CREATE TRIGGER stuck BEFORE INSERT ON events WHEN NEW.type LIKE 'notify_channel.%' "
            "BEGIN SELECT RAISE(ABORT, 'stuck'); END"
        )
        try:
            yield
        finally:
            self._sql("DROP TRIGGER stuck")

    def _sql(self, script):
        with closing(sqlite3.connect(self.home / "space.db")) as db:
            db.executescript(script)
