"""A tool's answer for a model, which has no clock and is poor at arithmetic on epoch numbers."""

from contextlib import suppress
from typing import Any

from kernel_stub import KernelError
from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.client.space import Json
from vyre_planner.surfaces.mcp.brief import (
    MAX_CHARS,
    USERS_JSON,
    json_text,
    rows_that_fit,
    summary,
    with_short_texts,
    without_nulls,
)
from vyre_planner.surfaces.mcp.connection import Connection
from vyre_planner.surfaces.readable import MOMENTS, Local

_NOT_RUNNING = (
    "Nothing is running to ring. What is saved is safe, but tell the person that nothing will "
    "ring until they start `planner serve`, or cron runs `planner deliver`."
)
_HOLDER_OF = {"planner.list": "items", "planner.ringing": "ringing"}
_LISTS = (
    *("items", "entries", "todos", "overdue", "busy", "free", "ringing", "firings"),
    *("lists", "tags"),
)
_DEFAULT_LIMIT = 100
_MOST_FIRINGS = 100
_MOST_BRIEF_ROWS = 500
_ROOM_FOR_MORE = 700


async def answer_of(space: Connection, tool: str, input: Json, *, brief: bool) -> Json:
    """Always an object, as MCP asks. A list is put where the tool's `cursor` form has it."""
    data = await space.call(tool, input)
    answer = data if isinstance(data, dict) else {_HOLDER_OF.get(tool, "result"): data}
    if not await space.keeps_time():
        answer["warning"] = f"{answer.get('warning') or ''} {_NOT_RUNNING}".strip()
    local = Local(await _zone_name(space, answer))
    now = {"now": local.now_ms, "now_local": _text(local.now_ms, local)}
    answer = now | {"timezone": local.zone_name} | answer
    lists = {} if "id" in answer else _lists_in(answer)
    shown = _in_brief(tool, answer, lists, local) if brief else _with_local_times(answer, local)
    cut = [name for name, rows in lists.items() if len(shown[name]) < len(rows)]
    cut = cut or await _cut_by_the_tool(space, tool, input, lists, answer)
    if cut:
        ways = (_way_to_more(tool, name, lists[name], len(shown[name])) for name in cut)
        shown |= {"truncated": True, "more": " ".join(ways)}
    return dict(shown)


def _lists_in(answer: Json) -> dict[str, list[Json]]:
    return {name: answer[name] for name in _LISTS if isinstance(answer.get(name), list)}


def _in_brief(tool: str, answer: Json, lists: dict[str, list[Json]], local: Local) -> Json:
    head = {name: value for name, value in answer.items() if name not in lists}
    if tool != "planner.get":
        head = with_short_texts(head)
        if isinstance(head.get("item"), dict):
            head["item"] = with_short_texts(head["item"])
    # A null `result` is itself the answer: the words are no planner phrase.
    head = _with_local_times(head if "result" in head else without_nulls(head), local)
    rows = {
        name: [_row_in_brief(row, local) for row in found[:_MOST_BRIEF_ROWS]]
        for name, found in lists.items()
    }
    # One item is given whole however long it is, with room left for its latest firings.
    room = max(MAX_CHARS - _ROOM_FOR_MORE - len(json_text(head)), MAX_CHARS // 10)
    counts = rows_that_fit(rows, room)
    return {**head, **{name: rows[name][: counts[name]] for name in rows}}


def _row_in_brief(row: Json, local: Local) -> Any:
    return _with_local_times(summary(row, local.zone_name), local)


async def _cut_by_the_tool(
    space: Connection, tool: str, input: Json, lists: dict[str, list[Json]], answer: Json
) -> list[str]:
    if tool == "planner.list" and len(lists["items"]) == (input.get("limit") or _DEFAULT_LIMIT):
        beyond = {"after": lists["items"][-1]["id"], "limit": 1, "cursor": False}
        return ["items"] if await space.call(tool, input | beyond) else []
    if len(lists.get("firings", ())) == _MOST_FIRINGS:
        return ["firings"]
    return [max(lists, key=lambda name: len(lists[name]))] if answer.get("truncated") else []


def _way_to_more(tool: str, name: str, rows: list[Json], shown: int) -> str:
    last = rows[max(shown, 1) - 1]
    if name == "items" and tool == "planner.list":
        way = f'call planner_list again with the same filters and after: "{last["id"]}"'
    elif name in ("entries", "busy", "free"):
        following = rows[min(shown, len(rows) - 1)]
        start = following.get("at") or following["start"]
        way = f"call planner_agenda with the same end and from: {start}"
    elif name == "todos":
        way = 'page through planner_list with kind: "todo", which is in order of date'
    elif name == "firings":
        way = "give planner_get an older ring's key"
    else:
        way = "page through planner_list"
    return f"`{name}` has only the first {shown}. For more, {way}."


async def _zone_name(space: Connection, answer: Json) -> str:
    # The call has been carried out, so nothing after it may turn it into a failure.
    with suppress(PlannerError, KernelError):
        return str(answer.get("timezone") or (await space.call("planner.settings", {}))["timezone"])
    return str(answer.get("tz") or "UTC")


def _text(ms: int, local: Local) -> str:
    moment = local.at(ms)
    return f"{moment:%a %Y-%m-%d %H:%M}{f':{moment:%S}' if moment.second else ''} {moment:%Z}"


def _with_local_times(value: Any, local: Local) -> Any:
    if isinstance(value, list):
        return [_with_local_times(one, local) for one in value]
    if not isinstance(value, dict):
        return value
    found = {}
    for name, field in value.items():
        # The exceptions of a repeat of dates hold midnights in UTC, which are no local times.
        stays = name == USERS_JSON or (name == "exceptions" and not value.get("wall"))
        found[name] = field if stays else _with_local_times(field, local)
        if text := _local_text(value, name, local):
            found[f"{name}_local"] = text
    return found


def _local_text(holder: Json, name: str, local: Local) -> str | list[str] | None:
    field = holder[name]
    if name == "next" and isinstance(field, list):
        return [_text(ms, local) for ms in field]
    if type(field) is not int:
        return None
    is_dated = holder.get("all_day") or (holder.get("date") and holder.get("at") is None)
    if name == "round" and (is_dated or field == holder.get("at")):
        return None  # A date's round is its midnight in UTC, which is no local time.
    if holder.get("all_day") and name in ("at", "start", "end"):
        if "date" in holder:
            return None if name == "end" else f"{local.day_of(holder):%a %Y-%m-%d}, all day"
        if name == "start":  # An early ring, whose own `at` is a time like any other.
            return f"{local.at(field):%a %Y-%m-%d}, all day"
    if name == "due":
        return _text(field * 1000, local)
    return _text(field, local) if name in MOMENTS else None
