"""Text to tokens, each with the symbols that the grammar may take it for."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from vyre_planner.parser.ast import Clock, Numeric
from vyre_planner.parser.en.lexicon import SPELLINGS

Symbols: TypeAlias = list[tuple[str, Any]]

QUOTED = r"""(?<!\w)(?:"[^"]*"|“[^“”]*”|«[^«»]*»|`[^`]*`|['‘](?:[^'‘’]|\b['’]\b)*+['’](?!\w))"""
# Larger than any time, and small enough for every later sum.
_HUGE = 10**15

_TOKEN = re.compile(
    rf"""
    (?P<rrule>(?:rrule:|freq=)[\w=;,+:-]+)
  | (?P<opaque>(?:https?://|www\.)\S+ | [$£€]\d[\d.,]*)
  | (?P<word>[ap]\.m\b\.? | due: | every! | 2(?:day|moro|mrw|nite)\b
      | [^\W\d_½¼¾]+(?:['’][^\W\d_]+)*)
  | (?P<stamp>\d{{4}}-\d\d-\d\d
        (?: t\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[-+]\d\d(?::?\d\d)?)?
          | \ \d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|\+\d\d:?\d\d) )
      | \d{{8}}t\d{{4}}(?:\d\d)?z?\b)
  | (?P<triple>\d{{1,4}}(?P<mark>[-/.])\d\d?(?P=mark)\d{{1,4}}(?![\d:]))
  | (?P<dotted>(?:[0-2]?\d|3[01])\.(?:0?[1-9]|1[0-2])\.(?![\w.]))
  | (?P<colon>\d+:\d+(?::\d+)?)
  | (?P<pair>\d+/\d+)
  | (?P<decimal>(?:\d+|(?<![\w.]))\.\d+)
  | (?P<ordinal>\d+(?:st|nd|rd|th)\b)
  | (?P<digits>\d{{1,3}}(?:,\d{{3}})+\b|\d+)
  | (?P<quoted>{QUOTED})
  | (?P<sign>\S)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_JOINED_BEFORE = re.compile(r"(?<=[\w$£€#/\\=])\w|(?<=\w[-/_=])|(?<=\d[.:])\d|(?<=\w@)[^\W\d]")
_JOINED_AFTER = re.compile(
    r"(?<=\w)(?:[\w%°]|[-/_=]\w|[.@][^\W\d]|(?<=\d)[.:]\d)|(?<=\w\w\.)[^\W\d]"
)


class Token(Struct, frozen=True):
    key: str
    """A word in lower case and its usual spelling; anything else as it was typed."""
    start: int
    end: int
    shape: str
    typed: str


def tokens_of(text: str) -> list[Token]:
    return [
        Token(_key(match[0]), match.start(), match.end(), match.lastgroup or "", match[0])
        for match in _TOKEN.finditer(text)
    ]


def _key(typed: str) -> str:
    word = typed.lower().replace("’", "'")
    return SPELLINGS.get(word, word)


def begins_word(text: str, token: Token) -> bool:
    """False for the "4" of "B4" and the "friday" of "notes/friday"."""
    return not _JOINED_BEFORE.match(text, token.start)


def ends_word(text: str, token: Token) -> bool:
    """False for the "3" of "3D" and the "monday" of "monday.com"."""
    return not _JOINED_AFTER.match(text, token.end)


def _whole(digits: str) -> int:
    return min(int(digits), _HUGE)


def _digits(key: str) -> Symbols:
    number = _whole(key.replace(",", ""))
    symbols: Symbols = [("NUMBER", number)]
    if len(key) == 2:
        symbols.append(("MINUTES", number))
    elif len(key) in (3, 4):
        sure = key[0] == "0" or number >= 1300
        symbols.append(
            ("PACKED", Clock(*divmod(number, 100), half="24h" if sure else None, packed=True))
        )
    if len(key) == 2 and key[0] == "0":
        symbols.append(("PADDED", number))
    elif len(key) == 4 and 1900 <= number < 2200:
        symbols.append(("YEAR", number))
    elif len(key) == 8 and key.startswith("20"):
        symbols.append(("SQUEEZED", (key[:4], key[4:6], key[6:])))
    return symbols


def _clock(hour: str, *rest: str) -> Clock:
    # "7:5" could be five past or ten to, so it is given minutes that no clock has.
    minute, second = (
        _whole(fraction) if len(fraction) == 2 else 99 for fraction in (*rest, "00")[:2]
    )
    sure = hour[0] == "0" or int(hour) > 12 or len(rest) > 1
    return Clock(_whole(hour), minute, second, "24h" if sure else None)


def _decimal(key: str) -> Symbols:
    whole, _, fraction = key.partition(".")
    symbols: Symbols = [("DECIMAL", min(float(key), _HUGE))]
    if 0 < len(whole) <= 2 and len(fraction) == 2:
        symbols.append(("DOTTED", replace(_clock(whole, fraction), dotted=True)))
    return symbols


def _dotted(key: str) -> Symbols:
    """A date, as in "by 15.04.", unless its last dot is a full stop, as in "at 7.10."."""
    day, month, _ = key.split(".")
    return [("DOTTED_DATE", Numeric(int(day), int(month))), *_decimal(key[:-1])]


FIGURES: dict[str, Callable[[str], Symbols]] = {
    "digits": _digits,
    "decimal": _decimal,
    "dotted": _dotted,
    "ordinal": lambda key: [("ORDINAL", _whole(key[:-2]))],
    "colon": lambda key: [("COLON", _clock(*key.split(":")))],
    "pair": lambda key: [("PAIR", tuple(map(_whole, key.split("/"))))],
    "triple": lambda key: [("TRIPLE", tuple(re.split("[-/.]", key)))],
    "stamp": lambda key: [("STAMP", key)],
    "rrule": lambda key: [("RRULE", key)],
}
