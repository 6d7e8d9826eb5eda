"""Tags and priorities: "#money", "!high", "p1". They may stand anywhere outside quotes."""

import re

from msgspec import Struct

from vyre_planner.parser.en.lexicon import SPELLINGS, SYMBOLS, words
from vyre_planner.parser.en.wordlists import FUNCTION_WORDS
from vyre_planner.parser.tokens import QUOTED

_PRIORITIES = {
    **dict.fromkeys(("!low", "!1"), 1),
    **dict.fromkeys(("!!", "!medium", "!med", "!2"), 2),
    **dict.fromkeys(("!high", "!!!", "!urgent", "!3"), 3),
}
# As in Todoist, where 1 is the highest.
_NUMBERED = {"p1": 3, "p2": 2, "p3": 1, "p4": 0}
_MAY_BE_NUMBERED = re.compile(r"\bp[1-4]\b", re.IGNORECASE)
_NEXT_WORD = re.compile(r" ([^\W\d_]+)\b")
_BEFORE_A_NAME = words("the a an my our this that is as to of on in at from")
_AFTER_A_PRIORITY = FUNCTION_WORDS.union(
    *(SYMBOLS[symbol] for symbol in ("NEAR", "WEEKDAY", "MONTH", "WHICH", "FREQUENCY")),
    ("due", "every", "tonight", "starting"),
)
# "#4" is a number, and not a tag.
_MARK = re.compile(
    rf"{QUOTED}|(?<!\S)(?P<mark>#[^\W\d_][\w/-]*|{'|'.join(_PRIORITIES)}|p[1-4])(?=[.,;]?(?:\s|$))",
    re.IGNORECASE,
)
_TAG = re.compile(r"#[^\W\d_][\w/-]*")


class Tagged(Struct, frozen=True):
    text: str
    """Without the marks."""
    tags: tuple[str, ...] = ()
    priority: int | None = None


def split_tags(text: str) -> Tagged:
    if "#" not in text and "!" not in text and not _MAY_BE_NUMBERED.search(text):
        return Tagged(text)
    marks = _marks(text)
    rest = _MARK.sub(lambda match: "" if _is_a_mark(match) else match[0], text)
    priorities = _PRIORITIES | _NUMBERED
    priority = max((priorities[mark] for mark in marks if mark in priorities), default=None)
    return Tagged(" ".join(rest.split()), _tags(marks), priority)


def has_numbered_priority(text: str) -> bool:
    return bool(_MAY_BE_NUMBERED.search(text)) and not _NUMBERED.keys().isdisjoint(_marks(text))


def _marks(text: str) -> list[str]:
    return [match["mark"].lower() for match in _MARK.finditer(text) if _is_a_mark(match)]


def _is_a_mark(match: re.Match[str]) -> bool:
    """A "p1" that the words lead up to, or that describes the next one, is the title's."""
    if not match["mark"] or match["mark"].lower() not in _NUMBERED:
        return bool(match["mark"])
    before = match.string[max(0, match.start() - 20) : match.start()].lower().split()
    after = _NEXT_WORD.match(match.string, match.end())
    if not before:
        return match["mark"].islower()  # "p1 call the bank", but not "P1 outage review".
    describes = after and SPELLINGS.get(word := after[1].lower(), word) not in _AFTER_A_PRIORITY
    return not describes and before[-1] not in _BEFORE_A_NAME


def split_closing_tags(text: str) -> Tagged:
    """For a note, where a "#" or "!" among the words is the writer's own."""
    words = text.split()
    count = next((n for n, word in enumerate(reversed(words)) if not _TAG.fullmatch(word)), 0)
    if not count:
        return Tagged(text)
    return Tagged(text.rsplit(None, count)[0], _tags([word.lower() for word in words[-count:]]))


def _tags(marks: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mark[1:] for mark in marks if mark[0] == "#"))
