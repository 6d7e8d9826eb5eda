"""Tags and priorities: "#money", "!high". They may stand anywhere outside quotes."""

import re

from msgspec import Struct

from vyre_planner.parser.tokens import QUOTED

_PRIORITIES = {
    **dict.fromkeys(("!low", "!1"), 1),
    **dict.fromkeys(("!!", "!medium", "!med", "!2"), 2),
    **dict.fromkeys(("!high", "!!!", "!urgent", "!3"), 3),
}
# "#4" is a number, and not a tag.
_MARK = re.compile(
    rf"{QUOTED}|(?<!\S)(?P<mark>#[^\W\d_][\w/-]*|{'|'.join(_PRIORITIES)})(?=[.,;]?(?:\s|$))",
    re.IGNORECASE,
)
_TAG = re.compile(r"#[^\W\d_][\w/-]*")


class Tagged(Struct, frozen=True):
    text: str
    """Without the marks."""
    tags: tuple[str, ...] = ()
    priority: int | None = None


def split_tags(text: str) -> Tagged:
    if "#" not in text and "!" not in text:
        return Tagged(text)
    marks = [match["mark"].lower() for match in _MARK.finditer(text) if match["mark"]]
    rest = _MARK.sub(lambda match: "" if match["mark"] else match[0], text)
    priority = max((_PRIORITIES[mark] for mark in marks if mark[0] == "!"), default=None)
    return Tagged(" ".join(rest.split()), _tags(marks), priority)


def split_closing_tags(text: str) -> Tagged:
    """For a note, where a "#" or "!" among the words is the writer's own."""
    words = text.split()
    count = next((n for n, word in enumerate(reversed(words)) if not _TAG.fullmatch(word)), 0)
    if not count:
        return Tagged(text)
    return Tagged(text.rsplit(None, count)[0], _tags([word.lower() for word in words[-count:]]))


def _tags(marks: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mark[1:] for mark in marks if mark[0] == "#"))
