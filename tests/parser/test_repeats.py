"""Repeats: their rounds, and the rule that is stored."""

import pytest

from tests.parser.reading import read, table, when


@table(
    "words expected",
    """
    every night at 11                        | 3 Mar, 4 Mar, 5 Mar 23:00
    every day of the week at 7am             | 4 Mar, 5 Mar, 6 Mar 07:00
    once daily at 7am                        | 4 Mar, 5 Mar, 6 Mar 07:00
    every tues. and thurs.                   | 4 Mar, 9 Mar, 11 Mar 09:00
    on day 12 of every month                 | 12 Mar, 12 Apr, 12 May 09:00
    MWF at 7am                               | 5 Mar, 8 Mar, 10 Mar 07:00
    friday nights at 1                       | 6 Mar, 13 Mar, 20 Mar 01:00
    every 3 weeks on thursday                | 4 Mar, 25 Mar, 15 Apr 09:00
    every 3 weeks                            | 24 Mar, 14 Apr, 5 May 09:00
    every 3 weeks for 2 times                | 24 Mar, 14 Apr 09:00
    every month on the 31st                  | 31 Mar, 30 Apr, 31 May 09:00
    1st and 15th of every month              | 15 Mar, 1 Apr, 15 Apr 09:00
    last working day of each month           | 31 Mar, 30 Apr, 31 May 09:00
    tuesdays starting in may                 | 4 May, 11 May, 18 May 09:00
    daily for 2 days                         | 4 Mar, 5 Mar 09:00
    every 30 minutes between 9am and 10:30am | 3 Mar 10:30, 4 Mar 09:00, 4 Mar 09:30
    every 30 minutes between 9am and 11am    | 3 Mar 10:30, 3 Mar 11:00, 4 Mar 09:00
    every friday at 8am and 8:30pm           | 5 Mar 08:00, 5 Mar 20:30, 12 Mar 08:00
    """,
)
def test_a_repeat_gives_its_next_rounds(words, expected):
    answer = read(f"remind me to stretch {words}")
    assert (when(answer), answer.get("title")) == (expected, "stretch")
    assert answer["at"] == answer["next"][0]


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        ("on weekdays", {"every": "weekday"}),
        ("every sunday and monday", {"every": "week", "days": [0, 1]}),
        ("on the last day of each month", {"every": "month", "day": -1}),
        ("first monday of the month", {"every": "month", "nth": 1, "days": [1]}),
        ("daily until 5 may", {"every": "day", "until": "2027-05-05"}),
        (
            "3 days after done",
            {"every": "day", "interval": 3, "from": "done", "start": "2027-03-03"},
        ),
    ],
)
def test_a_rule_is_plain_fields_where_they_can_say_it(words, rule):
    assert read(f"todo water the fern {words}")["repeat"] == rule
