"""Meetings that are still in a calendar, though its owner will not be at them."""

import re
from collections.abc import Iterable

from vyre_planner.ics.components import value_of
from vyre_planner.ics.properties import Properties

# Outlook leaves a cancelled meeting in its attendees' calendars, and changes only its title.
_RETITLED = re.compile(r"\s*cancell?ed:", re.IGNORECASE)
_DECLINED = re.compile(r';PARTSTAT="?DECLINED', re.IGNORECASE)
_EMAIL = re.compile(r';EMAIL="?([^";:]+)', re.IGNORECASE)


def is_retitled_as_cancelled(event: Properties) -> bool:
    return _RETITLED.match(event.text("SUMMARY")) is not None


def is_declined(event: Properties, own_addresses: Iterable[str]) -> bool:
    """Google names a calendar after its owner's address, so that name counts as one."""
    declined: set[str] = set()
    for line in filter(_DECLINED.search, event.component.lines.get("ATTENDEE", ())):
        # iCloud gives an id as the value, and the address as a parameter.
        declined.update(map(_bare, [value_of(line), *_EMAIL.findall(line)]))
    if not declined:
        return False
    own = (*own_addresses, event.calendar.text("X-WR-CALNAME"))
    return not declined.isdisjoint(filter(None, map(_bare, own)))


def _bare(address: str) -> str:
    return address.strip().casefold().removeprefix("mailto:")
