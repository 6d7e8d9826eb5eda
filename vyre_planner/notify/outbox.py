"""The outbox: the deliveries that are pending, and what has happened to them since the last save.

A save is one transaction, with the deliveries' events and the cursor in the event log. A change
stays in memory until the store takes it, so a message that went out is not sent again merely
because the disk is full.
"""

import heapq
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from itertools import count

import msgspec

from vyre_planner.host import Caller, Clock, Gateway, Json
from vyre_planner.notify.config import Config
from vyre_planner.notify.delivery import ANSWER, DELIVERY, Delivery, Move, State, Wait, delivery_of
from vyre_planner.notify.message import LOUD
from vyre_planner.notify.text import folded, one_line

_CLOCK_SLACK_MS = 60_000

Entry = tuple[int, int, Delivery]
"""A time or a rank, and a ticket. An entry whose ticket is no longer the delivery's is stale."""


class Rank(IntEnum):
    """The order in which a channel's due deliveries are sent."""

    RESEND = 0
    LOUD = 1
    PLAIN = 2
    ANSWER = 3


def _rank(delivery: Delivery) -> Rank:
    if delivery.message:
        return Rank.RESEND
    if delivery.ring == ANSWER:
        return Rank.ANSWER
    return Rank.LOUD if delivery.kind in LOUD else Rank.PLAIN


class Queue:
    """The pending deliveries: a heap of those that wait, and a line of due ones for each channel.

    Each is in `pending`. It also has one live entry, in the heap or in a line, unless it has been
    taken for sending or waits with no time set. Stale entries are dropped as they surface.
    """

    def __init__(self) -> None:
        self.pending: dict[str, Delivery] = {}
        self._in_quiet: dict[str, Delivery] = {}
        self._by_firing: dict[str, dict[str, Delivery]] = {}
        self._by_message: dict[str, dict[str, Delivery]] = {}
        self._tickets: dict[str, int] = {}
        self._counter = count()
        self._later: list[Entry] = []
        self._lines: dict[str, list[Entry]] = {}

    def put(self, delivery: Delivery, now_ms: int | None) -> None:
        """File a delivery by its `next_attempt`. With no `now_ms`, it waits for a `release`."""
        self.drop(delivery)
        self.pending[delivery.id] = delivery
        if delivery.wait is Wait.QUIET:
            self._in_quiet[delivery.id] = delivery
        self._by_firing.setdefault(delivery.firing, {})[delivery.id] = delivery
        if delivery.message:
            self._by_message.setdefault(delivery.message, {})[delivery.id] = delivery
        if delivery.next_attempt is None:
            return
        self._tickets[delivery.id] = ticket = next(self._counter)
        if now_ms is not None and delivery.next_attempt <= now_ms:
            self._line_up(ticket, delivery)
        else:
            heapq.heappush(self._later, (delivery.next_attempt, ticket, delivery))

    def drop(self, delivery: Delivery) -> None:
        self.pending.pop(delivery.id, None)
        self._in_quiet.pop(delivery.id, None)
        self._tickets.pop(delivery.id, None)
        _unindex(self._by_firing, delivery.firing, delivery)
        _unindex(self._by_message, delivery.message, delivery)

    def of_firing(self, firing: str) -> list[Delivery]:
        return list(self._by_firing.get(firing, {}).values())

    def next_at(self) -> int | None:
        entry = self._head(self._later)
        return entry[0] if entry else None

    def release(self, now_ms: int) -> None:
        """Move those whose time has come to their channels' lines."""
        while (entry := self._head(self._later)) and entry[0] <= now_ms:
            _, ticket, delivery = heapq.heappop(self._later)
            self._line_up(ticket, delivery)

    @property
    def has_quiet(self) -> bool:
        """Whether any delivery is waiting for quiet hours to end."""
        return bool(self._in_quiet)

    def recheck_quiet(self, item: str | None, person: str | None) -> None:
        """Have those in quiet hours checked now: the item's, the person's, or else all."""
        for delivery in self._in_quiet.values():
            is_theirs = person is None or folded(person) == folded(delivery.person or "")
            if delivery.id in self._tickets and item in (None, delivery.item) and is_theirs:
                self._tickets[delivery.id] = ticket = next(self._counter)
                self._line_up(ticket, delivery)

    def channels(self) -> Iterator[str]:
        """Those with something due, the longest unserved first."""
        while self._lines and not self._head(self._lines[first := next(iter(self._lines))]):
            del self._lines[first]  # Or thousands of emptied lines would be passed at each turn.
        return (channel for channel, line in self._lines.items() if self._head(line))

    def first(self, channel: str) -> Delivery:
        return self._lines[channel][0][2]

    def take(self, channel: str, most: int) -> list[Delivery]:
        """What goes in the channel's next message: a whole resend, an answer, or new rings."""
        line = self._lines.pop(channel)
        rank, _, first = heapq.heappop(line)
        taken = list(self._by_message.pop(first.message).values()) if first.message else [first]
        while rank in (Rank.LOUD, Rank.PLAIN) and len(taken) < most:
            if not (entry := self._head(line)) or entry[0] == Rank.ANSWER:
                break
            taken.append(heapq.heappop(line)[2])
        for delivery in taken:
            self._tickets.pop(delivery.id, None)
        if self._head(line):
            self._lines[channel] = line  # To the back, so that the channels take turns.
        return taken

    def _line_up(self, ticket: int, delivery: Delivery) -> None:
        line = self._lines.setdefault(delivery.channel or "", [])
        heapq.heappush(line, (_rank(delivery), ticket, delivery))

    def _head(self, heap: list[Entry]) -> Entry | None:
        while heap and self._tickets.get(heap[0][2].id) != heap[0][1]:
            heapq.heappop(heap)
        return heap[0] if heap else None


def _unindex(index: dict[str, dict[str, Delivery]], key: str | None, delivery: Delivery) -> None:
    if key is not None and key in index:
        index[key].pop(delivery.id, None)
        if not index[key]:
            del index[key]


class _Unsaved(msgspec.Struct):
    """What goes in the next save."""

    deliveries: dict[str, Delivery] = {}
    new_ids: set[str] = set()
    events: list[tuple[Move, Json]] = []
    state: Json = {}


class Outbox:
    """Every move of a delivery is made here, so the queue and the store cannot disagree for long.

    A delivery is in `_in_flight` from its attempt to its outcome, and only that outcome moves it.
    An ending that comes meanwhile is kept in `_endings`.
    """

    def __init__(self, gateway: Gateway, clock: Clock, config: Config) -> None:
        self._gateway, self._clock, self._config = gateway, clock, config
        self.queue = Queue()
        self._unsaved = _Unsaved()
        self._in_flight: set[str] = set()
        self._endings: dict[str, tuple[Move, str]] = {}
        self._results: deque[Json] = deque()
        self._keeps_all_results = False

    async def load(self) -> None:
        now = self._clock.now()
        for record in (await self._gateway.find(DELIVERY, {"state": "pending"})).records:
            delivery = delivery_of(record)
            if record.updated > now + _CLOCK_SLACK_MS and delivery.next_attempt:
                delivery.next_attempt -= record.updated - now  # The clock has gone back.
            self.queue.put(delivery, now)

    def pending(self) -> list[Delivery]:
        return list(self.queue.pending.values())

    async def known(self, ids: list[str]) -> dict[str, Delivery]:
        """Those of these deliveries that exist, in any state, saved or not."""
        unsaved, pending = self._unsaved.deliveries, self.queue.pending
        found = {id: delivery for id in ids if (delivery := unsaved.get(id) or pending.get(id))}
        if rest := [id for id in ids if id not in found]:
            records = (await self._gateway.get(rest)).values()
            found |= {r.id: delivery_of(r) for r in records if r.type == DELIVERY}
        return found

    async def attempted(self, keys: list[str]) -> list[Delivery]:
        """The deliveries of these rings that have been tried, other than in a summary."""
        where = {"key": keys, "sends": {"gt": 0}, "ring": {"gt": ANSWER}, "summary": None}
        records = (await self._gateway.find(DELIVERY, where)).records if keys else ()
        return [self._unsaved.deliveries.get(r.id) or delivery_of(r) for r in records]

    def add(self, delivery: Delivery, detail: str) -> None:
        self._unsaved.new_ids.add(delivery.id)
        self.move(delivery, Move.CREATED, detail)

    def move(self, delivery: Delivery, move: Move, detail: str) -> None:
        """Make a move, and keep it with whatever else has changed in the delivery."""
        detail = one_line(detail, 300)
        delivery.move(move)
        self._unsaved.deliveries[delivery.id] = delivery
        self._unsaved.events.append((move, delivery.event(detail)))
        if move is Move.ATTEMPT:
            delivery.wait = None
            self._in_flight.add(delivery.id)
        elif move is Move.CREATED:
            self.queue.put(delivery, self._clock.now())
        else:
            self._conclude(delivery, detail)

    def _conclude(self, delivery: Delivery, detail: str) -> None:
        """The delivery has ended, or has begun a wait."""
        self._in_flight.discard(delivery.id)
        self._endings.pop(delivery.id, None)
        delivery.error = None if delivery.state is State.DELIVERED else detail
        if delivery.is_pending:
            self.queue.put(delivery, None)  # However short its wait, not in this pass again.
        else:
            self.queue.drop(delivery)
        names = {"delivery": delivery.id, "key": delivery.key, "channel": delivery.channel}
        self._results.append({**names, "verdict": _verdict(delivery), "detail": detail})
        if not self._keeps_all_results and len(self._results) > self._config.settings.budget:
            self._results.popleft()

    def end(self, delivery: Delivery, move: Move, reason: str) -> None:
        """End a delivery now or, if it is in flight, in place of its next try."""
        if delivery.id in self._in_flight:
            self._endings[delivery.id] = move, reason
        else:
            self.move(delivery, move, reason)

    def retry(self, delivery: Delivery, at_ms: int, detail: str) -> None:
        """Try a failed send again, unless the delivery was ended while it was in flight."""
        if ending := self._endings.get(delivery.id):
            self.move(delivery, *ending)
        else:
            self.defer(delivery, Wait.RETRY, at_ms, detail)

    def defer(self, delivery: Delivery, wait: Wait, until_ms: int | None, detail: str) -> None:
        if wait is Wait.QUIET and (delivery.wait, delivery.next_attempt) == (wait, until_ms):
            self.queue.put(delivery, self._clock.now())  # The audit already says so.
        else:
            delivery.wait, delivery.next_attempt = wait, until_ms
            self.move(delivery, Move.DEFERRED, detail)

    def reschedule(self, delivery: Delivery, at_ms: int) -> None:
        """Change when a delivery is next checked, with no row in the audit."""
        delivery.next_attempt = at_ms
        self._unsaved.deliveries[delivery.id] = delivery
        self.queue.put(delivery, self._clock.now())

    def detach(self, delivery: Delivery) -> None:
        """Take a delivery out of a message that is about to be resent without it."""
        self.queue.drop(delivery)
        delivery.leave_message()
        self._unsaved.deliveries[delivery.id] = delivery
        self.queue.put(delivery, self._clock.now())

    def rewind(self, by_ms: int) -> None:
        """The clock has gone back, and no wait should grow by that."""
        for delivery in self.pending():
            if delivery.next_attempt and delivery.id not in self._in_flight:
                self.reschedule(delivery, delivery.next_attempt - by_ms)

    def call_off(self, deliveries: list[Delivery]) -> None:
        """Take back attempts that could not be saved, and so were never made."""
        ids = {delivery.id for delivery in deliveries} & self._in_flight
        self._in_flight -= ids
        self._unsaved.events = [
            (move, event)
            for move, event in self._unsaved.events
            if move is not Move.ATTEMPT or event["delivery"] not in ids
        ]
        for delivery in deliveries:
            if delivery.id in ids:
                delivery.attempts -= 1
                delivery.sends -= 1
            if delivery.is_pending:
                self.queue.put(delivery, self._clock.now())

    @contextmanager
    def keeping_all_results(self) -> Iterator[None]:
        """While a caller waits for them. Otherwise only the newest are kept."""
        self._keeps_all_results = True
        try:
            yield
        finally:
            self._keeps_all_results = False

    @property
    def has_results(self) -> bool:
        return bool(self._results)

    def take_results(self) -> list[Json]:
        results, self._results = list(self._results), deque()
        return results

    def set_state(self, **changes: int) -> None:
        """Change the module's own state with the next save."""
        self._unsaved.state |= changes

    async def save(self) -> None:
        unsaved = self._unsaved
        if not (unsaved.deliveries or unsaved.state):
            return
        transaction = self._gateway.transaction()
        for id, delivery in unsaved.deliveries.items():
            if id in unsaved.new_ids:
                transaction.create(DELIVERY, delivery.stored(), id)
            else:
                transaction.update(DELIVERY, id, delivery.stored())
        for move, event in unsaved.events:
            transaction.emit(f"notify.{move}", event)
        if unsaved.state:
            self._config.write_state(transaction, unsaved.state)
        # Cleared first: if we are cancelled while we wait, the commit goes on without us.
        self._unsaved = _Unsaved()
        try:
            await self._config.save(transaction)
        except Exception:
            self._unsaved = unsaved
            raise

    async def redrive(self, delivery: Delivery, note: str, caller: Caller) -> None:
        sent_since = {"message": delivery.message, "sends": {"gt": delivery.sends}}
        if delivery.message and await self._gateway.count(DELIVERY, sent_since):
            delivery.leave_message()
        delivery.since = delivery.next_attempt = self._clock.now()
        delivery.attempts, delivery.error = 0, None
        await self._move_for(caller, delivery, Move.REDRIVEN, note)
        self.queue.put(delivery, self._clock.now())

    async def dismiss(self, delivery: Delivery, caller: Caller) -> None:
        delivery.error = one_line(f"dismissed, after: {delivery.error}", 300)
        await self._move_for(caller, delivery, Move.SKIPPED, delivery.error)

    async def _move_for(self, caller: Caller, delivery: Delivery, move: Move, detail: str) -> None:
        """A person's move, on a copy fresh from the store: it counts only if it is saved."""
        delivery.move(move)
        transaction = self._gateway.transaction(caller)
        transaction.update(DELIVERY, delivery.id, delivery.stored())
        transaction.emit(f"notify.{move}", delivery.event(detail))
        await self._gateway.save(transaction)
        # The person has seen to this failure, so the next pass must not report it as news.
        self._results = deque(one for one in self._results if one["delivery"] != delivery.id)


def _verdict(delivery: Delivery) -> str:
    """As `notify.run` reports it."""
    if delivery.is_pending:
        return "retry" if delivery.wait is Wait.RETRY else "deferred"
    return "ok" if delivery.state is State.DELIVERED else str(delivery.state)
