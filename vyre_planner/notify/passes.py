"""A pass that someone asks for and waits on, as cron does."""

import asyncio
from contextlib import suppress

from vyre_planner.host import Json
from vyre_planner.notify import routing
from vyre_planner.notify.dispatch import Terms
from vyre_planner.notify.pump import Pump

# Under cron a pass holds the store, so one slow channel must not keep the next run waiting.
_LONGEST_S = 45


async def run(pump: Pump, terms: Terms) -> list[Json]:
    """The results since the last call, so that none is missed for having come a moment early."""
    async with pump.asking:
        pump.dispatch.terms, pump.ledger.keeps_all = terms, True
        try:
            await _begin(pump, terms)
            await _wait(pump)
            async with pump.paused(saved=False):
                return pump.ledger.take_results()
        finally:
            pump.dispatch.terms, pump.ledger.keeps_all, pump.asked = Terms(), False, False


async def _begin(pump: Pump, terms: Terms) -> None:
    rings = await pump.context.call("planner.ringing", {}) if terms.guests else []
    async with pump.paused(saved=False):
        now_ms = pump.context.clock.now()
        wanted = [
            routing.addressed(routing.unaddressed(ring, now_ms), channel)
            for channel, _ in terms.guests.values()
            for ring in rings
        ]
        routing.admit(pump.ledger, wanted, await pump.ledger.known([d.id for d in wanted]))
        if pump.directory.settings.enabled or wanted:
            pump.ledger.state["last_pass"] = now_ms
        # A pass that has begun by itself, and is not yet reported, is this one.
        if not (pump.automatic and (pump.ledger.results or pump.flights.sends)):
            pump.new_pass()
        pump.ledger.queue.release(now_ms)
        pump.asked = True
        pump.kick()


async def _wait(pump: Pump) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_LONGEST_S):
            while work := [*pump.flights.sends.values(), *filter(None, [pump.turning])]:
                await asyncio.wait(work)
    pump.asked = False
    async with pump.paused(saved=False):
        last = list(pump.flights.sends.values())
    if last:
        await asyncio.wait(last)
