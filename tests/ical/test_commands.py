import codecs
import json

import pytest

from tests.ical.calendars import calendar, event, todo
from tests.ical.conftest import PASSWORD, USER
from tests.surfaces.processes import Home, objects

DAILY = event("round", "DTSTART:20200101T090000Z", "RRULE:FREQ=DAILY")


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


def said(home, *arguments, **options):
    done = home.invoke(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_file_is_connected_listed_synced_and_disconnected(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rota.ics").write_text(calendar(DAILY))
    assert "431 events" in said(home, "calendar", "connect", "work", "rota.ics", terminal=True)
    monkeypatch.chdir(home.path)
    assert objects(said(home, "calendar", "sync"))[0]["events"] == 431
    (tmp_path / "rota.ics").write_text(calendar(DAILY)[:-9])
    failed = home.invoke("calendar", "sync", "work")
    assert failed.returncode == 1 and "cut off" in failed.stderr
    listed = home.invoke("calendar", terminal=True)
    assert "work  file  431 events" in listed.stdout and "cut off" in listed.stderr
    assert "431 removed" in said(home, "calendar", "disconnect", "work", terminal=True)


def test_an_invite_tells_how_to_approve_it(home, radicale):
    said(home, "calendar", "connect", "home", radicale.root, "-u", USER, input=f"{PASSWORD}\n")
    invite = "Review", "--account", "home", "--start", "tomorrow 9am", "--attendee", USER
    *_, held = said(home, "calendar", "create", *invite, terminal=True).split()
    said(home, "gate", "approve", held)
    assert "SUMMARY:Review" in radicale.get("rota/").text


def test_a_calendar_over_the_daemons_limit_is_imported_in_parts(home, tmp_path):
    long = f"DESCRIPTION:{'é' * 40_000}"
    children = [todo(f"t{number}", "RELATED-TO:top", long) for number in range(5)]
    attached = todo("top", f"ATTACH;ENCODING=BASE64;VALUE=BINARY:{'A' * 1_200_000}")
    (tmp_path / "tasks.ics").write_text(calendar(*children, attached), "utf-8")
    with home.serve() as daemon:
        done = home.invoke("import", tmp_path / "tasks.ics")
        items = daemon.call("planner.list")
    assert objects(done.stdout) == [{"added": 6, "changed": 0, "skipped": []}]
    assert "6 of 6" in done.stderr
    assert [item["parent"] for item in items].count(None) == 1


def test_a_reader_that_outlasts_its_deadline_is_stopped(home, monkeypatch):
    monkeypatch.setattr("vyre_planner.ical.child.DEADLINE_S", 0)
    failed = home.invoke("import", "-", input=calendar(DAILY))
    assert failed.returncode == 1 and "took over 0 s" in failed.stderr


def test_a_json_export_saved_another_way_imports_with_no_loss(home, tmp_path):
    for words in ("alarm 7am every weekday", "note gloves are in bay 3", "todo order masks"):
        said(home, "add", words)
    archive = json.loads(said(home, "export", "--json"))
    saved = (
        codecs.BOM_UTF8 + f"\n{json.dumps(archive, indent=1)}\n\n".replace("\n", "\r\n").encode()
    )
    other = Home(tmp_path / "other")
    for added in (3, 0):
        assert objects(said(other, "import", "-", input=saved))[0]["added"] == added
    assert said(other, "list") == said(home, "list")
    assert said(other, "export").count("BEGIN:VALARM") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"format": 1, "items": [', "cut off"), ("[]", "no format"), ("a,b\n", "not a calendar")],
)
def test_a_file_that_is_neither_is_refused(home, text, cause):
    failed = home.invoke("import", "-", input=text)
    assert failed.returncode == 1 and cause in failed.stderr


def test_an_import_can_be_tried_first_and_names_what_it_leaves_out(home, tmp_path):
    path = tmp_path / "tasks"
    path.write_text(calendar(todo("Sweep", "GEO:1;2"), todo("Odd", "DUE:soon")))
    tried = home.invoke("import", path, "--dry-run", "--list", "Home", terminal=True)
    for words in ("nothing saved: 1 added", "Lists: Home", "Sweep", '"Odd" is left out'):
        assert words in tried.stdout
    assert "coordinates" in tried.stderr and said(home, "list") == ""
    (answer,) = objects(said(home, "import", path, "--format", "ics", "--json"))
    assert (answer["added"], len(answer["skipped"]), len(answer["warnings"])) == (1, 1, 1)
    assert "1 here already" in said(home, "import", path, terminal=True)


def test_a_json_import_fails_if_it_leaves_an_item_out_but_not_for_one_that_is_here(home):
    note = {"id": "aaaaaaaaaaaa", "kind": "note", "title": "gloves"}
    for items, status in (([note], 0), ([note], 0), ([note, {"id": "b"}], 1)):
        done = home.invoke("import", "-", input=json.dumps({"format": 1, "items": items}))
        assert done.returncode == status
