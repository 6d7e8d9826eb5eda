"""A repeat rule as data: read from what callers give, checked, and written back in one form."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.when import rrule
from vyre_planner.when.wall import MAX_MS, MIN_MS, iso_text, read_date, read_datetime, read_iso
from vyre_planner.when.zones import zone_of

MAX_COUNT = 1_000_000
FREQ = {
    "minute": "MINUTELY",
    "hour": "HOURLY",
    "day": "DAILY",
    "weekday": "DAILY",
    "week": "WEEKLY",
    "month": "MONTHLY",
    "year": "YEARLY",
}

_FIELDS = ("every", "interval", "days", "day", "nth", "start", "until", "count", "from", "rrule")
_UNITS = {
    **{spelling: unit for unit in FREQ for spelling in (unit, f"{unit}s", f"{unit}ly")},
    "min": "minute",
    "mins": "minute",
    "daily": "day",
    "annually": "year",
}
_DAY_NAMES = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "last": -1}
_WHOLE = re.compile(r"([-+]?[0-9]{1,12})(?:\.0+|st|nd|rd|th)?")
_WHOLE_DAY = re.compile(r"[T ](00:00(:00)?|23:59(:59)?)(\.\d+)?Z?$", re.IGNORECASE)


class Repeat(msgspec.Struct, frozen=True, omit_defaults=True):
    every: str | None = None
    interval: int = 1
    days: tuple[int, ...] = ()
    """Weekdays, 0 being Sunday."""
    day: int | None = None
    nth: int | None = None
    start: str | None = None
    until: str | None = None
    count: int | None = None
    from_: str | None = msgspec.field(default=None, name="from")
    rrule: str | None = None


def read_repeat(data: Mapping[str, Any]) -> Repeat:
    """A checked rule. Whether it ever matches depends on its start, so `anchor` checks that."""
    given = _fields_given(data)
    rule = _read_rrule_form(given) if "rrule" in given else _read_plain_form(given)
    most = rrule.MAX_COUNT if rule.rrule or rule.nth else MAX_COUNT
    return replace(
        rule,
        start=_start_text(given["start"]) if "start" in given else rule.start,
        until=_until_text(given["until"]) if "until" in given else None,
        count=_whole("count", given["count"], 1, most) if "count" in given else None,
    )


def repeat_data(rule: Repeat) -> dict[str, Any]:
    data: dict[str, Any] = msgspec.to_builtins(rule)
    return {name: list(value) if name == "days" else value for name, value in data.items() if value}


def read_start(text: str) -> date | datetime:
    """A rule's start: a date, or a datetime that has a zone or offset if the text gives one."""
    stamp, _, zone = text.strip().removesuffix("]").partition("[")
    moment = read_datetime(stamp)
    if moment is None:
        return read_date(stamp)
    read_iso(stamp, zone_of("UTC"))  # Refuses a year that is out of range.
    return moment.replace(tzinfo=zone_of(zone)) if zone and not moment.tzinfo else moment


def _fields_given(data: object) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        raise bad_input(f'{quoted(data)} is not a repeat rule. Try {{"every": "day"}}.')
    given = {_word(name): value for name, value in data.items() if not _blank(value)}
    for name in given:
        if name not in _FIELDS:
            raise bad_input(f"A repeat has no field {quoted(name)}. Use {', '.join(_FIELDS)}.")
    return given


def _blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], ())


def _word(value: object) -> str:
    return str(value).strip().lower()


def _read_rrule_form(given: dict[str, Any]) -> Repeat:
    text, start = rrule.split_pasted(str(given["rrule"]))
    parts = rrule.read_rrule(text)
    clashes: list[str] = [name for name in ("every", "days", "day", "nth") if name in given]
    if _word(given.get("interval", 1)) != "1":
        clashes.append("interval")
    if _counted_from(given):
        clashes.append("from")
    if parts.count and "count" in given:
        clashes.append("count")
    if start and "start" in given:
        clashes.append("start")
    if clashes:
        name = clashes[0]
        raise bad_input(
            f"repeat.{name} ({quoted(given[name])}) cannot be used with this rrule. Drop one."
        )
    return Repeat(rrule=text, start=start and _start_text(start))


def _read_plain_form(given: dict[str, Any]) -> Repeat:
    every = _UNITS.get(_word(given.get("every")))
    if every is None:
        raise bad_input(
            f"repeat.every is {quoted(given.get('every'))}. "
            f"Give one of {', '.join(FREQ)}, or give an rrule."
        )
    rule = Repeat(
        every=every,
        interval=_whole("interval", given.get("interval", 1), 1, rrule.MAX_INTERVAL[FREQ[every]]),
        days=_weekdays(given.get("days", ())),
        day=_position("day", given["day"], 31) if "day" in given else None,
        nth=_position("nth", given["nth"], 5) if "nth" in given else None,
        from_=_counted_from(given),
    )
    return _check_combination(_as_weekly(rule))


def _as_weekly(rule: Repeat) -> Repeat:
    """Every day, on Monday and Thursday, is a weekly rule."""
    possible = {"day": range(7), "weekday": range(1, 6)}.get(rule.every or "", ())
    if rule.days and rule.interval == 1 and all(day in possible for day in rule.days):
        return replace(rule, every="week")
    return rule


def _check_combination(rule: Repeat) -> Repeat:
    by_month = rule.every in ("month", "year")
    if (rule.day or rule.nth) and not by_month:
        raise _combination_error(rule, 'day and nth need every to be "month" or "year"')
    if rule.day and (rule.nth or rule.days):
        raise _combination_error(rule, "give either day, or nth with days")
    if by_month and bool(rule.nth) != bool(rule.days):
        raise _combination_error(rule, "give nth and days together, as in nth 2 and days [2]")
    if rule.days and not by_month and rule.every != "week":
        raise _combination_error(
            rule, 'days needs every to be "week"; for more than that, give an rrule'
        )
    return rule


def _combination_error(rule: Repeat, remedy: str) -> PlannerError:
    return bad_input(f"The repeat {quoted(repeat_data(rule))} does not add up: {remedy}.")


def _integer(value: object) -> int | None:
    match = _WHOLE.fullmatch(_word(value))
    return int(match[1]) if match else None


def _whole(name: str, value: object, low: int, high: int) -> int:
    number = _integer(value)
    if number is None or not low <= number <= high:
        raise bad_input(
            f"repeat.{name} is {quoted(value)}. Give a whole number from {low} to {high:,}."
        )
    return number


def _position(name: str, value: object, high: int) -> int:
    number = _ORDINALS.get(_word(value)) or _integer(value)
    if not number or not -1 <= number <= high:
        raise bad_input(f"repeat.{name} is {quoted(value)}. Give 1 to {high}, or -1 for the last.")
    return number


def _weekdays(value: object) -> tuple[int, ...]:
    if isinstance(value, str):
        value = [word for word in re.split(r"[\s,;/&]+", value.lower()) if word not in ("", "and")]
    days = value if isinstance(value, list | tuple | set | frozenset) else [value]
    return tuple(sorted(set(map(_weekday, days))))


def _weekday(value: object) -> int:
    number = _integer(value)
    if number is not None and 0 <= number <= 6:
        return number
    stem = _word(value).removesuffix(".").removesuffix("s")
    for number, name in enumerate(_DAY_NAMES):
        if len(stem) > 1 and name.startswith(stem):
            return number
    raise bad_input(f"repeat.days has {quoted(value)}. Give 0 (Sunday) to 6, or a day's name.")


def _counted_from(given: dict[str, Any]) -> str | None:
    word = _word(given.get("from", "start"))
    if word not in ("done", "start", "due", "schedule"):
        raise bad_input(
            f'repeat.from is {quoted(given["from"])}. Give "done" to count from completion, '
            "or leave it out. A first date goes in repeat.start."
        )
    return word if word == "done" else None


def _start_text(value: object) -> str:
    # Smaller numbers are likelier to be seconds, or a date without its dashes, than ms in 1970.
    if isinstance(value, int) and abs(value) > 10**11 and MIN_MS <= value <= MAX_MS:
        return iso_text(value)
    start = read_start(str(value))
    return str(value).strip() if isinstance(start, datetime) else start.isoformat()


def _until_text(value: object) -> str:
    return read_date(_WHOLE_DAY.sub("", str(value).strip())).isoformat()
