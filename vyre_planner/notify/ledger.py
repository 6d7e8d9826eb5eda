"""What has happened to deliveries, saved in one transaction with its events and the cursor.

A fact stays here until the store takes it, so a message that went out is not sent again merely
because the disk is full.
"""

from collections import deque

from vyre_planner.host import Caller, Clock, Gateway, Json
from vyre_planner.notify.delivery import DELIVERY, Delivery, Move, delivery_of
from vyre_planner.notify.directory import Directory
from vyre_planner.notify.queue import Queue
from vyre_planner.notify.text import one_line

_VERDICTS = {"delivered": "ok", "failed": "failed", "skipped": "skipped", "expired": "expired"}
_CLOCK_SLACK_MS = 60_000


class Ledger:
    def __init__(self, gateway: Gateway, clock: Clock, directory: Directory) -> None:
        self._gateway, self._clock, self._directory = gateway, clock, directory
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
        if not self.keeps_all and len(self.results) > self._directory.settings.budget:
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
            self._directory.write_state(transaction, self.state)
        # Cleared first: if we are cancelled while we wait, the commit goes on without us.
        facts = self._new, self._changed, self._events, self.state
        self._new, self._changed, self._events, self.state = set(), {}, [], {}
        try:
            await self._directory.save(transaction)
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
