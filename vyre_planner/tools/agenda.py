"""What is ringing, what will ring, and the agenda."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import islice
from typing import Any

import msgspec

from vyre_planner.engine import agenda as days
from vyre_planner.engine import free_time
from vyre_planner.engine.firings import ring_of
from vyre_planner.engine.timespec import local_text, read_time
from vyre_planner.engine.upcoming import entries
from vyre_planner.engine.views import item_view
from vyre_planner.errors import bad_input
from vyre_planner.host import Json
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import MIDNIGHT, Kind
from vyre_planner.model.patch import TimeText
from vyre_planner.model.settings import Settings
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.queries import MAX_ENTRIES, Spans
from vyre_planner.tools import inputs
from vyre_planner.when.wall import DAY, HOUR, MAX_MS, instant_of, local_of

_LONGEST_SPAN_MS = 400 * DAY + HOUR  # A DST change may add an hour.


def _capped(**lists: Iterable[Any]) -> Json:
    found = {name: list(islice(rows, MAX_ENTRIES + 1)) for name, rows in lists.items()}
    cut = {"truncated": True} if any(len(rows) > MAX_ENTRIES for rows in found.values()) else {}
    return {name: rows[:MAX_ENTRIES] for name, rows in found.items()} | cut


async def ringing(scheduler: Scheduler, input: inputs.Ringing, actor: Actor) -> Any:
    await scheduler.ready()
    items = scheduler.working.items
    firings = sorted(scheduler.working.ringing(), key=lambda firing: firing.due)
    rings = (msgspec.to_builtins(ring_of(items[firing.item], firing)) for firing in firings)
    if input.cursor:
        return _capped(ringing=rings) | {"last_event": scheduler.queue.last_event}
    return list(islice(rings, MAX_ENTRIES))


async def upcoming(scheduler: Scheduler, input: inputs.Upcoming, actor: Actor) -> Json:
    await scheduler.ready()
    now, settings = scheduler.now(), scheduler.settings
    to = now + round(input.hours * HOUR)
    found = entries(scheduler.working.waking_by(to), settings, now, to, MAX_ENTRIES + 1)
    head = {
        "tz": settings.timezone,
        "from": now,
        "to": to,
        "last_event": scheduler.queue.last_event,
    }
    return head | _capped(entries=found)


async def agenda(scheduler: Scheduler, input: inputs.Agenda, actor: Actor) -> Json:
    await scheduler.ready()
    now, settings, spans = scheduler.now(), scheduler.settings, Spans(scheduler.repository)
    if sum((input.busy, input.next is not None, input.free is not None)) > 1:
        raise bad_input("busy, free and next are different forms of the agenda. Give only one.")
    if input.next is not None:
        return await _next(scheduler, input, input.next)
    from_ms, to_ms = _span(input, settings, now)
    head = {"tz": settings.timezone, "from": from_ms, "to": to_ms}
    if input.busy or input.free:
        found = days.in_span(await spans.events(from_ms, to_ms), settings, now, from_ms, to_ms)
        busy = days.busy(islice(found, 10 * MAX_ENTRIES), from_ms, to_ms)
        if not input.free:
            return head | _capped(busy=busy)
        if unread := next(found, None):  # Nothing is known to be free from here on.
            to_ms, head = unread.start, head | {"truncated": True}
        gaps = free_time.free(busy, input.free, settings, max(from_ms, now), to_ms)
        return head | _capped(free=gaps)
    items, last_event = await spans.agenda(from_ms, to_ms, now)
    timed = (item for item in items if item.kind is not Kind.TODO)
    found = days.in_span(timed, settings, now, from_ms, to_ms, scheduler.working.snoozed())
    overdue = sorted(days.overdue(items, settings, now), key=lambda one: one.start)
    todos = (
        item_view(item, settings, now)
        for item in items
        if item.kind is Kind.TODO
        and item.is_open
        and days.is_wanted(item, settings, now, from_ms, to_ms)
    )
    rows = _capped(
        entries=(days.entry(one, settings) for one in found),
        todos=todos,
        overdue=(days.entry(one, settings) for one in overdue),
    )
    return head | rows | {"last_event": last_event}


async def _next(scheduler: Scheduler, input: inputs.Agenda, count: int) -> Json:
    now, settings, spans = scheduler.now(), scheduler.settings, Spans(scheduler.repository)
    from_ms = now if input.from_ is None else _edge("from", input.from_, settings, now, 0)
    to_ms = MAX_MS if input.to is None else _edge("to", input.to, settings, now, 1)
    items = await spans.first(from_ms, count)
    found = days.in_span(items, settings, now, from_ms, to_ms, scheduler.working.snoozed())
    ahead = islice((one for one in found if one.start >= from_ms), count)
    return {
        "tz": settings.timezone,
        "from": from_ms,
        "entries": [days.entry(one, settings) for one in ahead],
    }


def _span(input: inputs.Agenda, settings: Settings, now: int) -> tuple[int, int]:
    zone = settings.zone
    from_ms = _midnight(local_of(now, zone).date(), settings, 0)
    if input.from_ is not None:
        from_ms = _edge("from", input.from_, settings, now, 0)
    to_ms = _midnight(local_of(from_ms, zone).date(), settings, 1)
    if input.to is not None:
        to_ms = _edge("to", input.to, settings, now, 1)
    if not from_ms <= to_ms <= from_ms + _LONGEST_SPAN_MS:
        raise bad_input(
            f"An agenda cannot run from {local_text(from_ms, zone)} to {local_text(to_ms, zone)}. "
            "Give a to that is after from, by at most 400 days."
        )
    return from_ms, to_ms


def _edge(name: str, value: TimeText, settings: Settings, now: int, days_on: int) -> int:
    spec = read_time(name, value, Kind.TODO, settings.zone, now, past=True)
    if spec.at_ms is None and spec.day:
        return _midnight(spec.day, settings, days_on)
    assert spec.at_ms is not None
    return spec.at_ms


def _midnight(day: date, settings: Settings, days_on: int) -> int:
    return instant_of(day + timedelta(days_on), MIDNIGHT, settings.zone)
