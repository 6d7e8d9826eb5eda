from datetime import date, time

import pytest

from vyre_planner.errors import PlannerError
from vyre_planner.when import wall
from vyre_planner.when.zones import zone_of

NEW_YORK = zone_of("America/New_York")


@pytest.mark.parametrize(
    ("clean", "spellings"),
    [
        ("07:00", ["7:00", " 07:00\r\n", "7am", "7 A.M.", "07:00:00", "0700", "7.00", "07"]),
        ("19:30", ["7:30pm", "7:30\u202fPM", "19h30", "19:30 pm"]),
        ("00:00", ["12am", "Midnight", "0:00"]),
        ("12:00", ["12pm", "noon"]),
        ("07:00:30", ["07:00:30"]),
    ],
)
def test_a_time_of_day_as_typed(clean, spellings):
    assert {wall.wall_text(wall.read_wall(text)) for text in spellings} == {clean}


@pytest.mark.parametrize("text", ["25:00", "24:00", "7:60", "7", "12", "13am", "0pm", "", None])
def test_what_is_no_time_of_day_is_refused(text):
    with pytest.raises(PlannerError, match="not a time of day"):
        wall.read_wall(text)


@pytest.mark.parametrize(
    "text",
    [
        *("2027-01-31", "\ufeff2027/1/31 ", "20270131", "31.01.2027", "1/31/2027"),
        *("31st Jan 2027", "31-JAN-2027", "January 31, 2027"),
    ],
)
def test_a_date_as_typed(text):
    assert wall.read_date(text) == date(2027, 1, 31)


@pytest.mark.parametrize("text", ["2027-02-29", "0027-01-04", "1/31/27", "31 Foo 2027", "", 5])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(PlannerError, match="not a date"):
        wall.read_date(text)


def test_a_date_that_reads_two_ways_is_refused_with_both():
    with pytest.raises(PlannerError, match='"2027-03-04" or "2027-04-03"'):
        wall.read_date("04/03/2027")


@pytest.mark.parametrize(
    "text",
    [
        *("2027-01-04T07:00", " 2027-01-04 7:00:00 ", "2027-01-04t12:00z", "20270104T120000Z"),
        *("2027-01-04T17:30:00.000+05:30", "2027-01-04 04:00 -0800", "2027-01-04 12:00 UTC"),
    ],
)
def test_iso_is_read_in_the_zone_unless_it_has_an_offset(text):
    assert wall.iso_text(wall.read_iso(text, NEW_YORK)) == "2027-01-04T12:00:00.000Z"


@pytest.mark.parametrize("text", ["2027-01-04", "tomorrow 7:00", "2027-01-04 7pm", "+30m"])
def test_other_text_is_left_for_the_parser(text):
    assert wall.read_iso(text, NEW_YORK) is None


@pytest.mark.parametrize("text", ["2027-02-30T07:00", "2027-01-04T25:00", "9999-12-31T23:59"])
def test_an_impossible_iso_time_is_refused(text):
    with pytest.raises(PlannerError, match=text):
        wall.read_iso(text, NEW_YORK)


@pytest.mark.parametrize("ms", [wall.MIN_MS, -1, 0, 1_799_046_000_123, wall.MAX_MS])
def test_an_instant_survives_being_stored_and_made_local(ms):
    local = wall.local_of(ms, NEW_YORK)
    assert wall.iso_ms(wall.iso_text(ms)) == ms
    assert wall.instant_of(local.date(), local.time(), NEW_YORK) == ms


def test_a_fold_gives_its_first_instant_even_for_a_time_taken_from_its_second():
    ms = wall.instant_of(date(2027, 11, 7), time(1, 30, fold=1), NEW_YORK)
    assert wall.iso_text(ms) == "2027-11-07T05:30:00.000Z"
