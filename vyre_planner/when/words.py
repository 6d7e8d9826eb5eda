"""A repeat rule in plain English. The parser reads it back as a rule with the same rounds.

Most rules have everyday words: "every weekday at 08:00 and 20:00". An RRULE that has none is
written as a row of clauses, one for each of its parts: "every month, only on the 13th if it is a
Friday". The parser reads that form in `en/grammar/rrules.py`.
"""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import groupby, islice, pairwise, product
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from vyre_planner.when.locale import DAY_NAMES, clock_text
from vyre_planner.when.repeat import FREQ, Repeat
from vyre_planner.when.rounds import rounds_of
from vyre_planner.when.rrule import MAX_COUNT, RRule, read_rrule
from vyre_planner.when.wall import DAY, MAX_MS, MIN_MS, iso_ms, local_of, ms_of

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_NTHS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last"}
_UNITS = {freq: unit for unit, freq in FREQ.items() if unit != "weekday"}
_WORKING_DAYS = [0, 1, 2, 3, 4]
# The parser's everyday words take lists up to this long.
_LONGEST_LIST = 12


@lru_cache(maxsize=4096)
def repeat_text(rule: Repeat, wall: time | None, zone: ZoneInfo, clock: int | None = None) -> str:
    """Such as "every 2 weeks on Monday and Friday at 07:00 from 2027-01-04".

    The rule is an anchored one. `wall` is its time of day, or None if its rounds are dates.
    """
    if rule.rrule:
        rule = _with_own_end(rule, wall, zone)
        pattern = _rrule_words(rule, wall, clock)
    elif rule.every in ("minute", "hour"):
        pattern = [_days(rule), _after_done(rule), _from_instant(rule, zone, clock)]
    else:
        pattern = [_days(rule), _after_done(rule), _at([wall] if wall else [], clock), _from(rule)]
    until = f"until {rule.until}" if rule.until else ""
    count = f"for {_counted(rule.count, 'time')}" if rule.count else ""
    return " ".join(filter(None, (*pattern, until, count)))


def _days(rule: Repeat) -> str:
    """How often a rule without an RRULE comes round, and on which days."""
    unit = rule.every or ""
    every = _every(rule.interval, unit)
    days = _listed(_day_name(day) for day in sorted((day - 1) % 7 for day in rule.days))
    start = _start_date(rule)
    month = f" of {_MONTHS[start.month - 1]}" if unit == "year" and start else ""
    if rule.nth:
        return f"{every} on the {_NTHS[rule.nth]} {days}{month}"
    if rule.day:
        return f"{every} on the {'last day' if rule.day < 0 else _ordinal(rule.day)}"
    if rule.days:
        # "Every Monday, ... and Friday" would come back as "every weekday".
        short = rule.interval == 1 and rule.days != (1, 2, 3, 4, 5)
        return f"every {days}" if short else f"{every} on {days}"
    if start and _is_anniversary(rule):
        return f"{every} on {start.day} {_MONTHS[start.month - 1]}"
    return every


def _after_done(rule: Repeat) -> str:
    return "after done" if rule.from_ else ""


def _at(times: Sequence[time], clock: int | None) -> str:
    return f"at {_listed(clock_text(wall, clock) for wall in times)}" if times else ""


def _from(rule: Repeat) -> str:
    if not rule.start:
        return ""
    return f"from {rule.start[:4] if _is_anniversary(rule) else rule.start}"


def _from_instant(rule: Repeat, zone: ZoneInfo, clock: int | None) -> str:
    if not rule.start:
        return ""
    start = local_of(iso_ms(rule.start), zone).replace(microsecond=0)
    if start.fold:  # The second pass of a repeated hour has no wall time of its own.
        return f"from {start.isoformat()}"
    return f"from {start.date()} at {clock_text(start.time(), clock)}"


def _is_anniversary(rule: Repeat) -> bool:
    start = _start_date(rule)
    if start is None or rule.every != "year" or rule.day or rule.nth:
        return False
    return 1900 <= start.year < 2200 and (start.month, start.day) != (2, 29)


def _start_date(rule: Repeat) -> date | None:
    return date.fromisoformat(rule.start[:10]) if rule.start else None


def _with_own_end(rule: Repeat, wall: time | None, zone: ZoneInfo) -> Repeat:
    """The rule with its RRULE's COUNT or UNTIL in its own `count` or `until`."""
    parts = read_rrule(rule.rrule or "")
    count, until = rule.count or parts.count, parts.until
    if isinstance(until, datetime):
        end_ms = min(ms_of(until, zone), MAX_MS)
        until = local_of(end_ms, zone).date()
        endless = ";".join(p for p in (rule.rrule or "").split(";") if not p.startswith("UNTIL="))
        rounds = rounds_of(replace(rule, rrule=endless), wall or time(0), zone)
        last, cut = rounds.latest(end_ms), rounds.after(end_ms)
        if cut and local_of(cut, zone).date() == until:
            if last and local_of(last, zone).date() == until:
                # It ends between two rounds of one day, which only a count can say.
                kept = list(islice(rounds.following(MIN_MS - DAY), MAX_COUNT))
                count = kept.index(last) + 1 if last in kept else count
            else:
                until -= timedelta(1)
    ends = [end for end in (rule.until, until and until.isoformat()) if end]
    return replace(rule, count=count, until=min(ends, default=None))


def _rrule_words(rule: Repeat, wall: time | None, clock: int | None) -> list[str]:
    start = _start_date(rule)
    parts = read_rrule(rule.rrule or "")
    parts = _with_days(parts, start) if start else parts
    parts = _with_times(parts, wall) if wall else parts
    times = _times(parts)
    plain = _as_plain(parts, start)
    starts_late = parts.within_day or bool(wall and wall > times[0])
    if plain and len(times) <= 1 and not starts_late:
        return [_days(plain), _at(times, clock), _from(replace(plain, start=rule.start))]
    since = _from(rule)
    if wall and since and starts_late:
        since += f", starting at {clock_text(wall, clock)}"
    return [_everyday_words(parts, plain, clock) or _clauses(parts, clock), since]


def _with_days(parts: RRule, start: date) -> RRule:
    """With the days that RFC 5545 takes from the start, and without a WKST that changes nothing."""
    if not (parts.byday or parts.bymonthday or parts.byyearday or parts.byweekno):
        if parts.freq == "WEEKLY":
            parts = replace(parts, byday=((start.weekday(), 0),))
        elif parts.freq == "MONTHLY":
            parts = replace(parts, bymonthday=(start.day,))
        elif parts.freq == "YEARLY":
            parts = replace(parts, bymonthday=(start.day,), bymonth=parts.bymonth or (start.month,))
    weekdays = {start.weekday(), *([day for day, _ in parts.byday] or range(7))}
    splits_days = min(weekdays) < parts.wkst <= max(weekdays)
    counts_weeks = parts.freq == "WEEKLY" and (parts.interval > 1 or parts.bysetpos)
    return parts if parts.byweekno or (counts_weeks and splits_days) else replace(parts, wkst=0)


def _with_times(parts: RRule, wall: time) -> RRule:
    """With its times of day spelled out. "Every 6 hours" has the same each day, so it is daily."""
    parts = replace(parts, bysecond=parts.bysecond or (wall.second,))
    hours, minutes = parts.byhour or (wall.hour,), parts.byminute or (wall.minute,)
    if not parts.within_day:
        return replace(parts, byhour=hours, byminute=minutes)
    if parts.bysetpos or (24 if parts.freq == "HOURLY" else 60) % parts.interval:
        return parts
    hours = parts.byhour or tuple(range(24))
    if parts.freq == "HOURLY":
        hours = tuple(hour for hour in hours if (hour - wall.hour) % parts.interval == 0)
    else:
        minutes = parts.byminute or tuple(range(60))
        minutes = tuple(n for n in minutes if (n - wall.minute) % parts.interval == 0)
    return replace(parts, freq="DAILY", interval=1, byhour=hours, byminute=minutes)


def _times(parts: RRule) -> list[time]:
    second = parts.bysecond[0] if parts.bysecond else 0
    return [time(hour, minute, second) for hour, minute in product(parts.byhour, parts.byminute)]


def _as_plain(parts: RRule, start: date | None) -> Repeat | None:
    """The rule without an RRULE that has the same days, if there is one."""
    if parts.within_day or parts.byyearday or parts.byweekno or parts.bysetpos or parts.wkst:
        return None
    unit, nths = _UNITS[parts.freq], {nth for _, nth in parts.byday}
    days = tuple(sorted((day + 1) % 7 for day, _ in parts.byday))
    plain = Repeat(unit, parts.interval, days, start=start.isoformat() if start else None)
    if parts.bymonth != ((start.month,) if unit == "year" and start else ()):
        return None
    if unit in ("day", "week"):
        if parts.bymonthday or (unit == "day" and days and parts.interval > 1):
            return None
        if days == (1, 2, 3, 4, 5) and parts.interval == 1:
            return replace(plain, every="weekday", days=())
        return replace(plain, every="week") if days else plain
    if not parts.bymonthday:
        is_nth = len(nths) == 1 and min(nths) in _NTHS
        return replace(plain, nth=min(nths)) if is_nth else None
    if days or len(parts.bymonthday) > 1:
        return None
    # A plain rule takes a short month's last day, where an RRULE skips that month.
    day = parts.bymonthday[0]
    if unit == "year":
        return plain if start and start.day == day and _is_anniversary(plain) else None
    return replace(plain, day=day) if -1 <= day <= 28 else None


def _everyday_words(parts: RRule, plain: Repeat | None, clock: int | None) -> str | None:
    """For several times a day, or several days a month."""
    times = _times(parts)
    if parts.freq == "DAILY" and parts.bysetpos and len(times) > 1:
        plain = _as_plain(replace(parts, bysetpos=()), None)
        picks = (pick - (pick > 0) for pick in parts.bysetpos if abs(pick) <= len(times))
        times = sorted({times[pick] for pick in picks})
    if plain and plain.every != "year":
        stepped = _stepped(times, plain, clock)
        if stepped or len(times) > _LONGEST_LIST:
            return stepped
        return f"{_days(plain)} {_at(times, clock)}"
    days = _days_of_month(parts) if len(times) <= (1 if parts.bysetpos else _LONGEST_LIST) else None
    return days and f"{_every(parts.interval, 'month')} on the {days} {_at(times, clock)}".rstrip()


def _stepped(times: list[time], plain: Repeat, clock: int | None) -> str | None:
    """Many evenly spaced times: "every 30 minutes from 09:00 to 17:00 on weekdays"."""
    minutes = [60 * wall.hour + wall.minute for wall in times]
    steps = {later - earlier for earlier, later in pairwise(minutes)}
    if len(times) < 5 or len(steps) > 1 or plain.interval > 1 or plain.every == "month":
        return None
    step = steps.pop()
    every = _every(step, "minute") if step % 60 else _every(step // 60, "hour")
    days = [f"{_day_name(day)}s" for day in sorted((day - 1) % 7 for day in plain.days)]
    on = " on weekdays" if plain.every == "weekday" else f" on {_listed(days)}" if days else ""
    return f"{every} from {clock_text(times[0], clock)} to {clock_text(times[-1], clock)}{on}"


def _days_of_month(parts: RRule) -> str | None:
    """Such as "1st and 15th", "1st and 3rd Monday" or "last weekday"."""
    if parts.freq != "MONTHLY" or parts.bymonth or parts.byyearday or parts.byweekno:
        return None
    weekdays, nths = [day for day, _ in parts.byday], [nth for _, nth in parts.byday]
    if parts.bymonthday:
        if parts.byday or parts.bysetpos or not 1 < len(parts.bymonthday) <= _LONGEST_LIST:
            return None
        return _ordinals(parts.bymonthday) + (" day" if min(parts.bymonthday) < 0 else "")
    if parts.bysetpos:
        is_working_day = weekdays == _WORKING_DAYS and not any(nths)
        fits = is_working_day and len(parts.bysetpos) <= _LONGEST_LIST
        return f"{_ordinals(parts.bysetpos)} weekday" if fits else None
    if len(set(weekdays)) == 1 and all(nths):
        return f"{_ordinals(nths)} {_day_name(weekdays[0])}"
    return None


def _clauses(parts: RRule, clock: int | None) -> str:
    """Any RRULE, part by part."""
    times = [] if parts.within_day else _times(parts)
    only = " ".join(_day_clauses(parts) + _time_clauses(parts, times, clock))
    text = _every(parts.interval, _UNITS[parts.freq])
    if parts.within_day:
        text += " by the clock"
    if only:
        text += f", only {only}"
    if parts.bysetpos:
        text += f", taking the {_ordinals(parts.bysetpos)} of these"
    if parts.wkst:
        text += f", with weeks from {_day_name(parts.wkst)}"
    return f"{text} {_at(times, clock)}" if len(times) == 1 else text


def _day_clauses(parts: RRule) -> list[str]:
    clauses = []
    if parts.bymonth:
        clauses.append(f"in {_listed(_MONTHS[month - 1] for month in parts.bymonth)}")
    if parts.byweekno:
        clauses.append(f"in the {_ordinals(parts.byweekno)} week of the year")
    if parts.byyearday:
        clauses.append(f"on the {_ordinals(parts.byyearday)} day of the year")
    if parts.bymonthday:
        clauses.append(f"on the {_ordinals(parts.bymonthday)} day of the month")
    if parts.byday:
        names = [
            f"the {_ordinals([nth])} {_day_name(day)}" if nth else _day_name(day)
            for day, nth in parts.byday
        ]
        is_a_test = parts.byyearday or parts.bymonthday
        clauses.append(f"if it is {_listed(names, 'or')}" if is_a_test else f"on {_listed(names)}")
    return clauses


def _time_clauses(parts: RRule, times: list[time], clock: int | None) -> list[str]:
    if 0 < len(times) <= _LONGEST_LIST:
        return [_at(times, clock)] if len(times) > 1 else []
    second = parts.bysecond if any(parts.bysecond) else ()
    lists = {"in hour": parts.byhour, "at minute": parts.byminute, "at second": second}
    return [
        f"{words}{'s' if len(numbers) > 1 else ''} {_runs(numbers)}"
        for words, numbers in lists.items()
        if numbers
    ]


def _runs(numbers: Sequence[int]) -> str:
    """Such as "6, 9 to 17 and 20"."""
    names: list[str] = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        names += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return _listed(names)


def _every(interval: int, unit: str) -> str:
    return f"every {unit if interval == 1 else _counted(interval, unit)}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _day_name(weekday: int) -> str:
    return DAY_NAMES[weekday].title()


def _ordinals(positions: Iterable[int]) -> str:
    """Those that count from the end come last: "1st, 2nd last and last"."""
    ordered = sorted(positions, key=lambda position: (position < 0, position))
    return _listed(
        _ordinal(n) if n > 0 else "last" if n == -1 else f"{_ordinal(-n)} last" for n in ordered
    )


def _ordinal(number: int) -> str:
    endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def _listed(names: Iterable[str], last_link: str = "and") -> str:
    *others, last = [*names] or [""]
    return f"{', '.join(others)} {last_link} {last}" if others else last
