"""Calls to a daemon over HTTP(S). `http.client` is used because httpx is slow to import."""

import json
import os
import ssl
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from vyre_planner.errors import PlannerError, bad_input

DEFAULT_PORT = 7707

_CONNECT_S = 5
_ANSWER_S = 30
_LONG_ANSWER_S = 600  # A sync, an import or a pass of deliveries answers only when it is over.


class NotReached(Exception):
    """No daemon took the request, so it is safe to make it some other way."""


class WrongToken(NotReached):
    """The server at that address does not know the token."""


class NoAnswer(Exception):
    """The request went out and no answer came. It may have been carried out."""


def _encoded(body: Any) -> bytes:
    try:
        # An escaped emoji takes 12 bytes, which could push a valid note past the 1 MB limit.
        return json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
    except UnicodeError:
        raise bad_input("That text is not Unicode. Give it in UTF-8.") from None
    except ValueError:
        raise bad_input("NaN and Infinity are not JSON. Give a number.") from None


class Daemon:
    def __init__(self, url: str, token: str, pid: int | None = None) -> None:
        self.url, self.token, self.pid = url.rstrip("/"), token, pid

    @classmethod
    def of(cls, home: Path) -> "Daemon | None":
        """The daemon that `daemon.json` names. After a crash, it may no longer be there."""
        try:
            found = json.loads((home / "daemon.json").read_bytes())
            wanted = os.environ.get("PLANNER_SPACE", "").strip().lower()
            if wanted and wanted != found.get("space", wanted):
                return None
            return cls(str(found["url"]), str(found["token"]), int(found["pid"]))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    @classmethod
    def of_job(cls, home: Path) -> "Daemon | None":
        """The server that the environment names: a job's parent, or the box that a member uses."""
        folder, url, token = (os.environ.get(f"PLANNER_{key}") for key in ("HOME", "URL", "TOKEN"))
        if url and token and Path(folder or home).expanduser().resolve() == home.resolve():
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
        status, content = self._exchange(method, path, body, wait_s)
        if status == 401:
            raise WrongToken
        try:
            answer = json.loads(content)
        except ValueError:
            answer = None
        match answer:
            case {"error": {"code": str(code), "message": str(message)}}:
                raise PlannerError(code, message)
            case _ if 300 <= status < 500:
                raise NotReached  # The route is missing, or another program has the port by now.
            case None:
                raise NoAnswer
        return answer

    def _exchange(self, method: str, path: str, body: Any, wait_s: float) -> tuple[int, bytes]:
        content = b"" if body is None else _encoded(body)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with closing(self._connect(wait_s)) as connection:
            try:
                connection.request(method, self._base_path + path, content, headers)
                response = connection.getresponse()
                return response.status, response.read()
            except TimeoutError:
                # A stuck daemon still holds the store's lock, so there is nothing to fall back on.
                pid = f" (pid {self.pid})" if self.pid else ""
                why = (
                    f"The daemon at {self.url}{pid} did not answer in {wait_s:g} s, "
                    "so this may or may not be done. Resume or restart it, then look."
                )
                raise PlannerError("unavailable", why) from None
            except (OSError, HTTPException):
                raise NoAnswer from None

    @property
    def _base_path(self) -> str:
        """Such as /s/home, for a Space that is served under a path."""
        return quote(urlsplit(self.url).path, safe="/%")

    def _connect(self, wait_s: float) -> HTTPConnection:
        try:
            parts = urlsplit(self.url)
            connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
            connection = connect(parts.netloc, timeout=_CONNECT_S)
            connection.connect()
        except ssl.SSLCertVerificationError as error:
            why = (
                f"The certificate of {self.url} is not trusted: {error.verify_message}. "
                "If it is from your own authority, name that authority's file in SSL_CERT_FILE."
            )
            raise PlannerError("unavailable", why) from None
        except (OSError, ValueError, HTTPException):
            raise NotReached from None
        connection.sock.settimeout(wait_s)
        return connection
