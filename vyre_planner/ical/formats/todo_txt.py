"""todo.txt, with the common extensions `due:`, `t:`, `rec:`, `h:` and `pri:`."""

import re
from collections.abc import Iterator

from vyre_planner.errors import PlannerError
from vyre_planner.ical.formats.file import File
from vyre_planner.ics.draft import Draft
from vyre_planner.when.repeat import read_repeat

_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
_HEAD = re.compile(
    rf"(?:(?P<done>x)\s+(?:(?P<done_on>{_DATE})\s+)?)?(?:\((?P<priority>[A-Z])\)\s+)?"
    rf"(?:(?P<created>{_DATE})\s+)?(?:\((?P<late_priority>[A-Z])\)\s+)?"
)
_TAG = re.compile(r"[+@](\w\S*)")
_KEY = re.compile(r"(due|t|rec|h|pri|created):(\S+)", re.IGNORECASE)
_SIGN = re.compile(rf"^(x {_DATE}|\([A-Z]\)|{_DATE}) | [+@][^\W\d]| due:\d", re.MULTILINE)
_REPEAT = re.compile(r"(\+?)(\d{0,6})([dbwmy])")
_UNITS = {"d": "day", "b": "weekday", "w": "week", "m": "month", "y": "year"}


def matches(file: File) -> bool:
    """Any text is a todo.txt, so it takes that name, or one of its marks."""
    if file.suffix:
        return file.suffix == ".txt"
    return not file.looks_like_json and _SIGN.search(file.text) is not None


def read(file: File) -> Iterator[Draft]:
    return (_draft_of(file, line.strip()) for line in file.text.split("\n") if line.strip())


def _draft_of(file: File, line: str) -> Draft:
    head = _HEAD.match(line)
    assert head, "Every part of it is optional."
    words, tags, keys = _parts_of(line[head.end() :])
    title, created = " ".join(words) or line, head["created"] or keys.get("created")
    # Ticking a repeat leaves its line as it was, and adds a copy.
    ticked = head["done"] and "rec" in keys and [head["done_on"], keys.get("due")]
    draft = Draft(
        uid=file.uid_for("todo.txt", file.stem.casefold(), title, ticked or None),
        title=title,
        tags=[*tags, *(["hidden"] if keys.get("h") == "1" else ())],
        priority=_priority(head["priority"] or head["late_priority"] or keys.get("pri")),
        state="done" if head["done"] else "open",
    )
    draft.created = file.instant(draft, "creation date", created)
    draft.done_at = file.instant(draft, "completion date", head["done_on"])
    draft.at = file.moment(draft, "due date", keys.get("due"))
    draft.hidden_until = file.moment(draft, "start date", keys.get("t"))
    if "rec" in keys and draft.state == "open":
        _set_repeat(draft, keys["rec"])
    return draft


def _parts_of(text: str) -> tuple[list[str], list[str], dict[str, str]]:
    """The title's words, the projects and contexts, and the first value of each known key."""
    words: list[str] = []
    tags: list[str] = []
    keys: dict[str, str] = {}
    for word in text.split():
        # "+49" is the start of a phone number.
        if (tag := _TAG.fullmatch(word)) and not tag[1].isdecimal():
            tags.append(tag[1])
        elif (key := _KEY.fullmatch(word)) and key[1].lower() not in keys:
            keys[key[1].lower()] = key[2]
        else:
            words.append(word)
    return words, tags, keys


def _priority(letter: str | None) -> int:
    return {"A": 3, "B": 2}.get(letter.upper(), 1) if letter else 0


def _set_repeat(draft: Draft, text: str) -> None:
    match = _REPEAT.fullmatch(text.lower())
    try:
        if match is None:
            raise PlannerError("bad_input", text)
        from_due, count, unit = match.groups()
        rule = {"every": _UNITS[unit], "interval": count or 1}
        draft.repeat = read_repeat(rule | {"from": "due" if from_due else "done"})
    except PlannerError:
        draft.keep_in_notes("repeat", f"rec:{text}")
    else:
        draft.at = draft.at or draft.hidden_until
