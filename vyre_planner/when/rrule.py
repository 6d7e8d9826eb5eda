"""RFC 5545 rules as people paste them, read into checked parts. Nothing here expands a rule."""

import re
from datetime import date, datetime
from functools import lru_cache

import msgspec

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.when.wall import read_date, read_datetime

MAX_LENGTH = 4000
MAX_COUNT = 10_000
# A hundred years of each.
MAX_INTERVAL = {
    "MINUTELY": 52_560_000,
    "HOURLY": 876_000,
    "DAILY": 36_500,
    "WEEKLY": 5200,
    "MONTHLY": 1200,
    "YEARLY": 100,
}
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")

# A range that reaches below zero counts from the end, and has no zero.
_LISTS = {
    "BYSECOND": (0, 59),
    "BYMINUTE": (0, 59),
    "BYHOUR": (0, 23),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYMONTH": (1, 12),
    "BYSETPOS": (-366, 366),
}
_NAMES = ("FREQ", "INTERVAL", "COUNT", "UNTIL", "BYDAY", "WKST", *_LISTS)
_NUMBER = re.compile(r"[-+]?[0-9]{1,12}")
_SPACED_NUMBERS = re.compile(r"(?<=[0-9])[ \t]+(?=[0-9])")
_BYDAY = re.compile(rf"([-+]?[0-9]{{1,2}})?({'|'.join(WEEKDAYS)})")
_DTSTART = re.compile(r"DTSTART((?:;[^:;]*)*?)[:=]([0-9][-0-9T:]*Z?);?", re.IGNORECASE)
_TZID = re.compile(r'TZID="?([^;"]+)', re.IGNORECASE)
_OTHER_LINE = re.compile(r"EXDATE|RDATE|EXRULE|DTEND|DTSTART|RRULE")


class RRule(msgspec.Struct, frozen=True):
    """The parts under their RFC names. Weekdays count from Monday, as `date.weekday` does."""

    freq: str
    interval: int = 1
    count: int | None = None
    until: date | datetime | None = None
    wkst: int = 0
    byday: tuple[tuple[int, int], ...] = ()
    """Pairs of a weekday and which one of them, 0 being all."""
    bysecond: tuple[int, ...] = ()
    byminute: tuple[int, ...] = ()
    byhour: tuple[int, ...] = ()
    bymonthday: tuple[int, ...] = ()
    byyearday: tuple[int, ...] = ()
    byweekno: tuple[int, ...] = ()
    bymonth: tuple[int, ...] = ()
    bysetpos: tuple[int, ...] = ()

    @property
    def within_day(self) -> bool:
        return self.freq in ("MINUTELY", "HOURLY")

    @property
    def nth_in_month(self) -> bool:
        """Whether "2TU" is the second Tuesday of a month, not of the year."""
        return self.freq == "MONTHLY" or bool(self.bymonth)


def split_pasted(text: str) -> tuple[str, str | None]:
    """The bare rule in capitals, and its DTSTART if any, with a TZID after it in brackets."""
    if len(text) > MAX_LENGTH:
        raise _refusal(text, f"it is over {MAX_LENGTH:,} characters. Shorten it")
    # No part of a rule holds a space, so this unfolds lines too. But "1 5" is never 15.
    packed = "".join(
        _SPACED_NUMBERS.sub(",", text).replace("\ufeff", "").replace("\\n", "").split()
    )
    start = None
    if match := _DTSTART.search(packed):
        zone = _TZID.search(match[1])
        start = f"{match[2]}[{zone[1]}]" if zone else match[2]
        packed = packed[: match.start()] + packed[match.end() :]
    rule = packed.upper().removeprefix("RRULE:")
    if other := _OTHER_LINE.search(rule):
        raise _refusal(text, f"its {other[0]} cannot be used. Give one RRULE, and one DTSTART")
    return ";".join(filter(None, rule.split(";"))), start


@lru_cache(maxsize=1024)
def read_rrule(text: str) -> RRule:
    """The parts of a bare rule, as `split_pasted` gives it."""
    try:
        return _checked(_rule_of(_parts(text)))
    except PlannerError as error:
        raise _refusal(text, error.message.removesuffix(".")) from None


def _refusal(text: str, reason: str) -> PlannerError:
    return bad_input(f"The rrule {quoted(text)} is refused: {reason}.")


def _parts(text: str) -> dict[str, str]:
    parts: dict[str, str] = {}
    for part in text.split(";"):
        name, _, value = part.partition("=")
        if name not in _NAMES:
            raise bad_input(f'{quoted(name)} is no part of a rule. Try "FREQ=WEEKLY;BYDAY=MO,TH"')
        if parts.setdefault(name, value) != value:
            raise bad_input(f"it has {name} twice. Keep one")
    return parts


def _rule_of(parts: dict[str, str]) -> RRule:
    freq = parts.get("FREQ")
    if freq not in MAX_INTERVAL:
        raise bad_input(f"FREQ must be one of {', '.join(MAX_INTERVAL)}")
    lists = {name.lower(): _numbers(name, parts[name]) for name in _LISTS if name in parts}
    return RRule(
        freq=freq,
        interval=_number("INTERVAL", parts.get("INTERVAL", "1"), 1, MAX_INTERVAL[freq]),
        count=_number("COUNT", parts["COUNT"], 1, MAX_COUNT) if "COUNT" in parts else None,
        until=_until(parts["UNTIL"]) if "UNTIL" in parts else None,
        wkst=_week_start(parts.get("WKST", "MO")),
        byday=tuple(sorted(set(map(_byday, _items(parts["BYDAY"]))))) if "BYDAY" in parts else (),
        **lists,
    )


def _checked(rule: RRule) -> RRule:
    if rule.count and rule.until:
        raise bad_input("COUNT and UNTIL cannot be used together. Keep one")
    if len(rule.bysecond) > 1:
        raise bad_input("a rule is minutely at the finest. Give BYSECOND one value")
    furthest = max((abs(nth) for _, nth in rule.byday), default=0)
    if furthest and rule.freq not in ("MONTHLY", "YEARLY"):
        raise bad_input("a numbered BYDAY needs FREQ=MONTHLY or YEARLY. Drop the number")
    most = 5 if rule.nth_in_month else 53
    if furthest > most:
        raise bad_input(f"BYDAY counts to {furthest}, which never comes. Count to {most} at most")
    return rule


def _items(text: str) -> list[str]:
    return text.rstrip(",").split(",")


def _numbers(name: str, text: str) -> tuple[int, ...]:
    return tuple(sorted({_number(name, item, *_LISTS[name]) for item in _items(text)}))


def _number(name: str, text: str, low: int, high: int) -> int:
    if _NUMBER.fullmatch(text) and low <= int(text) <= high and (int(text) or low == 0):
        return int(text)
    but = ", but not 0" if low < 0 else ""
    raise bad_input(f"{name} is {quoted(text)}. Give a whole number from {low} to {high:,}{but}")


def _until(text: str) -> date | datetime:
    return read_datetime(text) or read_date(text)


def _week_start(text: str) -> int:
    if text not in WEEKDAYS:
        raise bad_input(f"WKST is {quoted(text)}. Give one of {', '.join(WEEKDAYS)}")
    return WEEKDAYS.index(text)


def _byday(text: str) -> tuple[int, int]:
    match = _BYDAY.fullmatch(text)
    if match is None or int(match[1] or 1) == 0:
        raise bad_input(f"BYDAY has {quoted(text)}. Give days like MO, 2TU or -1FR")
    return WEEKDAYS.index(match[2]), int(match[1] or 0)
