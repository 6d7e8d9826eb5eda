"""Lengths of time: "an hour and a half", and "in" or "for" one."""

from msgspec import Struct

from vyre_planner.parser.ast import Clock, Confidence, Meaning, Span
from vyre_planner.parser.en.grammar.english import ABOUT, alias, constant, rule, synonyms
from vyre_planner.when.wall import DAY, HOUR, MINUTE, SECOND

_MS = {"second": SECOND, "minute": MINUTE, "hour": HOUR}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "year": 12, "decade": 120}
_SIZES = [*_MS, *_DAYS, *_MONTHS]
_NEXT_DOWN = {"hour": "minute", "minute": "second"}


class Term(Struct, frozen=True):
    amount: float
    unit: str


@rule(
    "TERM",
    "NUMBER|DECIMAL|MIXED|FRACTION -? UNIT|LETTER",
    "NUMBER more|extra|additional|full|whole UNIT",
    "FRACTION|MIXED of? a|an UNIT",
    "FRACTION|MIXED of UNIT",
    "a FRACTION -? UNIT",
    "a FRACTION of? a|an UNIT",
    "a FRACTION of UNIT",
    "FRACTION - a|an - UNIT",
)
def _term(amount: float, unit: str) -> Term:
    return Term(amount, unit)


@rule("TERM", "a|an|another full|whole|extra? UNIT")
def _one(unit: str) -> Term:
    return Term(1, unit)


@rule("TERM", "a? couple|pair of? UNIT")
def _two(unit: str) -> Term:
    return Term(2, unit)


@rule("TERM", "NUMBER nights")
def _nights(count: int) -> Term:
    return Term(count, "day")


@rule("TERMS", "TERM")
def _alone(term: Term) -> tuple[Term, ...]:
    return (term,)


@rule("TERMS", "TERM and a|an? FRACTION")
def _and_a_half(term: Term, fraction: float) -> tuple[Term, ...]:
    return (Term(term.amount + fraction, term.unit),)


@rule("TERMS", "UNIT and a|an? FRACTION")
def _one_and_a_half(unit: str, fraction: float) -> tuple[Term, ...]:
    return (Term(1 + fraction, unit),)


@rule("TERMS", "TERM ,|.? and|plus? TERMS")
def _descending(term: Term, rest: tuple[Term, ...]) -> tuple[Term, ...] | None:
    return (term, *rest) if _SIZES.index(term.unit) > _SIZES.index(rest[0].unit) else None


@rule("TERMS", "TERM and TERM")
def _ascending(small: Term, large: Term) -> tuple[Term, ...] | None:
    return _descending(large, (small,))


@rule("TERMS", "TERM and? MINUTES", "TERM and NUMBER END")
def _unit_implied(term: Term, count: int) -> tuple[Term, ...] | None:
    unit = _NEXT_DOWN.get(term.unit)
    return (term, Term(count, unit)) if unit and count < 60 else None


@rule("SPAN", "TERMS")
def span_of(terms: tuple[Term, ...]) -> Span:
    months = days = ms = 0.0
    for term in terms:
        months += term.amount * _MONTHS.get(term.unit, 0)
        days += term.amount * _DAYS.get(term.unit, 0)
        ms += term.amount * _MS.get(term.unit, 0)
    # Part of a day has no place on a calendar, so all of it is elapsed time.
    return (
        Span(months, 0, round(days * DAY + ms)) if days % 1 else Span(months, int(days), round(ms))
    )


@rule("SPAN", "NUMBER business|working|work day|days")
@rule("AHEAD", "in|after NUMBER weekdays", "NUMBER weekdays from now")
def _workdays(count: int) -> Span:
    return Span(workdays=count)


@rule("SPAN", "COLON hour|hours")
def _hours_and_minutes(clock: Clock) -> Span | None:
    # "18:30 hrs" is a time of day.
    return stopwatch(clock) if clock.hour < 10 and not clock.half else None


@rule("SPAN", "COLON minute|minutes")
def _minutes_and_seconds(clock: Clock) -> Span | None:
    return None if clock.second else stopwatch(Clock(0, clock.hour, clock.minute))


def stopwatch(clock: Clock) -> Span | None:
    if max(clock.minute, clock.second) >= 60:
        return None
    return Span(ms=clock.hour * HOUR + clock.minute * MINUTE + clock.second * SECOND)


@rule("TICKS", "NUMBER '")
def _minute_mark(count: int) -> Span:
    return Span(ms=count * MINUTE)


@rule("TICKS", 'NUMBER "', "NUMBER ' '")
def _second_mark(count: int) -> Span:
    return Span(ms=count * SECOND)


alias(
    "AHEAD",
    f"in|after|within {ABOUT}|another? SPAN",
    "in|within the next SPAN",
    "in SPAN or so",
    "+ SPAN",
    "in SPAN '? time",
)
alias(
    "AHEAD",
    "in|after? SPAN from|after right? now",
    "SPAN later|hence",
    f"in? {ABOUT} SPAN from now",
)


@rule(Confidence.FIRM, "due? AHEAD", "due SPAN")
@rule(Confidence.ASIDE, "for SPAN from now")
@rule(Confidence.OPENING, "in TICKS")
def _ahead(span: Span) -> Meaning:
    return Meaning(offset=span)


@rule(Confidence.FIRM, "in a|an|one OWNED time", "SAME_TIME next UNIT")
def _in_a_units_time(unit: str) -> Meaning:
    return Meaning(offset=span_of((Term(1, unit),)))


synonyms("SAME_TIME", "at? the? same time", "at|around? this time")
constant(Confidence.FIRM, Meaning(offset=Span(days=1)), "SAME_TIME tomorrow", "tomorrow SAME_TIME")


@rule(Confidence.ASIDE, "SPAN ago")
def _ago(span: Span) -> Meaning:
    return Meaning(offset=span.reversed())


@rule(Confidence.SUPPLEMENT, f"for|lasting {ABOUT}? SPAN", "for the next SPAN", "SPAN long")
@rule(Confidence.OPENING, f"{ABOUT}? SPAN", "TICKS")
def _length(span: Span) -> Meaning:
    return Meaning(length=span)


@rule(Confidence.SUPPLEMENT, "for the next UNIT")
def _for_the_next(unit: str) -> Meaning:
    return Meaning(length=span_of((Term(1, unit),)))


# How long before a thing an alert rings.
synonyms("EARLIER", "before|beforehand|ahead|prior|early|earlier", "in advance", "ahead of time")
alias("LEAD", "SPAN")
constant("LEAD", Span(days=1), "the day")
constant("LEAD", Span(days=7), "the week")
constant("ON_TIME", Span(), "at the? start|time", "when it starts|begins", "on time", "on the day")
alias("ONE_LEAD", "LEAD", "LEAD EARLIER", "ON_TIME")
