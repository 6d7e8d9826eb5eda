from vyre_planner.parser.en.grammar import (  # noqa: F401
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
from vyre_planner.parser.en.grammar.english import ENGLISH

__all__ = ["ENGLISH"]
