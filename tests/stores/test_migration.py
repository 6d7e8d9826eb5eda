"""A whole Space moves between stores, and at no moment can two copies ring."""

import json
from contextlib import suppress
from functools import partialmethod

import pytest

import kernel_stub
from kernel_stub import KernelError
from kernel_stub.store.migration import migrate
from kernel_stub.store.places import HomeFile
from kernel_stub.store.postgres.place import InDatabase
from tests.postgres import PASSWORD
from tests.promises import stores
from tests.story import Story, refused


async def contents(story, **kernel):
    await story.start(passive=True, **kernel)
    try:
        items = await story.call("planner.list", state="all")
        return await story.log(), [await story.call("planner.get", item=i["id"]) for i in items]
    finally:
        await story.stop()


@pytest.fixture
def released(tmp_path):
    return stores.load((stores.SAMPLES / "1.sql").read_text("utf-8"), tmp_path / "home")


def use(story, database):
    (story.home / "config.toml").write_text(f'[kernel]\ndatabase = "{database}"\n')


async def test_a_released_store_goes_there_and_back_whole(released, database):
    before = await contents(released)
    migrate(released.home, database)
    with refused("unavailable", "has moved to", "--revive"):
        await released.start()
    use(released, database)
    assert await contents(released) == before
    await released.start()
    await released.add("alarm 7am", title="made there")
    await released.stop()
    there = await contents(released)
    assert migrate(released.home, "sqlite").kept.exists()
    with refused("unavailable", "has moved to"):
        await released.start()
    use(released, "sqlite")
    assert await contents(released) == there != before


class Killed(BaseException):
    pass


@pytest.mark.parametrize("to_the_file", [False, True])
@pytest.mark.parametrize("steps", range(3))
async def test_a_migration_that_is_cut_short_is_finished_by_the_next(
    released, database, monkeypatch, to_the_file, steps
):
    before, (source, target) = await contents(released), ("sqlite", database)
    if to_the_file:
        migrate(released.home, database)
        source, target = target, source
    use(released, source)
    left = iter(range(steps))

    def set_mark(place, real, mark):
        if next(left, None) is None:
            raise Killed
        real(place, mark)

    with monkeypatch.context() as patch, suppress(Killed):
        for place in (HomeFile, InDatabase):
            patch.setattr(place, "set_mark", partialmethod(set_mark, place.set_mark))
        migrate(released.home, target)
    can_ring = []
    for place in (source, target):
        with suppress(KernelError):
            can_ring.append(await contents(released, database=place))
    assert can_ring in ([], [before])
    with suppress(KernelError):  # It may have been over.
        migrate(released.home, target)
    assert await contents(released, database=target) == before
    with refused("unavailable", "has moved to"):
        await released.start()


async def test_a_backup_of_either_store_is_restored_to_the_other(released, tmp_path, database):
    before, other = await contents(released), Story(tmp_path / "other", released.clock.now())
    other.config = released.config
    other.home.mkdir()
    use(other, database)
    kernel_stub.backup(released.home, tmp_path / "first.db")
    kernel_stub.restore(other.home, tmp_path / "first.db")
    assert await contents(other) == before
    await other.start()
    await other.add("alarm 7am", title="made there")
    await other.kernel.backup(tmp_path / "second.db")
    await other.stop()
    kernel_stub.restore(released.home, tmp_path / "second.db")
    assert await contents(released) == await contents(other) != before


def test_the_copy_that_was_left_behind_is_not_backed_up(released, tmp_path, database):
    for source, target in (("sqlite", database), (database, "sqlite")):
        use(released, source)
        migrate(released.home, target)
        with refused("unavailable", "has moved to"):
            kernel_stub.backup(released.home, tmp_path / "stale.db")
    assert not (tmp_path / "stale.db").exists()


def test_a_migration_clears_what_a_killed_one_left(released, database):
    left = released.home / "unfinished-move-default.k3f9"
    left.mkdir()
    (left / "space.db").write_text("half a copy")
    migrate(released.home, database)
    assert not list(released.home.glob("unfinished-*"))


def test_the_command_refuses_what_would_lose_or_double_a_space(home, home_on, database):
    def refusal(of, *words):
        done = of.invoke(*words)
        assert done.returncode and PASSWORD not in done.stdout + done.stderr
        return done.stdout + done.stderr

    home.invoke("add", "todo buy tea")
    with home.serve():
        assert "another process" in refusal(home, "migrate", "--to", database)
    assert "no place to move to" in refusal(home, "migrate", "--to", "mysql://x")
    (home.path / "config.toml").write_text(f'[kernel]\ndatabase = "{database}"\n')
    assert "planner migrate --to" in refusal(home, "list")
    assert json.loads(home.invoke("migrate", "--to", database).stdout)["records"] > 0
    assert "buy tea" in home_on(database).invoke("list").stdout
    assert "already. Use it there" in refusal(home, "migrate", "--to", database)
    assert "--to URL" in refusal(home, "migrate", database)

    (home.path / "config.toml").write_text("")
    assert "has moved to" in refusal(home, "list")
    assert json.loads(home.invoke("migrate", "--revive").stdout) == {"revived": True}
    assert "buy tea" in home.invoke("list").stdout
    assert "already holds a Space" in refusal(home, "migrate", "--to", database)
