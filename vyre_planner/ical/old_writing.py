"""Items and meetings as iCalendar text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import msgspec
from icalendar import Alarm, Calendar, Component, Event, Timezone, Todo, vRecur, vText

from vyre_planner.errors import PlannerError
from vyre_planner.ical.jobs import Export, Json, Meeting
from vyre_planner.ical.old_recurrence import Times, times_of
from vyre_planner.ics.moments import Moment, utc_of
from vyre_planner.model.item import Item
from vyre_planner.when.wall import DAY

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ESCAPES = str.maketrans({"\\": r"\\", ";": r"\;", ",": r"\,", "\n": r"\n"})
_PRIORITIES = (0, 9, 5, 1)
_STATUSES = {"open": "NEEDS-ACTION", "done": "COMPLETED", "cancelled": "CANCELLED"}
# How far ahead zones are spelled out, and the rounds of a rule that no RRULE can say.
_AHEAD_MS = 10 * 366 * DAY


class Escaped(vText):
    r"""Text that is ready to be written. icalendar's own escaping breaks the line in C:\New."""

    def to_ical(self) -> bytes:
        return self.encode()


def export(job: Export) -> str:
    components: list[Component] = []
    for row in (row for page in job.pages for row in msgspec.json.decode(page, type=list[Json])):
        # An item that the planner lists with a problem has no times that could be written.
        with suppress(PlannerError, msgspec.ValidationError):
            components += _components(msgspec.convert(row | _typed(row), Item), job)
    calendar = _calendar([*_zones(components, job.now_ms), *components])
    _add(calendar, x_wr_calname="Planner")
    return str(calendar.to_ical(), "utf-8")


def meeting(job: Meeting) -> str:
    event, start, end = Event(), utc_of(job.start_ms), utc_of(job.end_ms)
    _add(event, uid=job.uid, dtstamp=utc_of(job.now_ms), summary=job.title, location=job.where)
    _add(event, dtstart=start.date() if job.all_day else start)
    _add(event, dtend=end.date() if job.all_day else end)
    if job.attendees and job.organizer:
        event.add("organizer", f"mailto:{job.organizer}")
    for address in job.attendees:
        event.add("attendee", f"mailto:{address}", {"RSVP": "TRUE", "PARTSTAT": "NEEDS-ACTION"})
    return str(_calendar([event]).to_ical(), "utf-8")


def _calendar(components: list[Component]) -> Calendar:
    calendar = Calendar()
    _add(calendar, version="2.0", prodid="-//Vyre//Planner//EN")
    calendar.subcomponents += components
    return calendar


def _zones(components: list[Component], now_ms: int) -> Iterator[Component]:
    first_days: dict[ZoneInfo, date] = {}
    for start in (one.decoded("DTSTART") for one in components if "DTSTART" in one):
        if isinstance(zone := getattr(start, "tzinfo", None), ZoneInfo):
            first_days[zone] = min(start.date(), first_days.get(zone, date.max))
    last = utc_of(now_ms + _AHEAD_MS).date()
    for zone, first in first_days.items():
        yield Timezone.from_tzinfo(zone, zone.key, first - timedelta(days=2), max(last, first))


def _components(item: Item, job: Export) -> Iterator[Component]:
    times = times_of(item, job.now_ms + _AHEAD_MS)
    if item.kind != "todo" and (times is None or (item.paused is True and item.kind != "event")):
        return
    master = _component(item, times.start if times else None, job)
    yield master
    if times and (times.rule or times.listed):
        _add_rounds(master, times)
        for old, new in times.moved:
            moved = _component(item, new, job)
            _add(moved, recurrence_id=old, dtstart="DTSTART" not in moved and new)
            yield moved


def _add_rounds(master: Component, times: Times) -> None:
    ending = {"UNTIL": [times.until]} if times.until else {}
    _add(master, rrule=times.rule and vRecur({**vRecur.from_ical(times.rule), **ending}))
    _add(master, rdate=times.listed, exdate=times.skipped)
    # A rule counts from DTSTART, so a todo needs one too.
    _add(master, dtstart="DTSTART" not in master and times.start)


def _component(item: Item, start: Moment | None, job: Export) -> Component:
    component = Todo() if item.kind == "todo" else Event()
    _add(component, uid=_uid(item.id), dtstamp=utc_of(item.stored.updated), summary=item.title)
    _add(component, description=item.body, location=item.where, x_vyre_list=item.list)
    _add(component, categories=item.tags and _text(*item.tags), priority=_PRIORITIES[item.priority])
    if item.kind == "todo":
        _add(component, due=start, status=_STATUSES[item.state])
        _add(
            component,
            completed=item.state == "done" and utc_of(item.done_at or item.stored.updated),
        )
        _add(component, related_to=item.parent and _uid(item.parent))
    elif item.kind == "event" and start:
        _add(component, dtstart=start, dtend=_end(item, start))
    else:
        _add(component, dtstart=start, transp="TRANSPARENT", x_vyre_kind=item.kind)
    if isinstance(start, datetime) and item.state == "open" and item.paused is not True:
        component.add_component(_alarm(item, job.event_lead_min))
    return component


def _end(item: Item, start: Moment) -> Moment | None:
    length = timedelta(milliseconds=item.end - item.at if item.end and item.at else 0)
    if not isinstance(start, datetime):
        return start + max(length, timedelta(days=1))
    return (start.astimezone(UTC) + length).astimezone(start.tzinfo) if length else None


def _alarm(item: Item, event_lead_min: int) -> Alarm:
    alarm, lead = Alarm(), timedelta(minutes=event_lead_min * (item.kind == "event"))
    _add(alarm, action="DISPLAY", description=item.title or "Reminder")
    alarm.add("trigger", -lead, {"RELATED": "END"} if item.kind == "todo" else {})
    return alarm


def _add(component: Component, **properties: object) -> None:
    """Those that have a value."""
    for name, value in properties.items():
        if value:
            component.add(name.replace("_", "-"), _text(value) if type(value) is str else value)


def _text(*texts: str) -> Escaped:
    lines = (_CONTROLS.sub("", re.sub(r"\r\n?", "\n", text)) for text in texts)
    return Escaped(",".join(text.translate(_ESCAPES) for text in lines))


def _uid(id: str) -> str:
    return f"{id}@vyre-planner"


def _typed(row: dict[str, object]) -> dict[str, object]:
    wall = row.get("wall")
    return {"stored": row, "wall": wall and f"{wall}:00"[:8], "paused": row.get("paused") is True}
