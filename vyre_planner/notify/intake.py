"""Following the planner's events from the saved cursor, and making deliveries of them."""

from collections.abc import Sequence

from msgspec.structs import replace

from vyre_planner.host import Context, Event, Gateway, Json
from vyre_planner.notify import check, routing
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.delivery import ANSWER, DELIVERY, OWNER, Delivery, Move, id_of
from vyre_planner.notify.directory import Directory
from vyre_planner.notify.ledger import Ledger
from vyre_planner.notify.sight import look

RINGS = ("planner.fired", "planner.acked", "planner.missed", "gate.rejected")
EDITS = ("planner.changed", "planner.schedule")
"""These may lift the quiet hours that a delivery is waiting out."""

_PAGE = 1000
# Others' events move the cursor too, but are not worth a write each.
_UNSAVED_EVENTS = 1000


class Intake:
    def __init__(
        self, context: Context, gateway: Gateway, directory: Directory, ledger: Ledger
    ) -> None:
        self._context, self._gateway = context, gateway
        self._directory, self._ledger = directory, ledger
        self.cursor = directory.state.cursor

    async def catch_up(self) -> None:
        while self._directory.settings.enabled and self.cursor < self._gateway.last_event:
            types = RINGS + EDITS if self._ledger.queue.in_quiet else RINGS
            page = await self._gateway.events(self.cursor, types, limit=_PAGE)
            await self._take(page.events)
            self.cursor = page.last_event
            if page.events or self.cursor - self._directory.state.cursor > _UNSAVED_EVENTS:
                self._ledger.state["cursor"] = self.cursor

    async def _take(self, events: Sequence[Event]) -> None:
        # Every wait comes first, so that a page is taken whole or not at all.
        read = [(event, event.payload) for event in events]
        wanted = await self._wanted(read)
        known = await self._ledger.known([d.id for made in wanted.values() for d in made])
        for event, payload in read:
            self._end_waits(event.type, payload)
            routing.admit(self._ledger, wanted.get(event.id, ()), known)
        if any(event.type in EDITS for event in events):
            for delivery in list(self._ledger.queue.in_quiet.values()):
                self._ledger.queue.hurry(delivery)

    async def _wanted(self, read: list[tuple[Event, Json]]) -> dict[int, list[Delivery]]:
        rings = {e.id: routing.unaddressed(p, e.at) for e, p in read if e.type == "planner.fired"}
        wanted = {id: routing.routes(ring, self._directory) for id, ring in rings.items()}
        for id, fallback in (await self._fallbacks(rings)).items():
            wanted[id].append(fallback)
        return wanted | await self._answers([(e, p) for e, p in read if e.type == "planner.acked"])

    async def _fallbacks(self, rings: dict[int, Delivery]) -> dict[int, Delivery]:
        """For each last ring, what goes to the fallback if it stays unanswered."""
        channel = self._directory.find(self._directory.settings.fallback)
        if channel is None:
            return {}
        sights, found = await look(self._context, (ring.firing for ring in rings.values())), {}
        for id, ring in rings.items():
            sight = sights[ring.firing]
            if isinstance(sight, Exception):
                raise sight
            firing = sight.firing if sight else {}
            if sight and (firing["state"], firing["ring"], firing["next_ring"]) == (
                "ringing",
                ring.ring,
                None,
            ):
                found[id] = replace(
                    routing.addressed(ring, channel), id=id_of(ring.firing, ring.ring, None),
                    fallback=True, wait="answer",
                    next_attempt=ring.since + sight.span_ms("escalate_after"),
                )  # fmt: skip
        return found

    async def _answers(self, acks: list[tuple[Event, Json]]) -> dict[int, list[Delivery]]:
        """Word of each answer for the owner's devices, if one of them may be showing its ring."""
        channels = self._directory.channels_of(OWNER) if acks else []
        pushes = {
            c.name: (c, t) for c in channels if isinstance(t := self._directory.transport(c), Push)
        }
        devices = [channel for channel, push in pushes.values() if push.takes_answers]
        if not devices:
            return {}
        where = {
            "key": [ack["key"] for _, ack in acks],
            "channel": list(pushes),
            "sends": {"gt": 0},
        }
        sent = (await self._gateway.find(DELIVERY, where | {"summary": None})).records
        pushed = {record.data["key"] for record in sent}
        return {
            event.id: [routing.addressed(_answer(ack, event.at), device) for device in devices]
            for event, ack in acks
            if ack.get("unrung") or ack["key"] in pushed
        }

    def _end_waits(self, type: str, payload: Json) -> None:
        """End now what the next check would end, so that nothing is listed as waiting in vain."""
        queue = self._ledger.queue
        if type == "gate.rejected":
            held = [d for d in queue.pending.values() if d.held == payload["id"]]
            self._end(held, "skipped", "rejected at the Gate")
        waiting = [d for d in queue.of_firing(payload.get("firing") or "") if d.ring != ANSWER]
        if type == "planner.acked":
            self._end(
                waiting, "skipped", f"{check.ANSWERED} ({payload['action']}, by {payload['by']})"
            )
        elif type == "planner.missed":
            self._end(waiting, "expired", check.STALE)
        elif type == "planner.fired":
            self._end([d for d in waiting if d.ring < payload["ring"]], "skipped", check.OUTRUNG)

    def _end(self, deliveries: list[Delivery], move: Move, reason: str) -> None:
        for delivery in deliveries:
            self._ledger.end(delivery, move, reason)


def _answer(ack: Json, at_ms: int) -> Delivery:
    ring = {"firing": ack.get("firing") or "", "kind": "answer", "ring": ANSWER, "missed": False}
    return routing.unaddressed(ack | ring, at_ms)
