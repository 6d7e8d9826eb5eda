"""Every example in docs/phrases.md is read as the page says."""

import re
from pathlib import Path

import pytest

from tests.parser.reading import read, when

PAGE = (Path(__file__).parents[2] / "docs/phrases.md").read_text(encoding="utf-8")


def rows(header):
    tables = re.findall(rf"^\| {re.escape(header)} \|.*\n.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)
    assert tables, header
    lines = "".join(tables).splitlines()
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


@pytest.mark.parametrize("row", rows("Phrase | Kind | Title | When"), ids=lambda row: row[0])
def test_a_phrase_makes_the_item_shown(row):
    answer = read(row[0])
    assert [answer.get("kind"), answer.get("title"), when(answer)] == row[1:]


@pytest.mark.parametrize("row", rows("Words | When"), ids=lambda row: row[0])
def test_words_give_the_time_shown(row):
    for words in (row[0], *re.findall('"(.*?)"', row[-1])):
        answer = read(f"remind me to stretch {words}")
        assert answer.get("title") == "stretch", (words, answer)
        if words == row[0] or answer["tz"] == "Europe/Berlin":
            assert when(answer) == row[1]


@pytest.mark.parametrize("row", rows("Words | The reason says"), ids=lambda row: row[0])
def test_words_are_refused_for_the_reason_shown(row):
    assert row[1] in read(f"remind me to stretch {row[0]}")["reason"]


@pytest.mark.parametrize("row", rows("Phrase | Alerts, in minutes | When"), ids=lambda row: row[0])
def test_a_phrase_gives_the_alerts_shown(row):
    answer = read(row[0])
    assert [", ".join(map(str, answer["alerts"])), when(answer)] == row[1:]
