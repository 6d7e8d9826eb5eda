"""The parser as the planner's tools use it. The story starts on Monday 4 January at 06:00."""

import subprocess
import sys

import pytest

from tests.story import refused


async def test_parse_answers_with_the_kernel_off(open_planner):
    planner = await open_planner(config={"kernel": {"enabled": False}})
    answer = await planner.call("planner.parse", text="alarm 7am")
    assert planner.text(answer["at"]) == "Mon 07:00"
    with refused("unavailable"):
        await planner.add("alarm 7am")


async def test_parse_takes_a_present_a_zone_and_a_hint(planner):
    now = planner.ms("2027-06-01 00:00Z")
    answer = await planner.call("planner.parse", text="10", kind="alarm", now=now, tz="Asia/Tokyo")
    assert answer["at"] == planner.ms("2027-06-01 01:00Z")
    assert await planner.call("planner.parse", text="buy milk") is None


async def test_words_with_no_lead_are_a_reminder_or_a_note(planner):
    reminder = await planner.add("call mum tomorrow at 6")
    assert (reminder["kind"], planner.text(reminder["at"])) == ("reminder", "Tue 18:00")
    assert (await planner.add("the key is under pot 3"))["kind"] == "note"
    assert (await planner.add("remind me to buy flour"))["kind"] == "todo"


@pytest.mark.parametrize(
    "text",
    [
        "wake me at half past six on weekdays",
        "pasta timer for an hour and a half",
        "remind me in 90 days to renew",
        "remind me to call Aki every other friday at 9am Tokyo time",
        "todo file taxes by friday !high #money",
        "event lunch friday 12-1pm",
        "/later every 2 hours check the build",
    ],
)
async def test_add_stores_what_parse_answers(planner, text):
    parsed, item = await planner.call("planner.parse", text=text), await planner.add(text)
    for name in ("kind", "title", "at", "end", "due", "repeat"):
        assert item.get(name) == parsed.get(name), name


async def test_add_refuses_what_is_ambiguous(planner):
    with refused("ambiguous", "3/4", "4 march"):
        await planner.add("remind me to pay on 3/4")


async def test_a_field_takes_words(planner):
    item = await planner.add(kind="reminder", title="bins", at="thursday at half past 7pm")
    assert planner.text(item["at"]) == "Thu 19:30"
    item = await planner.update(item, repeat="every other thursday")
    assert (item["repeat"]["interval"], item["wall"]) == (2, "19:30")
    with refused("bad_input", "at 5 with Bob"):
        await planner.update(item, at="at 5 with Bob")


def test_parsing_imports_neither_pydantic_nor_the_kernel():
    script = (
        "import sys, vyre_planner; vyre_planner.parse('alarm 7am daily', now=0, tz='UTC');"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "vyre_planner.parser" in loaded
    assert not {"pydantic", "kernel_stub", "asyncio"}.intersection(loaded)
