"""The filter of a calendar-query (RFC 4791, section 9.7)."""

from contextlib import suppress
from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from icalendar.parser import unescape_backslash

from vyre_planner.dav.account import Resource
from vyre_planner.dav.instances import EARLIEST, LATEST, Instance, Span, has_alarm_in, instances_in
from vyre_planner.dav.patching import Document
from vyre_planner.dav.webdav import CALDAV, DavError, element
from vyre_planner.errors import quoted
from vyre_planner.ics.components import Component
from vyre_planner.ics.properties import Properties
from vyre_planner.ics.series import UNREADABLE

MAX_CONDITIONS = 100

_COMPONENT, _PROPERTY, _PARAMETER, _UNDEFINED, _TEXT, _RANGE = (
    f"{CALDAV}{name}"
    for name in (
        *("comp-filter", "prop-filter", "param-filter"),
        *("is-not-defined", "text-match", "time-range"),
    )
)
_COLLATIONS = ("i;ascii-casemap", "i;unicode-casemap", "i;octet")


def span_of(range: Element) -> Span:
    """Of any element with a `start` and an `end`."""

    def read(name: str, default: datetime) -> datetime:
        try:
            given = range.get(name)
            moment = datetime.fromisoformat(given) if given else default
        except ValueError:
            raise _invalid(f"{quoted(given)} is not a time. Write 20270131T090000Z.") from None
        return min(max(moment.replace(tzinfo=moment.tzinfo or UTC), EARLIEST), LATEST)

    return Span(read("start", EARLIEST), read("end", LATEST))


class Filter:
    def __init__(self, query: Element, zone: str) -> None:
        self._zone = zone
        root = query.find(f"{CALDAV}filter/{_COMPONENT}")
        self._root = Element(_COMPONENT, name="VCALENDAR") if root is None else root
        if _name(self._root) != "VCALENDAR":
            raise _invalid("A filter starts with VCALENDAR. Put the rest inside that.")
        if sum(1 for _ in self._root.iter()) > MAX_CONDITIONS:
            raise _invalid(f"The filter has over {MAX_CONDITIONS} conditions. Send fewer.")
        self._spans = {range: span_of(range) for range in self._root.iter(_RANGE)}
        for match in self._root.iter(_TEXT):
            if match.get("collation", _COLLATIONS[0]) not in _COLLATIONS:
                message = f"That collation is unknown. Use one of {', '.join(_COLLATIONS)}."
                raise DavError(403, message, element(f"{CALDAV}supported-collation"))

    def matches(self, resource: Resource) -> bool:
        if all(one.tag == _COMPONENT and len(one) == 0 for one in self._root):
            # The usual query names only a component, and needs no parsing.
            return all(_name(one) == resource.component for one in self._root)
        with suppress(*UNREADABLE):
            document = Document(resource.text, self._zone)
            calendar = Component("VCALENDAR", document.header.lines, document.components)
            return self._passes(document, calendar, self._root)
        # A client that got no answer for it would take it to be deleted.
        return all(_name(one) == resource.component for one in self._root.iterfind(_COMPONENT))

    def _passes(self, document: Document, component: Component, filter: Element) -> bool:
        return all(self._holds(document, component, condition) for condition in filter)

    def _holds(self, document: Document, component: Component, condition: Element) -> bool:
        if condition.tag == _RANGE:
            span = self._spans[condition]
            if component.name == "VALARM":
                return has_alarm_in(document, span)
            instances = instances_in(document, span)
            if component.name == "VCALENDAR":
                return any(instances)
            return any(one.item.component is component for one in instances)
        if condition.tag == _PROPERTY:
            return self._has_property(Properties(component, document.zones), condition)
        if condition.tag != _COMPONENT:
            return True
        children = [one for one in component.children if one.name == _name(condition)]
        if condition.find(_UNDEFINED) is not None:
            return not children
        return any(self._passes(document, child, condition) for child in children)

    def _has_property(self, item: Properties, filter: Element) -> bool:
        name = _name(filter)
        if filter.find(_UNDEFINED) is not None:
            return name not in item.component.lines
        if (range := filter.find(_RANGE)) is not None:
            moment = item.moment(name)
            return bool(moment) and Instance(item, moment, None).overlaps(self._spans[range])
        return any(
            _has_text(unescape_backslash(value), filter)
            and all(
                _has_parameter(parameters.get(_name(one)), one) for one in filter.iter(_PARAMETER)
            )
            for parameters, value in item.values(name)
        )


def _has_parameter(value: object, filter: Element) -> bool:
    if filter.find(_UNDEFINED) is not None:
        return value is None
    return value is not None and _has_text(str(value), filter)


def _has_text(value: str, filter: Element) -> bool:
    def holds(match: Element) -> bool:
        fold = str if match.get("collation") == "i;octet" else str.casefold
        return (fold(match.text or "") in fold(value)) != (match.get("negate-condition") == "yes")

    return all(map(holds, filter.iterfind(_TEXT)))


def _name(filter: Element) -> str:
    return filter.get("name", "").upper()


def _invalid(message: str) -> DavError:
    return DavError(403, message, element(f"{CALDAV}valid-filter"))
