"""Answering rings, with and without an id."""

import time

import pytest

from vyre_planner.surfaces.cli.commands.answers import _id_first
from vyre_planner.surfaces.cli.event_printer import TYPES, Printer
from vyre_planner.surfaces.cli.session import Session


def test_with_no_id_the_one_ring_is_meant(home, ringing):
    [item] = ringing("stretch")
    assert "stretch" in home.words("ringing")
    answer = home.one("done", "--by", "nurse")
    assert (answer["item"]["id"], answer["firing"]["by"]) == (item["id"], "nurse")
    assert "Nothing is ringing" in home.refusal("done")
    assert "done by nurse" in home.words("show", item["id"][:4])


def test_with_two_rings_it_asks_which(home, ringing):
    first, second = ringing("stretch", "drink")
    refusal = home.refusal("dismiss")
    assert first["id"][:4] in refusal and "drink" in refusal
    assert "not_found" in home.refusal("dismiss", first["id"][:4], "zzzzz")
    assert len(home.out("ringing")) == 2
    home.out("dismiss", first["id"][:4], second["id"][:4])
    assert home.out("ringing") == []


@pytest.mark.parametrize(("name", "letters"), [("firing", 5), ("firing", 12), ("key", 99)])
def test_ack_takes_a_firing_or_a_key(home, ringing, name, letters):
    ringing("stretch")
    ring = home.one("ringing")
    assert home.one("ack", ring[name][:letters])["firing"]["action"] == "done"
    assert home.one("ack", ring[name])["already"]


@pytest.mark.parametrize(
    ("words", "minutes"),
    [("", 9), ("10m", 10), ("15", 15), ("for half an hour", 30), ("ID 1h 30m", 90), ("90s", 1.5),
     ("ID --minutes 3", 3), ("until +2h", 120), ("ID", 9)],
)  # fmt: skip
def test_a_snooze_takes_a_length_with_or_without_an_id(home, ringing, words, minutes):
    [item] = ringing("stretch")
    before = time.time()
    answer = home.one("snooze", *words.replace("ID", item["id"][:4]).split())
    assert before - 1 <= answer["until"] / 1000 - minutes * 60 <= time.time() + 1


@pytest.mark.parametrize("words", ["until tomorrow 9am", "tomorrow 9am"])
def test_a_snooze_takes_a_time(home, ringing, words):
    ringing("stretch")
    assert "snoozed until tomorrow 09:00" in home.words("snooze", *words.split())


def test_a_snooze_that_is_not_understood_leaves_it_ringing(home, ringing):
    ringing("stretch")
    assert "awhile" in home.refusal("snooze", "awhile")
    assert "whenever" in home.refusal("snooze", "until", "whenever")
    assert len(home.out("ringing")) == 1


def test_a_short_length_is_never_taken_for_an_id():
    rings = [{"item": "25maaaaaaaaa", "firing": "bbbbbbbbbbbb"}]
    assert _id_first(None, ["25m"], rings) == (None, ["25m"])


def test_a_watcher_is_told_which_ring_was_answered(home, ringing, capsys):
    ringing("stretch")
    home.out("done")
    events = home.one("call", "events.read", '{"type": "planner.*"}')["events"]
    run = Session([str(home.path)], False)
    run.json = False
    Printer(run, lambda: {"timezone": "UTC"}).events(
        event for event in events if event["type"] in TYPES
    )
    rang, answered = capsys.readouterr().out.splitlines()[:2]
    assert "Ringing" in rang and "stretch" in rang
    assert "Done" in answered and "stretch" in answered


def test_done_twice_never_takes_the_next_round_but_skip_does(home):
    alarm = home.one("alarm", "7am every day")
    assert "planner skip" in home.words("done", alarm["id"][:4])
    assert home.one("list")["at"] == alarm["next"][0]
    assert home.one("skip", alarm["id"][:4])["item"]["at"] == alarm["next"][1]
