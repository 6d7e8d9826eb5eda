"""VTODOs and VEVENTs as drafts of items. A series, with all its overrides, is one draft."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import chain, islice

import msgspec

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.ics import alarms
from vyre_planner.ics.components import Calendar, Component, value_of
from vyre_planner.ics.draft import MAX_EXCEPTIONS, Draft, RoundException
from vyre_planner.ics.moments import Moment, day_of, later, moment_at, ms_of, wall_of, zone_in
from vyre_planner.ics.properties import Properties
from vyre_planner.ics.rule import Rule, ending_at
from vyre_planner.ics.series import UNREADABLE, Series, Unreadable, events_in, is_override, todos_in
from vyre_planner.ics.zones import Zones, key_of
from vyre_planner.when.repeat import Repeat, read_repeat
from vyre_planner.when.zones import zone_of

PRODID = "-//Vyre//Planner//EN"

# Indexed by iCalendar's priority, where 0 is none and 1 the highest.
_PRIORITIES = (0, 3, 3, 3, 3, 2, 1, 1, 1, 1)
_ONE_ROUND = "FREQ=DAILY;COUNT=1"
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
) -> Iterator[tuple[Draft, Component]]:
    """Every todo and then every event, each with its first component."""
    zones = Zones(calendar.components, zone)
    for uid, components in chain(todos_in(calendar.components), events_in(calendar.components)):
        try:
            drafts = _drafts_of(uid, components, zones, None)
        except UNREADABLE as error:
            unreadable.add(uid, components, error)
        else:
            yield from ((draft, components[0]) for draft in drafts)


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
    master = Properties(components[0], zones)
    draft = _with_text(uid, master, kind)
    if is_override(master.component):
        if master.parameter("RECURRENCE-ID", "RANGE"):
            raise _exceptions_are_a_rule()
        draft.round = master.moment("RECURRENCE-ID")
    if master.component.name == "VTODO":
        _read_todo(draft, master, components)
    elif draft.state == "open" or "DTSTART" in master.component.lines:
        _read_event(draft, master, components)
    if len(draft.exceptions) > MAX_EXCEPTIONS:
        raise bad_input(f"It has over {MAX_EXCEPTIONS:,} exceptions. Connect the file instead.")
    draft.at = draft.at and _in_a_named_zone(draft.at, draft.repeat is not None)
    _report_losses(draft, master)
    return draft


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


def _read_event(draft: Draft, master: Properties, components: list[Component]) -> None:
    series = Series(draft.uid, components, master.zones)
    draft.at = series.start
    draft.end = series.end if draft.kind == "event" else None
    draft.alerts = _event_alerts(master)
    if draft.round is None and not series.is_single:
        _read_rounds(draft, series, _Rounds(series, series.zone))


def _event_alerts(event: Properties) -> list[int] | None:
    start, end = event.span()
    leads = [alarms.lead_of(alarm, start, end, start) for alarm in alarms.alarms_of(event)]
    return leads or ([] if event.word("X-VYRE-SILENT") == "TRUE" else None)


def _read_todo(draft: Draft, master: Properties, components: list[Component]) -> None:
    start, due = _start_and_due(master)
    # Finishing a repeat would make its next round, and the file says that there is none.
    rule_text = master.component.raw("RRULE") if draft.state == "open" else ""
    has_rounds = bool(rule_text) or (draft.state == "open" and "RDATE" in master.component.lines)
    draft.at = at = _todo_time(master, start, due or (start if has_rounds else None))
    if at:
        draft.alerts = [alarms.lead_of(one, start, due, at) for one in alarms.alarms_of(master)]
    if draft.kind == "todo":
        draft.hidden_until = _hidden_until(master, start, due, has_rounds)
    if at and has_rounds and draft.round is None:
        # The rule counts from DTSTART, and each round is due as long after as the first is.
        anchor = start or due or at
        series = Series(draft.uid, components, master.zones, (anchor, anchor))
        zone = zone_in(at)
        offset = wall_of(at, zone or UTC) - wall_of(anchor, zone or series.zone or UTC)
        _read_rounds(draft, series, _Rounds(series, zone, offset))
    elif rule_text and at is None:
        draft.repeat = Repeat(rrule=Rule(rule_text, datetime(2000, 1, 1), None).endless)
    elif draft.state == "open":
        draft.repeat = _own_repeat(master)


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


def _hidden_until(
    todo: Properties, start: Moment | None, due: Moment | None, has_rounds: bool
) -> Moment | None:
    zone = zone_in(due) or todo.zones.floating
    # Apple's programs give every todo a DTSTART that is its DUE.
    if start and (wall_of(start, zone) >= wall_of(due, zone) if due else has_rounds):
        start = None
    # Ours says what a DTSTART cannot, unless another program has moved that since.
    own = todo.moment("X-VYRE-HIDDEN-UNTIL")
    if own and (start is None or wall_of(own, zone).date() == wall_of(start, zone).date()):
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


class _Rounds:
    """A series' rounds, by their wall times in the file, and where each falls for the planner.

    A todo's round is its due time, which is `offset` after the time that the file names it by.
    """

    def __init__(
        self, series: Series, zone: tzinfo | None, offset: timedelta = timedelta()
    ) -> None:
        if series.exrules or any(o.parameter("RECURRENCE-ID", "RANGE") for o in series.overrides):
            raise _exceptions_are_a_rule()
        self._series, self._zone, self.offset = series, zone, offset
        self.rule = series.rules[0] if series.rules else None
        self.last = self.rule.last() if self.rule else None
        self.overrides = series.newest_overrides()
        listed = {series.first, *series.added, *self.overrides}
        for other in series.rules[1:]:
            listed.update(islice(other.rounds(other.start, other.last()), MAX_EXCEPTIONS + 1))
        self.extra = sorted(wall for wall in listed if not self.is_ruled(wall))
        """The rounds that the rule does not give."""

    def ruled(self, low: datetime, high: datetime | None = None) -> Iterator[datetime]:
        last = min(filter(None, (self.last, high)), default=None)
        return self.rule.rounds(low, last) if self.rule else iter(())

    def is_ruled(self, wall: datetime) -> bool:
        return next(self.ruled(wall, wall), None) is not None

    def skipped(self) -> set[datetime]:
        """The rounds that are excluded, cancelled or, in a todo, done."""
        walls = {wall for wall in self.extra if self._series.is_excluded(wall)}
        for excluded in self._series.excluded:
            if isinstance(excluded, datetime):
                walls.update(self.ruled(excluded, excluded))
            else:
                day = (datetime.combine(excluded, edge) for edge in (time.min, time.max))
                walls.update(self.ruled(*day))
        return walls | {
            wall
            for wall, override in self.overrides.items()
            if override.is_cancelled or (override.component.name == "VTODO" and _is_done(override))
        }

    def moment(self, wall: datetime) -> Moment:
        moment = self._series.moment(wall)
        zone = self._zone
        return moment_at(wall_of(moment, zone or self._series.zone or UTC) + self.offset, zone)


def _read_rounds(draft: Draft, series: Series, rounds: _Rounds) -> None:
    """Give a draft its repeat and exceptions, and start it at its first round that is on."""
    assert series.master
    skipped = rounds.skipped()
    extra = [wall for wall in rounds.extra if wall not in skipped]
    ruled = list(islice((w for w in rounds.ruled(series.first) if w not in skipped), 2))
    if not (ruled or extra):
        return _finish(draft, rounds)
    # An event's rule keeps its own start. A todo stands for its earliest round.
    first = min(ruled[:1] + extra) if draft.kind == "todo" or not ruled else ruled[0]
    if draft.kind == "event" and len(ruled) > 1:
        first = next(rounds.ruled(series.first))
    extra = [wall for wall in extra if wall != first]
    _start_at(draft, series, rounds, first)
    draft.round_sequences = {
        ms_of(rounds.moment(wall)): override.component.number("SEQUENCE")
        for wall, override in rounds.overrides.items()
    }
    if own := _own_repeat(series.master):
        # Its rounds are listed only for other programs.
        draft.repeat, extra = own, []
        skipped |= {wall for wall in series.excluded if isinstance(wall, datetime)}
    elif rounds.rule and [wall for wall in ruled if wall != first]:
        draft.repeat = Repeat(rrule=_rule_text(draft, rounds.rule, rounds))
        skipped = set(filter(rounds.is_ruled, skipped))
    elif extra:
        draft.repeat, skipped = Repeat(rrule=_ONE_ROUND), set()
    else:
        return _apply_override(draft, rounds.overrides.get(first))
    changed = (wall for wall in rounds.overrides if wall >= first or wall in extra)
    walls = {*(wall for wall in skipped if wall >= first), *extra, *changed}
    if not own:
        walls -= set(rounds.extra) - {first, *extra}
    exceptions = (_exception_at(w, draft, series, rounds, w in skipped, w in extra) for w in walls)
    draft.exceptions = sorted(filter(None, exceptions), key=lambda exception: exception.round)
    return None


def _finish(draft: Draft, rounds: _Rounds) -> None:
    """No round is left: the last was done, or all were cancelled."""
    done = [(wall, one) for wall, one in rounds.overrides.items() if _is_done(one)]
    if done:
        wall, last = max(done, key=lambda pair: pair[0])
        draft.at = rounds.moment(wall)
        draft.state, draft.done_at = "done", _instant_in(last, "COMPLETED")
    else:
        draft.state = "cancelled"


def _start_at(draft: Draft, series: Series, rounds: _Rounds, first: datetime) -> None:
    if first == series.first:
        return
    draft.at = rounds.moment(first)
    if draft.end:
        draft.end = series.span_at(first)[1]
    if draft.hidden_until:
        draft.hidden_until += day_of(first) - day_of(series.first)


def _rule_text(draft: Draft, rule: Rule, rounds: _Rounds) -> str:
    endless = rule.shifted(rounds.offset)
    if endless is None:
        draft.warnings.append(
            "Its rule counts from its start date, and here from its due date, "
            "so later rounds may be due on other days."
        )
    return ending_at(endless or rule.plain(), rounds.last and rounds.last + rounds.offset)


def _apply_override(draft: Draft, override: Properties | None) -> None:
    """A series of one round is a plain item, as its override has it."""
    if override is None:
        return
    draft.title = override.text("SUMMARY") or draft.title
    draft.body = override.text("DESCRIPTION") or draft.body
    if draft.kind in ("todo", "event"):
        draft.where = override.text("LOCATION") or draft.where
    at, end = _times_in(override)
    draft.at, draft.end = at or draft.at, draft.end and end


def _times_in(override: Properties) -> tuple[Moment | None, Moment | None]:
    if override.component.name == "VEVENT":
        return override.span()
    start, due = _start_and_due(override)
    return _todo_time(override, start, due) if due else None, None


def _exception_at(
    wall: datetime, draft: Draft, series: Series, rounds: _Rounds, skipped: bool, added: bool
) -> RoundException | None:
    """Only what differs from the series. None if nothing does."""
    round_ms = ms_of(rounds.moment(wall))
    if skipped:
        return RoundException(round_ms, skipped=True)
    exception = RoundException(round_ms, added=added)
    override = rounds.overrides.get(wall)
    at, end = _times_in(override) if override else (None, series.added.get(wall))
    if at and isinstance(at, datetime) != isinstance(draft.at, datetime):
        draft.warnings.append(
            f"Its round of {wall.date()} is whole days and the series is not, or the reverse. "
            "That round keeps the series' form."
        )
        at, end = rounds.moment(datetime.combine(day_of(at), wall.time()) - rounds.offset), None
    at = at or rounds.moment(wall)
    if ms_of(at) != round_ms:
        exception.at = ms_of(at)
    if draft.end and end and ms_of(end) != ms_of(later(at, series.length)):
        exception.end = ms_of(end)
    if override:
        _read_round_text(exception, draft, override)
    return exception if exception != RoundException(round_ms) else None


def _read_round_text(exception: RoundException, draft: Draft, override: Properties) -> None:
    own = _with_text(draft.uid, override, draft.kind)
    own.title = own.title or draft.title
    own.fields()  # Cuts its text to the limits.
    exception.title = own.title if own.title != draft.title.strip() else None
    exception.body = own.body if own.body and own.body != draft.body else None
    exception.where = own.where if own.where and own.where != draft.where.strip() else None
    if override.component.name == "VEVENT":
        alerts = _event_alerts(override)
        if alerts and set(alerts) != set(draft.alerts or ()):
            own.warnings.append("One round has alerts of its own. It gets those of the series.")
    draft.warnings += [warning for warning in own.warnings if warning not in draft.warnings]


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


def _exceptions_are_a_rule() -> PlannerError:
    return bad_input("Its exceptions are a rule of their own. Connect the file instead.")
