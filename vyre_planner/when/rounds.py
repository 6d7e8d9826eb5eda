"""When a repeat comes round.

`anchor` gives a rule its start and time of day, once. `rounds_of` then computes every round from
that start, and never from the round before, so that rounds cannot drift.
"""

from datetime import date, datetime, time
from functools import lru_cache
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.when.days import day_in_month, days_of, month_of
from vyre_planner.when.repeat import FREQ, Repeat, read_start, repeat_data
from vyre_planner.when.rrule import RRule, read_rrule
from vyre_planner.when.series import (
    FIRST_DAY,
    HORIZON_YEARS,
    LAST_DAY,
    DayRounds,
    ElapsedRounds,
    Rounds,
    RRuleRounds,
)
from vyre_planner.when.wall import (
    DAY,
    HOUR,
    MAX_MS,
    MIN_MS,
    MINUTE,
    instant_of,
    iso_ms,
    iso_text,
    local_of,
    ms_of,
)

__all__ = ["Rounds", "after_done", "anchor", "rounds_of"]

_ELAPSED_MS = {"minute": MINUTE, "hour": HOUR}
_BEFORE_ANY_ROUND = MIN_MS - DAY


def anchor(
    rule: Repeat, wall: time | None, zone: ZoneInfo, now_ms: int, first_ms: int | None = None
) -> tuple[Repeat, time]:
    """Fix a rule's start and time of day, so that its rounds no longer depend on the present.

    What the rule lacks comes from its `start`, else from `first_ms`, else from now.
    """
    if first_ms is not None and not MIN_MS <= first_ms <= MAX_MS:
        raise bad_input(f"{quoted(first_ms)} is out of range. Give a year from 1000 to 9998.")
    if rule.every in _ELAPSED_MS:
        rule, wall = _anchor_elapsed(rule, wall, zone, now_ms, first_ms)
    else:
        rule, wall = _anchor_days(rule, wall, zone, now_ms, first_ms)
    if rounds_of(rule, wall, zone).after(_BEFORE_ANY_ROUND) is None:
        raise _no_rounds_error(rule)
    return rule, wall


@lru_cache(maxsize=8192)
def rounds_of(rule: Repeat, wall: time, zone: ZoneInfo) -> Rounds:
    """The rounds of an anchored rule."""
    if rule.start is None and _needs_start(rule):
        raise bad_input(f"The repeat {quoted(repeat_data(rule))} needs a start. Give it a date.")
    if rule.every in _ELAPSED_MS:
        return ElapsedRounds(
            iso_ms(rule.start or ""), _step_ms(rule), _end_ms(rule, zone), rule.count
        )
    start = datetime.combine(date.fromisoformat(rule.start) if rule.start else FIRST_DAY, wall)
    if rule.rrule or rule.nth:
        return RRuleRounds(_as_rrule(rule, start), start, zone, _last_day(rule))
    return DayRounds(days_of(rule, start.date()), start, zone, _last_day(rule), rule.count)


def after_done(rule: Repeat, wall: time, zone: ZoneInfo, done_ms: int) -> int | None:
    """The next round of a rule that counts from completion. The caller keeps the count."""
    if rule.every in _ELAPSED_MS:
        found = done_ms + _step_ms(rule)
        return found if found <= _end_ms(rule, zone) else None
    done = local_of(done_ms, zone).date()
    if rule.days or rule.day:
        return _named_day_after(rule, wall, zone, done)
    days = days_of(rule, done)
    # A weekend is no working day, so the count runs from its Friday.
    if rule.every == "weekday" and done.weekday() > 4:
        days = days_of(rule, date.fromordinal(done.toordinal() + 4 - done.weekday()))
    day = days.day_at(days.index_from(done.toordinal() + 1))
    if day > _last_day(rule).toordinal():
        return None
    return instant_of(date.fromordinal(day), wall, zone)


def _named_day_after(rule: Repeat, wall: time, zone: ZoneInfo, done: date) -> int | None:
    """The first of the days that the rule names, once all but one of its intervals have passed."""
    if rule.every == "week":
        waited = done.toordinal() + 7 * (rule.interval - 1)
    else:
        months = (rule.interval - 1) * (12 if rule.every == "year" else 1)
        waited = day_in_month(month_of(done.toordinal()) + months, done.day)
    if waited >= LAST_DAY.toordinal():
        return None
    start = rule.start if rule.every == "year" else None
    each = replace(rule, interval=1, count=None, from_=None, start=start or done.isoformat())
    return rounds_of(each, wall, zone).after(instant_of(date.fromordinal(waited), wall, zone))


def _anchor_elapsed(
    rule: Repeat, wall: time | None, zone: ZoneInfo, now_ms: int, first_ms: int | None
) -> tuple[Repeat, time]:
    step_ms = _step_ms(rule)
    if wall is None and first_ms is not None:
        clock = _wall_of(local_of(first_ms, zone))
    else:
        clock = wall or time(0)
    if rule.start:
        start = read_start(rule.start)
        start_ms = ms_of(
            start if isinstance(start, datetime) else datetime.combine(start, clock), zone
        )
    elif first_ms is not None:
        start_ms = first_ms
    elif wall is not None:
        start_ms = instant_of(local_of(now_ms, zone).date(), wall, zone)
        start_ms += max(0, (now_ms - start_ms) // step_ms + 1) * step_ms
    else:
        start_ms = now_ms + step_ms
    if start_ms > MAX_MS:
        raise _no_rounds_error(rule)
    return replace(rule, start=iso_text(start_ms)), _wall_of(local_of(start_ms, zone))


def _anchor_days(
    rule: Repeat, wall: time | None, zone: ZoneInfo, now_ms: int, first_ms: int | None
) -> tuple[Repeat, time]:
    first = None if first_ms is None else local_of(first_ms, zone)
    given = _local_start(rule.start, zone) if rule.start else first
    timed = given if isinstance(given, datetime) else first
    now = local_of(now_ms, zone)
    if wall is None:
        wall = _wall_of(timed) if timed else _wall_from_rrule(rule, None if given else now)
    start = datetime.combine(given or now, wall.replace(microsecond=0, fold=0))
    if start.date() > LAST_DAY:
        raise _no_rounds_error(rule)
    rule_given, rule = rule, _with_start_day(rule, start.date())
    if given is None:
        start = _first_round(rule_given, start, zone, now_ms)
        if rule.every == "year" and not (rule.day or rule.nth) and start.day != now.day:
            rule = replace(rule, day=now.day)  # 29 February, first met in a common year.
    anchored, wall = replace(rule, start=start.date().isoformat()), start.time()
    if rule_given.start or _needs_start(rule):
        return anchored, wall
    # The start is kept only if it holds back a round that would otherwise come sooner.
    soonest = rounds_of(anchored, wall, zone).after(now_ms)
    same = soonest is not None and soonest == rounds_of(rule, wall, zone).after(now_ms)
    return rule if same else anchored, wall


def _local_start(text: str, zone: ZoneInfo) -> date | datetime:
    start = read_start(text)
    if not isinstance(start, datetime) or start.tzinfo is None:
        return start
    if not isinstance(start.tzinfo, ZoneInfo) or start.tzinfo.key == "UTC":
        return start.astimezone(zone)
    seasons = [start, *(start.replace(month=month, day=1) for month in range(1, 13))]
    if any(moment.utcoffset() != zone.utcoffset(moment) for moment in seasons):
        raise bad_input(
            f"The repeat starts in {start.tzinfo.key}, but the item is in {zone.key}. "
            f'Give tz "{start.tzinfo.key}", or take the zone off the start.'
        )
    return start


def _wall_from_rrule(rule: Repeat, now: datetime | None) -> time:
    """The time of day of a rule that was given none: only an rrule can do without."""
    parts = read_rrule(rule.rrule) if rule.rrule else None
    if parts and parts.within_day and now and not parts.byhour:
        return time(now.hour, now.minute)
    if parts and (parts.byhour or parts.within_day):
        return time(min(parts.byhour, default=0), min(parts.byminute, default=0))
    raise bad_input(
        f"The repeat {quoted(repeat_data(rule))} has no time of day. "
        'Give wall, such as "07:00", or a first time in at.'
    )


def _with_start_day(rule: Repeat, start: date) -> Repeat:
    """A weekly or monthly rule that names no day takes that of its start."""
    if rule.from_:
        return rule
    if rule.every == "week" and not rule.days:
        return replace(rule, days=(start.isoweekday() % 7,))
    if rule.every == "month" and not (rule.day or rule.nth):
        return replace(rule, day=start.day)
    return rule


def _first_round(rule: Repeat, today: datetime, zone: ZoneInfo, now_ms: int) -> datetime:
    """Where a rule with no start begins: "every other Tuesday" is first the coming Tuesday."""
    if rule.rrule or rule.nth:
        parts = replace(_as_rrule(rule, today), count=None, until=None)
        if not parts.within_day:
            parts = replace(parts, interval=1)
        found = RRuleRounds(parts, today, zone, LAST_DAY).wall_after(now_ms)
        if found is None:
            raise _no_rounds_error(rule)
        return found
    # "Every 6 months" names no day, so it is first today or in six months, and not next month.
    dayless = rule.every in ("week", "month", "year") and not (rule.days or rule.day)
    days = days_of(rule if dayless else replace(rule, interval=1), today.date())
    first_day = today.toordinal() if ms_of(today, zone) > now_ms else today.toordinal() + 1
    day = days.day_at(days.index_from(first_day))
    return datetime.combine(date.fromordinal(day), today.time())


def _needs_start(rule: Repeat) -> bool:
    """Whether its rounds depend on where it starts, as those of "every Monday" do not."""
    if rule.interval > 1 or rule.count or rule.from_:
        return True
    return not (
        rule.every in ("day", "weekday")
        or (rule.every == "week" and rule.days)
        or (rule.every == "month" and (rule.day or rule.nth))
    )


def _as_rrule(rule: Repeat, start: date) -> RRule:
    if rule.rrule:
        parts = read_rrule(rule.rrule)
        return replace(parts, count=rule.count or parts.count)
    return RRule(
        FREQ[rule.every or ""],
        interval=rule.interval,
        count=rule.count,
        byday=tuple(((day - 1) % 7, rule.nth or 0) for day in rule.days),
        bymonth=(start.month,) if rule.every == "year" else (),
    )


def _no_rounds_error(rule: Repeat) -> PlannerError:
    since = f" from {rule.start}" if rule.start else ""
    return bad_input(
        f"The repeat {quoted(rule.rrule or repeat_data(rule))} never comes round{since}: "
        f"it ends before it begins, or no time in {HORIZON_YEARS} years fits it. "
        "Check its start, its until and the days it names."
    )


def _wall_of(moment: datetime) -> time:
    return time(moment.hour, moment.minute, moment.second)


def _step_ms(rule: Repeat) -> int:
    return rule.interval * _ELAPSED_MS[rule.every or ""]


def _last_day(rule: Repeat) -> date:
    return min(date.fromisoformat(rule.until), LAST_DAY) if rule.until else LAST_DAY


def _end_ms(rule: Repeat, zone: ZoneInfo) -> int:
    return instant_of(date.fromordinal(_last_day(rule).toordinal() + 1), time(0), zone) - 1
