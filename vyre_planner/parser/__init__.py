"""English to planner items and times. Pure, and it never guesses.

A phrase passes through these in turn:

    leads, marks   what kind of item it is; its list, tags and priority
    tokens         the words and figures, each with what `vocabulary` says it can be
    grammar/       every stretch of tokens that could be a time, as a typed `meaning`
    scan           which of those stretches are the time, and which are the title
    place, recur   the meaning as an instant, or as a repeat rule
"""

from vyre_planner.parser.fields import parse_duration, parse_repeat, parse_when
from vyre_planner.parser.phrase import parse
from vyre_planner.parser.resolve.moment import When

__all__ = ["When", "parse", "parse_duration", "parse_repeat", "parse_when"]
