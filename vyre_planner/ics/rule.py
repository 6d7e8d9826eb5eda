"""A file's RRULE as wall times, at a cost that neither its age nor a runaway can raise."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta, tzinfo
from itertools import islice, takewhile

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.ical.limits import MAX_OCCURRENCES
from vyre_planner.ics.properties import wall_of
from vyre_planner.when.rrule import read_rrule
from vyre_planner.when.series import LAST_DAY, RRuleRounds
from vyre_planner.when.wall import ms_of, read_date, read_datetime
from vyre_planner.when.zones import zone_of

_EPOCH = datetime(1970, 1, 1)
_MS = timedelta(milliseconds=1)
_DEFAULTS = ("RSCALE=GREGORIAN", "SKIP=OMIT")


class TooFrequent(PlannerError):
    def __init__(self, rule: str) -> None:
        super().__init__(
            "bad_input",
            f"Its rule {quoted(rule)} repeats too often: the limit is "
            f"{MAX_OCCURRENCES:,} occurrences, and one a minute.",
        )


class Rule:
    """`zone` is None for a rule of whole days."""

    def __init__(self, text: str, start: datetime, zone: tzinfo | None) -> None:
        parts = _parts(text)
        self.start, self._said = start, text
        self.count = self._count(parts.pop("COUNT", "-1"))
        self.until = _until(parts.pop("UNTIL"), zone) if "UNTIL" in parts else None
        self.endless = ";".join(f"{name}={value}" for name, value in parts.items())
        if parts.get("FREQ") == "SECONDLY":
            raise TooFrequent(self._said)
        # In UTC no time is skipped or repeated, so its instants serve as wall times.
        self._rounds = RRuleRounds(read_rrule(self.endless), start, zone_of("UTC"), LAST_DAY)
        if next(self._from(start), None) is None:
            raise bad_input(f"Its rule {quoted(text)} never matches. Check the days that it names.")

    def between(self, low: datetime, high: datetime) -> list[datetime]:
        """Both ends included."""
        high = min(high, self.until or high)
        walls = takewhile(high.__ge__, self._from(self.start if self.count else low))
        found = list(islice(walls, min(self.count or MAX_OCCURRENCES + 1, MAX_OCCURRENCES + 1)))
        if len(found) > MAX_OCCURRENCES:
            raise TooFrequent(self._said)
        return [wall for wall in found if wall >= low]

    def first_from(self, low: datetime) -> datetime | None:
        """Whatever the rule's COUNT and UNTIL."""
        return next(self._from(low), None)

    def _from(self, low: datetime) -> Iterator[datetime]:
        return (_EPOCH + ms * _MS for ms in self._rounds.following(ms_of(low, zone_of("UTC")) - 1))

    def _count(self, text: str) -> int | None:
        if text.startswith("-"):
            return None
        if not text.isdecimal():
            raise bad_input(f"Its rule {quoted(self._said)} has a COUNT that is not a number.")
        return max(int(text), 1)


def _parts(text: str) -> dict[str, str]:
    """Files are laxer than the RFC: spaces, escapes, empty parts, and COUNT along with UNTIL."""
    said = re.sub(r"[\s\\]", "", text.upper()).removeprefix("RRULE:").split(";")
    parts = {name: value for name, _, value in (p.partition("=") for p in said if _counts(p))}
    if parts.get("FREQ") == "WEEKLY" and "BYDAY" in parts:
        parts["BYDAY"] = re.sub(r"[-+]?\d+", "", parts["BYDAY"])  # A week has one of each day.
    return parts


def _counts(part: str) -> bool:
    is_idle = part.endswith("=") or part.startswith(("X-", "DTSTART=")) or part in _DEFAULTS
    return bool(part) and not is_idle


def _until(text: str, zone: tzinfo | None) -> datetime:
    moment = read_datetime(text)
    if moment is None:
        return datetime.combine(read_date(text.removesuffix("Z")), time(23, 59, 59))
    if moment.year >= LAST_DAY.year or moment.tzinfo is None:
        return moment.replace(tzinfo=None)
    if zone:
        return wall_of(moment, zone)
    # Outlook ends a rule of days at the last one's local midnight, which east of Greenwich is
    # on the day before. Others end it a second short of the hour.
    is_east = moment.hour > 12 and not moment.second
    return moment.replace(tzinfo=None) + timedelta(hours=12 * is_east)
