"""Real peers on loopback: a web server that publishes a calendar, and Radicale."""

import asyncio
import hashlib
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from wsgiref.simple_server import WSGIRequestHandler, make_server

import httpx
import pytest

from vyre_planner.ical.worker import answer_to

SECRET = "private-3f9a1c"
USER, PASSWORD = "nurse@example.org", "correct-horse"


@pytest.fixture
def worker_in_thread(monkeypatch):
    """The real worker, less the start of a process for each job. The commands' tests have that."""
    monkeypatch.setattr("vyre_planner.ical.child._output", partial(asyncio.to_thread, answer_to))


@contextmanager
def running(server):
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()
        thread.join()


class Publisher:
    """Serves `body` with an ETag. `headers` and `status` make it misbehave, and `gate` stall."""

    def __init__(self):
        self.body, self.status, self.headers = "", 200, {}
        self.statuses, self.credentials, self.agents = [], [], []
        self.gate = threading.Event()
        self.gate.set()

    def answer(self, request):
        self.gate.wait(60)
        body = self.body if isinstance(self.body, bytes) else self.body.encode()
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        healthy = self.status == 200 and not self.headers
        if healthy and request.headers["If-None-Match"] == etag:
            status, body = 304, b""
        else:
            status = self.status
        self.agents.append(request.headers["User-Agent"])
        self.statuses.append(status)
        self.credentials.append(request.headers["Authorization"])
        request.send_response(status)
        for name, value in ({"ETag": etag, "Content-Length": len(body)} | self.headers).items():
            request.send_header(name, str(value))
        request.end_headers()
        request.wfile.write(body)


@contextmanager
def publishing():
    publisher = Publisher()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            publisher.answer(self)

        def do_PROPFIND(self):
            # As a public iCloud link answers.
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(401)

        def log_message(self, *_):
            pass

    with running(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as base:
        publisher.url = f"{base}/{SECRET}/basic.ics"
        yield publisher
        publisher.gate.set()


@pytest.fixture
def publisher():
    with publishing() as publisher:
        yield publisher


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def radicale(tmp_path):
    """A signed-in client of a server on which the user has one calendar, `rota`."""
    from radicale import Application, config

    (tmp_path / "users").write_text(f"{USER}:{PASSWORD}\n")
    settings = config.load()
    auth = {"type": "htpasswd", "htpasswd_encryption": "plain", "delay": "0"}
    storage = {"filesystem_folder": str(tmp_path / "dav")}
    auth["htpasswd_filename"] = str(tmp_path / "users")
    settings.update({"auth": auth, "storage": storage}, "test")
    server = make_server("127.0.0.1", 0, Application(settings), handler_class=Quiet)
    with (
        running(server) as base,
        httpx.Client(base_url=f"{base}/{USER}/", auth=(USER, PASSWORD), timeout=60) as client,
    ):
        client.root = base
        client.request("MKCALENDAR", "rota/").raise_for_status()
        yield client
