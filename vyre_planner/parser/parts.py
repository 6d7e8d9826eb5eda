"""The stretches of a text that could be a time: the longest at each place, left to right."""

from msgspec import Struct

from vyre_planner.parser.chart import Edge
from vyre_planner.parser.context import LABELS
from vyre_planner.parser.grammar import ENGLISH
from vyre_planner.parser.grammar.zones import named_zones
from vyre_planner.parser.meaning import Grip, Meaning
from vyre_planner.parser.tokens import Token, begins_word, ends_word

_ORDER = {grip: -place for place, grip in enumerate(Grip)}
_EVENT_ORDER = _ORDER | {Grip.RANGE: 0}
_WEAK = (Grip.LOOSE, Grip.OPENING)


class Part(Struct, frozen=True):
    start: int
    end: int
    """Indexes of tokens."""
    grip: Grip
    meaning: Meaning


def parts_of(text: str, tokens: list[Token], kind: str) -> list[Part]:
    chart = ENGLISH.chart(tokens, named_zones(text, tokens))
    order = _EVENT_ORDER if kind == "event" else _ORDER

    def longest(start: int) -> Part | None:
        return _longest(text, tokens, start, chart[start], order) if chart[start] else None

    parts, index = [], 0
    while index < len(tokens):
        part = longest(index)
        if part and part.end - index > 1 and _gives_way(part, longest(index + 1), tokens):
            part = None
        if part:
            parts.append(part)
        index = part.end if part else index + 1
    return parts


def _longest(
    text: str, tokens: list[Token], start: int, edges: list[Edge], order: dict[Grip, int]
) -> Part | None:
    best, best_rank = None, (0, 0)
    for symbol, end, meaning in edges:
        if type(symbol) is Grip:
            rank = (end, order[symbol])
            if rank > best_rank and _ends_cleanly(text, tokens, end):
                best, best_rank = Part(start, end, symbol, meaning), rank
    return best if best and begins_word(text, tokens[start]) else None


def _ends_cleanly(text: str, tokens: list[Token], end: int) -> bool:
    if end == len(tokens):
        return True
    # The 5 of "ask May 5 pm" goes with what follows it.
    claimed = tokens[end].key in ("am", "pm") and tokens[end - 1].shape == "digits"
    return not claimed and ends_word(text, tokens[end - 1])


def _gives_way(part: Part, rival: Part | None, tokens: list[Token]) -> bool:
    """Whether its first token is better left out: the 4 of "room 4 10am" is no hour."""
    if rival is None or rival.grip in _WEAK:
        return False
    if part.start and tokens[part.start - 1].key in LABELS and tokens[part.start].shape == "digits":
        return rival.end >= part.end and tokens[rival.start].shape != "word" or rival.end > part.end
    return part.grip in _WEAK and rival.end > part.end
