"""Capital letters as a sign that time words are part of a name: "watch Friday Night Dinner".

Days and months always have a capital, and some people give every word one. So the sign is a run of
capitalised words, in a phrase that is otherwise in lower case.
"""

from enum import Enum, auto

from vyre_planner.parser.candidates import Candidate
from vyre_planner.parser.en.lexicon import MONTHS, SYMBOLS, WEEKDAYS
from vyre_planner.parser.en.wordlists import FUNCTION_WORDS, MEDIA_VERBS
from vyre_planner.parser.tokens import Token

_ALWAYS_CAPITAL = {*WEEKDAYS, *MONTHS, *SYMBOLS["PLURAL"], "am", "pm", "christmas", "halloween"}


class Capitals(Enum):
    NO_SIGN = auto()
    INSIDE_A_NAME = auto()
    """The run goes on after it, and it has a capital that it does not need: "the Daily Planet"."""
    MAY_END_A_NAME = auto()
    """As in "Freaky Friday", but also in "call Bob Friday"."""


def capitals_of(candidates: list[Candidate], tokens: list[Token]) -> list[Capitals]:
    """One for each candidate."""
    signs = [Capitals.NO_SIGN] * len(candidates)
    if not any(map(_is_capitalised, tokens[1:])) or not any(map(_is_plainly_lower, tokens)):
        return signs
    for run in _capitalised_runs(candidates, tokens):
        start, end = candidates[run[0]].start, candidates[run[-1]].end
        # The phrase's first word has its capital anyway.
        said = tokens[max(1, start) : end]
        needless = any(_is_capitalised(t) and t.key not in _ALWAYS_CAPITAL for t in said)
        goes_on = end < len(tokens) and _is_capitalised(tokens[end])
        after_a_capital = start > 1 and tokens[start - 1].typed[0].isupper()
        after_the_verb = start > 0 and tokens[start - 1].key in MEDIA_VERBS
        for index in run:
            if needless and goes_on:
                signs[index] = Capitals.INSIDE_A_NAME
            elif (after_a_capital and end - start == 1) or (
                needless and (after_a_capital or after_the_verb)
            ):
                signs[index] = Capitals.MAY_END_A_NAME
    return signs


def _capitalised_runs(candidates: list[Candidate], tokens: list[Token]) -> list[list[int]]:
    """The indexes of capitalised candidates, grouped where they stand side by side."""
    runs: list[list[int]] = []
    for index, candidate in enumerate(candidates):
        said = tokens[candidate.start : candidate.end]
        if not _is_capitalised(said[-1]) or any(map(_is_plainly_lower, said)):
            continue
        if candidate.meaning.zone:
            continue
        if runs and candidates[runs[-1][-1]].end == candidate.start:
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def _is_capitalised(token: Token) -> bool:
    return token.shape == "word" and token.typed[0].isupper() and token.typed[1:].islower()


def _is_plainly_lower(token: Token) -> bool:
    """Small words are in lower case in a name too."""
    return token.shape == "word" and token.typed.islower() and token.key not in FUNCTION_WORDS
