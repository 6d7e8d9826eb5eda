"""What the server needs of a Space, whether it runs beside the daemon or inside it."""

from typing import Any, Protocol

from vyre_planner.surfaces.client.space import Json


class Connection(Protocol):
    """A Space as one caller sees it. A refusal is an exception with a `code`."""

    async def call(self, tool: str, input: Json) -> Any: ...

    async def tools(self) -> list[Json]: ...

    async def keeps_time(self) -> bool:
        """Whether anything is running to ring."""
