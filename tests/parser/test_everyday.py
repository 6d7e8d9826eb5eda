"""Phrases as people type them. The figure for their first run is in docs/figures.md."""

from collections import defaultdict
from pathlib import Path

from tests.parser.reading import read, when

LINES = Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(" | ") for line in LINES if not line.startswith("#")]
# No sign tells these from "remind me 2 tablets at 6pm" and "gym Tuesdays with Sam".
STILL_MISREAD = {"remind me 2 call dad at 6pm", "todo return Tuesdays with Morrie to the library"}


def as_added(text):
    """The kind, title, time and alerts that `planner.add` takes from the words."""
    answer = read(text)
    if answer is None:
        answer = read(text, "reminder")
        if not (answer.get("ambiguous") or answer["at"]):
            return ["note", text, "no time"]
    if answer.get("ambiguous"):
        return ["refused"]
    kind = "todo" if answer["kind"] == "reminder" and not answer["at"] else answer["kind"]
    alerts = [" ".join(map(str, answer["alerts"]))] if "alerts" in answer else []
    return [kind, answer["title"], when(answer), *alerts]


def test_nearly_all_are_read_as_they_were_meant():
    outcomes = defaultdict(list)
    for text, *expected in CASES:
        found = as_added(text)
        outcome = "right" if found == expected else "refused" if found == ["refused"] else "wrong"
        outcomes[outcome].append((text, found))
    assert {text for text, _ in outcomes["wrong"]} == STILL_MISREAD
    assert len(outcomes["right"]) >= 0.98 * len(CASES), outcomes["refused"]
