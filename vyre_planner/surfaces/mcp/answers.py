"""A tool's answer for a model, which has no clock and is poor at arithmetic on epoch numbers."""

from contextlib import suppress
from typing import Any

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.client.space import Json, Space
from vyre_planner.surfaces.readable import MOMENTS, Local

_NOT_RUNNING = (
    "Nothing is running to ring. What is saved is safe, but tell the person that nothing will "
    "ring until they start `planner serve`, or cron runs `planner deliver`."
)
_HOLDER_OF = {"planner.list": "items", "planner.ringing": "ringing"}


def answer_of(space: Space, tool: str, input: Json) -> Json:
    """Always an object, as MCP asks. A list is put where the tool's `cursor` form has it."""
    data = space.call(tool, input)
    answer = data if isinstance(data, dict) else {_HOLDER_OF.get(tool, "result"): data}
    if not space.keeps_time():
        answer["warning"] = f"{answer.get('warning') or ''} {_NOT_RUNNING}".strip()
    local = Local(_zone_name(space, answer))
    now = {"now": local.now_ms, "now_local": _text(local.now_ms, local)}
    return now | {"timezone": local.zone_name} | dict(_with_local_times(answer, local))


def _zone_name(space: Space, answer: Json) -> str:
    # The call has been carried out, so nothing after it may turn it into a failure.
    with suppress(PlannerError):
        return str(answer.get("timezone") or space.call("planner.settings")["timezone"])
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
        found[name] = _with_local_times(field, local)
        if text := _local_text(value, name, local):
            found[f"{name}_local"] = text
    return found


def _local_text(holder: Json, name: str, local: Local) -> str | list[str] | None:
    field = holder[name]
    if name == "next" and isinstance(field, list):
        return [_text(ms, local) for ms in field]
    if type(field) is not int:
        return None
    if holder.get("all_day") and name in ("at", "start", "end"):
        return None if name == "end" else f"{local.day_of(holder):%a %Y-%m-%d}, all day"
    if name == "due":
        return _text(field * 1000, local)
    return _text(field, local) if name in MOMENTS else None
