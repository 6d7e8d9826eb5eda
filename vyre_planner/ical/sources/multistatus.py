"""A WebDAV server's XML replies."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from vyre_planner.errors import bad_input

DAV = "{DAV:}"
CALDAV = "{urn:ietf:params:xml:ns:caldav}"


def responses_of(body: bytes) -> list[Element]:
    try:
        root = fromstring(body.lstrip())
    except (ParseError, LookupError, ValueError):
        root = None
    if root is None or root.tag != f"{DAV}multistatus":
        raise bad_input("The server's reply is cut off or is not CalDAV. Check the address.")
    return root.findall(f"{DAV}response")


def text_of(response: Element, path: str) -> str:
    return (response.findtext(f".//{path}") or "").strip()


def calendars_in(body: bytes) -> Iterator[bytes]:
    """Each resource of a calendar query. A reply that withholds one would read as a deletion."""
    for response in responses_of(body):
        status = response.findtext(f"{DAV}status") or ""
        is_folder = text_of(response, f"{DAV}href").endswith("/")
        if data := text_of(response, f"{CALDAV}calendar-data"):
            yield data.encode()
        elif " 507" in status or not (is_folder or " 404" in status):
            raise bad_input("The server sent only part of the calendar. Try again later.")
