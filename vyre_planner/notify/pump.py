"""The one loop that moves deliveries: mark what landed, take in rings, check, save, then send.

Each turn is one commit. It waits on the store and the planner, but never on a channel.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from vyre_planner.errors import code_of
from vyre_planner.host import Caller, Context, Event, Gateway, Timer
from vyre_planner.notify.channels.push import GONE, Push
from vyre_planner.notify.check import REMOVED
from vyre_planner.notify.delivery import ANSWER
from vyre_planner.notify.directory import Channel, Directory
from vyre_planner.notify.dispatch import Batch, Dispatch, Parcel
from vyre_planner.notify.flights import Flights
from vyre_planner.notify.intake import EDITS, RINGS, Intake
from vyre_planner.notify.ledger import Ledger
from vyre_planner.notify.sight import look
from vyre_planner.notify.wire import Wires
from vyre_planner.when.wall import MINUTE, SECOND

log = logging.getLogger(__name__)

_AFTER_ERROR_MS = 30 * SECOND
_BETWEEN_PASSES_MS = SECOND


class Pump:
    def __init__(
        self, context: Context, gateway: Gateway, directory: Directory, automatic: bool
    ) -> None:
        self.context, self.gateway, self.directory = context, gateway, directory
        self.ledger = Ledger(gateway, context.clock, directory)
        self.intake = Intake(context, gateway, directory, self.ledger)
        self.dispatch = Dispatch(context, directory, self.ledger)
        self.wires = Wires(context.clock, lambda: directory.settings.timeout_ms)
        self.flights = Flights(context, self.wires, self.kick)
        self.automatic = automatic
        """Whether it sends without being asked."""
        self.asked = False
        self.asking = asyncio.Lock()
        self.spent = 0
        """How much of its budget the present pass has used."""
        self.problem: str | None = None
        self.turning: asyncio.Future[None] | None = None
        self._lock = asyncio.Lock()
        self._again = self._closed = False
        self._next_pass_ms = self._seen_ms = 0
        self._timer: Timer | None = None
        self._unwatch: Callable[[], None] | None = None

    async def start(self) -> None:
        await self.ledger.load()
        self.follow()
        if self.turning:
            await asyncio.wait([self.turning])

    def follow(self) -> None:
        """Hear of rings while delivery is on. While it is off, the planner pays nothing."""
        if self._unwatch:
            self._unwatch()
            self._unwatch = None
        if self.directory.settings.enabled and not self.context.passive:
            self._unwatch = self.gateway.watch(RINGS + EDITS, self._notice)
            self.kick()

    async def stop(self) -> None:
        self._closed = True
        self._arm(None)
        if self._unwatch:
            self._unwatch()
        try:
            async with self.paused():
                pass
        except Exception as error:
            log.warning("Deliveries could not be saved, and may be sent again. %s", error)
        await self.wires.close()

    @asynccontextmanager
    async def paused(self, *, saved: bool = True) -> AsyncIterator[None]:
        """No turn runs in this block, and all that has happened is in the store.

        A reader passes `saved=False`, to go on with a store that takes no writes.
        """
        async with self._lock:
            try:
                await self._take_stock()
                await self.ledger.save()
            except Exception:
                if saved:
                    raise
            yield

    def kick(self) -> None:
        self._again = True
        if self.turning is None and not self._closed:
            self.turning = asyncio.ensure_future(self.context.spawn(self._turn_until_still()))
            # A fake clock waits for timers alone, and should not run on ahead of the check.
            self._arm(self.context.clock.now())

    def _notice(self, events: Sequence[Event]) -> None:
        if self.ledger.queue.in_quiet or any(event.type in RINGS for event in events):
            self.kick()

    def _arm(self, at_ms: int | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = (
            None if at_ms is None or self._closed else self.context.clock.call_at(at_ms, self._wake)
        )

    async def _wake(self) -> None:
        if self.turning is None:
            self.kick()
        if self.turning:
            await asyncio.wait([self.turning])

    async def _turn_until_still(self) -> None:
        try:
            while self._again:
                self._again = False
                async with self._lock:
                    await self._turn()
            self.problem = None
            self._arm(self._next_turn_ms())
        except Exception as error:
            if self.problem is None:
                log.error("Delivery is held up. %s", error, exc_info=not code_of(error))
            self.problem = f"Delivery is held up. {error}"
            self._arm(self.context.clock.now() + _AFTER_ERROR_MS if self.automatic else None)
        finally:
            self.turning = None

    def _next_turn_ms(self) -> int | None:
        if not (self.automatic and self.directory.settings.enabled):
            return None
        return self._next_pass_ms or self.ledger.queue.next_at()

    async def _turn(self) -> None:
        await self._take_stock()
        if self.problem:
            await self.ledger.save()
        batches = self._batches() if self.automatic or self.asked else []
        try:
            parcels = await self._checked(batches)
            await self.ledger.save()
        except Exception:
            self.ledger.call_off([member for batch in batches for member in batch.members])
            raise
        for parcel in parcels:
            self.spent += len(parcel.members)
            self.flights.launch(parcel)
        self._again = self._again or bool(batches)

    async def _take_stock(self) -> None:
        landed, self.flights.landed = self.flights.landed, []
        for parcel, outcome in landed:
            self.dispatch.settle(parcel, outcome)
        for parcel, outcome in landed:
            is_gone = isinstance(parcel.transport, Push) and outcome.status in GONE
            if is_gone and self.directory.find(parcel.channel.name):
                await self.remove_channel(parcel.channel, None)
        await self.intake.catch_up()

    async def remove_channel(self, channel: Channel, caller: Caller | None) -> None:
        await self.directory.remove_channel(channel, caller)
        for delivery in list(self.ledger.queue.pending.values()):
            if delivery.channel == channel.name:
                self.ledger.end(delivery, "skipped", REMOVED)
        await self.ledger.save()

    def _batches(self) -> list[Batch]:
        settings, now_ms = self.directory.settings, self.context.clock.now()
        if self.automatic:
            self._keep_time(now_ms)
        names = self.dispatch.due_channels(
            self.flights.sends, self.flights.room(settings.concurrency)
        )
        batches, left = [], settings.budget - self.spent
        for name in names:
            if left > 0:
                batches.append(self.dispatch.take(name, left))
                left -= len(batches[-1].members)
        if batches:
            self.ledger.state["last_pass"] = now_ms
        elif not self.dispatch.due_channels((), 1):
            self.new_pass()
        elif left <= 0:
            self._next_pass_ms = self._next_pass_ms or now_ms + _BETWEEN_PASSES_MS
        return batches

    def _keep_time(self, now_ms: int) -> None:
        if now_ms < self._seen_ms - MINUTE:
            self.ledger.rewind(self._seen_ms - now_ms)
            self.new_pass()
        elif 0 < self._next_pass_ms <= now_ms:
            self.new_pass()
        self._seen_ms = now_ms
        self.ledger.queue.release(now_ms)

    def new_pass(self) -> None:
        self.spent = self._next_pass_ms = 0

    async def _checked(self, batches: list[Batch]) -> list[Parcel]:
        members = (member for batch in batches for member in batch.members)
        sights = await look(self.context, (d.firing for d in members if d.ring != ANSWER))
        await self.intake.catch_up()  # An answer may have come while we looked.
        return [
            parcel for batch in batches if (parcel := await self.dispatch.parcel(batch, sights))
        ]
