"""From one time to another: "12-1pm", "from monday to friday", "june 3-5"."""

from msgspec.structs import replace

from vyre_planner.parser.ast import (
    Clock,
    Confidence,
    Dates,
    Day,
    DayPart,
    Meaning,
    Month,
    Numeric,
    Relative,
    Weekdays,
)
from vyre_planner.parser.en.grammar.clocks import ANY
from vyre_planner.parser.en.grammar.english import constant, rule

TO = "-|to|until|through"


@rule(
    Confidence.RANGE,
    f"at? {ANY}|SHORT {TO} TIME|COLON|FACE|SHORT",
    f"at? TIME|COLON {TO} HOUR",
    f"from {ANY}|SHORT {TO} {ANY}|SHORT",
    f"between {ANY} and {ANY}",
)
def _hours(start: Clock, end: Clock) -> Meaning | None:
    # "At 6pm to 10 guests" is no range, but nor is much else said that way.
    return Meaning(clocks=(start,), end=end) if max(start.hour, end.hour) <= 24 else None


@rule(Confidence.NAME, "at NUMBER - NUMBER")
def _bare_hours(start: int, end: int) -> Meaning | None:
    return _hours(Clock(start), Clock(end))


@rule(Confidence.LOOSE, f"NUMBER {TO} NUMBER")
def _small_hours(start: int, end: int) -> Meaning | None:
    # "2-15" is a date.
    return _bare_hours(start, end) if max(start, end) <= 12 else None


@rule(Confidence.SUPPLEMENT, f"until|ending at? {ANY}")
def _until(end: Clock) -> Meaning:
    return Meaning(end=end)


@rule(Confidence.RANGE, f"from|on? CALENDAR {TO} CALENDAR", "between DAY|DATE and DAY|DATE")
@rule(Confidence.RANGE, f"from DAY|DATE|FIGURES {TO} DAY|DATE|FIGURES", f"DAY {TO} DAY|DATE")
def _days(first: Day, last: Day) -> Meaning:
    return Meaning(day=first, last_day=last)


@rule(Confidence.RANGE, f"WEEKDAY {TO} CALENDAR|DAY")
def _from_weekday(first: int, last: Day) -> Meaning | None:
    # In "friday - 5 march", the dash only joins a day to its date.
    return _days(Weekdays((first,)), last) if isinstance(last, Weekdays | Relative) else None


@rule(Confidence.RANGE, f"FIGURES {TO} FIGURES")
def _figures(first: Numeric, last: Numeric) -> Meaning | None:
    # "1/2 to 3/4" are fractions.
    return _days(first, last) if first.second == last.second or first.first == last.first else None


@rule("MOMENT", "DAY|DATE|FIGURES ,? at? TIME|COLON|FACE", "DAY|DATE|FIGURES at HOUR")
def _day_and_clock(day: Day, clock: Clock) -> Meaning:
    return Meaning(day=day, clocks=(clock,))


@rule("MOMENT", "at? TIME|COLON on? DAY|DATE")
def _clock_and_day(clock: Clock, day: Day) -> Meaning:
    return _day_and_clock(day, clock)


@rule("MOMENT", "DAY|DATE DAYPART")
def _day_and_daypart(day: Day, daypart: DayPart) -> Meaning | None:
    return _day_and_clock(day, Clock(daypart.hour, half="24h")) if daypart.hour else None


@rule(Confidence.RANGE, f"from|on? MOMENT {TO} MOMENT")
def _moments(start: Meaning, end: Meaning) -> Meaning | None:
    if not isinstance(end.clocks, tuple):
        return None
    return replace(start, last_day=end.day, end=end.clocks[0])


@rule(Confidence.RANGE, f"from|on? MONTH NUMBER|ORDINAL {TO} NUMBER|ORDINAL YEARS_AFTER?")
def _month_first(number: int, first: int, last: int, year: Month | None) -> Meaning | None:
    month = Month(number, year.year, year.ahead) if year else Month(number)
    return _month_last(first, last, month)


@rule(Confidence.RANGE, f"from|on? the? NUMBER|ORDINAL {TO} the? NUMBER|ORDINAL of? NAMED")
def _month_last(first: int, last: int, month: Month) -> Meaning | None:
    return _days(Dates((first,), month), Dates((last,), month)) if first < last <= 31 else None


constant(Confidence.SUPPLEMENT, Meaning(all_day=True), "all -? day")
