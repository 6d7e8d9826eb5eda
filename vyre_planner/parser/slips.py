"""Signs that a time was meant and not read. They make a phrase ambiguous, not quietly wrong."""

from vyre_planner.model.errors import quoted
from vyre_planner.parser.context import NOT_TYPOS
from vyre_planner.parser.meaning import NOTHING, Grip, Unplaced, ambiguous
from vyre_planner.parser.scan import Scan
from vyre_planner.parser.vocabulary import MONTHS, WEEKDAYS, words

_OPENERS = words("at on in next every after before when by around once")
_LONG_MONTHS = [month for month in MONTHS if len(month) > 6]
_SPELLED = (*WEEKDAYS, *_LONG_MONTHS, "tomorrow", "tonight", "minutes", "afternoon", "midnight")


def _less_a_letter(word: str) -> list[str]:
    return [word, *(word[:index] + word[index + 1 :] for index in range(1, len(word)))]


# Two words are a slip apart if dropping at most a letter from each makes them the same.
_NEAR = {short: word for word in _SPELLED for short in _less_a_letter(word)}
_OUTLINES = {(word[0], len(word) + more) for word in _SPELLED for more in (-1, 0, 1)}


def check_title(scanned: Scan, kind: str) -> None:
    said = scanned.meaning
    if said.stamp or said.offset:
        return
    _check_spelling(scanned)
    if kind == "todo" or said.clocks:
        return
    time_first = scanned.time and scanned.time[0].opens
    for claimed in scanned.passed_over:
        meaning, grip = claimed.part.meaning, claimed.part.grip
        clocks = meaning.clocks if isinstance(meaning.clocks, tuple) else (meaning.end,)
        clear = (
            grip not in (Grip.LOOSE, Grip.IDIOM) and clocks[0] and clocks[0].half in ("am", "pm")
        )
        if clear and not (time_first or said.daypart or said.repeats):
            complaint = 'reads as part of the title. Say when, such as "at 2:45pm".'
            raise Unplaced(complaint).about(scanned.words_of(claimed))
    if said is NOTHING and scanned.tokens and scanned.tokens[0].key in _OPENERS:
        complaint = 'has no time that I can read. Try "at 6pm" or "in 20 minutes".'
        raise Unplaced(complaint).about(scanned.text)


def _check_spelling(scanned: Scan) -> None:
    if scanned.meaning.day and scanned.meaning.clocks:
        return
    for token in scanned.tokens:
        word = token.key
        if (word[0], len(word)) not in _OUTLINES or word in _NEAR and _NEAR[word] == word:
            continue
        meant = next(filter(None, map(_NEAR.get, _less_a_letter(word))), None)
        if meant and word not in NOT_TYPOS and word != f"{meant}s" and f"{word}s" != meant:
            raise ambiguous(
                f'{quoted(word)} is not a time word. Write "{meant}", or put it in quotes.'
            )
