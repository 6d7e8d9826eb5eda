"""One VEVENT or VTODO as typed values. Only the properties that are asked for are parsed."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta, tzinfo
from functools import lru_cache

from icalendar import Parameters, vDuration
from icalendar.parser import Contentline, split_on_unescaped_comma, unescape_backslash

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.ics.components import Component, value_of
from vyre_planner.ics.moments import Moment, later, ms_of
from vyre_planner.ics.zones import Zones

_MOMENT = re.compile(r"\d{4}-?\d\d-?\d\d([T ]\d\d:?\d\d.*)?")
_BARE_ZONE = re.compile(r'^([^:"]*;TZID=)([^";]{0,100}:[^";]{0,100})(?=:\d{8})', re.IGNORECASE)


class Properties:
    def __init__(self, component: Component, zones: Zones) -> None:
        if not component.closed:
            raise bad_input(f"It is cut off: END:{component.name} is missing.")
        self.component, self.zones = component, zones

    @property
    def calendar(self) -> "Properties":
        """Those of the VCALENDAR around it."""
        return Properties(self.component.calendar or Component("VCALENDAR"), self.zones)

    @property
    def is_cancelled(self) -> bool:
        is_withdrawn = self.calendar.word("METHOD") == "CANCEL"
        return is_withdrawn or self.word("STATUS") in ("CANCELLED", "CANCELED")

    def text(self, name: str) -> str:
        lines = self.component.lines.get(name)
        return unescape_backslash(value_of(lines[0])) if lines else ""

    def word(self, name: str) -> str:
        return self.component.raw(name).upper()

    def addresses(self, name: str) -> list[str]:
        given = (value_of(line).strip() for line in self.component.lines.get(name, ()))
        return [address[7:260] for address in given if address.lower().startswith("mailto:")]

    def values(self, name: str) -> Iterator[tuple[Parameters, str]]:
        """Each line of a property that is not empty: its parameters, and its value, escaped."""
        for line in self.component.lines.get(name, ()):
            # Some programs do not quote a zone with a colon in its name: "(UTC+01:00) Berlin".
            line = _BARE_ZONE.sub(r'\1"\2"', line)
            value = value_of(line)
            try:
                parameters = _parameters(line[: len(line) - len(value)])
            except ValueError:
                raise bad_input(f"Its line {quoted(line)} cannot be read.") from None
            if value.strip():
                yield parameters, value.strip()

    def parameter(self, name: str, parameter: str) -> str:
        return next((str(given.get(parameter, "")).upper() for given, _ in self.values(name)), "")

    def texts(self, name: str) -> list[str]:
        lists = (split_on_unescaped_comma(value) for _, value in self.values(name))
        return [text.strip() for texts in lists for text in texts if text.strip()]

    def moment(self, name: str, zone: tzinfo | None = None, zoned: bool = True) -> Moment | None:
        return next((start for start, _ in self.periods(name, zone, zoned)), None)

    def periods(
        self, name: str, zone: tzinfo | None = None, zoned: bool = True
    ) -> Iterator[tuple[Moment, Moment | None]]:
        """Every time that a property lists, with its end if it is a period.

        A time that names no zone is in `zone`, or else in the viewer's. Where only the day
        matters, `zoned` is false: the zone that a time names is then not needed, or looked up.
        """
        for parameters, listed in self.values(name):
            tzid = parameters.get("TZID") if zoned else None
            for period in filter(str.strip, listed.upper().split(",")):
                first, _, last = period.partition("/")
                start = self._moment(name, first, tzid, zone)
                if "P" in last:
                    yield start, later(start, self._duration(name, last))
                else:
                    yield start, self._moment(name, last, tzid, zone) if last else None

    def duration(self, name: str) -> timedelta | None:
        return self._duration(name, self.word(name)) if self.word(name) else None

    def span(self) -> tuple[Moment, Moment]:
        """An event's start and end: both days, the end exclusive, or both times."""
        # Outlook may write an all-day event as two midnights and a flag.
        if self.word("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE":
            start, end = (_timed(moment, None) for moment in self._span(zoned=False))
            if start.time() == end.time() == time() and start < end:
                return start.date(), end.date()
        return self._span(zoned=True)

    def _span(self, zoned: bool) -> tuple[Moment, Moment]:
        start = self.moment("DTSTART", None, zoned) or self.moment("RECURRENCE-ID", None, zoned)
        if start is None:
            raise bad_input("It has no start (DTSTART).")
        end = self.moment("DTEND", getattr(start, "tzinfo", None), zoned)
        length = timedelta() if end else self.duration("DURATION") or timedelta()
        if isinstance(start, datetime) or isinstance(end, datetime) or length.seconds:
            zone = getattr(start, "tzinfo", None) or getattr(end, "tzinfo", self.zones.floating)
            start = _timed(start, zone)
            first, last = sorted([start, _timed(end or later(start, length), zone)], key=ms_of)
            return first, last
        first_day, last_day = sorted([start, end or start + length])
        return first_day, max(last_day, first_day + timedelta(days=1))

    def _moment(
        self, name: str, text: str, tzid: str | list[str] | None, zone: tzinfo | None
    ) -> Moment:
        text = text.strip()
        try:
            shape = _MOMENT.fullmatch(text if "T" in text else text.removesuffix("Z"))
            moment = datetime.fromisoformat(shape[0] if shape else "")
        except ValueError:
            raise _unreadable(name, text, "20270131T090000Z") from None
        if shape and not shape[1]:
            return moment.date()
        if moment.tzinfo:
            return moment
        if tzid:
            # An unquoted name with commas in it comes as a list.
            zone = self.zones.named(tzid if isinstance(tzid, str) else ",".join(tzid))
        return moment.replace(tzinfo=zone or self.zones.floating)

    def _duration(self, name: str, text: str) -> timedelta:
        try:
            length: timedelta = vDuration.from_ical(text.strip())  # type: ignore[no-untyped-call]
        except ValueError:
            raise _unreadable(name, text, "PT1H") from None
        return length


@lru_cache(maxsize=1024)
def _parameters(head: str) -> Parameters:
    """`head` is a line up to its value. Cached: parsing is slow, and most heads recur."""
    parameters: Parameters
    _, parameters, _ = Contentline(re.sub(";:$", ":", head)).raw_parts()  # type: ignore[no-untyped-call]
    return parameters


def _timed(moment: Moment, zone: tzinfo | None) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time(), zone)


def _unreadable(name: str, text: str, example: str) -> PlannerError:
    return bad_input(f"Its {name} {quoted(text)} cannot be read. Write it like {example}.")
