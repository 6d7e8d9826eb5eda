"""A daemon on this machine, over a bare socket: `http.client` alone triples Python's start."""

import json
import os
import socket
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from vyre_planner.errors import PlannerError, bad_input

DEFAULT_PORT = 7707

_CONNECT_S = 5
_ANSWER_S = 30
_LONG_ANSWER_S = 600  # A sync, an import or a pass of deliveries answers only when it is over.


class Absent(Exception):
    """No daemon took the request, so it is safe to make it some other way."""


class WrongToken(Absent):
    pass


class Unanswered(Exception):
    """The request went out and no answer came. It may have been carried out."""


def _encoded(body: Any) -> bytes:
    try:
        # Escaped, an emoji takes 12 bytes, and a note within its limit would be over the body's.
        return json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
    except UnicodeError:
        raise bad_input("That text is not Unicode. Give it in UTF-8.") from None
    except ValueError:
        raise bad_input("NaN and Infinity are not JSON. Give a number.") from None


class Daemon:
    def __init__(self, url: str, token: str, pid: int | None = None) -> None:
        self.url, self.token, self.pid = url, token, pid

    @classmethod
    def of(cls, home: Path) -> "Daemon | None":
        """The daemon that `daemon.json` names. After a crash, it may no longer be there."""
        try:
            found = json.loads((home / "daemon.json").read_bytes())
            return cls(str(found["url"]), str(found["token"]), int(found["pid"]))
        except (OSError, ValueError, LookupError, TypeError):
            return None

    @classmethod
    def of_job(cls, home: Path) -> "Daemon | None":
        """Inside a job, the door that its parent keeps open while it holds the store."""
        folder, url, token = (os.environ.get(f"PLANNER_{key}") for key in ("HOME", "URL", "TOKEN"))
        if folder and url and token and Path(folder).expanduser().resolve() == home.resolve():
            return cls(url, token)
        return None

    @property
    def has_exited(self) -> bool:
        try:
            if self.pid and os.name == "posix":
                os.kill(self.pid, 0)
        except (OSError, OverflowError):
            return True
        return False

    def call(self, tool: str, input: Any) -> Any:
        wait_s = _ANSWER_S if tool.rpartition(".")[0] == "planner" else _LONG_ANSWER_S
        return self.ask("POST", f"/v1/tools/{quote(tool, safe='')}", input, wait_s)["data"]

    def ask(self, method: str, path: str, body: Any = None, wait_s: float = _ANSWER_S) -> Any:
        """The JSON that a route answers with. Its refusal is a `PlannerError`."""
        head, _, content = self._exchange(method, path, body, wait_s).partition(b"\r\n\r\n")
        status = head[9:12]
        if status == b"401":
            raise WrongToken
        try:
            answer = json.loads(content)
        except ValueError:
            answer = None
        match answer:
            case {"error": {"code": str(code), "message": str(message)}}:
                raise PlannerError(code, message)
            case _ if status[:1] in (b"3", b"4"):
                raise Absent  # The route is missing, or another program has the port by now.
            case None:
                raise Unanswered
        return answer

    def _exchange(self, method: str, path: str, body: Any, wait_s: float) -> bytes:
        content = b"" if body is None else _encoded(body)
        # HTTP/1.0, so that the answer is never chunked and ends when the connection does.
        head = (
            f"{method} {path} HTTP/1.0\r\nHost: {self.url.partition('//')[2]}\r\n"
            f"Authorization: Bearer {self.token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(content)}\r\n\r\n"
        )
        with self._connect() as connection, connection.makefile("rb") as reply:
            try:
                connection.settimeout(wait_s)
                connection.sendall(head.encode() + content)
                return reply.read()
            except TimeoutError:
                # It is there and stuck, so the store is no way in either.
                why = (
                    f"The daemon at {self.url} (pid {self.pid}) did not answer in {wait_s:g} s, "
                    "so this may or may not be done. Resume or restart it, then look."
                )
                raise PlannerError("unavailable", why) from None
            except OSError:
                raise Unanswered from None

    def _connect(self) -> socket.socket:
        try:
            address = urlsplit(self.url)
            # As bytes, the name does not load the IDNA codec.
            where: Any = ((address.hostname or "").encode(), address.port or 80)
            return socket.create_connection(where, _CONNECT_S)
        except (OSError, ValueError):
            raise Absent from None
