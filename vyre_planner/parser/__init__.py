"""English to planner items and times. Pure, and it never guesses.

A phrase passes through these in turn:

    en/recipients         whom it is for
    en/alerts             its alerts, as in "remind me an hour before"
    en/inference          what kind of item it is, by `en/intents` or else by its time
    en/tags               its tags and priority
    tokens                the words and figures, each with what `en/lexicon` says it can be
    en/grammar/, chart    every stretch of tokens that could be a time, as a meaning from `ast`
    candidates            the longest of those stretches
    en/disambiguate       a verdict on each: is it the time, or part of the title?
    segment               the candidates that are time, merged into one meaning
    en/ambiguity          a refusal, if the title still holds time that was meant
    resolve/              the meaning as an instant, or as a repeat rule

`phrase` runs them for a whole phrase, and `fields` for words that give one field. Other packages
import only what is listed here.
"""

from vyre_planner.parser.fields import (
    parse_duration,
    parse_lead,
    parse_period,
    parse_repeat,
    parse_when,
)
from vyre_planner.parser.phrase import Speaker, parse, parse_for
from vyre_planner.parser.resolve.moment import When

__all__ = [
    "Speaker",
    "When",
    "parse",
    "parse_duration",
    "parse_for",
    "parse_lead",
    "parse_period",
    "parse_repeat",
    "parse_when",
]
