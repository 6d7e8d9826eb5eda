"""The components that share a UID, read as one event on the wall clock of its own zone."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.ical.jobs import Skipped
from vyre_planner.ics.components import Component, by_uid
from vyre_planner.ics.properties import Moment, Properties, later, ms_of, wall_of
from vyre_planner.ics.rule import Rule
from vyre_planner.ics.zones import Zones

UNREADABLE = (PlannerError, ValueError, OverflowError)


class Series:
    def __init__(self, uid: str, components: list[Component], zones: Zones) -> None:
        events = [Properties(component, zones) for component in components]
        self.uid = uid
        self.overrides = [event for event in events if event.component.raw("RECURRENCE-ID")]
        self.master = next((e for e in events if not e.component.raw("RECURRENCE-ID")), None)
        self.start, self.end = (self.master or events[0]).span()
        self.zone: tzinfo | None = getattr(self.start, "tzinfo", None)
        self.first = wall_of(self.start, self.zone or UTC)
        self.length = length_of(self.start, self.end)
        self.rules = self._rules("RRULE")
        self.exrules = self._rules("EXRULE")
        self.added = {self.wall(start): end for start, end in self._periods("RDATE")}
        self.excluded = {
            self.wall(start) if isinstance(start, datetime) else start
            for start, _ in self._periods("EXDATE")
        }
        """Wall times, and dates on which all is excluded."""
        if self.rules and all(rule.until and rule.until < self.first for rule in self.rules):
            self.excluded.add(self.first)

    @property
    def is_single(self) -> bool:
        return not (self.rules or self.added or self.overrides or self.excluded)

    def wall(self, moment: Moment) -> datetime:
        """A reference to an occurrence, as a wall time, though it may be written another way."""
        if not isinstance(moment, datetime):
            return datetime.combine(moment, self.first.time())
        if self.zone:
            return wall_of(moment, self.zone)
        is_east = moment.tzinfo is UTC and moment.hour > 12
        return datetime.combine(moment.date() + timedelta(days=is_east), time())

    def replaced_by(self, change: Properties) -> datetime:
        return self.wall(change.moment("RECURRENCE-ID", self.zone, bool(self.zone)) or self.start)

    def moment(self, wall: datetime) -> Moment:
        return wall.replace(tzinfo=self.zone) if self.zone else wall.date()

    def span_at(self, wall: datetime) -> tuple[Moment, Moment]:
        start, end = self.moment(wall), self.added.get(wall)
        return start, end if end and self.zone else later(start, self.length)

    def walls(self, low: datetime, high: datetime) -> set[datetime]:
        """The starts that the rules give in a span, and every one that is listed."""
        given = {wall for rule in self.rules for wall in rule.between(low, high)}
        taken = {wall for rule in self.exrules for wall in rule.between(low, high)}
        return (given | set(self.added)) - taken

    def is_round(self, wall: datetime) -> bool:
        return any(rule.between(wall, wall) for rule in self.rules)

    def _rules(self, name: str) -> list[Rule]:
        texts = [text for _, text in self.master.values(name)] if self.master else []
        return [Rule(text, self.first, self.zone) for text in dict.fromkeys(texts)]

    def _periods(self, name: str) -> Iterator[tuple[Moment, Moment | None]]:
        return self.master.periods(name, self.zone, bool(self.zone)) if self.master else iter(())


def length_of(start: date, end: date) -> timedelta:
    """Whole days if the two are at one time of day, else the time that passes."""
    on_the_wall = end - start
    return timedelta(milliseconds=ms_of(end) - ms_of(start)) if on_the_wall.seconds else on_the_wall


def stamp_of(moment: date) -> str:
    if isinstance(moment, datetime):
        return f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"
    return f"{moment:%Y%m%d}"


def events_in(components: list[Component]) -> Iterator[tuple[str, list[Component]]]:
    """Each event's UID and components, of which one at most is not a changed occurrence."""
    for uid, group in by_uid(components, "VEVENT").items():
        changes = [component for component in group if component.raw("RECURRENCE-ID")]
        masters = [component for component in group if not component.raw("RECURRENCE-ID")]
        newest = max((component.number("SEQUENCE") for component in masters), default=0)
        # Some feeds give one UID to many events. Only a higher SEQUENCE marks a revision.
        starts: dict[str, Component] = {}
        for component in masters:
            if component.number("SEQUENCE") == newest:
                starts.setdefault(component.raw("DTSTART").upper(), component)
        yield uid, [*starts.values()][:1] + changes
        yield from ((f"{uid}/{start}", [component]) for start, component in [*starts.items()][1:])


def skipped(uid: str, components: list[Component], error: Exception) -> Skipped:
    reason = error if isinstance(error, PlannerError) else "Its dates are out of range."
    return Skipped(uid, f"{quoted(components[0].raw('SUMMARY') or uid)} is left out. {reason}")
