"""What a TZID means. A name that cannot be worked out is refused, never read as floating."""

import io
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from dateutil.tz import tzical
from icalendar import vText
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.ics.components import Component, value_of
from vyre_planner.when.zones import zone_names, zone_of

_WINDOWS = {name.casefold(): key for name, key in WINDOWS_TO_OLSON.items()}
_OFFSET = re.compile(r"\(?(?:UTC|GMT) ?(?:([+-])(\d\d?)[:.]?([0-5]\d)?)?\)?(.*)", re.IGNORECASE)
_ONSET = ("DTSTART", "RRULE", "RDATE", "TZOFFSETFROM", "TZOFFSETTO")
# dateutil walks every onset since the first, and cannot be stopped. Real ones come once a year.
_ENDLESS_ONSETS = re.compile(r"FREQ=(?!YEARLY)|BY(HOUR|MINUTE|SECOND)=\d+,")
_WINDOWS_ENDING = re.compile(r"( standard| daylight)?( time)?( \(us & canada\))?$")
# Places in Outlook's labels that are named neither by a Windows zone nor by an IANA one.
_PLACES = {"brasilia": "America/Sao_Paulo", "coordinated universal": "UTC"}
_DAY = timedelta(days=1)


class FileZone(tzinfo):
    """A VTIMEZONE. dateutil walks every year since 1601 for each offset, so days are cached."""

    def __init__(self, name: str, rules: tzinfo) -> None:
        self.name, self._rules = name, rules
        self._at_midnight = cache(lambda day: self._offset(datetime.combine(day, time())))

    def _offset(self, wall: datetime) -> timedelta:
        return self._rules.utcoffset(wall) or timedelta()

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        if moment is None:
            return None
        day: date = moment.date()
        before: timedelta = self._at_midnight(day - _DAY)
        after: timedelta = self._at_midnight(day + _DAY)
        if before == after:
            return before
        # As in zoneinfo, a time that the clocks skip keeps the offset from before the gap.
        return self._offset(moment.replace(tzinfo=None) - max(after - before, timedelta()))

    def fromutc(self, moment: datetime) -> datetime:
        return moment.replace(tzinfo=UTC).astimezone(self._rules).replace(tzinfo=self)

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> str:
        return self.name


class Zones:
    """The zones of one file, which no other file sees."""

    def __init__(self, components: list[Component], floating: str) -> None:
        self.floating = zone_of(floating)
        self._defined = {
            _plain(vText.from_ical(component.raw("TZID"))): component
            for component in components
            if component.name == "VTIMEZONE"
        }
        self._found: dict[str, tzinfo | None] = {}

    def named(self, tzid: str) -> tzinfo:
        if tzid not in self._found:
            self._found[tzid] = self._find(tzid.strip().strip('"'))
        if zone := self._found[tzid]:
            return zone
        raise bad_input(
            f"Its time zone {quoted(tzid)} is unknown, and the file does not define it. "
            'Use a name such as "Europe/Berlin".'
        )

    def _find(self, name: str) -> tzinfo | None:
        # For a place, tzdata knows more than the file, which often has only one year's rules.
        place = _iana(name) if "/" in name else None
        component = self._defined.get(_plain(name))
        return place or (component and _defined_by(name, component)) or _by_name(name)


@lru_cache(maxsize=256)
def key_of(zone: tzinfo, year: int) -> str | None:
    """The IANA name of a zone, or of one that keeps the same time all through `year`."""
    if isinstance(zone, ZoneInfo):
        return zone.key
    if zone is UTC:
        return "UTC"
    noons = [datetime(year, 1, 1, 12) + timedelta(days=day) for day in range(0, 365, 4)]
    hinted = getattr(_by_name(zone.tzname(None) or ""), "key", "UTC")
    for other in filter(None, map(_iana, [hinted, *_WINDOWS.values()])):
        if all(other.utcoffset(noon) == zone.utcoffset(noon) for noon in noons):
            return other.key
    return None


def _plain(name: str) -> str:
    return name.replace("\\", "").strip(' ":').casefold()


def _iana(name: str) -> ZoneInfo | None:
    with suppress(PlannerError):
        return zone_of(name)
    return None


def _defined_by(name: str, component: Component) -> tzinfo | None:
    lines = ["BEGIN:VTIMEZONE", "TZID:file"]
    for onset in component.children:
        lines += [f"BEGIN:{onset.name}", *_onset_lines(onset), f"END:{onset.name}"]
    text = "\n".join([*lines, "END:VTIMEZONE"])
    try:
        rules = None if _ENDLESS_ONSETS.search(text) else tzical(io.StringIO(text)).get()
    except (ValueError, TypeError, IndexError):
        return None
    return rules and FileZone(name, rules)


def _onset_lines(onset: Component) -> list[str]:
    given = [(name, value_of(line)) for name in _ONSET for line in onset.lines.get(name, ())]
    # An onset is a wall time, and dateutil refuses to compare one with an UNTIL in UTC.
    lax = r"[ Z:]|;\s*$"
    return [f"{name}:{re.sub(lax, '', value.upper())}" for name, value in given if value]


def _by_name(name: str) -> tzinfo | None:
    if windows := _WINDOWS.get(_plain(name)):
        return _iana(windows)
    if label := _OFFSET.fullmatch(name):
        sign, hours, minutes, places = label.groups()
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        return _labelled(-offset if sign == "-" else offset, places) if offset < _DAY else None
    # Some programs put their own name first: "/mozilla.org/20070129_1/Europe/Berlin".
    steps = name.split("/")
    tails = ["/".join(steps[-count:]) for count in (3, 2, 1)]
    keys = (*tails, name.replace("-", "/", 1), _windows_key(_plain(name)))
    return next(filter(None, map(_iana, filter(None, keys))), None)


def _windows_key(name: str) -> str | None:
    """For "Pacific Daylight Time" or "Pacific Time (US & Canada)", as for its standard name."""
    return _WINDOWS.get(_WINDOWS_ENDING.sub("", name) + " standard time")


def _labelled(offset: timedelta, places: str) -> tzinfo | None:
    """Outlook's "(UTC+01:00) Amsterdam, Berlin": the first place that has this standard time."""
    if not places.strip():
        return timezone(offset)
    for place in re.split(r"[,;:(/]| - ", places.casefold().replace("í", "i")):
        place = _WINDOWS_ENDING.sub("", place.strip(" )"))
        keys = (_PLACES.get(place), _windows_key(place), _cities().get(place))
        for zone in filter(None, map(_iana, filter(None, keys))):
            if offset in _offsets(zone):
                return zone
    # Where no place with this time changes its clocks, it does not matter which is meant.
    alike = (_offsets(zone) for zone in filter(None, map(_iana, _WINDOWS.values())))
    return None if any(offset in both and len(both) > 1 for both in alike) else timezone(offset)


def _offsets(zone: ZoneInfo) -> set[timedelta | None]:
    """In this year's winter and summer."""
    return {zone.utcoffset(datetime(date.today().year, month, 15)) for month in (1, 7)}


@cache
def _cities() -> dict[str, str]:
    return {key.rpartition("/")[2].replace("_", " ").casefold(): key for key in zone_names()}
