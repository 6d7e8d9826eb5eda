"""Days: "tomorrow", "next friday", "2 weeks after 5 may", and the words that lead to one.

DAY is a day beyond doubt. DATE is one that may also name a thing, as "friday" and "may 5" do.
"""

from msgspec.structs import replace

from vyre_planner.parser.ast import (
    TODAY,
    Checked,
    Clock,
    Confidence,
    Dates,
    Day,
    DayPart,
    Following,
    Meaning,
    Month,
    Nth,
    Numeric,
    Relative,
    Restated,
    Shifted,
    Span,
    Week,
    Weekdays,
    Weekend,
)
from vyre_planner.parser.en.grammar.english import alias, constant, rule, synonyms
from vyre_planner.parser.en.lexicon import END_OF_DAY, FIXED_HOLIDAYS

ANY_DAY = "DAY|DATE|FIGURES|HOLIDAY"

constant("BOUND", "by", "no|not later than", "deadline :|is?")
alias("DAY", "NEAR")
constant("DAY", Relative(1), "tomorrows END")
alias("DATE", "CALENDAR")
constant("DAY", Relative(2), "the? day after tomorrow|next")
constant("DAY", Relative(1), "the next|following day")
constant("DATE", Relative(1), "next|following day")
constant("DAY", Shifted(TODAY, Span(days=7)), "this|same day next week")
constant(
    "DAY", Shifted(TODAY, Span(workdays=1)), "the? next business|working day", "the? next weekday"
)
constant("BYGONE", Relative(-1), "yesterday", "last night")
constant("BYGONE", Relative(-2), "the? day before yesterday")
for _pattern, _date in FIXED_HOLIDAYS.items():
    constant("HOLIDAY", _date, f"this|next? {_pattern}")


@rule("DATE", "WEEKDAY .?")
@rule("DAY", "this WEEKDAY", "this|the? coming|upcoming WEEKDAY")
def _coming(day: int) -> Weekdays:
    return Weekdays((day,))


@rule("DAY", "this|the? next|following WEEKDAY", "WEEKDAY next END")
def _next(day: int) -> Weekdays:
    return Weekdays((day,), 1)


@rule("BYGONE", "last|past WEEKDAY", "this past WEEKDAY")
def _last(day: int) -> Following:
    return Following(Relative(-8), day, 1)


@rule("WEEK", "the? WHICH week")
def _week(ahead: int) -> Week:
    return Week(ahead)


constant("WEEK", Week(2), "the? week after next")
constant("DAY", Weekend(0), "this|the? coming weekend", "this weekend")
constant("DAY", Weekend(1), "next weekend")
constant("DATE", Weekend(0), "the weekend")
constant("DAY", Weekdays((4,)), "at? the? end of the|this? week", "the? eow")
alias("DAY", "at? the? start|beginning of WEEK")


@rule("DAY", "at? the? end of WEEK")
def _end_of_week(week: Week) -> Weekdays:
    return Weekdays((4,), week.ahead or None)


@rule("DAY", "WEEKDAY of|in? WEEK", "the WEEKDAY of|in WEEK")
def _in_week(day: int, week: Week) -> Weekdays:
    return Weekdays((day,), week.ahead)


@rule("DAY", "WEEKDAY AHEAD")
def _in_weeks(day: int, span: Span) -> Weekdays | None:
    weeks = span.days // 7
    return Weekdays((day,), weeks) if weeks and span == Span(days=7 * weeks) else None


@rule("DAY", "WHICH week's WEEKDAY")
def _weeks_day(ahead: int, day: int) -> Weekdays:
    return Weekdays((day,), ahead)


@rule("DATE", "this|next|coming? WEEKDAY .? ,|-? CALENDAR|FIGURES", "WEEKDAY .? ,? DAY_NUMBER")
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


@rule("DAY", "NEAR ,? CALENDAR", "NEAR ( CALENDAR )")
def _near_and_date(near: Day, day: Day) -> Restated:
    return Restated(near, day)


@rule("HOLIDAY", "HOLIDAY YEAR")
def _holiday_in(day: Dates, year: int) -> Dates | None:
    return None if day.month.year else Dates(day.days, Month(day.month.number, year))


# Shifts are of a plain day only, so that they cannot nest without bound.
@rule("SHIFTED", f"in? SPAN from|after {ANY_DAY}|BYGONE")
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


@rule("SHIFTED", f"the? closest|nearest WEEKDAY to {ANY_DAY}")
@rule("SHIFTED", f"the? WEEKDAY closest|nearest to? {ANY_DAY}")
def _nearest(weekday: int, day: Day) -> Following | None:
    if isinstance(day, Shifted | Following):
        return None
    return Following(Shifted(day, Span(days=-4)), weekday, 1)


alias("DAY", "SHIFTED")


@rule(Confidence.IDIOM, "DAY_OWNS")
@rule(Confidence.FIRM, "on|due DAY|DATE|HOLIDAY", "due on DAY|DATE|FIGURES", "due FIGURES")
@rule(Confidence.PLAIN, "DAY")
@rule(Confidence.NAME, "DATE", "on FIGURES|DASHED|DOTTED_DAY")
@rule(Confidence.MODIFIER, "FIGURES", "on DAY_NUMBER", "due on? DAY_NUMBER")
@rule(Confidence.ASIDE, "for DAY|DATE", "on? BYGONE")
@rule(Confidence.LOOSE, "HOLIDAY")
@rule(Confidence.OPENING, "for? DAY_NUMBER|DASHED", "for FIGURES")
def _on(day: Day) -> Meaning:
    return Meaning(day=day)


constant(Confidence.FIRM, _on(Weekend(0)), "at|over|during the|this weekend")
constant(Confidence.FIRM, _on(Weekend(1)), "over|during next weekend")


@rule(Confidence.MODIFIER, "on NUMBER")
def _on_number(day: int) -> Meaning | None:
    return _on(Dates((day,))) if 13 <= day <= 31 else None


@rule(Confidence.NAME, "on PAIR")
def _on_pair(pair: tuple[int, int]) -> Meaning:
    return _on(Numeric(*pair))


@rule(Confidence.MODIFIER, "on? NTH")
def _on_nth(nth: Nth) -> Meaning | None:
    # "Last friday" has gone.
    return _on(nth) if nth.nths[0] > 0 else None


@rule(Confidence.NAME, f"on|in? the? DAYPART of {ANY_DAY}")
def _part_of_day(daypart: DayPart, day: Day) -> Meaning:
    return Meaning(day=day, daypart=daypart)


@rule(Confidence.NAME, f"on? the DAYPART before {ANY_DAY}")
def _part_of_eve(daypart: DayPart, day: Day) -> Meaning | None:
    eve = _day_before(day)
    return _part_of_day(daypart, eve) if eve else None


@rule(Confidence.NAME, "on? DAY|ITEM HALF_DAY", "on? HOLIDAY DAYPART")
def _day_and_part(day: Day, daypart: DayPart) -> Meaning:
    return _part_of_day(daypart, day)


@rule(Confidence.PLAIN, "at? TIME|FACE|COLON of DAY|DATE|DAY_NUMBER")
def _time_of_day(clock: Clock, day: Day) -> Meaning:
    return Meaning(clocks=(clock,), day=day)


@rule(Confidence.FIRM, "due? BOUND DAY|DATE|DOTTED_DATE")
@rule(Confidence.NAME, "due? BOUND FIGURES|BYGONE")
@rule(Confidence.MODIFIER, "due? BOUND DAY_NUMBER")
@rule(Confidence.ASIDE, "BOUND HOLIDAY")
def _bounded(bound: str, day: Day) -> Meaning:
    return replace(_on(day), bound=bound)


# The end of the working day.
synonyms("CLOSE", "by|at|due|before? the? end of the? day", "by|at|due|before? the? eod|cob|eob")
synonyms("CLOSE", "by|at|due|before? close of business|play")
constant(Confidence.SUPPLEMENT, Meaning(daypart=END_OF_DAY), "CLOSE")


@rule(Confidence.FIRM, "CLOSE on? DAY|DATE", "on|by|due? DAY|DATE CLOSE")
@rule(Confidence.FIRM, "by|at? the? end of the? DAY|DATE")
def _close_of(day: Day) -> Meaning:
    return Meaning(day=day, daypart=END_OF_DAY)


@rule(Confidence.PLAIN, "WEEK|SOME_MONTH")
@rule(Confidence.FIRM, "by|due|in|during|on WEEK|SOME_MONTH")
@rule(Confidence.ASIDE, "for WEEK|SOME_MONTH")
@rule(Confidence.SUPPLEMENT, "by|due|in|during NAMED")
@rule(Confidence.LOOSE, "NAMED")
def _within(period: Week | Month) -> Meaning:
    return Meaning(within=period)


@rule(Confidence.PLAIN, "this|next MONTH")
def _next_month(number: int) -> Meaning:
    return _within(Month(number))
