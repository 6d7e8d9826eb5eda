"""Who gets a ring: the planner's events, read from the saved cursor, become deliveries.

A delivery's id comes from its ring and its channel, so routing a ring twice adds nothing.
"""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from vyre_planner.host import Context, Event, Gateway, Json
from vyre_planner.model.events import Acked, Fired, Missed
from vyre_planner.model.firing import FiringState
from vyre_planner.notify import eligibility
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import ANSWER, DELIVERY, OWNER, Delivery, Move, State, Wait, id_of
from vyre_planner.notify.eligibility import Objection
from vyre_planner.notify.outbox import Outbox
from vyre_planner.notify.text import folded

_RINGS = (Fired.type, Acked.type, Missed.type, "gate.rejected")
_EDITS = ("planner.changed", "planner.schedule")
"""These may lift the quiet hours that a delivery is waiting out."""
WATCHED = _RINGS + _EDITS

_PAGE = 1000
# Others' events move the cursor too, but are not worth a write each.
_UNSAVED_EVENTS = 1000


def _unaddressed(ring: Json, at_ms: int) -> Delivery:
    """A ring, shaped like `planner.fired`, as a delivery to no one yet."""
    return Delivery(
        id=id_of(ring["firing"], ring["ring"]), key=ring["key"], item=ring["item"],
        firing=ring["firing"], kind=ring["kind"], due=ring["due"], ring=ring["ring"],
        missed=bool(ring["missed"]), role=ring.get("role"), since=at_ms, next_attempt=at_ms,
        state=State.PENDING,
    )  # fmt: skip


def _addressed(ring: Delivery, channel: Channel, role: str | None = None) -> Delivery:
    return Delivery(
        id=id_of(ring.key if ring.ring == ANSWER else ring.firing, ring.ring, channel.name),
        key=ring.key, item=ring.item, firing=ring.firing, kind=ring.kind, due=ring.due,
        ring=ring.ring, missed=ring.missed, role=role, person=channel.person, channel=channel.name,
        since=ring.since, next_attempt=ring.since, state=State.PENDING,
    )  # fmt: skip


def _no_one(delivery: Delivery) -> str:
    return f"no one with an enabled channel holds the role {delivery.role}"


def _purpose(delivery: Delivery) -> str:
    if delivery.ring == ANSWER:
        return f"word of the answer, to {delivery.channel}"
    what = "the fallback" if delivery.fallback else f"ring {delivery.ring}"
    whom = " as ".join(filter(None, (delivery.person, delivery.role)))
    return f"{what} to {whom}" + (f" on {delivery.channel}" if delivery.channel else "")


class Router:
    """Every event up to `_cursor` has been made into changes in the outbox, saved or not."""

    def __init__(self, context: Context, gateway: Gateway, config: Config, outbox: Outbox) -> None:
        self._context, self._gateway = context, gateway
        self._config, self._outbox = config, outbox
        self._cursor = config.state.cursor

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
        wanted = [_addressed(_unaddressed(ring, now_ms), channel) for ring in rings]
        self._admit(wanted, await self._outbox.known([delivery.id for delivery in wanted]))

    async def reroute(self, delivery: Delivery) -> Objection | None:
        """Give a waiting ring to its role's new holders, and check its own address."""
        if delivery.has_unsaved_channel:
            return None
        role = self._config.role(delivery.role) if delivery.role else None
        if role and (delivery.channel is None or delivery.role_version != role.version):
            await self._route_again(delivery)
        if delivery.channel is not None:
            return eligibility.channel_objection(delivery, self._config)
        if self._to_role(delivery)[0].channel is None:
            return Objection(Move.FAILED, _no_one(delivery))
        return eligibility.skipped(f"passed to those who now hold the role {delivery.role}")

    async def hand_over(self, role: str) -> None:
        """The role has changed hands: pass on its waiting rings now, not at their next try."""
        for delivery in self._outbox.pending():
            is_the_roles = delivery.channel and folded(delivery.role or "") == folded(role)
            if is_the_roles and (objection := await self.reroute(delivery)):
                self._outbox.end(delivery, objection.move, objection.reason)

    async def _route_again(self, waiting: Delivery) -> None:
        now_ms = self._context.clock.now()
        wanted = self._to_role(replace(waiting, since=now_ms))
        known = await self._outbox.known([delivery.id for delivery in wanted])
        for new in wanted:
            old = known.get(new.id)
            if old and old.state is State.SKIPPED and old.role_version != new.role_version:
                old.person, old.next_attempt, old.error = new.person, now_ms, None
                old.leave_message()
                self._outbox.move(old, Move.CREATED, _purpose(old))
            if old and old.is_pending:
                old.role_version = new.role_version
        self._admit(wanted, known)

    def _to_role(self, ring: Delivery) -> list[Delivery]:
        """To whoever holds the ring's role now. With no one to reach, one has no channel."""
        role = self._config.role(ring.role or "")
        channels = [c for person in role.people for c in self._config.channels_of(person)]
        if not any(channel.enabled for channel in channels):
            nowhere = _addressed(ring, Channel(name="", type=""), ring.role)
            return [replace(nowhere, channel=None, person=None)]
        return [replace(_addressed(ring, c, ring.role), role_version=role.version) for c in channels]

    def _routes(self, ring: Delivery) -> list[Delivery]:
        # A round that takes over a ladder has a role at ring 1, and the owner gets it too.
        is_the_owners = not ring.role or ring.ring == 1
        owners = [_addressed(ring, c) for c in self._config.channels_of(OWNER) if is_the_owners]
        return owners + (self._to_role(ring) if ring.role else [])

    def _admit(self, wanted: Iterable[Delivery], known: dict[str, Delivery]) -> None:
        """Queue those of `wanted` that are not in `known`, and add them to it."""
        for delivery in wanted:
            if delivery.id not in known:
                known[delivery.id] = delivery
                self._outbox.add(delivery, _purpose(delivery))
                if delivery.channel is None:
                    self._outbox.move(delivery, Move.FAILED, _no_one(delivery))

    async def _take(self, events: Sequence[Event]) -> None:
        # All that can fail comes before the first change, so a page is taken whole or not at all.
        read = [(event, event.payload) for event in events]
        wanted = await self._wanted(read)
        known = await self._outbox.known([d.id for made in wanted.values() for d in made])
        for event, payload in read:
            self._end_waits(event.type, payload)
            self._admit(wanted.get(event.id, ()), known)
        if any(event.type in _EDITS for event in events):
            self._outbox.queue.recheck_quiet(None)

    async def _wanted(self, read: list[tuple[Event, Json]]) -> dict[int, list[Delivery]]:
        rings = {e.id: _unaddressed(p, e.at) for e, p in read if e.type == Fired.type}
        wanted = {id: self._routes(ring) for id, ring in rings.items()}
        for id, fallback in (await self._fallbacks(rings)).items():
            wanted[id].append(fallback)
        return wanted | await self._answers([(e, p) for e, p in read if e.type == Acked.type])

    async def _fallbacks(self, rings: dict[int, Delivery]) -> dict[int, Delivery]:
        """For each last ring, what goes to the fallback if it stays unanswered."""
        channel = self._config.find(self._config.settings.fallback)
        if channel is None:
            return {}
        statuses, found = await eligibility.read_statuses(self._context, rings.values()), {}
        for id, ring in rings.items():
            status = statuses[ring.id]
            is_ringing = status and status.state is FiringState.RINGING and status.ring == ring.ring
            if status and is_ringing and not status.rings_again:
                found[id] = replace(
                    _addressed(ring, channel), id=id_of(ring.firing, ring.ring, None),
                    fallback=True, wait=Wait.ANSWER, next_attempt=ring.since + status.gap_ms,
                )  # fmt: skip
        return found

    async def _answers(self, acks: list[tuple[Event, Json]]) -> dict[int, list[Delivery]]:
        """Word of each answer for the owner's devices, if one of them may be showing its ring."""
        channels = self._config.channels_of(OWNER) if acks else []
        pushes = {
            c.name: (c, t) for c in channels if isinstance(t := self._config.transport(c), Push)
        }
        devices = [channel for channel, push in pushes.values() if push.takes_answers]
        if not devices:
            return {}
        keys = [ack["key"] for _, ack in acks]
        where = {"key": keys, "channel": list(pushes), "sends": {"gt": 0}, "summary": None}
        pushed = {r.data["key"] for r in (await self._gateway.find(DELIVERY, where)).records}
        answer = {"kind": "answer", "ring": ANSWER, "missed": False}
        return {
            event.id: [_addressed(_unaddressed(ack | answer, event.at), one) for one in devices]
            for event, ack in acks
            if ack.get("unrung") or ack["key"] in pushed
        }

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

    def _end(self, deliveries: list[Delivery], move: Move, reason: str) -> None:
        for delivery in deliveries:
            self._outbox.end(delivery, move, reason)
