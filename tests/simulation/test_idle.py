import pytest

from tests.story import DAY


@pytest.mark.sqlite
async def test_an_idle_space_does_no_store_work(planner):
    await planner.add(title="Renew the passport", at="2027-06-01T09:00")
    await planner.add(kind="event", title="Fair", at="2027-06-02T09:00")
    await planner.call("notify.settings", enabled=True)
    await planner.call("notify.channel.set", name="screen", type="stdout")
    await planner.restart()
    await planner.clock.advance(2 * DAY)  # The first day ends with one look for records to purge.
    statements = []
    await planner.kernel._space.database.run(
        lambda store: store.db.set_trace_callback(statements.append)
    )
    await planner.clock.advance(28 * DAY)
    await planner.kernel.idle()
    assert statements == []
    await planner.titles()
    assert statements
