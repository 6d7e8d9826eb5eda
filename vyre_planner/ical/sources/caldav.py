"""CalDAV (RFC 4791): finding an account's calendars, reading them, and adding an event."""

import time
from urllib.parse import quote, urljoin
from xml.etree.ElementTree import Element

import msgspec

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ical.limits import MAX_BYTES, too_large
from vyre_planner.ical.sources.multistatus import CALDAV, DAV, responses_of, text_of
from vyre_planner.ical.sources.web import Reply, Web

_SPACES = 'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
_CTAG = "{http://calendarserver.org/ns/}getctag"
_PROPFIND = f"""<?xml version="1.0" encoding="utf-8"?>
<propfind {_SPACES}><prop>
  <resourcetype/><current-user-principal/><current-user-privilege-set/><sync-token/>
  <c:calendar-home-set/><c:calendar-user-address-set/><c:supported-calendar-component-set/>
  <getctag xmlns="http://calendarserver.org/ns/"/>
</prop></propfind>"""
_QUERY = f"""<?xml version="1.0" encoding="utf-8"?>
<c:calendar-query {_SPACES}><prop><getetag/><c:calendar-data/></prop><c:filter>
  <c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">
    <c:time-range start="{{}}" end="{{}}"/>
  </c:comp-filter></c:comp-filter>
</c:filter></c:calendar-query>"""
_WRITING = {f"{DAV}{name}" for name in ("all", "write", "bind")}


class Home(msgspec.Struct, frozen=True):
    url: str
    single: bool
    """It is one calendar, not a folder of them."""
    organizer: str | None


class Calendar(msgspec.Struct):
    url: str
    tag: str
    """Changes with the calendar's contents. Empty if the server keeps none."""
    writable: bool


async def discover(web: Web, url: str) -> Home | None:
    """None if nothing there speaks CalDAV."""
    reply = await _propfind(web, url, "0")
    if reply.status == 401:
        raise reply.refusal()
    if reply.status != 207 or not (responses := responses_of(reply.body)):
        return None
    place, (base, owner) = responses[0], await _principal(web, reply.url, responses[0])
    organizer = _organizer(owner, web.address.username)
    if _is_calendar(place):
        return Home(reply.url, True, organizer)
    home = text_of(owner, f"{CALDAV}calendar-home-set/{DAV}href")
    return Home(urljoin(base, home), False, organizer) if home else None


async def calendars_of(web: Web, home: Home) -> list[Calendar]:
    """Those that hold events, by address."""
    reply = _multistatus(await _propfind(web, home.url, "0" if home.single else "1"))
    found = [_calendar(reply.url, one) for one in responses_of(reply.body) if _holds_events(one)]
    if not found:
        raise bad_input("The server lists no calendar of events for this user. Make one there.")
    return sorted(found, key=lambda calendar: calendar.url)


async def query(web: Web, calendars: list[Calendar], from_ms: int, to_ms: int) -> list[bytes]:
    # A day wider, since the server reads floating times and dates in a zone of its own.
    edges = (time.gmtime(from_ms // 1000 - 86_400), time.gmtime(to_ms // 1000 + 86_400))
    asked = _QUERY.format(*(time.strftime("%Y%m%dT%H%M%SZ", edge) for edge in edges))
    bodies: list[bytes] = []
    for calendar in calendars:
        bodies.append(_multistatus(await web.ask("REPORT", calendar.url, _xml("1"), asked)).body)
        if sum(map(len, bodies)) > MAX_BYTES:
            raise too_large()
    return bodies


async def put(web: Web, home: Home, uid: str, text: str) -> None:
    """Add an event to the first calendar that takes it. One already there is left as it is."""
    calendar = next((one for one in await calendars_of(web, home) if one.writable), None)
    if calendar is None:
        raise PlannerError("denied", "This account's calendars are read-only. Choose another.")
    headers = {"Content-Type": "text/calendar; charset=utf-8", "If-None-Match": "*"}
    reply = await web.ask("PUT", f"{calendar.url.rstrip('/')}/{quote(uid)}.ics", headers, text)
    if reply.status == 200 and reply.body.lstrip().startswith(b"<"):
        raise bad_input("The server sent a web page, such as a login page. Connect again.")
    if reply.status not in (200, 201, 204, 412):
        raise reply.refusal()


def _xml(depth: str) -> dict[str, str]:
    return {"Depth": depth, "Content-Type": "application/xml; charset=utf-8"}


async def _propfind(web: Web, url: str, depth: str) -> Reply:
    return await web.ask("PROPFIND", url, _xml(depth), _PROPFIND)


def _multistatus(reply: Reply) -> Reply:
    if reply.status == 200:
        raise bad_input("The server sent a web page, such as a login page, and not a calendar.")
    if reply.status != 207:
        raise reply.refusal()
    return reply


async def _principal(web: Web, base: str, place: Element) -> tuple[str, Element]:
    """The signed-in user's own resource and its address, or else `place` itself."""
    if href := text_of(place, f"{DAV}current-user-principal/{DAV}href"):
        reply = await _propfind(web, urljoin(base, href), "0")
        if reply.status == 207 and (responses := responses_of(reply.body)):
            return reply.url, responses[0]
    return base, place


def _organizer(owner: Element, username: str | None) -> str | None:
    hrefs = owner.iterfind(f".//{CALDAV}calendar-user-address-set/{DAV}href")
    mails = [text[7:] for href in hrefs if (text := href.text or "").lower().startswith("mailto:")]
    return next((mail for mail in [*mails, username or ""] if "@" in mail), None)


def _is_calendar(response: Element) -> bool:
    return response.find(f".//{DAV}resourcetype/{CALDAV}calendar") is not None


def _holds_events(response: Element) -> bool:
    kinds = [kind.get("name", "").upper() for kind in response.iter(f"{CALDAV}comp")]
    return _is_calendar(response) and (not kinds or "VEVENT" in kinds)


def _calendar(base: str, response: Element) -> Calendar:
    rights = {right.tag for right in response.iterfind(f".//{DAV}privilege/*")}
    return Calendar(
        urljoin(base, text_of(response, f"{DAV}href")),
        text_of(response, _CTAG) or text_of(response, f"{DAV}sync-token"),
        not rights or bool(rights & _WRITING),
    )
