"""A planner's repeat as an RRULE from which other programs get the same moments."""

from calendar import monthrange
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from vyre_planner.when.repeat import FREQ, Repeat
from vyre_planner.when.rounds import Rounds
from vyre_planner.when.rrule import read_rrule
from vyre_planner.when.series import RRuleRounds
from vyre_planner.when.wall import instant_of, local_of

_DAYS = ("SU", "MO", "TU", "WE", "TH", "FR", "SA")


def endless_rule(rule: Repeat) -> str | None:
    """The rule without its end. None if no RRULE can say it, as for every third working day."""
    if rule.rrule:
        return ";".join(p for p in rule.rrule.split(";") if not p.startswith(("COUNT=", "UNTIL=")))
    if rule.every == "weekday":
        return "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR" if rule.interval == 1 else None
    parts = [f"FREQ={FREQ[rule.every or '']}"]
    parts += [f"INTERVAL={rule.interval}"] * (rule.interval > 1)
    if rule.days:
        parts.append("BYDAY=" + ",".join(f"{rule.nth or ''}{_DAYS[day]}" for day in rule.days))
    start = date.fromisoformat(rule.start[:10]) if rule.start else date.min
    if rule.every == "year":
        parts.append(f"BYMONTH={start.month}")
    if rule.every in ("month", "year") and not rule.nth:
        parts.append(_month_day(rule.day or start.day, start.month if rule.every == "year" else 2))
    return ";".join(parts)


def has_end(rule: Repeat) -> bool:
    parts = read_rrule(rule.rrule) if rule.rrule else rule
    return bool(rule.until or rule.count or parts.until or parts.count)


def wall_at(rounds: Rounds, ms: int, wall: time, zone: ZoneInfo) -> datetime:
    """A round as its rule has it. One that a DST gap moved would move all later ones with it."""
    local = local_of(ms, zone)
    if isinstance(rounds, RRuleRounds):
        return (rounds.wall_after(ms - 1) or local).replace(tzinfo=zone)
    day = local.date() - timedelta(days=instant_of(local.date(), wall, zone) != ms)
    return datetime.combine(day, wall, zone)


def _month_day(day: int, shortest_month: int) -> str:
    # An RRULE skips a month that is too short, where the planner takes its last day.
    if day <= monthrange(2001, shortest_month)[1]:
        return f"BYMONTHDAY={day}"
    return f"BYMONTHDAY={','.join(map(str, range(28, day + 1)))};BYSETPOS=-1"
