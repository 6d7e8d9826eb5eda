"""The real command beside a real daemon, on the real clock."""

import json
import signal
import subprocess
import sys

import httpx
import pytest

from tests.surfaces.processes import PATIENCE_S, PLANNER, Home, objects, until

DIRECT = {"timeout": PATIENCE_S, "trust_env": False, "verify": False}


def printed(running, type):
    return [line for line in objects(running.stdout) if line["type"] == type]


def test_a_timer_rings_rings_again_if_ignored_and_stops_on_done(home):
    with home.serve() as daemon:
        added = home.run("add", "timer 1 second")
        assert added.stderr == ""
        daemon.wait_for("planner.fired")
        [ring] = printed(daemon, "planner.fired")
        assert (ring["item"], ring["ring"]) == (json.loads(added.stdout)["id"], 1)
        assert daemon.stop(signal.SIGINT) == 0
    assert not (home.path / "daemon.json").exists() and daemon.stderr == ""

    # The shortest wait for a second ring is a minute, so this daemon's clock is set ahead.
    ahead = (
        "import time; now = time.time_ns; "
        "time.time_ns = lambda: now() + 300 * 10**9; time.time = lambda: time.time_ns() / 1e9"
    )
    home.command = [sys.executable, "-c", f"{ahead}; {PLANNER[-1]}"]
    with home.serve() as daemon:
        daemon.wait_for('"ring": 2')
        assert {again["key"] for again in printed(daemon, "planner.fired")} == {ring["key"]}
        assert home.one("done")["item"]["state"] == "done"
        daemon.wait_for("planner.acked")
        assert home.out("ringing") == home.out("upcoming") == []
        assert daemon.stop(signal.SIGTERM) == 0
    assert not (home.path / "daemon.json").exists() and daemon.stderr == ""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("served") / "home")
    with home.serve() as daemon:
        daemon.call("planner.add", {"text": "remind me in 2 hours to stretch"})
        daemon.wait_for("serving")
        yield home, daemon


def test_serve_and_token_each_give_a_code_that_signs_in(served):
    home, daemon = served
    [greeting] = printed(daemon, "serving")
    assert f"--home {home.path} add" in greeting["try"][0]
    for offer in (greeting["sign_in"], *objects(home.invoke("token").stdout)):
        assert offer["url"].startswith(daemon.url)
        typed = {"code": offer["code"]}
        signed = httpx.post(f"{daemon.url}/deck/sign-in", json=typed, **DIRECT)
        assert signed.json()["token"]
    assert "█" in home.invoke("token", terminal=True).stdout


def test_status_and_backup_work_beside_the_daemon(served, tmp_path):
    home, daemon = served
    [found] = objects(home.invoke("status").stdout)
    assert found["ok"] and found["daemon"] == {"url": daemon.url, "pid": daemon.process.pid}
    assert httpx.get(f"{daemon.url}/cli/problems", **DIRECT).status_code == 401
    home.invoke("backup", tmp_path / "space.db")
    assert "stretch" in home.invoke("list", "--home", tmp_path).stdout


def test_the_longest_note_goes_through_and_what_is_no_text_is_named(served):
    home, daemon = served
    [note] = objects(home.invoke("note", "faces", "--body", "😀" * 100_000).stdout)
    daemon.call("planner.delete", {"item": note["id"]})
    assert note["body"] == "😀" * 100_000
    assert "not Unicode" in home.invoke("note", "caf\udce9").stderr


def test_a_second_daemon_is_told_where_the_first_is(served):
    home, daemon = served
    second = home.run("serve", "--port", 0)
    assert second.returncode == 1 and daemon.url in second.stderr


def test_a_daemon_that_cannot_ring_says_so(tmp_path):
    with Home(tmp_path / "home", "[kernel]\npassive = true\n").serve() as daemon:
        daemon.wait_for("Nothing will ring")
        assert "passive = true" in daemon.stderr


def test_a_port_that_is_taken_is_named(served, home):
    port = served[1].url.rpartition(":")[2]
    refused = home.run("serve", "--port", port)
    assert refused.returncode == 1 and port in refused.stderr and "Traceback" not in refused.stderr


def test_a_list_through_the_daemon_imports_nothing_heavy(served):
    home, _ = served
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    code = f"{report}; {PLANNER[-1]}"
    done = subprocess.run(
        [sys.executable, "-c", code, "list"], env=home.env, capture_output=True, text=True
    )
    assert objects(done.stdout) == objects(home.invoke("list").stdout) != []
    heavy = {"pydantic", "httpx", "asyncio", "rich", "kernel_stub", "msgspec", "dateutil"}
    assert "json" in done.stderr.split() and not heavy & set(done.stderr.split())
    assert done.stderr.count("cli.commands.") == 1


def test_watch_misses_nothing_across_a_crash_of_the_daemon(home):
    assert "planner serve" in home.run("watch").stderr
    with home.serve() as daemon, home.start("watch") as watch:
        watch.wait_for("Watching")
        daemon.call("planner.add", {"text": "timer 1 second", "title": "one\u2028line"})
        watch.wait_for("planner.fired")
        daemon.stop(signal.SIGKILL)
        assert (home.path / "daemon.json").exists()
        assert home.one("done")["item"]["state"] == "done"
        with home.serve():
            watch.wait_for("planner.acked")
        assert watch.stop(signal.SIGINT) == 0
    assert [line["type"] for line in objects(watch.stdout)] == ["planner.fired", "planner.acked"]


def test_output_that_no_one_reads_holds_up_neither_rings_nor_the_stop(home):
    command = [*PLANNER, "serve", "--port", "0"]
    with subprocess.Popen(command, env=home.env, stdout=subprocess.PIPE) as daemon:
        try:
            until((home.path / "daemon.json").exists)
            timer = json.dumps({"text": "timer 1 second", "title": "會" * 500})
            for _ in range(60):  # More than a pipe holds.
                home.out("call", "planner.add", timer)
            until(lambda: len(home.out("ringing")) == 60)
        finally:
            daemon.terminate()
        assert daemon.wait(60) == 0


def test_a_job_calls_planner_with_its_own_rights(tmp_path):
    job = json.dumps([*PLANNER, "note", "left by the job"])
    home = Home(tmp_path / "home", f'[jobs.commands]\n"agent:scout" = {job}\n')
    given = {"kind": "task", "title": "leave a note", "in_ms": 1000}
    with home.serve() as daemon:
        daemon.call("planner.add", given | {"as": {"source": "agent:scout", "name": "scout"}})
        daemon.wait_for("planner.task-run")
        assert printed(daemon, "planner.task-run")[0]["ok"]
        [note] = daemon.call("planner.list", {"kind": "note"})
    assert (note["title"], note["source"]) == ("left by the job", "agent:scout")


def test_watch_outlasts_a_slip_in_a_config_that_the_daemon_has_already_read(home):
    with home.serve() as daemon:
        (home.path / "config.toml").write_text("a slip")
        with home.start("watch") as watch:
            watch.wait_for("Watching")
            daemon.call("planner.add", {"text": "timer 1 second"})
            watch.wait_for("planner.fired")
