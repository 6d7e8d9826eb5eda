"""What a device did while the planner was out of reach, and taking an answer back."""

from tests.story import HOUR, refused

DAEMON = {"planner": {"timezone": "Europe/Berlin", "head_start_s": 5}}


async def test_undo_rings_again_under_a_new_key_and_only_once(planner):
    reminder = await planner.add("remind me to stretch at 7am")
    await planner.run_until("Mon 07:00")
    answered = (await planner.done(reminder))["firing"]
    for _ in range(2):
        assert (await planner.call("planner.undo", firing=answered["id"]))["state"] == "open"
        await planner.clock.advance(2000)
    [ring] = await planner.call("planner.ringing")
    assert ring["key"] != answered["key"]
    assert [one["state"] for one in await planner.firings(reminder)].count("acked") == 1
    assert (await planner.call("planner.done", key=answered["key"]))["already"]
    with refused("bad_input", "nothing to undo"):
        await planner.call("planner.undo", key=ring["key"])


async def test_undo_restores_a_round_a_snooze_and_a_series_of_todos(planner):
    dose = await planner.add("remind me to take it every day at 7am")
    call = await planner.add("remind me to call at 7am")
    todo = await planner.add("todo water the plants every 3 days")
    await planner.run_until("Mon 07:00")
    await planner.snooze(call, minutes=30)
    for item in (dose, call, todo):
        firing = (await planner.done(item))["firing"]
        await planner.call(
            "planner.undo", {"key": firing["key"]} if firing else {"item": item["id"]}
        )
    await planner.clock.advance(2000)
    assert [ring["title"] for ring in await planner.call("planner.ringing")] == ["take it"]
    assert (await planner.upcoming())[:2] == ["Mon 07:30", "Tue 07:00"]
    assert [one["id"] for one in await planner.call("planner.list", kind="todo")] == [todo["id"]]


async def test_undo_of_a_meeting_that_has_begun_rings_nothing(planner):
    event = await planner.add("event standup today 7-8am")
    await planner.run_until("Mon 06:50")
    firing = (await planner.done(event))["firing"]
    await planner.run_until("Mon 07:05")
    assert (await planner.call("planner.undo", firing=firing["id"]))["state"] == "open"
    await planner.clock.advance(2000)
    assert await planner.call("planner.ringing") == []


async def test_times_are_read_as_of_the_typing_and_what_has_passed_rings_as_missed(planner):
    typed_at = planner.clock.now()
    await planner.clock.advance(20 * HOUR)
    for words in (
        "tea timer 10 min",
        "remind me to call at 9pm",
        "remind me to take it every day at 10pm",
        "todo send it today at 11pm",
    ):
        await planner.add(words, typed_at=typed_at)
    rings = await planner.call("planner.ringing")
    assert [(planner.text(ring["due_ms"]), ring["missed"]) for ring in rings] == [
        (f"Mon {time}", True) for time in ("06:10", "21:00", "22:00", "23:00")
    ]
    assert (await planner.add("todo taxes by tomorrow", typed_at=typed_at))["due"] == "2027-01-05"


async def test_a_saved_answer_has_a_start_over_late_rings_that_a_deck_held(open_planner):
    planner = await open_planner(config=DAEMON)
    for words in ("alarm 7am", "remind me to stretch at 7:30am"):
        await planner.add(words)
    answered, _ = (await planner.call("planner.upcoming", caller="deck"))["entries"]
    await planner.restart(at="Mon 08:00")
    await planner.clock.advance(4000)
    assert (await planner.call("planner.done", key=answered["key"]))["firing"]["unrung"]
    assert await planner.rings() == []
    await planner.clock.advance(1000)
    assert [ring["title"] for ring in await planner.events("planner.fired")] == ["stretch"]


async def test_a_late_ring_that_no_deck_held_does_not_wait(open_planner):
    planner = await open_planner(config=DAEMON)
    await planner.add("remind me to stretch at 7:30am")
    await planner.call("planner.upcoming")
    await planner.restart(at="Mon 08:00")
    assert len(await planner.call("planner.ringing")) == 1
