"""The verbs that add an item, from words, flags or both."""

from typing import Any

import click

from vyre_planner.surfaces.cli import fields
from vyre_planner.surfaces.cli.echo import echo_saved
from vyre_planner.surfaces.cli.fields import Body
from vyre_planner.surfaces.cli.frame import Verb, verb
from vyre_planner.surfaces.cli.run import Run
from vyre_planner.surfaces.reach.space import Json


def _words_and_flags(body: Body) -> Body:
    for parameter in (
        click.option("--idempotency-key", metavar="KEY", help="Said twice, it adds once."),
        fields.item_flags,
        click.option("--in", "in_ms", metavar="LENGTH", type=fields.duration_ms, help="From now."),
        click.argument("words", nargs=-1),
    ):
        body = parameter(body)
    return body


def _add(run: Run, text: str, flags: Json) -> None:
    given = fields.given_fields(run.space, flags) | ({"text": text} if text.strip() else {})
    if not given.keys() - {"kind"}:
        raise click.UsageError("Say what to add. --help has examples.")
    echo_saved(run, run.call("planner.add", given))


@verb(
    "add",
    examples=[
        "planner add remind me to call the printer at 6",
        'planner add "todo file taxes by friday !high #money"',
        'planner add take the pills --at 8am --repeat "every day" --escalate-to nurse,on-call',
    ],
)
@click.option("--kind", type=fields.kind, metavar="KIND", help="If the words do not say.")
@_words_and_flags
def add(run: Run, words: tuple[str, ...], **flags: Any) -> None:
    """Add whatever the words say.

    Flags win over words. What was understood is printed back.
    """
    _add(run, " ".join(words), flags)


def _verb_for(name: str, kind: str, summary: str, *examples: str) -> Verb:
    @verb(name, help=summary, examples=[f"planner {name} {words}" for words in examples])
    @_words_and_flags
    def add_kind(run: Run, words: tuple[str, ...], **flags: Any) -> None:
        text = " ".join(words)
        # In `planner remind me to …`, the verb is the first word of the sentence.
        if name == "remind" and text.lower().split()[:1] == ["me"]:
            text = f"remind {text}"
        _add(run, text, flags | {"kind": kind})

    return add_kind


alarm = _verb_for("alarm", "alarm", "Set an alarm.", "7am", "6:30 on weekdays")
timer = _verb_for("timer", "timer", "Start a timer.", "10 min", "1h30m --title bread")
remind = _verb_for("remind", "reminder", "Set a reminder.", "me to stretch in 20 minutes")
todo = _verb_for("todo", "todo", "Add a todo.", "file taxes by friday", "milk --list shopping")
note = _verb_for("note", "note", "Keep a note.", "the door code changed", "Soup --body - < soup.md")
event = _verb_for("event", "event", "Put an event in the calendar.", "lunch friday 12-1pm")
later = _verb_for("later", "task", "Have an agent do a job later.", "in 2 hours check the build")
