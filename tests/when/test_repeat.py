import pytest

from vyre_planner.errors import PlannerError
from vyre_planner.when.repeat import read_repeat, repeat_data

MON_THU = {"every": "week", "days": [1, 4]}
BARE = {"rrule": "FREQ=MONTHLY;BYMONTHDAY=1,5"}


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ({"every": " Week ", "days": [4, 1, 1], "interval": 1, "until": None}, MON_THU),
        ({"Every": "weekly", "days": ["Mondays", "THURS."], "count": ""}, MON_THU),
        ({"every": "weeks", "days": "mon, and thu"}, MON_THU),
        ({"every": "daily", "days": ["MO", "4"]}, MON_THU),
        ({"every": "hours", "interval": "2"}, {"every": "hour", "interval": 2}),
        ({"every": "month", "day": "Last"}, {"every": "month", "day": -1}),
        ({"every": "month", "nth": "2nd", "days": 0}, {"every": "month", "nth": 2, "days": [0]}),
        (
            {"every": "day", "count": 3.0, "from": "Done"},
            {"every": "day", "count": 3, "from": "done"},
        ),
        ({"every": "day", "until": "5 May 2027"}, {"every": "day", "until": "2027-05-05"}),
        (
            {"every": "day", "until": "2027-05-05T23:59:59Z"},
            {"every": "day", "until": "2027-05-05"},
        ),
        ({"rrule": "\ufeffrrule:freq=monthly; bymonthday=1, 5;\r\n"}, BARE),
        ({"rrule": "RRULE:FREQ=MONTHLY;BYMON\r\n THDAY=1,5"}, BARE),
        ({"rrule": "FREQ=MONTHLY;BYMONTHDAY=1 5"}, BARE),
    ],
)
def test_a_rule_as_typed_is_the_clean_rule(typed, clean):
    assert repeat_data(read_repeat(typed)) == clean
    assert read_repeat(typed) == read_repeat(clean)


@pytest.mark.parametrize(
    ("rule", "named"),
    [
        ([], "not a repeat rule"),
        ({}, "repeat.every"),
        ({"every": "second"}, '"second"'),
        ({"every": "day", "intervall": 2}, '"intervall"'),
        ({"every": "day", "interval": 0}, "interval is 0"),
        ({"every": "day", "interval": 1.5}, "interval is 1.5"),
        ({"every": "day", "interval": True}, "interval is true"),
        ({"every": "year", "interval": 101}, "1 to 100"),
        ({"every": "day", "count": 10**30}, "1 to 1,000,000"),
        ({"every": "week", "days": [7]}, "days has 7"),
        ({"every": "week", "days": ["t"]}, 'days has "t"'),
        ({"every": "hour", "days": [1]}, "days needs"),
        ({"every": "weekday", "days": [0]}, "days needs"),
        ({"every": "week", "day": 3}, "day and nth need"),
        ({"every": "month", "day": 0}, "day is 0"),
        ({"every": "month", "day": 32}, "day is 32"),
        ({"every": "month", "nth": 6, "days": [1]}, "nth is 6"),
        ({"every": "month", "nth": 2}, "nth and days together"),
        ({"every": "month", "day": 1, "nth": 2, "days": [1]}, "either day"),
        ({"every": "day", "from": "2027-01-01"}, "repeat.start"),
        ({"every": "day", "start": "2027-02-30"}, '"2027-02-30"'),
        ({"every": "day", "start": "0001-01-01T00:00+14:00"}, "out of range"),
        ({"every": "day", "until": "2027-05-05T12:00"}, "not a date"),
        ({"every": "day", "rrule": "FREQ=DAILY"}, "repeat.every"),
        ({"from": "done", "rrule": "FREQ=DAILY"}, "repeat.from"),
        ({"count": 2, "rrule": "FREQ=DAILY;COUNT=3"}, "repeat.count"),
    ],
)
def test_a_bad_rule_is_refused_with_its_fault(rule, named):
    with pytest.raises(PlannerError, match=named) as refusal:
        read_repeat(rule)
    assert refusal.value.code == "bad_input"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("FREQ=SECONDLY", "FREQ must be one of MINUTELY"),
        ("COUNT=3", "FREQ must be"),
        ("every day", "no part of a rule"),
        ("FREQ=MINUTELY;BYSECOND=0,30", "minutely at the finest"),
        ("FREQ=DAILY;INTERVAL=0", 'INTERVAL is "0"'),
        ("FREQ=DAILY;COUNT=10001", "1 to 10,000"),
        ("FREQ=DAILY;COUNT=2;UNTIL=20270101", "cannot be used together"),
        ("FREQ=DAILY;UNTIL=20270230T000000Z", "not a real date"),
        ("FREQ=DAILY;FREQ=WEEKLY", "FREQ twice"),
        ("FREQ=DAILY;BYHOUR=24", 'BYHOUR is "24"'),
        ("FREQ=MONTHLY;BYSETPOS=0", "but not 0"),
        ("FREQ=MONTHLY;BYDAY=6MO", "Count to 5"),
        ("FREQ=MONTHLY;BYDAY=0MO", 'BYDAY has "0MO"'),
        ("FREQ=WEEKLY;BYDAY=2MO", "numbered BYDAY"),
        ("FREQ=WEEKLY;WKST=X", 'WKST is "X"'),
        ("RRULE:FREQ=DAILY\nEXDATE:20270105", "EXDATE cannot be used"),
        pytest.param("FREQ=DAILY;BYHOUR=" + "1," * 2000, "over 4,000 characters", id="long"),
    ],
)
def test_a_bad_rrule_is_refused_with_its_fault(text, named):
    with pytest.raises(PlannerError, match=named):
        read_repeat({"rrule": text})
