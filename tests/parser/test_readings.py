"""Words that could be misread, and the one reading that each has."""

import pytest

from tests.parser.reading import NOW, TZ, ms, read, table, when
from vyre_planner import parse
from vyre_planner.errors import PlannerError


def added(text, **given):
    """As `planner.add` reads words: with no intent of their own, they are a reminder's."""
    given = {"now": NOW, "tz": TZ} | given
    return parse(text, **given) or parse(text, kind="reminder", **given)


@table(
    "words count first",
    """
    every 8 hours for 7 days starting tomorrow at 6am | 21 | 03-04 06:00
    every 8 hours for 7 days starting now             | 21 | 03-03 10:10
    every 8 hours for 7 days                          | 21 | 03-03 18:10
    every 6 hours for 2 days from tomorrow 6am        | 8  | 03-04 06:00
    every 8 hours for 7 days from now                 | 21 | 03-03 18:10
    every day at 8am and 8pm for 7 days               | 14 | 03-03 20:00
    every 5 hours for a day starting at noon          | 5  | 03-03 12:00
    every 30 minutes starting now until noon          | 4  | 03-03 10:10
    """,
)
def test_a_course_has_as_many_doses_as_fit_its_length(words, count, first):
    answer = added(f"take it {words}")
    assert (answer["repeat"]["count"], answer["at"]) == (int(count), ms(f"2027-{first}"))


def test_a_daily_course_that_starts_now_counts_today():
    answer = added("take it daily for 3 days starting now", now=NOW + 30_000)
    assert (answer["at"], answer["repeat"]["until"]) == (NOW, "2027-03-05")


@table(
    "text said_at expected",
    """
    remind me tonight at 5 to stir      | 03-03 10:10    | 3 Mar 17:00
    stir friday night at 5:30           | 03-03 10:10    | 5 Mar 17:30
    wake me tonight at 5                | 03-03 23:00    | 4 Mar 05:00
    remind me to stir at 6              | 03-03 18:00:30 | 3 Mar 18:00
    remind me to stir today at 6pm      | 03-03 18:00:59 | 3 Mar 18:00
    remind me to stir at 6              | 03-03 18:01    | 4 Mar 06:00
    alarm 7am                           | 03-03 07:00:30 | 4 Mar 07:00
    stir tonight                        | 03-03 20:15    | 3 Mar 21:00
    stir tonight                        | 03-03 23:15    | 3 Mar 23:59
    stir this evening                   | 03-03 18:30    | 3 Mar 19:00
    stir by eod                         | 03-03 18:30    | 3 Mar 23:59
    stir this weekend                   | 03-06 13:00    | 6 Mar 15:00
    stir this weekend at 9am            | 03-06 13:00    | 7 Mar 09:00
    todo stir this weekend              | 03-07 13:00    | 7 Mar
    stir next weekend                   | 03-07 13:00    | 13 Mar 09:00
    stir next week                      | 03-07 13:00    | 8 Mar 09:00
    stir next week                      | 03-08 08:00    | 15 Mar 09:00
    todo stir by the end of next week   | 03-03 10:10    | 12 Mar
    stir next month                     | 12-31 10:00    | 1 Jan 2028 09:00
    """,
)
def test_a_reading_depends_on_when_it_is_said(text, said_at, expected):
    now = ms(f"2027-{said_at}")
    answer = added(text, now=now)
    assert when(answer) == expected
    assert (answer["at"] or now) >= now


@table(
    "text kind title expected",
    """
    todo file the return by 15.04.        | todo     | file the return | 15 Apr
    dentist 15.4. at 3pm                  | reminder | dentist         | 15 Apr 15:00
    call mum at 7.10.                     | reminder | call mum        | 3 Mar 19:10
    todo pay Sam 15.04.                   | todo     | pay Sam 15.04   | no time
    /remind me to eat in 1hr              | reminder | eat             | 3 Mar 11:10
    - todo eat                            | todo     | eat             | no time
    make a note of the gate code          | note     | the gate code   | no time
    take a note about parking             | note     | parking         | no time
    note of thanks for Ida                | note     | of thanks for Ida | no time
    move the car at 3pm                   | reminder | move the car    | 3 Mar 15:00
    cancel the alarm contract tomorrow    | reminder | cancel the alarm contract | 4 Mar 09:00
    Dinner with Sam Friday Night          | reminder | Dinner with Sam | 5 Mar 20:00
    call Bob Tomorrow                     | reminder | call Bob        | 4 Mar 09:00
    pay rent due:tomorrow                 | todo     | pay rent        | 4 Mar
    todo pay rent due:3d                  | todo     | pay rent        | 6 Mar
    meeting tomorrow 10 to 11am           | event    | meeting         | 4 Mar 10:00 to 11:00
    yoga tuesday 6-7pm                    | event    | yoga            | 9 Mar 18:00 to 19:00
    call mum at ten to nine               | reminder | call mum        | 3 Mar 20:50
    vitamins mon-fri                      | reminder | vitamins  | 4 Mar, 5 Mar, 8 Mar 09:00
    sip every hour from 11am to 1pm | reminder | sip | 3 Mar 11:00, 3 Mar 12:00, 3 Mar 13:00
    remind me to walk at 5 for 20 minutes | reminder | walk for 20 minutes | 3 Mar 17:00
    """,
)
def test_words_make_the_item_that_was_meant(text, kind, title, expected):
    answer = added(text)
    assert (answer.get("kind"), answer.get("title"), when(answer)) == (kind, title, expected)


@pytest.mark.parametrize(
    "title",
    [
        "watch Friday Night Dinner",
        "watch friday night dinner",
        "record Monday Night Raw",
        "book saturday evening drinks",
        "renew the Daily Chronicle",
        "return Tomorrow Never Dies",
        "ring Sunday Morning Bakery",
    ],
)
def test_a_name_keeps_its_time_words(title):
    for words, expected in {"": "no time", "tomorrow at 8pm": "4 Mar 20:00"}.items():
        answer = read(f"remind me to {title} {words}")
        assert (answer.get("title"), when(answer)) == (title, expected)


@table(
    "text reason",
    """
    move dentist to friday at 3                 | edit it
    please push standup back 30 minutes         | edit it
    reschedule dentist from thursday to friday  | edit it
    change my alarm to 7                        | edit it
    cancel my alarm tomorrow                    | edit it
    remove milk from the shopping list          | edit it
    mark taxes as done                          | edit it
    remind me to move the dentist to friday at 3 | Say the day too
    what's on tomorrow                          | agenda
    Do I have anything on friday?               | agenda
    when is the dentist                         | agenda
    show my reminders                           | agenda
    todo file the return by 15.04               | a date or a time
    stir tonight at 4                           | "4pm" or "4am"
    remind me to watch Any Given Sunday         | part of the title
    remind me to watch Next Friday              | part of the title
    remind me to watch Last Week Tonight        | part of the title
    put off the dentist until friday            | edit it
    Tomorrow 8am for 7 days                     | every day at 8am for 7 days
    pills for 2 weeks starting monday           | every day
    todo x starting 9 march due tomorrow        | due before it starts
    """,
)
def test_words_that_would_make_a_wrong_item_are_refused(text, reason):
    assert reason in added(text)["reason"]


def test_a_question_that_is_not_about_the_agenda_can_be_kept():
    assert read("what is the wifi password") is None
    assert added("did you take your pills? every day at 9")["title"] == "did you take your pills?"


@pytest.mark.parametrize(
    ("text", "kind"), [("alarm 7am", "timer"), ("7am alarm", "timer"), ("timer 10 min", "alarm")]
)
def test_words_that_name_another_kind_than_the_hint_are_refused(text, kind):
    assert f"the kind given is {kind}" in read(text, kind)["reason"]


def test_every_with_a_bang_counts_from_each_completion():
    rule = read("todo descale every! 2 weeks")["repeat"]
    assert rule == {"every": "week", "interval": 2, "from": "done", "start": "2027-03-03"}


@table(
    "text title priority",
    """
    pay rent p1               | pay rent          | 3
    p2 pay rent               | pay rent          | 2
    todo pay rent P3 tomorrow | pay rent          | 1
    todo fix the p1 bug p4    | fix the p1 bug    | 0
    todo park on p2 !low      | park on p2        | 1
    """,
)
def test_p1_is_the_highest_priority(text, title, priority):
    answer = read(text)
    assert (answer["kind"], answer["title"], answer["priority"]) == ("todo", title, int(priority))


def test_a_todo_is_hidden_until_it_starts_and_due_after_that():
    answer = read("write the report starting monday due friday")
    assert (answer["kind"], answer["title"]) == ("todo", "write the report")
    assert (answer["hidden_until"], answer["due"]) == ("2027-03-08", "2027-03-12")


@table(
    "text start end",
    """
    vacation aug 3 to aug 14                | 08-03       | 08-15 00:00
    trip friday to sunday                   | 03-05       | 03-08 00:00
    course from monday to friday            | 03-08       | 03-13 00:00
    lunch tomorrow 12:30 for 90 minutes     | 03-04 12:30 | 03-04 14:00
    trip friday 5pm to sunday 6pm           | 03-05 17:00 | 03-07 18:00
    trip 5pm friday until 10am sunday       | 03-05 17:00 | 03-07 10:00
    """,
)
def test_a_range_or_a_length_makes_an_event(text, start, end):
    answer = read(text)
    assert (answer["kind"], answer["title"]) == ("event", text.split()[0])
    assert f"{answer['date']} {answer.get('wall', '')}".strip() == f"2027-{start}"
    assert answer["end"] == ms(f"2027-{end}")


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("on 3/4", {"date_order": "dmy"}, "3 Apr"),
        ("on 3/4", {"date_order": "MM/DD/YYYY"}, "4 Mar"),
        ("by 5.6.2028", {"date_order": "dmy"}, "5 Jun 2028"),
        ("on 25/12", {"date_order": "mdy"}, "25 Dec"),
        ("next sunday", {}, "14 Mar"),
        ("next sunday", {"week_start": "sunday"}, "7 Mar"),
        ("next week", {"week_start": "Sun"}, "7 Mar"),
    ],
)
def test_the_settings_say_how_dates_are_read(text, settings, expected):
    assert when(added(f"todo pay {text}", **settings)) == expected


@pytest.mark.parametrize("given", [{"date_order": "ydm"}, {"week_start": "someday"}])
def test_a_bad_setting_is_named(given):
    with pytest.raises(PlannerError, match=next(iter(given.values()))):
        added("alarm 7am", **given)
