"""Reads a whole file, of any format, into pages of what is to be imported."""

import hashlib
import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath
from types import ModuleType

import msgspec

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.ical.formats import NAMES, planner
from vyre_planner.ical.formats.file import File
from vyre_planner.ical.jobs import FileRead, Incoming, ReadFile
from vyre_planner.ical.limits import MAX_IMPORT_ITEMS, MAX_UNPACKED_BYTES, MAX_ZIP_MEMBERS
from vyre_planner.ics.draft import Draft, RoundException
from vyre_planner.ics.moments import ms_of, stamp_of
from vyre_planner.when.zones import zone_of

# Enough for their writes to share a commit, and too few to hold up a ring.
_PAGE = 100
_MAX_DEPTH = 8
_MEMBER_SUFFIXES = (".csv", ".json", ".ics")
_NAMED_BY_FILE = ("todoist", "todo.txt")


def read_file(job: ReadFile) -> FileRead:
    file = File(job.data, job.name, job.encoding, zone_of(job.zone), job.now_ms)
    if not job.data or job.data.isspace():
        raise bad_input("The file is empty. Export it again.")
    if job.data.startswith(b"PK") and b"\x00" in job.data[:30]:
        format, drafts = _read_zip(file, job.format)
        return _result(job, file, format, drafts)
    format = job.format or _format_of(file)
    if format == "planner":
        pages = list(planner.pages_of(file, _PAGE))
        return FileRead(format, sum(len(page["items"]) for page in pages), _encoded(pages))
    drafts = _read(file, format, 0)
    result = _result(job, file, format, drafts)
    if format in _NAMED_BY_FILE and drafts:
        contents = [
            (one.title, one.body, one.tags, one.state, one.time_words or one.at) for one in drafts
        ]
        result.fingerprint = hashlib.sha256(msgspec.json.encode(contents)).hexdigest()[:32]
    return result


def _module(format: str) -> ModuleType:
    # Loaded when tried, so that a calendar does not wait for the phrase parser.
    return import_module(f"{__package__}.{format.replace('-', '_').replace('.', '_')}")


def _format_of(file: File) -> str:
    if format := next((name for name in NAMES if _module(name).matches(file)), None):
        return format
    if file.looks_like_json:
        raise bad_input(
            "This JSON has no format and items, as `export --json` writes, and no tasks of "
            "Google's or Taskwarrior's. Check the file, or give --format."
        )
    raise bad_input(
        "This is not a calendar, a todo.txt, or an export of Todoist, TickTick, Google Tasks or "
        "Taskwarrior. A CSV needs its header row. Check the file, or give --format."
    )


def _read(file: File, format: str, count_so_far: int) -> list[Draft]:
    drafts: list[Draft] = []
    for draft in _module(format).read(file):
        drafts.append(draft)
        if count_so_far + len(drafts) > MAX_IMPORT_ITEMS:
            raise bad_input(f"The file has over {MAX_IMPORT_ITEMS:,} items, the limit. Split it.")
    return drafts


def _read_zip(file: File, format: str | None) -> tuple[str, list[Draft]]:
    drafts: list[Draft] = []
    found = None
    for member in _members_of(file):
        try:
            found = format or _format_of(member)
            if found == "planner":
                raise bad_input("It is a JSON export. Unpack it, and import it alone.")
            drafts += _read(member, found, len(drafts))
        except PlannerError as error:
            raise PlannerError(error.code, f"In {quoted(member.name)}: {error}") from None
    if found is None:
        raise bad_input("The ZIP holds no .csv, .json or .ics file. Give the app's own export.")
    return found, drafts


def _members_of(file: File) -> Iterator[File]:
    try:
        # Todoist's older backups have UTF-8 names, and lack the flag that says so.
        archive = zipfile.ZipFile(io.BytesIO(file.data), metadata_encoding="utf-8")
        members = [one for one in archive.infolist() if not _is_clutter(one)]
        _check_size(members)
        for member in members:
            if PurePosixPath(member.filename).suffix.lower() in _MEMBER_SUFFIXES:
                # A read stops at the size that was checked, whatever the data unpacks to.
                data = archive.open(member).read(member.file_size)
                yield replace(file, data=data, name=member.filename)
            else:
                file.skip(member.filename, "", "It is not a .csv, .json or .ics file.")
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise bad_input(f"The ZIP is cut off, damaged or locked: {error}. Get it again.") from None


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    return member.filename.endswith("/") or "__MACOSX" in path.parts or path.name.startswith(".")


def _check_size(members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MAX_ZIP_MEMBERS or sum(one.file_size for one in members) > MAX_UNPACKED_BYTES:
        raise bad_input(
            f"The ZIP is too large: the limit is {MAX_UNPACKED_BYTES >> 20} MB unpacked, "
            f"in {MAX_ZIP_MEMBERS:,} files. Unpack it, and import each file."
        )
    # Python unpacks the other methods with no bound on memory.
    if any(one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for one in members):
        raise bad_input("The ZIP uses an unusual compression. Unpack it, and import each file.")


def _result(job: ReadFile, file: File, format: str, drafts: list[Draft]) -> FileRead:
    created = _creation_times(drafts, job.now_ms)
    incoming = []
    for index in _parents_first(drafts):
        draft = drafts[index]
        draft.list_name = job.list_name or draft.list_name
        try:
            incoming.append(_incoming_of(draft, created[index]))
        except (ValueError, OverflowError):
            file.skip(draft.uid, draft.title, "Its dates are out of range.")
    pages = [incoming[first : first + _PAGE] for first in range(0, len(incoming), _PAGE)]
    return FileRead(format, len(incoming), _encoded(pages), file.skipped)


def _incoming_of(draft: Draft, created_ms: int | None) -> Incoming:
    incoming = Incoming(
        uid=draft.uid,
        fields=draft.fields(),
        parent=draft.parent,
        created_ms=created_ms,
        sequence=draft.sequence,
        round_sequences=draft.round_sequences,
        time_words=draft.time_words,
        is_withdrawn=draft.is_withdrawn,
        warnings=draft.warnings,
    )
    if draft.round:
        at, end = (ms_of(moment) if moment else None for moment in (draft.at, draft.end))
        incoming.round_name = stamp_of(draft.round)
        incoming.override = RoundException(ms_of(draft.round), at=at, end=end)
    return incoming


def _creation_times(drafts: list[Draft], now_ms: int) -> list[int | None]:
    """Todos with no date are listed oldest first, so distinct times keep the file's order."""
    ties: Counter[int] = Counter()
    times: list[int | None] = []
    latest_ms = now_ms - len(drafts)
    for draft in drafts:
        ms = ms_of(draft.created) if draft.created else latest_ms
        ms = ms if 10**11 < ms < latest_ms else latest_ms
        times.append(ms + ties[ms] if draft.kind in ("todo", "note") else None)
        ties[ms] += 1
    return times


def _parents_first(drafts: list[Draft]) -> list[int]:
    """Their indexes. A link that would make a cycle, or go too deep, is cut."""
    todos = {draft.uid: draft for draft in drafts if draft.kind == "todo"}
    depths = []
    for draft in drafts:
        depth, above = 0, draft
        while above.parent in todos and depth < _MAX_DEPTH:
            depth, above = depth + 1, todos[above.parent]
        if depth == _MAX_DEPTH:
            draft.warnings.append(f"It is over {_MAX_DEPTH} subtasks deep, so it has no parent.")
            draft.parent, depth = None, 0
        depths.append(depth)
    return sorted(range(len(drafts)), key=depths.__getitem__)


def _encoded(pages: Iterable[object]) -> list[bytes]:
    return [msgspec.json.encode(page) for page in pages]
