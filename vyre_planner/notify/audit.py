"""The audit: a view of the kernel's event log. A person reads that of the items they can see."""

from collections.abc import AsyncIterator, Iterable
from typing import NamedTuple

from vyre_planner.host import OWNER, Event, Gateway, Json, floor_of
from vyre_planner.notify.delivery import DELIVERY, Move
from vyre_planner.notify.eligibility import ASKED_AT_ONCE
from vyre_planner.notify.service import Service
from vyre_planner.notify.text import folded
from vyre_planner.when.wall import iso_text

_THEIRS = {"planner.acked": "ack", "planner.fired": "escalated", "planner.deferred": "deferred"}
_TYPES = [*(f"notify.{move}" for move in Move), *_THEIRS]


class Page(NamedTuple):
    after: int
    """0 for all that the log still has."""
    limit: int


async def visible(service: Service, member: str | None, items: Iterable[str]) -> set[str]:
    """Those of these items that a member, or the owner, can see."""
    distinct, seen = list(set(items)), set()
    for first in range(0, len(distinct), ASKED_AT_ONCE):
        asked = {"items": distinct[first : first + ASKED_AT_ONCE], "viewer": member or OWNER}
        seen.update((await service.context.call("planner.rings.status", asked))["visible"])
    return seen


async def of_owner(service: Service, item: str | None, page: Page, everyone: bool) -> list[Json]:
    """Naming an item is asking for it, so the owner then reads it whoever's it is."""
    found: list[Event] = []
    async for events in _pages(service.gateway, item, page.after):
        if service.config.has_members and not (everyone or item):
            seen = await visible(service, None, (event.payload["item"] for event in events))
            found += (event for event in events if event.payload["item"] in seen)
        else:
            found += events
        if len(found) >= page.limit:
            break
    if not service.config.has_members:
        return [_row(event) for event in found[: page.limit]]
    return [_row(event) | {"person": event.payload.get("person")} for event in found[: page.limit]]


async def of_member(service: Service, member: str, item: str | None, page: Page) -> list[Json]:
    """Of one item, or of all that have been sent to them. The cost follows their own history."""
    items = [item] if item else await _items_sent_to(service.gateway, member)
    found: list[Event] = []
    for id in await visible(service, member, items):
        async for events in _pages(service.gateway, id, page.after):
            found += events
    found.sort(key=lambda event: event.id)
    return [_member_row(event, member) for event in found[: page.limit]]


async def _items_sent_to(gateway: Gateway, member: str) -> list[str]:
    page = await gateway.find(DELIVERY, {"member": folded(member)})
    return [record.data["item"] for record in page.records]


async def _pages(gateway: Gateway, item: str | None, after: int) -> AsyncIterator[list[Event]]:
    after = after or floor_of(gateway)
    while after < gateway.last_event:
        page = await gateway.events(after, _TYPES, item=item)
        # A first ring has no row: its deliveries stand for it.
        yield [e for e in page.events if e.type != "planner.fired" or e.payload["ring"] > 1]
        after = page.last_event


def _member_row(event: Event, member: str) -> Json:
    """Of a copy to someone else, a member learns how it fared, but not where it went."""
    row, person = _row(event), event.payload.get("person")
    if event.type in _THEIRS or folded(person or "") == folded(member):
        return row
    return row | {"channel": None, "detail": f"to {person}" if person else ""}


def _row(event: Event) -> Json:
    payload = event.payload
    return {
        "id": event.id,
        "at": event.at,
        "item": payload["item"],
        "key": payload["key"],
        "event": _THEIRS.get(event.type) or event.type.removeprefix("notify."),
        "actor": payload.get("by") or event.actor,
        "detail": _detail(event.type, payload),
        "delivery": payload.get("delivery"),
        "channel": payload.get("channel"),
    }


def _detail(type: str, payload: Json) -> str:
    if type == "planner.fired":
        return f"ring {payload['ring']}" + (f", to {role}" if (role := payload.get("role")) else "")
    if type == "planner.deferred":
        return f"quiet hours, until {iso_text(payload['until'])}"
    return str(payload["action" if type == "planner.acked" else "detail"])
