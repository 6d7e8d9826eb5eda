"""The commands that add an item, from words, flags or both."""

from typing import Any

import click

from vyre_planner.surfaces.cli import params
from vyre_planner.surfaces.cli.command import Command, command
from vyre_planner.surfaces.cli.format import echo_saved
from vyre_planner.surfaces.cli.params import Body
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.space import Json


def _words_and_flags(body: Body) -> Body:
    for parameter in (
        click.option("--idempotency-key", metavar="KEY", help="Said twice, it adds once."),
        params.item_flags,
        click.option("--in", "in_ms", metavar="LENGTH", type=params.duration_ms, help="From now."),
        click.argument("words", nargs=-1),
    ):
        body = parameter(body)
    return body


def _add(session: Session, text: str, flags: Json) -> None:
    given = params.given_fields(session.space, flags) | ({"text": text} if text.strip() else {})
    if "duration_ms" in given:
        given["duration_ms"] = int(given["duration_ms"])  # There is nothing yet to extend.
    if not given.keys() - {"kind"}:
        raise click.UsageError("Say what to add. --help has examples.")
    echo_saved(session, session.call("planner.add", given))


@command(
    "add",
    examples=[
        "planner add remind me to call the printer at 6",
        'planner add "todo file taxes by friday !high #money"',
        'planner add take the pills --at 8am --repeat "every day" --escalate-to nurse,on-call',
    ],
)
@click.option("--kind", type=params.kind, metavar="KIND", help="If the words do not say.")
@_words_and_flags
def add(session: Session, words: tuple[str, ...], **flags: Any) -> None:
    """Add whatever the words say.

    Flags win over words. What was understood is printed back.
    """
    _add(session, " ".join(words), flags)


def _starts_with_whom(session: Session, text: str) -> bool:
    """In `planner remind me to …` or `remind ann to …`, the command begins the sentence."""
    first = text.lower().split()[:1]
    if first in ([], ["me"], ["to"]):
        return first == ["me"]
    return "to" in (session.call("planner.parse", {"text": f"remind {text}"}) or {})


def _command_for(name: str, kind: str, summary: str, *examples: str) -> Command:
    @command(name, help=summary, examples=[f"planner {name} {words}" for words in examples])
    @_words_and_flags
    def add_kind(session: Session, words: tuple[str, ...], **flags: Any) -> None:
        text = " ".join(words)
        if name == "remind" and _starts_with_whom(session, text):
            text = f"remind {text}"
        _add(session, text, flags | {"kind": kind})

    return add_kind


alarm = _command_for("alarm", "alarm", "Set an alarm.", "7am", "6:30 on weekdays")
timer = _command_for("timer", "timer", "Start a timer.", "10 min", "1h30m --title bread")
remind = _command_for("remind", "reminder", "Set a reminder.", "me to stretch in 20 minutes")
todo = _command_for("todo", "todo", "Add a todo.", "file taxes by friday", "milk --list shopping")
note = _command_for(
    "note", "note", "Keep a note.", "the door code changed", "Soup --body - < soup.md"
)
event = _command_for("event", "event", "Put an event in the calendar.", "lunch friday 12-1pm")
later = _command_for("later", "task", "Have an agent do a job later.", "in 2 hours check the build")
