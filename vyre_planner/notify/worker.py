"""The one loop that moves deliveries: mark what landed, take in rings, check, save, then send.

Each turn is one commit. It waits on the store and the planner, but never on a channel.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from vyre_planner.errors import code_of
from vyre_planner.host import Caller, Context, Event, Gateway, Json, Timer
from vyre_planner.notify import routing
from vyre_planner.notify.channels.push import GONE, Push
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import ANSWER
from vyre_planner.notify.dispatch import Batch, Dispatch, Envelope, RunOptions
from vyre_planner.notify.eligibility import REMOVED, read_statuses
from vyre_planner.notify.outbox import Outbox
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.routing import EDITS, RINGS, Router
from vyre_planner.notify.sender import Sender
from vyre_planner.when.wall import MINUTE, SECOND

# After this long a send gives up its place, or a few dead channels would fill them all.
_PATIENCE_S = 2


class Flights:
    def __init__(self, context: Context, sender: Sender, wake: Callable[[], None]) -> None:
        self._context, self._sender, self._wake = context, sender, wake
        self.sends: dict[str, asyncio.Future[None]] = {}
        self.landed: list[tuple[Envelope, Outcome]] = []
        self._placed: set[str] = set()

    def room(self, concurrency: int) -> int:
        return max(concurrency - len(self._placed), 0)

    def launch(self, envelope: Envelope) -> None:
        name = envelope.channel.name
        self._placed.add(name)
        self.sends[name] = asyncio.ensure_future(self._context.spawn(self._fly(name, envelope)))

    async def _fly(self, name: str, envelope: Envelope) -> None:
        patience = asyncio.get_running_loop().call_later(_PATIENCE_S, self._make_room, name)
        try:
            outcome = await self._sender.send(envelope.transport, envelope.message)
            self.landed.append((envelope, outcome))
        finally:
            patience.cancel()
            del self.sends[name]
        self._make_room(name)

    def _make_room(self, name: str) -> None:
        self._placed.discard(name)
        self._wake()


log = logging.getLogger(__name__)

_AFTER_ERROR_MS = 30 * SECOND
_BETWEEN_PASSES_MS = SECOND


class Worker:
    def __init__(self, context: Context, gateway: Gateway, config: Config, automatic: bool) -> None:
        self.context, self.gateway, self.config = context, gateway, config
        self.outbox = Outbox(gateway, context.clock, config)
        self.router = Router(context, gateway, config, self.outbox)
        self.dispatch = Dispatch(context, config, self.outbox)
        self.sender = Sender(context.clock, lambda: config.settings.timeout_ms)
        self.flights = Flights(context, self.sender, self.wake)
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
        await self.outbox.load()
        self.follow()
        if self.turning:
            await asyncio.wait([self.turning])

    def follow(self) -> None:
        """Hear of rings while delivery is on. While it is off, the planner pays nothing."""
        if self._unwatch:
            self._unwatch()
            self._unwatch = None
        if self.config.settings.enabled and not self.context.passive:
            self._unwatch = self.gateway.watch(RINGS + EDITS, self._notice)
            self.wake()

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
        await self.sender.close()

    @asynccontextmanager
    async def paused(self, *, saved: bool = True) -> AsyncIterator[None]:
        """No turn runs in this block, and all that has happened is in the store.

        A reader passes `saved=False`, to go on with a store that takes no writes.
        """
        async with self._lock:
            try:
                await self._take_stock()
                await self.outbox.save()
            except Exception:
                if saved:
                    raise
            yield

    def wake(self) -> None:
        self._again = True
        if self.turning is None and not self._closed:
            self.turning = asyncio.ensure_future(self.context.spawn(self._turn_until_still()))
            # A fake clock waits for timers alone, and should not run on ahead of the check.
            self._arm(self.context.clock.now())

    def _notice(self, events: Sequence[Event]) -> None:
        if self.outbox.queue.in_quiet or any(event.type in RINGS for event in events):
            self.wake()

    def _arm(self, at_ms: int | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = (
            None
            if at_ms is None or self._closed
            else self.context.clock.call_at(at_ms, self._on_timer)
        )

    async def _on_timer(self) -> None:
        if self.turning is None:
            self.wake()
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
        if not (self.automatic and self.config.settings.enabled):
            return None
        return self._next_pass_ms or self.outbox.queue.next_at()

    async def _turn(self) -> None:
        await self._take_stock()
        if self.problem:
            await self.outbox.save()
        batches = self._batches() if self.automatic or self.asked else []
        try:
            envelopes = await self._checked(batches)
            await self.outbox.save()
        except Exception:
            self.outbox.call_off([member for batch in batches for member in batch.members])
            raise
        for envelope in envelopes:
            self.spent += len(envelope.members)
            self.flights.launch(envelope)
        self._again = self._again or bool(batches)

    async def _take_stock(self) -> None:
        landed, self.flights.landed = self.flights.landed, []
        for envelope, outcome in landed:
            self.dispatch.settle(envelope, outcome)
        for envelope, outcome in landed:
            is_gone = isinstance(envelope.transport, Push) and outcome.status in GONE
            if is_gone and self.config.find(envelope.channel.name):
                await self.remove_channel(envelope.channel, None)
        await self.router.catch_up()

    async def remove_channel(self, channel: Channel, caller: Caller | None) -> None:
        await self.config.remove_channel(channel, caller)
        for delivery in list(self.outbox.queue.pending.values()):
            if delivery.channel == channel.name:
                self.outbox.end(delivery, "skipped", REMOVED)
        await self.outbox.save()

    def _batches(self) -> list[Batch]:
        settings, now_ms = self.config.settings, self.context.clock.now()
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
            self.outbox.state["last_pass"] = now_ms
        elif not self.dispatch.due_channels((), 1):
            self.new_pass()
        elif left <= 0:
            self._next_pass_ms = self._next_pass_ms or now_ms + _BETWEEN_PASSES_MS
        return batches

    def _keep_time(self, now_ms: int) -> None:
        if now_ms < self._seen_ms - MINUTE:
            self.outbox.rewind(self._seen_ms - now_ms)
            self.new_pass()
        elif 0 < self._next_pass_ms <= now_ms:
            self.new_pass()
        self._seen_ms = now_ms
        self.outbox.queue.release(now_ms)

    def new_pass(self) -> None:
        self.spent = self._next_pass_ms = 0

    async def _checked(self, batches: list[Batch]) -> list[Envelope]:
        members = (member for batch in batches for member in batch.members)
        statuses = await read_statuses(
            self.context, (d.firing for d in members if d.ring != ANSWER)
        )
        await self.router.catch_up()  # An answer may have come while we looked.
        return [
            envelope
            for batch in batches
            if (envelope := await self.dispatch.envelope(batch, statuses))
        ]


# Under cron a pass holds the store, so one slow channel must not keep the next run waiting.
_LONGEST_S = 45


async def run_once(worker: Worker, options: RunOptions) -> list[Json]:
    """The results since the last call, so that none is missed for having come a moment early."""
    async with worker.asking:
        worker.dispatch.options, worker.outbox.keeps_all = options, True
        try:
            await _begin(worker, options)
            await _wait(worker)
            async with worker.paused(saved=False):
                return worker.outbox.take_results()
        finally:
            worker.dispatch.options, worker.outbox.keeps_all, worker.asked = (
                RunOptions(),
                False,
                False,
            )


async def _begin(worker: Worker, options: RunOptions) -> None:
    rings = await worker.context.call("planner.ringing", {}) if options.guests else []
    async with worker.paused(saved=False):
        now_ms = worker.context.clock.now()
        wanted = [
            routing.addressed(routing.unaddressed(ring, now_ms), channel)
            for channel, _ in options.guests.values()
            for ring in rings
        ]
        routing.admit(worker.outbox, wanted, await worker.outbox.known([d.id for d in wanted]))
        if worker.config.settings.enabled or wanted:
            worker.outbox.state["last_pass"] = now_ms
        # A pass that has begun by itself, and is not yet reported, is this one.
        if not (worker.automatic and (worker.outbox.results or worker.flights.sends)):
            worker.new_pass()
        worker.outbox.queue.release(now_ms)
        worker.asked = True
        worker.wake()


async def _wait(worker: Worker) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_LONGEST_S):
            while work := [*worker.flights.sends.values(), *filter(None, [worker.turning])]:
                await asyncio.wait(work)
    worker.asked = False
    async with worker.paused(saved=False):
        last = list(worker.flights.sends.values())
    if last:
        await asyncio.wait(last)
