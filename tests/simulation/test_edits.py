"""Changing one thing changes nothing else, whatever the item and whatever it has been through."""

from random import Random

import pytest

from kernel_stub import KernelError
from tests.simulation.disk import Disk
from tests.story import DAY, HOUR

RULES = [
    {"every": "day"},
    {"every": "day", "count": 12},
    {"every": "day", "interval": 3, "until": "2027-04-10"},
    {"every": "weekday"},
    {"every": "week", "days": [1, 4], "count": 7},
    {"every": "week", "interval": 2},
    {"every": "month", "day": 31},
    {"every": "month", "nth": -1, "days": [5]},
    {"rrule": "FREQ=WEEKLY;BYDAY=TU,SA;COUNT=9"},
]
# None of these says when a round is.
OTHER_FIELDS = {
    "title": "Renamed",
    "body": "More",
    "list": "Elsewhere",
    "tags": ["new"],
    "priority": 3,
    "pinned": True,
    "project": "Moon",
    "where": "Upstairs",
    "url": "https://example.org/",
    "escalate_after": 600,
    "escalate_max": 50,
    "stale_after": 90,
    "quiet": "off",
    "alerts": [2880, 45],
}
BOOKKEEPING = {"updated", "revision", "next", "next_fire", "warning"}
TIME_OF_DAY = {"wall", "at", "date", "end", "round", "repeat", "repeat_text", "exceptions"}


@pytest.fixture
async def planner(open_planner):
    with Disk().mounted():
        yield await open_planner(start="2027-03-10 12:00")  # Berlin's clocks change on the 28th.


async def entries(planner, item):
    """Its rounds from tomorrow on."""
    span = {"from": planner.text(planner.clock.now() + DAY, "%Y-%m-%d"), "to": "2027-07-01"}
    agenda = await planner.call("planner.agenda", span)
    return [entry for entry in agenda["entries"] if entry["item"] == item["id"]]


async def lived_in(planner, random):
    """A repeat that may start later, may have rung, and may have skipped and moved rounds."""
    first = planner.ms("2027-03-11 09:00") + random.choice([0, 1, 7]) * DAY
    kind = random.choice(["alarm", "reminder", "event"])
    fields = {"kind": kind, "title": "x", "at": first, "repeat": random.choice(RULES)}
    item = await planner.add(**fields, body="Some", tags=["old"], alerts=[60])
    await planner.clock.advance(random.choice([0, 22, 70]) * HOUR)
    for ring in await planner.call("planner.ringing"):
        await planner.call("planner.done", key=ring["key"])
    skipped, moved = random.sample((await entries(planner, item))[:4], 2)
    if random.random() < 0.7:
        await planner.done(item, round=skipped["round"], skip=True)
    if random.random() < 0.7:
        await planner.update(item, round=moved["round"], at=moved["at"] + 5 * HOUR, title="Moved")
    return await planner.get(item)


def differing(old, new):
    return {name for name in old | new if old.get(name) != new.get(name)} - BOOKKEEPING


@pytest.mark.parametrize("seed", range(8))
async def test_a_field_changes_alone(planner, seed):
    random = Random(seed)
    item = await lived_in(planner, random)
    times = [(entry["round"], entry["at"]) for entry in await entries(planner, item)]
    for name in random.sample(list(OTHER_FIELDS), 8):
        try:
            await planner.update(item, **{name: OTHER_FIELDS[name]})
        except KernelError as error:
            assert name in ("where", "url") and item["kind"] != "event", error
            continue
        old, item = item, await planner.get(item)
        assert differing(old, item) == {name}
        assert [(entry["round"], entry["at"]) for entry in await entries(planner, item)] == times


@pytest.mark.parametrize("seed", range(16))
async def test_a_new_hour_keeps_the_dates_the_skips_the_moves_and_the_count(planner, seed):
    random = Random(seed)
    item, hour = await lived_in(planner, random), random.choice(["06:15", "21:45"])
    expected = [
        planner.text(entry["at"], "%F %H:%M" if entry["title"] == "Moved" else f"%F {hour}")
        for entry in await entries(planner, item)
    ]
    rung = len(await planner.rings())
    await planner.update(item, wall=hour)
    assert [planner.text(e["at"], "%F %H:%M") for e in await entries(planner, item)] == expected
    assert differing(item, await planner.get(item)) <= TIME_OF_DAY
    assert len(await planner.rings()) == rung


@pytest.mark.parametrize("seed", range(8))
async def test_one_round_changes_alone(planner, seed):
    random = Random(seed)
    item = await lived_in(planner, random)
    before = await entries(planner, item)
    one = random.choice([entry for entry in before if entry["title"] == "x"])
    await planner.update(item, round=one["round"], at=one["at"] + HOUR)
    after = await entries(planner, item)
    assert [entry["round"] for entry in after if entry not in before] == [one["round"]]
    assert [entry for entry in before if entry not in after] == [one]
    await planner.update(item, round=one["round"], reset=True)
    assert await entries(planner, item) == before
    assert differing(item, await planner.get(item)) == set()


@pytest.mark.parametrize("seed", range(12))
async def test_a_split_that_changes_the_title_keeps_every_time(planner, seed):
    random = Random(seed)
    item = await lived_in(planner, random)
    before = await entries(planner, item)
    split = random.choice([entry["round"] for entry in before[:5] if entry["title"] == "x"])
    later = await planner.update(item, round=split, following=True, title="Later")
    after = await entries(planner, later)
    after += await entries(planner, item) if later["id"] != item["id"] else []
    assert sorted(entry["at"] for entry in after) == [entry["at"] for entry in before]
    assert all(entry["title"] != "x" for entry in after if entry["round"] >= split)


@pytest.mark.parametrize("kind", ["alarm", "reminder", "event"])
@pytest.mark.parametrize("days_ahead", [1, 8, 20])
async def test_a_new_rule_keeps_the_start_and_the_weekday(planner, kind, days_ahead):
    first = planner.ms(f"2027-03-{10 + days_ahead} 09:00")
    item = await planner.add(kind=kind, title="x", at=first, repeat={"every": "week"})
    await planner.update(item, repeat={"every": "week", "interval": 2})
    days = [planner.text(entry["at"], "%a %H:%M") for entry in await entries(planner, item)]
    assert set(days) == {planner.text(first)}
    await planner.update(item, repeat={"every": "day"})
    assert (await entries(planner, item))[0]["at"] == first
