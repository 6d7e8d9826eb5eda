"""Reads from the store that give items and firings."""

from collections.abc import AsyncIterator, Sequence

from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.host import Gateway, Json, Record
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item
from vyre_planner.store import reading
from vyre_planner.store.marks import side_id
from vyre_planner.store.writing import FIRING

PAGE = 1000
IS_TODO = {"form.planner": {"set": True}}

_READ = {"reminder": reading.of_reminder, "note": reading.of_note, "task": reading.of_task}


class Shelf:
    def __init__(self, gateway: Gateway, working: WorkingSet) -> None:
        self.gateway = gateway
        self._working = working

    async def items_of(self, records: Sequence[Record]) -> list[Item]:
        """In order, less the records that are no item."""
        wanted = [side_id(record.id) for record in records if record.type == "event"]
        sides = await self.gateway.get(wanted) if wanted else {}
        settings = self._working.settings
        items = (
            reading.of_event(record, sides.get(side_id(record.id)), settings)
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
        return [reading.of_firing(record) for record in page.records]
