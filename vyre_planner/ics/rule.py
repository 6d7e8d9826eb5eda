"""A file's RRULE as wall times, at a cost that neither its age nor its frequency can raise."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta, tzinfo
from itertools import islice, takewhile

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.ics.moments import local_stamp_of, wall_of
from vyre_planner.when.rrule import WEEKDAYS, read_rrule
from vyre_planner.when.series import LAST_DAY, RRuleRounds
from vyre_planner.when.wall import ms_of, read_date, read_datetime
from vyre_planner.when.zones import zone_of

MAX_OCCURRENCES = 100_000

_EPOCH = datetime(1970, 1, 1)
_MS = timedelta(milliseconds=1)
_DEFAULT_PARTS = ("RSCALE=GREGORIAN", "SKIP=OMIT")
_NUMBERED_DAY = re.compile(r"\+?([1-4])([A-Z]{2})")
# Enough rounds of a monthly rule to meet every length of month.
_ROUNDS_COMPARED = 50


class CostlyRule(PlannerError):
    """A refusal that took long to reach. A reader bears only so many in one file."""


class Rule:
    """`zone` is None for a rule of whole days."""

    def __init__(self, text: str, start: datetime, zone: tzinfo | None) -> None:
        parts = _parts_of(text)
        self.start, self._text = start, text
        self.count = self._count_of(parts.pop("COUNT", "-1"))
        self.until = _until_of(parts.pop("UNTIL"), zone) if "UNTIL" in parts else None
        self.endless = _text_of(parts)
        """The rule without its COUNT and UNTIL."""
        if parts.get("FREQ") == "SECONDLY":
            raise self._too_frequent()
        # In UTC no time is skipped or repeated, so its instants serve as wall times.
        self._rounds = RRuleRounds(read_rrule(self.endless), start, zone_of("UTC"), LAST_DAY)
        if next(self._from(start), None) is None:
            raise CostlyRule(
                "bad_input", f"Its rule {quoted(text)} never matches. Check the days that it names."
            )

    def between(self, low: datetime, high: datetime) -> list[datetime]:
        """Both ends included."""
        high = min(high, self.until or high)
        walls = takewhile(high.__ge__, self._from(self.start if self.count else low))
        found = list(islice(walls, min(self.count or MAX_OCCURRENCES + 1, MAX_OCCURRENCES + 1)))
        if len(found) > MAX_OCCURRENCES:
            raise self._too_frequent()
        return [wall for wall in found if wall >= low]

    def last(self) -> datetime | None:
        """No round is after this. None if the rule has no end."""
        if self.count:
            return max(self.between(self.start, datetime.max), default=self.until)
        return self.until if self.until and self.until.date() < LAST_DAY else None

    def rounds(self, low: datetime, last: datetime | None) -> Iterator[datetime]:
        """From `low` to `last`, whatever the rule's COUNT and UNTIL."""
        return takewhile((last or datetime.max).__ge__, self._from(low))

    def shifted(self, offset: timedelta) -> str | None:
        """An endless rule whose every round is `offset` later, if an RRULE can say that."""
        if not offset:
            return self.endless
        wanted = [wall + offset for wall in islice(self._from(self.start), _ROUNDS_COMPARED)]
        start, parts = self.start + offset, _parts_of(self.endless)
        days = (start.date() - self.start.date()).days
        for text in (self.endless, _text_of(_with_days_shifted(parts, days)), self.plain()):
            with suppress(PlannerError):
                rounds = Rule(text, start, None).rounds(start, None)
                if list(islice(rounds, _ROUNDS_COMPARED)) == wanted:
                    return text
        return None

    def plain(self) -> str:
        """Only how often it repeats, so that its days come from its start."""
        parts = _parts_of(self.endless)
        return _text_of({name: parts[name] for name in ("FREQ", "INTERVAL") if name in parts})

    def _from(self, low: datetime) -> Iterator[datetime]:
        return (_EPOCH + ms * _MS for ms in self._rounds.following(ms_of(low, zone_of("UTC")) - 1))

    def _count_of(self, text: str) -> int | None:
        if text.startswith("-"):
            return None
        if not (text.isdecimal() and len(text) < 19):
            raise bad_input(f"Its rule {quoted(self._text)} has a COUNT that is not a number.")
        return max(int(text), 1)

    def _too_frequent(self) -> CostlyRule:
        return CostlyRule(
            "bad_input",
            f"Its rule {quoted(self._text)} repeats too often: the limit is "
            f"{MAX_OCCURRENCES:,} occurrences, and one a minute.",
        )


def ending_at(endless: str, last: datetime | None) -> str:
    return f"{endless};UNTIL={local_stamp_of(last)}" if last else endless


def _parts_of(text: str) -> dict[str, str]:
    """Files are laxer than the RFC: spaces, escapes, empty parts, and COUNT along with UNTIL."""
    written = re.sub(r"[\s\\]", "", text.upper()).removeprefix("RRULE:").split(";")
    pairs = (part.partition("=") for part in written if _has_effect(part))
    parts = {name: value for name, _, value in pairs}
    if parts.get("FREQ") == "WEEKLY" and "BYDAY" in parts:
        parts["BYDAY"] = re.sub(r"[-+]?\d+", "", parts["BYDAY"])  # A week has one of each day.
    return parts


def _text_of(parts: dict[str, str]) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


def _has_effect(part: str) -> bool:
    is_idle = part.endswith("=") or part.startswith(("X-", "DTSTART=")) or part in _DEFAULT_PARTS
    return bool(part) and not is_idle


def _with_days_shifted(parts: dict[str, str], days: int) -> dict[str, str]:
    """A guess, which `Rule.shifted` checks against the rounds."""

    def weekday(name: str) -> str:
        return WEEKDAYS[(WEEKDAYS.index(name[-2:]) + days) % 7]

    parts = dict(parts)
    if numbered := _NUMBERED_DAY.fullmatch(parts.get("BYDAY", "")):
        # The second Monday is the Monday from the 8th to the 14th.
        first = 7 * int(numbered[1]) - 6
        parts["BYMONTHDAY"] = ",".join(map(str, range(first, first + 7)))
    if "BYDAY" in parts:
        parts["BYDAY"] = ",".join(map(weekday, parts["BYDAY"].rstrip(",").split(",")))
    if "BYMONTHDAY" in parts:
        month_days = parts["BYMONTHDAY"].rstrip(",").split(",")
        parts["BYMONTHDAY"] = ",".join(str(int(day) + days) for day in month_days)
    if parts["FREQ"] == "WEEKLY" and parts.get("INTERVAL", "1") != "1":
        parts["WKST"] = weekday(parts.get("WKST", "MO"))
    return parts


def _until_of(text: str, zone: tzinfo | None) -> datetime:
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
    return moment.replace(tzinfo=None) + timedelta(hours=12 if is_east else 0)
