"""The planner's changes, written into a client's text. All else in that text stays as it is."""

from contextlib import suppress

from vyre_planner.ics import alarms
from vyre_planner.ics.components import Component, read_calendar
from vyre_planner.ics.moments import later, ms_of, stamp_of, utc_of
from vyre_planner.ics.properties import Properties
from vyre_planner.ics.reading import parent_of
from vyre_planner.ics.series import UNREADABLE, Series, is_override
from vyre_planner.ics.writing import CALENDAR_END, zone_text, zones_in
from vyre_planner.ics.zones import Zones

ROUNDS = ("RRULE", "RDATE", "EXDATE", "EXRULE", "X-VYRE-REPEAT")
TIMES = ("DTSTART", "DTEND", "DUE", "DURATION", "X-VYRE-HIDDEN-UNTIL", *ROUNDS)
_STATUS = ("STATUS", "COMPLETED", "PERCENT-COMPLETE")


class Document:
    """A resource's text as components: a master, its overrides, and zones."""

    def __init__(self, text: str, zone: str) -> None:
        self.components = read_calendar(text.encode()).components
        self.zones = Zones(self.components, zone)
        self.header = self.components[0].calendar or Component("VCALENDAR")

    @property
    def parts(self) -> list[Component]:
        return [one for one in self.components if one.name in ("VTODO", "VEVENT")]

    @property
    def master(self) -> Component:
        return min(self.parts, key=is_override)

    @property
    def overrides(self) -> list[Component]:
        master = self.master
        return [one for one in self.parts if one is not master]

    def overrides_by_round(self) -> dict[int | str, Component]:
        """By its time, in whatever way that is written. If it is unreadable, by its text."""
        with suppress(*UNREADABLE):
            if self.overrides:
                series = Series("", self.parts, self.zones)
                newest = series.newest_overrides().items()
                found = {ms_of(series.moment(wall)): one.component for wall, one in newest}
                return {round: one for round, one in found.items() if one is not self.master}
        return {one.raw("RECURRENCE-ID"): one for one in self.overrides}

    def set_overrides(self, overrides: list[Component]) -> None:
        old = {id(one) for one in self.overrides}
        self.components = [one for one in self.components if id(one) not in old] + overrides

    def text(self, now: int) -> str:
        defined = {one.raw("TZID") for one in self.components if one.name == "VTIMEZONE"}
        zones = "".join(zone_text(key, now) for key in sorted(zones_in(self.parts) - defined))
        body = "".join(one.text() for one in self.components)
        return self.header.text().removesuffix(CALENDAR_END) + zones + body + CALENDAR_END


def patched(text: str, before: str, after: str, zone: str, now: int, realign: bool = False) -> str:
    """`before` and `after` are the planner's renderings of the item, and `text` matches `before`.

    With `realign`, the text's times, status and alarms are wrong, and all are replaced.
    """
    document, old, new = (Document(one, zone) for one in (text, before, after))
    unpatched = [one.text() for one in document.parts]
    times_changed = _patch(document, document.master, old, old.master, new, new.master, realign)
    _patch_overrides(document, old, new, realign)
    if [one.text() for one in document.parts] == unpatched:
        return text
    for part in document.parts:
        if part.text() not in unpatched:
            _stamp(part, now, times_changed)
    return document.text(now)


def _patch(
    document: Document,
    target: Component,
    old_document: Document,
    old: Component,
    new_document: Document,
    new: Component,
    realign: bool,
) -> bool:
    """Gives whether the times changed."""
    own_leads = _leads(target, document.zones)
    names = old.lines.keys() | new.lines.keys()
    changed = {name for name in names if old.lines.get(name) != new.lines.get(name)}
    # The properties of each group are only right together: DUE and DURATION exclude each other.
    for group in (TIMES, _STATUS):
        if realign or not changed.isdisjoint(group):
            changed.update(group)
    is_finished = new.raw("STATUS") in ("COMPLETED", "CANCELLED")
    if is_finished and new.name == "VTODO" and "DUE" not in new.lines:
        changed -= {"DTSTART", "DUE"}  # A repeat that has run out has no time. Keep its last.
    for name in sorted(changed):
        lines = new.lines.get(name, [])
        if name == "RELATED-TO":
            lines = lines + [line for line in target.lines.get(name, ()) if not _is_parent(line)]
        if lines:
            target.lines[name] = lines
        else:
            target.lines.pop(name, None)
    # A finished item is rendered with no alarms, but the client's are kept for its reopening.
    if not is_finished:
        old_leads = set(_leads(old, old_document.zones).values())
        new_leads = {lead: new.children[at] for at, lead in _leads(new, new_document.zones).items()}
        if "DTSTART" in changed or old_leads != new_leads.keys():
            _patch_alarms(target, document.zones, own_leads, old_leads, new_leads, realign)
    return "DTSTART" in changed


def _patch_alarms(
    target: Component,
    zones: Zones,
    own_leads: dict[int, int],
    old_leads: set[int],
    new_leads: dict[int, Component],
    realign: bool,
) -> None:
    """Keep each of the client's alarms that is still right, or that the planner never knew."""
    leads = _leads(target, zones)
    wrong = {
        place
        for place, was in own_leads.items()
        if was in old_leads and leads.get(place) not in new_leads
    }
    kept = {lead for place, lead in leads.items() if place not in wrong}
    # The planner gives every due time an alarm. A client that left that one out still has none.
    left_out = set() if realign else old_leads - set(own_leads.values())
    target.children = [one for place, one in enumerate(target.children) if place not in wrong]
    target.children += [alarm for lead, alarm in new_leads.items() if lead not in kept | left_out]


def _leads(component: Component, zones: Zones) -> dict[int, int]:
    """Each alarm's lead in minutes, by its place among the component's children."""
    with suppress(*UNREADABLE):
        item = Properties(component, zones)
        start, length = item.moment("DTSTART"), item.duration("DURATION")
        end = item.moment("DUE") or item.moment("DTEND")
        end = end or (later(start, length) if start and length else None)
        at = start if component.name == "VEVENT" else end or start
        found = list(alarms.alarms_of(item))
        # With no time of its own, a todo is due at its last alarm.
        at = at or max(filter(None, (alarms.time_of(one, None, None) for one in found)))
        places = {id(child): place for place, child in enumerate(component.children)}
        return {places[id(one.component)]: alarms.lead_of(one, start, end, at) for one in found}
    return {}


def _patch_overrides(document: Document, old: Document, new: Document, realign: bool) -> None:
    own, was, now = (one.overrides_by_round() for one in (document, old, new))
    for round, override in now.items():
        if round in own:
            # An override that only repeated the series was not rendered.
            _patch(document, own[round], old, was.get(round, old.master), new, override, False)
        elif round not in was or _own_lines(was[round], old) != _own_lines(override, new):
            own[round] = override
    gone = own.keys() - now.keys() if realign else was.keys() - now.keys()
    if document.master.name == "VEVENT" and _start_of(old) != _start_of(new):
        gone = own.keys() - now.keys()  # Those that are left name rounds that are no more.
    document.set_overrides([override for round, override in own.items() if round not in gone])


def _own_lines(override: Component, document: Document) -> dict[str, list[str]]:
    inherited = document.master.lines
    return {name: lines for name, lines in override.lines.items() if lines != inherited.get(name)}


def _start_of(document: Document) -> tuple[list[str] | None, list[str] | None]:
    return document.master.lines.get("DTSTART"), document.master.lines.get("RRULE")


def _is_parent(line: str) -> bool:
    return parent_of(Component("VTODO", {"RELATED-TO": [line]})) is not None


def _stamp(component: Component, now: int, is_rescheduled: bool) -> None:
    for name in ("DTSTAMP", "LAST-MODIFIED"):
        component.lines[name] = [f"{name}:{stamp_of(utc_of(now))}"]
    if is_rescheduled:
        component.lines["SEQUENCE"] = [f"SEQUENCE:{component.number('SEQUENCE') + 1}"]
