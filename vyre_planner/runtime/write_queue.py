"""The one ordered write queue. All that gathers while a commit is in flight goes in the next.

A request is a rule, not a write. It is decided against what is saved, just before its commit, and
the working set changes only after that commit. So a failed write leaves nothing to undo, and a
request that loses a race is simply decided again.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from vyre_planner.engine import firings
from vyre_planner.engine.change import Change
from vyre_planner.engine.working_set import NEVER, WorkingSet
from vyre_planner.errors import PlannerError, code_of
from vyre_planner.host import Context, Json, Transaction
from vyre_planner.model.actor import Actor
from vyre_planner.runtime.follower import Follower
from vyre_planner.runtime.unit_of_work import Conflict, NotLoaded, Saver, UnitOfWork
from vyre_planner.store.repository import Repository
from vyre_planner.when.wall import MINUTE, SECOND

log = logging.getLogger(__name__)

T = TypeVar("T")

RETRY_MS = 2 * SECOND
# Each commit rewrites the index pages that it touches, so rings that are due together share few.
_RINGS, _REQUESTS = 2000, 500
_RACES = 50


@dataclass(slots=True)
class Request:
    rule: Callable[[Change], Any]
    actor: Actor | None = None
    answer: "asyncio.Future[Any] | None" = None
    ring: str | None = None
    """The item, if this is its wake."""
    races: int = 0


Decided = tuple[Request, Change, Any, Transaction]


def _resolve(future: "asyncio.Future[Any]", result: Any = None) -> None:
    if not future.done():
        future.set_exception(result) if isinstance(result, Exception) else future.set_result(result)


class WriteQueue:
    def __init__(self, context: Context, repository: Repository, working: WorkingSet) -> None:
        self._clock, self._loop = context.clock, asyncio.get_running_loop()
        self.idle = context.passive
        """Nothing rings, and nothing that falls due is used up."""
        self._repository, self._working = repository, working
        self.saver = Saver(context, repository.gateway, working)
        self.follower = Follower(repository, working, self.saver, context.clock)
        self.on_turn: Callable[[], None] = lambda: None
        self.on_jobs: Callable[[Change], None] = lambda change: None
        self._requests: deque[Request] = deque()
        self._alone: deque[tuple[Callable[[], Awaitable[Any]], asyncio.Future[Any]]] = deque()
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._running: asyncio.Task[None] | None = None
        self._closed = False
        self.is_ringing = False
        """Rings have left the heap, and are not yet saved."""
        self._unfollowed: Exception | None = None
        self._shown_to: int | None = None

    @property
    def last_event(self) -> int:
        """The event that the working set is current to."""
        return self._repository.gateway.last_event if self._shown_to is None else self._shown_to

    def next_work(self, now: int) -> int:
        """When there is next something to do that no caller has asked for."""
        wake = NEVER if self.idle else self._working.next_wake()
        return min(wake, now + RETRY_MS * bool(self._unfollowed)) if self.follower.inbox else wake

    def decide(
        self, rule: Callable[[Change], T], actor: Actor | None = None
    ) -> "asyncio.Future[T]":
        """The rule's result, once its change is saved."""
        answer = self._future()
        self._requests.append(Request(rule, actor, answer))
        return answer

    def run_exclusive(self, work: Callable[[], Awaitable[T]]) -> "asyncio.Future[T]":
        """Run a read for the working set between two batches."""
        self._alone.append((work, answer := self._future()))
        return answer

    def caught_up(self) -> "asyncio.Future[None]":
        """Until all that is due now has rung, and all that is written now has been followed."""
        self._waiting.append(
            (self._repository.gateway.last_event, self._clock.now(), self._future())
        )
        return self._waiting[-1][2]

    def _future(self) -> "asyncio.Future[Any]":
        if self._closed:
            raise PlannerError("unavailable", "This Space is closed. Open it again.")
        self._running = self._running or self._loop.create_task(self._run())
        return self._loop.create_future()

    async def close(self) -> None:
        self._closed = True
        if self._running:
            await self._running
        if not self.idle and (due := self._due_entries(None)):
            await self._commit([], due)

    async def _run(self) -> None:
        try:
            while self._requests or self._alone or self._waiting:
                await self._turn()
        finally:
            self._running = None

    async def _turn(self) -> None:
        # Loading comes first: an outside change that is followed at start may have a ring to end.
        if self._alone:
            work, answer = self._alone.popleft()
            try:
                _resolve(answer, await work())
            except Exception as error:
                _resolve(answer, error)
        if self.follower.inbox:
            await self._follow()
        due = [] if self.idle else self._working.take_due(self._clock.now(), _RINGS)
        batch = [Request(partial(firings.wake, id=id), ring=id) for id in due]
        batch += [self._requests.popleft() for _ in range(min(len(self._requests), _REQUESTS))]
        if batch:
            self.is_ringing = bool(due)
            later = await self._decide_and_save(batch)
            self.is_ringing = False
            self._requests.extendleft(reversed(later))
        self._release_waiting()
        self.on_turn()

    async def _follow(self) -> None:
        self._shown_to, self._unfollowed = self._repository.gateway.last_event, None
        try:
            await self.follower.follow()
        except Exception as error:
            self._unfollowed = error
        self._shown_to = None

    def _release_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        for event_id, now, answer in waiting:
            followed = self._unfollowed or self.follower.has_followed(event_id)
            if followed and (self.idle or self._working.next_wake() > now):
                _resolve(answer)
            else:
                self._waiting.append((event_id, now, answer))

    async def _decide_and_save(self, batch: list[Request]) -> list[Request]:
        """Gives the requests that must wait for the next turn, in their order."""
        unit = UnitOfWork(self._repository, self._working, self.saver.entries, self.follower.stale)
        decided: list[Decided] = []
        while True:
            written = set(unit.busy)
            batch, missed = self._decide_each(unit, batch, decided, written)
            if not missed:
                break
            unit.busy = written
            try:
                await unit.fetch()
            except Exception as error:
                for request in missed:
                    self._fail(request, error)
                batch = [request for request in batch if not any(request is m for m in missed)]
        again = await self._commit(decided, self._due_entries(self._clock.now())) if decided else []
        return [request for request in again + batch if self._waits(request)]

    def _decide_each(
        self, unit: UnitOfWork, batch: list[Request], decided: list[Decided], written: set[str]
    ) -> tuple[list[Request], list[Request]]:
        """Gives those that are undecided, and which of them lack facts."""
        undecided, missed = [], []
        for request in batch:
            change = Change(unit, self._working.settings, self._clock.now(), request.actor)
            unit.asked.clear()
            try:
                result = request.rule(change)
                change.close()
                transaction = self.saver.transaction_of(change, unit.entries)
            except (NotLoaded, Conflict) as stop:
                undecided.append(request)
                missed += [request] * isinstance(stop, NotLoaded)
                unit.busy.update(unit.asked)
            except Exception as error:
                self._fail(request, error)
            else:
                if transaction is None:
                    self._unchanged(request, change, result)
                else:
                    decided.append((request, change, result, transaction))
                    unit.busy.update(unit.asked)
                    written.update(unit.asked)
        return undecided, missed

    def _unchanged(self, request: Request, change: Change, result: Any) -> None:
        if request.answer:
            return _resolve(request.answer, result)
        for item in change.items.values():
            self._working.put(item, change.now)
        # Nothing came of this wake, so a second one at the same moment would only spin.
        if request.ring and self._working.wakes_by(request.ring, change.now):
            self._working.wake(request.ring, change.now + SECOND)
        return None

    def _waits(self, request: Request) -> bool:
        if self._unfollowed and self.follower.inbox:
            self._fail(request, self._unfollowed)
        elif request.ring:
            self._working.wake(request.ring, self._clock.now())
        else:
            return True
        return False

    def _fail(self, request: Request, error: Exception) -> None:
        if request.answer:
            return _resolve(request.answer, error)
        if code_of(error) != "unavailable":
            log.error(
                "The ring of %s failed. It will be tried again.", request.ring, exc_info=error
            )
        wait_ms = RETRY_MS if code_of(error) == "unavailable" else MINUTE
        return self._working.wake(request.ring or "", self._clock.now() + wait_ms)

    def _due_entries(self, now: int | None) -> dict[str, Json]:
        return self.saver.due_entries(now, followed=not self.follower.inbox, idle=self.idle)

    async def _commit(self, decided: list[Decided], checkpoints: dict[str, Json]) -> list[Request]:
        """Gives the requests that lost a race."""
        gateway, saver = self._repository.gateway, self.saver
        transactions = [transaction for *_, transaction in decided]
        if checkpoints:
            transactions.append(gateway.transaction())
            for name, data in checkpoints.items():
                saver.write_kept_entry(transactions[-1], name, data)
        self._shown_to = gateway.last_event
        try:
            outcomes = await gateway.commit(transactions)
        except Exception as error:
            outcomes = [error] * len(transactions)
        self._shown_to, now, lost = None, self._clock.now(), []
        for (request, change, result, _), outcome in zip(decided, outcomes, strict=False):
            if not isinstance(outcome, Exception):
                saver.apply(change, outcome, now)
                if change.jobs:
                    self.on_jobs(change)
                if request.answer:
                    _resolve(request.answer, result)
            elif (
                code_of(outcome) == "version_conflict"
                and request.races < _RACES
                and (request.answer or request.ring in self.follower.stale)
            ):
                request.races += 1
                lost.append(request)
            else:
                self._fail(request, outcome)
        if checkpoints and not isinstance(outcomes[-1], Exception):
            saver.entries |= checkpoints
        return lost
