import asyncio
import json
from importlib.metadata import entry_points
from types import SimpleNamespace

import pytest

from tests.conformance.probe import BOOK, Probe, Words
from tests.story import refused
from vyre_planner.host import hookimpl, hookspec

CARD = {"name": "card", "fields": {"book": {"type": "link", "target": "book", "required": True}}}


class Misspelt(Probe):
    @hookimpl
    def vyre_strat(self):
        pass


def changed(**manifest):
    probe = Probe("odd")
    probe.manifest |= manifest
    return probe


async def crash(*_):
    raise RuntimeError("No shelves")


FAULTS = {
    "No shelves": lambda: Probe("odd", start=crash),
    "Did you mean 'vyre_start'": lambda: Misspelt("odd"),
    "unknown field `tool`": lambda: changed(tool=[]),
    "needs host version 2": lambda: changed(host=2),
    "'records.get' is taken": lambda: changed(tools=[{"name": "records.get"}]),
    "'book' is taken": lambda: Probe("odd", types=[BOOK]),
    "'card' is taken": lambda: Probe("odd", types=[CARD, CARD]),
    "no field 'x'": lambda: Probe("odd", types=[CARD | {"indexes": [{"fields": ["x"]}]}]),
    "did not add odd.more": lambda: changed(
        tools=[{"name": f"odd.{name}"} for name in ("echo", "open", "more")]
    ),
}


@pytest.mark.parametrize("words", FAULTS)
async def test_a_module_that_fails_is_reported_and_leaves_the_others_running(closed, words):
    space = await closed.open(FAULTS[words](), Probe("later"), odd={"key": 1})
    (problem,) = space.kernel.problems()
    assert words in problem
    assert await space.call("later.echo", words="hi") == {"words": "hi"}
    assert "odd.echo" not in [tool["name"] for tool in space.kernel.tools()]


async def test_modules_that_need_each_other_both_start(closed):
    space = await closed.open(a := Probe("a", tools=["b.echo"]), Probe("b", tools=["a.echo"]))
    assert await a.context.call("b.echo", {"words": "hi"}) == {"words": "hi"}
    assert space.kernel.problems() == []


async def test_the_tools_of_a_module_that_failed_say_why(closed):
    space = await closed.open(Probe("odd", start=crash))
    with refused("unavailable", "No shelves"):
        await space.call("odd.echo")


async def test_a_tool_that_crashes_gives_a_code_and_no_details(space):
    space.own.context.add_tool("library.echo", Words, crash)
    with refused("unavailable", "library.echo failed with RuntimeError. The log"):
        await space.call("library.echo")


async def test_modules_are_found_through_entry_points(closed, tmp_path, monkeypatch):
    (tmp_path / "found_module.py").write_text(
        "from tests.conformance.probe import Probe\nplugin = Probe('found')"
    )
    (info := tmp_path / "found-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: found\nVersion: 1")
    (info / "entry_points.txt").write_text(
        "[vyre.modules]\nfound = found_module:plugin\nlost = lost_module"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(
        "kernel_stub.modules.entry_points",
        lambda group: [entry for entry in entry_points(group=group) if entry.dist.name == "found"],
    )
    space = await closed.open()
    assert await space.call("found.echo", words="hi") == {"words": "hi"}
    assert ["lost_module" in problem for problem in space.kernel.problems()] == [True]


async def test_a_module_offers_hooks_of_its_own_to_other_plugins(closed):
    class Asks(Probe):
        @hookimpl
        def vyre_hookspecs(self):
            return SimpleNamespace(shelf_colour=hookspec(lambda shelf: None))

    class Answers:
        @hookimpl
        def shelf_colour(self, shelf):
            return f"{shelf} is red"

    await closed.open(Answers(), asks := Asks("asks"))
    assert asks.context.hooks.shelf_colour(shelf="top") == ["top is red"]


async def test_idle_waits_for_spawned_work_and_for_what_that_spawns(space):
    async def work():
        await asyncio.sleep(0)
        space.own.context.spawn(space.book())

    space.own.context.spawn(work())
    await space.kernel.idle()
    assert space.own.gateway.last_event == 1


def kit(home, text):
    home.mkdir(exist_ok=True)
    (home / "kit.json").write_text(text)
    return ["kit.json"]


def cards(**more):
    return json.dumps({"name": "cards", "needs": {"kernel": {"types": [CARD | more]}}})


async def test_a_kit_may_grow_or_be_left_out_and_keeps_its_records(closed):
    space = await closed.open(kits=kit(closed.home, "\ufeff" + cards()))
    book = await space.book()
    card = await space.call("records.create", type="card", data={"book": book["id"]})
    await space.open()
    assert (await space.on("links", book))["records"] == []
    await space.open(kits=kit(space.home, cards(indexes=[{"fields": ["book"]}])))
    page = await space.call("records.list", type="card", where={"book": book["id"]})
    assert page["records"] == [card]


async def test_a_record_whose_required_link_was_purged_can_still_be_edited(closed):
    fields = CARD["fields"] | {"note": {"type": "text"}}
    space = await closed.open(kits=kit(closed.home, cards(fields=fields)))
    book = await space.book()
    card = await space.call("records.create", type="card", data={"book": book["id"], "note": "a"})
    await space.on("delete", book)
    await space.clock.advance(31 * 86_400_000)
    assert (await space.on("update", card, data={"note": "b"}))["data"] == {"note": "b"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "kit.json"),
        ('{"name": "cards",}', "trailing comma"),
        ('{"name": "cards", "events": ["a.b"]}', "no code"),
        (cards(name="event"), "'event' is taken"),
        (cards(name="it's"), "types[0].name"),
        (cards(fields={"on": {"type": "date"}}), "'date'"),
    ],
)
async def test_a_bad_kit_stops_the_opening_and_names_the_cause(closed, text, words):
    with refused("bad_input", "kit.json", words):
        await closed.open(kits=kit(closed.home, text))
