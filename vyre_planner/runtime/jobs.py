"""Runs the jobs whose firings are saved, outside the queue, and records what came of each."""

import asyncio
from functools import partial

from vyre_planner.engine import lifecycle, occurrences
from vyre_planner.engine.change import Change
from vyre_planner.errors import code_of
from vyre_planner.host import Context, Json
from vyre_planner.model import events
from vyre_planner.model.actor import caller_of
from vyre_planner.model.item import State
from vyre_planner.runtime.write_queue import WriteQueue

_AT_ONCE = 8


def _record(change: Change, id: str, ok: bool, result: str) -> None:
    item = change.find(id)
    if item and item.deleted_at is None:
        item.run_count, item.last_result = (item.run_count or 0) + 1, result
        more = occurrences.next_due(item, change.settings, change.now) is not None or item.paused
        if item.is_open and not more:
            lifecycle.finish(change, item, State.DONE)
        change.announce(item)
    change.emit(events.JobRan(id, ok, "" if item and item.is_erased else result))


class Jobs:
    def __init__(self, context: Context, queue: WriteQueue) -> None:
        self._context, self._queue = context, queue
        self._slots = asyncio.Semaphore(_AT_ONCE)

    def run(self, change: Change) -> None:
        for firing in change.jobs:
            item = change.items[firing.item]
            whole = item.body and item.body.startswith(item.title.removesuffix("…"))
            text = item.body if whole else "\n\n".join(filter(None, (item.title, item.body)))
            job = {"key": firing.key, "text": text, "caller": item.author or caller_of(item.source)}
            about = {"item": item.id, "thread": item.thread, "project": item.project}
            self._context.spawn(self._run(item.id, job, about))

    async def _call(self, job: Json, about: Json) -> Json:
        try:
            outcome: Json = await self._context.call("agents.job", job | about)
        except Exception as error:
            if code_of(error) != "bad_input":
                raise
            # An older host refuses the fields that it does not know, before it runs anything.
            outcome = await self._context.call("agents.job", job)
        return outcome

    async def _run(self, id: str, job: Json, about: Json) -> None:
        async with self._slots:
            try:
                outcome = await self._call(job, about)
            except Exception as error:
                if code_of(error) is None:
                    raise
                outcome = {"ok": False, "result": str(error)}
        await self._queue.decide(
            partial(_record, id=id, ok=bool(outcome["ok"]), result=str(outcome["result"]))
        )
