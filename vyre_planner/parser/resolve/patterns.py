"""Which days and times a repeat comes round on. An rrule only where plain fields cannot say it."""

from datetime import time
from itertools import product
from typing import Any

from msgspec.structs import replace

from vyre_planner.parser.ast import (
    TODAY,
    Clock,
    Dates,
    Day,
    Every,
    Meaning,
    Nth,
    Numeric,
    Unresolved,
    Vague,
    Weekdays,
)
from vyre_planner.parser.en.lexicon import WORKING_DAYS
from vyre_planner.parser.resolve.clocks import (
    MIDNIGHT,
    clocks_of,
    range_of,
    readings,
    until_next,
    wall_of,
)
from vyre_planner.parser.resolve.dates import in_order
from vyre_planner.parser.resolve.moment import Present, day_of, resolve
from vyre_planner.when.repeat import FREQ, Repeat, read_repeat
from vyre_planner.when.rrule import WEEKDAYS
from vyre_planner.when.wall import DAY, HOUR, MINUTE, iso_text

Fields = dict[str, Any]
"""The fields of a repeat, as `read_repeat` takes them, and the BY parts of an rrule in capitals."""

STEP_MS = {"minute": MINUTE, "hour": HOUR}
_NO_RULE = 'is not a repeat that I can keep. Try "every 2 weeks on friday at 9am".'
_ALL_WEEK = tuple(range(7))


def pattern_of(meaning: Meaning, now: Present) -> tuple[Repeat, time | None]:
    """The rule with neither start nor end, unless it starts at an instant, and its time of day."""
    fields, wall = _fields(meaning, now)
    return read_repeat(_as_data(fields | {"from": meaning.after_done and "done"})), wall


def _fields(meaning: Meaning, now: Present) -> tuple[Fields, time | None]:
    every, day = meaning.every or Every("week"), day_of(meaning)
    for slot in (every, day, meaning.skipped):
        if isinstance(slot, Vague):
            raise Unresolved(slot.complaint)
    assert isinstance(every, Every)
    if meaning.bound == "after":
        raise Unresolved(_NO_RULE)
    if every.unit in STEP_MS:
        return _within_days(every, day, meaning, now)
    times = _times(meaning, now)
    if meaning.rrule:
        if meaning.every or day:
            raise Unresolved(_NO_RULE)
        fields: Fields = {"rrule": meaning.rrule}
    else:
        fields = _on_days(every, _past_midnight(day, times, meaning), meaning, now)
    if len(times) > 1 or (times and meaning.stamp):
        if every.unit == "year" and isinstance(day, Dates | Nth) and day.month.number:
            fields["BYMONTH"] = (day.month.number,)
        fields = _at_times(fields, times)
    return _with_stamp(fields, times, meaning)


def _with_stamp(fields: Fields, times: list[int], meaning: Meaning) -> tuple[Fields, time | None]:
    """The fields and the time of day, which a start that has a time of its own gives."""
    if meaning.stamp is None:
        return fields, wall_of(times[0]) if times else None
    return fields | {"start": meaning.stamp.upper()}, None


def _times(meaning: Meaning, now: Present) -> list[int]:
    clocks = clocks_of(meaning)
    if meaning.starts_now and not clocks and now.kind not in ("todo", "event"):
        return [now.local.hour * HOUR + now.local.minute * MINUTE]
    if meaning.end:
        if now.kind != "event" or len(clocks) != 1:
            raise Unresolved('is a range. Try "every day at 9am" or "every hour from 9am to 5pm".')
        return [range_of(clocks[0], meaning.end, meaning.daypart)[0][0]]
    if len(clocks) > 1 and not meaning.daypart:
        clocks = _each_certain(clocks)
    return sorted(readings(clock, meaning.daypart, now.kind)[0] for clock in clocks)


def _each_certain(clocks: tuple[Clock, ...]) -> tuple[Clock, ...]:
    """A list with no am or pm in it is on the 24-hour clock, if it can be on no other."""
    if all(clock.half or clock.hour > 12 for clock in clocks):
        return clocks
    order = [(clock.hour, clock.minute) for clock in clocks]
    rises = order == sorted(set(order))
    shows_24h = order[0][0] >= 10 or any(c.half == "24h" or c.hour > 12 for c in clocks)
    if rises and shows_24h and all(clock.half in (None, "24h") for clock in clocks):
        return tuple(replace(clock, half="24h") for clock in clocks)
    raise Unresolved('needs am or pm on each time. Try "at 8am and 8pm".')


def _past_midnight(day: Day | None, times: list[int], meaning: Meaning) -> Day | None:
    """The days that the rings fall on: "friday nights at 1" is Saturdays."""
    if day is None or not times or max(times) < DAY:
        return day
    if not (isinstance(day, Weekdays) and min(times) >= DAY and meaning.daypart):
        raise Unresolved(MIDNIGHT)
    return replace(day, days=tuple((weekday + 1) % 7 for weekday in day.days))


def _on_days(every: Every, day: Day | None, meaning: Meaning, now: Present) -> Fields:
    fields: Fields = {"every": every.unit, "interval": every.interval}
    day = in_order(day, now.locale) if isinstance(day, Numeric) else day
    if every.unit in ("month", "year"):
        if meaning.skipped:
            raise Unresolved(_NO_RULE)
        return fields | _in_month(every, day, meaning, now)
    days = _weekdays(every, day, meaning)
    if days is None:
        return fields
    if every.unit != "week" and every.interval > 1:
        raise Unresolved(_NO_RULE)
    if days == WORKING_DAYS and every.interval == 1 and (not meaning.every or every.unit != "week"):
        return {"every": "weekday"}
    return fields | {"every": "week", "days": [(weekday + 1) % 7 for weekday in days]}


def _weekdays(every: Every, day: Day | None, meaning: Meaning) -> tuple[int, ...] | None:
    """The days of the week that a rule is kept to, if it is."""
    skipped = meaning.skipped if isinstance(meaning.skipped, tuple) else ()
    if isinstance(day, Weekdays) and (every.unit == "week" or day.recurs or len(day.days) > 1):
        days = day.days
    elif isinstance(day, Weekdays) and day.weeks_ahead is None:
        raise Unresolved('could mean two things. Try "every friday" or "daily starting friday".')
    elif skipped and every.unit != "week":
        days = WORKING_DAYS if every.unit == "weekday" else _ALL_WEEK
    elif skipped:
        raise Unresolved(_NO_RULE)
    else:
        return None
    kept = tuple(sorted(set(days) - set(skipped)))
    if not kept:
        raise Unresolved("leaves no day to ring on. Skip fewer days.")
    return kept


def _in_month(every: Every, day: Day | None, meaning: Meaning, now: Present) -> Fields:
    if isinstance(day, Weekdays) and day.weeks_ahead is None:
        raise Unresolved('does not say which one. Try "first friday of the month".')
    if not isinstance(day, Dates | Nth):
        return {}
    plain = _plain_position(day)
    if every.unit == "month":
        return plain or _rrule_position(day)
    if day.month.number is None and not meaning.start:
        if isinstance(day, Dates):
            return {"BYYEARDAY": day.days}
        return _rrule_position(day)
    if not plain:
        return _rrule_position(day) | {"BYMONTH": (day.month.number,) if day.month.number else ()}
    # A yearly rule takes its month from its start, and its day too unless that varies.
    varies = isinstance(day, Nth) or day.days[0] < 0 or (day.month.number, day.days) == (2, (29,))
    return plain if varies or not day.month.number else {}


def _plain_position(day: Dates | Nth) -> Fields | None:
    if isinstance(day, Dates):
        return {"day": day.days[0]} if len(day.days) == 1 and -1 <= day.days[0] <= 31 else None
    if len(day.nths) > 1 or day.pooled or not -1 <= day.nths[0] <= 5:
        return None
    return {"nth": day.nths[0], "days": [(weekday + 1) % 7 for weekday in day.days]}


def _rrule_position(day: Dates | Nth) -> Fields:
    if isinstance(day, Dates):
        return {"BYMONTHDAY": day.days}
    if day.pooled:
        return {"BYDAY": [WEEKDAYS[weekday] for weekday in day.days], "BYSETPOS": day.nths}
    return {"BYDAY": [f"{nth}{WEEKDAYS[weekday]}" for nth in day.nths for weekday in day.days]}


def _at_times(fields: Fields, times: list[int]) -> Fields:
    """An rrule rings at each of its minutes in each of its hours, unless BYSETPOS picks some."""
    pairs = {divmod(ms % DAY // MINUTE, 60) for ms in times}
    hours, minutes = (sorted(set(column)) for column in zip(*pairs, strict=True))
    parts = {"BYHOUR": hours, "BYMINUTE": minutes}
    if second := wall_of(times[0]).second:
        parts["BYSECOND"] = [second]
    if len(hours) * len(minutes) == len(pairs):
        return fields | parts
    if fields.get("every") not in ("day", "weekday") and not _is_each_week(fields):
        raise Unresolved("has times at different minutes past the hour. Add one repeat for each.")
    picked = [position for position, pair in enumerate(product(hours, minutes), 1) if pair in pairs]
    # Positions are counted within the rule's unit, so that has to be the day.
    unit = "day" if fields["every"] == "week" else fields["every"]
    return fields | parts | {"every": unit, "BYSETPOS": picked}


def _is_each_week(fields: Fields) -> bool:
    return fields.get("every") == "week" and fields["interval"] == 1 and "days" in fields


def _within_days(
    every: Every, day: Day | None, meaning: Meaning, now: Present
) -> tuple[Fields, time | None]:
    """Every so many minutes or hours: elapsed time, unless it keeps to some hours or days."""
    step_ms, clocks = STEP_MS[every.unit] * every.interval, clocks_of(meaning)
    fields: Fields = {"every": every.unit, "interval": every.interval}
    if len(clocks) > 1 or (meaning.daypart and not meaning.clocks) or meaning.rrule or not step_ms:
        raise Unresolved(_NO_RULE)
    weekly = (isinstance(day, Weekdays) and day.recurs) or meaning.skipped
    if weekly or (clocks and meaning.end and day is None):
        first_ms, last_ms = (every.past or 0) * MINUTE, DAY - 1
        if clocks and meaning.end:
            starts, ends = range_of(clocks[0], meaning.end, meaning.daypart)
            first_ms, last_ms = starts[0], until_next(starts[0], ends)
        elif clocks or meaning.end or DAY % step_ms:
            raise Unresolved(_NO_RULE)
        if weekly and last_ms >= DAY:
            raise Unresolved(_NO_RULE)
        times = list(range(first_ms, last_ms + 1, step_ms))
        daily = _at_times(_on_days(Every("day"), day, meaning, now), times)
        return _with_stamp(daily, times, meaning)
    first = replace(meaning, every=None, end=None, day=day or meaning.start)
    if meaning.starts_now and not clocks:
        fields["start"] = iso_text(now.ms)
    elif clocks or meaning.stamp or meaning.offset:
        fields["start"] = iso_text(resolve(first, replace(now, allows_past=True)).at_ms or 0)
    elif first.day not in (None, TODAY):
        raise Unresolved('does not say when to begin. Add a time, such as "starting at 9am".')
    wall = None if every.past is None else time(0, every.past)
    return fields, wall


def _as_data(fields: Fields) -> Fields:
    """The fields as they are, or as an rrule if any is one that only an rrule has."""
    parts = {name: values for name, values in fields.items() if name.isupper() and values}
    if not parts:
        return fields
    if "rrule" in fields:
        return {"rrule": f"{fields['rrule']};{_parts_text(parts)}", "start": fields.get("start")}
    days = [1, 2, 3, 4, 5] if fields["every"] == "weekday" else fields.get("days", ())
    if days:
        parts["BYDAY"] = [f"{fields.get('nth', '')}{WEEKDAYS[day - 1]}" for day in days]
    if "day" in fields:
        parts["BYMONTHDAY"] = [fields["day"]]
    interval = fields.get("interval", 1)
    if interval != 1:
        if fields["every"] == "weekday":
            raise Unresolved(_NO_RULE)
        parts = {"INTERVAL": [interval], **parts}
    text = f"FREQ={FREQ[fields['every']]};{_parts_text(parts)}"
    return {"rrule": text, "start": fields.get("start"), "from": fields.get("from")}


def _parts_text(parts: Fields) -> str:
    return ";".join(f"{name}={','.join(map(str, values))}" for name, values in parts.items())
