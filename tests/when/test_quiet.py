import pytest

from vyre_planner.errors import PlannerError
from vyre_planner.when.quiet import read_quiet
from vyre_planner.when.wall import read_iso
from vyre_planner.when.zones import zone_of

NEW_YORK = zone_of("America/New_York")


@pytest.mark.parametrize("text", ["22:00-07:00", " 22:00 – 7:00 ", "10PM to 7am", "22-07"])
def test_a_window_as_typed(text):
    assert str(read_quiet(text)) == "22:00-07:00"


@pytest.mark.parametrize("text", ["22:00", "10-7", "22:00-25:00", "1pm-2pm-3pm", "7am-07:00", None])
def test_what_is_no_window_is_refused(text):
    with pytest.raises(PlannerError, match='Try "22:00-07:00"'):
        read_quiet(text)


@pytest.mark.parametrize(
    ("window", "moment", "released"),
    [
        ("22:00-07:00", "2027-01-04T21:59:59", None),
        ("22:00-07:00", "2027-01-04T22:00", "2027-01-05T07:00"),
        ("22:00-07:00", "2027-01-05T06:59:59", "2027-01-05T07:00"),
        ("22:00-07:00", "2027-01-05T07:00", None),
        ("13:00-15:00", "2027-01-05T14:00", "2027-01-05T15:00"),
        ("13:00-15:00", "2027-01-05T23:00", None),
        ("22:00-24:00", "2027-01-05T23:00", "2027-01-06T00:00"),
        ("22:00-02:30", "2027-03-14T03:15", "2027-03-14T03:30"),
        ("22:00-01:30", "2027-11-07T01:15-04:00", "2027-11-07T01:30-04:00"),
        ("22:00-01:30", "2027-11-07T01:15-05:00", None),
    ],
)
def test_a_window_holds_a_moment_until_its_end(window, moment, released):
    found = read_quiet(window).release(read_iso(moment, NEW_YORK), NEW_YORK)
    assert found == read_iso(released or moment, NEW_YORK)
