import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.notify.conftest import hook, open_ward, peer, ward
from tests.surfaces.cli.conftest import home, ringing

__all__ = ["home", "hook", "open_ward", "peer", "ringing", "ward"]


class Watcher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.calls.append(self.path)
        self.server.answering.wait(60)
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def watcher():
    """Keeps its `calls`, and answers them with `status` while `answering` is set."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Watcher) as server:
        server.calls, server.status, server.answering = [], 200, threading.Event()
        server.key = "k3y-0f-the-watcher"
        server.url = f"http://127.0.0.1:{server.server_port}/ping/{server.key}"
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.answering.set()
        server.shutdown()
