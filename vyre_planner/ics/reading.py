"""VTODOs and VEVENTs as drafts of items. A series, with all its overrides, is one draft."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.ics import alarms
from vyre_planner.ics.components import Calendar, Component, value_of
from vyre_planner.ics.draft import Draft
from vyre_planner.ics.moments import Moment, day_of, later, wall_of, zone_in
from vyre_planner.ics.properties import Properties
from vyre_planner.ics.rounds import exceptions_are_a_rule, read_rounds
from vyre_planner.ics.rule import Rule, ending_at
from vyre_planner.ics.series import UNREADABLE, Series, Unreadable, events_in, is_override, todos_in
from vyre_planner.ics.zones import Zones, key_of
from vyre_planner.when.repeat import Repeat, read_repeat
from vyre_planner.when.zones import zone_of

PRODID = "-//Vyre//Planner//EN"

# Indexed by iCalendar's priority, where 0 is none and 1 the highest.
_PRIORITIES = (0, 3, 3, 3, 3, 2, 1, 1, 1, 1)
_NOT_KEPT = {
    "ATTACH": "attachments",
    "IMAGE": "images",
    "ATTENDEE": "attendees",
    "COMMENT": "comments",
    "CONFERENCE": "conference links",
    "CONTACT": "contacts",
    "GEO": "coordinates",
    "RESOURCES": "resources",
}


def read_draft(calendar: Calendar, zone: str, kind: str | None = None) -> Draft:
    """The first todo or event of a calendar, such as a CalDAV resource. Raises if unreadable.

    A time with no zone is in `zone`. `kind` reads a VTODO as a "reminder" or an "alarm".
    """
    zones = Zones(calendar.components, zone)
    for uid, components in chain(todos_in(calendar.components), events_in(calendar.components)):
        try:
            return _drafts_of(uid, components, zones, kind)[0]
        except (ValueError, OverflowError):
            raise bad_input("Its dates are out of range. Give years from 1000 to 9998.") from None
    raise bad_input("The calendar has no VTODO or VEVENT. Give one.")


def read_drafts(
    calendar: Calendar, zone: str, unreadable: Unreadable
) -> Iterator[tuple[Draft, Properties]]:
    """Every todo and then every event, each with the properties of its master or override."""
    zones = Zones(calendar.components, zone)
    for uid, components in chain(todos_in(calendar.components), events_in(calendar.components)):
        try:
            drafts = _drafts_of(uid, components, zones, None)
        except UNREADABLE as error:
            unreadable.add(uid, components, error)
        else:
            for draft, component in zip(drafts, components, strict=False):
                yield draft, Properties(component, zones)


def parent_of(todo: Component) -> str | None:
    for line in todo.lines.get("RELATED-TO", ()):
        uid = value_of(line)
        parameters = line[: len(line) - len(uid)].upper()
        if uid.strip() and ("RELTYPE" not in parameters or "PARENT" in parameters):
            return uid.strip()
    return None


def _drafts_of(
    uid: str, components: list[Component], zones: Zones, kind: str | None
) -> list[Draft]:
    """One draft, or with no master one for each override."""
    if not is_override(components[0]):
        return [_draft_of(uid, components, zones, kind)]
    return [_draft_of(uid, [override], zones, kind) for override in components]


def _draft_of(uid: str, components: list[Component], zones: Zones, kind: str | None) -> Draft:
    item = Properties(components[0], zones)
    draft = _one_round(uid, item, kind)
    if is_override(item.component):
        if item.parameter("RECURRENCE-ID", "RANGE"):
            raise exceptions_are_a_rule()
        draft.round = item.moment("RECURRENCE-ID")
    # Finishing a repeating todo would make its next round, and the file says that there is none.
    elif draft.state == "open" or (draft.kind == "event" and draft.at):
        _read_repeat(draft, item, components)
    draft.at = draft.at and _in_a_named_zone(draft.at, draft.repeat is not None)
    return draft


def _one_round(uid: str, item: Properties, kind: str | None) -> Draft:
    """A component by itself, with no repeat."""
    draft = _with_text(uid, item, kind)
    if item.component.name == "VTODO":
        _read_todo_times(draft, item)
    elif draft.state == "open" or "DTSTART" in item.component.lines:
        _read_event_times(draft, item)
    _report_losses(draft, item)
    return draft


def _read_repeat(draft: Draft, master: Properties, components: list[Component]) -> None:
    draft.repeat = _own_repeat(master)
    is_todo, names = master.component.name == "VTODO", master.component.lines.keys()
    if not (_has_rounds(master) or (not is_todo and (components[1:] or "EXDATE" in names))):
        return
    if draft.at is None:
        if text := master.component.raw("RRULE"):
            rule = Rule(text, datetime(2000, 1, 1), None)
            draft.repeat = Repeat(rrule=ending_at(rule.endless, rule.until))
        return
    # A todo's rule counts from DTSTART, and each round is due as long after as the first is.
    anchor = master.moment("DTSTART") or master.moment("DUE") or draft.at
    series = Series(draft.uid, components, master.zones, (anchor, anchor) if is_todo else None)
    overrides = {
        wall: _one_round(draft.uid, override, draft.kind)
        for wall, override in series.newest_overrides().items()
    }
    read_rounds(draft, series, overrides)


def _has_rounds(item: Properties) -> bool:
    return bool(item.component.raw("RRULE") or item.component.raw("RDATE"))


def _with_text(uid: str, item: Properties, kind: str | None) -> Draft:
    """All that does not depend on its times."""
    component = item.component
    own_kind = item.word("X-VYRE-KIND").lower()
    usual_kind = "todo" if component.name == "VTODO" else "event"
    draft = Draft(
        uid=uid,
        kind=own_kind if own_kind in ("alarm", "reminder") else kind or usual_kind,
        title=item.text("SUMMARY"),
        body=item.text("DESCRIPTION"),
        list_name=item.text("X-VYRE-LIST"),
        tags=item.texts("CATEGORIES"),
        priority=_PRIORITIES[min(component.number("PRIORITY"), 9)],
        sequence=component.number("SEQUENCE"),
    )
    if draft.kind in ("todo", "event"):
        draft.url, draft.where = item.text("URL").strip(), item.text("LOCATION")
    if draft.kind == "todo":
        draft.parent, draft.created = parent_of(component), _instant_in(item, "CREATED")
        # Our own export names its calendar, and each todo's list.
        if item.calendar.component.raw("PRODID") != PRODID:
            draft.list_name = draft.list_name or item.calendar.text("X-WR-CALNAME")
    if item.is_cancelled:
        draft.state = "cancelled"
    elif component.name == "VTODO" and _is_done(item):
        draft.state, draft.done_at = "done", _instant_in(item, "COMPLETED")
    return draft


def _is_done(todo: Properties) -> bool:
    if (status := todo.word("STATUS")) in ("NEEDS-ACTION", "IN-PROCESS", "COMPLETED"):
        return status == "COMPLETED"
    return bool(todo.word("COMPLETED")) or todo.component.number("PERCENT-COMPLETE") == 100


def _instant_in(item: Properties, name: str) -> datetime | None:
    """A time stamp. One that cannot be read is no reason to leave the item out."""
    with suppress(*UNREADABLE):
        if moment := item.moment(name, UTC):
            zone = zone_in(moment) or item.zones.floating
            return wall_of(moment, zone).replace(tzinfo=zone)
    return None


def _read_event_times(draft: Draft, event: Properties) -> None:
    start, end = event.span()
    draft.at, draft.end = start, end if draft.kind == "event" else None
    leads = [alarms.lead_of(alarm, start, end, start) for alarm in alarms.alarms_of(event)]
    if leads or event.word("X-VYRE-SILENT") == "TRUE":
        draft.alerts = leads


def _read_todo_times(draft: Draft, todo: Properties) -> None:
    start, due = _start_and_due(todo)
    is_in_series = _has_rounds(todo) or is_override(todo.component)
    if due is None and is_in_series:
        due = start
    draft.at = at = _todo_time(todo, start, due)
    if at:
        draft.alerts = [alarms.lead_of(alarm, start, due, at) for alarm in alarms.alarms_of(todo)]
    if draft.kind == "todo":
        draft.hidden_until = _hidden_until(todo, start, due)


def _start_and_due(todo: Properties) -> tuple[Moment | None, Moment | None]:
    start, length = todo.moment("DTSTART"), todo.duration("DURATION")
    return start, todo.moment("DUE") or (later(start, length) if start and length else None)


def _todo_time(todo: Properties, start: Moment | None, due: Moment | None) -> Moment | None:
    """Its due time. Without one, an alarm gives the time: any, or one set for its due day."""
    if isinstance(due, datetime):
        return due
    usable = (one for one in alarms.alarms_of(todo) if due is None or alarms.is_absolute(one))
    times = filter(None, (alarms.time_of(alarm, start, due) for alarm in usable))
    return max((moment for moment in times if due in (None, moment.date())), default=due)


def _hidden_until(todo: Properties, start: Moment | None, due: Moment | None) -> Moment | None:
    zone = zone_in(due) or todo.zones.floating
    # Apple's programs give every todo a DTSTART that is its DUE.
    if start and due and wall_of(start, zone) >= wall_of(due, zone):
        start = None
    # Ours says what a DTSTART cannot, unless another program has moved that since.
    own = todo.moment("X-VYRE-HIDDEN-UNTIL")
    if own and (start is None or day_of(own) == day_of(start)):
        return own
    return start


def _own_repeat(item: Properties) -> Repeat | None:
    """A repeat that no RRULE can say, as our own export carries it."""
    text = item.text("X-VYRE-REPEAT")
    if not text or "RRULE" in item.component.lines:
        return None
    try:
        return read_repeat(msgspec.json.decode(text))
    except msgspec.DecodeError:
        raise bad_input(f"Its X-VYRE-REPEAT {quoted(text)} cannot be read. Remove it.") from None


def _in_a_named_zone(moment: Moment, repeats: bool) -> Moment:
    """The planner knows only IANA zones. A single time in any other is taken as an instant."""
    if not isinstance(moment, datetime) or moment.tzinfo is UTC:
        return moment
    if key := key_of(moment.tzinfo, moment.year):
        named = moment.replace(tzinfo=zone_of(key))
        return named if repeats else moment.astimezone(named.tzinfo)
    if repeats:
        raise bad_input("It repeats in a time zone that matches no known one. Connect the file.")
    return moment.astimezone(UTC)


def _report_losses(draft: Draft, item: Properties) -> None:
    component = item.component
    lost = [name for key, name in _NOT_KEPT.items() if component.raw(key)]
    if draft.state == "open" and component.number("PERCENT-COMPLETE"):
        lost.append("percentage done")
    if draft.kind == "event" and item.word("TRANSP") == "TRANSPARENT" and zone_in(draft.at):
        lost.append("showing as free")
    if len(component.lines.get("RELATED-TO", ())) > (1 if draft.parent else 0):
        lost.append("links to other items")
    if any("PROXIMITY" in name for alarm in component.children for name in alarm.lines):
        lost.append("alarm for a place")
    if lost:
        draft.warnings.append(f"Not kept: its {', '.join(lost)}.")
