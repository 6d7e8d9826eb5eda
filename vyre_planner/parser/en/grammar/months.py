"""Days of the calendar: "march third", "25/12", "the last monday of may"."""

from msgspec.structs import replace

from vyre_planner.parser.ast import (
    Clock,
    Dates,
    Day,
    Month,
    Nth,
    Numeric,
    Vague,
    Weekdays,
)
from vyre_planner.parser.en.grammar.english import alias, constant, rule
from vyre_planner.parser.en.lexicon import WORKING_DAYS

_MARK = "-|/|.|\\"


@rule("YEARS", "YEAR")
def _year(year: int) -> Month:
    return Month(year=year)


@rule("YEARS", "' MINUTES")
def _short_year(year: int) -> Month:
    return Month(year=2000 + year)


@rule("YEARS", "WHICH year")
def _years_ahead(ahead: int) -> Month:
    return Month(ahead=ahead)


alias("YEARS_AFTER", ",|of|in|-|/? YEARS")


@rule("NAMED", "MONTH .?", "MONTH .? YEARS_AFTER", "this|next MONTH")
def _named_month(number: int, year: Month | None = None) -> Month:
    return replace(year, number=number) if year else Month(number)


@rule("SOME_MONTH", "the? WHICH month")
def _months_ahead(ahead: int) -> Month:
    return Month(ahead=ahead)


@rule("CALENDAR", "the? POSITIONS day? of|-|/|.? NAMED|SOME_MONTH")
def _days_of_month(days: tuple[int, ...], month: Month) -> Dates:
    return Dates(days, month)


@rule("CALENDAR", "the? NUMBER of|-|/|.? NAMED", "the? NUMBER of SOME_MONTH")
@rule("CALENDAR", "day NUMBER of NAMED|SOME_MONTH")
def _day_of_month(day: int, month: Month) -> Dates | None:
    return Dates((day,), month) if day < 100 else None


@rule("CALENDAR", "this|next? MONTH .? ,|-|/|the? NUMBER|POSITIONS YEARS_AFTER?")
def _month_first(number: int, days: int | tuple[int, ...], year: Month | None) -> Dates | None:
    days = (days,) if isinstance(days, int) else days
    return Dates(days, _named_month(number, year)) if 0 <= days[0] < 100 else None


@rule("CALENDAR", "YEAR ,|-|/? MONTH -|/? NUMBER|ORDINAL")
def _year_first(year: int, number: int, day: int) -> Dates:
    return Dates((day,), Month(number, year))


@rule("CALENDAR", "YEAR - NUMBER - MONTH")
def _month_last(year: int, day: int, number: int) -> Dates:
    return _year_first(year, number, day)


@rule("CALENDAR", "YEAR ,? NUMBER|ORDINAL of? MONTH")
def _year_or_clock(year: int, day: int, number: int) -> Day:
    if year % 5:
        return _year_first(year, number, day)
    return Vague('could open with a year or a time. Try "5 may 2030" or "5 may 20:30".')


@rule("CALENDAR", "PAIR / MONTH")
def _slashed_month_last(pair: tuple[int, int], number: int) -> Dates | None:
    return _month_last(*pair, number) if pair[0] > 999 else None


@rule("CALENDAR", "MONTH / PAIR")
def _slashed_month_first(number: int, pair: tuple[int, int]) -> Dates | None:
    day, year = pair
    return _year_first(year if year > 99 else 2000 + year, number, day)


@rule("CALENDAR", "YEAR ,? MINUTES ,? MINUTES END", f"YEAR {_MARK} NUMBER {_MARK} NUMBER")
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


@rule("CALENDAR", "the? POSITIONS day|days? of the month")
@rule("DAY_NUMBER", "the? POSITIONS day?")
def _day_numbers(days: tuple[int, ...]) -> Dates:
    return Dates(days)


constant("EDGE", (1,), "the? start|beginning|begin")
constant("EDGE", (-1,), "the? end")
rule("CALENDAR", "at? EDGE of NAMED|SOME_MONTH")(_days_of_month)
rule("CALENDAR", "at? EDGE of the? month")(_day_numbers)
constant("CALENDAR", Dates((-1,)), "the? eom", "month -? end")
constant("CALENDAR", Dates((1,)), "the? bom")
constant("CALENDAR", Dates((31,), Month(12)), "at? the? end of year", "the? eoy")
constant("YEAR_EDGE", Dates((1,), Month(1)), "at? the? start|beginning", "the? first|1st day")
constant("YEAR_EDGE", Dates((31,), Month(12)), "at? the? end", "the? last day")
alias("CALENDAR", "YEAR_EDGE of the year")


@rule("CALENDAR", "YEAR_EDGE of YEARS")
def _edge_of_year(day: Dates, year: Month) -> Dates:
    return Dates(day.days, _named_month(day.month.number or 1, year))


@rule("NTH", "the? POSITIONS WEEKDAY|PLURAL", "the? POSITIONS instance of WEEKDAY")
def _nth(nths: tuple[int, ...], days: int | tuple[int, ...]) -> Nth:
    return Nth(nths, (days,) if isinstance(days, int) else days)


@rule("NTH", "the? POSITIONS LIST", "the? POSITIONS instance of LIST")
def _nth_of_several(nths: tuple[int, ...], days: Weekdays) -> Nth:
    return Nth(nths, days.days)


@rule("NTH", "the? POSITIONS weekday", "the? POSITIONS business|working|work day")
def _nth_workday(nths: tuple[int, ...]) -> Nth:
    return Nth(nths, WORKING_DAYS, pooled=True)


@rule("DAY", "NTH of|in NAMED|SOME_MONTH", "NTH SOME_MONTH")
def _nth_in(nth: Nth, month: Month) -> Nth:
    return replace(nth, month=month)


@rule("DAY", "NTH of|in YEARS")
def _nth_in_year(nth: Nth, year: Month) -> Nth | None:
    number = 1 if nth.nths[0] > 0 else 12
    return _nth_in(nth, _named_month(number, year)) if abs(nth.nths[0]) < 5 else None


@rule("FIGURES", "PAIR")
def _pair(pair: tuple[int, int]) -> Numeric | None:
    return Numeric(*pair) if max(pair) <= 32 else None


@rule("DASHED", "NUMBER -|/ NUMBER")
def _dashed_pair(first: int, second: int) -> Numeric | None:
    return Numeric(first, second) if 0 < min(first, second) <= 12 < max(first, second) else None


@rule("DOTTED_DAY", "DOTTED .?")
def _dotted(figures: Clock) -> Numeric:
    return Numeric(figures.hour, figures.minute)


alias("FIGURES", "DOTTED_DATE")


@rule("CALENDAR", "TRIPLE", "SQUEEZED END")
def _triple(figures: tuple[str, str, str]) -> Day | None:
    first, second, third = map(int, figures)
    if len(figures[0]) == 4:
        return Dates((third,), Month(second, first))
    if len(figures[2]) not in (2, 4):
        return None
    return Numeric(first, second, third if third > 99 else 2000 + third)


@rule("CALENDAR", f"NUMBER {_MARK} NUMBER {_MARK} YEAR", "NUMBER NUMBER YEAR END")
def _spaced_figures(first: int, second: int, year: int) -> Numeric | None:
    return Numeric(first, second, year) if max(first, second) <= 31 else None


@rule("CALENDAR", "PAIR ,? YEAR")
def _pair_in(pair: tuple[int, int], year: int) -> Numeric:
    return Numeric(*pair, year)
