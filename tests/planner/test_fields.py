"""Each declared field is stored, shown, announced and exported, for each kind that has it."""

import pytest

from tests.story import HOUR
from vyre_planner.manifest import read_manifest
from vyre_planner.model.fields import SetBy
from vyre_planner.model.item import FIELDS, Kind

# A field that is not listed here takes the first of `ANY` that it accepts.
SAMPLES = {
    "paused": "2027-02-01",
    "quiet": "22:00-07:00",
    "tz": "Asia/Tokyo",
    "wall": "09:15",
    "date": "2027-03-01",
    "at": 1_803_900_000_000,
    "end": 1_803_900_000_000,
    "duration_ms": 2 * HOUR,
    "repeat": {"every": "day"},
    "alerts": [60],
    "hidden_until": "2027-02-01",
}
ANY = {str: "word", int: 2, bool: True, list: ["word"], dict: {"a": 1}}
# These need another item or person, or mean nothing for the kind, and have tests of their own.
LINKS = {"parent", "waits_on", "rotate"}
TIMELESS = {Kind.NOTE: {"repeat"}, Kind.TIMER: {"repeat", "at", "date", "wall", "paused"}}


def settable(kind):
    return [
        name
        for name, field in FIELDS.items()
        if field.set_by in (SetBy.CALLER, SetBy.SCHEDULE)
        and kind in (field.kinds or Kind)
        and name not in LINKS | TIMELESS.get(kind, set())
    ]


def sample(name, item):
    if name in SAMPLES:
        return SAMPLES[name]
    takes = str(FIELDS[name].value.takes)
    value = next(ANY[type] for type in (list, dict, bool, int, str) if type.__name__ in takes)
    return not item[name] if value is True else value


@pytest.mark.parametrize("kind", Kind)
async def test_every_field_survives_a_restart_and_an_export(open_planner, kind):
    planner, other = await open_planner(), await open_planner()
    changed = {}
    for name in settable(kind):
        item = await planner.add(kind=kind.value, title="x", at="tomorrow 8am")
        value = sample(name, item)
        changed[item["id"]] = answer = await planner.update(item, **{name: value})
        assert answer[name] != item[name], name
        if name != "repeat":
            assert answer[name] == value, name
        told = (await planner.events("planner.changed"))[-1]
        assert told["item"] == item["id"] and {name, "end"} & {*told["fields"]}, name

    await planner.restart()
    exported = await planner.call("archive.export")
    assert (await other.call("archive.import", exported))["skipped"] == []
    for answer in changed.values():
        for found in (await planner.get(answer), await other.get(answer)):
            assert {n: found[n] for n in FIELDS if n in found} == {
                n: answer[n] for n in FIELDS if n in answer
            }


@pytest.mark.parametrize("type", ["reminder", "note"])
def test_the_manifest_has_a_place_for_each_field(type):
    types = {one["name"]: one for one in read_manifest("planner")["needs"]["kernel"]["types"]}
    kind = Kind(type)
    assert set(settable(kind)) - set(types[type]["fields"]) == set()
