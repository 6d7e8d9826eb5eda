"""Real servers on loopback: a webhook that misbehaves to order, ntfy, a push service and SMTP."""

import asyncio
import base64
import email
import email.policy
import json
import os
import socket
import struct
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE_S = 60
STALL, RESET = "stall", "reset"


async def until(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not (value := condition()):
            await asyncio.sleep(0.005)
    return value


@dataclass
class Request:
    path: str
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        peer, length = self.server.peer, int(self.headers["content-length"])
        request = Request(self.path, self.headers, self.rfile.read(length))
        if len(request.body) < length:
            return None  # The sender was stopped between the headers and the body.
        answer = peer.answer(request)
        peer.requests.append(request)
        if answer == STALL:
            peer.go.wait(PATIENCE_S)
            answer = peer.after_stall
        if answer == RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            return self.connection.close()
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        self.send_response(status)
        for name, value in {"Content-Length": str(len(peer.body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(peer.body)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        pass  # A client that gave up waiting.


class Hook:
    """Gives each of `answers` in turn, and then `usual`. A stall lasts until `go` is set."""

    def __init__(self, *answers, usual=200):
        self.answers, self.usual, self.after_stall = deque(answers), usual, 200
        self.requests, self.go, self.body = [], threading.Event(), b""
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.peer = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, request):
        return self.answers.popleft() if self.answers else self.usual

    def close(self):
        self.go.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def ids(self):
        return [request.json["id"] for request in self.requests]

    @property
    def titles(self):
        """For each message, its rings' titles."""
        return [[ring["title"] for ring in request.json["rings"]] for request in self.requests]

    @property
    def rings(self):
        return [ring for request in self.requests for ring in request.json["rings"]]


class Ntfy(Hook):
    """Holds a sender to the API of an ntfy too old to clear, and to its public server's quota."""

    def __init__(self):
        self.messages = []
        super().__init__()

    def answer(self, request):
        message = request.json
        if request.path != "/" or not message.get("topic") or not message.get("message"):
            return 400
        if message.get("priority", 3) not in range(1, 6) or len(message.get("actions", ())) > 3:
            return 400
        if len(message["message"].encode()) > 4096:
            return 413
        if len(self.messages) >= 250:
            return 429
        self.messages.append(message)
        return 200


def encoded(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


class PushService(Hook):
    """A push service and the browser behind it, which alone can read what is pushed."""

    def __init__(self, *answers):
        from cryptography.hazmat.primitives.asymmetric import ec
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

        super().__init__(*answers, usual=201)
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": encoded(point), "auth": encoded(self._auth)}
        self.subscription = {
            "endpoint": f"{self.url}/device-7",
            "expirationTime": None,
            "keys": keys,
        }

    def read(self, body):
        import http_ece

        return json.loads(http_ece.decrypt(body, private_key=self._key, auth_secret=self._auth))

    @property
    def pushes(self):
        return [self.read(request.body) for request in self.requests]


class Mailbox:
    """aiosmtpd. Gives each of `replies` to a mail in turn, and then takes them."""

    def __init__(self, *replies):
        self.replies, self.mails, self.recipients = deque(replies), [], []
        self.senders, self.greetings, self.server = [], [], None

    async def start(self, **options):
        from aiosmtpd.smtp import SMTP

        loop = asyncio.get_running_loop()
        self.server = await loop.create_server(
            lambda: SMTP(self, hostname="box", **options), "127.0.0.1", 0
        )
        self.port = self.server.sockets[0].getsockname()[1]
        return self

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.recipients.append(envelope.rcpt_tos)
        self.senders.append(envelope.mail_from)
        self.greetings.append(session.host_name)
        reply = self.replies.popleft() if self.replies else "250 OK"
        if reply == RESET:
            server.transport.abort()
        return reply
