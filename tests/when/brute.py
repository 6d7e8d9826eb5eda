"""Slow, obvious answers: every day is asked whether it fits, and every round is listed."""

from bisect import bisect_right
from calendar import monthrange
from datetime import datetime, timedelta
from itertools import islice

from vyre_planner.when.repeat import read_repeat
from vyre_planner.when.rounds import anchor, rounds_of
from vyre_planner.when.wall import local_of, read_iso, read_wall
from vyre_planner.when.zones import zone_of


def instant(moment, zone):
    """The earliest instant that shows this wall time, or else where the old offset puts it."""
    naive = (moment - datetime(1970, 1, 1)) // timedelta(seconds=1)
    before, after = (
        naive - int(datetime.fromtimestamp(naive + shift, zone).utcoffset().total_seconds())
        for shift in (-86_400, 86_400)
    )
    shown = [
        s for s in (before, after) if datetime.fromtimestamp(s, zone) == moment.replace(tzinfo=zone)
    ]
    return 1000 * min(shown, default=before)


def fits(rule, start, day):
    every, interval = rule["every"], rule.get("interval", 1)
    weekday = day.isoweekday() % 7
    if every == "day":
        return (day - start).days % interval == 0
    if every == "weekday":
        return 1 <= weekday <= 5
    if every == "week":
        weeks = ((day - start).days + start.weekday()) // 7
        return weeks % interval == 0 and weekday in rule.get("days", [start.isoweekday() % 7])
    months = (day.year - start.year) * 12 + day.month - start.month
    if months % (interval * (12 if every == "year" else 1)):
        return False
    last = monthrange(day.year, day.month)[1]
    if nth := rule.get("nth"):
        right_week = day.day + 7 > last if nth == -1 else (day.day + 6) // 7 == nth
        return right_week and weekday in rule["days"]
    wanted = rule.get("day", start.day)
    return day.day == (last if wanted == -1 else min(wanted, last))


def plain_rounds(rule, start, wall, zone, last_day):
    every_day = (start + timedelta(n) for n in range((last_day - start).days + 1))
    days = [day for day in every_day if fits(rule, start, day)]
    if rule["every"] == "weekday":
        days = days[:: rule.get("interval", 1)]
    return [instant(datetime.combine(day, wall), zone) for day in days[: rule.get("count")]]


def assert_agrees(rounds, expected, probes, ended):
    """`expected` is every round from the first on; `ended` says that there are no more."""
    for ms in probes:
        place = bisect_right(expected, ms)
        if place == len(expected) and not ended:
            continue
        assert rounds.after(ms) == (expected[place] if place < len(expected) else None)
        assert rounds.latest(ms) == (expected[place - 1] if place else None)


def pinned(rule, wall="09:00", tz="America/New_York", now="2027-01-02T12:00", first=None):
    zone = zone_of(tz)
    first_ms = first and read_iso(first, zone)
    return anchor(read_repeat(rule), wall and read_wall(wall), zone, read_iso(now, zone), first_ms)


def coming(rule, many=3, tz="America/New_York", now="2027-01-02T12:00", **more):
    """The next rounds after `now`, as local "2027-01-02 09:00"."""
    zone = zone_of(tz)
    rounds = rounds_of(*pinned(rule, tz=tz, now=now, **more), zone)
    found = islice(rounds.following(read_iso(now, zone)), many)
    return [f"{local_of(ms, zone):%Y-%m-%d %H:%M}" for ms in found]
