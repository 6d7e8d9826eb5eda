"""A series' RRULE, RDATEs, EXDATEs and overrides, as one item's repeat and exceptions."""

from collections.abc import Iterator
from datetime import UTC, datetime, time
from itertools import islice

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ics.draft import MAX_EXCEPTIONS, Draft, RoundException
from vyre_planner.ics.moments import Moment, day_of, later, moment_at, ms_of, wall_of, zone_in
from vyre_planner.ics.rule import Rule, ending_at
from vyre_planner.ics.series import Series
from vyre_planner.when.repeat import Repeat

# Rounds that are only listed are exceptions to a rule that has just the first.
_ONE_ROUND = "FREQ=DAILY;COUNT=1"


def read_rounds(draft: Draft, series: Series, overrides: dict[datetime, Draft]) -> None:
    """Give a master's draft its repeat and exceptions.

    `overrides` are drafts too, by the wall time of the round that each replaces. A draft that
    has a repeat already, from our own export, keeps it: its rounds are listed for other programs.
    """
    if series.exrules or any(one.parameter("RECURRENCE-ID", "RANGE") for one in series.overrides):
        raise exceptions_are_a_rule()
    _Rounds(draft, series, overrides).read()
    if len(draft.exceptions) > MAX_EXCEPTIONS:
        raise bad_input(f"It has over {MAX_EXCEPTIONS:,} exceptions. Connect the file instead.")


def exceptions_are_a_rule() -> PlannerError:
    return bad_input("Its exceptions are a rule of their own. Connect the file instead.")


class _Rounds:
    """Rounds are named by their wall times in the file, which count from DTSTART.

    The planner names a todo's round by its due time, which is `_offset` later.
    """

    def __init__(self, draft: Draft, series: Series, overrides: dict[datetime, Draft]) -> None:
        assert draft.at
        self._draft, self._series, self._overrides = draft, series, overrides
        self._zone = zone_in(draft.at)
        self._offset = wall_of(draft.at, self._zone or UTC) - self._due_wall(series.first)
        self._rule = series.rules[0] if series.rules else None
        self._last = self._rule.last() if self._rule else None
        listed = {series.first, *series.added, *overrides}
        for other in series.rules[1:]:
            listed.update(islice(other.rounds(other.start, other.last()), MAX_EXCEPTIONS + 2))
        self._unruled = {wall for wall in listed if not self._is_ruled(wall)}
        self._skipped = self._find_skipped()

    def read(self) -> None:
        draft, skipped = self._draft, self._skipped
        draft.round_sequences = {
            ms_of(self._moment(wall)): override.sequence
            for wall, override in self._overrides.items()
        }
        ruled = list(islice((w for w in self._ruled(self._series.first) if w not in skipped), 2))
        listed = sorted(self._unruled - skipped)
        if not (ruled or listed):
            self._finish()
        elif draft.repeat:
            self._start_at(listed[0])
            self._set_exceptions(listed[0], skipped, added=[])
        elif self._rule and len(ruled) > 1:
            self._read_rule(self._rule, ruled[0], listed)
        else:
            self._read_list(sorted(ruled + listed))

    def _read_rule(self, rule: Rule, first_left: datetime, listed: list[datetime]) -> None:
        draft = self._draft
        if draft.kind == "event":
            first = next(self._ruled(self._series.first))
        elif draft.kind == "todo":
            first = min([first_left, *listed])  # A todo stands for its earliest round.
        else:
            first = first_left
        endless = rule.shifted(self._offset)
        if endless is None:
            draft.warnings.append(
                "Its rule counts from its start date, and here from its due date, "
                "so later rounds may be due on other days."
            )
        last = self._last and self._last + self._offset
        draft.repeat = Repeat(rrule=ending_at(endless or rule.plain(), last))
        self._start_at(first)
        added = [wall for wall in listed if wall != first]
        self._set_exceptions(first, self._skipped - self._unruled, added)

    def _read_list(self, walls: list[datetime]) -> None:
        draft, (first, *added) = self._draft, walls
        self._start_at(first)
        if added:
            draft.repeat = Repeat(rrule=_ONE_ROUND)
            self._set_exceptions(first, set(), added)
        elif override := self._overrides.get(first):
            draft.title, draft.body = override.title or draft.title, override.body or draft.body
            draft.where = override.where or draft.where
            draft.at, draft.end = override.at or draft.at, override.end

    def _finish(self) -> None:
        """No round is left: the last was done, or all were cancelled."""
        done = [wall for wall, override in self._overrides.items() if override.state == "done"]
        self._draft.state, self._draft.repeat = "done" if done else "cancelled", None
        if done:
            self._start_at(max(done))
            self._draft.done_at = self._overrides[max(done)].done_at

    def _start_at(self, first: datetime) -> None:
        draft, series = self._draft, self._series
        if first == series.first:
            return
        draft.at = self._moment(first)
        if draft.end:
            draft.end = series.span_at(first)[1]
        if draft.hidden_until:
            draft.hidden_until += first.date() - series.first.date()

    def _set_exceptions(
        self, first: datetime, skipped: set[datetime], added: list[datetime]
    ) -> None:
        exceptions = [
            RoundException(ms_of(self._moment(wall)), skipped=True)
            for wall in skipped
            if wall >= first
        ]
        exceptions += [self._exception_at(wall, added=True) for wall in added]
        for wall in self._overrides.keys() - self._skipped - set(added):
            exception = self._exception_at(wall, added=False)
            if wall >= first and exception != RoundException(exception.round):
                exceptions.append(exception)
        self._draft.exceptions = sorted(exceptions, key=lambda exception: exception.round)

    def _exception_at(self, wall: datetime, added: bool) -> RoundException:
        """Only what differs from the series."""
        draft, round = self._draft, self._moment(wall)
        exception = RoundException(ms_of(round), added=added)
        override = self._overrides.get(wall)
        at = override.at or round if override else round
        end = override.end if override else self._series.added.get(wall)
        if isinstance(at, datetime) != isinstance(round, datetime):
            self._warn(f"Its round of {wall.date()} cannot differ from the rest in being all day.")
            at, end = round + (day_of(at) - day_of(round)), None
        if ms_of(at) != exception.round:
            exception.at = ms_of(at)
        if draft.end and end and ms_of(end) != ms_of(later(at, self._series.length)):
            exception.end = ms_of(end)
        if override:
            self._read_text(exception, override)
        return exception

    def _read_text(self, exception: RoundException, override: Draft) -> None:
        draft = self._draft
        override.title = override.title.strip() or draft.title
        override.fit_text()
        for name in ("title", "body", "where"):
            text = getattr(override, name)
            if text and text.strip() != getattr(draft, name).strip():
                setattr(exception, name, text)
        if set(override.alerts or ()) - set(draft.alerts or ()):
            self._warn("One round has alerts of its own, and gets those of the series.")
        for warning in override.warnings:
            self._warn(warning)

    def _warn(self, warning: str) -> None:
        if warning not in self._draft.warnings:
            self._draft.warnings.append(warning)

    def _find_skipped(self) -> set[datetime]:
        """The rounds that are excluded, cancelled or, in a todo, done."""
        walls = {wall for wall in self._unruled if self._series.is_excluded(wall)}
        for excluded in self._series.excluded:
            if isinstance(excluded, datetime):
                walls.update(self._ruled(excluded, excluded))
            else:
                day = (datetime.combine(excluded, edge) for edge in (time.min, time.max))
                walls.update(self._ruled(*day))
        return walls | {wall for wall, one in self._overrides.items() if one.state != "open"}

    def _ruled(self, low: datetime, high: datetime | None = None) -> Iterator[datetime]:
        last = min(filter(None, (self._last, high)), default=None)
        return self._rule.rounds(low, last) if self._rule else iter(())

    def _is_ruled(self, wall: datetime) -> bool:
        return next(self._ruled(wall, wall), None) is not None

    def _due_wall(self, wall: datetime) -> datetime:
        """On the clock of the due time, whose zone may differ from DTSTART's."""
        return wall_of(self._series.moment(wall), self._zone or self._series.zone or UTC)

    def _moment(self, wall: datetime) -> Moment:
        return moment_at(self._due_wall(wall) + self._offset, self._zone)
