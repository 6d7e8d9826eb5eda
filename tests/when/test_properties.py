"""Seeded random rules against brute force, and against dateutil walked from the start."""

import random
from datetime import date, datetime, time, timedelta
from itertools import islice

import pytest
from dateutil.rrule import rrulestr

from tests.when.brute import assert_agrees, instant, plain_rounds
from vyre_planner.errors import PlannerError
from vyre_planner.when.repeat import read_repeat, repeat_data
from vyre_planner.when.rounds import anchor, rounds_of
from vyre_planner.when.wall import DAY, HOUR, MINUTE, iso_text
from vyre_planner.when.zones import zone_of

ZONES = [
    *("UTC", "America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "America/Nuuk"),
    *("America/Santiago", "America/Havana", "Pacific/Kiritimati", "Pacific/Pago_Pago"),
]
WEEKDAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]


def probes(rng, expected):
    near = [expected[0], expected[-1], *rng.choices(expected, k=6)]
    far = [rng.randint(expected[0] - 40 * DAY, expected[-1] + 40 * DAY) for _ in range(6)]
    return [ms + shift for ms in near for shift in (-1, 0, 1)] + far


def random_start(rng):
    day = date(2026, 1, 1) + timedelta(rng.randrange(1500))
    day = rng.choice([day, day, date(2028, 2, 29), date(2027, 1, 31), date(2027, 3, 13)])
    return datetime.combine(day, time(rng.choice([0, 1, 2, 9, 23]), rng.choice([0, 15, 30])))


def random_plain(rng):
    every = rng.choice(["day", "weekday", "week", "month", "year"])
    rule = {"every": every, "interval": rng.choice([1, 1, 2, 3, 5, 7])}
    days = rng.sample(range(7), rng.randint(1, 3))
    if every == "week":
        rule |= rng.choice([{}, {"days": days}])
    if every in ("month", "year"):
        nth = {"nth": rng.choice([1, 2, 3, 4, 5, -1]), "days": days}
        rule |= rng.choice([{}, {"day": rng.choice([1, 15, 29, 30, 31, -1])}, nth])
    return rule | rng.choice([{}, {"count": rng.randint(1, 40)}])


def random_rrule(rng):
    def some(values):
        return ",".join(map(str, rng.sample(list(values), rng.randint(1, 3))))

    freq = rng.choice(["MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"])
    numbered = [f"{nth}{day}" for nth in (1, 2, 5, -1, -2) for day in WEEKDAYS]
    long = freq in ("MONTHLY", "YEARLY")
    choices = {
        "INTERVAL": (0.6, rng.choice([7, 45, 100, 1500] if freq == "MINUTELY" else [2, 3, 5, 25])),
        "BYDAY": (0.4, some(numbered if long and rng.random() < 0.5 else WEEKDAYS)),
        "BYMONTH": (0.2 * (freq != "MINUTELY"), some(range(1, 13))),
        "BYMONTHDAY": (0.2 * (freq != "MINUTELY"), some([1, 2, 13, 29, 30, 31, -1, -3])),
        "BYYEARDAY": (0.1 * (freq == "YEARLY"), some([1, 60, 100, 366, -1])),
        "BYWEEKNO": (0.2 * (freq == "YEARLY"), some([1, 20, 52, 53, -1])),
        "BYHOUR": (0.3, some([0, 1, 2, 3, 9, 23])),
        "BYMINUTE": (0.3, some([0, 15, 30, 59])),
        # In a first week, dateutil counts positions from the start instead of the week's first day.
        "BYSETPOS": (0.2 * (freq != "WEEKLY"), some([1, 2, 3, -1, -2])),
        "WKST": (0.3, rng.choice(WEEKDAYS)),
    }
    parts = [f"{name}={value}" for name, (odds, value) in choices.items() if rng.random() < odds]
    return ";".join([f"FREQ={freq}", *parts])


@pytest.mark.parametrize("seed", range(4))
def test_plain_rules_agree_with_asking_every_day(seed):
    rng = random.Random(seed)
    for _ in range(60):
        data, start, zone = random_plain(rng), random_start(rng), zone_of(rng.choice(ZONES))
        until = start.date() + timedelta(rng.randrange(300 if "day" in data["every"] else 2500))
        expected = plain_rounds(data, start.date(), start.time(), zone, until)
        rule = read_repeat(data | {"start": start.isoformat(), "until": until.isoformat()})
        if not expected:
            with pytest.raises(PlannerError, match="never comes round"):
                anchor(rule, None, zone, 0)
            continue
        rounds = rounds_of(*anchor(rule, None, zone, 0), zone)
        assert list(rounds.following(0)) == expected, rule
        assert_agrees(rounds, expected, probes(rng, expected), ended=True)


@pytest.mark.parametrize("seed", range(4))
def test_rrules_agree_with_dateutil(seed):
    rng = random.Random(seed)
    compared = 0
    for _ in range(60):
        text, start, zone = random_rrule(rng), random_start(rng), zone_of(rng.choice(ZONES))
        count = rng.choice([None, rng.randint(1, 12)])
        rule = read_repeat({"rrule": text, "start": start.isoformat(), "count": count})
        try:
            rounds = rounds_of(*anchor(rule, None, zone, 0), zone)
        except PlannerError:
            continue  # dateutil would search until the year 9999.
        walls = islice(rrulestr(text, dtstart=start), 90 if "MINUTELY" in text else 30)
        expected = sorted({instant(wall, zone) for wall in walls})[: count or 15]
        assert list(islice(rounds.following(0), 15)) == expected, rule
        assert_agrees(rounds, expected, probes(rng, expected), ended=bool(count))
        compared += 1
    assert compared > 40


def test_minutes_and_hours_agree_with_adding_up():
    rng = random.Random(0)
    for _ in range(100):
        every, unit = rng.choice([("minute", MINUTE), ("hour", HOUR)])
        interval, count, zone = rng.randint(1, 90), rng.randint(1, 99), zone_of(rng.choice(ZONES))
        first = instant(random_start(rng), zone) + rng.randrange(MINUTE)
        data = {"every": every, "interval": interval, "count": count}
        rule, wall = anchor(read_repeat(data), None, zone, 0, first)
        expected = [first + n * interval * unit for n in range(count)]
        assert rule.start == iso_text(first)
        assert_agrees(rounds_of(rule, wall, zone), expected, probes(rng, expected), ended=True)


def test_a_rule_with_no_start_has_its_whole_count_ahead_and_stays_pinned():
    rng = random.Random(0)
    for _ in range(200):
        zone = zone_of(rng.choice(ZONES))
        now = instant(random_start(rng), zone)
        data = random_plain(rng) if rng.random() < 0.7 else {"rrule": random_rrule(rng), "count": 5}
        try:
            rule, wall = anchor(read_repeat(data), random_start(rng).time(), zone, now)
        except PlannerError:
            assert "rrule" in data
            continue
        stored = read_repeat(repeat_data(rule))
        assert anchor(stored, wall, zone, now + 400 * DAY) == (rule, wall)
        ahead = list(islice(rounds_of(rule, wall, zone).following(now), 41))
        assert len(ahead) == data.get("count", 41), rule
