"""The days that a repeat comes round on: "mon to fri", "the last day of each month"."""

from msgspec.structs import replace

from vyre_planner.parser.ast import (
    Confidence,
    Dates,
    Day,
    DayPart,
    Every,
    Meaning,
    Month,
    Nth,
    Vague,
    Weekdays,
)
from vyre_planner.parser.en.grammar.english import alias, constant, listed, rule
from vyre_planner.parser.en.lexicon import DAYPARTS, WEEKEND, WORKING_DAYS

MONTHLY, YEARLY = Every("month"), Every("year")


@rule("RUN", "WEEKDAY|PLURAL .? -|to|through|until WEEKDAY|PLURAL")
def _run(first: int | tuple[int, ...], last: int | tuple[int, ...]) -> Weekdays:
    start, end = (day if isinstance(day, int) else day[0] for day in (first, last))
    days = tuple((start + step) % 7 for step in range((end - start) % 7 + 1))
    return Weekdays(days, recurs=True, is_range=isinstance(first, int))


@rule("ITEM", "WEEKDAY .?")
def _weekday(day: int) -> Weekdays:
    return Weekdays((day,))


@rule("RUN", "PLURAL|INITIALS")
def _plural(days: tuple[int, ...]) -> Weekdays:
    return Weekdays(days, recurs=True)


@rule("LIST", "ITEM|RUN ,|/|+? and? ITEM|RUN|LIST", "ITEM|RUN ,? and on ITEM|RUN|LIST")
def _list(head: Weekdays, tail: Weekdays) -> Weekdays | None:
    days = listed(head.days, tail.days)
    # Two days might be just those two; three are a timetable.
    return Weekdays(days, None, head.recurs or tail.recurs or len(days) > 2) if days else None


constant("RUN", _plural(WORKING_DAYS), "m - f")
alias("WEEKDAYS", "ITEM|RUN|LIST|WEEKEND")
constant("WEEKEND", Weekdays(WEEKEND), "weekend day?")


@rule(Confidence.FIRM, "on RUN|LIST", "from RUN")
@rule(Confidence.NAME, "RUN|LIST")
@rule(Confidence.ASIDE, "for RUN|LIST")
def _on_days(days: Weekdays) -> Meaning:
    return Meaning(day=days)


constant(Confidence.FIRM, _on_days(_plural(WEEKEND)), "at weekends", "on the weekends")
constant(Confidence.FIRM, _on_days(_plural(WORKING_DAYS)), "on the weekdays", "during weekdays")


@rule(Confidence.FIRM, "every WEEKDAYS of the week|month|year", "every WEEKDAYS of every week")
@rule(Confidence.FIRM, "every and every WEEKDAYS", "every week on the? WEEKEND")
@rule(Confidence.FIRM, "every single? WEEKDAYS", "every WEEKDAYS ,? and every WEEKDAYS", "all RUN")
def _every_days(*groups: Weekdays) -> Meaning:
    return Meaning(day=_plural(tuple({day: 0 for group in groups for day in group.days})))


@rule(Confidence.FIRM, "every other|alternate WEEKDAYS", "on? alternate|alternating WEEKDAYS")
def _every_other(days: Weekdays, interval: int = 2) -> Meaning:
    return Meaning(every=Every("week", interval), day=days)


@rule(Confidence.FIRM, "every NUMBER RUN")
def _every_few(interval: int, days: Weekdays) -> Meaning | None:
    return None if days.days == WORKING_DAYS else _every_other(days, interval)


@rule(Confidence.NAME, "on? WEEKDAYS DAYPARTS")
def _days_parts(days: Weekdays, daypart: DayPart) -> Meaning:
    return Meaning(day=_plural(days.days), daypart=daypart)


@rule(Confidence.NAME, "on? weekday DAYPARTS")
def _weekday_parts(daypart: DayPart) -> Meaning:
    return _days_parts(Weekdays(WORKING_DAYS), daypart)


constant(Confidence.FIRM, _weekday_parts(DAYPARTS["night"]), "every weeknight", "on? weeknights")


@rule(Confidence.FIRM, "on|every? NTH of|in the|a month")
def _monthly(day: Day) -> Meaning:
    return Meaning(every=MONTHLY, day=day)


@rule(Confidence.FIRM, "every NTH")
def _every_nth(nth: Nth) -> Meaning:
    if len(nth.nths) == 1 and nth.nths[0] > 1:
        advice = 'Try "every 2 weeks on tuesday" or "second tuesday of the month".'
        return Meaning(every=Vague(f"could count weeks, or days of the month. {advice}"))
    return _monthly(nth)


@rule(Confidence.FIRM, "on|at? NTH|DAY_NUMBER|EDGE of|in|,? EVERY")
def _days_of_every(day: Day | tuple[int, ...], every: Every | Vague) -> Meaning | None:
    if isinstance(every, Every) and every.unit not in ("month", "year"):
        return None
    return Meaning(every=every, day=Dates(day) if isinstance(day, tuple) else day)


@rule(Confidence.FIRM, "EVERY ,? on|at? NTH|DAY_NUMBER", "EVERY on|at EDGE")
def _every_on(every: Every | Vague, day: Day | tuple[int, ...]) -> Meaning | None:
    return _days_of_every(day, every)


@rule(Confidence.FIRM, "EVERY on day? NUMBER")
def _every_on_number(every: Every | Vague, day: int) -> Meaning | None:
    return _days_of_every((day,), every)


@rule(Confidence.FIRM, "on? day? NUMBER of EVERY")
def _number_of_every(day: int, every: Every | Vague) -> Meaning | None:
    return _days_of_every((day,), every)


@rule(Confidence.FIRM, "every NUMBER of the month")
def _every_number(day: int) -> Meaning:
    return _monthly(Dates((day,)))


@rule(Confidence.FIRM, "EVERY on|at? DAY|CALENDAR")
def _every_on_date(every: Every | Vague, day: Day) -> Meaning | None:
    """Outruns `_every_on`, which would stop at the "4th" of "every year on the 4th of july"."""
    return _days_of_every(day, every) if isinstance(day, Dates | Nth) else None


@rule(Confidence.FIRM, "FREQUENCY ,? on|at NTH|DAY_NUMBER|EDGE|DAY|CALENDAR")
def _frequency_on(frequency: tuple[str, int], day: Day | tuple[int, ...]) -> Meaning | None:
    fits = isinstance(day, Dates | Nth | tuple)
    return _days_of_every(day, Every(*frequency)) if fits else None


@rule(Confidence.FIRM, "every CALENDAR|FIGURES|HOLIDAY", "every ORDINAL_DAYS")
def _every_date(day: Day) -> Meaning:
    monthly = isinstance(day, Dates) and not day.month.number
    return Meaning(every=MONTHLY if monthly else YEARLY, day=day)


@rule("ORDINAL_DAYS", "POSITIONS")
def _ordinal_days(days: tuple[int, ...]) -> Dates:
    return Dates(days)


@rule(Confidence.FIRM, "every NTH of|in MONTH", "on? NTH|DAY_NUMBER of|in every MONTH")
def _yearly(day: Nth | Dates, number: int) -> Meaning:
    return Meaning(every=YEARLY, day=replace(day, month=Month(number)))


@rule(Confidence.FIRM, "every MONTH")
def _every_month_named(number: int) -> Meaning:
    return Meaning(every=YEARLY, within=Month(number))
