"""A real Space on the fake clock, driven as a user would drive it."""

from contextlib import AsyncExitStack, contextmanager
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from kernel_stub import FakeClock, Kernel, KernelError

SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000
START = "2027-01-04 06:00"
"""A Monday."""
_DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


@contextmanager
def refused(code, *words):
    """The block is refused with this code, and the message has these words."""
    with pytest.raises(KernelError) as caught:
        yield
    assert caught.value.code == code, caught.value
    for word in words:
        assert word in str(caught.value)


class Story:
    def __init__(self, home, start=START, tz="Europe/Berlin", config=None, modules=()):
        self.home, self.zone, self.modules = home, ZoneInfo(tz), modules
        self.config = {"planner": {"timezone": tz}, **(config or {})}
        self.clock = FakeClock(self.ms(start))
        self.opened = AsyncExitStack()

    async def start(self, **kernel):
        """Open the Space. Keywords go to the config's [kernel], as in `passive=True`."""
        config = {**self.config, "kernel": self.config.get("kernel", {}) | kernel}
        opening = Kernel.open(self.home, clock=self.clock, config=config, modules=self.modules)
        self.kernel = await self.opened.enter_async_context(opening)
        return self

    async def stop(self):
        await self.opened.aclose()

    @property
    def place(self):
        """Has the `database` and the `space`."""
        return self.kernel._space.config.kernel

    async def restart(self, at=None, **kernel):
        await self.stop()
        if at is not None:
            await self.jump_to(at)
        await self.start(**kernel)

    def ms(self, when):
        """UTC ms of "2027-03-14 02:30", "2027-03-14 07:30Z", or the coming "Tue 07:00"."""
        if isinstance(when, int):
            return when
        if when[:3] in _DAYS:
            today = datetime.fromtimestamp(self.clock.now() / 1000, self.zone).date()
            ahead = (_DAYS.index(when[:3]) - today.weekday()) % 7
            when = f"{today + timedelta(ahead)}{when[3:]}"
        moment = datetime.fromisoformat(when)
        return round(moment.replace(tzinfo=moment.tzinfo or self.zone).timestamp() * 1000)

    def text(self, ms, form="%a %H:%M"):
        return datetime.fromtimestamp(ms / 1000, self.zone).strftime(form)

    async def run_until(self, when):
        await self.clock.advance(self.ms(when) - self.clock.now())

    async def jump_to(self, when):
        await self.clock.jump(self.ms(when) - self.clock.now())

    async def call(self, tool, input=None, /, *, caller="cli", **fields):
        return await self.kernel.call(tool, {**(input or {}), **fields}, caller=caller)

    async def add(self, text=None, /, **fields):
        return await self.call("planner.add", {"text": text} if text else {}, **fields)

    async def get(self, item):
        return (await self.call("planner.get", item=item["id"]))["item"]

    async def firings(self, item):
        """Oldest first."""
        return (await self.call("planner.get", item=item["id"]))["firings"][::-1]

    async def update(self, item, /, **fields):
        return await self.call("planner.update", item=item["id"], **fields)

    async def done(self, item, /, **fields):
        return await self.call("planner.done", item=item["id"], **fields)

    async def snooze(self, item, /, **fields):
        return await self.call("planner.snooze", item=item["id"], **fields)

    async def dismiss(self, item, /, **fields):
        return await self.call("planner.dismiss", item=item["id"], **fields)

    async def titles(self, **filters):
        return [item["title"] for item in await self.call("planner.list", **filters)]

    async def upcoming(self, **fields):
        entries = (await self.call("planner.upcoming", **fields))["entries"]
        return [self.text(entry["at"]) for entry in entries]

    async def log(self, type="*", after=None):
        """Whole events, oldest first."""
        found = []
        while page := (await self.call("events.read", type=type, after=after))["events"]:
            found, after = found + page, page[-1]["id"]
        return found

    async def events(self, type):
        """Payloads, oldest first."""
        return [event["payload"] for event in await self.log(type)]

    async def rings(self, form="%a %H:%M"):
        """When each ring so far was announced."""
        return [self.text(event["at"], form) for event in await self.log("planner.fired")]
