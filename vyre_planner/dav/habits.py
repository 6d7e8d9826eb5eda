"""How clients say "done", "dismissed" and "snoozed". Pure: it only compares texts.

| Client | Ticking a repeating todo uploads |
|---|---|
| Tasks.org | The same todo, open, due at its next round |
| Thunderbird, jtx Board | The same todo, with a completed override for the round |
| todoman | The todo completed, and the next round under a new UID |
| Apple Reminders | A completed todo and an open one, either of which may be the new UID |
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from vyre_planner.dav.patching import Document
from vyre_planner.dav.reading import FIRST_TRUE_YEAR
from vyre_planner.ics import alarms
from vyre_planner.ics.components import Component
from vyre_planner.ics.draft import Draft
from vyre_planner.ics.moments import moment_at, ms_of, utc_of, wall_of, zone_in
from vyre_planner.ics.properties import Properties
from vyre_planner.ics.rule import Rule
from vyre_planner.ics.series import UNREADABLE
from vyre_planner.when.rrule import RRule, read_rrule


class Tick(NamedTuple):
    """Rounds of a repeat were completed."""

    times: list[int]
    """When each was, by the client's clock."""
    moved_on: bool
    """The resource now stands for the next round, and not for the completed one."""


class Answer(NamedTuple):
    """An alarm was dismissed or snoozed."""

    at: int
    snooze_until: int | None


def tick_in(old: Document, new: Document, before: Draft, after: Draft, now: int) -> Tick | None:
    if before.repeat is None or before.state != "open" or before.kind == "event":
        return None
    edited = _edit_time(old, new, now)
    completed = sorted(min(at, now) for at in _times(new, new.parts, "COMPLETED"))
    overridden = [one for one in new.overrides if one.raw("STATUS") == "COMPLETED"]
    is_later = bool(before.at and after.at and ms_of(after.at) > ms_of(before.at))
    if after.state == "done":
        return Tick(completed or [edited], moved_on=False)
    if after.state != "open" or not is_later:
        return None
    if overridden:
        return Tick(completed or [edited], moved_on=True)
    return Tick([edited], moved_on=True) if _is_next_round(before, after, edited) else None


def is_same_round(one: Draft, other: Draft) -> bool:
    """Whether two todos of one title are the client's and the planner's copy of a round.

    Open ones need only be of one series: each side may have chosen another round as the next.
    """
    if one.state != other.state or one.at is None or other.at is None:
        return False
    if one.state != "open":
        return ms_of(one.at) == ms_of(other.at)
    first, last = sorted((one, other), key=due_ms)
    if first.repeat is None or _endless(first) != _endless(last):
        return False
    return next(_rounds(first, due_ms(last)), None) == due_ms(last)


def due_ms(draft: Draft) -> int:
    return ms_of(draft.at) if draft.at else 0


def answer_in(old: Document, new: Document, now: int) -> Answer | None:
    acknowledged = max(_acknowledged(new), default=0)
    is_acknowledged = acknowledged > max(_acknowledged(old), default=0)
    until = max(_snoozes(new) - _snoozes(old), default=None)
    if not (is_acknowledged or until):
        return None
    return Answer(min(acknowledged, now) if is_acknowledged else _edit_time(old, new, now), until)


def _is_next_round(before: Draft, after: Draft, edited: int) -> bool:
    """The round after the one that was due, or the first after the tick. Any other is a move."""
    if any(one.added and one not in before.exceptions for one in after.exceptions):
        return False
    skipped = {one.round for one in before.exceptions if one.skipped}
    for since in (due_ms(before), max(due_ms(before), edited)):
        rounds = (ms for ms in _rounds(before, since + 1) if ms not in skipped)
        if next(rounds, None) == due_ms(after):
            # A todo with one round left is read as a one-off.
            is_last = after.repeat is None and next(rounds, None) is None
            return is_last or _rule(before) == _rule(after)
    return False


def _rule(draft: Draft) -> RRule | None:
    return read_rrule(draft.repeat.rrule) if draft.repeat and draft.repeat.rrule else None


def _endless(draft: Draft) -> RRule | None:
    rule = _rule(draft)
    return rule and replace(rule, until=None, count=None)


def _rounds(draft: Draft, from_ms: int) -> Iterator[int]:
    if not (draft.at and draft.repeat and draft.repeat.rrule):
        return
    zone = zone_in(draft.at)
    rule = Rule(draft.repeat.rrule, wall_of(draft.at, zone or UTC), zone)
    for wall in rule.rounds(wall_of(utc_of(from_ms), zone or UTC), rule.last()):
        if (ms := ms_of(moment_at(wall, zone))) >= from_ms:
            yield ms


def _edit_time(old: Document, new: Document, now: int) -> int:
    """When the client says that it made this change. A stamp that it left alone says nothing."""
    for name in ("LAST-MODIFIED", "DTSTAMP"):
        if stamps := _times(new, new.parts, name) - _times(old, old.parts, name):
            return min(max(stamps), now)
    return now


def _acknowledged(document: Document) -> set[int]:
    alarms = [alarm for part in document.parts for alarm in part.children]
    by_apple = _times(document, alarms, "ACKNOWLEDGED")
    return by_apple | _times(document, document.parts, "X-MOZ-LASTACK")


def _snoozes(document: Document) -> set[int]:
    found: set[int] = set()
    for part in document.parts:
        # Thunderbird adds the round to the name.
        for name in (name for name in part.lines if name.startswith("X-MOZ-SNOOZE-TIME")):
            found |= _times(document, [part], name)
        # Apple adds an alarm that points to the one that was snoozed.
        related = (alarm for alarm in part.children if "RELATED-TO" in alarm.lines)
        timed = [one for one in related if alarms.is_absolute(Properties(one, document.zones))]
        found |= _times(document, timed, "TRIGGER")
    return found


def _times(document: Document, components: Iterable[Component], name: str) -> set[int]:
    found = set()
    for component in components:
        with suppress(*UNREADABLE):
            moment = Properties(component, document.zones).moment(name, UTC)
            if isinstance(moment, datetime) and moment.year >= FIRST_TRUE_YEAR:
                found.add(ms_of(moment))
    return found
