"""An RRULE that is spelled out part by part, as `when.words` writes one that has no everyday words.

"Every month, only on the 13th day of the month if it is Friday". Its lists can be longer than the
grammar allows, so it is matched on the text.
"""

import re
from collections.abc import Iterator
from functools import cache

from vyre_planner.errors import PlannerError
from vyre_planner.parser.chart import Edge
from vyre_planner.parser.en.lexicon import MONTHS, WEEKDAYS
from vyre_planner.parser.tokens import Token
from vyre_planner.when import rrule
from vyre_planner.when.repeat import FREQ
from vyre_planner.when.wall import read_wall


def _list_of(item: str) -> str:
    return rf"(?:{item})(?:(?:, | and | or )(?:{item}))*"


_POSITION = r"\d{1,3}(?:st|nd|rd|th)(?: last)?|last"
_POSITIONS = _list_of(_POSITION)
_WEEKDAY = "|".join(WEEKDAYS)
_NTH_WEEKDAY = f"(?:the ({_POSITION}) )?({_WEEKDAY})"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?:[ap]m)?"
_RUN = r"(\d\d?)(?: to (\d\d?))?"
_OPENING = re.compile(
    r"every (?:\d{1,8} )?[a-z]+(?: by the clock|, only |, taking )", re.IGNORECASE
)
_SPELLED_OUT = (
    r"every (?:(?P<INTERVAL>\d+) )?(?P<unit>minute|hour|day|week|month|year)s?"
    "(?P<by_clock> by the clock)?(?:, only"
    f"(?: in (?P<BYMONTH>{_list_of('|'.join(MONTHS))}))?"
    f"(?: in the (?P<BYWEEKNO>{_POSITIONS}) week of the year)?"
    f"(?: on the (?P<BYYEARDAY>{_POSITIONS}) day of the year)?"
    f"(?: on the (?P<BYMONTHDAY>{_POSITIONS}) day of the month)?"
    f"(?: (?:on|if it is) (?P<BYDAY>{_list_of(_NTH_WEEKDAY)}))?"
    f"(?: at (?P<times>{_TIME}(?:(?:, | and ){_TIME})+))?"
    f"(?: in hours? (?P<BYHOUR>{_list_of(_RUN)}))?"
    f"(?: at minutes? (?P<BYMINUTE>{_list_of(_RUN)}))?"
    r"(?: at second (?P<BYSECOND>\d\d?))?(?<!only))?"
    f"(?:, taking the (?P<BYSETPOS>{_POSITIONS}) of these)?"
    rf"(?:, with weeks from (?P<WKST>{_WEEKDAY}))?\b"
)


def spelled_out_rules(text: str, tokens: list[Token]) -> Iterator[tuple[int, Edge]]:
    for index, token in enumerate(tokens):
        if token.key == "every" and _OPENING.match(text, token.start):
            match = _pattern().match(text, token.start)
            if match and match.lastgroup != "unit" and (rule := _rrule_of(match)):
                yield index, ("RRULE", sum(other.start < match.end() for other in tokens), rule)


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile(_SPELLED_OUT, re.IGNORECASE | re.ASCII)


def _rrule_of(match: re.Match[str]) -> str | None:
    said = {name: words.lower() for name, words in match.groupdict().items() if words}
    parts = {name: _values(name, words) for name, words in said.items() if name.isupper()}
    if "times" in said:
        try:
            times = {read_wall(words) for words in re.findall(_TIME, said["times"])}
        except PlannerError:
            return None
        parts["BYHOUR"] = [str(hour) for hour in sorted({wall.hour for wall in times})]
        parts["BYMINUTE"] = [str(minute) for minute in sorted({wall.minute for wall in times})]
        if len(parts["BYHOUR"]) * len(parts["BYMINUTE"]) != len(times):
            return None
        if second := min(times).second:
            parts["BYSECOND"] = [str(second)]
    listed = (f"{name}={','.join(values)}" for name, values in parts.items())
    return ";".join((f"FREQ={FREQ[said['unit']]}", *listed))


def _values(name: str, words: str) -> list[str]:
    if name == "BYMONTH":
        return [str(MONTHS[word]) for word in re.findall("[a-z]+", words) if word in MONTHS]
    if name in ("BYDAY", "WKST"):
        days = re.findall(_NTH_WEEKDAY, words)
        return [f"{nth and _position(nth)}{rrule.WEEKDAYS[WEEKDAYS[day]]}" for nth, day in days]
    if name in ("BYHOUR", "BYMINUTE"):
        runs = re.findall(_RUN, words)
        return [str(n) for first, last in runs for n in range(int(first), int(last or first) + 1)]
    if name in ("INTERVAL", "BYSECOND"):
        return [words]
    return [_position(position) for position in re.findall(_POSITION, words)]


def _position(words: str) -> str:
    number = "".join(filter(str.isdigit, words)) or "1"
    return f"-{number}" if words.endswith("last") else number
