"""The import tools. A file may come in parts, and is saved in steps, so that each call is short.

An upload lives in memory from its first part to its last step, or until it is left idle.
"""

import asyncio
import base64
import binascii
import secrets
from dataclasses import dataclass, field
from functools import partial

import msgspec
from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Caller, Context, Gateway, Json, Timer
from vyre_planner.ical import inputs
from vyre_planner.ical.child import in_child
from vyre_planner.ical.formats import NAMES
from vyre_planner.ical.importing import LINK_TYPE, Import
from vyre_planner.ical.jobs import FileRead, ReadFile
from vyre_planner.ical.limits import MAX_IMPORT_BYTES, too_large
from vyre_planner.when.wall import MINUTE

_IDLE_MS = 10 * MINUTE
_MAX_UPLOADS = 4
_PAGES_A_STEP = 10
_MAX_LIST_NAME = 80
_OTHER_NAMES = {
    "ics": "icalendar",
    "ical": "icalendar",
    "json": "planner",
    "google": "google-tasks",
}


@dataclass
class _Upload:
    caller: str
    parts: list[bytes] = field(default_factory=list)
    running: Import | None = None
    expiry: Timer | None = None


class Uploads:
    def __init__(self, context: Context, gateway: Gateway) -> None:
        self._context, self._gateway = context, gateway
        self._uploads: dict[str, _Upload] = {}
        self._saving = asyncio.Lock()

    async def import_text(self, text: str, caller: Caller) -> Json:
        if len(text) > MAX_IMPORT_BYTES:
            raise too_large(MAX_IMPORT_BYTES)
        options = inputs.ImportFile.model_validate({"format": "icalendar"})
        running = await self._read(text.encode(errors="replace"), options, caller)
        while not running.is_finished:
            await self._step(running)
        summary: Json = msgspec.to_builtins(running.summary)
        answer = {name: summary[name] for name in ("added", "changed", "skipped")}
        return answer | ({"warnings": summary["warnings"]} if summary["warnings"] else {})

    async def import_file(self, given: inputs.ImportFile, caller: Caller) -> Json:
        # Taken out while it is worked on, so that a failure or a second call finds nothing.
        upload = self._take(given.upload, caller) if given.upload else _Upload(caller.name)
        if upload.running is None:
            _receive(upload, given)
            if given.more:
                return {"upload": self._keep(given.upload, upload)}
            data, upload.parts = await asyncio.to_thread(b"".join, upload.parts), []
            upload.running = await self._read(data, given, caller)
        elif given.data is not None:
            raise bad_input("This upload is already being imported. Start a new one.")
        running = upload.running
        await self._step(running)
        summary = running.summary
        if running.is_finished:
            rest: Json = {}
        else:
            summary = replace(summary, skipped=[], warnings=[])
            rest = {"upload": self._keep(given.upload, upload)}
        answer: Json = msgspec.to_builtins(summary)
        return answer | rest | ({"dry_run": True} if running.dry_run else {})

    async def _step(self, running: Import) -> None:
        for _ in range(_PAGES_A_STEP):
            if not running.is_finished:
                async with self._saving:
                    await running.save_page()

    async def _read(self, data: bytes, given: inputs.ImportFile, caller: Caller) -> Import:
        format, list_name = given.format and _format_named(given.format), (given.list or "").strip()
        if len(list_name) > _MAX_LIST_NAME:
            raise bad_input(f"The list {quoted(list_name)} is over {_MAX_LIST_NAME} characters.")
        zone = (await self._context.call("planner.settings", {}))["timezone"]
        name = (given.name or "").replace("\\", "/")
        job = ReadFile(
            data, name, format, given.encoding, list_name, zone, self._context.clock.now()
        )
        read = await in_child(job, FileRead)
        if read.format == "planner" and list_name:
            raise bad_input("A JSON export keeps its own lists. Import it without a list.")
        if read.fingerprint:
            first_name = await self._first_name(read.fingerprint, name, given.dry_run)
            if first_name != name:
                read = await in_child(replace(job, name=first_name, format=read.format), FileRead)
        return Import(self._context, self._gateway, caller, read, given.dry_run)

    async def _first_name(self, fingerprint: str, name: str, dry_run: bool) -> str:
        """Tasks with no ids are known by their file's name, so a renamed copy keeps the first."""
        uid = f"file:{fingerprint}"
        async with self._saving:
            if known := (await self._gateway.find(LINK_TYPE, {"uid": uid}, limit=1)).records:
                return str(known[0].data["said"]["file"]["name"])
            if not dry_run:
                transaction = self._gateway.transaction()
                data = {"uid": uid, "items": {}, "said": {"file": {"name": name}}}
                transaction.create(LINK_TYPE, data)
                await self._gateway.save(transaction)
        return name

    def _take(self, id: str, caller: Caller) -> _Upload:
        if id not in self._uploads or self._uploads[id].caller != caller.name:
            raise PlannerError(
                "not_found",
                "This upload has ended, or the daemon has restarted. Import the file again: "
                "what is already here is not doubled.",
            )
        upload = self._uploads.pop(id)
        if upload.expiry:
            upload.expiry.cancel()
        return upload

    def _keep(self, id: str | None, upload: _Upload) -> str:
        if id is None and len(self._uploads) >= _MAX_UPLOADS:
            # The one that has waited longest has most likely been given up.
            del self._uploads[next(iter(self._uploads))]
        id, clock = id or secrets.token_urlsafe(12), self._context.clock
        upload.expiry = clock.call_at(clock.now() + _IDLE_MS, partial(self._expire, id))
        self._uploads[id] = upload
        return id

    async def _expire(self, id: str) -> None:
        self._uploads.pop(id, None)


def _receive(upload: _Upload, given: inputs.ImportFile) -> None:
    if given.data is None and given.upload is None:
        raise bad_input("There is nothing to import. Give data: the file's bytes in base64.")
    if sum(map(len, upload.parts)) + len(given.data or "") // 4 * 3 > MAX_IMPORT_BYTES + 2:
        raise too_large(MAX_IMPORT_BYTES)
    try:
        upload.parts.append(base64.b64decode(given.data or "", validate=True))
    except (binascii.Error, ValueError):
        raise bad_input("data is not base64. Encode each part of the file by itself.") from None


def _format_named(text: str) -> str:
    """However it is spelt: "Google Tasks", "todotxt"."""
    names = {"".join(filter(str.isalpha, name)): name for name in NAMES} | _OTHER_NAMES
    if name := names.get("".join(filter(str.isalpha, text.lower()))):
        return name
    raise bad_input(f"The format {quoted(text)} is unknown. Give one of {', '.join(NAMES)}.")
