from vyre_planner.parser.grammar import (  # noqa: F401
    clocks,
    days,
    limits,
    months,
    numbers,
    ranges,
    repeats,
    spans,
    timetables,
    vague,
    zones,
)
from vyre_planner.parser.grammar.english import ENGLISH

__all__ = ["ENGLISH"]
