"""The types of value that a field can have: how each is checked, parsed and written back."""

import json
import re
from collections.abc import Callable, Mapping
from datetime import date, time
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from vyre_planner.errors import bad_input, quoted
from vyre_planner.when.quiet import read_quiet
from vyre_planner.when.repeat import Repeat, read_repeat, repeat_data
from vyre_planner.when.wall import MAX_MS, MIN_MS, iso_ms, read_date, read_wall, wall_text
from vyre_planner.when.zones import zone_of

Parse = Callable[[str, Any], Any]
"""From a field's name and its JSON value to the typed value. It refuses with `bad_input`."""

_PRIORITIES = {"none": 0, "low": 1, "medium": 2, "high": 3, "0": 0, "1": 1, "2": 2, "3": 3}
_MOST_ALERTS = 5
_LONGEST_LEAD = 366 * 1440
_DEEPEST_JSON = 20
_HALF_A_PAIR = re.compile(r"[\ud800-\udfff]")
_AGENT = re.compile(r"[\w.-]{1,64}")


class Value(NamedTuple):
    takes: Any
    """The JSON types that a tool takes for it, as an annotation."""
    parse: Parse
    """Reads what a caller gives."""
    load: Parse
    """Reads what a record or an export holds."""
    dump: Callable[[Any], Any] | None = None
    """Gives its JSON, if the typed value is not JSON already."""
    schema: Mapping[str, Any] = {}
    """Limits to show in a tool's JSON Schema. It is `parse` that enforces them."""


def _as_given(name: str, value: Any) -> Any:
    return value


def _exactly(wanted: type, remedy: str) -> Parse:
    def load(name: str, value: Any) -> Any:
        if type(value) is not wanted:
            raise bad_input(f"{name} cannot be {quoted(value)}. Give {remedy}.")
        return value

    return load


_any_text = _exactly(str, "text")


def check_unicode(name: str, words: str) -> None:
    if not words.isascii() and _HALF_A_PAIR.search(words):
        raise bad_input(f"{name} {quoted(words)} is not Unicode. Type it again.")


def text(most: int, *, strip: bool = True) -> Value:
    """Empty text is unset. Longer text that is already stored is kept."""

    def parse(name: str, value: Any) -> str | None:
        words: str = _any_text(name, value).strip() if strip else _any_text(name, value)
        if len(words) > most:
            raise bad_input(
                f"{name} {quoted(words[:100])} has {len(words):,} characters. Cut it to {most:,}."
            )
        check_unicode(name, words)
        return words or None

    return Value(str, parse, _any_text)


def whole(low: int, high: int) -> Value:
    def parse(name: str, value: Any) -> int:
        if type(value) not in (int, float) or not low <= value <= high or value % 1:
            raise bad_input(
                f"{name} cannot be {quoted(value)}. Give a whole number from {low:,} to {high:,}."
            )
        return int(value)

    return Value(int, parse, parse, schema={"minimum": low, "maximum": high})


def one_of(*choices: str) -> Value:
    """Gives the choice itself, so the members of an enum come back as members."""
    by_word = {str(choice): choice for choice in choices}

    def parse(name: str, value: Any) -> str:
        choice = by_word.get(word := str(value)) or by_word.get(word.strip().lower())
        if choice is None:
            raise bad_input(f"{name} cannot be {quoted(value)}. Give one of {', '.join(choices)}.")
        return choice

    return Value(str, parse, parse, str if isinstance(choices[0], StrEnum) else None)


def names(most: int, longest: int) -> Value:
    """A list, or one text with commas. An empty one is unset."""
    parse_one = text(longest).parse

    def parse(name: str, value: Any) -> tuple[str, ...] | None:
        words = value.split(",") if isinstance(value, str) else value
        if not isinstance(words, list | tuple):
            raise bad_input(f"{name} cannot be {quoted(value)}. Give a list of names.")
        if len(words) > most:
            raise bad_input(f"{name} has {len(words):,} entries. Give at most {most}.")
        return tuple(filter(None, (parse_one(name, word) for word in words))) or None

    return Value(list[str] | str, parse, parse, list)


def tags(most: int, longest: int) -> Value:
    """Names without their `#`. Of two that differ only in case, the first is kept."""
    listed = names(most, longest)

    def parse(name: str, value: Any) -> tuple[str, ...]:
        found: dict[str, str] = {}
        for word in listed.parse(name, value) or ():
            tag = word.removeprefix("#") or word
            found.setdefault(tag.casefold(), tag)
        return tuple(found.values())

    return listed._replace(parse=parse, load=parse)


def json_data(most_bytes: int) -> Value:
    """The caller's own data, which the planner keeps and does not read."""

    def parse(name: str, value: Any) -> Any:
        try:
            compact = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
            size = len(compact.encode())
        except (TypeError, ValueError, RecursionError):
            raise bad_input(f"{name} is not JSON. Give an object of texts and numbers.") from None
        if size > most_bytes:
            raise bad_input(f"{name} takes {size:,} bytes as JSON. Cut it to {most_bytes:,}.")
        if _nests_beyond(value, _DEEPEST_JSON):
            raise bad_input(f"{name} is nested over {_DEEPEST_JSON} deep. Flatten it.")
        return json.loads(compact)

    return Value(dict[str, Any] | list[Any] | str | int | float, parse, parse)


def _nests_beyond(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_nests_beyond(part, depth - 1) for part in parts)


def _simple(takes: Any, parse: Parse, dump: Callable[[Any], Any] | None = None) -> Value:
    return Value(takes, parse, parse, dump)


def _remembered(read: Callable[[str], Any]) -> Parse:
    """For a value of which most items have one of a few."""
    cached = lru_cache(maxsize=2048)(read)
    return lambda _, value: cached(text) if len(text := str(value)) < 64 else read(text)


def _instant(name: str, value: Any) -> int:
    ms = iso_ms(value) if isinstance(value, str) else value
    if type(ms) is not int or not MIN_MS <= ms <= MAX_MS:
        raise bad_input(f"{name} {quoted(value)} is out of range. Give a year from 1000 to 9998.")
    return ms


def _repeat(name: str, value: Any) -> Repeat:
    return read_repeat({"rrule": value} if isinstance(value, str) else value)


def _priority(name: str, value: Any) -> int:
    if isinstance(value, str):
        value = _PRIORITIES.get(value.strip().lower(), value)
    return int(whole(0, 3).parse(name, value))


def _quiet(name: str, value: Any) -> str:
    return "off" if str(value).strip().lower() in ("off", "none") else str(read_quiet(value))


def _paused(name: str, value: Any) -> bool | date | None:
    return (value or None) if isinstance(value, bool) else read_date(value)


def _paused_json(paused: bool | date) -> bool | str:
    return paused if isinstance(paused, bool) else paused.isoformat()


def _agent(name: str, value: Any) -> str | None:
    agent = str(value).strip().removeprefix("mcp:").removeprefix("agent:")
    if agent and not _AGENT.fullmatch(agent):
        raise bad_input(f'{name} cannot be {quoted(value)}. Give an agent\'s name, like "kit".')
    return agent or None


def _assignee(name: str, value: Any) -> str | None:
    kind, _, person = str(value).partition(":")
    return f"person:{person.strip()}" if kind.strip().lower() == "person" else _agent(name, value)


def _minute_of_day(name: str, value: Any) -> time:
    return read_wall(value).replace(second=0)


def _alerts(name: str, value: Any) -> tuple[int, ...]:
    """Lead times in minutes, the longest first."""
    leads = value if isinstance(value, list | tuple) else [value]
    if isinstance(value, str):
        leads = [words for words in value.split(",") if words.strip()]
    if len(leads) > _MOST_ALERTS:
        raise bad_input(f"{name} has {len(leads):,} entries. Give at most {_MOST_ALERTS}.")
    return tuple(sorted({_lead(name, lead) for lead in leads}, reverse=True))


def _lead(name: str, value: Any) -> int:
    minutes = value
    if isinstance(value, str):
        from vyre_planner.parser import parse_lead  # Building the grammar takes a while.

        minutes = parse_lead(value)
    if type(minutes) not in (int, float) or abs(minutes) > _LONGEST_LEAD or minutes % 1:
        raise bad_input(
            f'{name} cannot have {quoted(value)}. Give whole minutes, or words such as "1 day", '
            "up to a year."
        )
    return int(minutes)


def _date_or_instant(name: str, value: Any) -> date | int:
    is_date = isinstance(value, str) and ":" not in value
    return read_date(value) if is_date else _instant(name, value)


def _date_or_ms(value: date | int) -> str | int:
    return value.isoformat() if isinstance(value, date) else value


# These three can be given in words, which mean nothing without the item's zone and the present.
# So they pass through `parse` as they are, and `engine.schedule` reads them.
INSTANT = Value(int | float | str, _as_given, _instant)
DATE = Value(str, _as_given, _remembered(read_date), date.isoformat)
REPEAT = Value(dict[str, Any] | str, _as_given, _repeat, repeat_data)

ANY_TEXT = _simple(str, _any_text)
FLAG = _simple(bool, _exactly(bool, "true or false"))
COUNT = _simple(int, _exactly(int, "a whole number"))
LENGTH_MS = whole(0, 10**13)._replace(load=COUNT.load)
ID = Value(str, lambda name, value: text(80).parse(name, str(value).lower()), _any_text)
AGENT = Value(str, _agent, _any_text)
ASSIGNEE = Value(str, _assignee, _any_text)
PRIORITY = _simple(int | str, _priority)
ZONE = _simple(str, _remembered(lambda text: zone_of(text).key))
WALL = _simple(str, _remembered(read_wall), wall_text)
WALL_MINUTE = _simple(str, _minute_of_day, wall_text)
QUIET = _simple(str, _quiet)
PAUSED = _simple(bool | str, _paused, _paused_json)
ALERTS = _simple(list[int | str] | int | str, _alerts, list)
DATE_OR_INSTANT = Value(int | str, _as_given, _date_or_instant, _date_or_ms)
