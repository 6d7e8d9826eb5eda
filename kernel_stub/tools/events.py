"""Reading the event log."""

from pydantic import Field

from kernel_stub.callers import Caller
from kernel_stub.inputs import Strict
from kernel_stub.space import Space
from kernel_stub.store.rows import Json
from kernel_stub.tools.table import Table

# A long answer is made a page at a time, so that rings go on between the pages.
_PAGE = 1000


class Read(Strict):
    """Read events after a cursor, oldest first, 1,000 by default. `type` may end in `*`."""

    after: int | None = Field(None, ge=0, lt=2**62)
    type: str | None = None
    limit: int | None = Field(None, ge=1, le=1_000_000)


async def _read(space: Space, given: Read, _: Caller) -> Json:
    types, limit = [given.type or "*"], given.limit or 1000
    events: list[Json] = []
    after = space.gateway().floor if given.after is None else given.after
    while room := min(limit - len(events), _PAGE):
        page = await space.gateway().events(after, types, limit=room)
        events += (event.public() for event in page.events)
        after = page.last_event
        if len(page.events) < room:
            break
    return {"events": events, "last_event": after}


TOOLS: Table = {"events.read": (Read, _read, "needs")}
