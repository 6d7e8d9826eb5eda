"""A removed member's records end with them, so that a later one of that name starts with none."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from vyre_planner.host import Context, Event, Gateway

_TYPES = ("dav_password", "dav_collection", "dav_resource")
_PAGE = 200


class Members:
    def __init__(self, context: Context, gateway: Gateway) -> None:
        self._context, self._gateway = context, gateway
        self._lock = asyncio.Lock()
        self._to_clear: list[str] = []
        self.generation = Counter[str]()
        """Rises when a name changes hands. What was read for it before is no longer its own."""

    def start(self) -> None:
        # Adding clears too, in case a crash came between a removal and its clearing.
        self._gateway.watch(["person.added", "person.removed"], self._notice)
        self._context.on_stop(self.clear)

    async def clear(self) -> None:
        """Return once no record of a former member is left."""
        async with self._lock:
            while self._to_clear:
                for type in _TYPES:
                    await self._delete_all(type, self._to_clear[0])
                del self._to_clear[0]

    def _notice(self, events: Sequence[Event]) -> None:
        names = [event.payload["name"] for event in events]
        self.generation.update(names)
        self._to_clear += names
        self._context.spawn(self.clear())

    async def _delete_all(self, type: str, person: str) -> None:
        while records := (await self._gateway.find(type, {"person": person}, limit=_PAGE)).records:
            transaction = self._gateway.transaction()
            for record in records:
                transaction.delete(type, record.id)
            await self._gateway.save(transaction)
