"""Every zone of tzdata, at wall times in and around each of its clock changes from 2026 to 2030."""

from datetime import date, datetime, timedelta
from importlib import resources

from tests.when.brute import assert_agrees, instant, plain_rounds
from vyre_planner.when.repeat import Repeat
from vyre_planner.when.rounds import rounds_of
from vyre_planner.when.wall import HOUR
from vyre_planner.when.zones import zone_of

NAMES = resources.files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()
FROM_S, TO_S, WEEK_S = 1_767_225_600, 1_924_992_000, 7 * 86_400


def offset(zone, seconds):
    return datetime.fromtimestamp(seconds, zone).utcoffset()


def changes(zone):
    """Each change as its instant in seconds, the offset before, and the offset after."""
    for low in range(FROM_S, TO_S, WEEK_S):
        high = low + WEEK_S
        before, after = offset(zone, low), offset(zone, high)
        while before != after and high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if offset(zone, middle) == before else (low, middle)
        if before != after:
            yield high, before, after


def walls_around(seconds, before, after):
    low, high = sorted(datetime(1970, 1, 1) + timedelta(0, seconds) + o for o in (before, after))
    return [low - timedelta(minutes=1), low, low + (high - low) / 2, high]


def check_plain_rules(zone, moment):
    day, wall = moment.date(), moment.time()
    for every, reach, more in (
        ("day", 1, {}),
        ("week", 7, {"days": (day.isoweekday() % 7,)}),
        ("month", 31, {"day": day.day}),
    ):
        start, until = day - timedelta(reach), day + timedelta(reach)
        expected = plain_rounds({"every": every, **more}, start, wall, zone, until)
        rule = Repeat(every, start=start.isoformat(), until=until.isoformat(), **more)
        probes = [ms + shift for ms in expected for shift in (-1, 0)]
        assert_agrees(rounds_of(rule, wall, zone), expected, probes, ended=True)


def check_rrule(zone, moment):
    start = moment - timedelta(hours=2)
    walls = [start + timedelta(minutes=20 * n) for n in range(20)]
    expected = sorted({instant(wall, zone) for wall in walls})[:12]
    rule = Repeat(rrule="FREQ=MINUTELY;INTERVAL=20;COUNT=12", start=start.date().isoformat())
    rounds = rounds_of(rule, start.time(), zone)
    assert list(rounds.following(0)) == expected, zone
    assert_agrees(rounds, expected, [*expected[5:9], expected[-1] + HOUR], ended=True)


def test_daily_weekly_and_monthly_rules_hold_in_every_zone():
    seen = set()
    for zone in map(zone_of, NAMES):
        check_plain_rules(zone, datetime.combine(date(2028, 2, 29), datetime.min.time()))
        for change in changes(zone):
            walls = walls_around(*change)
            check_plain_rules(zone, walls[2])
            # Many zones share a change, so its edges are tried in the first of them only.
            if change not in seen:
                seen.add(change)
                check_rrule(zone, walls[0])
                for moment in walls:
                    check_plain_rules(zone, moment)
    assert len(NAMES) > 500
    assert len(seen) > 100
