"""Done, snooze and dismiss, and all else that ends a ring."""

import asyncio

import pytest

from tests.story import DAY, HOUR, MINUTE, refused


@pytest.fixture
async def daily(planner):
    """A daily alarm whose Monday round is ringing."""
    alarm = await planner.add("alarm 7am every day", escalate_max=0)
    await planner.run_until("Mon 07:00")
    return alarm


def key_at(planner, item, when):
    return f"planner-{item['id']}-{planner.ms(when) // 1000}"


@pytest.mark.parametrize("way", ["item", "firing", "key"])
async def test_the_first_answer_wins(planner, way):
    await planner.add("alarm 7am")
    await planner.run_until("Mon 07:00")
    [ring] = await planner.call("planner.ringing")
    first, second = await asyncio.gather(
        planner.call("planner.done", {way: ring[way]}, caller="deck"),
        planner.call("planner.snooze", {way: ring[way]}),
    )
    assert "already" not in first and second["already"]
    assert second["item"]["state"] == "done"
    assert (second["firing"]["action"], second["firing"]["by"]) == ("done", "deck")
    await planner.clock.advance(DAY)
    assert await planner.rings() == ["Mon 07:00"]
    named = {name: ring[name] for name in ("firing", "key", "item", "due", "due_ms")}
    assert await planner.events("planner.acked") == [named | {"action": "done", "by": "deck"}]


async def test_done_finishes_a_one_off_before_it_rings(planner):
    alarm = await planner.add("alarm 7am")
    answer = await planner.done(alarm)
    assert (answer["item"]["state"], answer["firing"]) == ("done", None)
    await planner.clock.advance(DAY)
    assert await planner.rings() == []


async def test_a_second_tap_never_cancels_the_next_dose(planner, daily):
    await planner.done(daily)
    assert (await planner.done(daily))["already"]
    assert await planner.upcoming() == ["Tue 07:00", "Wed 07:00"]


async def test_skip_passes_over_the_next_round(planner, daily):
    await planner.done(daily)
    await planner.done(daily, skip=True)
    await planner.run_until("Wed 08:00")
    assert await planner.rings() == ["Mon 07:00", "Wed 07:00"]


async def test_a_snooze_is_a_new_firing_and_leaves_tomorrow_alone(planner, daily):
    answer = await planner.snooze(daily)
    assert answer["until"] == answer["item"]["snooze_until"] == planner.ms("Mon 07:09")
    assert await planner.upcoming() == ["Mon 07:09", "Tue 07:00", "Wed 07:00"]
    await planner.run_until("Mon 07:09")
    [ring] = await planner.call("planner.ringing")
    assert (ring["key"], ring["ring"]) == (key_at(planner, daily, "Mon 07:09"), 1)


async def test_a_snooze_onto_a_round_is_one_firing(planner, daily):
    await planner.snooze(daily, minutes=1440)
    await planner.run_until("Tue 08:00")
    assert await planner.rings() == ["Mon 07:00", "Tue 07:00"]
    assert len(await planner.firings(daily)) == 2


async def test_a_snooze_until_a_time_that_has_passed_rings_at_once(planner, daily):
    await planner.run_until("Mon 07:30")
    await planner.snooze(daily, until=planner.ms("Mon 07:10"))
    assert await planner.rings() == ["Mon 07:00", "Mon 07:30"]


async def test_done_answers_a_snoozed_round(planner, daily):
    await planner.snooze(daily)
    assert "already" not in await planner.done(daily)
    assert await planner.upcoming() == ["Tue 07:00", "Wed 07:00"]


async def test_a_new_time_cancels_a_snooze(planner):
    alarm = await planner.add("alarm 7am")
    await planner.run_until("Mon 07:00")
    await planner.snooze(alarm)
    await planner.update(alarm, at="9am")
    assert await planner.upcoming() == ["Mon 09:00"]


async def test_snoozing_one_round_and_moving_another_leaves_the_rule(open_planner):
    planner = await open_planner(start="2027-01-05 12:00", tz="Africa/Nairobi")
    item = await planner.add("remind me to read every day at 21:00", escalate_max=0)
    await planner.run_until("Tue 21:00")
    await planner.snooze(item, minutes=45)
    await planner.update(item, wall="19:00", once=True)
    await planner.restart()
    await planner.run_until("Thu 22:00")
    assert await planner.rings() == ["Tue 21:00", "Tue 21:45", "Wed 19:00", "Thu 21:00"]


async def test_dismiss_cancels_a_one_off_and_leaves_a_todo_open(planner):
    items = [await planner.add(kind=kind, title=kind, at="7am") for kind in ("alarm", "todo")]
    await planner.run_until("Mon 07:00")
    answers = [await planner.dismiss(item) for item in items]
    assert [answer["item"]["state"] for answer in answers] == ["cancelled", "open"]
    assert await planner.call("planner.ringing") == []


async def test_with_nothing_ringing_there_is_nothing_to_snooze_or_dismiss(planner):
    alarm = await planner.add("alarm 7am")
    for answer in (planner.snooze, planner.dismiss):
        with refused("bad_input", "neither ringing nor snoozed"):
            await answer(alarm)


@pytest.mark.parametrize("minutes", [0, 10_081])
async def test_a_snooze_has_limits(planner, daily, minutes):
    with refused("bad_input", "10,080"):
        await planner.snooze(daily, minutes=minutes)
    assert len(await planner.call("planner.ringing")) == 1


async def test_a_moment_answered_by_key_never_rings(planner):
    alarm = await planner.add("alarm 7am every day", escalate_max=0)
    await planner.call("planner.done", key=key_at(planner, alarm, "Tue 07:00"))
    [ack] = await planner.events("planner.acked")
    assert ack["unrung"] is True
    await planner.restart()
    await planner.run_until("Wed 08:00")
    assert await planner.rings() == ["Mon 07:00", "Wed 07:00"]


async def test_a_key_that_is_no_moment_is_not_found(planner, daily):
    for key in (key_at(planner, daily, "Tue 07:01"), "planner-aaaaaaaaaaaa-1", "nonsense"):
        with refused("not_found", key):
            await planner.call("planner.done", key=key)


async def test_an_answer_to_a_superseded_firing_changes_nothing(planner, daily):
    key = key_at(planner, daily, "Mon 07:00")
    await planner.run_until("Tue 07:00")
    assert (await planner.call("planner.done", key=key))["already"]
    assert len(await planner.call("planner.ringing")) == 1


@pytest.mark.parametrize(
    ("tool", "fields", "action"),
    [
        ("planner.delete", {}, "dismiss"),
        ("planner.update", {"paused": True}, "dismiss"),
        ("planner.update", {"wall": "08:00"}, "dismiss"),
        ("planner.update", {"state": "done"}, "done"),
    ],
)
async def test_devices_are_told_to_drop_a_ring_that_a_change_ends(
    planner, daily, tool, fields, action
):
    await planner.call(tool, fields, item=daily["id"])
    assert [ack["action"] for ack in await planner.events("planner.acked")] == [action]
    assert await planner.call("planner.ringing") == []


async def test_a_new_title_leaves_the_ring(planner, daily):
    await planner.update(daily, title="Up")
    assert [ring["title"] for ring in await planner.call("planner.ringing")] == ["Up"]


async def test_resuming_rings_none_of_the_rounds_between(planner, daily):
    await planner.update(daily, paused=True)
    await planner.run_until("Wed 07:30")
    await planner.update(daily, paused=False)
    await planner.run_until("Thu 07:30")
    assert await planner.rings() == ["Mon 07:00", "Thu 07:00"]


async def test_a_pause_ends_by_itself_on_its_date(planner, daily):
    await planner.update(daily, paused="2027-01-14")
    await planner.run_until("2027-01-14 08:00")
    assert await planner.rings("%d %H:%M") == ["04 07:00", "14 07:00"]
    assert (await planner.get(daily))["paused"] is None


async def test_restoring_rings_none_of_the_rounds_between(planner, daily):
    removed = await planner.call("planner.delete", item=daily["id"])
    assert removed == {"removed": daily["id"], "restore_until": planner.clock.now() + 30 * DAY}
    await planner.clock.advance(DAY + HOUR)
    await planner.call("planner.delete", item=daily["id"], restore=True)
    await planner.clock.advance(DAY)
    assert await planner.rings() == ["Mon 07:00", "Wed 07:00"]


async def test_a_reminder_from_done_counts_from_the_answer(planner):
    rule = {"every": "hour", "interval": 6, "from": "done"}
    item = await planner.add(title="dose", at="07:00", repeat=rule)
    await planner.clock.advance(HOUR + 20 * MINUTE)
    await planner.done(item)
    assert await planner.upcoming() == ["Mon 13:20"]
