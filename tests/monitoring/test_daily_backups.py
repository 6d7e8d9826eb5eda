import asyncio
import threading

import pytest

import kernel_stub
from kernel_stub import Kernel, daily_backups
from kernel_stub.metrics import exposition
from tests.kernel.bare import Bare
from tests.notify import peers
from tests.story import DAY, HOUR, MINUTE
from tests.surfaces.processes import until


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "copies"


@pytest.fixture
async def planner(open_planner, folder):
    opened = await open_planner(config={"kernel": {"backup_dir": str(folder)}})
    await opened.clock.advance(MINUTE)
    return opened


def days(folder):
    """Month and day, in the order of making."""
    return [file.stem[-5:] for file in sorted(folder.glob("planner-*-2*.db"))]


async def test_the_last_seven_are_kept_and_other_files_are_left(planner, folder, tmp_path):
    others = [folder / name for name in ("notes.txt", "planner-000000-0001-1999-01-01.db")]
    others.append(next(folder.iterdir()).with_suffix(".db.gpg"))
    for file in others:
        file.write_text("mine")
    await planner.add(kind="note", title="kept")
    await planner.clock.advance(9 * DAY)
    assert days(folder) == [f"01-{day:02}" for day in range(7, 14)]
    assert [file.read_text() for file in others] == ["mine"] * 3
    assert len(list(folder.iterdir())) == 10

    newest = max(folder.glob("planner-*-2*.db"))
    assert newest.stat().st_mode & 0o777 == 0o600
    kernel_stub.restore(tmp_path / "new", newest)
    async with Kernel.open(tmp_path / "new") as kernel:
        assert [item["title"] for item in await kernel.call("planner.list")] == ["kept"]


async def test_restarts_make_no_more_and_downtime_is_made_up_once(planner, folder):
    for _ in range(3):
        await planner.restart()
        await planner.clock.advance(HOUR)
    await planner.restart("2027-01-20 12:00")
    await planner.clock.advance(MINUTE)
    assert days(folder) == ["01-04", "01-20"]


async def test_a_wrong_clock_neither_stops_backups_nor_outlasts_newer_ones(planner, folder):
    await planner.clock.advance(DAY)
    await planner.jump_to("2037-06-01 12:00")
    await planner.jump_to("2027-01-04 12:00")
    assert days(folder) == ["01-04", "01-05", "06-01", "01-04"]
    await planner.clock.advance(6 * DAY)
    assert days(folder) == [f"01-{day:02}" for day in range(4, 11)]


async def test_homes_that_share_a_folder_each_have_their_own(planner, open_planner, folder):
    other = await open_planner(config=planner.config)
    await other.clock.advance(8 * DAY)
    assert sorted(days(folder)) == ["01-04", *(f"01-{day:02}" for day in range(6, 13))]


async def test_a_failure_removes_nothing_is_reported_and_is_tried_again(planner, folder, caplog):
    await planner.clock.advance(6 * DAY)
    good = {file: file.read_bytes() for file in folder.iterdir()}
    damage = "INSERT INTO events VALUES (-1, 'x.y', 0, '', '', '', 'not JSON')"
    Bare(planner.home, None).sql(damage)
    await planner.clock.advance(DAY)
    assert len(good) == 7 and {file: file.read_bytes() for file in folder.iterdir()} == good
    [problem] = planner.kernel.problems()
    assert "daily backup failed" in problem and "damaged" in problem and problem in caplog.text
    assert b"planner_backup_failing 1" in exposition([planner.kernel._space])
    assert await planner.kernel._space.is_healthy()

    Bare(planner.home, None).sql("DELETE FROM events WHERE id = -1")
    await planner.clock.advance(15 * MINUTE)
    assert (planner.kernel.problems(), days(folder)[-1]) == ([], "01-11")


async def test_what_a_kill_left_is_cleared(planner, folder):
    [first] = folder.iterdir()
    left = folder / f".{first.name[:14]}-unfinished" / "tmp1"
    left.mkdir(parents=True)
    (left / "space.db").write_text("half")
    await planner.clock.advance(DAY)
    assert len(list(folder.iterdir())) == len(days(folder)) == 2


async def test_a_slow_disk_holds_up_neither_calls_nor_the_next_run(planner, folder, monkeypatch):
    began, go, real = threading.Event(), threading.Event(), daily_backups.put_in_place

    def slowly(*paths):
        began.set()
        go.wait(60)
        real(*paths)

    monkeypatch.setattr(daily_backups, "put_in_place", slowly)
    await planner.restart("Tue 12:00")
    closing = asyncio.create_task(planner.stop())
    await peers.until(began.is_set)
    async with Kernel.open(planner.home) as kernel:
        assert await kernel.call("planner.list") == []
    go.set()
    await closing
    assert days(folder) == ["01-04", "01-05"]


def test_cron_makes_them_and_status_tells_of_a_failure(home):
    (home.path / "config.toml").write_text('[kernel]\nbackup_dir = "copies"\n')
    folder = home.path / "copies"
    home.out("note", "only cron and the daemon make one")
    assert not folder.exists()
    folder.write_text("a file in the way")
    assert "daily backup failed" in home.run("due").stderr
    status = home.one("status")
    assert not status["ok"] and "kernel.backup_dir" in status["problems"][0]
    folder.unlink()
    home.out("due")
    home.out("deliver")
    assert len(days(folder)) == 1 and home.one("status")["ok"]


def test_a_daemon_makes_one(home, folder):
    (home.path / "config.toml").write_text(f'[kernel]\nbackup_dir = "{folder}"\n')
    with home.serve() as daemon:
        until(lambda: days(folder))
        assert (daemon.stop(), daemon.stderr) == (0, "")
