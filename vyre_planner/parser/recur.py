"""A meaning that repeats, to a rule. It is an rrule only where the plain fields cannot say it."""

from datetime import date, time, timedelta
from typing import Any

from msgspec.structs import replace

from vyre_planner.model.errors import PlannerError
from vyre_planner.parser.dates import first_date, in_order, moved
from vyre_planner.parser.hours import (
    DEFAULT_MS,
    clocks_of,
    range_of,
    readings,
    until_next,
    wall_of,
)
from vyre_planner.parser.meaning import (
    TODAY,
    Dates,
    Day,
    Every,
    Meaning,
    Month,
    Nth,
    Numeric,
    Shifted,
    Unplaced,
    Vague,
    Weekdays,
)
from vyre_planner.parser.place import TOO_FAR, Present, day_of, place
from vyre_planner.parser.vocabulary import WORKING_DAYS
from vyre_planner.when.repeat import FREQ, Repeat, read_repeat
from vyre_planner.when.rounds import anchor, rounds_of
from vyre_planner.when.rrule import WEEKDAYS
from vyre_planner.when.wall import DAY, HOUR, MINUTE, instant_of, iso_text, local_of

Fields = dict[str, Any]
"""The fields of a repeat, as `read_repeat` takes them, and the BY parts of an rrule in capitals."""

STEP_MS = {"minute": MINUTE, "hour": HOUR}
_NO_RULE = 'is not a repeat that I can keep. Try "every 2 weeks on friday at 9am".'
_ALL_WEEK = tuple(range(7))


def rule_of(meaning: Meaning, now: Present) -> tuple[Repeat, time | None]:
    """The rule, not yet anchored, and its time of day if one was said."""
    try:
        fields, wall = _fields(meaning, now)
        rule = read_repeat(_as_data(fields))
        return _limited(_begun(rule, wall, meaning, now), wall, meaning, now), wall
    except OverflowError:
        raise Unplaced(TOO_FAR) from None
    except PlannerError as error:
        raise Unplaced(f"cannot repeat. {error}") from None


def anchored(rule: Repeat, wall: time | None, now: Present) -> tuple[Repeat, time]:
    own_time = rule.every in STEP_MS or any(
        part in (rule.rrule or "") for part in ("BYHOUR", "HOURLY", "MINUTELY")
    )
    if wall is None and not own_time and "T" not in (rule.start or ""):
        wall = wall_of(DEFAULT_MS)
    try:
        return anchor(rule, wall, now.zone, now.ms)
    except PlannerError as error:
        raise Unplaced(f"cannot repeat. {error}") from None


def _fields(meaning: Meaning, now: Present) -> tuple[Fields, time | None]:
    every, day = meaning.every or Every("week"), day_of(_without_month(meaning))
    for slot in (every, day, meaning.skipped):
        if isinstance(slot, Vague):
            raise Unplaced(slot.complaint)
    assert isinstance(every, Every)
    if meaning.bound == "after" or meaning.last_day:
        raise Unplaced(_NO_RULE)
    if every.unit in STEP_MS:
        return _within_days(every, day, meaning, now)
    times = _times(meaning, now)
    if meaning.rrule:
        if meaning.every or day:
            raise Unplaced(_NO_RULE)
        fields: Fields = {"rrule": meaning.rrule}
    else:
        fields = _on_days(every, _spilled(day, times, meaning), meaning, now)
    if meaning.stamp:
        fields["start"] = meaning.stamp.upper()
    if len(times) > 1:
        fields |= _at_times(times)
    return fields | {"from": meaning.after_done and "done"}, wall_of(min(times)) if times else None


def _without_month(meaning: Meaning) -> Meaning:
    """ "Every day in june" is a run of days, which `_months` deals with."""
    own = isinstance(meaning.day, Dates | Nth) or not isinstance(meaning.within, Month)
    return meaning if own else replace(meaning, within=None)


def _times(meaning: Meaning, now: Present) -> list[int]:
    clocks = clocks_of(meaning)
    if meaning.end:
        if now.kind != "event" or len(clocks) != 1:
            raise Unplaced('is a range. Try "every day at 9am" or "every hour from 9am to 5pm".')
        return [range_of(clocks[0], meaning.end, meaning.daypart)[0][0]]
    if len(clocks) > 1 and not (meaning.daypart or all(c.half or c.hour > 12 for c in clocks)):
        raise Unplaced('needs am or pm on each time. Try "at 8am and 8pm".')
    return [readings(clock, meaning.daypart, now.kind)[0] for clock in clocks]


def _spilled(day: Day | None, times: list[int], meaning: Meaning) -> Day | None:
    """ "Friday nights at 1" is Saturdays."""
    if day is None or not times or max(times) < DAY:
        return day
    if not (isinstance(day, Weekdays) and min(times) >= DAY and meaning.daypart):
        raise Unplaced('could be the start of that day or its end. Try "00:00" or "23:59".')
    return replace(day, days=tuple((weekday + 1) % 7 for weekday in day.days))


def _on_days(every: Every, day: Day | None, meaning: Meaning, now: Present) -> Fields:
    fields: Fields = {"every": every.unit, "interval": every.interval}
    day = in_order(day) if isinstance(day, Numeric) else day
    if every.unit in ("month", "year"):
        if meaning.skipped:
            raise Unplaced(_NO_RULE)
        return fields | _in_month(every, day, meaning, now)
    days = _weekdays(every, day, meaning)
    if days is None:
        return fields
    if every.unit != "week" and every.interval > 1:
        raise Unplaced(_NO_RULE)
    if days == WORKING_DAYS and every.interval == 1 and (not meaning.every or every.unit != "week"):
        return {"every": "weekday"}
    return fields | {"every": "week", "days": [(weekday + 1) % 7 for weekday in days]}


def _weekdays(every: Every, day: Day | None, meaning: Meaning) -> tuple[int, ...] | None:
    """The days of the week that a rule is kept to, if it is."""
    skipped = meaning.skipped if isinstance(meaning.skipped, tuple) else ()
    if isinstance(day, Weekdays) and (every.unit == "week" or day.recurs or len(day.days) > 1):
        days = day.days
    elif isinstance(day, Weekdays) and day.weeks_ahead is None:
        raise Unplaced('could mean two things. Try "every friday" or "daily starting friday".')
    elif skipped and every.unit != "week":
        days = WORKING_DAYS if every.unit == "weekday" else _ALL_WEEK
    elif skipped:
        raise Unplaced(_NO_RULE)
    else:
        return None
    kept = tuple(sorted(set(days) - set(skipped)))
    if not kept:
        raise Unplaced("leaves no day to ring on. Skip fewer days.")
    return kept


def _in_month(every: Every, day: Day | None, meaning: Meaning, now: Present) -> Fields:
    if isinstance(day, Weekdays) and day.weeks_ahead is None:
        raise Unplaced('does not say which one. Try "first friday of the month".')
    if not isinstance(day, Dates | Nth):
        if meaning.within:
            raise Unplaced('does not say which day. Try "every year on 5 june".')
        return {}
    plain = _plain_place(day)
    if every.unit == "month":
        return plain or _rrule_place(day)
    if day.month.number is None and not meaning.start:
        if isinstance(day, Dates):
            return {"BYYEARDAY": day.days}
        return _rrule_place(day)
    if not plain:
        return _rrule_place(day) | {"BYMONTH": (day.month.number,) if day.month.number else ()}
    # A yearly rule takes its month from its start, and its day too unless that varies.
    varies = isinstance(day, Nth) or day.days[0] < 0 or (day.month.number, day.days) == (2, (29,))
    return plain if varies or not day.month.number else {}


def _plain_place(day: Dates | Nth) -> Fields | None:
    if isinstance(day, Dates):
        return {"day": day.days[0]} if len(day.days) == 1 and -1 <= day.days[0] <= 31 else None
    if len(day.nths) > 1 or day.pooled or not -1 <= day.nths[0] <= 5:
        return None
    return {"nth": day.nths[0], "days": [(weekday + 1) % 7 for weekday in day.days]}


def _rrule_place(day: Dates | Nth) -> Fields:
    if isinstance(day, Dates):
        return {"BYMONTHDAY": day.days}
    if day.pooled:
        return {"BYDAY": [WEEKDAYS[weekday] for weekday in day.days], "BYSETPOS": day.nths}
    return {"BYDAY": [f"{nth}{WEEKDAYS[weekday]}" for nth in day.nths for weekday in day.days]}


def _at_times(times: list[int]) -> Fields:
    pairs = {divmod(ms % DAY // MINUTE, 60) for ms in times}
    hours, minutes = (sorted(set(column)) for column in zip(*pairs, strict=True))
    if len(hours) * len(minutes) != len(pairs):
        raise Unplaced("has times at different minutes past the hour. Add one repeat for each.")
    return {"BYHOUR": hours, "BYMINUTE": minutes}


def _within_days(
    every: Every, day: Day | None, meaning: Meaning, now: Present
) -> tuple[Fields, time | None]:
    """Every so many minutes or hours: elapsed time, unless it keeps to some hours or days."""
    step_ms, clocks = STEP_MS[every.unit] * every.interval, clocks_of(meaning)
    fields: Fields = {"every": every.unit, "interval": every.interval}
    if len(clocks) > 1 or (meaning.daypart and not meaning.clocks) or meaning.rrule or not step_ms:
        raise Unplaced(_NO_RULE)
    weekly = (isinstance(day, Weekdays) and day.recurs) or meaning.skipped
    if weekly or (clocks and meaning.end and day is None):
        first_ms, last_ms = (every.past or 0) * MINUTE, DAY - 1
        if clocks and meaning.end:
            starts, ends = range_of(clocks[0], meaning.end, meaning.daypart)
            first_ms, last_ms = starts[0], until_next(starts[0], ends)
        elif clocks or meaning.end or DAY % step_ms:
            raise Unplaced(_NO_RULE)
        if weekly and last_ms >= DAY:
            raise Unplaced(_NO_RULE)
        times = list(range(first_ms, last_ms + 1, step_ms))
        return _on_days(Every("day"), day, meaning, now) | _at_times(times), wall_of(first_ms)
    first = replace(meaning, every=None, end=None, day=day or meaning.start)
    if clocks or meaning.stamp or meaning.offset:
        fields["start"] = iso_text(place(first, replace(now, allows_past=True)).at_ms or 0)
    elif first.day not in (None, TODAY):
        raise Unplaced('does not say when to begin. Add a time, such as "starting at 9am".')
    wall = None if every.past is None else time(0, every.past)
    return fields | {"from": meaning.after_done and "done"}, wall


def _as_data(fields: Fields) -> Fields:
    """The fields as they are, or as an rrule if any is one that only an rrule has."""
    parts = {name: values for name, values in fields.items() if name.isupper() and values}
    if not parts:
        return fields
    if "rrule" in fields:
        raise Unplaced(_NO_RULE)
    days = [1, 2, 3, 4, 5] if fields["every"] == "weekday" else fields.get("days", ())
    if days:
        parts["BYDAY"] = [f"{fields.get('nth', '')}{WEEKDAYS[day - 1]}" for day in days]
    if "day" in fields:
        parts["BYMONTHDAY"] = [fields["day"]]
    interval = fields.get("interval", 1)
    if interval != 1:
        if fields["every"] == "weekday":
            raise Unplaced(_NO_RULE)
        parts = {"INTERVAL": [interval], **parts}
    listed = (f"{name}={','.join(map(str, values))}" for name, values in parts.items())
    text = ";".join([f"FREQ={FREQ[fields['every']]}", *listed])
    return {"rrule": text, "start": fields.get("start"), "from": fields.get("from")}


def _begun(rule: Repeat, wall: time | None, meaning: Meaning, now: Present) -> Repeat:
    """The rule with the start that was said, or that its day implies."""
    if rule.start or rule.every in STEP_MS:
        return rule
    today, day = now.local.date(), day_of(_without_month(meaning))
    day = in_order(day) if isinstance(day, Numeric) else day
    start = first_date(meaning.start, today) if meaning.start else None
    if meaning.offset:
        if meaning.offset.ms or start:
            raise Unplaced(_NO_RULE)
        start = moved(today, meaning.offset)
    if isinstance(day, Dates | Nth) and rule.every == "year":
        start = _first_yearly(day, start, wall, now)
    elif day and _is_one_day(day, rule):
        if start or isinstance(day, Shifted):
            raise Unplaced('could begin on two days. Try "every day starting 5 may".')
        start = first_date(day, today)
    elif isinstance(meaning.within, Month) and not isinstance(day, Dates | Nth):
        start = max(today, _month_end(meaning.within, today).replace(day=1))
    elif start and rule.interval > 1 and day and not _has_year(meaning.start):
        # "Every other tuesday from thursday" begins with the Tuesday after, not the one after that.
        eve = replace(now, ms=max(now.ms, instant_of(start, time(0), now.zone) - 1))
        return anchored(rule, wall, eve)[0]
    return replace(rule, start=start.isoformat()) if start else rule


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
    if day.month.number is None or (
        isinstance(day, Nth) and start and start.month == day.month.number
    ):
        return start
    one = replace(day, days=day.days[:1]) if isinstance(day, Nth) else day
    if start:
        return first_date(one, start)
    today = now.local.date()
    if one == Dates((29,), Month(2)):
        one = Dates((-1,), Month(2))
    found = first_date(one, today)
    gone = found == today and instant_of(today, wall or wall_of(DEFAULT_MS), now.zone) <= now.ms
    return first_date(one, today + timedelta(1)) if gone else found


def _month_end(month: Month, today: date) -> date:
    return first_date(Dates((-1,), month), today)


def _limited(rule: Repeat, wall: time | None, meaning: Meaning, now: Present) -> Repeat:
    """The rule with the end that was said."""
    today, until, count = now.local.date(), None, meaning.count
    start = date.fromisoformat(rule.start[:10]) if rule.start else today
    if meaning.until:
        said = meaning.until
        until = first_date(
            said,
            max(start, today)
            if isinstance(said, Dates | Weekdays)
            and getattr(said, "weeks_ahead", None) is None
            and getattr(said, "month", Month()).ahead is None
            else today,
        )
    elif isinstance(meaning.within, Month) and not isinstance(meaning.day, Dates | Nth):
        until = _month_end(meaning.within, today)
    elif rule.every in STEP_MS and (meaning.end or meaning.length):
        count = _rounds_within(rule, wall, meaning, now)
    elif rule.every in STEP_MS and meaning.day:
        until = first_date(meaning.day, today)
    elif meaning.length and not meaning.length.ms:
        first = local_of(_first_round(rule, wall, now), now.zone).date()
        until = moved(first, meaning.length) - timedelta(1)
    if until is None and count is None:
        return rule
    from vyre_planner.when.repeat import repeat_data

    return read_repeat(repeat_data(rule) | {"until": until and until.isoformat(), "count": count})


def _first_round(rule: Repeat, wall: time | None, now: Present) -> int:
    return rounds_of(*anchored(rule, wall, now), now.zone).after(now.ms) or now.ms


def _rounds_within(rule: Repeat, wall: time | None, meaning: Meaning, now: Present) -> int:
    """ "Until 5pm" and "for 2 hours" as a count, since a rule's `until` is a date."""
    from vyre_planner.when.wall import iso_ms

    step_ms = STEP_MS[rule.every or ""] * rule.interval
    first_ms = iso_ms(anchored(rule, wall, now)[0].start or "")
    since_ms = first_ms if rule.start else now.ms
    since = local_of(since_ms, now.zone)
    if meaning.end:
        then = Present(since_ms, since, now.zone, "reminder")
        end_ms = place(Meaning(clocks=(meaning.end,)), then).at_ms or 0
    else:
        then = Present(since_ms, since, now.zone, "reminder")
        end_ms = max(place(Meaning(offset=meaning.length), then).at_ms or 0, 0)
    return (end_ms - first_ms) // step_ms + 1
