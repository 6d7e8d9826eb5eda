"""The one ordered write queue. Group commit: all that gathers during a commit goes in the next.

A request is a rule, not a write. It is decided against what is saved, just before its commit, and
memory changes only after that commit. So a failed write leaves nothing to undo, and a request that
loses a version race is simply decided again.

Each turn does, in order: one exclusive read, one slice of external writes, and one batch of the
rings that are due and the requests that wait.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from vyre_planner.engine import firings
from vyre_planner.engine.change import Change
from vyre_planner.engine.working_set import NEVER
from vyre_planner.errors import PlannerError, code_of
from vyre_planner.host import Json
from vyre_planner.model.actor import Actor
from vyre_planner.runtime.follower import Follower
from vyre_planner.runtime.unit_of_work import (
    Conflict,
    Decision,
    Memory,
    NotLoaded,
    Rule,
    UnitOfWork,
)
from vyre_planner.store import state
from vyre_planner.when.wall import MINUTE, SECOND

log = logging.getLogger(__name__)

T = TypeVar("T")

RETRY_MS = 2 * SECOND
# Each commit rewrites the index pages that it touches, so rings that are due together share few.
_RINGS_A_BATCH = 2000
# A ring waits for the batch under way and then for its own, so both are kept short.
_REQUESTS_A_BATCH, _REQUESTS_BESIDE_RINGS = 128, 16
_DECIDING_S = 0.025
_MOST_RACES = 50
_MOST_FETCHES = 2000
_STRIKES = 3
"""How often an item's wake may come to nothing before the item is set aside."""
_NO_PROGRESS = RuntimeError("The wake left the item as due as it was.")
# Start-up reads the log from the saved cursor, so the cursor is never left far behind.
_CURSOR_LAG = 2000


@dataclass(slots=True)
class Request:
    """A caller's, with an `answer` to give, or the wake of the item `ring`."""

    rule: Rule
    actor: Actor | None = None
    answer: "asyncio.Future[Any] | None" = None
    ring: str | None = None
    races: int = 0


@dataclass(slots=True)
class _Failure:
    """An item that is due, and whose wake has failed."""

    since: int
    strikes: int = 0


class _Waiter(NamedTuple):
    """A caller of `caught_up`, with the last event and the time at its call."""

    event: int
    now: int
    answer: "asyncio.Future[None]"


def _resolve(future: "asyncio.Future[Any]", result: Any = None) -> None:
    if future.done():  # Its caller was cancelled.
        return
    if isinstance(result, Exception):
        future.set_exception(result)
    else:
        future.set_result(result)


class WriteQueue:
    """It is the only writer of the working set, and it does one thing at a time.

    `_task` runs for as long as `_requests`, `_exclusive` or `_waiters` holds anything. A wake that
    has left the heap is in the batch under way, and is back in the heap when that batch is over.
    """

    def __init__(
        self, memory: Memory, on_turn: Callable[[], None], on_jobs: Callable[[Change], None]
    ) -> None:
        self._memory, self._working = memory, memory.working
        self._gateway, self._clock = memory.repository.gateway, memory.context.clock
        self._on_turn, self._on_jobs = on_turn, on_jobs
        self._follower = Follower(memory)
        self._loop = asyncio.get_running_loop()
        self._task: asyncio.Task[None] | None = None
        self._requests: deque[Request] = deque()
        self._exclusive: deque[tuple[Callable[[], Awaitable[Any]], asyncio.Future[Any]]] = deque()
        self._waiters: list[_Waiter] = []
        self._closed = False
        self._muted = False
        self._failing: dict[str, _Failure] = {}
        self._rings_taken_at: int | None = None
        """When the batch under way was taken, if it has rings."""
        self._follow_error: Exception | None = None
        """Why external writes could not be followed in this turn."""
        self._event_before_write: int | None = None
        """The last event, for as long as a commit may be in the log but not yet in memory."""

    async def start(self) -> None:
        await self._follower.start(self._on_turn)

    async def close(self) -> None:
        self._closed = True
        self._follower.stop()
        if self._task:
            await self._task
        if self.rings and (checkpoints := self._checkpoints(None)):
            await self._commit(UnitOfWork(self._memory), [], checkpoints)

    def mute(self, muted: bool) -> None:
        """While muted, nothing rings, and nothing that falls due is used up."""
        self._muted = muted

    @property
    def rings(self) -> bool:
        return not (self._muted or self._memory.context.passive)

    @property
    def last_event(self) -> int:
        """The event that the working set is current to."""
        before = self._event_before_write
        return self._gateway.last_event if before is None else before

    def next_work(self, now: int) -> int:
        """When there is next something to do that no caller has asked for."""
        wake = self._working.next_wake() if self.rings else NEVER
        if self._follower.is_behind:
            return min(wake, now + RETRY_MS if self._follow_error else now)
        return wake

    def is_behind(self, now: int) -> bool:
        """Whether `caught_up` would have anything to wait for."""
        if self._rings_taken_at is not None or self._follower.is_behind:
            return True
        return self._working.next_wake() <= now and self.rings

    def waiting_since(self) -> int:
        """Since when the oldest wake that is not yet saved has been due. It may be ahead."""
        if not self.rings:
            return NEVER
        failing = (one.since for id, one in self._failing.items() if id in self._working.items)
        taken = NEVER if self._rings_taken_at is None else self._rings_taken_at
        return min(self._working.next_wake(), taken, *failing)

    def decide(
        self, rule: Callable[[Change], T], actor: Actor | None = None
    ) -> "asyncio.Future[T]":
        """The rule's result, once its change is saved."""
        answer = self._future()
        self._requests.append(Request(rule, actor, answer))
        return answer

    def run_exclusive(self, read: Callable[[], Awaitable[T]]) -> "asyncio.Future[T]":
        """Run a read for the working set between two batches."""
        answer = self._future()
        self._exclusive.append((read, answer))
        return answer

    def caught_up(self) -> "asyncio.Future[None]":
        """Until all that is due now has rung, and all that is written now has been followed."""
        answer = self._future()
        self._waiters.append(_Waiter(self._gateway.last_event, self._clock.now(), answer))
        return answer

    async def saved_cursor(self, wanted: int) -> int:
        """The event that the next start follows from, moved up to `wanted` if it can be."""

        async def save() -> None:
            if self._follower.has_followed(wanted):
                await self._commit(UnitOfWork(self._memory), [], {state.CURSOR: {"event": wanted}})

        if self._follower.saved_cursor < wanted:
            await self.run_exclusive(save)
        return self._follower.saved_cursor

    def _future(self) -> "asyncio.Future[Any]":
        if self._closed:
            raise PlannerError("unavailable", "This Space is closed. Open it again.")
        self._task = self._task or self._loop.create_task(self._run())
        return self._loop.create_future()

    async def _run(self) -> None:
        try:
            while self._requests or self._exclusive or self._waiters:
                await self._turn()
        finally:
            self._task = None

    async def _turn(self) -> None:
        # Loading comes first: an external write that is followed at start may have a ring to end.
        if self._exclusive:
            read, answer = self._exclusive.popleft()
            try:
                _resolve(answer, await read())
            except Exception as error:
                _resolve(answer, error)
        if self._follower.is_behind:
            await self._follow()
        if batch := self._take_batch():
            self._rings_taken_at = self._clock.now() if batch[0].ring else None
            self._put_back(await self._decide_and_save(batch))
            self._rings_taken_at = None
        self._release_waiters()
        self._on_turn()

    async def _follow(self) -> None:
        self._event_before_write, self._follow_error = self._gateway.last_event, None
        try:
            await self._follower.follow()
        except Exception as error:
            self._follow_error = error
        self._event_before_write = None

    def _take_batch(self) -> list[Request]:
        due = self._working.take_due(self._clock.now(), _RINGS_A_BATCH) if self.rings else []
        batch = [Request(self._wake_rule(id), ring=id) for id in due]
        count = min(len(self._requests), _REQUESTS_BESIDE_RINGS if due else _REQUESTS_A_BATCH)
        return batch + [self._requests.popleft() for _ in range(count)]

    def _wake_rule(self, id: str) -> Rule:
        failure = self._failing.get(id)
        if failure and failure.strikes >= _STRIKES:
            return partial(firings.set_aside, id=id, cause="its times cannot be worked out")
        return lambda change: firings.wake(change, id)

    def _put_back(self, unsaved: list[Request]) -> None:
        """They go first in the next turn, in their order."""
        for request in reversed(unsaved):
            if self._follow_error and self._follower.is_behind:
                self._fail(request, self._follow_error)  # What it waits for cannot be read.
            elif request.ring:
                self._working.wake(request.ring, self._clock.now())
            else:
                self._requests.appendleft(request)

    def _release_waiters(self) -> None:
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            followed = self._follow_error or self._follower.has_followed(waiter.event)
            if followed and not (self.rings and self._working.next_wake() <= waiter.now):
                _resolve(waiter.answer)
            else:
                self._waiters.append(waiter)

    async def _decide_and_save(self, batch: list[Request]) -> list[Request]:
        """Gives the requests that must wait for the next turn."""
        unit = UnitOfWork(self._memory, self._follower.stale)
        decided: list[tuple[Request, Decision]] = []
        stopped = self._decide_each(unit, batch, decided)
        fetches = 0
        while any(isinstance(stop, NotLoaded) for _, stop in stopped):
            fetches += 1
            try:
                if fetches > _MOST_FETCHES:
                    raise RuntimeError("A rule asks for another record each time that it is run.")
                await unit.fetch()
            except Exception as error:
                for request, stop in stopped:
                    if isinstance(stop, NotLoaded):
                        self._fail(request, error)
                stopped = [pair for pair in stopped if not isinstance(pair[1], NotLoaded)]
            stopped = self._decide_each(unit, [request for request, _ in stopped], decided)
        lost_races = []
        if decided:
            lost_races = await self._commit(unit, decided, self._checkpoints(self._clock.now()))
        return lost_races + [request for request, _ in stopped]

    def _decide_each(
        self, unit: UnitOfWork, batch: list[Request], decided: list[tuple[Request, Decision]]
    ) -> list[tuple[Request, Exception]]:
        """Adds to `decided` those that have something to save. Gives those that were stopped."""
        stopped: list[tuple[Request, Exception]] = []
        deadline = perf_counter() + _DECIDING_S
        for request in batch:
            if request.answer and decided and perf_counter() > deadline:
                stopped.append((request, Conflict()))  # Costly rules are spread over batches.
                continue
            try:
                decision = unit.decide(request.rule, request.actor, self._clock.now())
            except (NotLoaded, Conflict) as stop:
                stopped.append((request, stop.with_traceback(None)))
            except Exception as error:
                self._rule_failed(request, error)
            else:
                if request.ring and decision.change.is_stuck(request.ring):
                    self._rule_failed(request, _NO_PROGRESS)
                elif decision.transaction:
                    decided.append((request, decision))
                else:
                    self._nothing_to_save(unit, request, decision)
        return stopped

    def _nothing_to_save(self, unit: UnitOfWork, request: Request, decision: Decision) -> None:
        # Its items' wakes may still have moved, as they do when a member's settings change.
        unit.apply(decision.change, {}, decision.change.now)
        if request.answer:
            _resolve(request.answer, decision.result)
        elif request.ring:
            self._failing.pop(request.ring, None)

    def _rule_failed(self, request: Request, error: Exception) -> None:
        """Rules are pure, so a wake that keeps failing in its rule would fail for good."""
        if request.ring is None:
            self._fail(request, error)
            return
        failure = self._failing.setdefault(request.ring, _Failure(self._clock.now()))
        failure.strikes += 1
        if failure.strikes == _STRIKES:
            log.error("The item %s cannot ring, and is set aside.", request.ring, exc_info=error)
        wait_ms = SECOND if failure.strikes <= _STRIKES else MINUTE
        self._working.wake(request.ring, self._clock.now() + wait_ms)

    def _fail(self, request: Request, error: Exception) -> None:
        """A caller gets the error. A wake is tried again, for as long as it takes."""
        if request.answer:
            _resolve(request.answer, error)
        elif id := request.ring:
            now, is_expected = self._clock.now(), code_of(error) == "unavailable"
            if not is_expected:
                log.error("The ring of %s failed. It will be tried again.", id, exc_info=error)
            self._failing.setdefault(id, _Failure(now))
            self._working.wake(id, now + (RETRY_MS if is_expected else MINUTE))

    def _checkpoints(self, now: int | None) -> dict[str, Json]:
        """The state entries that have fallen behind. They are saved with the next commit."""
        due: dict[str, Json] = {}
        entries, last_event = self._memory.entries, self._gateway.last_event
        if not self._follower.is_behind and last_event > self._follower.saved_cursor + _CURSOR_LAG:
            due[state.CURSOR] = {"event": last_event}
        clock = entries[state.CLOCK] or {"at": 0, "rang_to": now}
        if now is not None and now > clock["at"] + MINUTE:
            due[state.CLOCK] = {"at": now, "rang_to": now if self.rings else clock["rang_to"]}
        return due

    async def _commit(
        self,
        unit: UnitOfWork,
        decided: list[tuple[Request, Decision]],
        checkpoints: dict[str, Json],
    ) -> list[Request]:
        """Gives the requests that lost a race."""
        entries = self._memory.entries
        transactions = [decision.transaction for _, decision in decided]
        if checkpoints:
            transactions.append(last := self._gateway.transaction())
            for name, data in checkpoints.items():
                state.write_entry(last, name, data, entries[name] is not None)
        self._event_before_write = self._gateway.last_event
        try:
            outcomes = await self._gateway.commit(transactions)
        except Exception as error:
            outcomes = [error] * len(transactions)
        self._event_before_write, now, lost_races = None, self._clock.now(), []
        for (request, (change, result, _)), outcome in zip(decided, outcomes, strict=False):
            if not isinstance(outcome, Exception):
                unit.apply(change, outcome, now)
                if change.jobs:
                    self._on_jobs(change)
                if request.answer:
                    _resolve(request.answer, result)
                if self._failing:
                    for id in change.items:
                        self._failing.pop(id, None)
            elif self._may_try_again(request, outcome):
                request.races += 1
                lost_races.append(request)
            else:
                self._fail(request, outcome)
        if checkpoints and not isinstance(outcomes[-1], Exception):
            entries.update(checkpoints)
        return lost_races

    def _may_try_again(self, request: Request, error: Exception) -> bool:
        if code_of(error) != "version_conflict" or request.races >= _MOST_RACES:
            return False
        # A ring reads only the working set, which is no newer unless the follower refreshes it.
        return request.ring is None or request.ring in self._follower.stale
