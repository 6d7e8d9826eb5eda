"""Every form that a time can take. To add one, add a pattern to the rule that gives its meaning.

A rule filed under a Grip gives a Meaning, and is a part of a phrase. The rest are their pieces.
"""

from vyre_planner.parser.grammar import clocks, days, numbers, ranges, repeats, spans, vague, zones
from vyre_planner.parser.grammar.english import ENGLISH

__all__ = ["ENGLISH", "clocks", "days", "numbers", "ranges", "repeats", "spans", "vague", "zones"]
