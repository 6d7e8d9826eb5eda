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
    base: str
    """What comes before /dav/, encoded."""
    person: str
    level: Level
    collection: str = ""
    resource: str = ""

    def to(self, level: Level, collection: str = "", resource: str = "") -> "Path":
        """Another of this person's paths."""
        return Path(self.base, self.person, level, collection, resource)

    @property
    def href(self) -> str:
        if self.level is Level.ROOT:
            return self.base + ROOT
        top = "principals" if self.level is Level.PRINCIPAL else "calendars"
        folders = "/".join(encoded(name) for name in (top, self.person, self.collection) if name)
        return f"{self.base}{ROOT}{folders}/{encoded(self.resource)}"


def encoded(name: str) -> str:
    return quote(name, safe="@")


def read_path(url: str, base: str, person: str) -> Path:
    """`url` is a path or a whole URL, as it was sent. Behind a proxy only its path is ours."""
    try:
        names, before = _names_in(urlsplit(url.strip()).path), _names_in(base)
    except ValueError:
        raise no_such_path(url, base) from None
    if any(name in (".", "..") or len(name) > _LONGEST_NAME for name in names):
        raise DavError(400, f"{quoted(url)} cannot be a path. Use names of up to 255 characters.")
    if names[: len(before)] != before:
        raise no_such_path(url, base)
    root = Path(base, person, Level.ROOT)
    match names[len(before) :]:
        case ["dav"] | ["dav", "principals" | "calendars"]:
            return root
        case ["dav", "principals", owner] if owner == person:
            return root.to(Level.PRINCIPAL)
        case ["dav", "calendars", owner, *rest] if owner == person and len(rest) <= 2:
            return root.to((Level.HOME, Level.COLLECTION, Level.RESOURCE)[len(rest)], *rest)
    raise no_such_path(url, base)


def _names_in(path: str) -> list[str]:
    # Split first and decode after, since a name may hold an encoded slash.
    return [unquote(segment, errors="strict") for segment in path.split("/") if segment]


def no_such_path(url: str, base: str) -> DavError:
    return DavError(404, f"There is nothing at {quoted(url)}. Start from {base}{ROOT}.")
