"""The sends in flight: one at a time for a channel, and `concurrency` in all."""

import asyncio
from collections.abc import Callable

from vyre_planner.host import Context
from vyre_planner.notify.dispatch import Parcel
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.wire import Wires

# After this long a send gives up its place, or a few dead channels would fill them all.
_PATIENCE_S = 2


class Flights:
    def __init__(self, context: Context, wires: Wires, wake: Callable[[], None]) -> None:
        self._context, self._wires, self._wake = context, wires, wake
        self.sends: dict[str, asyncio.Future[None]] = {}
        self.landed: list[tuple[Parcel, Outcome]] = []
        self._placed: set[str] = set()

    def room(self, concurrency: int) -> int:
        return max(concurrency - len(self._placed), 0)

    def launch(self, parcel: Parcel) -> None:
        name = parcel.channel.name
        self._placed.add(name)
        self.sends[name] = asyncio.ensure_future(self._context.spawn(self._fly(name, parcel)))

    async def _fly(self, name: str, parcel: Parcel) -> None:
        patience = asyncio.get_running_loop().call_later(_PATIENCE_S, self._make_room, name)
        try:
            outcome = await self._wires.send(parcel.transport, parcel.message)
            self.landed.append((parcel, outcome))
        finally:
            patience.cancel()
            del self.sends[name]
        self._make_room(name)

    def _make_room(self, name: str) -> None:
        self._placed.discard(name)
        self._wake()
