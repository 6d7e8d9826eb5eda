"""Taskwarrior's `task export`, of versions 2.6 and 3."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.ical.formats.file import File
from vyre_planner.ics.draft import Draft, Json
from vyre_planner.ics.moments import Moment, day_of, moment_at, wall_of, zone_in
from vyre_planner.when.repeat import Repeat, read_repeat
from vyre_planner.when.rounds import anchor, rounds_of
from vyre_planner.when.wall import instant_of, local_of

_STATUSES = ("pending", "waiting", "recurring", "completed", "deleted")
_PRIORITIES = {"H": 3, "M": 2, "L": 1}
_READ_OR_DERIVED = {
    *("id", "uuid", "status", "description", "project", "tags", "priority", "annotations"),
    *("entry", "modified", "end", "due", "wait", "scheduled", "until", "depends", "urgency"),
    *("recur", "rtype", "mask", "imask", "parent", "template", "last"),
}
# Each of `recur`'s spellings, as a unit and how many of it. A bare "m" is months.
_PERIODS = {
    name: period
    for period, names in {
        ("minute", 1): "min mins minute minutes",
        ("hour", 1): "h hr hrs hour hours hourly",
        ("day", 1): "d day days daily",
        ("weekday", 1): "weekdays",
        ("week", 1): "w wk wks week weeks weekly sennight",
        ("week", 2): "biweekly fortnight",
        ("month", 1): "m mo mos mth mths mnths month months monthly",
        ("month", 2): "bimonthly",
        ("month", 3): "q qtr qtrs qrtrs quarter quarters quarterly",
        ("month", 6): "semiannual",
        ("year", 1): "y yr yrs year years yearly annual",
        ("year", 2): "biannual biyearly",
    }.items()
    for name in names.split()
}


def matches(file: File) -> bool:
    tasks = _tasks_in(file) if file.looks_like_json else []
    return any(isinstance(task, dict) and {"uuid", "description"} <= task.keys() for task in tasks)


def read(file: File) -> Iterator[Draft]:
    tasks = [_checked(number, task) for number, task in enumerate(_tasks_in(file), 1)]
    by_uuid = {task["uuid"]: task for task in tasks}
    series: dict[str, list[Json]] = {}
    for task in tasks:
        if uuid := _series_of(task, by_uuid):
            series.setdefault(uuid, []).append(task)
    for task in tasks:
        uuid = _series_of(task, by_uuid)
        if task["status"] == "deleted":
            file.skip(task["uuid"], task["description"], "It is deleted.")
        elif uuid is None or task["status"] == "completed":
            yield _draft_of(file, task, by_uuid)
        elif uuid in series:
            yield from _series_draft(file, uuid, series.pop(uuid), by_uuid)


def _tasks_in(file: File) -> list[Any]:
    return file.json if isinstance(file.json, list) else [file.json]


def _checked(number: int, task: Any) -> Json:
    for name in ("uuid", "description"):
        if not (isinstance(task, dict) and isinstance(task.get(name), str)):
            raise bad_input(f"Row {number}: the task has no {name}. Run `task export` again.")
    status = str(task.get("status", "pending")).strip().lower()
    if status not in _STATUSES:
        known = ", ".join(_STATUSES)
        raise bad_input(f"Row {number}: status cannot be {quoted(status)}. Give one of {known}.")
    return {name: value for name, value in task.items() if value is not None} | {"status": status}


def _series_of(task: Json, by_uuid: dict[str, Json]) -> str | None:
    """The uuid of its template. A round whose template has ended is a plain task."""
    if task["status"] == "recurring":
        return str(task["uuid"])
    if "recur" not in task:
        return None
    uuid = str(task.get("parent", task["uuid"]))
    return uuid if by_uuid.get(uuid, task)["status"] not in ("completed", "deleted") else None


def _draft_of(file: File, task: Json, by_uuid: dict[str, Json]) -> Draft:
    draft = Draft(
        uid=f"taskwarrior:{task['uuid']}",
        title=task["description"],
        list_name=str(task.get("project", "")),
        tags=_words(task.get("tags")),
        priority=_PRIORITIES.get(priority := str(task.get("priority", "")).upper(), 0),
        state="done" if task["status"] == "completed" else "open",
    )
    annotations = task.get("annotations", [])
    for note in annotations if isinstance(annotations, list) else [annotations]:
        draft.add_note(str(note.get("description", "") if isinstance(note, dict) else note))
    draft.created = file.instant(draft, "creation date", task.get("entry"))
    draft.done_at = file.instant(draft, "completion date", task.get("end"))
    draft.at = _moment(file, draft, task, "due")
    wait, scheduled = (_moment(file, draft, task, name) for name in ("wait", "scheduled"))
    draft.hidden_until = wait or scheduled
    if wait and scheduled:
        draft.keep_in_notes("scheduled date", _text_of(scheduled), "is a second start")
    if "recur" not in task and (until := _moment(file, draft, task, "until")):
        draft.keep_in_notes("expiry date", _text_of(until), "has no field here")
    if priority and not draft.priority:
        draft.keep_in_notes("priority", priority)
    if needed := [by_uuid.get(id, {}).get("description", id) for id in _words(task.get("depends"))]:
        draft.keep_in_notes("dependency", "; ".join(needed), "has no field here")
    for name in sorted(task.keys() - _READ_OR_DERIVED):
        draft.add_note(f"{name}: {task[name]}")
    return draft


def _series_draft(
    file: File, uuid: str, tasks: list[Json], by_uuid: dict[str, Json]
) -> Iterator[Draft]:
    """One repeating todo, at the earliest open round. Later open rounds come from its rule."""
    template = by_uuid.get(uuid)
    rounds = [task for task in tasks if task["status"] != "recurring"]
    rounds.sort(key=lambda task: str(task.get("due")))
    open_rounds = [task for task in rounds if task["status"] in ("pending", "waiting")]
    task = open_rounds[0] if open_rounds else template or tasks[0]
    draft = _draft_of(file, task, by_uuid)
    draft.uid = f"taskwarrior:{uuid}"
    start = _moment(file, Draft(uid="", title=""), template or task, "due") or draft.at
    until = _moment(file, draft, template or task, "until")
    try:
        draft.repeat = _repeat_of(str(task.get("recur")), start, until)
    except PlannerError:
        draft.keep_in_notes("repeat", str(task.get("recur")))
    if rounds and not open_rounds and not _move_past(file, draft, rounds[-1]):
        return file.skip(uuid, draft.title, "It is a repeat with no round left.")
    yield draft


def _repeat_of(recur: str, start: Moment | None, until: Moment | None) -> Repeat:
    words = re.sub(r"^pt(\d+)m$", r"\1min", recur.strip().lower())
    match = re.fullmatch(r"(?:pt?(?=\d))?(\d{0,6}) ?([a-z]+)", words)
    if match is None or match[2] not in _PERIODS:
        raise bad_input(f"{quoted(recur)} is no period.")
    unit, each = _PERIODS[match[2]]
    rule = {"every": unit, "interval": each * int(match[1] or 1)}
    repeat = read_repeat(rule | {"until": until and str(day_of(until))})
    # Counted from the template, so that the 31st stays the 31st after a short month.
    is_by_days = start and unit not in ("minute", "hour")
    return replace(repeat, start=str(day_of(start))) if start and is_by_days else repeat


def _move_past(file: File, draft: Draft, last: Json) -> bool:
    """Every round that Taskwarrior has made is finished, so the todo stands for the next."""
    last_due = _moment(file, draft, last, "due")
    if not (draft.repeat and draft.at and last_due):
        return True
    zone, first = file.zone, wall_of(draft.at, file.zone)
    first_ms = instant_of(first.date(), first.time(), zone)
    last_wall = wall_of(last_due, zone)
    try:
        rule, wall = anchor(draft.repeat, first.time(), zone, first_ms, first_ms)
    except PlannerError:
        return False
    next_ms = rounds_of(rule, wall, zone).after(
        instant_of(last_wall.date(), last_wall.time(), zone)
    )
    if next_ms is None:
        return False
    draft.at = moment_at(local_of(next_ms, zone), zone_in(draft.at))
    if draft.hidden_until:
        draft.hidden_until += day_of(draft.at) - first.date()
    return True


def _moment(file: File, draft: Draft, task: Json, name: str) -> Moment | None:
    moment = file.moment(draft, f"{name} date", task.get(name))
    # "due:friday" is kept as that day's first second, and "due:eom" as its last.
    is_day = isinstance(moment, datetime) and moment.time() in (time(), time(23, 59, 59))
    return day_of(moment) if moment and is_day else moment


def _text_of(moment: Moment) -> str:
    return f"{moment:%Y-%m-%d %H:%M}" if isinstance(moment, datetime) else str(moment)


def _words(value: object) -> list[str]:
    """A list, which older versions wrote with commas."""
    words = value if isinstance(value, list) else str(value or "").split(",")
    return [str(word).strip() for word in words if str(word).strip()]
