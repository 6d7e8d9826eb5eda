"""The check before every attempt: is this ring still worth sending, to this person, here, now?"""

from typing import Literal, NamedTuple

from vyre_planner.notify.delivery import ANSWER, Delivery
from vyre_planner.notify.directory import Directory
from vyre_planner.notify.sight import Sight
from vyre_planner.notify.text import folded
from vyre_planner.when.wall import DAY, iso_text

ANSWERED, OUTRUNG, STALE = "the ring was answered", "a later ring replaced it", "past stale_after"
TURNED_OFF, REMOVED = "delivery was turned off", "the channel was removed"
# A send that a crash cut short is always made again, unless it seems to be the cause.
_SPARE_ATTEMPTS = 5


class Objection(NamedTuple):
    move: Literal["skipped", "expired", "deferred", "failed"]
    reason: str
    until_ms: int | None = None


def ring_objection(delivery: Delivery, sight: Sight | None, now_ms: int) -> Objection | None:
    """Why the ring is over, for everyone."""
    if delivery.ring == ANSWER:
        return Objection("expired", "a day has passed") if now_ms > delivery.since + DAY else None
    if sight is None or sight.item.get("deleted_at"):
        return Objection("skipped", "the item was deleted")
    if sight.firing["state"] == "missed":
        return Objection("expired", STALE)
    if reason := _ending(delivery, sight):
        return Objection("skipped", reason)
    return Objection("expired", STALE) if now_ms > sight.stale_ms else None


def _ending(delivery: Delivery, sight: Sight) -> str | None:
    item, state = sight.item, sight.firing["state"]
    if item.get("paused"):
        return "the item is paused"
    if state != "ringing":
        return ANSWERED if state == "acked" else f"the ring was {state}"
    if item["state"] != "open":
        return f"the item is {item['state']}"
    return OUTRUNG if sight.firing["ring"] > delivery.ring else None


def channel_objection(delivery: Delivery, directory: Directory) -> Objection | None:
    """Why this person or channel no longer gets it."""
    channel, person = directory.find(delivery.channel), folded(delivery.person or "")
    if delivery.role and person not in map(folded, directory.role(delivery.role).people):
        return Objection("skipped", f"{delivery.person} no longer holds the role {delivery.role}")
    if channel is None:
        return Objection("skipped", REMOVED)
    if not channel.enabled:
        return Objection("skipped", "the channel is disabled")
    if folded(channel.person) != person:
        return Objection("skipped", f"the channel is now {channel.person}'s")
    if delivery.fallback != (channel.name == directory.settings.fallback):
        now = "no longer" if delivery.fallback else "now"
        return Objection("skipped", f"the channel is {now} the fallback")
    return None


def moment_objection(
    delivery: Delivery, sight: Sight | None, now_ms: int, max_attempts: int
) -> Objection | None:
    """Why not this time."""
    if delivery.attempts >= max_attempts + _SPARE_ATTEMPTS:
        return Objection("failed", f"given up after {delivery.attempts} attempts")
    if sight and (until_ms := sight.quiet_until(now_ms)):
        return Objection("deferred", f"quiet hours, until {iso_text(until_ms)}", until_ms)
    return None
