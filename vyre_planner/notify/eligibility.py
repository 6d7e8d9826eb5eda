"""The check before every attempt: is this ring still worth sending, to this person, here, now?"""

import asyncio
from collections.abc import Iterable
from typing import Literal, NamedTuple

import msgspec

from vyre_planner.errors import code_of
from vyre_planner.host import Context, Json
from vyre_planner.model.quiet import held_until
from vyre_planner.notify.config import Config
from vyre_planner.notify.delivery import ANSWER, Delivery
from vyre_planner.notify.text import folded
from vyre_planner.when.wall import DAY, MINUTE, iso_text


class RingStatus(msgspec.Struct, frozen=True):
    item: Json
    firing: Json
    settings: Json

    def span_ms(self, setting: str) -> int:
        own = self.item.get(setting)
        return int((self.settings[setting] if own is None else own) * MINUTE)

    def quiet_until(self, at_ms: int) -> int | None:
        return held_until(self.item, self.settings, at_ms)

    @property
    def stale_ms(self) -> int:
        """When the ring is surely over. The planner says if it is missed any sooner."""
        rang_ms: int = self.firing["fired_at"] or self.firing["due"] * 1000
        return max(rang_ms + self.span_ms("stale_after"), self.item.get("end") or 0)


async def read_statuses(
    context: Context, firings: Iterable[str]
) -> dict[str, RingStatus | Exception | None]:
    """Each firing's status, None if it is gone, or why the planner cannot say."""
    ids = list(dict.fromkeys(firings))
    if not ids:
        return {}
    calls = (context.call("planner.get", {"firing": id}) for id in ids)
    found = await asyncio.gather(*calls, return_exceptions=True)
    try:
        # Asked last: a change is announced a moment before it shows, and the gets wait for that.
        settings = await context.call("planner.settings", {})
    except Exception as error:
        return dict.fromkeys(ids, error)
    return {id: _status(one, settings) for id, one in zip(ids, found, strict=True)}


def _status(found: Json | BaseException, settings: Json) -> RingStatus | Exception | None:
    if isinstance(found, Exception):
        return None if code_of(found) == "not_found" else found
    if isinstance(found, BaseException):
        raise found
    return RingStatus(found["item"], found["firing"], settings) if found["item"] else None


ANSWERED, OUTRUNG, STALE = "the ring was answered", "a later ring replaced it", "past stale_after"
TURNED_OFF, REMOVED = "delivery was turned off", "the channel was removed"
# A send that a crash cut short is always made again, unless it seems to be the cause.
_SPARE_ATTEMPTS = 5


class Objection(NamedTuple):
    move: Literal["skipped", "expired", "deferred", "failed"]
    reason: str
    until_ms: int | None = None


def ring_objection(delivery: Delivery, status: RingStatus | None, now_ms: int) -> Objection | None:
    """Why the ring is over, for everyone."""
    if delivery.ring == ANSWER:
        return Objection("expired", "a day has passed") if now_ms > delivery.since + DAY else None
    if status is None or status.item.get("deleted_at"):
        return Objection("skipped", "the item was deleted")
    if status.firing["state"] == "missed":
        return Objection("expired", STALE)
    if reason := _ending(delivery, status):
        return Objection("skipped", reason)
    return Objection("expired", STALE) if now_ms > status.stale_ms else None


def _ending(delivery: Delivery, status: RingStatus) -> str | None:
    item, state = status.item, status.firing["state"]
    if item.get("paused"):
        return "the item is paused"
    if state != "ringing":
        return ANSWERED if state == "acked" else f"the ring was {state}"
    if item["state"] != "open":
        return f"the item is {item['state']}"
    return OUTRUNG if status.firing["ring"] > delivery.ring else None


def channel_objection(delivery: Delivery, config: Config) -> Objection | None:
    """Why this person or channel no longer gets it."""
    channel, person = config.find(delivery.channel), folded(delivery.person or "")
    if delivery.role and person not in map(folded, config.role(delivery.role).people):
        return Objection("skipped", f"{delivery.person} no longer holds the role {delivery.role}")
    if channel is None:
        return Objection("skipped", REMOVED)
    if not channel.enabled:
        return Objection("skipped", "the channel is disabled")
    if folded(channel.person) != person:
        return Objection("skipped", f"the channel is now {channel.person}'s")
    if delivery.fallback != (channel.name == config.settings.fallback):
        now = "no longer" if delivery.fallback else "now"
        return Objection("skipped", f"the channel is {now} the fallback")
    return None


def moment_objection(
    delivery: Delivery, status: RingStatus | None, now_ms: int, max_attempts: int
) -> Objection | None:
    """Why not this time."""
    if delivery.attempts >= max_attempts + _SPARE_ATTEMPTS:
        return Objection("failed", f"given up after {delivery.attempts} attempts")
    if status and (until_ms := status.quiet_until(now_ms)):
        return Objection("deferred", f"quiet hours, until {iso_text(until_ms)}", until_ms)
    return None
