"""Reaching a Space: the daemon if it is there, else the store, and no write twice."""

import asyncio
import json
import os
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from kernel_stub import FakeClock, Kernel
from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.client import lock_wait
from vyre_planner.surfaces.client.space import Space


@contextmanager
def impostor(home, answer):
    """A server that `daemon.json` names, which hands each request to `answer`."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            head = list(iter(self.rfile.readline, b"\r\n"))
            size = next(int(line[15:]) for line in head if line.startswith(b"Content-Length"))
            self.wfile.write(answer(head[0].split()[1].decode(), self.rfile.read(size)))

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        found = {"url": f"http://127.0.0.1:{server.server_address[1]}", "token": "old"}
        (home.path / "daemon.json").write_text(json.dumps(found | {"pid": os.getpid()}))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield
        finally:
            server.shutdown()


def test_commands_started_at_once_wait_their_turn(home):
    with ThreadPoolExecutor(4) as pool:
        added = list(pool.map(lambda number: home.json("note", f"number {number}"), range(4)))
    assert {item["id"] for [item] in added} == {item["id"] for item in home.out("list")}
    assert len(home.titles()) == 4


def test_a_store_that_stays_locked_is_refused(home):
    (home.path / "config.toml").write_text("[kernel]\nlock_wait_s = 0.01\n")
    with Space(home.path) as holder:
        holder.call("planner.list")
        assert "locked by another process" in home.refusal("note", "in vain")
    assert home.titles() == []


async def test_a_waiting_command_notices_a_daemon_that_comes_up(home, monkeypatch):
    is_waiting, is_over = threading.Event(), lock_wait.LockWait.is_over
    monkeypatch.setattr(
        lock_wait.LockWait, "is_over", lambda self: is_waiting.set() or is_over(self)
    )
    async with Kernel.open(home.path) as kernel:
        adding = asyncio.create_task(asyncio.to_thread(home.one, "note", "patient"))
        assert await asyncio.to_thread(is_waiting.wait, 60)
        async with kernel.serve():
            assert (await adding)["title"] == "patient"
            assert (await asyncio.to_thread(home.one, "status"))["problems"] == []


@pytest.mark.parametrize(
    "reply",
    [
        b"HTTP/1.1 401 No\r\n\r\n{}",
        b"HTTP/1.1 404 No\r\n\r\n<h1>Not here</h1>",
        b"HTTP/1.1 405 No\r\n\r\n[]",
    ],
)
def test_another_program_on_the_old_port_is_passed_over(home, reply):
    with impostor(home, lambda *_: reply):
        home.out("note", "saved here")
    assert home.titles() == ["saved here"]


@pytest.mark.parametrize("text", ["", "[]", '{"url": "nowhere", "token": "t", "pid": 0}'])
def test_a_broken_daemon_file_is_passed_over(home, text):
    (home.path / "daemon.json").write_text(text)
    assert home.titles() == []


def test_an_answer_lost_on_the_way_doubles_no_write(home):
    def take_and_hang_up(path, body):
        async def take():
            async with Kernel.open(home.path) as kernel:
                await kernel.call(path.rpartition("/")[2], json.loads(body), caller="cli")

        asyncio.run(take())
        return b""

    record = {"type": "note", "data": {"title": "by record"}}
    with impostor(home, take_and_hang_up), Space(home.path) as space:
        with pytest.raises(PlannerError, match="may or may not"):
            space.call("records.create", record)
        assert space.call("planner.add", {"text": "note: by add"})["title"] == "by add"
    assert home.titles() == ["by record", "by add"]


def test_a_daemon_that_is_stuck_is_named(home, monkeypatch):
    monkeypatch.setattr("vyre_planner.surfaces.client.daemon._ANSWER_S", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        found = {"url": f"http://127.0.0.1:{deaf.getsockname()[1]}", "token": "t"}
        (home.path / "daemon.json").write_text(json.dumps(found | {"pid": os.getpid()}))
        assert f"(pid {os.getpid()}) did not answer" in home.refusal("list")


def test_only_an_active_opening_uses_up_what_fell_due(home):
    async def set_a_timer():
        clock = FakeClock(int((home.path / "config.toml").stat().st_mtime * 1000) - 120_000)
        async with Kernel.open(home.path, clock=clock) as kernel:
            await kernel.call("planner.add", {"text": "timer 1 minute"})

    asyncio.run(set_a_timer())
    assert home.out("ringing") == []
    with Space(home.path, active=True) as space:
        assert len(space.call("planner.ringing")) == 1


def test_a_job_that_has_ended_does_not_become_the_person(home, monkeypatch, tmp_path):
    with impostor(home, lambda *_: b"HTTP/1.1 401 No\r\n\r\n{}"):
        monkeypatch.setenv(
            "PLANNER_URL", json.loads((home.path / "daemon.json").read_text())["url"]
        )
        monkeypatch.setenv("PLANNER_TOKEN", "spent")
        assert "job has ended" in home.refusal("note", "too late")
        assert home.one("note", "another Space", "--home", tmp_path / "other")
