"""A meaning, and the present, to one time."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from vyre_planner.errors import PlannerError
from vyre_planner.parser.ast import (
    TODAY,
    Clock,
    Dates,
    Day,
    Meaning,
    Month,
    Nth,
    Numeric,
    Shifted,
    Span,
    Unresolved,
    Vague,
    Week,
    Weekdays,
)
from vyre_planner.parser.en.lexicon import END_OF_DAY
from vyre_planner.parser.resolve.clocks import (
    DEFAULT_MS,
    MIDNIGHT,
    clocks_of,
    range_of,
    readings,
    until_next,
    wall_of,
)
from vyre_planner.parser.resolve.dates import dates_of, first_date, is_unpinned, moved
from vyre_planner.when.locale import DEFAULT_LOCALE, Locale
from vyre_planner.when.wall import DAY, HOUR, MAX_MS, MINUTE, instant_of, local_of, read_iso
from vyre_planner.when.zones import zone_of

TOO_FAR = "is too far away. Give a year before 9999."
_TWO_TIMES = 'gives two times. Give one, such as "tomorrow at 6pm" or "in 2 hours".'
# When a reminder for "today" rings, once 09:00 has gone.
_LATER_TODAY = (12, 15, 18, 20, 21, 22, 23, 24)


class When(Struct, frozen=True):
    at_ms: int | None
    """None only for a todo's or an event's date alone."""
    day: date
    wall: time | None = None
    """None if no time of day was said. "In 3 days" says the present one."""
    tz: str | None = None
    """The zone that the words named."""
    elapsed: bool = False


class Present(Struct, frozen=True):
    """All that a meaning is resolved against."""

    ms: int
    local: datetime
    zone: ZoneInfo
    kind: str
    locale: Locale = DEFAULT_LOCALE
    allows_past: bool = False

    @property
    def today(self) -> date:
        return self.local.date()

    def first_date(self, day: Day, since: date | None = None) -> date:
        """The soonest date that a day can be. A day such as "friday" is counted from `since`."""
        return first_date(day, since if since and is_unpinned(day) else self.today, self.locale)


class Past(Unresolved):
    """A time that is clear enough, but gone."""


def present_at(
    ms: int, zone: ZoneInfo, kind: str, locale: Locale, allows_past: bool = False
) -> Present:
    return Present(ms, local_of(ms, zone), zone, kind, locale, allows_past)


def in_named_zone(meaning: Meaning, now: Present) -> Present:
    """The present in the zone that the words name, if they name one."""
    if isinstance(meaning.zone, Vague):
        raise Unresolved(meaning.zone.complaint)
    if meaning.zone is None:
        return now
    return present_at(now.ms, zone_of(meaning.zone), now.kind, now.locale, now.allows_past)


def resolve(meaning: Meaning, now: Present) -> When:
    _check_single(meaning, now)
    try:
        for when in _possible_times(meaning, now):
            if when.at_ms is not None and when.at_ms > MAX_MS:
                raise Unresolved(TOO_FAR)
            if when.day >= now.today if when.at_ms is None else when.at_ms > now.ms:
                break
            if _is_this_minute(when, meaning, now):
                when = replace(when, at_ms=now.ms)
                break
        else:
            if not now.allows_past:
                said = f"{now.local:%a %Y-%m-%d %H:%M} in {now.zone.key}"
                raise Past(f"is in the past: it is now {said}. Give a later time.")
    except OverflowError:
        raise Unresolved(TOO_FAR) from None
    return replace(when, tz=now.zone.key) if meaning.zone else when


def _is_this_minute(when: When, meaning: Meaning, now: Present) -> bool:
    """Whether the clock still shows the time that was said: "at 6", at 18:00:30, is now.

    An alarm that is set just as it rang is for the next day, and so is "friday at 6" on a Friday.
    """
    if now.kind == "alarm" or now.allows_past or not meaning.clocks or when.at_ms is None:
        return False
    return meaning.day in (None, TODAY) and now.ms // MINUTE == when.at_ms // MINUTE


def end_of(meaning: Meaning, start: When, now: Present) -> int | None:
    """When an event ends: an hour on, unless it was said. None for a single whole day."""
    try:
        last = _last_day(meaning, start, now)
        if start.at_ms is None:
            return instant_of(last + timedelta(1), time(0), now.zone) if last > start.day else None
        local_start = local_of(start.at_ms, now.zone)
        if meaning.end:
            ends = readings(meaning.end, None, "event")
            if last > start.day:
                return _on(last, ends[0], now).at_ms
            start_wall_ms = local_start.hour * HOUR + local_start.minute * MINUTE
            return _on(last, until_next(start_wall_ms, ends), now).at_ms
        if meaning.length:
            return _after(meaning.length, local_start, start.at_ms, now.zone)
        return (
            instant_of(last, local_start.time(), now.zone) + HOUR
            if last > start.day
            else start.at_ms + HOUR
        )
    except OverflowError:
        raise Unresolved(TOO_FAR) from None


def _last_day(meaning: Meaning, start: When, now: Present) -> date:
    said = meaning.last_day or meaning.until
    if said:
        last = now.first_date(said, since=start.day)
        if last < start.day:
            raise Unresolved("ends before it starts. Give the start first.")
        return last
    if start.at_ms is None and meaning.length:
        if meaning.length.ms:
            raise Unresolved('has a length but no start. Add a time, such as "at 3pm".')
        return moved(start.day, meaning.length) - timedelta(1)
    return start.day


def _check_single(meaning: Meaning, now: Present) -> None:
    if (meaning.end or meaning.last_day) and now.kind != "event":
        raise Unresolved('is a range. Give one time, such as "at 3pm", or make it an event.')
    if meaning.day and meaning.start not in (None, meaning.day):
        raise Unresolved(_TWO_TIMES)
    if meaning.bound == "after" or (meaning.bound == "before" and now.kind != "todo"):
        raise Unresolved('does not say just when. Try "at 5pm" or "on friday".')


def _possible_times(meaning: Meaning, now: Present) -> Iterator[When]:
    """What the meaning could be, soonest first."""
    clocks, day, offset = clocks_of(meaning), day_of(meaning), meaning.offset
    if len(clocks) > 1:
        raise Unresolved('names more than one time. Give one, or add "every day".')
    if meaning.stamp:
        if clocks or day or offset:
            raise Unresolved(_TWO_TIMES)
        yield _stamped(meaning.stamp, now)
    elif offset and (offset.ms or not (clocks or day or now.kind in ("todo", "event"))):
        yield _from_now(offset, clocks, day, now)
    else:
        day = _with_offset(day, offset) if offset else day
        if day is None and meaning.daypart is END_OF_DAY:
            day = TODAY
        if clocks:
            yield from _at_clock(meaning, clocks[0], day, now)
            if day == TODAY and meaning.daypart and not (meaning.clocks or now.allows_past):
                yield from (_on(now.today, _hour_ms(hour), now) for hour in meaning.daypart.later)
        elif day:
            yield from _all_day(day, now)
        else:
            raise Unresolved('names no time. Try "tomorrow at 6pm" or "in 20 minutes".')


def day_of(meaning: Meaning) -> Day | None:
    """The day, with the week or month that it was said to be in."""
    day, within = meaning.day or (None if meaning.repeats else meaning.start), meaning.within
    if within is None:
        return day
    if isinstance(within, Week) and isinstance(day, Weekdays) and day.weeks_ahead is None:
        return replace(day, weeks_ahead=within.ahead)
    if isinstance(within, Month) and isinstance(day, Dates | Nth) and day.month == Month():
        return replace(day, month=within)
    if day is None and within.ahead and isinstance(within, Week):
        return within
    if day is None and within.ahead and isinstance(within, Month) and not within.number:
        return Dates((1,), within)
    raise Unresolved('is not one day. Try "next friday" or "5 may".')


def _with_offset(day: Day | None, offset: Span) -> Day:
    if day is None or day == TODAY:
        return Shifted(TODAY, offset)
    weeks, odd_days = divmod(offset.days, 7)
    if isinstance(day, Weekdays) and day.weeks_ahead is None and weeks and not odd_days:
        return replace(day, weeks_ahead=weeks)
    raise Unresolved(_TWO_TIMES)


def _stamped(stamp: str, now: Present) -> When:
    try:
        at_ms = read_iso(stamp, now.zone)
    except PlannerError:
        at_ms = None
    if at_ms is None:
        raise Unresolved('is not a real date and time. Try "2027-01-31T07:00".')
    local = local_of(at_ms, now.zone)
    # The second pass of a repeated hour has no wall time of its own.
    return When(at_ms, local.date(), None if local.fold else local.time(), elapsed=bool(local.fold))


def _from_now(offset: Span, clocks: tuple[Clock, ...], day: Day | None, now: Present) -> When:
    elapsed = bool(offset.ms) or offset == Span()
    since = now.local if elapsed else now.local.replace(second=0, microsecond=0)
    at_ms = _after(offset, since, now.ms, now.zone)
    found = local_of(at_ms, now.zone).date()
    if clocks or (day and now.first_date(day) != found):
        raise Unresolved(_TWO_TIMES)
    return When(at_ms, found, None if elapsed else since.time(), elapsed=elapsed)


def _after(span: Span, since: datetime, since_ms: int, zone: ZoneInfo) -> int:
    if span.months or span.days or span.workdays:
        since_ms = instant_of(moved(since.date(), span), since.time(), zone)
    if since_ms + span.ms > MAX_MS:
        raise Unresolved(TOO_FAR)
    return since_ms + span.ms


def _at_clock(meaning: Meaning, clock: Clock, day: Day | None, now: Present) -> Iterator[When]:
    daypart, today = meaning.daypart, now.today
    if meaning.end and not meaning.last_day:
        times = range_of(clock, meaning.end, daypart)[0]
    else:
        times = readings(clock, daypart, now.kind)
    if day is None:
        # From yesterday, whose night may not be over.
        for step in (-1, 0, 1, 2) if max(times) >= DAY or min(times) < 0 else (0, 1):
            for ms in sorted(times):
                yield _on(today + timedelta(step), ms, now)
    elif day == TODAY:
        if times[-1] > DAY:
            yield _on(today - timedelta(1), times[-1], now)
        # "Today at 9", said at noon, can only be the evening.
        for ms in times if times[0] < times[-1] else times[:1]:
            yield _on(today, ms, now)
    elif clock.midnight and not (daypart or meaning.bound or now.kind == "todo"):
        raise Unresolved(MIDNIGHT)
    else:
        for found in _dates(day, now):
            yield _on(found, times[0], now)


def _all_day(day: Day, now: Present) -> Iterator[When]:
    if now.kind == "alarm":
        raise Unresolved('has no time of day, and an alarm needs one. Add "at 7am".')
    for found in _dates(day, now):
        if now.kind in ("todo", "event"):
            yield When(None, found)
            continue
        late = found == now.today and not now.allows_past and not _recurs_soon(day)
        for ms in (DEFAULT_MS, *map(_hour_ms, _LATER_TODAY)) if late else (DEFAULT_MS,):
            yield When(instant_of(found, wall_of(ms), now.zone), found)


def _dates(day: Day, now: Present) -> Iterator[date]:
    """As `dates_of`, but "3 march 8am", said later that day, is a mistake and not next year."""
    yearly = isinstance(day, Numeric) or (isinstance(day, Dates) and day.month.number)
    for found in dates_of(day, now.today, now.locale):
        yield found
        if yearly:
            return


def _recurs_soon(day: Day) -> bool:
    """Whether, said on that very day after 09:00, it means the next one: "friday", "the 5th"."""
    if isinstance(day, Dates):
        return day.month == Month() and day.days[0] > 0
    return isinstance(day, Weekdays) and day.weeks_ahead is None


def _hour_ms(hour: int) -> int:
    """Hour 24 stands for the day's last minute."""
    return min(hour * HOUR, DAY - MINUTE)


def _on(day: date, ms: int, now: Present) -> When:
    if not 0 <= ms < DAY:
        day += timedelta(ms // DAY)
    wall = wall_of(ms)
    return When(instant_of(day, wall, now.zone), day, wall)
