"""Adding, looking at and changing items, with no daemon."""

import json
import re

import pytest


@pytest.mark.parametrize(
    ("words", "kind", "title"),
    [
        ("add remind me to call the printer at 6", "reminder", "call the printer"),
        ("add the door code changed", "note", "the door code changed"),
        ("alarm 7am", "alarm", "Alarm"),
        ("timer 10 min", "timer", "Timer"),
        ("remind me to stretch in 20 minutes", "reminder", "stretch"),
        ("remind call mum tomorrow at 6", "reminder", "call mum"),
        ("remind me to buy flour", "todo", "buy flour"),
        ("todo file taxes by friday", "todo", "file taxes"),
        ("note alarm code is 7 at noon", "note", "alarm code is 7 at noon"),
        ("event lunch tomorrow 12-1pm", "event", "lunch"),
        ("later in 2 hours check the build", "task", "check the build"),
    ],
)
def test_words_need_no_quotes(home, words, kind, title):
    item = home.one(*words.split())
    assert (item["kind"], item["title"], item["source"]) == (kind, title, "cli")


def test_flags_give_the_fields(home):
    item = home.one(
        "add", "take", "the", "pills", "--at", "8am", "--repeat", "every weekday",
        "--priority", "High", "--tz", "asia/tokyo", "--quiet", "off", "--tag", "a, b", "--tag", "c",
        "--escalate-to", "nurse,on-call", "--escalate-after", "10", "--stale-after", "2h",
    )  # fmt: skip
    wanted = {
        "kind": "reminder", "title": "take the pills", "wall": "08:00", "priority": 3,
        "tz": "Asia/Tokyo", "quiet": "off", "tags": ["a", "b", "c"],
        "escalate_to": ["nurse", "on-call"], "escalate_after": 10, "stale_after": 120,
    }  # fmt: skip
    assert {name: item[name] for name in wanted} == wanted
    assert item["repeat"]["every"] == "weekday"


@pytest.mark.parametrize(
    ("flags", "status", "named"),
    [
        (["--at", "25:00"], 1, "25:00"),
        (["--at", "2001-01-01 09:00"], 1, "past"),
        (["--at", "8am", "--repeat", "now and then"], 1, "now and then"),
        (["--at", "8am", "--repeat", "{oops"], 2, "is not JSON"),
        (["--priority", "9"], 1, "priority"),
        (["--priority", "soon"], 2, "soon"),
        (["--escalate-after", "90s"], 2, "whole minutes"),
        (["--parent", "zzzz"], 1, "zzzz"),
    ],
)
def test_a_bad_flag_is_named_and_adds_nothing(home, flags, status, named):
    assert named in home.refusal("remind", "stretch", *flags, status=status)
    assert home.titles("--all") == []


def test_adding_nothing_is_a_usage_error(home):
    assert "what to add" in home.refusal("todo", " ", status=2)


def test_an_add_is_echoed_with_the_next_three_rounds(home):
    line, rounds = home.words("add", "alarm 6:30 on weekdays").splitlines()
    assert re.match(r"\w{4}  Alarm  \w.*06:30.*weekday", line)
    assert rounds.count("06:30") == 3
    assert "Timer  1 h 30 min  " in home.words("timer", "90 min")


def test_the_echo_keeps_a_date_a_date_and_names_another_zone(home):
    assert "00:00" not in home.words("todo", "water the plants every 3 days")
    assert "(09:00 Asia/Tokyo)" in home.words("remind", "call tomorrow 9am Tokyo time")


def test_only_a_timed_add_warns_that_nothing_will_ring(home):
    assert "planner serve" in home.invoke("timer", "5 min").stderr
    assert home.invoke("note", "no time in this").stderr == ""


def test_a_job_with_no_command_says_so(home):
    assert "command" in home.invoke("later", "in 2 hours check the build").stderr


def test_a_body_comes_from_standard_input_as_windows_saves_it(home):
    note = home.one("note", "Soup", "--body", "-", input="\ufeff# Soup\r\n\r\nLeeks".encode())
    assert note["body"] == "# Soup\n\nLeeks"


def test_the_same_key_adds_once(home):
    first, second = (home.one("timer", "5 min", "--idempotency-key", "tea") for _ in range(2))
    assert first["id"] == second["id"]


def test_a_list_is_narrowed_and_puts_subtasks_under_their_parent(home):
    trip = home.one("todo", "trip", "--list", "home")
    home.out("note", "Printer manual")
    home.out("todo", "pack", "--parent", trip["id"][:4].upper())
    assert home.titles("Notes") == home.titles("--search", "printer") == ["Printer manual"]
    assert home.titles("--parent", trip["id"][:4]) == ["pack"]
    rows = home.words("list").splitlines()
    assert rows[1].index("pack") == rows[0].index("trip") + 2


def test_a_long_list_says_that_it_was_cut_and_pages_on_request(home, monkeypatch):
    monkeypatch.setattr("vyre_planner.surfaces.cli.ids._PAGE", 2)
    notes = [home.one("note", f"number {number}") for number in range(5)]
    cut = home.invoke("list", "--limit", 3)
    assert len(cut.stdout.splitlines()) == 3 and "--limit 0" in cut.stderr
    assert home.titles("--limit", 0) == [note["title"] for note in notes]
    assert home.one("show", notes[-1]["id"][:5])["item"]["title"] == "number 4"


def test_an_edit_changes_clears_and_pauses(home):
    id = home.one("add", "remind me every day at 8am to water #garden")["id"][:4]
    item = home.one("edit", id, "--title", "feed", "--clear", "tag", "--pause")
    assert (item["title"], item["paused"], item["wall"]) == ("feed", True, "08:00")
    assert not item["tags"]
    assert "paused" in home.words("list")
    assert not home.one("edit", id, "--resume")["paused"]
    assert "what to change" in home.refusal("edit", id, status=2)
    assert "title" in home.refusal("edit", id, "--clear", "titel")


def test_delete_and_done_can_be_undone_by_prefix(home):
    id = home.one("todo", "sweep")["id"][:4]
    assert f"planner restore {id}" in home.words("delete", id)
    assert (home.titles(), home.titles("--deleted")) == ([], ["sweep"])
    home.out("restore", id)
    home.out("done", id)
    assert (home.titles(), home.titles("--state", "done")) == ([], ["sweep"])
    assert "Reopened" in home.words("reopen", id)
    assert home.titles() == ["sweep"]


def test_parse_shows_the_meaning_and_adds_nothing(home):
    assert home.one("parse", "timer", "90", "seconds")["duration_ms"] == 90_000
    assert "07:00" in home.words("parse", "alarm 7 every day")
    assert "12 days" in home.words("parse", "vacation aug 3 to aug 14")
    assert home.one("parse", "remind me on 3/4 to pay")["ambiguous"]
    assert home.invoke("parse", "remind me on 3/4 to pay", terminal=True).returncode == 1
    assert home.titles() == []


def test_parse_needs_no_store(home):
    (home.path / "config.toml").write_text("[kernel]\nenabled = false\n")
    assert "07:00" in home.words("parse", "alarm 7am")


def test_call_reaches_any_tool(home):
    made = home.one("call", "planner.add", "-", input='\ufeff{"text": "note: by call"}'.encode())
    assert home.out("call", "planner.list", json.dumps({"kind": "note"}))[0]["id"] == made["id"]
    assert "not JSON" in home.refusal("call", "planner.list", "{kind: note}")
    assert "planner.list" in home.refusal("call", "planner.lst")
