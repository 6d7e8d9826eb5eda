"""A resource's instances in a span of time, by the rules of RFC 4791, section 9.9."""

import heapq
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby, takewhile
from typing import NamedTuple

from vyre_planner.dav.account import VEVENT
from vyre_planner.dav.patching import ROUNDS, Document
from vyre_planner.ics import alarms
from vyre_planner.ics.components import Component
from vyre_planner.ics.moments import Moment, later, wall_of, zone_in
from vyre_planner.ics.properties import Properties
from vyre_planner.ics.series import Series, is_override
from vyre_planner.ics.writing import add_moments

EARLIEST, LATEST = datetime(1001, 1, 1, tzinfo=UTC), datetime(9997, 1, 1, tzinfo=UTC)

_DAY = timedelta(days=1)


class Span(NamedTuple):
    start: datetime = EARLIEST
    end: datetime = LATEST


class Instance(NamedTuple):
    item: Properties
    start: Moment | None
    end: Moment | None
    """An event's end, or a todo's due time."""
    round: Moment | None = None

    def instant(self, moment: Moment) -> datetime:
        zone = zone_in(moment) or self.item.zones.floating
        return wall_of(moment, zone).replace(tzinfo=zone).astimezone(UTC)

    def overlaps(self, span: Span) -> bool:
        start, end = (one and self.instant(one) for one in (self.start, self.end))
        if start and end and start < end:
            is_todo_by_length = self.item.component.name != VEVENT and not self.item.word("DUE")
            return span.end > start and (
                span.start <= end if is_todo_by_length else span.start < end
            )
        if start:
            return span.start <= start < span.end
        if end:
            return span.start < end <= span.end
        stamps = (self.item.moment(name, UTC) for name in ("CREATED", "COMPLETED"))
        created, completed = (one and self.instant(one) for one in stamps)
        if completed:
            return span.start <= max(completed, created or completed) and span.end >= min(
                completed, created or completed
            )
        return created is None or span.end > created

    def expanded(self) -> Component:
        """As a component of its own, with no rule and its times in UTC."""
        source = self.item.component
        dropped = (*ROUNDS, "DTSTART", "DTEND", "DUE", "DURATION", "RECURRENCE-ID")
        lines = {name: lines for name, lines in source.lines.items() if name not in dropped}
        component = Component(source.name, lines, source.children)
        end_name = "DTEND" if source.name == VEVENT else "DUE"
        end = None if source.name == VEVENT and self.end == self.start else self.end
        for name, moment in (
            ("DTSTART", self.start),
            (end_name, end),
            ("RECURRENCE-ID", self.round),
        ):
            if moment:
                add_moments(component, name, self.instant(moment) if zone_in(moment) else moment)
        return component


def instances_in(document: Document, span: Span) -> Iterator[Instance]:
    return (one for one in _instances_near(document, span) if one.overlaps(span))


def has_alarm_in(document: Document, span: Span) -> bool:
    found = [
        alarm
        for part in document.parts
        for alarm in alarms.alarms_of(Properties(part, document.zones))
    ]
    offsets = [one.duration("TRIGGER") for one in found if not alarms.is_absolute(one)]
    reach = max((abs(offset) for offset in offsets if offset), default=timedelta())
    fixed = (alarms.time_of(one, None, None) for one in found if alarms.is_absolute(one))
    if any(at and span.start <= at < span.end for at in fixed):
        return True
    near = _instances_near(document, Span(span.start - reach, span.end + reach)) if offsets else ()
    times = (
        alarms.time_of(alarm, instance.start, instance.end)
        for instance in near
        for alarm in alarms.alarms_of(instance.item)
    )
    return any(at and span.start <= at < span.end for at in times)


def _instances_near(document: Document, span: Span) -> Iterator[Instance]:
    """All that overlap the span, and some that do not."""
    master = Properties(document.master, document.zones)
    start, end = _times_of(master)
    anchor = start or end
    if anchor is None or is_override(master.component):
        for part in document.parts:
            item = Properties(part, document.zones)
            yield Instance(item, *_times_of(item), item.moment("RECURRENCE-ID"))
        return
    series = Series("", document.parts, document.zones, (anchor, end or anchor))
    if series.is_single:
        yield Instance(master, start, end)
        return
    overrides = series.newest_overrides()
    for wall, override in overrides.items():
        yield Instance(override, *_times_of(override), series.moment(wall))
    # A day either way covers any zone's offset.
    low = wall_of(span.start, UTC) - abs(series.length) - _DAY
    high = wall_of(span.end, UTC) + _DAY
    ruled = (rule.rounds(low, rule.last()) for rule in series.rules)
    walls = heapq.merge(sorted({series.first, *series.added}), *ruled)
    for wall, _ in groupby(takewhile(high.__ge__, walls)):
        if wall not in overrides and not series.is_excluded(wall):
            first, last = series.span_at(wall)
            yield Instance(master, start and first, end and last, first)


def _times_of(item: Properties) -> tuple[Moment | None, Moment | None]:
    if item.component.name == VEVENT:
        return item.span()
    start, length = item.moment("DTSTART"), item.duration("DURATION")
    return start, item.moment("DUE") or (later(start, length) if start and length else None)
