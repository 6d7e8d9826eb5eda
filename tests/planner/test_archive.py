"""Whatever can be stored comes back whole. The fuzzer holds this for every field."""

import pytest

from tests.simulation.round_trip import round_trip
from vyre_planner.tools import archive


@pytest.mark.parametrize("at", ["1971-06-01T12:00", "1970-01-01T00:00:00Z", "1969-12-31T23:00Z"])
@pytest.mark.parametrize("kind", ["note", "todo", "event"])
async def test_a_time_near_1970_comes_back(open_planner, kind, at):
    first, second = await open_planner(), await open_planner()
    item = await first.add(kind=kind, title="Moon", at=at)
    assert await round_trip(first, second) == []
    assert (await second.get(item))["at"] == item["at"] == first.ms(at)


async def test_an_event_at_the_first_instant_comes_back(open_planner):
    first, second = await open_planner(), await open_planner()
    data = {"title": "Dawn", "starts_at": "1000-01-01T00:00:00Z", "time_zone": "America/Lima"}
    await first.call("records.create", type="event", data=data)
    assert await round_trip(first, second) == []


async def test_a_subtask_that_is_older_than_its_parent_comes_back(open_planner):
    first, second = await open_planner(), await open_planner()
    part = await first.add("todo buy paint")
    await first.run_until("Mon 07:00")
    await first.update(part, parent=(await first.add("todo paint the shed"))["id"])
    await second.run_until("Mon 08:00")
    assert await round_trip(first, second) == []


async def test_a_field_that_an_import_drops_is_noticed(open_planner, monkeypatch):
    first, second = await open_planner(), await open_planner()
    await first.add("alarm 7am", list="Work")
    read = archive._stored_in
    monkeypatch.setattr(archive, "_stored_in", lambda row: read(row) | {"list": None})
    assert "list was 'Work', is None" in (await round_trip(first, second))[0][1]


@pytest.mark.parametrize("wall", [None, "09:00"])
async def test_a_record_whose_time_and_date_are_far_apart_comes_back(planner, open_planner, wall):
    data = {"title": "x", "at": "1971-06-01T00:00:00Z", "date": "2027-03-28", "wall": wall}
    record = await planner.call("records.create", type="reminder", data=data)
    other, rows = await open_planner(), (await planner.call("archive.export"))["items"]
    assert (await other.call("archive.import", format=1, items=rows))["skipped"] == []
    assert await other.get(record) | {"revision": 0} == await planner.get(record) | {"revision": 0}
