"""Today, the agenda and what is to come."""

import re

from vyre_planner.surfaces.cli.format import ring_cells
from vyre_planner.surfaces.readable import Local, span_text

MONDAY_NOON = 1_799_060_400_000  # 4 January 2027 in Berlin
HOUR = 3_600_000


def test_an_empty_planner_teaches_words_that_work(home):
    lessons = re.findall(r"planner add (.+)", home.words())
    assert len(lessons) > 1
    assert all(home.one("add", words)["kind"] != "note" for words in lessons)
    assert "planner add" not in home.words()


def test_a_bare_planner_shows_what_rings_then_the_day(home, ringing):
    ringing("stretch")
    home.out("todo", "renew the passport", "--due", "2020-01-02")
    home.out("todo", "oil the door")
    home.out("note", "door code", "--pinned")
    home.out("note", "out of sight")
    home.out("event", "lunch tomorrow 12-1pm")
    seen = home.words()
    order = ["Ringing", "stretch", "Due", "passport", "Coming up", "tomorrow 12:00–13:00", "Pinned"]
    places = [seen.index(words) for words in (*order, "door code", "To do", "oil the door")]
    assert places == sorted(places) and "out of sight" not in seen
    first, *rest = home.out()
    assert (first["section"], first["title"]) == ("ringing", "stretch")
    assert (rest[-1]["section"], rest[-1]["title"]) == ("todos", "renew the passport")


def test_the_agenda_takes_a_day_or_a_span(home):
    home.out("event", "lunch 2031-03-04 12-1pm", "--where", "the canteen")
    home.out("event", "fair 2031-03-05")
    assert [entry["title"] for entry in home.out("agenda", "2031-03-04")] == ["lunch"]
    seen = home.words("agenda", "4 march 2031", "--days", 2)
    assert re.search(
        r"Tue 4 Mar 2031\n12:00–13:00 .* lunch .*canteen\n\nWed 5 Mar 2031\nall day", seen
    )
    home.out("todo", "pay the rent 2031-03-04 11:00")
    assert re.search(r"11:00 .* pay the rent\n12:00", home.words("agenda", "2031-03-04"))
    assert "12:00–13:00  1 h" in home.words("agenda", "2031-03-04", "--busy")
    assert "lunch" in home.words("agenda", "--next", 1)
    assert "Nothing is planned" in home.words("agenda", "next week")
    assert home.one("agenda", "--from", 1_930_500_000_000, "--days", 1)["title"] == "fair"
    assert "someday" in home.refusal("agenda", "someday")


def test_an_all_day_event_keeps_its_date_west_of_greenwich(home):
    home.out("settings", "timezone", "America/Los_Angeles")
    home.out("event", "fair 2031-03-05")
    assert "Wed 5 Mar 2031\nall day" in home.words("agenda", "2031-03-03", "--days", 7)
    assert "Wed 5 Mar 2031, all day" in home.words("list")


def test_upcoming_has_each_round(home):
    home.out("remind", "drink every 2 hours")
    assert len(home.out("upcoming", "--hours", 5)) == 2
    assert "(in 4 h)" in home.words("upcoming", "--hours", 5)


def test_times_read_as_a_person_would_say_them():
    local = Local("Europe/Berlin", MONDAY_NOON)
    assert local.when(MONDAY_NOON + 2 * HOUR + 14 * 60_000) == "today 14:14 (in 2 h 14 min)"
    assert local.when(MONDAY_NOON + 4_900) == "today 12:00 (in 5 s)"
    assert local.when(MONDAY_NOON - 13 * HOUR) == "yesterday 23:00 (13 h ago)"
    assert local.when(MONDAY_NOON + 72 * HOUR) == "Thu 7 Jan 12:00"
    assert local.when(MONDAY_NOON - 96 * HOUR) == "Thu 31 Dec 2026 12:00"
    ring = {"item": "k3f9", "kind": "timer", "title": "tea", "due": MONDAY_NOON // 1000, "ring": 1}
    assert "today 12:00 (now)" in ring_cells(ring, Local("Europe/Berlin", MONDAY_NOON + 900))
    assert [span_text(ms) for ms in (90_000, HOUR - 400, 49 * HOUR)] == [
        "1 min 30 s",
        "1 h",
        "2 d 1 h",
    ]
