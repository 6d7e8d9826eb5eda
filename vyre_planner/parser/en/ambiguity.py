"""Signs that a time was meant and not read. They make a phrase ambiguous, not quietly wrong."""

import re
from collections.abc import Iterable

from vyre_planner.errors import quoted
from vyre_planner.parser.ast import NOTHING, TODAY, Confidence, Unresolved, ambiguous
from vyre_planner.parser.en.capitals import Capitals
from vyre_planner.parser.en.disambiguate import Verdict
from vyre_planner.parser.en.grammar.zones import is_place
from vyre_planner.parser.en.lexicon import MONTHS, SYMBOLS, UNITS, WEEKDAYS, words
from vyre_planner.parser.en.wordlists import (
    CONNECTORS,
    FUNCTION_WORDS,
    LASTING,
    NOT_TYPOS,
    REMARKS,
    TITLE_OPENERS,
)
from vyre_planner.parser.segment import Segments, names_an_occasion
from vyre_planner.parser.tokens import FIGURES, Token
from vyre_planner.when.wall import DAY

_OPENERS = words("at on in next every after before when by around once")
_AMOUNTS = frozenset(
    word for symbol in ("NUMBER", "FRACTION", "FIGURED", "SHARE") for word in SYMBOLS[symbol]
)
_TIME_WORDS = words(
    "past ago oclock ish last every other end start middle early late tonight"
).union(*(known for symbol, known in SYMBOLS.items() if symbol not in ("BOUND", "DAY_OWNS")))
# Left beside a time, these were meant as part of it.
_BEFORE_A_TIME = words("past next last every other until half quarter except not")
_LINKS = words("and or but a an the at on in for from until after before all most , ; / - + .")
_BEING = words("be am is are i'm running")
_BEFORE_A_LENGTH = (FUNCTION_WORDS - words("it me us again up out off")) | LASTING | REMARKS
_MISTYPED_HALF = re.compile("am(?!p(?!m))|pm|[ap]n$")
_UNREAD = 'has words of time that I cannot read. Try "tomorrow at 6pm", or put the title in quotes.'


def _less_a_letter(word: str) -> list[str]:
    return [word, *(word[:index] + word[index + 1 :] for index in range(1, len(word)))]


class _Spellings:
    """Finds typos. Two words are near if they are the same with a letter dropped from each."""

    def __init__(self, known: Iterable[str]) -> None:
        self._near = {short: word for word in known for short in _less_a_letter(word)}
        self._outlines = {(short[0], len(short) + more) for short in self._near for more in (0, 1)}

    def meant_by(self, word: str) -> str | None:
        if (word[0], len(word)) not in self._outlines or word in _TIME_WORDS or word in NOT_TYPOS:
            return None
        return next(filter(None, map(self._near.get, _less_a_letter(word))), None)


_LONG_MONTHS = [month for month in MONTHS if len(month) > 6]
_NAMES = _Spellings((*WEEKDAYS, *_LONG_MONTHS, "tomorrow", "tonight", "afternoon", "midnight"))
# These are one typo away from many words, so they are sought only where a unit belongs.
_UNITS = _Spellings(unit for unit in UNITS if unit != "day")


def check_title(segments: Segments, kind: str) -> None:
    """Raises if what was left for the title holds time that was meant."""
    title = segments.title_tokens()
    _check_spelling(segments, title)
    if kind != "event":
        _check_days_long(segments)
    for judged in segments.time:
        _check_edges(segments, judged.candidate.start, judged.candidate.end, title)
    if kind != "todo":
        _check_some_title(segments, list(title.values()))
        _check_clocks(segments)
        _check_days(segments)
        _check_length(segments)
    if kind != "todo" and segments.meaning is NOTHING and segments.tokens[0].key in _OPENERS:
        complaint = 'has no time that I can read. Try "at 6pm" or "in 20 minutes".'
        raise Unresolved(complaint).about(segments.text)


def is_amount(token: Token) -> bool:
    return token.shape in FIGURES or token.key in _AMOUNTS


def _check_spelling(segments: Segments, title: dict[int, Token]) -> None:
    said, tokens = segments.meaning, segments.tokens
    for index, token in title.items():
        meant = None
        if not (said.day or said.offset):
            meant = _NAMES.meant_by(token.key)
            if not meant and _wants_a_unit(tokens[max(0, index - 2) : index]):
                meant = _UNITS.meant_by(token.key)
        glued = index and tokens[index - 1].end == token.start and is_amount(tokens[index - 1])
        if glued and not said.clocks and _MISTYPED_HALF.match(token.key):
            meant = f"{token.key[0]}m"
        if meant and meant != token.key:
            raise ambiguous(
                f'{quoted(token.key)} is not a time word. Write "{meant}", or put it in quotes.'
            )


def _wants_a_unit(before: list[Token]) -> bool:
    if before and before[-1].key in ("next", "every"):
        return True
    counted = len(before) == 2 and (is_amount(before[1]) or before[1].key in ("a", "an"))
    return counted and before[0].key in ("in", "every")


def _check_edges(segments: Segments, start: int, end: int, title: dict[int, Token]) -> None:
    """For a piece of the time that was left over: "at 7 and 8", "9 o'clock past"."""
    first, before = segments.tokens[start], title.get(start - 1)
    imprecise = before and before.key in ("late", "early" if start == 1 else "")
    imprecise = imprecise and not (start > 1 and segments.tokens[start - 2].key in _BEING)
    if before and (_belongs_before(before, first) or (imprecise and not segments.meaning.clocks)):
        raise Unresolved(_UNREAD).about(segments.text[before.start : segments.tokens[end - 1].end])
    if stray := _stray_after(end, title):
        raise Unresolved(_UNREAD).about(segments.text[first.start : stray.end])
    if segments.meaning.clocks and not segments.meaning.zone:
        _check_zone_name(segments, end, title)


def _belongs_before(word: Token, first: Token) -> bool:
    if word.key in ("half", "quarter"):
        return is_amount(first)
    return word.key in _BEFORE_A_TIME and first.key not in _OPENERS


def _stray_after(end: int, title: dict[int, Token]) -> Token | None:
    """The last of the words after the time, if they speak of time and of nothing else."""
    strays: list[Token] = []
    while (token := title.get(end + len(strays))) and token.key not in TITLE_OPENERS:
        if token.key not in _LINKS and token.key not in _TIME_WORDS and not _is_small(token):
            return None
        strays.append(token)
    keys = [token.key for token in strays]
    # "For 20 minutes" and "for friday" are the title's.
    if _LINKS.issuperset(keys) or (keys[0] == "for" and "next" not in keys):
        return None
    return strays[-1]


def _is_small(token: Token) -> bool:
    """Whether it is a number that a time could hold, as "30" and "0200" are."""
    large = token.shape == "digits" and len(token.key) > 2 and token.key[0] != "0"
    return is_amount(token) and not large


def _check_zone_name(segments: Segments, index: int, title: dict[int, Token]) -> None:
    """A place, alone after the time, may be its zone: "9am Tokyo", "5pm Mars/Olympus"."""
    keys = [title[n].key if n in title else "" for n in range(index, index + 4)]
    if not keys[0] or not any(c.candidate.end == index and c.meaning.clocks for c in segments.time):
        return
    size = 3 if keys[1] == "/" and keys[0].isalpha() and keys[2] else 1
    if keys[size] in ("", "to") and (size == 3 or is_place(keys[0])):
        place = segments.text[title[index].start : title[index + size - 1].end]
        raise ambiguous(
            f'{quoted(place)} may be a time zone. Try "9am Tokyo time", or put the title in quotes.'
        )


def _check_some_title(segments: Segments, title: list[Token]) -> None:
    """A title of nothing but time words is a time that was not understood."""
    if not title or title[0].key in (*TITLE_OPENERS, "for", "i"):
        return
    content = [t for t in title if t.shape != "sign" and t.key not in FUNCTION_WORDS]
    lone_name = len(title) == 1 and title[0].key in MONTHS
    if content and not lone_name and all(is_amount(t) or t.key in _TIME_WORDS for t in content):
        raise Unresolved(_UNREAD).about(segments.text)


def _check_clocks(segments: Segments) -> None:
    """Refuse "my 8am class tomorrow", which would ring at the default of 09:00, too late."""
    said = segments.meaning
    if said.clocks or said.offset or said.stamp or said.daypart or said.repeats:
        return
    if segments.time and segments.time[0].opens:
        return
    for judged in segments.rejected:
        clock = judged.candidate.clock or judged.meaning.end
        is_loose = judged.candidate.confidence is Confidence.LOOSE
        if clock and clock.half and not is_loose and judged.capitals is not Capitals.INSIDE_A_NAME:
            complaint = 'reads as part of the title. Say when, such as "at 2:45pm".'
            raise Unresolved(complaint).about(segments.words_of(judged))


def _check_length(segments: Segments) -> None:
    """Refuse "check the oven 10 mins", which may lack an "in". "Walk 10 mins" lacks nothing."""
    if segments.meaning is not NOTHING or not segments.rejected:
        return
    last, tokens = segments.rejected[-1], segments.tokens
    candidate, length = last.candidate, last.candidate.meaning.length
    if candidate.confidence is not Confidence.OPENING or not (length and length.ms):
        return
    closes = all(token.shape == "sign" for token in tokens[candidate.end :])
    before = [token.key for token in tokens[: candidate.start] if token.key not in CONNECTORS]
    if closes and len(before) > 1 and before[-1] not in _BEFORE_A_LENGTH:
        said = segments.words_of(last)
        raise Unresolved(f'could be a time. Write "in {said}", or put it in quotes.').about(said)


def _check_days_long(segments: Segments) -> None:
    """Refuse "tomorrow 8am for 7 days", which would ring once."""
    said = segments.meaning
    if said.repeats or not (said.clocks or said.start):
        return
    starts = {judged.candidate.start for judged in segments.time if judged.meaning.start}
    for judged in segments.rejected:
        length = judged.meaning.length
        is_long = length and (length.days or length.months or length.ms >= DAY)
        beside = judged.follows or judged.candidate.end in starts
        if is_long and beside and judged.verdict is Verdict.SUPPLEMENT:
            words = segments.words_of(judged)
            complaint = (
                "is a length that I cannot read with one time. "
                f'To repeat it, add "every day": "every day at 8am {words}".'
            )
            raise Unresolved(complaint).about(words)


def _check_days(segments: Segments) -> None:
    """In "about friday's meeting at 3pm", the clock may be today's or Friday's."""
    said = segments.meaning
    if not said.clocks or said.day or said.offset or said.repeats:
        return
    for judged in segments.rejected:
        owns = judged.candidate.confidence is Confidence.IDIOM and judged.meaning.day not in (
            None,
            TODAY,
        )
        # "Move the dentist to friday at 3".
        moved_to = judged.meaning.day and segments.tokens[judged.candidate.start - 1].key == "to"
        moved_to = moved_to and any(
            t.candidate.start == judged.candidate.end for t in segments.time
        )
        if moved_to or (owns and names_an_occasion(segments.tokens, segments.time)):
            complaint = 'reads as part of the title. Say the day too, such as "today at 3pm".'
            raise Unresolved(complaint).about(segments.words_of(judged))
