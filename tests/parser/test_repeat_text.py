"""A rule in plain words, which the parser reads back as the same rule."""

import random
from datetime import date, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from tests.parser.reading import NOW, TZ, read, table
from vyre_planner.errors import PlannerError
from vyre_planner.parser import parse_repeat
from vyre_planner.when.repeat import read_repeat, repeat_data
from vyre_planner.when.rounds import anchor, rounds_of
from vyre_planner.when.rrule import WEEKDAYS
from vyre_planner.when.words import repeat_text

ZONE = ZoneInfo(TZ)
AFTER_DONE = ({"every": "day", "interval": 3, "from": "done"}, {"every": "month", "from": "done"})


@table(
    "rrule words",
    """
    DAILY;BYHOUR=8,20;BYMINUTE=0                  | every day at 08:00 and 20:00
    DAILY;BYHOUR=8,20;BYMINUTE=0,30;BYSETPOS=1,4  | every day at 08:00 and 20:30
    WEEKLY;BYDAY=MO,TU,WE,TH,FR                   | every weekday at 08:00
    WEEKLY;INTERVAL=2;BYDAY=TU,SA;WKST=SU         | every 2 weeks on Tuesday and Saturday at 08:00
    HOURLY;BYHOUR=9,10,11,12,13;BYDAY=MO          | every hour from 09:00 to 13:00 on Mondays
    MONTHLY;BYMONTHDAY=1,15                       | every month on the 1st and 15th at 08:00
    MONTHLY;BYDAY=1MO,3MO                         | every month on the 1st and 3rd Monday at 08:00
    MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1      | every month on the last weekday at 08:00
    MONTHLY;BYMONTHDAY=31             | every month, only on the 31st day of the month at 08:00
    DAILY;BYMONTH=6,7                             | every day, only in June and July at 08:00
    YEARLY;BYMONTH=5;BYDAY=2SU           | every year, only in May on the 2nd Sunday at 08:00
    """,
)
def test_an_rrule_is_put_in_plain_words(rrule, words):
    rule = read_repeat({"rrule": f"FREQ={rrule}", "start": "2027-03-08"})
    assert repeat_text(rule, time(8), ZONE) == f"{words} from 2027-03-08"


def test_a_start_is_local_and_on_the_readers_clock():
    rule = read_repeat({"every": "hour", "interval": 8, "start": "2027-03-04T17:00:00.000Z"})
    assert repeat_text(rule, time(18), ZONE, 12) == "every 8 hours from 2027-03-04 at 6:00pm"


def a_plain_rule(dice):
    if dice.random() < 0.05:
        return dice.choice(AFTER_DONE)
    every = dice.choice(("minute", "hour", "day", "weekday", "week", "month", "year"))
    rule = {"every": every, "interval": dice.choice((1, 1, 2, 3, 12))}
    if every == "week":
        rule["days"] = dice.sample(range(7), dice.randint(1, 7))
    elif every in ("month", "year"):
        nth = {"nth": dice.choice((1, 2, 4, -1)), "days": dice.sample(range(7), dice.randint(1, 3))}
        rule |= dice.choice(({}, {"day": dice.choice((1, 15, 31, -1))}, nth))
    return rule | dice.choice(({}, {}, {"until": "2045-06-07"}, {"count": 500}))


def an_rrule(dice):
    def some(values):
        values = list(values)
        return dice.sample(values, min(len(values), dice.choice((1, 1, 2, 2, 3, 5, 14))))

    freq = dice.choice(("MINUTELY", "HOURLY", *2 * ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")))
    nths = ("", "", 1, 2, -1, -2) if freq in ("MONTHLY", "YEARLY") else ("",)
    nth = dice.choice(nths)
    parts = {
        "INTERVAL": (0.4, [dice.choice((2, 3, 5, 15))]),
        "BYMONTH": (0.2, some(range(1, 13))),
        "BYWEEKNO": (0.1 * (freq == "YEARLY"), some((*range(1, 53), -1))),
        "BYYEARDAY": (0.1 * (freq == "YEARLY"), some((*range(1, 366), -1, -100))),
        "BYMONTHDAY": (0.25, some((*range(1, 32), -1, -2))),
        "BYDAY": (
            0.45,
            [f"{dice.choice((nth, nth, dice.choice(nths)))}{d}" for d in some(WEEKDAYS)],
        ),
        "BYHOUR": (0.4, dice.choice((some(range(24)), range(9, 18)))),
        "BYMINUTE": (0.3, some(range(0, 60, 5))),
        "BYSECOND": (0.03, [30]),
        "BYSETPOS": (0.15, some((1, 2, 3, -1))),
        "WKST": (0.2, [dice.choice(WEEKDAYS)]),
        **dice.choice(({"COUNT": (0.5, [20])}, {"UNTIL": (0.3, ["20280415T101500Z"])})),
    }
    said = [
        f"{k}={','.join(map(str, v))}" for k, (odds, v) in parts.items() if dice.random() < odds
    ]
    return {"rrule": ";".join((f"FREQ={freq}", *said))}


def anchored_rules(seed, count, make):
    """Each with its time of day, a clock to write it on, and its next rounds."""
    dice = random.Random(seed)
    for _ in range(count):
        data = make(dice)
        if dice.random() < 0.5:
            data = data | {"start": str(date(2027, 3, 4) + timedelta(dice.randrange(-300, 400)))}
        wall = time(dice.randrange(24), dice.choice((0, 5)))
        try:
            rule, wall = anchor(read_repeat(data), wall, ZONE, NOW)
        except PlannerError:
            continue
        if rounds := next_rounds(rule, wall):
            yield rule, wall, dice.choice((12, 24)), rounds


def next_rounds(rule, wall):
    return list(islice(rounds_of(rule, wall, ZONE).following(NOW), 45))


def test_a_plain_rule_reads_back_as_the_same_rule():
    for rule, wall, clock, rounds in anchored_rules(4, 600, a_plain_rule):
        words = repeat_text(rule, wall, ZONE, clock)
        answer = read(words, "reminder")
        assert answer.get("repeat") == repeat_data(rule), words
        assert answer["next"] == rounds[:3], words


def test_any_rrule_reads_back_with_the_same_rounds():
    checked = 0
    for rule, wall, clock, rounds in anchored_rules(5, 500, an_rrule):
        words = repeat_text(rule, wall, ZONE, clock)
        assert "=" not in words
        again = anchor(*parse_repeat(words, now=NOW, tz=TZ), ZONE, NOW)
        assert next_rounds(*again) == rounds, (rule, words)
        answer = read(f"remind me to stretch {words}")
        assert (answer.get("title"), answer.get("next")) == ("stretch", rounds[:3]), words
        checked += 1
    assert checked > 300
