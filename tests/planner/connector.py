"""The smallest connector: one account, "team", whose events are a list that a test fills."""

from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict

from vyre_planner.host import hookimpl


class Anything(BaseModel):
    """Whatever the planner sends."""

    model_config = ConfigDict(extra="allow")


class Offline(Exception):
    code = "unavailable"


def iso(ms):
    return datetime.fromtimestamp(ms / 1000, UTC).isoformat()


class Connector:
    __name__ = "diary"

    def __init__(self):
        self.waiting, self.created, self.offline = [], [], False
        self._tools = {
            "diary.accounts": self._accounts,
            "diary.calendar.sync": self._sync,
            "diary.calendar.create": self._create,
        }

    @hookimpl
    def vyre_manifest(self):
        tools = [{"name": name} for name in self._tools]
        return {"name": "diary", "tools": tools, "needs": {"kernel": {"writes": ["event"]}}}

    @hookimpl
    async def vyre_start(self, context):
        self._gateway = context.gateway
        for name, run in self._tools.items():
            context.add_tool(name, Anything, run)

    async def _accounts(self, given, caller):
        return {"accounts": [{"name": "team"}]}

    async def _write(self, title, start):
        transaction = self._gateway.transaction()
        data = {"title": title, "starts_at": iso(start), "calendar": "team", "external_id": title}
        id = transaction.create("event", data)
        await self._gateway.save(transaction)
        return id

    async def _sync(self, given, caller):
        if self.offline:
            raise Offline("The diary is offline.")
        added = [await self._write(*event) for event in self.waiting]
        self.waiting = []
        return {"accounts": 1, "events": len(added), "added": len(added)}

    async def _create(self, given, caller):
        self.created.append(given.model_dump())
        return {"event": await self._write(given.title, given.start)}
