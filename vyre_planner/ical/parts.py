"""A calendar as smaller calendars that import to the same result, one after another."""

import json
from collections.abc import Iterator

import msgspec

from vyre_planner.ics.components import Component, by_uid, read_calendar, value_of

# Room for JSON's escapes within the daemon's 1 MB, and a step of progress every few seconds.
_MOST_BYTES, _MOST_UIDS = 700_000, 1000
_UNUSED = ("ATTACH", "X-ALT-DESC", "ATTENDEE", "IMAGE", "X-APPLE-STRUCTURED-LOCATION")


class Part(msgspec.Struct):
    text: str
    uids: list[str]


def parts_of(data: bytes) -> Iterator[Part]:
    components = read_calendar(data).components
    zones = "".join(
        {one.raw("TZID"): one.text() for one in components if one.name == "VTIMEZONE"}.values()
    )
    texts: dict[str, str] = {}
    size = 0
    for uid, group in [
        *parents_first(by_uid(components, "VTODO")),
        *by_uid(components, "VEVENT").items(),
    ]:
        text = "".join(map(_slim, group))
        if texts and (size + _size(text) + len(zones) > _MOST_BYTES or len(texts) == _MOST_UIDS):
            yield _part(zones, texts)
            texts, size = {}, 0
        texts[uid] = texts.get(uid, "") + text
        size += _size(text)
    yield _part(zones, texts)


def parent_of(todo: Component) -> str | None:
    for line in todo.lines.get("RELATED-TO", ()):
        uid = value_of(line)
        parameters = line[: len(line) - len(uid)].upper()
        if uid.strip() and ("RELTYPE" not in parameters or "PARENT" in parameters):
            return uid.strip()
    return None


def parents_first(todos: dict[str, list[Component]]) -> list[tuple[str, list[Component]]]:
    def depth(uid: str | None) -> int:
        # Deeper than the planner allows, and an end to a cycle.
        for level in range(10):
            if uid not in todos:
                return level
            uid = parent_of(todos[uid][0])
        return 10

    return sorted(todos.items(), key=lambda todo: depth(todo[0]))


def _slim(component: Component) -> str:
    lines = {name: lines for name, lines in component.lines.items() if name not in _UNUSED}
    return msgspec.structs.replace(component, lines=lines).text()


def _size(text: str) -> int:
    return len(json.dumps(text))


def _part(zones: str, texts: dict[str, str]) -> Part:
    return Part(f"BEGIN:VCALENDAR\r\n{zones}{''.join(texts.values())}END:VCALENDAR\r\n", [*texts])
