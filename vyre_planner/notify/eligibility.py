"""The check before every attempt: is this ring still worth sending, to this person, here, now?"""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from vyre_planner.errors import code_of
from vyre_planner.host import OWNER, Context
from vyre_planner.model.firing import FiringState
from vyre_planner.model.item import State as ItemState
from vyre_planner.model.ring_status import RingStatus
from vyre_planner.notify.config import Config
from vyre_planner.notify.delivery import ANSWER, Delivery, Move
from vyre_planner.notify.text import folded
from vyre_planner.when.wall import DAY, iso_text

ANSWERED, OUTRUNG, STALE = "the ring was answered", "a later ring replaced it", "past stale_after"
TURNED_OFF, REMOVED = "delivery was turned off", "the channel was removed"
# A send that a crash cut short is always made again, unless it seems to be the cause.
_SPARE_ATTEMPTS = 5
ASKED_AT_ONCE = 1000

Statuses = dict[str, RingStatus | None]
"""By delivery. None for a ring that is gone."""


async def read_statuses(context: Context, deliveries: Iterable[Delivery]) -> Statuses:
    """Ask the planner how each delivery's ring stands, for that delivery's person."""
    copies = {d.id: (d.firing, d.person or OWNER) for d in deliveries}
    distinct = list(dict.fromkeys(copies.values()))
    found: list[RingStatus | None] = []
    for first in range(0, len(distinct), ASKED_AT_ONCE):
        found += await _ask(context, distinct[first : first + ASKED_AT_ONCE])
    by_copy = dict(zip(distinct, found, strict=True))
    return {id: by_copy[copy] for id, copy in copies.items()}


async def _ask(context: Context, copies: list[tuple[str, str]]) -> list[RingStatus | None]:
    rings = [{"firing": firing, "person": person} for firing, person in copies]
    try:
        answer = await context.call("planner.rings.status", {"rings": rings})
    except Exception as error:
        if code_of(error) != "not_found":
            raise
        return [None] * len(copies)  # Paired with an older box, which never had these rings.
    return msgspec.convert(answer["rings"], list[RingStatus | None])


class Objection(NamedTuple):
    move: Move
    reason: str
    until_ms: int | None = None


def skipped(reason: str) -> Objection:
    return Objection(Move.SKIPPED, reason)


def ring_objection(delivery: Delivery, status: RingStatus | None, now_ms: int) -> Objection | None:
    """Why the ring is over, for everyone."""
    if delivery.ring == ANSWER:
        is_old = now_ms > delivery.since + DAY
        return Objection(Move.EXPIRED, "a day has passed") if is_old else None
    if status is None or status.deleted:
        return skipped("the item was deleted")
    if status.state is FiringState.MISSED:
        return Objection(Move.EXPIRED, STALE)
    if reason := _ending(delivery, status):
        return skipped(reason)
    return Objection(Move.EXPIRED, STALE) if now_ms > status.stale_ms else None


def _ending(delivery: Delivery, status: RingStatus) -> str | None:
    if status.paused:
        return "the item is paused"
    if status.state is not FiringState.RINGING:
        return ANSWERED if status.state is FiringState.ACKED else f"the ring was {status.state}"
    if status.item_state is not ItemState.OPEN:
        return f"the item is {status.item_state}"
    return OUTRUNG if status.ring > delivery.ring else None


def channel_objection(delivery: Delivery, config: Config) -> Objection | None:
    """Why this person or channel no longer gets it."""
    channel, person = config.find(delivery.channel), folded(delivery.person or "")
    if delivery.role and person not in map(folded, config.role(delivery.role).people):
        return skipped(f"{delivery.person} no longer holds the role {delivery.role}")
    if channel is None:
        return skipped(REMOVED)
    if not channel.enabled:
        return skipped("the channel is disabled")
    if not config.serves(channel, person):
        if channel.shared:
            return skipped(f"the channel has no address for {delivery.person}")
        return skipped(f"the channel is now {channel.person}'s")
    if delivery.fallback != (channel.name == config.settings.fallback):
        now = "no longer" if delivery.fallback else "now"
        return skipped(f"the channel is {now} the fallback")
    return None


def moment_objection(
    delivery: Delivery, status: RingStatus | None, max_attempts: int
) -> Objection | None:
    """Why not this time."""
    if delivery.attempts >= max_attempts + _SPARE_ATTEMPTS:
        return Objection(Move.FAILED, f"given up after {delivery.attempts} attempts")
    if status and (until_ms := status.quiet_until):
        return Objection(Move.DEFERRED, f"quiet hours, until {iso_text(until_ms)}", until_ms)
    return None
