"""An account's calendar as bytes, unless it has not changed."""

import asyncio
import hashlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import msgspec

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ical.encoding import as_utf8
from vyre_planner.ical.limits import MAX_BYTES, too_large
from vyre_planner.ical.sources import caldav
from vyre_planner.ical.sources.address import Address
from vyre_planner.ical.sources.web import Reply, Web, web_for
from vyre_planner.ics.components import check_is_calendar


class Source(msgspec.Struct, frozen=True):
    """Where an account's calendar is, and how it is read."""

    address: Address
    home: caldav.Home | None = None
    encoding: str | None = None
    email: str | None = None
    alarms: bool = False

    @property
    def own_addresses(self) -> list[str]:
        organizer = self.home.organizer if self.home else None
        return [one for one in (self.email, self.address.username, organizer) if one]

    @property
    def kind(self) -> str:
        return "caldav" if self.home else "file" if self.address.is_file else "subscription"


class Version(msgspec.Struct, frozen=True):
    """What tells one state of a calendar from the next."""

    digest: str = ""
    etag: str = ""
    modified: str = ""


class Fetched(msgspec.Struct):
    version: Version
    bodies: list[bytes] = []
    """Not to be read if the digest is the known one."""


async def find_source(address: Address) -> Source:
    """Work out whether an address is a CalDAV server. Anything else is read whole."""
    parts = urlsplit(address.url) if not address.is_file else None
    if parts is None or parts.query or parts.path.lower().endswith(".ics"):
        return Source(address)
    async with web_for(address) as web:
        try:
            home = await caldav.discover(web, address.url)
        except PlannerError as error:
            # A public iCloud link answers PROPFIND with 401, and still serves a GET.
            if error.code == "denied" and await _serves_a_calendar(web):
                return Source(address)
            raise
        if home is None and address.username and parts.path in ("", "/"):
            home = await caldav.discover(web, urljoin(address.url, "/.well-known/caldav"))
    return Source(address, home)


async def _serves_a_calendar(web: Web) -> bool:
    with suppress(PlannerError):
        await _from_subscription(web, Version(), None)
        return True
    return False


async def fetch(source: Source, known: Version, from_ms: int, to_ms: int) -> Fetched:
    if source.address.is_file:
        return await asyncio.to_thread(_from_file, Path(source.address.url), source.encoding)
    async with web_for(source.address) as web:
        if source.home is None:
            return await _from_subscription(web, known, source.encoding)
        calendars = await caldav.calendars_of(web, source.home)
        tags = _digest([msgspec.json.encode(calendars)])
        if tags == known.etag and all(calendar.tag for calendar in calendars):
            return Fetched(known)
        bodies = await caldav.query(web, calendars, from_ms, to_ms)
    return Fetched(Version(await asyncio.to_thread(_digest, bodies), tags), bodies)


def _digest(bodies: list[bytes]) -> str:
    return hashlib.sha256(b"".join(bodies)).hexdigest()


def _from_file(path: Path, encoding: str | None) -> Fetched:
    try:
        # Opening a pipe or a device could wait for ever.
        if not path.is_file():
            raise bad_input("No such file. Check the path, or start an address with https://.")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise bad_input(f"The file cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise too_large()
    data = as_utf8(data, encoding)
    check_is_calendar(data)
    return Fetched(Version(_digest([data])), [data])


async def _from_subscription(web: Web, known: Version, encoding: str | None) -> Fetched:
    conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.modified}
    headers = {name: value for name, value in conditions.items() if value and value.isascii()}
    reply = await web.ask("GET", web.address.url, {"Accept": "text/calendar, */*", **headers})
    if reply.status == 304 and headers:
        return Fetched(known)
    if reply.status != 200:
        raise reply.refusal()
    data = await asyncio.to_thread(_body_as_utf8, reply, encoding)
    check_is_calendar(data)
    digest = await asyncio.to_thread(_digest, [data])
    etag, modified = reply.headers.get("etag", ""), reply.headers.get("last-modified", "")
    return Fetched(Version(digest, etag, modified), [data])


def _body_as_utf8(reply: Reply, encoding: str | None) -> bytes:
    if encoding:
        return as_utf8(reply.body, encoding)
    # If the server is wrong about its own text, the reader reports the bytes that it cannot read.
    with suppress(PlannerError):
        return as_utf8(reply.body, reply.charset)
    return reply.body
