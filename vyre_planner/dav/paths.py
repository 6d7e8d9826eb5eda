"""The URLs under /dav/. A person reaches only their own.

principals/PERSON/
calendars/PERSON/COLLECTION/RESOURCE
"""

from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from vyre_planner.dav.passwords import ROOT
from vyre_planner.dav.webdav import DavError
from vyre_planner.errors import quoted

_LONGEST_NAME = 255


class Level(Enum):
    ROOT = auto()
    PRINCIPAL = auto()
    HOME = auto()
    COLLECTION = auto()
    RESOURCE = auto()


class Path(NamedTuple):
    level: Level
    person: str
    collection: str = ""
    resource: str = ""

    @property
    def href(self) -> str:
        if self.level is Level.ROOT:
            return ROOT
        top = "principals" if self.level is Level.PRINCIPAL else "calendars"
        folders = "/".join(encoded(name) for name in (top, self.person, self.collection) if name)
        return f"{ROOT}{folders}/{encoded(self.resource)}"


def encoded(name: str) -> str:
    return quote(name, safe="@")


def read_path(url: str, person: str) -> Path:
    """`url` is a path or a whole URL, as it was sent. Behind a proxy only its path is ours."""
    try:
        # Split first and decode after, since a name may hold an encoded slash.
        segments = urlsplit(url.strip()).path.split("/")
        names = [unquote(segment, errors="strict") for segment in segments if segment]
    except ValueError:
        raise no_such_path(url) from None
    if any(name in (".", "..") or len(name) > _LONGEST_NAME for name in names):
        raise DavError(400, f"{quoted(url)} cannot be a path. Use names of up to 255 characters.")
    match names:
        case ["dav"] | ["dav", "principals" | "calendars"]:
            return Path(Level.ROOT, person)
        case ["dav", "principals", owner] if owner == person:
            return Path(Level.PRINCIPAL, person)
        case ["dav", "calendars", owner, *rest] if owner == person and len(rest) <= 2:
            return Path((Level.HOME, Level.COLLECTION, Level.RESOURCE)[len(rest)], person, *rest)
    raise no_such_path(url)


def no_such_path(url: str) -> DavError:
    return DavError(404, f"There is nothing at {quoted(url)}. Start from {ROOT}.")
