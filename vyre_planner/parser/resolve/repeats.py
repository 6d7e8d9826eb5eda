"""A meaning that repeats, to a rule: first its pattern, then where it starts and ends."""

from datetime import date, time, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from vyre_planner.errors import PlannerError
from vyre_planner.parser.ast import (
    Dates,
    Day,
    Every,
    Meaning,
    Month,
    Nth,
    Numeric,
    Shifted,
    Span,
    Unresolved,
    Week,
    Weekdays,
)
from vyre_planner.parser.resolve.clocks import DEFAULT_MS, wall_of
from vyre_planner.parser.resolve.dates import dates_of, first_date, in_order, moved
from vyre_planner.parser.resolve.moment import TOO_FAR, Present, day_of, present_at, resolve
from vyre_planner.parser.resolve.patterns import STEP_MS, pattern_of
from vyre_planner.when.repeat import Repeat, read_repeat, repeat_data
from vyre_planner.when.rounds import Rounds, anchor, rounds_of
from vyre_planner.when.rrule import MAX_COUNT
from vyre_planner.when.wall import MINUTE, instant_of, iso_ms, local_of


def rule_of(meaning: Meaning, now: Present, from_today: bool = False) -> tuple[Repeat, time | None]:
    """The rule, not yet anchored, and its time of day if one was said.

    `from_today` is for a new item, which has no date of its own to count from.
    """
    try:
        meaning = with_period_as_limits(meaning, now)
        rule, wall = pattern_of(meaning, now)
        rule = with_start(rule, wall, meaning, now)
        if from_today:
            rule = counted_from_today(rule, wall, now)
        return with_end(rule, wall, meaning, now), wall
    except OverflowError:
        raise Unresolved(TOO_FAR) from None
    except PlannerError as error:
        raise Unresolved(f"cannot repeat. {error}") from None


_TWO_STARTS = 'could begin on two days. Try "every day starting 5 may".'


def with_period_as_limits(meaning: Meaning, now: Present) -> Meaning:
    """The meaning, with a week or a month as a start and an end: "daily in june"."""
    within = meaning.within
    if within is None or isinstance(meaning.day, Dates | Nth):
        return meaning
    if isinstance(meaning.every, Every) and meaning.every.unit in ("month", "year"):
        raise Unresolved('does not say which day. Try "every year on 5 june".')
    if meaning.start or meaning.until:
        raise Unresolved(_TWO_STARTS)
    today = now.today
    if isinstance(within, Week):
        first = now.first_date(within)
        last = first + timedelta(6)
    else:
        last = now.first_date(Dates((-1,), within))
        first = last.replace(day=1)
    return replace(meaning, within=None, start=as_day(max(first, today)), until=as_day(last))


def as_day(day: date) -> Dates:
    return Dates((day.day,), Month(day.month, day.year))


def rounds_since(meaning: Meaning, now: Present) -> int:
    """The instant that a new repeat's rounds come after. "Starting now" takes in this minute."""
    return now.ms - now.ms % MINUTE - 1 if meaning.starts_now else now.ms


def anchored(rule: Repeat, wall: time | None, now: Present) -> tuple[Repeat, time]:
    own_time = rule.every in STEP_MS or any(
        part in (rule.rrule or "") for part in ("BYHOUR", "HOURLY", "MINUTELY")
    )
    if wall is None and not own_time and "T" not in (rule.start or ""):
        wall = wall_of(DEFAULT_MS)
    try:
        return anchor(rule, wall, now.zone, now.ms)
    except PlannerError as error:
        raise Unresolved(f"cannot repeat. {error}") from None


def with_start(rule: Repeat, wall: time | None, meaning: Meaning, now: Present) -> Repeat:
    """The rule with the start that was said, or that its day implies."""
    if rule.start or rule.every in STEP_MS:
        return rule
    day, start = day_of(meaning), _start(meaning, wall, now)
    day = in_order(day, now.locale) if isinstance(day, Numeric) else day
    if isinstance(day, Dates | Nth) and rule.every == "year":
        start = _first_yearly(day, start, wall, now)
    elif day and _is_one_day(day, rule):
        if start or isinstance(day, Shifted):
            raise Unresolved(_TWO_STARTS)
        start = now.first_date(day)
    elif start and rule.interval > 1 and day and not _has_year(meaning.start):
        # "Every other tuesday from thursday" begins with the Tuesday after, not the one after that.
        eve = replace(now, ms=max(now.ms, instant_of(start, time(0), now.zone) - 1))
        return anchored(rule, wall, eve)[0]
    return replace(rule, start=start.isoformat()) if start else rule


def counted_from_today(rule: Repeat, wall: time | None, now: Present) -> Repeat:
    """Start a rule today. "Every 6 months" names no day, so it is first today or in 6 months."""
    dayless = rule.every in ("week", "month", "year") and not (rule.days or rule.day)
    if rule.start or rule.interval == 1 or not dayless:
        return rule
    today = now.today
    rule, pinned_wall = anchored(replace(rule, start=today.isoformat()), wall, now)
    if not _is_gone(today, wall, now):
        return rule
    first_ms = rounds_of(rule, pinned_wall, now.zone).after(now.ms) or now.ms
    return replace(rule, start=local_of(first_ms, now.zone).date().isoformat())


def _start(meaning: Meaning, wall: time | None, now: Present) -> date | None:
    today, said = now.today, meaning.start
    if meaning.offset:
        if meaning.offset.ms or said:
            raise Unresolved(_TWO_STARTS)
        return moved(today, meaning.offset)
    if isinstance(said, Weekdays) and said.weeks_ahead is None:
        dates = dates_of(said, today, now.locale)
        return next(day for day in dates if not _is_gone(day, wall, now))
    # "From march", said in March, is not next year's.
    whole_month = isinstance(said, Dates) and said.days == (1,) and said.month == Month(today.month)
    return now.first_date(said, today.replace(day=1) if whole_month else today) if said else None


def _is_gone(day: date, wall: time | None, now: Present) -> bool:
    all_day = wall is None and now.kind in ("todo", "event")
    return not all_day and instant_of(day, wall or wall_of(DEFAULT_MS), now.zone) <= now.ms


def _is_one_day(day: Day, rule: Repeat) -> bool:
    """Whether the day is where the rule begins, and not a day that it comes round on."""
    if isinstance(day, Weekdays):
        return day.weeks_ahead is not None
    if isinstance(day, Dates | Nth) and (rule.every == "month" or "THLY" in (rule.rrule or "")):
        return day.month != Month()
    return "YEARLY" not in (rule.rrule or "")


def _has_year(day: Day | None) -> bool:
    return isinstance(day, Dates) and day.month.year is not None


def _first_yearly(
    day: Dates | Nth, start: date | None, wall: time | None, now: Present
) -> date | None:
    number = day.month.number
    if number is None or (isinstance(day, Nth) and start and start.month == number):
        return start
    one = replace(day, days=day.days[:1]) if isinstance(day, Nth) else day
    if one == Dates((29,), Month(2)):
        one = Dates((-1,), Month(2))
    found = first_date(one, start or now.today, now.locale)
    if start is None and _is_gone(found, wall, now) and found == now.today:
        return first_date(one, found + timedelta(1), now.locale)
    return found


def with_end(rule: Repeat, wall: time | None, meaning: Meaning, now: Present) -> Repeat:
    """The rule with the end that was said."""
    today, until, count = now.today, None, meaning.count
    if meaning.until:
        start = date.fromisoformat(rule.start[:10]) if rule.start else today
        until = now.first_date(meaning.until, since=max(start, today))
    elif rule.every in STEP_MS and (meaning.end or meaning.length):
        count = _rounds_within(rule, wall, meaning, now)
    elif rule.every in STEP_MS and meaning.day:
        until = now.first_date(meaning.day)
    elif meaning.length and not meaning.length.ms:
        rounds = rounds_of(*anchored(rule, wall, now), now.zone)
        first_ms = rounds.after(rounds_since(meaning, now)) or now.ms
        until, count = _end_of_course(rounds, first_ms, meaning.length, now.zone)
        count = count or meaning.count
    if until is None and count is None:
        return rule
    return read_repeat(repeat_data(rule) | {"until": until and until.isoformat(), "count": count})


def _end_of_course(
    rounds: Rounds, first_ms: int, length: Span, zone: ZoneInfo
) -> tuple[date | None, int | None]:
    """Its last day, or else its count: twice a day for 7 days is 14, even from an evening."""
    first = local_of(first_ms, zone)
    day_after = moved(first.date(), length)
    end_ms = instant_of(day_after, first.time(), zone)
    if (rounds.latest(end_ms - 1) or 0) < instant_of(day_after, time(0), zone):
        return day_after - timedelta(1), None
    within = takewhile(lambda ms: ms < end_ms, rounds.following(first_ms - 1))
    count = sum(1 for _ in islice(within, MAX_COUNT + 1))
    return (None, count) if count <= MAX_COUNT else (day_after, None)


def _rounds_within(rule: Repeat, wall: time | None, meaning: Meaning, now: Present) -> int:
    """An end within the day, "until 5pm" or "for 2 hours", as a count: `until` is only a date."""
    first_ms = iso_ms(anchored(rule, wall, now)[0].start or "")
    since_ms = first_ms if rule.start else now.ms
    since = present_at(since_ms, now.zone, "reminder", now.locale)
    end = Meaning(clocks=(meaning.end,)) if meaning.end else Meaning(offset=meaning.length)
    end_ms = resolve(end, since).at_ms or since_ms
    if rule.start and not meaning.end:
        end_ms -= 1  # Every 8 hours for 7 days is 21 rounds: a 22nd would begin the eighth day.
    return (end_ms - first_ms) // (STEP_MS[rule.every or ""] * rule.interval) + 1
