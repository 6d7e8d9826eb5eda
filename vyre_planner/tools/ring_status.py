"""`planner.rings.status`: delivery asks how its rings stand, many at a time, before it sends."""

from typing import Annotated

import msgspec
from pydantic import Field

from vyre_planner.engine import firings, occurrences
from vyre_planner.host import Json
from vyre_planner.model.actor import Actor
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item
from vyre_planner.model.quiet import release
from vyre_planner.model.ring_status import RingStatus
from vyre_planner.model.settings import Settings
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store import codec
from vyre_planner.tools.inputs import Call, Strict


class Copy(Strict):
    firing: str
    person: Annotated[str, Field(description="Whose zone and quiet hours apply.")] = "owner"


class Ask(Call):
    """Say how each of these rings stands, in order. One that is gone is null."""

    rings: list[Copy] = Field(max_length=1000)


async def read(scheduler: Scheduler, input: Ask, actor: Actor) -> Json:
    # A change is announced a moment before memory shows it. A turn in the queue waits for that.
    await scheduler.decide(lambda change: None, actor)
    records = await scheduler.repository.gateway.get(list({copy.firing for copy in input.rings}))
    found = {id: codec.of_firing(one) for id, one in records.items() if one.type == codec.FIRING}
    items = await scheduler.repository.get(list({firing.item for firing in found.values()}))
    settings, now = scheduler.settings, scheduler.now()

    def status(copy: Copy) -> RingStatus | None:
        firing = found.get(copy.firing)
        if firing is None or firing.item not in items:
            return None
        return _status(items[firing.item], firing, settings, now)

    return {"rings": msgspec.to_builtins([status(copy) for copy in input.rings])}


def _status(item: Item, firing: Firing, settings: Settings, now: int) -> RingStatus:
    rang_at = firing.due * 1000 if firing.fired_at is None else firing.fired_at
    missed_at = occurrences.missed_at(item, firing, settings)
    released_at = release(item, settings, now)
    return RingStatus(
        title=firings.ring_of(item, firing).title,
        body=item.body,
        item_state=item.state,
        deleted=item.deleted_at is not None,
        paused=occurrences.is_paused(item, now),
        state=firing.state,
        ring=firing.ring,
        rings_again=firing.next_ring is not None,
        gap_ms=occurrences.gap_ms(item, settings),
        stale_ms=max(rang_at + occurrences.stale_ms(item, settings), missed_at),
        timezone=settings.timezone,
        quiet_until=released_at if released_at > now else None,
    )
