"""What the person typed as a calendar's place, and where its password may be sent."""

import re
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

import msgspec

from vyre_planner.errors import bad_input

_SCHEMES = {"http": "http", "https": "https", "webcal": "https", "webcals": "https"}


class Address(msgspec.Struct, frozen=True):
    url: str
    """An absolute path, or an http(s) address without its credentials."""
    username: str | None = None
    password: str | None = None

    def __repr__(self) -> str:
        return "Address(private)"

    @property
    def is_file(self) -> bool:
        return not self.url.startswith(("http://", "https://"))

    def trusts(self, url: str) -> bool:
        """The same server, or over TLS a sibling: iCloud keeps calendars on numbered hosts."""
        ours, theirs = urlsplit(self.url), urlsplit(url)
        if (ours.scheme, ours.netloc.lower()) == (theirs.scheme, theirs.netloc.lower()):
            return True
        return theirs.scheme == "https" and f".{theirs.hostname}".endswith(f".{_site(ours)}")


def is_path(text: str) -> bool:
    return not re.match(r"\s*[a-z][a-z0-9+.-]*://", text, re.IGNORECASE)


def read_address(text: str, username: str | None, password: str | None) -> Address:
    text = text.strip()
    try:
        if is_path(text):
            return Address(str(Path(text).expanduser().absolute()))
        parts = urlsplit(text)
        if parts.scheme == "file":
            return Address(unquote(parts.path))
        if parts.scheme in _SCHEMES and parts.hostname and parts.port != 0:
            host = parts.netloc.rpartition("@")[2]
            url = parts._replace(scheme=_scheme(parts), netloc=host, fragment="").geturl()
            username = (username or unquote(parts.username or "")).strip()
            return Address(url, username or None, password or unquote(parts.password or "") or None)
    except (ValueError, RuntimeError):
        pass
    raise bad_input("The url is not usable. Give a file's path, or an https or webcal address.")


def _scheme(parts: SplitResult) -> str:
    # A server on this machine has no certificate, and nothing sent to it crosses a network.
    is_here = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return "http" if parts.scheme == "webcal" and is_here else _SCHEMES[parts.scheme]


def _site(parts: SplitResult) -> str:
    host = parts.hostname or ""
    parent = host.partition(".")[2]
    # A short first label is a registry ("co.uk"), and a number is no name at all.
    return parent if re.fullmatch(r"[^.]{4,}(\.[a-z][^.]*)+", parent) else host
