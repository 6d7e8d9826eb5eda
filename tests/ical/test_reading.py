"""What real programs write. These expand in this process: a child for each would be slow."""

import codecs
from datetime import UTC, date, datetime

import icalendar
import msgspec
import pytest
import recurring_ical_events
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ical.calendars import OUTLOOK_ZONE, calendar, event
from vyre_planner.errors import PlannerError
from vyre_planner.ical.jobs import Expand, Run
from vyre_planner.ical.occurrences import expand
from vyre_planner.ics.moments import ms_of

FIRST, LAST = date(2027, 1, 1), date(2028, 1, 1)
BERLIN = "DTSTART;TZID=Europe/Berlin:20270326T090000"
GOOD = event("good", "DTSTART:20270105T090000Z")


def read(text):
    data = text if isinstance(text, bytes) else text.encode()
    expanded = expand(Expand([data], False, "Asia/Tokyo", ms_of(FIRST), ms_of(LAST)))
    runs = [run for page in expanded.pages for run in msgspec.msgpack.decode(page, type=list[Run])]
    found = [
        run.fields | {"id": id, "start": start[5:16], "end": end[5:16]}
        for run in runs
        for id, start, end in run.times
    ]
    return sorted(found, key=lambda one: one["start"]), [one.reason for one in expanded.skipped]


def starts(*components):
    found, skipped = read(calendar(*components))
    assert not skipped
    return [one["start"] for one in found]


@pytest.mark.parametrize(
    ("tzid", "july_noon"),
    [
        ("America/New_York", "16:00"),
        ("america/new_york", "16:00"),
        ("W. Europe Standard Time", "10:00"),
        ('"(UTC-05:00) Eastern Time (US & Canada)"', "16:00"),
        ('"(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna"', "10:00"),
        ('"(GMT+05.30) Chennai, Kolkata, Mumbai, New Delhi"', "06:30"),
        ('"(UTC) Dublin, Edinburgh, Lisbon, London"', "11:00"),
        ('"(UTC-07:00) Arizona"', "19:00"),
        ("/mozilla.org/20070129_1/Europe/Berlin", "10:00"),
        ('"tzone://Microsoft/Utc"', "12:00"),
        ("GMT+0300", "09:00"),
        ("(UTC+01:00) Amsterdam, Berlin", "10:00"),
        ("GMT+05:30", "06:30"),
        ('"(UTC+05:30) Sri Jayawardenepura"', "06:30"),
        ("Pacific Daylight Time", "19:00"),
        ("Pacific Time (US & Canada)", "19:00"),
        ("US-Eastern", "16:00"),
        ("Europe/Berlin;", "10:00"),
    ],
)
def test_a_zone_that_the_file_does_not_define_is_known_by_its_name(tzid, july_noon):
    assert starts(event("a", f"DTSTART;TZID={tzid}:20270701T120000")) == [f"07-01T{july_noon}"]


def test_each_file_has_its_own_custom_zones():
    meeting = event("a", "DTSTART;TZID=Custom:20270313T023000", "RRULE:FREQ=DAILY;COUNT=3")
    east = OUTLOOK_ZONE.format(name="Custom", winter="-0500", summer="-0400")
    west = OUTLOOK_ZONE.format(name="Custom", winter="-0800", summer="-0700")
    # 02:30 is skipped on the 14th, and moves forward.
    assert starts(east, meeting) == ["03-13T07:30", "03-14T07:30", "03-15T06:30"]
    assert starts(meeting, west) == ["03-13T10:30", "03-14T10:30", "03-15T09:30"]


def test_a_zones_own_rules_may_be_lax_but_cannot_run_away():
    zone = OUTLOOK_ZONE.format(name="Custom", winter="-05:00", summer="-04:00")
    meeting = event("a", "DTSTART;TZID=Custom:20270701T120000")
    assert starts(zone.replace("BYMONTH=3", "BYMONTH=3;"), meeting) == ["07-01T16:00"]
    found, (reason,) = read(calendar(zone.replace("YEARLY", "MINUTELY"), meeting, GOOD))
    assert len(found) == 1 and '"Custom"' in reason


def test_whole_days_need_no_zone():
    days = "DTSTART;VALUE=DATE:20270326", "RRULE:FREQ=DAILY;COUNT=3"
    midnight = "TZID=Customized Time Zone:202703{}T000000".format
    flagged = f"DTSTART;{midnight(30)}", "DURATION:P1D", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"
    series = event("a", *days, f"EXDATE;{midnight(27)}")
    moved = event("a", f"RECURRENCE-ID;{midnight(28)}", *flagged)
    assert starts(series, moved) == ["03-26T00:00", "03-30T00:00"]


@pytest.mark.parametrize(
    ("lines", "start", "end", "all_day"),
    [
        ("DTSTART:20270105T090000", "01-05T00:00", "01-05T00:00", False),
        ("DTSTART:20270105T090000Z\nDURATION:PT90M", "01-05T09:00", "01-05T10:30", False),
        ("DTSTART:20270105T100000Z\nDTEND:20270105T090000Z", "01-05T09:00", "01-05T10:00", False),
        ("DTSTART:20261230T090000Z\nDURATION:P1W", "12-30T09:00", "01-06T09:00", False),
        (f"{BERLIN}\nDURATION:P2D", "03-26T08:00", "03-28T07:00", False),
        ("DTSTART;VALUE=DATE:20270105", "01-05T00:00", "01-06T00:00", True),
        ("DTSTART:20270105\nDTEND:20270105", "01-05T00:00", "01-06T00:00", True),
        ("DTSTART:20270105\nDURATION:P3D", "01-05T00:00", "01-08T00:00", True),
        ("DTSTART;TZID=Europe/Berlin;VALUE=DATE:20270105", "01-05T00:00", "01-06T00:00", True),
        (
            "DTSTART;TZID=Europe/Berlin:20270105T000000\nDTEND;TZID=Europe/Berlin:20270106T000000\n"
            "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
            *("01-05T00:00", "01-06T00:00", True),
        ),
    ],
)
def test_starts_and_ends(lines, start, end, all_day):
    (one,), _ = read(calendar(event("a", lines)))
    assert (one["start"], one["end"], one["all_day"]) == (start, end, all_day)


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        ("RRULE:", "26"),
        ("RRULE:FREQ=DAILY;COUNT=3;\nEXDATE:", "26 27 28"),
        ("RRULE:FREQ=DAILY;UNTIL=20270328", "26 27 28"),
        ("RRULE:FREQ=DAILY;UNTIL=20270328T065959Z", "26 27"),
        ("RRULE:FREQ=DAILY;UNTIL=20270328T070000Z;COUNT=9", "26 27 28"),
        ("RRULE:FREQ=DAILY;UNTIL=20270301T000000Z", ""),
        ("RRULE:FREQ=WEEKLY;BYDAY=MO, FR;COUNT=2", "26 29"),
        ("RRULE:FREQ=WEEKLY\\;BYDAY=1MO\\,1FR\\;COUNT=2", "26 29"),
        ("RRULE:RRULE:FREQ=DAILY;DTSTART=20270326T090000;COUNT=2", "26 27"),
        ("RRULE:FREQ=DAILY;COUNT=4\nEXDATE:20270326T080000Z,20270328T070000Z", "27 29"),
        ("RRULE:FREQ=DAILY;COUNT=3\nEXDATE;VALUE=DATE:20270327", "26 28"),
        ("RRULE:FREQ=DAILY;COUNT=4\nEXRULE:FREQ=WEEKLY;BYDAY=SA,SU", "26 29"),
        ("RDATE:20270330T070000Z\nRDATE;VALUE=PERIOD:20270331T070000Z/PT2H", "26 30 31"),
    ],
)
def test_rules_and_their_exceptions(lines, days):
    assert [start[3:5] for start in starts(event("a", BERLIN, lines))] == days.split()


def test_an_exception_in_local_time_does_not_take_the_same_hour_in_utc():
    lines = "RRULE:FREQ=HOURLY;COUNT=3", "EXDATE;TZID=Europe/Berlin:20270326T100000"
    assert starts(event("a", BERLIN, *lines)) == ["03-26T08:00", "03-26T10:00"]


def test_outlook_ends_a_rule_of_days_at_local_midnight():
    lines = "DTSTART;VALUE=DATE:20270701", "RRULE:FREQ=WEEKLY;UNTIL=20270707T230000Z"
    assert starts(event("a", *lines)) == ["07-01T00:00", "07-08T00:00"]


def test_changed_occurrences_are_moved_or_left_out_and_keep_their_original_start():
    found, _ = read(
        calendar(
            event("a", "RECURRENCE-ID:20270327T080000Z", "DTSTART:20270401T120000Z", title="moved"),
            event("a", BERLIN, "RRULE:FREQ=DAILY;COUNT=5"),
            event("a", "RECURRENCE-ID:20270328T070000Z", "STATUS:CANCELLED"),
            event(
                "a",
                "RECURRENCE-ID;RANGE=THISANDFUTURE:20270329T070000Z",
                "DTSTART:20270329T150000Z",
                title="later",
            ),
        )
    )
    assert [(one["title"], one["start"], one["id"]) for one in found] == [
        ("a", "03-26T08:00", "a/20270326T080000Z"),
        ("later", "03-29T15:00", "a/20270329T070000Z"),
        ("later", "03-30T15:00", "a/20270330T070000Z"),
        ("moved", "04-01T12:00", "a/20270327T080000Z"),
    ]


def test_a_shared_uid_is_a_revision_only_with_a_higher_sequence():
    first, second = "DTSTART:20270105T090000Z", "DTSTART:20270106T090000Z"
    assert starts(event("a", first), event("a", second, "SEQUENCE:1")) == ["01-06T09:00"]
    assert len(starts(event("a", first), event("a", first), event("a", second))) == 2


def test_an_old_rule_costs_only_its_window():
    old = event("a", "DTSTART:19500101T000000Z", "RRULE:FREQ=MINUTELY;INTERVAL=720")
    assert len(starts(old)) == 730


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("LOCATION:ward", "no start"),
        ("DTSTART:soon", '"SOON" cannot be read'),
        ("DTSTART:20270230T090000Z", "cannot be read"),
        ("DTSTART;TZID=Mars/Olympus:20270105T090000", '"Mars/Olympus" is unknown'),
        ('DTSTART;TZID="(UTC+01:00) Olympus":20270105T090000', "is unknown"),
        ("DTSTART:99991231T090000Z\nDURATION:P9D", "out of range"),
        (f"{BERLIN}\nRRULE:FREQ=SECONDLY", "too often"),
        ("DTSTART:20170101T000000Z\nRRULE:FREQ=MINUTELY", "too often"),
        (f"{BERLIN}\nRRULE:FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        (f"{BERLIN}\nRRULE:FREQ=HOURLY;BYMINUTE=0;BYSETPOS=2", "never matches"),
        (f"{BERLIN}\nRRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "never matches"),
    ],
)
def test_a_bad_event_is_named_with_its_cause_and_the_rest_are_kept(lines, cause):
    found, (reason,) = read(calendar(event("bad", lines), GOOD))
    assert [one["title"] for one in found] == ["good"]
    assert reason.startswith('"bad"') and cause in reason


def test_an_event_with_no_end_line_does_not_swallow_the_next():
    found, (reason,) = read(calendar("BEGIN:VEVENT\nUID:bad", GOOD))
    assert len(found) == 1 and "END:VEVENT" in reason


def test_many_modest_rules_can_pass_the_limit_together():
    hourly = "DTSTART:20270101T000000Z", "RRULE:FREQ=HOURLY"
    with pytest.raises(PlannerError, match="100,000"):
        read(calendar(*(event(f"e{number}", *hourly) for number in range(40))))


CLEAN = calendar(
    event("a", BERLIN, "RRULE:FREQ=DAILY;COUNT=2", "TRANSP:TRANSPARENT", title="Fête\\, à 9\\n")
).encode()


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN,
        CLEAN.replace(b"\r\n", b"\n").strip(),
        CLEAN.replace(b"\r\n", b"\r"),
        b"\n" + CLEAN.replace(b"\r\n", b"\r\r\n\r\n"),
        CLEAN.lower().replace(b"f\xc3", b"F\xc3"),
        CLEAN.replace(b"\xc3\xaa", b"\xc3\r\n \xaa"),
        calendar().strip().encode() + CLEAN,
    ],
)
def test_a_file_saved_another_way_reads_the_same(saved):
    found, _ = read(CLEAN)
    assert [(one["title"], one["busy"]) for one in found] == [("Fête, à 9\n", False)] * 2
    assert read(saved) == (found, [])


def test_a_calendar_cut_anywhere_is_refused():
    for length in range(len(CLEAN.strip())):
        with pytest.raises(PlannerError, match=r"cut off|not a calendar"):
            read(CLEAN[:length])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.datetimes(datetime(2025, 1, 1), datetime(2027, 6, 1)),
    st.sampled_from(["Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe"]),
    st.sampled_from(["DAILY", "WEEKLY;BYDAY=TU,SU", "MONTHLY", "MONTHLY;BYDAY=-1FR", "YEARLY"]),
    st.integers(1, 4),
    st.sampled_from(["", ";COUNT=40", ";UNTIL=20270901T120000Z"]),
)
def test_well_formed_rules_agree_with_the_libraries(start, zone, rule, interval, end):
    lines = f"DTSTART;TZID={zone}:{start:%Y%m%dT%H%M%S}", f"RRULE:FREQ={rule};INTERVAL={interval}"
    one = event("a", lines[0], lines[1] + end)
    span = (datetime(day.year, 1, 1, tzinfo=UTC) for day in (FIRST, LAST))
    theirs = recurring_ical_events.of(icalendar.Calendar.from_ical(calendar(one))).between(*span)
    assert starts(one) == sorted(f"{e.start.astimezone(UTC):%m-%dT%H:%M}" for e in theirs)
