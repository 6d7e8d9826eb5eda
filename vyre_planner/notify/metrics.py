"""Rings and deliveries, counted from the committed events."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from vyre_planner.host import Clock, Event, Gateway, Metric

_OUTCOMES = ("delivered", "failed", "skipped", "expired", "deferred")
_TYPES = ("planner.fired", "planner.missed", *(f"notify.{outcome}" for outcome in _OUTCOMES))
_BOUNDS_MS = (10, 50, 100, 250, 500, 1000, 2000, 5000, 15_000, 60_000, 300_000, 3_600_000)
_BUCKETS = (*(str(ms / 1000) for ms in _BOUNDS_MS), "+Inf")
# The planner marks a ring as `missed` when it is later than this.
_MISSED_MS = 60_000


class Counts:
    """What has happened since the Space was opened."""

    def __init__(self, gateway: Gateway, clock: Clock, queued: Callable[[], int]) -> None:
        self._gateway, self._clock, self._queued = gateway, clock, queued
        self._by_type = dict.fromkeys(_TYPES, 0)
        self._escalations = self._late_ms = 0
        self._by_lateness = [0] * len(_BUCKETS)

    async def start(self, opened_at_event: int) -> None:
        """The planner has started first, and what it rang then is the latest of all."""
        cursor, head = opened_at_event, self._gateway.last_event
        self._gateway.watch(_TYPES, self._notice)
        while cursor < head:
            page = await self._gateway.events(cursor, _TYPES)
            for event in page.events:
                if event.id <= head:
                    self._count(event, event.at)
            cursor = page.last_event

    def _notice(self, events: Sequence[Event]) -> None:
        now_ms = self._clock.now()
        for event in events:
            self._count(event, now_ms)

    def _count(self, event: Event, at_ms: int) -> None:
        self._by_type[event.type] += 1
        if event.type != "planner.fired":
            return
        ring = event.payload
        late_ms = max(at_ms - ring["due_ms"], 0)
        if ring["ring"] > 1:
            self._escalations += 1
        # Otherwise it was not late but held, as by quiet hours, and does not say until when.
        elif ring["missed"] or event.at - ring["due_ms"] <= _MISSED_MS:
            self._late_ms += late_ms
            self._by_lateness[bisect_left(_BOUNDS_MS, late_ms)] += 1

    def metrics(self) -> list[Metric]:
        counts, again = self._by_type, self._escalations
        lateness = dict(zip(_BUCKETS, self._by_lateness, strict=True))
        return [
            Metric(
                "planner_rings_total",
                "First rings, and rings again for want of an answer.",
                "counter",
                {"first": counts["planner.fired"] - again, "again": again},
                "ring",
            ),
            Metric(
                "planner_ring_lateness_seconds",
                "From the second at which a first ring was due until it was saved.",
                "histogram",
                {**lateness, "sum": self._late_ms / 1000},
            ),
            Metric(
                "planner_missed_total",
                "Firings that were given up as stale, whether or not they had rung.",
                "counter",
                {"": counts["planner.missed"]},
            ),
            Metric(
                "planner_deliveries_total",
                "Deliveries that ended, or were put off, by outcome.",
                "counter",
                {outcome: counts[f"notify.{outcome}"] for outcome in _OUTCOMES},
                "outcome",
            ),
            Metric(
                "planner_delivery_queue_depth",
                "Deliveries that are pending.",
                "gauge",
                {"": self._queued()},
            ),
        ]
