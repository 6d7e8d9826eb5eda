"""Google Tasks, as Takeout's Tasks.json."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ical.formats.file import File, day_if_midnight, is_utc_midnight
from vyre_planner.ics.draft import Draft, Json
from vyre_planner.ics.moments import Moment, ms_of
from vyre_planner.when.repeat import read_repeat


class Link(msgspec.Struct):
    link: str = ""


class Scheduled(msgspec.Struct):
    start: str | None = None
    current: bool = False


class Task(msgspec.Struct):
    id: str | None = None
    title: str | None = None
    notes: str | None = None
    status: str = "needsAction"
    parent: str | None = None
    due: str | None = None
    scheduled_time: list[Scheduled] = []
    created: str | None = None
    completed: str | None = None
    deleted: bool = False
    starred: bool = False
    links: list[Link] = []
    task_recurrence_id: str | None = None


class Recurrence(msgspec.Struct):
    id: str
    title: str = ""
    schedule: Json = {}


class TaskList(msgspec.Struct):
    title: str = ""
    items: list[Task] | None = None
    recurrences: list[Recurrence] = []


class Takeout(msgspec.Struct):
    items: list[TaskList] = []


def matches(file: File) -> bool:
    is_object = file.looks_like_json and isinstance(file.json, dict)
    return is_object and str(file.json.get("kind")).lower() == "tasks#tasklists"


def read(file: File) -> Iterator[Draft]:
    try:
        takeout = msgspec.convert(file.json, Takeout, strict=False)
    except msgspec.ValidationError as error:
        raise bad_input(f"This is not Google's Tasks.json: {error}. Export it again.") from None
    for task_list in takeout.items:
        yield from _drafts_in(file, task_list)


def _drafts_in(file: File, task_list: TaskList) -> list[Draft]:
    pairs = [(task, _draft_of(file, task, task_list.title)) for task in task_list.items or ()]
    rounds: dict[str | None, list[Draft]] = {}
    for task, draft in pairs:
        if task.deleted:
            file.skip(draft.uid, draft.title, "It is deleted.")
        elif draft.state == "open":
            rounds.setdefault(task.task_recurrence_id, []).append(draft)
    for recurrence in task_list.recurrences:
        _set_repeat(file, recurrence, rounds.get(recurrence.id, []))
    uids = {task.id: draft.uid for task, draft in reversed(pairs)}
    for task, draft in pairs:
        draft.parent = task.parent and uids.get(task.parent, task.parent)
    return [draft for task, draft in pairs if not task.deleted]


def _draft_of(file: File, task: Task, list_name: str) -> Draft:
    draft = Draft(
        uid=file.uid_for("google", task.id or [list_name, task.title]),
        title=task.title or "",
        body=task.notes or "",
        list_name=list_name,
        priority=3 if task.starred else 0,
        state="done" if task.status.lower() == "completed" else "open",
    )
    draft.url, *other_links = [one.link for one in task.links] or [""]
    draft.add_note("\n".join(other_links))
    draft.at = _due(file, draft, task)
    draft.created = file.instant(draft, "creation date", task.created)
    draft.done_at = file.instant(draft, "completion date", task.completed)
    return draft


def _due(file: File, draft: Draft, task: Task) -> Moment | None:
    if scheduled := max(task.scheduled_time, key=lambda one: one.current, default=None):
        return day_if_midnight(file.moment(draft, "date", scheduled.start))
    due = file.moment(draft, "date", task.due)
    # Older files give a date as its midnight in UTC, whatever the person's zone.
    if isinstance(due, datetime) and is_utc_midnight(due):
        return due.astimezone(UTC).date()
    return day_if_midnight(due)


def _set_repeat(file: File, recurrence: Recurrence, open_rounds: list[Draft]) -> None:
    """Each round is a task of its own, so only the latest repeats."""
    if not open_rounds:
        return file.skip(recurrence.id, recurrence.title, "It is a repeat with no open round.")
    draft = max(open_rounds, key=lambda one: ms_of(one.at) if one.at else 0)
    draft.uid = file.uid_for("google", recurrence.id)
    try:
        interval = dict(recurrence.schedule["interval"])
        count = interval.pop("interval_multiplier", 1)
        ((unit, details),) = interval.items()
        # Google documents neither the details of a unit nor how a repeat ends.
        if details or "end_condition" in recurrence.schedule:
            raise ValueError
        draft.repeat = read_repeat({"every": unit, "interval": count})
    except (PlannerError, KeyError, TypeError, ValueError):
        draft.keep_in_notes("repeat", json.dumps(recurrence.schedule))
    return None
