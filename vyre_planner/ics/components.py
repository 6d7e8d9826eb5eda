"""A calendar's bytes as components of unparsed lines, so that a bad one can fail alone."""

import codecs
import hashlib
import re
from collections.abc import Iterator

import msgspec

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ical.limits import MAX_BYTES, too_large

_COMPONENT = re.compile(r"[A-Z][A-Z0-9-]*")
_PARAMETERS = re.compile(r'(?:[^":]|"[^"]*")*+:')
_TOP_LEVEL = ("VEVENT", "VTODO", "VTIMEZONE", "VJOURNAL")
_DEEPEST = 8


class Component(msgspec.Struct):
    name: str
    lines: dict[str, list[str]] = {}
    """Whole unfolded lines, by property name in upper case."""
    children: list["Component"] = []
    closed: bool = False

    def raw(self, name: str) -> str:
        """The first value of a property, still escaped."""
        return value_of(self.lines[name][0]).strip() if name in self.lines else ""

    def number(self, name: str) -> int:
        digits = self.raw(name)
        return int(digits) if digits.isdecimal() and len(digits) < 19 else 0

    @property
    def uid(self) -> str:
        """Made from the title and start when the file gives none, so that it lasts."""
        if uid := self.raw("UID"):
            return uid
        said = [self.raw(name) for name in ("SUMMARY", "DTSTART", "DUE", "RRULE", "LOCATION")]
        return hashlib.sha256("\n".join(said).encode()).hexdigest()[:24]

    def text(self) -> str:
        own = "".join(f"{line}\r\n" for lines in self.lines.values() for line in lines)
        inner = "".join(component.text() for component in self.children)
        return f"BEGIN:{self.name}\r\n{own}{inner}" + f"END:{self.name}\r\n" * self.closed


def value_of(line: str) -> str:
    head = _PARAMETERS.match(line)
    return line[head.end() :] if head else ""


def read_components(data: bytes) -> list[Component]:
    """The components of every calendar in `data`. Refuses anything but whole calendars."""
    if len(data) > MAX_BYTES:
        raise too_large()
    check_is_calendar(data)
    root = Component("")
    path = [root]
    for line in _lines(data):
        name = line.partition(":")[0].partition(";")[0].strip().upper()
        if name == "BEGIN" and _COMPONENT.fullmatch(component := value_of(line).strip().upper()):
            _begin(path, component)
        elif name == "END":
            _end(path, value_of(line).strip().upper())
        else:
            path[-1].lines.setdefault(name, []).append(line)
    calendars = [component for component in root.children if component.name == "VCALENDAR"]
    if not calendars:
        raise _not_a_calendar()
    if len(path) > 1 or not all(calendar.closed for calendar in calendars):
        raise bad_input("The calendar is cut off: END:VCALENDAR is missing. Get a whole copy.")
    return [component for calendar in calendars for component in calendar.children]


def check_is_calendar(data: bytes) -> None:
    """A quick look at the start, which spares a parse of what is plainly something else."""
    start = data[:65_536].removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith(b"<"):
        raise bad_input(
            "This is a web page, such as a login page, and not a calendar. "
            "Use the calendar's iCalendar (.ics) address."
        )
    if b"VCALENDAR" not in start.upper():
        raise _not_a_calendar()


def by_uid(components: list[Component], name: str) -> dict[str, list[Component]]:
    """The components of one kind, each series with its changed occurrences."""
    series: dict[str, list[Component]] = {}
    for component in components:
        if component.name == name:
            series.setdefault(component.uid, []).append(component)
    return series


def uid_in(data: bytes) -> str:
    """The first UID in text that cannot be read as a whole."""
    lines = (line for line in _lines(data) if line.upper().startswith(("UID:", "UID;")))
    return value_of(next(lines, "")).strip()


def _not_a_calendar() -> PlannerError:
    return bad_input(
        "This is not a calendar: it has no BEGIN:VCALENDAR. Give an iCalendar (.ics) file in UTF-8."
    )


def _lines(data: bytes) -> Iterator[str]:
    # Unfolded as bytes, since some programs fold in the middle of a character.
    joined = b"\n".join(filter(None, data.replace(codecs.BOM_UTF8, b"").splitlines()))
    text = re.sub(rb"\n[ \t]", b"", joined).decode(errors="replace")
    # Files put end to end may lack a line end between them.
    return iter(text.replace("END:VCALENDARBEGIN:", "END:VCALENDAR\nBEGIN:").split("\n"))


def _begin(path: list[Component], name: str) -> None:
    # A component that was never ended must not swallow those after it.
    del path[1 if name == "VCALENDAR" else 2 if name in _TOP_LEVEL else _DEEPEST :]
    component = Component(name)
    path[-1].children.append(component)
    path.append(component)


def _end(path: list[Component], name: str) -> None:
    for depth in range(len(path) - 1, 0, -1):
        if name.startswith(path[depth].name):
            path[depth].closed = True
            del path[depth:]
            return
