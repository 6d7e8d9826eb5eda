"""The fields that the words of an add come to. Fields given beside the words win."""

from vyre_planner.engine.change import Json
from vyre_planner.engine.timespec import WHEN
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.fields import MAX_TITLE
from vyre_planner.parser import parse

MAX_WORDS = 2000

_AS_PARSED = ("kind", "list", "priority", "tags")


def fields_of(text: str, given: Json, tz: str, now: int) -> Json:
    kind = given.get("kind")
    if kind == "note" and len(text) > MAX_TITLE:
        return _note(text) | given
    if len(text) > MAX_WORDS and kind:
        raise bad_input(
            f"text has {len(text):,} characters, and at most {MAX_WORDS:,} are read. "
            "Put the rest in body."
        )
    has_when = any(name in given for name in (*WHEN, "repeat"))
    has_time = has_when or "duration_ms" in given
    parsed = parse(text, now=now, tz=tz, kind=kind)
    if parsed is None and kind is None:
        parsed = parse(text, now=now, tz=tz, kind="reminder")
        if parsed and not (parsed.get("ambiguous") or parsed.get("at") or has_when):
            parsed = None
    if parsed is None or (parsed.get("ambiguous") and _is_only_a_title(text, given, tz, now)):
        return ({"title": text.strip()} if kind or has_time else _note(text)) | given
    if parsed.get("ambiguous"):
        parsed = _with_a_time(text, given, tz, now, parsed["reason"])
    found: Json = {name: parsed[name] for name in _AS_PARSED if name in parsed}
    is_prose = parsed["kind"] in ("note", "task")
    found |= _split(parsed["title"]) if is_prose else {"title": parsed["title"]}
    found |= _times(parsed, given, tz, now) | given
    if found["kind"] == "reminder" and not has_time and parsed.get("at") is None:
        found["kind"] = "todo"
    return found


def _is_only_a_title(text: str, given: Json, tz: str, now: int) -> bool:
    """Words that lack nothing but the time that a field gives, as "pasta" does for a timer."""
    if not given.get("kind") or not any(name in given for name in (*WHEN, "duration_ms")):
        return False
    return not (parse(text, now=now, tz=tz, kind="todo") or {}).get("ambiguous")


def _with_a_time(text: str, given: Json, tz: str, now: int, reason: str) -> Json:
    """Words that name their kind and leave the time to a field, as "event lunch" with `at` does.

    They are read with a time put after them, which the field then replaces.
    """
    endings = ["for 1 minute"] if given.keys() & {"at", "in_ms", "duration_ms"} else []
    if given.keys() & {"at", "in_ms", "wall"}:
        endings.append(f"at {given.get('wall', '23:59')}")
    for ending in endings:
        parsed = parse(f"{text} {ending}", now=now, tz=tz, kind=given.get("kind")) or {}
        if parsed.get("at") and (parsed["kind"] == "timer") == ending.startswith("for"):
            return parsed
    raise PlannerError("ambiguous", f"{quoted(text)}: {reason}")


def _note(text: str) -> Json:
    return {"kind": "note", **_split(text)}


def _split(text: str) -> Json:
    """Text of several lines, or too long for a title, is the body, under its first line."""
    text = text.strip()
    if len(text) <= MAX_TITLE and "\n" not in text:
        return {"title": text}
    line = text.splitlines()[0]
    return {"title": line if len(line) <= 80 else f"{line[:79]}…", "body": text}


def _times(parsed: Json, given: Json, tz: str, now: int) -> Json:
    found: Json = {} if parsed["tz"] == tz else {"tz": parsed["tz"]}
    whole = any(name in given for name in ("at", "in_ms"))
    dated = whole or "date" in given or "due" in given
    if parsed["kind"] == "timer":
        return {} if dated or "wall" in given else {"duration_ms": parsed.get("duration_ms")}
    if parsed.get("end") and parsed.get("at") and "end" not in given:
        found["duration_ms"] = parsed["end"] - parsed["at"]
    elif parsed.get("end"):
        found["end"] = parsed["end"]
    if rule := parsed.get("repeat"):
        found["repeat"] = {k: v for k, v in rule.items() if not (dated and k == "start")}
    if whole:
        return found
    if parsed.get("wall"):
        found["wall"] = parsed["wall"]
    elif parsed.get("at") is not None and not (rule or dated or "wall" in given):
        return found | {"in_ms": parsed["at"] - now}
    if parsed.get("date") and not dated and not (rule and "wall" in given):
        found["date"] = parsed["date"]
        if not rule and "wall" not in given and parsed.get("at") is not None:
            found["at"] = parsed["at"]
    return found
