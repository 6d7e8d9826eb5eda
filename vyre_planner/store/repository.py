"""Reads from the store that give items and firings."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from datetime import date
from typing import NamedTuple

from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.host import Gateway, Json, Page, Record
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item, day_ms
from vyre_planner.store import codec
from vyre_planner.store.codec import FIRING
from vyre_planner.store.state import side_id
from vyre_planner.when.wall import iso_ms

PAGE = 250
"""So many records are read into items between two turns of the event loop."""
IS_TODO = {"form.planner": {"set": True}}

_READ = {"reminder": codec.of_reminder, "note": codec.of_note, "task": codec.of_task}


class Repository:
    def __init__(self, gateway: Gateway, working: WorkingSet) -> None:
        self.gateway = gateway
        self._working = working

    async def items_of(self, records: Sequence[Record]) -> list[Item]:
        """In order, less the records that are no item."""
        items: list[Item] = []
        for start in range(0, len(records), PAGE):
            if start:
                await asyncio.sleep(0)
            items += await self._slice_of_items(records[start : start + PAGE])
        return items

    async def _slice_of_items(self, records: Sequence[Record]) -> list[Item]:
        wanted = [side_id(record.id) for record in records if record.type == "event"]
        sides = await self.gateway.get(wanted) if wanted else {}
        settings = self._working.settings
        items = (
            codec.of_event(record, sides.get(side_id(record.id)), settings)
            if record.type == "event"
            else _READ[record.type](record, settings)
            for record in records
            if record.type == "event" or record.type in _READ
        )
        return [item for item in items if item]

    async def get(self, ids: Sequence[str]) -> dict[str, Item]:
        records = await self.gateway.get(ids)
        return {item.id: item for item in await self.items_of(list(records.values()))}

    async def pages(self, type: str, where: Json) -> AsyncIterator[Sequence[Record]]:
        after = None
        while records := (await self.gateway.find(type, where, after=after, limit=PAGE)).records:
            yield records
            if len(records) < PAGE:
                return
            after = records[-1].id

    async def firings(self, where: Json, limit: int | None = None) -> list[Firing]:
        """Newest first."""
        page = await self.gateway.find(FIRING, where, order="due", descending=True, limit=limit)
        return [codec.of_firing(record) for record in page.records]


Position = tuple[int | None, int, str]
"""The time (None sorts last), `created` and the id."""


class Stream(NamedTuple):
    type: str
    where: Json
    order: str
    deleted: bool = False

    def narrowed(self, where: Json) -> "Stream":
        return self._replace(where=self.where | where)

    async def page(self, gateway: Gateway, after: Position | None, limit: int) -> Page:
        return await gateway.find(
            self.type, self.where, order=self.order, after=after, limit=limit, deleted=self.deleted
        )

    async def pages(self, gateway: Gateway) -> AsyncIterator[Sequence[Record]]:
        after = None
        while records := (await self.page(gateway, after, PAGE)).records:
            yield records
            after = position_of(records[-1], self.order)


def position_of(record: Record, order: str) -> Position:
    time = record.data.get(order)
    if isinstance(time, str):
        time = iso_ms(time) if ":" in time else day_ms(date.fromisoformat(time))
    return time, record.created, record.id
