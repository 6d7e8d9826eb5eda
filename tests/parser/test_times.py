"""Clocks, days, lengths and zones."""

from tests.parser.reading import ms, read, table, when


@table(
    "words expected",
    """
    at 11                            | 3 Mar 11:00
    ten to 12 in the morning         | 3 Mar 11:50
    10 past 16h                      | 3 Mar 16:10
    7 : 45 pm                        | 3 Mar 19:45
    12:20 midnight                   | 4 Mar 00:20
    2028 9 feb                       | 9 Feb 2028 09:00
    24 / 06 / 2027                   | 24 Jun 09:00
    20270624T1815                    | 24 Jun 18:15
    thurs. 11th                      | 11 Mar 09:00
    nearest friday to 1 june         | 4 Jun 09:00
    the monday closest to 1 june     | 31 May 09:00
    in 3 quarters of an hour         | 3 Mar 10:55
    friday in 2 weeks                | 19 Mar 09:00
    at 10                            | 3 Mar 22:00
    12am                             | 4 Mar 00:00
    12 p.m.                          | 3 Mar 12:00
    at 1745                          | 3 Mar 17:45
    17h05                            | 3 Mar 17:05
    six oh five pm                   | 3 Mar 18:05
    eleven five pm                   | 3 Mar 23:05
    ten to nine tonight              | 3 Mar 20:50
    ten to 12 pm                     | 3 Mar 11:50
    25 past 4 in the afternoon       | 3 Mar 16:25
    at like 5                        | 3 Mar 17:00
    today at 9                       | 3 Mar 21:00
    tomorrow at 6                    | 4 Mar 18:00
    tomorrow at 7                    | 4 Mar 07:00
    tmrw am                          | 4 Mar 09:00
    tomorrow5pm                      | 4 Mar 17:00
    friday night at 2                | 6 Mar 02:00
    midnight tonight                 | 4 Mar 00:00
    later today at 4                 | 3 Mar 16:00
    2pm of next tuesday              | 9 Mar 14:00
    wednesday at 11am                | 3 Mar 11:00
    wednesday at 10am                | 10 Mar 10:00
    next sunday                      | 14 Mar 09:00
    thursday of next week            | 11 Mar 09:00
    tomorrow the 4th                 | 4 Mar 09:00
    friday the 13th                  | 13 Aug 09:00
    29 feb                           | 29 Feb 2028 09:00
    Nov/09/2027                      | 9 Nov 09:00
    5/5                              | 5 May 09:00
    the 3rd friday next month        | 16 Apr 09:00
    first day of next year           | 1 Jan 2028 09:00
    the night before christmas       | 24 Dec 20:00
    a year after christmas           | 25 Dec 2028 09:00
    in twenty-one days               | 24 Mar 10:10
    first sunday of 2028             | 2 Jan 2028 09:00
    in 3 business days               | 8 Mar 10:10
    in an hour or so                 | 3 Mar 11:10
    same time tomorrow               | 4 Mar 10:10
    in 2 weeks at noon               | 17 Mar 12:00
    14:00 UTC                        | 3 Mar 15:00
    noon ET                          | 3 Mar 18:00
    5pm Asia/Kolkata                 | 3 Mar 12:30
    """,
)
def test_a_time_reads_the_same_alone_before_a_title_and_after_one(words, expected):
    assert when(read(words, "reminder")) == expected
    for text in (f"remind me {words} to feed Rex", f"remind me to feed Rex {words}"):
        answer = read(text)
        assert (when(answer), answer.get("title")) == (expected, "feed Rex")


@table(
    "words expected",
    """
    7                  | 4 Mar 07:00
    19                 | 3 Mar 19:00
    630                | 4 Mar 06:30
    tomorrow at 3      | 4 Mar 03:00
    tonight at 11      | 3 Mar 23:00
    7 weekdays         | 4 Mar, 5 Mar, 8 Mar 07:00
    for 20 minutes     | 3 Mar 10:30
    """,
)
def test_an_alarms_bare_hour_is_on_the_24_hour_clock(words, expected):
    assert when(read(f"alarm {words}")) == expected


@table(
    "words expected",
    """
    90s                          | 0:01:30
    2h15                         | 2:15:00
    1 ½ hours                    | 1:30:00
    three quarters of an hour    | 0:45:00
    a minute and a half          | 0:01:30
    20 minutes and 1 hour        | 1:20:00
    0:02:30                      | 0:02:30
    until 11am                   | 0:50:00
    """,
)
def test_a_timer_runs_for_its_length(words, expected):
    answer = read(f"timer {words}")
    assert (when(answer), answer["title"]) == (expected, "Timer")
    assert answer["duration"] == answer["duration_ms"] == answer["at"] - ms("2027-03-03 10:10")


@table(
    "words expected",
    """
    friday 11-1pm                | 5 Mar 11:00 to 13:00
    saturday 9pm-2am             | 6 Mar 21:00 to 02:00
    tomorrow at 3 for 20 min     | 4 Mar 15:00 to 15:20
    tomorrow at 3                | 4 Mar 15:00 to 16:00
    on 5 may                     | 5 May
    """,
)
def test_an_event_has_an_end(words, expected):
    assert when(read(f"event fair {words}")) == expected


def test_days_keep_the_wall_time_across_a_dst_change_and_hours_do_not():
    now = ms("2027-03-26 12:00")
    assert when(read("in 3 days", now=now)) == "29 Mar 12:00"
    assert when(read("in 72 hours", now=now)) == "29 Mar 13:00"


def test_a_time_in_a_dst_gap_moves_forward_and_keeps_its_wall():
    answer = read("alarm 28 march 2:30am")
    assert (when(answer), answer["wall"]) == ("28 Mar 03:30", "02:30")


def test_a_named_zone_is_the_items_zone():
    answer = read("remind me at 9am Tokyo time to call Ken")
    assert (answer["tz"], answer["wall"], answer["date"]) == ("Asia/Tokyo", "09:00", "2027-03-04")
