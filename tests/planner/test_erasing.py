"""`planner.delete {erase: true}`: the words are in no answer, no backup made later, and no file."""

import sqlite3
from contextlib import closing
from random import Random

import pytest

from kernel_stub.context import Context
from tests.conformance.probe import Probe
from tests.dav.client import todo
from tests.dav.conftest import Served
from tests.notify.ward import Ward
from tests.story import DAY, HOUR, MINUTE, refused

WORD = "zebrafish"
WORDS = {"title": f"see {WORD}", "body": f"{WORD} " * 2000, "tags": [WORD], "project": WORD}
AT = {"at": "2027-01-04T07:00"}
KINDS = {
    "note": {"list": WORD},
    "reminder": {"repeat": "every day", "wall": "07:00", "meta": {"about": WORD}},
    "todo": AT | {"where": WORD, "url": f"https://example.org/{WORD}"},
    "event": AT | {"where": WORD, "repeat": "every day"},
    "task": AT,
}


async def traces(planner):
    """The files that hold the word. A backup shows what PostgreSQL has, but for its dead rows."""
    await planner.kernel.backup(planner.home / "copy.db")
    return [file.name for file in planner.home.iterdir() if WORD.encode() in file.read_bytes()]


async def erase(planner, item, **fields):
    return await planner.call("planner.delete", item=item["id"], erase=True, **fields)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_deleted", [False, True])
async def test_nothing_is_left_of_an_erased_item(open_planner, kind, is_deleted):
    planner = await open_planner(config={"jobs": {"commands": {"person": "cat"}}})
    other = await planner.add("note the rest stays")
    item = await planner.add(kind=kind, idempotency_key=WORD, **WORDS | KINDS[kind])
    if item["repeat"]:
        await planner.update(item, round="2027-01-05T07:00", title=f"other {WORD}")
    await planner.clock.advance(DAY + HOUR)
    await planner.kernel.idle()
    assert await planner.titles(search=WORD, state="all") and await traces(planner)
    if is_deleted:
        await planner.call("planner.delete", item=item["id"])

    assert await erase(planner, item) == {"removed": item["id"], "erased": True}
    assert await traces(planner) == [] and WORD not in str(await planner.log())
    assert [one["item"] for one in await planner.events("planner.removed")] == [item["id"]]
    assert await planner.call("planner.ringing") == await planner.upcoming() == []
    assert await planner.titles(search=WORD, state="all") == []
    assert await planner.titles(deleted=True, state="all") == []
    assert [row["id"] for row in (await planner.call("archive.export"))["items"]] == [other["id"]]
    assert "the rest stays" in str(await planner.log())
    await planner.restart()
    for tool, more in (("planner.get", {}), ("planner.delete", {"restore": True})):
        with refused("not_found"):
            await planner.call(tool, item=item["id"], **more)
    assert (await erase(planner, item))["erased"]


async def test_subtasks_and_earlier_rounds_go_too(planner):
    first = await planner.add(f"todo feed the {WORD} every day")
    await planner.add(title=f"buy {WORD} food", parent=first["id"])
    dropped = await planner.add(title=f"name the {WORD}", parent=first["id"])
    await planner.call("planner.delete", item=dropped["id"])
    await planner.done(first)
    [latest] = [one for one in await planner.call("planner.list") if not one["parent"]]
    await erase(planner, latest)
    assert await traces(planner) == [] and await planner.titles(state="all") == []


@pytest.mark.parametrize("kind", ["note", "event"])
async def test_the_title_of_a_purged_item_is_taken_from_the_log(planner, kind):
    item = await planner.add(kind=kind, **WORDS | KINDS[kind])
    await planner.call("planner.delete", item=item["id"])
    await planner.clock.advance(31 * DAY)
    assert WORD in str(await planner.log())
    with refused("not_found"):
        await erase(planner, item, caller="mcp")
    await erase(planner, item)
    assert await traces(planner) == []


async def test_a_channels_refusal_and_a_held_fallback_go(tmp_path):
    ward = await Ward(tmp_path / "home").start()
    try:
        await ward.channel("echo", type="exec", command="ls -- {message}", label=True)
        await ward.channel("last", type="stdout")
        await ward.set(enabled=True, fallback="last", max_attempts=1)
        [item] = await ward.ring(WORD)
        await ward.wait(10 * MINUTE)
        assert WORD in str(await ward.deliveries()) and WORD in str(await ward.call("gate.list"))
        await erase(ward, item)
        assert await traces(ward) == [] and await ward.call("gate.list") == {"held": []}
        assert "pending" not in await ward.states()
    finally:
        await ward.stop()


async def test_an_import_forgets_it_and_a_phone_is_told_to_delete_it(planner):
    served = await Served(planner).start()
    try:
        phone = await served.client()
        await planner.call("ical.import", text=todo("a", f"imported {WORD}"))
        await phone.make("pets/", "Pets", "VTODO")
        for path in ("pets/b.ics", "todos/b.ics"):  # A move, whose DELETE has yet to come.
            await phone.put(path, todo("b", f"uploaded {WORD}", f"X-NOTE:{WORD}"))
        before = await phone.sync("todos/")
        for item in await planner.call("planner.list"):
            await erase(planner, item)
        assert await traces(planner) == []
        assert await phone.sync("todos/", before.token) == dict.fromkeys(before) != {}
        assert await phone.titles("pets/") == [] and await traces(planner) == []
        await phone.put("todos/b.ics", todo("b", "new"))
        await planner.call("ical.import", text=todo("a", "again"))
        assert sorted(await planner.titles()) == ["again", "new"]
    finally:
        await served.close()


@pytest.mark.sqlite
async def test_no_page_keeps_a_stale_copy_of_a_row_that_has_moved(planner):
    random = Random(1)
    items = [await planner.add(kind="note", title=f"{WORD} {n} ") for n in range(100, 200)]
    for _ in range(300):
        await planner.update(random.choice(items), body="x" * random.randint(1, 900))
    for item in items:
        await erase(planner, item)
        files = planner.home.glob("space.db*")
        assert not any(item["title"].encode() in file.read_bytes() for file in files)


async def test_who_may_erase(planner):
    agent = "mcp:agent:kit"
    await planner.call("planner.settings", trusted_agents=["kit"])
    await planner.call("people.add", name="ann")
    mine = await planner.add("todo mine")
    its = await planner.add(f"todo {WORD}", caller=agent)
    hers = await planner.add(f"todo {WORD}", caller="person:ann")
    with refused("denied", "not erase"):
        await erase(planner, mine, caller=agent)
    for item, caller in ((mine, "person:ann"), (hers, "cli"), ({"id": "nothinghere2"}, "cli")):
        with refused("not_found"):
            await erase(planner, item, caller=caller)
    with refused("bad_input", "restore"):
        await erase(planner, mine, restore=True)
    with refused("version_conflict"):
        await erase(planner, mine, revision=7)
    await erase(planner, its, caller=agent)
    await erase(planner, hers, caller="person:ann")
    assert (await planner.titles(), await traces(planner)) == (["mine"], [])


async def test_an_erasure_that_is_cut_short_is_finished_at_the_next_opening(open_planner):
    async def fail(items):
        raise OSError("The power is cut.")

    keeper = Probe("keeper")
    planner = await open_planner(modules=[keeper])
    keeper.context.on_erase(fail)
    with refused("unavailable"):
        await erase(planner, await planner.add(f"note {WORD}"))
    assert await traces(planner)
    await planner.restart()
    assert await traces(planner) == []


@pytest.mark.sqlite
async def test_a_reader_of_the_file_holds_it_up_and_the_caller_is_told(planner, monkeypatch):
    monkeypatch.setattr("kernel_stub.erasing._PATIENCE_S", 0)
    item = await planner.add(f"note {WORD}")
    with closing(sqlite3.connect(planner.home / "space.db")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM events")
        with refused("busy", "Erase it again"):
            await erase(planner, item)
    await erase(planner, item)
    assert await traces(planner) == []


async def test_a_host_that_can_neither_erase_nor_prune_refuses_and_rings(open_planner, monkeypatch):
    later = ("mark_erased", "on_erase", "finish_erasing", "on_prune", "keep_log_after", "purge")
    older = type(
        "Context", (), {n: v for n, v in vars(Context).items() if n not in (*later, "__dict__")}
    )
    monkeypatch.setattr("kernel_stub.modules.Context", older)
    planner = await open_planner()
    alarm = await planner.add("alarm 7am")
    with refused("unavailable", "cannot erase", "nothing was changed"):
        await erase(planner, alarm)
    await planner.clock.advance(HOUR)
    assert (await planner.rings(), planner.kernel.problems()) == (["Mon 07:00"], [])
