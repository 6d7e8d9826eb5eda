"""TickTick's backup CSV."""

import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from vyre_planner.errors import PlannerError
from vyre_planner.ical.formats.file import File, day_if_midnight
from vyre_planner.ical.formats.table import Row, has_columns, rows_of
from vyre_planner.ics.draft import Draft, State
from vyre_planner.ics.moments import Moment, day_of, wall_of, zone_in
from vyre_planner.ics.rule import Rule, ending_at
from vyre_planner.when.repeat import Repeat

_COLUMNS = ("List Name", "Title", "Status")
_STATES: dict[str, State] = {"0": "open", "1": "done", "2": "done", "-1": "cancelled"}
_PRIORITIES = {"": 0, "0": 0, "1": 1, "3": 2, "5": 3}
_YES, _NO = ("true", "y", "yes", "1"), ("false", "n", "no", "0")
_CHECKLIST_ITEM = re.compile(r"([▫▪])\ufe0f? *([^▫▪\n]*)\n?")
# A spreadsheet takes "-PT1H" for a formula, and saves it after "=", or after "'" as text.
_REMINDER = re.compile(
    r"[=']?(?:TRIGGER:)?([-+]?)P(?:(\d{1,4})W)?(?:(\d{1,4})D)?"
    r"(?:T(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:(\d{1,9})S)?)?"
)


def matches(file: File) -> bool:
    return has_columns(file.text, ("List Name", "taskId")) or has_columns(file.text, _COLUMNS)


def read(file: File) -> Iterator[Draft]:
    pairs = [(row, _draft_of(file, row)) for row in rows_of(file.text, _COLUMNS)]
    # A taskId lasts for one export only. A repeat's finished rounds share its title and creation
    # time, so the open one is numbered first. A spreadsheet drops the seconds.
    for row, draft in sorted(pairs, key=lambda pair: pair[1].state != "open"):
        created = draft.created and draft.created.timestamp() // 60
        draft.uid = file.uid_for("ticktick", created or row["List Name"], draft.title)
    uids = {row["taskId"]: draft.uid for row, draft in pairs if row["taskId"]}
    for row, draft in pairs:
        draft.parent = uids.get(row["parentId"], row["parentId"]) or None
        subtasks = _checklist(file, draft) if row["Is Check list"].lower() in _YES else []
        yield from (draft, *subtasks)


def _draft_of(file: File, row: Row) -> Draft:
    tags = [*row["Tags"].split(","), row["Column Name"]]
    draft = Draft(
        uid="",
        title=row["Title"],
        body=row["Content"],
        list_name=row["List Name"],
        project=row["Folder Name"],
        tags=[tag.strip() for tag in tags if tag.strip()],
        priority=row.choice("Priority", _PRIORITIES),
        state=row.choice("Status", _STATES),
    )
    draft.created = file.instant(draft, "creation date", row["Created Time"])
    if draft.state != "open":
        draft.done_at = file.instant(draft, "completion date", row["Completed Time"])
    zone = file.zone_named(draft, row["Timezone"])
    start = _moment(file, draft, row, "Start Date", zone)
    draft.at = _moment(file, draft, row, "Due Date", zone) or start
    if start and draft.at and wall_of(start, zone) < wall_of(draft.at, zone):
        draft.hidden_until = start
    if row["Kind"].upper() == "NOTE" and draft.at is None:
        draft.kind = "note"
    if row["Reminder"]:
        _set_alerts(draft, row["Reminder"])
    # A finished round is a row of its own, and must not start a second series.
    if row["Repeat"] and draft.state == "open":
        _set_repeat(draft, row["Repeat"])
    return draft


def _moment(file: File, draft: Draft, row: Row, column: str, zone: ZoneInfo) -> Moment | None:
    moment = file.moment(draft, column.lower(), row[column], zone)
    all_day = row["Is All Day"].lower()
    if not isinstance(moment, datetime):
        return moment
    if all_day in _YES:
        # Written as local midnight. With the zone unknown, the nearest midnight is the one.
        return day_of(moment if row["Timezone"] else moment + timedelta(hours=12))
    if row["Is Floating"].lower() in _YES:
        moment = moment.replace(tzinfo=file.zone)
    return moment if all_day in _NO else day_if_midnight(moment)


def _set_alerts(draft: Draft, text: str) -> None:
    draft.alerts = []
    for reminder in filter(None, re.split(r"[;,\s]+", text.upper())):
        if match := _REMINDER.fullmatch(reminder):
            weeks, days, hours, minutes, seconds = (int(part or 0) for part in match.groups()[1:])
            offset_min = ((weeks * 7 + days) * 24 + hours) * 60 + minutes + seconds / 60
            draft.alerts.append(math.ceil(offset_min if match[1] == "-" else -offset_min))
        else:
            draft.keep_in_notes("reminder", reminder)


def _set_repeat(draft: Draft, text: str) -> None:
    zone = zone_in(draft.at)
    try:
        rule = Rule(
            text, wall_of(draft.at, zone or UTC) if draft.at else datetime(2000, 1, 1), zone
        )
        last = rule.last() if draft.at else rule.until
        draft.repeat = Repeat(rrule=ending_at(rule.endless, last))
    except PlannerError:
        draft.keep_in_notes("repeat", text)


def _checklist(file: File, draft: Draft) -> list[Draft]:
    """An open task's checklist becomes subtasks. A finished one's stays in its notes."""
    if draft.state != "open" or draft.kind != "todo":
        return []
    items = [(mark, title.strip()) for mark, title in _CHECKLIST_ITEM.findall(draft.body)]
    draft.body = _CHECKLIST_ITEM.sub("", draft.body).strip()
    return [
        Draft(
            uid=file.uid_for("ticktick", draft.uid, title),
            title=title,
            list_name=draft.list_name,
            parent=draft.uid,
            state="done" if mark == "▪" else "open",
        )
        for mark, title in items
        if title
    ]
