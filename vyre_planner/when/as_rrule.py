"""A repeat as an RRULE from which other programs get the same days."""

from calendar import monthrange
from datetime import date

from vyre_planner.when.repeat import FREQ, Repeat

_DAYS = ("SU", "MO", "TU", "WE", "TH", "FR", "SA")


def endless_rule(rule: Repeat) -> str | None:
    """The rule without its end. None if no RRULE can say it, as for every third working day."""
    if rule.rrule:
        return ";".join(p for p in rule.rrule.split(";") if not p.startswith(("COUNT=", "UNTIL=")))
    if rule.every == "weekday":
        return "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR" if rule.interval == 1 else None
    parts = [f"FREQ={FREQ[rule.every or '']}"]
    if rule.interval > 1:
        parts.append(f"INTERVAL={rule.interval}")
    if rule.days:
        parts.append("BYDAY=" + ",".join(f"{rule.nth or ''}{_DAYS[day]}" for day in rule.days))
    start = date.fromisoformat(rule.start[:10]) if rule.start else date.min
    if rule.every == "year":
        parts.append(f"BYMONTH={start.month}")
    if rule.every in ("month", "year") and not rule.nth:
        parts.append(_month_day(rule.day or start.day, start.month if rule.every == "year" else 2))
    return ";".join(parts)


def at_times_of(rule: Repeat, timed: Repeat) -> str | None:
    """An RRULE with the days of `rule` and the times of day of `timed`. None if there is none."""
    parts = dict(part.split("=") for part in (timed.rrule or "").split(";"))
    if rule.every == "day":
        freq, days = "DAILY", None
    elif rule.every == "weekday" and rule.interval == 1:
        freq, days = "DAILY", ",".join(_DAYS[1:6])
    elif rule.every == "week":
        weekdays = parts.get("BYDAY") if parts["FREQ"] in ("DAILY", "WEEKLY") else None
        days = ",".join(_DAYS[day] for day in rule.days) or weekdays
        freq = "DAILY" if days and rule.interval == 1 else "WEEKLY"
    else:
        return None
    if "BYSETPOS" in parts and not freq == parts["FREQ"] == "DAILY":
        return None  # It picks among times only where a period is one day.
    times = {name: parts.get(name) for name in ("BYHOUR", "BYMINUTE", "BYSECOND", "BYSETPOS")}
    interval = str(rule.interval) if rule.interval > 1 else None
    joined = {"FREQ": freq, "INTERVAL": interval, **times, "BYDAY": days}
    return ";".join(f"{name}={value}" for name, value in joined.items() if value)


def _month_day(day: int, shortest_month: int) -> str:
    # An RRULE skips a month that is too short, where the planner takes its last day.
    if day <= monthrange(2001, shortest_month)[1]:
        return f"BYMONTHDAY={day}"
    return f"BYMONTHDAY={','.join(map(str, range(28, day + 1)))};BYSETPOS=-1"
