"""What has happened to deliveries, saved in one transaction with its events and the cursor.

A fact stays here until the store takes it, so a message that went out is not sent again merely
because the disk is full.
"""

import heapq
from collections import deque
from collections.abc import Iterator
from itertools import count

from vyre_planner.host import Caller, Clock, Gateway, Json
from vyre_planner.notify.config import Config
from vyre_planner.notify.delivery import ANSWER, DELIVERY, Delivery, Move, delivery_of
from vyre_planner.notify.message import LOUD
from vyre_planner.notify.text import one_line

Entry = tuple[int, int, Delivery]
"""A time or a rank, and a ticket. An entry whose ticket is no longer the delivery's is stale."""

_RESEND, _LOUD, _PLAIN, _ANSWER = range(4)


def _rank(delivery: Delivery) -> int:
    if delivery.message:
        return _RESEND
    return _ANSWER if delivery.ring == ANSWER else _LOUD if delivery.kind in LOUD else _PLAIN


class Queue:
    def __init__(self) -> None:
        self.pending: dict[str, Delivery] = {}
        self.in_quiet: dict[str, Delivery] = {}
        self._by_firing: dict[str, dict[str, Delivery]] = {}
        self._by_message: dict[str, dict[str, Delivery]] = {}
        self._tickets: dict[str, int] = {}
        self._counter = count()
        self._later: list[Entry] = []
        self._lines: dict[str, list[Entry]] = {}

    def put(self, delivery: Delivery, now_ms: int) -> None:
        """File a delivery by its `next_attempt`. With none, it waits to be put again."""
        self.drop(delivery)
        self.pending[delivery.id] = delivery
        if delivery.wait == "quiet":
            self.in_quiet[delivery.id] = delivery
        self._by_firing.setdefault(delivery.firing, {})[delivery.id] = delivery
        if delivery.message:
            self._by_message.setdefault(delivery.message, {})[delivery.id] = delivery
        if delivery.next_attempt is None:
            return
        self._tickets[delivery.id] = ticket = next(self._counter)
        if delivery.next_attempt <= now_ms:
            self._line_up(ticket, delivery)
        else:
            heapq.heappush(self._later, (delivery.next_attempt, ticket, delivery))

    def drop(self, delivery: Delivery) -> None:
        self.pending.pop(delivery.id, None)
        self.in_quiet.pop(delivery.id, None)
        self._tickets.pop(delivery.id, None)
        for index, key in (
            (self._by_firing, delivery.firing),
            (self._by_message, delivery.message),
        ):
            if key and index.get(key, {}).pop(delivery.id, None) and not index[key]:
                del index[key]

    def of_firing(self, firing: str) -> list[Delivery]:
        return list(self._by_firing.get(firing, {}).values())

    def next_at(self) -> int | None:
        entry = self._head(self._later)
        return entry[0] if entry else None

    def release(self, now_ms: int) -> None:
        while (entry := self._head(self._later)) and entry[0] <= now_ms:
            self._line_up(*heapq.heappop(self._later)[1:])

    def hurry(self, delivery: Delivery) -> None:
        """Have a waiting delivery checked now, ahead of its time."""
        if delivery.id in self._tickets:
            self._tickets[delivery.id] = ticket = next(self._counter)
            self._line_up(ticket, delivery)

    def channels(self) -> Iterator[str]:
        """Those with something due, the longest unserved first."""
        return (channel for channel, line in self._lines.items() if self._head(line))

    def first(self, channel: str) -> Delivery:
        return self._lines[channel][0][2]

    def take(self, channel: str, most: int) -> list[Delivery]:
        """What goes in the channel's next message: a whole resend, an answer, or new rings."""
        line = self._lines.pop(channel)
        rank, _, first = heapq.heappop(line)
        taken = list(self._by_message.pop(first.message).values()) if first.message else [first]
        while rank in (_LOUD, _PLAIN) and len(taken) < most:
            if not (entry := self._head(line)) or entry[0] == _ANSWER:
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


_VERDICTS = {"delivered": "ok", "failed": "failed", "skipped": "skipped", "expired": "expired"}
_CLOCK_SLACK_MS = 60_000


class Outbox:
    def __init__(self, gateway: Gateway, clock: Clock, config: Config) -> None:
        self._gateway, self._clock, self._config = gateway, clock, config
        self.queue = Queue()
        self.flying: set[str] = set()
        """Deliveries whose send has begun. Only its outcome moves them."""
        self.endings: dict[str, tuple[Move, str]] = {}
        self.results: deque[Json] = deque()
        self.keeps_all = False
        """Whether a caller is waiting for the results. Otherwise only the newest are kept."""
        self.state: Json = {}
        """Changes to the module's state that go with the next save."""
        self._new: set[str] = set()
        self._changed: dict[str, Delivery] = {}
        self._events: list[tuple[str, Json]] = []

    async def load(self) -> None:
        now = self._clock.now()
        for record in (await self._gateway.find(DELIVERY, {"state": "pending"})).records:
            delivery = delivery_of(record)
            if record.updated > now + _CLOCK_SLACK_MS and delivery.next_attempt:
                delivery.next_attempt -= record.updated - now  # The clock has gone back.
            self.queue.put(delivery, now)

    async def known(self, ids: list[str]) -> dict[str, Delivery]:
        found = {id: d for id in ids if (d := self._changed.get(id) or self.queue.pending.get(id))}
        if rest := [id for id in ids if id not in found]:
            records = (await self._gateway.get(rest)).values()
            found |= {r.id: delivery_of(r) for r in records if r.type == DELIVERY}
        return found

    def add(self, delivery: Delivery, detail: str) -> None:
        self._new.add(delivery.id)
        self.note(delivery, "created", detail)

    def note(self, delivery: Delivery, move: Move, detail: str) -> None:
        """Make a move, and keep it with whatever else has changed in the delivery."""
        detail = one_line(detail, 300)
        delivery.move(move)
        self._changed[delivery.id] = delivery
        self._events.append((f"notify.{move}", delivery.event(detail)))
        if move == "attempt":
            delivery.wait = None
            self.flying.add(delivery.id)
        elif move == "created":
            self.queue.put(delivery, self._clock.now())
        else:
            self._settle(delivery, move, detail)

    def _settle(self, delivery: Delivery, move: Move, detail: str) -> None:
        self.flying.discard(delivery.id)
        delivery.error = None if move == "delivered" else detail
        if delivery.state == "pending":
            self.queue.put(delivery, now_ms=0)  # However short its wait, not in this pass again.
        else:
            self.queue.drop(delivery)
        verdict = _VERDICTS.get(move) or ("retry" if delivery.wait == "retry" else "deferred")
        names = {"delivery": delivery.id, "key": delivery.key, "channel": delivery.channel}
        self.results.append({**names, "verdict": verdict, "detail": detail})
        if not self.keeps_all and len(self.results) > self._config.settings.budget:
            self.results.popleft()

    def end(self, delivery: Delivery, move: Move, reason: str) -> None:
        """End a delivery now or, if it is in flight, in place of its next try."""
        if delivery.id in self.flying:
            self.endings[delivery.id] = move, reason
        else:
            self.note(delivery, move, reason)

    def take_results(self) -> list[Json]:
        results, self.results = list(self.results), deque()
        return results

    def reschedule(self, delivery: Delivery, at_ms: int) -> None:
        """Move the next look at a delivery. The audit has no word for that."""
        delivery.next_attempt = at_ms
        self._changed[delivery.id] = delivery
        self.queue.put(delivery, self._clock.now())

    def detach(self, delivery: Delivery) -> None:
        self.queue.drop(delivery)
        delivery.leave_message()
        self._changed[delivery.id] = delivery
        self.queue.put(delivery, self._clock.now())

    def rewind(self, by_ms: int) -> None:
        """The clock has gone back, and no wait should grow by that."""
        for delivery in list(self.queue.pending.values()):
            if delivery.next_attempt and delivery.id not in self.flying:
                self.reschedule(delivery, delivery.next_attempt - by_ms)

    def call_off(self, deliveries: list[Delivery]) -> None:
        """Take back attempts that could not be saved, and so were never made."""
        ids = {delivery.id for delivery in deliveries} & self.flying
        self.flying -= ids
        self._events = [
            (type, event)
            for type, event in self._events
            if type != "notify.attempt" or event["delivery"] not in ids
        ]
        for delivery in deliveries:
            if delivery.id in ids:
                delivery.attempts -= 1
                delivery.sends -= 1
            if delivery.state == "pending":
                self.queue.put(delivery, self._clock.now())

    @property
    def unsaved(self) -> bool:
        return bool(self._changed or self.state)

    async def save(self) -> None:
        if not self.unsaved:
            return
        transaction = self._gateway.transaction()
        for id, delivery in self._changed.items():
            if id in self._new:
                transaction.create(DELIVERY, delivery.stored(), id)
            else:
                transaction.update(DELIVERY, id, delivery.stored())
        for type, event in self._events:
            transaction.emit(type, event)
        if self.state:
            self._config.write_state(transaction, self.state)
        # Cleared first: if we are cancelled while we wait, the commit goes on without us.
        facts = self._new, self._changed, self._events, self.state
        self._new, self._changed, self._events, self.state = set(), {}, [], {}
        try:
            await self._config.save(transaction)
        except Exception:
            self._new, self._changed, self._events, self.state = facts
            raise

    async def redrive(self, delivery: Delivery, note: str, caller: Caller) -> None:
        """A person's move, on a copy fresh from the store: it counts only if it is saved."""
        delivery.move("redriven")
        delivery.next_attempt, delivery.error = self._clock.now(), None
        transaction = self._gateway.transaction(caller)
        transaction.update(DELIVERY, delivery.id, delivery.stored())
        transaction.emit("notify.redriven", delivery.event(note))
        await self._gateway.save(transaction)
        # The person has seen to this failure, so the next pass must not report it as news.
        self.results = deque(one for one in self.results if one["delivery"] != delivery.id)
        self.queue.put(delivery, self._clock.now())
