"""Kinds, lists, marks and titles."""

import pytest

from tests.parser.reading import read, table, when


@table(
    "text kind title expected",
    """
    Could you set a recurring alarm for 7am daily? | alarm | Alarm | 4 Mar, 5 Mar, 6 Mar 07:00
    I wanna wake up at 8am                         | alarm | Alarm | 4 Mar 08:00
    don't forget to wake me at 6                   | alarm | Alarm | 4 Mar 06:00
    tell me when it is 4pm                         | reminder | Reminder | 3 Mar 16:00
    remind me at 6 to drive home                   | reminder | drive home | 3 Mar 18:00
    remind me to eat at 5 on the way               | reminder | eat on the way | 3 Mar 17:00
    7am daily walk the dog | reminder | walk the dog | 4 Mar, 5 Mar, 6 Mar 07:00
    7am daily call with Ida                        | reminder | daily call with Ida | 4 Mar 07:00
    todo friday call mum                           | todo | call mum | 5 Mar
    9 tomorrow evening ring the bank               | reminder | ring the bank | 4 Mar 21:00
    tomorrow at 7 drive home                       | reminder | drive home | 4 Mar 07:00
    tomorrow at 5 try again                        | reminder | try again | 4 Mar 17:00
    at 7 wake me                                   | alarm | Alarm | 4 Mar 07:00
    turn my alarm on for 6 am                      | alarm | Alarm | 4 Mar 06:00
    12 minute timer called Rice                    | timer | Rice | 0:12:00
    gym alarm 6am                                  | alarm | gym | 4 Mar 06:00
    can you remind me to eat at 1?                 | reminder | eat | 3 Mar 13:00
    remind me of my 10:30 scan tomorrow            | reminder | my 10:30 scan | 4 Mar 10:30
    remind me to let the cat in tonight            | reminder | let the cat in | 3 Mar 20:00
    todo end of year tax no later than 30 april    | todo | end of year tax | 30 Apr
    let me know at 4pm to leave                    | reminder | leave | 3 Mar 16:00
    dentist at 2pm, remind me                      | reminder | dentist | 3 Mar 14:00
    remind me to buy flour when I get home         | reminder | buy flour when I get home | no time
    todo send the deck by eod friday               | todo | send the deck | 5 Mar 17:00
    todo expenses by 15th                          | todo | expenses | 15 Mar
    add dentist to my calendar friday at 2pm       | event | dentist | 5 Mar 14:00 to 15:00
    /later at 5pm mail friday's 9am log            | task | mail friday's 9am log | 3 Mar 17:00
    note to self: Ida is 40 on 5 may               | note | Ida is 40 on 5 may | no time
    """,
)
def test_the_lead_gives_the_kind(text, kind, title, expected):
    answer = read(text)
    assert (answer.get("kind"), answer.get("title"), when(answer)) == (kind, title, expected)


@pytest.mark.parametrize(
    "text",
    ["", "buy milk", "cancel my 7am alarm", "fix the alarm", "friday was fun", "alarm 7 " * 251],
    ids=lambda text: text[:20],
)
def test_other_words_are_not_a_planner_phrase(text):
    assert read(text) is None


def test_a_hint_stands_in_for_the_lead():
    assert read("call mum tomorrow at 6") is None
    assert when(read("call mum tomorrow at 6", "reminder")) == "4 Mar 18:00"


@pytest.mark.parametrize(
    "text",
    [
        "add eggs to the Shopping list",
        "shopping list: eggs",
        "I need eggs added to my shopping list",
    ],
)
def test_a_list_is_named(text):
    answer = read(text)
    assert (answer["kind"], answer["title"], answer["list"]) == ("todo", "eggs", "shopping")


@pytest.mark.parametrize(("mark", "priority"), [("!low", 1), ("!!", 2), ("!HIGH", 3)])
def test_marks_leave_the_title(mark, priority):
    answer = read(f"todo #Home fix bug #4 {mark} #diy")
    assert (answer["title"], answer["tags"]) == ("fix bug #4", ["home", "diy"])
    assert answer["priority"] == priority


@pytest.mark.parametrize(
    "title",
    [
        "buy 2 lamps",
        "book room 4",
        "ask May about the Sunday Times",
        "buy sun cream",
        "listen to Radio 4",
        "list the flat",
        'read "Around the World in 80 Days"',
        "pay Sam 19.30",
        "set the thermostat at 19",
        "bake at 350",
        "walk 30 minutes",
        "soak overnight oats",
        "get next day delivery",
        "call Mrs Friday",
        "ring Tom at 555 1234",
        "try the second one",
        "buy stamps at 50p",
        "sit in the sun",
        "join the climate march",
        "plan saturday hike",
        "read John 3:16",
        "get a second opinion",
        "thank every volunteer",
        "check in at the hotel",
        "do the 7 minute workout",
        "get tickets for Saturday Night Fever",
        "stop at 7-Eleven",
        "buy 1/2 lb of ham",
        "cancel the monthly plan",
        "plan Sam's 21st",
        "open https://example.com/2027/03/05?at=5pm",
        'say "see you tomorrow at 9"',
        "Crème brûlée for Zoë 🎂",
    ],
)
def test_words_that_only_look_like_time_stay_in_the_title(title):
    for text, expected in {
        f"todo {title}": "no time",
        f"remind me to {title} at 5pm": "3 Mar 17:00",
        f"remind me to {title} tomorrow": "4 Mar 09:00",
        f"remind me to {title} on friday": "5 Mar 09:00",
        f"remind me on friday to {title}": "5 Mar 09:00",
    }.items():
        answer = read(text)
        assert (answer.get("title"), when(answer)) == (title, expected), text
