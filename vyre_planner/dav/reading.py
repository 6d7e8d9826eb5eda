"""What a client uploads: the checks that it must pass, and the ways to read it as an item."""

import re
from enum import Enum, auto
from typing import NamedTuple

from vyre_planner.dav.account import VEVENT, VTODO
from vyre_planner.dav.patching import ROUNDS, TIMES, Document
from vyre_planner.dav.webdav import CALDAV, DavError, element
from vyre_planner.errors import PlannerError
from vyre_planner.ics.components import Calendar, Component, read_calendar
from vyre_planner.ics.draft import Draft
from vyre_planner.ics.reading import parent_of, read_draft
from vyre_planner.ics.series import is_override
from vyre_planner.ics.writing import CALENDAR_END

MAX_RESOURCE_BYTES = 1_000_000
FIRST_TRUE_YEAR = 1974
"""An earlier time stamp comes from a clock that was never set, and the planner refuses it."""

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe\uffff]")


class Upload(NamedTuple):
    text: str
    uid: str
    component: str
    parent_uid: str | None


class Extent(Enum):
    """How much of a text is read. What the planner refuses is tried again with less."""

    WHOLE = auto()
    FIRST_ROUND = auto()
    NO_TIMES = auto()


def read_upload(body: bytes) -> Upload:
    try:
        calendar = read_calendar(body)
    except PlannerError as error:
        raise _refusal("valid-calendar-data", str(error)) from None
    if calendar.encoding_problem:
        raise _refusal("valid-calendar-data", "The calendar is not UTF-8. Send it as UTF-8.")
    parts = [one for one in calendar.components if one.name != "VTIMEZONE"]
    parts = [one for one in parts if not one.name.startswith("X-")]
    if not all(one.closed for one in calendar.components):
        raise _refusal("valid-calendar-data", "A component has no END line. Send a whole copy.")
    masters = [one for one in parts if not is_override(one)]
    uids = {(one.name, one.raw("UID")) for one in parts}
    if len(uids) != 1 or len(masters) > 1 or not parts[0].raw("UID"):
        message = "A resource is one todo or event with a UID, and its overrides. Send each alone."
        raise _refusal("valid-calendar-object-resource", message)
    if parts[0].name not in (VTODO, VEVENT):
        raise unsupported_component(parts[0].name, (VTODO, VEVENT))
    master = (masters or parts)[0]
    parent_uid = parent_of(master) if master.name == VTODO else None
    return Upload(_text_of(body, calendar), master.raw("UID"), master.name, parent_uid)


def unsupported_component(name: str, supported: tuple[str, ...]) -> DavError:
    message = f"A {name} cannot go here. This takes {' and '.join(supported)}."
    return _refusal("supported-calendar-component", message)


def draft_of(text: str, zone: str, kind: str, extent: Extent = Extent.WHOLE) -> Draft:
    """Raises if the planner cannot read that much of it."""
    document = Document(text, zone)
    master = document.master
    # The collection says what it is and what list it is on.
    for name in ("X-VYRE-KIND", "X-VYRE-LIST", "X-WR-CALNAME", "METHOD"):
        master.lines.pop(name, None)
        document.header.lines.pop(name, None)
    if extent is not Extent.WHOLE:
        document.set_overrides([])
        for name in (*(ROUNDS if extent is Extent.FIRST_ROUND else TIMES), "RECURRENCE-ID"):
            master.lines.pop(name, None)
    if extent is Extent.NO_TIMES:
        master.name, master.children = VTODO, []
    is_reminder = kind in ("reminder", "alarm")
    draft = read_draft(Calendar(document.components), zone, kind if is_reminder else None)
    if draft.done_at and draft.done_at.year < FIRST_TRUE_YEAR:
        draft.done_at = None
    return draft


def _text_of(body: bytes, calendar: Calendar) -> str:
    try:
        text = body.decode()
    except UnicodeDecodeError:
        # It was folded in the middle of a character.
        header = calendar.components[0].calendar or Component("VCALENDAR")
        inner = "".join(one.text() for one in calendar.components)
        text = header.text().removesuffix(CALENDAR_END) + inner + CALENDAR_END
    # XML cannot carry these, and one would make a whole report unreadable.
    return _CONTROLS.sub("", text)


def _refusal(condition: str, message: str) -> DavError:
    return DavError(403, message, element(f"{CALDAV}{condition}"))
