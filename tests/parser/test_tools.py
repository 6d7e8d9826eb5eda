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


@pytest.mark.parametrize(
    "text",
    [
        "vacation aug 3 to aug 14",
        "trip friday 5pm to sunday 6pm",
        "yoga every tuesday 6-7pm",
        "write the report starting wednesday due tuesday p1",
        "dentist friday 2pm, remind me a day and an hour before",
        "todo taxes by friday, remind me a day before",
        "remind me to take it every day at 8am and 8:30pm",
        "remind me to take it every 8 hours for 7 days starting now",
    ],
)
async def test_words_and_their_parsed_answer_add_the_same_item(planner, text):
    parsed = await planner.call("planner.parse", text=text)
    from_words, from_answer = await planner.add(text), await planner.add(**parsed)
    for name in ("kind", "title", "at", "end", "date", "repeat", "alerts", "hidden_until"):
        assert from_words.get(name) == from_answer.get(name), name
        # An event always keeps its start in its rule, and its whole days in UTC.
        if parsed.get(name) and not (parsed["kind"] == "event" and name in ("end", "repeat")):
            assert from_words[name] == parsed[name], name


@pytest.mark.parametrize("words", ["every 8 hours for 2 days", "every day for 6 days"])
async def test_a_course_that_starts_now_rings_at_once_and_then_five_times(planner, words):
    await planner.run_until("2027-01-04 06:00:30")
    await planner.add(f"take it {words} starting now", escalate_max=0)
    await planner.run_until("Mon 06:01")
    assert len(await planner.call("planner.ringing")) == 1
    await planner.run_until("2027-01-20 00:00")
    assert len(await planner.rings()) == 6


async def test_an_agent_that_may_not_add_events_gets_a_reminder(planner):
    text = "lunch tomorrow 12:30 for 90 minutes"
    item = await planner.add(text, caller="mcp")
    assert (item["kind"], item["title"]) == ("reminder", "lunch for 90 minutes")
    await planner.call("planner.settings", trusted_agents=["mcp"])
    assert (await planner.add(text, caller="mcp"))["kind"] == "event"


async def test_a_question_or_a_change_adds_nothing(planner):
    with refused("ambiguous", "agenda"):
        await planner.add("what's on tomorrow")
    with refused("ambiguous", "edit"):
        await planner.add("cancel my alarm tomorrow")
    with refused("ambiguous", "timer"):
        await planner.add("alarm 7am", kind="timer")


async def test_an_item_gives_its_rule_in_words_that_an_edit_takes_back(planner):
    rule = "FREQ=DAILY;BYHOUR=8,20;BYMINUTE=0"
    item = await planner.add(kind="reminder", title="pills", repeat=rule)
    assert item["repeat_text"] == "every day at 08:00 and 20:00 from 2027-01-04"
    assert (await planner.update(item, repeat=item["repeat_text"]))["repeat"] == item["repeat"]
    await planner.call("planner.settings", clock="12h")
    assert "at 8:00am and 8:00pm" in (await planner.get(item))["repeat_text"]
    assert (await planner.add("alarm 7am"))["repeat_text"] is None


async def test_the_settings_reach_words_in_any_field(planner):
    await planner.call("planner.settings", date_order="DD/MM/YYYY", week_start="Sunday")
    await planner.restart()
    assert (await planner.call("planner.parse", text="todo pay by 3/4"))["due"] == "2027-04-03"
    todo = await planner.add(title="pay", due="3/4", hidden_until="next week")
    assert (todo["due"], todo["hidden_until"]) == ("2027-04-03", "2027-01-10")
    todo = await planner.update(todo, due="5/6", repeat="weekly until 1/7")
    assert (todo["due"], todo["repeat"]["until"]) == ("2027-06-05", "2027-07-01")
    assert await planner.titles(due_after="4/6", hidden=True) == ["pay"]
    await planner.call("planner.settings", date_order="off")
    with refused("ambiguous", "date order"):
        await planner.add("todo pay by 3/4")


@pytest.mark.parametrize("given", [{"date_order": "ymd"}, {"week_start": 9}, {"clock": 13}])
async def test_a_setting_that_cannot_be_is_refused(planner, given):
    with refused("bad_input", *given):
        await planner.call("planner.settings", **given)


async def test_the_present_minute_is_still_now_when_its_answer_is_added(planner):
    await planner.run_until("2027-01-04 18:00:30")
    parsed = await planner.call("planner.parse", text="remind me to stir at 6")
    await planner.run_until("2027-01-04 18:00:32")
    await planner.add(**parsed)
    await planner.run_until("Mon 18:01")
    assert len(await planner.call("planner.ringing")) == 1


async def test_a_reminder_for_a_member_is_read_in_their_zone(planner):
    await planner.call("people.add", name="Dad", timezone="America/New_York")
    item = await planner.add("remind dad to take his pills every day at 8")
    assert (item["to"], item["title"], item["tz"]) == (
        ["Dad"],
        "take his pills",
        "America/New_York",
    )
    assert planner.text(item["at"]) == "Mon 14:00"
    item = await planner.add("remind dad at 8am to eat", floating=True)
    await planner.call("people.update", name="Dad", timezone="Europe/London")
    assert planner.text((await planner.get(item))["at"]) == "Mon 09:00"
    dinner = await planner.add("remind everyone at 7pm: dinner")
    assert (dinner["to"], planner.text(dinner["at"])) == (["owner", "Dad"], "Mon 19:00")


async def test_words_that_are_not_unicode_are_refused(planner):
    with refused("bad_input", "not Unicode"):
        await planner.call("planner.parse", text="remind me to \ud800")
