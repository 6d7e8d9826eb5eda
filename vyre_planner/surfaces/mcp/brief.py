"""Answers that leave room in a model's context: no empty fields, no long bodies, no long lists."""

import json
from typing import Any

from vyre_planner.surfaces.client.space import Json

MAX_CHARS = 20_000
USERS_JSON = "meta"
"""The field whose insides are the user's own, and so are passed on untouched."""
_LONGEST_TEXT = 200
_LONG_TEXTS = ("body", "last_result")
_BOOKKEEPING = ("created", "updated", "revision", "floating", "wall", "date", "exceptions")
_DEFAULTS = {"state": "open", "priority": 0}


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def without_nulls(value: Any) -> Any:
    if isinstance(value, list):
        return [without_nulls(one) for one in value]
    if isinstance(value, dict):
        return {
            name: field if name == USERS_JSON else without_nulls(field)
            for name, field in value.items()
            if field is not None
        }
    return value


def with_short_texts(item: Json) -> Json:
    long = [name for name in _LONG_TEXTS if len(item.get(name) or "") > _LONGEST_TEXT]
    rest = "… ({:,} characters: planner_get has them all)"
    return item | {name: item[name][:_LONGEST_TEXT] + rest.format(len(item[name])) for name in long}


def summary(row: Json, zone_name: str) -> Json:
    """One row of a list, less whatever is unset, usual or said by another of its fields."""
    usual = _DEFAULTS | {"tz": zone_name, "next_fire": row.get("at"), "start": row.get("at")}
    dropped: set[str] = set()
    if "created" in row:
        dropped.update(_BOOKKEEPING)
    if row.get("all_day"):
        dropped.discard("date")
    if row.get("kind") == "todo":
        dropped.add("round")  # It is the todo's `due`, unless that was moved.
    if row.get("repeat_text"):
        dropped.add("repeat")
    return {
        name: value
        for name, value in with_short_texts(row).items()
        if not (name in dropped or value is False or value in (None, [], usual.get(name)))
    }


def rows_that_fit(lists: dict[str, list[Json]], room: int) -> dict[str, int]:
    """How many rows of each list fit in `room` characters. Lists take turns, so each gets some."""
    counts = dict.fromkeys(lists, 0)
    growing = [name for name, rows in lists.items() if rows]
    while growing:
        name = growing.pop(0)
        size = len(json_text(lists[name][counts[name]])) + 1
        if size <= room:
            room -= size
            counts[name] += 1
            if counts[name] < len(lists[name]):
                growing.append(name)
    return counts
