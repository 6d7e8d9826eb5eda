"""What is left when the time is taken out, as a title. Only joining words are dropped."""

import re

from vyre_planner.parser.tokens import QUOTED

_FLAGS = re.IGNORECASE | re.VERBOSE
_LABEL = r"""(?:and\s+)?
    (?:called|named|labell?ed|titled|saying|(?:call|name|label)\s+it|with\s+the\s+(?:name|label))"""
_ALARM = r"""(?:(?:to|(?:that|which)(?:\s+will)?|so(?:\s+that)?\s+i(?:\s+can)?)\s+
        (?:(?:wakes?|gets?)\s+(?:me\s+)?up|wakes?\s+me|go(?:es)?\s+off|rings?|sounds?)
    |(?:ring|sound|off|early)$|to\s+remind\s+me|set\s+an\s+alarm|for\s+me|up)"""
_JOINING = {
    "reminder": re.compile(
        rf"(?:for\s+me\s+)?(?:{_LABEL}|to|that|about|abt|of|for)(?:[\s:]+|$)", _FLAGS
    ),
    "alarm": re.compile(rf"(?:{_ALARM}(?:\s+|$))?(?:(?:{_LABEL}|to|for|of)(?:[\s:]+|$))?", _FLAGS),
    "timer": re.compile(rf"(?:for\s+me\b\s*)?(?:(?:{_LABEL}|to|for|of)(?:[\s:]+|$))?", _FLAGS),
    "event": re.compile(rf"(?:{_LABEL}|for)\s+", _FLAGS),
    "todo": re.compile(rf"(?:{_LABEL}|to)\s+", _FLAGS),
    "task": re.compile(r"to\s+", _FLAGS),
}
# A dot or a dash that is joined to a word is part of it: ".env", "--force".
_PUNCTUATION = re.compile(r"^[,;:\s]*+(?:[.–—-]++(?:\s+|$))?")
_QUOTED = re.compile(QUOTED)
_LOOSE_ENDS = " ,;:-–—"
_BRACKETS = ("()", "[]")


def title_of(pieces: list[str], kind: str) -> str:
    title = ""
    for index, piece in enumerate(pieces):
        # A comma between two parts of the time is the time's.
        if piece.strip(_LOOSE_ENDS if 0 < index < len(pieces) - 1 else None):
            title = _joined(title, piece.strip(), kind)
    if not title:
        return title
    # A job's text is a command, where a dot or a quote may matter.
    if kind != "task":
        title = _without_stop(title.rstrip(_LOOSE_ENDS))
        if _QUOTED.fullmatch(title):
            title = title[1:-1].strip()
    return title


def _joined(title: str, piece: str, kind: str) -> str:
    if not title or kind in ("alarm", "timer"):
        piece = _without_joining(piece, kind)
    if title[-1:] + piece[:1] in _BRACKETS:
        title, piece = title[:-1].rstrip(), piece[1:].lstrip()
    if piece[:1] in (",", ".", ";", "!", "?") and piece[1:2] in ("", " ", piece[0]):
        return title.rstrip(_LOOSE_ENDS) + piece if title else piece.lstrip(",.;!? ")
    return f"{title} {piece}".strip()


def _without_joining(piece: str, kind: str) -> str:
    piece = _PUNCTUATION.sub("", piece)
    joining = _JOINING[kind].match(piece)
    return piece[joining.end() :] if joining else piece


def _without_stop(title: str) -> str:
    """A full stop goes, but not the end of "a.s.a.p." or of an ellipsis."""
    if title.endswith(".") and "." not in title[-3:-1]:
        return title[:-1].rstrip()
    return title
