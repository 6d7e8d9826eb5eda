"""What setting up needs beyond the tools: QR codes to scan, and a backup to download."""

import tempfile
from pathlib import Path
from typing import Annotated

import msgspec
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from kernel_stub import Kernel
from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.deck.endpoints import NO_STORE, Json, body_of, human, posted


class Link(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(min_length=1)]


def routes(kernel: Kernel) -> list[Route]:
    async def qr(request: Request) -> Json:
        import segno

        human(kernel, request, "use the Deck")
        link = await body_of(request, Link, '{"text": "https://planner.example.org"}')
        return {"rows": ["".join(map(str, row)) for row in segno.make_qr(link.text).matrix]}

    async def download(request: Request) -> Response:
        if not human(kernel, request, "take a backup").is_person:
            raise PlannerError("denied", "A backup holds everyone's items. Ask the owner for one.")
        # Beside the store, since the machine's own temporary folder may be in memory.
        folder = tempfile.TemporaryDirectory(prefix="download-", dir=kernel.home)
        file = Path(folder.name) / "planner-backup.db"
        try:
            await kernel.backup(file)
        except BaseException:
            folder.cleanup()
            raise
        cleanup = BackgroundTask(folder.cleanup)
        return FileResponse(file, filename=file.name, headers=NO_STORE, background=cleanup)

    return [posted("/deck/qr", qr), posted("/deck/backup", download)]
