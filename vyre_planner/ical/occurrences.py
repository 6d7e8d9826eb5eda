"""A calendar's occurrences in a window, as the fields of `event` records."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any, cast

import msgspec
from icalendar import Event, vDDDTypes
from recurring_ical_events import EventAdapter
from recurring_ical_events import Occurrence as BareOccurrence
from recurring_ical_events import Series as Merger

from vyre_planner.errors import PlannerError
from vyre_planner.ical.jobs import Expand, Expanded, Json, Run, Skipped
from vyre_planner.ical.limits import MAX_OCCURRENCES, too_many
from vyre_planner.ical.sources.multistatus import calendars_in
from vyre_planner.ics.components import Component, read_components, uid_in
from vyre_planner.ics.properties import Moment, Properties, later, ms_of, utc_of
from vyre_planner.ics.rule import TooFrequent
from vyre_planner.ics.series import (
    UNREADABLE,
    Series,
    events_in,
    length_of,
    skipped,
    stamp_of,
)
from vyre_planner.ics.zones import Zones

_PAGE = 200
_TITLE, _NOTES, _PEOPLE = 2000, 8000, 100
# Wide enough that the window in UTC lies within it on any wall clock.
_MARGIN = timedelta(days=1)

Occurrence = tuple[str, Properties, Moment, Moment]
"""Its `external_id`, the component that describes it, its start and its end."""


class Part(EventAdapter):
    """A component as recurring-ical-events is shown it.

    All its times are wall times, since the library takes 09:00 in one zone for 09:00 in UTC;
    and its rules are already expanded, since the library cannot be stopped inside one.
    """

    def __init__(self, series: Series, event: Properties, walls: set[datetime]) -> None:
        self.event, self._series, self._walls = event, series, walls
        self.times = start, end = event.span()
        event = Event(UID=series.uid, SEQUENCE=event.component.number("SEQUENCE"))
        event["DTSTART"] = vDDDTypes(series.wall(start))
        event["DTEND"] = vDDDTypes(series.wall(start) + length_of(start, end))
        if event is not series.master:
            event["RECURRENCE-ID"] = vDDDTypes(series.replaced_by(event))
            event["RECURRENCE-ID"].params["RANGE"] = event.parameter("RECURRENCE-ID", "RANGE")
        super().__init__(event)

    @property
    def rdates(self) -> list[datetime]:
        return list(self._walls)

    @property
    def exdates(self) -> list[date]:
        return list(self._series.excluded)

    def has_recurrence_rules(self) -> bool:
        return any(name in self.event.component.lines for name in ("RRULE", "RDATE", "EXDATE"))


class Found(BareOccurrence):
    """An occurrence that tells where it came from. `wall` is None for a changed one."""

    def __init__(self, part: Any, wall: Any = None, end: Any = None) -> None:
        super().__init__(part, wall, end)
        self.part: Part = part
        self.wall: datetime | None = wall


class Merged(Merger):
    occurrence = Found  # type: ignore[assignment]


class Expansion:
    def __init__(self, job: Expand) -> None:
        self._job = job
        self._low = utc_of(job.from_ms).replace(tzinfo=None) - _MARGIN
        self._high = utc_of(job.to_ms).replace(tzinfo=None) + _MARGIN
        self._planned: list[tuple[Series, list[Component], list[Part]]] = []
        self._starts = 0
        self.skipped: list[Skipped] = []

    def add(self, components: list[Component]) -> None:
        """Reads and counts, which is cheap, so that too much is refused before the slow part."""
        zones = Zones(components, self._job.zone)
        for uid, group in events_in(components):
            try:
                series = Series(uid, group, zones)
                self._planned.append((series, group, self._parts(series)))
            except UNREADABLE as error:
                self.skipped.append(skipped(uid, group, error))
                # Finding out that a rule runs away is work too, so only so many are borne.
                self._starts += MAX_OCCURRENCES // 10 * isinstance(error, TooFrequent)
            if self._starts > 3 * MAX_OCCURRENCES:
                raise too_many()

    def occurrences(self) -> dict[str, Occurrence]:
        found: dict[str, Occurrence] = {}
        for series, group, parts in self._planned:
            try:
                found |= {one[0]: one for one in self._of(series, parts) if self._shows(one)}
            except UNREADABLE as error:
                self.skipped.append(skipped(series.uid, group, error))
            if len(found) > MAX_OCCURRENCES:
                raise too_many()
        return found

    def _parts(self, series: Series) -> list[Part]:
        if series.is_single:
            return []
        parts = [Part(series, change, set()) for change in series.overrides]
        if series.master:
            moved = (abs(p.move_recurrences_by) + p.duration for p in parts if p.this_and_future)
            reach = max(moved, default=timedelta())
            walls = series.walls(self._low - reach - series.length, self._high + reach)
            self._starts += len(walls)
            parts.append(Part(series, series.master, walls))
        return parts

    def _of(self, series: Series, parts: list[Part]) -> Iterator[Occurrence]:
        if not parts and series.master:
            yield series.uid, series.master, series.start, series.end
            return
        for found in cast(Iterator[Found], Merged(parts).between(self._low, self._high)):
            part, wall = found.part, found.wall
            if wall is None:
                original, times = part.recurrence_ids[0], part.times
            elif part.this_and_future:
                original, start = wall - part.move_recurrences_by, series.moment(wall)
                times = start, later(start, part.duration)
            else:
                original, times = wall, series.span_at(wall)
            yield f"{series.uid}/{stamp_of(series.moment(original))}", part.event, *times

    def _shows(self, occurrence: Occurrence) -> bool:
        _, event, start, end = occurrence
        start_ms = ms_of(start)
        inside = start_ms < self._job.to_ms and max(ms_of(end), start_ms + 1) > self._job.from_ms
        return inside and not event.is_cancelled


def expand(job: Expand) -> Expanded:
    expansion = Expansion(job)
    for body in job.bodies:
        if job.caldav:
            _add_resources(expansion, body)
        else:
            expansion.add(read_components(body))
    found = _in_order(list(expansion.occurrences().values()))
    fields = cache(_fields)
    pages = []
    for first in range(0, len(found), _PAGE):
        runs: dict[Properties, Run] = {}
        for id, event, start, end in found[first : first + _PAGE]:
            run = runs.setdefault(event, Run(fields(event, not isinstance(start, datetime)), []))
            run.times.append((id, _stored(start), _stored(end)))
        pages.append(msgspec.Raw(msgspec.msgpack.encode(list(runs.values()))))
    return Expanded(pages, expansion.skipped)


def _in_order(found: list[Occurrence]) -> list[Occurrence]:
    """By time, so that each commit of a sync touches few pages of the store's indexes.

    A series stays together, at one of its starts, so that its fields cross over once.
    """
    starts = {event: start for _, event, start, _ in found}
    return sorted(found, key=lambda occurrence: ms_of(starts[occurrence[1]]))


def _add_resources(expansion: Expansion, reply: bytes) -> None:
    for data in calendars_in(reply):
        try:
            components = read_components(data)
        except PlannerError as error:
            expansion.skipped.append(Skipped(uid_in(data), f"One event is left out. {error}"))
        else:
            expansion.add(components)


def _fields(event: Properties, all_day: bool) -> Json:
    start, _ = event.span()
    url = event.text("URL").strip()
    free = event.word("TRANSP") == "TRANSPARENT"
    zone = getattr(start, "tzinfo", None)
    fields = {
        "time_zone": "UTC" if zone is UTC else getattr(zone, "key", None),
        "place": event.text("LOCATION").strip()[:_TITLE],
        "notes": event.text("DESCRIPTION").strip()[:_NOTES],
        "url": url[:_TITLE] if url.lower().startswith(("http://", "https://")) else None,
        "people": event.addresses("ATTENDEE")[:_PEOPLE],
    }
    always = {"title": event.text("SUMMARY")[:_TITLE], "all_day": all_day, "busy": not free}
    return always | {name: value for name, value in fields.items() if value}


def _stored(moment: Moment) -> str:
    if isinstance(moment, datetime):
        return f"{moment.astimezone(UTC).isoformat()[:19]}Z"
    return f"{moment}T00:00:00Z"
