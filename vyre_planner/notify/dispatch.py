"""From what is due to messages ready to go, and from each send's outcome to the next state."""

import secrets
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from itertools import islice

from vyre_planner.host import Context
from vyre_planner.notify import eligibility, routing
from vyre_planner.notify.compose import message_of
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import ANSWER, GUEST, Delivery
from vyre_planner.notify.eligibility import RingStatus
from vyre_planner.notify.message import Message
from vyre_planner.notify.outbox import Outbox
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.pace import Pace
from vyre_planner.notify.text import folded
from vyre_planner.notify.transport import Transport
from vyre_planner.when.wall import MINUTE, iso_text

Statuses = Mapping[str, RingStatus | Exception | None]


@dataclass
class Batch:
    """What may go in one message, before the check."""

    channel: Channel | None
    transport: Transport | None
    members: list[Delivery]
    is_summary: bool = False


@dataclass
class Envelope:
    channel: Channel
    transport: Transport
    members: list[Delivery]
    message: Message


@dataclass
class RunOptions:
    """What one call of `notify.run` changes while it lasts."""

    guests: dict[str, tuple[Channel, Transport]] = field(default_factory=dict)
    max_attempts: int | None = None


class Dispatch:
    def __init__(self, context: Context, config: Config, outbox: Outbox) -> None:
        self._context, self._config, self._outbox = context, config, outbox
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)
        self.options = RunOptions()

    @property
    def _max_attempts(self) -> int:
        return self.options.max_attempts or self._config.settings.max_attempts

    def due_channels(self, busy: Container[str], most: int) -> list[str]:
        enabled, guests = self._config.settings.enabled, self.options.guests
        names = (
            name
            for name in self._outbox.queue.channels()
            if name not in busy and (name in guests if name.startswith(GUEST) else enabled)
        )
        return list(islice(names, most))

    def take(self, name: str, most: int) -> Batch:
        queue, now_ms = self._outbox.queue, self._context.clock.now()
        channel, transport = self._way_out(name)
        first = queue.first(name)
        if transport and transport.paced and not first.message and first.ring != ANSWER:
            pace = self._paces[name]
            if until_ms := pace.closed_until(now_ms):
                for delivery in queue.take(name, len(queue.pending)):
                    self._outbox.reschedule(delivery, until_ms)
                return Batch(channel, transport, [])
            if pace.is_full(now_ms):
                return Batch(channel, transport, queue.take(name, most), is_summary=True)
        return Batch(
            channel, transport, queue.take(name, min(most, (transport or Transport).group))
        )

    def _way_out(self, name: str) -> tuple[Channel | None, Transport | None]:
        channel = self._config.find(name)
        transport = self._config.transport(channel) if channel else None
        return self.options.guests.get(name) or (channel, transport)

    async def envelope(self, batch: Batch, statuses: Statuses) -> Envelope | None:
        """Check each member, and note an attempt for those that pass. Save before sending."""
        passed: list[tuple[Delivery, RingStatus | None]] = []
        for delivery in (d for d in batch.members if d.state == "pending"):
            status = None if delivery.ring == ANSWER else statuses[delivery.firing]
            if isinstance(status, Exception):
                self._outbox.reschedule(delivery, self._context.clock.now() + MINUTE)
            elif await self._passes(delivery, status, batch):
                passed.append((delivery, status))
        if not (passed and batch.channel and batch.transport):
            return None
        now_ms, members = self._context.clock.now(), [delivery for delivery, _ in passed]
        self._enlist(members, batch, now_ms)
        message = message_of(passed, batch.channel, self._config.state, self._context.url, now_ms)
        for delivery in members:
            delivery.attempts += 1
            delivery.sends += 1
            self._outbox.note(delivery, "attempt", f"attempt {delivery.attempts}, as {message.id}")
        return Envelope(batch.channel, batch.transport, members, message)

    def _enlist(self, members: list[Delivery], batch: Batch, now_ms: int) -> None:
        if members[0].message:
            for left in set(batch.members).difference(members):
                if left.state == "pending":
                    self._outbox.detach(left)
            return
        id = f"msg_{secrets.token_hex(12)}"
        for delivery in members:
            delivery.message, delivery.summary = id, batch.is_summary
        if batch.transport and batch.transport.paced and members[0].ring != ANSWER:
            self._paces[members[0].channel or ""].count(now_ms, batch.is_summary)

    async def _passes(self, delivery: Delivery, status: RingStatus | None, batch: Batch) -> bool:
        now_ms = self._context.clock.now()
        objection = (
            eligibility.ring_objection(delivery, status, now_ms)
            or await self._recipient_objection(delivery, now_ms)
            or eligibility.moment_objection(delivery, status, now_ms, self._max_attempts)
        )
        if objection:
            self._object(delivery, objection)
        elif batch.channel is None or batch.transport is None:
            self._outbox.note(delivery, "failed", "the plugin for this type of channel is missing")
        elif status and delivery.fallback and not (delivery.approved or batch.channel.approved):
            await self._hold(delivery, status)
        else:
            return True
        return False

    async def _recipient_objection(
        self, delivery: Delivery, now_ms: int
    ) -> eligibility.Objection | None:
        if delivery.is_guest:
            return None
        role = self._config.role(delivery.role) if delivery.role else None
        if role and (delivery.channel is None or delivery.role_version != role.version):
            await routing.hand_over(self._outbox, self._config, delivery, now_ms)
        if delivery.channel is not None:
            return eligibility.channel_objection(delivery, self._config)
        if routing.to_role(delivery, self._config)[0].channel is None:
            return eligibility.Objection("failed", routing.no_one(delivery))
        return eligibility.Objection(
            "skipped", f"passed to those who now hold the role {delivery.role}"
        )

    async def hand_over(self, role: str) -> None:
        """The role has changed hands: pass on its waiting rings now, not at their next try."""
        pending, now_ms = list(self._outbox.queue.pending.values()), self._context.clock.now()
        for delivery in (d for d in pending if d.channel and folded(d.role or "") == folded(role)):
            if objection := await self._recipient_objection(delivery, now_ms):
                self._outbox.end(delivery, objection.move, objection.reason)

    def _object(self, delivery: Delivery, objection: eligibility.Objection) -> None:
        if objection.until_ms is None:
            self._outbox.note(delivery, objection.move, objection.reason)
        elif (delivery.wait, delivery.next_attempt) == ("quiet", objection.until_ms):
            self._outbox.queue.put(delivery, self._context.clock.now())
        else:
            delivery.wait, delivery.next_attempt = "quiet", objection.until_ms
            self._outbox.note(delivery, "deferred", objection.reason)

    async def _hold(self, delivery: Delivery, status: RingStatus) -> None:
        why = f'No one has answered "{status.item["title"]}". Send it to {delivery.channel}?'
        delivery.held = await self._context.hold(
            "notify.fallback", {"delivery": delivery.id}, None, why
        )
        delivery.wait, delivery.next_attempt = "gate", None
        self._outbox.note(delivery, "deferred", f"held at the Gate as {delivery.held}")

    def settle(self, envelope: Envelope, outcome: Outcome) -> None:
        settings, now_ms = self._config.settings, self._context.clock.now()
        # One draw for the message, so that its members come back together.
        retries = min(delivery.attempts for delivery in envelope.members) - 1
        at_ms = now_ms + outcome.wait_ms(retries, settings.backoff_base_ms, settings.backoff_max_ms)
        words = f"{outcome.kind}: {outcome.detail}"
        for delivery in envelope.members:
            ending = self._outbox.endings.pop(delivery.id, None)
            if outcome.kind == "ok":
                self._outbox.note(delivery, "delivered", outcome.detail)
            elif not outcome.may_retry(envelope.channel.idempotent):
                self._outbox.note(delivery, "failed", words)
            elif delivery.attempts >= self._max_attempts:
                self._outbox.note(
                    delivery, "failed", f"{words}; given up at attempt {delivery.attempts}"
                )
            elif ending:
                self._outbox.note(delivery, *ending)
            else:
                delivery.wait, delivery.next_attempt = "retry", at_ms
                self._outbox.note(delivery, "deferred", f"{words}; again at {iso_text(at_ms)}")
