"""From what is due to messages ready to go, and from each send's outcome to the next state."""

import secrets
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from itertools import islice

from vyre_planner.host import Context
from vyre_planner.notify import check, routing
from vyre_planner.notify.compose import message_of
from vyre_planner.notify.delivery import ANSWER, GUEST, Delivery
from vyre_planner.notify.directory import Channel, Directory
from vyre_planner.notify.ledger import Ledger
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.pace import Pace
from vyre_planner.notify.sight import Sight
from vyre_planner.notify.text import folded
from vyre_planner.notify.transport import Transport
from vyre_planner.when.wall import MINUTE, iso_text

Sights = Mapping[str, Sight | Exception | None]


@dataclass
class Batch:
    """What may go in one message, before the check."""

    channel: Channel | None
    transport: Transport | None
    members: list[Delivery]
    is_summary: bool = False


@dataclass
class Parcel:
    channel: Channel
    transport: Transport
    members: list[Delivery]
    message: Message


@dataclass
class Terms:
    """What one call of `notify.run` changes while it lasts."""

    guests: dict[str, tuple[Channel, Transport]] = field(default_factory=dict)
    max_attempts: int | None = None


class Dispatch:
    def __init__(self, context: Context, directory: Directory, ledger: Ledger) -> None:
        self._context, self._directory, self._ledger = context, directory, ledger
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)
        self.terms = Terms()

    @property
    def _max_attempts(self) -> int:
        return self.terms.max_attempts or self._directory.settings.max_attempts

    def due_channels(self, busy: Container[str], most: int) -> list[str]:
        enabled, guests = self._directory.settings.enabled, self.terms.guests
        names = (
            name
            for name in self._ledger.queue.channels()
            if name not in busy and (name in guests if name.startswith(GUEST) else enabled)
        )
        return list(islice(names, most))

    def take(self, name: str, most: int) -> Batch:
        queue, now_ms = self._ledger.queue, self._context.clock.now()
        channel, transport = self._way_out(name)
        first = queue.first(name)
        if transport and transport.paced and not first.message and first.ring != ANSWER:
            pace = self._paces[name]
            if until_ms := pace.closed_until(now_ms):
                for delivery in queue.take(name, len(queue.pending)):
                    self._ledger.reschedule(delivery, until_ms)
                return Batch(channel, transport, [])
            if pace.is_full(now_ms):
                return Batch(channel, transport, queue.take(name, most), is_summary=True)
        return Batch(
            channel, transport, queue.take(name, min(most, (transport or Transport).group))
        )

    def _way_out(self, name: str) -> tuple[Channel | None, Transport | None]:
        channel = self._directory.find(name)
        transport = self._directory.transport(channel) if channel else None
        return self.terms.guests.get(name) or (channel, transport)

    async def parcel(self, batch: Batch, sights: Sights) -> Parcel | None:
        """Check each member, and note an attempt for those that pass. Save before sending."""
        passed: list[tuple[Delivery, Sight | None]] = []
        for delivery in (d for d in batch.members if d.state == "pending"):
            sight = None if delivery.ring == ANSWER else sights[delivery.firing]
            if isinstance(sight, Exception):
                self._ledger.reschedule(delivery, self._context.clock.now() + MINUTE)
            elif await self._passes(delivery, sight, batch):
                passed.append((delivery, sight))
        if not (passed and batch.channel and batch.transport):
            return None
        now_ms, members = self._context.clock.now(), [delivery for delivery, _ in passed]
        self._enlist(members, batch, now_ms)
        message = message_of(
            passed, batch.channel, self._directory.state, self._context.url, now_ms
        )
        for delivery in members:
            delivery.attempts += 1
            delivery.sends += 1
            self._ledger.note(delivery, "attempt", f"attempt {delivery.attempts}, as {message.id}")
        return Parcel(batch.channel, batch.transport, members, message)

    def _enlist(self, members: list[Delivery], batch: Batch, now_ms: int) -> None:
        if members[0].message:
            for left in set(batch.members).difference(members):
                if left.state == "pending":
                    self._ledger.detach(left)
            return
        id = f"msg_{secrets.token_hex(12)}"
        for delivery in members:
            delivery.message, delivery.summary = id, batch.is_summary
        if batch.transport and batch.transport.paced and members[0].ring != ANSWER:
            self._paces[members[0].channel or ""].count(now_ms, batch.is_summary)

    async def _passes(self, delivery: Delivery, sight: Sight | None, batch: Batch) -> bool:
        now_ms = self._context.clock.now()
        objection = (
            check.ring_objection(delivery, sight, now_ms)
            or await self._recipient_objection(delivery, now_ms)
            or check.moment_objection(delivery, sight, now_ms, self._max_attempts)
        )
        if objection:
            self._object(delivery, objection)
        elif batch.channel is None or batch.transport is None:
            self._ledger.note(delivery, "failed", "the plugin for this type of channel is missing")
        elif sight and delivery.fallback and not (delivery.approved or batch.channel.approved):
            await self._hold(delivery, sight)
        else:
            return True
        return False

    async def _recipient_objection(self, delivery: Delivery, now_ms: int) -> check.Objection | None:
        if delivery.is_guest:
            return None
        role = self._directory.role(delivery.role) if delivery.role else None
        if role and (delivery.channel is None or delivery.role_version != role.version):
            await routing.hand_over(self._ledger, self._directory, delivery, now_ms)
        if delivery.channel is not None:
            return check.channel_objection(delivery, self._directory)
        if routing.to_role(delivery, self._directory)[0].channel is None:
            return check.Objection("failed", routing.no_one(delivery))
        return check.Objection("skipped", f"passed to those who now hold the role {delivery.role}")

    async def hand_over(self, role: str) -> None:
        """The role has changed hands: pass on its waiting rings now, not at their next try."""
        pending, now_ms = list(self._ledger.queue.pending.values()), self._context.clock.now()
        for delivery in (d for d in pending if d.channel and folded(d.role or "") == folded(role)):
            if objection := await self._recipient_objection(delivery, now_ms):
                self._ledger.end(delivery, objection.move, objection.reason)

    def _object(self, delivery: Delivery, objection: check.Objection) -> None:
        if objection.until_ms is None:
            self._ledger.note(delivery, objection.move, objection.reason)
        elif (delivery.wait, delivery.next_attempt) == ("quiet", objection.until_ms):
            self._ledger.queue.put(delivery, self._context.clock.now())
        else:
            delivery.wait, delivery.next_attempt = "quiet", objection.until_ms
            self._ledger.note(delivery, "deferred", objection.reason)

    async def _hold(self, delivery: Delivery, sight: Sight) -> None:
        why = f'No one has answered "{sight.item["title"]}". Send it to {delivery.channel}?'
        delivery.held = await self._context.hold(
            "notify.fallback", {"delivery": delivery.id}, None, why
        )
        delivery.wait, delivery.next_attempt = "gate", None
        self._ledger.note(delivery, "deferred", f"held at the Gate as {delivery.held}")

    def settle(self, parcel: Parcel, outcome: Outcome) -> None:
        settings, now_ms = self._directory.settings, self._context.clock.now()
        # One draw for the message, so that its members come back together.
        retries = min(delivery.attempts for delivery in parcel.members) - 1
        at_ms = now_ms + outcome.wait_ms(retries, settings.backoff_base_ms, settings.backoff_max_ms)
        words = f"{outcome.kind}: {outcome.detail}"
        for delivery in parcel.members:
            ending = self._ledger.endings.pop(delivery.id, None)
            if outcome.kind == "ok":
                self._ledger.note(delivery, "delivered", outcome.detail)
            elif not outcome.may_retry(parcel.channel.idempotent):
                self._ledger.note(delivery, "failed", words)
            elif delivery.attempts >= self._max_attempts:
                self._ledger.note(
                    delivery, "failed", f"{words}; given up at attempt {delivery.attempts}"
                )
            elif ending:
                self._ledger.note(delivery, *ending)
            else:
                delivery.wait, delivery.next_attempt = "retry", at_ms
                self._ledger.note(delivery, "deferred", f"{words}; again at {iso_text(at_ms)}")
