"""A module that reads the whole log, and keeps it from being pruned until it has."""

from vyre_planner.host import hookimpl


class Reader:
    def __init__(self):
        self.log = []

    async def read_on(self, story):
        """The events since the last call."""
        news = await story.log(after=len(self.log))
        self.log += news
        return news

    @hookimpl
    def vyre_manifest(self):
        return {"name": "reader"}

    @hookimpl
    def vyre_start(self, context):
        async def saved_cursor(wanted):
            return len(self.log)

        context.keep_log_after(saved_cursor)
