"""The commands that carry items in and out."""

import base64
import codecs
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO

import click

from vyre_planner.errors import bad_input
from vyre_planner.ical.formats import NAMES
from vyre_planner.surfaces.cli import terminal
from vyre_planner.surfaces.cli.command import asked_for_json, command
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.space import Json

# The daemon takes 1 MB at a time, and base64 adds a third.
_PART_BYTES = 512 << 10
_ARCHIVE_PAGE = 1000
_LINES_SHOWN = 20
_HERE_ALREADY = "It is here already."


@command(
    "import",
    examples=[
        "planner import tasks.ics",
        "planner import todoist-backup.zip --dry-run",
        "task export | planner import - --list Inbox",
    ],
)
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--format", help=f"One of {', '.join(NAMES)}. Default: told from the file.")
@click.option("--list", help="Put everything in this list.")
@click.option("--encoding", help="Of a file that is not UTF-8, such as latin-1.")
@click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")
def import_(session: Session, file: str, **options: str | bool | None) -> None:
    """Import a calendar, a JSON export, or another app's tasks.

    It reads iCalendar, Todoist's CSV and backup ZIP, Google Tasks from Takeout, TickTick's CSV,
    Taskwarrior's export and todo.txt. Importing twice adds nothing. With - for FILE, it is read
    from standard input.
    """
    try:
        with click.open_file(file, "rb") as stream:
            data = _read(stream)
    except OSError as error:
        raise bad_input(f"{file} cannot be read: {error.strerror}. Check the path.") from None
    given = {name: value for name, value in options.items() if value}
    pages = None if given else _archive_pages(data)
    if pages:
        steps = _archive_steps(session, pages)
    else:
        steps = _file_steps(session, data, given | {"name": "" if file == "-" else Path(file).name})
    summary = _last_of(session, steps, is_long=len(data) > _PART_BYTES)
    _show(session, summary)
    is_export = summary["format"] == "planner"
    if is_export and any(one["reason"] != _HERE_ALREADY for one in summary["skipped"]):
        sys.exit(1)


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
        _write_calendar(session)


def _write_calendar(session: Session) -> None:
    # Through a file, so that a slow reader, such as a pager, does not keep the store locked.
    with tempfile.TemporaryFile() as spool:
        part: Json = {"next": None}
        while "next" in part:
            part = session.call("ical.export", {"paged": True, "after": part["next"]})
            spool.write(part["text"].encode(errors="replace"))
        session.space.close()
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout.buffer)
    sys.stdout.flush()


def _archive(session: Session) -> Json:
    first = page = session.call("archive.export")
    items = list(page["items"])
    while page.get("next"):
        page = session.call("archive.export", {"after": page["next"]})
        items += page["items"]
    return {name: value for name, value in first.items() if name != "next"} | {"items": items}


def _read(stream: IO[bytes]) -> bytes:
    """Only our own JSON export may be of any size."""
    from vyre_planner.ical.limits import MAX_IMPORT_BYTES, too_large

    data = stream.read(MAX_IMPORT_BYTES + 1)
    if len(data) > MAX_IMPORT_BYTES and not _is_json_object(data):
        raise too_large(MAX_IMPORT_BYTES)
    return data + stream.read()


def _is_json_object(data: bytes) -> bool:
    return data[:4096].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


def _archive_pages(data: bytes) -> list[Json] | None:
    """Our own export goes straight to the planner, so that it needs no other module."""
    from vyre_planner.ical.formats import planner
    from vyre_planner.ical.formats.file import File

    file = File(data)
    is_export = _is_json_object(data) and planner.matches(file)
    return list(planner.pages_of(file, _ARCHIVE_PAGE)) if is_export else None


def _archive_steps(session: Session, pages: list[Json]) -> Iterator[Json]:
    total = sum(len(page["items"]) for page in pages)
    summary: Json = {"format": "planner", "total": total, "done": 0}
    summary |= {"added": 0, "changed": 0, "skipped": []}
    for page in pages:
        answer = session.call("archive.import", page)
        summary["done"] += len(page["items"])
        summary["added"] += answer["added"]
        summary["skipped"] += answer["skipped"]
        yield summary


def _file_steps(session: Session, data: bytes, options: Json) -> Iterator[Json]:
    answer: Json = {}
    for start in range(0, max(len(data), 1), _PART_BYTES):
        part = {"data": base64.b64encode(data[start : start + _PART_BYTES]).decode()}
        rest = {"more": True} if start + _PART_BYTES < len(data) else options
        answer = session.call("ical.import.file", part | rest | {"upload": answer.get("upload")})
    yield answer
    while "upload" in answer:
        answer = session.call("ical.import.file", {"upload": answer["upload"]})
        yield answer


def _last_of(session: Session, steps: Iterator[Json], is_long: bool) -> Json:
    """Runs the steps, and shows progress on standard error if there are several."""
    summary = next(steps)
    if not is_long and summary["done"] == summary["total"]:
        return summary
    steps = chain([summary], steps)
    with ExitStack() as stack:
        bar = None
        if terminal.is_terminal(sys.stderr):
            bar = click.progressbar(length=summary["total"], label="Importing", file=sys.stderr)
            stack.enter_context(bar)
        for summary in steps:
            if bar:
                bar.update(summary["done"] - bar.pos)
            else:
                verb = "Checked" if summary.get("dry_run") else "Imported"
                session.note(f"{verb} {summary['done']:,} of {summary['total']:,}.")
    return summary


def _show(session: Session, summary: Json) -> None:
    is_dry, skipped = summary.get("dry_run"), summary["skipped"]
    counts = f"{summary['added']:,} added, {summary['changed']:,} changed, {len(skipped):,} skipped"
    if summary.get("unchanged"):
        counts += f", {summary['unchanged']:,} here already"
    # Piped, the answer is the three counts, and the warnings go to standard error.
    brief = {name: summary[name] for name in ("added", "changed", "skipped")}
    answer = summary if asked_for_json() or is_dry else brief
    session.answer(answer, f"Dry run, nothing saved: {counts}." if is_dry else f"{counts}.")
    if lists := summary.get("lists"):
        session.say(("Lists:", "dim"), ", ".join(lists))
    if is_dry:
        session.table([("add", "green"), title] for title in summary["first_added"])
        if more := summary["added"] - len(summary["first_added"]):
            session.say((f"and {more:,} more", "dim"))
    session.table(_skipped_cells(one) for one in skipped[:_LINES_SHOWN])
    warnings = summary.get("warnings", [])
    if not asked_for_json():
        for warning in warnings[:_LINES_SHOWN]:
            session.note(warning["reason"])
        if len(warnings) > _LINES_SHOWN or (len(skipped) > _LINES_SHOWN and not session.json):
            session.note(f"Only the first {_LINES_SHOWN} are shown. Add --json for all of them.")


def _skipped_cells(skipped: Json) -> list[terminal.Cell]:
    """A reason names its item, except in our own export, where the id does."""
    id = [(str(skipped["id"]), "dim")] if "id" in skipped else []
    return [("skip", "yellow"), *id, skipped["reason"]]
