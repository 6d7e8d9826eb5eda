import asyncio
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from kernel_stub import Kernel, backup
from tests.story import refused

WRITER = """
import asyncio, sys
import kernel_stub.modules
from kernel_stub import Kernel
kernel_stub.modules.entry_points = lambda group: []
async def main():
    async with Kernel.open(sys.argv[1]) as kernel:
        while True:
            print((await kernel.call("tasks.request", {"title": "Dust"}))["id"], flush=True)
asyncio.run(main())
"""


def files(home):
    return {file.name: file.read_bytes() for file in home.iterdir()}


def scribble(space, start):
    with space.store.open("r+b") as store:
        store.seek(start)
        store.write(b"\xff" * 4096)


FAULTS = {
    "newer": (lambda space: space.sql("PRAGMA user_version = 2"), "format version 2"),
    "foreign": (lambda space: space.sql("PRAGMA application_id = 7"), "another program"),
    "read-only": (lambda space: space.store.chmod(0o400), "read-only"),
    "read-only home": (lambda space: space.home.chmod(0o500), "read-only"),
    "no header": (lambda space: scribble(space, 0), "damaged"),
    "bad page": (lambda space: scribble(space, 4096), "damaged"),
    "cut short": (lambda s: s.store.write_bytes(s.store.read_bytes()[:10_000]), "damaged"),
}


@pytest.mark.parametrize("fault", FAULTS)
async def test_an_unfit_store_is_refused_and_left_untouched(space, fault):
    await space.book()
    await space.close()
    spoil, words = FAULTS[fault]
    spoil(space)
    before = files(space.home)
    with refused("unavailable", words, str(space.home)):
        await space.open()
    assert files(space.home) == before


async def test_damage_in_a_large_store_is_reported_by_the_read_that_meets_it(space):
    transaction = space.own.transaction()
    for number in range(1000):
        transaction.create("book", {"title": f"<{number}>" + "x" * 3000})
    await space.own.gateway.save(transaction)
    await space.close()
    scribble(space, space.store.read_bytes().index(b"<500>") // 4096 * 4096)
    await space.open()
    with refused("unavailable", "damaged", "backup"):
        await space.titles()
    await space.book()
    assert ["damaged" in problem for problem in space.kernel.problems()] == [True]


async def test_a_home_that_is_a_file_is_refused(closed):
    closed.home.write_text("mine")
    with refused("unavailable", str(closed.home)):
        await closed.open()


async def test_a_store_that_another_program_has_locked_is_busy(space):
    await space.close()
    with closing(sqlite3.connect(space.store)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with refused("busy", "locked"):
            await space.open()


async def test_one_opener_holds_a_space_and_the_next_may_wait_its_turn(space):
    async def count(**kernel):
        async with Kernel.open(space.home, config={"kernel": kernel}) as second:
            return len((await second.call("tasks.list"))["tasks"])

    with refused("busy", "locked"):
        await count()
    waiting = asyncio.create_task(count(lock_wait_s=30))
    await space.call("tasks.request", title="Dust")
    await space.close()
    assert await waiting == 1
    with refused("unavailable", "closed"):
        await space.book()


async def test_two_spaces_in_one_process_share_nothing(space, tmp_path):
    await space.call("tasks.request", title="Dust")
    async with Kernel.open(tmp_path / "other") as other:
        assert await other.call("events.read") == {"events": [], "last_event": 0}


async def test_every_answered_write_survives_a_kill(closed):
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, closed.home], stdout=subprocess.PIPE, text=True
    ) as writer:
        try:
            answered = [writer.stdout.readline().strip() for _ in range(20)]
            with refused("busy"):
                await closed.open()
        finally:
            writer.kill()
        answered += writer.stdout.read().split()
    space = await closed.open()
    stored = [task["id"] for task in (await space.call("tasks.list", limit=10_000))["tasks"]]
    assert stored[: len(answered)] == answered
    events = (await space.call("events.read", limit=10_000))["events"]
    assert [event["payload"]["id"] for event in events] == stored


async def test_the_home_is_private_and_commits_are_durable(closed):
    closed.home.mkdir(0o755)
    space = await closed.open()
    await space.book()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in space.home.iterdir()}
    assert (stat.S_IMODE(space.home.stat().st_mode), modes) == (0o700, {0o600})
    ask = "SELECT * FROM pragma_journal_mode, pragma_synchronous"
    database = space.kernel._space.database
    assert await database.run(lambda batcher: batcher.db.execute(ask).fetchone()) == ("wal", 2)


async def test_a_write_that_sqlite_refuses_fails_only_its_own_caller(space):
    space.sql(
        "CREATE TRIGGER fault BEFORE INSERT ON records WHEN new.data LIKE '%\"3\"%' "
        "BEGIN SELECT RAISE(ABORT, 'no'); END"
    )
    batch = [space.own.transaction() for _ in range(7)]
    for number, transaction in enumerate(batch):
        transaction.create("book", {"title": str(number)})
    outcomes = await space.own.gateway.commit(batch)
    codes = [getattr(outcome, "code", None) for outcome in outcomes]
    assert codes == [None] * 3 + ["unavailable"] + [None] * 3
    assert await space.titles() == list("012456")
    assert [event["id"] for event in await space.events()] == [1, 2, 3, 4, 5, 6]


async def test_a_modules_malformed_write_is_not_taken_for_a_failing_disk(space):
    with refused("unavailable", "The log has the details"):
        await space.own.write("create", "book", ["Atlas"])
    assert space.kernel.problems() == []


async def test_a_full_disk_is_reported_until_a_write_succeeds(space):
    space.own.gateway.watch_writes((failing := []).append)
    await space.book("before")
    with space.full_disk(), refused("unavailable", "free space"):
        await space.book("during")
    assert len(space.kernel.problems()) == 1
    await space.book("after")
    assert (await space.titles(), space.kernel.problems()) == (["before", "after"], [])
    assert failing == [True, False]


async def test_a_backup_of_a_live_store_opens_as_a_space(space, tmp_path):
    await space.book("kept")
    backup(space.home, tmp_path / "copy.db")
    await space.book("later")
    await space.close()
    shutil.copy(tmp_path / "copy.db", space.store)
    assert await (await space.open()).titles() == ["kept"]


async def test_a_backup_that_cannot_be_made_says_why(space, tmp_path):
    with refused("bad_input", "the store itself"):
        backup(space.home, space.store)
    with refused("unavailable", "No such file"):
        backup(space.home, tmp_path / "absent" / "copy.db")
    with refused("not_found", "no store"):
        backup(tmp_path, tmp_path / "copy.db")


async def test_with_the_kernel_off_the_home_is_never_touched(closed):
    space = await closed.open(kernel={"enabled": False})
    assert await space.call("library.echo", words="hi") == {"words": "hi"}
    for tool in ("records.types", "tasks.list", "gate.list", "events.read", "tokens.list"):
        with refused("unavailable", "off"):
            await space.call(tool)
    assert not space.home.exists()
