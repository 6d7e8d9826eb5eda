"""The commands that carry items in and out, as iCalendar or as JSON."""

import codecs
import json
import sys
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import click

from vyre_planner.errors import bad_input
from vyre_planner.surfaces.cli import terminal
from vyre_planner.surfaces.cli.command import asked_for_json, command
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.space import Json

# The daemon takes 1 MB at a time.
_MOST_BYTES, _MOST_ITEMS = 700_000, 1000
_SKIPS_SHOWN = 20


class Step(NamedTuple):
    tool: str
    input: Json
    size: int


@command("import", examples=["planner import tasks.ics", "planner import planner.json"])
@click.argument("file", type=click.Path(allow_dash=True))
def import_(session: Session, file: str) -> None:
    """Import an iCalendar file's todos and events, or a JSON export.

    Importing twice adds nothing. With - for FILE, it is read from standard input.
    """
    try:
        with click.open_file(file, "rb") as stream:
            steps = list(_steps(stream))
    except OSError as error:
        raise bad_input(f"{file} cannot be read: {error.strerror}. Check the path.") from None
    total: Json = {"added": 0, "changed": 0, "skipped": []}
    for step in _with_progress(session, steps):
        answer = session.call(step.tool, step.input)
        for name in total.keys() & answer.keys():
            total[name] += answer[name]
    skipped = total["skipped"]
    counts = f"{total['added']:,} added, {total['changed']:,} changed, {len(skipped):,} skipped."
    session.answer(total, counts)
    session.table(
        [(one.get("uid") or str(one.get("id")), "dim"), one["reason"]]
        for one in skipped[:_SKIPS_SHOWN]
    )
    if len(skipped) > _SKIPS_SHOWN:
        session.say(("For the rest, add --json.", "dim"))


@command(
    "export", examples=["planner export > planner.ics", "planner export --json > planner.json"]
)
def export(session: Session) -> None:
    """Write items as iCalendar, or with --json all of them with no loss."""
    if asked_for_json():
        archive = _archive(session)
        session.space.close()
        session.emit(archive)
    else:
        text = session.call("ical.export")["text"]
        session.space.close()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()


def _archive(session: Session) -> Json:
    page = session.call("archive.export")
    items = list(page["items"])
    while page.get("next"):
        page = session.call("archive.export", {"after": page["next"]})
        items += page["items"]
    return {"format": page["format"], "items": items}


def _steps(stream: IO[bytes]) -> Iterator[Step]:
    from vyre_planner.ical.limits import MAX_BYTES
    from vyre_planner.ical.parts import parts_of

    data = stream.read(MAX_BYTES + 1)
    if data.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"[")):
        return _archive_steps(data + stream.read())
    return (Step("ical.import", {"text": part.text}, len(part.uids)) for part in parts_of(data))


def _archive_steps(data: bytes) -> Iterator[Step]:
    try:
        read = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise bad_input(f"The JSON is cut off or damaged: {error}. Export it again.") from None
    archive = {key.lower(): value for key, value in read.items()} if type(read) is dict else {}
    if "format" not in archive or not isinstance(archive.get("items"), list):
        raise bad_input("This JSON has no format and items. Give what `export --json` wrote.")
    for items in _pages(archive["items"]):
        yield Step("archive.import", {"format": archive["format"], "items": items}, len(items))


def _pages(items: list[Any]) -> Iterator[list[Any]]:
    page: list[Any] = []
    room = _MOST_BYTES
    for item in items:
        size = len(json.dumps(item))
        if page and (size > room or len(page) == _MOST_ITEMS):
            yield page
            page, room = [], _MOST_BYTES
        page.append(item)
        room -= size
    yield page


def _with_progress(session: Session, steps: list[Step]) -> Iterator[Step]:
    total, done = sum(step.size for step in steps), 0
    if len(steps) > 1 and terminal.is_terminal(sys.stderr):
        with click.progressbar(length=total, label="Importing", file=sys.stderr) as bar:
            for step in steps:
                yield step
                bar.update(step.size)
        return
    for step in steps:
        yield step
        done += step.size
        if len(steps) > 1:
            session.note(f"Imported {done:,} of {total:,}.")
