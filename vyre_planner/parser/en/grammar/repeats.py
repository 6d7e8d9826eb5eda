"""How often a repeat comes round: "daily", "every 2 hours", "3 days after done"."""

from vyre_planner.parser.ast import (
    Clock,
    Confidence,
    DayPart,
    Every,
    Meaning,
    Vague,
)
from vyre_planner.parser.en.grammar.english import alias, constant, rule, synonyms
from vyre_planner.parser.en.grammar.spans import Term, span_of
from vyre_planner.parser.en.lexicon import DAYPARTS
from vyre_planner.when.wall import DAY, HOUR, MINUTE

_MULTIPLES = {"fortnight": ("week", 2), "decade": ("year", 10)}
_TOO_FINE = Vague('does not repeat by whole minutes. Try "every 5 minutes".')
_DONE = "done|completion|completed|completing|finished|finishing"
DAILY = Every("day")

constant("TIMES", 1, "every", "once a|an|per|every", "every and every", "every -")
constant("TIMES", 2, "every other|alternate", "alternate|alternating")
alias("TIMES", "once? every ORDINAL")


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


constant(
    "EVERY",
    DAILY,
    "every single day",
    "all days",
    "every day of the week",
    "7|seven days a week",
)
constant("EVERY", Every("month", 3), "every quarter")
constant("EVERY", Every("weekday"), "on? week|work|working|business days")


@rule(Confidence.FIRM, "repeat|repeating|repeats|recurring? EVERY")
def _repeating(every: Every | Vague) -> Meaning:
    return Meaning(every=every)


@rule(Confidence.MODIFIER, "once? FREQUENCY")
@rule(Confidence.FIRM, "repeat|repeating|repeats|recurring FREQUENCY", "on a|an FREQUENCY basis")
def _frequency(frequency: tuple[str, int]) -> Meaning:
    return Meaning(every=Every(*frequency))


@rule(Confidence.FIRM, "TIMES DAYPART")
def _every_daypart(interval: int, daypart: DayPart) -> Meaning:
    return Meaning(every=Every("day", interval), daypart=daypart)


@rule(Confidence.MODIFIER, "DAYPARTS", "in the DAYPARTS")
def _dayparts(daypart: DayPart) -> Meaning:
    return _every_daypart(1, daypart)


constant(Confidence.MODIFIER, _every_daypart(1, DAYPARTS["night"]), "nightly")


@rule(Confidence.FIRM, "every NOON")
def _every_noon(clock: Clock) -> Meaning:
    return Meaning(every=DAILY, clocks=(clock,))


@rule(Confidence.FIRM, "EVERY on the hour", "EVERY at NUMBER minutes? past", "EVERY at : MINUTES")
def _on_the_hour(every: Every | Vague, minute: int = 0) -> Meaning | None:
    return (
        Meaning(every=Every("hour", 1, minute)) if every == Every("hour") and minute < 60 else None
    )


@rule(Confidence.FIRM, "RRULE")
def _rrule(text: str) -> Meaning:
    return Meaning(rrule=text)


synonyms("DONE", f"after|from it's|i'm|last|being|every? {_DONE}")
synonyms("DONE", "after i finish|complete|do it?", "after it is done|completed|finished")


@rule(Confidence.FIRM, "every? TERMS DONE")
def _after_done(terms: tuple[Term, ...]) -> Meaning:
    return Meaning(every=_every_length(terms), after_done=True)


constant(Confidence.SUPPLEMENT, Meaning(after_done=True), "DONE")
