"""An item as a file describes it, and the input of `planner.add` that makes it."""

from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from vyre_planner.errors import quoted
from vyre_planner.ics.moments import Moment, ms_of
from vyre_planner.model.item import MAX_BODY, MAX_TAGS, MAX_TITLE
from vyre_planner.when.repeat import Repeat, repeat_data
from vyre_planner.when.wall import iso_text

Json = dict[str, Any]
State = Literal["open", "done", "cancelled"]

NO_TITLE = "(no title)"
MAX_ALERTS = 5
MAX_EXCEPTIONS = 1000
_MAX_LEAD_MIN = 365 * 1440
_MAX_LIST, _MAX_PROJECT, _MAX_TAG, _MAX_URL = 80, 200, 40, 2000
TIME_FIELDS = frozenset({"at", "end", "date", "wall", "tz", "all_day", "repeat"})


class RoundException(msgspec.Struct, omit_defaults=True):
    """One of an item's `exceptions`. Times are ms, and a day is its midnight in UTC."""

    round: int
    skipped: bool = False
    added: bool = False
    at: int | None = None
    end: int | None = None
    title: str | None = None
    body: str | None = None
    where: str | None = None


class Skipped(msgspec.Struct):
    """Something in a file that was not taken, whole or in part."""

    uid: str
    reason: str


class Draft(msgspec.Struct, kw_only=True):
    uid: str
    """The same for this item in a later copy of the file."""
    kind: str = "todo"
    title: str
    body: str = ""
    list_name: str = ""
    project: str = ""
    tags: list[str] = []
    priority: int = 0
    url: str = ""
    where: str = ""
    parent: str | None = None
    """The `uid` of the todo that it is a subtask of."""
    state: State = "open"
    done_at: datetime | None = None
    created: datetime | None = None

    at: Moment | None = None
    """A todo's due date, or any other item's start. A repeat's zone must be an IANA one."""
    end: Moment | None = None
    hidden_until: Moment | None = None
    repeat: Repeat | None = None
    exceptions: list[RoundException] = []
    alerts: list[int] | None = None
    """Lead times in minutes."""

    sequence: int = 0
    """Of two versions of an item, the one with the higher sequence is the newer."""
    round_sequences: dict[int, int] = {}
    """The same for each round that has an override."""
    round: Moment | None = None
    """Set if this is only one round of a series, the rest of which is not in the file."""
    is_withdrawn: bool = False
    """It cancels the item if that is here, and otherwise makes none."""
    time_words: str = ""
    """The words that its time came from, if what they mean depends on the day they are read."""
    warnings: list[str] = []
    """What the file has that the item cannot keep."""

    def fields(self) -> Json:
        """The input of `planner.add`, less `parent`. What does not fit adds to `warnings`."""
        self.fit_text()
        fields = {
            "kind": self.kind,
            "title": self.title,
            "body": self.body,
            "list": self.list_name,
            "project": self.project,
            "tags": self.tags,
            "priority": self.priority,
            "url": self.url,
            "where": self.where,
            "state": self.state != "open" and self.state,
            "done_at": self.state != "open" and self.done_at and ms_of(self.done_at),
            "hidden_until": self.hidden_until and _text_of(self.hidden_until),
            "exceptions": msgspec.to_builtins(self.exceptions),
        }
        fields = {name: value for name, value in fields.items() if value} | self._time_fields()
        if self.alerts is not None:
            self.alerts = fit_alerts(self.alerts, self.at, self.kind, self.warnings)
            if self.alerts or self.kind == "event":
                fields["alerts"] = self.alerts
        return fields

    def add_note(self, text: str) -> None:
        self.body = "\n\n".join(filter(None, (self.body, text.strip())))

    def keep_in_notes(self, name: str, value: str, reason: str = "cannot be read") -> None:
        """For a value that fits no field, so that nothing is lost."""
        self.add_note(f"{name.capitalize()}: {value}")
        self.warnings.append(f"Its {name} {quoted(value)} {reason}, and is kept in its notes.")

    def _time_fields(self) -> Json:
        at, fields = self.at, dict[str, Any]()
        if self.repeat:
            fields["repeat"] = repeat_data(self.repeat)
        if self.end:
            fields["end"] = _text_of(self.end)
        if not isinstance(at, datetime):
            all_day = {"all_day": True} if self.kind == "event" else {}
            return fields | all_day | ({"date": str(at)} if at else {})
        zone = getattr(at.tzinfo, "key", None)
        if self.repeat:
            return fields | {"date": str(at.date()), "wall": str(at.time()), "tz": zone or "UTC"}
        # A single time in UTC is only an instant, and is shown in the person's own zone.
        return fields | {"at": _text_of(at)} | ({"tz": zone} if zone else {})

    def fit_text(self) -> None:
        self.title = self.title.strip() or NO_TITLE
        if len(self.title) > MAX_TITLE:
            self.body = f"{self.title}\n\n{self.body}".rstrip()
            self.title = self.title[:MAX_TITLE]
            self.warnings.append("Its title is too long, and is kept whole in its notes.")
        if len(self.url) > _MAX_URL:
            self.keep_in_notes("link", self.url, "is too long")
            self.url = ""
        self.body = self._cut("notes", self.body, MAX_BODY)
        self.where = self._cut("place", self.where.strip(), MAX_TITLE)
        self.list_name = self._cut("list name", self.list_name.strip(), _MAX_LIST)
        self.project = self._cut("folder name", self.project, _MAX_PROJECT)
        self.tags = list(dict.fromkeys(self._cut("tag", tag, _MAX_TAG) for tag in self.tags))
        if extra := self.tags[MAX_TAGS:]:
            self.warnings.append(f"Only {MAX_TAGS} tags are kept, and not {quoted(extra)}.")
            del self.tags[MAX_TAGS:]

    def _cut(self, name: str, text: str, most: int) -> str:
        if len(text) > most:
            self.warnings.append(f"Only the first {most:,} characters of its {name} are kept.")
        return text[:most]


def fit_alerts(leads: list[int], at: Moment | None, kind: str, warnings: list[str]) -> list[int]:
    """Those that the planner can ring, largest first."""
    is_timed = isinstance(at, datetime)
    # Only an event needs an alert to ring at its own time.
    wanted = {lead for lead in leads if lead or kind == "event" or not is_timed}
    least = 0 if is_timed else 1 - 1440
    kept = sorted(lead for lead in wanted if at and least <= lead <= _MAX_LEAD_MIN)[:MAX_ALERTS]
    if lost := len(wanted) - len(kept):
        warnings.append(
            f"{lost} of its alerts cannot be kept. An item has at most {MAX_ALERTS}, "
            "from a year before it until its own time."
        )
    return kept[::-1]


def changes_between(before: Json, after: Json) -> Json:
    """The input of `planner.update` that takes an item from one draft's fields to another's."""
    names = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    if names & TIME_FIELDS:
        # A time is given whole, or the planner would complete it from the old one.
        names |= after.keys() & (TIME_FIELDS | {"exceptions"})
    changes = {name: after.get(name) for name in names - {"kind"}}
    if "state" in changes:
        changes["state"] = after.get("state", "open")
    if "exceptions" in changes:
        changes["exceptions"] = after.get("exceptions", [])
    if changes.get("done_at") is None:
        changes.pop("done_at", None)
    return changes


def _text_of(moment: Moment) -> str:
    if isinstance(moment, datetime):
        return iso_text(ms_of(moment.astimezone(UTC)))
    return str(moment)
