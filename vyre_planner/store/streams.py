"""Records of one type in the order of one index, a page at a time."""

from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from vyre_planner.host import Gateway, Json, Page, Record
from vyre_planner.model.item import day_ms
from vyre_planner.when.wall import iso_ms

Place = tuple[int | None, int, str]
"""The time (None sorts last), `created` and the id."""

_PAGE = 1000


class Stream(NamedTuple):
    type: str
    where: Json
    order: str
    deleted: bool = False

    def narrowed(self, where: Json) -> "Stream":
        return self._replace(where=self.where | where)

    async def page(self, gateway: Gateway, after: Place | None, limit: int) -> Page:
        return await gateway.find(
            self.type, self.where, order=self.order, after=after, limit=limit, deleted=self.deleted
        )

    async def pages(self, gateway: Gateway) -> AsyncIterator[Sequence[Record]]:
        after = None
        while records := (await self.page(gateway, after, _PAGE)).records:
            yield records
            after = place_of(records[-1], self.order)


def place_of(record: Record, order: str) -> Place:
    time = record.data.get(order)
    if isinstance(time, str):
        time = iso_ms(time) if ":" in time else day_ms(time)
    return time, record.created, record.id
