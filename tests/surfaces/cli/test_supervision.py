"""A daemon outlasts silent clients, tells its supervisor that it lives, and always stops."""

import logging
import plistlib
import signal
import socket
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

from tests.surfaces.processes import PATIENCE_S
from vyre_planner.surfaces.cli.supervision import RateLimit


def started_with(home, code):
    main = "from vyre_planner.surfaces.cli import main; main()"
    home.command = [sys.executable, "-c", f"{code}\n{main}"]


def connect(daemon):
    return socket.create_connection(("127.0.0.1", urlsplit(daemon.url).port), PATIENCE_S)


def test_silent_sockets_leave_files_for_rings_and_calls(home, tmp_path):
    started_with(home, "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))")
    with home.serve() as daemon, ExitStack() as sockets:
        for _ in range(400):
            sockets.enter_context(connect(daemon))
        daemon.call("planner.add", {"text": "timer 1 second"})
        daemon.wait_for("planner.fired")
        assert "Too many open files" not in daemon.stderr
        assert 0 < daemon.stderr.count("At the limit") <= 5


def test_a_client_that_stalls_is_hung_up_on(home):
    started_with(home, "from kernel_stub.http import connections; connections.IDLE_S = 0.5")
    with home.serve() as daemon, ExitStack() as sockets:
        head = f"POST /v1/tools/planner.list HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {daemon.token}\r\n"  # noqa: E501
        clients = [sockets.enter_context(connect(daemon)) for _ in range(3)]
        clients[1].sendall(head.encode())
        clients[2].sendall(f"{head}Content-Length: 9\r\n\r\n{{".encode())
        assert [client.recv(100) for client in clients] == [b""] * 3


def test_a_stuck_daemon_ends_on_sigterm(home):
    spins = """
from vyre_planner.surfaces.cli import server, supervision
async def spin(_):
    print("spinning", flush=True)
    while True: pass
supervision.STOP_S, supervision.feed_watchdog = 1, spin"""
    started_with(home, spins)
    with home.start("serve", "--port", 0) as daemon:
        daemon.wait_for("spinning")
        assert daemon.stop() == -signal.SIGALRM


def test_the_watchdog_is_fed(home):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(home.path / "notify"))
        systemd.settimeout(PATIENCE_S)
        home.env |= {"NOTIFY_SOCKET": str(home.path / "notify"), "WATCHDOG_USEC": "200000"}
        with home.serve():
            assert [systemd.recv(100) for _ in range(2)] == [b"WATCHDOG=1"] * 2


def test_both_units_carry_a_path_and_systemds_has_a_watchdog(home, monkeypatch):
    monkeypatch.setenv("PATH", "/opt/my $tools:relative:/usr/bin")
    unit = home.invoke("service", "systemd").stdout
    assert "WatchdogSec=" in unit and ':/opt/my $tools:/usr/bin"\n' in unit
    agent = plistlib.loads(home.invoke("service", "launchd").stdout.encode())
    assert agent["EnvironmentVariables"]["PATH"].endswith(":/opt/my $tools:/usr/bin")


def test_a_repeated_log_line_is_counted_and_not_written():
    limit = RateLimit()
    lines = [logging.makeLogRecord({"msg": "full", "created": at}) for at in (*[0] * 1000, 61)]
    written = [line.getMessage() for line in lines if limit.filter(line)]
    assert len(written) == 6 and "995 like it" in written[-1]


def test_a_restore_says_where_the_old_store_is(home, tmp_path):
    home.out("note", "kept")
    home.out("backup", tmp_path / "copy.db")
    home.out("note", "later")
    assert "replaced-" in home.one("backup", "--restore", tmp_path / "copy.db")["kept"]
    assert home.titles() == ["kept"]
