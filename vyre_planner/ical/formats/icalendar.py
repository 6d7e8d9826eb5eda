"""iCalendar. `vyre_planner.ics` has the mapping; here is what an import leaves out."""

import re
from collections.abc import Iterator

from vyre_planner.errors import bad_input, quoted
from vyre_planner.ical.encoding import as_utf8
from vyre_planner.ical.formats.file import File
from vyre_planner.ical.limits import MAX_BYTES, check_calendars_extra
from vyre_planner.ics.components import Calendar, read_calendar
from vyre_planner.ics.draft import Draft

# Messages about a meeting, which are not the meeting itself.
_REPLIES = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")


def matches(file: File) -> bool:
    start = as_utf8(file.data, file.encoding)[:4096]
    is_named = file.suffix in (".ics", ".ical", ".ifb", ".vcs") and b"\0" not in start
    return is_named or bool(re.search(rb"(?im)(^|\r|\xbf)\s*BEGIN: ?VCALENDAR\s*(\r|$)", start))


def read(file: File) -> Iterator[Draft]:
    check_calendars_extra()
    from vyre_planner.ics.attendance import is_declined, is_retitled_as_cancelled
    from vyre_planner.ics.reading import PRODID, read_drafts
    from vyre_planner.ics.series import Unreadable

    calendar, unreadable = read_calendar(as_utf8(file.data, file.encoding)), Unreadable()
    if calendar.encoding_problem:
        raise bad_input(calendar.encoding_problem)
    _check_sizes(calendar)
    for draft, item in read_drafts(calendar, file.zone.key, unreadable):
        if (method := item.calendar.word("METHOD")) in _REPLIES:
            file.skip(draft.uid, draft.title, f"It is only a {method.lower()} about a meeting.")
            continue
        is_meeting = draft.kind == "event" and item.calendar.component.raw("PRODID") != PRODID
        if is_meeting and (is_retitled_as_cancelled(item) or is_declined(item, ())):
            draft.state = "cancelled"
        draft.is_withdrawn = draft.state == "cancelled"
        yield draft
    file.skipped += unreadable.skipped
    for journal in (one for one in calendar.components if one.name == "VJOURNAL"):
        file.skip(journal.uid, journal.raw("SUMMARY"), "It is a journal entry.")


def _check_sizes(calendar: Calendar) -> None:
    """A file may be larger than a connected calendar by having many items, but no one item may."""
    for component in calendar.components:
        if sum(len(line) for lines in component.lines.values() for line in lines) > MAX_BYTES:
            raise bad_input(
                f"{quoted(component.raw('SUMMARY') or component.uid)} is too large: the limit is "
                f"{MAX_BYTES >> 20} MB an item. Remove its attachments."
            )
