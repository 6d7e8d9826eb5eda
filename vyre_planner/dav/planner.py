"""The planner's tools, called with the rights of whoever signed in."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

from vyre_planner.dav.passwords import Login, check_unpaired
from vyre_planner.errors import code_of
from vyre_planner.host import Context, Json, people_of

# Small enough that making one page does not delay a ring.
_PAGE = 200


@contextmanager
def ignoring(*codes: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if code_of(error) not in codes:
            raise


class Planner:
    def __init__(self, context: Context, login: Login) -> None:
        self._context, self.login = context, login

    def now(self) -> int:
        return self._context.clock.now()

    async def call(self, tool: str, **input: Any) -> Any:
        return await self._context.call(f"planner.{tool}", input, self.login.caller)

    async def check_unpaired(self) -> None:
        await check_unpaired(self._context)

    async def get(self, id: str) -> Json | None:
        """None if it is gone, or is not this person's to see."""
        with ignoring("not_found", "denied"):
            view: Json = (await self.call("get", item=id))["item"]
            return None if view["deleted_at"] else view
        return None

    async def pages(self, **filters: Any) -> AsyncIterator[list[Json]]:
        while page := await self.call("list", limit=_PAGE, **filters):
            yield page
            if len(page) < _PAGE:
                return
            filters["after"] = page[-1]["id"]

    async def shared_lists(self) -> list[Json]:
        """Those that this person shares, and those shared with them."""
        rows = (await self.call("lists"))["lists"] if people_of(self._context) else ()
        return [row for row in rows if row.get("people")]

    async def all(self, **filters: Any) -> list[Json]:
        return [view async for page in self.pages(**filters) for view in page]
