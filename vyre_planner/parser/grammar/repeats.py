"""Repeats: how often, on which days, from when and until when."""

from msgspec.structs import replace

from vyre_planner.parser.grammar.days import ANY_DAY
from vyre_planner.parser.grammar.english import fixed, listed, rule, same
from vyre_planner.parser.grammar.spans import Term, span_of
from vyre_planner.parser.meaning import (
    TODAY,
    Clock,
    Dates,
    Day,
    DayPart,
    Every,
    Grip,
    Meaning,
    Month,
    Nth,
    Shifted,
    Span,
    Vague,
    Week,
    Weekdays,
)
from vyre_planner.parser.vocabulary import DAYPARTS, WEEKEND, WORKING_DAYS
from vyre_planner.when.wall import DAY, HOUR, MINUTE

_MULTIPLES = {"fortnight": ("week", 2), "decade": ("year", 10)}
_TOO_FINE = Vague('does not repeat by whole minutes. Try "every 5 minutes".')
_DONE = "done|completion|completed|completing|finished|finishing"
DAILY, MONTHLY, YEARLY = Every("day"), Every("month"), Every("year")

fixed("TIMES", 1, "every", "once a|an|per|every")
fixed("TIMES", 2, "every other|alternate", "alternate|alternating")
same("TIMES", "once? every ORDINAL")


@rule("EVERY", "TIMES UNIT")
def _every(interval: int, unit: str) -> Every | Vague:
    if unit == "second":
        return _TOO_FINE if interval % 60 else Every("minute", interval // 60)
    unit, multiple = _MULTIPLES.get(unit, (unit, 1))
    return Every(unit, interval * multiple)


@rule("EVERY", "once? every TERMS")
def _every_length(terms: tuple[Term, ...]) -> Every | Vague:
    if len(terms) == 1 and not terms[0].amount % 1:
        return _every(int(terms[0].amount), terms[0].unit)
    span = span_of(terms)
    if span.months:
        whole = not (span.days or span.ms or span.months % 1)
        return Every("month", int(span.months)) if whole else _TOO_FINE
    if not span.ms:
        return Every("day", span.days)
    ms = span.ms + span.days * DAY
    if ms % MINUTE:
        return _TOO_FINE
    return Every("minute", ms // MINUTE) if ms % HOUR else Every("hour", ms // HOUR)


@rule("EVERY", "every NUMBER weekdays", "every NUMBER work|working|business days")
@rule("EVERY", "TIMES weekday", "TIMES week|work|working|business day")
def _every_weekday(interval: int) -> Every:
    return Every("weekday", interval)


fixed("EVERY", DAILY, "every single day", "all days")
fixed("EVERY", Every("month", 3), "every quarter")
fixed("EVERY", Every("weekday"), "on? week|work|working|business days")


@rule(Grip.FIRM, "repeat|repeating|repeats|recurring? EVERY")
def _repeating(every: Every | Vague) -> Meaning:
    return Meaning(every=every)


@rule(Grip.MODIFIER, "FREQUENCY")
@rule(Grip.FIRM, "repeat|repeating|repeats|recurring FREQUENCY", "on a|an FREQUENCY basis")
def _frequency(frequency: tuple[str, int]) -> Meaning:
    return Meaning(every=Every(*frequency))


@rule(Grip.FIRM, "TIMES DAYPART")
def _every_daypart(interval: int, part: DayPart) -> Meaning:
    return Meaning(every=Every("day", interval), daypart=part)


@rule(Grip.MODIFIER, "DAYPARTS", "in the DAYPARTS")
def _dayparts(part: DayPart) -> Meaning:
    return _every_daypart(1, part)


fixed(Grip.MODIFIER, _every_daypart(1, DAYPARTS["night"]), "nightly")


@rule(Grip.FIRM, "every NOON")
def _every_noon(clock: Clock) -> Meaning:
    return Meaning(every=DAILY, clocks=(clock,))


@rule(Grip.FIRM, "EVERY on the hour", "EVERY at NUMBER minutes? past", "EVERY at : MINUTES")
def _on_the_hour(every: Every | Vague, minute: int = 0) -> Meaning | None:
    return (
        Meaning(every=Every("hour", 1, minute)) if every == Every("hour") and minute < 60 else None
    )


@rule("RUN", "WEEKDAY|PLURAL -|to|through|until WEEKDAY|PLURAL")
def _run(first: int | tuple[int, ...], last: int | tuple[int, ...]) -> Weekdays:
    start, end = (day if isinstance(day, int) else day[0] for day in (first, last))
    days = tuple((start + step) % 7 for step in range((end - start) % 7 + 1))
    return Weekdays(days, recurs=True)


@rule("ITEM", "WEEKDAY")
def _weekday(day: int) -> Weekdays:
    return Weekdays((day,))


@rule("RUN", "PLURAL")
def _plural(days: tuple[int, ...]) -> Weekdays:
    return Weekdays(days, recurs=True)


@rule("LIST", "ITEM|RUN ,|/|+? and? on? ITEM|RUN|LIST")
def _list(head: Weekdays, tail: Weekdays) -> Weekdays | None:
    days = listed(head.days, tail.days)
    # Two days might be just those two; three are a timetable.
    return Weekdays(days, None, head.recurs or tail.recurs or len(days) > 2) if days else None


same("WEEKDAYS", "ITEM|RUN|LIST")
fixed("WEEKDAYS", Weekdays(WEEKEND), "weekend day?")


@rule(Grip.FIRM, "on RUN|LIST", "from RUN")
@rule(Grip.NAME, "RUN|LIST")
@rule(Grip.ASIDE, "for RUN|LIST")
def _on_days(days: Weekdays) -> Meaning:
    return Meaning(day=days)


fixed(Grip.FIRM, _on_days(_plural(WEEKEND)), "at weekends", "on the weekends")
fixed(Grip.FIRM, _on_days(_plural(WORKING_DAYS)), "on the weekdays", "during weekdays")


@rule(Grip.FIRM, "every single? WEEKDAYS", "every WEEKDAYS ,? and every WEEKDAYS", "all RUN")
def _every_days(*groups: Weekdays) -> Meaning:
    return Meaning(day=_plural(tuple({day: 0 for group in groups for day in group.days})))


@rule(Grip.FIRM, "every other|alternate WEEKDAYS", "on? alternate|alternating WEEKDAYS")
def _every_other(days: Weekdays, interval: int = 2) -> Meaning:
    return Meaning(every=Every("week", interval), day=days)


@rule(Grip.FIRM, "every NUMBER RUN")
def _every_few(interval: int, days: Weekdays) -> Meaning | None:
    return None if days.days == WORKING_DAYS else _every_other(days, interval)


@rule(Grip.NAME, "on? WEEKDAYS DAYPARTS")
def _days_parts(days: Weekdays, part: DayPart) -> Meaning:
    return Meaning(day=_plural(days.days), daypart=part)


@rule(Grip.NAME, "on? weekday DAYPARTS")
def _weekday_parts(part: DayPart) -> Meaning:
    return _days_parts(Weekdays(WORKING_DAYS), part)


fixed(Grip.FIRM, _weekday_parts(DAYPARTS["night"]), "every weeknight", "on? weeknights")


@rule(Grip.FIRM, "on|every? NTH of|in the|a month")
def _monthly(day: Day) -> Meaning:
    return Meaning(every=MONTHLY, day=day)


@rule(Grip.FIRM, "every NTH")
def _every_nth(nth: Nth) -> Meaning:
    if len(nth.nths) == 1 and nth.nths[0] > 1:
        advice = 'Try "every 2 weeks on tuesday" or "second tuesday of the month".'
        return Meaning(every=Vague(f"could count weeks, or days of the month. {advice}"))
    return _monthly(nth)


@rule(Grip.FIRM, "on|at? NTH|DAY_NUMBER|EDGE of|in|,? EVERY")
def _days_of_every(day: Day | tuple[int, ...], every: Every | Vague) -> Meaning | None:
    if isinstance(every, Every) and every.unit not in ("month", "year"):
        return None
    return Meaning(every=every, day=Dates(day) if isinstance(day, tuple) else day)


@rule(Grip.FIRM, "EVERY ,? on|at? NTH|DAY_NUMBER", "EVERY on|at EDGE")
def _every_on(every: Every | Vague, day: Day | tuple[int, ...]) -> Meaning | None:
    return _days_of_every(day, every)


@rule(Grip.FIRM, "EVERY on day? NUMBER")
def _every_on_number(every: Every | Vague, day: int) -> Meaning | None:
    return _days_of_every((day,), every)


@rule(Grip.FIRM, "EVERY on|at? DAY|CALENDAR")
def _every_on_date(every: Every | Vague, day: Day) -> Meaning | None:
    """Outruns `_every_on`, which would stop at the "4th" of "every year on the 4th of july"."""
    return _days_of_every(day, every) if isinstance(day, Dates | Nth) else None


@rule(Grip.FIRM, "FREQUENCY ,? on|at NTH|DAY_NUMBER|EDGE|DAY|CALENDAR")
def _frequency_on(frequency: tuple[str, int], day: Day | tuple[int, ...]) -> Meaning | None:
    fits = isinstance(day, Dates | Nth | tuple)
    return _days_of_every(day, Every(*frequency)) if fits else None


@rule(Grip.FIRM, "every CALENDAR|FIGURES|HOLIDAY", "every ORDINAL_DAYS")
def _every_date(day: Day) -> Meaning:
    monthly = isinstance(day, Dates) and not day.month.number
    return Meaning(every=MONTHLY if monthly else YEARLY, day=day)


@rule("ORDINAL_DAYS", "PLACES")
def _ordinal_days(days: tuple[int, ...]) -> Dates:
    return Dates(days)


@rule(Grip.FIRM, "every NTH of|in MONTH", "on? NTH|DAY_NUMBER of|in every MONTH")
def _yearly(day: Nth | Dates, number: int) -> Meaning:
    return Meaning(every=YEARLY, day=replace(day, month=Month(number)))


@rule(Grip.FIRM, "every MONTH")
def _every_month_named(number: int) -> Meaning:
    return Meaning(every=YEARLY, within=Month(number))


@rule(Grip.FIRM, "RRULE")
def _rrule(text: str) -> Meaning:
    return Meaning(rrule=text)


fixed("DONE", True, f"after|from it's|i'm|last|being|every? {_DONE}")
fixed("DONE", True, "after i finish|complete|do it?", "after it is done|completed|finished")


@rule(Grip.FIRM, "every? TERMS DONE")
def _after_done(terms: tuple[Term, ...], _: bool) -> Meaning:
    return Meaning(every=_every_length(terms), after_done=True)


fixed(Grip.HINT, Meaning(after_done=True), "DONE")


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

fixed("EXCEPT", True, "except|excluding for|on|in?", "but not on|in?", "not on", "apart from")


@rule(Grip.HINT, "EXCEPT the? WEEKDAYS", "but WEEKDAYS")
def _except(*said: Weekdays) -> Meaning:
    return Meaning(skipped=said[-1].days)


_ONLY_WEEKDAYS = Vague('leaves out more than a repeat can. Try "every day except sunday".')
fixed(
    Grip.HINT, Meaning(skipped=_ONLY_WEEKDAYS), "EXCEPT DAY|CALENDAR|NAMED|NTH", "EXCEPT holidays"
)
