"""The components that share a UID, read as one series on the wall clock of its own zone."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.ics.components import Component, by_uid
from vyre_planner.ics.draft import Skipped
from vyre_planner.ics.moments import Moment, later, length_of, moment_at, wall_of, zone_in
from vyre_planner.ics.properties import Properties
from vyre_planner.ics.rule import CostlyRule, Rule
from vyre_planner.ics.zones import Zones

UNREADABLE = (PlannerError, ValueError, OverflowError)
"""What reading one component may raise. The last two come from dates out of range."""

_MAX_COSTLY_RULES = 30


class Series:
    """`master` has the rule, and each of `overrides` replaces the round of its RECURRENCE-ID.

    `span` is the start and end of the first round, where that is not DTSTART to DTEND.
    """

    def __init__(
        self,
        uid: str,
        components: list[Component],
        zones: Zones,
        span: tuple[Moment, Moment] | None = None,
    ) -> None:
        parts = [Properties(component, zones) for component in components]
        self.uid = uid
        self.overrides = [part for part in parts if is_override(part.component)]
        self.master = next((part for part in parts if not is_override(part.component)), None)
        self.start, self.end = span or (self.master or parts[0]).span()
        self.zone = zone_in(self.start)
        self.first = wall_of(self.start, self.zone or UTC)
        self.length = length_of(self.start, self.end)
        self.rules = self._rules("RRULE")
        self.exrules = self._rules("EXRULE")
        self.added = {self.wall(start): end for start, end in self._periods("RDATE")}
        self.excluded = {
            self.wall(start) if isinstance(start, datetime) else start
            for start, _ in self._periods("EXDATE")
        }
        """Wall times, and dates on which every round is excluded."""
        if self.rules and all(rule.until and rule.until < self.first for rule in self.rules):
            self.excluded.add(self.first)

    @property
    def is_single(self) -> bool:
        return not (self.rules or self.added or self.overrides or self.excluded)

    def wall(self, moment: Moment) -> datetime:
        """A reference to a round, as a wall time, though it may be written another way."""
        if not isinstance(moment, datetime):
            return datetime.combine(moment, self.first.time())
        if self.zone:
            return wall_of(moment, self.zone)
        return datetime.combine(day_meant_by(moment), time())

    def replaced_by(self, override: Properties) -> datetime:
        return self.wall(override.moment("RECURRENCE-ID", self.zone, bool(self.zone)) or self.start)

    def newest_overrides(self) -> dict[datetime, Properties]:
        """By the wall time of the round that each replaces."""
        oldest_first = sorted(self.overrides, key=lambda one: one.component.number("SEQUENCE"))
        return {self.replaced_by(override): override for override in oldest_first}

    def moment(self, wall: datetime) -> Moment:
        return moment_at(wall, self.zone)

    def span_at(self, wall: datetime) -> tuple[Moment, Moment]:
        start, end = self.moment(wall), self.added.get(wall)
        return start, end if end and self.zone else later(start, self.length)

    def walls(self, low: datetime, high: datetime) -> set[datetime]:
        """The starts that the rules give in a span, and every one that is listed."""
        given = {wall for rule in self.rules for wall in rule.between(low, high)}
        taken = {wall for rule in self.exrules for wall in rule.between(low, high)}
        return (given | set(self.added)) - taken

    def is_excluded(self, wall: datetime) -> bool:
        return wall in self.excluded or wall.date() in self.excluded

    def _rules(self, name: str) -> list[Rule]:
        texts = [text for _, text in self.master.values(name)] if self.master else []
        return [Rule(text, self.first, self.zone) for text in dict.fromkeys(texts)]

    def _periods(self, name: str) -> Iterator[tuple[Moment, Moment | None]]:
        return self.master.periods(name, self.zone, bool(self.zone)) if self.master else iter(())


class Unreadable:
    """The series of one file that are left out, each with its reason."""

    def __init__(self) -> None:
        self.skipped: list[Skipped] = []
        self._costly = 0

    def add(self, uid: str, components: list[Component], error: Exception) -> None:
        """Refuses the whole file if finding such errors would take too long."""
        reason = error if isinstance(error, PlannerError) else "Its dates are out of range."
        name = quoted(components[0].raw("SUMMARY") or uid)
        self.skipped.append(Skipped(uid, f"{name} is left out. {reason}"))
        if isinstance(error, CostlyRule):
            self._costly += 1
        if self._costly > _MAX_COSTLY_RULES:
            raise bad_input(
                f"The calendar has over {_MAX_COSTLY_RULES} rules that never match or give too "
                f"many occurrences. Correct or remove them. One is {name}: {reason}"
            )


def is_override(component: Component) -> bool:
    return bool(component.raw("RECURRENCE-ID"))


def day_meant_by(moment: datetime) -> Moment:
    """Outlook names a whole day by its local midnight in UTC, which in the east is the eve."""
    is_east = moment.tzinfo is UTC and moment.hour > 12
    return moment.date() + timedelta(days=1 if is_east else 0)


def events_in(components: list[Component]) -> Iterator[tuple[str, list[Component]]]:
    """Each event's UID and components, of which one at most is not an override."""
    for uid, group in by_uid(components, "VEVENT").items():
        overrides = [component for component in group if is_override(component)]
        masters = [component for component in group if not is_override(component)]
        newest = max((master.number("SEQUENCE") for master in masters), default=0)
        # Some feeds give one UID to many events. Only a higher SEQUENCE marks a revision.
        by_start: dict[str, Component] = {}
        for master in masters:
            if master.number("SEQUENCE") == newest:
                by_start.setdefault(master.raw("DTSTART").upper(), master)
        yield uid, [*by_start.values()][:1] + overrides
        yield from ((f"{uid}/{start}", [master]) for start, master in [*by_start.items()][1:])


def todos_in(components: list[Component]) -> Iterator[tuple[str, list[Component]]]:
    """Each todo's UID and components, of which only the first may not be an override."""
    for uid, group in by_uid(components, "VTODO").items():
        masters = [component for component in group if not is_override(component)]
        newest = sorted(masters, key=lambda master: -master.number("SEQUENCE"))[:1]
        yield uid, newest + [component for component in group if is_override(component)]
