"""Who gets a ring. A delivery's id comes from its ring and channel, so routing twice adds none."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from vyre_planner.host import Context, Event, Gateway, Json
from vyre_planner.notify import eligibility
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import ANSWER, DELIVERY, OWNER, Delivery, Move, id_of
from vyre_planner.notify.eligibility import read_statuses
from vyre_planner.notify.outbox import Outbox


def unaddressed(ring: Json, at_ms: int) -> Delivery:
    """A ring, shaped like `planner.fired`, as a delivery to no one yet."""
    return Delivery(
        id=id_of(ring["firing"], ring["ring"]), key=ring["key"], item=ring["item"],
        firing=ring["firing"], kind=ring["kind"], due=ring["due"], ring=ring["ring"],
        missed=bool(ring["missed"]), role=ring.get("role"), since=at_ms, next_attempt=at_ms,
        state="pending",
    )  # fmt: skip


def addressed(ring: Delivery, channel: Channel, role: str | None = None) -> Delivery:
    return Delivery(
        id=id_of(ring.key if ring.ring == ANSWER else ring.firing, ring.ring, channel.name),
        key=ring.key, item=ring.item, firing=ring.firing, kind=ring.kind, due=ring.due,
        ring=ring.ring, missed=ring.missed, role=role, person=channel.person, channel=channel.name,
        since=ring.since, next_attempt=ring.since, state="pending",
    )  # fmt: skip


def to_owner(ring: Delivery, config: Config) -> list[Delivery]:
    return [addressed(ring, channel) for channel in config.channels_of(OWNER)]


def to_role(ring: Delivery, config: Config) -> list[Delivery]:
    """To whoever holds the ring's role now. With no one to reach, one delivery has no channel."""
    role = config.role(ring.role or "")
    channels = [channel for person in role.people for channel in config.channels_of(person)]
    if not any(channel.enabled for channel in channels):
        nowhere = addressed(ring, Channel(name="", type=""), ring.role)
        return [replace(nowhere, channel=None, person=None)]
    return [replace(addressed(ring, c, ring.role), role_version=role.version) for c in channels]


def routes(ring: Delivery, config: Config) -> list[Delivery]:
    # A round that takes over a ladder starts at ring 1 with a role, and is news to its owner too.
    owners = to_owner(ring, config) if not ring.role or ring.ring == 1 else []
    return owners + (to_role(ring, config) if ring.role else [])


def no_one(delivery: Delivery) -> str:
    return f"no one with an enabled channel holds the role {delivery.role}"


def admit(outbox: Outbox, wanted: Iterable[Delivery], known: dict[str, Delivery]) -> None:
    """Queue those of `wanted` that are not `known`, and make them so."""
    for delivery in wanted:
        if known.setdefault(delivery.id, delivery) is not delivery:
            continue
        outbox.add(delivery, _purpose(delivery))
        if delivery.channel is None:
            outbox.note(delivery, "failed", no_one(delivery))


def _purpose(delivery: Delivery) -> str:
    if delivery.ring == ANSWER:
        return f"word of the answer, to {delivery.channel}"
    what = "the fallback" if delivery.fallback else f"ring {delivery.ring}"
    whom = " as ".join(filter(None, (delivery.person, delivery.role)))
    return f"{what} to {whom}" + (f" on {delivery.channel}" if delivery.channel else "")


async def hand_over(outbox: Outbox, config: Config, waiting: Delivery, now_ms: int) -> None:
    """Give a waiting ring to those who have come to hold its role."""
    wanted = to_role(replace(waiting, since=now_ms), config)
    known = await outbox.known([delivery.id for delivery in wanted])
    for new in wanted:
        old = known.get(new.id)
        if old and old.state == "skipped" and old.role_version != new.role_version:
            old.person, old.next_attempt, old.error = new.person, now_ms, None
            old.leave_message()
            outbox.note(old, "created", _purpose(old))
        if old and old.state == "pending":
            old.role_version = new.role_version
    admit(outbox, wanted, known)


RINGS = ("planner.fired", "planner.acked", "planner.missed", "gate.rejected")
EDITS = ("planner.changed", "planner.schedule")
"""These may lift the quiet hours that a delivery is waiting out."""

_PAGE = 1000
# Others' events move the cursor too, but are not worth a write each.
_UNSAVED_EVENTS = 1000


class Router:
    def __init__(self, context: Context, gateway: Gateway, config: Config, outbox: Outbox) -> None:
        self._context, self._gateway = context, gateway
        self._config, self._outbox = config, outbox
        self.cursor = config.state.cursor

    async def catch_up(self) -> None:
        while self._config.settings.enabled and self.cursor < self._gateway.last_event:
            types = RINGS + EDITS if self._outbox.queue.in_quiet else RINGS
            page = await self._gateway.events(self.cursor, types, limit=_PAGE)
            await self._take(page.events)
            self.cursor = page.last_event
            if page.events or self.cursor - self._config.state.cursor > _UNSAVED_EVENTS:
                self._outbox.state["cursor"] = self.cursor

    async def _take(self, events: Sequence[Event]) -> None:
        # Every wait comes first, so that a page is taken whole or not at all.
        read = [(event, event.payload) for event in events]
        wanted = await self._wanted(read)
        known = await self._outbox.known([d.id for made in wanted.values() for d in made])
        for event, payload in read:
            self._end_waits(event.type, payload)
            admit(self._outbox, wanted.get(event.id, ()), known)
        if any(event.type in EDITS for event in events):
            for delivery in list(self._outbox.queue.in_quiet.values()):
                self._outbox.queue.hurry(delivery)

    async def _wanted(self, read: list[tuple[Event, Json]]) -> dict[int, list[Delivery]]:
        rings = {e.id: unaddressed(p, e.at) for e, p in read if e.type == "planner.fired"}
        wanted = {id: routes(ring, self._config) for id, ring in rings.items()}
        for id, fallback in (await self._fallbacks(rings)).items():
            wanted[id].append(fallback)
        return wanted | await self._answers([(e, p) for e, p in read if e.type == "planner.acked"])

    async def _fallbacks(self, rings: dict[int, Delivery]) -> dict[int, Delivery]:
        """For each last ring, what goes to the fallback if it stays unanswered."""
        channel = self._config.find(self._config.settings.fallback)
        if channel is None:
            return {}
        statuses, found = (
            await read_statuses(self._context, (ring.firing for ring in rings.values())),
            {},
        )
        for id, ring in rings.items():
            status = statuses[ring.firing]
            if isinstance(status, Exception):
                raise status
            firing = status.firing if status else {}
            if status and (firing["state"], firing["ring"], firing["next_ring"]) == (
                "ringing",
                ring.ring,
                None,
            ):
                found[id] = replace(
                    addressed(ring, channel), id=id_of(ring.firing, ring.ring, None),
                    fallback=True, wait="answer",
                    next_attempt=ring.since + status.span_ms("escalate_after"),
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
        where = {
            "key": [ack["key"] for _, ack in acks],
            "channel": list(pushes),
            "sends": {"gt": 0},
        }
        sent = (await self._gateway.find(DELIVERY, where | {"summary": None})).records
        pushed = {record.data["key"] for record in sent}
        return {
            event.id: [addressed(_answer(ack, event.at), device) for device in devices]
            for event, ack in acks
            if ack.get("unrung") or ack["key"] in pushed
        }

    def _end_waits(self, type: str, payload: Json) -> None:
        """End now what the next check would end, so that nothing is listed as waiting in vain."""
        queue = self._outbox.queue
        if type == "gate.rejected":
            held = [d for d in queue.pending.values() if d.held == payload["id"]]
            self._end(held, "skipped", "rejected at the Gate")
        waiting = [d for d in queue.of_firing(payload.get("firing") or "") if d.ring != ANSWER]
        if type == "planner.acked":
            self._end(
                waiting,
                "skipped",
                f"{eligibility.ANSWERED} ({payload['action']}, by {payload['by']})",
            )
        elif type == "planner.missed":
            self._end(waiting, "expired", eligibility.STALE)
        elif type == "planner.fired":
            self._end(
                [d for d in waiting if d.ring < payload["ring"]], "skipped", eligibility.OUTRUNG
            )

    def _end(self, deliveries: list[Delivery], move: Move, reason: str) -> None:
        for delivery in deliveries:
            self._outbox.end(delivery, move, reason)


def _answer(ack: Json, at_ms: int) -> Delivery:
    ring = {"firing": ack.get("firing") or "", "kind": "answer", "ring": ANSWER, "missed": False}
    return unaddressed(ack | ring, at_ms)
