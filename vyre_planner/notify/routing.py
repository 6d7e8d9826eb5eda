"""Who gets a ring: the planner's events, read from the saved cursor, become deliveries."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from vyre_planner.host import Context, Event, Gateway, Json, floor_of
from vyre_planner.model.events import Acked, Changed, Fired, Missed, ScheduleChanged
from vyre_planner.model.firing import FiringState
from vyre_planner.model.ring_status import RingStatus
from vyre_planner.notify import addressing, eligibility
from vyre_planner.notify.addressing import on_channel, recipients, to_recipient, unaddressed
from vyre_planner.notify.channels.ntfy import Ntfy
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import ANSWER, Delivery, Move, State, Wait, id_of
from vyre_planner.notify.eligibility import Objection
from vyre_planner.notify.outbox import Outbox
from vyre_planner.notify.text import folded

_RINGS = (Fired.type, Acked.type, Missed.type, "gate.rejected")
_EDITS = (Changed.type, ScheduleChanged.type, "person.changed")
"""These may lift the quiet hours that a delivery is waiting out."""
WATCHED = _RINGS + _EDITS

_PAGE = 1000
# Others' events move the cursor too, but are not worth a write each.
_UNSAVED_EVENTS = 1000
_NEVER_RANG = "it never rang, as it was already too late when the planner came to it"

Read = list[tuple[Event, Json]]
"""Events, each with its payload."""
Wanted = dict[int, list[Delivery]]
"""The deliveries that each event calls for, by the event's id."""


class Router:
    """Every event up to `_cursor` has been made into changes in the outbox, saved or not."""

    def __init__(self, context: Context, gateway: Gateway, config: Config, outbox: Outbox) -> None:
        self._context, self._gateway = context, gateway
        self._config, self._outbox = config, outbox
        # The floor is ahead only if the log was pruned while delivery was off, or not loaded.
        self._cursor = max(config.state.cursor, floor_of(gateway))

    def wanted_types(self) -> tuple[str, ...]:
        return WATCHED if self._outbox.queue.has_quiet else _RINGS

    def skip_backlog(self) -> int:
        """Start from the newest event. Gives the cursor, for the caller to save."""
        self._cursor = self._gateway.last_event
        return self._cursor

    async def catch_up(self) -> None:
        while self._config.settings.enabled and self._cursor < self._gateway.last_event:
            page = await self._gateway.events(self._cursor, self.wanted_types(), limit=_PAGE)
            await self._take(page.events)
            self._cursor = page.last_event
            if page.events or self._cursor - self._config.state.cursor > _UNSAVED_EVENTS:
                self._outbox.set_state(cursor=self._cursor)

    async def route_to(self, channel: Channel, rings: list[Json]) -> None:
        """Queue these rings for a channel that is not saved, unless it has had them."""
        now_ms = self._context.clock.now()
        wanted = [on_channel(unaddressed(ring, now_ms), channel) for ring in rings]
        self._admit(wanted, await self._outbox.known([delivery.id for delivery in wanted]))

    # Looking a waiting delivery's recipient up again.

    async def reroute(self, delivery: Delivery, status: RingStatus | None) -> Objection | None:
        """Give a waiting ring to any who have come to be its recipients, and check its own."""
        if delivery.has_unsaved_channel:
            return None
        if delivery.fallback or delivery.ring == ANSWER:
            return eligibility.channel_objection(delivery, self._config)
        name = delivery.role
        names = recipients(status.to, status.role, delivery.ring) if status else [name]
        if folded(name or "") not in (folded(one or "") for one in names):
            await self._route_again(delivery, names, is_readdressed=True)
            if delivery.role == name:
                return eligibility.skipped(f"it is no longer for {self._config.role(name).role}")
        elif delivery.channel is None and (reason := self._config.why_unreachable(name)):
            return Objection(Move.FAILED, reason)
        elif delivery.channel is None or delivery.role_version != self._config.role(name).version:
            await self._route_again(delivery, [name], is_readdressed=False)
        if delivery.channel is None:
            return eligibility.skipped(f"passed to the channels of {self._config.role(name).role}")
        return eligibility.channel_objection(delivery, self._config)

    async def hand_over(self, role: str) -> None:
        """The role has changed hands: pass on its waiting rings now, not at their next try."""
        for delivery in self._outbox.pending():
            is_the_roles = delivery.channel and folded(delivery.role or "") == folded(role)
            if is_the_roles and (objection := await self.reroute(delivery, None)):
                self._outbox.end(delivery, objection.move, objection.reason)

    async def _route_again(
        self, waiting: Delivery, names: list[str | None], *, is_readdressed: bool
    ) -> None:
        now_ms = self._context.clock.now()
        wanted = self._to_each(replace(waiting, since=now_ms), names)
        known = await self._outbox.known([delivery.id for delivery in wanted])
        for new in wanted:
            old = known.get(new.id)
            if old is None:
                continue
            has_come_back = is_readdressed or old.role_version != new.role_version
            if old.state is State.SKIPPED and has_come_back:
                old.person, old.role = new.person, new.role
                old.next_attempt, old.error = now_ms, None
                old.leave_message()
                self._outbox.move(old, Move.CREATED, addressing.purpose(old))
            if old.is_pending:
                old.role, old.role_version = new.role, new.role_version
        self._admit(wanted, known)

    def _to_each(self, ring: Delivery, names: list[str | None]) -> list[Delivery]:
        return [one for name in names for one in to_recipient(ring, name, self._config)]

    def _admit(self, wanted: Iterable[Delivery], known: dict[str, Delivery]) -> None:
        """Queue those of `wanted` that are not in `known`, and add them to it."""
        for delivery in wanted:
            if delivery.id not in known:
                known[delivery.id] = delivery
                self._outbox.add(delivery, addressing.purpose(delivery))
                if delivery.channel is None:
                    reason = self._config.why_unreachable(delivery.role)
                    self._outbox.move(delivery, Move.FAILED, reason or "no one could be reached")

    # Taking in a page of events.

    async def _take(self, events: Sequence[Event]) -> None:
        # All that can fail comes before the first change, so a page is taken whole or not at all.
        read = [(event, event.payload) for event in events]
        wanted = await self._for_rings(_of_type(read, Fired.type))
        wanted |= await self._for_answers(_of_type(read, Acked.type))
        never_rang = await self._never_rang(_of_type(read, Missed.type))
        made = [*never_rang.values(), *(d for some in wanted.values() for d in some)]
        known = await self._outbox.known([delivery.id for delivery in made])
        for event, payload in read:
            self._end_waits(event.type, payload)
            self._admit(wanted.get(event.id, ()), known)
            if (lost := never_rang.get(event.id)) and lost.id not in known:
                self._outbox.add(lost, addressing.purpose(lost))
                self._outbox.move(lost, Move.EXPIRED, _NEVER_RANG)

    async def _for_rings(self, read: Read) -> Wanted:
        rings = {event.id: unaddressed(ring, event.at) for event, ring in read}
        wanted = {
            event.id: self._to_each(
                rings[event.id], recipients(ring.get("to", ()), ring.get("role"), ring["ring"])
            )
            for event, ring in read
        }
        if channel := self._config.find(self._config.settings.fallback):
            statuses = await eligibility.read_statuses(self._context, rings.values())
            for id, ring in rings.items():
                wanted[id] += _fallback(ring, statuses[ring.id], channel)
        return wanted

    async def _never_rang(self, read: Read) -> dict[int, Delivery]:
        """For each ring that was too stale to make, a delivery to stand for it in the audit."""
        first = {"ring": 1, "missed": True}
        missed = {event.id: unaddressed(ring | first, event.at) for event, ring in read}
        statuses = await eligibility.read_statuses(self._context, missed.values())
        return {id: d for id, d in missed.items() if (s := statuses[d.id]) and s.ring == 0}

    async def _for_answers(self, read: Read) -> Wanted:
        """Word of each answer, for each device that may be showing its ring."""
        showing: dict[str, list[Delivery]] = {ack["key"]: [] for _, ack in read}
        for delivery in await self._outbox.attempted(list(showing)):
            showing[delivery.key].append(delivery)
        for delivery in await self._rung_by_devices([(e, a) for e, a in read if a.get("unrung")]):
            showing[delivery.key].append(delivery)
        return {
            event.id: [
                addressing.word_of_answer(ack, event.at, channel)
                for name in dict.fromkeys(delivery.channel for delivery in showing[ack["key"]])
                if (channel := self._config.find(name)) and self._takes_answer(channel, ack)
            ]
            for event, ack in read
        }

    async def _rung_by_devices(self, read: Read) -> list[Delivery]:
        """The planner never rang these, but a recipient's Deck may have, while it was offline."""
        if not self._config.state.push_key:
            return []
        first = {"kind": "", "ring": 1, "missed": False}
        rings = [unaddressed(ack | first, event.at) for event, ack in read]
        statuses = await eligibility.read_statuses(self._context, rings)
        return [
            delivery
            for ring in rings
            if (status := statuses[ring.id])
            for delivery in self._to_each(ring, recipients(status.to, None, 1))
            if (channel := self._config.find(delivery.channel)) and channel.type == Push.type
        ]

    def _takes_answer(self, channel: Channel, ack: Json) -> bool:
        if channel.type != Push.type:
            return channel.type == Ntfy.type
        if channel.token_id is not None and channel.token_id == ack.get("device"):
            return False  # It gave the answer.
        push = self._config.transport(channel)
        return isinstance(push, Push) and push.takes_answers

    def _end_waits(self, type: str, payload: Json) -> None:
        """End now what the next check would end, so that nothing is listed as waiting in vain."""
        queue = self._outbox.queue
        waiting = [d for d in queue.of_firing(payload.get("firing") or "") if d.ring != ANSWER]
        if type == "gate.rejected":
            held = [d for d in self._outbox.pending() if d.held == payload["id"]]
            self._end(held, Move.SKIPPED, "rejected at the Gate")
        elif type == Acked.type:
            how = f"{payload['action']}, by {payload['by']}"
            self._end(waiting, Move.SKIPPED, f"{eligibility.ANSWERED} ({how})")
        elif type == Missed.type:
            self._end(waiting, Move.EXPIRED, eligibility.STALE)
        elif type == Fired.type:
            earlier = [d for d in waiting if d.ring < payload["ring"]]
            self._end(earlier, Move.SKIPPED, eligibility.OUTRUNG)
        else:
            queue.recheck_quiet(payload.get("item"), payload.get("name"))

    def _end(self, deliveries: list[Delivery], move: Move, reason: str) -> None:
        for delivery in deliveries:
            self._outbox.end(delivery, move, reason)


def _of_type(read: Read, type: str) -> Read:
    return [(event, payload) for event, payload in read if event.type == type]


def _fallback(ring: Delivery, status: RingStatus | None, channel: Channel) -> list[Delivery]:
    """What goes to the fallback if this is a last ring, and it stays unanswered."""
    if status is None or status.state is not FiringState.RINGING or status.ring != ring.ring:
        return []
    # The fallback and its Gate are the owner's, and this status was read for the owner.
    if status.rings_again or status.early or not status.sees:
        return []
    at_ms = ring.since + status.gap_ms
    if at_ms >= status.stale_ms:  # A wait as long as a day would outlast the ring.
        at_ms = (ring.since + status.stale_ms) // 2
    id = id_of(ring.firing, ring.ring, None)
    fallback = on_channel(ring, channel)
    return [replace(fallback, id=id, fallback=True, wait=Wait.ANSWER, next_attempt=at_ms)]
