"""The agenda's free times."""

from tests.story import refused


async def free(planner, minutes, **span):
    found = await planner.call("planner.agenda", span, free=minutes)
    return [f"{planner.text(gap['start'])}-{planner.text(gap['end'])}" for gap in found["free"]]


async def test_free_times_lie_outside_events_quiet_hours_and_the_past(planner):
    await planner.call("planner.settings", quiet="22:00-07:00")
    for text in ("event a today 9-10am", "event b today 9:30-11am", "event c today 11:20am-1pm"):
        await planner.add(text)
    await planner.add("remind me at 3pm to take no time")
    assert await free(planner, 30) == ["Mon 07:00-Mon 09:00", "Mon 13:00-Mon 22:00"]
    assert "Mon 11:00-Mon 11:20" in await free(planner, 20)
    await planner.run_until("Mon 14:10")
    assert await free(planner, 30, to="tomorrow") == ["Mon 14:10-Mon 22:00", "Tue 07:00-Tue 22:00"]
    with refused("bad_input", "only one"):
        await planner.call("planner.agenda", free=30, busy=True)


async def test_quiet_hours_keep_their_wall_times_when_the_clocks_change(planner):
    await planner.call("planner.settings", quiet="22:00-07:00")
    found = await free(planner, 30, **{"from": "2027-03-27", "to": "2027-03-28"})
    assert found == ["Sat 07:00-Sat 22:00", "Sun 07:00-Sun 22:00"]
