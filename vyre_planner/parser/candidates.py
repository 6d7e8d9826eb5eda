"""The stretches of a text that could be a time: the longest match at each token, left to right."""

from msgspec import Struct
from msgspec.structs import replace

from vyre_planner.parser.ast import Clock, Confidence, Meaning, Shifted
from vyre_planner.parser.chart import Edge
from vyre_planner.parser.en.grammar import ENGLISH
from vyre_planner.parser.en.grammar.rrules import spelled_out_rules
from vyre_planner.parser.en.grammar.zones import named_zones
from vyre_planner.parser.en.lexicon import SYMBOLS, UNITS
from vyre_planner.parser.en.wordlists import FUNCTION_WORDS, HOMOGRAPHS, LABELS, PARTICLE_VERBS
from vyre_planner.parser.tokens import Token, begins_word, ends_word

_ORDER = {confidence: -rank for rank, confidence in enumerate(Confidence)}
_EVENT_ORDER = _ORDER | {Confidence.RANGE: 0}
_NOT_COUNTED = FUNCTION_WORDS.union(SYMBOLS["PLURAL"], SYMBOLS["DAYPARTS"], ("this", "christmas"))
_DAYS = {*SYMBOLS["NEAR"], *SYMBOLS["WEEKDAY"], "tonight"}
_WEAK = (Confidence.LOOSE, Confidence.OPENING)


class Candidate(Struct, frozen=True):
    start: int
    end: int
    """Indexes of tokens."""
    confidence: Confidence
    meaning: Meaning
    first: Token

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def clock(self) -> Clock | None:
        """The first time of day that it names."""
        return self.meaning.clocks[0] if isinstance(self.meaning.clocks, tuple) else None


def candidates_in(text: str, tokens: list[Token], kind: str) -> list[Candidate]:
    chart = ENGLISH.chart(tokens, [*named_zones(text, tokens), *spelled_out_rules(text, tokens)])
    event = kind == "event"

    def longest(start: int) -> Candidate | None:
        return _longest(text, tokens, start, chart[start], event) if chart[start] else None

    candidates, index = [], 0
    while index < len(tokens):
        candidate = longest(index)
        if (
            candidate
            and candidate.end - index > 1
            and _starts_too_early(candidate, longest(index + 1), tokens)
        ):
            candidate = None
        if candidate:
            candidates.append(candidate)
        index = candidate.end if candidate else index + 1
    if any(candidate.meaning.repeats for candidate in candidates):
        return [_as_a_course(candidate) for candidate in candidates]
    return candidates


def _as_a_course(candidate: Candidate) -> Candidate:
    """Beside a repeat, "for 2 days from tomorrow" is a length and a start, and not a later day."""
    day, offset = candidate.meaning.day, candidate.meaning.offset
    if candidate.first.key != "for" or not (offset or isinstance(day, Shifted)):
        return candidate
    if isinstance(day, Shifted):
        if min(day.span.days, day.span.months) < 0:
            return candidate
        course = Meaning(length=day.span, start=day.day)
    else:
        course = Meaning(length=offset)
    return replace(candidate, confidence=Confidence.FIRM, meaning=course)


def _longest(
    text: str, tokens: list[Token], start: int, edges: list[Edge], event: bool
) -> Candidate | None:
    """Length decides, then confidence. "Ten to nine" is a range to an event, and else 8:50."""
    order = _EVENT_ORDER if event else _ORDER
    best, best_rank = None, (0, 0, False)
    for symbol, end, meaning in edges:
        if type(symbol) is Confidence:
            rank = (end, order[symbol], (meaning.end is not None) is event)
            if rank > best_rank and _ends_cleanly(text, tokens, end):
                best, best_rank = Candidate(start, end, symbol, meaning, tokens[start]), rank
    if best is None or not _begins_cleanly(text, tokens, start):
        return None
    if best.first.typed.lower() == "every!":  # Todoist's way to count from each completion.
        return replace(best, meaning=replace(best.meaning, after_done=True))
    return best


def _begins_cleanly(text: str, tokens: list[Token], start: int) -> bool:
    return begins_word(text, tokens[start]) or _is_run_together(tokens[start - 1 : start + 2])


def _is_run_together(tokens: list[Token]) -> bool:
    """Whether they are a day and its clock, typed with no space: "tomorrow5pm"."""
    if len(tokens) < 3 or tokens[0].key not in _DAYS:
        return False
    return tokens[1].shape in ("digits", "colon") and tokens[2].key in ("am", "pm")


def _ends_cleanly(text: str, tokens: list[Token], end: int) -> bool:
    if end == len(tokens):
        return True
    last, onward = tokens[end - 1], tokens[end].key
    if last.shape == "digits":
        # The 5 of "ask May 5 pm" goes with what follows it, as does the 20 of "at 7 20 pushups".
        second = end > 1 and (tokens[end - 2].shape == "digits" or tokens[end - 2].key in UNITS)
        counts = onward in UNITS or (onward.endswith("s") and onward not in _NOT_COUNTED)
        if onward in ("am", "pm") or (second and counts):
            return False
    return ends_word(text, last) or _is_run_together(tokens[end - 1 : end + 2])


def _starts_too_early(candidate: Candidate, rival: Candidate | None, tokens: list[Token]) -> bool:
    """Whether its first token is better left out: the 4 of "room 4 10am" is no hour."""
    if rival is None or rival.confidence in _WEAK:
        return False
    if rival.confidence is Confidence.IDIOM:
        # A range gives way only to a longer idiom, since "7-11" alone is both.
        is_range = candidate.confidence is Confidence.RANGE
        covers = rival.end > candidate.end if is_range else rival.end >= candidate.end
        return candidate.start > 0 and covers
    if rival.end > candidate.end and candidate.confidence in _WEAK:
        return True
    if _opens_with_a_particle(candidate, tokens):
        return rival.end >= candidate.end
    before = tokens[candidate.start - 1].key if candidate.start else ""
    if candidate.first.key == "due" and before in ("is", "are"):
        return rival.end >= candidate.end  # "Rent is due on the 1st".
    if before == "the" and tokens[candidate.start].typed.lower() in HOMOGRAPHS:
        return True
    if before not in LABELS or tokens[candidate.start].shape != "digits":
        return False
    return rival.end > candidate.end or (
        rival.end == candidate.end and tokens[rival.start].shape != "word"
    )


def _opens_with_a_particle(candidate: Candidate, tokens: list[Token]) -> bool:
    """Whether its first word belongs to the verb: the "on" of "put the washing on tomorrow"."""
    particle, onward = tokens[candidate.start].key, tokens[candidate.start + 1].key
    if particle not in PARTICLE_VERBS or onward not in ("today", "tomorrow", "tonight", "this"):
        return False
    # "Drop the keys off by tomorrow" is a deadline.
    before = tokens[max(0, candidate.start - (1 if particle == "by" else 5)) : candidate.start]
    return any(token.key in PARTICLE_VERBS[particle] for token in before)
