"""VALARMs as lead times in minutes, and back."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta

from vyre_planner.ics.components import Component
from vyre_planner.ics.moments import Moment, later, length_of, wall_of, zone_in
from vyre_planner.ics.properties import Properties

_MINUTE = timedelta(minutes=1)


def alarms_of(item: Properties) -> Iterator[Properties]:
    """Those that are set to ring at a time."""
    for child in item.component.children:
        if child.name != "VALARM" or not child.raw("TRIGGER"):
            continue
        alarm = Properties(child, item.zones)
        # Apple writes "no alarm" with no action, and dates it and alarms for a place in 1976.
        is_placeholder = alarm.word("ACTION") == "NONE" or alarm.word("TRIGGER").startswith("1976")
        if not (is_placeholder or alarm.parameter("RELATED-TO", "RELTYPE") == "SNOOZE"):
            yield alarm


def is_absolute(alarm: Properties) -> bool:
    return "P" not in alarm.word("TRIGGER")


def time_of(alarm: Properties, start: Moment | None, end: Moment | None) -> datetime | None:
    """When it rings, or None if it counts from a time that the item lacks."""
    base = alarm.moment("TRIGGER") if is_absolute(alarm) else _base_of(alarm, start, end)
    if base is None:
        return None
    zone = zone_in(end or start) or alarm.zones.floating
    moment: Moment = wall_of(base, zone).replace(tzinfo=zone)
    if not is_absolute(alarm):
        moment = later(moment, alarm.duration("TRIGGER") or timedelta())
    assert isinstance(moment, datetime)
    return moment.astimezone(zone)


def lead_of(alarm: Properties, start: Moment | None, end: Moment | None, at: Moment) -> int:
    """How many minutes before `at` it rings. A day begins at local midnight."""
    if is_absolute(alarm):
        base, offset = alarm.moment("TRIGGER"), None
    else:
        base, offset = _base_of(alarm, start, end), alarm.duration("TRIGGER")
    base = base or at
    if isinstance(base, datetime) and isinstance(at, datetime):
        gap = length_of(base.astimezone(at.tzinfo), at)
    else:
        zone = zone_in(at) or alarm.zones.floating
        gap = wall_of(at, zone) - wall_of(base, zone)
    return math.ceil((gap - (offset or timedelta())) / _MINUTE)


def alarm_before(lead_min: int, title: str, *, from_end: bool) -> Component:
    alarm = Component("VALARM")
    alarm.add("ACTION", "DISPLAY")
    alarm.add_text("DESCRIPTION", title or "Reminder")
    alarm.add("TRIGGER", _duration_text(-lead_min), ";RELATED=END" if from_end else "")
    return alarm


def _base_of(alarm: Properties, start: Moment | None, end: Moment | None) -> Moment | None:
    if alarm.parameter("TRIGGER", "RELATED") == "END":
        return end or start
    return start or end


def _duration_text(minutes: int) -> str:
    if minutes == 0:
        return "PT0S"
    sign, (hours, minutes) = "-" if minutes < 0 else "", divmod(abs(minutes), 60)
    if hours % 24 == minutes == 0:
        return f"{sign}P{hours // 24}D"
    return f"{sign}PT{f'{hours}H' if hours else ''}{f'{minutes}M' if minutes else ''}"
