"""An item's rounds in iCalendar's terms, from which other programs get the same moments."""

from datetime import date, datetime, time, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

import msgspec

from vyre_planner.ics.draft import RoundException
from vyre_planner.ics.moments import Moment, ms_of, utc_of
from vyre_planner.when.as_rrule import endless_rule
from vyre_planner.when.repeat import Repeat
from vyre_planner.when.rounds import Rounds, rounds_of
from vyre_planner.when.rrule import read_rrule
from vyre_planner.when.series import RRuleRounds
from vyre_planner.when.wall import DAY, MAX_MS, MIN_MS, instant_of, local_of
from vyre_planner.when.zones import zone_of


class _Progress(msgspec.Struct):
    spent_s: list[int] = []
    """The seconds of rounds that were answered ahead. Only `archive.export` tells them."""


class ItemView(msgspec.Struct, kw_only=True):
    """What is written of an item, as `planner.get` or `archive.export` gives it."""

    id: str
    kind: str
    title: str
    body: str | None = None
    state: str = "open"
    list_name: str | None = msgspec.field(default=None, name="list")
    tags: tuple[str, ...] = ()
    priority: int = 0
    parent: str | None = None
    url: str | None = None
    where: str | None = None
    at: int | None = None
    round: int | None = None
    end: int | None = None
    date: str | None = None
    wall: str | None = None
    tz: str = "UTC"
    all_day: bool = False
    hidden_until: int | str | None = None
    repeat: Repeat | None = None
    exceptions: list[RoundException] = []
    alerts: list[int] | None = None
    paused: bool | str | None = None
    created: int = 0
    updated: int = 0
    done_at: int | None = None
    progress: _Progress = msgspec.field(default_factory=_Progress)

    @property
    def is_timed(self) -> bool:
        return self.at is not None and not self.all_day

    @property
    def position_ms(self) -> int | None:
        """Its time, or its date's midnight in UTC."""
        return ms_of(date.fromisoformat(self.date)) if self.at is None and self.date else self.at

    def moment(self, ms: int) -> Moment:
        """A single time. UTC needs no VTIMEZONE, but days counted back from it need the zone."""
        if not self.is_timed:
            return utc_of(ms).date()
        if self.hidden_until or any(lead and lead % 1440 == 0 for lead in self.alerts or ()):
            local = local_of(ms, zone_of(self.tz))
            # iCalendar cannot name the second of a repeated hour.
            return utc_of(ms) if local.fold else local
        return utc_of(ms)


class Recurrence(msgspec.Struct):
    start: Moment
    rule: str | None
    """With no COUNT or UNTIL. None if no RRULE can say it."""
    until: Moment | None = None
    added: list[Moment] = []
    skipped: list[Moment] = []
    changed: list[tuple[Moment, RoundException]] = []


def recurrence_of(item: ItemView, horizon_ms: int) -> Recurrence | None:
    """None if it has only one known round. A rule that no RRULE can say is listed to the horizon.

    An event starts at its first round, and anything else at its first that is still to ring.
    """
    repeat, position_ms = item.repeat, item.position_ms
    if repeat is None or repeat.from_ or item.state != "open" or position_ms is None:
        return None
    wall, zone = _clock_of(item)
    rounds = rounds_of(repeat, wall, zone)
    first_ms = _first_round(item, rounds, position_ms)
    if first_ms is None:
        return None

    def moment(ms: int) -> Moment:
        return _round_moment(item, rounds, ms)

    recurrence = Recurrence(moment(first_ms), endless_rule(repeat))
    if recurrence.rule is None:
        recurrence.added = [*map(moment, takewhile(horizon_ms.__gt__, rounds.following(first_ms)))]
    elif _has_end(repeat):
        recurrence.until = _until(item, rounds.latest(MAX_MS) or first_ms)
    for exception in _exceptions_of(item, rounds):
        if exception.round < first_ms and not exception.added:
            continue
        if exception.skipped:
            recurrence.skipped.append(moment(exception.round))
            continue
        if exception.added:
            recurrence.added.append(moment(exception.round))
        if exception != RoundException(exception.round, added=exception.added):
            recurrence.changed.append((moment(exception.round), exception))
    return recurrence


def _exceptions_of(item: ItemView, rounds: Rounds) -> list[RoundException]:
    """A round that was answered ahead does not ring, so it is written as skipped."""
    # An event that has been answered still takes place.
    answered = set() if item.kind == "event" else {s * 1000 for s in item.progress.spent_s}
    exceptions = {
        ms: RoundException(ms, skipped=True) for ms in answered if rounds.latest(ms) == ms
    }
    for one in item.exceptions:
        is_answered = (one.round if one.at is None else one.at) in answered
        exceptions[one.round] = RoundException(one.round, skipped=True) if is_answered else one
    return [exceptions[ms] for ms in sorted(exceptions)]


def _clock_of(item: ItemView) -> tuple[time, ZoneInfo]:
    """The time of day and zone of its rule. Dates alone are counted in UTC."""
    if not item.wall:
        return time(), zone_of("UTC")
    wall, zone = time.fromisoformat(item.wall), zone_of(item.tz)
    # The tools give `wall` to the minute, so its seconds come from a round of the rule.
    is_added = any(one.added and one.round == item.round for one in item.exceptions)
    if item.round is not None and not is_added:
        wall = wall.replace(second=local_of(item.round, zone).second)
    return wall, zone


def _first_round(item: ItemView, rounds: Rounds, position_ms: int) -> int | None:
    if item.kind == "event":
        return rounds.after(MIN_MS - DAY)
    moved = [one for one in item.exceptions if one.at is not None and not one.added]
    if item.kind == "todo":
        own_ms = next((one.round for one in moved if one.at == position_ms), position_ms)
        return own_ms if rounds.after(own_ms - 1) is not None else None
    pending = [one.round for one in moved if (one.at or 0) >= position_ms]
    return rounds.after(min([position_ms, *pending]) - 1) or rounds.latest(position_ms)


def _has_end(repeat: Repeat) -> bool:
    parts = read_rrule(repeat.rrule) if repeat.rrule else repeat
    return bool(repeat.until or repeat.count or parts.until or parts.count)


def _until(item: ItemView, ms: int) -> Moment:
    return utc_of(ms) if item.is_timed else utc_of(ms).date()


def _round_moment(item: ItemView, rounds: Rounds, ms: int) -> Moment:
    """A round as its rule has it. One that a DST gap moved would move all later ones with it."""
    wall, zone = _clock_of(item)
    if not item.wall:
        return utc_of(ms).date()
    if zone.key == "UTC" or (item.repeat and item.repeat.every in ("minute", "hour")):
        return utc_of(ms)
    local = local_of(ms, zone)
    if rounds.after(ms - 1) != ms:
        return local
    if isinstance(rounds, RRuleRounds):
        return (rounds.wall_after(ms - 1) or local).replace(tzinfo=zone)
    # A gap just before midnight moves a round to the next day.
    is_next_day = instant_of(local.date(), wall, zone) != ms
    return datetime.combine(local.date() - timedelta(days=1 if is_next_day else 0), wall, zone)
