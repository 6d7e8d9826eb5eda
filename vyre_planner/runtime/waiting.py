"""Follows the items that jobs wait on, however and whenever those get done or go."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from vyre_planner.engine import waiting
from vyre_planner.engine.change import Change
from vyre_planner.host import Context, Event
from vyre_planner.model.item import Kind, State
from vyre_planner.store.repository import Repository

log = logging.getLogger(__name__)

Decide = Callable[[Callable[[Change], None], None], Awaitable[None]]

_EVENT_TYPES = ("planner.added", "planner.changed", "planner.removed")
_WAITING = {"waits_on": {"set": True}, "at": None, "state": "open"}


class WaitingJobs:
    """An event only says to look again. What is released follows from the records alone, so a
    crash loses nothing: the next start looks too.

    `_awaited` holds the ids that jobs waited on at the last look.
    """

    def __init__(self, context: Context, repository: Repository, decide: Decide) -> None:
        self._context, self._repository, self._decide = context, repository, decide
        self._awaited: set[str] = set()
        self._looking = asyncio.Lock()
        self._will_look = False

    async def start(self) -> None:
        self._repository.gateway.watch(_EVENT_TYPES, self._notice)
        await self._look()

    def _notice(self, events: Sequence[Event]) -> None:
        payloads = (event.payload for event in events)
        if not self._will_look and any(
            one["kind"] == Kind.JOB or one["item"] in self._awaited for one in payloads
        ):
            self._will_look = True
            self._context.spawn(self._look())

    async def _look(self) -> None:
        async with self._looking:
            self._will_look = False
            try:
                await self._follow_each()
            except Exception:
                log.exception("Waiting jobs could not be released. The next start tries again.")

    async def _follow_each(self) -> None:
        pages = self._repository.pages("reminder", _WAITING)
        records = [record async for page in pages for record in page]
        self._awaited = {record.data["waits_on"] for record in records}
        items = await self._repository.get(list(self._awaited)) if records else {}
        for job in await self._repository.items_of(records):
            awaited = items.get(id := job.waits_on or "")
            is_done = awaited is not None and awaited.state is State.DONE
            if is_done or waiting.problem_with(id, awaited) != job.progress.broken:
                await self._decide(partial(waiting.follow, id=job.id), None)
