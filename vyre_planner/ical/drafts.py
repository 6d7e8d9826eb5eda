"""A file's todos and events as inputs of `planner.add`."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

import msgspec

from vyre_planner.errors import bad_input
from vyre_planner.ical.jobs import Draft, Drafted, Json, Wanted
from vyre_planner.ical.parts import parent_of, parents_first
from vyre_planner.ical.stretches import stretches
from vyre_planner.ics.components import Component, by_uid, read_calendar
from vyre_planner.ics.moments import Moment, later, ms_of, stamp_of, wall_of
from vyre_planner.ics.properties import Properties
from vyre_planner.ics.rule import Rule
from vyre_planner.ics.series import UNREADABLE, Series, Unreadable, events_in
from vyre_planner.ics.zones import Zones, key_of
from vyre_planner.model.item import MAX_BODY, MAX_TAGS, MAX_TITLE
from vyre_planner.when.wall import iso_text

_LIST, _TAG = 80, 40
_MOST_ITEMS, _MOST_ALARMS = 1000, 5
# By iCalendar's priority, where 0 is none and 1 the highest.
_PRIORITIES = (0, 3, 3, 3, 3, 2, 1, 1, 1, 1)


def draft(job: Draft) -> Drafted:
    components = read_calendar(job.text).components
    zones, drafted = Zones(components, job.zone), Drafted([], (unreadable := Unreadable()).skipped)
    todos = [(_todo, *group) for group in parents_first(by_uid(components, "VTODO"))]
    for read, uid, group in [*todos, *((_event, *group) for group in events_in(components))]:
        try:
            drafted.wanted.append(msgspec.Raw(msgspec.msgpack.encode(read(uid, group, zones))))
        except UNREADABLE as error:
            unreadable.add(uid, group, error)
    return drafted


def _todo(uid: str, components: list[Component], zones: Zones) -> Wanted:
    component = max(
        components, key=lambda one: (not one.raw("RECURRENCE-ID"), one.number("SEQUENCE"))
    )
    event = Properties(component, zones)
    if event.is_cancelled:
        raise bad_input("It is cancelled.")
    done = event.word("STATUS") == "COMPLETED" or bool(component.raw("COMPLETED"))
    done = done and event.word("STATUS") not in ("NEEDS-ACTION", "IN-PROCESS")
    # Finishing a repeat would make its next round, and the file says that there is none.
    rule = "" if done else component.raw("RRULE")
    due, alarms = _due_and_alarms(event, rule)
    at = _todo_time(due, alarms, repeats=bool(rule))
    words = _words(event)
    items = {"": {"kind": "todo", **words, **(_repeating(at, rule) if at else {})}}
    if at and not (rule or done):
        reminder = {"kind": "reminder", "title": words["title"]}
        early = (one for one in alarms[:_MOST_ALARMS] if _is_before(one, at))
        items |= {stamp_of(one): reminder | _time(one, None) for one in early}
    return Wanted(uid, items, parent_of(component), done)


def _todo_time(due: Moment | None, alarms: list[datetime], repeats: bool) -> Moment | None:
    """A todo has one time, at which it rings, and its earlier alarms become reminders.

    An alarm on its day is that time if it has no other, or if it repeats: a repeating reminder
    would ring on whether or not the todo is done.
    """
    if isinstance(due, datetime) and not repeats:
        return due
    return next((one for one in alarms if due is None or _day(one) == _day(due)), due)


def _is_before(alarm: datetime, at: Moment) -> bool:
    return alarm < at if isinstance(at, datetime) else alarm.date() < at


def _due_and_alarms(event: Properties, rule: str) -> tuple[Moment | None, list[datetime]]:
    start, length = event.moment("DTSTART"), event.duration("DURATION")
    due = event.moment("DUE") or (later(start, length) if start and length else None)
    due = due or (start if rule else None)
    return due, sorted(_alarms(event, start or due, due or start))


def _alarms(event: Properties, start: Moment | None, due: Moment | None) -> Iterator[datetime]:
    zone = getattr(due, "tzinfo", event.zones.floating)
    for alarm in (
        Properties(one, event.zones) for one in event.component.children if one.name == "VALARM"
    ):
        base = due if alarm.parameter("TRIGGER", "RELATED") == "END" else start
        # Apple writes "no alarm" as one with no action, set in 1976.
        if alarm.word("ACTION") == "NONE" or alarm.word("TRIGGER").startswith("1976"):
            continue
        if "P" not in alarm.word("TRIGGER"):
            moment = alarm.moment("TRIGGER")
        elif base and (lead := alarm.duration("TRIGGER")) is not None:
            moment = later(wall_of(base, zone).replace(tzinfo=zone), lead)
        else:
            continue
        if isinstance(moment, datetime):
            yield moment.astimezone(zone)


def _repeating(start: Moment, rule: str) -> Json:
    zone = getattr(start, "tzinfo", None)
    rounds = stretches(Rule(rule, wall_of(start, zone or UTC), zone), ()) if rule else iter(())
    return _time(start, next((text for _, text in rounds), None))


def _event(uid: str, components: list[Component], zones: Zones) -> Wanted:
    series = Series(uid, components, zones)
    ranges = [change.parameter("RECURRENCE-ID", "RANGE") for change in series.overrides]
    if series.exrules or any(ranges):
        raise bad_input("Its exceptions are a rule of their own. Connect the file instead.")
    items = dict(_regular(series)) | dict(_changed(series))
    if not items:
        raise bad_input("It is cancelled, or has no occurrence.")
    if len(items) > _MOST_ITEMS:
        raise bad_input(f"It has over {_MOST_ITEMS:,} exceptions. Connect the file instead.")
    return Wanted(uid, items)


def _regular(series: Series) -> Iterator[tuple[str, Json]]:
    if series.master is None or series.master.is_cancelled:
        return
    exceptions = series.excluded | set(map(series.replaced_by, series.overrides))
    starts: dict[datetime, str | None] = {
        wall: None
        for wall in (series.first, *series.added)
        if exceptions.isdisjoint((wall, wall.date()))
        and not any(r.between(wall, wall) for r in series.rules)
    }
    starts |= {wall: text for rule in series.rules for wall, text in stretches(rule, exceptions)}
    for wall, rule in starts.items():
        span = (series.start, series.end) if wall == series.first else series.span_at(wall)
        yield "" if wall == series.first else stamp_of(span[0]), _item(series.master, *span, rule)


def _changed(series: Series) -> Iterator[tuple[str, Json]]:
    revisions = sorted(series.overrides, key=lambda change: change.component.number("SEQUENCE"))
    for wall, change in {series.replaced_by(change): change for change in revisions}.items():
        if not change.is_cancelled and wall not in series.excluded:
            name = "" if wall == series.first else stamp_of(series.moment(wall))
            yield name, _item(change, *change.span(), None)


def _item(event: Properties, start: Moment, end: Moment, rule: str | None) -> Json:
    fields = _words(event) | _time(start, rule)
    if (kind := event.word("X-VYRE-KIND").lower()) in ("alarm", "reminder"):
        return fields | {"kind": kind}
    where = event.text("LOCATION").strip()[:MAX_TITLE]
    span = (
        {"end": _instant(end)} if isinstance(end, datetime) else {"end": str(end), "all_day": True}
    )
    return fields | span | {"kind": "event"} | ({"where": where} if where else {})


def _words(event: Properties) -> Json:
    priority = event.component.number("PRIORITY")
    tags = dict.fromkeys(tag[:_TAG] for tag in event.texts("CATEGORIES"))
    fields = {
        "title": event.text("SUMMARY").strip()[:MAX_TITLE] or "(no title)",
        "body": event.text("DESCRIPTION")[:MAX_BODY],
        "list": event.text("X-VYRE-LIST")[:_LIST],
        "tags": list(tags)[:MAX_TAGS],
        "priority": _PRIORITIES[min(priority, 9)],
    }
    return {name: value for name, value in fields.items() if value}


def _time(start: Moment, rule: str | None) -> Json:
    repeat = {"repeat": {"rrule": rule}} if rule else {}
    if not isinstance(start, datetime):
        return {"date": str(start)} | repeat
    # A single time in UTC is only an instant, and is shown in the person's own zone.
    key = key_of(start.tzinfo, start.year) if rule or start.tzinfo is not UTC else None
    if rule and key is None:
        raise bad_input("It repeats in a time zone that matches no known one. Connect the file.")
    if rule:
        return {"date": str(start.date()), "wall": str(start.time()), "tz": key} | repeat
    return {"at": _instant(start)} | ({"tz": key} if key else {})


def _instant(moment: datetime) -> str:
    return iso_text(ms_of(moment))


def _day(moment: Moment) -> date:
    return moment.date() if isinstance(moment, datetime) else moment
