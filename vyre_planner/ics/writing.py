"""Items as VTODOs and VEVENTs. The same item always gives the same text."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from icalendar import Timezone

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ics.alarms import alarm_before
from vyre_planner.ics.components import Component, escaped
from vyre_planner.ics.draft import RoundException
from vyre_planner.ics.moments import (
    Moment,
    local_stamp_of,
    moment_at,
    ms_of,
    stamp_of,
    utc_of,
    wall_of,
    zone_in,
)
from vyre_planner.ics.reading import PRODID
from vyre_planner.ics.recurrence import ItemView, Recurrence, recurrence_of
from vyre_planner.ics.rule import Rule
from vyre_planner.when.repeat import repeat_data
from vyre_planner.when.wall import local_of
from vyre_planner.when.zones import zone_of

CALENDAR_END = "END:VCALENDAR\r\n"

_PRIORITIES = ("", "9", "5", "1")
_STATUSES = {"open": "NEEDS-ACTION", "done": "COMPLETED", "cancelled": "CANCELLED"}
# How far ahead zones are spelled out, and the rounds of a rule that no RRULE can say.
_YEARS_AHEAD = 10
_TZID = re.compile(r'^[A-Z-]+;TZID="?([^";:]+)')


def own_uid(item_id: str) -> str:
    return f"{item_id}@vyre-planner"


def components_of(
    item: Mapping[str, Any],
    *,
    event_lead_min: int,
    now_ms: int,
    uid: str | None = None,
    parent_uid: str | None = None,
    as_todo: bool = False,
    overrides: bool = True,
) -> list[Component]:
    """An item's component, then one for each round that differs.

    `item` is as the tools answer with it. `as_todo` writes a reminder or an alarm as a VTODO.
    With `overrides` off, for programs that take only one VTODO, that one is due when the item is.
    Raises if the item's times cannot be written.
    """
    try:
        view = msgspec.convert(item, ItemView)
        writer = _Writer(view, event_lead_min, uid, parent_uid, as_todo)
        horizon = date(utc_of(now_ms).year + _YEARS_AHEAD + 1, 1, 1)
        return writer.components(recurrence_of(view, ms_of(horizon)), overrides)
    except (ValueError, OverflowError) as error:
        raise bad_input(f"Its times cannot be written as iCalendar: {error}.") from None


def calendar_text(components: Iterable[Component], now_ms: int, name: str | None = None) -> str:
    """A whole calendar, with a VTIMEZONE for each zone that is used and not among them."""
    components = list(components)
    defined = {one.raw("TZID") for one in components if one.name == "VTIMEZONE"}
    zones = "".join(zone_text(key, now_ms) for key in sorted(zones_in(components) - defined))
    return calendar_start(name) + zones + "".join(one.text() for one in components) + CALENDAR_END


def calendar_start(name: str | None = None) -> str:
    calendar = Component("VCALENDAR")
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", PRODID)
    calendar.add_text("X-WR-CALNAME", name)
    return calendar.text().removesuffix(CALENDAR_END)


def zones_in(components: Iterable[Component]) -> set[str]:
    lines = (line for one in components for lines in one.lines.values() for line in lines)
    return {match[1] for line in lines if (match := _TZID.match(line))}


def zone_text(key: str, now_ms: int) -> str:
    """The VTIMEZONE of an IANA zone. Empty for any other name."""
    return _zone_text(key, utc_of(now_ms).year + _YEARS_AHEAD)


def add_moments(component: Component, name: str, *moments: Moment) -> None:
    """Add a line for each. A time is in UTC unless its zone is an IANA one."""
    for moment in moments:
        if not isinstance(moment, datetime):
            component.add(name, stamp_of(moment), ";VALUE=DATE")
        elif isinstance(zone := moment.tzinfo, ZoneInfo) and zone.key != "UTC":
            component.add(name, local_stamp_of(moment), f";TZID={zone.key}")
        else:
            component.add(name, stamp_of(moment))


class _Writer:
    def __init__(
        self,
        item: ItemView,
        event_lead_min: int,
        uid: str | None,
        parent_uid: str | None,
        as_todo: bool,
    ) -> None:
        self._item, self._event_lead_min = item, event_lead_min
        self._uid = uid or own_uid(item.id)
        self._parent_uid = parent_uid or (item.parent and own_uid(item.parent))
        self._is_todo = item.kind == "todo" or (as_todo and item.kind != "event")

    def components(self, recurrence: Recurrence | None, overrides: bool) -> list[Component]:
        item = self._item
        at = None if item.position_ms is None else item.moment(item.position_ms)
        if recurrence is None:
            master = self._component(at)
            self._add_start(master, at)
            self._add_own_repeat(master)
            return [master]
        if self._is_todo and not overrides:
            self._start_at_own_round(recurrence)
        master = self._component(recurrence.start)
        offset = self._add_rounds(master, recurrence)
        changed = recurrence.changed if overrides else []
        return [master, *(self._override(round, one, offset) for round, one in changed)]

    def _start_at_own_round(self, recurrence: Recurrence) -> None:
        for round, exception in recurrence.changed:
            if round == recurrence.start and exception.at is not None:
                recurrence.start = self._like(round, exception.at)

    def _component(self, at: Moment | None, round: RoundException | None = None) -> Component:
        item, round = self._item, round or RoundException(0)
        component, title = Component("VTODO" if self._is_todo else "VEVENT"), round.title
        component.add("UID", self._uid)
        component.add("DTSTAMP", stamp_of(utc_of(item.updated)))
        component.add_text("SUMMARY", title or item.title)
        component.add_text("DESCRIPTION", round.body or item.body)
        component.add_text("LOCATION", round.where or item.where)
        component.add_text("CATEGORIES", *item.tags)
        component.add_text("PRIORITY", _PRIORITIES[item.priority])
        component.add_text("X-VYRE-LIST", item.list_name)
        if item.url:
            # A URI is not escaped as text is, so it must not hold a line end.
            component.add("URL", re.sub(r"[\x00-\x1f\x7f]", "", item.url))
        if item.kind not in ("todo", "event"):
            component.add("X-VYRE-KIND", escaped(item.kind))
        if self._is_todo:
            self._add_todo(component, at)
        elif at:
            self._add_event(component, at, round.end)
        if at and item.state == "open":
            self._add_alarms(component, title or item.title)
        return component

    def _add_todo(self, todo: Component, due: Moment | None) -> None:
        item = self._item
        if due:
            add_moments(todo, "DUE", due)
        todo.add("STATUS", _STATUSES[item.state])
        if item.created:
            todo.add("CREATED", stamp_of(utc_of(item.created)))
        if item.state == "done":
            todo.add("COMPLETED", stamp_of(utc_of(item.done_at or item.updated)))
        if self._parent_uid:
            todo.add("RELATED-TO", self._parent_uid)

    def _add_event(self, event: Component, start: Moment, end_ms: int | None) -> None:
        item = self._item
        add_moments(event, "DTSTART", start)
        if item.state == "cancelled":
            event.add("STATUS", "CANCELLED")
        if item.kind != "event":
            return event.add("TRANSP", "TRANSPARENT")
        if end_ms is not None:
            return add_moments(event, "DTEND", self._like(start, end_ms))
        has_length = item.end is not None and item.at is not None
        length = timedelta(milliseconds=(item.end or 0) - (item.at or 0) if has_length else 0)
        if not isinstance(start, datetime):
            add_moments(event, "DTEND", start + max(length, timedelta(days=1)))
        elif length:
            add_moments(event, "DTEND", self._like(start, ms_of(start.astimezone(UTC) + length)))
        return None

    def _add_alarms(self, component: Component, title: str) -> None:
        item, leads = self._item, self._item.alerts
        if item.paused is True:
            leads = []
        elif item.kind != "event":
            leads = [*(leads or ()), *([0] if item.is_timed else ())]
        elif leads is None and item.is_timed:
            leads = [self._event_lead_min]
        if leads == [] and item.kind == "event":
            # With no alarm at all, an imported event would ring at `event_lead`.
            component.add("X-VYRE-SILENT", "TRUE")
        for lead in dict.fromkeys(leads or ()):
            component.children.append(alarm_before(lead, title, from_end=self._is_todo))

    def _add_start(self, todo: Component, due: Moment | None) -> None:
        """A one-off's `hidden_until`."""
        if start := self._start_before(due):
            add_moments(todo, "DTSTART", start)
        if (hidden := self._hidden_until()) and hidden != start:
            add_moments(todo, "X-VYRE-HIDDEN-UNTIL", hidden)

    def _hidden_until(self) -> Moment | None:
        hidden = self._item.hidden_until
        if hidden is None:
            return None
        if isinstance(hidden, str):
            return date.fromisoformat(hidden)
        return local_of(hidden, zone_of(self._item.tz))

    def _start_before(self, due: Moment | None) -> Moment | None:
        """`hidden_until` as a DTSTART, which must come before DUE and be of its type."""
        hidden, zone = self._hidden_until(), zone_of(self._item.tz)
        if hidden is None or due is None:
            return hidden
        start = moment_at(wall_of(hidden, zone), zone if isinstance(due, datetime) else None)
        if wall_of(start, zone) >= wall_of(due, zone):
            return None
        return self._like(due, ms_of(start))

    def _add_rounds(self, master: Component, recurrence: Recurrence) -> timedelta:
        """Gives how far DTSTART is from the round. Only a todo's may be before it."""
        rule, offset = recurrence.rule, timedelta()
        if self._is_todo:
            rule, offset = self._rule_from_start(recurrence)
            start = recurrence.start + offset
            add_moments(master, "DTSTART", start)
            if (hidden := self._hidden_until()) and not (offset and hidden == start):
                add_moments(master, "X-VYRE-HIDDEN-UNTIL", hidden)
        if rule and recurrence.until:
            until = self._like(recurrence.start, ms_of(recurrence.until)) + offset
            master.add("RRULE", f"{rule};UNTIL={stamp_of(until if offset else recurrence.until)}")
        elif rule:
            master.add("RRULE", rule)
        else:
            self._add_own_repeat(master)
        add_moments(master, "RDATE", *(round + offset for round in recurrence.added))
        add_moments(master, "EXDATE", *(round + offset for round in recurrence.skipped))
        return offset

    def _rule_from_start(self, recurrence: Recurrence) -> tuple[str | None, timedelta]:
        """A todo's rule counts from DTSTART, so it is shifted back to the day that it shows."""
        due, zone = recurrence.start, zone_in(recurrence.start)
        if recurrence.rule and (start := self._start_before(due)):
            offset = wall_of(start, zone or UTC) - wall_of(due, zone or UTC)
            if rule := Rule(recurrence.rule, wall_of(due, zone or UTC), zone).shifted(offset):
                return rule, offset
        return recurrence.rule, timedelta()

    def _add_own_repeat(self, component: Component) -> None:
        """A repeat that no RRULE can say travels in a property of our own."""
        if (repeat := self._item.repeat) and self._item.state == "open":
            component.add_text("X-VYRE-REPEAT", msgspec.json.encode(repeat_data(repeat)).decode())

    def _override(self, round: Moment, exception: RoundException, offset: timedelta) -> Component:
        at = round if exception.at is None else self._like(round, exception.at)
        override = self._component(at, exception)
        add_moments(override, "RECURRENCE-ID", round + offset)
        if self._is_todo:
            add_moments(override, "DTSTART", at + offset)
        return override

    @staticmethod
    def _like(other: Moment, ms: int) -> Moment:
        """An instant in the form of another moment: a day, or a time in its zone."""
        if not isinstance(other, datetime):
            return utc_of(ms).date()
        local = local_of(ms, other.tzinfo) if isinstance(other.tzinfo, ZoneInfo) else utc_of(ms)
        return utc_of(ms) if local.fold else local


@lru_cache(maxsize=64)
def _zone_text(key: str, last_year: int) -> str:
    try:
        zone = zone_of(key)
    except PlannerError:
        return ""
    definition = Timezone.from_tzinfo(zone, key, date(1970, 1, 1), date(last_year + 1, 1, 1))
    return str(definition.to_ical(), "utf-8")
