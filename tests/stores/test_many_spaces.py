"""Hubs share a database's Spaces, and each serves all of them."""

import json
import signal
from collections import Counter
from contextlib import ExitStack

import httpx

from tests.proxies import spare_port
from tests.surfaces.processes import objects, until


def test_spaces_are_made_listed_and_deleted(home, home_on, database):
    assert "need PostgreSQL" in str(home.invoke("spaces", "list"))
    admin, smiths = home_on(database), home_on(database, "smiths", space="smiths")
    assert json.loads(admin.invoke("spaces", "create", " Smiths").stdout)["path"] == "/s/smiths/"
    assert "already a Space" in str(admin.invoke("spaces", "create", "smiths"))
    assert "cannot name a Space" in str(admin.invoke("spaces", "create", "../x"))
    assert [one["name"] for one in objects(admin.invoke("spaces", "list").stdout)] == ["smiths"]
    smiths.invoke("add", "todo buy tea")
    kept = json.loads(admin.invoke("spaces", "delete", "smiths").stdout)["kept"]
    assert objects(admin.invoke("spaces", "list").stdout) == []
    assert "no Space smiths" in str(admin.invoke("spaces", "delete", "smiths"))
    home.invoke("backup", "--restore", kept)
    assert "buy tea" in home.invoke("list").stdout


def test_a_mistyped_name_is_said_to_be_a_new_space(home_on, database):
    admin = home_on(database)
    admin.invoke("spaces", "create", "smiths")
    for name, is_new in (("smiths", False), ("smihts", True)):
        admin.env["PLANNER_SPACE"] = name
        assert (f"{name} is new" in admin.run("list").stderr) == is_new


def test_hubs_share_the_spaces_and_take_over_a_dead_ones(home_on, postgres, database):
    admin, names = home_on(database), ["a", "b", "c", "d"]
    tokens = {
        name: json.loads(admin.invoke("spaces", "create", name).stdout)["token"]
        for name in [*names, "broken"]
    }
    damage = """UPDATE vyre_records SET data = '{' WHERE space =
        (SELECT id FROM vyre_spaces WHERE name = 'broken')"""
    postgres.sql(damage, url=database)
    broken = home_on(database, "broken", space="broken")
    assert "is damaged" in broken.invoke("backup", broken.path / "copy.db").stderr
    urls = [f"http://127.0.0.1:{spare_port()}" for _ in range(2)]

    def call(url, name, tool, token=None, **fields):
        return httpx.post(
            f"{url}/s/{name}/v1/tools/{tool}", json=fields, timeout=60, trust_env=False,
            headers={"Authorization": f"Bearer {token or tokens[name]}"},
        )  # fmt: skip

    def holders():
        listed = objects(admin.invoke("spaces", "list").stdout)
        return Counter(one["url"].partition("/s/")[0] for one in listed if one["url"])

    with ExitStack() as stack:
        first, _ = (
            stack.enter_context(admin.start("serve", "--all-spaces", "--port", url.split(":")[2]))
            for url in urls
        )
        until(lambda: len(held := holders()) == 2 and held.total() == 4, "both to hold some")
        for url in urls:
            for name in names:
                assert call(url, name, "planner.add", kind="todo", title=name).is_success
                other = tokens["b" if name == "a" else "a"]
                assert call(url, name, "planner.list", token=other).status_code == 401
            assert call(url, "nowhere", "planner.list", token="x").status_code == 404
        for name in names:
            call(urls[0], name, "planner.add", kind="timer", duration_ms=1500)
        config = (admin.path / "config.toml").read_text()
        (admin.path / "config.toml").write_text("a slip")
        first.process.kill()
        for name in names:
            until(lambda name=name: call(urls[1], name, "planner.ringing").json().get("data"))
            todos = call(urls[1], name, "planner.list", kind="todo").json()["data"]
            assert [todo["title"] for todo in todos] == [name, name]
        (admin.path / "config.toml").write_text(config)
        assert admin.invoke("spaces", "delete", "broken").returncode == 0
        assert admin.invoke("spaces", "delete", "a").returncode == 0
        assert call(urls[1], "a", "planner.list").status_code == 404
        assert len(home_on(database, "b", space="b").json("ringing")) == 1


def test_a_stream_through_a_hub_ends_when_its_frozen_holder_lapses(home_on, postgres, database):
    admin, port = home_on(database), spare_port()
    token = json.loads(admin.invoke("spaces", "create", "a").stdout)["token"]
    headers = {"Authorization": f"Bearer {token}"}
    with ExitStack() as stack:
        holder = stack.enter_context(admin.start("serve", "--all-spaces", "--port", 0))
        until(lambda: objects(admin.invoke("spaces", "list").stdout)[0]["url"], "a holder")
        [(lease,)] = postgres.sql("SELECT holder FROM vyre_spaces", url=database)
        stack.enter_context(admin.start("serve", "--all-spaces", "--port", port)).wait_for(
            "serving"
        )
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}/s/a", headers=headers, timeout=30, trust_env=False
        )
        with client, client.stream("GET", "/v1/events/stream") as stream:
            stream.raise_for_status()
            holder.process.send_signal(signal.SIGSTOP)
            stack.callback(holder.process.kill)
            postgres.sql("DELETE FROM vyre_holders WHERE id = %s", lease, url=database)
            stream.read()
            assert client.post("/v1/tools/planner.list", json={}).is_success
