"""The worker: the one loop that moves deliveries.

Each *turn* records the sends that have ended, takes in new rings, checks what is due, saves all of
that in one commit, and only then starts the sends. It waits on the store and the planner, but
never on a channel. A *pass* is the turns that spend one `budget` of deliveries.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from vyre_planner.errors import PlannerError, bad_input, code_of, quoted
from vyre_planner.host import Caller, Context, Event, Gateway, Json, Timer
from vyre_planner.notify import eligibility
from vyre_planner.notify.channels.address import filled_in, slots_of
from vyre_planner.notify.channels.push import GONE, Push
from vyre_planner.notify.config import Channel, Config, Settings
from vyre_planner.notify.delivery import Delivery, Move, State, Wait
from vyre_planner.notify.dispatch import Batch, Dispatcher, Envelope, RunOptions
from vyre_planner.notify.message import Message
from vyre_planner.notify.outbox import Outbox
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.routing import WATCHED, Router
from vyre_planner.notify.sender import Sender
from vyre_planner.notify.sign_outs import SignOuts
from vyre_planner.notify.transport import NO_PLUGIN, Transport
from vyre_planner.when.wall import MINUTE, SECOND

log = logging.getLogger(__name__)

_AFTER_ERROR_MS = 30 * SECOND
_BETWEEN_PASSES_MS = SECOND
_STALLED_MS = 15 * MINUTE
# A send this slow stops counting against `concurrency`, or a few dead channels would use it up.
_PATIENCE_S = 2
# Under cron a pass holds the store, so one slow channel must not keep the next run waiting.
_LONGEST_PASS_S = 45

Send = Callable[[Transport, Message], Awaitable[Outcome]]


class Sends:
    """The sends in flight, by message id. `_counted` are those that are not yet too slow."""

    def __init__(self, context: Context, send: Send, wake: Callable[[], None]) -> None:
        self._context, self._send, self._wake = context, send, wake
        self._running: dict[str, asyncio.Future[None]] = {}
        self._counted: set[str] = set()
        self._by_channel: Counter[str] = Counter()
        self._ended: list[tuple[Envelope, Outcome]] = []

    def count_on(self, channel: str) -> int:
        return self._by_channel[channel]

    def running(self) -> list[asyncio.Future[None]]:
        return list(self._running.values())

    def room(self, concurrency: int) -> int:
        return max(concurrency - len(self._counted), 0)

    def start(self, envelope: Envelope) -> None:
        id = envelope.message.id
        self._counted.add(id)
        self._by_channel[envelope.channel.name] += 1
        self._running[id] = asyncio.ensure_future(self._context.spawn(self._run(id, envelope)))

    def take_ended(self) -> list[tuple[Envelope, Outcome]]:
        ended, self._ended = self._ended, []
        return ended

    async def _run(self, id: str, envelope: Envelope) -> None:
        patience = asyncio.get_running_loop().call_later(_PATIENCE_S, self._make_room, id)
        try:
            outcome = await self._send(envelope.transport, envelope.message)
            self._ended.append((envelope, outcome))
        finally:
            patience.cancel()
            del self._running[id]
            self._by_channel[envelope.channel.name] -= 1
        self._make_room(id)

    def _make_room(self, id: str) -> None:
        self._counted.discard(id)
        self._wake()


class Worker:
    """Owns the outbox and the sends. They, and the config, change only under `_lock`.

    While `_turning` is set, one task runs turns until `_woken` stays false. Otherwise an automatic
    worker's `_timer` is set for the next delivery that falls due. One that is not automatic starts
    sends only while `_asked`, which is during `run_once`.
    """

    def __init__(self, context: Context, gateway: Gateway, config: Config, automatic: bool) -> None:
        self._context, self._gateway, self._config = context, gateway, config
        self._automatic = automatic
        self._outbox = Outbox(gateway, context.clock, config)
        self._router = Router(context, gateway, config, self._outbox)
        self._dispatcher = Dispatcher(context, config, self._outbox, self._router)
        self._sign_outs = SignOuts(context, gateway, config, self.wake)
        self._sender = Sender(context, lambda: config.settings.timeout_ms)
        self._sends = Sends(context, self._send, self.wake)

        self._lock = asyncio.Lock()
        self._turning: asyncio.Future[None] | None = None
        self._woken = self._stopped = False
        self._timer: Timer | None = None
        self._unwatch: Callable[[], None] | None = None
        self._problem: str | None = None
        self._last_turn_ms = 0

        self._spent = 0
        """How much of its budget the present pass has used."""
        self._next_pass_ms: int | None = None
        """Set once it is all used, with more still due."""

        self._one_run_at_a_time = asyncio.Lock()
        self._asked = False
        self._options = RunOptions()

    async def start(self) -> None:
        await self._outbox.load()
        await self._sign_outs.start()
        self._follow()
        if self._turning:
            await asyncio.wait([self._turning])

    async def stop(self) -> None:
        self._stopped = True
        self._set_timer(None)
        self._sign_outs.stop()
        if self._unwatch:
            self._unwatch()
        try:
            async with self.paused():
                pass
        except Exception as error:
            log.warning("Deliveries could not be saved, and may be sent again. %s", error)
        await self._sender.close()

    # How it stands.

    @property
    def problem(self) -> str | None:
        """Why the last turn failed, if it did."""
        return self._problem

    def count_pending(self) -> int:
        return len(self._outbox.queue.pending)

    def oldest_waiting(self) -> int | None:
        return min((delivery.since for delivery in self._outbox.pending()), default=None)

    def is_stalled(self) -> bool:
        """Whether something is due, and there has been no pass for 15 minutes."""
        state, now_ms = self._config.state, self._context.clock.now()
        idle_ms = now_ms - max(state.last_pass or 0, state.enabled_at)
        if not state.settings.enabled or idle_ms < _STALLED_MS:
            return False
        # A daemon's last pass may be long ago, and its next a moment away.
        overdue_ms = now_ms - (MINUTE if self._automatic else 0)
        saved = (d for d in self._outbox.pending() if not d.has_unsaved_channel)
        return any(d.next_attempt is not None and d.next_attempt <= overdue_ms for d in saved)

    async def delivery(self, id: str) -> Delivery:
        if delivery := (await self._outbox.known([id])).get(id):
            return delivery
        message = f"There is no delivery {quoted(id)}. See notify.deliveries."
        raise PlannerError("not_found", message)

    # What the tools ask of it.

    @asynccontextmanager
    async def paused(self, *, must_save: bool = True) -> AsyncIterator[None]:
        """No turn runs in this block, and all that has happened is in the store.

        A reader passes `must_save=False`, to go on with a store that takes no writes.
        """
        async with self._lock:
            try:
                await self._catch_up()
                await self._outbox.save()
            except Exception:
                if must_save:
                    raise
            yield

    async def flush(self) -> None:
        """Save all that has happened, if the store will take it, so that a read finds it."""
        async with self.paused(must_save=False):
            pass

    async def saved_cursor(self, wanted: int) -> int:
        """The event that the next start reads on from, moved up to `wanted` if it has to be."""
        async with self.paused():  # Which takes in every event so far.
            if self._config.settings.enabled and self._config.state.cursor < wanted:
                self._outbox.set_state(cursor=wanted)
                await self._outbox.save()
        return wanted

    async def change_settings(self, change: Callable[[], Settings], caller: Caller) -> None:
        async with self.paused():
            was_enabled, settings = self._config.settings.enabled, change()
            state: Json = {"settings": settings.stored()}
            if settings.enabled and not was_enabled:
                state["cursor"] = self._router.skip_backlog()
                state["enabled_at"] = self._context.clock.now()
            await self._config.set_state(state, caller)
            if settings.enabled != was_enabled:
                for delivery in self._outbox.pending():
                    if not delivery.has_unsaved_channel:
                        self._outbox.end(delivery, Move.SKIPPED, eligibility.TURNED_OFF)
                await self._outbox.save()
        self._follow()

    async def set_role(self, role: str, people: list[str], caller: Caller) -> None:
        async with self.paused():
            await self._config.set_role(role, people, caller)
            await self._router.hand_over(role)
            await self._outbox.save()
        self.wake()

    async def set_channel(self, make: Callable[[], Channel], caller: Caller) -> Channel:
        """`make` runs while nothing else can change the config, and may refuse."""
        async with self.paused():
            channel = make()
            if self._sign_outs.has_ended(channel):  # Since this call began.
                raise PlannerError("denied", "This device was signed out. Sign in again.")
            if channel != self._config.find(channel.name):
                await self._config.set_channel(channel, caller)
        return channel

    async def remove_channel(self, name: str, caller: Caller) -> bool:
        """Whether there was one."""
        async with self.paused():
            return await self._remove_channel(name, caller)

    async def redrive(self, id: str, note: str, caller: Caller) -> Delivery:
        async with self.paused():
            delivery = await self._failed(id, "redriven")
            if not (self._config.settings.enabled or delivery.has_unsaved_channel):
                raise bad_input("Delivery is off, so nothing would send it. Enable it first.")
            await self._outbox.redrive(delivery, note, caller)
        self.wake()
        return delivery

    async def dismiss(self, id: str, caller: Caller) -> Delivery:
        async with self.paused():
            delivery = await self._failed(id, "dismissed")
            await self._outbox.dismiss(delivery, caller)
        return delivery

    async def _failed(self, id: str, act: str) -> Delivery:
        delivery = await self.delivery(id)
        if delivery.state is not State.FAILED:
            raise bad_input(f"{id} is {delivery.state}. Only a failed delivery can be {act}.")
        return delivery

    async def approve(self, id: str) -> Delivery:
        """Let a fallback go that waits at the Gate."""
        async with self.paused():
            delivery = await self.delivery(id)
            if delivery.wait is Wait.GATE:
                delivery.approved = True
                delivery.wait = delivery.held = delivery.error = None
                self._outbox.reschedule(delivery, self._context.clock.now())
                await self._outbox.save()
        self.wake()
        return delivery

    async def send_now(self, channel: Channel, message: Message) -> Outcome:
        """Send a message that is no ring: at once, and with no write to the store."""
        transport = self._config.transport(channel)
        if transport is None:
            return Outcome("permanent", NO_PLUGIN)
        return await self._send(transport, message)

    async def _send(self, transport: Transport, message: Message) -> Outcome:
        """The person's address is looked up now, at each attempt."""
        contact = self._config.contact(message.person) or {}
        if missing := slots_of(transport) - contact.keys():
            return Outcome("permanent", f"{message.person} has no {' or '.join(sorted(missing))}")
        return await self._sender.send(filled_in(transport, contact), message)

    async def run_once(self, options: RunOptions) -> list[Json]:
        """Make a pass and wait for it. Gives every result since the last call."""
        async with self._one_run_at_a_time:
            self._options = options
            try:
                with self._outbox.keeping_all_results():
                    await self._begin_pass()
                    await self._finish_pass()
                    async with self.paused(must_save=False):
                        return self._outbox.take_results()
            finally:
                self._options, self._asked = RunOptions(), False

    async def _begin_pass(self) -> None:
        channel, owner = self._options.channel, self._context.caller("local")
        rings = await self._context.call("planner.ringing", {}, owner) if channel else []
        async with self.paused(must_save=False):
            now_ms = self._context.clock.now()
            if channel:
                await self._router.route_to(channel, rings)
            if self._config.settings.enabled or rings:
                self._outbox.set_state(last_pass=now_ms)
            # Join the daemon's pass if one is under way or unreported, to keep to one budget.
            if not (self._automatic and (self._outbox.has_results or self._sends.running())):
                self._renew_budget()
            self._outbox.queue.release(now_ms)
            self._asked = True
            self.wake()

    async def _finish_pass(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_PASS_S):
                while work := [*self._sends.running(), *filter(None, [self._turning])]:
                    await asyncio.wait(work)
        self._asked = False
        async with self.paused(must_save=False):
            last = self._sends.running()
        if last:
            await asyncio.wait(last)

    # Waking.

    def wake(self) -> None:
        """Have a turn run soon."""
        self._woken = True
        if self._turning is None and not self._stopped:
            self._turning = asyncio.ensure_future(self._context.spawn(self._turn_until_idle()))
            # A fake clock waits only for timers, so this one keeps it from outrunning the turn.
            self._set_timer(self._context.clock.now())

    def _follow(self) -> None:
        """Hear of rings while delivery is on. While it is off, the planner pays nothing."""
        if self._unwatch:
            self._unwatch()
            self._unwatch = None
        if self._config.settings.enabled and not self._context.passive:
            self._unwatch = self._gateway.watch(WATCHED, self._on_events)
            self.wake()

    def _on_events(self, events: Sequence[Event]) -> None:
        wanted = self._router.wanted_types()
        if any(event.type in wanted for event in events):
            self.wake()

    def _set_timer(self, at_ms: int | None) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if at_ms is not None and not self._stopped:
            self._timer = self._context.clock.call_at(at_ms, self._on_timer)

    async def _on_timer(self) -> None:
        if self._turning is None:
            self.wake()
        if self._turning:
            await asyncio.wait([self._turning])

    # Turns.

    async def _turn_until_idle(self) -> None:
        try:
            while self._woken:
                self._woken = False
                async with self._lock:
                    await self._turn()
            self._problem = None
            self._set_timer(self._next_turn_ms())
        except Exception as error:
            if self._problem is None:
                log.error("Delivery is held up. %s", error, exc_info=not code_of(error))
            self._problem = f"Delivery is held up. {error}"
            retry_ms = self._context.clock.now() + _AFTER_ERROR_MS
            self._set_timer(retry_ms if self._automatic else None)
        finally:
            self._turning = None

    def _next_turn_ms(self) -> int | None:
        if not (self._automatic and self._config.settings.enabled):
            return None
        return self._next_pass_ms or self._outbox.queue.next_at()

    async def _turn(self) -> None:
        await self._catch_up()
        if self._problem:
            await self._outbox.save()  # Take nothing more on until the store takes writes again.
        batches = self._take_batches() if self._automatic or self._asked else []
        try:
            envelopes = await self._dispatcher.envelopes(batches, self._options)
            await self._outbox.save()
        except Exception:
            self._outbox.call_off([delivery for batch in batches for delivery in batch.deliveries])
            raise
        for envelope in envelopes:
            self._spent += len(envelope.deliveries)
            self._sends.start(envelope)
        if batches:
            self._woken = True

    async def _catch_up(self) -> None:
        """Record the sends that have ended, and take in the planner's new events."""
        ended = self._sends.take_ended()
        for envelope, outcome in ended:
            self._dispatcher.record(envelope, outcome, self._options)
        for envelope, outcome in ended:
            if isinstance(envelope.transport, Push) and outcome.status in GONE:
                await self._remove_channel(envelope.channel.name, None)
        await self._sign_outs.sweep(lambda channel: self._remove_channel(channel.name, None))
        await self._router.catch_up()

    async def _remove_channel(self, name: str, caller: Caller | None) -> bool:
        channel = self._config.find(name)
        if channel is None:
            return False
        await self._config.remove_channel(channel, caller)
        for delivery in self._outbox.pending():
            if delivery.channel == channel.name:
                self._outbox.end(delivery, Move.SKIPPED, eligibility.REMOVED)
        await self._outbox.save()
        return True

    def _take_batches(self) -> list[Batch]:
        settings, now_ms, options = self._config.settings, self._context.clock.now(), self._options
        if self._automatic:
            self._follow_clock(now_ms)
        room, left = self._sends.room(settings.concurrency), settings.budget - self._spent
        batches: list[Batch] = []
        for name in self._dispatcher.due_channels(self._is_busy, room, options):
            if left > 0:
                batches.append(self._dispatcher.take(name, left, options))
                left -= len(batches[-1].deliveries)
        if batches:
            self._outbox.set_state(last_pass=now_ms)
        elif not self._dispatcher.due_channels(lambda _: False, 1, options):
            self._renew_budget()
        elif left <= 0 and self._next_pass_ms is None:
            self._next_pass_ms = now_ms + _BETWEEN_PASSES_MS
        return batches

    def _is_busy(self, name: str) -> bool:
        """A shared channel may take half of the places, which leaves room for all the others."""
        channel, half = self._config.find(name), self._config.settings.concurrency // 2
        return self._sends.count_on(name) >= (max(half, 1) if channel and channel.shared else 1)

    def _follow_clock(self, now_ms: int) -> None:
        if now_ms < self._last_turn_ms - MINUTE:
            self._outbox.rewind(self._last_turn_ms - now_ms)
            self._renew_budget()
        elif self._next_pass_ms is not None and self._next_pass_ms <= now_ms:
            self._renew_budget()
        self._last_turn_ms = now_ms
        self._outbox.queue.release(now_ms)

    def _renew_budget(self) -> None:
        self._spent, self._next_pass_ms = 0, None
