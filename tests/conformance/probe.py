"""A module that does nothing but keep its context, so that a test can act as a module does."""

from pydantic import BaseModel, ConfigDict

from vyre_planner.host import hookimpl

NOW = 1_798_761_600_000
"""2027-01-01T00:00:00Z."""
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000

BOOK = {
    "name": "book",
    "fields": {
        "title": {"type": "text", "required": True},
        "shelf": {"type": "text"},
        "state": {"type": "text", "choices": ["in", "out"], "default": "in"},
        "pages": {"type": "number"},
        "read": {"type": "boolean"},
        "due": {"type": "datetime"},
        "extra": {"type": "json"},
        "sequel": {"type": "link", "target": "book"},
        "code": {"type": "text", "secret": True},
    },
    "indexes": [
        {"fields": ["shelf"]},
        {"fields": ["state"], "order": "due"},
        {"order": "pages"},
    ],
}
LEDGER = {"name": "ledger", "system": True, "fields": {"total": {"type": "number"}}}


class Words(BaseModel):
    """Say some words back."""

    model_config = ConfigDict(extra="forbid")

    words: str = ""
    refuse: str | None = None


class RefusalError(Exception):
    def __init__(self, code):
        super().__init__("Not today.")
        self.code = code


class Probe:
    """Offers NAME.echo, which is the person's, and NAME.open, which agents reach too."""

    def __init__(self, name, *, tools=(), start=None, **needs):
        self.__name__, self.calls, self._start = name, [], start
        self.manifest = {
            "name": name,
            "tools": [{"name": f"{name}.echo"}, {"name": f"{name}.open", "agents": True}],
            "events": [f"{name}.said"],
            "needs": {"kernel": needs, "tools": list(tools)},
        }

    @hookimpl
    def vyre_manifest(self):
        return self.manifest

    @hookimpl
    async def vyre_start(self, context):
        self.context, self.gateway = context, context.gateway
        context.add_tool(f"{self.__name__}.echo", Words, self._echo)
        context.add_tool(f"{self.__name__}.open", Words, self._echo)
        if self._start:
            await self._start(context)

    async def _echo(self, given, caller):
        if given.refuse:
            raise RefusalError(given.refuse)
        self.calls.append(caller)
        return {"words": given.words}

    def transaction(self, caller=None):
        return self.gateway.transaction(caller and self.context.caller(caller))

    async def write(self, act, *arguments, caller=None, **keywords):
        """Save one write, and give its record."""
        transaction = self.transaction(caller)
        getattr(transaction, act)(*arguments, **keywords)
        return next(iter((await self.gateway.save(transaction)).values()), None)

    async def book(self, title="Atlas", **data):
        return await self.write("create", "book", {"title": title, **data})

    async def titles(self, *arguments, **keywords):
        page = await self.gateway.find("book", *arguments, **keywords)
        return [record.data["title"] for record in page.records]


def library(**keywords):
    return Probe("library", types=[BOOK, LEDGER], writes=["task", "event"], **keywords)
