"""Words for one field: a lead time, a period, a repeat."""

import pytest

from tests.parser.reading import NOW, TZ, ms, table
from vyre_planner.errors import PlannerError
from vyre_planner.parser import parse_lead, parse_period, parse_repeat
from vyre_planner.when.repeat import repeat_data


@table(
    "words minutes",
    """
    60                     | 60
    -540                   | -540
    90 min                 | 90
    1 Day                  | 1440
    the day before         | 1440
    2 weeks before         | 20160
    an hour and a half     | 90
    1d 2h                  | 1560
    1 month in advance     | 43200
    a year                 | 525600
    at the time            | 0
    """,
)
def test_a_lead_time_is_minutes(words, minutes):
    assert parse_lead(words) == int(minutes)


@pytest.mark.parametrize("words", ["", "soon", "90 seconds", "1 day after", "7am", "2 workdays"])
def test_other_words_are_no_lead_time(words):
    with pytest.raises(PlannerError, match="not a lead time"):
        parse_lead(words)


@table(
    "words first after_last",
    """
    thursday          | 03-04 00:00 | 03-05 00:00
    wednesday         | 03-03 00:00 | 03-04 00:00
    yesterday         | 03-02 00:00 | 03-03 00:00
    28 march          | 03-28 00:00 | 03-29 00:00
    in 2 days         | 03-05 00:00 | 03-06 00:00
    tomorrow 8am      | 03-04 08:00 | 03-04 08:01
    today 8am         | 03-03 08:00 | 03-03 08:01
    8pm               | 03-03 20:00 | 03-03 20:01
    friday morning    | 03-05 00:00 | 03-05 12:00
    tonight           | 03-03 17:00 | 03-04 06:00
    this weekend      | 03-06 00:00 | 03-08 00:00
    next week         | 03-08 00:00 | 03-15 00:00
    next month        | 04-01 00:00 | 05-01 00:00
    """,
)
def test_words_cover_a_period(words, first, after_last):
    assert parse_period(words, now=NOW, tz=TZ) == (ms(f"2027-{first}"), ms(f"2027-{after_last}"))


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        ("2h", {"every": "hour", "interval": 2}),
        ("+30m", {"every": "minute", "interval": 30}),
        ("3 weeks", {"every": "week", "interval": 3}),
        ("month", {"every": "month"}),
        ("friday", {"every": "week", "days": [5]}),
    ],
)
def test_a_repeat_field_needs_no_every(words, rule):
    assert repeat_data(parse_repeat(words, now=NOW, tz=TZ)[0]) == rule


@pytest.mark.parametrize("words", ["", "tomorrow", "7am", "2", "banana"])
def test_other_words_are_no_repeat(words):
    with pytest.raises(PlannerError):
        parse_repeat(words, now=NOW, tz=TZ)
