"""What the tools take and give, where one tool's answer is another's input."""

import pytest

from tests.planner.connector import Connector
from tests.story import HOUR, MINUTE, refused

PHRASES = [
    "timer 5 minutes pasta",
    "alarm 7am on weekdays",
    "remind me to buy milk",
    "remind me every 8 hours for 3 days to take it",
    "todo file taxes by friday #money !high",
    "todo take the bins out every tuesday at 8pm",
    "event lunch friday 1pm for 2 hours",
    "event trip aug 3 to aug 14",
    "note the gate code is 4711",
]


@pytest.mark.parametrize("text", PHRASES)
async def test_add_takes_whatever_parse_returns(planner, text):
    from_words = await planner.add(text)
    from_parse = await planner.call("planner.add", await planner.call("planner.parse", text=text))
    differ = {name for name in from_words if from_words[name] != from_parse[name]}
    assert differ <= {"id", "series", "floating"}


async def test_words_that_parse_declined_are_declined_by_add(planner):
    parsed = await planner.call("planner.parse", text="remind me on 3/4 to pay")
    with refused("ambiguous", parsed["reason"]):
        await planner.call("planner.add", parsed)


async def test_a_duration_with_no_unit_is_refused(planner):
    with refused("bad_input", "duration_ms"):
        await planner.add(kind="timer", duration=5000)


@pytest.mark.parametrize("kind", ["note", "task"])
@pytest.mark.parametrize("words", ["x" * 600, "one line", "first line\nsecond line"])
@pytest.mark.parametrize("beside", [{"body": "more"}, {"title": "T"}, {"title": "T", "body": "b"}])
async def test_no_words_of_a_note_or_job_are_dropped(planner, kind, words, beside):
    when = {"at": "+1h"} if kind == "task" else {}
    item = await planner.add(words, kind=kind, **beside, **when)
    for typed in (*words.split(), *beside.values()):
        assert typed in f"{item['title']} {item['body']}"


async def test_rings_and_answers_give_their_moment_in_ms_and_who_added_the_item(planner):
    item = await planner.add("remind me at 7am to stir", caller="mcp:agent:kit")
    [coming] = (await planner.call("planner.upcoming"))["entries"]
    await planner.run_until("Mon 07:00")
    [ringing] = await planner.call("planner.ringing")
    answered = (await planner.done(item))["firing"]
    [added], [fired], [acked] = [
        await planner.events(f"planner.{name}") for name in ("added", "fired", "acked")
    ]
    assert {one["due_ms"] for one in (coming, ringing, fired, answered, acked)} == {item["at"]}
    assert {one["added_by"] for one in (added, fired, ringing)} == {"kit"}


async def test_an_event_has_its_length(planner):
    event = await planner.add("event lunch friday 1pm for 90 minutes")
    assert event["duration_ms"] == 90 * MINUTE
    longer = await planner.update(event, at=event["at"], end=event["end"], duration_ms=2 * HOUR)
    assert (longer["end"], longer["duration_ms"]) == (event["at"] + 2 * HOUR, 2 * HOUR)


async def test_create_takes_a_rule_a_link_and_one_attendee(open_planner):
    diary = Connector()
    planner = await open_planner(modules=[diary])
    wanted = {"title": "Standup", "start": "tue 9:30", "rrule": "FREQ=WEEKLY", "url": "https://a.b"}
    own = await planner.call("planner.calendar.create", wanted)
    assert (own["url"], own["repeat"]["rrule"]) == ("https://a.b", "FREQ=WEEKLY")
    invite = await planner.call(
        "planner.calendar.create", wanted, account="team", attendees="ann@example.org"
    )
    await planner.call("gate.approve", id=invite["held"])
    sent = [diary.created[0][name] for name in ("rrule", "url", "attendees")]
    assert sent == ["FREQ=WEEKLY", "https://a.b", ["ann@example.org"]]


async def test_a_sync_names_its_accounts(open_planner):
    planner = await open_planner(modules=[Connector()])
    report = await planner.call("planner.calendar.sync")
    assert (report["accounts"], report["account_names"]) == (1, ["team"])
