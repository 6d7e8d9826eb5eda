"""A throwaway PostgreSQL server on loopback, and a proxy to it that can be made to fail."""

import hashlib
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psycopg
import pytest

from kernel_stub import config
from tests.proxies import spare_port

PASSWORD = "hush-6f1c"


def _programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("PostgreSQL is not installed. On Debian: apt-get install postgresql")
    return Path(found[-1]).parent


class Postgres:
    """Unless it is `durable`, it does not wait for the drive: no test cuts the power."""

    def __init__(self, folder, durable):
        self._folder, self._programs, self.port = folder, _programs(), spare_port()
        self._settings = [] if durable else ["-F"]
        self.url = self.url_of("postgres")
        self._as = {"cwd": folder}
        if os.geteuid() == 0:  # The server refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        (folder / "password").write_text(PASSWORD)
        subprocess.run(
            [self._programs / "initdb", "-D", "data", "-U", "planner", "--pwfile", "password",
             "-A", "password", "-E", "UTF8", "--no-locale", "--no-sync"],
            check=True, capture_output=True, **self._as,
        )  # fmt: skip

    @classmethod
    @contextmanager
    def started(cls, durable=False):
        with tempfile.TemporaryDirectory() as folder:
            server = cls(Path(folder), durable)
            server.start()
            try:
                # Checking a password the usual way takes longer than most tests do.
                server.sql(
                    f"SET password_encryption = md5; ALTER ROLE planner PASSWORD '{PASSWORD}'"
                )
                yield server
            finally:
                server.stop()

    def start(self):
        listen = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [self._programs / "postgres", "-D", "data", *listen, *self._settings],
                stdout=log, stderr=log, **self._as,
            )  # fmt: skip
        while True:
            assert self._process.poll() is None, (self._folder / "log").read_text()
            with suppress(psycopg.OperationalError):
                return self.sql("SELECT 1")
            time.sleep(0.05)

    def stop(self, number=signal.SIGQUIT):
        """SIGQUIT is a crash, from which it recovers. SIGINT is a clean stop."""
        self._process.send_signal(number)
        self._process.wait()

    def url_of(self, database):
        return f"postgresql://planner:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url_of(name)

    def sql(self, sql, *values, url=None):
        with psycopg.connect(url or self.url, autocommit=True) as db:
            cursor = db.execute(sql, values or None)
            return cursor.fetchall() if cursor.description else None


def space_of(home):
    return hashlib.sha256(os.fsencode(home)).hexdigest()[:16]


@contextmanager
def as_the_store(url):
    """Each home that is opened in this process has a Space of its own in this database."""

    def read_config(home, given):
        place = {"kernel": {"database": url, "space": space_of(home)}}
        return config.read_config(home, config.laid_over(place, given))

    with (
        patch("kernel_stub.kernel.read_config", read_config),
        patch("kernel_stub.store.backup.read_config", read_config),
    ):
        yield


class Proxy:
    """Passes bytes between clients and the server, unless told otherwise.

    While `is_cut`, nothing passes and no one is told. `loses_answer_to` sees what a client sends.
    If it gives true, the server gets that and answers, and the connection ends in place of the
    answer, after a call of `on_loss`.
    """

    def __init__(self, url, port):
        self._listener, self._port = socket.create_server(("127.0.0.1", 0)), port
        self.url = url.replace(f":{port}/", f":{self._listener.getsockname()[1]}/")
        self.is_cut, self.losses = False, 0
        self.loses_answer_to, self.on_loss = lambda sent: False, lambda: None
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.is_cut = False
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._connect, args=[client], daemon=True).start()

    def _connect(self, client):
        with (
            client,
            suppress(OSError),
            socket.create_connection(("127.0.0.1", self._port)) as server,
        ):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            doomed = threading.Event()
            answers = threading.Thread(target=self._answer, args=[server, client, doomed])
            answers.daemon = True
            answers.start()
            with suppress(OSError):
                while sent := self._received(client):
                    if self.loses_answer_to(sent):
                        doomed.set()
                    server.sendall(sent)
            _hang_up(server)
            answers.join()

    def _answer(self, server, client, doomed):
        with suppress(OSError):
            while answer := self._received(server):
                if not doomed.is_set():
                    client.sendall(answer)
                elif answer.endswith(b"Z\0\0\0\5I"):  # Ready for the next: it has committed.
                    self.losses += 1
                    self.on_loss()
                    break
        _hang_up(client)

    def _received(self, end):
        try:
            return end.recv(1 << 16)
        finally:
            while self.is_cut:
                time.sleep(0.02)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
