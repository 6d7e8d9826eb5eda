"""A time word that is not understood is never dropped."""

import pytest

from tests.parser.reading import NOW, read, table
from vyre_planner import parse
from vyre_planner.errors import PlannerError


@table(
    "words reason",
    """
    on 3/4                       | "4 march" or "3 april"
    at 13pm                      | not a time of day
    at 7:5                       | not a time of day
    on 5 may 2026                | in the past
    friday 4 march               | is a Thursday
    tomorrow the 9th             | more than one day
    at 5pm at 6pm                | two times
    at 5 or 6                    | more than one time
    from 2 to 3pm                | is a range
    tomorrow and friday          | cannot read
    at 5pm until friday          | cannot read
    at 5pm for the next 3 days   | cannot read
    in june at 5pm               | not one day
    at 5pm easter                | not one day
    15th at 5pm                  | a time or part of the title
    late tomorrow                | cannot read
    at half past                 | not a time of day
    tomorrow when I get home     | at what time
    tomorrow at 5pn              | Write "pm"
    in 2 hous                    | Write "hours"
    10 mins                      | Write "in 10 mins"
    friday after next            | next week or the one after
    2030 9 feb                   | a year or a time
    630 tonight                  | a time or part of the title
    19.30                        | a time or part of the title
    in 5                         | how long
    twice a day                  | when to ring
    at 9am Narnia time           | no time zone
    at 9am her time              | no time zone
    in 99999 years               | too far
    """,
)
def test_words_that_name_no_one_time_are_ambiguous(words, reason):
    answer = read(f"remind me to feed Rex {words}")
    assert answer.get("ambiguous") is True, answer
    assert reason in answer["reason"]


@table(
    "text reason",
    """
    alarm                                     | alarm 7am
    alarm tomorrow                            | at 7am
    timer 90                                  | timer 10 min
    timer 5 to 10 minutes                     | not one length
    timer 1 month                             | no fixed length
    remind me to set the oven at 6            | a time or part of the title
    remind me to ask Wednesday at 5pm         | a time or part of the title
    todo                                      | has no words
    remind me about friday's party at 3pm     | Say the day too
    remind me to book the 3pm train tomorrow  | Say when
    """,
)
def test_the_reason_says_what_to_type(text, reason):
    assert reason in read(text)["reason"]


@pytest.mark.parametrize("given", [{"tz": "Mars/Olympus"}, {"kind": "wish"}, {"now": "noon"}])
def test_a_bad_argument_raises_and_is_named(given):
    with pytest.raises(PlannerError, match=next(iter(given.values()))):
        parse("alarm 7am", **{"now": NOW, "tz": "UTC"} | given)
