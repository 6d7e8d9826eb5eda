"""Items and meetings as iCalendar text."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

import msgspec
from icalendar import Alarm, Calendar, Component, Event, Timezone, Todo, vRecur, vText

from vyre_planner.ical.ics.entry import Moment, utc_of
from vyre_planner.ical.ics.recurrence import endless_rule, has_end, wall_at
from vyre_planner.ical.jobs import Export, Json, Meeting
from vyre_planner.when.repeat import Repeat, read_repeat
from vyre_planner.when.rounds import Rounds, rounds_of
from vyre_planner.when.wall import DAY, MAX_MS, MIN_MS, instant_of, local_of, read_wall
from vyre_planner.when.zones import zone_of

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ESCAPES = str.maketrans({"\\": r"\\", ";": r"\;", ",": r"\,", "\n": r"\n"})
_PRIORITIES = (0, 9, 5, 1)
_STATUSES = {"open": "NEEDS-ACTION", "done": "COMPLETED", "cancelled": "CANCELLED"}
# How far ahead zones are spelled out, and the rounds of a rule that no RRULE can say.
_YEARS_AHEAD = 10


class Escaped(vText):
    r"""Text that is ready to be written. icalendar's own escaping breaks the line in C:\New."""

    def to_ical(self) -> bytes:
        return self.encode()


class Item(msgspec.Struct):
    id: str
    kind: str
    title: str | None = None
    state: str = "open"
    body: str | None = None
    list_: str | None = msgspec.field(default=None, name="list")
    tags: list[str] | None = None
    priority: int | None = None
    parent: str | None = None
    where: str | None = None
    at: int | None = None
    end: int | None = None
    all_day: bool | None = None
    tz: str | None = None
    wall: str | None = None
    day: str | None = msgspec.field(default=None, name="date")
    due: str | None = None
    repeat: Json | None = None
    paused: bool | str | None = None
    problem: str | None = None
    created: int = 0
    updated: int = 0
    done_at: int | None = None


class Writer:
    def __init__(self, job: Export) -> None:
        self._job = job
        self._first_days: dict[ZoneInfo, date] = {}
        self._horizon_ms = job.now_ms + _YEARS_AHEAD * 366 * DAY

    def zones(self) -> list[Component]:
        last = utc_of(self._horizon_ms).date()
        return [
            Timezone.from_tzinfo(zone, zone.key, first - timedelta(days=2), max(last, first))
            for zone, first in self._first_days.items()
        ]

    def component(self, item: Item) -> Component | None:
        component = _described(item)
        start = self._start(item, component)
        if item.kind == "todo":
            _add_todo(component, item, start)
        elif start is None or item.paused is True:
            return None
        elif item.kind == "event":
            _add_event(component, item, start, self._job.event_lead_min)
        else:
            _add(component, dtstart=start, transp="TRANSPARENT", x_vyre_kind=item.kind)
            _add_alarm(component, timedelta())
        return component

    def _start(self, item: Item, component: Component) -> Moment | None:
        """The item's first moment. Its rule, if it has one, is added to `component`."""
        zone = zone_of(item.tz or self._job.zone)
        is_day = item.all_day or (item.kind == "todo" and not item.wall and item.at is None)
        day = item.day or item.due
        moment = date.fromisoformat(day) if is_day and day else item.at and utc_of(item.at)
        rule = read_repeat(item.repeat) if item.repeat and item.state == "open" else None
        if not moment or rule is None or rule.from_:
            return moment or None
        wall = read_wall(item.wall) if item.wall else time()
        next_ms = item.at if isinstance(moment, datetime) else instant_of(moment, wall, zone)
        assert next_ms is not None
        rounds = rounds_of(rule, wall, zone)
        since_ms = (MIN_MS if rule.start else item.created) if item.kind == "event" else next_ms
        first_ms = rounds.after(min(since_ms, next_ms) - 1)
        if first_ms is None:
            return moment

        def shown(ms: int) -> Moment:
            return local_of(ms, zone).date() if is_day else utc_of(ms)

        self._add_rule(component, rule, rounds, first_ms, shown)
        if rounds.latest(next_ms) != next_ms:
            component.add("rdate", [moment])
        if is_day or rule.every in ("minute", "hour") or zone.key == "UTC":
            return shown(first_ms)
        start = wall_at(rounds, first_ms, wall, zone)
        self._first_days[zone] = min(start.date(), self._first_days.get(zone, date.max))
        return start

    def _add_rule(
        self,
        component: Component,
        rule: Repeat,
        rounds: Rounds,
        first_ms: int,
        shown: Callable[[int], Moment],
    ) -> None:
        if text := endless_rule(rule):
            parts = vRecur.from_ical(text)
            if has_end(rule):
                parts["UNTIL"] = [shown(rounds.latest(MAX_MS) or first_ms)]
            component.add("rrule", parts)
        elif listed := list(takewhile(self._horizon_ms.__gt__, rounds.following(first_ms))):
            component.add("rdate", list(map(shown, listed)))


def export(job: Export) -> str:
    writer = Writer(job)
    items = [item for page in job.pages for item in msgspec.json.decode(page, type=list[Item])]
    components = [writer.component(item) for item in items if not item.problem]
    calendar = _calendar([*writer.zones(), *filter(None, components)])
    calendar.add("x-wr-calname", "Planner")
    return str(calendar.to_ical(), "utf-8")


def meeting(job: Meeting) -> str:
    event = Event()
    _add(event, uid=job.uid, dtstamp=utc_of(job.now_ms), summary=job.title, location=job.where)
    _add(event, dtstart=utc_of(job.start_ms), dtend=utc_of(job.end_ms))
    if job.attendees and job.organizer:
        _add(event, organizer=f"mailto:{job.organizer}")
    for address in job.attendees:
        event.add("attendee", f"mailto:{address}", {"RSVP": "TRUE", "PARTSTAT": "NEEDS-ACTION"})
    return str(_calendar([event]).to_ical(), "utf-8")


def _calendar(components: list[Component]) -> Calendar:
    calendar = Calendar()
    _add(calendar, version="2.0", prodid="-//Vyre//Planner//EN")
    calendar.subcomponents += components
    return calendar


def _add(component: Component, **properties: object) -> None:
    for name, value in properties.items():
        if value:
            component.add(name.replace("_", "-"), _text(value) if type(value) is str else value)


def _text(*texts: str) -> Escaped:
    lines = (_CONTROLS.sub("", re.sub(r"\r\n?", "\n", text)) for text in texts)
    return Escaped(",".join(text.translate(_ESCAPES) for text in lines))


def _uid(id: str) -> str:
    return f"{id}@vyre-planner"


def _described(item: Item) -> Component:
    component = Todo() if item.kind == "todo" else Event()
    _add(component, uid=_uid(item.id), dtstamp=utc_of(item.updated), summary=item.title)
    _add(component, description=item.body, location=item.where, x_vyre_list=item.list_)
    _add(component, categories=item.tags and _text(*item.tags))
    _add(component, priority=_PRIORITIES[item.priority or 0])
    return component


def _add_todo(todo: Component, item: Item, due: Moment | None) -> None:
    _add(todo, status=_STATUSES[item.state], completed=item.done_at and utc_of(item.done_at))
    _add(todo, related_to=item.parent and _uid(item.parent))
    repeats = "RRULE" in todo or "RDATE" in todo
    rings = isinstance(due, datetime) and item.state == "open"
    if item.due and item.day and item.due != item.day and not repeats:
        _add(todo, due=date.fromisoformat(item.due))
        if rings and isinstance(due, datetime):
            _add_alarm(todo, due)
    else:
        # A rule counts from DTSTART, and so needs one.
        _add(todo, due=due, dtstart=repeats and due)
        if rings:
            _add_alarm(todo, timedelta(), RELATED="END")


def _add_event(event: Component, item: Item, start: Moment, lead_min: int) -> None:
    length = timedelta(milliseconds=item.end - item.at if item.end and item.at else 0)
    if isinstance(start, datetime):
        _add(
            event,
            dtstart=start,
            dtend=length and (start.astimezone(UTC) + length).astimezone(start.tzinfo),
        )
        _add_alarm(event, timedelta(minutes=-lead_min))
    else:
        _add(event, dtstart=start, dtend=start + timedelta(max(round(length / timedelta(1)), 1)))


def _add_alarm(component: Component, trigger: timedelta | datetime, **parameters: str) -> None:
    alarm = Alarm()
    _add(alarm, action="DISPLAY", description=component.get("SUMMARY", "Reminder"))
    if isinstance(trigger, datetime):
        parameters["VALUE"] = "DATE-TIME"
    alarm.add("trigger", trigger, parameters)
    component.add_component(alarm)
