"""What is ringing, what will ring, and the agenda."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any, TypeVar

import msgspec

from vyre_planner.engine import agenda as days
from vyre_planner.engine import free_time
from vyre_planner.engine import upcoming as expected
from vyre_planner.engine.firings import ring_of
from vyre_planner.engine.timespec import local_text, read_time
from vyre_planner.engine.views import item_view
from vyre_planner.errors import bad_input
from vyre_planner.host import Json
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import MIDNIGHT, Item, Kind
from vyre_planner.model.patch import TimeText
from vyre_planner.model.settings import Settings
from vyre_planner.runtime.pacing import Pace
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.own_spans import OwnSpans
from vyre_planner.store.queries import MAX_ENTRIES, Spans
from vyre_planner.tools import inputs
from vyre_planner.when.wall import DAY, HOUR, MAX_MS, check_year, instant_of, local_of

T = TypeVar("T")

_LONGEST_SPAN_MS = 400 * DAY + HOUR  # A DST change may add an hour.
_MOST_BUSY = 10 * MAX_ENTRIES


async def _capped(pace: Pace, **lists: Iterable[Any]) -> Json:
    found = {name: await pace.collect(rows, MAX_ENTRIES + 1) for name, rows in lists.items()}
    cut = {"truncated": True} if any(len(rows) > MAX_ENTRIES for rows in found.values()) else {}
    return {name: rows[:MAX_ENTRIES] for name, rows in found.items()} | cut


async def _seen(actor: Actor, pace: Pace, pairs: list[tuple[Item, T]]) -> list[tuple[Item, T]]:
    """Those whose item the caller may see."""
    if actor.keys is None:
        return pairs
    return [pair async for some in pace.slices(pairs) for pair in some if actor.sees(pair[0])]


async def ringing(scheduler: Scheduler, input: inputs.Ringing, actor: Actor) -> Any:
    await scheduler.ready()
    items, last_event = scheduler.working.items, scheduler.queue.last_event
    firings, pace = sorted(scheduler.working.ringing(), key=attrgetter("due")), Pace(scheduler)
    pairs = await _seen(actor, pace, [(items[one.item], one) for one in firings])
    rings = (msgspec.to_builtins(ring_of(item, firing)) for item, firing in pairs)
    found = await _capped(pace, ringing=rings)
    return found | {"last_event": last_event} if input.cursor else found["ringing"]


async def upcoming(scheduler: Scheduler, input: inputs.Upcoming, actor: Actor) -> Json:
    await scheduler.ready()
    now, settings, pace = (
        scheduler.now(),
        scheduler.settings.of_person(actor.person),
        Pace(scheduler),
    )
    to = now + round(input.hours * HOUR)
    # The working set changes between slices, so both are taken from it now.
    waking, last_event = scheduler.working.waking_by(to), scheduler.queue.last_event
    rings: list[expected.Expected] = []
    others: list[Item] = []
    async for some in pace.slices(await _seen(actor, pace, waking)):
        single, rest = expected.split(some, settings, now, to)
        rings += single
        others += rest
    rings += await pace.merge(
        expected.streams(others, settings, now, to), expected.order, MAX_ENTRIES + 1
    )
    rings.sort(key=expected.order)
    entries: list[Json] = []
    async for soonest in pace.slices(rings[:MAX_ENTRIES]):
        entries += [expected.entry(ring, settings) for ring in soonest]
    head = {"tz": settings.timezone, "from": now, "to": to, "last_event": last_event}
    return head | {"entries": entries} | ({"truncated": True} if len(rings) > MAX_ENTRIES else {})


async def agenda(scheduler: Scheduler, input: inputs.Agenda, actor: Actor) -> Json:
    await scheduler.ready()
    if sum((input.busy, input.next is not None, input.free is not None)) > 1:
        raise bad_input("busy, free and next are different forms of the agenda. Give only one.")
    pace = Pace(scheduler)
    if input.next is not None:
        return await _next(scheduler, actor, pace, input, input.next)
    form = _busy_or_free if input.busy or input.free else _entries
    return await form(scheduler, actor, pace, input)


async def _busy_or_free(
    scheduler: Scheduler, actor: Actor, pace: Pace, input: inputs.Agenda
) -> Json:
    now, settings = scheduler.now(), scheduler.settings.of_person(actor.person)
    from_ms, to_ms = _span(input, settings, now)
    head = {"tz": settings.timezone, "from": from_ms, "to": to_ms}
    events = await _spans(scheduler, actor, pace).events(from_ms, to_ms)
    streams = (days.in_span(event, settings, now, from_ms, to_ms) for event in events)
    found = await pace.merge(streams, days.order, _MOST_BUSY + 1)
    busy = days.busy(found[:_MOST_BUSY], from_ms, to_ms)
    if len(found) > _MOST_BUSY:  # Nothing is known to be free from here on.
        to_ms, head = found[-1].start, head | {"truncated": True}
    if not input.free:
        return head | await _capped(pace, busy=busy)
    gaps = free_time.free(busy, input.free, settings, max(from_ms, now), to_ms)
    return head | await _capped(pace, free=gaps)


async def _entries(scheduler: Scheduler, actor: Actor, pace: Pace, input: inputs.Agenda) -> Json:
    now, settings = scheduler.now(), scheduler.settings.of_person(actor.person)
    snoozed = list(filter(actor.sees, scheduler.working.snoozed()))
    from_ms, to_ms = _span(input, settings, now)
    items, last_event = await _spans(scheduler, actor, pace).agenda(from_ms, to_ms, now)
    timed = (item for item in items if item.kind is not Kind.TODO)
    streams = chain(
        (days.in_span(item, settings, now, from_ms, to_ms) for item in timed),
        (days.snooze_in_span(item, from_ms, to_ms) for item in snoozed),
    )
    found = await pace.merge(streams, days.order, MAX_ENTRIES + 1)
    each_overdue = (days.overdue(item, settings, now) for item in items)
    overdue = await pace.merge(each_overdue, attrgetter("start"), MAX_ENTRIES + 1)
    todos = (
        item_view(item, settings, now)
        for item in items
        if item.kind is Kind.TODO
        and item.is_open
        and days.is_wanted(item, settings, now, from_ms, to_ms)
    )
    rows = await _capped(
        pace,
        entries=(days.entry(one, settings) for one in found),
        todos=todos,
        overdue=(days.entry(one, settings) for one in overdue),
    )
    return {"tz": settings.timezone, "from": from_ms, "to": to_ms, **rows, "last_event": last_event}


async def _next(
    scheduler: Scheduler, actor: Actor, pace: Pace, input: inputs.Agenda, count: int
) -> Json:
    now, settings = scheduler.now(), scheduler.settings.of_person(actor.person)
    snoozed = list(filter(actor.sees, scheduler.working.snoozed()))
    from_ms = now if input.from_ is None else _edge("from", input.from_, settings, now, 0)
    to_ms = MAX_MS if input.to is None else _edge("to", input.to, settings, now, 1)
    items = await _spans(scheduler, actor, pace).first(from_ms, count)
    streams = chain(
        (days.in_span(item, settings, now, from_ms, to_ms, under_way=False) for item in items),
        (days.snooze_in_span(item, from_ms, to_ms) for item in snoozed),
    )
    entries = [days.entry(one, settings) for one in await pace.merge(streams, days.order, count)]
    return {"tz": settings.timezone, "from": from_ms, "entries": entries}


def _spans(scheduler: Scheduler, actor: Actor, pace: Pace) -> Spans | OwnSpans:
    if actor.keys is None:
        return Spans(scheduler.repository, pace.give_way)
    summaries = partial(scheduler.index.summaries, settings=scheduler.settings, now=scheduler.now())
    return OwnSpans(scheduler.repository, summaries, actor.keys, pace.give_way)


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
    spec = read_time(name, value, Kind.TODO, settings.zone, now, past=True, locale=settings.locale)
    if spec.at_ms is None and spec.day:
        check_year(name, spec.day)
        return _midnight(spec.day, settings, days_on)
    assert spec.at_ms is not None
    return spec.at_ms


def _midnight(day: date, settings: Settings, days_on: int) -> int:
    return instant_of(day + timedelta(days_on), MIDNIGHT, settings.zone)
