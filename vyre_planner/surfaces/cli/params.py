"""Flags and arguments that commands share. This reads their spelling; tools check their meaning."""

import json
import re
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.surfaces.cli.command import session_of
from vyre_planner.surfaces.cli.ids import item_id, items
from vyre_planner.surfaces.cli.terminal import safe
from vyre_planner.surfaces.client.space import Json, Space

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

_MOST = 500


def completer(wanted: Json) -> Completer:
    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
        try:
            with session_of(context).space as space:
                found = list(items(space, wanted, _MOST))
        except PlannerError:
            return []
        return [
            CompletionItem(item["id"], help=safe(item["title"] or ""))
            for item in found
            if item["id"].startswith(typed)
        ]

    return complete


complete_items = completer({})


Body = TypeVar("Body", bound=Callable[..., None])

_PRIORITIES = {"none": 0, "low": 1, "medium": 2, "high": 3}
_KINDS = ("alarm", "timer", "reminder", "todo", "note", "event", "task")


def is_number(text: str) -> bool:
    return re.fullmatch(r"[-+]?[0-9]{1,18}", text.strip()) is not None


def duration_ms(text: str) -> int:
    """A bare number is minutes."""
    from vyre_planner.parser import parse_duration

    ms = int(text) * 60_000 if is_number(text) else parse_duration(text)
    if ms is None:
        raise ValueError(f'{quoted(text)} is not a length of time. Try "10m" or "2 hours".')
    return ms


class Extension(int):
    """A length in ms that was written with a plus: so much longer."""


def _length(text: str) -> int:
    text = text.strip()
    if text.startswith(("-", "−")):
        raise ValueError(f'{quoted(text)} is negative. Give the new length, or "+5m" to extend.')
    return Extension(duration_ms(text[1:])) if text.startswith("+") else duration_ms(text)


def _alerts(context: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> Any:
    leads = _names(context, flag, given)
    return [] if leads and [lead.lower() for lead in leads] == ["none"] else leads


def minutes(text: str) -> int:
    whole, rest = divmod(duration_ms(text), 60_000)
    if rest:
        raise ValueError(f'{quoted(text)} is not whole minutes. Try "5" or "2h".')
    return whole


def moment(text: str) -> int | str:
    """Only a very long number is ms: "1830" is a time of day."""
    return int(text) if text.isascii() and text.isdigit() and 11 < len(text) < 19 else text


def kind(text: str) -> str:
    name = text.strip().lower().removesuffix("s").replace("job", "task")
    if name not in _KINDS:
        raise ValueError(f"{quoted(text)} is no kind. Use one of: {', '.join(_KINDS)}.")
    return name


def priority(text: str) -> int:
    level = int(text) if is_number(text) else _PRIORITIES.get(text.strip().lower())
    if level is None:
        raise ValueError(f"{quoted(text)} is no priority. Use 0 to 3, low, medium or high.")
    return level


def _repeat(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith("{") else text
    except (ValueError, RecursionError):
        raise ValueError(f'{quoted(text)} is not JSON. Try words, such as "every day".') from None


def _meta(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError(f"{quoted(text)} is not JSON. Try '{{\"id\": 17}}'.") from None


def _body(text: str) -> str:
    return (
        sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n") if text == "-" else text
    )


def _names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return [name.strip() for some in given for name in some.split(",") if name.strip()] or None


def _flag(names: str, metavar: str | None, help: str, **more: Any) -> Callable[[Body], Body]:
    return click.option(*names.split(), metavar=metavar, help=help, default=None, **more)


_FLAGS: list[Callable[[Any], Any]] = [
    _flag("--title", "TEXT", "Taken as it is, and never read for times."),
    _flag("--body", "TEXT", "Markdown. With -, from standard input.", type=_body),
    _flag("--at", "TIME", 'Words, ISO 8601 or "+30m".', type=moment),
    _flag("--wall", "HH:MM", "A time of day."),
    _flag("--date", "DATE", "The date of --wall."),
    _flag("--due", "DATE", "A todo's date."),
    _flag("--duration duration_ms", "LENGTH", 'A length. In an edit, "+5m" extends.', type=_length),
    _flag("--end", "TIME", "An event's end.", type=moment),
    _flag("--where", "PLACE", "An event's or a todo's place."),
    _flag("--url", "LINK", "An event's or a todo's link."),
    _flag(
        "--alert --alerts alerts",
        "LEADS",
        'Ring this long before: "1 day,1h", or "none".',
        multiple=True,
        callback=_alerts,
    ),
    _flag("--hidden-until", "DATE", "Keep a todo out of sight until then.", type=moment),
    _flag("--repeat", "RULE", 'Words ("every weekday"), an RRULE or JSON.', type=_repeat),
    _flag("--tz", "ZONE", "Such as Europe/Lisbon."),
    _flag("--floating/--fixed", None, "Follow the timezone setting, or stay in --tz."),
    _flag("--priority", "LEVEL", "0 to 3, low, medium or high.", type=priority),
    _flag("--list", "NAME", "The list that it is on."),
    _flag("--tag --tags tags", "NAMES", "With commas, or again.", multiple=True, callback=_names),
    _flag("--pinned/--unpinned", None, "Keep it in sight."),
    _flag("--parent", "ID", "Make it a subtask.", shell_complete=complete_items),
    _flag("--assignee", "WHO", "Who is to do a todo: an agent, or person:NAME."),
    _flag("--rotate", "PEOPLE", "Who takes its rounds in turn.", multiple=True, callback=_names),
    _flag("--to", "PEOPLE", "Whom it rings, with commas.", multiple=True, callback=_names),
    _flag("--waits-on", "ID", "Run a job when this is done.", shell_complete=complete_items),
    _flag("--project", "NAME", "The project that it belongs to."),
    _flag("--thread", "NAME", "The conversation that it belongs to."),
    _flag("--quiet", "WINDOW", 'Its own quiet hours: "22:00-07:00" or "off".'),
    _flag("--escalate-to", "NAMES", "A ladder, with commas.", multiple=True, callback=_names),
    _flag("--escalate-after", "MINUTES", "Between unanswered rings.", type=minutes),
    _flag("--escalate-max", "COUNT", "How many more rings.", type=int),
    _flag("--stale-after", "MINUTES", "When it is too late to ring.", type=minutes),
    _flag("--meta", "JSON", "Your own data, for webhooks. Up to 2 kB.", type=_meta),
]


round_flag: Callable[[Any], Any] = _flag(
    "--round", "WHEN", 'One round of a repeat, such as "thursday".', type=moment
)


def item_flags(body: Body) -> Body:
    for flag in reversed(_FLAGS):
        body = flag(body)
    return body


def given_fields(space: Space, flags: Json) -> Json:
    fields = {name: value for name, value in flags.items() if value is not None}
    for name in fields.keys() & {"parent", "series", "waits_on"}:
        fields[name] = item_id(space, fields[name])
    return fields
