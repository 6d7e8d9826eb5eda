"""Todoist's CSV: one project, named by the file. Its backup is a ZIP of these."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.ical.formats.file import File
from vyre_planner.ical.formats.table import Row, has_columns, rows_of
from vyre_planner.ics.draft import Draft
from vyre_planner.ics.moments import Moment, day_of
from vyre_planner.parser import parse_repeat, parse_when
from vyre_planner.when.repeat import Repeat
from vyre_planner.when.rounds import anchor, rounds_of
from vyre_planner.when.wall import instant_of, local_of
from vyre_planner.when.zones import zone_of

_COLUMNS = ("TYPE", "CONTENT")
_TYPES = {name: name for name in ("task", "section", "note", "meta")}
# 1 is the most urgent, and Todoist itself reads a blank as 1.
_PRIORITIES = {"": 3, "1": 3, "2": 2, "3": 1, "4": 0}
_INDENTS = {"": 1} | {str(level): level for level in range(1, 10)}
_LABEL = re.compile(r"(?:^|\s)@(\S+)")
_ATTACHMENT = re.compile(r"\[\[file ?(\{.*\})\]\]", re.DOTALL)
_OFFSET_ZONE = re.compile(r"(?:GMT|UTC) ?([+-])0?(\d\d?)(?::00|(:\d\d))?")
# Offsets that are not whole hours have no zone of their own, so a place that keeps one stands in.
_PART_HOUR_ZONES = {
    "-9:30": "Pacific/Marquesas",
    "+3:30": "Asia/Tehran",
    "+4:30": "Asia/Kabul",
    "+5:30": "Asia/Kolkata",
    "+5:45": "Asia/Kathmandu",
    "+6:30": "Asia/Yangon",
    "+8:45": "Australia/Eucla",
    "+9:30": "Australia/Darwin",
}
_REPEAT = re.compile(r"(?:ev(?:ery)?\b ?(!)?|(after)\b) *(.*)", re.IGNORECASE)
# Where Todoist's words mean something that ours leave open.
_OUR_WORDS = (
    (re.compile(r"^(last day|(?:\d(?:st|nd|rd|th)|first|last) (?:mon|tue|wed|thu|fri|sat|sun)\w*)"
                r"(?= at |$)", re.IGNORECASE), r"\1 of the month"),
    (re.compile(r"^(\d\d?)(?= at |$)"), r"month on day \1"),
)  # fmt: skip


def matches(file: File) -> bool:
    return has_columns(file.text, _COLUMNS)


def read(file: File) -> Iterator[Draft]:
    drafts: list[Draft] = []
    above: list[tuple[int, Draft]] = []
    section = ""
    for row in rows_of(file.text, _COLUMNS):
        kind = row.choice("TYPE", _TYPES) if row["TYPE"] or row["CONTENT"] else None
        if kind == "section":
            section, above = row["CONTENT"], []
        elif kind == "task":
            indent = row.choice("INDENT", _INDENTS)
            above = [(level, draft) for level, draft in above if level < indent]
            drafts.append(_task(file, row, section, above[-1][1].uid if above else None))
            above.append((indent, drafts[-1]))
        elif kind == "note" and above:
            drafts[-1].add_note(_comment(row["CONTENT"]))
        elif kind == "note":
            drafts.append(_project_comment(file, _comment(row["CONTENT"])))
    return iter(drafts)


def _task(file: File, row: Row, section: str, parent: str | None) -> Draft:
    # A leading "* " only takes away the task's checkbox.
    content = row["CONTENT"].removeprefix("* ")
    title = _LABEL.sub("", content).strip() or content
    draft = Draft(
        uid=file.uid_for("todoist", file.stem.casefold(), parent, title),
        title=title,
        body=row["DESCRIPTION"],
        list_name=file.stem,
        tags=[*_LABEL.findall(content), *filter(None, [section])],
        priority=row.choice("PRIORITY", _PRIORITIES) if row.has("PRIORITY") else 0,
        parent=parent,
    )
    if words := row["DATE"] or row["DEADLINE"]:
        _set_time(file, draft, words, _zone(file, draft, row["TIMEZONE"]))
    if row["DATE"] and row["DEADLINE"]:
        draft.keep_in_notes("deadline", row["DEADLINE"], "is a second date")
    if row["DURATION"]:
        draft.add_note(f"Duration: {row['DURATION']} {row['DURATION_UNIT']}")
    if row["RESPONSIBLE"]:
        draft.add_note(f"Assigned to: {row['RESPONSIBLE']}")
    return draft


def _project_comment(file: File, text: str) -> Draft:
    uid = file.uid_for("todoist", file.stem.casefold(), "comment", text)
    title = text.strip().partition("\n")[0][:80]
    return Draft(uid=uid, kind="note", title=title, body=text, list_name=file.stem)


def _comment(text: str) -> str:
    def as_link(match: re.Match[str]) -> str:
        with suppress(ValueError, RecursionError):
            about = msgspec.json.decode(match[1])
            name = about.get("file_name") or about.get("title") or "attachment"
            if url := about.get("file_url") or about.get("url"):
                return f"[{name}]({url})"
        return match[0]

    return _ATTACHMENT.sub(as_link, text)


def _zone(file: File, draft: Draft, name: str) -> ZoneInfo:
    offset = _OFFSET_ZONE.fullmatch(name)
    if offset and offset[3]:
        name = _PART_HOUR_ZONES.get("".join(offset.groups()), name)
    elif offset:
        # These zones' names have the sign the other way round.
        name = f"Etc/GMT{'+' if offset[1] == '-' else '-'}{offset[2]}"
    return file.zone_named(draft, name)


def _set_time(file: File, draft: Draft, words: str, zone: ZoneInfo) -> None:
    try:
        draft.at, draft.repeat = _time_in(words, file.now_ms, zone)
    except PlannerError as error:
        is_ambiguous = error.code == "ambiguous"
        draft.keep_in_notes("date", words, "has two readings" if is_ambiguous else "cannot be read")
        return
    if draft.repeat or not re.search(r"\d{4}", words):
        draft.time_words = words
    ahead = day_of(draft.at) - local_of(file.now_ms, zone).date()
    if ahead > timedelta(days=183) and not (draft.repeat or re.search(r"\d{4}|^in ", words)):
        draft.warnings.append(f"Its date {quoted(words)} has no year, and is taken as the next.")


@lru_cache(maxsize=4096)
def _time_in(words: str, now_ms: int, zone: ZoneInfo) -> tuple[Moment, Repeat | None]:
    from_done = False
    if match := _REPEAT.fullmatch(words):
        from_done, words = bool(match[1] or match[2]), match[3]
        for pattern, ours in _OUR_WORDS:
            words = pattern.sub(ours, words)
        words = f"every {words}"
    else:
        with suppress(PlannerError):
            when = parse_when(words, now=now_ms, tz=zone.key, kind="todo", past=True)
            if when.at_ms is None or when.wall is None:
                return when.day, None
            return local_of(when.at_ms, zone_of(when.tz or zone.key)), None
    repeat, wall = parse_repeat(words, now=now_ms, tz=zone.key, kind="todo")
    first = _first_round(repeat, wall, zone, local_of(now_ms, zone).date(), now_ms)
    return first, replace(repeat, from_="done") if from_done and not repeat.rrule else repeat


def _first_round(
    repeat: Repeat, wall: time | None, zone: ZoneInfo, today: date, now_ms: int
) -> Moment:
    """The export leaves out where a repeat stands, so it starts at its next round."""
    is_timed = wall is not None or repeat.every in ("minute", "hour")
    is_timed = is_timed or bool(re.search("HOUR|MINUTE", repeat.rrule or ""))
    after_ms = now_ms if is_timed else instant_of(today, time(), zone) - 1
    # A rule that names no day takes today's, and whole days start with today's round.
    start_ms = None if is_timed or repeat.days or repeat.day or repeat.rrule else after_ms + 1
    pinned, wall = anchor(repeat, wall if is_timed else time(), zone, after_ms, start_ms)
    first_ms = rounds_of(pinned, wall, zone).after(after_ms)
    if first_ms is None:
        raise PlannerError("bad_input", "The repeat has ended.")
    first: datetime = local_of(first_ms, zone)
    return first if is_timed else first.date()
