"""Our own JSON export. Its rows go to `archive.import` as they are, so it makes no drafts."""

import json
from collections.abc import Iterator
from typing import Any

from vyre_planner.errors import bad_input
from vyre_planner.ical.formats.file import File
from vyre_planner.ics.draft import Json

# Within the daemon's 1 MB for a call.
_PAGE_BYTES = 700_000
_HOUSEHOLD_ROWS = 100


def matches(file: File) -> bool:
    return file.looks_like_json and isinstance(file.json, dict) and "format" in file.json


def pages_of(file: File, most_items: int) -> Iterator[Json]:
    """Inputs of `archive.import`."""
    if not (matches(file) and isinstance(file.json.get("items"), list)):
        raise bad_input("This JSON has no format and items. Give what `export --json` wrote.")
    for part in ("people", "shares"):  # First, since the items name them.
        rows = file.json.get(part, [])
        if not isinstance(rows, list):
            raise bad_input(f"This export's {part} is not a list. Export it again.")
        for start in range(0, len(rows), _HOUSEHOLD_ROWS):
            some = rows[start : start + _HOUSEHOLD_ROWS]
            yield {"format": file.json["format"], "items": [], part: some}
    page: list[Any] = []
    room = _PAGE_BYTES
    for item in file.json["items"]:
        size = len(json.dumps(item))
        if page and (size > room or len(page) == most_items):
            yield {"format": file.json["format"], "items": page}
            page, room = [], _PAGE_BYTES
        page.append(item)
        room -= size
    yield {"format": file.json["format"], "items": page}
