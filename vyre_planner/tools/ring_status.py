"""`planner.rings.status`: delivery asks how its rings stand, many at a time, before it sends."""

from typing import Annotated

import msgspec
from pydantic import Field

from vyre_planner.engine import firings, occurrences, rounds
from vyre_planner.host import Json
from vyre_planner.model import audience
from vyre_planner.model.actor import Actor
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item
from vyre_planner.model.people import OWNER
from vyre_planner.model.quiet import release_for
from vyre_planner.model.ring_status import RingStatus
from vyre_planner.model.settings import Settings
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store import codec
from vyre_planner.tools import recipients
from vyre_planner.tools.inputs import Call, Strict
from vyre_planner.when.wall import HOUR, local_of


class Copy(Strict):
    firing: str
    person: Annotated[str, Field(description="Whose zone and quiet hours apply.")] = OWNER


class Ask(Call):
    """Say how each of these rings stands, in order. One that is gone is null."""

    rings: list[Copy] = Field([], max_length=1000)
    items: list[str] = Field([], max_length=1000, description="Which does `viewer` see?")
    viewer: str = OWNER


async def read(scheduler: Scheduler, input: Ask, actor: Actor) -> Json:
    # A change is announced a moment before memory shows it. A turn in the queue waits for that.
    await scheduler.decide(lambda change: None, actor)
    records = await scheduler.repository.gateway.get(list({copy.firing for copy in input.rings}))
    found = {id: codec.of_firing(one) for id, one in records.items() if one.type == codec.FIRING}
    ids = {*input.items, *(firing.item for firing in found.values())}
    stored = await scheduler.repository.get(list(ids))
    items = {id: item for id, item in stored.items() if actor.sees(item)}
    settings, now = scheduler.settings, scheduler.now()

    def status(copy: Copy) -> RingStatus | None:
        firing = found.get(copy.firing)
        if firing is None or firing.item not in items:
            return None
        return _status(items[firing.item], firing, settings, copy.person, now)

    keys = settings.household.keys_of(input.viewer)
    keys |= await recipients.roles_of(scheduler.context, input.viewer)
    return {
        "rings": msgspec.to_builtins([status(copy) for copy in input.rings]),
        "visible": [id for id in input.items if id in items and audience.sees(keys, items[id])],
    }


def _status(item: Item, firing: Firing, settings: Settings, person: str, now: int) -> RingStatus:
    rang_at = firing.due * 1000 if firing.fired_at is None else firing.fired_at
    missed_at = occurrences.missed_at(item, firing, settings)
    own = settings.of_person(person)
    released_at = release_for(item, own, now)
    ring, worded = firings.ring_of(item, firing), rounds.as_in(item, firing.round)
    return RingStatus(
        title=ring.title,
        body=worded.body,
        where=worded.where,
        meta=item.meta,
        item_state=item.state,
        deleted=item.deleted_at is not None,
        paused=occurrences.is_paused(item, now),
        state=firing.state,
        action=firing.action,
        by=firing.by,
        ring=firing.ring,
        rings_again=firing.next_ring is not None and firing.next_ring < missed_at,
        early=ring.early,
        start=ring.start,
        date=_date_of(ring.start, settings.of(item)) if ring.all_day else None,
        to=tuple(ring.to or ()),
        role=ring.role,
        gap_ms=occurrences.gap_ms(item, settings),
        stale_ms=max(rang_at + occurrences.stale_ms(item, settings), missed_at),
        sees=audience.sees(settings.household.keys_of(person), item),
        timezone=own.timezone,
        clock=own.clock,
        quiet_until=released_at if released_at > now else None,
    )


def _date_of(midnight_ms: int | None, settings: Settings) -> str | None:
    if midnight_ms is None:
        return None
    # By its noon, so that a change of zone since the ring does not make it the day before.
    return local_of(midnight_ms + 12 * HOUR, settings.zone).date().isoformat()
