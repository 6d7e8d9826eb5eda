import subprocess
import sys
from datetime import date, time, timedelta

import pytest

from tests.when.brute import coming, pinned
from vyre_planner.errors import PlannerError
from vyre_planner.when import series
from vyre_planner.when.repeat import Repeat, repeat_data
from vyre_planner.when.rounds import after_done, rounds_of
from vyre_planner.when.wall import DAY, MAX_MS, MIN_MS, iso_ms, iso_text, local_of, read_iso
from vyre_planner.when.zones import zone_of

NEW_YORK = zone_of("America/New_York")


def dates(*args, **more):
    return [moment[:10] for moment in coming(*args, **more)]


def clocks(*args, **more):
    return [moment[11:] for moment in coming(*args, **more)]


def test_a_wall_time_in_a_gap_moves_forward_for_that_day_only():
    found = clocks({"every": "day"}, wall="02:30", now="2027-03-12T12:00")
    assert found == ["02:30", "03:30", "02:30"]


def test_a_wall_time_in_a_fold_comes_once_and_first():
    rounds = rounds_of(*pinned({"every": "day"}, "01:30"), NEW_YORK)
    first = rounds.after(iso_ms("2027-11-07T00:00Z"))
    assert iso_text(first) == "2027-11-07T05:30:00.000Z"
    assert iso_text(rounds.after(first)) == "2027-11-08T06:30:00.000Z"


def test_a_day_that_a_country_skipped_is_not_a_second_round():
    for rule in ({"every": "day"}, {"rrule": "FREQ=DAILY"}):
        found = dates(rule, tz="Pacific/Apia", now="2011-12-29T00:00")
        assert found == ["2011-12-29", "2011-12-31", "2012-01-01"]


def test_hours_are_elapsed_time_but_an_hourly_rrule_follows_the_wall():
    night = {"wall": None, "now": "2027-11-07T00:00", "first": "2027-11-07T00:30"}
    assert clocks({"every": "hour"}, **night) == ["00:30", "01:30", "01:30"]
    assert clocks({"rrule": "FREQ=HOURLY"}, **night) == ["00:30", "01:30", "02:30"]


def test_a_month_end_clamps_and_returns_but_an_rrule_skips():
    first = "2027-01-31T09:00"
    assert dates({"every": "month"}, first=first)[1:] == ["2027-02-28", "2027-03-31"]
    assert dates({"rrule": "FREQ=MONTHLY"}, first=first)[1:] == ["2027-03-31", "2027-05-31"]


def test_the_29th_of_february_returns_even_if_its_first_round_is_a_28th():
    found = dates({"every": "year"}, 4, now="2028-02-29T12:00")
    assert found == ["2029-02-28", "2030-02-28", "2031-02-28", "2032-02-29"]


def test_a_fifth_saturday_skips_months_and_a_last_one_does_not():
    saturday = {"every": "month", "days": [6]}
    assert dates(saturday | {"nth": 5}) == ["2027-01-30", "2027-05-29", "2027-07-31"]
    assert dates(saturday | {"nth": -1}) == ["2027-01-30", "2027-02-27", "2027-03-27"]


def test_every_other_tuesday_begins_with_the_coming_one():
    for rule in (
        {"every": "week", "interval": 2, "days": [2]},
        {"rrule": "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU"},
    ):
        assert dates(rule, 2) == ["2027-01-05", "2027-01-19"]


def test_until_includes_its_whole_day():
    late = {"wall": "23:30", "many": 9}
    assert dates({"every": "day", "until": "2027-01-03"}, **late)[-1] == "2027-01-03"
    assert dates({"rrule": "FREQ=DAILY;UNTIL=20270103"}, **late)[-1] == "2027-01-03"
    assert coming({"every": "hour", "until": "2027-01-02"}, **late) == ["2027-01-02 23:30"]


@pytest.mark.parametrize(
    ("until", "many"),
    [("20270104T140000Z", 2), ("20270104T135959Z", 1), ("20270104T090000", 2), ("2027-01-03", 1)],
)
def test_an_rrules_until_is_utc_with_a_z_and_local_without(until, many):
    assert len(coming({"rrule": f"FREQ=DAILY;UNTIL={until}"})) == many


def test_a_start_is_kept_only_if_something_depends_on_it():
    def kept(rule, first):
        return repeat_data(pinned(rule, None, first=first)[0])

    assert kept({"every": "week"}, "2027-01-04T07:00") == {"every": "week", "days": [1]}
    assert kept({"every": "day"}, "2027-01-03T07:00") == {"every": "day"}
    assert kept({"every": "day"}, "2027-02-01T07:00")["start"] == "2027-02-01"


def test_a_rule_in_minutes_first_comes_one_step_from_now():
    assert clocks({"every": "minute", "interval": 20, "count": 2}, wall=None) == ["12:20", "12:40"]


def test_a_rule_in_hours_with_a_wall_time_joins_todays_run():
    assert clocks({"every": "hour", "interval": 2, "count": 2}) == ["13:00", "15:00"]


def test_an_rrule_with_its_own_hours_needs_no_wall_time():
    found = coming({"rrule": "FREQ=DAILY;BYHOUR=9,17;COUNT=2"}, wall=None, now="2027-01-02T12:34")
    assert found == ["2027-01-02 17:00", "2027-01-03 09:00"]


def test_a_time_of_day_is_never_guessed():
    with pytest.raises(PlannerError, match="no time of day"):
        pinned({"every": "day"}, wall=None)


@pytest.mark.parametrize(
    ("rule", "more"),
    [
        ({}, {"first": "2027-01-06T21:30"}),
        ({"start": "2027-01-06"}, {"wall": "21:30"}),
        ({"start": "2027-01-06 21:30"}, {}),
        ({"start": "2027-01-07T02:30:00Z"}, {}),
        ({"start": iso_ms("2027-01-07T02:30:00Z")}, {}),
        ({"rrule": "DTSTART:20270106T213000\nRRULE:FREQ=WEEKLY"}, {}),
        ({"rrule": "RRULE:FREQ=WEEKLY;\r\nDTSTART:20270107T023000Z\r\n"}, {}),
        ({"rrule": "dtstart;tzid=america/toronto:20270106t213000 rrule:freq=weekly"}, {}),
        ({"rrule": "DTSTART;VALUE=DATE:20270106\nFREQ=WEEKLY"}, {"wall": "21:30"}),
    ],
)
def test_a_start_means_the_same_however_it_is_given(rule, more):
    found = pinned({"rrule": "FREQ=WEEKLY"} | rule, **{"wall": None} | more)
    assert found == (Repeat(rrule="FREQ=WEEKLY", start="2027-01-06"), time(21, 30))


def test_a_start_in_another_zone_is_refused_with_the_zone_to_give():
    with pytest.raises(PlannerError, match='Give tz "Asia/Tokyo"'):
        pinned({"rrule": "DTSTART;TZID=Asia/Tokyo:20270106T090000\nRRULE:FREQ=DAILY"})


def test_plain_and_numbered_weekdays_add_up():
    found = dates({"rrule": "FREQ=MONTHLY;BYDAY=MO,1TU"})
    assert found == ["2027-01-04", "2027-01-05", "2027-01-11"]


@pytest.mark.parametrize("week", [1, 52, 53])
def test_week_numbers_are_those_of_iso_8601(week):
    days = (date(2027, 1, 4) + timedelta(n) for n in range(30 * 365))
    expected = [day.isoformat() for day in days if day.isocalendar().week == week]
    rule = {"rrule": f"FREQ=YEARLY;BYWEEKNO={week}", "start": "2027-01-04"}
    assert dates(rule, len(expected)) == expected


def test_a_position_in_a_week_counts_from_the_weeks_first_day_across_new_year():
    rule = {"rrule": "FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=3", "start": "2026-12-30"}
    assert dates(rule, 2, now="2026-12-01T00:00") == ["2027-01-01", "2027-01-08"]


@pytest.mark.parametrize(
    "rule",
    [
        {"rrule": "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"},
        {"rrule": "FREQ=MINUTELY;BYMONTH=4;BYMONTHDAY=31;COUNT=3"},
        {"rrule": "FREQ=HOURLY;BYMINUTE=0;BYSETPOS=2"},
        {"rrule": "FREQ=MONTHLY;BYDAY=MO;BYSETPOS=6"},
        {"rrule": "FREQ=HOURLY;INTERVAL=2;BYHOUR=10"},
        {"rrule": "FREQ=DAILY;INTERVAL=7;BYDAY=TU", "start": "2027-01-04"},
        {"rrule": "FREQ=YEARLY;INTERVAL=4;BYMONTH=2;BYMONTHDAY=29", "start": "2027-01-04"},
        {"rrule": "FREQ=DAILY;UNTIL=20200101"},
        {"every": "day", "until": "2027-01-01"},
        {"every": "hour", "start": "2027-02-01", "until": "2027-01-31"},
        {"every": "day", "start": "9999-12-31"},
    ],
)
def test_a_rule_that_never_comes_round_is_refused(rule):
    with pytest.raises(PlannerError, match="never comes round"):
        pinned(rule)


def test_a_rare_rule_is_found():
    rule = {"rrule": "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO"}
    assert dates(rule) == ["2044-02-29", "2072-02-29", "2112-02-29"]


def test_rounds_that_a_gap_moves_past_midnight_stay_in_order():
    nuuk = zone_of("America/Nuuk")  # Its clocks go from 23:00 to 00:00.
    rule = {"rrule": "FREQ=MINUTELY;INTERVAL=45", "start": "2027-03-27T22:00"}
    found = clocks(rule, 5, tz=nuuk.key, wall=None)
    assert found == ["22:00", "22:45", "00:15", "00:30", "01:00"]
    rounds = rounds_of(*pinned(rule, None, nuuk.key), nuuk)
    assert rounds.latest(read_iso("2027-03-28T00:45", nuuk)) == read_iso("2027-03-28T00:30", nuuk)


def test_a_counted_rrule_ends_after_400_years():
    rounds = rounds_of(*pinned({"rrule": "FREQ=YEARLY;COUNT=10000"}), NEW_YORK)
    assert iso_text(rounds.latest(MAX_MS)).startswith("2428-01-02")


def count_conversions(monkeypatch):
    """A list that grows by one each time that a day is given its instants."""
    calls = []

    def counted(convert):
        return lambda *arguments: calls.append(arguments) or convert(*arguments)

    for name in ("instant_of", "midnight_of"):
        monkeypatch.setattr(series, name, counted(getattr(series, name)))
    return calls


def test_a_count_is_counted_only_as_far_as_is_asked(monkeypatch):
    conversions = count_conversions(monkeypatch)
    every_minute = f"BYHOUR={str([*range(24)])[1:-1]};BYMINUTE={str([*range(60)])[1:-1]}"
    rule = f"FREQ=YEARLY;BYDAY=MO,TU,WE,TH,FR,SA,SU;{every_minute};BYSETPOS=-1;COUNT=10000"
    assert coming({"rrule": rule}, 2) == ["2027-12-31 23:59", "2028-12-31 23:59"]
    assert len(conversions) < 40


def test_a_count_ends_at_the_same_round_in_whatever_order_it_is_asked():
    rule = pinned({"rrule": "FREQ=HOURLY;COUNT=5000"}, "00:00", first="2027-01-03T00:00")
    stepped, leapt = (rounds_of.__wrapped__(*rule, NEW_YORK) for _ in range(2))
    every_round = list(stepped.following(0))
    assert len(set(every_round)) == 5000
    assert leapt.after(every_round[-1]) is None
    assert leapt.latest(MAX_MS) == every_round[-1]


AGELESS = [
    {"every": "minute"},
    {"every": "day", "count": 1_000_000},
    {"every": "weekday", "interval": 3},
    {"every": "month", "day": 31, "count": 5000},
    {"every": "year", "nth": -1, "days": [0]},
    {"rrule": "FREQ=MINUTELY;INTERVAL=7"},
    {"rrule": "FREQ=WEEKLY;BYDAY=SU,MO;BYSETPOS=-1;UNTIL=99991231T235959Z"},
    {"rrule": "FREQ=YEARLY;COUNT=200;BYWEEKNO=2;BYDAY=MO"},
]


@pytest.mark.parametrize("rule", AGELESS)
def test_an_old_rule_is_not_walked_from_its_start(rule, monkeypatch):
    rounds = rounds_of(*pinned(rule | {"start": "1970-01-01"}), NEW_YORK)
    rounds.latest(MAX_MS)  # A COUNT is counted once.
    conversions = count_conversions(monkeypatch)
    now = iso_ms("2099-06-15T12:00:30Z")
    assert now - 371 * DAY < rounds.latest(now) <= now < rounds.after(now) < now + 371 * DAY
    assert len(conversions) < 20


@pytest.mark.parametrize("rule", AGELESS)
@pytest.mark.parametrize("tz", ["Pacific/Kiritimati", "Etc/GMT+12"])
def test_both_ends_of_the_calendar_are_safe(rule, tz):
    rounds = rounds_of(*pinned(rule, tz=tz), zone_of(tz))
    for far in (MAX_MS, 10**18):
        assert rounds.after(far) is None
        assert rounds.latest(far) <= MAX_MS
    for far in (MIN_MS, -(10**18)):
        assert rounds.latest(far) is None
        assert rounds.after(far) >= MIN_MS


@pytest.mark.parametrize(
    ("rule", "done", "expected"),
    [
        ({"every": "day", "interval": 10}, "2027-05-04T22:00", "2027-05-14 09:00"),
        ({"every": "day"}, "2027-03-13T08:00", "2027-03-14 09:00"),
        ({"every": "hour", "interval": 8}, "2027-03-13T22:10", "2027-03-14 07:10"),
        ({"every": "weekday"}, "2027-01-08T10:00", "2027-01-11 09:00"),
        ({"every": "weekday", "interval": 2}, "2027-01-10T10:00", "2027-01-12 09:00"),
        ({"every": "week"}, "2027-01-06T10:00", "2027-01-13 09:00"),
        ({"every": "week", "interval": 2, "days": [1]}, "2027-01-06T10:00", "2027-01-18 09:00"),
        ({"every": "month"}, "2027-01-31T10:00", "2027-02-28 09:00"),
        ({"every": "month", "day": 15}, "2027-01-15T08:00", "2027-02-15 09:00"),
        ({"every": "month", "nth": 1, "days": [1]}, "2027-01-06T10:00", "2027-02-01 09:00"),
        ({"every": "year"}, "2028-02-29T10:00", "2029-02-28 09:00"),
        ({"every": "day", "until": "2027-01-07"}, "2027-01-06T10:00", "2027-01-07 09:00"),
        ({"every": "day", "until": "2027-01-07"}, "2027-01-07T10:00", None),
        ({"every": "hour", "until": "2027-01-07"}, "2027-01-07T23:00", None),
    ],
)
def test_from_done_counts_from_the_completion(rule, done, expected):
    found = after_done(*pinned(rule | {"from": "done"}), NEW_YORK, read_iso(done, NEW_YORK))
    assert (found and f"{local_of(found, NEW_YORK):%Y-%m-%d %H:%M}") == expected


def test_dateutil_is_not_imported():
    code = "import sys, vyre_planner.when.rounds; sys.exit('dateutil' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
