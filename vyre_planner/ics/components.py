"""A calendar as components of unparsed lines, so that one bad component can fail alone."""

import codecs
import hashlib
import re
import sys
from collections.abc import Iterator

import msgspec

from vyre_planner.errors import PlannerError, bad_input, quoted

_COMPONENT_NAME = re.compile(r"[A-Z][A-Z0-9-]*")
_NAME_AND_PARAMETERS = re.compile(r'(?:[^":]|"[^"]*")*+:')
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ESCAPES = str.maketrans({"\\": r"\\", ";": r"\;", ",": r"\,", "\n": r"\n"})
_TOP_LEVEL = ("VEVENT", "VTODO", "VTIMEZONE", "VJOURNAL")
_MAX_DEPTH = 8
_LINE_BYTES = 75


class Component(msgspec.Struct, gc=False):
    name: str
    lines: dict[str, list[str]] = {}
    """Whole unfolded lines, by property name in upper case."""
    children: list["Component"] = []
    closed: bool = True
    """False if the text had no END line for it."""
    calendar: "Component | None" = None
    """The properties of the VCALENDAR that it was read from, such as METHOD."""

    def raw(self, name: str) -> str:
        """The first value of a property, still escaped."""
        return value_of(self.lines[name][0]).strip() if name in self.lines else ""

    def number(self, name: str) -> int:
        digits = self.raw(name)
        return int(digits) if digits.isdecimal() and len(digits) < 19 else 0

    @property
    def uid(self) -> str:
        """Without a UID, a hash of the title and times stands in, which is the same each time."""
        if uid := self.raw("UID"):
            return uid
        values = [self.raw(name) for name in ("SUMMARY", "DTSTART", "DUE", "RRULE", "LOCATION")]
        return hashlib.sha256("\n".join(values).encode()).hexdigest()[:24]

    def add(self, name: str, value: str, parameters: str = "") -> None:
        """Add a line. `value` is already escaped, and `parameters` start with a semicolon."""
        self.lines.setdefault(name, []).append(f"{name}{parameters}:{value}")

    def add_text(self, name: str, *texts: str | None) -> None:
        """Add a line of users' text, unless it would be empty."""
        if value := ",".join(escaped(text) for text in texts if text):
            self.add(name, value)

    def text(self) -> str:
        own = "".join(_folded(line) for lines in self.lines.values() for line in lines)
        inner = "".join(child.text() for child in self.children)
        return f"BEGIN:{self.name}\r\n{own}{inner}END:{self.name}\r\n"


class Calendar(msgspec.Struct):
    components: list[Component]
    """Of every VCALENDAR in the text."""
    encoding_problem: str | None = None
    """Set if some bytes were not UTF-8. Each of those is read as U+FFFD."""


def value_of(line: str) -> str:
    head = _NAME_AND_PARAMETERS.match(line)
    return line[head.end() :] if head else ""


def escaped(text: str) -> str:
    return _CONTROLS.sub("", re.sub(r"\r\n?", "\n", text)).translate(_ESCAPES)


def read_calendar(data: bytes) -> Calendar:
    """Refuses anything but whole calendars. The caller limits the size."""
    check_is_calendar(data)
    text, encoding_problem = _decoded(_unfolded(data))
    root = Component("")
    path = [root]
    for line in _lines(text):
        name = line.partition(":")[0].partition(";")[0].strip().upper()
        if name == "BEGIN" and _COMPONENT_NAME.fullmatch(begun := value_of(line).strip().upper()):
            _begin(path, begun)
        elif name == "END":
            _end(path, value_of(line).strip().upper())
        else:
            path[-1].lines.setdefault(sys.intern(name), []).append(line)
    calendars = [child for child in root.children if child.name == "VCALENDAR"]
    if not calendars:
        raise _not_a_calendar()
    if len(path) > 1 or not all(calendar.closed for calendar in calendars):
        raise bad_input("The calendar is cut off: END:VCALENDAR is missing. Get a whole copy.")
    return Calendar([one for calendar in calendars for one in _inside(calendar)], encoding_problem)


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
    """The components of one kind, each series together with its overrides."""
    series: dict[str, list[Component]] = {}
    for component in components:
        if component.name == name:
            series.setdefault(component.uid, []).append(component)
    return series


def uid_in(data: bytes) -> str:
    """The first UID in text that cannot be read as a whole."""
    lines = _lines(_unfolded(data).decode(errors="replace"))
    uids = (line for line in lines if line.upper().startswith(("UID:", "UID;")))
    return value_of(next(uids, "")).strip()


def _not_a_calendar() -> PlannerError:
    return bad_input(
        "This is not a calendar: it has no BEGIN:VCALENDAR. Give an iCalendar (.ics) file "
        "in UTF-8, or name its encoding."
    )


def _unfolded(data: bytes) -> bytes:
    # Done on bytes, since some programs fold in the middle of a character.
    joined = b"\n".join(filter(None, data.replace(codecs.BOM_UTF8, b"").splitlines()))
    return re.sub(rb"\n[ \t]", b"", joined)


def _decoded(data: bytes) -> tuple[str, str | None]:
    try:
        return data.decode(), None
    except UnicodeDecodeError as error:
        near = data[max(data.rfind(b"\n", 0, error.start) + 1, error.start - 30) :][:60]
        line = near.partition(b"\n")[0].decode(errors="replace")
        return data.decode(errors="replace"), (
            f"The calendar is not UTF-8, as in {quoted(line)}. "
            "Name its encoding, as in --encoding latin-1."
        )


def _lines(text: str) -> Iterator[str]:
    # Files put end to end may lack a line end between them.
    return iter(text.replace("END:VCALENDARBEGIN:", "END:VCALENDAR\nBEGIN:").split("\n"))


def _begin(path: list[Component], name: str) -> None:
    # A component that was never ended must not swallow those after it.
    if name == "VCALENDAR":
        del path[1:]
    elif name in _TOP_LEVEL:
        del path[2:]
    else:
        del path[_MAX_DEPTH:]
    component = Component(name, closed=False)
    path[-1].children.append(component)
    path.append(component)


def _end(path: list[Component], name: str) -> None:
    for depth in range(len(path) - 1, 0, -1):
        if name.startswith(path[depth].name):
            path[depth].closed = True
            del path[depth:]
            return


def _inside(calendar: Component) -> list[Component]:
    header = Component(calendar.name, calendar.lines)
    for child in calendar.children:
        child.calendar = header
    return calendar.children


def _folded(line: str) -> str:
    if len(line) <= _LINE_BYTES and line.isascii():
        return f"{line}\r\n"
    data, parts, start = line.encode(errors="replace"), [], 0
    while start < len(data):
        end = start + _LINE_BYTES - 1
        # A byte of the form 10xxxxxx continues a character, so the fold goes before that one.
        while end < len(data) and data[end] & 0xC0 == 0x80:
            end -= 1
        parts.append(data[start:end])
        start = end
    return b"\r\n ".join(parts).decode() + "\r\n"
