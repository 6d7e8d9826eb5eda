"""Where a repeat starts and ends, and what it leaves out: "from monday", "except sundays"."""

from vyre_planner.parser.ast import (
    TODAY,
    Clock,
    Confidence,
    Dates,
    Day,
    Meaning,
    Month,
    Shifted,
    Span,
    Vague,
    Week,
    Weekdays,
)
from vyre_planner.parser.en.grammar.days import ANY_DAY
from vyre_planner.parser.en.grammar.english import constant, rule, synonyms


@rule(Confidence.FIRM, f"starting|beginning|commencing|starts on|from? {ANY_DAY}|DAY_NUMBER|BYGONE")
@rule(Confidence.SUPPLEMENT, f"from {ANY_DAY}", f"as of {ANY_DAY}")
def _starting(day: Day) -> Meaning:
    return Meaning(start=day)


@rule(Confidence.FIRM, "starting|beginning in|from? NAMED|SOME_MONTH")
@rule(Confidence.SUPPLEMENT, "from NAMED|SOME_MONTH")
def _starting_month(month: Month) -> Meaning:
    return _starting(Dates((1,), month))


@rule(Confidence.SUPPLEMENT, "starting|beginning|from in? YEAR")
def _starting_year(year: int) -> Meaning:
    return _starting_month(Month(1, year))


@rule(Confidence.FIRM, "starting|beginning|from WEEK")
def _starting_week(week: Week) -> Meaning:
    return _starting(week)


@rule(Confidence.FIRM, "starting|beginning AHEAD")
def _starting_in(span: Span) -> Meaning:
    return Meaning(offset=span)


constant(Confidence.SUPPLEMENT, Meaning(start=TODAY), "from now on?")
constant(
    Confidence.SUPPLEMENT,
    Meaning(start=TODAY, starts_now=True),
    "starting|beginning|start from? right? now",
    "starting|beginning immediately",
)


@rule(Confidence.FIRM, "starting|beginning at|from? TIME|COLON", "starting|beginning at HOUR")
@rule(Confidence.ASIDE, "from TIME|COLON")
def _starting_at(clock: Clock) -> Meaning:
    return Meaning(clocks=(clock,))


@rule(Confidence.FIRM, "starting|from|at|on|for? STAMP")
def _stamp(text: str) -> Meaning:
    return Meaning(stamp=text)


@rule(Confidence.FIRM, "from TRIPLE , starting at TIME|COLON")
def _first_round(figures: tuple[str, str, str], clock: Clock) -> Meaning | None:
    """Where a repeat with several times a day begins."""
    if len(figures[0]) != 4 or clock.shift_ms:
        return None
    hour = clock.hour % 12 + 12 * (clock.half == "pm") if clock.half in ("am", "pm") else clock.hour
    return _stamp(f"{'-'.join(figures)}T{hour:02}:{clock.minute:02}:{clock.second:02}")


@rule(
    Confidence.SUPPLEMENT, f"until|through|ending|ends on? {ANY_DAY}|DAY_NUMBER", f"up to {ANY_DAY}"
)
def _until(day: Day) -> Meaning:
    return Meaning(until=day)


@rule(Confidence.SUPPLEMENT, "until NAMED|SOME_MONTH")
def _until_month(month: Month) -> Meaning:
    return _until(Shifted(Dates((1,), month), Span(days=-1)))


@rule(Confidence.SUPPLEMENT, "from NAMED to|through|- NAMED")
def _months(first: Month, last: Month) -> Meaning:
    return Meaning(start=Dates((1,), first), until=Dates((-1,), last))


@rule(Confidence.SUPPLEMENT, "through NAMED|SOME_MONTH")
def _through_month(month: Month) -> Meaning:
    return _until(Dates((-1,), month))


@rule(Confidence.SUPPLEMENT, "for|,? NUMBER times|x|occurrences|rounds", "x NUMBER")
def _count(count: int) -> Meaning:
    return Meaning(count=count)


constant(Confidence.SUPPLEMENT, Meaning(count=1), "for? 1|one time")
constant(Confidence.SUPPLEMENT, Meaning(count=2), "twice")

synonyms("EXCEPT", "except|excluding for|on|in?", "but not on|in?", "not on", "apart from")


@rule(Confidence.SUPPLEMENT, "EXCEPT the? WEEKDAYS", "but WEEKDAYS")
def _except(days: Weekdays) -> Meaning:
    return Meaning(skipped=days.days)


_ONLY_WEEKDAYS = Vague('leaves out more than a repeat can. Try "every day except sunday".')
constant(
    Confidence.SUPPLEMENT,
    Meaning(skipped=_ONLY_WEEKDAYS),
    "EXCEPT DAY|CALENDAR|NAMED|NTH",
    "EXCEPT holidays",
)
