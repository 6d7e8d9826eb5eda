"""A calendar's occurrences in a window, as the fields of `event` records. Runs in the child."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, partial
from typing import Any, NamedTuple, cast

import msgspec
import recurring_ical_events
from icalendar import Event, vDDDTypes
from msgspec.structs import replace

from vyre_planner.errors import PlannerError
from vyre_planner.ical.jobs import Expand, Expanded, Run
from vyre_planner.ical.limits import too_many
from vyre_planner.ical.sources.multistatus import calendars_in
from vyre_planner.ics.alarms import alarms_of, lead_of
from vyre_planner.ics.attendance import is_declined, is_retitled_as_cancelled
from vyre_planner.ics.components import Calendar, Component, read_calendar, uid_in
from vyre_planner.ics.draft import Json, Skipped, fit_alerts
from vyre_planner.ics.moments import Moment, later, length_of, ms_of, stamp_of, utc_of, zone_in
from vyre_planner.ics.properties import Properties
from vyre_planner.ics.rule import MAX_OCCURRENCES
from vyre_planner.ics.series import UNREADABLE, Series, Unreadable, events_in
from vyre_planner.ics.zones import Zones

_PAGE = 200
_MAX_TITLE, _MAX_NOTES, _MAX_PEOPLE = 2000, 8000, 100
# Wide enough that the window in UTC lies within it on any wall clock.
_MARGIN = timedelta(days=1)


class Occurrence(NamedTuple):
    external_id: str
    event: Properties
    start: Moment
    end: Moment


class Adapter(recurring_ical_events.EventAdapter):
    """A master or an override, as recurring-ical-events is shown it.

    All its times are wall times, since the library takes 09:00 in one zone for 09:00 in UTC;
    and its rules are already expanded, since the library cannot be stopped inside one.
    """

    def __init__(self, series: Series, event: Properties, walls: set[datetime]) -> None:
        self.event, self._series, self._walls = event, series, walls
        self.times = start, end = event.span()
        shown = Event(UID=series.uid, SEQUENCE=event.component.number("SEQUENCE"))
        shown["DTSTART"] = vDDDTypes(series.wall(start))
        shown["DTEND"] = vDDDTypes(series.wall(start) + length_of(start, end))
        if event is not series.master:
            shown["RECURRENCE-ID"] = vDDDTypes(series.replaced_by(event))
            shown["RECURRENCE-ID"].params["RANGE"] = event.parameter("RECURRENCE-ID", "RANGE")
        super().__init__(shown)

    @property
    def rdates(self) -> list[datetime]:
        return list(self._walls)

    @property
    def exdates(self) -> list[date]:
        return list(self._series.excluded)

    def has_recurrence_rules(self) -> bool:
        return any(name in self.event.component.lines for name in ("RRULE", "RDATE", "EXDATE"))


class TracedOccurrence(recurring_ical_events.Occurrence):
    """The library's occurrence, with where it came from. `wall` is None for an override."""

    def __init__(self, adapter: Any, wall: Any = None, end: Any = None) -> None:
        super().__init__(adapter, wall, end)
        self.adapter: Adapter = adapter
        self.wall: datetime | None = wall


class TracedSeries(recurring_ical_events.Series):
    occurrence = TracedOccurrence  # type: ignore[assignment]


class Expansion:
    def __init__(self, job: Expand) -> None:
        self._job = job
        self._low = utc_of(job.from_ms).replace(tzinfo=None) - _MARGIN
        self._high = utc_of(job.to_ms).replace(tzinfo=None) + _MARGIN
        self._series: list[tuple[Series, list[Component], list[Adapter]]] = []
        self._start_count = 0
        self.unreadable = Unreadable()
        self.encoding_problem: str | None = None

    def add(self, calendar: Calendar) -> None:
        """Reads and counts, which is cheap, so that too much is refused before the slow part."""
        self.encoding_problem = self.encoding_problem or calendar.encoding_problem
        zones = Zones(calendar.components, self._job.zone)
        for uid, components in events_in(calendar.components):
            try:
                series = Series(uid, components, zones)
                self._series.append((series, components, self._adapters_of(series)))
            except UNREADABLE as error:
                self.unreadable.add(uid, components, error)
            if self._start_count > 3 * MAX_OCCURRENCES:
                raise too_many()

    def occurrences(self) -> list[Occurrence]:
        found: dict[str, Occurrence] = {}
        for series, components, adapters in self._series:
            try:
                shown = filter(self._is_shown, self._occurrences_of(series, adapters))
                found |= {occurrence.external_id: occurrence for occurrence in shown}
            except UNREADABLE as error:
                self.unreadable.add(series.uid, components, error)
            if len(found) > MAX_OCCURRENCES:
                raise too_many()
        return list(found.values())

    def _adapters_of(self, series: Series) -> list[Adapter]:
        if series.is_single:
            return []
        adapters = [Adapter(series, override, set()) for override in series.overrides]
        if series.master:
            # A THISANDFUTURE override can move rounds into the window from outside it.
            moves = (abs(a.move_recurrences_by) + a.duration for a in adapters if a.this_and_future)
            reach = max(moves, default=timedelta())
            walls = series.walls(self._low - reach - series.length, self._high + reach)
            self._start_count += len(walls)
            adapters.append(Adapter(series, series.master, walls))
        return adapters

    def _occurrences_of(self, series: Series, adapters: list[Adapter]) -> Iterator[Occurrence]:
        if not adapters and series.master:
            yield Occurrence(series.uid, series.master, series.start, series.end)
            return
        between = TracedSeries(adapters).between(self._low, self._high)
        for found in cast(Iterator[TracedOccurrence], between):
            adapter, wall = found.adapter, found.wall
            if wall is None:
                original, times = adapter.recurrence_ids[0], adapter.times
            elif adapter.this_and_future:
                original, start = wall - adapter.move_recurrences_by, series.moment(wall)
                times = start, later(start, adapter.duration)
            else:
                original, times = wall, series.span_at(wall)
            external_id = f"{series.uid}/{stamp_of(series.moment(original))}"
            yield Occurrence(external_id, adapter.event, *times)

    def _is_shown(self, occurrence: Occurrence) -> bool:
        start_ms = ms_of(occurrence.start)
        end_ms = max(ms_of(occurrence.end), start_ms + 1)
        is_inside = start_ms < self._job.to_ms and end_ms > self._job.from_ms
        return is_inside and not occurrence.event.is_cancelled


def expand(job: Expand) -> Expanded:
    expansion = Expansion(job)
    for body in job.bodies:
        if job.caldav:
            _add_resources(expansion, body)
        else:
            expansion.add(read_calendar(body))
    found = _in_order(expansion.occurrences())
    describe = cache(partial(_describe, job))
    pages = []
    for first in range(0, len(found), _PAGE):
        runs: dict[Properties, Run] = {}
        for external_id, event, start, end in found[first : first + _PAGE]:
            if event not in runs:
                runs[event] = replace(describe(event, not isinstance(start, datetime)), times=[])
            runs[event].times.append((external_id, _stored(start), _stored(end)))
        pages.append(msgspec.Raw(msgspec.msgpack.encode(list(runs.values()))))
    return Expanded(pages, expansion.unreadable.skipped, expansion.encoding_problem)


def _in_order(found: list[Occurrence]) -> list[Occurrence]:
    """By time, so that each commit of a sync touches few pages of the store's indexes.

    A series stays together, at one of its starts, so that its fields are sent only once.
    """
    starts = {occurrence.event: occurrence.start for occurrence in found}
    return sorted(found, key=lambda occurrence: ms_of(starts[occurrence.event]))


def _add_resources(expansion: Expansion, reply: bytes) -> None:
    for data in calendars_in(reply):
        try:
            calendar = read_calendar(data)
        except PlannerError as error:
            skipped = Skipped(uid_in(data), f"One event is left out. {error}")
            expansion.unreadable.skipped.append(skipped)
        else:
            expansion.add(calendar)


def _describe(job: Expand, event: Properties, all_day: bool) -> Run:
    """All that an event's occurrences share."""
    fields = _fields_of(event, all_day)
    if is_retitled_as_cancelled(event) or is_declined(event, job.own_addresses):
        return Run(fields | {"busy": False}, [], rings=False)
    return Run(fields, [], alerts=_alerts_of(event) if job.alarms else [])


def _alerts_of(event: Properties) -> list[int]:
    """With none that can be read, the event rings at `event_lead` rather than not at all."""
    start, end = event.span()
    leads = []
    for alarm in alarms_of(event):
        with suppress(*UNREADABLE):
            leads.append(lead_of(alarm, start, end, start))
    return fit_alerts(leads, start, "event", [])


def _fields_of(event: Properties, all_day: bool) -> Json:
    start, _ = event.span()
    url, zone = event.text("URL").strip(), zone_in(start)
    optional = {
        "time_zone": "UTC" if zone is UTC else getattr(zone, "key", None),
        "place": event.text("LOCATION").strip()[:_MAX_TITLE],
        "notes": event.text("DESCRIPTION").strip()[:_MAX_NOTES],
        "url": url[:_MAX_TITLE] if url.lower().startswith(("http://", "https://")) else None,
        "people": event.addresses("ATTENDEE")[:_MAX_PEOPLE],
    }
    busy = event.word("TRANSP") != "TRANSPARENT"
    fields = {"title": event.text("SUMMARY")[:_MAX_TITLE], "all_day": all_day, "busy": busy}
    return fields | {name: value for name, value in optional.items() if value}


def _stored(moment: Moment) -> str:
    if isinstance(moment, datetime):
        return f"{moment.astimezone(UTC).isoformat()[:19]}Z"
    return f"{moment}T00:00:00Z"
