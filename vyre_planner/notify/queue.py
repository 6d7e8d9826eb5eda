"""The pending deliveries, in memory: a heap of those that wait, and a line for each channel."""

import heapq
from collections.abc import Iterator
from itertools import count

from vyre_planner.notify.delivery import ANSWER, Delivery
from vyre_planner.notify.message import LOUD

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
