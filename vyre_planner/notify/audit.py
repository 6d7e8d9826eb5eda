"""The audit: a view of the kernel's event log, which nothing deletes from."""

from vyre_planner.host import Event, Gateway, Json
from vyre_planner.notify.delivery import Move
from vyre_planner.when.wall import iso_text

_OURS = [f"notify.{move}" for move in Move]
_THEIRS = {"planner.acked": "ack", "planner.fired": "escalated", "planner.deferred": "deferred"}


async def rows(gateway: Gateway, item: str | None, after: int, limit: int) -> list[Json]:
    found: list[Json] = []
    while len(found) < limit and after < gateway.last_event:
        page = await gateway.events(after, [*_OURS, *_THEIRS], item=item)
        found += filter(None, map(_row, page.events))
        after = page.last_event
    return found[:limit]


def _row(event: Event) -> Json | None:
    payload = event.payload
    if event.type == "planner.fired" and payload["ring"] == 1:
        return None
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
