"""Whatever is done to a file, it is read or refused with a reason. Seeded, and in this process."""

import json
import os
import re
from random import Random

import pytest

from tests.ical.calendars import alarm, calendar, event, todo
from tests.ical.test_formats import TICKTICK, TODO_TXT, TODOIST, takeout, zipped
from vyre_planner.errors import PlannerError
from vyre_planner.ical.formats.reader import read_file
from vyre_planner.ical.jobs import ReadFile

TRIES = int(os.environ.get("IMPORT_FUZZ_TRIES", "150"))
EDGES = (
    *("", "0", "-1", "0001", "1000", "1970", "9998", "9999", "1231", "99991231T235959Z", "9" * 30),
    *("null", "[]", "{}", "true", '"', "\n", ",", ";", ":", "é", "\\ud800", "P9999999D", "x" * 900),
)
TEMPLATE = {"uuid": "a", "description": "rent", "due": "20270130T230000Z", "recur": "1m"}
SAMPLES = {
    "todoist": TODOIST,
    "ticktick": TICKTICK,
    "todo.txt": TODO_TXT,
    "google-tasks": takeout(
        {"id": "a", "title": "a", "due": "2027-02-01T00:00:00Z", "task_recurrence_id": "r"},
        {"id": "b", "parent": "a", "completed": "2026-12-01T10:00:00Z", "links": [{"link": "x"}]},
        recurrences=[{"id": "r", "schedule": {"interval": {"daily": {}}}}],
    ),
    "taskwarrior": json.dumps(
        [
            TEMPLATE | {"status": "recurring", "wait": "20270101T000000Z", "until": "20280101"},
            TEMPLATE | {"uuid": "b", "parent": "a", "status": "completed", "end": "20270101"},
            {"uuid": "c", "description": "c", "depends": ["a"], "annotations": [{"entry": "1"}]},
        ]
    ),
    "icalendar": calendar(
        event(
            "a",
            "DTSTART;TZID=Europe/Berlin:20270105T090000\nDURATION:PT1H\nRDATE:20270301T100000Z",
            "RRULE:FREQ=WEEKLY;COUNT=9\nEXDATE;VALUE=DATE:20270112",
            alarm("TRIGGER;RELATED=END:-P1D"),
        ),
        event("a", "RECURRENCE-ID:20270119T080000Z\nDTSTART;VALUE=DATE:20270120"),
        todo("t", "DTSTART:20270104\nDUE:20270106T090000Z\nRRULE:FREQ=MONTHLY;BYDAY=1MO"),
        todo("t", "RECURRENCE-ID:20270104\nCOMPLETED:20270105T090000Z"),
        todo(
            "u", "RECURRENCE-ID:20270104T090000Z\nRELATED-TO:t", alarm("TRIGGER:20270105T090000Z")
        ),
    ),
}


def damaged(random, text):
    pieces = re.findall(r'\d{4}|\d+|"\w*"|\w+|.', text, re.DOTALL)
    for _ in range(random.randint(1, 3)):
        place = random.randrange(len(pieces))
        pieces[place] = random.choice(EDGES if random.random() < 0.7 else pieces)
    return "".join(pieces).encode()


def outcome_of(data, format):
    try:
        read_file(ReadFile(data, "", format, None, "", "Pacific/Auckland", 1_799_038_800_000))
    except PlannerError as error:
        return error.code
    return "read"


@pytest.mark.parametrize("format", SAMPLES)
def test_a_damaged_file_is_read_or_refused(format):
    random = Random(format)
    outcomes = {outcome_of(damaged(random, SAMPLES[format]), format) for _ in range(TRIES)}
    assert "read" in outcomes and outcomes <= {"read", "bad_input"}


def test_a_damaged_zip_is_read_or_refused():
    random, data = Random(1), zipped({"Home.csv": TODOIST})
    outcomes = set()
    for _ in range(TRIES):
        place = random.randrange(len(data))
        outcomes.add(outcome_of(data[:place] + random.randbytes(1) + data[place + 1 :], None))
    assert outcomes == {"read", "bad_input"}
