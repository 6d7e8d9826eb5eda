"""Days: "tomorrow", "next friday", "march third", "the last monday of may".

DAY is a day beyond doubt. DATE is one that may also name a thing, as "friday" and "may 5" do.
"""

from msgspec.structs import replace

from vyre_planner.parser.grammar.english import fixed, listed, rule, same
from vyre_planner.parser.meaning import (
    TODAY,
    Checked,
    Clock,
    Dates,
    Day,
    DayPart,
    Following,
    Grip,
    Meaning,
    Month,
    Nth,
    Numeric,
    Relative,
    Shifted,
    Span,
    Week,
    Weekdays,
)
from vyre_planner.parser.vocabulary import FIXED_HOLIDAYS, WORKING_DAYS

ANY_DAY = "DAY|DATE|FIGURES|HOLIDAY"

same("DAY", "NEAR")
same("DATE", "CALENDAR")
fixed("DAY", Relative(2), "the? day after tomorrow")
fixed("DAY", Relative(1), "the? next|following day")
fixed(
    "DAY", Shifted(TODAY, Span(workdays=1)), "the? next business|working day", "the? next weekday"
)
fixed("BYGONE", Relative(-1), "yesterday", "last night")
fixed("BYGONE", Relative(-2), "the? day before yesterday")
for _pattern, _date in FIXED_HOLIDAYS.items():
    fixed("HOLIDAY", _date, f"this|next? {_pattern}")


@rule("DATE", "WEEKDAY .?")
@rule("DAY", "this WEEKDAY", "this|the? coming|upcoming WEEKDAY")
def _coming(day: int) -> Weekdays:
    return Weekdays((day,))


@rule("DAY", "this|the? next|following WEEKDAY")
def _next(day: int) -> Weekdays:
    return Weekdays((day,), 1)


@rule("BYGONE", "last|past WEEKDAY", "this past WEEKDAY")
def _last(day: int) -> Following:
    return Following(Relative(-8), day, 1)


@rule("WEEK", "the? WHICH week")
def _week(ahead: int) -> Week:
    return Week(ahead)


fixed("WEEK", Week(2), "the? week after next")


@rule("DAY", "WEEKDAY of|in? WEEK")
def _in_week(day: int, week: Week) -> Weekdays:
    return Weekdays((day,), week.ahead)


@rule("DAY", "WHICH week's WEEKDAY")
def _weeks_day(ahead: int, day: int) -> Weekdays:
    return Weekdays((day,), ahead)


@rule("YEARS", "YEAR")
def _year(year: int) -> Month:
    return Month(year=year)


@rule("YEARS", "' MINUTES")
def _short_year(year: int) -> Month:
    return Month(year=2000 + year)


@rule("YEARS", "WHICH year")
def _years_ahead(ahead: int) -> Month:
    return Month(ahead=ahead)


same("YEARS_AFTER", ",|of|in|-|/? YEARS")


@rule("NAMED", "MONTH .?", "MONTH .? YEARS_AFTER", "this|next MONTH")
def _named_month(number: int, year: Month | None = None) -> Month:
    return replace(year, number=number) if year else Month(number)


@rule("SOME_MONTH", "the? WHICH month")
def _months_ahead(ahead: int) -> Month:
    return Month(ahead=ahead)


@rule("CALENDAR", "the? PLACES day? of|-|/|.? NAMED|SOME_MONTH")
def _days_of_month(days: tuple[int, ...], month: Month) -> Dates:
    return Dates(days, month)


@rule("CALENDAR", "the? NUMBER of|-|/|.? NAMED", "the? NUMBER of SOME_MONTH")
def _day_of_month(day: int, month: Month) -> Dates | None:
    return Dates((day,), month) if day < 100 else None


@rule("CALENDAR", "this|next? MONTH .? ,|-|/|the? NUMBER|PLACES YEARS_AFTER?")
def _month_first(number: int, days: int | tuple[int, ...], year: Month | None) -> Dates | None:
    days = (days,) if isinstance(days, int) else days
    return Dates(days, _named_month(number, year)) if 0 <= days[0] < 100 else None


@rule("CALENDAR", "YEAR ,|-|/? MONTH -|/? NUMBER|ORDINAL")
def _year_first(year: int, number: int, day: int) -> Dates:
    return Dates((day,), Month(number, year))


@rule("CALENDAR", "YEAR - NUMBER - MONTH")
def _month_last(year: int, day: int, number: int) -> Dates:
    return _year_first(year, number, day)


@rule("CALENDAR", "PAIR / MONTH")
def _slashed_month_last(pair: tuple[int, int], number: int) -> Dates | None:
    return _month_last(*pair, number) if pair[0] > 999 else None


@rule("CALENDAR", "YEAR ,? MINUTES ,? MINUTES END")
def _spaced(year: int, number: int, day: int) -> Dates | None:
    return _year_first(year, number, day) if number <= 12 else None


@rule("CALENDAR", "NUMBER -|/ MONTH -|/ MINUTES", "the? NUMBER|ORDINAL of? MONTH ,? MINUTES END")
def _short_year_last(day: int, number: int, year: int) -> Dates | None:
    # Up to 12, a closing number is an hour.
    return _year_first(2000 + year, number, day) if day < 100 and year > 12 else None


@rule("CALENDAR", "MONTH -|/ NUMBER -|/ MINUTES", "MONTH NUMBER|ORDINAL ,? MINUTES END")
def _month_to_short_year(number: int, day: int, year: int) -> Dates | None:
    return _short_year_last(day, number, year)


@rule("CALENDAR", "WHICH year ,? on? CALENDAR")
def _year_ahead_first(ahead: int, day: Day) -> Dates | None:
    if not isinstance(day, Dates) or day.month != Month(day.month.number or 0):
        return None
    return Dates(day.days, Month(day.month.number, ahead=ahead))


@rule("CALENDAR", "the ORDINAL", "the? ORDINAL day? of the month")
@rule("DAY_NUMBER", "the NUMBER", "ORDINAL")
def _day_number(day: int) -> Dates | None:
    return Dates((day,)) if day < 100 else None


@rule("CALENDAR", "the? PLACES day|days? of the month")
@rule("DAY_NUMBER", "the? PLACES day?")
def _day_numbers(days: tuple[int, ...]) -> Dates:
    return Dates(days)


fixed("EDGE", (1,), "the? start|beginning|begin")
fixed("EDGE", (-1,), "the? end")
rule("CALENDAR", "at? EDGE of NAMED|SOME_MONTH")(_days_of_month)
rule("CALENDAR", "at? EDGE of the? month")(_day_numbers)
fixed("CALENDAR", Dates((-1,)), "eom", "month -? end")
fixed("CALENDAR", Dates((31,), Month(12)), "at? the? end of the|this? year", "eoy")
fixed("CALENDAR", Dates((1,), Month(1)), "at? the? start|beginning of the|next year")


@rule("NTH", "the? PLACES WEEKDAY|PLURAL", "the? PLACES instance of WEEKDAY")
def _nth(nths: tuple[int, ...], days: int | tuple[int, ...]) -> Nth:
    return Nth(nths, (days,) if isinstance(days, int) else days)


@rule("NTH", "the? PLACES WEEKDAY and WEEKDAY", "PLACES instance of WEEKDAY and WEEKDAY")
def _nth_of_two(nths: tuple[int, ...], first: int, second: int) -> Nth | None:
    days = listed((first,), (second,))
    return Nth(nths, days) if days else None


@rule("NTH", "the? PLACES weekday", "the? PLACES business|working|work day")
def _nth_workday(nths: tuple[int, ...]) -> Nth:
    return Nth(nths, WORKING_DAYS, pooled=True)


@rule("DAY", "NTH of|in NAMED|SOME_MONTH")
def _nth_in(nth: Nth, month: Month) -> Nth:
    return replace(nth, month=month)


@rule("FIGURES", "PAIR")
def _pair(pair: tuple[int, int]) -> Numeric | None:
    return Numeric(*pair) if max(pair) <= 32 else None


@rule("DASHED", "NUMBER -|/ NUMBER")
def _dashed_pair(first: int, second: int) -> Numeric | None:
    return Numeric(first, second) if 0 < min(first, second) <= 12 < max(first, second) else None


@rule("DOTTED_DAY", "DOTTED .?")
def _dotted(figures: Clock) -> Numeric:
    return Numeric(figures.hour, figures.minute)


@rule("CALENDAR", "TRIPLE", "SQUEEZED END")
def _triple(figures: tuple[str, str, str]) -> Day | None:
    first, second, third = map(int, figures)
    if len(figures[0]) == 4:
        return Dates((third,), Month(second, first))
    if len(figures[2]) not in (2, 4):
        return None
    return Numeric(first, second, third if third > 99 else 2000 + third)


@rule("CALENDAR", "PAIR ,? YEAR")
def _pair_in(pair: tuple[int, int], year: int) -> Numeric:
    return Numeric(*pair, year)


@rule("DATE", "this|next|coming? WEEKDAY .? ,|-? CALENDAR|FIGURES", "WEEKDAY ,? DAY_NUMBER")
def _weekday_first(weekday: int, day: Day) -> Checked | None:
    several = isinstance(day, Dates) and (len(day.days) > 1 or day.days[0] < 0)
    return None if several else Checked(day, weekday)


@rule("DATE", "WEEKDAY ,? MINUTES END")
def _weekday_and_number(weekday: int, day: int) -> Checked | None:
    # Up to 12 it is an hour. Past that it still may be, so only the very next such date will do.
    return Checked(Shifted(Dates((day,)), Span()), weekday) if 12 < day <= 31 else None


@rule("DATE", "CALENDAR|NEAR ,? WEEKDAY", "CALENDAR|NEAR ( WEEKDAY )")
def _weekday_last(day: Day, weekday: int) -> Checked:
    return Checked(day, weekday)


@rule("HOLIDAY", "HOLIDAY YEAR")
def _holiday_in(day: Dates, year: int) -> Dates | None:
    return None if day.month.year else Dates(day.days, Month(day.month.number, year))


# Shifts are of a plain day only, so that they cannot nest without bound.
@rule("SHIFTED", f"in? SPAN from|after {ANY_DAY}")
def _after(span: Span, day: Day) -> Shifted | None:
    return None if span.ms or isinstance(day, Shifted) else Shifted(day, span)


@rule("SHIFTED", f"SPAN before {ANY_DAY}")
def _before(span: Span, day: Day) -> Shifted | None:
    return _after(span.reversed(), day)


@rule("SHIFTED", f"the? day after {ANY_DAY}")
def _day_after(day: Day) -> Shifted | None:
    return _after(Span(days=1), day)


@rule("SHIFTED", f"the? day before {ANY_DAY}")
def _day_before(day: Day) -> Shifted | None:
    return _after(Span(days=-1), day)


@rule("SHIFTED", "a week on? NEAR", "a week on DATE", "NEAR week")
def _a_week_on(day: Day) -> Shifted | None:
    return _after(Span(days=7), day)


@rule("SHIFTED", "NUMBER PLURAL from now|today", "in NUMBER PLURAL")
def _weekdays_from_now(count: int, days: tuple[int, ...]) -> Following | None:
    return Following(TODAY, days[0], count) if len(days) == 1 else None


@rule("SHIFTED", "the? ORDINAL WEEKDAY from now", f"the? ORDINAL? WEEKDAY after {ANY_DAY}")
def _weekday_after(nth: int | None, weekday: int, day: Day = TODAY) -> Following | None:
    return None if isinstance(day, Shifted | Following) else Following(day, weekday, nth or 1)


same("DAY", "SHIFTED")


@rule(Grip.FIRM, "on|due DAY|DATE|HOLIDAY", "due on DAY|DATE|FIGURES", "due FIGURES")
@rule(Grip.PLAIN, "DAY")
@rule(Grip.NAME, "DATE", "on FIGURES|DASHED|DOTTED_DAY")
@rule(Grip.MODIFIER, "FIGURES", "on DAY_NUMBER")
@rule(Grip.ASIDE, "for DAY|DATE", "on? BYGONE")
@rule(Grip.LOOSE, "HOLIDAY")
@rule(Grip.OPENING, "for? DAY_NUMBER|DASHED", "for FIGURES")
def _on(day: Day) -> Meaning:
    return Meaning(day=day)


@rule(Grip.MODIFIER, "on NUMBER")
def _on_number(day: int) -> Meaning | None:
    return _on(Dates((day,))) if 13 <= day <= 31 else None


@rule(Grip.NAME, "on PAIR")
def _on_pair(pair: tuple[int, int]) -> Meaning:
    return _on(Numeric(*pair))


@rule(Grip.MODIFIER, "on? NTH")
def _on_nth(nth: Nth) -> Meaning | None:
    # "Last friday" has gone.
    return _on(nth) if nth.nths[0] > 0 else None


@rule(Grip.NAME, f"on|in? the? DAYPART of {ANY_DAY}")
def _part_of_day(part: DayPart, day: Day) -> Meaning:
    return Meaning(day=day, daypart=part)


@rule(Grip.FIRM, "due? BOUND DAY|DATE")
@rule(Grip.NAME, "due? BOUND FIGURES|BYGONE")
@rule(Grip.ASIDE, "BOUND HOLIDAY")
def _bounded(bound: str, day: Day) -> Meaning:
    return replace(_on(day), bound=bound)


@rule(Grip.PLAIN, "WEEK|SOME_MONTH")
@rule(Grip.FIRM, "by|due|in|during|on WEEK|SOME_MONTH")
@rule(Grip.ASIDE, "for WEEK|SOME_MONTH", "by|due|in|during NAMED")
@rule(Grip.LOOSE, "NAMED")
def _within(period: Week | Month) -> Meaning:
    return Meaning(within=period)


@rule(Grip.PLAIN, "this|next MONTH")
def _next_month(number: int) -> Meaning:
    return _within(Month(number))
