"""Real daemons, of which one leads."""

import os
import signal
import subprocess
from contextlib import ExitStack

import httpx

from tests.postgres import PASSWORD, Postgres
from tests.proxies import need_caddy, spare_port
from tests.simulation.takeovers import Pair, take_over_under_load
from tests.surfaces.processes import until


def test_no_add_is_lost_and_no_ring_doubled_through_takeovers(tmp_path):
    faults = [Pair.lose_an_answer, Pair.restart_the_database, Pair.freeze]
    with Postgres.started() as postgres:
        _, adds, rings, _ = take_over_under_load(tmp_path, postgres, faults, seed=1)
    assert rings >= adds > 0


def test_one_address_outlasts_the_leader(tmp_path, postgres, home_on, pytestconfig):
    need_caddy()
    address = f"http://127.0.0.1:{spare_port()}"
    with ExitStack() as stack:
        pair = Pair(stack, tmp_path, postgres, "--url", address)
        first, second = pair.both
        settings = {
            "PLANNER_ADDRESS": address,
            "PLANNER_A": f"127.0.0.1:{first.port}",
            "PLANNER_B": f"127.0.0.1:{second.port}",
            "CADDY_OPTIONS": "default_bind 127.0.0.1",
            **dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path)),
        }
        caddy = subprocess.Popen(
            ["caddy", "run"], cwd=pytestconfig.rootpath / "deploy", env=os.environ | settings,
            stderr=stack.enter_context((tmp_path / "caddy.log").open("w")),
        )  # fmt: skip
        stack.enter_context(caddy)
        stack.callback(caddy.kill)
        headers = {"Authorization": f"Bearer {pair.token}"}
        client = httpx.Client(base_url=address, headers=headers, timeout=60, trust_env=False)
        stack.enter_context(client)
        until(lambda: "503" in (tmp_path / "caddy.log").read_text(), "Caddy to find the standby")

        assert second.daemon.announced() is None
        assert httpx.get(f"{second.url}/healthz", trust_env=False).status_code == 503
        elsewhere = home_on(pair.database, "elsewhere")
        watch = stack.enter_context(elsewhere.start("watch"))
        watch.wait_for("Watching")
        [status] = elsewhere.json("status")
        assert status["daemon"]["url"] == first.url and "127.0.0.1" in status["database"]
        cursor = client.post("/v1/tools/events.read", json={}).json()["data"]["last_event"]
        timer = {"kind": "timer", "title": "tea", "duration_ms": 2000}
        client.post("/v1/tools/planner.add", json=timer).raise_for_status()

        first.daemon.stop(signal.SIGKILL)
        client.post("/v1/tools/planner.add", json={"text": "todo held"}).raise_for_status()
        asked = {"type": "planner.fired", "after": cursor}
        with client.stream("GET", "/v1/events/stream", params=asked) as stream:
            assert '"tea"' in next(line for line in stream.iter_lines() if "data:" in line)
        assert second.daemon.announced()["url"] == second.url
        assert "<html" in client.get("/", follow_redirects=True).text
        watch.wait_for("planner.fired")
        assert len(first.home.json("ringing")) == 1

        first.start("--url", address)
        first.stands_by()
        second.daemon.process.terminate()
        until(lambda: second.daemon.announced() is None, "the leader to begin closing")
        assert "held" in client.post("/v1/tools/planner.list", json={}).raise_for_status().text
    said = [one.daemon.stdout + one.daemon.stderr for one in pair.both]
    assert PASSWORD not in str([said, status])
