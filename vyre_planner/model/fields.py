"""The limits of each field, and its one stored spelling."""

import re
from collections.abc import Callable
from typing import Any

from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.item import KINDS, STATES
from vyre_planner.when.quiet import read_quiet
from vyre_planner.when.wall import read_date, read_wall, wall_text
from vyre_planner.when.zones import zone_of

MAX_TITLE = 500
MAX_BODY = 100_000
MAX_TAGS = 20
MAX_ROLES = 20
MAX_DEPTH = 8
MAX_ENTRIES = 10_000

_PRIORITIES = {"none": 0, "low": 1, "medium": 2, "high": 3, "0": 0, "1": 1, "2": 2, "3": 3}
_AGENT = re.compile(r"[\w.-]{1,64}")

Check = Callable[[str, Any], Any]


def _text(most: int) -> Check:
    def check(name: str, value: Any) -> str | None:
        if not isinstance(value, str):
            raise bad_input(f"{name} cannot be {quoted(value)}. Give text.")
        text = value if name == "body" else value.strip()
        if len(text) > most:
            raise bad_input(
                f"{name} {quoted(text[:100])} has {len(text):,} characters. Cut it to {most:,}."
            )
        return text or None

    return check


def _whole(low: int, high: int) -> Check:
    def check(name: str, value: Any) -> int:
        if type(value) not in (int, float) or not low <= value <= high or value % 1:
            raise bad_input(
                f"{name} cannot be {quoted(value)}. Give a whole number from {low:,} to {high:,}."
            )
        return int(value)

    return check


def one_of(*choices: str) -> Check:
    def check(name: str, value: Any) -> str:
        word = str(value).strip().lower()
        if word not in choices:
            raise bad_input(f"{name} cannot be {quoted(value)}. Give one of {', '.join(choices)}.")
        return word

    return check


def _words(name: str, value: Any, most: int, longest: int) -> list[str]:
    words = value.split(",") if isinstance(value, str) else value
    if not isinstance(words, list | tuple):
        raise bad_input(f"{name} cannot be {quoted(value)}. Give a list of names.")
    if len(words) > most:
        raise bad_input(f"{name} has {len(words):,} entries. Give at most {most}.")
    return [word for word in (_text(longest)(name, word) for word in words) if word]


def _tags(name: str, value: Any) -> tuple[str, ...]:
    tags: dict[str, str] = {}
    for word in _words(name, value, MAX_TAGS, 40):
        tag = word.removeprefix("#") or word
        tags.setdefault(tag.casefold(), tag)
    return tuple(tags.values())


def _priority(name: str, value: Any) -> int:
    if isinstance(value, str):
        value = _PRIORITIES.get(value.strip().lower(), value)
    return int(_whole(0, 3)(name, value))


def _quiet(name: str, value: Any) -> str:
    return "off" if str(value).strip().lower() in ("off", "none") else str(read_quiet(value))


def _paused(name: str, value: Any) -> bool | str | None:
    return (value or None) if isinstance(value, bool) else read_date(value).isoformat()


def _assignee(name: str, value: Any) -> str | None:
    agent = str(value).strip().removeprefix("mcp:").removeprefix("agent:")
    if agent and not _AGENT.fullmatch(agent):
        raise bad_input(f'assignee cannot be {quoted(value)}. Give an agent\'s name, like "kit".')
    return agent or None


CHECKS: dict[str, Check] = {
    "kind": one_of(*KINDS),
    "state": one_of(*STATES),
    "title": _text(MAX_TITLE),
    "body": _text(MAX_BODY),
    "list": _text(80),
    "project": _text(200),
    "thread": _text(200),
    "where": _text(500),
    "parent": lambda name, value: _text(80)(name, str(value).lower()),
    "priority": _priority,
    "tags": _tags,
    "assignee": _assignee,
    "paused": _paused,
    "quiet": _quiet,
    "escalate_after": _whole(1, 120),
    "escalate_max": _whole(0, 10),
    "escalate_to": lambda name, value: tuple(_words(name, value, MAX_ROLES, 80)) or None,
    "stale_after": _whole(1, 525_600),
    "event_lead": _whole(0, 1440),
    "minutes": _whole(1, 10_080),
    "tz": lambda _, value: zone_of(str(value)).key,
    "timezone": lambda _, value: zone_of(str(value)).key,
    "wall": lambda _, value: wall_text(read_wall(value)),
    "todo_wall": lambda _, value: wall_text(read_wall(value).replace(second=0)),
}


def checked(given: dict[str, Any]) -> dict[str, Any]:
    return {
        name: CHECKS[name](name, value) if value is not None and name in CHECKS else value
        for name, value in given.items()
    }
