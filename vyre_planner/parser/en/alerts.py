"""Alerts in words: "remind me a day and an hour before"."""

from vyre_planner.parser.ast import Span
from vyre_planner.parser.en.grammar import ENGLISH
from vyre_planner.parser.tokens import tokens_of
from vyre_planner.when.wall import DAY, MINUTE


def lead_in(text: str) -> int | None:
    """Minutes, if the text is one lead time and nothing else."""
    tokens = tokens_of(text.rstrip("."))
    for symbol, end, span in ENGLISH.chart(tokens, ())[0]:
        if symbol == "ONE_LEAD" and end == len(tokens):
            return minutes_of(span)
    return None


def minutes_of(span: Span) -> int | None:
    """A month is 30 days, and a year 365. None if it is no whole number of minutes."""
    years, months = divmod(span.months, 12)
    ms = round((365 * years + 30 * months + span.days) * DAY) + span.ms
    return None if ms % MINUTE or span.workdays else ms // MINUTE
