"""A day as it was said, to the dates that it could be."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from vyre_planner.parser.ast import (
    Checked,
    Dates,
    Day,
    Following,
    Month,
    Nth,
    Numeric,
    Relative,
    Restated,
    Shifted,
    Span,
    Unresolved,
    Vague,
    Week,
    Weekdays,
    Weekend,
)
from vyre_planner.parser.en.lexicon import MONTHS, WEEKDAYS
from vyre_planner.when.locale import Locale

SEVERAL_DAYS = 'names more than one day. Give one, or say "every" to repeat.'
_NO_SUCH_DATE = 'is not a real date. Try "5 may" or "2027-05-05".'
# The longest waits: for a 29 February, and for a 31st that falls on a given weekday.
_YEARS_SOUGHT = 9
_MONTHS_SOUGHT = 24


def dates_of(day: Day, today: date, locale: Locale) -> Iterator[date]:
    """Soonest first, and at least one. Only a day that can be just one date may be in the past."""
    match day:
        case Relative():
            yield today + timedelta(day.days)
        case Weekdays():
            yield from _weekdays(day, today, locale)
        case Weekend():
            yield from _weekend(day, today)
        case Week():
            yield locale.week_of(today) + timedelta(weeks=day.ahead)
        case Dates() | Nth():
            yield from _in_months(day, today)
        case Numeric():
            yield from _in_months(in_order(day, locale), today)
        case Checked():
            yield from _checked(day, today, locale)
        case Restated():
            found = first_date(day.day, today, locale)
            if found != first_date(day.again, today, locale):
                raise Unresolved(SEVERAL_DAYS)
            yield found
        case Shifted():
            yield from _shifted(day, today, locale)
        case Following():
            base = first_date(day.day, today, locale)
            yield base + timedelta((day.weekday - base.weekday() - 1) % 7 + 1, weeks=day.nth - 1)
        case Vague():
            raise Unresolved(day.complaint)


def first_date(day: Day, today: date, locale: Locale) -> date:
    return next(dates_of(day, today, locale))


def is_unpinned(day: Day) -> bool:
    """Whether it can be counted from any date, as "friday" can. "Tomorrow" is pinned to today."""
    if isinstance(day, Dates | Nth):
        return day.month.ahead is None
    if isinstance(day, Shifted | Checked):
        return is_unpinned(day.day)
    return isinstance(day, Numeric) or (isinstance(day, Weekdays) and day.weeks_ahead is None)


def in_order(day: Numeric, locale: Locale) -> Dates:
    """The day and the month told apart: by size in 25/12 and 12/25, and by the setting in 3/4."""
    low, high = sorted((day.first, day.second))
    if 0 < low < high <= 12:
        if locale.date_order == "dmy":
            return Dates((day.first,), Month(day.second, day.year))
        if locale.date_order == "mdy":
            return Dates((day.second,), Month(day.first, day.year))
        names = list(MONTHS)
        raise Unresolved(
            "could have the day or the month first. "
            f'Write "{high} {names[low - 1]}" or "{low} {names[high - 1]}", or set the date order.'
        )
    if not 1 <= low <= 12:
        raise Unresolved(_NO_SUCH_DATE)
    return Dates((high,), Month(low, day.year))


def moved(day: date, span: Span) -> date:
    """By the span's months and days. A month after the 31st is that month's last day."""
    if span.months % 1:
        raise Unresolved('is not a whole number of months. Try "in 6 weeks".')
    if span.months:
        year, month = divmod(day.year * 12 + day.month - 1 + int(span.months), 12)
        if not date.min.year <= year <= date.max.year:
            raise OverflowError
        day = date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
    if span.workdays:
        weekday = min(day.weekday(), 4 if span.workdays > 0 else 5)
        weeks, rest = divmod(weekday + span.workdays, 5)
        day += timedelta(7 * weeks + rest - day.weekday())
    return day + timedelta(span.days)


def _weekdays(day: Weekdays, today: date, locale: Locale) -> Iterator[date]:
    if len(day.days) > 1:
        raise Unresolved(SEVERAL_DAYS)
    since = today if day.weeks_ahead is None else locale.week_of(today)
    found = since + timedelta((day.days[0] - since.weekday()) % 7, weeks=day.weeks_ahead or 0)
    yield found
    if day.weeks_ahead is None:
        yield found + timedelta(weeks=1)


def _weekend(day: Weekend, today: date) -> Iterator[date]:
    """Its Saturday, and its Sunday for a time that is past on the Saturday."""
    saturday = today + timedelta(5 - today.weekday(), weeks=day.ahead)
    if saturday >= today:
        yield saturday
    yield saturday + timedelta(1)


def _in_months(day: Dates | Nth, today: date) -> Iterator[date]:
    if len(day.days if isinstance(day, Dates) else day.nths) > 1:
        raise Unresolved(SEVERAL_DAYS)
    pinned = day.month.year is not None or day.month.ahead is not None
    real = False
    for year, month in _months(day.month, today):
        found = _in_month(day, year, month) if 1000 <= year < 9999 and 1 <= month <= 12 else None
        if found and (pinned or found >= today):
            real = True
            yield found
    if not real:
        raise Unresolved(_NO_SUCH_DATE)


def _months(month: Month, today: date) -> Iterator[tuple[int, int]]:
    if month.number is None:
        steps = range(_MONTHS_SOUGHT) if month.ahead is None else (month.ahead,)
        for step in steps:
            years, index = divmod(today.month - 1 + step, 12)
            yield today.year + years, index + 1
    elif month.year is not None:
        yield month.year, month.number
    else:
        for step in range(_YEARS_SOUGHT) if month.ahead is None else (month.ahead,):
            yield today.year + step, month.number


def _in_month(day: Dates | Nth, year: int, month: int) -> date | None:
    first, length = monthrange(year, month)
    if isinstance(day, Dates):
        numbers, position = list(range(1, length + 1)), day.days[0]
    elif len(day.days) > 1 and not day.pooled:
        raise Unresolved(SEVERAL_DAYS)
    else:
        numbers = [n + 1 for n in range(length) if (first + n) % 7 in day.days]
        position = day.nths[0]
    if not 0 < abs(position) <= len(numbers):
        return None
    return date(year, month, numbers[position - 1 if position > 0 else position])


def _checked(day: Checked, today: date, locale: Locale) -> Iterator[date]:
    # "Friday the 13th" may be in any month, but "friday 13 june" is the coming June or a mistake.
    any_month = isinstance(day.day, Dates) and day.day.month == Month()
    dates = list(islice(dates_of(day.day, today, locale), None if any_month else 1))
    fitting = [found for found in dates if found.weekday() == day.weekday]
    if not fitting:
        actual = list(WEEKDAYS)[dates[0].weekday()].title()
        raise Unresolved(
            f"does not agree: {dates[0]} is a {actual}. Give the day or the date alone."
        )
    yield fitting[0]


def _shifted(day: Shifted, today: date, locale: Locale) -> Iterator[date]:
    base, span = day.day, day.span
    # "A week after 5 may", said on the 6th, counts from the day before.
    yearly = isinstance(base, Dates) and base.month.number and base.month.ahead is None
    since = today
    if yearly and span.months < 12:
        since = min(today, moved(today, span.reversed()))
    for found in dates_of(base, since, locale):
        yield moved(found, span)
