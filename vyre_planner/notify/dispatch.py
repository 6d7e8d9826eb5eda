"""From what is due to messages ready to go, and from each send's outcome to the next state."""

import secrets
from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from vyre_planner.host import Context
from vyre_planner.model.ring_status import RingStatus
from vyre_planner.notify import eligibility
from vyre_planner.notify.channels.ntfy import Ntfy
from vyre_planner.notify.compose import message_of
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import ANSWER, UNSAVED, Delivery, Move, State, Wait
from vyre_planner.notify.eligibility import Statuses
from vyre_planner.notify.message import Message
from vyre_planner.notify.outbox import Outbox
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.pace import Pace
from vyre_planner.notify.routing import Router
from vyre_planner.notify.transport import NO_PLUGIN, Transport
from vyre_planner.when.wall import MINUTE, iso_text

Showing = dict[tuple[str | None, str], int]
"""By channel and key: the number of the last ring that was delivered."""


class RunOptions(NamedTuple):
    """What one call of `notify.run` changes while it lasts."""

    through: Transport | None = None
    """A channel that is not saved, which gets what is ringing."""
    max_attempts: int | None = None

    @property
    def channel(self) -> Channel | None:
        type = self.through and self.through.type
        return Channel(name=f"{UNSAVED}{type}", type=type) if type else None


class Batch(NamedTuple):
    """What may go in one message, before the check."""

    channel: Channel | None
    transport: Transport | None
    deliveries: list[Delivery]
    is_summary: bool = False


class Envelope(NamedTuple):
    """A message that is ready to go, with the deliveries that its outcome will move."""

    channel: Channel
    transport: Transport
    deliveries: list[Delivery]
    message: Message


class Dispatcher:
    """Owns each paced channel's count of recent messages. The deliveries are the outbox's."""

    def __init__(self, context: Context, config: Config, outbox: Outbox, router: Router) -> None:
        self._context, self._config, self._outbox, self._router = context, config, outbox, router
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)

    def due_channels(
        self, is_busy: Callable[[str], bool], most: int, options: RunOptions
    ) -> list[str]:
        enabled, given = self._config.settings.enabled, options.channel and options.channel.name
        names = (
            name
            for name in self._outbox.queue.channels()
            if not is_busy(name) and (name == given if name.startswith(UNSAVED) else enabled)
        )
        return list(islice(names, most))

    def take(self, name: str, most: int, options: RunOptions) -> Batch:
        """Take a due channel's next message out of the queue."""
        queue, now_ms = self._outbox.queue, self._context.clock.now()
        if name.startswith(UNSAVED):
            channel, transport = options.channel, options.through
        else:
            channel = self._config.find(name)
            transport = self._config.transport(channel) if channel else None
        first = queue.first(name)
        if transport and transport.paced and not first.message and first.ring != ANSWER:
            pace = self._paces[name]
            if until_ms := pace.closed_until(now_ms):
                for delivery in queue.take(name, len(queue.pending)):
                    self._outbox.reschedule(delivery, until_ms)
                return Batch(channel, transport, [])
            if pace.is_full(now_ms):
                return Batch(channel, transport, queue.take(name, most), is_summary=True)
        # A shared channel's rings are different people's, so each has a message of its own.
        group = 1 if channel and channel.shared else (transport or Transport).group
        return Batch(channel, transport, queue.take(name, min(most, group)))

    async def envelopes(self, batches: list[Batch], options: RunOptions) -> list[Envelope]:
        """Check each delivery, and note an attempt for those that pass. Save before sending."""
        rings = [d for batch in batches for d in batch.deliveries if d.ring != ANSWER]
        try:
            statuses = await eligibility.read_statuses(self._context, rings)
        except Exception:
            statuses = {}  # The planner cannot say now, so these wait.
        showing = await self._showing(batches)
        await self._router.catch_up()  # An answer may have come while we asked.
        made = [await self._envelope(batch, statuses, showing, options) for batch in batches]
        return [envelope for envelope in made if envelope]

    async def _showing(self, batches: list[Batch]) -> Showing:
        on_ntfy = (batch for batch in batches if isinstance(batch.transport, Ntfy))
        keys = [d.key for batch in on_ntfy for d in batch.deliveries if d.ring != 1]
        sent = sorted(await self._outbox.attempted(keys), key=lambda delivery: delivery.ring)
        return {(d.channel, d.key): d.ring for d in sent if d.state is State.DELIVERED}

    async def _envelope(
        self, batch: Batch, statuses: Statuses, showing: Showing, options: RunOptions
    ) -> Envelope | None:
        passed: list[Delivery] = []
        for delivery in (d for d in batch.deliveries if d.is_pending):
            if delivery.ring != ANSWER and delivery.id not in statuses:
                self._outbox.reschedule(delivery, self._context.clock.now() + MINUTE)
            elif await self._passes(delivery, statuses.get(delivery.id), batch, options):
                passed.append(delivery)
        if not (passed and batch.channel and batch.transport):
            return None
        self._assign_message(passed, batch)
        message = message_of(passed, statuses, batch.channel, self._config, self._context)
        if not message.is_summary:
            message = replace(message, replaces=showing.get((batch.channel.name, passed[0].key)))
        for delivery in passed:
            delivery.attempts += 1
            delivery.sends += 1
            detail = f"attempt {delivery.attempts}, as {message.id}"
            self._outbox.move(delivery, Move.ATTEMPT, detail)
        return Envelope(batch.channel, batch.transport, passed, message)

    def _assign_message(self, passed: list[Delivery], batch: Batch) -> None:
        """A resend keeps its id, and sheds those that did not pass. Anything else gets a new id."""
        first = passed[0]
        if first.message:
            for left in set(batch.deliveries).difference(passed):
                if left.is_pending:
                    self._outbox.detach(left)
            return
        id = new_message_id()
        for delivery in passed:
            delivery.message, delivery.summary = id, batch.is_summary
        if batch.transport and batch.transport.paced and first.ring != ANSWER:
            self._paces[first.channel or ""].count(self._context.clock.now(), batch.is_summary)

    async def _passes(
        self, delivery: Delivery, status: RingStatus | None, batch: Batch, options: RunOptions
    ) -> bool:
        """If not, the delivery is ended or made to wait."""
        objection = (
            eligibility.ring_objection(delivery, status, self._context.clock.now())
            or await self._router.reroute(delivery, status)
            or eligibility.moment_objection(delivery, status, self._max_attempts(options))
        )
        if objection and objection.move is Move.DEFERRED:
            self._outbox.defer(delivery, Wait.QUIET, objection.until_ms, objection.reason)
        elif objection:
            self._outbox.move(delivery, objection.move, objection.reason)
        elif batch.channel is None or batch.transport is None:
            self._outbox.move(delivery, Move.FAILED, NO_PLUGIN)
        elif status and delivery.fallback and not (delivery.approved or batch.channel.approved):
            await self._hold_at_gate(delivery, status)
        else:
            return True
        return False

    async def _hold_at_gate(self, delivery: Delivery, status: RingStatus) -> None:
        why = f'No one has answered "{status.title}". Send it to {delivery.channel}?'
        act = {"delivery": delivery.id}
        delivery.held = await self._context.hold("notify.fallback", act, None, why)
        self._outbox.defer(delivery, Wait.GATE, None, f"held at the Gate as {delivery.held}")

    def record(self, envelope: Envelope, outcome: Outcome, options: RunOptions) -> None:
        """Move a sent message's deliveries on, by how the send ended."""
        settings, now_ms = self._config.settings, self._context.clock.now()
        # One random wait for the message, so that its deliveries come back together.
        retries = min(delivery.attempts for delivery in envelope.deliveries) - 1
        at_ms = now_ms + outcome.wait_ms(retries, settings.backoff_base_ms, settings.backoff_max_ms)
        words = f"{outcome.kind}: {outcome.detail}"
        for delivery in envelope.deliveries:
            # No ring is lost with the word of an answer, so that never counts as a failure.
            failure = Move.SKIPPED if delivery.ring == ANSWER else Move.FAILED
            if outcome.kind == "ok":
                self._outbox.move(delivery, Move.DELIVERED, outcome.detail)
            elif outcome.kind == "withheld":
                self._outbox.move(delivery, Move.SKIPPED, outcome.detail)
            elif not outcome.may_retry(envelope.channel.idempotent):
                self._outbox.move(delivery, failure, words)
            elif delivery.attempts >= self._max_attempts(options):
                given_up = f"{words}; given up at attempt {delivery.attempts}"
                self._outbox.move(delivery, failure, given_up)
            else:
                self._outbox.retry(delivery, at_ms, f"{words}; again at {iso_text(at_ms)}")

    def _max_attempts(self, options: RunOptions) -> int:
        return options.max_attempts or self._config.settings.max_attempts


def new_message_id() -> str:
    return f"msg_{secrets.token_hex(12)}"
