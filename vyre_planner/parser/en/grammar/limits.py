"""Where a repeat starts and ends, and what it leaves out: "from monday", "except sundays"."""

from vyre_planner.parser.ast import (
    TODAY,
    Clock,
    Dates,
    Day,
    Grip,
    Meaning,
    Month,
    Shifted,
    Span,
    Vague,
    Week,
    Weekdays,
)
from vyre_planner.parser.en.grammar.days import ANY_DAY
from vyre_planner.parser.en.grammar.english import fixed, marker, rule


@rule(Grip.FIRM, f"starting|beginning|commencing|starts on|from? {ANY_DAY}|DAY_NUMBER|BYGONE")
@rule(Grip.HINT, f"from {ANY_DAY}", f"as of {ANY_DAY}")
def _starting(day: Day) -> Meaning:
    return Meaning(start=day)


@rule(Grip.FIRM, "starting|beginning in|from? NAMED|SOME_MONTH")
@rule(Grip.HINT, "from NAMED|SOME_MONTH")
def _starting_month(month: Month) -> Meaning:
    return _starting(Dates((1,), month))


@rule(Grip.HINT, "starting|beginning|from in? YEAR")
def _starting_year(year: int) -> Meaning:
    return _starting_month(Month(1, year))


@rule(Grip.FIRM, "starting|beginning|from WEEK")
def _starting_week(week: Week) -> Meaning:
    return _starting(Weekdays((0,), week.ahead))


@rule(Grip.FIRM, "starting|beginning AHEAD")
def _starting_in(span: Span) -> Meaning:
    return Meaning(offset=span)


fixed(Grip.HINT, Meaning(start=TODAY), "starting|from now on?")


@rule(Grip.FIRM, "starting|beginning at|from? TIME|COLON", "starting|beginning at HOUR")
@rule(Grip.ASIDE, "from TIME|COLON")
def _starting_at(clock: Clock) -> Meaning:
    return Meaning(clocks=(clock,))


@rule(Grip.FIRM, "starting|from|at|on|for? STAMP")
def _stamp(text: str) -> Meaning:
    return Meaning(stamp=text)


@rule(Grip.HINT, f"until|through|ending|ends on? {ANY_DAY}|DAY_NUMBER", f"up to {ANY_DAY}")
def _until(day: Day) -> Meaning:
    return Meaning(until=day)


@rule(Grip.HINT, "until NAMED|SOME_MONTH")
def _until_month(month: Month) -> Meaning:
    return _until(Shifted(Dates((1,), month), Span(days=-1)))


@rule(Grip.HINT, "from NAMED to|through|- NAMED")
def _months(first: Month, last: Month) -> Meaning:
    return Meaning(start=Dates((1,), first), until=Dates((-1,), last))


@rule(Grip.HINT, "through NAMED|SOME_MONTH")
def _through_month(month: Month) -> Meaning:
    return _until(Dates((-1,), month))


@rule(Grip.HINT, "for|,? NUMBER times|x|occurrences|rounds", "x NUMBER")
def _count(count: int) -> Meaning:
    return Meaning(count=count)


fixed(Grip.HINT, Meaning(count=1), "for? 1|one time")
fixed(Grip.HINT, Meaning(count=2), "twice")

marker("EXCEPT", "except|excluding for|on|in?", "but not on|in?", "not on", "apart from")


@rule(Grip.HINT, "EXCEPT the? WEEKDAYS", "but WEEKDAYS")
def _except(days: Weekdays) -> Meaning:
    return Meaning(skipped=days.days)


_ONLY_WEEKDAYS = Vague('leaves out more than a repeat can. Try "every day except sunday".')
fixed(
    Grip.HINT, Meaning(skipped=_ONLY_WEEKDAYS), "EXCEPT DAY|CALENDAR|NAMED|NTH", "EXCEPT holidays"
)
