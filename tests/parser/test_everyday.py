"""Phrases as people type them. One may be refused, but none may make a wrong item."""

from collections import defaultdict
from pathlib import Path

from tests.parser.reading import read, when

LINES = Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(" | ") for line in LINES if not line.startswith("#")]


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


def test_nearly_all_are_read_and_none_is_misread():
    outcomes = defaultdict(list)
    for text, *expected in CASES:
        found = as_added(text)
        outcome = "right" if found == expected else "refused" if found == ["refused"] else "wrong"
        outcomes[outcome].append((text, found))
    assert outcomes["wrong"] == []
    assert len(outcomes["right"]) >= 0.98 * len(CASES), outcomes["refused"]
