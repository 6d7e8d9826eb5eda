"""The one grammar that the rules of this package are added to."""

from vyre_planner.parser.chart import Grammar
from vyre_planner.parser.en.lexicon import SYMBOLS

ENGLISH = Grammar(SYMBOLS)
rule, alias, constant, synonyms = ENGLISH.rule, ENGLISH.alias, ENGLISH.constant, ENGLISH.synonyms

ABOUT = "around|about|exactly|precisely|just|like|say"
# The longest list of days or times. It bounds the rules that refer to themselves.
LONGEST_LIST = 12


def listed(head: tuple[int, ...], tail: tuple[int, ...]) -> tuple[int, ...] | None:
    both = head + tail
    return both if len(set(both)) == len(both) <= LONGEST_LIST else None
