"""Alerts in words."""

from tests.parser.reading import read, table, when


@table(
    "words minutes",
    """
    , remind me a day and an hour before             | 1440 60
    . Remind me an hour and a half before.           | 90
    and alert me 2 days, 1 day and 10 min in advance | 2880 1440 10
    (alert 10 and 5 minutes before)                  | 10 5
    , remind me the day before and again 1h before   | 1440 60
    with a 15 minute reminder                        | 15
    , 1 hour before                                  | 60
    """,
)
def test_a_closing_clause_gives_the_alerts(words, minutes):
    for phrase in ("dentist friday 2pm", "event dentist friday 2pm", "todo dentist friday 2pm"):
        answer = read(f"{phrase} {words}".replace(" ,", ",").replace(" .", "."))
        assert (answer.get("title"), answer.get("wall")) == ("dentist", "14:00"), answer
        assert answer["alerts"] == list(map(int, minutes.split()))


@table(
    "text title expected minutes",
    """
    remind me a week before 14 march every year | Reminder | 14 Mar, 14 Mar 2028, 14 Mar 2029 09:00 | 10080
    remind me an hour before my 3pm class tomorrow | my 3pm class | 4 Mar 15:00 | 60
    remind me 2 days and a day before 5 may to pack | pack | 5 May 09:00 | 2880 1440
    remind me a week before 5 may to pack | pack | 28 Apr 09:00 |
    remind me 10 minutes before 3pm to dial in | dial in | 3 Mar 14:50 |
    remind me at 5 to say "remind me a day before" | say "remind me a day before" | 3 Mar 17:00 |
    todo taxes by friday, remind me 2 days before and on the day | taxes | 5 Mar | 2340 -540
    """,  # noqa: E501
)
def test_alerts_come_before_the_time_that_is_said(text, title, expected, minutes):
    answer = read(text)
    assert (answer.get("title"), when(answer)) == (title, expected)
    assert answer.get("alerts", []) == list(map(int, minutes.split()))


@table(
    "text reason",
    """
    remind me 10 minutes before lunch                       | no time to come before
    dentist friday 2pm, remind me the night before          | how long before
    dentist friday 2pm, remind me 2 years before            | at most a year
    x friday 2pm, remind me 1, 2, 3, 4, 5 and 6 days before | up to 5
    todo taxes by friday, remind me 2 hours before          | only in days
    timer 10 min, warn me 1 minute before                   | has no alerts
    """,
)
def test_alerts_that_cannot_be_kept_are_refused(text, reason):
    assert reason in read(text)["reason"]


def test_a_note_keeps_the_words():
    assert read("note: remind me a day before")["title"] == "remind me a day before"
