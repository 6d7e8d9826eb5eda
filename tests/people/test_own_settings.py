"""A member's rings follow their own settings as soon as those change."""

import pytest


@pytest.mark.parametrize("change", [{"quiet": None}, {"timezone": "Australia/Sydney"}])
async def test_a_held_ring_comes_when_a_members_quiet_hours_no_longer_hold_it(planner, change):
    await planner.call("people.add", name="ann", quiet="22:00-07:00")
    await planner.add("remind me at 11pm to stretch", caller="person:ann")
    await planner.run_until("Mon 23:30")
    await planner.call("planner.settings", change, caller="person:ann")
    assert await planner.rings() == ["Mon 23:30"]
