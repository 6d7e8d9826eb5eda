"""A file to import: its bytes as text, JSON or dates, and what was left out of it."""

import hashlib
import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.ical.encoding import decoded
from vyre_planner.ics.draft import Draft, Skipped
from vyre_planner.ics.moments import Moment
from vyre_planner.when.wall import read_date, read_datetime, read_wall
from vyre_planner.when.zones import zone_of

# What Todoist and browsers put after a name: "Inbox [2181147709]", "Inbox (1)".
_NAME_SUFFIX = re.compile(r"( ?\[\w+\])?( ?\(\d+\))?$")
# An escaped backslash, a surrogate pair, or half of one, as an app leaves when it cuts an emoji.
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
_NEXT_VALUE = re.compile(r"[^\s,]")
_DATE_AND_TIME = re.compile(r"(.+?),? +(\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)", re.IGNORECASE)


@dataclass
class File:
    data: bytes
    name: str = ""
    encoding: str | None = None
    zone: ZoneInfo = field(default_factory=lambda: zone_of("UTC"))
    now_ms: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    keys_used: Counter[str] = field(default_factory=Counter)

    @property
    def stem(self) -> str:
        return _NAME_SUFFIX.sub("", PurePosixPath(self.name).stem).strip()

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def text(self) -> str:
        text = decoded(self.data, self.encoding)
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise bad_input(
                f"Line {line:,} has a NUL, so this is not text, or it is UTF-16. "
                "Export it again, or give --encoding utf-16-le."
            )
        return re.sub(r"\r\n?", "\n", text)

    @property
    def looks_like_json(self) -> bool:
        return re.match(r'\s*(\{\s*["}]|\[\s*(\{|\]|$))', self.text) is not None

    @cached_property
    def json(self) -> Any:
        """With its keys in lower case. Several values, one after another, are read as a list."""
        decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: {k.lower(): v for k, v in pairs})
        text = _ESCAPE.sub(lambda match: r"\ufffd" if match[1] else match[0], self.text)
        values, position = [], 0
        try:
            while start := _NEXT_VALUE.search(text, position):
                value, position = decoder.raw_decode(text, start.start())
                values.append(value)
        except (ValueError, RecursionError) as error:
            raise bad_input(f"The JSON is cut off or damaged: {error}. Export it again.") from None
        return values[0] if len(values) == 1 else values

    def uid_for(self, format: str, *values: object) -> str:
        """For a task that has no lasting id. Equal ones are told apart by their order."""
        key = hashlib.sha256(json.dumps([format, *values]).encode()).hexdigest()[:24]
        self.keys_used[key] += 1
        return f"{format}:{key}:{self.keys_used[key]}"

    def skip(self, uid: str, title: str, reason: str) -> None:
        self.skipped.append(Skipped(uid, f"{quoted(title or uid)} is left out. {reason}"))

    def zone_named(self, draft: Draft, name: str) -> ZoneInfo:
        """The person's own zone stands in for a missing one, and with a warning for a bad one."""
        try:
            return zone_of(name) if name else self.zone
        except PlannerError:
            draft.keep_in_notes("time zone", name, f"is unknown, so {self.zone.key} is used")
            return self.zone

    def moment(
        self, draft: Draft, name: str, text: object, zone: ZoneInfo | None = None
    ) -> Moment | None:
        """A date, or a time in `zone`. One that cannot be read goes in the draft's notes."""
        if text is None or not str(text).strip():
            return None
        with suppress(PlannerError, OverflowError):
            moment = _moment_of(str(text).strip(), zone or self.zone)
            if 1000 <= moment.year <= 9998:
                return moment
        draft.keep_in_notes(name, str(text))
        return None

    def instant(self, draft: Draft, name: str, text: object) -> datetime | None:
        """A time stamp. A date alone is its noon, which is that day in nearly every zone."""
        moment = self.moment(draft, name, text)
        if moment is None or isinstance(moment, datetime):
            return moment
        return datetime.combine(moment, time(12), self.zone)


def day_if_midnight(moment: Moment | None) -> Moment | None:
    """Programs that keep only instants write a date as its local midnight."""
    return moment.date() if isinstance(moment, datetime) and moment.time() == time() else moment


def is_utc_midnight(moment: Moment | None) -> bool:
    return isinstance(moment, datetime) and moment.astimezone(UTC).time() == time()


def _moment_of(text: str, zone: ZoneInfo) -> Moment:
    if moment := read_datetime(text):
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    if match := _DATE_AND_TIME.fullmatch(text[:80]):
        return datetime.combine(read_date(match[1]), read_wall(match[2]), zone)
    return read_date(text)
