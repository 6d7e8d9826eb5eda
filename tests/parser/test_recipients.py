"""Reminders for people whose names are known."""

from zoneinfo import ZoneInfo

from tests.parser.reading import NOW, TZ, read, table, when
from vyre_planner.parser import Speaker, parse_for

HOME = Speaker(ZoneInfo(TZ), people={"owner": None, "dad": "America/New_York", "may": None})


@table(
    "text to title expected",
    """
    remind dad to take his pills at 8am       | dad           | take his pills | 3 Mar 14:00
    Please remind my Dad at 9am to eat        | dad           | eat            | 3 Mar 15:00
    at 7pm remind May to lock up              | may           | lock up        | 3 Mar 19:00
    remind me and dad to call at 7pm          | owner dad     | call           | 3 Mar 19:00
    remind everyone at 7pm: dinner            | owner dad may | dinner         | 3 Mar 19:00
    dinner at 7pm, remind everybody           | owner dad may | dinner         | 3 Mar 19:00
    remind me to remind dad at 7pm            |               | remind dad     | 3 Mar 19:00
    todo remind dad to eat at 7pm             |           | remind dad to eat  | 3 Mar 19:00
    remind dad's nurse at 7pm                 |               | dad's nurse    | 3 Mar 19:00
    """,
)
def test_a_known_name_is_the_recipient_and_one_recipients_zone_is_used(text, to, title, expected):
    answer = parse_for(HOME, text, now=NOW)
    assert (answer.get("to", []), answer["title"], when(answer)) == (to.split(), title, expected)


def test_an_unknown_name_in_a_list_is_refused():
    assert '"bob"' in parse_for(HOME, "remind dad and bob to eat at 5", now=NOW)["reason"]


def test_with_no_people_a_name_is_part_of_the_title():
    answer = read("remind dad to eat at 7pm")
    assert (answer["title"], "to" in answer) == ("dad to eat", False)
