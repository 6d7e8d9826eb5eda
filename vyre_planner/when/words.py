"""A repeat rule in English. The parser reads it back as the same rule."""

from datetime import date, time

from vyre_planner.when.repeat import Repeat
from vyre_planner.when.wall import wall_text

_DAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_NTHS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last"}


def describe(rule: Repeat, wall: time | None = None) -> str:
    """Such as "every 2 weeks on Monday and Friday at 07:00 from 2027-01-04"."""
    timed = wall is not None and rule.every not in ("minute", "hour")
    words = (
        rule.rrule or _how_often(rule),
        "after done" if rule.from_ else "",
        f"at {wall_text(wall)}" if timed and wall is not None else "",
        _since(rule),
        f"until {rule.until}" if rule.until else "",
        f"for {_counted(rule.count, 'time')}" if rule.count else "",
    )
    return " ".join(filter(None, words))


def _how_often(rule: Repeat) -> str:
    unit = rule.every or ""
    every = f"every {unit if rule.interval == 1 else _counted(rule.interval, unit)}"
    days = _listed([_DAYS[day] for day in sorted(rule.days, key=lambda day: (day - 1) % 7)])
    start = _start_date(rule)
    if rule.nth:
        month = f" of {_MONTHS[start.month - 1]}" if unit == "year" and start else ""
        return f"{every} on the {_NTHS[rule.nth]} {days}{month}"
    if rule.day:
        return f"{every} on the {'last day' if rule.day < 0 else _ordinal(rule.day)}"
    if rule.days:
        # "Every Monday, ... and Friday" would come back as "every weekday".
        short = rule.interval == 1 and rule.days != (1, 2, 3, 4, 5)
        return f"every {days}" if short else f"{every} on {days}"
    if start and _is_anniversary(rule):
        return f"{every} on {start.day} {_MONTHS[start.month - 1]}"
    return every


def _since(rule: Repeat) -> str:
    if not rule.start:
        return ""
    if _is_anniversary(rule):
        return f"from {rule.start[:4]}"
    return f"from {rule.start.replace(':00.000Z', 'Z')}"


def _is_anniversary(rule: Repeat) -> bool:
    start = _start_date(rule)
    plain = rule.every == "year" and not (rule.day or rule.nth)
    return bool(
        plain and start and 1900 <= start.year < 2200 and (start.month, start.day) != (2, 29)
    )


def _start_date(rule: Repeat) -> date | None:
    return date.fromisoformat(rule.start) if rule.start and len(rule.start) == 10 else None


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _ordinal(number: int) -> str:
    endings = {} if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
